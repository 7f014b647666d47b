"""A high or critical message that keeps failing is handed to another channel."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import Final

from ..home.interfaces import Home
from ..home.roster import Link, destinations
from ..model.case import Case
from ..model.delivery import (
    ALL_CLEAR_ROUND,
    MADE,
    UNDER_WAY,
    Cause,
    Delivery,
    DeliveryState,
)
from ..model.holds import MENDABLE, Ending, Objection
from ..model.notification import Priority
from ..model.plan import Directive
from ..model.policy import ChannelPolicy, Person
from ..model.reasons import Why
from ..routing.rounds import Rounds
from ..routing.router import Route, Router, route_for
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger

FALLBACK_AFTER: Final = 30.0


@dataclass
class Fallback:
    """Sends a failing delivery by its channel's `fallback`, at most once."""

    home: Home
    ledger: Ledger
    router: Router
    rounds: Rounds
    dispatcher: Dispatcher
    started_at: float

    def review(self, case: Case, now: float) -> None:
        """Hand on the deliveries that have been failing for long enough."""
        for number in [each.number for each in case.deliveries]:
            delivery = case.delivery(number)
            if not case.facts.open and delivery.round != ALL_CLEAR_ROUND:
                continue
            if delivery.tries.fell_back:
                self._stop_if_overtaken(case, delivery, now)
            elif (target := self._target(delivery)) and now >= self._due_at(delivery):
                tries = delivery.tries._replace(fell_back=True)
                self.dispatcher.put(case, replace(delivery, tries=tries))
                routes = self.router.admitted(self._routes(case, delivery, target), now)
                self.rounds.commit(case, routes, now, delivery.text)
                if delivery.bundle and delivery.listing:
                    for uid, _ in self.ledger.bundles.carried(delivery.bundle.id):
                        self.ledger.touch(self.ledger.cases[uid])

    def deadlines(self, case: Case) -> Iterator[float]:
        """Return when a case's deliveries fall back, if they still wait then."""
        return (self._due_at(each) for each in case.deliveries if self._target(each))

    def _target(self, delivery: Delivery) -> ChannelPolicy | None:
        if delivery.priority < Priority.HIGH or delivery.tries.fell_back:
            return None
        if delivery.cause is Cause.ADOPTED and delivery.rule is None:
            return None  # the automation asked for that phone only
        channels = self.home.roster.channels
        channel = channels.get(delivery.channel or "")
        target = channels.get(channel.fallback or "") if channel else None
        return target if target and target.enabled else None

    def _due_at(self, delivery: Delivery) -> float:
        bundle, state = delivery.bundle, delivery.state
        if bundle and state is DeliveryState.CARRIED:
            lead = self.ledger.bundles.leads.get(bundle.id)
            follows = lead and self.ledger.delivery(lead)[1].tries.fell_back
            return -inf if follows and delivery.is_telling else inf
        if (
            not delivery.is_telling
            or delivery.is_quiet
            or state is DeliveryState.RINGING
        ):
            return inf
        if state is not DeliveryState.WAITING:
            return -inf if delivery.ending in (Ending.REFUSED, *MENDABLE) else inf
        # If it has not been tried yet, do not count our own downtime as the channel
        # failing.
        earliest = 0 if delivery.tries.made else self.started_at
        return max(delivery.waiting_since, earliest) + FALLBACK_AFTER

    def _routes(
        self, case: Case, failing: Delivery, target: ChannelPolicy
    ) -> Iterator[Route]:
        directive = Directive(
            cause=Cause.FALLBACK,
            reason=Why.FALLBACK(channel=failing.channel or ""),
            priority=failing.priority,
            via=failing.shared_via,
            for_cover=failing.for_cover,
        )
        taken = {
            each.destination
            for each in case.messages()
            if each.round == failing.round
            and each.number != failing.number
            and (
                each.state in UNDER_WAY
                or (each.state is DeliveryState.FAILED and each.channel == target.name)
            )
        }
        for person in self._recipients(case, failing, target):
            for destination in destinations(target, person):
                if destination in taken:
                    continue
                taken.add(destination)
                link = Link(target, destination, 0)
                route = route_for(case.notification, directive, person, link)
                route.round, route.bundle = failing.round, failing.bundle
                route.public = (named := failing.shared_via) is None
                if target.shared and named is not None and target.name not in named:
                    route.skip(Why.PRIVATE(channel=target.name))
                yield route

    def _recipients(
        self, case: Case, failing: Delivery, target: ChannelPolicy
    ) -> list[Person | None]:
        if target.shared:
            return [None]
        keys = [failing.person] if failing.person else case.parties
        people = self.home.roster.people
        return [people[key] for key in keys if key in people]

    def _stop_if_overtaken(self, case: Case, failing: Delivery, now: float) -> None:
        """If a delivery and its fallback share an address, drop one once the other is sent."""
        same_address = [
            each
            for each in case.messages()
            if (each.round, each.destination) == (failing.round, failing.destination)
        ]
        if made := next((each for each in same_address if each.state in MADE), None):
            reason = Why.SAME_DESTINATION(other=made.channel or "")
            for each in same_address:
                self.dispatcher.withdraw(case, each, Objection(reason), now)
