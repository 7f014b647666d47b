"""Merges a group's held deliveries into one message, quiet update or all-clear."""

from dataclasses import dataclass, replace

from ..admission.candidate import Moment
from ..home.interfaces import Home
from ..model.bundle import Bundle
from ..model.case import Case
from ..model.delivery import SENDING, Cause, Delivery, DeliveryState
from ..model.groups import (
    Item,
    Members,
    listing_of,
    must_ring,
    subject_of,
    told_members,
)
from ..model.holds import HoldKind
from ..model.message_text import group_words, item_words
from ..model.reasons import Why
from ..sending.bundling import Bundler
from ..sending.dispatch import IN_GROUP, Dispatcher
from ..state.held_batches import Batch
from ..state.ledger import Ledger
from ..state.sliced_work import Chore

_UPDATES = (Cause.UPDATE, Cause.CLEAR, Cause.ANSWER_NEWS)


@dataclass
class GroupMessages:
    """A party's message lists only the members that were for them."""

    home: Home
    ledger: Ledger
    dispatcher: Dispatcher
    bundler: Bundler

    def release(self, batch: Batch, held: list[Item], now: float) -> Chore:
        """Send a group's held deliveries for one destination, as one message if any."""
        members, first = self.ledger.groups.members(batch.name), held[0][1]
        items = held + self._unsent(members, first)
        told = [case for case, _ in told_members(members, first)]
        quiet = frozenset(e.key for c, e in items if not self._rings(batch.name, c, e))
        rings, open_ = (
            len(quiet) < len(items),
            len({subject_of(c) for c in told if c.facts.open}),
        )
        channel = self.home.roster.channels.get(first.channel or "")
        is_only = len(items) == 1 and all(case is items[0][0] for case in told)
        prototype = Bundle(kind=HoldKind.GROUP, batch=batch.name)
        if is_only and (rings or first.round.is_follow_up):
            self._send_singly(*items[0], now)
        elif rings or (open_ and channel and channel.updatable):
            yield from self.bundler.bundle(
                items, prototype, batch, now, count=open_, quiet=quiet
            )
        else:
            ends = [item for item in items if item[1].cause is Cause.ALL_CLEAR]
            if not all(case.facts.resolution for case in told):
                ends = []
            if not open_:
                self._update(items, members, now, is_ending=bool(ends))
            if ends:
                yield from self.bundler.bundle(
                    ends, prototype, batch, now, count=len(set(map(subject_of, told)))
                )
            for case, earlier in items:
                if item := case.if_unchanged(earlier):
                    self.dispatcher.withdraw(case, item, IN_GROUP, now)
                yield

    def _rings(self, uid: str, case: Case, item: Delivery) -> bool:
        if item.state in SENDING:
            return item.is_telling and not item.is_quiet
        if item.hold and item.hold.insists:
            return True
        if item.round.is_follow_up:
            return False
        sent = self.ledger.groups.sent(uid, item.round, item.destination)
        heard = (each for each in sent if each[1].has_told)
        return must_ring(
            case.notification, item.round, item.priority, heard, item.created_at
        )

    def _update(
        self, items: list[Item], members: Members, now: float, *, is_ending: bool
    ) -> None:
        """Send one update to say that no member is open any more.

        If an all-clear follows (`is_ending`), it replaces the message on a phone, so
        only the news of who answered is sent.
        """
        causes = (Cause.ANSWER_NEWS,) if is_ending else _UPDATES
        for case, update in [each for each in items if each[1].cause in causes][-1:]:
            told = [
                (c, item_words(c, each)) for c, each in told_members(members, update)
            ]
            if (membership := case.notification.group) and told:
                text = group_words(listing_of(told, over=False), membership.name)
                self._send_singly(case, replace(update, text=text), now)
            else:
                self._send_singly(case, update, now)

    def _send_singly(self, case: Case, item: Delivery, now: float) -> None:
        reason = Why.ALL_CLEAR() if item.cause is Cause.ALL_CLEAR else Why.RELEASED()
        alone = item.unbundled().queued(reason, now)
        self.dispatcher.offer(case, alone, now, Moment.QUEUED)

    def _unsent(self, members: Members, to: Delivery) -> list[Item]:
        """Return the group's deliveries still queued for a destination, to merge them in."""
        leads, lanes = self.ledger.bundles.leads, self.dispatcher.lanes

        def can_join(each: Delivery) -> bool:
            if (bundle := each.bundle) is None:
                return not lanes.in_flight(each.key)
            # A bundle's deliveries can be taken over only while its lead still waits.
            # Once the lead is in flight or has ended, they share its outcome.
            lead = leads.get(bundle.id)
            return bundle.is_group and (lead is None or lanes.is_waiting(lead))

        return [
            (case, each)
            for case in members
            for each in case.deliveries
            if each.state in (DeliveryState.WAITING, DeliveryState.CARRIED)
            and (each.party, each.destination) == (to.party, to.destination)
            and each.cause is not Cause.FALLBACK
            and can_join(each)
        ]
