"""The held deliveries, in the batches in which they will be released."""

from typing import NamedTuple

from ..model.delivery import Delivery, DeliveryKey
from .timers import Timers


class Batch(NamedTuple):
    """A party, and the `batch` of their holds."""

    party: str
    name: str


def _batch_of(delivery: Delivery | None) -> Batch | None:
    if delivery is None or delivery.hold is None or delivery.standby:
        return None
    return Batch(delivery.party, delivery.hold.batch)


class Batches:
    """An index of held deliveries, with a timer for each batch."""

    def __init__(self) -> None:
        """Start with no batches."""
        # Each delivery with the time at which it is due.
        self.items: dict[Batch, dict[DeliveryKey, float]] = {}
        self.timers = Timers[Batch]()

    def __len__(self) -> int:
        """Return how many deliveries are held."""
        return sum(map(len, self.items.values()))

    def note(self, before: Delivery | None, after: Delivery) -> None:
        """Follow a delivery into or out of its hold."""
        old, new = _batch_of(before), _batch_of(after)
        if old is not None and old != new:
            del self.items[old][after.key]
            if not self.items[old]:
                del self.items[old]
        if new is not None:
            self.items.setdefault(new, {})[after.key] = after.due_at
            self.timers.set(new, after.due_at)

    def due(self, party: str, name: str) -> float | None:
        """Return when a batch's first item is due, if it has any."""
        return next(iter(self.items.get(Batch(party, name), {}).values()), None)
