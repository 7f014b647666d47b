"""Turns a round's routes into deliveries and inbox entries."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from ..home.questions import Evaluator
from ..model.case import Case
from ..model.delivery import Delivery, DeliveryState, Purpose
from ..model.notification import Kind, Notification, Text
from ..model.policy import ChannelPolicy
from ..model.reasons import Why
from ..sending.dispatch import Dispatcher
from ..state.throttle import Throttles, channel_key, rule_key
from .router import Route
from .threads import Threads


def delivery_for(
    route: Route,
    notification: Notification,
    number: int,
    round_: str,
    now: float,
    **more: Any,
) -> Delivery:
    """Return the delivery that a route stands for."""
    command = notification.kind is Kind.COMMAND
    return Delivery(
        uid=notification.uid,
        number=number,
        round=round_,
        purpose=Purpose.COMMAND if command else Purpose.MESSAGE,
        person=route.person.key if route.person else None,
        channel=route.channel.name if route.channel else None,
        destination=route.destination,
        state=route.state,
        reason=route.reason,
        priority=route.priority,
        created_at=now,
        updated_at=now,
        due_at=route.held_until or now,
        shared_via=None if route.public else route.directive.via or (),
        **more,
    )


class Rounds:
    """Commits what routing has worked out."""

    def __init__(
        self,
        evaluator: Evaluator,
        dispatcher: Dispatcher,
        throttles: Throttles,
        threads: Threads,
    ) -> None:
        """Keep what a round changes."""
        self._evaluator = evaluator
        self._dispatcher = dispatcher
        self._throttles = throttles
        self._threads = threads

    def commit(
        self,
        case: Case,
        round_: str,
        routes: Sequence[Route],
        now: float,
        text: Text | None = None,
        step_after: float | None = None,
    ) -> None:
        """Add a round to a case, in its templates' words unless others are given."""
        notification = case.notification
        skipped = self._count_rule_throttles(notification, routes, now)
        texts: dict[tuple[str, str | None], Text | None] = {}
        start = len(case.deliveries)
        for route in routes:
            words, missed = text, 0
            if route.state is not DeliveryState.SKIPPED:
                missed = skipped.get(route.party, 0)
                if route.template and route.reason.why is not Why.DIGEST:
                    key = (route.template, route.party)
                    if key not in texts:
                        texts[key] = self._evaluator.render(
                            route.template, notification, route.person
                        )
                    words = texts[key]
            delivery = delivery_for(
                route,
                notification,
                len(case.deliveries),
                round_,
                now,
                text=words,
                skipped_before=missed,
                step_after=step_after,
            )
            if route.channel:
                delivery = self.counted(route.channel, notification, delivery, now)
            self._dispatcher.put(case, delivery)
        if notification.kind is Kind.EVENT:
            parties = (route.party for route in routes if route.addresses)
            self._threads.address(case, filter(None, parties), start, now)

    def counted(
        self,
        channel: ChannelPolicy,
        notification: Notification,
        delivery: Delivery,
        now: float,
    ) -> Delivery:
        """Count a delivery toward its channel's throttle, as passed or skipped."""
        if channel.throttle is None:
            return delivery
        own = channel_key(channel.name, delivery.destination)
        if delivery.reason.why is Why.CHANNEL_THROTTLE:
            self._throttles.skip(own)
        elif delivery.state is DeliveryState.WAITING:
            key = channel_key(channel.name)
            self._throttles.count(key, channel.throttle, notification.source, now)
            missed = delivery.skipped_before + self._throttles.take_skipped(own)
            return replace(delivery, skipped_before=missed)
        return delivery

    def _count_rule_throttles(
        self, notification: Notification, routes: Iterable[Route], now: float
    ) -> dict[str | None, int]:
        """Count each party once a rule, and return how many each had missed."""
        told: set[str | None] = set()
        passed: dict[str, Route] = {}
        stopped: dict[str, Route] = {}
        for route in routes:
            is_told = route.state is not DeliveryState.SKIPPED or (
                route.reason.why is Why.SAME_DESTINATION
            )
            if is_told:
                told.add(route.party)
            if route.directive.throttle and route.party:
                key = rule_key(route.directive.rule, route.party, notification.type)
                if is_told:
                    passed[key] = route
                elif route.reason.why is Why.RULE_THROTTLE:
                    stopped[key] = route
        for key, route in stopped.items():
            if route.party not in told:
                self._throttles.skip(key)
        missed: dict[str | None, int] = {}
        for key, route in passed.items():
            assert route.directive.throttle is not None
            self._throttles.count(
                key, route.directive.throttle, notification.source, now
            )
            count = self._throttles.take_skipped(key)
            missed[route.party] = max(missed.get(route.party, 0), count)
        return missed
