"""Who gets a round, by which channel, and why not the others. It changes nothing."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Final

from ..home.questions import Home
from ..home.roster import Link, destinations
from ..home.tree import lineage, nearest
from ..model.delivery import DeliveryState, Hold, party_of
from ..model.notification import Notification, Priority
from ..model.plan import Directive
from ..model.policy import ChannelPolicy, Person, Reach
from ..model.reasons import Reason, Why
from .admission import Gates
from .audience import Audiences, Recipients

_ADDRESS_WORDS: Final = {
    Reach.APP: "phone with the companion app",
    Reach.EMAIL: "e-mail address",
    Reach.SMS: "phone number",
}
_OUT_OF_SCOPE: Final = 1_000


@dataclass(slots=True, kw_only=True)
class Route:
    """What one directive would do for one party on one channel."""

    directive: Directive
    person: Person | None = None
    channel: ChannelPolicy | None = None
    destination: str | None = None
    distance: int = 0
    public: bool = True
    state: DeliveryState = DeliveryState.WAITING
    reason: Reason
    priority: Priority
    template: str | None = None
    held_until: float | None = None

    @property
    def party(self) -> str | None:
        """Return whom it addresses; nobody, if it records an unknown name."""
        if self.person:
            return self.person.key
        return party_of(None, self.channel.name) if self.channel else None

    @property
    def addresses(self) -> bool:
        """Return whether its party has the notification; a person always does."""
        return self.person is not None or self.state is not DeliveryState.SKIPPED

    @property
    def rank(self) -> int:
        """Return which route to a destination wins: at once, paused, digest, none."""
        if self.state is DeliveryState.HELD:
            return 2 if self.reason.why is Why.DIGEST else 1
        return 0 if self.state is DeliveryState.WAITING else 3

    def skip(self, reason: Reason) -> Route:
        """Send nothing."""
        self.state, self.reason, self.held_until = DeliveryState.SKIPPED, reason, None
        return self

    def hold(self, hold: Hold | None) -> Route:
        """Send later, if there is a hold."""
        if hold:
            self.state = DeliveryState.HELD
            self.held_until, self.reason = hold
        return self


def route_for(
    directive: Directive, person: Person | None = None, link: Link | None = None
) -> Route:
    """Return a route that goes at once, before any gate is asked."""
    return Route(
        directive=directive,
        person=person,
        channel=link.channel if link else None,
        destination=link.destination if link else None,
        distance=link.distance if link else 0,
        reason=directive.reason,
        priority=directive.priority,
        template=directive.template,
    )


class Router:
    """The stages of a round: audience, channels, gates, one message a destination."""

    def __init__(
        self,
        home: Home,
        audiences: Audiences,
        gates: Gates,
        digest_hold: Callable[[Directive, str, float], Hold],
    ) -> None:
        """Keep the stages."""
        self._home = home
        self._audiences = audiences
        self._gates = gates
        self._digest_hold = digest_hold

    def route(
        self, notification: Notification, directives: Iterable[Directive], now: float
    ) -> list[Route]:
        """Return a round's routes, of which at most one sends to each destination."""
        scope = lineage(self._home.tree, notification.source)
        routes: list[Route] = []
        for directive in directives:
            recipients = self._audiences.resolve(directive.to, notification, scope)
            routes += self._candidates(directive, recipients, notification, scope, now)
        return self._merge(routes, notification, now)

    def bystanders(
        self, notification: Notification, routes: Sequence[Route], directive: Directive
    ) -> Iterator[Route]:
        """Return a route for each person and shared channel that a round left out."""
        roster, parties = self._home.roster, {route.party for route in routes}
        scope = lineage(self._home.tree, notification.source)
        for person in roster.people.values():
            if person.key not in parties:
                placed = nearest(person.at, scope) is not None
                why = Why.NOT_IN_AUDIENCE if placed else Why.OUT_OF_SCOPE
                yield route_for(directive, person).skip(why(name=person.name))
        for channel in roster.shared:
            if party_of(None, channel.name) not in parties:
                yield route_for(directive, None, Link(channel, None, 0)).skip(
                    Why.OUT_OF_SCOPE(name=channel.name)
                    if nearest(channel.at, scope) is None
                    else Why.PRIVATE(channel=channel.name)
                )

    def _candidates(
        self,
        directive: Directive,
        recipients: Recipients,
        notification: Notification,
        scope: Mapping[str, int],
        now: float,
    ) -> Iterator[Route]:
        roster = self._home.roster
        for name in recipients.unknown:
            yield route_for(directive).skip(Why.UNKNOWN_PERSON(name=name))
        via: set[str] | None = None if directive.via is None else set()
        for name in directive.via or ():
            if (channel := roster.channel_named(name)) and via is not None:
                via.add(channel.name)
            else:
                yield route_for(directive).skip(Why.UNKNOWN_CHANNEL(channel=name))

        ways: list[tuple[Person | None, Sequence[Link]]] = [
            (person, roster.links(person)) for person in recipients.people.values()
        ]
        for channel in roster.shared:
            distance = nearest(channel.at, scope)
            if (
                channel.name in (via or ())
                or (recipients.in_scope and distance is not None)
                or (recipients.everywhere and channel.at)
            ):
                distance = _OUT_OF_SCOPE if distance is None else distance
                link = Link(channel, destinations(channel, None)[0], distance)
                ways.append((None, [link]))
        if not (ways or recipients.unknown):
            yield route_for(directive).skip(Why.NOBODY())
        for person, links in ways:
            for route in self._gated(directive, person, links, via, notification, now):
                route.public = recipients.public
                yield route

    def _gated(
        self,
        directive: Directive,
        person: Person | None,
        links: Sequence[Link],
        via: set[str] | None,
        notification: Notification,
        now: float,
    ) -> Iterator[Route]:
        """Return one party's routes, each skipped or held by the first gate shut."""
        gates = self._gates
        if person and not links:
            yield route_for(directive, person).skip(Why.NO_CHANNEL(person=person.name))
            return
        party = person.key if person else party_of(None, links[0].channel.name)
        shut = gates.by_person(person, directive, notification) if person else None
        shut = shut or gates.by_rule(directive, notification, party, now)
        if directive.digest and directive.priority is not Priority.CRITICAL:
            hold: Hold | None = self._digest_hold(directive, party, now)
        else:
            hold = gates.pause(person, notification, directive.priority, now)
        for link in links:
            route, channel = route_for(directive, person, link), link.channel
            reason: Reason | None
            if via is not None and channel.name not in via:
                reason = Why.NOT_IN_VIA(channel=channel.name)
            elif person and link.destination is None:
                address = _ADDRESS_WORDS[channel.reach]
                reason = Why.NO_ADDRESS(person=person.name, address=address)
            else:
                reason = gates.by_channel(channel, person, directive, notification)
            reason = reason or shut
            yield route.skip(reason) if reason else route.hold(hold)

    def _merge(
        self, routes: list[Route], notification: Notification, now: float
    ) -> list[Route]:
        rivals: dict[object, list[Route]] = {}
        for route in routes:
            key = route.destination or (
                _row(route),
                route.party or route.reason.sentence,
            )
            rivals.setdefault(key, []).append(route)
        queued: Counter[str] = Counter()
        merged: list[Route] = []
        for group in rivals.values():
            # The sort is stable, so the first-written rule wins a tie.
            ranked = sorted(group, key=_preference) if len(group) > 1 else group
            winner = self._first_admitted(ranked, notification, now, queued)
            if len(group) == 1:
                merged += group
            else:
                merged += _settle_rivals(winner, group)
        return merged

    def _first_admitted(
        self,
        ranked: list[Route],
        notification: Notification,
        now: float,
        queued: Counter[str],
    ) -> Route | None:
        """Return the best route that its channel's throttle lets through."""
        priority = max(
            (route.priority for route in ranked if route.rank < 3), default=None
        )
        for route in ranked:
            if priority is None or route.state is DeliveryState.SKIPPED:
                return None
            if route.state is DeliveryState.WAITING and (channel := route.channel):
                if reason := self._gates.by_channel_throttle(
                    channel, notification, priority, now, queued[channel.name]
                ):
                    route.skip(reason)
                    continue
                queued[channel.name] += 1
            route.priority = priority
            return route
        return None


def _row(route: Route) -> tuple[str | None, str | None]:
    return route.party, route.channel.name if route.channel else None


def _preference(route: Route) -> tuple[int, int, bool]:
    # Being left out of one rule's `via` says less than any other reason.
    return route.rank, route.distance, route.reason.why is Why.NOT_IN_VIA


def _settle_rivals(winner: Route | None, group: list[Route]) -> Iterable[Route]:
    """Return one route a party and channel, all but the winner skipped."""
    rows: dict[object, Route] = {}
    if winner:
        alike = [route for route in group if route.rank == winner.rank]
        winner.template = next((r.template for r in alike if r.template), None)
        winner.public = any(route.public for route in alike)
        rows[_row(winner)] = winner
    for route in sorted(group, key=_preference):
        if rows.setdefault(_row(route), route) is not route or route is winner:
            continue
        if winner and winner.channel and route.state is not DeliveryState.SKIPPED:
            other = winner.channel.name
            if winner.person and winner.person is not route.person:
                other = winner.person.name
            route.skip(Why.SAME_DESTINATION(other=other))
    return rows.values()
