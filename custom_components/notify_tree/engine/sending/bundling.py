"""Sends bundles: picks the lead, builds the text, and copies its outcome to the rest."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from itertools import islice
from typing import Final

from ..admission.candidate import Moment
from ..home.interfaces import Evaluator, Home
from ..model.bundle import Bundle, Listing
from ..model.case import Case
from ..model.delivery import (
    MADE,
    SENDING,
    Cause,
    Delivery,
    DeliveryKey,
    DeliveryState,
    RoundKind,
)
from ..model.delivery_trail import extended
from ..model.groups import Item, group_listing
from ..model.holds import HoldKind
from ..model.message_text import item_words, one_line, spoken_for, words_of
from ..model.notification import Notification
from ..model.reasons import Why
from ..model.standing import standing_of
from ..state.ledger import Ledger
from ..state.sliced_work import RETRY_AFTER_FAULT, Chore
from .dispatch import IN_GROUP, Dispatcher

MAX_LINES: Final = 50


@dataclass
class Bundler:
    """Builds a bundle's text at each launch, since deliveries may join or leave till then."""

    home: Home
    evaluator: Evaluator
    ledger: Ledger
    dispatcher: Dispatcher

    def bundle(
        self,
        items: Sequence[Item],
        prototype: Bundle,
        feeder: Hashable,
        now: float,
        *,
        count: int | None = None,
        quiet: frozenset[DeliveryKey] = frozenset(),
    ) -> Chore:
        """Put one destination's items into a new bundle.

        `feeder` is the subject of the calling chore. The bundle gets no lead until that
        chore is done.
        """
        bundles = self.ledger.bundles
        formed = bundles.forming(prototype, feeder, items[0][1], now)
        form = "update" if len(quiet) == len(items) else prototype.kind
        reason = Why.IN_SUMMARY(
            count=str(count or len(items) + prototype.counted), form=form
        )
        for case, earlier in items:
            if item := case.if_unchanged(earlier):
                # What has been failing keeps its place in the queue, and its fallback.
                due_at = item.due_at if item.state in SENDING else now
                bundle = replace(formed, quiet=item.key in quiet)
                self.dispatcher.put(case, item.carried(bundle, reason, now, due_at))
            yield
        bundles.close(formed.id)
        bundles.unsettled[formed.id] = None

    def settle(self, now: float) -> None:
        """Pick a lead for each bundle that lacks one, and pass on finished leads' outcomes."""
        bundles, sliced_work = self.ledger.bundles, self.ledger.sliced_work
        for id_ in [*bundles.unsettled, *bundles.retries.take_due(now)]:
            if id_ in sliced_work or bundles.feeders.get(id_) in sliced_work:
                bundles.unsettled[id_] = None
                continue
            bundles.unsettled.pop(id_, None)
            retry = partial(bundles.retries.set, id_, now + RETRY_AFTER_FAULT)
            sliced_work.start(id_, self._settle(id_, now), retry)

    def _settle(self, id_: str, now: float) -> Chore:
        bundles = self.ledger.bundles
        bundles.close(id_)
        former = bundles.former_leads.pop(id_, None)
        if id_ not in bundles.leads:
            yield from self._promote(id_, former, now)
            return
        case, lead = self.ledger.delivery(bundles.leads[id_])
        if lead.state in SENDING:
            return
        for item_case, item in self._carried(id_):
            if case.delivery(lead.number).state is not lead.state:
                return  # a receipt or a retry has changed the lead meanwhile
            self.dispatcher.put(item_case, _ended_as(lead, item, now))
            yield
        if id_ not in bundles and bundles.leads.get(id_) == lead.key:
            del bundles.leads[id_]
            self.ledger.touch(case)

    def _promote(self, id_: str, former: Delivery | None, now: float) -> Chore:
        """Make the most urgent delivery the lead, so that the bundle gets its priority."""
        ranked = []
        for case, item in self._carried(id_):
            ranked.append((_urgency(case, item), item.key))
            yield
        still = set(self.ledger.bundles.carried(id_))
        if not (ranked := [each for each in ranked if each[1] in still]):
            return
        case, item = self.ledger.delivery(max(ranked)[1])
        lead = item.moved(DeliveryState.WAITING, now, listing=Listing())
        channel = self.home.roster.channels.get(lead.channel or "")
        if lead.is_quiet and not (channel and channel.updatable):
            self.dispatcher.put(case, lead.stopped(IN_GROUP, now))
        elif former:
            # This replaces an earlier lead. The message has already passed the
            # throttle, and keeps its due time so that it expires no later.
            tries = former.tries._replace(fell_back=item.tries.fell_back)
            self.dispatcher.put(case, replace(lead, due_at=former.due_at, tries=tries))
        else:
            self.dispatcher.offer(case, lead, now, Moment.QUEUED)

    def launch(self, key: DeliveryKey, now: float) -> Chore:
        """Check a bundle's items against the gates, build its text, and launch its lead."""
        dispatcher = self.dispatcher
        case, lead = self.ledger.delivery(key)
        if dispatcher.readmit(case, lead, Moment.AGAIN, now) is not lead:
            return
        assert lead.bundle is not None
        assert lead.listing is not None
        # From here on, treat the items as in flight and do not start over if one ends.
        # Otherwise a trickle of changes could keep a long summary from ever going.
        yield from self.readmit_carried(lead, now)
        items = sorted([(case, lead), *self._carried(lead.bundle.id)], key=_age)
        if len(items) == 1 and dispatcher.drop_if_withdrawn(key, now):
            return
        listing = lead.listing
        if membership := case.notification.group if lead.bundle.is_group else None:
            members = self.ledger.groups.members(membership.uid)
            listing = group_listing(members, lead, items)
        elif listing.items != len(items):
            listing = yield from self._summary(case, lead, items)
        skipped = sum(each.skipped_before for _, each in items if each is not lead)
        listing = replace(listing, items=len(items), skipped=skipped)
        if listing != (lead := case.delivery(lead.number)).listing:
            dispatcher.put(case, replace(lead, listing=listing))
        dispatcher.launch(key, now)

    def readmit_carried(self, lead: Delivery, now: float) -> Chore:
        """Check a bundle's items against the gates, and split off any that are readdressed."""
        for case, item in self._carried(lead.bundle.id) if lead.bundle else ():
            item = self.dispatcher.readmit(case, item, Moment.AGAIN, now)  # noqa: PLW2901
            if item.state is DeliveryState.CARRIED and (
                (item.party, item.destination) != (lead.party, lead.destination)
            ):
                self.dispatcher.put(case, self.dispatcher.rebundled(item, now))
            yield

    def items_of(self, case: Case, lead: Delivery) -> list[Item]:
        """Return a lead, and what its bundle carries."""
        return [(case, lead), *(self._carried(lead.bundle.id) if lead.bundle else ())]

    def _carried(self, id_: str) -> Iterator[Item]:
        return map(self.ledger.delivery, self.ledger.bundles.carried(id_))

    def _summary(
        self, case: Case, lead: Delivery, items: Sequence[Item]
    ) -> Chore[Listing]:
        """Return the first of the items' lines, by place, each with how often it came."""
        assert lead.bundle is not None
        places: dict[str | None, Counter[str]] = defaultdict(Counter)
        for item_case, item in sorted(items, key=lambda each: -each[1].priority):
            places[item_case.notification.place][
                one_line(item_words(item_case, item))
            ] += 1
            yield
        lines = (
            (place, *line) for place, each in places.items() for line in each.items()
        )
        listing = Listing(
            count=len(items) + lead.bundle.counted,
            lines=tuple(islice(lines, MAX_LINES)),
        )
        is_digest = lead.bundle.kind is HoldKind.DIGEST
        if not (rule := is_digest and self.home.roster.rules.get(lead.bundle.batch)):
            return listing
        lead = replace(lead, listing=(listing := replace(listing, type="digest")))
        if rule.template is None:
            return listing
        words = words_of(case, lead)
        text = self.evaluator.render(
            rule.template,
            replace(spoken_for(case, lead), title=words.title, message=words.message),
            self.home.roster.people.get(lead.party),
            [_as_listed(*item) for item in items],
            channel=lead.channel,
        )
        return replace(listing, text=text)


