"""A delivery's trail: a short log of its holds and failures."""

from typing import Final, NamedTuple

from .reasons import Reason

LONGEST_TRAIL: Final = 16


class Mark(NamedTuple):
    """Something that happened to a delivery, once or several times."""

    state: str
    reason: Reason
    at: float
    last_at: float
    times: int = 1


def extended(trail: tuple[Mark, ...], mark: Mark) -> tuple[Mark, ...]:
    """Return a trail with a mark added. A repeated mark increases a count instead."""
    for index in reversed(range(len(trail))):
        earlier = trail[index]
        if (earlier.state, earlier.reason.why) != (mark.state, mark.reason.why):
            break
        # An extended hold stays one mark. Failures get one mark for each distinct
        # cause.
        if earlier.reason.details.get("cause") == mark.reason.details.get("cause"):
            counted = mark._replace(at=earlier.at, times=earlier.times + mark.times)
            return (*trail[:index], counted, *trail[index + 1 :])
    if len(trail) >= LONGEST_TRAIL:
        trail = (trail[0], *trail[2:])
    return (*trail, mark)
