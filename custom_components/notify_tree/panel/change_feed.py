"""A subscription that tells an open panel to refresh.

Permissions are checked when the panel then fetches the data.
"""

from collections.abc import Sequence
from contextlib import suppress
from datetime import datetime
from typing import Any, Final

from homeassistant.components import websocket_api
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.event import async_call_later

from ..alerts import SIGNAL_ALERTS
from ..const import DOMAIN
from ..engine import Addressed, Decision
from ..home.directory import SIGNAL_HOME
from ..runtime import SIGNAL_CHANGED, SIGNAL_CONFIGURED, async_get_runtime
from ..safety import SIGNAL_SAFETY

# All the changes within this time make one event.
GATHER: Final = 0.25


@websocket_api.websocket_command({"type": f"{DOMAIN}/subscribe"})
@callback
def subscribe(
    hass: HomeAssistant, connection: websocket_api.ActiveConnection, msg: dict[str, Any]
) -> None:
    """Follow changes until the panel closes, through reloads too."""
    connection.subscriptions[msg["id"]] = _Feed(hass, connection, msg["id"]).async_close
    connection.send_result(msg["id"])


class _Feed:
    """One panel's subscription.

    Events carry only the uid of the user's newest inbox entry.
    """

    def __init__(
        self, hass: HomeAssistant, connection: websocket_api.ActiveConnection, id_: int
    ) -> None:
        self._hass = hass
        self._connection = connection
        self._id = id_
        # The newest uid for each recipient. The user's person is looked up only when an
        # event is sent, to keep `_changed` cheap.
        self._arrivals: dict[str, str] = {}
        self._cancel: CALLBACK_TYPE | None = None
        self._disconnects = [
            async_dispatcher_connect(hass, SIGNAL_CHANGED, self._changed),
            # A preview is out of date once a place, an alert or a setting has changed.
            *(
                async_dispatcher_connect(hass, signal, self._changed)
                for signal in (
                    SIGNAL_HOME,
                    SIGNAL_ALERTS,
                    SIGNAL_CONFIGURED,
                    SIGNAL_SAFETY,
                )
            ),
        ]

    @callback
    def async_close(self) -> None:
        for disconnect in self._disconnects:
            disconnect()
        if self._cancel is not None:
            self._cancel()

    @callback
    def _changed(self, decisions: Sequence[Decision] = ()) -> None:
        for decision in decisions:
            if isinstance(decision, Addressed):
                self._arrivals[decision.party] = decision.uid
        if self._cancel is None:
            self._cancel = async_call_later(self._hass, GATHER, self._tell)

    @callback
    def _tell(self, _now: datetime) -> None:
        arrivals, self._arrivals, self._cancel = self._arrivals, {}, None
        person = None
        # During a reload there is no runtime to look the person up in.
        with suppress(ServiceValidationError):
            roster = async_get_runtime(self._hass).coordinator.directory.roster
            person = roster.person_of_user(self._connection.user.id)
        arrived = arrivals.get(person.key) if person else None
        self._connection.send_event(self._id, {"arrived": arrived})
