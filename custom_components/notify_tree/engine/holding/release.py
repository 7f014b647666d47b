"""Lets held deliveries go: one by one, or carried by a summary."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Final

from ..admission.candidate import Moment
from ..admission.table import Admission
from ..admission.wishes import NOT_SPOKEN
from ..model.case import Case
from ..model.delivery import Delivery, Round, RoundKind
from ..model.holds import Hold, HoldKind, Objection
from ..model.notification import Priority
from ..model.plan import Listing
from ..model.reasons import Why
from ..sending.dispatch import OUTLIVED, Dispatcher
from ..state.batches import Batch
from ..state.ledger import Ledger
from ..state.quotas import runaway_key
from .group_messages import GroupMessages
from .summariser import Item, Summariser

# After a pause, more questions than this would be a flood of their own.
MOST_QUESTIONS_SINGLY: Final = 5

# Their batches go whole, when their first item is due.
_WHOLE: Final = frozenset(
    {HoldKind.DIGEST, HoldKind.GROUP, HoldKind.RUNAWAY, HoldKind.ALL_CLEARS}
)


_TIMED: Final = _WHOLE - {HoldKind.DIGEST} | {HoldKind.RESPITE}


@dataclass
class Releaser:
    """Asks the gates again at the end of a hold, and then makes one message of many."""

    ledger: Ledger
    admission: Admission
    dispatcher: Dispatcher
    summariser: Summariser
    groups: GroupMessages

    def release(self, batch: Batch, now: float) -> None:
        """Release what is due of a batch, and set its timer for the rest."""
        holds = self.ledger.holds
        if any(due <= now for due in holds.items.get(batch, {}).values()):
            for case, held in self._items(batch):
                if case.notification.has_expired(now) and not held.round.is_follow_up:
                    self.dispatcher.withdraw(case, held, OUTLIVED, now)
            if batch.kind is HoldKind.DIGEST:
                self._release_digest(batch, now)
            else:
                self._release_others(batch, now)
        if waiting := holds.items.get(batch):
            holds.wake(batch, min(waiting.values()))

    def reconsider(self, batch: Batch, now: float) -> None:
        """Bring a batch into line with changed settings."""
        for case, held in self._items(batch):
            self.readmit(case, held, now)
        # With its rule gone, a digest goes when it was promised, for the last time.
        if batch.kind is HoldKind.DIGEST and (items := self._items(batch)):
            turn = self._next_turn(batch, items, now)
            if now < turn < items[0][1].due_at:
                self._hold(items, self._for_digest(batch, turn, now), now)

    def shorten(self, by: float, now: float) -> None:
        """Keep the holds that last a set time from growing when the clock is set back."""
        for batch in list(self.ledger.holds.items):
            for case, held in self._items(batch):
                if (hold := held.hold) and hold.until and hold.kind in _TIMED:
                    sooner = Objection(
                        held.reason, replace(hold, until=hold.until - by)
                    )
                    self._hold([(case, held)], sooner, now)

    def readmit(self, case: Case, held: Delivery, now: float) -> None:
        """Ask the gates about a held delivery, and end a pause that no gate keeps up."""
        settled, pause = self.dispatcher.settle(case, held, Moment.AGAIN, now)
        if (hold := settled.hold) and hold.kind not in _WHOLE:
            over = Objection(settled.reason, replace(hold, until=now))
            self._hold([(case, settled)], pause or over, now)

    def _release_others(self, batch: Batch, now: float) -> None:
        times = self.ledger.holds.items.get(batch, {})
        due = [
            item
            for item in self._items(batch)
            if batch.kind in _WHOLE or times[item[1].key] <= now
        ]
        admitted = self._still_admitted(batch, due, now)
        if batch.kind is HoldKind.GROUP:
            for destination in dict.fromkeys(held.destination for _, held in admitted):
                same = [item for item in admitted if item[1].destination == destination]
                self.groups.release(batch.name, same, now)
            return
        for items in self._by_destination(admitted, now):
            if batch.kind is HoldKind.RUNAWAY:
                key = runaway_key(batch.name, items[0][1].destination)
                counted = self.admission.throttles.take_skipped(key)
                listing = Listing(hold=Hold(batch.kind, now), count=counted)
                self._queue(self.summariser.carry(items, listing, now), now)
            else:
                self._release_paused(items, now)

    def _release_paused(self, items: list[Item], now: float) -> None:
        # A summary has no room for buttons, so the most pressing questions go alone.
        questions = sorted(
            (item for item in items if item[0].unanswered),
            key=lambda item: (item[1].priority, item[0].uid),
        )
        alone = {held.key for _, held in questions[-MOST_QUESTIONS_SINGLY:]}
        alone |= {item[1].key for item in items if self._goes_alone(*item)}
        plain = [
            (case, held)
            for case, held in items
            if case.is_event and held.key not in alone
        ]
        if len(plain) > 1 and (hold := plain[0][1].hold):
            self._queue(self.summariser.carry(plain, Listing(hold=hold), now), now)
        for case, held in items:
            if held.key in alone or len(plain) <= 1:
                self._queue((case, held.queued(Why.RELEASED(), now)), now)
            elif not case.is_event:
                self.dispatcher.withdraw(case, held, NOT_SPOKEN, now)

    def _goes_alone(self, case: Case, held: Delivery) -> bool:
        """Return whether it is critical, for a program, or a problem that calm hid."""
        channel = self.admission.home.roster.channels.get(held.channel or "")
        if held.priority is Priority.CRITICAL or (
            channel and channel.for_programs and not held.person
        ):
            return True
        is_hidden = held.hold and held.hold.kind not in (
            HoldKind.QUIET_HOURS,
            HoldKind.SNOOZE,
        )
        return bool(is_hidden) and case.notification.incident and case.standing.open

    def _release_digest(self, batch: Batch, now: float) -> None:
        if not (items := self._items(batch)):
            return
        rule = self.admission.home.roster.rules.get(batch.name)
        if rule and (digest := rule.digest):
            oldest = min(held.created_at for _, held in items)
            count = len({case.uid for case, _ in items})
            if count < digest.min_items and now < oldest + digest.max_wait:
                turn = self._next_turn(batch, items, now)
                self._hold(items, self._for_digest(batch, turn, now), now)
                return
        listing = Listing(
            hold=Hold(HoldKind.DIGEST, now, batch.name),
            type="digest" if rule else "summary",
            template=rule.template if rule else None,
        )
        for same in self._by_destination(self._still_admitted(batch, items, now), now):
            self._queue(self.summariser.carry(same, listing, now), now)
            if turn := self._next_turn(batch, (), now):
                # What is unanswered comes again in the next digest.
                round_ = Round(RoundKind.DIGEST, int(turn))
                objection = self._for_digest(batch, turn, now)
                for case, held in same:
                    if case.needs(held.party):
                        again = held.again(len(case.deliveries), round_, now)
                        self.dispatcher.put(case, again.stopped(objection, now))

    def _still_admitted(
        self, batch: Batch, items: Iterable[Item], now: float
    ) -> list[Item]:
        """Return the items that nothing but their own hold stands in the way of."""
        admitted = []
        for case, held in items:
            settled, objection = self.dispatcher.settle(case, held, Moment.AGAIN, now)
            if objection and (pause := objection.hold):
                if batch.kind is HoldKind.DIGEST:
                    objection = self._kept_in_digest(batch, pause, now) or objection
                self._hold([(case, settled)], objection, now)
            elif settled.hold:
                admitted.append((case, settled))
        return admitted

    def _kept_in_digest(
        self, batch: Batch, pause: Hold, now: float
    ) -> Objection | None:
        """Return a digest item's next hold. A digest waits only for quiet hours."""
        due = (
            pause.until
            if pause.kind is HoldKind.QUIET_HOURS
            else self._next_turn(batch, (), now)
        )
        return self._for_digest(batch, due, now) if due else None

    def _next_turn(self, batch: Batch, items: Iterable[Item], now: float) -> float:
        """Return when a batch's digest is next due, or 0 if it has no digest now."""
        rule = self.admission.home.roster.rules.get(batch.name)
        if rule is None or rule.digest is None:
            return 0
        oldest = min((held.created_at for _, held in items), default=now)
        return self.admission.digest_turn(rule.digest, oldest, now)

    def _for_digest(self, batch: Batch, due: float, now: float) -> Objection:
        return self.admission.holding(Hold(HoldKind.DIGEST, due, batch.name), now)

    def _queue(self, item: Item, now: float) -> None:
        self.dispatcher.offer(*item, now, Moment.QUEUED)

    def _by_destination(self, items: Iterable[Item], now: float) -> list[list[Item]]:
        """Sort items by destination, each notification once, oldest first."""
        piles: dict[str | None, dict[str, Item]] = {}
        for case, held in items:
            pile = piles.setdefault(held.destination, {})
            if earlier := pile.get(case.uid):
                self.dispatcher.withdraw(*earlier, Objection(Why.STILL_WAITING()), now)
            pile[case.uid] = (case, held)
        return [[pile[uid] for uid in sorted(pile)] for pile in piles.values()]

    def _hold(self, items: Iterable[Item], objection: Objection, now: float) -> None:
        for case, held in items:
            if held.hold != objection.effect:
                self.dispatcher.put(case, held.stopped(objection, now))

    def _items(self, batch: Batch) -> list[Item]:
        return list(map(self.ledger.delivery, self.ledger.holds.items.get(batch, ())))
