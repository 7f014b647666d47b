"""The later rounds of an unanswered notification: steps and reminders."""

from dataclasses import replace
from math import inf
from typing import Final

from ..model.case import Case, State
from ..model.claims import step_round
from ..model.decisions import Announce, Happening
from ..model.delivery import MADE, PENDING, REMINDER_ROUND, Delivery, DeliveryState
from ..model.plan import Escalation
from ..model.reasons import Why
from ..routing.rounds import Rounds
from ..routing.router import Router
from ..state.ledger import Ledger
from .fallback import Rescuer

# Not sent from here, yet no reason to think that nobody was told.
_COVERED: Final = frozenset({Why.REPLACED, Why.STANDING_BY, Why.SENT_ELSEWHERE})


def _reaches(delivery: Delivery) -> bool:
    return (
        delivery.state is DeliveryState.WAITING
        or delivery.state in MADE
        or delivery.reason.why in _COVERED
    )


class Escalator:
    """Runs a case's plan."""

    def __init__(
        self, ledger: Ledger, router: Router, rounds: Rounds, rescuer: Rescuer
    ) -> None:
        """Keep what a round needs."""
        self._ledger = ledger
        self._router = router
        self._rounds = rounds
        self._rescuer = rescuer
        # Rounds due before this moment wait, while queued answers are applied.
        self.deferred_before = -inf

    def advance(self, case: Case, now: float) -> None:
        """Run the rounds that are due, and set a timer for the next."""
        if case.plan.next_step_at is None and case.plan.remind_at is None:
            return
        if case.state is not State.OPEN or case.notification.has_expired(now):
            self._ledger.replan(case, escalations=(), directives=(), remind_at=None)
            return
        for index in range(len(case.plan.escalations)):
            while self._step_is_due(case, case.plan.escalations[index], now):
                self._run_step(case, index, now)
        if self._is_due(case.plan.remind_at, now):
            self._remind(case, now)
        for at in (case.plan.next_step_at, case.plan.remind_at):
            if at is not None and at > now:
                self._ledger.timers.set(case.uid, at)

    def _is_due(self, at: float | None, now: float) -> bool:
        return at is not None and self.deferred_before <= at <= now

    def _step_is_due(self, case: Case, escalation: Escalation, now: float) -> bool:
        if escalation.finished:
            return False
        at = case.plan.clock + escalation.steps[escalation.done].after
        if at <= now:
            return self._is_due(at, now)
        step = 0 if escalation.joined else escalation.done
        last = escalation.round(step)
        shared = step_round(escalation.steps[step - 1].after) if step else last
        return not (
            any(
                _reaches(each) and not self._rescuer.is_stuck(case, each, now)
                for each in case.deliveries
                if each.round == last
            )
            or any(each.reaches_someone(shared) for each in case.claims.values())
        )

    def _run_step(self, case: Case, index: int, now: float) -> None:
        escalations = list(case.plan.escalations)
        step = escalations[index].done + 1
        escalation = escalations[index] = replace(
            escalations[index], done=step, joined=False
        )
        self._ledger.replan(case, escalations=tuple(escalations))
        self._ledger.decide(
            Announce(Happening.ESCALATED, case, rule=escalation.rule, step=step)
        )
        routes = self._router.route(
            case.notification, [escalation.directive(step)], now
        )
        after = escalation.steps[step - 1].after
        self._rounds.commit(case, escalation.round(step), routes, now, step_after=after)

    def _remind(self, case: Case, now: float) -> None:
        plan, gaps = case.plan, case.notification.repeat
        number = plan.reminders + 1
        remind_at = now + gaps[min(number, len(gaps) - 1)]
        self._ledger.replan(case, reminders=number, remind_at=remind_at)
        directives = list(plan.directives)
        for escalation in plan.escalations:
            directives += escalation.directives_so_far()
        reason = Why.REMINDER(number=str(number))
        routes = self._router.route(
            case.notification, [replace(d, reason=reason) for d in directives], now
        )
        # Reminders pile up neither behind an outage or a hold, nor as skipped rows.
        busy = {d.destination for d in case.messages() if d.state in PENDING}
        fresh = [
            route
            for route in routes
            if route.state is not DeliveryState.SKIPPED
            and route.destination not in busy
            and not case.parties.get(route.party or "")
        ]
        self._rounds.commit(case, f"{REMINDER_ROUND}:{number}", fresh, now)
