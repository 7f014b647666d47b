"""Turns a round's routes into deliveries and inbox entries."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..home.interfaces import Evaluator
from ..model.case import Case
from ..model.delivery import Delivery, DeliveryKey
from ..model.holds import Ending, HoldKind
from ..model.notification import Text
from ..model.policy import Reach
from ..sending.dispatch import Dispatcher
from ..state.throttle import Throttles, rule_key
from .router import Route
from .threads import Threads


def _delivery_for(
    route: Route, key: DeliveryKey, now: float, text: Text | None, skipped_before: int
) -> Delivery:
    """Return the delivery that a route stands for."""
    delivery = Delivery(
        uid=key[0],
        number=key[1],
        round=route.round,
        cause=route.cause,
        person=route.person.key if route.person else None,
        channel=route.channel.name if route.channel else None,
        destination=route.destination,
        rule=route.rule,
        reason=route.directive.reason,
        priority=route.priority,
        created_at=now,
        updated_at=now,
        due_at=now,
        text=text,
        skipped_before=skipped_before,
        bundle=None if route.objection else route.bundle,
        via=route.directive.via,
        shared_via=None if route.public else route.directive.via or (),
        for_cover=route.for_cover,
    )
    return delivery.stopped(route.objection, now) if route.objection else delivery


@dataclass
class Rounds:
    """Records the router's result: creates the deliveries, and counts the throttles."""

    evaluator: Evaluator
    dispatcher: Dispatcher
    throttles: Throttles
    threads: Threads

    def commit(
        self,
        case: Case,
        routes: Sequence[Route],
        now: float,
        text: Text | None = None,
    ) -> None:
        """Add a round's deliveries to a case. A route's template overrides `text`."""
        missed = self._count_rule_throttles(routes, now)
        texts: dict[tuple[str | None, ...], Text | None] = {}
        start = case.next_number
        for route in routes:
            words, skipped_before = text, 0
            if not route.skipped:
                skipped_before = missed.get(route.party, 0)
                hold = route.objection and route.objection.hold
                # A digest's template renders the whole digest, and not each item.
                if route.template and not (hold and hold.kind is HoldKind.DIGEST):
                    # Only a channel with an address of its own has a language.
                    channel_name = (
                        route.channel.name
                        if route.channel and route.channel.reach is Reach.FIXED
                        else None
                    )
                    if (
                        key := (route.template, route.party, channel_name)
                    ) not in texts:
                        texts[key] = self.evaluator.render(
                            route.template,
                            case.notification,
                            route.person,
                            channel=channel_name,
                        )
                    words = texts[key]
                if source := route.directive.message:
                    step = self.evaluator.render_step
                    words = step(source, case.notification, route.person) or words
            delivery_key = (case.uid, case.next_number)
            if route.objection is None and not route.bundle:
                skipped_before += self.dispatcher.count(route, now)
            delivery = _delivery_for(route, delivery_key, now, words, skipped_before)
            if delivery.bundle:
                delivery = self.dispatcher.rebundled(delivery, now)
            self.dispatcher.put(case, delivery)
        if case.is_event:
            parties = [route.party for route in routes if route.addresses]
            self.threads.address(case, filter(None, parties), start, now)

    def _count_rule_throttles(
        self, routes: Sequence[Route], now: float
    ) -> dict[str | None, int]:
        """Count the round once in each rule throttle, and return each party's earlier skips."""
        passed: dict[str, Route] = {}
        stopped: dict[str, Route] = {}
        told: set[str | None] = set()
        for route in routes:
            objection, directive = route.objection, route.directive
            if not (objection and route.skipped) or objection.effect is Ending.MERGED:
                told.add(route.party)
                if directive.throttle:
                    type_ = route.notification.type
                    passed[rule_key(directive.rule, route.party, type_)] = route
            elif objection.throttle:
                stopped[objection.throttle] = route
        for key, route in stopped.items():
            # A rule's skip does not count if another rule told the party. A channel's
            # skip is counted by address, and always counts.
            if route.party not in told or key != rule_key(
                route.directive.rule, route.party, route.notification.type
            ):
                self.throttles.skip(key)
        missed: dict[str | None, int] = {}
        for key, route in passed.items():
            assert route.directive.throttle is not None
            self.throttles.count(key, route.directive.throttle, route.notification, now)
            count = self.throttles.take_skipped(key)
            missed[route.party] = max(missed.get(route.party, 0), count)
        return missed
