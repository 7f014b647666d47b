"""When what matters does not get through: fallbacks, and no silent alarm."""

from typing import Final

from ..home.questions import Home
from ..home.roster import Link, destinations
from ..model.case import Case, State
from ..model.decisions import Happening
from ..model.delivery import (
    ADMINS_ROUND,
    MADE,
    PENDING,
    Delivery,
    DeliveryState,
    Purpose,
    is_person,
)
from ..model.notification import MINUTE, Priority, Text
from ..model.plan import Directive
from ..model.policy import ChannelPolicy, Person
from ..model.reasons import Why
from ..routing.admission import Gates
from ..routing.rounds import Rounds
from ..routing.router import Route, Router, route_for
from ..routing.rules import ADMINS
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger

FALLBACK_AFTER: Final = 30.0
# A critical message that has been failing for so long has, for now, reached nobody.
ALARM_AFTER: Final = 5 * MINUTE

# Someone chose that it should not be sent, so its silence is no alarm.
_BY_CHOICE: Final = frozenset(
    {
        Why.RULE_OFF,
        Why.MUTED,
        Why.RULE_THROTTLE,
        Why.CHANNEL_THROTTLE,
        Why.REPLACED,
        Why.SENT_ELSEWHERE,
    }
)
_UNDER_WAY: Final = PENDING | MADE


