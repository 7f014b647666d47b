"""Tracks an alert's problem as it clears, returns, flaps, or outlasts its answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Final

from ..admission.candidate import Context, Moment
from ..admission.noise import UPDATE_EVERY
from ..home.interfaces import Home
from ..model.case import Case
from ..model.delivery import (
    MADE,
    SENDING,
    Cause,
    Delivery,
    DeliveryState,
    Round,
    RoundKind,
)
from ..model.facts import DISARM, Resolved, State
from ..model.notification import DAY, MINUTE, SYSTEM, Notification, Priority
from ..model.problem import NO_PROBLEM, PROMPT_RETURNS, Cleared, Problem
from ..model.reasons import Why
from ..model.sliding_window import Window
from ..model.standing import REPEAT_WITHIN
from ..routing.drafter import Drafter
from ..routing.intake import Intake
from ..routing.rules import Ruling
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger
from .escalation import Escalator
from .past_tense import PastTense

# A problem is flapping if it begins 3 times in a minute, or 10 times in 10 minutes.
FLAPS: Final = ((3, Window(MINUTE)), (10, Window(10 * MINUTE)))
STEADY_AFTER: Final = 5 * MINUTE
# Debounce: after an alarm's prompt returns, a further one rings only if it lasts so long.
RETURN_MUST_LAST: Final = MINUTE
# An alarm that has been clear for this long counts as a new problem, not a return.
NEW_AFTER: Final = 30 * MINUTE

# By thread, the record of each problem whose incident has ended.
ENDED_PROBLEMS: Final = "ended_problems"


@dataclass
class Problems:
    """Decides whether a returning problem continues its notification or starts a new one.

    An unanswered problem stays one notification, so that its steps keep their timing.
    After an answer or an end, a return or a recheck is a new notification, since an old
    button must not answer it.
    """

    home: Home
    context: Context
    ledger: Ledger
    dispatcher: Dispatcher
    drafter: Drafter
    intake: Intake
    escalator: Escalator
    past: PastTense

    def begin(self, ruling: Ruling, now: float) -> Case:
        """Take the beginning of an alert's problem, and return its incident."""
        draft, thread = ruling.notification, ruling.notification.thread or ""
        is_alarm = draft.priority is Priority.CRITICAL
        earlier = [
            case
            for case in self.ledger.in_thread(thread)
            if case.problem.cleared and not case.facts.resolution
        ]
        last = earlier[-1] if earlier else None
        problem = self._carried_over(last, thread, now, is_alarm=is_alarm)
        beginnings = FLAPS[-1][1].added(problem.beginnings, now)[-FLAPS[-1][0] :]
        flapping = bool(draft.conduct and draft.conduct.steadies_flapping) and (
            any(window.count(beginnings, now) >= count for count, window in FLAPS)
            or any(case.notification.flapping for case in earlier)
        )
        clear_for = now - problem.cleared.at if problem.cleared else NEW_AFTER
        is_return = clear_for < (NEW_AFTER if is_alarm else STEADY_AFTER) and not (
            last and _asks_more(ruling, last)
        )
        problem = replace(
            problem,
            beginnings=tuple((at, count) for at, count in beginnings),
            cleared=None,
            has_data=True,
            is_rechecked=False,
            daily_reminders=0,
        )
        if last and is_return and _continues_incident(last):
            if is_alarm:
                problem = replace(problem, ring_at=_ring_at(problem, now))
            problem = replace(
                problem, came_back=problem.came_back + 1, came_back_at=now
            )
            self.ledger.replan(last, problem=problem)
            return last
        # An answer does not cover a return: someone may acknowledge the smoke alarm for
        # burnt toast, and a real fire may follow.
        # An alarm that has rung for nobody yet, as in an outage, is still a new alarm.
        has_rung = is_alarm and problem.rang_at > NO_PROBLEM.rang_at
        recurs = is_return and (has_rung or bool(last and last.facts.answer))
        ring_at = _ring_at(problem, now) if recurs else now
        problem = replace(
            problem,
            came_back=0,
            is_untold=ring_at > now,
            ring_at=ring_at if ring_at > now else None,
            returns=problem.returns + (ring_at <= now) if recurs else 0,
        )
        draft = replace(draft, flapping=flapping, recurs=recurs)
        # A new case inherits the step clock of earlier cases that are still open. Only
        # an alarm should, so for anything else close the earlier cases first.
        for each in () if is_alarm else earlier:
            self._supersede(each, draft, now)
        case = self.intake.open(ruling._replace(notification=draft), now, problem)
        for each in earlier if is_alarm else ():
            self._supersede(each, draft, now)
        self.ledger.memory.put(ENDED_PROBLEMS, thread, None)
        self._share_answer(case)
        return case

    def _share_answer(self, case: Case) -> None:
        """Copy to a relay the answer of the alarm that it repeats, if that still sounds.

        A relay is a device such as a linked smoke alarm, which sounds because another
        does.
        """
        options = case.notification.conduct
        for other in (
            self.ledger.watched.values() if options and options.is_relay else ()
        ):
            other_options, answer = other.notification.conduct, other.facts.answer
            is_source = (
                options
                and other_options
                and other_options.alert == options.alert
                and not other_options.is_relay
            )
            if answer and is_source and other.is_wrong:
                self.ledger.record(case, replace(answer, uid=case.uid, choice=None))

    def _carried_over(
        self, last: Case | None, thread: str, now: float, *, is_alarm: bool
    ) -> Problem:
        """Return the state that a beginning problem inherits from its earlier occurrences."""
        if last:
            problem = replace(last.problem, rang_at=_rang_at(last))
        else:
            problem = self.ledger.memory.shelf(ENDED_PROBLEMS).get(thread, NO_PROBLEM)
        if is_alarm and not problem.is_alarm:
            return Problem(is_alarm=True, beginnings=problem.beginnings)
        return replace(problem, is_alarm=is_alarm)

    def _supersede(self, case: Case, newer: Notification, now: float) -> None:
        # An unanswered alarm is not ended by an incident of lower priority.
        if newer.priority >= case.notification.priority or not case.unanswered:
            fact = Resolved(uid=case.uid, at=now, by=newer.raised_by, superseded=True)
            self.ledger.record(case, fact)

    def end(self, case: Case, fact: Resolved) -> None:
        """Take a resolution.

        One from the incident's own alert only marks the problem as cleared. The
        incident may stay open, as when it is flapping or waits for an answer.
        """
        notification, problem = case.notification, case.problem
        if not (notification.conduct and fact.by and fact.by == notification.raised_by):
            self.ledger.record(case, fact)
        elif problem.cleared is None:
            past = self.past.words(notification, fact.at, fact.at)
            in_flight = tuple(
                each.number
                for each in case.messages()
                if each.state in SENDING
                and not each.is_call
                and self.context.is_attempted(each)
            )
            cleared = Cleared(fact.at, fact.all_clear, past, in_flight)
            # An alarm that clears before its return has rung was chatter. A siren that
            # timed out was not, and below critical a return rings even so.
            was_chatter = problem.is_alarm and not notification.conduct.times_out
            ring_at = None if was_chatter else problem.ring_at
            self._change(case, cleared=cleared, ring_at=ring_at)
            self._end_if_due(case, fact.at)

    def note_reading(self, case: Case, now: float, *, is_wrong: bool | None) -> None:
        """Note that a problem's entity has lost its data (None), or reports again."""
        if is_wrong is None:
            self._change(case, has_data=False, data_lost_at=now)
            return
        # After a long gap this may be a new fire, so earlier answers get one more recheck.
        is_news = is_wrong and now - case.problem.data_lost_at >= NEW_AFTER
        is_rechecked = case.problem.is_rechecked and not is_news
        self._change(case, has_data=True, is_rechecked=is_rechecked)

    def review(self, case: Case, now: float) -> None:
        """Run whatever is due for a problem: its end, a return, a recheck or a reminder."""
        if case.notification.conduct is None or case.facts.resolution:
            return
        self._end_if_due(case, now)
        problem, is_due = case.problem, self.escalator.is_due
        if is_due(problem.ring_at, now):
            if case.state is State.OPEN:
                self._ring(case, now)
            elif problem.is_alarm and case.facts.answer and not case.facts.resolution:
                if not self._was_shown(case):
                    # The answer was to a message from before the return.
                    returns = problem.returns + 1
                    returned = replace(problem, ring_at=None, returns=returns)
                    self._raise_again(case, returned, now)
                    return
                self._change(case, ring_at=None)
                self._end_if_due(case, now)
        if (at := _refresh_at(case)) and at <= now:
            self._refresh_as_cleared(case, now)
        if is_due(_recheck_at(case), now):
            if problem.is_rechecked:
                self._remind_daily(case, now)
            else:
                self._raise_again(case, replace(problem, is_rechecked=True), now)

    def _was_shown(self, case: Case) -> bool:
        """Return whether any message has rung with a problem since it last returned."""
        since, membership = case.problem.beginnings[-1][0], case.notification.group
        members = self.ledger.groups.members(membership.uid) if membership else [case]
        return any(
            each.state in MADE
            and not each.is_quiet
            and each.sent_at >= since
            and (member is case or (each.listing and case.uid in each.listing.members))
            for member in members
            for each in member.messages()
        )

    def deadlines(self, case: Case) -> Iterator[float]:
        """Return when `review` has something to do."""
        times = (
            _ends_at(case),
            case.problem.ring_at,
            _refresh_at(case),
            _recheck_at(case),
        )
        return filter(None, times)

    def prune(self, now: float) -> None:
        """Forget the problems that would be new if they came back."""
        self.ledger.memory.forget(
            ENDED_PROBLEMS, lambda each: each.cleared.at <= now - NEW_AFTER
        )

    def _change(self, case: Case, **changes: object) -> None:
        self.ledger.replan(case, problem=replace(case.problem, **changes))  # type: ignore[arg-type]

    def _end_if_due(self, case: Case, now: float) -> None:
        if (at := _ends_at(case)) is None or now < at or not case.problem.cleared:
            return
        notification, all_clear = case.notification, case.problem.cleared.all_clear
        if thread := notification.thread:
            problem, rang_at = case.problem, _rang_at(case)
            # A return that ended before it rang is not one of the prompt returns.
            is_unrung = (
                notification.recurs
                and not problem.is_untold
                and rang_at == problem.rang_at
            )
            ended = replace(
                problem, rang_at=rang_at, returns=max(problem.returns - is_unrung, 0)
            )
            self.ledger.memory.put(ENDED_PROBLEMS, thread, ended)
        self.ledger.record(
            case,
            Resolved(
                uid=case.uid, at=now, all_clear=all_clear, by=notification.raised_by
            ),
        )

    def _ring(self, case: Case, now: float) -> None:
        """Ring for a return. If its first message is still held, just release that."""
        number = case.problem.returns + 1
        has_rung = case.problem.is_untold or self.escalator.tell_again(
            case, Round(RoundKind.RETURN, number), Why.RETURNED(), now
        )
        self._change(
            case, ring_at=None, is_untold=False, returns=number - (not has_rung)
        )

    def _refresh_as_cleared(self, case: Case, now: float) -> None:
        """Silently update the messages on phones to say that the problem is over."""
        assert case.problem.cleared is not None
        shown: dict[str | None, Delivery] = {
            each.destination: each
            for each in case.deliveries
            if each.has_told or each.cause is Cause.REFRESH
        }
        round_ = Round(RoundKind.UPDATE, case.next_number)
        for each in shown.values():
            channel = self.home.roster.channels.get(each.channel or "")
            if (
                each.cause is not Cause.REFRESH
                and each.due_at <= case.problem.cleared.at
                and each.can_be_updated(channel)
                and not case.parties.get(each.party)
            ):
                refresh = each.again(
                    case.next_number,
                    round_,
                    now,
                    cause=Cause.REFRESH,
                    reason=Why.UPDATE(),
                )
                self.dispatcher.offer(case, refresh, now, Moment.CHOSEN)

    def _raise_again(self, case: Case, problem: Problem, now: float) -> None:
        """Raise a new notification for a problem that is still there after its answer."""
        ruling = self.intake.rule_on(self.drafter.redraft(case.notification, now), True)
        self.intake.open(ruling, now, replace(problem, is_untold=False, came_back=0))
        self.ledger.record(
            case, Resolved(uid=case.uid, at=now, by=SYSTEM, superseded=True)
        )

    def _remind_daily(self, case: Case, now: float) -> None:
        assert case.facts.answer is not None
        days = int((now - case.facts.answer.at) // DAY)
        self._change(case, daily_reminders=max(days, case.problem.daily_reminders + 1))
        self.escalator.tell_again(
            case, Round(RoundKind.DAILY, days), Why.STILL_THERE(), now
        )


def _continues_incident(case: Case) -> bool:
    """Return whether a return continues an incident, rather than starting a new one."""
    is_minor = case.notification.priority < Priority.HIGH
    return case.state is State.OPEN or bool(case.facts.answer and is_minor)


def _rang_at(case: Case) -> float:
    """Return when a problem that has cleared last rang, for its first message or a return."""
    problem = case.problem
    assert problem.cleared is not None
    began = problem.beginnings[-1][0] if problem.beginnings else 0
    # A siren's return may ring after it has stopped, and that ring counts too.
    times_out = case.notification.conduct and case.notification.conduct.times_out
    rings = [
        each
        for each in case.messages()
        if each.round.kind in (RoundKind.FIRST, RoundKind.RETURN, RoundKind.ADMINS)
        and not each.is_quiet
        and (
            _said_it_was_there(each, began, problem.cleared)
            or (times_out and each.state in MADE | SENDING)
        )
    ]
    last = (each.due_at for each in rings if each.round == rings[-1].round)
    return min(last, default=problem.rang_at)


def _said_it_was_there(delivery: Delivery, began: float, cleared: Cleared) -> bool:
    """Return whether a message left while its problem was there.

    One that left later said that it was over, so it must not delay the ring for a return.
    """
    if delivery.number in cleared.in_flight:
        # A sensor can clear sooner than a provider answers.
        return delivery.tries.error is None
    has_left = delivery.state in MADE or delivery.state is DeliveryState.RINGING
    return has_left and began <= delivery.sent_at <= cleared.at


def _ring_at(problem: Problem, now: float) -> float:
    """Return when a problem that has just returned is to ring."""
    is_debounced = problem.is_alarm and problem.returns >= PROMPT_RETURNS
    return max(now + RETURN_MUST_LAST * is_debounced, problem.rang_at + REPEAT_WITHIN)


def _ends_at(case: Case) -> float | None:
    """Return when an incident whose problem is over ends, unless it awaits its answer."""
    notification, problem = case.notification, case.problem
    if not (problem.cleared and notification.conduct) or notification.site:
        return None
    if problem.is_alarm and (answer := case.facts.answer):
        # An answer does not cover a second siren that has yet to ring, but disarming does.
        is_ring_owed = problem.ring_at is not None and not problem.is_untold
        return None if is_ring_owed and answer.way != DISARM else problem.cleared.at
    if problem.is_alarm and problem.is_untold:
        # Keep it open for the next return, so that a flapping sensor does not fill the
        # history with notifications.
        return problem.cleared.at + STEADY_AFTER
    if notification.conduct.until_acknowledged and case.unanswered:
        return None
    return problem.cleared.at + STEADY_AFTER * notification.flapping


def _refresh_at(case: Case) -> float | None:
    """Return when to update phones to say that an unanswered alarm is over.

    The update is delayed, because it stops the alarm's sound.
    """
    problem = case.problem
    if problem.cleared and problem.is_alarm and case.unanswered:
        return problem.cleared.at + UPDATE_EVERY
    return None


def _recheck_at(case: Case) -> float | None:
    """Return when an answered problem that is still there is told again."""
    answer, conduct, problem = (
        case.facts.answer,
        case.notification.conduct,
        case.problem,
    )
    if not (answer and conduct and conduct.recheck and case.is_wrong):
        return None
    if problem.is_rechecked:
        return answer.at + (problem.daily_reminders + 1) * DAY
    return None if case.notification.site else answer.at + conduct.recheck


def _asks_more(ruling: Ruling, case: Case) -> bool:
    """Return whether a problem now has a higher priority, or matches another rule."""
    earlier_rules = {each.rule for each in case.plan.directives}
    earlier_rules |= {each.rule for each in case.deliveries}
    return ruling.notification.priority > case.notification.priority or any(
        each.rule not in earlier_rules for each in ruling.directives
    )
