"""Counts last week's pushes that bypassed Notify Tree, by sender. No text is stored."""

from typing import Final

from homeassistant.core import Context

from ..coordinator import Coordinator
from ..engine import DAY, HOUR, Window
from ..sources.caller import runner_of
from ..storage.key_value_store import Shelf

_WEEK: Final = Window(7 * DAY, HOUR)
# The key for every caller that is not an automation or a script.
_OTHERS: Final = "others"


class Bypasses:
    """A tally for each automation or script, which outlives a restart."""

    def __init__(self, coordinator: Coordinator) -> None:
        """Start from what was stored."""
        self._coordinator = coordinator
        self._tallies = coordinator.store.shelf(Shelf.BYPASSES)

    def count(self, context: Context) -> None:
        """Count one push for the context's automation or script, and drop expired tallies."""
        store, now = self._coordinator.store, self._coordinator.clock.now()
        key = runner_of(self._coordinator.hass, context).id or _OTHERS
        store.put(Shelf.BYPASSES, key, _WEEK.added(self._tallies.get(key, ()), now))
        for each, tally in list(self._tallies.items()):
            if not _WEEK.count(tally[-1:], now):
                store.put(Shelf.BYPASSES, each, None)

    def last_week(self) -> dict[str | None, int]:
        """Return the counts by entity id, with None for all other callers, most first."""
        now = self._coordinator.clock.now()
        counts = {
            key: int(_WEEK.count(tally, now)) for key, tally in self._tallies.items()
        }
        return {
            None if key == _OTHERS else key: counts[key]
            for key in sorted(counts, key=lambda key: (-counts[key], key))
            if counts[key]
        }
