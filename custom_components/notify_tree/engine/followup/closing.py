"""What follows an answer or a resolution: nothing more is sent, and phones are told."""

from ..home.questions import Home
from ..model.case import Case
from ..model.delivery import (
    ALL_CLEAR_ROUND,
    MADE,
    PENDING,
    UPDATE_ROUND,
    Delivery,
    DeliveryState,
    Purpose,
)
from ..model.facts import Answered
from ..model.notification import Notification, Priority, Text
from ..model.reasons import Why
from ..routing.admission import Gates
from ..sending.dispatch import Dispatcher


def answer_sentence(notification: Notification, answer: Answered) -> str:
    """Return who answered, and what."""
    for choice in notification.answers:
        if choice.id == answer.choice:
            return f"{answer.name} answered: {choice.title}"
    return f"Acknowledged by {answer.name}"


class Closer:
    """Works from the state alone, so it also catches a message that was in flight."""

    def __init__(self, home: Home, gates: Gates, dispatcher: Dispatcher) -> None:
        """Keep what closing changes."""
        self._home = home
        self._gates = gates
        self._dispatcher = dispatcher

    def close(self, case: Case, now: float) -> None:
        """Stop what is pending, and follow up what was sent."""
        answer, resolution = case.standing.answer, case.standing.resolution
        if resolution:
            round_, reason = ALL_CLEAR_ROUND, Why.RESOLVED()
        elif answer:
            round_, reason = UPDATE_ROUND, Why.ANSWERED(name=answer.name)
        else:
            return
        followed = set()
        told: dict[str | None, Delivery] = {}
        for delivery in list(case.deliveries):
            if delivery.round == round_:
                followed.add(delivery.destination)
            elif delivery.state in PENDING:
                self._dispatcher.withdraw(case, delivery, reason, now)
            elif delivery.state in MADE and delivery.purpose is Purpose.MESSAGE:
                told[delivery.destination] = delivery
        for destination, delivery in told.items():
            if destination in followed:
                continue
            if resolution and resolution.all_clear:
                self._all_clear(case, delivery, resolution.all_clear, now)
            elif self._can_update(case, delivery):
                self._update(case, delivery, round_, now)

    def _can_update(self, case: Case, told: Delivery) -> bool:
        """Return whether the destination still shows this very notification."""
        channel = self._home.roster.channels.get(told.channel or "")
        return (
            channel is not None
            and channel.updatable
            and told.carrier is None
            and not case.parties.get(told.party)
        )

    def _update(self, case: Case, told: Delivery, round_: str, now: float) -> None:
        notification, answer = case.notification, case.standing.answer
        if answer is None or round_ != UPDATE_ROUND or answer.by == told.party:
            update = _follow_up(case, told, round_, now, Purpose.CLEAR)
        else:
            words = told.text or Text(notification.title, notification.message)
            lines = (f"✓ {answer_sentence(notification, answer)}", words.message)
            text = Text(words.title, "\n".join(filter(None, lines)))
            update = _follow_up(case, told, round_, now, Purpose.UPDATE, text)
        self._dispatcher.put(case, update)

    def _all_clear(self, case: Case, told: Delivery, text: Text, now: float) -> None:
        message = _follow_up(case, told, ALL_CLEAR_ROUND, now, Purpose.MESSAGE, text)
        person = self._home.roster.people.get(told.person or "")
        # Whoever was woken is told at once that it is over.
        if hold := self._gates.pause(person, case.notification, told.priority, now):
            message = message.held(hold, now)
        self._dispatcher.put(case, message)


def _follow_up(
    case: Case,
    told: Delivery,
    round_: str,
    now: float,
    purpose: Purpose,
    text: Text | None = None,
) -> Delivery:
    is_all_clear = purpose is Purpose.MESSAGE
    return Delivery(
        uid=case.uid,
        number=len(case.deliveries),
        round=round_,
        purpose=purpose,
        person=told.person,
        channel=told.channel,
        destination=told.destination,
        state=DeliveryState.WAITING,
        reason=Why.ALL_CLEAR() if is_all_clear else Why.UPDATE(),
        priority=min(told.priority, Priority.NORMAL) if is_all_clear else told.priority,
        created_at=now,
        updated_at=now,
        due_at=now,
        text=text,
    )
