"""Who may answer, snooze or clear a notification, and what that does."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Final

from ...phrases import say
from ..admission.candidate import Moment
from ..admission.table import Admission
from ..home.interfaces import Home
from ..model.case import Case
from ..model.decisions import Read
from ..model.delivery import PENDING, SENDING, Round, RoundKind, party_of
from ..model.facts import Answered, Referred
from ..model.holds import Ending, HoldKind
from ..model.notification import Notification
from ..model.policy import Person, Reach
from ..model.preferences import Snooze
from ..model.refusals import Refusal, RefusalCode
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger
from ..state.runtime_settings import PREFERENCES, REHEARSALS
from .late_help import LateHelp

# These ways of answering name a notification. The others press a message's button.
_BY_NAME: Final = frozenset({"action", "mqtt", "panel"})


@dataclass(frozen=True, slots=True, kw_only=True)
class Answerer:
    """Who answers, and by which way, such as push, link, sms, telegram or panel."""

    way: str
    # The person's key, or any other name that `Roster.named` accepts.
    person: str | None = None
    # The shared channel whose link or button was used.
    channel: str | None = None
    # An admin or an automation, who need not have been addressed.
    trusted: bool = False
    # What to call someone who is no person, such as an admin user.
    name: str | None = None
    # A login of `displays`, such as a wall tablet's.
    display: bool = False
    # In an inbox, the uid of the newest member that a group's entry showed.
    shown_up_to: str | None = None
    # For a button, link, code or key, the `Listing.id` of the message that it was in.
    listing_id: str = ""

    def may_answer(self, case: Case, party: str, choice: str | None = None) -> bool:
        """Return whether the answerer, as a party, may give a case an answer."""
        if self.trusted or party in case.parties:
            return True
        return self.display and choice is None and case.notification.incident


@dataclass(frozen=True, slots=True)
class AnswerResult:
    """Whether an answer was the first. If it was not, the case's facts say who was."""

    first: bool
    case: Case


