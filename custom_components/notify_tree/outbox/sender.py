"""Carries out the engine's attempts on the configured channels."""

import asyncio
from collections.abc import Callable, Coroutine, Mapping
from dataclasses import dataclass, replace
import traceback
from typing import Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.util.async_ import create_eager_task

from ..channels.base import Channel, ChannelError, Facilities
from ..channels.registry import CHANNEL_TYPES
from ..clock import SteadyClock
from ..config.settings import ChannelSettings
from ..const import LOGGER
from ..engine import (
    Attempt,
    Case,
    ChannelPolicy,
    Delivery,
    DeliveryKey,
    Failure,
    Inquiry,
    Outcome,
    Receipt,
    Stopped,
)
from ..phrases import say
from ..storage.key_value_store import Store
from .channel_status import ChannelStatuses
from .compose import Composer
from .loop_guard import ChannelCall

# On stopping, messages in flight get this many seconds before they are cancelled.
GRACE: Final = 3.0

_NOT_CONFIGURED: Final = Failure(say("failure.not_configured"))


@dataclass(frozen=True, slots=True)
class Listeners:
    """The callbacks that receive the providers' responses."""

    on_outcome: Callable[[DeliveryKey, Outcome], None]
    on_receipt: Callable[[Delivery, Receipt], None]
    # Called with the channel's name, the destination and the outcome.
    on_news: Callable[[str, str | None, Outcome], None]


