"""Who may answer, snooze or clear a notification, and what that does."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..home.questions import Home
from ..model.case import Case
from ..model.decisions import Read
from ..model.delivery import MADE, PENDING, DeliveryState, party_of
from ..model.errors import Cause, Refusal
from ..model.facts import Answered
from ..model.notification import Notification
from ..model.policy import Person, Reach
from ..model.preferences import Snooze
from ..routing.admission import Gates
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger
from ..state.memory import PREFERENCES


@dataclass(frozen=True, slots=True, kw_only=True)
class Answerer:
    """Who answers, and by which way: push, link, sms, panel, action or mqtt."""

    way: str
    # Anything that a person is known by.
    person: str | None = None
    # The shared channel whose link or button was used.
    channel: str | None = None
    # An admin or an automation, who need not have been addressed.
    trusted: bool = False
    # What to call someone who is no person, such as an admin user.
    name: str | None = None


@dataclass(frozen=True, slots=True)
class Verdict:
    """Whether an answer was the first; the case's standing says whose was."""

    first: bool
    case: Case


class Answering:
    """The first answer wins; a late one changes nothing."""

    def __init__(
        self, home: Home, ledger: Ledger, gates: Gates, dispatcher: Dispatcher
    ) -> None:
        """Keep what an answer changes."""
        self._home = home
        self._ledger = ledger
        self._gates = gates
        self._dispatcher = dispatcher

    def person(self, name: str) -> Person:
        """Return the one person known by a name."""
        people = self._home.roster.named(name)
        if len(people) != 1:
            raise Refusal(Cause.NO_SUCH_PERSON)
        return people[0]

    def answer(
        self, cases: Sequence[Case], answerer: Answerer, choice: str | None, now: float
    ) -> Verdict:
        """Answer those of some cases, oldest first, that are open to the answerer."""
        person = self.person(answerer.person) if answerer.person else None
        party = party_of(person.key if person else None, answerer.channel)
        if not (answerer.trusted or (person and person.admin)):
            cases = [case for case in cases if party in case.parties]
        if not cases:
            raise Refusal(Cause.NOT_ADDRESSED)
        if not (unanswered := [case for case in cases if case.standing.open]):
            return Verdict(first=False, case=cases[-1])
        choices = [_choice_id(case.notification, choice) for case in unanswered]
        if choice is not None and not any(choices):
            known = ", ".join(each.id for each in unanswered[-1].notification.answers)
            raise Refusal(Cause.NO_SUCH_ANSWER, answers=known or "none")
        name = person.name if person else answerer.channel or answerer.name
        for case, choice_id in zip(unanswered, choices, strict=True):
            fact = Answered(
                uid=case.uid,
                at=now,
                by=person.key if person else answerer.channel,
                by_channel=person is None and answerer.channel is not None,
                name=name or "an automation",
                way=answerer.way,
                choice=choice_id,
            )
            self._ledger.record(case, fact)
            if person:
                self._ledger.decide(Read(person.key, case.uid))
        return Verdict(first=True, case=unanswered[-1])

    def snooze(
        self, cases: Sequence[Case], name: str, until: float, now: float
    ) -> None:
        """Pause a notification and its like for one person, and bring it back after."""
        person = self.person(name)
        if not (cases := [case for case in cases if person.key in case.parties]):
            raise Refusal(Cause.NOT_ADDRESSED)
        latest = cases[-1].notification
        preferences = self._gates.preferences(person.key)
        others = [
            snooze
            for snooze in preferences.snoozes
            if snooze.until > now and not snooze.covers(latest)
        ]
        snooze = Snooze(
            uid=latest.uid, thread=latest.thread, source=latest.source, until=until
        )
        self._ledger.memory.put(
            PREFERENCES, person.key, replace(preferences, snoozes=(*others, snooze))
        )
        for case in cases:
            if case.standing.open and not case.parties[person.key]:
                self._bring_back(case, person, now)

    def _bring_back(self, case: Case, person: Person, now: float) -> None:
        latest = {
            each.destination: each
            for each in case.messages()
            if each.person == person.key and each.state in PENDING | MADE
        }
        # On their phones if they have any, rather than by another mail or SMS.
        has_app = any(each.reach == Reach.APP for each in latest.values())
        for each in latest.values():
            hold = self._gates.pause(person, case.notification, each.priority, now)
            if hold is None or each.state is DeliveryState.HELD:
                continue
            if each.state is DeliveryState.WAITING and not (
                each.carrier or self._dispatcher.lanes.in_flight(each.key)
            ):
                self._dispatcher.put(case, each.held(hold, now))
            elif each.reach == Reach.APP or not has_app:
                round_ = f"snooze:{int(hold.until)}"
                again = each.again(len(case.deliveries), round_, hold, now)
                self._dispatcher.put(case, again)


def _choice_id(notification: Notification, written: str | None) -> str | None:
    """Return the id of the answer that is written by id or title, in any case."""
    if written is None:
        return None
    answers, word = notification.answers, written.casefold()
    found = [each for each in answers if each.id == written] or [
        each for each in answers if word in (each.id.casefold(), each.title.casefold())
    ]
    return found[0].id if found else None
