"""Gates that check whether a message's recipient, channel and address are usable."""

from typing import Final

from ..home.roster import reaches
from ..model.delivery import FIRST_ROUND
from ..model.holds import Ending, Objection
from ..model.notification import HOUR, MINUTE, Medium, Priority
from ..model.policy import Audience
from ..model.reasons import Why
from .candidate import Candidate, Context

# Circuit breaker: after this many refused logins in a row a channel pauses, so that its
# provider does not lock the account.
MOST_REFUSALS: Final = 3
# How long after the last refusal a paused channel may try again.
PAUSE: Final = HOUR
CRITICAL_PAUSE: Final = MINUTE
# A spoken message older than this is dropped, since listeners assume it is current.
STALE_AFTER: Final = 2 * MINUTE


def recipient(_context: Context, candidate: Candidate, _now: float) -> Objection | None:
    """Skip a delivery whose person has been removed since it was created."""
    if (
        candidate.person is None
        and candidate.delivery
        and (key := candidate.delivery.person)
    ):
        return Objection(Why.REMOVED(name=key))
    return None


def holiday_cover(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Skip a message that has waited for a holiday's cover, once they no longer cover."""
    if not (candidate.delivery and candidate.delivery.for_cover):
        return None
    holiday, roster = context.settings.holiday(now), context.home.roster
    if holiday and roster.may_include(Audience(holiday.cover), candidate.person):
        return None
    return Objection(Why.HOLIDAY_OVER())


def address(_context: Context, candidate: Candidate, _now: float) -> Objection | None:
    """Block a delivery whose channel or address is gone and has no replacement."""
    if not candidate.delivery or reaches(
        candidate.channel, candidate.person, candidate.destination
    ):
        return None
    if candidate.channel and candidate.person:
        reason = Why.NO_ADDRESS(
            person=candidate.person.name, form=candidate.channel.reach
        )
    else:
        reason = Why.UNKNOWN_CHANNEL(channel=candidate.delivery.channel or "")
    return Objection(reason, Ending.BLOCKED)


def credentials(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Block a delivery while its channel is paused after refused logins."""
    refusals = context.ledger.refusals.get(
        candidate.channel.name if candidate.channel else ""
    )
    if refusals is None or refusals.times < MOST_REFUSALS:
        return None
    is_alarm = candidate.priority is Priority.CRITICAL
    if now - refusals.at < (CRITICAL_PAUSE if is_alarm else PAUSE):
        return Objection(Why.REFUSED(cause=refusals.cause), Ending.LOCKED_OUT)
    return None


def stale_speech(
    _context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Expire a spoken message that is stale, unless it is an alarm that is still open."""
    if not (
        candidate.channel
        and candidate.channel.aloud
        and (delivery := candidate.delivery)
    ):
        return None
    notification, since = candidate.notification, delivery.due_at
    lasts = notification.incident or notification.group or notification.wants_answer
    is_alarm = candidate.priority is Priority.CRITICAL
    if lasts and is_alarm and not candidate.round.is_follow_up:
        return None
    if not lasts and candidate.round == FIRST_ROUND and since == delivery.created_at:
        since = min(since, notification.occurred_at)
    return Objection(Why.STALE(), Ending.EXPIRED) if now - since > STALE_AFTER else None


def channel_on(
    _context: Context, candidate: Candidate, _now: float
) -> Objection | None:
    """Skip a channel that has `enabled: false`."""
    if candidate.channel and not candidate.channel.enabled:
        return Objection(Why.CHANNEL_OFF(channel=candidate.channel.name))
    return None


def medium(_context: Context, candidate: Candidate, _now: float) -> Objection | None:
    """Skip a destination that cannot show a silent update, or cannot speak a message."""
    if (medium := candidate.notification.medium) is None:
        return None
    if medium is Medium.UPDATE:
        is_able = candidate.channel is not None and candidate.channel.updatable
    else:
        is_able = candidate.is_to_android
    return None if is_able else Objection(Why.WRONG_MEDIUM(form=medium), Ending.CHOSEN)
