"""Connects the engine to Home Assistant: passes events in and carries out decisions."""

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
    Priority,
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
from .storage.database_lifecycle import RecoveringDatabase
from .storage.key_value_store import Shelf, Store

# At start-up, overdue escalation steps wait at most this long for queued answers and
# missing entity states to arrive.
LONGEST_DEFERRAL: Final = 60.0
# Wake at least this often, so that digests and quiet hours soon follow a change of the
# wall clock.
_LONGEST_SLEEP: Final = 60.0
_CLOCK_READING: Final = "reading"
_JOBS: Final = (Attempt, Inquiry)
_NOT_STORED: Final = (*_JOBS, Announce, Bulletin, Fault)

type Listener = Callable[[Sequence[Decision]], None]


class Coordinator:
    """Owns the engine, its clock and its timer.

    Every change to the engine goes through `async_apply`, and may raise Refusal.
    """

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
        # Called for each new notification before any of its messages is sent.
        self._prepare = prepare
        self._send = send
        self.store = Store(stored.shelves, self._write)
        self.clock = SteadyClock(self.store.shelf(Shelf.CLOCK).get(_CLOCK_READING))
        self.directory = Directory(
            hass, self.clock, self.store, self.async_decide, self._on_arrival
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
        # When `async_decide` last ran the engine without an exception.
        self.decided_at = self.clock.now()

    @callback
    def async_start(self) -> None:
        """Start sending, and run overdue steps once nothing defers them."""
        self._running = self._sending = True
        self._deadline = self.hass.loop.call_later(LONGEST_DEFERRAL, self._resume)
        self.async_decide()
        if not self._deferrals:
            self._resume()

    @callback
    def async_stop_sending(self) -> None:
        """Start no more attempts. Unsent messages stay in the journal."""
        self._sending = False

    @callback
    def async_stop(self) -> None:
        """Write the last outcomes to the journal, and cancel the timers."""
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
        """Delay overdue steps at start-up, until the returned callback is called."""
        self._deferrals.add(token := object())

        @callback
        def release() -> None:
            self._deferrals.discard(token)
            if not self._deferrals:
                self._resume()

        return release

    @callback
    def async_listen(self, listener: Listener, *only: type) -> CALLBACK_TYPE:
        """Call a listener with the engine's decisions, and return an unsubscribe callback.

        The listener is also called when the home changes, perhaps with no decisions.
        Pass decision types as `only` to be called only when one of them occurs.
        Listeners run for every notification, so they must be quick.
        """
        self._listeners.append(entry := (listener, only))
        return lambda: self._listeners.remove(entry)

    def secret(self, purpose: str) -> str:
        """Return the secret key for a purpose, generating it on first use."""
        if self.database.unread:
            # The database could not be read. Use a temporary key, so that we do not
            # overwrite the stored one.
            return secrets.token_urlsafe(32)
        if purpose not in (stored_keys := self.store.shelf(Shelf.SECRETS)):
            self.store.put(Shelf.SECRETS, purpose, secrets.token_urlsafe(32))
        return str(stored_keys[purpose])

    @callback
    def async_flush(self) -> asyncio.Future[bool]:
        """Commit pending changes, and return a future for whether all are on disk."""
        return self.database.journal.flush()

    @callback
    def async_is_alarm(self, request: Request) -> bool:
        """Return whether a request is critical, as written or by a rule."""
        return self.async_rule_on(request).notification.priority is Priority.CRITICAL

    @callback
    def async_raise(self, request: Request, *, at_once: bool = True) -> Notification:
        """Raise a notification and return it. For a duplicate, return the original."""
        return self.async_apply(
            lambda e, now: e.raise_(request, now), at_once=at_once
        ).notification

    @callback
    def async_explain(self, request: Request) -> Preview:
        """Preview what raising a request would do."""
        return make_preview(self._engine, request, self.clock.now())

    @callback
    def async_explain_alone(self, request: Request) -> Preview:
        """Preview a request as if nothing else were going on.

        The preview keeps preferences, rule switches and the holiday. It ignores
        silences, spent budgets and other notifications.
        """
        now = self.clock.now()
        return make_preview(self._engine.copy_of_settings(now), request, now)

    @callback
    def async_explain_steps(self, case: Case) -> list[Delivery]:
        """Preview a notification's remaining escalation steps, assuming nobody answers."""
        return foresee_steps(self._engine, case.uid, self.clock.now())

    @callback
    def async_rule_on(self, request: Request) -> Ruling:
        """Return the result of applying the rules to a request, without raising it."""
        return self.async_apply(lambda e, now: e.rule_on(request, now), at_once=False)

    async def async_find(
        self,
        *,
        uid: str | None = None,
        id: str | None = None,
        thread: str | None = None,
        own_only: bool = False,
    ) -> list[str]:
        """Return the uids of the notifications with a uid, id or thread, or raise Refusal.

        The cases are loaded into memory, but may leave it again at the next await. With
        `own_only`, an id that the sender chose does not match notifications from other
        sites.
        """
        view, read = self.view, self.async_look_up
        found: Sequence[Case]
        if uid is not None:
            in_memory = view.cases.get(uid)
            found = [in_memory] if in_memory else await read(reads.cases, [uid])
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
        if abridged := [case.uid for case in found if case.abridged_from is not None]:
            # Memory holds only the start of these texts. Load them in full, or make do
            # with the shortened ones if the database cannot be read.
            with suppress(HomeAssistantError):
                self._recall(await read(reads.cases, abridged))
        # A late answer also applies to the rest of the group, so load any members that
        # have left memory.
        for case in found:
            if (membership := case.notification.group) and not case.live:
                self._recall(await read(reads.in_group, membership.uid))
        return self._recall(found)

    async def async_look_up[A, T](self, job: Callable[[Connection, A], T], key: A) -> T:
        """Run a quick database query for something that is not in memory."""
        # Wait for a commit only if an uncommitted case has already left memory. An
        # alarm may be queued behind this query, and a slow disk must not delay it.
        if not self.database.journal.uncommitted_uids() <= self.view.cases.keys():
            await self.database.journal.flush()
        return await self.database.async_look_up(job, key)

    async def async_recall(self, uid: str) -> None:
        """Load a stored case back into memory.

        Do nothing if it is missing or unreadable.
        """
        with suppress(Refusal, HomeAssistantError):
            await self.async_find(uid=uid)

    @callback
    def async_answer(
        self, uids: Collection[str], answerer: Answerer, choice: str | None = None
    ) -> AnswerResult:
        """Acknowledge notifications, optionally choosing one of their answers."""
        return self.async_apply(lambda e, now: e.answer(uids, answerer, choice, now))

    @callback
    def async_resolve(
        self, uids: Collection[str], by: Actor, all_clear: Text | None = None
    ) -> None:
        """Resolve notifications, and send any all-clear to whoever was told."""
        self.async_apply(lambda engine, now: engine.resolve(uids, all_clear, now, by))

    @callback
    def async_snooze(self, uids: Collection[str], person: str, duration: float) -> None:
        """Snooze notifications, and similar ones, for one person."""
        self.async_apply(lambda engine, now: engine.snooze(uids, person, duration, now))

    async def async_retry(
        self, uids: Collection[str] | None = None, channel: str | None = None
    ) -> int:
        """Retry the failed deliveries of some uids, or all that failed in the last day."""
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
    def async_set_preferences(self, person: str, preferences: Preferences) -> None:
        """Replace a person's preferences."""
        self.async_apply(
            lambda engine, now: engine.set_preferences(person, preferences, now)
        )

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
        """Pass the outcome of a send attempt to the engine."""
        self.async_apply(lambda e, now: e.finish(key, outcome, now), at_once=False)

    @callback
    def async_take_receipt(self, delivery: Delivery, receipt: Receipt) -> None:
        """Pass a provider's receipt for an accepted delivery to the engine."""
        self.async_apply(
            lambda e, now: e.take_receipt(delivery, receipt, now), at_once=False
        )

    @callback
    def async_apply[T](
        self, change: Callable[[Engine, float], T], *, at_once: bool = True
    ) -> T:
        """Run a change on the engine, and carry out the resulting decisions.

        The decisions are carried out even if the change raises. With `at_once=False`
        they wait for the next turn of the event loop, so that several changes are
        handled together.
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
        """Ask the engine for its decisions, carry them out, and set the timer again.

        Long work is left to the timer, which does one slice per turn of the event loop.
        """
        if not self._running:
            return
        now, sleep = self.clock.now(), _LONGEST_SLEEP
        try:
            decisions = self._engine.decide(now, brief=brief)
            # Write to the journal before sending. A channel may call back into the
            # coordinator, and the journal's entries must stay in order.
            self._write(*(d for d in decisions if not isinstance(d, _NOT_STORED)))
            for decision in decisions:
                self._run_guarded(self._carry_out, decision)
            if (at := self._engine.next_wake) is not None:
                sleep = min(at - now, sleep)
        finally:
            self._wake_within(sleep)
        self.decided_at = now
        kinds = set(map(type, decisions))
        for listener, only in self._listeners.copy():
            if not (only and kinds.isdisjoint(only)):
                self._run_guarded(listener, decisions)
        for decision in decisions:
            if isinstance(decision, Announce):
                self._run_guarded(partial(async_announce, self.hass), decision)
            elif isinstance(decision, Fault):
                async_report_fault(self.hass, decision)

    def _carry_out(self, decision: Decision) -> None:
        if isinstance(decision, Notification):
            self._prepare(decision)
        elif self._sending and isinstance(decision, _JOBS):
            self._send(decision)

    def _run_guarded[T](self, job: Callable[[T], None], argument: T) -> None:
        try:
            job(argument)
        except Exception as error:  # noqa: BLE001 - the other jobs may be an alarm's
            async_report_fault(self.hass, Fault(error))

    def _write(self, *entries: JournalEntry) -> None:
        """Add entries to the journal, with the clock reading that a restart resumes from."""
        if entries:
            self.database.journal.add([*entries, *self._clock_entries()])
            self.database.journal.commit_soon()

    def _clock_entries(self) -> list[Remember]:
        # If the database could not be read, do not overwrite the clock reading in it.
        reading = Remember(Shelf.CLOCK, _CLOCK_READING, self.clock.reading)
        return [] if self.database.unread else [reading]

    def _entries(self) -> Iterator[Iterable[JournalEntry]]:
        shell_entries = (self.store.entries(), self._clock_entries())
        return chain(shell_entries, self._engine.entries())

    def _on_arrival(self) -> None:
        self.async_apply(Engine.readmit)

    def _recall(self, cases: Sequence[Case]) -> list[str]:
        # Do not decide yet, or a finished case could leave memory before the caller
        # uses it.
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
