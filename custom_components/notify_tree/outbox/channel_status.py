"""How each channel is doing, from the outcomes of its attempts."""

from dataclasses import dataclass, field
import time

from homeassistant.core import HomeAssistant, callback

from .. import problems
from ..const import LOGGER
from ..engine import Failure, Outcome


@dataclass(slots=True)
class ChannelStatus:
    """A channel has a problem while any destination's last attempt has failed."""

    last_sent_at: float | None = None
    last_error: str | None = None
    last_error_at: float | None = None
    bad_credentials: bool = False
    failing: set[str | None] = field(default_factory=set)

    @property
    def problem(self) -> bool:
        """Return whether the channel is failing."""
        return bool(self.failing)


class ChannelStatuses:
    """Logs a channel's failure once, and once its recovery."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Start with every channel well."""
        self._hass = hass
        self._channels: dict[str, ChannelStatus] = {}

    def of(self, channel: str) -> ChannelStatus:
        """Return a channel's health."""
        if (health := self._channels.get(channel)) is None:
            health = self._channels[channel] = ChannelStatus()
        return health

    @callback
    def async_note(
        self, channel: str, destination: str | None, outcome: Outcome
    ) -> None:
        """Take the outcome of an attempt."""
        health = self.of(channel)
        if isinstance(outcome, Failure):
            self._failed(channel, health, outcome)
            health.failing.add(destination)
            return
        health.last_sent_at = time.time()
        if health.bad_credentials:
            health.bad_credentials = False
            health.failing.clear()
            problems.async_withdraw(self._hass, "bad_credentials", channel)
        elif destination not in health.failing:
            return
        health.failing.discard(destination)
        if not health.problem:
            LOGGER.info("The channel %s works again", channel)

    @callback
    def async_forget(self, channel: str) -> None:
        """Start afresh with a channel that was changed or removed."""
        self._channels.pop(channel, None)
        problems.async_withdraw(self._hass, "bad_credentials", channel)

    def _failed(self, channel: str, health: ChannelStatus, failure: Failure) -> None:
        if not health.problem or failure.cause != health.last_error:
            LOGGER.warning("The channel %s is failing: %s", channel, failure.cause)
        health.last_error, health.last_error_at = failure.cause, time.time()
        if failure.bad_credentials:
            health.bad_credentials = True
            problems.async_report(
                self._hass,
                "bad_credentials",
                channel,
                channel=channel,
                cause=failure.cause,
            )
