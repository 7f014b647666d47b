"""After an outage, many late messages go as one summary."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Final

from ..home.questions import Home
from ..model.delivery import DeliveryKey, Purpose
from ..model.holds import Hold, HoldKind
from ..model.plan import Listing
from ..sending.dispatch import Dispatcher
from ..state.chores import Chore
from ..state.ledger import Ledger
from .summariser import Item, Summariser

MOST_LATE_SINGLY: Final = 10

_OWN: Final = frozenset({HoldKind.BACKLOG, HoldKind.RUNAWAY})


@dataclass
class Backlog:
    """Gathers late messages during an outage, so their summary is what probes the lane."""

    home: Home
    ledger: Ledger
    dispatcher: Dispatcher
    summariser: Summariser

    def gather(self, late: Sequence[DeliveryKey], now: float) -> Chore:
        """Put a lane's late messages into a summary, with earlier summaries' items."""
        with self.dispatcher.lanes.gathering(late[0]):
            yield from self._gather(late, now)

    def _gather(self, late: Sequence[DeliveryKey], now: float) -> Chore:
        piles: dict[str, list[Item]] = {}
        for key in filter(self.dispatcher.lanes.is_waiting, late):
            case, delivery = self.ledger.delivery(key)
            channel = self.home.roster.channels.get(delivery.channel or "")
            if (
                channel
                and not channel.for_programs
                and delivery.purpose is Purpose.MESSAGE
            ):
                piles.setdefault(delivery.party, []).append((case, delivery))
            yield
        for pile in piles.values():
            summaries = [
                (case, carrier)
                for case, carrier in pile
                if case.plan.listing
                and case.plan.listing.hold.kind in _OWN
                and len(case.deliveries) == 1
            ]
            singles = [item for item in pile if item[0].is_event]
            items = singles + [
                i for case, _ in summaries for i in self.summariser.items_of(case)
            ]
            if len(items) > MOST_LATE_SINGLY and len(singles) + len(summaries) > 1:
                listing = Listing(hold=Hold(HoldKind.BACKLOG, now))
                items.sort(key=lambda item: item[1].key)
                summary, carrier = yield from self.summariser.carry(items, listing, now)
                # The summary is due when its newest item was, and so queues behind new
                # messages.
                due_at = max(each.due_at for _, each in singles + summaries)
                self.dispatcher.put(summary, replace(carrier, due_at=due_at))
