"""Schedules the polls ("inquiries") that ask a provider for a message's receipt."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import islice
from math import inf
from typing import Final

from ..model.delivery import Delivery, DeliveryKey
from ..state.timers import Timers

# The wait before the first inquiry. It is fixed, because at a start the channel's own
# `receipt_waits` are not known yet.
FIRST_WAIT: Final = 5
# The most inquiries in flight on one channel, so that polling leaves room for sending.
MOST_AT_ONCE: Final = 4


class Inquiries:
    """The polling schedule. It is not stored, so after a restart each back-off begins again.

    The limit is a number of inquiries and not a time, so downtime uses up none of them.
    """

    def __init__(self) -> None:
        """Start with nothing to follow."""
        self.timers = Timers[DeliveryKey]()
        # Repeating messages from before the start that have not been polled yet.
        self.unheard: set[DeliveryKey] = set()
        # Each delivery's channel, and how many inquiries have brought no outcome.
        self._followed: dict[DeliveryKey, tuple[str | None, int]] = {}
        # Both by channel.
        self._due: dict[str | None, dict[DeliveryKey, None]] = defaultdict(dict)
        self._asking: dict[str | None, set[DeliveryKey]] = defaultdict(set)

    def note(self, before: Delivery | None, after: Delivery) -> None:
        """Start or stop polling for a delivery. Of a bundle, only the lead is polled."""
        key = after.key
        if (before and before.awaits) == after.awaits:
            return
        if followed := self._followed.pop(key, None):
            self.timers.reset(key, inf)
            self.unheard.discard(key)
            self._due[followed[0]].pop(key, None)
            self._asking[followed[0]].discard(key)
        if after.awaits and (after.listing or not after.bundle):
            self._followed[key] = (after.channel, 0)
            self.timers.reset(key, after.updated_at + FIRST_WAIT)
            if after.repeats and before is None:
                self.unheard.add(key)

    def schedule_next(
        self, key: DeliveryKey, waits: Sequence[float], now: float
    ) -> bool:
        """Plan a delivery's next inquiry, and return whether it has any left."""
        channel, times = self._followed[key]
        self._asking[channel].discard(key)
        self.unheard.discard(key)
        if has_more := times < len(waits):
            self._followed[key] = (channel, times + 1)
            self.timers.reset(key, now + waits[times])
        return has_more

    def take_ready(self, now: float) -> list[DeliveryKey]:
        """Return the deliveries to ask about now, and count them as being asked."""
        for key in self.timers.take_due(now):
            self._due[self._followed[key][0]][key] = None
        ready: list[DeliveryKey] = []
        for channel, due in self._due.items():
            asking = self._asking[channel]
            for key in list(islice(due, MOST_AT_ONCE - len(asking))):
                del due[key]
                asking.add(key)
                ready.append(key)
        return ready