def _age(item: Item) -> DeliveryKey:
    return item[1].key


def _urgency(case: Case, item: Delivery) -> tuple[object, ...]:
    standing = standing_of(
        case.notification, item.round, item.cause, item.priority, item.bundle
    )
    is_open = not item.round.is_follow_up
    is_news = item.round.kind is not RoundKind.REMINDER
    return not item.is_quiet, standing, item.priority, is_open, is_news, item.due_at


def _ended_as(lead: Delivery, item: Delivery, now: float) -> Delivery:
    """Return a carried delivery in the state in which its lead has ended."""
    return item.moved(
        lead.state,
        now,
        reason=item.reason if lead.state in MADE else lead.reason,
        ending=lead.ending,
        awaits=lead.awaits,
        repeats=lead.repeats,
        confirmed_at=lead.confirmed_at,
        tries=item.tries._replace(made=lead.tries.made, placed_at=lead.tries.placed_at),
        trail=reduce(
            extended,
            (mark for mark in lead.trail if mark.reason.why is Why.RETRYING),
            item.whole_trail,
        ),
    )


def _as_listed(case: Case, item: Delivery) -> Notification:
    """Return an item for a digest's template. An all-clear gets its own text."""
    if item.cause not in (Cause.ALL_CLEAR, Cause.LATE) or item.text is None:
        return case.notification
    return replace(case.notification, title=item.text.title, message=item.text.message)
