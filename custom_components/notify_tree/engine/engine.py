"""The engine: give it an event and the time, then take its decisions."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from math import inf
from typing import Any, Final

from .admission.candidate import Moment
from .admission.table import Admission
from .cluster.membership import Membership
from .cluster.sharing import Alias
from .cluster.site import Site, silences
from .cluster.standby import take_over
from .followup.answering import Answerer, Answering, Verdict
from .followup.closing import Closer
from .followup.deferral import Deferral
from .followup.escalation import Escalator
from .followup.fallback import Fallback
from .followup.flapping import BEGINNINGS, Steadier
from .followup.lapsing import Lapser
from .followup.renaming import Renamer
from .followup.resending import Resender
from .followup.silent_alarm import SilentAlarm
from .holding.backlog import Backlog
from .holding.group_messages import GroupMessages
from .holding.release import Releaser
from .holding.summariser import Summariser
from .home.questions import Evaluator, Home
from .home.roster import Roster
from .home.tree import lineage
from .model.bulletin import Profile
from .model.case import Case
from .model.decisions import Decision, Fault, JournalEntry, Read
from .model.delivery import DeliveryKey, is_person
from .model.errors import Grounds, Refusal
from .model.facts import Resolved, State
from .model.holds import HoldKind
from .model.notification import HOUR, MINUTE, SYSTEM, Actor, Priority, Request, Text
from .model.outcome import Failure, Outcome
from .model.policy import Audience, FixedAudience
from .model.preferences import Preferences
from .model.silence import Silence
from .routing.audience import Audiences
from .routing.drafter import Drafter
from .routing.grouping import Joiner
from .routing.intake import Intake, Ruling
from .routing.rounds import Rounds
from .routing.router import Router
from .routing.rules import Rulebook
from .routing.threads import Threads
from .sending.dispatch import Dispatcher
from .sending.overflow import make_room
from .state.ledger import Ledger
from .state.memory import TROUBLES
from .state.quotas import Quotas
from .state.settings import PREFERENCES, RULES_OFF, SILENCES, Settings
from .state.throttle import Throttles
from .view import View

# A step back of the clock that is too large to be a correction of its drift.
_CLOCK_SET_BACK: Final = 5.0
# How many live cases a copy has beside those of its request's id and thread.
_MOST_COPIED: Final = 200
# What is left after so many passes waits for the next call, and so lets others in.
_MOST_PASSES: Final = 50
_RETRY_AFTER_FAULT: Final = MINUTE
_FAULTY: Final = Failure("a fault in Notify Tree")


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
        self._evaluator = evaluator
        # The roster that what waits was last brought into line with.
        self._roster: Roster | None = None
        self._now = now
        self._ledger = ledger = Ledger(stored.shelves)
        settings, throttles = Settings(home, ledger.memory), Throttles(ledger.memory)
        self._admission = admission = Admission(
            home, ledger, settings, throttles, Quotas(ledger.memory)
        )
        self._dispatcher = dispatcher = Dispatcher(admission)
        self._drafter = drafter = Drafter(home, salt, stored.last_uid)
        self._audiences = Audiences(home, evaluator, ledger)
        self._threads = threads = Threads(ledger, dispatcher)
        router = Router(home, self._audiences, admission)
        rounds = Rounds(evaluator, dispatcher, throttles, threads)
        rulebook = Rulebook(home, evaluator, settings)
        self._intake = Intake(
            ledger, rulebook, router, threads, rounds, Joiner(ledger, settings)
        )
        self._summariser = Summariser(home, evaluator, ledger, dispatcher, drafter)
        groups = GroupMessages(ledger, admission, dispatcher, self._summariser)
        self._releaser = Releaser(
            ledger, admission, dispatcher, self._summariser, groups
        )
        self._backlog = Backlog(home, ledger, dispatcher, self._summariser)
        self._deferral = Deferral(ledger, settings, dispatcher, self._releaser.readmit)
        self._steadier = Steadier(ledger)
        self._fallback = Fallback(
            home, ledger, router, rounds, dispatcher, started_at=now
        )
        self._alarm = SilentAlarm(ledger, router, rounds, started_at=now)
        self._escalator = Escalator(ledger, router, rounds, self._alarm, now)
        self._closer = Closer(home, dispatcher)
        self._answering = Answering(home, ledger, admission, dispatcher)
        self._lapser = Lapser(ledger, dispatcher)
        self._resender = Resender(admission, dispatcher)
        self._renamer = Renamer(ledger, dispatcher, throttles)
        self._troubles = ledger.memory.shelf(TROUBLES)
        self._cluster = Membership()
        self._resumed = self._has_more = False
        self.view = View(ledger, dispatcher.lanes, settings, rulebook)
        self.recall(stored.cases)

    def recall(self, cases: Iterable[Case]) -> None:
        """Take stored cases back into memory, oldest first."""
        for case in cases:
            if case.uid not in self._ledger.cases:
                self._ledger.add(case)
                for delivery in case.deliveries:
                    self._dispatcher.index(case, None, delivery)

    def resume(self) -> None:
        """Let the steps, reminders and digests run that fell due while we were down."""
        self._resumed = True
        self._escalator.deferred_before = -inf
        for case in self._ledger.live_cases():
            if case.plan.escalations or case.plan.remind_at:
                self._ledger.touch(case)

    def join(self, profile: Profile, alias: Alias, now: float) -> Site:
        """Become a site of a cluster, and return what takes the others' bulletins."""
        self._drafter.site = profile.site
        self._cluster = site = Site(
            profile,
            alias,
            home=self._home,
            ledger=self._ledger,
            dispatcher=self._dispatcher,
            drafter=self._drafter,
            intake=self._intake,
            now=now,
        )
        return site

    def leave(self, now: float) -> None:
        """Work alone, and so send what was left to other sites."""
        self._drafter.site = None
        self._cluster = Membership()
        for case in self._ledger.live_cases():
            for delivery in [each for each in case.deliveries if each.standby]:
                take_over(self._dispatcher, case, delivery, now)
        self.resolve(
            [case.uid for case in silences(self._ledger).values()], None, now, SYSTEM
        )

    def raise_(self, request: Request, now: float) -> Case:
        """Raise a notification, and return its case, or the one that it repeats."""
        return self.take(self.rule_on(request, now), now)

    def rule_on(self, request: Request, now: float) -> Ruling:
        """Return what the rules make of a request."""
        self._follow_home(now)
        return self._intake.rule_on(self._drafter.draft(request, now), request.ack)

    def take(self, ruling: Ruling, now: float) -> Case:
        """Raise what the rules have seen."""
        make_room(self._ledger, self._dispatcher, ruling.notification.priority, now)
        begun = self._steadier.begin(ruling, now)
        if isinstance(begun, Case):
            return begun
        if begun is not ruling.notification:
            ruling = replace(ruling, notification=begun)
        if original := self._intake.original_of(ruling, now):
            self._intake.repeat(original, ruling, now)
            return original
        return self._intake.open(ruling, now)

    def copy_for(self, request: Request, now: float) -> Engine:
        """Return an engine, alone, with copies of all that bears on a request."""
        ledger = self._ledger
        others = islice((c for c in ledger.cases.values() if c.live), _MOST_COPIED)
        # Reminders never end, and would keep a copy from getting anywhere.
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
        copy = Engine(self._home, self._evaluator, stored, 0, now)
        copy._ledger.refusals = dict(ledger.refusals)
        copy.resume()
        return copy

    def finish(self, key: DeliveryKey, outcome: Outcome, now: float) -> None:
        """Take the outcome of an attempt."""
        self._dispatcher.finish(key, outcome, now)

    def answer(
        self, uids: Collection[str], answerer: Answerer, choice: str | None, now: float
    ) -> Verdict:
        """Acknowledge notifications, perhaps with one of their answers."""
        return self._answering.answer(self._cases(uids), answerer, choice, now)

    def resolve(
        self,
        uids: Collection[str],
        all_clear: Text | None,
        now: float,
        by: Actor | None = None,
    ) -> None:
        """End notifications."""
        for case in self._cases(uids):
            if case.standing.resolution is None:
                self._steadier.end(
                    case, Resolved(uid=case.uid, at=now, all_clear=all_clear, by=by)
                )

    def remind(self, uid: str, text: Text, now: float) -> None:
        """Tell an incident again because its raiser repeats it, unless it is answered."""
        if (case := self._ledger.cases[uid]).state is State.OPEN:
            self._escalator.remind(case, text, now)

    def doubt(self, uid: str, *, has_data: bool) -> None:
        """Note whether an incident's entity reports. With no data it suppresses nothing."""
        if case := self._ledger.cases.get(uid):
            self._ledger.replan(case, in_doubt=not has_data)

    def snooze(
        self, uids: Collection[str], person: str, duration: float, now: float
    ) -> None:
        """Pause notifications and their like for one person."""
        self._answering.snooze(self._cases(uids), person, now + duration, now)
        self._reconsider(now, self._answering.person(person).key)

    def clear(
        self, uids: Collection[str], command: Request, by: Answerer, now: float
    ) -> Case:
        """Take a thread away from a command's targets, and send it to their phones."""
        cases = [case for case in self._cases(uids) if case.standing.resolution is None]
        for case in () if by.trusted else cases:
            if case.notification.priority is Priority.CRITICAL:
                raise Refusal(Grounds.CRITICAL_CLEAR)
            if case.unanswered and by.person not in case.parties:
                raise Refusal(Grounds.NOT_ADDRESSED)
        draft = self._drafter.draft(command, now)
        people = self._audiences.resolve(
            Audience(command.to or (FixedAudience.EVERYONE,)),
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
                self._ledger.record(
                    case, Resolved(uid=case.uid, at=now, by=command.raised_by)
                )
        return self.raise_(command, now)

    def retry(self, uids: Collection[str], channel: str | None, now: float) -> int:
        """Queue failed deliveries again, hurry waiting ones, and count the former."""
        return self._resender.retry(self._cases(uids), channel, now)

    def mark_read(self, person: str, uids: Iterable[str] | None) -> None:
        """Mark some of a person's notifications read, or all."""
        for uid in [None] if uids is None else uids:
            self._ledger.decide(Read(person, uid))

    def set_preferences(
        self, person: str, preferences: Preferences, now: float
    ) -> None:
        """Change a person's own settings."""
        self.remember(PREFERENCES, person, preferences)
        self._reconsider(now, person)

    def switch_rule(self, rule: str, *, on: bool) -> None:
        """Turn a rule's switch on or off."""
        self.remember(RULES_OFF, rule, None if on else True)
        for case in self._ledger.watched.values():
            self._ledger.touch(case)

    def silence(self, silence: Silence, now: float) -> None:
        """Hold a place or a type for everybody."""
        self.remember(SILENCES, silence.id, silence)
        self.reconsider(now)

    def unsilence(self, id_: str | None, now: float) -> None:
        """End a silence, or with no id all of them."""
        if id_ is not None and id_ not in self._ledger.memory.shelf(SILENCES):
            raise Refusal(Grounds.NO_SUCH_SILENCE)
        self._ledger.memory.forget(SILENCES, lambda each: id_ in (None, each.id))
        self.reconsider(now)

    def arrive(self, now: float) -> None:
        """Note that someone has come home."""
        for batch in list(self._ledger.holds.items):
            if batch.kind is HoldKind.ARRIVAL:
                self._guarded(self._releaser.reconsider, batch, now)

    def entries(self) -> Iterator[Iterator[JournalEntry]]:
        """Return all that is in memory for a new journal, a case at a time."""
        return self._ledger.entries()

    def remember(self, shelf: str, key: str, value: Any) -> None:
        """Keep a value across restarts, or forget it if it is None."""
        self._ledger.memory.put(shelf, key, value)

    def reconsider(self, now: float) -> None:
        """Bring all that waits into line with the home as it is now."""
        self._roster = roster = self._home.roster
        self._renamer.follow(roster)
        self._reconsider(now)
        for case in self._ledger.live_cases():
            self._ledger.touch(case)

    def tidy(self, now: float) -> None:
        """Forget what has run out."""
        self._admission.throttles.prune(now)
        self._admission.quotas.prune(now)
        self._ledger.memory.forget(SILENCES, lambda each: each.until <= now)
        self._ledger.memory.forget(BEGINNINGS, lambda times: times[-1] <= now - HOUR)

    def decide(self, now: float) -> list[Decision]:
        """Return all that follows from the events so far and from the time."""
        ledger = self._ledger
        if now < self._now - _CLOCK_SET_BACK:
            self._follow_clock_back(self._now - now)
        self._now = now
        self._guarded(self._follow_home, now)
        self._guarded(self._cluster.look_around, now)
        for uid in ledger.timers.take_due(now):
            if case := ledger.cases.get(uid):
                ledger.touch(case)
        if self._troubles:
            ledger.memory.forget(TROUBLES, lambda each: each["until"] <= now)
        # Each stage runs only when the stages before it have nothing more to say.
        self._review_touched(now)
        for _ in range(_MOST_PASSES):
            for stage in (
                self._release,
                self._dispatcher.expire,
                self._gather,
                self._launch,
            ):
                if not ledger.touched:
                    stage(now)
            self._has_more = bool(ledger.touched)
            if not self._has_more:
                break
            self._review_touched(now)
        bulletins = self._cluster.tell(ledger.decisions, now)
        ledger.trim(now)
        decisions = [*ledger.decisions, *bulletins]
        ledger.decisions.clear()
        return decisions

    @property
    def next_wake(self) -> float | None:
        """Return when `decide` must next be called, if no event comes first."""
        times = (
            self._now if self._has_more else None,
            self._ledger.timers.next_at,
            self._dispatcher.lanes.timers.next_at,
            self._ledger.holds.timers.next_at if self._resumed else None,
            self._ledger.holds.prompt_timers.next_at,
            self._cluster.next_wake,
            *[each["until"] for each in self._troubles.values()],
        )
        return min([at for at in times if at is not None], default=None)

    def _review_touched(self, now: float) -> None:
        """Run each changed case through the stages, until nothing more follows."""
        touched = self._ledger.touched
        while touched:
            cases = list(touched.values())
            touched.clear()
            for case in cases:
                if not self._guarded(self._review, case, now):
                    touched.pop(case.uid, None)
                    self._ledger.timers.reset(case.uid, now + _RETRY_AFTER_FAULT)

    def _review(self, case: Case, now: float) -> None:
        ledger, cluster, alarm = self._ledger, self._cluster, self._alarm
        if case.is_routine and not cluster.shares(case):
            ledger.file(case, now)
            return
        self._intake.revive(case, now)
        for stage in (
            self._steadier,
            self._lapser,
            self._closer,
            self._deferral,
            self._resender,
            cluster,
            self._fallback,
            self._summariser,
        ):
            stage.review(case, now)
        if not cluster.awaits(case):
            self._escalator.review(case, now)
        if alarm.is_due(case, now) and not cluster.covers(case, now):
            alarm.sound(case, now)
        if case.uid not in ledger.touched:
            timed = (
                self._steadier,
                self._deferral,
                self._lapser,
                self._resender,
                cluster,
                self._fallback,
                self._escalator,
                alarm,
            )
            ahead = [at for stage in timed for at in stage.deadlines(case) if at > now]
            ledger.timers.reset(case.uid, min(ahead, default=inf))
            ledger.file(case, now)

    def _release(self, now: float) -> None:
        holds = self._ledger.holds
        due = holds.timers.take_due(now) if self._resumed else []
        for batch in due + holds.prompt_timers.take_due(now):
            if not self._guarded(self._releaser.release, batch, now):
                holds.wake(batch, now + _RETRY_AFTER_FAULT)

    def _gather(self, now: float) -> None:
        for late in filter(None, self._dispatcher.lanes.take_backlogs(now)):
            self._guarded(self._backlog.gather, late, now)

    def _launch(self, now: float) -> None:
        dispatcher = self._dispatcher
        for key in dispatcher.lanes.take_ready(now):
            launched = self._guarded(dispatcher.launch, key, now)
            if not launched and dispatcher.lanes.in_flight(key):
                dispatcher.finish(key, _FAULTY, now)
        dispatcher.fresh.clear()

    def _guarded[*Ts](self, job: Callable[[*Ts], object], *args: *Ts) -> bool:
        """Run a job, and return whether it ran to its end."""
        try:
            job(*args)
        except Exception as error:  # noqa: BLE001 - a fault must stay in its case
            self._ledger.decide(Fault(error))
            return False
        return True

    def _follow_home(self, now: float) -> None:
        before, self._roster = self._roster, self._home.roster
        if before is not self._roster and not (before and before.is_like(self._roster)):
            self.reconsider(now)

    def _reconsider(self, now: float, party: str | None = None) -> None:
        """Ask the gates again about what waits, for a party or for everybody."""
        dispatcher = self._dispatcher
        for batch in list(self._ledger.holds.items):
            if party in (None, batch.party):
                self._guarded(self._releaser.reconsider, batch, now)
        for case, delivery in list(self.view.queued()):
            if party in (None, delivery.party) and not dispatcher.lanes.in_flight(
                delivery.key
            ):
                self._guarded(dispatcher.readmit, case, delivery, Moment.AGAIN, now)

    def _follow_clock_back(self, by: float) -> None:
        """Keep retries, steps and reminders to the time that really passes."""
        self._dispatcher.lanes.hurry()
        for case in self._ledger.live_cases():
            plan = case.plan
            if plan.escalations or plan.remind_at:
                remind_at = plan.remind_at and plan.remind_at - by
                self._ledger.replan(case, clock=plan.clock - by, remind_at=remind_at)

    def _cases(self, uids: Iterable[str]) -> list[Case]:
        return [self._ledger.cases[uid] for uid in sorted(uids)]
