"""A question that nobody answers does not stay open for ever."""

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
    """A late answer still counts, since a lapse is only a fact among the others."""

    ledger: Ledger
    dispatcher: Dispatcher

    def review(self, case: Case, now: float) -> None:
        """Let a question lapse whose time is up, and drop what is held of it."""
        for at in self.deadlines(case):
            if at <= now:
                self.ledger.record(case, Lapsed(uid=case.uid, at=at))
                for delivery in list(case.deliveries):
                    if delivery.state is DeliveryState.HELD:
                        self.dispatcher.withdraw(case, delivery, OUTLIVED, now)

    def deadlines(self, case: Case) -> Iterator[float]:
        """Return when a case lapses, if it is unanswered and ever does."""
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
