"""The life of a delivery: queued, attempted, and made, retried or given up."""

from collections import Counter
from dataclasses import replace
from math import inf
from typing import Final

from ..admission.candidate import Candidate, Moment
from ..admission.preferences import REHEARSAL_CAP
from ..admission.reachability import MOST_REFUSALS
from ..admission.table import Admission
from ..model.case import Case
from ..model.decisions import Attempt, EventKind
from ..model.delivery import (
    MADE,
    PENDING,
    SENDING,
    UNDER_WAY,
    Cause,
    Delivery,
    DeliveryKey,
    DeliveryState,
    Tries,
)
from ..model.delivery_trail import extended
from ..model.holds import MENDABLE, Ending, HoldKind, Objection
from ..model.notification import DAY, Notification, Priority
from ..model.outcome import ALARM_RESERVE, Accepted, Failure, Outcome
from ..model.policy import Reach
from ..model.reasons import Why
from ..model.standing import Standing, standing_of
from ..state.budgets import sender_of
from ..state.ledger import Refusals
from ..state.throttle import all_clear_key, channel_key, rehearsal_key
from .lanes import MAX_IN_FLIGHT, Lanes, Place
from .readdressing import readdressed, sharers
from .receipt_polling import Inquiries

DEFAULT_LIFETIME: Final = DAY
EXPIRED: Final = Objection(Why.EXPIRED(), Ending.EXPIRED)
# For a held message that expires. This is no failure, since the raiser chose its
# lifetime.
OUTLIVED: Final = Objection(Why.EXPIRED(), Ending.CHOSEN)
IN_GROUP: Final = Objection(Why.IN_GROUP(), Ending.GROUPED)
REPLACED: Final = Objection(Why.REPLACED(), Ending.COVERED)


def expiry(notification: Notification, delivery: Delivery) -> float:
    """Return when a delivery is given up. An alarm never is, unless its raiser says so."""
    if notification.expires_at is not None and not delivery.round.is_follow_up:
        return notification.expires_at
    is_alarm = delivery.priority is Priority.CRITICAL and delivery.is_telling
    return inf if is_alarm else delivery.due_at + DEFAULT_LIFETIME


def _has_expired(case: Case, delivery: Delivery, now: float) -> bool:
    return case.notification.has_expired(now) and not delivery.round.is_follow_up


def _fails_again(delivery: Delivery) -> bool:
    """Return whether a blocked delivery had failed before, and so was announced already."""
    marks = (mark.state for mark in delivery.trail)
    return delivery.ending in MENDABLE and DeliveryState.FAILED in marks


def _place_of(notification: Notification, delivery: Delivery) -> Place:
    bundle = delivery.bundle
    standing = standing_of(
        notification, delivery.round, delivery.cause, delivery.priority, bundle
    )
    return Place(
        tag=bundle.id if bundle and not bundle.is_group else notification.tag,
        expires_at=expiry(notification, delivery),
        sender=sender_of(notification),
        is_first_alarm=standing is Standing.FIRST,
    )


def _ended(delivery: Delivery, objection: Objection, now: float) -> Delivery:
    """Return a delivery ended by an objection.

    Losing a group's quiet update is not a failure, since the group has already rung.
    """
    is_update = delivery.bundle and delivery.bundle.quiet
    return delivery.stopped(IN_GROUP if is_update else objection, now)


