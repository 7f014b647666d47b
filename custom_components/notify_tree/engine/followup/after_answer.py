"""After an answer or a resolution: stops pending messages, and sends the follow-ups."""

from dataclasses import dataclass
from typing import Final

from ..admission.candidate import Moment
from ..home.interfaces import Home
from ..model.case import Case
from ..model.delivery import (
    ALL_CLEAR_ROUND,
    MADE,
    PENDING,
    SENDING,
    UPDATE_ROUND,
    Cause,
    Delivery,
    Round,
    RoundKind,
)
from ..model.holds import MENDABLE, Ending, HoldKind, Objection
from ..model.notification import Priority, Text
from ..model.reasons import Why
from ..sending.dispatch import Dispatcher
from .past_tense import PastTense

_COULD_NOT_GO: Final = MENDABLE | {Ending.UNSENT, Ending.EXPIRED}


@dataclass
class AfterAnswer:
    """Sends all-clears, updates and clears.

    It works from a case's state rather than from events, so a message that was in
    flight at the time of the answer gets its follow-up too.
    """

    home: Home
    dispatcher: Dispatcher
    past: PastTense

    def review(self, case: Case, now: float) -> None:
        """Withdraw a closed case's pending deliveries, and send the follow-ups it lacks."""
        if case.facts.resolution:
            round_, reason = ALL_CLEAR_ROUND, Why.RESOLVED()
        elif answer := case.facts.answer:
            round_, reason = UPDATE_ROUND, Why.ANSWERED(name=answer.name)
        else:
            return
        for each in list(case.deliveries):
            if each.state in PENDING and not _outlasts(case, each, round_):
                is_news = (
                    each.state in SENDING and each.is_telling and not each.is_quiet
                )
                ending = Ending.UNSENT if is_news else Ending.DROPPED
                self.dispatcher.withdraw(case, each, Objection(reason, ending), now)
        told = {
            each.destination: each
            for each in case.messages()
            if each.has_told and not each.round.is_follow_up and each.is_telling
        }
        if case.facts.answer:
            self._tell_who_answered(case, now)
        for each in self._lacking_round(case, told, round_):
            self._follow_up(case, each, round_, now)
        if _ended_by_itself(case):
            self._tell_late(case, now)

    def _lacking_round(
        self, case: Case, deliveries: dict[str | None, Delivery], round_: Round
    ) -> list[Delivery]:
        """Return the deliveries whose destinations have no delivery in a round yet."""
        followed = {
            destination
            for each in case.deliveries
            if each.round == round_
            for destination in (each.destination, each.moved_from)
        }
        return [each for key, each in deliveries.items() if key not in followed]

    def _follow_up(self, case: Case, told: Delivery, round_: Round, now: float) -> None:
        answer, resolution = case.facts.answer, case.facts.resolution
        channel = self.home.roster.channels.get(told.channel or "")
        if resolution and resolution.all_clear:
            priority = min(told.priority, Priority.NORMAL)
            all_clear = resolution.all_clear
            self._offer(case, told, round_, Cause.ALL_CLEAR, priority, all_clear, now)
        elif told.can_be_updated(channel) and not case.parties.get(told.party):
            is_news = answer and not resolution and answer.by != told.party
            cause = Cause.UPDATE if is_news else Cause.CLEAR
            self._offer(case, told, round_, cause, told.priority, told.text, now)

    def _tell_who_answered(self, case: Case, now: float) -> None:
        """Tell people woken by a step, or as a holiday's cover, that someone else has answered.

        This is for channels that cannot update a message, such as SMS. Without it, a
        neighbour might come over for nothing.
        """
        assert case.facts.answer is not None
        roster = self.home.roster
        cover = {
            person.key
            for each in case.plan.directives
            if each.for_cover
            for name in roster.spelled_out(each.to).names
            for person in roster.named(name)
        }
        woken = {
            each.destination: each
            for each in case.deliveries
            if each.has_told
            and (
                each.cause is Cause.STEP
                or each.round.kind is RoundKind.STEP
                or each.person in cover
            )
            and each.priority is Priority.CRITICAL
            and (each.person or each.channel) != case.facts.answer.by
            and (channel := roster.channels.get(each.channel or ""))
            and not (channel.updatable or channel.for_programs)
        }
        for each in self._lacking_round(case, woken, UPDATE_ROUND):
            cause, priority = Cause.ANSWER_NEWS, Priority.NORMAL
            self._offer(case, each, UPDATE_ROUND, cause, priority, each.text, now)

    def _tell_late(self, case: Case, now: float) -> None:
        """When a problem ends by itself, tell those whose high or critical message never left."""
        # A member that its group passed over, or added quietly, has not been heard of.
        told = {
            each.party
            for each in case.messages()
            if each.state in MADE
            and each.is_telling
            and not (each.is_quiet or each.round.is_follow_up)
        }
        missed = {
            each.destination: each
            for each in case.messages()
            if each.ending in _COULD_NOT_GO
            and each.priority >= Priority.HIGH
            and not each.round.is_follow_up
            and each.party not in told
        }
        assert case.facts.resolution is not None
        cleared = case.problem.cleared
        for each in self._lacking_round(case, missed, ALL_CLEAR_ROUND):
            text = (cleared and cleared.past) or self.past.words(
                case.notification, case.facts.resolution.at, now
            )
            self._offer(
                case, each, ALL_CLEAR_ROUND, Cause.LATE, each.priority, text, now
            )

    def _offer(
        self,
        case: Case,
        earlier: Delivery,
        round_: Round,
        cause: Cause,
        priority: Priority,
        text: Text | None,
        now: float,
    ) -> None:
        why = {Cause.ALL_CLEAR: Why.ALL_CLEAR, Cause.LATE: Why.LATE}.get(
            cause, Why.UPDATE
        )
        delivery = earlier.again(
            case.next_number,
            round_,
            now,
            cause=cause,
            reason=why(),
            priority=priority,
            text=text,
        )
        self.dispatcher.offer(case, delivery, now, Moment.CHOSEN, Moment.QUEUED)


def _outlasts(case: Case, delivery: Delivery, round_: Round) -> bool:
    """Return whether a pending delivery is still wanted, given the round that is due."""
    awaits_summary = delivery.hold and delivery.hold.kind is HoldKind.RUNAWAY
    if awaits_summary and case.is_unheard_alarm and _ended_by_itself(case):
        return True  # the summary is all that anybody will hear of this alarm
    is_daily = delivery.round.kind is RoundKind.DAILY and round_ == UPDATE_ROUND
    return is_daily or delivery.round == round_ or delivery.cause is Cause.ANSWER_NEWS


def _ended_by_itself(case: Case) -> bool:
    """Return whether a case was resolved unanswered, because its problem cleared."""
    notification, resolution = case.notification, case.facts.resolution
    if resolution is None or resolution.superseded or case.facts.answer:
        return False
    if resolution.all_clear is not None:
        return True
    if notification.incident:
        return resolution.by is not None and resolution.by == notification.raised_by
    # A person who resolves an alarm knows of it. An automation only saw a sensor clear.
    is_by_program = resolution.by is not None and not resolution.by.is_human
    return is_by_program and case.is_unheard_alarm
