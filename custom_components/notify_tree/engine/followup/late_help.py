"""Handles an answer such as "I need help" that comes after its question has closed."""

from dataclasses import dataclass, replace
from typing import Final

from ...phrases import joined
from ..model.case import Case
from ..model.facts import Referred
from ..model.message_text import answer_sentence
from ..model.notification import Actor, ActorKind, Priority, Request
from ..model.policy import ADMINS, Person
from ..routing.drafter import Drafter
from ..routing.intake import ALARM_REPEAT, Intake

LATE_HELP_TYPE: Final = "notify_tree.help"


@dataclass
class LateHelp:
    """Raises a late call for help as a new notification.

    Just reaching for the phone can close a check-in, since it is a sign of life. And
    someone can press "I am fine" by mistake.
    """

    drafter: Drafter
    intake: Intake

    @staticmethod
    def is_owed(case: Case, person: Person) -> bool:
        """Return whether a person's late call for help should still be acted on.

        It should if they were the one asked in a check-in, or if their own answer
        closed a notification that is not yet resolved. Each person can call once.
        """
        facts = case.facts
        if person.key not in case.parties or any(
            each.by == person.key for each in facts.referrals
        ):
            return False
        if case.notification.is_check_in:
            return case.has_asked(person.key)
        is_own_answer = facts.answer is not None and facts.answer.by == person.key
        return is_own_answer and facts.resolution is None

    def call(self, case: Case, fact: Referred, now: float) -> None:
        """Raise the answer as a new notification, to the first step and the admins."""
        asked = case.notification
        ruling = self.intake.rule_on(
            replace(asked, priority=asked.raised_priority), True
        )
        steps = [each.directive(1) for each in ruling.escalations]
        names = [name for step in steps for name in step.to.names]
        priority = Priority.CRITICAL if asked.is_check_in else case.priority
        sentence = answer_sentence(asked, fact)
        request = Request(
            type=LATE_HELP_TYPE,
            source=asked.source,
            title=asked.title,
            message=sentence
            if asked.is_check_in
            else joined("\n", (sentence, asked.message)),
            priority=priority,
            to=tuple(dict.fromkeys((*names, *ADMINS.names))),
            repeat=ALARM_REPEAT if priority is Priority.CRITICAL else (),
            raised_by=Actor(ActorKind.PERSON, fact.by, fact.name),
        )
        draft = self.drafter.draft(request, now)
        self.intake.open(self.intake.rule_on(draft, True), now)
