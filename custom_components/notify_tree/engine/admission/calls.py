"""The gates of a phone call, which wakes people and costs money."""

from typing import Final

from ..model.holds import Ending, Objection
from ..model.notification import Notification
from ..model.policy import Reach, Throttle
from ..model.reasons import Why
from . import preferences
from .candidate import Candidate, Context

CAP: Final = Throttle(max_per_day=10)


def no_follow_up(
    _context: Context, candidate: Candidate, _now: float
) -> Objection | None:
    """Stop a call that would only tell of an answer or an end."""
    return Objection(Why.NO_CALL(), Ending.CHOSEN) if _is_call(candidate) else None


def min_priority(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Stop a call about something too slight, which other channels still carry."""
    return (
        preferences.min_priority(context, candidate, now)
        if _is_call(candidate)
        else None
    )


def cap(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Fail a call whose every source has called its number too often."""
    if _is_call(candidate) and all(
        context.throttles.exceeded([key], CAP, candidate.notification, now)
        for key in _keys(context, candidate.notification, candidate.destination)
    ):
        return Objection(Why.CALL_CAP(limit=str(CAP.max_per_day)), Ending.REFUSED)
    return None


def count(
    context: Context, about: Notification, destination: str | None, now: float
) -> None:
    """Note that a call was placed, or may have been."""
    for key in _keys(context, about, destination):
        context.throttles.count(key, CAP, about, now)


def _is_call(candidate: Candidate) -> bool:
    return candidate.channel is not None and candidate.channel.reach is Reach.VOICE


def _keys(context: Context, about: Notification, destination: str | None) -> set[str]:
    """Name the counts of a call. A summary uses the counts of its items."""
    ledger = context.ledger
    items = [ledger.cases[uid] for uid, _ in ledger.carried.get(about.uid, ())]
    return {
        f"calls|{destination}|{each.source}|{each.type.casefold()}"
        for each in [case.notification for case in items] or [about]
    }
