"""The notifications in memory, and the decisions made about them."""

from bisect import insort
from collections import OrderedDict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from operator import attrgetter
from typing import Any, Final, NamedTuple

from ..model.abridging import bulk_of, is_bulky
from ..model.case import Case
from ..model.decisions import (
    Addressed,
    Announce,
    Decision,
    EventKind,
    JournalEntry,
    Progress,
    Replaced,
)
from ..model.delivery import Delivery, DeliveryKey
from ..model.facts import Fact, LeftOut, Resolved, State
from ..model.holds import MENDABLE
from ..model.notification import HOUR, Notification, Priority
from ..model.plan import NO_PLAN, Plan
from .bundles import Bundles
from .groups import Groups
from .held_batches import Batches
from .key_value_store import KeyValueStore
from .sliced_work import SlicedWork
from .timers import Timers

DEDUP_WINDOW: Final = HOUR
# How many finished notifications with a generated `id` stay in memory. Few are ever
# named again.
GENERATED_IDS_KEPT: Final = 1000

_UID: Final = attrgetter("uid")


class Refusals(NamedTuple):
    """How often in a row a channel's credentials were refused, when last, and why."""

    times: int
    at: float
    cause: str


class Ledger:
    """Keeps a case while it is live, and then for as long as dedup needs it."""

    def __init__(self, shelves: Mapping[str, dict[str, Any]]) -> None:
        """Start with no cases."""
        self.decisions: list[Decision] = []
        self.decide = self.decisions.append
        self.memory = KeyValueStore(self.decide, shelves)
        # Cases that changed, or whose time has come, and must be looked at again.
        self.touched: dict[str, Case] = {}
        self.timers = Timers[str]()
        self.sliced_work = SlicedWork(self.decide)
        self.cases: dict[str, Case] = {}
        self.holds = Batches()
        self.groups = Groups()
        self.bundles = Bundles()
        # The live incidents, by their site and their alert.
        self._incidents: dict[tuple[str | None, str], dict[str, Case]] = {}
        # By channel. A restart forgets them, since the credentials may have changed.
        self.refusals: dict[str, Refusals] = {}
        # The live cases that want an answer or are incidents.
        self.watched: dict[str, Case] = {}
        # The bytes of each live notification that is large.
        self.large: dict[str, int] = {}
        self._by_id: dict[str, list[Case]] = {}
        self._by_thread: dict[str, dict[str, Case]] = {}
        self._finished_named: OrderedDict[str, Case] = OrderedDict()
        self._just_finished: list[Case] = []
        self._finished_other: OrderedDict[str, Case] = OrderedDict()

    def open(self, notification: Notification) -> Case:
        """Start the case of a new notification."""
        self.decide(notification)
        self.add(case := Case(notification))
        self.announce(EventKind.RAISED, case)
        return case

    def add(self, case: Case) -> None:
        """Take a case into memory."""
        notification = case.notification
        self.cases[case.uid] = case
        self._watch(case)
        self.groups.add(case)
        insort(self._by_id.setdefault(notification.id, []), case, key=_UID)
        if notification.thread is not None:
            self._by_thread.setdefault(notification.thread, {})[case.uid] = case
        self.touch(case)

    def touch(self, case: Case) -> None:
        """Mark a case for review before `decide` returns."""
        self.touched[case.uid] = case

    def forget_refusals(self, channel: str | None) -> None:
        """Reset a channel's count of refused logins, or with None every channel's."""
        for name in [each for each in self.refusals if channel in (None, each)]:
            del self.refusals[name]
            for case in self.live_cases():
                if any(each.ending in MENDABLE for each in case.deliveries):
                    self.touch(case)

    def delivery(self, key: DeliveryKey) -> tuple[Case, Delivery]:
        """Return a pending delivery and its case."""
        case = self.cases[key[0]]
        return case, case.delivery(key[1])

    def with_id(self, id_: str) -> list[Case]:
        """Return the cases of an id, oldest first."""
        return self._by_id.get(id_, [])

    def in_thread(self, thread: str) -> list[Case]:
        """Return a thread's cases, oldest first, without those finished and fully replaced."""
        cases = self._by_thread.get(thread, {})
        return [cases[uid] for uid in sorted(cases)]

    def is_pending(self, party: str) -> bool:
        """Return whether a party has something unanswered."""
        return any(
            case.needs(party) and not case.notification.rehearsal
            for case in self.watched.values()
        )

    def suppressor_of(self, notification: Notification) -> str | None:
        """Return the key of a firing alert that suppresses a notification, if any."""
        conduct = notification.conduct
        if conduct is None or notification.priority is Priority.CRITICAL:
            return None
        for alert in conduct.suppressed_by:
            cases = self._incidents.get((notification.site, alert), {}).values()
            if any(case.is_wrong and case.problem.has_data for case in cases):
                return alert
        return None

    def suppressible(self, by: Case) -> Iterator[Case]:
        """Return the live incidents that an incident's alert suppresses."""
        conduct, site = by.notification.conduct, by.notification.site
        for (other_site, _), cases in self._incidents.items():
            newest = next(reversed(cases.values()), None)
            other_options = newest and newest.notification.conduct
            if (
                conduct
                and other_options
                and other_site == site
                and conduct.alert in other_options.suppressed_by
            ):
                yield from cases.values()

    def record(self, case: Case, fact: Fact) -> None:
        """Add a fact to a case, unless it changes nothing."""
        before = case.facts
        case.facts = before.merged(fact)
        if case.facts == before:
            return
        self.decide(fact)
        self.touch(case)
        is_superseded = isinstance(fact, Resolved) and fact.superseded
        state = case.facts.state
        if state not in (before.state, State.EXPIRED) and not is_superseded:
            self.announce(EventKind(state), case)

    def announce(
        self, happening: EventKind, case: Case, delivery: Delivery | None = None
    ) -> None:
        """Fire an event for automations, except for a command, a rehearsal or a plain push."""
        # An automation that forwards our events to a phone would otherwise trigger
        # itself.
        is_unheard = case.notification.rehearsal or case.notification.is_plain_push
        if case.is_event and not is_unheard:
            self.decide(Announce(happening, case, delivery))

    def replan(self, case: Case, **changes: Any) -> None:
        """Change a case's plan."""
        self.set_plan(case, replace(case.plan, **changes))

    def set_plan(self, case: Case, plan: Plan) -> None:
        """Give a case a plan."""
        if plan != case.plan:
            case.plan = plan
            self.decide(_progress(case))
            self.touch(case)

    def file(self, case: Case, now: float) -> None:
        """Mark a case live or finished, after its review has nothing more to change."""
        notification, uid = case.notification, case.uid
        # A bundle's lead stays live until its outcome is copied to the other
        # deliveries, since they need it even after a restart.
        leads = any(
            each.listing and each.bundle and each.bundle.id in self.bundles.leads
            for each in case.deliveries
        )
        for each in () if leads else case.forget_old_rounds():
            self.groups.forget(case, each)
        if case.live != (leads or case.unfinished):
            case.live = not case.live
            self.decide(_progress(case))
        if case.live:
            self._finished_named.pop(uid, None)
            self._finished_other.pop(uid, None)
            self._watch(case)
            return
        self.large.pop(uid, None)
        if is_bulky(notification):
            self._just_finished.append(case)
        if self.watched.pop(uid, None) and (conduct := notification.conduct):
            del self._incidents[notification.site, conduct.alert][uid]
        if all(case.parties.values()):
            self._leave_thread(case)
        if notification.id_generated or now >= notification.raised_at + DEDUP_WINDOW:
            self._finished_other[uid] = case
        else:
            self._finished_named[uid] = case

    def abridge(self) -> None:
        """Shrink the large cases that have finished, now that their events have been fired."""
        while self._just_finished:
            if (case := self._just_finished.pop()).uid not in self.touched:
                case.abridge()

    def trim(self, now: float) -> None:
        """Drop the finished cases that dedup no longer needs."""
        while len(self._finished_other) > GENERATED_IDS_KEPT:
            self._drop(next(iter(self._finished_other.values())))
        while case := next(iter(self._finished_named.values()), None):
            if now < case.notification.raised_at + DEDUP_WINDOW:
                break
            self._drop(case)

    def live_cases(self) -> Iterable[Case]:
        """Return the cases that are not finished."""
        return [case for case in self.cases.values() if case.live]

    def entries(self) -> Iterator[Iterator[JournalEntry]]:
        """Return all that is in memory for a new journal, a case at a time."""
        yield self.memory.entries()
        yield from map(_entries, self.cases.values())

    def _watch(self, case: Case) -> None:
        notification = case.notification
        if case.live and case.uid not in self.large and (size := bulk_of(notification)):
            self.large[case.uid] = size
        if case.live and (notification.wants_answer or notification.incident):
            self.watched[case.uid] = case
            if conduct := notification.conduct:
                alert = (notification.site, conduct.alert)
                self._incidents.setdefault(alert, {})[case.uid] = case

    def _leave_thread(self, case: Case) -> None:
        thread = case.notification.thread
        if thread is not None and (cases := self._by_thread.get(thread)):
            cases.pop(case.uid, None)
            if not cases:
                del self._by_thread[thread]

    def _drop(self, case: Case) -> None:
        del self.cases[case.uid]
        self.groups.drop(case)
        self._finished_named.pop(case.uid, None)
        self._finished_other.pop(case.uid, None)
        self._leave_thread(case)
        same_id = self._by_id[case.notification.id]
        same_id.remove(case)
        if not same_id:
            del self._by_id[case.notification.id]


def _progress(case: Case) -> Progress:
    return Progress(case.uid, None if case.plan is NO_PLAN else case.plan, case.live)


def _entries(case: Case) -> Iterator[JournalEntry]:
    yield case.notification
    yield from case.deliveries
    yield from case.facts.all
    yield from case.claims.values()
    if case.left_out:
        yield LeftOut(case.uid, case.left_out)
    yield _progress(case)
    for party, replaced in case.parties.items():
        yield Addressed(case.uid, party, case.notification.thread)
        if replaced:
            yield Replaced(case.uid, party)
