"""The held deliveries, in the batches in which they will be released."""

from typing import NamedTuple

from ..model.delivery import Delivery, DeliveryKey, DeliveryState, Hold
from ..model.plan import Directive
from ..model.reasons import Why
from ..routing.admission import Gates
from .timers import Timers


class Batch(NamedTuple):
    """One party's digest of one rule or, with no rule, what is paused for them."""

    party: str
    rule: str | None


def _batch_of(delivery: Delivery | None) -> Batch | None:
    if delivery is None or delivery.state is not DeliveryState.HELD:
        return None
    reason = delivery.reason
    if reason.why is Why.DIGEST:
        return Batch(delivery.party, reason.details["rule"])
    if reason.why in (Why.QUIET_HOURS, Why.SNOOZED):
        return Batch(delivery.party, None)
    return None


class Holds:
    """An index of held deliveries, with a timer for each batch."""

    def __init__(self, gates: Gates) -> None:
        """Start with none."""
        self._gates = gates
        # Each delivery with the time at which it is due.
        self.batches: dict[Batch, dict[DeliveryKey, float]] = {}
        self.timers = Timers[Batch]()

    def __len__(self) -> int:
        """Return how many deliveries are held."""
        return sum(map(len, self.batches.values()))

    def note(self, before: Delivery | None, after: Delivery) -> None:
        """Follow a delivery into or out of its hold."""
        old, new = _batch_of(before), _batch_of(after)
        if old is not None and old != new:
            del self.batches[old][after.key]
            if not self.batches[old]:
                del self.batches[old]
        if new is not None:
            self.batches.setdefault(new, {})[after.key] = after.due_at
            self.timers.set(new, after.due_at)

    def digest_hold(self, directive: Directive, party: str, now: float) -> Hold:
        """Return the hold of a new digest item, which joins any that wait."""
        assert directive.rule is not None
        assert directive.digest is not None
        if waiting := self.batches.get(Batch(party, directive.rule)):
            due = next(iter(waiting.values()))
            return self._gates.digest_at(directive.rule, due, now)
        return self._gates.next_digest(directive.rule, directive.digest, now, now)
