"""The engine's main loop: runs the stages in order until nothing more changes."""

from collections.abc import Callable
from functools import partial
from math import inf
from typing import Final

from ..phrases import say
from .admission.candidate import Moment
from .home.roster import Roster
from .model.case import Case
from .model.decisions import Decision, Fault
from .model.delivery import DeliveryKey
from .model.outcome import Failure
from .state.held_batches import Batch
from .state.key_value_store import TROUBLES
from .state.sliced_work import RETRY_AFTER_FAULT, STEPS_IN_SLICE, Chore
from .wiring import Parts

# Work left after this many passes waits for the next call, to free the event loop.
_MOST_PASSES: Final = 50
_FAULTY: Final = Failure(say("failure.fault"))
# `SlicedWork` subjects, for the chores that go through every live case, every queued
# delivery, and a backlog.
_LIVE: Final = "live"
_QUEUED: Final = "queued"
_LATE: Final = "late"


class Decider:
    """Runs the stages, and keeps an exception in one case or batch from stopping others."""

    def __init__(self, parts: Parts, now: float) -> None:
        """Start with overdue holds waiting, until `resumed` is set."""
        self._parts = parts
        self._now = now
        # The roster that the pending deliveries were last checked against.
        self._roster: Roster | None = None
        self._clock_offset = parts.home.clock_offset
        self._troubles = parts.ledger.memory.shelf(TROUBLES)
        self.resumed = self._has_more = False
        # Once there are this many decisions, `decide` releases only the prompt batches.
        self._decision_limit = 0
        self._stages = (
            parts.bundler.settle,
            self._release,
            parts.dispatcher.expire,
            self._gather,
            parts.budget_warnings.send,
            self._launch,
        )
        # The order matters: a delivery must be ended or held here before it is compared
        # with the other sites' claims.
        self._reviews = (
            parts.intake.send_if_rule_enabled,
            parts.holiday_cover.review,
            parts.problems.review,
            parts.expirer.review,
            parts.after_answer.review,
            parts.paused_clock.review,
            parts.resender.review,
            self._review_with_sites,
            parts.fallback.review,
            self._escalate,
        )
        self._timed = (
            parts.problems,
            parts.paused_clock,
            parts.expirer,
            parts.fallback,
            parts.escalator,
            parts.undelivered,
        )

    def reconsider(self, now: float) -> None:
        """Check all pending deliveries against the current people, channels and rules."""
        self._roster = roster = self._parts.home.roster
        self._clock_offset = self._parts.home.clock_offset
        self._parts.key_changes.follow(roster)
        self.readmit(now)
        self._parts.ledger.sliced_work.start(_LIVE, self._touch_live(now))

    def _touch_live(self, now: float) -> Chore:
        ledger = self._parts.ledger
        for case in ledger.live_cases():
            if case.live:
                self._parts.releaser.follow_wall_clock(case, now)
                ledger.touch(case)
            yield

    def decide(self, now: float, *, brief: bool) -> list[Decision]:
        """Return all that follows from the events so far and from the time."""
        ledger = self._parts.ledger
        self._now = now
        ledger.abridge()
        self._guarded(self.follow_home, now)
        self._guarded(self._parts.cluster.check_peers, now)
        for uid in ledger.timers.take_due(now):
            if case := ledger.cases.get(uid):
                ledger.touch(case)
        if self._troubles:
            ledger.memory.forget(TROUBLES, lambda each: each["until"] <= now)
        # A stage runs only after every case that earlier stages changed has been
        # reviewed.
        self._review_touched(now)
        if not brief:
            ledger.sliced_work.run_slice()
        self._has_more = False
        self._decision_limit = len(ledger.decisions) + STEPS_IN_SLICE
        for _ in range(_MOST_PASSES):
            for stage in self._stages:
                if not ledger.touched:
                    self._guarded(stage, now)
            if not ledger.touched:
                break
            self._review_touched(now)
        else:
            self._has_more = True
        for last_stage in (self._parts.receipts.inquire, self._tell_sites, ledger.trim):
            self._guarded(last_stage, now)
        decisions = ledger.decisions.copy()
        ledger.decisions.clear()
        return decisions

    @property
    def is_busy(self) -> bool:
        """Return whether the last `decide` left work that should continue at once."""
        ledger = self._parts.ledger
        return self._has_more or bool(ledger.sliced_work or ledger.bundles.unsettled)

    @property
    def next_wake(self) -> float | None:
        """Return when `decide` must next be called, if no event comes first."""
        times = (
            self._now if self.is_busy else None,
            self._parts.ledger.timers.next_at,
            self._parts.dispatcher.lanes.timers.next_at,
            self._parts.dispatcher.inquiries.timers.next_at,
            self._parts.ledger.holds.timers.next_at if self.resumed else None,
            self._parts.ledger.holds.prompt_timers.next_at,
            self._parts.ledger.bundles.retries.next_at,
            self._parts.cluster.next_wake,
            *[each["until"] for each in self._troubles.values()],
        )
        return min([at for at in times if at is not None], default=None)

    def _tell_sites(self, now: float) -> None:
        decisions = self._parts.ledger.decisions
        decisions += self._parts.cluster.tell(decisions, now)

    def _review_touched(self, now: float) -> None:
        """Run each changed case through the stages, until nothing more follows."""
        touched = self._parts.ledger.touched
        while touched:
            cases = list(touched.values())
            touched.clear()
            for case in cases:
                self._review(case, now)

    def _review(self, case: Case, now: float) -> None:
        """Run a case through every review. If one raises, run the rest and retry later."""
        ledger = self._parts.ledger
        results = [self._guarded(review, case, now) for review in self._reviews]
        if all(results) and case.uid in ledger.touched:
            return  # it has changed, and is about to be reviewed again
        if not self._guarded(self._file, case, now) or not all(results):
            ledger.touched.pop(case.uid, None)
            ledger.timers.set(case.uid, now + RETRY_AFTER_FAULT)

    def _review_with_sites(self, case: Case, now: float) -> None:
        self._parts.cluster.review(case, now)

    def _escalate(self, case: Case, now: float) -> None:
        cluster, undelivered = self._parts.cluster, self._parts.undelivered
        if not cluster.awaits(case):
            self._parts.escalator.review(case, now)
        if undelivered.is_due(case, now) and not cluster.covers(case, now):
            undelivered.send(case, now)

    def _file(self, case: Case, now: float) -> None:
        parts = self._parts
        times = [
            at for each in (parts.cluster, *self._timed) for at in each.deadlines(case)
        ]
        times += parts.resender.deadlines(case, now)
        parts.ledger.timers.reset(
            case.uid, min((at for at in times if at > now), default=inf)
        )
        parts.ledger.file(case, now)

    def _release(self, now: float) -> None:
        ledger = self._parts.ledger
        holds = ledger.holds
        due = holds.timers.take_due(now) if self.resumed else []
        # Skip a batch that is already being worked on. Its chore resets the timer.
        for batch in due + holds.prompt_timers.take_due(now):
            if batch in ledger.sliced_work:
                continue
            if len(ledger.decisions) > self._decision_limit and not batch.is_prompt:
                holds.wake(batch, now)
                self._has_more = True
            else:
                self._work_on(batch, self._parts.releaser.release(batch, now), now)

    def _work_on(self, batch: Batch, chore: Chore, now: float) -> None:
        ledger = self._parts.ledger
        try_again = partial(ledger.holds.wake, batch, now + RETRY_AFTER_FAULT)
        ledger.sliced_work.start(batch, chore, try_again)

    def _gather(self, now: float) -> None:
        for late in filter(None, self._parts.dispatcher.lanes.take_backlogs(now)):
            subject = (_LATE, late[0])
            chore = self._parts.backlog.gather(late, subject, now)
            self._parts.ledger.sliced_work.start(subject, chore)

    def _launch(self, now: float) -> None:
        ledger, dispatcher = self._parts.ledger, self._parts.dispatcher
        for key in dispatcher.lanes.take_ready(now):
            if ledger.delivery(key)[1].bundle:
                chore = self._parts.bundler.launch(key, now)
                ledger.sliced_work.start(key, chore, partial(self._abort, key, now))
            elif not self._guarded(dispatcher.launch, key, now):
                self._abort(key, now)

    def _abort(self, key: DeliveryKey, now: float) -> None:
        if self._parts.dispatcher.lanes.in_flight(key):
            self._parts.dispatcher.finish(key, _FAULTY, now)

    def _guarded[*Ts](self, job: Callable[[*Ts], object], *args: *Ts) -> bool:
        """Run a job, and return whether it ran to its end."""
        try:
            job(*args)
        except Exception as error:  # noqa: BLE001 - a fault must stay in its case
            self._parts.ledger.decide(Fault(error))
            return False
        return True

    def follow_home(self, now: float) -> None:
        """Call `reconsider` if the people, channels, rules or wall clock have changed."""
        before, self._roster = self._roster, self._parts.home.roster
        is_same = before is self._roster or (before and before.is_like(self._roster))
        if not is_same or self._clock_offset != self._parts.home.clock_offset:
            self.reconsider(now)

    def readmit(self, now: float, party: str | None = None) -> None:
        """Check pending deliveries against the gates again, for one party or for all."""
        for batch in list(self._parts.ledger.holds.items):
            if party in (None, batch.party):
                self._work_on(batch, self._parts.releaser.reconsider(batch, now), now)
        self._parts.ledger.sliced_work.start(_QUEUED, self._readmit_queued(party, now))

    def _readmit_queued(self, party: str | None, now: float) -> Chore:
        ledger, dispatcher = self._parts.ledger, self._parts.dispatcher
        lanes = dispatcher.lanes
        for key in lanes.keys():  # noqa: SIM118 - a copy, since the lanes change
            yield
            if not lanes.is_waiting(key):
                continue
            case, delivery = ledger.delivery(key)
            if party not in (None, delivery.party):
                continue
            self._guarded(dispatcher.readmit, case, delivery, Moment.AGAIN, now)
            if (lead := case.delivery(delivery.number)).is_queued:
                yield from self._parts.bundler.readmit_carried(lead, now)
