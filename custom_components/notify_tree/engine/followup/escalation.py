"""The later rounds of an unanswered notification: steps and reminders."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..model.case import Case
from ..model.decisions import Announce, Happening
from ..model.delivery import PENDING, Delivery, DeliveryState, Round, RoundKind
from ..model.facts import State
from ..model.holds import Ending
from ..model.notification import Text
from ..model.plan import Escalation
from ..model.reasons import Why
from ..routing.rounds import Rounds
from ..routing.router import Router
from ..state.ledger import Ledger
from .undelivered import UndeliveredNotice


def _reaches(delivery: Delivery) -> bool:
    """Return whether a delivery gives the next step no reason to come early."""
    return (
        delivery.state is DeliveryState.WAITING
        or delivery.has_told
        or (delivery.hold is not None and delivery.hold.traits.counts_as_sent)
        or delivery.ending in (Ending.COVERED, Ending.CALMED, Ending.RULE_OFF)
        or delivery.standby is not None
    )


@dataclass
class Escalator:
    """Runs a case's plan."""

    ledger: Ledger
    router: Router
    rounds: Rounds
    alarm: UndeliveredNotice
    # Rounds due before this moment wait, while queued answers are applied.
    deferred_before: float

    def review(self, case: Case, now: float) -> None:
        """Run the rounds that are due."""
        if case.plan.next_step_at is None and case.plan.remind_at is None:
            return
        if case.state is not State.OPEN or case.notification.has_expired(now):
            self.ledger.replan(case, escalations=(), directives=(), remind_at=None)
            return
        if case.is_resting or case.plan.deferred:
            return
        for index in range(len(case.plan.escalations)):
            while self._step_is_due(case, case.plan.escalations[index], now):
                self._run_step(case, index, now)
        if self._is_due(case.plan.remind_at, now):
            self.remind(case, None, now)

    def deadlines(self, case: Case) -> Iterator[float]:
        """Return when a case's next step and next reminder are due."""
        return filter(None, (case.plan.next_step_at, case.plan.remind_at))

    def _is_due(self, at: float | None, now: float) -> bool:
        return at is not None and self.deferred_before <= at <= now

    def _step_is_due(self, case: Case, escalation: Escalation, now: float) -> bool:
        if escalation.finished:
            return False
        at = case.plan.clock + escalation.steps[escalation.done].after
        if at <= now:
            return self._is_due(at, now)
        if self.router.admission.settings.is_off(escalation.rule):
            return False
        last = escalation.round(0 if escalation.joined else escalation.done)
        return not (
            any(
                _reaches(each) and now < self.alarm.stuck_at(each)
                for each in case.deliveries
                if each.round == last
            )
            or any(each.reaches_someone(last) for each in case.claims.values())
        )

    def _run_step(self, case: Case, index: int, now: float) -> None:
        escalations = list(case.plan.escalations)
        step = escalations[index].done + 1
        escalation = escalations[index] = replace(
            escalations[index], done=step, joined=False
        )
        self.ledger.replan(case, escalations=tuple(escalations))
        self.ledger.decide(
            Announce(Happening.ESCALATED, case, rule=escalation.rule, step=step)
        )
        round_, cleared = escalation.round(step), case.plan.cleared
        directives = [escalation.directive(step)]
        routes = self.router.route(case.notification, directives, now, round_)
        text = (
            self.rounds.evaluator.restate(case.notification, cleared.at)
            if cleared
            else None
        )
        self.rounds.commit(case, routes, now, text)

    def remind(self, case: Case, text: Text | None, now: float) -> None:
        """Run a reminder, perhaps in words of the raiser's."""
        plan, gaps = case.plan, case.notification.repeat
        number = plan.reminders + 1
        remind_at = now + gaps[min(number, len(gaps) - 1)] if gaps else None
        self.ledger.replan(case, reminders=number, remind_at=remind_at)
        directives = list(plan.directives)
        for escalation in plan.escalations:
            directives += escalation.directives_so_far()
        reason, round_ = (
            Why.REMINDER(number=str(number)),
            Round(RoundKind.REMINDER, number),
        )
        routes = self.router.route(
            case.notification,
            [replace(d, reason=reason) for d in directives],
            now,
            round_,
        )
        # Reminders pile up neither behind an outage or a hold, nor as skipped rows.
        busy = {d.destination for d in case.messages() if d.state in PENDING}
        fresh = [
            route
            for route in routes
            if not route.skipped
            and route.destination not in busy
            and not case.parties.get(route.party or "")
        ]
        text = text or self.rounds.evaluator.restate(
            case.notification, plan.cleared.at if plan.cleared else None
        )
        self.rounds.commit(case, fresh, now, text)