class Outbox:
    """Makes each send attempt once. The engine decides on timing, order and retries."""

    def __init__(
        self,
        facilities: Facilities,
        composer: Composer,
        listeners: Listeners,
        store: Store,
        clock: SteadyClock,
    ) -> None:
        """Start with no channels."""
        self._hass: HomeAssistant = facilities.hass
        self._facilities = facilities
        self._composer = composer
        self._listeners = listeners
        self._settings: Mapping[str, ChannelSettings] = {}
        self._channels: dict[str, Channel] = {}
        # The running tasks and their channels. They are not Home Assistant background
        # tasks, which would be cancelled on stopping with no grace period.
        self._tasks: dict[asyncio.Task[None], str] = {}
        self.health = ChannelStatuses(self._hass, store, clock, self.channel)

    @callback
    def async_configure(self, settings: Mapping[str, ChannelSettings]) -> list[str]:
        """Apply new settings, and return the channels that were added, changed or removed."""
        before, self._settings = self._settings, settings
        changed = [
            name
            for name in {**before, **settings}
            if _connection(before.get(name)) != _connection(settings.get(name))
        ]
        for name in changed:
            if retired := self._channels.pop(name, None):
                self.health.async_forget(name)
                in_flight = [
                    task
                    for task, channel_name in self._tasks.items()
                    if channel_name == name
                ]
                self._spawn(_async_retire(retired, in_flight), "")
            if new := settings.get(name):
                channel_type = CHANNEL_TYPES[new.type]
                self._channels[name] = channel_type(self._facilities, name, new.options)
                self._channels[name].async_open()
        return changed

    def channel(self, name: str) -> Channel | None:
        """Return a configured channel, for sending a probe or a heartbeat directly."""
        return self._channels.get(name)

    def policies(self) -> list[ChannelPolicy]:
        """Return each channel's configured policy, with the capabilities of its type."""
        return [
            replace(
                settings.policy,
                address=channel.address,
                updatable=channel.updatable,
                pace=channel.pace,
                aloud=channel.aloud,
                for_programs=channel.for_programs,
                may_cost=channel.may_cost,
                daily_quota=channel.daily_quota,
                receipt_waits=channel.receipt_waits,
            )
            for name, settings in self._settings.items()
            for channel in (self._channels[name],)
        ]

    @callback
    def async_attempt(self, attempt: Attempt) -> None:
        """Start to send a delivery."""
        self._spawn(self._async_attempt(*attempt), attempt.delivery.channel or "")

    @callback
    def async_inquire(self, inquiry: Inquiry) -> None:
        """Start to ask for a delivery's receipt."""
        self._spawn(self._async_inquire(inquiry), inquiry.channel or "")

    async def async_wait(self, timeout: float | None = None) -> None:
        """Wait for what is in flight now."""
        if self._tasks:
            await asyncio.wait(self._tasks, timeout=timeout)

    async def async_close(self) -> None:
        """Stop all attempts and close the channels.

        Cancelled deliveries stay in the journal.
        """
        await self.async_wait(GRACE)
        for task, channel in self._tasks.items():
            if channel:
                task.cancel()
        await self.async_wait()
        while self._channels:
            await self._channels.popitem()[1].async_close()

    def _spawn(self, job: Coroutine[None, None, None], channel: str) -> None:
        create_eager_task(self._async_track(job, channel), loop=self._hass.loop)

    async def _async_track(
        self, job: Coroutine[None, None, None], channel: str
    ) -> None:
        # Track the task here rather than in a done callback, which would cost every
        # message an extra turn of the event loop.
        task = asyncio.current_task()
        assert task is not None
        self._tasks[task] = channel
        try:
            await job
        finally:
            del self._tasks[task]

    async def _async_inquire(self, inquiry: Inquiry) -> None:
        name, delivery, receipt = inquiry.channel or "", inquiry.delivery, None
        if channel := self._channels.get(name):
            try:
                receipt = await channel.async_inquire(delivery.awaits or "")
                if receipt is None and inquiry.cancels:
                    await channel.async_cancel(delivery.awaits or "")
                    receipt = Stopped()
            except Exception as error:  # noqa: BLE001 - the engine asks again
                cause = failure_of(name, error).cause
                LOGGER.debug("Channel %s gave no receipt: %s", name, cause)
        # A person who does not pick up is no fault of the channel.
        if isinstance(receipt, Failure) and receipt.permanent:
            self._note(name, delivery.destination, receipt)
        self._listeners.on_receipt(delivery, receipt)

    def _note(self, name: str, destination: str | None, outcome: Outcome) -> None:
        self.health.async_note(name, destination, outcome)
        self._listeners.on_news(name, destination, outcome)

    async def _async_attempt(self, case: Case, delivery: Delivery) -> None:
        name = delivery.channel or ""
        if (channel := self._channels.get(name)) is None:
            self._listeners.on_outcome(delivery.key, _NOT_CONFIGURED)
            return
        outcome: Outcome
        try:
            with ChannelCall() as context:
                message = await self._composer.async_compose(
                    case, delivery, channel, context
                )
                outcome = await channel.async_send(message)
        except Exception as error:  # noqa: BLE001 - a fault must stay in its channel
            outcome = failure_of(name, error)
        if self._channels.get(name) is channel:
            self._note(name, delivery.destination, outcome)
        elif isinstance(outcome, Failure):
            # The channel was reconfigured during the attempt, so make this an ordinary
            # failure that is retried.
            outcome = Failure(outcome.cause)
        self._listeners.on_outcome(delivery.key, outcome)


def failure_of(channel: str, error: Exception) -> Failure:
    """Convert an exception to a Failure whose cause is safe to show."""
    if isinstance(error, ChannelError):
        return error.failure
    failure = Failure(say("failure.unexpected", error=type(error).__name__))
    # Log only the traceback, since the error's message may contain an address or a
    # secret.
    frames = "".join(traceback.format_tb(error.__traceback__))
    LOGGER.debug("Channel %s: %s at\n%s", channel, failure.cause, frames)
    return failure


def _connection(settings: ChannelSettings | None) -> object:
    return settings and (settings.type, settings.options)


async def _async_retire(channel: Channel, in_flight: list[asyncio.Task[None]]) -> None:
    if in_flight:
        await asyncio.wait(in_flight)
    await channel.async_close()
