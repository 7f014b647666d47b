"""Runs a notification's first round."""

from dataclasses import dataclass, replace

from ..model.case import Case
from ..model.delivery import FIRST_ROUND, UNDER_WAY, Delivery
from ..model.notification import Kind, Notification, Priority
from ..model.plan import Directive, Escalation, Plan
from ..model.reasons import Why
from ..state.ledger import DEDUP_WINDOW, Ledger
from .rounds import Rounds, delivery_for
from .router import Route, Router
from .rules import Rulebook
from .threads import Threads


@dataclass(frozen=True, slots=True)
class Ruling:
    """A notification as its rules leave it, and what they ask for."""

    notification: Notification
    directives: list[Directive]
    escalations: list[Escalation]


@dataclass(frozen=True, slots=True)
class Explanation:
    """What would happen to a request: a row for everybody, and the later steps."""

    notification: Notification
    rules: list[str]
    deliveries: list[Delivery]
    steps: list[Delivery]


@dataclass
class Intake:
    """Deduplicates by id, applies the rules and starts the plan."""

    ledger: Ledger
    rulebook: Rulebook
    router: Router
    threads: Threads
    rounds: Rounds

    def rule_on(self, draft: Notification, ack: bool | None) -> Ruling:
        """Apply the rules to a notification as it was raised."""
        directives, escalations = self.rulebook.apply(draft)
        priority = max(
            (
                d.priority
                for d in directives
                if not self.rulebook.settings.is_off(d.rule)
            ),
            default=draft.priority,
        )
        if ack is None:
            ack = draft.kind is Kind.EVENT and (
                priority is Priority.CRITICAL or bool(escalations or draft.repeat)
            )
        if (priority, ack) != (draft.priority, draft.ack):
            draft = replace(draft, priority=priority, ack=ack)
        return Ruling(draft, directives, escalations)

    def original_of(self, ruling: Ruling, now: float) -> Case | None:
        """Return the case that a notification only repeats."""
        notification = ruling.notification
        if notification.id_generated:
            return None
        for case in reversed(self.ledger.with_id(notification.id)):
            known = case.notification
            if known.site != notification.site or self._would_tell_others(
                case, ruling, now
            ):
                continue
            is_repeat = (
                notification.raised_at < known.raised_at + DEDUP_WINDOW
                and notification.raised_priority <= known.raised_priority
                and case.standing.resolution is None
                and not known.has_expired(notification.raised_at)
            )
            return case if is_repeat else None
        return None

    def _would_tell_others(self, case: Case, ruling: Ruling, now: float) -> bool:
        """Return whether a repeat would show private words that its raiser has not."""
        if _words(case.notification) == _words(ruling.notification) or all(
            each.shared_via is None for each in case.deliveries
        ):
            return False
        routes = self.router.route(ruling.notification, ruling.directives, now)
        return any(
            route.addresses and route.party not in case.parties for route in routes
        )

    def open(self, ruling: Ruling, now: float) -> Case:
        """Start a new case."""
        notification, directives = ruling.notification, ruling.directives
        clock, escalations = self.threads.inherit(
            notification,
            ruling.escalations,
            lambda: {r.party for r in self.router.route(notification, directives, now)},
        )
        # Those whom the thread has escalated to get its news too.
        caught_up = [d for each in escalations for d in each.directives_so_far()]
        routes = self.router.route(notification, directives + caught_up, now)
        case = self.ledger.open(notification)
        if escalations or notification.repeat or clock != notification.raised_at:
            gaps = notification.repeat
            plan = Plan(
                clock=clock,
                escalations=tuple(escalations),
                directives=tuple(directives) if gaps else (),
                remind_at=now + gaps[0] if gaps else None,
            )
            self.ledger.set_plan(case, plan)
        self.rounds.commit(case, FIRST_ROUND, routes, now)
        return case

    def repeat(self, case: Case, ruling: Ruling, now: float) -> None:
        """Send a notification that was raised again where it has not been."""
        if not case.standing.open or case.replaced:
            return
        routes = self.router.route(ruling.notification, ruling.directives, now)
        _skip_those_told(case, routes)
        news = [
            route
            for route in routes
            if not route.skipped
            or (route.person and route.person.key not in case.parties)
        ]
        self.rounds.commit(case, FIRST_ROUND, news, now)

    def explain(self, ruling: Ruling, now: float) -> Explanation:
        """Work out a first round and its steps, and change nothing."""
        notification, directives = ruling.notification, ruling.directives
        routes = self.router.route(notification, directives, now)
        routes += list(self.router.bystanders(notification, routes, directives[0]))
        if original := self.original_of(ruling, now):
            _skip_those_told(original, routes)
        steps = [
            delivery_for(route, (notification.uid, 0), escalation.round(number), at)
            for escalation in ruling.escalations
            for number, step in enumerate(escalation.steps, 1)
            for at in (now + step.after,)
            for route in self.router.route(
                notification, [escalation.directive(number)], at
            )
        ]
        return Explanation(
            notification,
            [directive.rule for directive in directives if directive.rule],
            [
                delivery_for(route, (notification.uid, 0), FIRST_ROUND, now)
                for route in routes
            ],
            steps,
        )


def _words(notification: Notification) -> object:
    return (
        notification.title,
        notification.message,
        notification.url,
        notification.image,
        notification.payload,
    )


def _skip_those_told(case: Case, routes: list[Route]) -> None:
    had = {d.destination for d in case.messages() if d.state in UNDER_WAY}
    for route in routes:
        if not route.skipped and (
            route.destination in had
            or not case.standing.open
            or case.parties.get(route.party or "")
        ):
            route.skip(Why.REPEAT())
