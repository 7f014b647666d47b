"""After an outage, many late messages go as one summary."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Final

from ..home.interfaces import Home
from ..model.bundle import Bundle
from ..model.delivery import Cause, DeliveryKey, Purpose
from ..model.groups import Item
from ..model.holds import HoldKind
from ..sending.bundling import Bundler
from ..sending.lanes import Lanes
from ..state.ledger import Ledger
from ..state.sliced_work import Chore

MOST_LATE_SINGLY: Final = 10


@dataclass
class Backlog:
    """Merges late messages while a lane is down, so that the retry sends the summary."""

    home: Home
    ledger: Ledger
    lanes: Lanes
    bundler: Bundler

    def gather(
        self, late: Sequence[DeliveryKey], subject: Hashable, now: float
    ) -> Chore:
        """Put a lane's late messages into a summary, with earlier summaries' items."""
        with self.lanes.gathering(late[0]):
            by_party: dict[str, list[Item]] = {}
            for key in filter(self.lanes.is_waiting, late):
                if self._may_join(item := self.ledger.delivery(key)):
                    by_party.setdefault(item[1].party, []).append(item)
                yield
            for party_items in by_party.values():
                items = [
                    each
                    for item in party_items
                    for each in self.bundler.items_of(*item)
                ]
                if len(items) > MOST_LATE_SINGLY and len(party_items) > 1:
                    prototype = Bundle(kind=HoldKind.BACKLOG)
                    yield from self.bundler.bundle(items, prototype, subject, now)

    def _may_join(self, item: Item) -> bool:
        """Return whether it is a message for people, and no digest or group's message."""
        case, delivery = item
        channel = self.home.roster.channels.get(delivery.channel or "")
        bundle = delivery.bundle
        return (
            channel is not None
            and not channel.for_programs
            and case.is_event
            # A summary would lose an adopted push's buttons and tag.
            and delivery.cause is not Cause.ADOPTED
            and delivery.purpose is Purpose.MESSAGE
            and (bundle is None or bundle.kind in (HoldKind.BACKLOG, HoldKind.RUNAWAY))
        )
