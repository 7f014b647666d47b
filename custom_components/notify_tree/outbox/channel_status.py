"""How each channel is doing, from the outcomes of its attempts."""

from collections.abc import Sequence
from dataclasses import dataclass, field
import time
from typing import NamedTuple

from homeassistant.core import HomeAssistant, callback

from .. import problems
from ..const import LOGGER
from ..engine import (
    Decision,
    Delivery,
    DeliveryState,
    Failure,
    Outcome,
    Roster,
    View,
    destinations,
)


class Fault(NamedTuple):
    """Why and when a destination's last attempt failed."""

    cause: str
    at: float
    # A message was lost to it, so only a success shows that it is over.
    lasting: bool


@dataclass(slots=True)
class ChannelStatus:
    """A channel has a problem while any of its destinations has a fault."""

    last_sent_at: float | None = None
    last_error: str | None = None
    last_error_at: float | None = None
    bad_credentials: bool = False
    faults: dict[str | None, Fault] = field(default_factory=dict)

    @property
    def problem(self) -> bool:
        """Return whether the channel is failing."""
        return bool(self.faults)


class ChannelStatuses:
    """Logs a channel's failure once, and once its recovery."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Start with every channel well."""
        self._hass = hass
        self._channels: dict[str, ChannelStatus] = {}
        self._roster: Roster | None = None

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
            health.faults[destination] = Fault(
                outcome.cause, time.time(), outcome.permanent
            )
            return
        health.last_sent_at = time.time()
        if health.bad_credentials:
            health.bad_credentials = False
            health.faults.clear()
            problems.async_withdraw(self._hass, "bad_credentials", channel)
        elif destination not in health.faults:
            return
        health.faults.pop(destination, None)
        if not health.problem:
            LOGGER.info("The channel %s works again", channel)

    @callback
    def async_review(
        self, decisions: Sequence[Decision], view: View, roster: Roster
    ) -> None:
        """Drop the faults that no attempt will end: nothing waits, or the address is gone."""
        troubled = {name: each for name, each in self._channels.items() if each.faults}
        is_changed, self._roster = roster is not self._roster, roster
        if not troubled:
            return
        lost = {
            (each.channel, each.destination)
            for each in decisions
            if isinstance(each, Delivery) and each.state is DeliveryState.FAILED
        }
        for name, health in troubled.items():
            for destination, fault in list(health.faults.items()):
                if is_changed and destination not in _destinations(roster, name):
                    del health.faults[destination]
                elif (name, destination) in lost:
                    health.faults[destination] = fault._replace(lasting=True)
                elif not (fault.lasting or view.is_awaited(name, destination)):
                    del health.faults[destination]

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


def _destinations(roster: Roster, name: str) -> set[str]:
    if (channel := roster.channels.get(name)) is None:
        return set()
    owners = (None, *roster.people.values())
    return {each for owner in owners for each in destinations(channel, owner)}
