"""The limit on a resident's rehearsals, which cost money and spend no channel's cap."""

from typing import Final

from ..model.holds import Ending, Objection
from ..model.policy import Throttle
from ..model.reasons import Why
from .candidate import Candidate, Circumstances

_CAP: Final = Throttle(max_per_day=10)


def cap(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Stop a resident's rehearsal to a destination that has had too many."""
    if _is_limited(it) and known.throttles.exceeded(
        [_key(it)], _CAP, it.notification, now
    ):
        return Objection(Why.REHEARSAL_CAP(limit=str(_CAP.max_per_day)), Ending.CHOSEN)
    return None


def count(known: Circumstances, it: Candidate, now: float) -> None:
    """Note that a rehearsal's message was queued."""
    if _is_limited(it):
        known.throttles.count(_key(it), _CAP, it.notification, now)


def _is_limited(it: Candidate) -> bool:
    about = it.notification
    return about.rehearsal and not (about.raised_by and about.raised_by.trusted)


def _key(it: Candidate) -> str:
    return f"rehearsals|{it.destination}|"
