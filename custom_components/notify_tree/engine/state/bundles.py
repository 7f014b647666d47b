"""Which deliveries make up each bundle that is on its way."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from itertools import count

from ..model.bundle import Bundle
from ..model.delivery import SENDING, Delivery, DeliveryKey, DeliveryState
from .timers import Timers


class Bundles:
    """An index, by the bundles' ids. Each delivery's `bundle` is what is stored."""

    def __init__(self) -> None:
        """Start with no bundles."""
        self._carried: dict[str, dict[DeliveryKey, None]] = {}
        self.leads: dict[str, DeliveryKey] = {}
        # The lead that left each bundle. The next lead inherits its due time and
        # attempts.
        self.former_leads: dict[str, Delivery] = {}
        # The bundles that may need a lead, or whose lead has ended.
        self.unsettled: dict[str, None] = {}
        # The bundles still being filled, by their feeder (a chore's subject) and
        # destination.
        self._forming: dict[Hashable, str] = {}
        self.feeders: dict[str, Hashable] = {}
        # When to settle again a bundle that met a fault.
        self.retries = Timers[str]()
        self._serial = count()

    def __contains__(self, id_: str) -> bool:
        """Return whether a bundle carries anything."""
        return id_ in self._carried

    def carried(self, id_: str) -> Iterator[DeliveryKey]:
        """Yield a bundle's carried deliveries, skipping any that leave during the iteration."""
        for key in list(self._carried.get(id_, ())):
            if key in self._carried.get(id_, ()):
                yield key

    def size(self, id_: str) -> int:
        """Return how many deliveries a bundle has, with its lead."""
        return len(self._carried.get(id_, ())) + 1

    def forming(
        self, prototype: Bundle, feeder: Hashable, first: Delivery, now: float
    ) -> Bundle:
        """Return a bundle that has no lead yet, and gets none while `feeder` has a chore."""
        key = (
            feeder,
            prototype.kind,
            prototype.batch,
            first.party,
            first.channel,
            first.destination,
        )
        if key not in self._forming:
            id_ = f"{first.uid}-{int(now):x}-{next(self._serial):x}"
            self._forming[key], self.feeders[id_] = id_, feeder
            self.unsettled[id_] = None
        return replace(prototype, id=self._forming[key])

    def close(self, id_: str) -> None:
        """Stop adding to a bundle, since a later delivery could be missing from its text."""
        if self.feeders.pop(id_, None) is not None:
            self._forming = {way: i for way, i in self._forming.items() if i != id_}

    def note(self, before: Delivery | None, after: Delivery) -> None:
        """Follow a change to a delivery."""
        if before and (old := before.bundle):
            if before.state is DeliveryState.CARRIED:
                del self._carried[old.id][before.key]
                if not self._carried[old.id]:
                    del self._carried[old.id]
                    self.unsettled[old.id] = None
            elif self.leads.get(old.id) == before.key and after.listing is None:
                del self.leads[old.id]
                self.former_leads[old.id] = before
                self.unsettled[old.id] = None
        if (new := after.bundle) is None:
            return
        if after.state is DeliveryState.CARRIED:
            self._carried.setdefault(new.id, {})[after.key] = None
            self.unsettled[new.id] = None
        elif after.listing is not None:
            self.leads[new.id] = after.key
            if after.state not in SENDING:
                self.unsettled[new.id] = None
