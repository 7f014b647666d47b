"""One connection to the broker, from opening to closing.

Each has a paho client of its own. Nothing that was queued on one connection,
neither a message nor an acknowledgement, can therefore go out on the next.
"""

import asyncio
from collections.abc import Callable, Collection
from typing import Any, Final

from homeassistant.core import HomeAssistant
from paho.mqtt.client import Client, ConnectFlags, MQTTMessage
from paho.mqtt.enums import CallbackAPIVersion, MQTTProtocolVersion
from paho.mqtt.packettypes import PacketTypes
from paho.mqtt.properties import Properties
from paho.mqtt.reasoncodes import ReasonCode
from paho.mqtt.subscribeoptions import SubscribeOptions

from ..phrases import say
from .endpoint import Endpoint
from .errors import BrokerError, RefusedError, error_from_reason, error_from_socket
from .paho_loop import PahoLoop

AT_LEAST_ONCE: Final = 1
KEEPALIVE: Final = 30
REPLY_TIMEOUT: Final = 15.0
SESSION_EXPIRY: Final = 30 * 24 * 3600
# Brokers drop messages that overflow their own short queue, so we allow as many in
# flight as MQTT does.
RECEIVE_MAXIMUM: Final = 65535
SEND_MAXIMUM: Final = 20
# The most that a PUBLISH packet adds to its topic and payload.
PUBLISH_OVERHEAD: Final = 10
# No packet has this id, so the reply to CONNECT can be filed under it.
CONNECT_ID: Final = 0
_NO_REPLAYS: Final = SubscribeOptions(
    qos=AT_LEAST_ONCE, retainHandling=SubscribeOptions.RETAIN_DO_NOT_SEND
)


