"""The time that passes, whatever is done to the wall clock."""

from collections.abc import Callable, Mapping
from math import floor
import time
from typing import Any, Final

# A smaller disagreement between the two clocks is the delay between reading them.
_JUMP: Final = 2.0


def _read_clocks() -> tuple[float, float]:
    return time.time(), time.monotonic()


class SteadyClock:
    """Every time that Notify Tree stores or waits for is of this clock.

    It is the wall clock less an offset, which takes up each jump of the wall clock and
    is stored. So it equals the wall clock in a home whose clock has never been set.
    """

    def __init__(
        self,
        stored: Mapping[str, Any] | None = None,
        read_clocks: Callable[[], tuple[float, float]] = _read_clocks,
    ) -> None:
        """Carry on from a stored `reading`. `read_clocks` gives wall and monotonic time."""
        self._read_clocks = read_clocks
        wall, self._monotonic = read_clocks()
        # In whole seconds, so that a time converts there and back without rounding.
        self.offset: int = stored["offset"] if stored else 0
        if stored and wall - self.offset < stored["time"]:
            self.offset = floor(wall - stored["time"])
        self._now = wall - self.offset

    def now(self) -> float:
        """Return the steady time, in seconds."""
        wall, monotonic = self._read_clocks()
        expected = self._now + max(monotonic - self._monotonic, 0)
        if abs(wall - self.offset - expected) > _JUMP:
            self.offset = round(wall - expected)
        self._now, self._monotonic = max(self._now, wall - self.offset), monotonic
        return self._now

    def wall(self, steady: float) -> float:
        """Return a steady time as the wall clock, set as it is now, would show it."""
        return steady + self.offset

    def steady(self, wall: float) -> float:
        """Return the steady time of something that the wall clock has just dated."""
        return wall - self.offset

    @property
    def reading(self) -> dict[str, Any]:
        """Return what to store, so that the next start never runs back past this moment."""
        return {"time": self._now, "offset": self.offset}
