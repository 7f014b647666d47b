"""Makes one message of a group's held items: a ring, a quiet update, or its end."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from math import inf

from ..admission.candidate import Moment
from ..admission.table import Admission
from ..model.case import Case
from ..model.delivery import (
    ADMINS_ROUND,
    ALL_CLEAR_ROUND,
    FIRST_ROUND,
    Cause,
    Delivery,
    DeliveryState,
    Purpose,
    Round,
)
from ..model.groups import (
    Members,
    all_clear_of,
    is_news,
    is_on_its_way,
    listing_of,
    rings,
)
from ..model.holds import Hold, HoldKind
from ..model.notification import Priority, Text
from ..model.reasons import Why
from ..model.words import group_words, own_words
from ..sending.dispatch import Dispatcher
from ..state.chores import Chore
from ..state.ledger import Ledger
from .summariser import IN_GROUP, Item, Summariser


@dataclass
class GroupMessages:
    """A party's message lists only the members that were for them."""

    ledger: Ledger
    admission: Admission
    dispatcher: Dispatcher
    summariser: Summariser

    def release(self, uid: str, held: list[Item], now: float) -> Chore:
        """Send what one destination is to hear of a group's held items."""
        members, first = self.ledger.groups.members(uid), held[0][1]
        items, waiting_since = self._with_unsent(members, held)
        told = list(_told(members, first))
        loud = self._loud(uid, items)
        open_ = [each for each in told if each[0].facts.open]
        channel = self.admission.home.roster.channels.get(first.channel or "")
        is_only = len(items) == 1 and all(case is items[0][0] for case, _ in told)
        if is_only and (loud or first.round.is_follow_up):
            self._alone(*items[0], now)
        elif open_ and (loud or (channel and channel.updatable)):
            summary, carrier = yield from self._carry(uid, items, loud, open_, now)
            carrier = replace(carrier, due_at=min(waiting_since, now))
            self.dispatcher.offer(summary, carrier, now, Moment.QUEUED)
        else:
            yield from self._conclude(items, told, Hold(HoldKind.GROUP, now, uid), now)

    def _loud(self, uid: str, items: list[Item]) -> list[Item]:
        """Return the items that must ring."""

        @cache
        def is_unheard(
            round_: Round, destination: str | None, priority: Priority
        ) -> bool:
            said = self.ledger.groups.said(uid, round_, destination)
            return rings(said, priority, counts_waiting=False)

        return [
            (case, item)
            for case, item in items
            if not item.round.is_follow_up
            and (
                ((hold := item.hold or item.bundle) and hold.insists)
                or is_news(case.notification, item.round)
                or is_unheard(item.round, item.destination, item.priority)
            )
        ]

    def _carry(
        self,
        uid: str,
        items: list[Item],
        loud: list[Item],
        open_: list[Item],
        now: float,
    ) -> Chore[Item]:
        """Return a message that lists the open members: a ring, or a quiet update."""
        lead = max(loud or open_, key=lambda each: (each[1].priority, each[0].uid))
        hold = Hold(HoldKind.GROUP, now, uid, insists=bool(loud))
        listing = replace(
            listing_of(map(_worded, open_), hold, over=False), lead=lead[0].uid
        )
        cause = Cause.SUMMARY if loud else Cause.REFRESH
        summary, carrier = yield from self.summariser.carry(items, listing, now, cause)
        is_for_admins = loud and all(item.round == ADMINS_ROUND for _, item in loud)
        is_private = any(each.shared_via is not None for _, each in (*open_, *items))
        return summary, replace(
            carrier,
            round=ADMINS_ROUND if is_for_admins else FIRST_ROUND,
            priority=lead[1].priority,
            shared_via=() if is_private else None,
        )

    def _conclude(
        self, items: list[Item], told: list[Item], hold: Hold, now: float
    ) -> Chore:
        """Tell a group's end or its answer, once, and nothing where that is still to come."""
        ends = [item for item in items if item[1].cause is Cause.ALL_CLEAR]
        updates = [item for item in items if item[1].purpose is not Purpose.MESSAGE]
        sent: list[Item] = []
        if ends and told and all(case.facts.resolution for case, _ in told):
            over = [
                (case, all_clear_of(case) or text) for case, text in map(_worded, told)
            ]
            listing = listing_of(over, hold, over=True)
            carried = yield from self.summariser.carry(
                sent := ends, listing, now, Cause.ALL_CLEAR
            )
            self.dispatcher.offer(
                carried[0],
                replace(carried[1], round=ALL_CLEAR_ROUND),
                now,
                Moment.QUEUED,
            )
        elif updates and not any(case.facts.open for case, _ in told):
            [(case, update)] = sent = updates[-1:]
            if (membership := case.notification.group) and told:
                text = group_words(
                    listing_of(map(_worded, told), hold, over=False), membership.name
                )
                update = replace(update, text=text)
            self._alone(case, update, now)
        keys = {item.key for _, item in sent}
        for case, then in items:
            if then.key not in keys and (item := case.still(then)):
                self.dispatcher.withdraw(case, item, IN_GROUP, now)
            yield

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


def _told(members: Members, to: Delivery) -> Iterator[Item]:
    """Return the members that a destination has had or is to have, each with a delivery."""
    for case in members:
        for each in case.deliveries if case.parties.get(to.party) is False else ():
            if (
                each.destination == to.destination
                and not each.round.is_follow_up
                and (each.has_told or is_on_its_way(each))
            ):
                yield case, each
                break


def _worded(told: Item) -> tuple[Case, Text]:
    case, delivery = told
    return case, delivery.text or own_words(case)
