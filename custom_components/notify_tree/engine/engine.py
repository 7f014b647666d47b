"""The engine: give it an event and the time, then take its decisions."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from math import inf
from typing import Any, Final

from .cluster.membership import Membership
from .cluster.shared_reports import Alias
from .cluster.site import Site, silences
from .cluster.standby import take_over
from .decider import Decider
from .followup.answering import Answerer, AnswerResult
from .home.interfaces import Evaluator, Home
from .model.bulletin import Profile
from .model.case import Case
from .model.decisions import Decision, JournalEntry, Read
from .model.delivery import Delivery, DeliveryKey
from .model.facts import Resolved, State
from .model.holiday import Holiday
from .model.notification import SYSTEM, Actor, Priority, Request, Text
from .model.outcome import Acknowledged, Outcome, Receipt
from .model.policy import ADMINS
from .model.preferences import Preferences
from .model.refusals import Refusal, RefusalCode
from .model.silence import LONGEST_SILENCE, EndedSilence, Silence
from .routing.drafter import Drafter
from .routing.rules import Ruling
from .sending.queue_overflow import make_room
from .state.runtime_settings import (
    ENDED_SILENCES,
    HOLIDAY,
    PREFERENCES,
    RULES_OFF,
    SILENCES,
)
from .wiring import Parts

# How many unrelated live cases `copy_for` copies. Cases with the request's id or thread
# are always copied.
_MOST_COPIED: Final = 200


@dataclass(frozen=True, slots=True)
class Stored:
    """What the journal gives the engine at start."""

    cases: Sequence[Case] = ()
    shelves: dict[str, dict[str, Any]] = field(default_factory=dict)
    last_uid: str = ""
    # The live cases whose plans were damaged.
    unplanned: Sequence[str] = ()


class Engine:
    """Each method notes an event; `decide` works out all that follows from them."""

    def __init__(
        self, home: Home, evaluator: Evaluator, stored: Stored, salt: int, now: float
    ) -> None:
        """Assemble the stages. Overdue rounds wait until `resume`."""
        drafter = Drafter(home, salt, stored.last_uid)
        self._parts = Parts(home, evaluator, drafter, stored.shelves, now)
        self._decider = Decider(self._parts, now)
        self.view = self._parts.view
        self._unplanned = stored.unplanned
        self.recall(stored.cases)

    def recall(self, cases: Iterable[Case]) -> None:
        """Load stored cases, oldest first. A case that is abridged gets its text back."""
        for case in cases:
            if loaded := self._parts.ledger.cases.get(case.uid):
                if loaded.abridged_from is not None and case.abridged_from is None:
                    loaded.refill(case.notification)
                    self._parts.ledger.touch(loaded)
            else:
                self._parts.ledger.add(case)
                for delivery in case.deliveries:
                    self._parts.dispatcher.index(case, None, delivery)

    def resume(self) -> None:
        """Let the steps, reminders and digests run that fell due while we were down."""
        self._decider.resumed = True
        self._parts.escalator.deferred_before = -inf
        for case in self._parts.ledger.live_cases():
            if case.uid in self._unplanned:
                self._parts.intake.plan_again(case)
            if (
                case.plan.escalations
                or case.plan.remind_at
                or case.notification.conduct
            ):
                self._parts.ledger.touch(case)

    def join(self, profile: Profile, alias: Alias, now: float) -> Site:
        """Become a site of a cluster, and return what takes the others' bulletins."""
        self._parts.drafter.site = profile.site
        self._parts.cluster = site = Site(
            profile,
            alias,
            home=self._parts.home,
            ledger=self._parts.ledger,
            dispatcher=self._parts.dispatcher,
            drafter=self._parts.drafter,
            intake=self._parts.intake,
            now=now,
        )
        return site

    def leave(self, now: float) -> None:
        """Work alone, and so send what was left to other sites."""
        self._parts.drafter.site = None
        self._parts.cluster = Membership()
        for case in self._parts.ledger.live_cases():
            for delivery in [each for each in case.deliveries if each.standby]:
                take_over(self._parts.dispatcher, case, delivery, now)
        self.resolve(
            [case.uid for case in silences(self._parts.ledger).values()],
            None,
            now,
            SYSTEM,
        )

    def raise_(self, request: Request, now: float) -> Case:
        """Raise a notification, and return its case, or the case that it repeats."""
        return self.take(self.rule_on(request, now), now)

    def rule_on(self, request: Request, now: float) -> Ruling:
        """Apply the rules to a request, without raising it yet."""
        self._decider.follow_home(now)
        drafter, intake = self._parts.drafter, self._parts.intake
        draft = drafter.draft(request, now)
        ruling = intake.rule_on(draft, request.ack)
        # Only now is it known whether a rule makes it an alarm, which rings regardless.
        if ruling.notification.priority is Priority.CRITICAL:
            return ruling
        if draft.source_problem:
            drafter.refuse_if_ambiguous(request)
        if request.has_unclear_audience and not request.to:
            return intake.rule_on(replace(draft, to=ADMINS.names), request.ack)
        return ruling

    def take(self, ruling: Ruling, now: float) -> Case:
        """Raise the result of `rule_on`, and return its case or the case that it repeats."""
        notification = ruling.notification
        make_room(self._parts.ledger, self._parts.dispatcher, notification, now)
        if notification.conduct and notification.thread:
            return self._parts.problems.begin(ruling, now)
        if original := self._parts.intake.original_of(ruling, now):
            self._parts.intake.repeat(original, ruling, now)
            return original
        return self._parts.intake.open(ruling, now)

    def copy_of_settings(self, now: float) -> Engine:
        """Return an engine with the preferences, holiday and rule switches, but no cases."""
        parts, view = self._parts, self.view
        shelves = {
            name: dict(view.shelf(name)) for name in (HOLIDAY, PREFERENCES, RULES_OFF)
        }
        return Engine(parts.home, parts.evaluator, Stored([], shelves), 0, now)

    def copy_for(self, request: Request, now: float) -> Engine:
        """Return a scratch engine, outside any cluster, in which to preview a request."""
        ledger = self._parts.ledger
        others = islice((c for c in ledger.cases.values() if c.live), _MOST_COPIED)
        # Leave out other cases' reminders, which never end and would use up the
        # preview's turns.
        cases = {case.uid: case.copy(reminding=False) for case in others}
        for case in (
            *ledger.with_id(request.id or ""),
            *ledger.in_thread(request.thread or ""),
        ):
            cases[case.uid] = case.copy(reminding=True)
        stored = Stored(
            [cases[uid] for uid in sorted(cases)],
            ledger.memory.copy(),
            max(cases, default=""),
        )
        copy = Engine(self._parts.home, self._parts.evaluator, stored, 0, now)
        copy._parts.ledger.refusals = dict(ledger.refusals)
        copy.resume()
        return copy

    def finish(self, key: DeliveryKey, outcome: Outcome, now: float) -> None:
        """Take the outcome of an attempt."""
        self._parts.dispatcher.finish(key, outcome, now)

    def take_receipt(self, delivery: Delivery, receipt: Receipt, now: float) -> None:
        """Take a provider's receipt. One that says "acknowledged" may answer the case."""
        receipts = self._parts.receipts
        if isinstance(receipt, Acknowledged) and receipts.answers(delivery):
            answerer = Answerer(
                way=receipt.way, person=delivery.person, listing_id=delivery.listing_id
            )
            with suppress(Refusal):
                self.answer([delivery.uid], answerer, None, now)
        receipts.take(delivery, receipt, now)

    def answer(
        self, uids: Collection[str], answerer: Answerer, choice: str | None, now: float
    ) -> AnswerResult:
        """Acknowledge notifications, perhaps with one of their answers."""
        return self._parts.answering.answer(self._cases(uids), answerer, choice, now)

    def resolve(
        self,
        uids: Collection[str],
        all_clear: Text | None,
        now: float,
        by: Actor | None = None,
    ) -> None:
        """Resolve notifications, with an optional all-clear."""
        for case in self._cases(uids):
            if case.facts.resolution is None:
                self._parts.problems.end(
                    case, Resolved(uid=case.uid, at=now, all_clear=all_clear, by=by)
                )

    def remind(self, uid: str, text: Text, now: float) -> None:
        """Send a reminder because the raiser repeated an incident, if it is still open."""
        if (case := self._parts.ledger.cases[uid]).state is State.OPEN:
            self._parts.escalator.remind(case, text, now)

    def note_reading(self, uid: str, now: float, *, is_wrong: bool | None) -> None:
        """Note that an incident's entity has lost its data (None), or reports again."""
        if case := self._parts.ledger.cases.get(uid):
            self._parts.problems.note_reading(case, now, is_wrong=is_wrong)

    def snooze(
        self, uids: Collection[str], person: str, duration: float, now: float
    ) -> None:
        """Snooze notifications for one person. `Snooze.covers` says what else that holds."""
        self._parts.answering.snooze(self._cases(uids), person, now + duration, now)
        self._decider.readmit(now, self._parts.answering.person(person).key)

    def clear(
        self, uids: Collection[str], command: Request, by: Answerer, now: float
    ) -> None:
        """Clear a thread for a command's recipients, and send their phones the command."""
        cases = [case for case in self._cases(uids) if case.facts.resolution is None]
        if self._parts.clearing.clear(cases, command, by, now):
            self.raise_(command, now)

    def retry(self, uids: Collection[str], channel: str | None, now: float) -> int:
        """Retry waiting deliveries now, requeue failed ones, and count those requeued."""
        return self._parts.resender.retry(self._cases(uids), channel, now)

    def mark_read(self, person: str, uids: Iterable[str]) -> None:
        """Mark some of a person's notifications read."""
        for uid in uids:
            self._parts.ledger.decide(Read(person, uid))

    def set_preferences(
        self, person: str, preferences: Preferences, now: float
    ) -> None:
        """Change a person's own settings."""
        self._parts.ledger.memory.put(PREFERENCES, person, preferences)
        self._decider.readmit(now, person)

    def switch_rule(self, rule: str, *, on: bool) -> None:
        """Turn a rule's switch on or off."""
        self._parts.ledger.memory.put(RULES_OFF, rule, None if on else True)
        for case in self._parts.ledger.watched.values():
            self._parts.ledger.touch(case)

    def silence(self, silence: Silence, now: float) -> None:
        """Hold a place or a type for everybody."""
        self._parts.ledger.memory.put(SILENCES, silence.id, silence)
        self.reconsider(now)

    def set_holiday(self, holiday: Holiday | None, now: float) -> None:
        """Start a holiday, in place of any other, or with None end it."""
        self._parts.ledger.memory.put(HOLIDAY, HOLIDAY, holiday)
        self.reconsider(now)

    def unsilence(self, id_: str | None, now: float, by: str | None = None) -> None:
        """End a silence, or with no id all of them."""
        if id_ is not None and id_ not in self._parts.ledger.memory.shelf(SILENCES):
            raise Refusal(RefusalCode.NO_SUCH_SILENCE)
        for each in self.view.silences(now):
            if by and id_ in (None, each.id):
                ended = EndedSilence(each, now, by)
                self._parts.ledger.memory.put(ENDED_SILENCES, each.id, ended)
        self._parts.ledger.memory.forget(SILENCES, lambda each: id_ in (None, each.id))
        self.reconsider(now)

    def readmit(self, now: float) -> None:
        """Check pending deliveries against the gates again, as when someone comes home."""
        self._decider.readmit(now)

    def entries(self) -> Iterator[Iterator[JournalEntry]]:
        """Return all that is in memory for a new journal, a case at a time."""
        return self._parts.ledger.entries()

    def reconsider(self, now: float) -> None:
        """Check all pending deliveries against the current people, channels and rules."""
        self._decider.reconsider(now)

    def reconfigure(self, changed_channels: Iterable[str], now: float) -> None:
        """Apply new settings, and retry at once on the channels that have changed."""
        self.reconsider(now)
        for channel in changed_channels:
            self.retry((), channel, now)

    def tidy(self, now: float) -> None:
        """Forget expired throttle counts, spending, silences and ended problems."""
        self._parts.admission.throttles.prune(now)
        self._parts.admission.budgets.prune(now)
        self._parts.ledger.memory.forget(SILENCES, lambda each: each.until <= now)
        self._parts.ledger.memory.forget(
            ENDED_SILENCES, lambda each: each.at <= now - LONGEST_SILENCE
        )
        self._parts.problems.prune(now)

    def decide(self, now: float, *, brief: bool = False) -> list[Decision]:
        """Return what follows from the events so far and from the time.

        Long work is done a slice a call, and not at all in a `brief` call.
        """
        return self._decider.decide(now, brief=brief)

    @property
    def is_busy(self) -> bool:
        """Return whether long work is left for further calls of `decide`."""
        return self._decider.is_busy

    @property
    def next_wake(self) -> float | None:
        """Return when `decide` must next be called, if no event comes first."""
        return self._decider.next_wake

    def _cases(self, uids: Iterable[str]) -> list[Case]:
        return [self._parts.ledger.cases[uid] for uid in sorted(uids)]
