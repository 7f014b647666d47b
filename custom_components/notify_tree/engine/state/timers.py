"""A heap of wake-up times, with one time for each key."""

from collections.abc import Hashable
import heapq
from itertools import count
from math import inf


class Timers[K: Hashable]:
    """Keeps each key's earliest time. A wake-up may be early, so callers check again."""

    def __init__(self) -> None:
        """Start with none."""
        self._times: dict[K, float] = {}
        self._heap: list[tuple[float, int, K]] = []
        self._order = count()

    def set(self, key: K, at: float) -> None:
        """Wake a key no later than a time."""
        if at < self._times.get(key, inf):
            self.reset(key, at)

    def reset(self, key: K, at: float) -> None:
        """Wake a key at a time, in place of any other; at infinity, never."""
        if at == self._times.get(key, inf):
            return
        if at == inf:
            del self._times[key]
        else:
            self._times[key] = at
            heapq.heappush(self._heap, (at, next(self._order), key))
        if len(self._heap) > 2 * len(self._times):
            self._heap = sorted(e for e in self._heap if self._times.get(e[2]) == e[0])

    @property
    def next_at(self) -> float | None:
        """Return a time no later than the earliest."""
        return self._heap[0][0] if self._times else None

    def take_due(self, now: float) -> list[K]:
        """Return the keys whose time has come, and forget them."""
        due = []
        while self._heap and self._heap[0][0] <= now:
            at, _, key = heapq.heappop(self._heap)
            if self._times.get(key) == at:
                del self._times[key]
                due.append(key)
        return due
