"""The MQTT client's interface to the rest of Notify Tree: publish and subscribe."""

import asyncio
from collections.abc import Callable, Iterable

from homeassistant.config_entries import (
    SIGNAL_CONFIG_ENTRY_CHANGED,
    ConfigEntry,
    ConfigEntryChange,
)
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect

from ..channels.base import ChannelError
from ..config.settings import MqttSettings
from ..const import LOGGER
from ..engine import Failure
from ..ha_internals.mqtt_entry import MQTT_DOMAIN
from ..phrases import say
from .connection import Connection
from .endpoint import async_find_endpoint
from .errors import BrokerError, RefusedError
from .session import Session, SessionPlan
from .subscription import Handler, Subscription, TopicRoute, find_route, routes_of


class Broker:
    """A persistent MQTT session that follows the settings and the MQTT integration."""

    def __init__(self, hass: HomeAssistant, client_id: str) -> None:
        """Create the client.

        `client_id` must be unique, and the same at every start.
        """
        self._hass = hass
        self._session = Session(
            hass, client_id, self._connection_changed, self._caught_up
        )
        self._settings: MqttSettings | None = None
        self._plan: SessionPlan | None = None
        self._inbound_only: list[TopicRoute] = []
        self._tasks: set[asyncio.Task[None]] = set()
        self._subscriptions: list[Subscription] = []
        self._connection_listeners: list[Callable[[bool, bool], None]] = []
        self._caught_up_listeners: list[CALLBACK_TYPE] = []
        self._unfollow: CALLBACK_TYPE | None = None
        self._connected = False

    @property
    def prefix(self) -> str:
        """Return what this site's topics start with."""
        return (self._settings or MqttSettings()).prefix

    @property
    def enabled(self) -> bool:
        """Return whether there is a broker to use."""
        return self._plan is not None

    @property
    def connected(self) -> bool:
        """Return whether we are logged in and subscribed."""
        return self._connected

    @callback
    def async_configure(self, settings: MqttSettings | None) -> None:
        """Connect with new settings, or disconnect if they are None."""
        self._settings = settings
        if self._unfollow is None:
            self._unfollow = async_dispatcher_connect(
                self._hass, SIGNAL_CONFIG_ENTRY_CHANGED, self._entry_changed
            )
        self._apply()

    async def async_stop(self) -> None:
        """Disconnect. The broker queues new messages for us until the next start."""
        if self._unfollow:
            self._unfollow()
            self._unfollow = None
        await self._session.unacked.async_close()
        self._switch_to(None)
        if self._tasks:
            await asyncio.wait(self._tasks)

    async def async_forget(self, settings: MqttSettings | None) -> None:
        """Stop, end the session at the broker, and clear the retained status."""
        await self.async_stop()
        await self._session.async_end(self._plan_for(settings))

    async def async_publish(self, topic: str, payload: bytes, *, retain: bool) -> None:
        """Publish at QoS 1, and return once the broker has it, or raise ChannelError."""
        if find_route(self._inbound_only, topic):
            cause = say("failure.mqtt.own_topic")
            raise ChannelError(Failure(cause, permanent=True))
        try:
            await self._connection().async_publish(topic, payload, retain=retain)
        except RefusedError as error:
            cause = say("failure.mqtt.refused", cause=str(error))
            raise ChannelError(Failure(cause, permanent=True)) from error
        except BrokerError as error:
            cause = say("failure.mqtt.unavailable", cause=str(error))
            raise ChannelError(Failure(cause)) from error

    @callback
    def async_announce(self, topic: str, payload: bytes) -> None:
        """Publish at QoS 0 if connected, and otherwise drop the message."""
        try:
            self._connection().announce(topic, payload)
        except BrokerError as error:
            LOGGER.debug("Nothing was published to %s: %s", topic, error)

    @callback
    def async_subscribe(
        self,
        filters: Iterable[str],
        handler: Handler,
        *,
        inbound_only: bool = False,
    ) -> CALLBACK_TYPE:
        """Have messages handled one at a time, in the order of their arrival.

        A leading `~` in a filter is the prefix. Retained replays are dropped.
        `inbound_only` bars us from publishing to these topics. After unsubscribing,
        the broker goes on keeping the messages for our next start, unless
        `async_configure` is called again first.
        """
        subscription = Subscription(tuple(filters), handler, inbound_only)
        self._subscriptions.append(subscription)
        if self._unfollow:
            self._apply()

        @callback
        def unsubscribe() -> None:
            subscription.active = False
            self._subscriptions.remove(subscription)

        return unsubscribe

    @callback
    def async_listen_connection(
        self, listener: Callable[[bool, bool], None]
    ) -> CALLBACK_TYPE:
        """Call a listener with `(connected, session_present)` at each change."""
        self._connection_listeners.append(listener)
        return lambda: self._connection_listeners.remove(listener)

    @callback
    def async_listen_caught_up(self, listener: CALLBACK_TYPE) -> CALLBACK_TYPE:
        """Call a listener once the messages that the broker queued are handled.

        It is also called if there is no broker to wait for.
        """
        self._caught_up_listeners.append(listener)
        return lambda: self._caught_up_listeners.remove(listener)

    def _connection(self) -> Connection:
        if self._session.connection is None:
            raise BrokerError(
                say("broker.not_connected") if self.enabled else say("broker.none")
            )
        return self._session.connection

    def _plan_for(self, settings: MqttSettings | None) -> SessionPlan | None:
        if settings and (endpoint := async_find_endpoint(self._hass, settings)):
            return SessionPlan(endpoint, settings.prefix, tuple(self._subscriptions))
        return None

    def _apply(self) -> None:
        if (plan := self._plan_for(self._settings)) != self._plan:
            self._switch_to(plan)
        if plan is None:
            self._caught_up()

    def _switch_to(self, plan: SessionPlan | None) -> None:
        self._plan = plan
        for task in self._tasks:
            if not task.cancelling():
                task.cancel()
        self._connection_changed(False, False)
        self._session.health.async_clear()
        if plan is None:
            return
        self._inbound_only = routes_of(
            (each for each in plan.subscriptions if each.inbound_only), plan.prefix
        )
        task = self._hass.async_create_background_task(
            self._session.async_run(plan), "notify_tree MQTT session"
        )
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    @callback
    def _entry_changed(self, _change: ConfigEntryChange, entry: ConfigEntry) -> None:
        if entry.domain == MQTT_DOMAIN:
            self._apply()

    def _connection_changed(self, connected: bool, session_present: bool) -> None:
        if connected != self._connected:
            self._connected = connected
            for listener in list(self._connection_listeners):
                listener(connected, session_present)

    def _caught_up(self) -> None:
        for listener in list(self._caught_up_listeners):
            listener()
