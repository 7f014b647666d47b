"""Gates that reduce noise: silences, inhibition, debouncing and grouping."""

from typing import Final

from ..model.delivery import Cause, RoundKind
from ..model.groups import is_last_to_close, must_ring
from ..model.holds import Hold, HoldKind, Objection
from ..model.notification import Priority
from ..state.held_batches import Batch
from .candidate import Candidate, Context

# The least time between two quiet updates of a group.
UPDATE_EVERY: Final = 30.0
GATHER_ALL_CLEARS: Final = 30.0


def silence(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold a message that is silenced here, or at the site that raised it."""
    notification, priority = candidate.notification, candidate.priority
    if found := context.settings.silence_of(notification, priority, now):
        return context.hold_objection(
            Hold(HoldKind.SILENCE, found.until), now, name=found.by
        )
    case = context.ledger.cases.get(notification.uid) if notification.site else None
    if case and (until := case.silenced_at_origin(priority)) > now:
        hold = Hold(HoldKind.SILENCE, until)
        return context.hold_objection(hold, now, name=notification.site or "")
    return None


def suppression(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold an incident while an alert in its `suppressed_by` is firing."""
    if name := context.ledger.suppressor_of(candidate.notification):
        return context.hold_objection(Hold(HoldKind.SUPPRESSION), now, name=name)
    return None


def debounce_return(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Hold a problem that has come back, until its `ring_at` time."""
    case = context.ledger.cases.get(candidate.notification.uid)
    if case and case.problem.is_untold:
        return context.hold_objection(Hold(HoldKind.RESPITE), now)
    return None


def summarise_all_clear(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Hold an all-clear for a summary, if the incident itself was sent in a summary."""
    case, party = (
        context.ledger.cases[candidate.notification.uid],
        candidate.party or "",
    )
    told = [
        each.bundle
        for each in case.messages()
        if each.has_told and each.destination == candidate.destination
    ]
    if not told or (bundle := told[-1]) is None or bundle.is_group:
        return None
    rule = context.home.roster.rules.get(bundle.batch)
    if bundle.kind is HoldKind.DIGEST and rule and rule.digest:
        return context.for_digest(party, rule.name, rule.digest, now)
    if candidate.notification.group:
        return None
    due = context.ledger.holds.due(Batch(party, HoldKind.ALL_CLEARS), now)
    return context.hold_objection(
        Hold(HoldKind.ALL_CLEARS, due or now + GATHER_ALL_CLEARS), now
    )


def group(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold a group member's message, so that it goes in the group's single message.

    If the message should ring, the hold lasts until the group's `wait` is over, and for
    an alarm no time at all. Otherwise it lasts until the next quiet update.
    """
    notification, round_, channel = (
        candidate.notification,
        candidate.round,
        candidate.channel,
    )
    if (membership := notification.group) is None or candidate.bundle:
        return None
    if candidate.held_by in (HoldKind.GROUP, HoldKind.DIGEST, HoldKind.RUNAWAY):
        return None
    delivery, case = candidate.delivery, context.ledger.cases.get(notification.uid)
    if delivery and case and delivery.number < case.next_number and not delivery.hold:
        return None  # the group's hold has already released it
    if membership.is_flood and channel and channel.for_programs:
        return None
    is_alarm = candidate.priority is Priority.CRITICAL
    if (
        not is_alarm
        and candidate.cause in (Cause.RAISE, Cause.ALL_CLEAR)
        and context.budgets.is_runaway(
            notification, channel, candidate.destination, now
        )
    ):
        return None  # it goes in the runaway's summary
    groups, party = context.ledger.groups, candidate.party or ""
    # A late message, a return, a daily reminder and a message that another hold kept
    # back must ring, since none of the group's earlier messages included them.
    insists = candidate.cause is Cause.LATE or (
        not round_.is_follow_up
        and (
            candidate.held_by is not None
            or round_.kind in (RoundKind.RETURN, RoundKind.DAILY)
        )
    )
    if round_.is_follow_up:
        is_prompt = is_last_to_close(groups.members(membership.uid), party, round_)
    else:
        sent = groups.sent(membership.uid, round_, candidate.destination)
        if is_alarm:
            # Count only messages that were sent or are in flight. A queued message may
            # never be sent, and this member can still be added to it.
            sent = [
                each
                for each in sent
                if each[1].has_told or context.is_attempted(each[1])
            ]
        is_prompt = must_ring(notification, round_, candidate.priority, sent, now)
    if not (insists or is_prompt):
        due = context.ledger.holds.due(
            Batch(party, HoldKind.GROUP, membership.uid), now
        )
        until = max(due or now + UPDATE_EVERY, membership.opens_at)
    elif is_alarm or round_.is_follow_up:
        until = now
    elif candidate.held_by is HoldKind.SUPPRESSION:
        # When a bridge recovers, its devices follow a moment later. Wait, so that their
        # incidents can clear without being sent.
        until = now + membership.wait
    else:
        until = max(now, membership.opens_at)
    return context.hold_objection(
        Hold(HoldKind.GROUP, until, membership.uid, insists), now
    )
