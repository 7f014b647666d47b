"""The gates of a destination's daily budget: a flood has a price, and an alarm gets through."""

from typing import Final

from ..model.delivery import TELLING, Cause, RoundKind
from ..model.holds import Ending, Hold, HoldKind, Objection
from ..model.notification import Priority
from ..model.outcome import ALARM_RESERVE, HIGH_RESERVE
from ..model.reasons import Why
from ..model.standing import Standing
from ..state.batches import Batch
from ..state.budgets import SUMMARISE_EVERY, runaway_key, sender_of
from .candidate import Candidate, Context

# Beyond so many, a runaway's messages are only counted, so they cannot fill the queue.
MOST_HELD_OF_RUNAWAY: Final = 500


def runaway(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold for a summary what comes from a sender that eats a destination's budget."""
    channel = candidate.channel
    if candidate.bundle or (channel and channel.for_programs):
        return None
    if channel and channel.is_paid and candidate.priority is Priority.CRITICAL:
        return None  # `paid_runaway` lets it use more
    if context.budgets.is_runaway(
        candidate.notification, channel, candidate.destination, now
    ):
        return _summarised(context, candidate, now)
    return None


def paid_runaway(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Hold for a summary the SMS and calls of a sender that has used half their budget."""
    channel, bundle = candidate.channel, candidate.bundle
    if not (channel and channel.is_paid and channel.limit):
        return None
    # A summary is how it goes, and another hold asks again when it ends.
    if (bundle and not bundle.is_group) or candidate.held_by:
        return None
    budgets, destination = context.budgets, candidate.destination
    # An alarm's reminders must not cost the next room its call. The end of the reserve
    # still stays for other senders.
    on_firsts = (
        context.standing(candidate, now) is Standing.FIRST
        and budgets.limit_left(channel, destination, now) > channel.reserve // 2
    )
    if budgets.has_used_half(
        candidate.notification, channel.limit, destination, now, on_firsts=on_firsts
    ):
        return _summarised(context, candidate, now)
    return None


def _summarised(context: Context, candidate: Candidate, now: float) -> Objection:
    sender, holds = sender_of(candidate.notification), context.ledger.holds
    batch = Batch(candidate.party or "", HoldKind.RUNAWAY, sender)
    if len(holds.items.get(batch, ())) >= MOST_HELD_OF_RUNAWAY:
        key = runaway_key(sender, candidate.destination)
        return Objection(Why.COUNTED(), Ending.CALMED, key)
    due = holds.due(batch, now) or now + SUMMARISE_EVERY
    return context.holding(Hold(HoldKind.RUNAWAY, due, sender), now)


def reserve(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Keep the end of a budget for new alarms and steps, and more of a quota for high."""
    budgets, channel, bundle = context.budgets, candidate.channel, candidate.bundle
    quota_left = budgets.quota_left(candidate.destination, now)
    is_urgent = (
        candidate.priority >= Priority.HIGH
        and candidate.cause in TELLING
        and not (bundle and bundle.quiet)
    )
    # An adopted push has no priority to speak of, so it gives way only to alarms.
    gives_way = not is_urgent and candidate.cause is not Cause.ADOPTED
    if quota_left <= HIGH_RESERVE and gives_way:
        return Objection(Why.QUOTA(left=str(HIGH_RESERVE)))
    if quota_left <= ALARM_RESERVE:
        kept = ALARM_RESERVE
    elif channel and (
        budgets.limit_left(channel, candidate.destination, now) <= channel.reserve
    ):
        kept = channel.reserve
    else:
        return None
    reason = Why.QUOTA(left=str(kept), form="critical")
    if not is_urgent:
        return Objection(reason)
    standing = context.standing(candidate, now)
    if standing is Standing.ORDINARY:
        return Objection(reason, Ending.REFUSED)
    if standing is Standing.REPEAT or candidate.round.kind is RoundKind.REMINDER:
        return Objection(reason, Ending.CALMED)
    # A return or a summary is news, so it falls back, and goes once there is room.
    return Objection(reason, Ending.LOCKED_OUT)


def limit(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Stop everything at a channel's daily limit. A provider enforces its own quota."""
    channel = candidate.channel
    if channel and context.budgets.limit_left(channel, candidate.destination, now) <= 0:
        reason = Why.BUDGET_SPENT(channel=channel.name, limit=str(channel.limit))
        return Objection(reason, Ending.LOCKED_OUT)
    return None
