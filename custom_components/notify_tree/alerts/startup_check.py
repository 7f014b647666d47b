"""The grace period at startup, while stored incidents are checked against the real states."""

from collections.abc import Callable, Iterable
from typing import Final

from homeassistant.core import CoreState, HomeAssistant, callback
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.start import async_at_started

from ..coordinator import LONGEST_DEFERRAL, Coordinator

# End the grace period just before the engine stops deferring overdue steps. A problem
# that has ended then gets its all-clear, and not an escalation.
LONGEST_GRACE_PERIOD: Final = LONGEST_DEFERRAL - 5


class Startup:
    """Holds back overdue reminders and steps until every open incident is confirmed."""

    def __init__(
        self,
        hass: HomeAssistant,
        coordinator: Coordinator,
        unconfirmed: Iterable[tuple[str, str]],
        review_all: Callable[[], None],
    ) -> None:
        """Take the alert and the entity of each open incident."""
        self._review_all = review_all
        self._unconfirmed = set(unconfirmed)
        self._release = coordinator.async_defer_overdue() if self._unconfirmed else None
        # A group or a template sensor says "off" until its sources have loaded. So
        # during the grace period, a good reading does not end an incident.
        self.in_grace_period = hass.state is not CoreState.running
        self._unsubscribes = []
        if self.in_grace_period:
            self._unsubscribes = [
                async_at_started(hass, self._end_grace_period),
                async_call_later(hass, LONGEST_GRACE_PERIOD, self._end_grace_period),
            ]

    @callback
    def async_compared(self, alert: str, entity_id: str) -> None:
        """Note that an incident was confirmed or ended."""
        self._unconfirmed.discard((alert, entity_id))
        if self._release and not self._unconfirmed:
            release, self._release = self._release, None
            release()

    @callback
    def async_stop(self) -> None:
        """Stop waiting."""
        while self._unsubscribes:
            self._unsubscribes.pop()()

    @callback
    def _end_grace_period(self, _cause: object) -> None:
        self.in_grace_period = False
        self._review_all()
