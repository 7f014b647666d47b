"""Extra gates for phone calls, which are more disruptive than other messages."""

from ..model.delivery import Cause
from ..model.holds import Ending, Objection
from ..model.policy import Reach
from ..model.reasons import Why
from . import preferences
from .candidate import Candidate, Context


def no_follow_up(
    context: Context, candidate: Candidate, _now: float
) -> Objection | None:
    """Skip calls that would only bring an all-clear or an update.

    The exception is the news that someone has answered an alarm: a person who heard of
    the alarm only by phone call is called with that news too.
    """
    if not _is_call(candidate):
        return None
    if candidate.cause is Cause.ANSWER_NEWS and not any(
        each.party == candidate.party and each.has_told and not each.is_call
        for each in context.ledger.cases[candidate.notification.uid].messages()
    ):
        return None
    return Objection(Why.NO_CALL(), Ending.CHOSEN)


def min_priority(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Skip calls below `min_priority`."""
    if _is_call(candidate):
        return preferences.min_priority(context, candidate, now)
    return None


def _is_call(candidate: Candidate) -> bool:
    return candidate.channel is not None and candidate.channel.reach is Reach.VOICE
