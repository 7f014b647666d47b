"""Lets held deliveries go: one by one, or carried by a summary."""

from collections.abc import Iterable

from ..home.questions import Home
from ..model.case import Case
from ..model.delivery import Delivery, DeliveryState, Hold
from ..model.plan import Listing
from ..model.policy import Person
from ..model.reasons import Why
from ..routing.admission import Gates
from ..routing.rounds import Rounds
from ..sending.dispatch import Dispatcher
from ..state.holds import Batch, Holds
from ..state.ledger import Ledger
from .summariser import Item, Summariser


class Releaser:
    """Runs digests, and the end of quiet hours and snoozes."""

    def __init__(
        self,
        *,
        home: Home,
        ledger: Ledger,
        gates: Gates,
        holds: Holds,
        dispatcher: Dispatcher,
        rounds: Rounds,
        summariser: Summariser,
    ) -> None:
        """Keep what a release needs."""
        self._home = home
        self._ledger = ledger
        self._gates = gates
        self._holds = holds
        self._dispatcher = dispatcher
        self._rounds = rounds
        self._summariser = summariser

    def release_due(self, now: float) -> None:
        """Release each batch whose time has come."""
        for batch in self._holds.timers.take_due(now):
            waiting = self._holds.batches.get(batch, {})
            if any(due <= now for due in waiting.values()):
                if batch.rule is None:
                    self._release_paused(batch, now)
                else:
                    self._release_digest(batch, batch.rule, now)
            if waiting := self._holds.batches.get(batch, {}):
                self._holds.timers.set(batch, min(waiting.values()))

    def reconsider(self, now: float) -> None:
        """Bring every hold into line with changed settings."""
        for batch in list(self._holds.batches):
            person, items = self._person(batch), self._items(batch)
            if batch.rule is not None:
                self._reschedule_digest(batch.rule, items, now)
                continue
            for case, held in items:
                hold = self._gates.pause(person, case.notification, held.priority, now)
                self._hold([(case, held)], hold or Hold(now, held.reason), now)

    def _reschedule_digest(self, name: str, items: list[Item], now: float) -> None:
        rule, due = self._home.roster.rules.get(name), items[0][1].due_at
        if rule is None or rule.digest is None:
            # Its items go with the digest they were promised, which is then its last.
            return
        oldest = min(held.created_at for _, held in items)
        hold = self._gates.next_digest(name, rule.digest, oldest, now)
        if now < hold.until < due:
            self._hold(items, hold, now)

    def _release_paused(self, batch: Batch, now: float) -> None:
        person, free = self._person(batch), []
        for case, held in self._unexpired(self._items(batch), now):
            if held.due_at > now:
                continue
            if hold := self._gates.pause(person, case.notification, held.priority, now):
                self._hold([(case, held)], hold, now)
            else:
                free.append((case, held))
        for items in self._by_destination(free, now):
            # A summary has no room for buttons, so a question goes by itself.
            alone = [item for item in items if item[0].unanswered]
            rest = [item for item in items if not item[0].unanswered]
            if len(rest) > 1:
                quiet = rest[0][1].reason.why is Why.QUIET_HOURS
                occasion = "during quiet hours" if quiet else "while snoozed"
                listing = Listing(type="summary", occasion=occasion)
                self._queue(*self._summariser.carry(rest, listing, now), now)
            for case, held in alone if len(rest) > 1 else items:
                released = held.moved(
                    DeliveryState.WAITING, now, reason=Why.RELEASED(), due_at=now
                )
                self._queue(case, released, now)

    def _release_digest(self, batch: Batch, name: str, now: float) -> None:
        person, rule = self._person(batch), self._home.roster.rules.get(name)
        if not (items := self._unexpired(self._items(batch), now)):
            return
        digest = rule.digest if rule else None
        oldest = min(held.created_at for _, held in items)
        count = len({case.uid for case, _ in items})
        if digest and count < digest.min_items and now < oldest + digest.max_wait:
            self._hold(items, self._gates.next_digest(name, digest, oldest, now), now)
            return
        if person and (quiet := self._gates.quiet_hours(person, now)):
            self._hold(items, self._gates.digest_at(name, quiet.until, now), now)
            return
        listing = Listing(
            type="digest" if rule else "summary",
            occasion=f"in your {name.replace('_', ' ')} digest",
            template=rule.template if rule else None,
        )
        for same in self._by_destination(items, now):
            self._queue(*self._summariser.carry(same, listing, now), now)
            if digest:
                hold = self._gates.next_digest(name, digest, now, now)
                self._hold_again(same, hold, now)

    def _hold_again(self, items: Iterable[Item], hold: Hold, now: float) -> None:
        """Put the unanswered items into the next digest."""
        for case, held in items:
            if case.needs(held.party):
                round_ = f"digest:{int(hold.until)}"
                again = held.again(len(case.deliveries), round_, hold, now)
                self._dispatcher.put(case, again)

    def _queue(self, case: Case, delivery: Delivery, now: float) -> None:
        notification = case.notification
        if channel := self._home.roster.channels.get(delivery.channel or ""):
            if reason := self._gates.by_channel_throttle(
                channel, notification, delivery.priority, now
            ):
                delivery = delivery.moved(DeliveryState.SKIPPED, now, reason=reason)
            delivery = self._rounds.counted(channel, notification, delivery, now)
        self._dispatcher.put(case, delivery)

    def _by_destination(self, items: Iterable[Item], now: float) -> list[list[Item]]:
        """Group items by destination, each notification once, oldest first."""
        groups: dict[str | None, dict[str, Item]] = {}
        for case, held in items:
            group = groups.setdefault(held.destination, {})
            if earlier := group.get(case.uid):
                self._dispatcher.withdraw(*earlier, Why.STILL_WAITING(), now)
            group[case.uid] = (case, held)
        return [[group[uid] for uid in sorted(group)] for group in groups.values()]

    def _unexpired(self, items: Iterable[Item], now: float) -> list[Item]:
        kept = []
        for case, held in items:
            if case.notification.has_expired(now):
                self._dispatcher.withdraw(case, held, Why.EXPIRED(), now)
            else:
                kept.append((case, held))
        return kept

    def _hold(self, items: Iterable[Item], hold: Hold, now: float) -> None:
        for case, held in items:
            if held.due_at != hold.until:
                self._dispatcher.put(case, held.held(hold, now))

    def _items(self, batch: Batch) -> list[Item]:
        return [self._ledger.delivery(key) for key in self._holds.batches[batch]]

    def _person(self, batch: Batch) -> Person | None:
        return self._home.roster.people.get(batch.party)
