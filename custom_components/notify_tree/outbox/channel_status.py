"""How each channel is doing, from the outcomes of its attempts and probes."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field, replace
import time
from typing import Final

from homeassistant.core import HomeAssistant, callback

from .. import repair_issues
from ..channels.base import Channel
from ..clock import SteadyClock
from ..const import LOGGER
from ..engine import (
    MINUTE,
    Decision,
    Delivery,
    DeliveryState,
    Failure,
    Outcome,
    Reach,
    Roster,
    View,
    address_of,
    destinations,
)
from ..ha_internals.mobile_app import async_push_token
from ..storage.key_value_store import Shelf, Store
from ..storage.shelf_types import ChannelFault

# Used as the destination of a fault that affects the channel as a whole.
WHOLE_CHANNEL: Final = ""
# Shorter outages of a provider or a sensor are everyday life.
OUTAGE_COUNTS_AFTER: Final = 30 * MINUTE


@dataclass(slots=True)
class ChannelStatus:
    """A channel has a problem while any of its destinations has a fault."""

    last_sent_at: float | None = None
    last_error: str | None = None
    last_error_at: float | None = None
    faults: dict[str, ChannelFault] = field(default_factory=dict)

    @property
    def problem(self) -> bool:
        """Return whether the channel is failing."""
        return bool(self.faults)


class ChannelStatuses:
    """Tracks the channels' faults.

    They survive restarts, and clear when a send or probe works.
    """

    def __init__(
        self,
        hass: HomeAssistant,
        store: Store,
        clock: SteadyClock,
        channel_named: Callable[[str], Channel | None],
    ) -> None:
        """Start with the stored faults."""
        self._hass = hass
        self._store = store
        self._clock = clock
        self._channel_named = channel_named
        self._channels: dict[str, ChannelStatus] = {}
        self._roster: Roster | None = None
        now = clock.now()
        for key, stored in list(store.shelf(Shelf.CHANNEL_FAULTS).items()):
            name, _, destination = key.partition("|")
            status, fault = self.of(name), stored
            status.last_error, status.last_error_at = fault.cause, clock.wall(fault.at)
            # Do not count our own downtime towards a short outage, since we do not know
            # whether the provider was failing then.
            if (
                seen := fault.at - fault.since
            ) < OUTAGE_COUNTS_AFTER and not fault.permanent:
                fault = replace(fault, since=now - seen, at=now)
            self._put(name, destination, fault)

    def of(self, channel: str) -> ChannelStatus:
        """Return a channel's health."""
        return self._channels.setdefault(channel, ChannelStatus())

    @callback
    def async_note(
        self, channel: str, destination: str | None, outcome: Outcome
    ) -> None:
        """Take the outcome of an attempt."""
        if isinstance(outcome, Failure):
            self._fail(channel, destination or WHOLE_CHANNEL, outcome)
            return
        status = self.of(channel)
        status.last_sent_at = time.time()
        self._end(
            channel,
            [
                key
                for key, fault in status.faults.items()
                if key in (destination, WHOLE_CHANNEL) or fault.bad_credentials
            ],
        )

    @callback
    def async_note_probe(
        self, channel: str, destination: str, failure: Failure | None
    ) -> None:
        """Take the outcome of a probe of a phone, or of the whole channel."""
        if failure:
            self._fail(channel, destination, failure)
        else:
            self._end(channel, self.ended_by_probe(channel, destination))

    def ended_by_probe(self, channel: str, probed: str) -> dict[str, ChannelFault]:
        """Return the faults that a successful probe of a destination would clear."""
        return {
            destination: fault
            for destination, fault in self.of(channel).faults.items()
            if self._probe_for(channel, destination, fault) == probed
        }

    @callback
    def async_review(
        self, decisions: Sequence[Decision], view: View, roster: Roster
    ) -> None:
        """Clear faults that no longer apply, and mark those that cost a message.

        A fault is cleared when its address is gone or its quota has been renewed. A
        brief fault is also cleared when no waiting message or probe could ever clear
        it.
        """
        failing = {name: each for name, each in self._channels.items() if each.faults}
        is_changed, self._roster = roster is not self._roster, roster
        if not failing:
            return
        lost = {
            (each.channel, each.destination)
            for each in decisions
            if isinstance(each, Delivery) and each.state is DeliveryState.FAILED
        }
        for name, status in failing.items():
            for destination, fault in list(status.faults.items()):
                is_renewed = fault.until is not None and time.time() >= fault.until
                if is_renewed or (is_changed and _is_gone(roster, name, destination)):
                    self._put(name, destination, None)
                elif (name, destination) in lost:
                    self._put(name, destination, replace(fault, lost_message=True))
                elif not (
                    fault.permanent
                    or fault.lost_message
                    or fault.at - fault.since >= OUTAGE_COUNTS_AFTER
                    or view.is_awaited(name, destination)
                    or self._probe_for(name, destination, fault) is not None
                ):
                    self._put(name, destination, None)

    @callback
    def async_forget(self, channel: str) -> None:
        """Start afresh with a channel that was changed or removed."""
        for destination in list(self.of(channel).faults):
            self._put(channel, destination, None)
        del self._channels[channel]

    def _probe_for(
        self, name: str, destination: str, fault: ChannelFault
    ) -> str | None:
        """Return the destination whose probe could clear a fault, if there is one."""
        if (channel := self._channel_named(name)) is None or fault.until:
            return None
        if channel.reach is Reach.APP:
            has_relay = async_push_token(self._hass, address_of(destination))
            return destination if has_relay else None
        # A successful login does not show that one person's address is valid.
        is_about_address = (
            fault.permanent and not fault.bad_credentials and address_of(destination)
        )
        if destination == WHOLE_CHANNEL or (channel.has_login and not is_about_address):
            return WHOLE_CHANNEL
        return None

    def _fail(self, channel: str, destination: str, failure: Failure) -> None:
        status, now = self.of(channel), self._clock.now()
        if not status.problem or failure.cause != status.last_error:
            LOGGER.warning("The channel %s is failing: %s", channel, failure.cause)
        status.last_error, status.last_error_at = failure.cause, time.time()
        before = status.faults.get(destination)
        fault = ChannelFault(
            cause=failure.cause,
            since=before.since if before else now,
            at=now,
            permanent=failure.permanent,
            bad_credentials=failure.bad_credentials,
            until=failure.quota.resets_at if failure.quota else None,
        )
        self._put(channel, destination, fault)

    def _end(self, channel: str, ended: Collection[str]) -> None:
        for destination in ended:
            self._put(channel, destination, None)
        if ended and not self.of(channel).problem:
            LOGGER.info("The channel %s works again", channel)

    def _put(self, channel: str, destination: str, fault: ChannelFault | None) -> None:
        faults = self.of(channel).faults
        if fault:
            faults[destination] = fault
        else:
            del faults[destination]
        self._store.put(Shelf.CHANNEL_FAULTS, f"{channel}|{destination}", fault)
        if cause := next((f.cause for f in faults.values() if f.bad_credentials), None):
            repair_issues.async_report(
                self._hass, "bad_credentials", channel, channel=channel, cause=cause
            )
        else:
            repair_issues.async_withdraw(self._hass, "bad_credentials", channel)


def _is_gone(roster: Roster, name: str, destination: str) -> bool:
    if (channel := roster.channels.get(name)) is None:
        return roster.is_complete
    owners = (None, *roster.people.values())
    current = {each for owner in owners for each in destinations(channel, owner)}
    return destination not in {WHOLE_CHANNEL, *current}
