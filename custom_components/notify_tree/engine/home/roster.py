"""People, channels and rules with their places resolved, indexed for routing."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Set
from dataclasses import dataclass
from operator import attrgetter
from typing import Final

from ..model.delivery import destination_of, listed_destination, party_of
from ..model.facts import Bystander
from ..model.notification import HOME
from ..model.policy import (
    IN_SCOPE,
    Audience,
    ChannelPolicy,
    FixedAudience,
    Person,
    Reach,
    Rule,
)
from ..model.reasons import Why
from .tree import Tree, lineage, nearest

_BYSTANDERS_KEPT: Final = 64
_CONTENTS: Final = attrgetter(
    "people",
    "channels",
    "rules",
    "audiences",
    "is_complete",
    "identities",
    "has_critical_alert",
)


@dataclass(frozen=True, slots=True)
class Link:
    """A channel that carries a person's messages, to one of their addresses."""

    channel: ChannelPolicy
    destination: str | None
    distance: int


def destinations(channel: ChannelPolicy, person: Person | None) -> list[str]:
    """Return where a channel would send a person's messages, or its own."""
    addresses: Iterable[str | None]
    if channel.reach is Reach.FIXED:
        is_theirs = channel.person is None or (person and person.key == channel.person)
        addresses = [channel.fixed_address] if is_theirs else []
    elif person is None:
        addresses = []
    elif channel.reach is Reach.LISTED:
        address = person.addresses.get(channel.name)
        return [listed_destination(channel, address)] if address else []
    elif channel.reach is Reach.APP:
        addresses = person.apps
    elif channel.reach is Reach.TELEGRAM:
        addresses = [person.telegram]
    else:
        addresses = [person.email if channel.reach is Reach.EMAIL else person.phone]
    return [destination_of(channel.reach, each) for each in addresses if each]


def reaches(
    channel: ChannelPolicy | None, person: Person | None, destination: str | None
) -> bool:
    """Return whether a channel would send to a destination, for a person or for itself."""
    if channel is None or channel.shared != (person is None):
        return False
    return destination in destinations(channel, person)


