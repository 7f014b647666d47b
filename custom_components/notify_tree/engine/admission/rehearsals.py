"""The limit on a resident's rehearsals, which cost money and spend no channel's cap."""

from typing import Final

from ..model.holds import Ending, Objection
from ..model.policy import Throttle
from ..model.reasons import Why
from .candidate import Candidate, Context

_CAP: Final = Throttle(max_per_day=10)


def cap(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Stop a resident's rehearsal to a destination that has had too many."""
    if _is_limited(candidate) and context.throttles.exceeded(
        [_key(candidate)], _CAP, candidate.notification, now
    ):
        return Objection(Why.REHEARSAL_CAP(limit=str(_CAP.max_per_day)), Ending.CHOSEN)
    return None


def count(context: Context, candidate: Candidate, now: float) -> None:
    """Note that a rehearsal's message was queued."""
    if _is_limited(candidate):
        context.throttles.count(_key(candidate), _CAP, candidate.notification, now)


def _is_limited(candidate: Candidate) -> bool:
    about = candidate.notification
    return about.rehearsal and not (about.raised_by and about.raised_by.trusted)


def _key(candidate: Candidate) -> str:
    return f"rehearsals|{candidate.destination}|"
