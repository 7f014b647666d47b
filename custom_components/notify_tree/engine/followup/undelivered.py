"""The admins are told of a high or critical notification that reached nobody."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import Final

from ...phrases import beginning, say
from ..model.case import Case
from ..model.decisions import EventKind
from ..model.delivery import (
    ADMINS_ROUND,
    MADE,
    SENDING,
    UNDER_WAY,
    Cause,
    Delivery,
    DeliveryState,
)
from ..model.facts import State
from ..model.holds import Ending
from ..model.notification import (
    MINUTE,
    SAFETY_TYPE,
    UNDELIVERED_TYPE,
    ActorKind,
    Priority,
    Request,
)
from ..model.plan import Directive
from ..model.policy import ADMINS
from ..model.reasons import Why
from ..routing.drafter import Drafter
from ..routing.intake import Intake
from ..routing.rounds import Rounds
from ..routing.router import Router
from ..state.ledger import Ledger

# A critical message that has been failing for so long has, for now, reached nobody.
ALARM_AFTER: Final = 5 * MINUTE
_QUOTED_LENGTH: Final = 80

_NO_ALARM: Final = frozenset(
    {Ending.CHOSEN, Ending.RULE_OFF, Ending.COVERED, Ending.GROUPED, Ending.CALMED}
)


@dataclass
class UndeliveredNotice:
    """Sends that notice, unless the message was stopped on purpose, as by a mute."""

    ledger: Ledger
    router: Router
    rounds: Rounds
    drafter: Drafter
    intake: Intake
    started_at: float

    def is_due(self, case: Case, now: float) -> bool:
        """Return whether a notification has reached nobody, and nothing else will come."""
        highest = case.priority
        if (
            case.plan.alarmed
            or case.plan.deferred
            or not case.is_event
            or case.notification.rehearsal
            # One dead phone in a notify group must not ring the admins at every call.
            or case.notification.is_plain_push
            or case.notification.type in (UNDELIVERED_TYPE, SAFETY_TYPE)
            or any(now < self._counts_until(each, highest) for each in case.messages())
            or highest < Priority.HIGH
            or case.state not in (State.OPEN, State.EXPIRED)
            or case.plan.next_step_at is not None
        ):
            return False
        # Muting the messages of a lower-priority rule does not mean that a critical may
        # go unheard.
        least = Priority.CRITICAL if highest is Priority.CRITICAL else 0
        chosen = any(
            d.ending in _NO_ALARM and d.priority >= least for d in case.messages()
        )
        return bool(_failed(case)) or not chosen

    def send(self, case: Case, now: float) -> None:
        """Tell the admins, leaving out the channels and addresses that have just failed."""
        failed = _failed(case)
        self.ledger.replan(case, alarmed=True)
        self.ledger.announce(EventKind.FAILED, case)
        if case.private and case.priority is not Priority.CRITICAL:
            draft = self.drafter.draft(_without_text(case), now)
            self.intake.open(self.intake.rule_on(draft, False), now)
            return
        directive = Directive(
            cause=Cause.SILENT_ALARM,
            reason=Why.NO_SILENT_ALARM(),
            priority=case.priority,
            to=ADMINS,
        )
        routes = [
            route
            for route in self.router.route(
                case.notification, [directive], now, ADMINS_ROUND
            )
            if (route.channel and route.channel.name, route.destination) not in failed
        ]
        self.rounds.commit(case, routes, now)

    def stuck_at(self, delivery: Delivery) -> float:
        """Return when a critical message has waited too long to be counted on."""
        is_waiting = delivery.state in SENDING
        if not is_waiting or delivery.priority is not Priority.CRITICAL:
            return inf
        return self._overdue_at(delivery)

    def deadlines(self, case: Case) -> Iterator[float]:
        """Return when a case's deliveries get stuck, if they still wait then."""
        highest = case.priority
        return (self._counts_until(each, highest) for each in case.deliveries)

    def _counts_until(self, delivery: Delivery, highest: Priority) -> float:
        """Return until when a delivery counts as reaching someone, and so delays the notice."""
        if delivery.state not in UNDER_WAY:
            return -inf
        if delivery.state in MADE or highest is not Priority.CRITICAL:
            return inf
        if delivery.state in SENDING:
            return self._overdue_at(delivery)
        # A held message of lower priority, such as an item in tomorrow's digest, does
        # not count as warning anyone of a critical.
        return inf if delivery.priority is Priority.CRITICAL else -inf

    def _overdue_at(self, waiting: Delivery) -> float:
        return max(waiting.waiting_since, self.started_at) + ALARM_AFTER


def _without_text(case: Case) -> Request:
    """Return the notice about a private notification, which only its sender may read."""
    lost, sender = case.notification, case.notification.raised_by
    request = Request(
        type=UNDELIVERED_TYPE,
        title=say("undelivered.title"),
        message=say("undelivered.admins"),
        priority=Priority.HIGH,
        to=ADMINS.names,
    )
    if not (sender and sender.kind is ActorKind.PERSON and sender.id):
        return request
    words = beginning(lost.title or lost.message, _QUOTED_LENGTH)
    return replace(
        request, message=say("undelivered.sender", words=words), to=(sender.id,)
    )


def _failed(case: Case) -> set[tuple[str | None, str | None]]:
    return {
        (each.channel, each.destination)
        for each in case.messages()
        if each.state is DeliveryState.FAILED or each.state in SENDING
    }