class Dispatcher:
    """Every change to a delivery passes here, so the queues agree with the journal."""

    def __init__(self, admission: Admission) -> None:
        """Start with empty lanes."""
        self._admission = admission
        self._ledger = admission.ledger
        self.lanes = Lanes(self._limits_of, self._is_low)
        self.inquiries = Inquiries()
        # How many deliveries are pending, by priority.
        self.load: Counter[Priority] = Counter()
        # Deliveries that are no longer wanted, but were already in flight.
        self._withdrawn: dict[DeliveryKey, Objection] = {}

    def put(self, case: Case, delivery: Delivery) -> None:
        """Add or update a delivery, and announce it if it has just been sent or failed."""
        before = case.put(delivery)
        if (
            before
            and before.state in SENDING
            and delivery.state not in SENDING
            and (outage := self.lanes.outages.mark_of(before, delivery.updated_at))
        ):
            delivery = replace(delivery, trail=extended(delivery.trail, outage))
            case.put(delivery)
        self.index(case, before, delivery)
        self._ledger.decide(delivery)
        self._ledger.touch(case)
        has_moved = before and before.state is not delivery.state
        if has_moved and delivery.is_message:
            if delivery.state in MADE:
                self._ledger.announce(EventKind.DELIVERED, case, delivery)
            elif delivery.state is DeliveryState.FAILED and not _fails_again(delivery):
                self._ledger.announce(EventKind.FAILED, case, delivery)

    def put_renamed(self, case: Case, delivery: Delivery) -> None:
        """Update a delivery after a rename. If it is in flight, it stays so."""
        is_in_flight = self.lanes.in_flight(delivery.key)
        self.put(case, delivery)
        if is_in_flight:
            self.lanes.set_in_flight(delivery.key)

    def index(self, case: Case, before: Delivery | None, after: Delivery) -> None:
        """Update the lanes and the other indexes after a change to a delivery."""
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
            self.lanes.add(after, _place_of(case.notification, after))
            if after.state is DeliveryState.RINGING:
                # A call that was ringing before a restart is still in flight.
                self.lanes.set_in_flight(after.key)
        self._ledger.holds.note(before, after)
        self._ledger.groups.note(case, before, after)
        self._ledger.bundles.note(before, after)
        self.inquiries.note(before, after)

    def rebundled(self, delivery: Delivery, now: float) -> Delivery:
        """Return a delivery in a new bundle, shared with former bundle mates at its address."""
        old = delivery.bundle
        assert old is not None
        bundle = self._ledger.bundles.forming(old, old.id, delivery, now)
        return replace(
            delivery, state=DeliveryState.CARRIED, bundle=bundle, listing=None
        )

    def offer(
        self, case: Case, delivery: Delivery, now: float, *moments: Moment
    ) -> None:
        """Check a delivery against some moments' gates, and queue, hold or end it."""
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
        """Check the gates, and record a stopped message in the throttles and budgets."""
        admission = self._admission
        if (objection := admission.admit(candidate, moment, now)) is None:
            return None
        if objection.throttle:
            admission.throttles.skip(objection.throttle)
        is_runaway = objection.hold and objection.hold.kind is HoldKind.RUNAWAY
        if is_runaway or (objection.throttle and objection.effect is Ending.CALMED):
            admission.budgets.note_runaway(candidate.notification, now)
            if admission.standing(candidate, now) is Standing.FIRST:
                admission.budgets.count_summarised_first(
                    candidate.notification, candidate.destination, now
                )
        return objection

    def count(self, queued: Candidate, now: float) -> int:
        """Count a message toward its channel's cap, and return how many were skipped."""
        throttles, notification = self._admission.throttles, queued.notification
        if queued.gate_cause in (Cause.REFRESH, Cause.UPDATE, Cause.CLEAR):
            return 0
        if queued.cause is Cause.ADOPTED:
            return 0  # the cap does not stop it, so it must not use the cap up
        if notification.is_residents_rehearsal:
            key = rehearsal_key(queued.destination)
            throttles.count(key, REHEARSAL_CAP, notification, now)
        channel = queued.channel
        if notification.rehearsal or not (channel and (throttle := channel.throttle)):
            return 0
        if queued.cause in (Cause.ALL_CLEAR, Cause.ANSWER_NEWS):
            throttles.count(all_clear_key(channel.name), throttle, notification, now)
            return 0
        key, has_source = channel_key(channel.name), queued.bundle is None
        throttles.count(key, throttle, notification, now, has_source=has_source)
        return throttles.take_skipped(channel_key(channel.name, queued.destination))

    def withdraw(
        self, case: Case, delivery: Delivery, objection: Objection, now: float
    ) -> None:
        """Stop a pending delivery. A delivery in flight may arrive, but is not retried."""
        if self.lanes.in_flight(delivery.key):
            self._withdrawn[delivery.key] = objection
        elif delivery.state in PENDING:
            self.put(case, delivery.unbundled().stopped(objection, now))

    def drop_if_withdrawn(self, key: DeliveryKey, now: float) -> bool:
        """Stop a delivery that was withdrawn between its turn and its attempt."""
        if objection := self._withdrawn.pop(key, None):
            case, delivery = self._ledger.delivery(key)
            self.put(case, delivery.unbundled().stopped(objection, now))
        return objection is not None

    def expire(self, now: float) -> None:
        """Give up the waiting deliveries whose time has run out."""
        for key in self.lanes.take_expired(now):
            case, delivery = self._ledger.delivery(key)
            if case.notification.has_expired(now):
                delivery = delivery.unbundled()
            self.put(case, _ended(delivery, EXPIRED, now))

    def settle(
        self, case: Case, delivery: Delivery, moment: Moment, now: float
    ) -> tuple[Delivery, Objection | None]:
        """Readdress a pending delivery if needed, and check it against the gates again.

        An objection that ends the delivery is applied here. A hold is returned for the
        caller to apply.
        """
        admission, before = self._admission, delivery
        objection = None
        delivery = readdressed(admission, case, delivery, now)
        if delivery.state is DeliveryState.CARRIED and _has_expired(
            case, delivery, now
        ):
            objection = EXPIRED
        elif delivery.state in PENDING:
            objection = self._admit(admission.candidate(case, delivery), moment, now)
        if objection and not objection.hold:
            # An objection at launch ends the whole bundle. An earlier one ends only
            # this delivery.
            delivery = delivery if moment is Moment.LAUNCH else delivery.unbundled()
            delivery, objection = _ended(delivery, objection, now), None
        if delivery is not before:
            self.put(case, delivery)
        # Check that parties who share this address are still served by it. A change of
        # configuration arrives as AGAIN, except for a delivery that was in flight, so
        # check after an attempt too.
        if moment is Moment.AGAIN or delivery is not before or delivery.tries.made:
            for sharer in sharers(case, before):
                self._split_off(case, sharer, before, now)
        return delivery, objection

    def _split_off(
        self, case: Case, sharer: Delivery, shared: Delivery, now: float
    ) -> None:
        """Give a party its own delivery, if the one it was merged into no longer reaches it."""
        number, person, channel = case.next_number, sharer.person, sharer.channel
        separate = replace(shared, number=number, person=person, channel=channel)
        separate = readdressed(self._admission, case, separate, now)
        if separate.state not in PENDING or any(
            (each.round, each.destination) == (separate.round, separate.destination)
            and each.state in UNDER_WAY
            for each in case.deliveries
        ):
            return
        self.put(case, replace(sharer, ending=Ending.DROPPED))
        self.put(case, self.rebundled(separate, now) if separate.bundle else separate)
        self.settle(case, case.delivery(number), Moment.AGAIN, now)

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
            self._admission.budgets.start(case.notification, delivery)

    def finish(self, key: DeliveryKey, outcome: Outcome, now: float) -> None:
        """Take the outcome of an attempt."""
        case, delivery = self._ledger.delivery(key)
        tries = Tries(delivery.tries.made + 1, *delivery.tries[1:])
        channel = self._admission.home.roster.channels.get(delivery.channel or "")
        self._admission.budgets.finish(
            case.notification, delivery, channel, outcome, now
        )
        if isinstance(outcome, Accepted):
            self._ledger.forget_refusals(delivery.channel)
            if (call := outcome.reference) and delivery.is_call:
                tries = tries._replace(error=None, placed_at=now)
                ringing = delivery.moved(
                    DeliveryState.RINGING, now, tries=tries, awaits=call
                )
                self.put(case, ringing)
                return
        self.conclude(case, delivery, outcome, tries, now)

    def conclude(
        self, case: Case, delivery: Delivery, outcome: Outcome, tries: Tries, now: float
    ) -> None:
        """Apply an attempt's final outcome: the delivery is sent, fails, or is retried."""
        withdrawn = self._withdrawn.pop(key := delivery.key, None)
        if isinstance(outcome, Accepted) or outcome.permanent:
            self.lanes.outages.end(delivery.channel, delivery.destination, now)
        else:
            self.lanes.outages.note(delivery, outcome.cause, now)
        if isinstance(outcome, Accepted):
            self.lanes.answered(key, outcome.busy_for and now + outcome.busy_for)
            state = (
                DeliveryState.SENT if outcome.confirmed else DeliveryState.HANDED_OVER
            )
            followed = {"awaits": outcome.reference, "repeats": outcome.repeats}
            self.put(case, delivery.moved(state, now, tries=tries, **followed))
            return
        if outcome.permanent:
            self.lanes.answered(key)
            tries = tries._replace(error=outcome.cause)
            ended = _ended(
                delivery, self._refusal(delivery.channel or "", outcome, now), now
            )
        else:
            not_before = now + outcome.retry_after if outcome.retry_after else None
            self.lanes.retry(key, now, not_before)
            tries = tries._replace(error=outcome.cause, not_before=not_before)
            ended = (
                delivery.unbundled().stopped(withdrawn, now)
                if withdrawn
                else delivery.moved(DeliveryState.WAITING, now)
            )
        self.put(case, replace(ended, tries=tries))

    def _refusal(self, channel: str, failure: Failure, now: float) -> Objection:
        reason = Why.REFUSED(cause=failure.cause)
        if failure.quota:
            return Objection(reason, Ending.LOCKED_OUT)
        if not failure.bad_credentials:
            return Objection(reason, Ending.REFUSED)
        previous = self._ledger.refusals.get(channel)
        times = previous.times + 1 if previous else 1
        self._ledger.refusals[channel] = Refusals(times, now, failure.cause)
        return Objection(reason, Ending.LOCKED_OUT)

    def _is_low(self, name: str, destination: str, now: float) -> bool:
        """Return whether a full round of attempts could reach a destination's reserve."""
        budgets = self._admission.budgets
        channel = self._admission.home.roster.channels.get(name)
        spare = min(
            budgets.quota_left(destination, now) - ALARM_RESERVE,
            budgets.limit_left(channel, destination, now)
            - (channel.reserve if channel else 0),
        )
        return spare <= MAX_IN_FLIGHT

    def _limits_of(self, name: str) -> tuple[bool, float]:
        if (channel := self._admission.home.roster.channels.get(name)) is None:
            return False, 0
        is_serial = channel.aloud or channel.reach is Reach.VOICE
        refusals = self._ledger.refusals.get(name)
        # A paused channel makes no requests, so there is nothing to rate limit.
        is_paused = refusals and refusals.times >= MOST_REFUSALS
        return is_serial, 0 if is_paused else channel.pace
