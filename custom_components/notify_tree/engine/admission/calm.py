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
from .candidate import Candidate, Circumstances

# So many of the reserve's messages are kept for criticals.
CRITICAL_RESERVE: Final = 25
# Beyond so many, a runaway's messages are only counted, so they cannot fill the queue.
MOST_HELD_OF_RUNAWAY: Final = 500
# The least time between two quiet updates of a group.
UPDATE_EVERY: Final = 30.0
GATHER_ALL_CLEARS: Final = 30.0

_NO_ALARM: Final = frozenset({Cause.ALL_CLEAR, Cause.REFRESH})


def silence(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Hold what a silence covers, here or at the site that raised it."""
    if it.is_summary:
        return None
    notification = it.notification
    if found := known.settings.silence_of(notification, it.priority, now):
        return known.holding(Hold(HoldKind.SILENCE, found.until), now, name=found.by)
    case = known.ledger.cases.get(notification.uid) if notification.site else None
    if case and (until := case.silenced_at_origin(it.priority)) > now:
        return known.holding(
            Hold(HoldKind.SILENCE, until), now, name=notification.site or ""
        )
    return None


def suppression(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Hold an incident while an alert that explains it has an incident too."""
    if not it.is_critical and (name := known.ledger.suppressor_of(it.notification)):
        return known.holding(Hold(HoldKind.SUPPRESSION), now, name=name)
    return None


def respite(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Hold a problem that is back so soon after it rang and was answered."""
    if (
        until := it.notification.not_before
    ) and it.notification.raised_at <= now < until:
        return known.holding(Hold(HoldKind.RESPITE, until), now)
    return None


def same_way(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Hold an all-clear for a summary, if its alarm went in a summary."""
    bundle = it.delivery.bundle if it.delivery else None
    if bundle is None or bundle.kind is HoldKind.GROUP or it.is_critical:
        return None
    rule = known.home.roster.rules.get(bundle.batch)
    if bundle.kind is HoldKind.DIGEST and rule and rule.digest:
        return known.for_digest(it.party or "", rule.name, rule.digest, now)
    if it.notification.group:
        return None
    due = known.ledger.holds.due(Batch(it.party or "", HoldKind.ALL_CLEARS), now)
    return known.holding(Hold(HoldKind.ALL_CLEARS, due or now + GATHER_ALL_CLEARS), now)


def group(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Hold a member's message for its group's: at once if it rings, else for an update."""
    tie, delivery = it.notification.group, it.delivery
    if tie is None or it.is_summary or (delivery and delivery.carrier):
        return None
    if it.held_by in (HoldKind.GROUP, HoldKind.DIGEST, HoldKind.RUNAWAY):
        return None
    if tie.is_flood and it.channel and it.channel.for_programs:
        return None
    is_shared_out = it.cause in (Cause.RAISE, Cause.ALL_CLEAR) and not it.is_critical
    if is_shared_out and known.quotas.is_runaway(it.notification, it.destination, now):
        return None  # `share` takes it from here
    groups, opens_at = known.ledger.groups, min(tie.opens_at, now + tie.wait)
    # What another hold has kept back is in none of the group's messages so far.
    insists = not it.round.is_follow_up and (
        it.held_by is not None or is_news(it.notification, it.round)
    )
    if it.round.is_follow_up:
        is_prompt = is_last_word(groups.members(tie.uid), it.party or "", it.round)
    else:
        said = groups.said(tie.uid, it.round, it.destination)
        is_prompt = insists or rings(said, it.priority, counts_waiting=True)
    if not is_prompt:
        due = known.ledger.holds.due(
            Batch(it.party or "", HoldKind.GROUP, tie.uid), now
        )
        until = max(due or now + UPDATE_EVERY, opens_at)
    elif it.is_critical or it.round.is_follow_up:
        until = now
    elif it.held_by is HoldKind.SUPPRESSION:
        # Devices come back a moment after their bridge.
        until = now + tie.wait
    else:
        until = max(now, opens_at)
    return known.holding(Hold(HoldKind.GROUP, until, tie.uid, insists), now)


def share(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Hold for a summary what comes from an origin that eats a destination's quota."""
    notification, quotas = it.notification, known.quotas
    if it.is_summary or not quotas.is_runaway(notification, it.destination, now):
        return None
    if (it.channel and it.channel.for_programs) or (
        it.is_critical and not quotas.is_echo(it.notification, it.destination, now)
    ):
        return None
    origin = origin_of(notification)
    batch = Batch(it.party or "", HoldKind.RUNAWAY, origin)
    if len(known.ledger.holds.items.get(batch, ())) >= MOST_HELD_OF_RUNAWAY:
        return Objection(
            Why.COUNTED(), Ending.CALMED, runaway_key(origin, it.destination)
        )
    due = known.ledger.holds.due(batch, now) or now + SUMMARISE_EVERY
    return known.holding(Hold(HoldKind.RUNAWAY, due, origin), now)


def reserve(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Keep the end of a destination's daily quota for high and critical alarms."""
    left = known.quotas.left(it.destination, now)
    if left > HIGH_RESERVE:
        return None
    if it.priority < Priority.HIGH or it.round.is_follow_up or it.cause in _NO_ALARM:
        return Objection(Why.QUOTA(left=str(HIGH_RESERVE)))
    if left > CRITICAL_RESERVE:
        return None
    reason = Why.QUOTA(left=str(CRITICAL_RESERVE), form="critical")
    if not it.is_critical:
        return Objection(reason, Ending.REFUSED)
    if it.cause is not Cause.STEP and known.quotas.is_echo(
        it.notification, it.destination, now
    ):
        return Objection(reason, Ending.CALMED)
    return None
