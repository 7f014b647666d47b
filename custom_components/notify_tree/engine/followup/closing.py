"""What follows an answer or a resolution: nothing more is sent, and phones are told."""

from dataclasses import dataclass

from ..admission.candidate import Moment
from ..home.questions import Home
from ..model.case import Case
from ..model.delivery import (
    ALL_CLEAR_ROUND,
    PENDING,
    UPDATE_ROUND,
    Cause,
    Delivery,
    Purpose,
    Round,
)
from ..model.holds import HoldKind, Objection
from ..model.notification import Priority
from ..model.reasons import Why
from ..sending.dispatch import Dispatcher


@dataclass
class Closer:
    """Works from the state alone, so it also catches a message that was in flight."""

    home: Home
    dispatcher: Dispatcher

    def review(self, case: Case, now: float) -> None:
        """Stop what is pending, and follow up what was sent."""
        if case.facts.resolution:
            round_, reason = ALL_CLEAR_ROUND, Why.RESOLVED()
        elif answer := case.facts.answer:
            round_, reason = UPDATE_ROUND, Why.ANSWERED(name=answer.name)
        else:
            return
        followed: set[str | None] = set()
        told: dict[str | None, Delivery] = {}
        for delivery in list(case.deliveries):
            if delivery.round == round_:
                followed |= {delivery.destination, delivery.moved_from}
            elif delivery.state in PENDING:
                self.dispatcher.withdraw(case, delivery, Objection(reason), now)
            elif delivery.has_told and delivery.purpose is Purpose.MESSAGE:
                told[delivery.destination] = delivery
        for destination, delivery in told.items():
            if destination not in followed and (
                follow_up := self._follow_up(case, delivery, round_, now)
            ):
                self.dispatcher.offer(
                    case, follow_up, now, Moment.CHOSEN, Moment.QUEUED
                )

    def _follow_up(
        self, case: Case, told: Delivery, round_: Round, now: float
    ) -> Delivery | None:
        answer, resolution = case.facts.answer, case.facts.resolution
        number = len(case.deliveries)
        if resolution and resolution.all_clear:
            return told.again(
                number,
                round_,
                now,
                cause=Cause.ALL_CLEAR,
                reason=Why.ALL_CLEAR(),
                priority=min(told.priority, Priority.NORMAL),
                text=resolution.all_clear,
                bundle=told.bundle if told.carrier else None,
            )
        channel = self.home.roster.channels.get(told.channel or "")
        # Only a destination that still shows this very notification can be updated.
        if not (channel and channel.updatable):
            return None
        in_group = told.bundle and told.bundle.kind is HoldKind.GROUP
        if (told.carrier and not in_group) or case.parties.get(told.party):
            return None
        is_news = answer and not resolution and answer.by != told.party
        cause = Cause.UPDATE if is_news else Cause.CLEAR
        return told.again(number, round_, now, cause=cause, reason=Why.UPDATE())
