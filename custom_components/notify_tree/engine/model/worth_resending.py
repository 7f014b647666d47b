"""Decides whether a failed delivery is still worth sending again."""

from .case import Case
from .delivery import ALL_CLEAR_ROUND, MADE, PENDING, Delivery
from .notification import Priority
from .policy import Reach


def is_still_owed(case: Case, failed: Delivery, now: float) -> bool:
    """Return whether a failed delivery is still relevant, and not covered by another."""
    if case.parties.get(failed.party) or case.notification.has_expired(now):
        return False
    if not case.facts.open and failed.round != ALL_CLEAR_ROUND:
        return False
    # Not if another message to the destination is pending, or if one from the same or a
    # later round got through.
    return not any(
        each.destination == failed.destination
        and (each.state in PENDING or _is_as_new(each, failed))
        for each in case.messages()
    )


def has_reached(case: Case, failed: Delivery) -> bool:
    """Return whether a failed delivery's party has been told another way.

    A mail wakes nobody, so it does not count for an alarm that waits for its answer.
    """
    must_ring = failed.priority is Priority.CRITICAL and case.unanswered
    return any(
        each.party == failed.party
        and _is_as_new(each, failed)
        and not (must_ring and each.reach == Reach.EMAIL)
        for each in case.messages()
    )


def _is_as_new(other: Delivery, failed: Delivery) -> bool:
    is_later = other.round == failed.round or other.number > failed.number
    return is_later and other.state in MADE
