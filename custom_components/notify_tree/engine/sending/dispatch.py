"""The life of a delivery: queued, attempted, and made, retried or given up."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, Final

from ..home.questions import Home
from ..model.case import Case
from ..model.decisions import Attempt, Happening
from ..model.delivery import (
    ALL_CLEAR_ROUND,
    MADE,
    PENDING,
    Delivery,
    DeliveryKey,
    DeliveryState,
    Purpose,
)
from ..model.notification import DAY, Notification, Priority
from ..model.outcome import Accepted, Failure, Outcome
from ..model.reasons import Reason, Why
from ..state.ledger import Ledger
from .lanes import Lanes

DEFAULT_LIFETIME: Final = DAY
# So many of a phone's daily pushes are kept for high and critical.
QUOTA_RESERVE: Final = 50

_QUOTAS: Final = "quotas"


def expiry(notification: Notification, delivery: Delivery) -> float:
    """Return when a delivery is given up."""
    is_its_message = delivery.purpose is not Purpose.UPDATE and (
        delivery.round != ALL_CLEAR_ROUND
    )
    if notification.expires_at is not None and is_its_message:
        return notification.expires_at
    return delivery.due_at + DEFAULT_LIFETIME


def _is_queued(delivery: Delivery | None) -> bool:
    return (
        delivery is not None
        and delivery.state is DeliveryState.WAITING
        and delivery.carrier is None
    )


def _carrier_of(delivery: Delivery | None) -> str | None:
    if delivery is None or delivery.state is not DeliveryState.WAITING:
        return None
    return delivery.carrier


class Dispatcher:
    """Every change to a delivery passes here, so the queues agree with the journal."""

    def __init__(
        self,
        home: Home,
        ledger: Ledger,
        on_held: Callable[[Delivery | None, Delivery], None],
    ) -> None:
        """Start with empty lanes. `on_held` hears of each change to or from held."""
        self._home = home
        self._ledger = ledger
        self._on_held = on_held
        self.lanes = Lanes(self._pace_of)
        # The items of each summary that is on its way.
        self.carried: dict[str, dict[DeliveryKey, None]] = {}
        # Deliveries that are no longer wanted, but were already in flight.
        self._withdrawn: dict[DeliveryKey, Reason] = {}

    def put(self, case: Case, delivery: Delivery) -> None:
        """Add a delivery to its case, or replace its earlier self."""
        if delivery.number == len(case.deliveries):
            before = None
            case.deliveries.append(delivery)
        else:
            before = case.deliveries[delivery.number]
            case.deliveries[delivery.number] = delivery
        self.index(case, before, delivery)
        self._ledger.decide(delivery)
        self._ledger.touch(case)

    def index(self, case: Case, before: Delivery | None, after: Delivery) -> None:
        """Bring the queues into line with a delivery's state."""
        if _is_queued(before) != _is_queued(after):
            if _is_queued(after):
                notification = case.notification
                self.lanes.add(after, notification.tag, expiry(notification, after))
            else:
                self.lanes.remove(after.key)
        if DeliveryState.HELD in (after.state, before and before.state):
            self._on_held(before, after)
        old, new = _carrier_of(before), _carrier_of(after)
        if old is not None and old != new:
            self._leave_carrier(old, after.key)
        if new is not None:
            self.carried.setdefault(new, {})[after.key] = None

    def move(
        self,
        case: Case,
        delivery: Delivery,
        state: DeliveryState,
        now: float,
        **changes: Any,
    ) -> None:
        """Put a delivery into another state, and announce how it ended."""
        moved = delivery.moved(state, now, **changes)
        self.put(case, moved)
        if moved.purpose is Purpose.MESSAGE:
            if state in MADE:
                self._ledger.announce(Happening.DELIVERED, case, moved)
            elif state is DeliveryState.FAILED:
                self._ledger.announce(Happening.FAILED, case, moved)

    def withdraw(
        self, case: Case, delivery: Delivery, reason: Reason, now: float
    ) -> None:
        """Stop a pending delivery. One in flight may arrive, but is not retried."""
        if self.lanes.in_flight(delivery.key):
            self._withdrawn[delivery.key] = reason
        elif delivery.state in PENDING:
            self.move(case, delivery, DeliveryState.SKIPPED, now, reason=reason)

    def expire(self, now: float) -> None:
        """Give up the waiting deliveries whose time has run out."""
        for key in self.lanes.take_expired(now):
            case, delivery = self._ledger.delivery(key)
            self.move(case, delivery, DeliveryState.FAILED, now, reason=Why.EXPIRED())

    def launch(self, now: float) -> None:
        """Decide on an attempt for each delivery whose turn has come."""
        for key in self.lanes.take_ready(now):
            case, delivery = self._ledger.delivery(key)
            if reason := self._last_objection(case, delivery, now):
                self.move(case, delivery, DeliveryState.SKIPPED, now, reason=reason)
            else:
                self._ledger.decide(Attempt(case, delivery))

    def finish(self, key: DeliveryKey, outcome: Outcome, now: float) -> None:
        """Take the outcome of an attempt."""
        case, delivery = self._ledger.delivery(key)
        withdrawn = self._withdrawn.pop(key, None)
        changes: dict[str, Any] = {"attempts": delivery.attempts + 1}
        if isinstance(outcome, Accepted):
            self.lanes.answered(key)
            self._note_quota(delivery, outcome)
            state = (
                DeliveryState.SENT if outcome.confirmed else DeliveryState.HANDED_OVER
            )
        elif outcome.permanent:
            self.lanes.answered(key)
            state, changes["error"] = DeliveryState.FAILED, outcome.cause
            changes["reason"] = Why.REFUSED(cause=outcome.cause)
        else:
            state = DeliveryState.WAITING
            changes |= self._retry(key, outcome, now)
            if withdrawn:
                state, changes["reason"] = DeliveryState.SKIPPED, withdrawn
        self.move(case, delivery, state, now, **changes)

    def mark_fallen_back(self, case: Case, delivery: Delivery) -> None:
        """Note that a delivery's fallback has been asked."""
        self.put(case, replace(delivery, fell_back=True))

    def _retry(self, key: DeliveryKey, failure: Failure, now: float) -> dict[str, Any]:
        not_before = now + failure.retry_after if failure.retry_after else None
        self.lanes.retry(key, now, not_before)
        return {"error": failure.cause, "not_before": not_before}

    def _leave_carrier(self, carrier: str, key: DeliveryKey) -> None:
        items = self.carried[carrier]
        del items[key]
        if not items:
            del self.carried[carrier]
            if summary := self._ledger.cases.get(carrier):
                self._ledger.touch(summary)

    def _pace_of(self, name: str) -> float:
        channel = self._home.roster.channels.get(name)
        return channel.pace if channel else 0

    def _note_quota(self, delivery: Delivery, outcome: Accepted) -> None:
        if (quota := outcome.quota) and delivery.destination:
            low = [quota.left, quota.resets_at] if quota.left <= QUOTA_RESERVE else None
            self._ledger.memory.put(_QUOTAS, delivery.destination, low)

    def _is_outdated(self, case: Case, now: float) -> bool:
        """Return whether a summary lists an item that has since ended or expired."""
        if (listing := case.plan.listing) is None:
            return False
        items = self.carried.get(case.uid, {})
        return len(items) != listing.count or any(
            self._ledger.cases[uid].notification.has_expired(now) for uid, _ in items
        )

    def _last_objection(
        self, case: Case, delivery: Delivery, now: float
    ) -> Reason | None:
        """Return what has changed since routing that speaks against sending."""
        channel = self._home.roster.channels.get(delivery.channel or "")
        if channel is not None and not channel.enabled:
            return Why.CHANNEL_OFF(channel=channel.name)
        if self._is_outdated(case, now):
            return Why.REPLACED()
        low = self._ledger.memory.shelf(_QUOTAS).get(delivery.destination or "")
        if low is None or now >= low[1]:
            return None
        # The relay does not count commands; an update is never worth the reserve.
        if delivery.purpose is Purpose.UPDATE or (
            delivery.purpose is Purpose.MESSAGE and delivery.priority < Priority.HIGH
        ):
            return Why.QUOTA(left=str(QUOTA_RESERVE))
        return None
