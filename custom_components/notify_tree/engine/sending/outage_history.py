"""Records each destination's latest outage, to explain why its messages were late."""

from typing import Final, NamedTuple

from ..model.delivery import Delivery, DeliveryKey, DeliveryState
from ..model.delivery_trail import Mark
from ..model.reasons import Why

# A wait shorter than this is ordinary queueing, and gets no mark.
_WORTH_A_MARK: Final = 5.0


class _Outage(NamedTuple):
    cause: str
    since: float
    # The one delivery that has failed, unless several have.
    only: DeliveryKey | None
    until: float | None = None


class Outages:
    """The latest outage of each lane.

    While a lane is down only one message at a time is tried. The others record few
    failures or none, so their trails get a mark for the outage instead.
    """

    def __init__(self) -> None:
        """Start with none."""
        self._latest: dict[tuple[str | None, str | None], _Outage] = {}

    def note(self, failed: Delivery, cause: str, now: float) -> None:
        """Record a temporary failure, which begins or continues an outage."""
        lane = (failed.channel, failed.destination)
        outage = self._latest.get(lane)
        if outage is None or outage.until is not None:
            outage = _Outage(cause, now, failed.key)
        only = outage.only if outage.only == failed.key else None
        self._latest[lane] = outage._replace(cause=cause, only=only)

    def end(self, channel: str | None, destination: str | None, now: float) -> None:
        """Note that a destination has answered, or that nothing waits for it any more."""
        outage = self._latest.get((channel, destination))
        if outage and outage.until is None:
            self._latest[channel, destination] = outage._replace(until=now)

    def mark_of(self, waiting: Delivery, now: float) -> Mark | None:
        """Return a trail mark for the time that a delivery spent waiting in an outage."""
        outage = self._latest.get((waiting.channel, waiting.destination))
        if outage is None or outage.only == waiting.key:
            return None
        since, until = max(outage.since, waiting.due_at), outage.until or now
        if until - since < _WORTH_A_MARK:
            return None
        return Mark(DeliveryState.WAITING, Why.OUTAGE(cause=outage.cause), since, until)