class Rescuer:
    """Looks after high and critical notifications."""

    def __init__(
        self,
        *,
        home: Home,
        ledger: Ledger,
        gates: Gates,
        router: Router,
        dispatcher: Dispatcher,
        rounds: Rounds,
        started_at: float,
    ) -> None:
        """Keep what a rescue needs."""
        self._home = home
        self._ledger = ledger
        self._gates = gates
        self._router = router
        self._dispatcher = dispatcher
        self._rounds = rounds
        self._started_at = started_at

    def fall_back(self, case: Case, now: float) -> None:
        """Hand each failing delivery to its channel's fallback, once."""
        channels = self._home.roster.channels
        for number in range(len(case.deliveries)):
            delivery = case.deliveries[number]
            if delivery.priority < Priority.HIGH:
                continue
            if delivery.fell_back:
                self._stop_if_overtaken(case, delivery, now)
                continue
            channel = channels.get(delivery.channel or "")
            target = channels.get(channel.fallback or "") if channel else None
            if target and target.enabled and self._is_failing(case, delivery, now):
                self._dispatcher.mark_fallen_back(case, delivery)
                routes = self._fallback_routes(case, delivery, target, now)
                self._rounds.commit(
                    case,
                    delivery.round,
                    routes,
                    now,
                    delivery.text,
                    delivery.step_after,
                )

    def reached_nobody(self, case: Case, now: float) -> bool:
        """Return whether a high or critical notification is a silent alarm."""
        if (
            case.plan.alarmed
            or not case.is_event
            or any(
                each.state in _UNDER_WAY and not self.is_stuck(case, each, now)
                for each in case.messages()
            )
            or _highest_priority(case) < Priority.HIGH
            or case.state is not State.OPEN
            or case.plan.next_step_at is not None
        ):
            return False
        return bool(_failed(case)) or not any(map(_is_by_choice, case.messages()))

    def sound_alarm(self, case: Case, now: float) -> None:
        """Tell the admins of a notification that reached nobody."""
        notification, failed = case.notification, _failed(case)
        self._ledger.replan(case, alarmed=True)
        self._ledger.announce(Happening.FAILED, case)
        directive = Directive(
            reason=Why.NO_SILENT_ALARM(), priority=_highest_priority(case), to=ADMINS
        )
        routes = [
            route
            for route in self._router.route(notification, [directive], now)
            if (route.channel and route.channel.name, route.destination) not in failed
        ]
        title = f"Reached nobody: {notification.title or notification.type}"
        text = Text(title, notification.message)
        self._rounds.commit(case, ADMINS_ROUND, routes, now, text)

    def is_stuck(self, case: Case, delivery: Delivery, now: float) -> bool:
        """Return whether a critical message has waited too long to be counted on."""
        return (
            delivery.state is DeliveryState.WAITING
            and delivery.priority is Priority.CRITICAL
            and self._has_waited(case, delivery, ALARM_AFTER, self._started_at, now)
        )

    def _has_waited(
        self, case: Case, delivery: Delivery, wait: float, earliest: float, now: float
    ) -> bool:
        since = (delivery.attempts and delivery.waiting_since) or delivery.due_at
        if now < (until := max(since, earliest) + wait):
            self._ledger.timers.set(case.uid, until)
        return now >= until

    def _is_failing(self, case: Case, delivery: Delivery, now: float) -> bool:
        if delivery.purpose is not Purpose.MESSAGE or delivery.carrier is not None:
            return False
        if delivery.state is DeliveryState.FAILED:
            return delivery.reason.why is Why.REFUSED
        if delivery.state is not DeliveryState.WAITING:
            return False
        # Time in which nothing was running says nothing of the channel.
        earliest = 0 if delivery.attempts else self._started_at
        return self._has_waited(case, delivery, FALLBACK_AFTER, earliest, now)

    def _fallback_routes(
        self, case: Case, failing: Delivery, target: ChannelPolicy, now: float
    ) -> list[Route]:
        directive = Directive(
            reason=Why.FALLBACK(channel=failing.channel or ""),
            priority=failing.priority,
            via=failing.shared_via,
        )
        taken = {
            each.destination
            for each in case.messages()
            if each.round == failing.round
            and each.number != failing.number
            and (
                each.state in _UNDER_WAY
                or (each.state is DeliveryState.FAILED and each.channel == target.name)
            )
        }
        routes: list[Route] = []
        for person in self._recipients(case, failing, target):
            for destination in destinations(target, person):
                if destination not in taken:
                    taken.add(destination)
                    route = route_for(directive, person, Link(target, destination, 0))
                    route.public = failing.shared_via is None
                    routes.append(self._gated(route, case, len(routes), now))
        return routes

    def _recipients(
        self, case: Case, failing: Delivery, target: ChannelPolicy
    ) -> list[Person | None]:
        if target.shared:
            return [None]
        keys = [failing.person] if failing.person else filter(is_person, case.parties)
        people = self._home.roster.people
        return [people[key] for key in keys if key in people]

    def _gated(self, route: Route, case: Case, ahead: int, now: float) -> Route:
        """Ask the gates that a fallback does not pass."""
        gates, notification, channel = self._gates, case.notification, route.channel
        assert channel is not None
        named = route.directive.via or ()
        if channel.shared and not route.public and channel.name not in named:
            return route.skip(Why.PRIVATE(channel=channel.name))
        if route.person and (
            reason := gates.by_person(route.person, route.directive, notification)
        ):
            return route.skip(reason)
        if hold := gates.pause(route.person, notification, route.priority, now):
            return route.hold(hold)
        reason = gates.by_channel_throttle(
            channel, notification, route.priority, now, ahead
        )
        return route.skip(reason) if reason else route

    def _stop_if_overtaken(self, case: Case, failing: Delivery, now: float) -> None:
        """Let only one of a delivery and its fallback arrive at the same address."""
        rivals = [
            each
            for each in case.messages()
            if (each.round, each.destination) == (failing.round, failing.destination)
        ]
        if made := next((each for each in rivals if each.state in MADE), None):
            reason = Why.SAME_DESTINATION(other=made.channel or "")
            for each in rivals:
                self._dispatcher.withdraw(case, each, reason, now)


def _highest_priority(case: Case) -> Priority:
    return max([case.notification.priority, *(d.priority for d in case.messages())])


def _failed(case: Case) -> set[tuple[str | None, str | None]]:
    return {
        (each.channel, each.destination)
        for each in case.messages()
        if each.state in (DeliveryState.FAILED, DeliveryState.WAITING)
    }


def _is_by_choice(delivery: Delivery) -> bool:
    # What expired while it was held was held by choice; a failure is not skipped.
    return delivery.reason.why in _BY_CHOICE or delivery.reason.why is Why.EXPIRED
