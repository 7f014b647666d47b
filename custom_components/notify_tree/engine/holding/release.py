"""Lets held deliveries go: one by one, or carried by a summary."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from ..admission import NOT_SPOKEN, Admission, Moment
from ..model.delivery import Round, RoundKind
from ..model.holds import Hold, HoldKind, Objection
from ..model.plan import Listing
from ..model.reasons import Why
from ..sending.dispatch import OUTLIVED, Dispatcher
from ..state.batches import Batch
from ..state.ledger import Ledger
from .summariser import Item, Summariser


@dataclass
class Releaser:
    """Runs digests, and the end of quiet hours and snoozes."""

    ledger: Ledger
    admission: Admission
    dispatcher: Dispatcher
    summariser: Summariser

    def release(self, batch: Batch, now: float) -> None:
        """Release what is due of a batch, and set its timer for the rest."""
        holds = self.ledger.holds
        if any(due <= now for due in holds.items.get(batch, {}).values()):
            for case, held in self._items(batch):
                if case.notification.has_expired(now):
                    self.dispatcher.withdraw(case, held, OUTLIVED, now)
            if batch.name:
                self._release_digest(batch, now)
            else:
                self._release_paused(batch, now)
        if waiting := holds.items.get(batch):
            holds.timers.set(batch, min(waiting.values()))

    def reconsider(self, batch: Batch, now: float) -> None:
        """Bring a batch into line with changed settings."""
        for case, held in self._items(batch):
            settled, pause = self.dispatcher.settle(case, held, Moment.AGAIN, now)
            if (hold := settled.hold) and not batch.name:
                over = Objection(settled.reason, replace(hold, until=now))
                self._hold([(case, settled)], pause or over, now)
        # With its rule gone, a digest goes when it was promised, for the last time.
        if batch.name and (items := self._items(batch)):
            turn = self._next_turn(batch, items, now)
            if now < turn < items[0][1].due_at:
                self._hold(items, self._for_digest(batch, turn, now), now)

    def _release_paused(self, batch: Batch, now: float) -> None:
        due = [item for item in self._items(batch) if item[1].due_at <= now]
        for items in self._by_destination(self._still_admitted(batch, due, now), now):
            # A summary has no room for buttons, so a question goes by itself.
            plain = [
                item for item in items if item[0].is_event and not item[0].unanswered
            ]
            if len(plain) > 1 and (hold := plain[0][1].hold):
                self._queue(self.summariser.carry(plain, Listing(hold=hold), now), now)
            for case, held in items:
                if case.unanswered or len(plain) <= 1:
                    self._queue((case, held.queued(Why.RELEASED(), now)), now)
                elif not case.is_event:
                    self.dispatcher.withdraw(case, held, NOT_SPOKEN, now)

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
                # An item stays in its digest, which waits for quiet hours but no snooze.
                if batch.name and pause.kind is HoldKind.QUIET_HOURS:
                    objection = self._for_digest(batch, pause.until, now)
                elif turn := self._next_turn(batch, (), now):
                    objection = self._for_digest(batch, turn, now)
                self._hold([(case, settled)], objection, now)
            elif settled.hold:
                admitted.append((case, settled))
        return admitted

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
        self.dispatcher.offer(*item, Moment.QUEUED, now)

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
