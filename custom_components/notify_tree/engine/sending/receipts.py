"""The outcome that follows a provider's acceptance: an SMS arrives, a call is picked up.

An SMS counts as sent until its receipt says otherwise. A call stays in flight, and
so keeps its line, until its receipt ends the attempt.
"""

from dataclasses import dataclass, replace
from typing import Final

from ...phrases import say
from ..home.questions import Home
from ..model.case import Case
from ..model.decisions import Inquiry
from ..model.delivery import Delivery, DeliveryState
from ..model.holds import Ending, Objection
from ..model.outcome import Accepted, Arrived, Failure, Receipt
from ..model.reasons import Why
from ..state.chores import Chore
from ..state.ledger import Ledger
from .dispatch import Dispatcher

MOST_REDIALS: Final = 2
# Short, since many phones let a caller through Do Not Disturb who calls again soon.
REDIAL_AFTER: Final = 30.0


@dataclass
class Receipts:
    """A carrier that never reports has not failed. A call must be known to be taken."""

    home: Home
    ledger: Ledger
    dispatcher: Dispatcher

    def inquire(self, now: float) -> None:
        """Decide on the inquiries whose turn has come."""
        for key in self.dispatcher.inquiries.take_ready(now):
            delivery = self.ledger.delivery(key)[1]
            self.ledger.decide(Inquiry(delivery, self._channel_of(delivery)))

    def take(self, asked: Delivery, receipt: Receipt, now: float) -> None:
        """Take what is known of a delivery, unless its outcome is in already."""
        case = self.ledger.cases.get(asked.uid)
        if case is None or case.delivery(asked.number).awaits != asked.awaits:
            return
        if receipt is None and self.dispatcher.inquiries.put_off(asked.key, now):
            return
        delivery = case.delivery(asked.number)
        if receipt is None and delivery.is_call:
            receipt = Failure(say("failure.call.unknown"))
        confirmed_at = now if isinstance(receipt, Arrived) else None
        if isinstance(receipt, Failure):
            fail = self._miss if delivery.is_call else self._lose
            fail(case, delivery, receipt, now)
        elif delivery.is_call:
            ended = replace(delivery, confirmed_at=confirmed_at)
            self.dispatcher.conclude(case, ended, Accepted(), ended.tries, now)
        else:
            # After its bundle has followed it, or some would await the receipt for ever.
            subject = delivery.bundle.id if delivery.bundle else case.uid
            self.ledger.chores.start(subject, self._close(case, delivery, confirmed_at))

    def _close(self, case: Case, sent: Delivery, confirmed_at: float | None) -> Chore:
        """Stop awaiting a message. Its items come first, so a restart misses none."""
        for its_case, number in [*self._items(sent), (case, sent.number)]:
            each = its_case.delivery(number)
            self.dispatcher.put(
                its_case, replace(each, awaits=None, confirmed_at=confirmed_at)
            )
            yield

    def _miss(self, case: Case, call: Delivery, failure: Failure, now: float) -> None:
        """End a call that nobody took, and plan the next."""
        tries = call.tries._replace(
            missed=call.tries.missed + 1, since=now + REDIAL_AFTER
        )
        is_last = failure.permanent or tries.missed > MOST_REDIALS
        outcome = Failure(failure.cause, permanent=is_last, retry_after=REDIAL_AFTER)
        self.dispatcher.conclude(case, call, outcome, tries, now)

    def _lose(self, case: Case, sent: Delivery, failure: Failure, now: float) -> None:
        """Fail a message that was sent and did not arrive, with all that it carried."""
        objection = Objection(Why.REFUSED(cause=failure.cause), Ending.REFUSED)
        for its_case, number in [*self._items(sent), (case, sent.number)]:
            each = its_case.delivery(number)
            # A fallback would bring old words after the words that have replaced them.
            is_stale = its_case.parties.get(each.party, False)
            tries = each.tries._replace(fell_back=each.tries.fell_back or is_stale)
            self.dispatcher.put(
                its_case,
                each.stopped(objection, now, tries=tries._replace(error=failure.cause))
                if each.key == sent.key
                else each.moved(DeliveryState.CARRIED, now, tries=tries),
            )

    def _items(self, sent: Delivery) -> list[tuple[Case, int]]:
        """Return the numbers of the deliveries that went in a lead's message."""
        return [
            (case, item.number)
            for case in (self.ledger.live_cases() if sent.bundle else ())
            for item in case.deliveries
            if item.awaits == sent.awaits
            and item.listing is None
            and item.bundle
            and sent.bundle
            and item.bundle.id == sent.bundle.id
        ]

    def _channel_of(self, delivery: Delivery) -> str | None:
        """Return the channel that sent a delivery, or what could be its new name."""
        channels = self.home.roster.channels.values()
        alike = [each.name for each in channels if each.reach == delivery.reach]
        return (
            delivery.channel if delivery.channel in alike else next(iter(alike), None)
        )
