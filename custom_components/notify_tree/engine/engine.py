"""The engine: give it an event and the time, then take its decisions."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from math import inf
from typing import Any, Final

from .cluster.sharing import Alias, is_shared
from .cluster.site import Site, silences
from .cluster.standby import take_over
from .followup.answering import Answerer, Answering, Verdict
from .followup.closing import Closer
from .followup.escalation import Escalator
from .followup.fallback import Rescuer
from .followup.resending import retry_failed
from .holding.release import Releaser
from .holding.summariser import Summariser
from .home.questions import Evaluator, Home
from .home.tree import lineage
from .model.bulletin import Profile
from .model.case import Case
from .model.decisions import Decision, Read
from .model.delivery import Delivery, DeliveryKey, DeliveryState, is_person
from .model.errors import Cause, Refusal
from .model.facts import Fact, Resolved
from .model.notification import Kind, Priority, Request, Text
from .model.outcome import Outcome
from .model.policy import Audience, Group
from .model.preferences import Preferences
from .routing.admission import RULES_OFF, Gates
from .routing.audience import Audiences
from .routing.intake import Drafter, Explanation, Intake
from .routing.rounds import Rounds
from .routing.router import Router
from .routing.rules import Rulebook
from .routing.threads import Threads
from .sending.dispatch import Dispatcher
from .state.holds import Holds
from .state.ledger import Ledger
from .state.memory import PREFERENCES
from .state.throttle import Throttles

MAX_WAITING: Final = 100_000
# A step back of the clock that is too large to be a correction of its drift.
_CLOCK_SET_BACK: Final = 5.0


@dataclass(frozen=True, slots=True)
class Stored:
    """What the journal gives the engine at start."""

    cases: Sequence[Case] = ()
    shelves: dict[str, dict[str, Any]] = field(default_factory=dict)
    last_uid: str = ""


class Engine:
    """Each method notes an event; `decide` works out all that follows from them."""

    def __init__(
        self, home: Home, evaluator: Evaluator, stored: Stored, salt: int, now: float
    ) -> None:
        """Assemble the stages. Overdue rounds wait until `resume`."""
        self._home = home
        self._now = now
        self.ledger = ledger = Ledger(stored.shelves)
        self.memory = ledger.memory
        self._throttles = Throttles(ledger.memory)
        self.gates = gates = Gates(home, ledger.memory, self._throttles)
        self.holds = Holds(gates)
        self.dispatcher = dispatcher = Dispatcher(home, ledger, self.holds.note)
        self._drafter = Drafter(home, salt, stored.last_uid)
        self._audiences = Audiences(home, evaluator, ledger.is_pending)
        router = Router(home, self._audiences, gates, self.holds.digest_hold)
        self._threads = Threads(ledger, dispatcher)
        rounds = Rounds(evaluator, dispatcher, self._throttles, self._threads)
        self._intake = Intake(
            ledger=ledger,
            gates=gates,
            rulebook=Rulebook(home, evaluator, gates.is_off),
            router=router,
            threads=self._threads,
            rounds=rounds,
        )
        self._summariser = Summariser(
            home=home,
            evaluator=evaluator,
            ledger=ledger,
            dispatcher=dispatcher,
            draft=self._drafter.draft,
        )
        self._releaser = Releaser(
            home=home,
            ledger=ledger,
            gates=gates,
            holds=self.holds,
            dispatcher=dispatcher,
            rounds=rounds,
            summariser=self._summariser,
        )
        self._rescuer = Rescuer(
            home=home,
            ledger=ledger,
            gates=gates,
            router=router,
            dispatcher=dispatcher,
            rounds=rounds,
            started_at=now,
        )
        self._escalator = Escalator(ledger, router, rounds, self._rescuer)
        self._closer = Closer(home, gates, dispatcher)
        self._answering = Answering(home, ledger, gates, dispatcher)
        self._escalator.deferred_before = now
        self._resumed = False
        self._site: Site | None = None
        self.recall(stored.cases)

    def recall(self, cases: Iterable[Case]) -> None:
        """Take stored cases back into memory, oldest first."""
        for case in cases:
            if case.uid not in self.ledger.cases:
                self.ledger.add(case)
                for delivery in case.deliveries:
                    self.dispatcher.index(case, None, delivery)

    def resume(self) -> None:
        """Let the steps, reminders and digests run that fell due while we were down."""
        self._resumed = True
        self._escalator.deferred_before = -inf
        for case in self.ledger.live_cases():
            if case.plan.escalations or case.plan.remind_at:
                self.ledger.touch(case)

    def join(self, profile: Profile, alias: Alias, now: float) -> Site:
        """Become a site of a cluster, and return what takes the others' bulletins."""
        self._site = Site(
            profile,
            alias,
            home=self._home,
            ledger=self.ledger,
            dispatcher=self.dispatcher,
            drafter=self._drafter,
            intake=self._intake,
            now=now,
        )
        return self._site

    def leave(self, now: float) -> None:
        """Work alone, and so send what was left to other sites."""
        self._site = None
        for case in self.ledger.live_cases():
            held = (d for d in case.deliveries if d.state is DeliveryState.HELD)
            self._take_over(case, [each for each in held if each.resume], now)
        self.resolve([case.uid for case in silences(self.ledger).values()], None, now)

    @property
    def queue_length(self) -> int:
        """Return how many deliveries wait or are held."""
        return len(self.dispatcher.lanes) + len(self.holds)

    def raise_(self, request: Request, now: float) -> Case:
        """Raise a notification, and return its case, or the one that it repeats."""
        ruling = self._intake.rule_on(self._drafter.draft(request, now), request.ack)
        notification = ruling.notification
        if (
            notification.priority is not Priority.CRITICAL
            and self.queue_length >= MAX_WAITING
        ):
            raise Refusal(Cause.QUEUE_FULL, limit=f"{MAX_WAITING:,}")
        if original := self._intake.original_of(ruling, now):
            self._intake.repeat(original, ruling, now)
            return original
        return self._intake.open(ruling, now)

    def explain(self, request: Request, now: float) -> Explanation:
        """Say what raising a request would do."""
        ruling = self._intake.rule_on(self._drafter.draft(request, now), request.ack)
        return self._intake.explain(ruling, now)

    def finish(self, key: DeliveryKey, outcome: Outcome, now: float) -> None:
        """Take the outcome of an attempt."""
        self.dispatcher.finish(key, outcome, now)

    def answer(
        self, uids: Collection[str], answerer: Answerer, choice: str | None, now: float
    ) -> Verdict:
        """Acknowledge notifications, perhaps with one of their answers."""
        return self._answering.answer(self._cases(uids), answerer, choice, now)

    def resolve(
        self, uids: Collection[str], all_clear: Text | None, now: float
    ) -> None:
        """End notifications."""
        for case in self._cases(uids):
            if case.standing.resolution is None:
                self.merge(Resolved(uid=case.uid, at=now, all_clear=all_clear))

    def merge(self, fact: Fact) -> None:
        """Add a fact about a notification that is in memory."""
        self.ledger.record(self.ledger.cases[fact.uid], fact)

    def snooze(
        self, uids: Collection[str], person: str, duration: float, now: float
    ) -> None:
        """Pause notifications and their like for one person."""
        self._answering.snooze(self._cases(uids), person, now + duration, now)
        self.reconsider(now)

    def clear(
        self, uids: Collection[str], command: Request, by: Answerer, now: float
    ) -> Case:
        """Take a thread away from a command's targets, and send it to their phones."""
        cases = [case for case in self._cases(uids) if case.standing.resolution is None]
        for case in () if by.trusted else cases:
            if case.notification.priority is Priority.CRITICAL:
                raise Refusal(Cause.CRITICAL_CLEAR)
            if case.unanswered and by.person not in case.parties:
                raise Refusal(Cause.NOT_ADDRESSED)
        draft = self._drafter.draft(command, now)
        people = self._audiences.resolve(
            Audience(command.to or (Group.EVERYONE,)),
            draft,
            lineage(self._home.tree, draft.source),
        ).people
        for case in cases:
            # The command clears the phones; resolving clears the shared channels.
            self._threads.clear(case, people, now)
            others = (
                p for p, gone in case.parties.items() if is_person(p) and not gone
            )
            if command.to is None or not any(others):
                self.merge(Resolved(uid=case.uid, at=now))
        return self.raise_(command, now)

    def retry(self, uids: Collection[str], channel: str | None, now: float) -> int:
        """Queue failed deliveries again, hurry waiting ones, and count the former."""
        return retry_failed(
            self.dispatcher, self._home.roster, self._cases(uids), channel, now
        )

    def mark_read(self, person: str, uids: Iterable[str] | None) -> None:
        """Mark some of a person's notifications read, or all."""
        for uid in [None] if uids is None else uids:
            self.ledger.decide(Read(person, uid))

    def set_preferences(
        self, person: str, preferences: Preferences, now: float
    ) -> None:
        """Change a person's own settings."""
        self.memory.put(PREFERENCES, person, preferences)
        self.reconsider(now)

    def switch_rule(self, rule: str, *, on: bool) -> None:
        """Turn a rule's switch on or off."""
        self.memory.put(RULES_OFF, rule, None if on else True)

    def reconsider(self, now: float) -> None:
        """Apply changed settings to what is held."""
        self._releaser.reconsider(now)

    def tidy(self, now: float) -> None:
        """Forget what has run out."""
        self._throttles.prune(now)

    def decide(self, now: float) -> list[Decision]:
        """Return all that follows from the events so far and from the time."""
        ledger = self.ledger
        if now < self._now - _CLOCK_SET_BACK:
            self._follow_clock_back(self._now - now)
        self._now = now
        if self._site:
            self._site.look_around(now)
        for uid in ledger.timers.take_due(now):
            if case := ledger.cases.get(uid):
                ledger.touch(case)
        # An answer must have stopped its items before a digest takes them.
        self._review_touched(now)
        if self._resumed:
            self._releaser.release_due(now)
        while True:
            self._review_touched(now)
            self.dispatcher.expire(now)
            if not ledger.touched:
                self.dispatcher.launch(now)
            if not ledger.touched:
                break
        bulletins = self._site.tell(ledger.decisions, now) if self._site else ()
        ledger.trim(now)
        decisions = [*ledger.decisions, *bulletins]
        ledger.decisions.clear()
        return decisions

    @property
    def next_wake(self) -> float | None:
        """Return when `decide` must next be called, if no event comes first."""
        times = (
            self.ledger.timers.next_at,
            self.dispatcher.lanes.timers.next_at,
            self.holds.timers.next_at if self._resumed else None,
            self._site.next_wake if self._site else None,
        )
        return min((at for at in times if at is not None), default=None)

    def _review_touched(self, now: float) -> None:
        """Run each changed case through the stages, until nothing more follows."""
        touched = self.ledger.touched
        while touched:
            cases = list(touched.values())
            touched.clear()
            for case in cases:
                self._closer.close(case, now)
                site = (
                    self._site if self._site and is_shared(case.notification) else None
                )
                if site:
                    self._take_over(case, site.standby.review(case, now), now)
                if case.standing.open:
                    self._rescuer.fall_back(case, now)
                if case.notification.kind is Kind.SUMMARY:
                    self._summariser.review(case, now)
                if not (site and case.notification.site in site.peers.awaited):
                    self._escalator.advance(case, now)
                if self._rescuer.reached_nobody(case, now) and not (
                    site and site.standby.covers(case, now)
                ):
                    self._rescuer.sound_alarm(case, now)
                if case.uid not in touched:
                    self.ledger.file(case, now)

    def _take_over(
        self, case: Case, deliveries: Iterable[Delivery], now: float
    ) -> None:
        for each in deliveries:
            self.dispatcher.put(
                case, take_over(self._home, self.gates, case, each, now)
            )

    def _follow_clock_back(self, by: float) -> None:
        """Keep retries, steps and reminders to the time that really passes."""
        self.dispatcher.lanes.hurry()
        for case in self.ledger.live_cases():
            plan = case.plan
            if plan.escalations or plan.remind_at:
                remind_at = plan.remind_at and plan.remind_at - by
                self.ledger.replan(case, clock=plan.clock - by, remind_at=remind_at)

    def _cases(self, uids: Iterable[str]) -> list[Case]:
        return [self.ledger.cases[uid] for uid in sorted(uids)]
