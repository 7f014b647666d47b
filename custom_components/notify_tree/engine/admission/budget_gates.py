"""Gates for a destination's daily budget, so that a flood cannot crowd out an alarm.

A sender that uses too much of a budget is a "runaway", and its messages are summarised.
The last part of each budget is reserved for alarms.
"""

from typing import Final

from ..model.delivery import TELLING, Cause, RoundKind
from ..model.holds import Ending, Hold, HoldKind, Objection
from ..model.notification import HOUR, Priority
from ..model.outcome import ALARM_RESERVE, HIGH_RESERVE
from ..model.policy import Reach
from ..model.reasons import Why
from ..model.standing import Standing
from ..state.budgets import (
    SUMMARISE_EVERY,
    is_from_mqtt,
    raiser_of,
    runaway_key,
    sender_of,
)
from ..state.held_batches import Batch
from .candidate import Candidate, Context

# Once this many of a runaway's messages are held, further ones are only counted, so
# that they cannot fill the queue.
MOST_HELD_OF_RUNAWAY: Final = 500
# Alarms from this many MQTT topics in a day count as one flood.
MANY_TOPICS: Final = 10


def runaway(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold a runaway sender's messages for a summary."""
    channel = candidate.channel
    if candidate.bundle or (channel and channel.for_programs):
        return None
    if channel and channel.is_paid and candidate.priority is Priority.CRITICAL:
        return None  # `paid_runaway` applies a higher threshold
    if context.budgets.is_runaway(
        candidate.notification, channel, candidate.destination, now
    ):
        return _summarised(context, candidate, now)
    return None


def paid_runaway(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Hold a sender's paid messages for a summary once it has used half of the limit."""
    channel, bundle = candidate.channel, candidate.bundle
    if not (channel and channel.is_paid and channel.limit):
        return None
    # A summary must pass, since it is how a runaway's messages are sent. A held message
    # is checked again when its hold ends.
    if (bundle and not bundle.is_group) or candidate.held_by:
        return None
    budgets, notification = context.budgets, candidate.notification
    destination, half = candidate.destination, channel.limit / 2
    if context.standing(candidate, now) >= Standing.RETURN:
        # Count only other new alarms and steps, and an alert's only while they keep
        # coming. Reminders, or earlier false alarms, must not delay a fire's call.
        sender = sender_of(notification)
        is_alert_slow = notification.conduct and (
            budgets.alarms_sent(sender, destination, now, HOUR) < channel.reserve
        )
        today = budgets.alarms_sent(sender, destination, now)
        is_runaway = today >= half and not is_alert_slow
    else:
        is_runaway = budgets.spent_by(notification, destination, now) >= half
    return _summarised(context, candidate, now) if is_runaway else None


def end_of_reserve(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Keep the last half of a reserve from whoever has raised many alarms today.

    Without this, several floods could share a budget and leave nothing for a fire, as
    could one automation that gives each of its alarms a new type.
    """
    channel, bundle = candidate.channel, candidate.bundle
    if context.standing(candidate, now) is not Standing.FIRST:
        return None  # `reserve` stops it
    if channel is None or (bundle and not bundle.is_group):
        return None
    budgets, destination = context.budgets, candidate.destination
    alarms = budgets.alarms_sent(raiser_of(candidate.notification), destination, now)
    # An alert needs a sensor for each new alarm, so it may have twice as many.
    is_alert = candidate.notification.conduct is not None
    # One program can publish on any number of topics, with one alarm on each.
    is_one_of_many = is_from_mqtt(candidate.notification) and (
        budgets.topics_with_alarms(destination, now) >= MANY_TOPICS
    )
    for left, whole in (
        (budgets.quota_left(destination, now), ALARM_RESERVE),
        (budgets.limit_left(channel, destination, now), channel.reserve),
    ):
        kept = whole // 2
        is_flood = alarms >= (whole if is_alert else kept) or is_one_of_many
        if 0 < left <= kept and is_flood:
            return _summarised(context, candidate, now)
    return None


def _summarised(context: Context, candidate: Candidate, now: float) -> Objection:
    sender, holds = sender_of(candidate.notification), context.ledger.holds
    batch = Batch(candidate.party or "", HoldKind.RUNAWAY, sender)
    if len(holds.items.get(batch, ())) >= MOST_HELD_OF_RUNAWAY:
        key = runaway_key(sender, candidate.destination)
        return Objection(Why.COUNTED(), Ending.CALMED, key)
    due = holds.due(batch, now) or now + SUMMARISE_EVERY
    return context.hold_objection(Hold(HoldKind.RUNAWAY, due, sender), now)


def reserve(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Stop messages that would use the reserved end of a budget.

    The last `HIGH_RESERVE` messages of a provider's quota are kept for high and
    critical messages. The very last of a quota or a limit are kept for new alarms and
    steps, though a return may use the first half of those.
    """
    budgets, channel, bundle = context.budgets, candidate.channel, candidate.bundle
    quota_left = budgets.quota_left(candidate.destination, now)
    is_urgent = (
        candidate.priority >= Priority.HIGH
        and candidate.cause in TELLING
        and not (bundle and bundle.quiet)
    )
    # An adopted push's priority says little about how much it matters, so it is stopped
    # only by the reserve for alarms.
    gives_way = not is_urgent and candidate.cause is not Cause.ADOPTED
    if quota_left <= HIGH_RESERVE and gives_way:
        return Objection(Why.QUOTA(left=str(HIGH_RESERVE)))
    standing = context.standing(candidate, now)
    divisor = 2 if standing is Standing.RETURN else 1
    if quota_left <= ALARM_RESERVE // divisor:
        kept = ALARM_RESERVE // divisor
    elif channel and (
        budgets.limit_left(channel, candidate.destination, now)
        <= channel.reserve // divisor
    ):
        kept = channel.reserve // divisor
    else:
        return None
    reason = Why.QUOTA(left=str(kept), form="critical")
    if not is_urgent:
        return Objection(reason)
    if standing is Standing.ORDINARY:
        return Objection(reason, Ending.REFUSED)
    if standing is Standing.REPEAT or candidate.round.kind is RoundKind.REMINDER:
        return Objection(reason, Ending.CALMED)
    # A return or a summary is still news. LOCKED_OUT lets it fall back to another
    # channel, or be retried when there is room.
    return Objection(reason, Ending.LOCKED_OUT)


def last_message(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Keep the last message of a budget for an alert, if the home has a critical one.

    Enough automations can spend any reserve between them, with one alarm each.
    """
    if candidate.notification.conduct or not context.home.roster.has_critical_alert:
        return None
    budgets, channel, destination = (
        context.budgets,
        candidate.channel,
        candidate.destination,
    )
    # An iPhone's alarms do not count toward its quota, so there is nothing to keep.
    is_counted = channel and (channel.reach is not Reach.APP or candidate.is_to_android)
    is_last_of_quota = is_counted and budgets.quota_left(destination, now) == 1
    # A reserve of one is too small to be divided.
    is_last_of_limit = (
        channel
        and channel.reserve > 1
        and budgets.limit_left(channel, destination, now) == 1
    )
    if is_last_of_quota or is_last_of_limit:
        return Objection(Why.QUOTA(form="alert"), Ending.LOCKED_OUT)
    return None


def limit(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Stop everything at a channel's daily limit. A provider enforces its own quota."""
    channel = candidate.channel
    if channel and context.budgets.limit_left(channel, candidate.destination, now) <= 0:
        reason = Why.BUDGET_SPENT(channel=channel.name, limit=str(channel.limit))
        return Objection(reason, Ending.LOCKED_OUT)
    return None
