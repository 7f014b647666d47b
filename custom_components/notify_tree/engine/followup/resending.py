"""Another try for what failed: on request, or once what blocked it has been mended."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from ..admission.table import Admission
from ..model.case import Case
from ..model.delivery import Delivery, DeliveryState
from ..model.holds import MENDABLE, Ending
from ..model.notification import Kind
from ..model.reasons import Reason, Why
from ..model.resending import has_reached, is_still_owed
from ..sending.addressing import readdressed
from ..sending.dispatch import Dispatcher, expiry


@dataclass
class Resender:
    """Queues a failed delivery again only while it has something to say."""

    admission: Admission
    dispatcher: Dispatcher

    def retry(self, cases: Sequence[Case], channel: str | None, now: float) -> int:
        """Queue failed deliveries again and count them; hurry the waiting deliveries."""
        self.dispatcher.lanes.hurry(channel)
        uids, count = {case.uid for case in cases}, 0
        for case in cases:
            for failed in list(case.messages()):
                if failed.state is not DeliveryState.FAILED:
                    continue
                current = readdressed(self.admission.home.roster, case, failed, now)
                is_meant = channel in (None, failed.channel, current.channel)
                if is_meant and is_still_owed(case, current, now):
                    count += case.notification.kind is not Kind.SUMMARY
                    self._queue(case, current, Why.RETRIED(), uids, now)
        self.admission.ledger.forget_refusals(channel)
        return count

    def review(self, case: Case, now: float) -> None:
        """Send the blocked deliveries whose way is open again, and give up the needless."""
        ledger, roster = self.admission.ledger, self.admission.home.roster
        for number in [d.number for d in case.deliveries if d.ending in MENDABLE]:
            blocked = case.deliveries[number]
            current = readdressed(roster, case, blocked, now)
            if (
                now >= expiry(case.notification, blocked)
                or not is_still_owed(case, current, now)
                or (blocked.ending is Ending.LOCKED_OUT and has_reached(case, blocked))
            ):
                self.dispatcher.put(case, replace(blocked, ending=Ending.REFUSED))
            elif self.admission.has_way(self.admission.candidate(case, current), now):
                # The summary of an item was blocked with it, and is queued in its turn.
                summary = ledger.cases.get(blocked.carrier or "")
                carriers = [summary.uid] if summary and summary.live else []
                self._queue(case, current, Why.MENDED(), carriers, now)

    def deadlines(self, case: Case) -> Iterator[float]:
        """Return when a case's blocked deliveries are given up, or have a new quota."""
        for each in case.deliveries:
            if each.ending in MENDABLE:
                yield expiry(case.notification, each)
                yield self.admission.quotas.spent_until(each.destination)

    def _queue(
        self,
        case: Case,
        failed: Delivery,
        reason: Reason,
        carriers: Collection[str],
        now: float,
    ) -> None:
        # An item that is sent again without its summary goes by itself.
        carrier = failed.carrier if failed.carrier in carriers else None
        self.dispatcher.put(case, failed.queued(reason, now, carrier=carrier))
