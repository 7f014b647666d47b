"""Read-only queries on the engine's state."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from .model.case import Case
from .model.delivery import FIRST_ROUND, SENDING, Delivery, DeliveryState, party_of
from .model.delivery_trail import Mark
from .model.facts import Bystander
from .model.holds import Ending
from .model.holiday import Holiday
from .model.notification import Priority, Request
from .model.policy import ChannelPolicy
from .model.preferences import Preferences
from .model.silence import Silence
from .model.worth_resending import is_still_owed
from .routing.rules import Rulebook
from .sending.lanes import Lanes
from .sending.receipt_polling import Inquiries
from .state.budgets import Budgets
from .state.ledger import Ledger
from .state.runtime_settings import FORMER_KEYS, RuntimeSettings


@dataclass
class View:
    """Knows only what is in memory: all that is live, and what dedup still needs."""

    _ledger: Ledger
    _lanes: Lanes
    _inquiries: Inquiries
    _settings: RuntimeSettings
    _rulebook: Rulebook
    _budgets: Budgets

    @property
    def cases(self) -> Mapping[str, Case]:
        """Return the cases by their uids."""
        return self._ledger.cases

    def with_id(self, id_: str) -> list[Case]:
        """Return the cases that an id refers to: the live ones, and the newest."""
        same = self._ledger.with_id(id_)
        # Another site may use the same id for something else.
        same = [case for case in same if case.notification.site is None] or same
        return [case for case in same if case.live or case is same[-1]]

    def in_thread(self, thread: str) -> list[Case]:
        """Return the notifications of a thread that someone still has."""
        return [case for case in self._ledger.in_thread(thread) if case.is_event]

    def watched(self) -> list[Case]:
        """Return the live cases that want an answer or are incidents."""
        return list(self._ledger.watched.values())

    def queued(self) -> Iterator[tuple[Case, Delivery]]:
        """Return the deliveries that wait in a lane, in the order of their queueing."""
        return map(self._ledger.delivery, self._lanes.keys())

    def size_of(self, delivery: Delivery) -> int:
        """Return how many deliveries go in a queued delivery's message."""
        return self._ledger.bundles.size(delivery.bundle.id) if delivery.bundle else 1

    def is_spent(self, channel: ChannelPolicy, destination: str, now: float) -> bool:
        """Return whether a destination has had all that its channel's daily limit allows."""
        return self._budgets.limit_left(channel, destination, now) <= 0

    def is_awaited(self, channel: str, destination: str | None) -> bool:
        """Return whether any delivery is queued or in flight for a destination."""
        return self._lanes.has_any(channel, destination or "")

    def outage_of(self, delivery: Delivery, now: float) -> Mark | None:
        """Return the outage behind which a delivery still waits, if it does."""
        is_waiting = delivery.state in SENDING
        return self._lanes.outages.mark_of(delivery, now) if is_waiting else None

    def is_in_flight(self, delivery: Delivery) -> bool:
        """Return whether a delivery is being sent."""
        return self._lanes.in_flight(delivery.key)

    @staticmethod
    def owed(case: Case, now: float) -> list[Delivery]:
        """Return what a retry would send again."""
        failed = {
            each.destination: each
            for each in case.messages()
            if each.state is DeliveryState.FAILED and is_still_owed(case, each, now)
        }
        return list(failed.values())

    @property
    def may_have_missed_answers(self) -> bool:
        """Return whether a provider has yet to say who acknowledged while we were down."""
        return bool(self._inquiries.unheard)

    @property
    def waiting(self) -> int:
        """Return how many deliveries wait in a lane."""
        return len(self._lanes)

    @property
    def held(self) -> int:
        """Return how many deliveries are held."""
        return len(self._ledger.holds)

    def preferences(self, person: str) -> Preferences:
        """Return a person's own settings."""
        return self._settings.preferences(person)

    def is_off(self, rule: str) -> bool:
        """Return whether a rule is disabled or switched off."""
        return self._settings.is_off(rule)

    def is_vital(self, request: Request) -> bool:
        """Return whether a request is high or critical, or a rule may make it vital."""
        is_urgent = request.priority >= Priority.HIGH
        return is_urgent or self._rulebook.may_make_vital(request)

    def party_now(self, party: str) -> str:
        """Return a party's current key, in case it has been renamed."""
        roster = self._settings.home.roster
        shared = (party_of(None, each.name) for each in roster.shared)
        if party in roster.people or party in shared:
            return party
        return str(self.shelf(FORMER_KEYS).get(party, party))

    def bystanders(self, case: Case) -> tuple[Bystander, ...]:
        """Return everybody whom a case's first round leaves out, as the home is now."""
        parties = frozenset(d.party for d in case.deliveries if d.round == FIRST_ROUND)
        return self._settings.home.roster.bystanders(case.notification.path, parties)

    def snoozed_until(self, person: str, uid: str, now: float) -> float | None:
        """Return when a person's snooze of a notification ends, if it is snoozed."""
        case = self.cases.get(uid)
        if (
            case is None
            or (priority := case.notification.priority) is Priority.CRITICAL
        ):
            return None
        return self.preferences(person).snoozed_until(case.notification, priority, now)

    def open_incidents(self) -> list[Case]:
        """Return the unresolved incidents, and the other cases that await an answer."""
        return [
            case
            for case in self._ledger.watched.values()
            if (
                not case.facts.resolution
                if case.notification.incident
                else case.unanswered and not case.notification.rehearsal
            )
        ]

    def lacks_login(self, person: str | None) -> bool:
        """Return whether a message is for someone who cannot open Home Assistant."""
        found = self._settings.home.roster.people.get(person or "")
        return found is not None and found.user_id is None

    def is_outsider(self, person: str | None) -> bool:
        """Return whether a message is for a contact who is placed nowhere in the home."""
        found = self._settings.home.roster.people.get(person or "")
        return found is not None and not (found.entity_id or found.at)

    def asked_before(self, case: Case, step: Delivery) -> tuple[list[str], list[str]]:
        """Return who was to be asked before a step: those reached, and those not."""
        cases = self.members(case, step.listing_id) or [case]
        messages = [each for member in cases for each in member.messages()]
        told = {each.destination for each in messages if each.has_told}
        replied = [each.by for each in case.facts.referrals]
        reached: dict[str, bool] = {}
        for each in messages:
            is_earlier = each.created_at <= step.created_at and each.round != step.round
            if is_earlier and each.person not in (None, step.person, *replied):
                # Two people may share an address, which gets one message.
                has_it = each.has_told or (
                    each.ending is Ending.MERGED and each.destination in told
                )
                reached[each.party] = reached.get(each.party, False) or has_it
        people = self._settings.home.roster.people
        names = [
            (people[key].name, has) for key, has in reached.items() if key in people
        ]
        return [n for n, has in names if has], [n for n, has in names if not has]

    def members(self, case: Case, listing_id: str) -> list[Case]:
        """Return the group members that one of a case's messages listed."""
        membership, listed = case.notification.group, case.listed_under(listing_id)
        members = self._ledger.groups.members(membership.uid) if membership else ()
        return [each for each in members if each.uid in listed]

    def inbox_members(self, case: Case, party: str) -> list[Case]:
        """Return the members of a case's group that are in a party's inbox."""
        membership = case.notification.group
        members = self._ledger.groups.members(membership.uid) if membership else ()
        return [each for each in members if each.parties.get(party) is False]

    def holiday(self, now: float) -> Holiday | None:
        """Return the holiday, if one is running."""
        return self._settings.holiday(now)

    def silences(self, now: float) -> list[Silence]:
        """Return the silences that are running, the last to end first."""
        return self._settings.silences(now)

    def shelf(self, name: str) -> Mapping[str, Any]:
        """Return a live view of one of the engine's shelves."""
        return self._ledger.memory.shelf(name)
