"""Reports the state of the broker connection in the log and in Repairs."""

from typing import Final

from homeassistant.core import HomeAssistant, callback

from .. import repair_issues
from ..const import LOGGER
from .errors import BrokerError, RefusedError

CONNECTION_REFUSED: Final = "mqtt_connection_refused"
SUBSCRIPTION_REFUSED: Final = "mqtt_subscription_refused"


class BrokerHealth:
    """Logs each outage once, and keeps the Repairs."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Start with nothing wrong."""
        self._hass = hass
        self._unavailable = False
        self._refused = False

    @callback
    def async_failed(self, error: BrokerError) -> None:
        """Note a lost connection, or an attempt that failed."""
        if isinstance(error, RefusedError):
            if not self._refused:
                LOGGER.error("Could not log in to the MQTT broker: %s", error)
            self._refused = True
            repair_issues.async_report(self._hass, CONNECTION_REFUSED, cause=str(error))
        elif not self._unavailable:
            LOGGER.warning("The MQTT broker is unavailable: %s", error)
        self._unavailable = True

    @callback
    def async_connected(self, *, queue_lost: bool) -> None:
        """Note a new connection."""
        if self._unavailable:
            LOGGER.info("The MQTT broker is available again")
        if queue_lost:
            LOGGER.warning(
                "The MQTT broker did not keep our session, so whatever was published "
                "while we were disconnected is lost. Turn on the broker's persistence"
            )
        self.async_clear()

    @callback
    def async_subscription_refused(self, error: BrokerError) -> None:
        """Note that the broker refused a subscription, so some messages will not arrive."""
        LOGGER.error("The MQTT broker refused a subscription: %s", error)
        repair_issues.async_report(self._hass, SUBSCRIPTION_REFUSED, cause=str(error))

    @callback
    def async_clear(self) -> None:
        """Forget every problem."""
        self._unavailable = self._refused = False
        repair_issues.async_withdraw(self._hass, CONNECTION_REFUSED)
        repair_issues.async_withdraw(self._hass, SUBSCRIPTION_REFUSED)
