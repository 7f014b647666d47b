"""Times at which to look at something again."""

from collections.abc import Hashable
import heapq
from itertools import count


class Timers[K: Hashable]:
    """Keeps each key's earliest time. Whoever is woken checks what is really due."""

    def __init__(self) -> None:
        """Start with none."""
        self._times: dict[K, float] = {}
        self._heap: list[tuple[float, int, K]] = []
        self._order = count()

    def set(self, key: K, at: float) -> None:
        """Wake a key no later than a time."""
        if key not in self._times or at < self._times[key]:
            self._times[key] = at
            heapq.heappush(self._heap, (at, next(self._order), key))

    @property
    def next_at(self) -> float | None:
        """Return the earliest time."""
        return self._heap[0][0] if self._heap else None

    def take_due(self, now: float) -> list[K]:
        """Return the keys whose time has come, and forget them."""
        due = []
        while self._heap and self._heap[0][0] <= now:
            at, _, key = heapq.heappop(self._heap)
            if self._times.get(key) == at:
                del self._times[key]
                due.append(key)
        return due
