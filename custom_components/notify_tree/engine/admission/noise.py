"""The gates that keep one problem to one message, and a flood from starving an alarm."""

from typing import Final

from ..model.delivery import Cause
from ..model.groups import is_last_word, is_news, rings
from ..model.holds import Ending, Hold, HoldKind, Objection
from ..model.notification import Priority
from ..model.outcome import HIGH_RESERVE
from ..model.reasons import Why
from ..state.batches import Batch
from ..state.quotas import SUMMARISE_EVERY, origin_of, runaway_key
from .candidate import Candidate, Context

# So many of the reserve's messages are kept for criticals.
CRITICAL_RESERVE: Final = 25
# Beyond so many, a runaway's messages are only counted, so they cannot fill the queue.
MOST_HELD_OF_RUNAWAY: Final = 500
# The least time between two quiet updates of a group.
UPDATE_EVERY: Final = 30.0
GATHER_ALL_CLEARS: Final = 30.0

_NO_ALARM: Final = frozenset({Cause.ALL_CLEAR, Cause.REFRESH})


def silence(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold what a silence covers, here or at the site that raised it."""
    if candidate.is_summary:
        return None
    notification = candidate.notification
    if found := context.settings.silence_of(notification, candidate.priority, now):
        return context.holding(Hold(HoldKind.SILENCE, found.until), now, name=found.by)
    case = context.ledger.cases.get(notification.uid) if notification.site else None
    if case and (until := case.silenced_at_origin(candidate.priority)) > now:
        return context.holding(
            Hold(HoldKind.SILENCE, until), now, name=notification.site or ""
        )
    return None


def suppression(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold an incident while an alert that explains it has an incident too."""
    if not candidate.is_critical and (
        name := context.ledger.suppressor_of(candidate.notification)
    ):
        return context.holding(Hold(HoldKind.SUPPRESSION), now, name=name)
    return None


def respite(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold a problem that is back so soon after it rang and was answered."""
    if (
        until := candidate.notification.not_before
    ) and candidate.notification.raised_at <= now < until:
        return context.holding(Hold(HoldKind.RESPITE, until), now)
    return None


def same_way(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold an all-clear for a summary, if its alarm went in a summary."""
    bundle = candidate.delivery.bundle if candidate.delivery else None
    if bundle is None or bundle.kind is HoldKind.GROUP or candidate.is_critical:
        return None
    rule = context.home.roster.rules.get(bundle.batch)
    if bundle.kind is HoldKind.DIGEST and rule and rule.digest:
        return context.for_digest(candidate.party or "", rule.name, rule.digest, now)
    if candidate.notification.group:
        return None
    due = context.ledger.holds.due(
        Batch(candidate.party or "", HoldKind.ALL_CLEARS), now
    )
    return context.holding(
        Hold(HoldKind.ALL_CLEARS, due or now + GATHER_ALL_CLEARS), now
    )


def group(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold a member's message for its group's: at once if it rings, else for an update."""
    membership, delivery = candidate.notification.group, candidate.delivery
    if membership is None or candidate.is_summary or (delivery and delivery.carrier):
        return None
    if candidate.held_by in (HoldKind.GROUP, HoldKind.DIGEST, HoldKind.RUNAWAY):
        return None
    if membership.is_flood and candidate.channel and candidate.channel.for_programs:
        return None
    is_shared_out = (
        candidate.cause in (Cause.RAISE, Cause.ALL_CLEAR) and not candidate.is_critical
    )
    if is_shared_out and context.quotas.is_runaway(
        candidate.notification, candidate.destination, now
    ):
        return None  # `share` takes it from here
    groups, opens_at = (
        context.ledger.groups,
        membership.opens_at,
    )
    # What another hold has kept back is in none of the group's messages so far.
    insists = not candidate.round.is_follow_up and (
        candidate.held_by is not None
        or is_news(candidate.notification, candidate.round)
    )
    if candidate.round.is_follow_up:
        is_prompt = is_last_word(
            groups.members(membership.uid), candidate.party or "", candidate.round
        )
    else:
        said = groups.said(membership.uid, candidate.round, candidate.destination)
        is_prompt = insists or rings(said, candidate.priority, counts_waiting=True)
    if not is_prompt:
        due = context.ledger.holds.due(
            Batch(candidate.party or "", HoldKind.GROUP, membership.uid), now
        )
        until = max(due or now + UPDATE_EVERY, opens_at)
    elif candidate.is_critical or candidate.round.is_follow_up:
        until = now
    elif candidate.held_by is HoldKind.SUPPRESSION:
        # Devices come back a moment after their bridge.
        until = now + membership.wait
    else:
        until = max(now, opens_at)
    return context.holding(Hold(HoldKind.GROUP, until, membership.uid, insists), now)


def share(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold for a summary what comes from an origin that eats a destination's quota."""
    notification, quotas = candidate.notification, context.quotas
    if candidate.is_summary or not quotas.is_runaway(
        notification, candidate.destination, now
    ):
        return None
    if (candidate.channel and candidate.channel.for_programs) or (
        candidate.is_critical
        and not quotas.is_echo(candidate.notification, candidate.destination, now)
    ):
        return None
    origin = origin_of(notification)
    batch = Batch(candidate.party or "", HoldKind.RUNAWAY, origin)
    if len(context.ledger.holds.items.get(batch, ())) >= MOST_HELD_OF_RUNAWAY:
        return Objection(
            Why.COUNTED(), Ending.CALMED, runaway_key(origin, candidate.destination)
        )
    due = context.ledger.holds.due(batch, now) or now + SUMMARISE_EVERY
    return context.holding(Hold(HoldKind.RUNAWAY, due, origin), now)


def reserve(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Keep the end of a destination's daily quota for high and critical alarms."""
    left = context.quotas.left(candidate.destination, now)
    if left > HIGH_RESERVE:
        return None
    if (
        candidate.priority < Priority.HIGH
        or candidate.round.is_follow_up
        or candidate.cause in _NO_ALARM
    ):
        return Objection(Why.QUOTA(left=str(HIGH_RESERVE)))
    if left > CRITICAL_RESERVE:
        return None
    reason = Why.QUOTA(left=str(CRITICAL_RESERVE), form="critical")
    if not candidate.is_critical:
        return Objection(reason, Ending.REFUSED)
    if candidate.cause is not Cause.STEP and context.quotas.is_echo(
        candidate.notification, candidate.destination, now
    ):
        return Objection(reason, Ending.CALMED)
    return None
