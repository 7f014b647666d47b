"""Makes notifications of requests, and runs their first round."""

from dataclasses import dataclass, replace
from typing import Final
from uuid import UUID

from ..home.questions import Home
from ..home.tree import lineage, place_name
from ..model.case import Case
from ..model.decisions import Happening
from ..model.delivery import FIRST_ROUND, MADE, PENDING, Delivery, DeliveryState
from ..model.errors import Cause, Refusal
from ..model.notification import HOME, Kind, Notification, Priority, Request
from ..model.plan import Directive, Escalation, Plan
from ..model.reasons import Why
from ..state.ledger import DEDUP_WINDOW, Ledger
from .admission import Gates
from .rounds import Rounds, delivery_for
from .router import Route, Router
from .rules import Rulebook
from .threads import Threads

_UID_TIME_DIGITS: Final = 14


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


class Drafter:
    """Names notifications and finds their place in the tree."""

    def __init__(self, home: Home, salt: int, last_uid: str) -> None:
        """Take random bits that no other run or site has, and the newest uid."""
        self._home = home
        self._salt = salt & (2**64 - 1)
        self._tick = 0
        self.witness(last_uid)

    def witness(self, uid: str) -> None:
        """Make later uids sort after this one, whatever the clock does."""
        self._tick = max(self._tick, int(uid[:_UID_TIME_DIGITS] or "0", 16))

    def draft(self, request: Request, now: float) -> Notification:
        """Return a request as a notification that no rule has seen yet."""
        self._tick = max(self._tick + 1, int(now * 1_000_000))
        tree, problem = self._home.tree, None
        try:
            source = tree.locate(request.source)
        except Refusal as refusal:
            ambiguous = refusal.cause is Cause.AMBIGUOUS_PLACE
            if ambiguous and request.priority is not Priority.CRITICAL:
                raise
            source, problem = HOME, str(refusal)
        path = tuple(lineage(tree, source))
        lifetime = request.expires_after
        return Notification(
            uid=f"{self._tick:0{_UID_TIME_DIGITS}x}{self._salt >> 32:08x}",
            id=request.id or str(UUID(int=self._salt << 64 | self._tick, version=8)),
            id_generated=request.id is None,
            kind=request.kind,
            type=request.type,
            source=source,
            path=path,
            place=place_name(tree, path),
            source_problem=problem,
            title=request.title,
            message=request.message or ("" if request.title else request.type),
            priority=request.priority,
            raised_priority=request.priority,
            thread=request.thread,
            to=request.to,
            via=request.via,
            ack=bool(request.ack),
            answers=request.answers,
            url=request.url,
            image=request.image,
            payload=request.payload,
            data=request.data,
            repeat=request.repeat,
            incident=request.incident,
            occurred_at=now if request.occurred_at is None else request.occurred_at,
            raised_at=now,
            expires_at=None if lifetime is None else now + lifetime,
        )


class Intake:
    """Deduplicates by id, applies the rules and starts the plan."""

    def __init__(
        self,
        *,
        ledger: Ledger,
        gates: Gates,
        rulebook: Rulebook,
        router: Router,
        threads: Threads,
        rounds: Rounds,
    ) -> None:
        """Keep the stages."""
        self._ledger = ledger
        self._gates = gates
        self._rulebook = rulebook
        self._router = router
        self._threads = threads
        self._rounds = rounds

    def rule_on(self, draft: Notification, ack: bool | None) -> Ruling:
        """Apply the rules to a notification as it was raised."""
        directives, escalations = self._rulebook.apply(draft)
        priority = max(
            (d.priority for d in directives if not self._gates.is_off(d.rule or "")),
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
        for case in reversed(self._ledger.with_id(notification.id)):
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
        routes = self._router.route(ruling.notification, ruling.directives, now)
        return any(
            route.addresses and route.party not in case.parties for route in routes
        )

    def open(self, ruling: Ruling, now: float) -> Case:
        """Start a new case."""
        notification, directives = ruling.notification, ruling.directives
        clock, escalations = self._threads.inherit(
            notification,
            ruling.escalations,
            lambda: {
                r.party for r in self._router.route(notification, directives, now)
            },
        )
        # Those whom the thread has escalated to get its news too.
        caught_up = [d for each in escalations for d in each.directives_so_far()]
        routes = self._router.route(notification, directives + caught_up, now)
        case = Case(notification)
        self._ledger.decide(notification)
        self._ledger.add(case)
        self._ledger.announce(Happening.RAISED, case)
        if escalations or notification.repeat or clock != notification.raised_at:
            gaps = notification.repeat
            plan = Plan(
                clock=clock,
                escalations=tuple(escalations),
                directives=tuple(directives) if gaps else (),
                remind_at=now + gaps[0] if gaps else None,
            )
            self._ledger.set_plan(case, plan)
        self._rounds.commit(case, FIRST_ROUND, routes, now)
        return case

    def repeat(self, case: Case, ruling: Ruling, now: float) -> None:
        """Send a notification that was raised again where it has not been."""
        if not case.standing.open or case.replaced:
            return
        routes = self._router.route(ruling.notification, ruling.directives, now)
        _skip_those_told(case, routes)
        news = [
            route
            for route in routes
            if route.state is not DeliveryState.SKIPPED
            or (route.person and route.person.key not in case.parties)
        ]
        self._rounds.commit(case, FIRST_ROUND, news, now)

    def explain(self, ruling: Ruling, now: float) -> Explanation:
        """Work out a first round and its steps, and change nothing."""
        notification, directives = ruling.notification, ruling.directives
        routes = self._router.route(notification, directives, now)
        routes += list(self._router.bystanders(notification, routes, directives[0]))
        if original := self.original_of(ruling, now):
            _skip_those_told(original, routes)
        steps = [
            delivery_for(route, notification, 0, escalation.round(number), at)
            for escalation in ruling.escalations
            for number, step in enumerate(escalation.steps, 1)
            for at in (now + step.after,)
            for route in self._router.route(
                notification, [escalation.directive(number)], at
            )
        ]
        return Explanation(
            notification,
            [directive.rule for directive in directives if directive.rule],
            [
                delivery_for(route, notification, 0, FIRST_ROUND, now)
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
    had = {d.destination for d in case.messages() if d.state in PENDING | MADE}
    for route in routes:
        if route.state is not DeliveryState.SKIPPED and (
            route.destination in had
            or not case.standing.open
            or case.parties.get(route.party or "")
        ):
            route.skip(Why.REPEAT())
