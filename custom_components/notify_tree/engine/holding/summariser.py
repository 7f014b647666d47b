"""Makes the summary that carries held items, and keeps the two in step."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import reduce
from itertools import islice
from typing import Final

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

    def carry(
        self,
        items: Sequence[Item],
        listing: Listing,
        now: float,
        cause: Cause = Cause.SUMMARY,
    ) -> Item:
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
        else:
            count = len(items) + max(listing.count - listing.items, 0)
            listing = replace(listing, count=count, lines=_lines(items))
        summary = self.ledger.open(draft)
        self.ledger.replan(summary, listing=replace(listing, items=len(items)))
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
        form = "update" if cause is Cause.REFRESH else listing.hold.kind
        reason = Why.IN_SUMMARY(count=str(listing.count), form=form)
        for case, item in items:
            self.dispatcher.put(
                case, item.queued(reason, now, carrier=summary.uid, bundle=listing.hold)
            )
        return summary, carrier

    def review(self, summary: Case, now: float) -> None:
        """Follow a change to a summary, or to the items that it carries."""
        if summary.notification.kind is not Kind.SUMMARY:
            return
        carries = summary.uid in self.dispatcher.carried
        outdated = any(each.ending is Ending.COVERED for each in summary.deliveries)
        if outdated or not carries:
            objection = REPLACED if carries else Objection(Why.RESOLVED())
            for delivery in list(summary.deliveries):
                self.dispatcher.withdraw(summary, delivery, objection, now)
        made = next((each for each in summary.deliveries if each.state in MADE), None)
        if not made and any(each.state in PENDING for each in summary.deliveries):
            return
        if outdated and not made and (listing := summary.plan.listing):
            self._rewrite(summary, listing, now)
            return
        for case, item in self.items_of(summary):
            end = made or summary.deliveries[0]
            if end.cause is Cause.REFRESH and not made:
                # The group has rung there, and a lost update is no lost alarm.
                self.dispatcher.withdraw(case, item, IN_GROUP, now)
                continue
            ended = item.moved(
                end.state,
                now,
                reason=item.reason if made else end.reason,
                ending=end.ending,
                tries=item.tries._replace(made=end.tries.made),
            )
            trail = reduce(extended, end.trail, ended.trail)
            self.dispatcher.put(case, replace(ended, trail=trail))

    def _rewrite(self, outdated: Case, listing: Listing, now: float) -> None:
        """Make a new summary, since a provider may refuse new words under an old key."""
        piles: dict[object, list[Item]] = {}
        for case, item in self.items_of(outdated):
            if listing.heading:
                again = Objection(item.reason, replace(listing.hold, until=now))
                self.dispatcher.put(case, item.stopped(again, now))
                continue
            piles.setdefault((item.party, item.destination), []).append((case, item))
        for items in piles.values():
            summary, carrier = self.carry(items, listing, now)
            # It keeps the old summary's lifetime, and its turn at the throttle.
            old = outdated.deliveries[0]
            carrier = replace(
                carrier, due_at=old.due_at, skipped_before=old.skipped_before
            )
            self.dispatcher.put(summary, carrier)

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
        )

    def items_of(self, summary: Case) -> list[Item]:
        """Return what a summary carries."""
        keys = self.dispatcher.carried.get(summary.uid, ())
        return list(map(self.ledger.delivery, keys))


def _as_listed(case: Case, item: Delivery) -> Notification:
    """Return an item for a digest's template, which must not word an end as an alarm."""
    if item.cause is not Cause.ALL_CLEAR or item.text is None:
        return case.notification
    return replace(case.notification, title=item.text.title, message=item.text.message)


def _lines(items: Sequence[Item]) -> tuple[tuple[str | None, str, int], ...]:
    """Return the first of the items' lines, by place, each with how often it came."""
    places: dict[str | None, Counter[str]] = {}
    for case, item in sorted(items, key=lambda each: -each[1].priority):
        lines = places.setdefault(case.notification.place, Counter())
        lines[one_line(words_of(case, item))] += 1
    every = ((place, *line) for place, each in places.items() for line in each.items())
    return tuple(islice(every, MAX_LINES))