@dataclass
class Answering:
    """The first answer wins. A late answer changes nothing, unless it calls for help."""

    home: Home
    ledger: Ledger
    admission: Admission
    dispatcher: Dispatcher
    late_help: LateHelp

    def person(self, name: str) -> Person:
        """Return the one person known by a name."""
        people = self.home.roster.named(name)
        if len(people) != 1:
            raise Refusal(RefusalCode.NO_SUCH_PERSON)
        return people[0]

    def answer(
        self, cases: Sequence[Case], answerer: Answerer, choice: str | None, now: float
    ) -> AnswerResult:
        """Record an answer on each case that the answerer may answer, oldest first."""
        person = self.person(answerer.person) if answerer.person else None
        party = party_of(person.key if person else None, answerer.channel)
        cases = self._with_shown(cases, answerer, party)
        if not all(map(_is_relay, cases)):
            cases = self._with_group_members(cases, _is_relay)
        if not (person and person.admin):
            cases = [case for case in cases if answerer.may_answer(case, party, choice)]
        if not cases:
            raise Refusal(RefusalCode.NOT_ADDRESSED)
        if not (unanswered := [case for case in cases if _accepts_answer(case, party)]):
            is_heard = person and self._call_for_help(
                cases[-1], person, answerer, choice, now
            )
            return AnswerResult(first=bool(is_heard), case=cases[-1])
        choices = [_choice_id(case.notification, choice) for case in unanswered]
        if choice is not None and not any(choices):
            valid_ids = ", ".join(
                each.id for each in unanswered[-1].notification.answers
            )
            raise Refusal(RefusalCode.NO_SUCH_ANSWER, answers=valid_ids or "none")
        escalates = any(
            each.escalate and each.id in choices
            for each in unanswered[-1].notification.answers
        )
        name = person.name if person else answerer.name or answerer.channel
        by, newest = person.key if person else answerer.channel, unanswered[-1]
        if escalates and any(each.by == by for each in newest.facts.referrals):
            return AnswerResult(first=False, case=newest)
        for case, choice_id in zip(unanswered, choices, strict=True):
            fact = (Referred if escalates else Answered)(
                uid=case.uid,
                at=now,
                by=by,
                by_channel=person is None and answerer.channel is not None,
                name=name or say("actor.automation"),
                way=answerer.way,
                choice=choice_id,
            )
            self.ledger.record(case, fact)
            if person:
                self.ledger.decide(Read(person.key, case.uid))
            if case.notification.rehearsal and person and person.key in case.parties:
                priority = case.notification.priority.word
                proof = {
                    "at": now + self.home.clock_offset,
                    "way": answerer.way,
                    "priority": priority,
                }
                self.ledger.memory.put(REHEARSALS, person.key, proof)
        if not escalates:
            self._remind_of_repeats(unanswered, party, now)
        return AnswerResult(first=True, case=unanswered[-1])

    def _call_for_help(
        self,
        case: Case,
        person: Person,
        answerer: Answerer,
        choice: str | None,
        now: float,
    ) -> bool:
        """Take a late answer if it escalates, and return whether it was taken."""
        choice_id = _choice_id(case.notification, choice)
        answers = case.notification.answers
        escalates = any(each.escalate and each.id == choice_id for each in answers)
        if not (escalates and self.late_help.is_owed(case, person)):
            return False
        fact = Referred(
            uid=case.uid,
            at=now,
            by=person.key,
            name=person.name,
            way=answerer.way,
            choice=choice_id,
        )
        self.ledger.record(case, fact)
        self.late_help.call(case, fact, now)
        return True

    def _remind_of_repeats(
        self, answered: Sequence[Case], party: str, now: float
    ) -> None:
        """Bring forward the reminders of group members that the party was never shown.

        A member's message is skipped if its group has just rung. Answering that ring
        does not answer the member, so the party must be asked about it.
        """

        def was_passed_over(member: Case) -> bool:
            return (
                member.needs(party)
                and not member.has_reached(party)
                and any(
                    each.party == party and each.ending is Ending.GROUPED
                    for each in member.deliveries
                )
            )

        for each in self._with_group_members(answered, was_passed_over):
            if each.facts.open and each.plan.remind_at:
                self.ledger.replan(each, remind_at=now)

    def _with_shown(
        self, cases: Sequence[Case], answerer: Answerer, party: str
    ) -> list[Case]:
        """Add the members of the cases' groups that the answerer's screen or message showed."""
        if newest := answerer.shown_up_to:
            return self._with_group_members(
                cases,
                lambda each: each.uid <= newest and each.parties.get(party) is False,
            )
        if answerer.way in _BY_NAME:
            # We do not know what the person saw, so answer every member sent to them.
            return self._with_group_members(cases, lambda each: each.has_reached(party))
        if answerer.way == "card":
            return list(cases)  # the card names each member that it showed
        shown = {uid for c in cases for uid in c.listed_under(answerer.listing_id)}
        return self._with_group_members(cases, lambda each: each.uid in shown)

    def _with_group_members(
        self, cases: Sequence[Case], is_meant: Callable[[Case], bool]
    ) -> list[Case]:
        """Return the cases, plus the other members of their groups that pass a test."""
        found = {case.uid: case for case in cases}
        for uid in {c.notification.group.uid for c in cases if c.notification.group}:
            found |= {
                each.uid: each
                for each in self.ledger.groups.members(uid)
                if is_meant(each)
            }
        return [found[uid] for uid in sorted(found)]

    def snooze(
        self, cases: Sequence[Case], name: str, until: float, now: float
    ) -> None:
        """Snooze notifications for one person, and send them again when the snooze ends."""
        person = self.person(name)
        if not (cases := [case for case in cases if person.key in case.parties]):
            raise Refusal(RefusalCode.NOT_ADDRESSED)
        latest, membership = cases[-1].notification, cases[-1].notification.group
        cases = self._with_group_members(
            cases, lambda each: each.parties.get(person.key) is False
        )
        told = (d for case in cases for d in case.messages() if d.person == person.key)
        priority = max((each.priority for each in told), default=latest.priority)
        preferences = self.admission.settings.preferences(person.key)
        others = [
            snooze
            for snooze in preferences.snoozes
            if snooze.until > now and not snooze.covers(latest, priority)
        ]
        snooze = Snooze(
            uid=latest.uid,
            thread=latest.thread,
            source=latest.source,
            until=until,
            type=latest.type,
            priority=priority,
            group=membership.uid if membership else None,
        )
        self.ledger.memory.put(
            PREFERENCES, person.key, replace(preferences, snoozes=(*others, snooze))
        )
        for case in cases:
            if case.facts.open and not case.parties[person.key]:
                self._resend_after_snooze(case, person, now)

    def _resend_after_snooze(self, case: Case, person: Person, now: float) -> None:
        latest = {
            each.destination: each
            for each in case.messages()
            if each.person == person.key and (each.state in PENDING or each.has_told)
        }
        # Send it again by push if the person had one, rather than by another mail or
        # SMS.
        has_app = any(each.reach == Reach.APP for each in latest.values())
        for each in latest.values():
            candidate = self.admission.candidate(case, each)
            pause = self.admission.admit(candidate, Moment.AGAIN, now)
            if (
                not (pause and pause.hold and pause.hold.kind is HoldKind.SNOOZE)
                or each.hold
            ):
                continue
            if each.state in SENDING and not self.dispatcher.lanes.in_flight(each.key):
                self.dispatcher.put(case, each.stopped(pause, now))
            elif each.reach == Reach.APP or not has_app:
                round_ = Round(RoundKind.SNOOZE, int(pause.hold.until or now))
                again = each.again(case.next_number, round_, now)
                self.dispatcher.put(case, again.stopped(pause, now))


def _is_relay(case: Case) -> bool:
    return bool(case.notification.conduct and case.notification.conduct.is_relay)


def _accepts_answer(case: Case, party: str) -> bool:
    """Return whether a case accepts a party's answer.

    Once help has been called for in a check-in, the person who was asked can no longer
    close it. A helper must answer.
    """
    is_helped = case.notification.is_check_in and case.facts.referrals
    return case.facts.open and not (is_helped and case.has_asked(party))


def _choice_id(notification: Notification, written: str | None) -> str | None:
    """Return the id of the answer with a given id or title, ignoring letter case."""
    if written is None:
        return None
    answers, word = notification.answers, written.casefold()
    found = [each for each in answers if each.id == written] or [
        each for each in answers if word in (each.id.casefold(), each.title.casefold())
    ]
    return found[0].id if found else None
