"""When to ask a provider what became of a message that it has accepted."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from math import inf
from typing import Final

from ..model.delivery import Delivery, DeliveryKey
from ..state.timers import Timers

# The waits before each inquiry: 2 hours in all for an SMS, and 5 minutes for a call.
# They are counted, so time in which nothing was running uses up none of them.
MESSAGE_WAITS: Final = (5, 10, 15, 30, 60, 120, 240, 480, 840, 1800, 1800, 1800)
CALL_WAITS: Final = (5,) * 12 + (10,) * 24
# For each channel, so that a flood's receipts leave room for sending.
MOST_AT_ONCE: Final = 4


class Inquiries:
    """Only in memory: after a restart, each back-off begins again."""

    def __init__(self) -> None:
        """Start with nothing to follow."""
        self.timers = Timers[DeliveryKey]()
        self._waits: dict[DeliveryKey, tuple[str | None, Iterator[float]]] = {}
        # Both by channel.
        self._due: dict[str | None, dict[DeliveryKey, None]] = defaultdict(dict)
        self._asking: dict[str | None, set[DeliveryKey]] = defaultdict(set)

    def note(self, before: Delivery | None, after: Delivery) -> None:
        """Follow a change to a delivery. A lead is asked about for its whole bundle."""
        key = after.key
        if (before and before.awaits) == after.awaits:
            return
        if known := self._waits.pop(key, None):
            self.timers.reset(key, inf)
            self._due[known[0]].pop(key, None)
            self._asking[known[0]].discard(key)
        if after.awaits and (after.listing or not after.bundle):
            waits = CALL_WAITS if after.is_call else MESSAGE_WAITS
            self._waits[key] = (after.channel, iter(waits))
            self.put_off(key, after.updated_at)

    def put_off(self, key: DeliveryKey, now: float) -> bool:
        """Plan a delivery's next inquiry, and return whether it has any left."""
        channel, waits = self._waits[key]
        self._asking[channel].discard(key)
        if (wait := next(waits, None)) is not None:
            self.timers.reset(key, now + wait)
        return wait is not None

    def take_ready(self, now: float) -> list[DeliveryKey]:
        """Return the deliveries to ask about now, and count them as being asked."""
        for key in self.timers.take_due(now):
            self._due[self._waits[key][0]][key] = None
        ready: list[DeliveryKey] = []
        for channel, due in self._due.items():
            asking = self._asking[channel]
            for key in list(islice(due, MOST_AT_ONCE - len(asking))):
                del due[key]
                asking.add(key)
                ready.append(key)
        return ready
