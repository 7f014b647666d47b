"""Gives the engine each event and the time, and carries out its decisions."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from math import inf
import secrets
from sqlite3 import Connection
from typing import Final

from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError

from .clock import SteadyClock
from .config.settings import Settings
from .engine import (
    DAY,
    Actor,
    Announce,
    Answerer,
    AnswerResult,
    Attempt,
    Bulletin,
    Case,
    Decision,
    Delivery,
    DeliveryKey,
    Engine,
    Fault,
    Inquiry,
    JournalEntry,
    Notification,
    Outcome,
    Preferences,
    Preview,
    Receipt,
    Refusal,
    RefusalCode,
    Remember,
    Request,
    Ruling,
    Stored,
    Text,
    foresee_steps,
    make_preview,
)
from .home.directory import Directory
from .home.languages import Languages
from .home.templating import Templating
from .phrases import say
from .reporting.events import async_announce, async_report_fault
from .storage import reads
from .storage.recovery import RecoveringDatabase
from .storage.store import Shelf, Store

# How long overdue steps wait at start for queued answers and missing states.
LONGEST_DEFERRAL: Final = 60.0
# So that a jump of the wall clock soon moves the digests and the quiet hours.
_LONGEST_SLEEP: Final = 60.0
_CLOCK_READING: Final = "reading"
_JOBS: Final = (Attempt, Inquiry)
_NOT_STORED: Final = (*_JOBS, Announce, Bulletin, Fault)

type Listener = Callable[[Sequence[Decision]], None]


class Coordinator:
    """`async_apply` is the one way to change the engine. A change may raise Refusal."""

    settings: Settings

    def __init__(
        self,
        hass: HomeAssistant,
        database: RecoveringDatabase,
        stored: Stored,
        prepare: Callable[[Notification], None],
        send: Callable[[Attempt | Inquiry], None],
    ) -> None:
        """Restore the engine. Nothing is sent before `async_start`."""
        self.hass = hass
        self.database = database
        # A new notification is prepared before any of its attempts is sent.
        self._prepare = prepare
        self._send = send
        self.store = Store(stored.shelves, self._write)
        self.clock = SteadyClock(self.store.shelf(Shelf.CLOCK).get(_CLOCK_READING))
        self.directory = Directory(
            hass, self.clock, self.store, self.async_decide, self._arrive
        )
        self.languages = Languages(hass, self.directory)
        self.templating = Templating(hass, self.languages)
        self._engine = Engine(
            self.directory,
            self.templating,
            stored,
            secrets.randbits(64),
            self.clock.now(),
        )
        self.view = self._engine.view
        database.live_entries = self._entries
        self._listeners: list[tuple[Listener, tuple[type, ...]]] = []
        self._running = False
        self._sending = False
        self._deferrals: set[object] = set()
        self._deadline: asyncio.TimerHandle | None = None
        self._timer: asyncio.Handle | None = None
        self._wake_at = inf
        # When the engine last decided without a fault.
        self.decided_at = self.clock.now()

    @callback
    def async_start(self) -> None:
        """Begin to send, and run what is overdue once nothing defers it."""
        self._running = self._sending = True
        self._deadline = self.hass.loop.call_later(LONGEST_DEFERRAL, self._resume)
        self.async_decide()
        if not self._deferrals:
            self._resume()

    @callback
    def async_stop_sending(self) -> None:
        """Start no more attempts. What waits is in the journal."""
        self._sending = False

    @callback
    def async_stop(self) -> None:
        """Journal the last outcomes, and end the timers."""
        self.async_decide()
        self._write(*self._clock_entries())
        self._running = False
        for handle in (self._timer, self._deadline):
            if handle is not None:
                handle.cancel()
        self.directory.async_stop()
        self.templating.async_unload()

    @callback
    def async_defer_overdue(self) -> CALLBACK_TYPE:
        """Keep overdue steps waiting at start, until the returned callback is called."""
        self._deferrals.add(token := object())

        @callback
        def release() -> None:
            self._deferrals.discard(token)
            if not self._deferrals:
                self._resume()

        return release

    @callback
    def async_listen(self, listener: Listener, *only: type) -> CALLBACK_TYPE:
        """Hear of every change, of the home too, or `only` of some kinds of decision.

        A listener is on the hot path, and must be brief.
        """
        self._listeners.append(entry := (listener, only))
        return lambda: self._listeners.remove(entry)

    def secret(self, purpose: str) -> str:
        """Return the key for one purpose, which is made when first asked for."""
        if self.database.unread:
            # The stored key must outlast this run.
            return secrets.token_urlsafe(32)
        if purpose not in (known := self.store.shelf(Shelf.SECRETS)):
            self.store.put(Shelf.SECRETS, purpose, secrets.token_urlsafe(32))
        return str(known[purpose])

    @callback
    def async_flush(self) -> asyncio.Future[bool]:
        """Return whether all so far is on disk, as soon as that is known."""
        return self.database.journal.flush()

    @callback
    def async_raise(self, request: Request, *, at_once: bool = True) -> Notification:
        """Raise a notification, and return it or the notification that it repeats."""
        return self.async_apply(
            lambda e, now: e.raise_(request, now), at_once=at_once
        ).notification

    @callback
    def async_explain(self, request: Request) -> Preview:
        """Say what raising a request would do."""
        return make_preview(self._engine, request, self.clock.now())

    @callback
    def async_explain_alone(self, request: Request) -> Preview:
        """Say what it would do with no silence, no spent budget and nothing else going on."""
        now = self.clock.now()
        return make_preview(self._engine.copy_of_settings(now), request, now)

    @callback
    def async_explain_steps(self, case: Case) -> list[Delivery]:
        """Say what a notification's remaining steps will do, if nobody answers."""
        return foresee_steps(self._engine, case.uid, self.clock.now())

    @callback
    def async_rule_on(self, request: Request) -> Ruling:
        """Say what the rules would make of a request."""
        return self.async_apply(lambda e, now: e.rule_on(request, now), at_once=False)

    async def async_find(
        self,
        *,
        uid: str | None = None,
        id: str | None = None,
        thread: str | None = None,
        own_only: bool = False,
    ) -> list[str]:
        """Return the uids that a name stands for. Use them before the next await.

        With `own_only`, an id that a raiser chose never means another site's.
        """
        view, read = self.view, self.async_look_up
        found: Sequence[Case]
        if uid is not None:
            known = view.cases.get(uid)
            found = [known] if known else await read(reads.cases, [uid])
        elif id is not None:
            found = view.with_id(id) or await read(reads.latest_with_id, id)
            if own_only:
                found = [
                    case
                    for case in found
                    if case.notification.site is None or case.notification.id_generated
                ]
        elif thread is not None:
            found = view.in_thread(thread) or await read(
                reads.current_in_thread, thread
            )
        else:
            found = ()
        if not found:
            raise Refusal(
                RefusalCode.NO_SUCH_NOTIFICATION, key="thread" if thread else "id"
            )
        if cut := [case.uid for case in found if case.abridged_from is not None]:
            # Their beginnings must do, if the history cannot be read.
            with suppress(HomeAssistantError):
                self._recall(await read(reads.cases, cut))
        # A late answer is for the members of its group too, which may have left memory.
        for case in found:
            if (tie := case.notification.group) and not case.live:
                self._recall(await read(reads.in_group, tie.uid))
        return self._recall(found)

    async def async_look_up[A, T](self, job: Callable[[Connection, A], T], key: A) -> T:
        """Ask the journal for what memory lacks, and wait for the disk only if need be."""
        # An alarm may be queued behind the question, and a slow disk must not delay it.
        if not self.database.journal.uncommitted_uids() <= self.view.cases.keys():
            await self.database.journal.flush()
        return await self.database.async_look_up(job, key)

    async def async_recall(self, uid: str) -> None:
        """Take a case back into memory, if it is stored and can be read."""
        with suppress(Refusal, HomeAssistantError):
            await self.async_find(uid=uid)

    @callback
    def async_answer(
        self, uids: Collection[str], answerer: Answerer, choice: str | None = None
    ) -> AnswerResult:
        """Acknowledge notifications, perhaps with one of their answers."""
        return self.async_apply(lambda e, now: e.answer(uids, answerer, choice, now))

    @callback
    def async_resolve(
        self, uids: Collection[str], by: Actor, all_clear: Text | None = None
    ) -> None:
        """End notifications, and give whoever was told the all-clear, if any."""
        self.async_apply(lambda engine, now: engine.resolve(uids, all_clear, now, by))

    @callback
    def async_snooze(self, uids: Collection[str], person: str, duration: float) -> None:
        """Pause notifications and their like for one person."""
        self.async_apply(lambda engine, now: engine.snooze(uids, person, duration, now))

    async def async_retry(
        self, uids: Collection[str] | None = None, channel: str | None = None
    ) -> int:
        """Retry the failed deliveries of some uids, or of the last day."""
        if uids is None:
            since = self.clock.now() - DAY
            failed = await self.database.async_read(reads.with_failures, channel, since)
            uids = self._recall(failed)
        return self.async_apply(lambda engine, now: engine.retry(uids, channel, now))

    @callback
    def async_mark_read(self, person: str, uids: Iterable[str]) -> None:
        """Mark some of a person's notifications read."""
        self.async_apply(lambda engine, _now: engine.mark_read(person, uids))

    @callback
    def async_set_preferences(self, person: str, own: Preferences) -> None:
        """Change a person's own settings."""
        self.async_apply(lambda engine, now: engine.set_preferences(person, own, now))

    @callback
    def async_switch_rule(self, rule: str, *, on: bool) -> None:
        """Turn a rule's switch on or off."""
        self.async_apply(lambda engine, _now: engine.switch_rule(rule, on=on))

    @callback
    def async_unsilence(self, id_: str | None, by: Actor) -> None:
        """End a silence, or with no id all of them."""
        name = by.name or say("actor.automation")
        self.async_apply(lambda engine, now: engine.unsilence(id_, now, name))

    @callback
    def async_finish(self, key: DeliveryKey, outcome: Outcome) -> None:
        """Take the outcome of an attempt."""
        self.async_apply(lambda e, now: e.finish(key, outcome, now), at_once=False)

    @callback
    def async_take_receipt(self, delivery: Delivery, receipt: Receipt) -> None:
        """Take what is known of a delivery that a provider has accepted."""
        self.async_apply(
            lambda e, now: e.take_receipt(delivery, receipt, now), at_once=False
        )

    @callback
    def async_apply[T](
        self, change: Callable[[Engine, float], T], *, at_once: bool = True
    ) -> T:
        """Change the engine, and carry out what follows, even if the change raises.

        Without `at_once`, all the changes of this turn of the loop are decided together.
        """
        try:
            return change(self._engine, self.clock.now())
        finally:
            if at_once:
                self.async_decide()
            else:
                self._wake_within(0)

    @callback
    def async_decide(self, *, brief: bool = True) -> None:
        """Carry out what follows from the time and the home, and set the timer again.

        Long work is left to the timer, which does a slice in each turn of the loop.
        """
        if not self._running:
            return
        now, sleep = self.clock.now(), _LONGEST_SLEEP
        try:
            decisions = self._engine.decide(now, brief=brief)
            # First, since a channel may call us back, and the journal must keep its order.
            self._write(*(d for d in decisions if not isinstance(d, _NOT_STORED)))
            for decision in decisions:
                self._guarded(self._carry_out, decision)
            if (at := self._engine.next_wake) is not None:
                sleep = min(at - now, sleep)
        finally:
            self._wake_within(sleep)
        self.decided_at = now
        kinds = set(map(type, decisions))
        for listener, only in self._listeners.copy():
            if not (only and kinds.isdisjoint(only)):
                self._guarded(listener, decisions)
        for decision in decisions:
            if isinstance(decision, Announce):
                self._guarded(partial(async_announce, self.hass), decision)
            elif isinstance(decision, Fault):
                async_report_fault(self.hass, decision)

    def _carry_out(self, decision: Decision) -> None:
        if isinstance(decision, Notification):
            self._prepare(decision)
        elif self._sending and isinstance(decision, _JOBS):
            self._send(decision)

    def _guarded[T](self, job: Callable[[T], None], argument: T) -> None:
        try:
            job(argument)
        except Exception as error:  # noqa: BLE001 - the other jobs may be an alarm's
            async_report_fault(self.hass, Fault(error))

    def _write(self, *entries: JournalEntry) -> None:
        """Journal some entries, with the time from which a start must carry on."""
        if entries:
            self.database.journal.add([*entries, *self._clock_entries()])
            self.database.journal.commit_soon()

    def _clock_entries(self) -> list[Remember]:
        # A file that could not be read has its own reading, which must stand.
        reading = Remember(Shelf.CLOCK, _CLOCK_READING, self.clock.reading)
        return [] if self.database.unread else [reading]

    def _entries(self) -> Iterator[Iterable[JournalEntry]]:
        own = (self.store.entries(), self._clock_entries())
        return chain(own, self._engine.entries())

    def _arrive(self) -> None:
        self.async_apply(Engine.readmit)

    def _recall(self, cases: Sequence[Case]) -> list[str]:
        # Not decided now, or a finished case could leave memory before it is used.
        self.async_apply(lambda engine, _now: engine.recall(cases), at_once=False)
        return [case.uid for case in cases]

    def _wake_within(self, delay: float) -> None:
        loop = self.hass.loop
        if (when := loop.time() + delay) < self._wake_at and self._running:
            if self._timer is not None:
                self._timer.cancel()
            self._wake_at = when
            self._timer = (
                loop.call_at(when, self._wake)
                if delay > 0
                else loop.call_soon(self._wake)
            )

    @callback
    def _wake(self) -> None:
        self._timer, self._wake_at = None, inf
        self.async_decide(brief=False)

    @callback
    def _resume(self) -> None:
        if self._sending and self._deadline is not None:
            self._deadline.cancel()
            self._deadline = None
            self.async_apply(lambda engine, _now: engine.resume())
