"""The life of a delivery: queued, attempted, and made, retried or given up."""

from collections import Counter
from dataclasses import replace
from typing import Final

from ..admission import calls, rehearsals
from ..admission.candidate import Candidate, Moment
from ..admission.reachability import MOST_REFUSALS
from ..admission.table import Admission
from ..model.case import Case
from ..model.decisions import Attempt, Happening
from ..model.delivery import (
    MADE,
    PENDING,
    Cause,
    Delivery,
    DeliveryKey,
    DeliveryState,
    Purpose,
    Tries,
)
from ..model.holds import MENDABLE, Ending, HoldKind, Objection
from ..model.notification import DAY, Notification, Priority
from ..model.outcome import Accepted, Failure, Outcome, Quota
from ..model.policy import Reach
from ..model.reasons import Why
from ..state.chores import Chore
from ..state.ledger import Refusals
from ..state.throttle import all_clear_key, channel_key
from .addressing import readdressed
from .heirs import heirs
from .inquiries import Inquiries
from .lanes import Lanes

DEFAULT_LIFETIME: Final = DAY
EXPIRED: Final = Objection(Why.EXPIRED(), Ending.EXPIRED)
# Whoever gave a held notification its lifetime chose to have it dropped.
OUTLIVED: Final = Objection(Why.EXPIRED(), Ending.CHOSEN)
REPLACED: Final = Objection(Why.REPLACED(), Ending.COVERED)


def expiry(notification: Notification, delivery: Delivery) -> float:
    """Return when a delivery is given up."""
    if notification.expires_at is None or delivery.cause in (
        Cause.UPDATE,
        Cause.ALL_CLEAR,
    ):
        return delivery.due_at + DEFAULT_LIFETIME
    return notification.expires_at


def _fails_again(delivery: Delivery) -> bool:
    """Return whether a delivery is still blocked after a mending that did not help."""
    marks = (mark.state for mark in delivery.trail)
    return delivery.ending in MENDABLE and DeliveryState.FAILED in marks


def _carrier_of(delivery: Delivery | None) -> str | None:
    if delivery is None or delivery.state is not DeliveryState.WAITING:
        return None
    return delivery.carrier


