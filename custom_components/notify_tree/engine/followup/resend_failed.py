"""Retries failed deliveries: on request, or once whatever blocked them is fixed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf

from ..admission.table import Admission
from ..home.roster import reaches
from ..model.case import Case
from ..model.delivery import Delivery, DeliveryState
from ..model.holds import MENDABLE, Ending
from ..model.reasons import Reason, Why
from ..model.worth_resending import has_reached, is_still_owed
from ..sending.dispatch import DEFAULT_LIFETIME, Dispatcher, expiry
from ..sending.readdressing import readdressed


@dataclass
class Resender:
    """Requeues a failed delivery, provided that its message is still relevant."""

    admission: Admission
    dispatcher: Dispatcher

    def retry(self, cases: Sequence[Case], channel: str | None, now: float) -> int:
        """Queue failed deliveries again and count them; hurry the waiting deliveries."""
        self.dispatcher.lanes.cancel_backoff(channel)
        count = 0
        for case in cases:
            for failed in list(case.messages()):
                if failed.state is not DeliveryState.FAILED:
                    continue
                current = readdressed(self.admission, case, failed, now)
                is_meant = channel in (None, failed.channel, current.channel)
                way = self.admission.candidate(case, current)
                has_way = reaches(way.channel, way.person, way.destination)
                if is_meant and has_way and is_still_owed(case, current, now):
                    count += 1
                    self._queue(case, current, Why.RETRIED(), now)
        self.admission.ledger.forget_refusals(channel)
        return count

    def review(self, case: Case, now: float) -> None:
        """Requeue blocked deliveries that can go now, and give up those no longer needed."""
        for number in [d.number for d in case.deliveries if d.ending in MENDABLE]:
            blocked = case.delivery(number)
            current = readdressed(self.admission, case, blocked, now)
            if (
                now >= _given_up_at(case, blocked)
                or not is_still_owed(case, current, now)
                or (blocked.ending is Ending.LOCKED_OUT and has_reached(case, blocked))
            ):
                self.dispatcher.put(case, replace(blocked, ending=Ending.REFUSED))
            elif self.admission.is_unblocked(
                self.admission.candidate(case, current), now
            ):
                self._queue(case, current, Why.MENDED(), now)

    def deadlines(self, case: Case, now: float) -> Iterator[float]:
        """Return when a case's blocked deliveries are given up, or have more budget."""
        for each in case.deliveries:
            if each.ending in MENDABLE:
                yield _given_up_at(case, each)
                yield from self.admission.budgets.grows_at(each.destination, now)

    def _queue(self, case: Case, failed: Delivery, reason: Reason, now: float) -> None:
        again = failed.queued(reason, now)
        self.dispatcher.put(
            case, self.dispatcher.rebundled(again, now) if again.bundle else again
        )


def _given_up_at(case: Case, blocked: Delivery) -> float:
    """Return when a blocked delivery is given up.

    An alarm waits for as long as it is unanswered. One that asks for no answer would
    wait for ever, so it gets the default lifetime.
    """
    at = expiry(case.notification, blocked)
    return at if case.unanswered or at < inf else blocked.due_at + DEFAULT_LIFETIME
