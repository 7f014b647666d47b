"""Expires notifications that ask for an answer and never get one."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Final

from ..model.case import Case
from ..model.delivery import DeliveryState
from ..model.facts import Lapsed
from ..model.notification import DAY, Priority
from ..sending.dispatch import OUTLIVED, Dispatcher
from ..state.ledger import Ledger

LAPSE_AFTER: Final = 30 * DAY


@dataclass
class Expirer:
    """Records a `Lapsed` fact when the time is up. A later answer still counts."""

    ledger: Ledger
    dispatcher: Dispatcher

    def review(self, case: Case, now: float) -> None:
        """Expire an unanswered case whose time is up, and drop its held deliveries."""
        for at in self.deadlines(case):
            if at <= now:
                self.ledger.record(case, Lapsed(uid=case.uid, at=at))
                for delivery in list(case.deliveries):
                    if delivery.state is DeliveryState.HELD:
                        self.dispatcher.withdraw(case, delivery, OUTLIVED, now)

    def deadlines(self, case: Case) -> Iterator[float]:
        """Return when an unanswered case expires, if it ever does."""
        if not case.unanswered:
            return
        notification = case.notification
        if notification.expires_at is not None:
            yield notification.expires_at
        elif not (
            notification.incident
            or notification.priority is Priority.CRITICAL
            or case.plan.deferred
        ):
            yield max(notification.raised_at, case.plan.clock) + LAPSE_AFTER
