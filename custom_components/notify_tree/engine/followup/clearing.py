"""Handles `clear_notification`, with which a caller takes a tag's notification back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..home.interfaces import Home
from ..home.tree import lineage
from ..model.case import Case
from ..model.delivery import SENDING, Cause, Delivery, is_person
from ..model.facts import Resolved
from ..model.holds import MENDABLE
from ..model.notification import SYSTEM, Priority, Request
from ..model.policy import Audience, FixedAudience
from ..model.refusals import Refusal, RefusalCode
from ..routing.audience import Audiences
from ..routing.drafter import Drafter
from ..routing.threads import Threads
from ..state.ledger import Ledger
from .answering import Answerer


@dataclass
class Clearing:
    """Takes a thread from a command's recipients, and resolves what nobody has any more."""

    home: Home
    ledger: Ledger
    drafter: Drafter
    audiences: Audiences
    threads: Threads

    def clear(
        self, cases: Sequence[Case], command: Request, by: Answerer, now: float
    ) -> bool:
        """Clear some unresolved cases, and return whether the phones are to get the command.

        They are not while an alarm is to be told late, or the command would remove that
        message as soon as it arrived.
        """
        self._refuse_if_not_allowed(cases, command, by)
        people = self._recipients(command, now)
        # A person who clears an alarm knows of it. An automation only saw a sensor clear.
        is_by_program = not (command.raised_by or SYSTEM).is_human
        is_withheld = is_by_program and any(
            each.party in people
            for case in self.ledger.in_thread(command.thread or "")
            for each in _yet_to_tell(case)
        )
        for case in cases:
            is_unheard = is_by_program and case.is_unheard_alarm
            ends = command.to is None or not _is_kept_by_others(case, people)
            # The command clears the phones, and resolving clears whatever is left.
            if not (ends and (is_unheard or is_withheld)):
                self.threads.clear(case, people, now, is_told_late=is_unheard)
            if ends:
                fact = Resolved(uid=case.uid, at=now, by=command.raised_by)
                self.ledger.record(case, fact)
        return not is_withheld

    def _refuse_if_not_allowed(
        self, cases: Sequence[Case], command: Request, by: Answerer
    ) -> None:
        if any(
            case.notification.conduct and case.is_protected_from(command.raised_by)
            for case in self.threads.shown_under(command.thread or "")
        ):
            raise Refusal(RefusalCode.INCIDENT_CLEAR)
        for case in () if by.trusted else cases:
            if case.notification.priority is Priority.CRITICAL:
                raise Refusal(RefusalCode.CRITICAL_CLEAR)
            if case.unanswered and by.person not in case.parties:
                raise Refusal(RefusalCode.NOT_ADDRESSED)

    def _recipients(self, command: Request, now: float) -> Collection[str]:
        self.drafter.refuse_if_ambiguous(command)
        draft = self.drafter.draft(command, now)
        audience = Audience(command.to or (FixedAudience.EVERYONE,))
        scope = lineage(self.home.tree, draft.source)
        return self.audiences.resolve(audience, draft, scope).people


def _is_kept_by_others(case: Case, people: Collection[str]) -> bool:
    return any(
        is_person(party) and not gone and party not in people
        for party, gone in case.parties.items()
    )


def _yet_to_tell(case: Case) -> list[Delivery]:
    """Return the messages that still have to tell of an alarm, now or once it is over."""
    is_unheard = case.facts.open and case.is_unheard_alarm
    return [
        each
        for each in case.messages()
        if (is_unheard or each.cause is Cause.LATE)
        and (each.state in SENDING or each.ending in MENDABLE)
    ]
