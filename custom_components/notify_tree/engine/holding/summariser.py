"""Makes the summary that carries held items, and keeps the two in step."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial, reduce
from itertools import islice
from typing import Final

from ..admission.candidate import Moment
from ..home.questions import Evaluator, Home
from ..model.case import Case
from ..model.delivery import FIRST_ROUND, MADE, PENDING, Cause, Delivery, Tries
from ..model.holds import Ending, Objection
from ..model.notification import Kind, Notification, Priority, Request, Text
from ..model.plan import Listing
from ..model.reasons import Why
from ..model.trail import extended
from ..model.words import one_line, own_words, words_of
from ..routing.drafter import Drafter
from ..sending.dispatch import REPLACED, Dispatcher
from ..state.chores import RETRY_AFTER_FAULT, Chore
from ..state.ledger import Ledger

MAX_LINES: Final = 50
IN_GROUP: Final = Objection(Why.IN_GROUP(), Ending.GROUPED)

type Item = tuple[Case, Delivery]


@dataclass
class Summariser:
    """An item ends as its summary does, and a summary lists only what still waits."""

    home: Home
    evaluator: Evaluator
    ledger: Ledger
    dispatcher: Dispatcher
    drafter: Drafter
    # The uids of the summaries that are still taking in their items.
    _loading: set[str] = field(default_factory=set, init=False)
    _resting: dict[str, float] = field(default_factory=dict, init=False)

    def needs(self, case: Case) -> bool:
        """Return whether a case is a summary whose items depend on it."""
        return case.uid in self.dispatcher.carried or case.uid in self._loading

    def carry(
        self,
        items: Sequence[Item],
        listing: Listing,
        now: float,
        cause: Cause = Cause.SUMMARY,
    ) -> Chore[Item]:
        """Put one destination's items into a summary, and return it to be queued."""
        priority = max(item.priority for _, item in items)
        request = Request(kind=Kind.SUMMARY, type=listing.type, priority=priority)
        draft = self.drafter.draft(request, now)
        if listing.heading:
            # Under the group's tag, and as loud as its members were meant to be.
            member = self.ledger.cases.get(
                listing.lead or "", items[-1][0]
            ).notification
            data = {key: value for key, value in member.data.items() if key != "tag"}
            draft = replace(
                draft,
                group=member.group,
                type=member.type,
                raised_by=member.raised_by,
                data=data,
            )
        summary = self.ledger.open(draft)
        self.ledger.replan(summary, listing=listing)
        self._loading.add(summary.uid)
        try:
            items = (
                yield from self._load(summary, items, listing, cause, now)
            ) or items
            if not listing.heading:
                lines = yield from _lines(items)
                listing = replace(listing, count=_count(listing, items), lines=lines)
        finally:
            self._loading.remove(summary.uid)
            self.ledger.touch(summary)
        carried = len(self.dispatcher.carried.get(summary.uid, ()))
        self.ledger.replan(summary, listing=replace(listing, items=carried))
        urgent = [item for _, item in items if item.priority >= Priority.HIGH]
        carrier = replace(
            items[0][1].again(0, FIRST_ROUND, now),
            uid=summary.uid,
            cause=cause,
            tries=Tries(
                fell_back=bool(urgent) and all(d.tries.fell_back for d in urgent)
            ),
            rule=None,
            reason=Why.RELEASED(),
            priority=priority,
            text=self._render(listing.template, summary, items),
            skipped_before=sum(item.skipped_before for _, item in items),
            shared_via=() if any(d.shared_via is not None for _, d in items) else None,
        )
        return summary, carrier

    def _load(
        self,
        summary: Case,
        items: Sequence[Item],
        listing: Listing,
        cause: Cause,
        now: float,
    ) -> Chore[list[Item]]:
        """Have a summary carry the items that still wait, and return those items."""
        form = "update" if cause is Cause.REFRESH else listing.hold.kind
        reason = Why.IN_SUMMARY(count=str(_count(listing, items)), form=form)
        loaded = []
        for case, then in items:
            if item := case.still(then):
                self.dispatcher.put(
                    case,
                    item.queued(reason, now, carrier=summary.uid, bundle=listing.hold),
                )
                loaded.append((case, item))
            yield
        return loaded

    def review(self, summary: Case, now: float) -> None:
        """Follow a change to a summary, or to the items that it carries."""
        uid, chores = summary.uid, self.ledger.chores
        if summary.notification.kind is not Kind.SUMMARY or uid in self._loading:
            return
        carries = uid in self.dispatcher.carried
        # It has no delivery if a restart came while it took in its items.
        outdated = not summary.deliveries or any(
            each.ending is Ending.COVERED for each in summary.deliveries
        )
        if outdated or not carries:
            objection = REPLACED if carries else Objection(Why.RESOLVED())
            for delivery in list(summary.deliveries):
                self.dispatcher.withdraw(summary, delivery, objection, now)
        made = next((each for each in summary.deliveries if each.state in MADE), None)
        if not carries or uid in chores or now < self._resting.get(uid, 0):
            return
        self._resting.pop(uid, None)
        if not made and any(each.state in PENDING for each in summary.deliveries):
            return
        if outdated and not made and (listing := summary.plan.listing):
            chore = self._rewrite(summary, listing, now)
        else:
            chore = self._end_items(summary, made or summary.deliveries[0], now)
        chores.start(uid, self._unload(summary, chore), partial(self._rest, uid, now))

    def _unload(self, summary: Case, chore: Chore) -> Chore:
        """Do a chore on a summary's items, and then see to any item that is left."""
        yield from chore
        if summary.uid in self.dispatcher.carried:
            self.ledger.touch(summary)

    def _rest(self, uid: str, now: float) -> None:
        """Leave a summary alone for a while, after a fault."""
        self._resting[uid] = now + RETRY_AFTER_FAULT
        self.ledger.timers.set(uid, now + RETRY_AFTER_FAULT)

    def deadlines(self, case: Case) -> Iterator[float]:
        """Return when a summary that met a fault is looked at again."""
        if case.uid in self._resting:
            yield self._resting[case.uid]

    def _end_items(self, summary: Case, end: Delivery, now: float) -> Chore:
        for case, item in self._carried_by(summary):
            if summary.deliveries[end.number] is not end:
                return  # it is being tried again
            if end.cause is Cause.REFRESH and end.state not in MADE:
                # The group has rung there, and a lost update is no lost alarm.
                self.dispatcher.withdraw(case, item, IN_GROUP, now)
            else:
                self.dispatcher.put(case, _ended_as(end, item, now))
            yield

    def _rewrite(self, outdated: Case, listing: Listing, now: float) -> Chore:
        """Make a new summary, since a provider may refuse new words under an old key."""
        piles: dict[object, list[Item]] = {}
        for case, item in self._carried_by(outdated):
            if listing.heading:
                again = Objection(item.reason, replace(listing.hold, until=now))
                self.dispatcher.put(case, item.stopped(again, now))
            else:
                way = (item.party, item.destination)
                piles.setdefault(way, []).append((case, item))
            yield
        for items in piles.values():
            summary, carrier = yield from self.carry(items, listing, now)
            if not outdated.deliveries:
                self.dispatcher.offer(summary, carrier, now, Moment.QUEUED)
                continue
            # The new summary keeps the old summary's lifetime, and its turn at the
            # throttle.
            old = outdated.deliveries[0]
            carrier = replace(
                carrier, due_at=old.due_at, skipped_before=old.skipped_before
            )
            self.dispatcher.put(summary, carrier)

    def _carried_by(self, summary: Case) -> Iterator[Item]:
        """Return what a summary carries, each item as it is when its turn comes."""
        carried = self.dispatcher.carried
        for key in list(carried.get(summary.uid, ())):
            if key in carried.get(summary.uid, ()):
                yield self.ledger.delivery(key)

    def _render(
        self, template: str | None, summary: Case, items: Sequence[Item]
    ) -> Text | None:
        if template is None:
            return None
        words = own_words(summary)
        return self.evaluator.render(
            template,
            replace(summary.notification, title=words.title, message=words.message),
            self.home.roster.people.get(items[0][1].party),
            [_as_listed(*item) for item in items],
            channel=items[0][1].channel,
        )

    def items_of(self, summary: Case) -> list[Item]:
        """Return what a summary carries."""
        return list(self._carried_by(summary))


