"""Handles `clear_notification`, with which a caller takes a tag's notification back."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from ..home.interfaces import Home
from ..home.tree import lineage
from ..model.case import Case
from ..model.delivery import PENDING, SENDING, Cause, is_person
from ..model.facts import Resolved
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
        if not cases:
            return not (is_by_program and self._has_late_message(command.thread or ""))
        is_told_late = False
        for case in cases:
            ends = command.to is None or not _is_kept_by_others(case, people)
            if ends and is_by_program and case.is_unheard_alarm and _is_retried(case):
                is_told_late = True
            else:
                # The command clears the phones; resolving clears the shared channels.
                self.threads.clear(case, people, now)
            if ends:
                fact = Resolved(uid=case.uid, at=now, by=command.raised_by)
                self.ledger.record(case, fact)
        return not is_told_late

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

    def _has_late_message(self, thread: str) -> bool:
        return any(
            each.cause is Cause.LATE and each.state in PENDING
            for case in self.ledger.in_thread(thread)
            for each in case.deliveries
        )


def _is_kept_by_others(case: Case, people: Collection[str]) -> bool:
    return any(
        is_person(party) and not gone and party not in people
        for party, gone in case.parties.items()
    )


def _is_retried(case: Case) -> bool:
    return any(each.state in SENDING and each.tries.error for each in case.messages())