class Dispatcher:
    """Every change to a delivery passes here, so the queues agree with the journal."""

    def __init__(self, admission: Admission) -> None:
        """Start with empty lanes."""
        self._admission = admission
        self._ledger = admission.ledger
        self.lanes = Lanes(self._manner_of)
        self.inquiries = Inquiries()
        # How many deliveries are pending, by priority.
        self.load: Counter[Priority] = Counter()
        self.carried = self._ledger.carried
        # Deliveries that are no longer wanted, but were already in flight.
        self._withdrawn: dict[DeliveryKey, Objection] = {}

    def put(self, case: Case, delivery: Delivery) -> None:
        """Add a delivery to its case or replace its earlier self, and announce its end."""
        if delivery.number == len(case.deliveries):
            before = None
            case.deliveries.append(delivery)
        else:
            before = case.deliveries[delivery.number]
            case.deliveries[delivery.number] = delivery
        self.index(case, before, delivery)
        self._ledger.decide(delivery)
        self._ledger.touch(case)
        has_moved = before and before.state is not delivery.state
        if has_moved and delivery.purpose is Purpose.MESSAGE:
            if delivery.state in MADE:
                self._ledger.announce(Happening.DELIVERED, case, delivery)
            elif delivery.state is DeliveryState.FAILED and not _fails_again(delivery):
                self._ledger.announce(Happening.FAILED, case, delivery)

    def put_renamed(self, case: Case, delivery: Delivery) -> None:
        """Put a delivery under new names. An attempt that is under way stays its own."""
        is_flying = self.lanes.in_flight(delivery.key)
        self.put(case, delivery)
        if is_flying:
            self.lanes.set_in_flight(delivery.key)

    def index(self, case: Case, before: Delivery | None, after: Delivery) -> None:
        """Bring the queues into line with a delivery's state."""
        old_lane = None
        if before and before.state in PENDING:
            self.load[before.priority] -= 1
            old_lane = before.is_queued and (before.channel, before.destination)
        if after.state in PENDING:
            self.load[after.priority] += 1
        new_lane = after.is_queued and (after.channel, after.destination)
        if old_lane and old_lane != new_lane:
            self.lanes.remove(after.key)
        if new_lane and new_lane != old_lane:
            notification = case.notification
            self.lanes.add(after, notification.tag, expiry(notification, after))
            if after.awaits:
                # A call outlives a restart.
                self.lanes.set_in_flight(after.key)
        if after.hold or (before and before.hold):
            self._ledger.holds.note(before, after)
        if case.notification.group:
            self._ledger.groups.note(case, before, after)
        if after.carrier or (before and before.carrier):
            self._index_carrier(before, after)
        if after.awaits or (before and before.awaits):
            self.inquiries.note(before, after)

    def _index_carrier(self, before: Delivery | None, after: Delivery) -> None:
        old, new = _carrier_of(before), _carrier_of(after)
        if old is not None and old != new:
            self._leave_carrier(old, after.key)
        if new is not None:
            self.carried.setdefault(new, {})[after.key] = None

    def offer(
        self, case: Case, delivery: Delivery, now: float, *moments: Moment
    ) -> None:
        """Put a delivery that wants to go, as admission at some moments leaves it."""
        candidate = self._admission.candidate(case, delivery)
        for moment in moments:
            if objection := self._admit(candidate, moment, now):
                self.put(case, delivery.stopped(objection, now))
                return
        if Moment.QUEUED in moments and (missed := self.count(candidate, now)):
            delivery = replace(
                delivery, skipped_before=missed + delivery.skipped_before
            )
        self.put(case, delivery)

    def _admit(
        self, candidate: Candidate, moment: Moment, now: float
    ) -> Objection | None:
        """Ask the gates, and keep the counts of what they stop."""
        admission = self._admission
        if (objection := admission.admit(candidate, moment, now)) is None:
            return None
        if objection.throttle:
            admission.throttles.skip(objection.throttle)
        is_runaway = objection.hold and objection.hold.kind is HoldKind.RUNAWAY
        if is_runaway or (objection.throttle and objection.effect is Ending.CALMED):
            admission.quotas.hold_back(candidate.notification, now)
        return objection

    def count(self, queued: Candidate, now: float) -> int:
        """Count a message toward its channel's cap, and return how many were skipped."""
        if queued.cause in (Cause.REFRESH, Cause.UPDATE, Cause.CLEAR):
            return 0
        if queued.notification.rehearsal:
            rehearsals.count(self._admission, queued, now)
            return 0
        if not (queued.channel and (throttle := queued.channel.throttle)):
            return 0
        throttles, name = self._admission.throttles, queued.channel.name
        if queued.cause is Cause.ALL_CLEAR:
            throttles.count(all_clear_key(name), throttle, queued.notification, now)
            return 0
        throttles.count(channel_key(name), throttle, queued.notification, now)
        return throttles.take_skipped(channel_key(name, queued.destination))

    def withdraw(
        self, case: Case, delivery: Delivery, objection: Objection, now: float
    ) -> None:
        """Stop a pending delivery. A delivery in flight may arrive, but is not retried."""
        if self.lanes.in_flight(delivery.key):
            self._withdrawn[delivery.key] = objection
        elif delivery.state in PENDING:
            self.put(case, delivery.stopped(objection, now))

    def expire(self, now: float) -> None:
        """Give up the waiting deliveries whose time has run out."""
        for key in self.lanes.take_expired(now):
            case, delivery = self._ledger.delivery(key)
            self.put(case, delivery.stopped(EXPIRED, now))

    def settle(
        self, case: Case, delivery: Delivery, moment: Moment, now: float
    ) -> tuple[Delivery, Objection | None]:
        """Bring a delivery that has waited up to date, and ask the gates again.

        An objection that ends it is carried out. A hold is for the caller to put.
        """
        admission, before = self._admission, delivery
        objection = None
        delivery = readdressed(admission.home.roster, case, delivery, now)
        if delivery.state in PENDING:
            objection = self._admit(admission.candidate(case, delivery), moment, now)
        if objection and not objection.hold:
            delivery, objection = delivery.stopped(objection, now), None
        if delivery is not before:
            self.put(case, delivery)
        # Every change of the home comes by as AGAIN, unless an attempt was under way.
        if moment is Moment.AGAIN or delivery is not before or delivery.tries.made:
            for heir in heirs(admission.home.roster, case, before, delivery, now):
                self.put(case, heir)
                self.settle(case, heir, Moment.AGAIN, now)
        return delivery, objection

    def readmit(
        self, case: Case, delivery: Delivery, moment: Moment, now: float
    ) -> Delivery:
        """Settle a waiting delivery, hold it if it must be held, and return it."""
        delivery, pause = self.settle(case, delivery, moment, now)
        if pause:
            self.put(case, delivery := delivery.stopped(pause, now))
        return delivery

    def launch(self, key: DeliveryKey, now: float) -> None:
        """Decide on an attempt for a delivery whose turn has come, if it may still go."""
        case, delivery = self._ledger.delivery(key)
        if self.readmit(case, delivery, Moment.LAUNCH, now) is delivery:
            self._ledger.decide(Attempt(case, delivery))
            is_counted = (
                delivery.purpose is Purpose.MESSAGE or delivery.cause is Cause.REFRESH
            )
            has_origin = case.is_event or case.notification.group
            if is_counted and has_origin and not delivery.tries.made:
                self._admission.quotas.spend(case.notification, delivery, now)

    def launch_summary(self, key: DeliveryKey, now: float) -> Chore:
        """Launch a summary, if each of its items may still go."""
        is_whole = yield from self.settle_items(self._ledger.cases[key[0]], now)
        if objection := self._withdrawn.pop(key, None if is_whole else REPLACED):
            summary, delivery = self._ledger.delivery(key)
            self.put(summary, delivery.stopped(objection, now))
        else:
            self.launch(key, now)

    def finish(self, key: DeliveryKey, outcome: Outcome, now: float) -> None:
        """Take the outcome of an attempt."""
        case, delivery = self._ledger.delivery(key)
        tries = Tries(delivery.tries.made + 1, *delivery.tries[1:])
        if delivery.is_call and (
            isinstance(outcome, Accepted) or outcome.may_have_left
        ):
            calls.count(self._admission, case.notification, delivery.destination, now)
        if isinstance(outcome, Accepted):
            self._note_success(case, delivery, outcome, now)
            if outcome.reference and delivery.is_call:
                changes = {
                    "tries": tries._replace(error=None),
                    "awaits": outcome.reference,
                }
                self.put(case, delivery.moved(DeliveryState.WAITING, now, **changes))
                return
        self.conclude(case, delivery, outcome, tries, now)

    def conclude(
        self, case: Case, delivery: Delivery, outcome: Outcome, tries: Tries, now: float
    ) -> None:
        """End a delivery's flight."""
        objection = self._withdrawn.pop(key := delivery.key, None)
        state, awaits = DeliveryState.WAITING, None
        if isinstance(outcome, Accepted):
            self.lanes.answered(key, outcome.busy_for and now + outcome.busy_for)
            objection, awaits = None, outcome.reference
            state = (
                DeliveryState.SENT if outcome.confirmed else DeliveryState.HANDED_OVER
            )
        elif outcome.permanent:
            self.lanes.answered(key)
            tries = tries._replace(error=outcome.cause)
            if outcome.quota:
                self._note_quota(delivery, outcome.quota, now)
            objection = self._refusal(delivery.channel or "", outcome, now)
        else:
            not_before = now + outcome.retry_after if outcome.retry_after else None
            self.lanes.retry(key, now, not_before)
            tries = tries._replace(error=outcome.cause, not_before=not_before)
        if objection:
            self.put(case, delivery.stopped(objection, now, tries=tries))
        else:
            self.put(case, delivery.moved(state, now, tries=tries, awaits=awaits))

    def _refusal(self, channel: str, failure: Failure, now: float) -> Objection:
        reason = Why.REFUSED(cause=failure.cause)
        if failure.quota:
            return Objection(reason, Ending.LOCKED_OUT)
        if not failure.bad_credentials:
            return Objection(reason, Ending.REFUSED)
        known = self._ledger.refusals.get(channel)
        times = known.times + 1 if known else 1
        self._ledger.refusals[channel] = Refusals(times, now, failure.cause)
        return Objection(reason, Ending.LOCKED_OUT)

    def _leave_carrier(self, carrier: str, key: DeliveryKey) -> None:
        items = self.carried[carrier]
        del items[key]
        if not items:
            del self.carried[carrier]
            if summary := self._ledger.cases.get(carrier):
                self._ledger.touch(summary)

    def _manner_of(self, name: str) -> tuple[bool, float]:
        if (channel := self._admission.home.roster.channels.get(name)) is None:
            return False, 0
        is_serial = channel.aloud or channel.reach is Reach.VOICE
        refusals = self._ledger.refusals.get(name)
        # What a paused channel blocks makes no request.
        is_paused = refusals and refusals.times >= MOST_REFUSALS
        return is_serial, 0 if is_paused else channel.pace

    def _note_quota(self, delivery: Delivery, quota: Quota | None, now: float) -> None:
        channel = self._admission.home.roster.channels.get(delivery.channel or "")
        documented = channel.daily_quota if channel else None
        self._admission.quotas.note(delivery.destination or "", quota, documented, now)

    def _note_success(
        self, case: Case, delivery: Delivery, outcome: Accepted, now: float
    ) -> None:
        self._note_quota(delivery, outcome.quota, now)
        if self._ledger.refusals:
            self._ledger.forget_refusals(delivery.channel)
        destination = delivery.destination or ""
        if (
            delivery.priority is Priority.CRITICAL
            and delivery.purpose is Purpose.MESSAGE
        ):
            self._admission.quotas.rang(case.notification, destination, now)

    def settle_items(self, summary: Case, now: float) -> Chore[bool]:
        """Settle what a case carries, and return whether all of it still goes that way."""
        if (listing := summary.plan.listing) is None:
            return True
        keys, first = list(self.carried.get(summary.uid, ())), summary.deliveries[0]
        way, is_whole = (summary.uid, first.party, first.destination), True
        for key in keys:
            # What ends from now on has ended as if in flight. Otherwise a steady
            # trickle of changes would keep a long summary from ever going.
            if key in self.carried.get(summary.uid, ()):
                case, item = self._ledger.delivery(key)
                if case.notification.has_expired(now) and not item.round.is_follow_up:
                    self.put(case, item := item.stopped(EXPIRED, now))
                else:
                    item = self.readmit(case, item, Moment.AGAIN, now)
                is_whole &= (_carrier_of(item), item.party, item.destination) == way
            yield
        return is_whole and len(keys) == listing.items
