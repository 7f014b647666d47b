"""The heartbeat, by which somebody outside notices that the home has stopped."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import timedelta
from http import HTTPStatus
from math import ceil
from typing import Final

from homeassistant.core import CALLBACK_TYPE, callback
from homeassistant.helpers.event import async_track_time_interval

from ..channels.base import ChannelError
from ..channels.failures import permanent
from ..channels.http_request import async_request
from ..channels.ntfy import NtfyChannel
from ..config.heartbeat import HeartbeatSettings
from ..const import LOGGER
from ..coordinator import Coordinator
from ..engine import DAY, MINUTE, ChannelPolicy
from ..outbox.sender import Outbox, failure_of
from ..phrases import duration, say
from ..storage.key_value_store import Shelf
from .background_job import Job

# The shelf's key for the channel on which a message is scheduled.
_SCHEDULED_ON: Final = "heartbeat_channel"
# The engine decides at least once a minute.
_ENGINE_STOPPED_AFTER: Final = 3 * MINUTE
_RETRY_AFTER: Final = MINUTE
_HIGH_PRIORITY: Final = 4


def without_renewals(
    channels: Sequence[ChannelPolicy], heartbeat: HeartbeatSettings | None
) -> list[ChannelPolicy]:
    """Return channels with the heartbeat's share taken out of their daily quota."""
    return [
        replace(each, daily_quota=each.daily_quota - ceil(DAY / heartbeat.every))
        if heartbeat and each.name == heartbeat.channel and each.daily_quota
        else each
        for each in channels
    ]


class Heartbeat:
    """A stop cancels nothing, since a start that fails is a likely outage."""

    def __init__(self, coordinator: Coordinator, outbox: Outbox, home_id: str) -> None:
        """Start with no heartbeat. `home_id` keeps apart the homes that share a topic."""
        self._hass = coordinator.hass
        self._coordinator = coordinator
        self._outbox = outbox
        self._sequence_id = f"notify-tree-heartbeat-{home_id}"
        self._settings: HeartbeatSettings | None = None
        self._stop_timer: CALLBACK_TYPE | None = None
        self._due_at = 0.0
        self.job = Job(self._hass, self._async_beat_if_due, "heartbeat")
        # Why the last beat failed.
        self.error: str | None = None

    @callback
    def async_configure(self, settings: HeartbeatSettings | None) -> None:
        """Take new settings, and beat at once, since the channel may have changed too."""
        self._end_timer()
        self._settings, self._due_at, self.error = settings, 0, None
        if settings:
            interval = timedelta(seconds=min(settings.every, _RETRY_AFTER))
            self._stop_timer = async_track_time_interval(
                self._hass, self.job.async_start, interval, cancel_on_shutdown=True
            )
        self.job.async_start()

    async def async_stop(self) -> None:
        """Stop beating."""
        self._end_timer()
        await self.job.async_cancel()

    def _end_timer(self) -> None:
        if self._stop_timer:
            self._stop_timer()
            self._stop_timer = None

    async def _async_beat_if_due(self) -> None:
        await self._async_cancel_abandoned()
        coordinator, settings = self._coordinator, self._settings
        now = coordinator.clock.now()
        if (
            settings is None
            or now < self._due_at
            or now - coordinator.decided_at > _ENGINE_STOPPED_AFTER
        ):
            return
        try:
            if settings.url:
                await self._async_ping(settings.url)
            else:
                await self._async_schedule_message(settings)
        except Exception as error:  # noqa: BLE001 - its own text may hold the URL
            failure = failure_of("heartbeat", error)
            if failure.cause != self.error:
                LOGGER.warning("The heartbeat is failing: %s", failure.cause)
            self.error = failure.cause
            if not failure.permanent:
                return
        else:
            self.error = None
        # A second early, or the timer could just miss it.
        self._due_at = now + settings.every - 1

    async def _async_ping(self, url: str) -> None:
        service = say("provider.heartbeat")
        reply = await async_request(self._hass, service, "GET", url)
        if not reply.ok:
            raise reply.error()

    async def _async_schedule_message(self, settings: HeartbeatSettings) -> None:
        coordinator, name = self._coordinator, settings.channel or ""
        channel = self._outbox.channel(name)
        assert isinstance(channel, NtfyChannel)
        language = coordinator.languages.of(None, name)
        home = self._hass.config.location_name
        text = language.say(
            "heartbeat.message", home=home, after=duration(settings.after)
        )
        # Only a server that can replace a message knows this path.
        reply = await channel.async_call_server(
            "POST",
            self._path(channel),
            params={"delay": f"{settings.after:.0f}s", "priority": _HIGH_PRIORITY},
            data=text.encode(),
        )
        if reply.status == HTTPStatus.NOT_FOUND:
            raise permanent(say("heartbeat.cannot_replace"))
        if not reply.ok:
            raise reply.error()
        coordinator.store.put(Shelf.SAFETY, _SCHEDULED_ON, name)

    async def _async_cancel_abandoned(self) -> None:
        """Take back the scheduled message of a heartbeat that has been removed or moved."""
        store = self._coordinator.store
        name = store.shelf(Shelf.SAFETY).get(_SCHEDULED_ON)
        if name is None or (self._settings and self._settings.channel == name):
            return
        store.put(Shelf.SAFETY, _SCHEDULED_ON, None)
        if isinstance(channel := self._outbox.channel(name), NtfyChannel):
            with suppress(ChannelError):
                await channel.async_call_server("DELETE", self._path(channel))

    def _path(self, channel: NtfyChannel) -> str:
        return f"{channel.options['topic']}/{self._sequence_id}"
