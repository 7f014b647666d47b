"""Queues incoming MQTT messages in order, until they are handled and acknowledged."""

import asyncio
from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from time import monotonic
from typing import Any, Final

from homeassistant.core import HomeAssistant, callback
from paho.mqtt.client import MQTTMessage

from ..const import LOGGER
from .connection import Connection
from .subscription import Received, Subscription, TopicRoute

# Run handlers for at most this many seconds before yielding to the event loop.
SLICE: Final = 0.005
# Also yield after this many messages. Sending makes progress once per turn of the loop,
# so with only a time limit a fast machine would pile up notifications in memory.
MOST_IN_SLICE: Final = 3
# Reading pauses while the waiting messages take more memory than this.
MAX_BYTES: Final = 16 * 1024 * 1024
BYTES_PER_ENTRY: Final = 400
# Hash only this many bytes of a payload, since it may be very large.
FINGERPRINTED: Final = 1024 * 1024
CLOSE_TIMEOUT: Final = 3.0


@dataclass(slots=True)
class _Entry:
    """A message that is not yet acknowledged.

    A packet id of 0 needs no acknowledgement.
    """

    connection: Connection
    packet_id: int
    subscription: Subscription | None
    size: int = BYTES_PER_ENTRY
    received: Received | None = None
    stored: asyncio.Future[Any] | None = None


class UnackedMessages:
    """Passes messages to their handlers in order, and acknowledges each once it is stored.

    The queue survives reconnections, because a broker that restarted may have lost the
    messages that we have not handled yet. A broker that stayed up sends them again, and
    those duplicates are dropped.
    """

    def __init__(self, hass: HomeAssistant) -> None:
        """Start empty."""
        self._hass = hass
        self._waiting: deque[_Entry] = deque()
        self._handled: deque[_Entry] = deque()
        # A hash of each unacknowledged message, by packet id, for spotting
        # redeliveries.
        self._unacknowledged: dict[int, int] = {}
        self._bytes = 0
        self._paused: Connection | None = None
        self._worker: asyncio.Task[None] | None = None
        self._watched: asyncio.Future[Any] | None = None
        self._open = True
        self._idle = asyncio.Event()
        self._idle.set()
        self.arrivals = 0

    @callback
    def async_add(
        self, connection: Connection, message: MQTTMessage, route: TopicRoute | None
    ) -> None:
        """Queue a message, or only acknowledge it if it has no route or is a repeat."""
        if not self._open:
            return
        payload = message.payload
        fingerprint = hash((message.topic, len(payload), payload[:FINGERPRINTED]))
        entry = _Entry(connection, message.mid, route.subscription if route else None)
        repeated = message.dup and self._unacknowledged.get(message.mid) == fingerprint
        if route and not (message.retain or repeated):
            entry.received = Received(message.topic, payload, route.prefix)
            entry.size += len(payload)
        if message.qos:
            self._unacknowledged[message.mid] = fingerprint
        self._waiting.append(entry)
        self._idle.clear()
        self.arrivals += 1
        self._bytes += entry.size
        if self._bytes > MAX_BYTES:
            self._paused = connection
            connection.set_reading(False)

    @callback
    def async_expect_no_repeats(self) -> None:
        """Note that the broker lost our session, and so will not redeliver anything."""
        self._unacknowledged.clear()

    @callback
    def async_work(self) -> None:
        """Start on what is waiting, without yielding to the event loop first."""
        if self._open and self._waiting and self._worker is None:
            self._worker = self._hass.async_create_background_task(
                self._async_handle_waiting(), "notify_tree MQTT backlog"
            )
            self._worker.add_done_callback(self._worker_done)

    async def async_wait_idle(self) -> None:
        """Return once all that has arrived is handled and acknowledged."""
        await self._idle.wait()

    async def async_close(self) -> None:
        """Finish the messages in progress.

        The broker keeps the rest for the next start.
        """
        self._open = False
        self._acknowledge()
        with suppress(TimeoutError):
            async with asyncio.timeout(CLOSE_TIMEOUT):
                await self._idle.wait()
        if self._worker:
            self._worker.cancel()
            await asyncio.wait([self._worker])
        self._waiting.clear()
        self._handled.clear()
        self._resume_reading()

    async def _async_handle_waiting(self) -> None:
        deadline, left = monotonic() + SLICE, MOST_IN_SLICE
        while self._open and self._waiting:
            entry = self._waiting[0]
            if entry.subscription and not entry.subscription.active:
                # Leave it unacknowledged, so the broker redelivers it once the
                # subscriber is back.
                self._unacknowledged.pop(entry.packet_id, None)
                entry.packet_id = 0
            elif entry.subscription and entry.received:
                entry.stored = await entry.subscription.handler(entry.received)
            self._finish_first()
            left -= 1
            if not left or monotonic() > deadline:
                await asyncio.sleep(0)
                deadline, left = monotonic() + SLICE, MOST_IN_SLICE

    def _worker_done(self, worker: asyncio.Task[None]) -> None:
        self._worker = None
        if worker.cancelled():
            # Home Assistant is stopping.
            self._open = False
        elif error := worker.exception():
            # Acknowledge the message anyway, or it would come back and fail at every
            # start.
            LOGGER.error("An MQTT message could not be handled", exc_info=error)
            self._finish_first()
        self.async_work()
        self._acknowledge()

    def _finish_first(self) -> None:
        entry = self._waiting.popleft()
        entry.received = None
        self._handled.append(entry)
        self._bytes -= entry.size
        if self._bytes < MAX_BYTES // 2:
            self._resume_reading()
        self._acknowledge()

    def _resume_reading(self) -> None:
        if self._paused:
            self._paused.set_reading(True)
            self._paused = None

    def _acknowledge(self, _: object = None) -> None:
        """Acknowledge up to the first message that is not stored yet."""
        while self._handled:
            entry = self._handled[0]
            if entry.stored and not entry.stored.done():
                if entry.stored is not self._watched:
                    self._watched = entry.stored
                    entry.stored.add_done_callback(self._acknowledge)
                return
            self._handled.popleft()
            if entry.packet_id and not entry.connection.closed:
                entry.connection.acknowledge(entry.packet_id)
                self._unacknowledged.pop(entry.packet_id, None)
        if self._worker is None and not (self._open and self._waiting):
            self._idle.set()
