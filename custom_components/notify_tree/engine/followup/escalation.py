"""The later rounds of an unanswered notification: steps and reminders."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..model.case import Case
from ..model.decisions import Announce, EventKind
from ..model.delivery import PENDING, SENDING, Delivery, Round, RoundKind
from ..model.facts import State
from ..model.holds import Ending, HoldKind
from ..model.notification import Priority, Text
from ..model.plan import Directive, Escalation
from ..model.policy import ADMINS, Step
from ..model.reasons import Reason, Why
from ..routing.rounds import Rounds
from ..routing.router import Router
from ..state.ledger import Ledger
from .undelivered import UndeliveredNotice


def _reaches(delivery: Delivery) -> bool:
    """Return whether a delivery counts as reaching someone.

    If no delivery of a round does, the next step runs early.
    """
    return (
        delivery.state in SENDING
        or delivery.has_told
        or (delivery.hold is not None and delivery.hold.traits.counts_as_sent)
        or delivery.ending in (Ending.COVERED, Ending.CALMED, Ending.RULE_OFF)
        or delivery.standby is not None
    )


@dataclass
class Escalator:
    """Runs a case's escalation steps and reminders when they are due."""

    ledger: Ledger
    router: Router
    rounds: Rounds
    undelivered: UndeliveredNotice
    # Rounds that fell due before this time wait for `Engine.resume`, so that answers
    # given while we were down are applied first.
    deferred_before: float

    def review(self, case: Case, now: float) -> None:
        """Run the rounds that are due."""
        is_referred = len(case.facts.referrals) > case.plan.referrals
        if not (is_referred or case.plan.next_step_at or case.plan.remind_at):
            return
        if case.state is not State.OPEN or case.notification.has_expired(now):
            self.ledger.replan(case, escalations=(), remind_at=None)
            return
        if case.is_clear_for_now or case.plan.deferred:
            return
        if is_referred:
            self._run_next_step(case, now)
        for index in range(len(case.plan.escalations)):
            while self._step_is_due(case, case.plan.escalations[index], now):
                self._run_step(case, index, now)
                self._run_step_for_group(case, case.plan.escalations[index], now)
        if self.is_due(case.plan.remind_at, now):
            self.remind(case, None, now)

    def deadlines(self, case: Case) -> Iterator[float]:
        """Return when a case's next step and next reminder are due."""
        return filter(None, (case.plan.next_step_at, case.plan.remind_at))

    def is_due(self, at: float | None, now: float) -> bool:
        """Return whether a time has come, unless it must wait for `Engine.resume`."""
        return at is not None and self.deferred_before <= at <= now

    def _step_is_due(self, case: Case, escalation: Escalation, now: float) -> bool:
        if escalation.finished:
            return False
        at = case.plan.clock + escalation.steps[escalation.done].after
        if at <= now:
            return self.is_due(at, now)
        if self.router.admission.settings.is_off(escalation.rule):
            return False
        last = escalation.round(0 if escalation.joined else escalation.done)
        return not (
            any(
                _reaches(each) and now < self.undelivered.stuck_at(each)
                for each in case.deliveries
                if each.round == last
            )
            or any(each.reaches_someone(last) for each in case.claims.values())
        )

    def _run_next_step(self, case: Case, now: float) -> None:
        """Run the next step at once. With none left, one to the admins is added."""
        escalations = case.plan.escalations
        if all(each.finished for each in escalations):
            escalations = _with_step_to_admins(case)
            self.ledger.replan(case, escalations=escalations)
        _, index = min(
            (each.steps[each.done].after, index)
            for index, each in enumerate(escalations)
            if not each.finished
        )
        self._run_step(case, index, now)
        self._run_step_for_group(case, case.plan.escalations[index], now)

    def _run_step_for_group(self, case: Case, ran: Escalation, now: float) -> None:
        """Run the same step for the group's other members, so that one message lists all."""
        membership = case.notification.group
        for other in (
            list(self.ledger.groups.members(membership.uid)) if membership else ()
        ):
            if (
                other.state is not State.OPEN
                or other.is_clear_for_now
                or other.plan.deferred
            ):
                continue
            for index, escalation in enumerate(other.plan.escalations):
                is_behind = (
                    escalation.rule == ran.rule and escalation.done == ran.done - 1
                )
                if is_behind and not escalation.finished:
                    self._run_step(other, index, now)

    def _run_step(self, case: Case, index: int, now: float) -> None:
        escalations = list(case.plan.escalations)
        step = escalations[index].done + 1
        escalation = escalations[index] = replace(
            escalations[index], done=step, joined=False
        )
        self.ledger.replan(
            case, escalations=tuple(escalations), referrals=len(case.facts.referrals)
        )
        self.ledger.decide(
            Announce(EventKind.ESCALATED, case, rule=escalation.rule, step=step)
        )
        round_, directives = escalation.round(step), [escalation.directive(step)]
        routes = self.router.route(case.notification, directives, now, round_)
        self.rounds.commit(case, routes, now)

    def remind(self, case: Case, text: Text | None, now: float) -> None:
        """Send a reminder, with the raiser's new text if there is any."""
        number, gaps = case.plan.reminders + 1, case.notification.repeat
        remind_at = now + gaps[min(number, len(gaps) - 1)] if gaps else None
        self.ledger.replan(case, reminders=number, remind_at=remind_at)
        round_, reason = (
            Round(RoundKind.REMINDER, number),
            Why.REMINDER(number=str(number)),
        )
        self.tell_again(case, round_, reason, now, text)

    def tell_again(
        self,
        case: Case,
        round_: Round,
        reason: Reason,
        now: float,
        text: Text | None = None,
    ) -> bool:
        """Send again to everybody addressed so far, and return whether anyone was left."""
        steps = (d for each in case.plan.escalations for d in each.directives_so_far())
        # Whoever has answered a check-in with a call for help is not asked again.
        has_replied = case.notification.is_check_in and case.facts.referrals
        firsts = () if has_replied else case.plan.directives
        directives = [replace(d, reason=reason) for d in (*firsts, *steps)]
        if round_.kind is RoundKind.DAILY:
            directives = [replace(d, priority=Priority.NORMAL) for d in directives]
        routes = self.router.route(case.notification, directives, now, round_)
        # Leave out destinations that still have a message pending, and skipped routes.
        # Otherwise reminders would pile up in the queue and in the history.
        busy = {
            each.destination
            for each in case.messages()
            if each.state in PENDING
            and (round_.kind is not RoundKind.RETURN or self._will_ring(each))
        }
        fresh = [
            route
            for route in routes
            if not route.skipped
            and route.destination not in busy
            and not case.parties.get(route.party or "")
        ]
        if (
            text is None
            and round_.kind is not RoundKind.RETURN
            and not case.problem.cleared
        ):
            text = self.rounds.evaluator.restate(case.notification, None)
        self.rounds.commit(case, fresh, now, text)
        return bool(fresh)

    def _will_ring(self, pending: Delivery) -> bool:
        """Return whether a pending alarm will ring anyway, so a return need not ring too."""
        if self.router.admission.is_attempted(pending):
            return False  # its words are settled, and may say that the problem is over
        is_repeat = pending.hold and pending.hold.kind is HoldKind.GROUP
        is_first = pending.round.kind is not RoundKind.REMINDER
        is_alarm = pending.priority is Priority.CRITICAL
        return is_alarm and is_first and not (is_repeat or pending.is_quiet)


def _with_step_to_admins(case: Case) -> tuple[Escalation, ...]:
    """Return a case's escalations, with one more step that goes to the admins."""
    priority = Priority.CRITICAL if case.notification.is_check_in else case.priority
    ruled = [each for each in case.plan.escalations if each.rule]
    done = sum(each.done for each in case.plan.escalations if not each.rule)
    to_admins = Escalation(
        first=Directive(reason=Why.REFERRED(), priority=priority),
        steps=(Step(after=0, to=ADMINS),) * (done + 1),
        done=done,
    )
    return (*ruled, to_admins)