class Roster:
    """The people, channels and rules, indexed so that lookups stay fast in a large home."""

    def __init__(
        self,
        tree: Tree,
        people: Iterable[Person],
        channels: Iterable[ChannelPolicy],
        rules: Iterable[Rule] = (),
        audiences: Mapping[str, Audience] | None = None,
        *,
        is_complete: bool = True,
        identities: Set[str] = frozenset(),
        has_critical_alert: bool = False,
    ) -> None:
        """Build the indexes.

        `identities` are those known to exist, even if no person or channel here has
        them.
        """
        self.is_complete = is_complete
        self.identities = identities
        self.has_critical_alert = has_critical_alert
        self._tree = tree
        self.people = {person.key: person for person in people}
        self.channels = {channel.name: channel for channel in channels}
        self.rules = {rule.name: rule for rule in rules}
        self.audiences = audiences or {}
        self.shared = [each for each in self.channels.values() if each.shared]
        self._bystanders: dict[object, tuple[Bystander, ...]] = {}
        self._links: dict[str, list[Link]] = {}
        self._people_at: dict[str, list[Person]] = defaultdict(list)
        self._known_as: dict[str, list[Person]] = defaultdict(list)
        for person in self.people.values():
            for node in person.at:
                self._people_at[node].append(person)
            for name in other_names(person):
                self._known_as[name].append(person)

    def people_in(self, scope: Mapping[str, int]) -> list[Person]:
        """Return the people placed at any node of a scope, each once."""
        at = self._people_at
        placed = {each.key: each for node in scope for each in at.get(node, ())}
        return list(placed.values())

    def named(self, name: str) -> list[Person]:
        """Return who is known by a key, entity, name, e-mail address or number."""
        if person := self.people.get(name.casefold()):
            return [person]
        return self._known_as.get(comparable_name(name), [])

    def unknown(self, names: Iterable[str]) -> list[str]:
        """Return the names that are neither a person's nor an audience's."""
        audiences = (*FixedAudience, *self.audiences)
        return [n for n in names if n.casefold() not in audiences and not self.named(n)]

    def may_include(self, audience: Audience, person: Person | None) -> bool:
        """Return whether an audience names `person`, or has members that can change."""
        audience = self.spelled_out(audience)
        return bool(audience.templates) or any(
            name.casefold() in FixedAudience or person in self.named(name)
            for name in audience.names
        )

    def spelled_out(self, audience: Audience) -> Audience:
        """Return an audience with each named audience expanded to its members."""
        if not self.audiences:
            return audience
        names: list[str] = []
        templates = list(audience.templates)
        for name in audience.names:
            named = None if self.named(name) else self.audiences.get(name.casefold())
            names += named.names if named else [name]
            templates += named.templates if named else ()
        return Audience(tuple(names), tuple(templates), audience.by_caller)

    def names_nobody_known(self, audience: Audience) -> bool:
        """Return whether a configured audience names only people who no longer exist."""
        if audience is IN_SCOPE:
            return False
        whole = self.spelled_out(audience)
        if whole.templates or (audience.by_caller and whole.names == audience.names):
            return False
        return not any(
            name.casefold() in FixedAudience or self.named(name) for name in whole.names
        )

    def bystanders(
        self, path: tuple[str, ...], parties: frozenset[str | None]
    ) -> tuple[Bystander, ...]:
        """Return the people and shared channels that are not among some parties."""
        # Cached, so that raising does not get slower as the household grows.
        if (found := self._bystanders.get((path, parties))) is None:
            if len(self._bystanders) >= _BYSTANDERS_KEPT:
                self._bystanders.clear()
            everybody = [
                *(
                    (p.key, p.name, p.at, Why.NOT_IN_AUDIENCE)
                    for p in self.people.values()
                ),
                *(
                    (party_of(None, c.name), c.name, c.at, Why.PRIVATE)
                    for c in self.shared
                ),
            ]
            found = self._bystanders[path, parties] = tuple(
                Bystander(
                    party, Why.OUT_OF_SCOPE if set(at).isdisjoint(path) else why, name
                )
                for party, name, at, why in everybody
                if party not in parties
            )
        return found

    def is_like(self, other: Roster) -> bool:
        """Return whether another roster has the same people, channels and rules."""
        return _CONTENTS(self) == _CONTENTS(other)

    def is_deleted(self, identity: str) -> bool:
        """Return whether a party that is missing here is surely gone."""
        return self.is_complete and identity not in self.identities

    def channel_named(self, name: str) -> ChannelPolicy | None:
        """Return the channel of a name in any letter case."""
        return self.channels.get(name) or self.channels.get(name.casefold())

    def person_of_user(self, user_id: str | None) -> Person | None:
        """Return the person of a Home Assistant user."""
        if user_id is None:
            return None
        return next((p for p in self.people.values() if p.user_id == user_id), None)

    def allows(self, person: Person, channel: ChannelPolicy) -> bool:
        """Return whether a person's `via` lets a channel carry their messages."""
        if person.via is None or channel.name in person.via:
            return True
        return not any(name in self.channels for name in person.via)

    def links(self, person: Person) -> list[Link]:
        """Return the personal channels at or above a person's places."""
        if (links := self._links.get(person.key)) is None:
            links = self._links[person.key] = list(self._find_links(person))
        return links

    def _find_links(self, person: Person) -> Iterable[Link]:
        lineages = [lineage(self._tree, node) for node in person.at or (HOME,)]
        for channel in self.channels.values():
            if channel.shared or channel.person not in (None, person.key):
                continue
            found = [nearest(channel.at, each) for each in lineages]
            distance = min((d for d in found if d is not None), default=None)
            if distance is None:
                continue
            if not (reached := destinations(channel, person)):
                yield Link(channel, None, distance)
            for destination in reached:
                yield Link(channel, destination, distance)


def other_names(person: Person) -> set[str]:
    """Return what a person is known by, beside their key."""
    names = [person.name, person.email, person.phone, *person.app_actions]
    names += (f"notify.{each}" for each in person.app_actions)
    if person.entity_id:
        # `person.<key>` is the entity's former id, if it has been renamed since.
        object_id = person.entity_id.partition(".")[2]
        names += (person.entity_id, object_id, f"person.{person.key}")
    return {comparable_name(name) for name in names if name}


def comparable_name(name: str) -> str:
    """Return a name or an address, so that two ways of writing it are equal."""
    name = name.strip().casefold()
    if name.startswith("+") and "@" not in name:
        return "+" + "".join(filter(str.isdigit, name))
    return name