class Connection:
    """Turns paho's callbacks into coroutines, which raise BrokerError."""

    def __init__(
        self,
        hass: HomeAssistant,
        endpoint: Endpoint,
        client_id: str,
        *,
        persistent: bool = True,
    ) -> None:
        """Prepare the client. Unless `persistent`, connecting ends the session."""
        self._hass = hass
        self._endpoint = endpoint
        self._persistent = persistent
        self._v5 = endpoint.protocol is MQTTProtocolVersion.MQTTv5
        self._paho_loop: PahoLoop | None = None
        self._replies: dict[int, asyncio.Future[list[ReasonCode] | None]] = {}
        self._slots = asyncio.Semaphore(SEND_MAXIMUM)
        self._largest_packet: int | None = None
        self._closed = asyncio.Event()
        self._cause = ""
        self.session_present = False
        self.on_message: Callable[[MQTTMessage], None] = lambda _: None
        self.on_read: Callable[[], None] = lambda: None

        self._client = client = Client(
            CallbackAPIVersion.VERSION2,
            client_id,
            clean_session=None if self._v5 else not persistent,
            protocol=endpoint.protocol,
            transport="tcp" if endpoint.websocket_path is None else "websockets",
            reconnect_on_failure=False,
            manual_ack=True,
        )
        client.on_connect = self._on_connect
        client.on_disconnect = self._on_disconnect
        client.on_message = self._on_message
        client.on_publish = self._on_reply
        client.on_subscribe = self._on_reply
        client.on_unsubscribe = self._on_reply
        # Keeps CONNECT queued until the event loop writes it, so that an
        # abandoned attempt cannot take the session from a later attempt.
        client.on_socket_register_write = lambda *_: None

    @property
    def closed(self) -> bool:
        """Return whether the connection has closed."""
        return self._closed.is_set()

    def set_will(self, topic: str, payload: bytes) -> None:
        """Set the last will, which the broker publishes and retains if we drop off."""
        self._client.will_set(topic, payload, AT_LEAST_ONCE, retain=True)

    async def async_open(self) -> None:
        """Connect and log in."""
        opening = self._hass.async_add_executor_job(self._open_socket)
        try:
            error = await asyncio.shield(opening)
        except asyncio.CancelledError:
            opening.add_done_callback(lambda _: self._close_socket())
            raise
        if error:
            raise error
        self._paho_loop = PahoLoop(
            self._client,
            self.on_read,
            lambda: self.close(say("broker.not_mqtt")),
        )
        await self._async_reply(CONNECT_ID)

    def _open_socket(self) -> BrokerError | None:
        """Open the socket, with any handshakes. This blocks."""
        client, endpoint = self._client, self._endpoint
        options: dict[str, Any] = {}
        if self._v5:
            properties = Properties(PacketTypes.CONNECT)  # type: ignore[no-untyped-call]
            properties.ReceiveMaximum = RECEIVE_MAXIMUM
            properties.SessionExpiryInterval = SESSION_EXPIRY if self._persistent else 0
            options = {"clean_start": not self._persistent, "properties": properties}
        try:
            if endpoint.username is not None:
                client.username_pw_set(endpoint.username, endpoint.password)
            if endpoint.websocket_path is not None:
                headers = dict(endpoint.websocket_headers)
                client.ws_set_options(endpoint.websocket_path, headers)
            if endpoint.tls:
                client.tls_set_context(endpoint.tls.create_context())
            client.connect(endpoint.host, endpoint.port, KEEPALIVE, **options)
        except (OSError, ValueError) as error:
            return error_from_socket(error)
        return None

    def _close_socket(self) -> None:
        if sock := self._client.socket():
            sock.close()

    async def async_subscribe(self, filters: Collection[str]) -> None:
        """Subscribe to filters, where possible without the retained messages."""
        options = _NO_REPLAYS if self._v5 else AT_LEAST_ONCE
        requests: list[Any] = [(name, options) for name in filters]
        if requests:
            await self._async_reply(self._client.subscribe(requests)[1])

    async def async_unsubscribe(self, filters: Collection[str]) -> None:
        """Take filters out of the session."""
        if filters:
            await self._async_reply(self._client.unsubscribe(list(filters))[1])

    async def async_publish(self, topic: str, payload: bytes, *, retain: bool) -> None:
        """Publish, and return once the broker has the message."""
        self._check(topic, payload)
        async with self._slots:
            self._raise_if_closed()
            sent = self._client.publish(topic, payload, AT_LEAST_ONCE, retain)
            await self._async_reply(sent.mid)

    def announce(self, topic: str, payload: bytes) -> None:
        """Publish at QoS 0."""
        self._check(topic, payload)
        self._raise_if_closed()
        self._client.publish(topic, payload)

    def _check(self, topic: str, payload: bytes) -> None:
        """Raise RefusedError for a message that would make the broker drop the connection."""
        if not topic or not topic.isprintable() or "+" in topic or "#" in topic:
            raise RefusedError(say("broker.bad_topic"))
        size = len(topic.encode()) + len(payload) + PUBLISH_OVERHEAD
        if self._largest_packet and size > self._largest_packet:
            raise RefusedError(say("broker.too_large", limit=self._largest_packet))

    def acknowledge(self, packet_id: int) -> None:
        """Tell the broker that it may forget a message."""
        self._client.ack(packet_id, AT_LEAST_ONCE)

    def set_reading(self, reading: bool) -> None:
        """Pause or resume reading."""
        if self._paho_loop and reading:
            self._paho_loop.resume()
        elif self._paho_loop:
            self._paho_loop.pause()

    def disconnect(self) -> None:
        """Close in good order, so that the will is not published."""
        if not self.closed:
            self._client.disconnect()
            self._client.loop_write()
            self.close(say("broker.disconnected"))

    def close(self, cause: str) -> None:
        """Close at once, failing every request that awaits its reply."""
        if self.closed:
            return
        self._cause = cause
        self._closed.set()
        if self._paho_loop:
            self._paho_loop.close()
        for packet_id in list(self._replies):
            self._settle(packet_id, None)

    async def async_wait_closed(self) -> BrokerError:
        """Wait until the connection closes, and return the reason."""
        await self._closed.wait()
        return BrokerError(self._cause)

    def _raise_if_closed(self) -> None:
        if self.closed:
            raise BrokerError(self._cause)

    async def _async_reply(self, packet_id: int | None) -> None:
        """Wait for the broker to accept a request."""
        self._raise_if_closed()
        assert packet_id is not None
        reply = self._replies[packet_id] = self._hass.loop.create_future()
        # Closing is the only way to take back a request that is still queued.
        timer = self._hass.loop.call_later(
            REPLY_TIMEOUT, self.close, say("broker.no_answer")
        )
        try:
            reasons = await reply
        finally:
            timer.cancel()
        if reasons is None:
            raise BrokerError(self._cause)
        for reason in reasons:
            if reason.is_failure:
                raise error_from_reason(reason)

    def _settle(self, packet_id: int, reasons: list[ReasonCode] | None) -> None:
        if (reply := self._replies.pop(packet_id, None)) and not reply.done():
            reply.set_result(reasons)

    def _count_packet(self) -> None:
        assert self._paho_loop is not None
        self._paho_loop.packets += 1

    def _on_connect(
        self,
        _client: Client,
        _userdata: None,
        flags: ConnectFlags,
        reason: ReasonCode,
        limits: Properties | None,
    ) -> None:
        self.session_present = flags.session_present
        self._largest_packet = getattr(limits, "MaximumPacketSize", None)
        slots = getattr(limits, "ReceiveMaximum", SEND_MAXIMUM)
        self._slots = asyncio.Semaphore(min(slots, SEND_MAXIMUM))
        self._settle(CONNECT_ID, [reason])

    def _on_disconnect(self, *_: object) -> None:
        self.close(say("broker.closed"))

    def _on_message(
        self, _client: Client, _userdata: None, message: MQTTMessage
    ) -> None:
        self._count_packet()
        self.on_message(message)

    def _on_reply(
        self,
        _client: Client,
        _userdata: None,
        packet_id: int,
        reasons: ReasonCode | list[ReasonCode],
        _properties: Properties | None,
    ) -> None:
        self._count_packet()
        self._settle(packet_id, reasons if isinstance(reasons, list) else [reasons])
