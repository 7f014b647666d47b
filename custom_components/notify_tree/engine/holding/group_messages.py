"""Makes one message of a group's held items: a ring, a quiet update, or its end."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import Final

from ..admission.candidate import Moment
from ..admission.table import Admission
from ..model.case import Case
from ..model.delivery import (
    ADMINS_ROUND,
    ALL_CLEAR_ROUND,
    FIRST_ROUND,
    MADE,
    PENDING,
    Cause,
    Delivery,
    DeliveryState,
    Purpose,
)
from ..model.groups import Members, all_clear_of, listing_of, rings
from ..model.holds import Ending, Hold, HoldKind, Objection
from ..model.notification import Text
from ..model.reasons import Why
from ..model.words import group_words, own_words
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger
from .summariser import Item, Summariser

_TOLD: Final = Objection(Why.IN_GROUP(), Ending.GROUPED)


@dataclass
class GroupMessages:
    """A party's message lists only the members that were for them."""

    ledger: Ledger
    admission: Admission
    dispatcher: Dispatcher
    summariser: Summariser

    def release(self, uid: str, held: list[Item], now: float) -> None:
        """Send what one destination is to hear of a group's held items."""
        members, first = self.ledger.groups.members(uid), held[0][1]
        items, waiting_since = self._with_unsent(members, held)
        told = list(_told(members, first))
        alarms = [item for item in items if not item[1].round.is_follow_up]
        loud = [
            (case, item)
            for case, item in alarms
            if rings(members, case.notification, item.round, item.destination, MADE)
        ]
        open_ = [each for each in told if each[0].standing.open]
        hold = Hold(HoldKind.GROUP, now, uid)
        channel = self.admission.home.roster.channels.get(first.channel or "")
        if len(told) <= 1 and len(items) == 1 and (loud or not alarms):
            self._alone(*items[0], now)
        elif open_ and (loud or (channel and channel.updatable)):
            lead = (loud or alarms or open_)[-1][0]
            listing = replace(listing_of(open_, hold, over=False), lead=lead.uid)
            # The last item gives the message its sound.
            items.sort(key=lambda item: (item in loud, item[1].priority))
            cause = Cause.SUMMARY if loud else Cause.REFRESH
            summary, carrier = self.summariser.carry(items, listing, now, cause)
            priority = max(item.priority for _, item in loud or items)
            is_for_admins = loud and all(item.round == ADMINS_ROUND for _, item in loud)
            carrier = replace(
                carrier,
                round=ADMINS_ROUND if is_for_admins else FIRST_ROUND,
                priority=priority,
                due_at=min(waiting_since, now),
            )
            self.dispatcher.offer(summary, carrier, now, Moment.QUEUED)
        else:
            self._conclude(items, told, hold, now)

    def _conclude(
        self, items: list[Item], told: list[tuple[Case, Text]], hold: Hold, now: float
    ) -> None:
        """Tell a group's end or its answer, once, and nothing where that is still to come."""
        ends = [item for item in items if item[1].cause is Cause.ALL_CLEAR]
        updates = [item for item in items if item[1].purpose is not Purpose.MESSAGE]
        sent: list[Item] = []
        if ends and all(case.standing.resolution for case, _ in told):
            over = [(case, all_clear_of(case) or text) for case, text in told]
            listing = listing_of(over, hold, over=True)
            carried = self.summariser.carry(sent := ends, listing, now, Cause.ALL_CLEAR)
            self.dispatcher.offer(
                carried[0],
                replace(carried[1], round=ALL_CLEAR_ROUND),
                now,
                Moment.QUEUED,
            )
        elif updates and not any(case.standing.open for case, _ in told):
            [(case, update)] = sent = updates[-1:]
            if (tie := case.notification.group) and told:
                text = group_words(listing_of(told, hold, over=False), tie.name)
                update = replace(update, text=text)
            self._alone(case, update, now)
        keys = {item.key for _, item in sent}
        for case, item in items:
            if item.key not in keys:
                self.dispatcher.withdraw(case, item, _TOLD, now)

    def _alone(self, case: Case, item: Delivery, now: float) -> None:
        reason = Why.ALL_CLEAR() if item.cause is Cause.ALL_CLEAR else Why.RELEASED()
        self.dispatcher.offer(
            case, item.queued(reason, now, carrier=None), now, Moment.QUEUED
        )

    def _with_unsent(
        self, members: Members, held: list[Item]
    ) -> tuple[list[Item], float]:
        """Add what an outage has kept from the destination, and say since when."""
        items, since, first = list(held), inf, held[0][1]
        lanes = self.dispatcher.lanes
        for case in members:
            for each in case.deliveries:
                if each.state is not DeliveryState.WAITING or (
                    each.party,
                    each.destination,
                ) != (first.party, first.destination):
                    continue
                summary = self.ledger.cases.get(each.carrier or "")
                if summary and not summary.notification.group:
                    continue
                queued = summary.deliveries if summary else [each]
                if each.cause is not Cause.FALLBACK and not any(
                    lanes.in_flight(d.key) for d in queued
                ):
                    items.append((case, each))
                    since = min(since, queued[0].due_at)
        return items, since


def _told(members: Members, to: Delivery) -> Iterator[tuple[Case, Text]]:
    """Return the members that a destination has had or is to have, in its words."""
    for case in members:
        for each in case.deliveries if case.parties.get(to.party) is False else ():
            is_coming = each.state in PENDING and not (
                each.hold and each.hold.kind is not HoldKind.GROUP
            )
            if (
                each.destination == to.destination
                and (each.has_told or is_coming)
                and not each.round.is_follow_up
            ):
                yield case, each.text or own_words(case)
                break
