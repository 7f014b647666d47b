"""Keeps our persistent MQTT session connected, and reconnects with back-off."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from time import monotonic
from typing import Final, TypedDict

from homeassistant.core import HomeAssistant
from homeassistant.helpers.storage import Store
from paho.mqtt.enums import MQTTProtocolVersion

from ..const import DOMAIN, LOGGER
from ..phrases import say
from .connection import Connection
from .endpoint import Endpoint
from .errors import BrokerError, OldProtocolError, RefusedError
from .health import BrokerHealth
from .incoming_queue import UnackedMessages
from .subscription import Subscription, find_route, routes_of

ONLINE: Final = b"online"
OFFLINE: Final = b"offline"

FIRST_RETRY: Final = 0.1
SLOWEST_RETRY: Final = 5.0
SLOWEST_RETRY_WHEN_REFUSED: Final = 30.0
# A connection that ends sooner than this does not reset the back-off.
STEADY_AFTER: Final = 5.0
LEAVE_TIMEOUT: Final = 2.0
END_TIMEOUT: Final = 5.0


@dataclass(frozen=True, slots=True)
class SessionPlan:
    """The endpoint and subscriptions to use. Any change needs a new connection."""

    endpoint: Endpoint
    prefix: str
    subscriptions: tuple[Subscription, ...]

    @property
    def status_topic(self) -> str:
        """Return the topic on which we publish `online` and `offline`."""
        return f"{self.prefix}/status"


class Subscribed(TypedDict):
    """Our subscriptions at the broker. We store them because MQTT cannot list them."""

    prefix: str
    filters: list[str]


class Session:
    """Connects, subscribes, catches up, and starts over when the connection is lost."""

    def __init__(
        self,
        hass: HomeAssistant,
        client_id: str,
        on_connection: Callable[[bool, bool], None],
        on_caught_up: Callable[[], None],
    ) -> None:
        """Store the callbacks, without connecting yet."""
        self._hass = hass
        self._client_id = client_id
        self._on_connection = on_connection
        self._on_caught_up = on_caught_up
        self._store = Store[Subscribed](hass, 1, f"{DOMAIN}.mqtt")
        # Makes the old plan's connection close before the new plan's connection opens.
        self._run_lock = asyncio.Lock()
        self.unacked = UnackedMessages(hass)
        self.health = BrokerHealth(hass)
        self.connection: Connection | None = None

    async def async_run(self, plan: SessionPlan) -> None:
        """Stay connected until cancelled."""
        async with self._run_lock:
            delay = FIRST_RETRY
            while True:
                began = monotonic()
                try:
                    error = await self._async_connect_once(plan)
                except BrokerError as failure:
                    error = failure
                if older := _with_older_protocol(plan, error):
                    plan = older
                    continue
                self.health.async_failed(error)
                if monotonic() - began > STEADY_AFTER:
                    delay = FIRST_RETRY
                refused = isinstance(error, RefusedError)
                slowest = SLOWEST_RETRY_WHEN_REFUSED if refused else SLOWEST_RETRY
                await asyncio.sleep(min(delay, slowest))
                delay = min(delay * 2, slowest)

    async def async_end(self, plan: SessionPlan | None) -> None:
        """Delete our stored subscriptions, the broker's session and the retained status."""
        await self._store.async_remove()
        if plan is None:
            return
        try:
            async with asyncio.timeout(END_TIMEOUT):
                await self._async_wipe(plan)
        except (BrokerError, TimeoutError) as error:
            LOGGER.warning(
                "Could not end our session at the MQTT broker: %s",
                str(error) or "it did not answer",
            )

    async def _async_wipe(self, plan: SessionPlan) -> None:
        connection = Connection(
            self._hass, plan.endpoint, self._client_id, persistent=False
        )
        try:
            await connection.async_open()
            await connection.async_publish(plan.status_topic, b"", retain=True)
        except BrokerError as error:
            if not (older := _with_older_protocol(plan, error)):
                raise
            await self._async_wipe(older)
        finally:
            connection.disconnect()

    async def _async_connect_once(self, plan: SessionPlan) -> BrokerError:
        """Serve one connection, and return or raise why it ended."""
        previous = await self._store.async_load()
        connection = self._create_connection(plan, previous)
        try:
            await connection.async_open()
            # MQTT 3.1 has no way to say that the session was kept.
            reports_session = plan.endpoint.protocol is not MQTTProtocolVersion.MQTTv31
            if forgotten := reports_session and not connection.session_present:
                self.unacked.async_expect_no_repeats()
            self.health.async_connected(queue_lost=forgotten and previous is not None)
            return await self._async_serve(connection, plan, previous)
        finally:
            connection.close(say("broker.left"))

    def _create_connection(
        self, plan: SessionPlan, previous: Subscribed | None
    ) -> Connection:
        routes = routes_of(plan.subscriptions, plan.prefix)
        if previous and previous["prefix"] != plan.prefix:
            # Messages that were queued under the previous prefix are still for us.
            routes += routes_of(plan.subscriptions, previous["prefix"])
        connection = Connection(self._hass, plan.endpoint, self._client_id)
        connection.set_will(plan.status_topic, OFFLINE)
        connection.on_message = lambda message: self.unacked.async_add(
            connection, message, find_route(routes, message.topic)
        )
        connection.on_read = self.unacked.async_work
        return connection

    async def _async_serve(
        self, connection: Connection, plan: SessionPlan, previous: Subscribed | None
    ) -> BrokerError:
        filters = {route.filter for route in routes_of(plan.subscriptions, plan.prefix)}
        subscribed = Subscribed(prefix=plan.prefix, filters=sorted(filters))
        self.connection = connection
        try:
            await self._async_subscribe(connection, filters, previous)
            await _async_set_status(connection, plan, ONLINE)
            self._on_connection(True, connection.session_present)
            await self._async_catch_up(connection, plan)
            if subscribed != previous:
                await self._store.async_save(subscribed)
            self._on_caught_up()
            return await connection.async_wait_closed()
        finally:
            self.connection = None
            self._on_connection(False, False)
            # The broker's reply to this publish also confirms that it has received our
            # last acknowledgements.
            with suppress(BrokerError, TimeoutError):
                async with asyncio.timeout(LEAVE_TIMEOUT):
                    await _async_set_status(connection, plan, OFFLINE)
                connection.disconnect()

    async def _async_subscribe(
        self,
        connection: Connection,
        filters: set[str],
        previous: Subscribed | None,
    ) -> None:
        try:
            await connection.async_subscribe(filters)
            if previous:
                await connection.async_unsubscribe(set(previous["filters"]) - filters)
        except RefusedError as error:
            self.health.async_subscription_refused(error)

    async def _async_catch_up(self, connection: Connection, plan: SessionPlan) -> None:
        """Return once the broker has no more messages queued for us.

        A broker may send more only as we acknowledge. So we acknowledge everything,
        send a request that has no effect, and repeat if any message arrives before the
        reply.
        """
        arrivals = None
        while arrivals != self.unacked.arrivals:
            await self.unacked.async_wait_idle()
            arrivals = self.unacked.arrivals
            with suppress(RefusedError):
                await connection.async_unsubscribe([f"{plan.prefix}/nothing"])


async def _async_set_status(
    connection: Connection, plan: SessionPlan, status: bytes
) -> None:
    try:
        await connection.async_publish(plan.status_topic, status, retain=True)
    except RefusedError as error:
        LOGGER.warning("The MQTT broker refused %s: %s", plan.status_topic, error)


def _with_older_protocol(plan: SessionPlan, error: BrokerError) -> SessionPlan | None:
    """Return the plan for MQTT 3.1.1, if the broker has just turned down 5."""
    if (
        isinstance(error, OldProtocolError)
        and plan.endpoint.protocol is MQTTProtocolVersion.MQTTv5
    ):
        endpoint = replace(plan.endpoint, protocol=MQTTProtocolVersion.MQTTv311)
        return replace(plan, endpoint=endpoint)
    return None
