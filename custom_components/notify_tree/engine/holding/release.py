"""Releases deliveries when their hold ends, one by one or in a summary."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Final

from ..admission.candidate import Moment
from ..admission.preferences import NOT_SPOKEN
from ..admission.table import Admission
from ..model.bundle import Bundle
from ..model.case import Case
from ..model.decisions import Redated
from ..model.delivery import Delivery, DeliveryKey, Round, RoundKind
from ..model.groups import Item
from ..model.holds import Hold, HoldKind, Objection, Release
from ..model.notification import Priority
from ..model.reasons import Why
from ..sending.bundling import Bundler
from ..sending.dispatch import OUTLIVED, Dispatcher
from ..state.budgets import runaway_key
from ..state.held_batches import Batch
from ..state.ledger import Ledger
from ..state.sliced_work import Chore
from .group_messages import GroupMessages

# When a hold such as quiet hours ends, at most this many unanswered notifications are
# sent singly with their buttons. The rest go in the summary.
MOST_QUESTIONS_SINGLY: Final = 5

_STILL_WAITING: Final = Objection(Why.STILL_WAITING())


@dataclass
class Releaser:
    """Checks the gates again when a hold ends, and merges what passes into summaries."""

    ledger: Ledger
    admission: Admission
    dispatcher: Dispatcher
    bundler: Bundler
    groups: GroupMessages

    def release(self, batch: Batch, now: float) -> Chore:
        """Release what is due of a batch, and set its timer for the rest."""
        if any(due <= now for due in self.ledger.holds.items.get(batch, {}).values()):
            for case, held in self._items(batch):
                if case.notification.has_expired(now) and not held.round.is_follow_up:
                    self.dispatcher.withdraw(case, held, OUTLIVED, now)
                yield
            if batch.kind is HoldKind.DIGEST:
                yield from self._release_digest(batch, now)
            else:
                yield from self._release_others(batch, now)
        self._set_timer(batch)

    def reconsider(self, batch: Batch, now: float) -> Chore:
        """Bring a batch into line with changed settings."""
        for case, held in self._items(batch):
            self.follow_wall_clock(case, now)
            self.readmit(case, case.delivery(held.number), now)
            yield
        # Move a digest forward if its new schedule is sooner. If its rule is gone, it
        # is sent one last time, at the time already planned.
        if batch.kind is HoldKind.DIGEST and (items := list(self._items(batch))):
            turn = self._next_turn(batch, items, now)
            if now < turn < items[0][1].due_at:
                yield from self._postpone(batch, turn, now)
        self._set_timer(batch)

    def follow_wall_clock(self, case: Case, now: float) -> None:
        """Adjust a case after a jump of the wall clock, so digests keep their time of day."""
        home = self.admission.home
        if not (jump := home.clock_offset - case.notification.clock_offset):
            return
        case.notification = replace(case.notification, clock_offset=home.clock_offset)
        self.ledger.decide(Redated(case.uid, home.clock_offset))
        for held in list(case.deliveries):
            if (
                (hold := held.hold)
                and hold.kind is HoldKind.DIGEST
                and not held.standby
            ):
                rule = home.roster.rules.get(hold.batch)
                if hold.until and rule and rule.digest and rule.digest.at:
                    moved = replace(hold, until=hold.until - jump)
                    self._hold(case, held, Objection(held.reason, moved), now)

    def readmit(self, case: Case, held: Delivery, now: float) -> None:
        """Check a held delivery again, and make it due now if no gate still holds it."""
        settled, pause = self.dispatcher.settle(case, held, Moment.AGAIN, now)
        if (hold := settled.hold) and hold.traits.release is Release.WITH_PAUSES:
            over = Objection(settled.reason, replace(hold, until=now))
            self._hold(case, settled, pause or over, now)

    def _release_others(self, batch: Batch, now: float) -> Chore:
        by_destination = yield from self._still_admitted(batch, now)
        for destination_items in by_destination:
            if batch.kind is HoldKind.GROUP:
                if items := _unchanged(destination_items):
                    yield from self.groups.release(batch, items, now)
            elif not (items := (yield from self._each_once(destination_items, now))):
                continue
            elif batch.kind is HoldKind.RUNAWAY:
                key = runaway_key(batch.name, items[0][1].destination)
                counted = self.admission.throttles.take_skipped(key)
                prototype = Bundle(kind=batch.kind, batch=batch.name, counted=counted)
                yield from self.bundler.bundle(items, prototype, batch, now)
            else:
                yield from self._release_paused(batch, items, now)

    def _release_paused(self, batch: Batch, items: list[Item], now: float) -> Chore:
        questions: list[Item] = []
        alone: set[DeliveryKey] = set()
        for case, held in items:
            if case.unanswered:
                questions.append((case, held))
            if self._goes_alone(case, held):
                alone.add(held.key)
            yield
        # A summary has no room for buttons, so the most pressing questions go alone.
        questions.sort(key=lambda item: (item[1].priority, item[0].uid))
        alone |= {held.key for _, held in questions[-MOST_QUESTIONS_SINGLY:]}
        plain = [i for i in items if i[0].is_event and i[1].key not in alone]
        if len(plain) > 1 and (hold := plain[0][1].hold):
            yield from self.bundler.bundle(plain, Bundle(kind=hold.kind), batch, now)
        for case, earlier in items:
            item = case.if_unchanged(earlier)
            if item and (item.key in alone or len(plain) <= 1):
                self._queue(case, item.queued(Why.RELEASED(), now), now)
            elif item and not case.is_event:
                self.dispatcher.withdraw(case, item, NOT_SPOKEN, now)
            yield

    def _goes_alone(self, case: Case, held: Delivery) -> bool:
        """Return whether an item must not go in a summary.

        That is so for a critical, for a message to a program, and for an open incident
        whose hold has `hides_incidents`.
        """
        channel = self.admission.home.roster.channels.get(held.channel or "")
        if held.priority is Priority.CRITICAL or (
            channel and channel.for_programs and not held.person
        ):
            return True
        is_hidden = held.hold and held.hold.traits.hides_incidents
        return bool(is_hidden) and case.notification.incident and case.facts.open

    def _release_digest(self, batch: Batch, now: float) -> Chore:
        if not (items := list(self._items(batch))):
            return
        rule = self.admission.home.roster.rules.get(batch.name)
        if rule and (digest := rule.digest):
            oldest = min(held.created_at for _, held in items)
            count = len({case.uid for case, _ in items})
            if count < digest.min_items and now < oldest + digest.max_wait:
                yield from self._postpone(
                    batch, self._next_turn(batch, items, now), now
                )
                return
        prototype = Bundle(kind=HoldKind.DIGEST, batch=batch.name)
        for destination_items in (yield from self._still_admitted(batch, now)):
            if same := (yield from self._each_once(destination_items, now)):
                yield from self.bundler.bundle(same, prototype, batch, now)
                yield from self._ask_again(batch, same, now)

    def _ask_again(self, batch: Batch, items: list[Item], now: float) -> Chore:
        """Put unanswered items into the next digest too."""
        if not (turn := self._next_turn(batch, (), now)):
            return
        round_ = Round(RoundKind.DIGEST, int(turn))
        objection = self._for_digest(batch, turn, now)
        for case, held in items:
            if case.needs(held.party):
                again = held.again(case.next_number, round_, now)
                self.dispatcher.put(case, again.stopped(objection, now))
            yield

    def _postpone(self, batch: Batch, turn: float, now: float) -> Chore:
        objection = self._for_digest(batch, turn, now)
        for case, held in self._items(batch):
            self._hold(case, held, objection, now)
            yield

    def _still_admitted(self, batch: Batch, now: float) -> Chore[list[list[Item]]]:
        """Return, by destination, the due items that only their own hold keeps back."""
        by_destination: dict[str | None, list[Item]] = {}
        for case, held in self._items(batch):
            if batch.goes_whole or self.ledger.holds.items[batch][held.key] <= now:
                settled, stop = self.dispatcher.settle(case, held, Moment.AGAIN, now)
                if stop and (pause := stop.hold):
                    if batch.kind is HoldKind.DIGEST:
                        stop = self._kept_in_digest(batch, pause, now) or stop
                    self._hold(case, settled, stop, now)
                elif settled.hold:
                    by_destination.setdefault(settled.destination, []).append(
                        (case, settled)
                    )
            yield
        return list(by_destination.values())

    def _kept_in_digest(
        self, batch: Batch, pause: Hold, now: float
    ) -> Objection | None:
        """Return the new hold for a digest item that another hold stops.

        In quiet hours the digest waits for their end. For any other hold, the item
        moves to the next digest.
        """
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
        return self.admission.hold_objection(
            Hold(HoldKind.DIGEST, due, batch.name), now
        )

    def _queue(self, case: Case, delivery: Delivery, now: float) -> None:
        self.dispatcher.offer(case, delivery, now, Moment.QUEUED)

    def _each_once(self, items: list[Item], now: float) -> Chore[list[Item]]:
        """Return one destination's items, each notification once, oldest first."""
        last: dict[str, Item] = {}
        for item in items:
            case, held = item
            if case.if_unchanged(held):
                previous = last.get(case.uid)
                if previous and (earlier := case.if_unchanged(previous[1])):
                    self.dispatcher.withdraw(case, earlier, _STILL_WAITING, now)
                last[case.uid] = item
            yield
        return [last[uid] for uid in sorted(last)]

    def _hold(
        self, case: Case, held: Delivery, objection: Objection, now: float
    ) -> None:
        if held.hold != objection.effect:
            self.dispatcher.put(case, held.stopped(objection, now))

    def _set_timer(self, batch: Batch) -> None:
        if waiting := self.ledger.holds.items.get(batch):
            self.ledger.holds.wake(batch, min(waiting.values()))

    def _items(self, batch: Batch) -> Iterator[Item]:
        """Return what a batch holds, each item as it is when its turn comes."""
        batches = self.ledger.holds.items
        for key in list(batches.get(batch, ())):
            if key in batches.get(batch, ()):
                yield self.ledger.delivery(key)


def _unchanged(items: Iterable[Item]) -> list[Item]:
    return [
        (case, held) for case, earlier in items if (held := case.if_unchanged(earlier))
    ]
