"""Sliding-window counters."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil

# Pairs of (time, count), oldest first.
type Tally = Sequence[Sequence[float]]


@dataclass(frozen=True, slots=True)
class Window:
    """A span of time that ends now. It has no state: the caller stores the tally."""

    span: float
    # Times are rounded up to a multiple of this, which keeps a busy tally short.
    grain: float = 0

    def added(self, tally: Tally, now: float) -> list[list[float]]:
        """Return a tally with one more event, and without those that have left the window."""
        at = ceil(now / self.grain) * self.grain if self.grain else now
        counts = {
            earlier: count for earlier, count in tally if earlier > now - self.span
        }
        counts[at] = counts.get(at, 0) + 1
        return [[earlier, count] for earlier, count in counts.items()]

    def count(self, tally: Tally, now: float) -> float:
        """Return how often it has happened within the window."""
        return sum(count for at, count in tally if at > now - self.span)

    def falls_at(self, tally: Tally, now: float) -> float | None:
        """Return when the count next falls."""
        return next((at + self.span for at, _ in tally if at > now - self.span), None)
