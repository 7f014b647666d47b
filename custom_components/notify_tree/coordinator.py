"""Gives the engine each event and the time, and carries out its decisions."""

import asyncio
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import suppress
from math import inf
import secrets
import time
from typing import Any, Final

from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError

from .config.settings import Settings
from .engine import (
    DAY,
    Actor,
    Announce,
    Answerer,
    Attempt,
    Case,
    Decision,
    Delivery,
    DeliveryKey,
    Engine,
    Fault,
    Grounds,
    Inquiry,
    Notification,
    Outcome,
    Preferences,
    Preview,
    Receipt,
    Refusal,
    Request,
    Silence,
    Stored,
    Text,
    Verdict,
    foresee,
)
from .home.directory import Directory
from .home.languages import Languages
from .home.templating import Templating
from .reporting.events import async_announce, async_report_fault
from .storage import reads
from .storage.keeper import Keeper

# How long overdue steps wait at start for queued answers and missing states.
LONGEST_DEFERRAL: Final = 60.0
# The loop's timers do not follow the wall clock when that is set.
_LONGEST_SLEEP: Final = 60.0
_SECRETS: Final = "secrets"
_JOBS: Final = (Attempt, Inquiry)

type Listener = Callable[[Sequence[Decision]], None]


class Coordinator:
    """The one way to change the engine. A callback here may raise Refusal."""

    settings: Settings

    def __init__(
        self,
        hass: HomeAssistant,
        keeper: Keeper,
        stored: Stored,
        prepare: Callable[[Notification], None],
        send: Callable[[Attempt | Inquiry], None],
    ) -> None:
        """Restore the engine. Nothing is sent before `async_start`."""
        self.hass = hass
        self.keeper = keeper
        # A new notification is prepared before any of its attempts is sent.
        self._prepare = prepare
        self._send = send
        self.directory = Directory(hass, self.async_decide, self.async_arrive)
        self.languages = Languages(hass, self.directory)
        self.templating = Templating(hass, self.languages)
        self.engine = Engine(
            self.directory, self.templating, stored, secrets.randbits(64), time.time()
        )
        keeper.live_entries = self.engine.entries
        self._listeners: list[tuple[Listener, tuple[type, ...]]] = []
        self._running = False
        self._sending = False
        self._deferrals: set[object] = set()
        self._deadline: asyncio.TimerHandle | None = None
        self._timer: asyncio.Handle | None = None
        self._wake_at = inf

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
        if self.keeper.unread:
            # The stored key must outlast this run.
            return secrets.token_urlsafe(32)
        if purpose not in (known := self.engine.view.shelf(_SECRETS)):
            self.async_remember(_SECRETS, purpose, secrets.token_urlsafe(32))
        return str(known[purpose])

    @callback
    def async_flush(self) -> asyncio.Future[bool]:
        """Return whether all so far is on disk, as soon as that is known."""
        return self.keeper.journal.flush()

    @callback
    def async_raise(self, request: Request) -> Notification:
        """Raise a notification, and return it or the notification that it repeats."""
        try:
            return self.engine.raise_(request, time.time()).notification
        finally:
            # A refusal may have brought a Repair with it.
            self.async_decide()

    @callback
    def async_explain(self, request: Request) -> Preview:
        """Say what raising a request would do."""
        return foresee(self.engine, request, time.time())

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
        view, read = self.engine.view, self.keeper.async_look_up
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
                Grounds.NO_SUCH_NOTIFICATION, key="thread" if thread else "id"
            )
        if cut := [case.uid for case in found if case.abridged_from is not None]:
            # Their beginnings must do, if the history cannot be read.
            with suppress(HomeAssistantError):
                self.engine.recall(await read(reads.cases, cut))
        # A late answer is for the members of its group too, which may have left memory.
        for case in found:
            if (tie := case.notification.group) and not case.live:
                self.engine.recall(await read(reads.in_group, tie.uid))
        return self._recall(found)

    async def async_recall(self, uid: str) -> None:
        """Take a case back into memory, if it is stored and can be read."""
        with suppress(Refusal, HomeAssistantError):
            await self.async_find(uid=uid)

    @callback
    def async_leave_cluster(self) -> None:
        """Work alone."""
        self.engine.leave(time.time())
        self.async_decide()

    @callback
    def async_answer(
        self, uids: Collection[str], answerer: Answerer, choice: str | None = None
    ) -> Verdict:
        """Acknowledge notifications, perhaps with one of their answers."""
        verdict = self.engine.answer(uids, answerer, choice, time.time())
        self.async_decide()
        return verdict

    @callback
    def async_resolve(
        self, uids: Collection[str], by: Actor, all_clear: Text | None = None
    ) -> None:
        """End notifications, and give whoever was told the all-clear, if any."""
        self.engine.resolve(uids, all_clear, time.time(), by)
        self.async_decide()

    @callback
    def async_remind(self, uid: str, text: Text) -> None:
        """Tell an incident again because its raiser repeats it, unless it is answered."""
        self.engine.remind(uid, text, time.time())
        self.async_decide()

    @callback
    def async_set_data_available(self, uid: str, *, has_data: bool) -> None:
        """Note whether an incident's entity reports."""
        self.engine.set_data_available(uid, has_data=has_data)
        self.async_decide()

    @callback
    def async_snooze(self, uids: Collection[str], person: str, duration: float) -> None:
        """Pause notifications and their like for one person."""
        self.engine.snooze(uids, person, duration, time.time())
        self.async_decide()

    @callback
    def async_clear(
        self, uids: Collection[str], command: Request, by: Answerer
    ) -> None:
        """Take a thread away from a command's targets, and send it to their phones."""
        self.engine.clear(uids, command, by, time.time())
        self.async_decide()

    async def async_retry(
        self, uids: Collection[str] | None = None, channel: str | None = None
    ) -> int:
        """Retry the failed deliveries of some uids, or of the last day."""
        if uids is None:
            since = time.time() - DAY
            failed = await self.keeper.async_read(reads.with_failures, channel, since)
            uids = self._recall(failed)
        count = self.engine.retry(uids, channel, time.time())
        self.async_decide()
        return count

    @callback
    def async_mark_read(self, person: str, uids: Iterable[str]) -> None:
        """Mark some of a person's notifications read."""
        self.engine.mark_read(person, uids)
        self.async_decide()

    @callback
    def async_set_preferences(self, person: str, preferences: Preferences) -> None:
        """Change a person's own settings."""
        self.engine.set_preferences(person, preferences, time.time())
        self.async_decide()

    @callback
    def async_switch_rule(self, rule: str, *, on: bool) -> None:
        """Turn a rule's switch on or off."""
        self.engine.switch_rule(rule, on=on)
        self.async_decide()

    @callback
    def async_silence(self, silence: Silence) -> None:
        """Hold a place or a type for everybody."""
        self.engine.silence(silence, time.time())
        self.async_decide()

    @callback
    def async_unsilence(self, id_: str | None) -> None:
        """End a silence, or with no id all of them."""
        self.engine.unsilence(id_, time.time())
        self.async_decide()

    @callback
    def async_arrive(self) -> None:
        """Note that someone has come home."""
        self.engine.arrive(time.time())
        self.async_decide()

    @callback
    def async_remember(self, shelf: str, key: str, value: Any) -> None:
        """Keep JSON on a shelf, in the commit of this turn of the loop."""
        self.engine.remember(shelf, key, value)
        self.async_decide()

    @callback
    def async_finish(self, key: DeliveryKey, outcome: Outcome) -> None:
        """Take the outcome of an attempt. A turn's outcomes are decided together."""
        self.engine.finish(key, outcome, time.time())
        self._wake_within(0)

    @callback
    def async_take_receipt(self, delivery: Delivery, receipt: Receipt) -> None:
        """Take what is known of a delivery that a provider has accepted."""
        self.engine.take_receipt(delivery, receipt, time.time())
        self._wake_within(0)

    @callback
    def async_decide(self, *, brief: bool = True) -> None:
        """Carry out what follows from what the engine has been told.

        Long work is left to the timer, which does a slice in each turn of the loop.
        """
        if not self._running:
            return
        now = time.time()
        decisions = self.engine.decide(now, brief=brief)
        # First, since a channel may call us back, and the journal must keep its order.
        self.keeper.journal.add(decisions)
        for decision in decisions:
            if type(decision) is Notification:
                self._prepare(decision)
            elif self._sending and isinstance(decision, _JOBS):
                self._send(decision)
        self.keeper.journal.commit_soon()
        if (at := self.engine.next_wake) is not None:
            self._wake_within(min(at - now, _LONGEST_SLEEP))
        kinds = set(map(type, decisions))
        for listener, only in self._listeners.copy():
            if not (only and kinds.isdisjoint(only)):
                listener(decisions)
        for decision in decisions:
            if type(decision) is Announce:
                async_announce(self.hass, decision)
            elif type(decision) is Fault:
                async_report_fault(self.hass, decision)

    def _recall(self, cases: Sequence[Case]) -> list[str]:
        self.engine.recall(cases)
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
            self.engine.resume()
            self.async_decide()
