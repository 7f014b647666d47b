"""The built-in ways to answer: push and Telegram buttons, links, SMS replies and call keys."""

import asyncio
from collections.abc import Coroutine
from typing import Any, Final

from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback

from ..channels.base import Offer
from ..config.settings import Settings
from ..coordinator import Coordinator
from ..engine import Case, Delivery, Reach
from . import catch_up, push, telegram, views
from .keypad import Keypad
from .keypad_hook import KeypadHook
from .links import Links
from .opt_outs import OptOuts
from .sms import Replies

_NO_OFFER: Final = Offer()


class Answers:
    """Adds buttons, links or codes to outgoing messages, and handles the answers."""

    def __init__(
        self, hass: HomeAssistant, coordinator: Coordinator, on_late: push.OnLate
    ) -> None:
        """Make the signing keys, if this is the first set-up."""
        self._hass = hass
        self._coordinator = coordinator
        self._on_late = on_late
        self._links = Links(hass, coordinator)
        self._replies = Replies(hass, coordinator)
        self._hook = KeypadHook(hass, coordinator)
        self._keypad = Keypad(hass, coordinator, self._hook)
        self.opt_outs = OptOuts(hass, coordinator)
        self._chats = telegram.Chats(hass, coordinator)
        self._tasks: set[asyncio.Task[Any]] = set()
        self._unsubscribes: list[CALLBACK_TYPE] = []

    async def async_configure(self, settings: Settings) -> None:
        """Start to listen. The settings are read from the coordinator at each use."""
        if not self._unsubscribes:
            self._unsubscribes = [
                self._hass.bus.async_listen(push.EVENT, self._on_press, push.is_ours),
                self._hass.bus.async_listen(
                    telegram.EVENT, self._on_chat_press, telegram.is_ours
                ),
                views.async_serve(
                    self._hass,
                    views.AnswerHandlers(
                        self._links, self._replies, self.opt_outs, self._run
                    ),
                ),
                self._hook.async_stop,
                catch_up.async_hold_overdue_steps(self._coordinator),
            ]
        await self._hook.async_serve(self._on_key)
        self.opt_outs.async_report()

    async def async_stop(self) -> None:
        """Stop accepting answers, and wait for those that are being handled."""
        while self._unsubscribes:
            self._unsubscribes.pop()()
        if self._tasks:
            await asyncio.wait(self._tasks)

    @property
    def calls_have_keys(self) -> bool:
        """Return whether Twilio has an address to which it can report a key."""
        return self._hook.url is not None

    @callback
    def offer(self, case: Case, delivery: Delivery) -> Offer:
        """Return the ways to answer one message. A retry gets the same ones."""
        if not case.notification.wants_answer:
            return _NO_OFFER
        match delivery.reach:
            case Reach.APP:
                return push.offer(case.seen_by(delivery.party), delivery)
            case Reach.SMS:
                return self._replies.offer(case.seen_by(delivery.party), delivery)
            case Reach.VOICE:
                return self._keypad.offer(case, delivery)
            case _ if self._chats.carries(delivery):
                return self._chats.offer(case, delivery)
            case _:
                return self._links.offer(case, delivery)

    @callback
    def _on_press(self, event: Event) -> None:
        self._run(
            push.async_take_press(self._hass, self._coordinator, self._on_late, event)
        )

    def _on_key(self, call_sid: str, key: str, url: str) -> asyncio.Future[str | None]:
        return self._run(self._keypad.async_take(call_sid, key, url))

    @callback
    def _on_chat_press(self, event: Event) -> None:
        self._run(self._chats.async_take_press(event))

    def _run[T](self, job: Coroutine[Any, Any, T]) -> asyncio.Future[T]:
        """Run a job to completion, even if the caller is cancelled or the client disconnects."""
        task = self._hass.async_create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return asyncio.shield(task)
