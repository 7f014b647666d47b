"""A steady clock that is not affected when the wall clock is changed."""

from collections.abc import Callable, Mapping
from math import floor
import time
from typing import Any, Final

# If the wall clock and the monotonic clock disagree by fewer seconds than this, we put
# it down to the delay between reading them and not to a jump.
_JUMP: Final = 2.0


def _read_clocks() -> tuple[float, float]:
    return time.time(), time.monotonic()


class SteadyClock:
    """The clock for every time that Notify Tree stores or waits for.

    Steady time is the wall clock minus a stored offset. When the wall clock jumps, the
    offset changes by the same amount, so steady time does not jump. The two are equal
    in a home whose clock has never been changed.
    """

    def __init__(
        self,
        stored: Mapping[str, Any] | None = None,
        read_clocks: Callable[[], tuple[float, float]] = _read_clocks,
    ) -> None:
        """Resume from a stored `reading`.

        `read_clocks` returns wall and monotonic time.
        """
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
        """Convert a steady time to wall-clock time, using the current offset."""
        return steady + self.offset

    def steady(self, wall: float) -> float:
        """Convert a recent wall-clock time to steady time."""
        return wall - self.offset

    @property
    def reading(self) -> dict[str, Any]:
        """Return the state to store, so that time does not run backwards after a restart."""
        return {"time": self._now, "offset": self.offset}
