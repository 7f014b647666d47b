"""The gates that ask whether a message has a way to go."""

from typing import Final

from ..home.roster import reaches
from ..model.delivery import FIRST_ROUND, destination_of
from ..model.holds import Ending, Objection
from ..model.notification import HOUR, MINUTE, Medium
from ..model.policy import Reach
from ..model.reasons import Why
from .candidate import Candidate, Circumstances

# After so many refused logins a channel pauses, lest its provider lock the account.
MOST_REFUSALS: Final = 3
# A paused channel lets a message try again after so long.
PAUSE: Final = HOUR
CRITICAL_PAUSE: Final = MINUTE
# Whoever hears words takes them to be about now.
STALE_AFTER: Final = 2 * MINUTE


def recipient(_known: Circumstances, it: Candidate, _now: float) -> Objection | None:
    """Stop what waited for someone who has been removed."""
    if it.person is None and it.delivery and (key := it.delivery.person):
        return Objection(Why.REMOVED(name=key))
    return None


def address(_known: Circumstances, it: Candidate, _now: float) -> Objection | None:
    """Block what has lost its channel or its address, with nothing in their place."""
    if not it.delivery or reaches(it.channel, it.person, it.destination):
        return None
    if it.channel and it.person:
        reason = Why.NO_ADDRESS(person=it.person.name, form=it.channel.reach)
    else:
        reason = Why.UNKNOWN_CHANNEL(channel=it.delivery.channel or "")
    return Objection(reason, Ending.BLOCKED)


def credentials(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Block what a channel would send while it is paused."""
    refusals = known.ledger.refusals.get(it.channel.name if it.channel else "")
    if refusals is None or refusals.times < MOST_REFUSALS:
        return None
    if 0 <= now - refusals.at < (CRITICAL_PAUSE if it.is_critical else PAUSE):
        return Objection(Why.REFUSED(cause=refusals.cause), Ending.LOCKED_OUT)
    return None


def fresh(_known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Give up what is too late to be spoken, but for an alarm that is still open."""
    if not (it.channel and it.channel.aloud and (delivery := it.delivery)):
        return None
    about, since = it.notification, delivery.due_at
    lasts = about.incident or about.group or about.wants_answer
    if lasts and it.is_critical and not it.round.is_follow_up:
        return None
    if not lasts and it.round == FIRST_ROUND and since == delivery.created_at:
        since = min(since, about.occurred_at)
    return Objection(Why.STALE(), Ending.EXPIRED) if now - since > STALE_AFTER else None


def channel_on(_known: Circumstances, it: Candidate, _now: float) -> Objection | None:
    """Stop what a channel with `enabled: false` would send."""
    if it.channel and not it.channel.enabled:
        return Objection(Why.CHANNEL_OFF(channel=it.channel.name))
    return None


def medium(_known: Circumstances, it: Candidate, _now: float) -> Objection | None:
    """Stop a silent update or a spoken copy where it would be something else."""
    if (medium := it.notification.medium) is None:
        return None
    if medium is Medium.UPDATE:
        is_able = it.channel is not None and it.channel.updatable
    else:
        apps = it.person.speaking_apps if it.person else ()
        is_able = it.destination in [destination_of(Reach.APP, app) for app in apps]
    return None if is_able else Objection(Why.WRONG_MEDIUM(form=medium), Ending.CHOSEN)
