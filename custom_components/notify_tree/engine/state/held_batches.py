"""The held deliveries, in the batches in which they will be released."""

from math import inf
from typing import NamedTuple

from ..model.delivery import Delivery, DeliveryKey
from ..model.holds import HOLDS, HoldKind, Release
from .timers import Timers


class Batch(NamedTuple):
    """A party's holds that are released together."""

    party: str
    kind: HoldKind
    name: str = ""

    @property
    def is_prompt(self) -> bool:
        """Return whether it only collects messages briefly, as a group or a backlog does."""
        return HOLDS[self.kind].release is Release.PROMPTLY

    @property
    def goes_whole(self) -> bool:
        """Return whether all of it goes when its first item is due."""
        return HOLDS[self.kind].release is not Release.WITH_PAUSES


def _batch_of(delivery: Delivery | None) -> Batch | None:
    if delivery is None or (hold := delivery.hold) is None or delivery.standby:
        return None
    # All of a party's WITH_PAUSES holds share one batch, so that they can share a
    # summary. That batch is filed under QUIET_HOURS, the commonest of them.
    is_pause = hold.traits.release is Release.WITH_PAUSES
    kind = HoldKind.QUIET_HOURS if is_pause else hold.kind
    return Batch(delivery.party, kind, hold.batch)


class Batches:
    """An index of held deliveries, with a timer for each batch."""

    def __init__(self) -> None:
        """Start with no batches."""
        # Each delivery with the time at which it is due.
        self.items: dict[Batch, dict[DeliveryKey, float]] = {}
        self.timers = Timers[Batch]()
        # These timers run even while a start defers the other timers.
        self.prompt_timers = Timers[Batch]()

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
        if new is not None and after.hold:
            due = inf if after.hold.until is None else after.hold.until
            self.items.setdefault(new, {})[after.key] = due
            self.wake(new, due)

    def wake(self, batch: Batch, at: float) -> None:
        """Have a batch looked at no later than a time."""
        (self.prompt_timers if batch.is_prompt else self.timers).set(batch, at)

    def due(self, batch: Batch, now: float) -> float | None:
        """Return when a batch is next released, or None if it is empty or already due.

        A new item must not join a release that has begun, since it would miss the
        summary and be sent alone.
        """
        due = next(iter(self.items.get(batch, {}).values()), now)
        return due if due > now else None
