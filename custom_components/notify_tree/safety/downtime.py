"""Tells the admins, after a start, for how long Home Assistant was down."""

from contextlib import suppress
from typing import Final

from homeassistant.core import CoreState, callback

from ..coordinator import Coordinator
from ..engine import HOUR, MINUTE, FixedAudience, Refusal, Request, spoken_time
from ..phrases import say
from ..storage.key_value_store import Shelf

DOWN_TYPE: Final = "notify_tree.was_down"

# The shelf's key for when we last ran, by the wall clock.
_ALIVE_AT: Final = "alive_at"
_WORTH_TELLING: Final = 5 * MINUTE
# A machine with no clock of its own learns the time within this.
_CLOCK_SET_WITHIN: Final = HOUR


class Downtime:
    """Notes each minute that we run, so that even a power cut leaves its time behind."""

    def __init__(self, coordinator: Coordinator) -> None:
        """Read when we last ran. A reload of the integration alone is no downtime."""
        self._coordinator = coordinator
        self._started_at = coordinator.clock.now()
        self._stopped_at: float | None = None
        if coordinator.hass.state is not CoreState.running:
            self._stopped_at = coordinator.store.shelf(Shelf.SAFETY).get(_ALIVE_AT)

    @callback
    def async_note_alive(self) -> None:
        """Store the time."""
        clock = self._coordinator.clock
        self._coordinator.store.put(Shelf.SAFETY, _ALIVE_AT, clock.wall(clock.now()))

    @callback
    def async_tell(self) -> None:
        """Tell of the downtime, once the wall clock shows that there was one."""
        coordinator, stopped = self._coordinator, self._stopped_at
        clock, zone = coordinator.clock, coordinator.directory.time_zone
        if stopped is None or clock.now() - self._started_at > _CLOCK_SET_WITHIN:
            return
        started = clock.wall(self._started_at)
        if started - stopped > _WORTH_TELLING:
            self._stopped_at = None
            start, end = (
                spoken_time(each, started, zone) for each in (stopped, started)
            )
            request = Request(
                type=DOWN_TYPE,
                message=say("downtime.message", start=start, end=end),
                to=(FixedAudience.ADMINS,),
            )
            with suppress(Refusal):
                coordinator.async_raise(request)
