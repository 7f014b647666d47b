"""Handles receipts, which say whether an accepted SMS arrived or a call was picked up.

An SMS counts as sent until its receipt says otherwise. A call stays in flight, so that
no other call to the number starts, until its receipt ends the attempt. A message that
the provider repeats is cancelled by the first inquiry after it is no longer wanted.
"""

from dataclasses import dataclass, replace
from typing import Final

from ...phrases import say
from ..home.interfaces import Home
from ..home.roster import reaches
from ..model.case import Case
from ..model.decisions import Inquiry
from ..model.delivery import Delivery, DeliveryState, is_same_kind
from ..model.facts import State
from ..model.holds import Ending, Objection
from ..model.outcome import (
    Accepted,
    Acknowledged,
    Arrived,
    Failure,
    KeyPressed,
    Receipt,
)
from ..model.policy import ChannelPolicy
from ..model.reasons import Why
from ..state.ledger import Ledger
from ..state.sliced_work import Chore
from .dispatch import Dispatcher

MOST_REDIALS: Final = 2
# Short, since many phones let a caller through Do Not Disturb who calls again soon.
REDIAL_AFTER: Final = 30.0


@dataclass
class Receipts:
    """Applies receipts. With no receipt, an SMS counts as sent and a call as missed."""

    home: Home
    ledger: Ledger
    dispatcher: Dispatcher

    def inquire(self, now: float) -> None:
        """Decide on the inquiries whose turn has come."""
        for key in self.dispatcher.inquiries.take_ready(now):
            case, delivery = self.ledger.delivery(key)
            channel = self._channel_of(delivery)
            cancels = delivery.repeats and not self._is_wanted(case, delivery, now)
            self.ledger.decide(
                Inquiry(delivery, channel.name if channel else None, cancels)
            )

    def answers(self, asked: Delivery) -> bool:
        """Return whether acknowledging a message at its provider answers its notification."""
        case = self._awaiting(asked)
        return (
            case is not None
            and case.notification.wants_answer
            and not asked.in_summary
            and self._is_still_theirs(asked)
        )

    def take(self, asked: Delivery, receipt: Receipt, now: float) -> None:
        """Apply a receipt, unless the delivery no longer awaits it."""
        if (case := self._awaiting(asked)) is None:
            return
        delivery = case.delivery(asked.number)
        if isinstance(receipt, KeyPressed):
            self.dispatcher.put(case, replace(delivery, confirmed_at=now))
            return
        if receipt is None:
            channel = self._channel_of(delivery)
            waits = channel.receipt_waits if channel else ()
            if self.dispatcher.inquiries.schedule_next(asked.key, waits, now):
                return
        if delivery.is_call and delivery.confirmed_at:
            receipt = Arrived()
        elif delivery.is_call and receipt is None:
            receipt = Failure(say("failure.call.unknown"))
        confirmed_at = now if isinstance(receipt, Arrived | Acknowledged) else None
        if isinstance(receipt, Failure):
            fail = self._fail_call if delivery.is_call else self._fail_message
            fail(case, delivery, receipt, now)
        elif delivery.is_call:
            ended = replace(delivery, confirmed_at=confirmed_at)
            self.dispatcher.conclude(case, ended, Accepted(), ended.tries, now)
        else:
            # Queue this behind the chore that copies the lead's outcome to its bundle.
            # Otherwise some items would be left awaiting the receipt for ever.
            subject = delivery.bundle.id if delivery.bundle else case.uid
            self.ledger.sliced_work.start(
                subject, self._close(case, delivery, confirmed_at)
            )

    def _awaiting(self, asked: Delivery) -> Case | None:
        case = self.ledger.cases.get(asked.uid)
        is_awaited = case and case.delivery(asked.number).awaits == asked.awaits
        return case if is_awaited else None

    def _is_wanted(self, case: Case, sent: Delivery, now: float) -> bool:
        """Return whether anything in a repeating message is still worth ringing for."""
        carried = [*self._items(sent), (case, sent.number)]
        # A person may be missing for a moment, as while Home Assistant reloads them.
        is_missing = sent.person not in self.home.roster.people
        return (is_missing or self._is_still_theirs(sent)) and any(
            _still_rings(item_case, item_case.delivery(number), now)
            for item_case, number in carried
        )

    def _is_still_theirs(self, sent: Delivery) -> bool:
        person = self.home.roster.people.get(sent.person or "")
        return reaches(self._channel_of(sent), person, sent.destination)

    def _close(self, case: Case, sent: Delivery, confirmed_at: float | None) -> Chore:
        """Stop awaiting a receipt. The lead goes last, so a restart midway misses no item."""
        for item_case, number in [*self._items(sent), (case, sent.number)]:
            each = item_case.delivery(number)
            self.dispatcher.put(
                item_case, replace(each, awaits=None, confirmed_at=confirmed_at)
            )
            yield

    def _fail_call(
        self, case: Case, call: Delivery, failure: Failure, now: float
    ) -> None:
        """End a call that nobody took, and plan the next."""
        tries = call.tries._replace(
            missed=call.tries.missed + 1, since=now + REDIAL_AFTER
        )
        is_last = failure.permanent or tries.missed > MOST_REDIALS
        outcome = Failure(failure.cause, permanent=is_last, retry_after=REDIAL_AFTER)
        self.dispatcher.conclude(case, call, outcome, tries, now)

    def _fail_message(
        self, case: Case, sent: Delivery, failure: Failure, now: float
    ) -> None:
        """Fail a message that was sent and did not arrive, with all that it carried."""
        objection = Objection(Why.REFUSED(cause=failure.cause), Ending.REFUSED)
        for item_case, number in [*self._items(sent), (case, sent.number)]:
            each = item_case.delivery(number)
            # Prevent the fallback of a replaced message, which would arrive after the
            # newer one.
            is_stale = item_case.parties.get(each.party, False)
            tries = each.tries._replace(fell_back=each.tries.fell_back or is_stale)
            self.dispatcher.put(
                item_case,
                each.stopped(objection, now, tries=tries._replace(error=failure.cause))
                if each.key == sent.key
                else each.moved(DeliveryState.CARRIED, now, tries=tries),
            )

    def _items(self, sent: Delivery) -> list[tuple[Case, int]]:
        """Return the case and number of each delivery that was sent in a lead's bundle."""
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

    def _channel_of(self, delivery: Delivery) -> ChannelPolicy | None:
        """Return the channel that sent a delivery, or one of its kind if that was renamed."""
        alike = {
            name: each
            for name, each in self.home.roster.channels.items()
            if is_same_kind(each, delivery.destination)
        }
        return alike.get(delivery.channel or "") or next(iter(alike.values()), None)


def _still_rings(case: Case, sent: Delivery, now: float) -> bool:
    """Return whether a repeating message is still open, unanswered and not replaced."""
    has_replied = any(each.by == sent.person for each in case.facts.referrals)
    is_overtaken = any(
        each.repeats and each.destination == sent.destination
        for each in case.deliveries
        if each.number > sent.number
    )
    return case.state is State.OPEN and not (
        has_replied
        or is_overtaken
        or case.parties.get(sent.party)
        or case.notification.has_expired(now)
    )
