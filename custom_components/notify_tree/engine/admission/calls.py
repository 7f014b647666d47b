"""The gates of a phone call, which wakes people and costs money."""

from typing import Final

from ..model.holds import Ending, Objection
from ..model.notification import Notification
from ..model.policy import Reach, Throttle
from ..model.reasons import Why
from . import wishes
from .candidate import Candidate, Circumstances

CAP: Final = Throttle(max_per_day=10)


def no_follow_up(_known: Circumstances, it: Candidate, _now: float) -> Objection | None:
    """Stop a call that would only tell of an answer or an end."""
    return Objection(Why.NO_CALL(), Ending.CHOSEN) if _is_call(it) else None


def min_priority(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Stop a call about something too slight, which other channels still carry."""
    return wishes.min_priority(known, it, now) if _is_call(it) else None


def cap(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Fail a call whose every source has called its number too often."""
    if _is_call(it) and all(
        known.throttles.exceeded([key], CAP, it.notification, now)
        for key in _keys(known, it.notification, it.destination)
    ):
        return Objection(Why.CALL_CAP(limit=str(CAP.max_per_day)), Ending.REFUSED)
    return None


def count(
    known: Circumstances, about: Notification, destination: str | None, now: float
) -> None:
    """Note that a call was placed, or may have been."""
    for key in _keys(known, about, destination):
        known.throttles.count(key, CAP, about, now)


def _is_call(it: Candidate) -> bool:
    return it.channel is not None and it.channel.reach is Reach.VOICE


def _keys(
    known: Circumstances, about: Notification, destination: str | None
) -> set[str]:
    """Name the counts of a call. A summary uses the counts of its items."""
    ledger = known.ledger
    items = [ledger.cases[uid] for uid, _ in ledger.carried.get(about.uid, ())]
    return {
        f"calls|{destination}|{each.source}|{each.type.casefold()}"
        for each in [case.notification for case in items] or [about]
    }