def _count(listing: Listing, items: Sequence[Item]) -> int:
    """Return how many things a summary of some items speaks of."""
    if listing.heading:
        return listing.count
    return len(items) + max(listing.count - listing.items, 0)


def _ended_as(end: Delivery, item: Delivery, now: float) -> Delivery:
    """Return an item in the state in which its summary has ended."""
    return item.moved(
        end.state,
        now,
        reason=item.reason if end.state in MADE else end.reason,
        ending=end.ending,
        awaits=end.awaits,
        confirmed_at=end.confirmed_at,
        tries=item.tries._replace(made=end.tries.made),
        trail=reduce(extended, end.trail, item.whole_trail),
    )


def _as_listed(case: Case, item: Delivery) -> Notification:
    """Return an item for a digest's template, which must not word an end as an alarm."""
    if item.cause is not Cause.ALL_CLEAR or item.text is None:
        return case.notification
    return replace(case.notification, title=item.text.title, message=item.text.message)


def _lines(items: Sequence[Item]) -> Chore[tuple[tuple[str | None, str, int], ...]]:
    """Return the first of the items' lines, by place, each with how often it came."""
    places: dict[str | None, Counter[str]] = defaultdict(Counter)
    for case, item in sorted(items, key=lambda each: -each[1].priority):
        places[case.notification.place][one_line(words_of(case, item))] += 1
        yield
    every = ((place, *line) for place, each in places.items() for line in each.items())
    return tuple(islice(every, MAX_LINES))
