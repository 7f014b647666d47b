"""Works out who gets a round by which channel, and why others do not. It is read-only."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Final

from ..admission.candidate import Candidate, Moment
from ..admission.table import Admission
from ..home.interfaces import Home
from ..home.roster import Link, destinations
from ..home.tree import lineage, nearest
from ..model.delivery import FIRST_ROUND, Cause, Round, destination_of
from ..model.holds import Delay, Ending, Hold, Objection
from ..model.notification import Notification, Priority
from ..model.plan import Directive
from ..model.policy import ADMINS, IN_SCOPE, Person, Reach
from ..model.reasons import Reason, Why
from .audience import Audiences, Recipients

_OUT_OF_SCOPE: Final = 1_000
_SKIPPED: Final = max(Delay) + 1


@dataclass(slots=True, kw_only=True)
class Route(Candidate):
    """What one directive would do for one party on one channel."""

    directive: Directive
    distance: int = 0
    public: bool = True
    for_cover: bool = False
    template: str | None = None
    objection: Objection | None = None

    @property
    def rank(self) -> int:
        """Return its rank among routes to one destination. Sooner is lower, and wins."""
        if self.objection is None:
            return 0
        if isinstance(effect := self.objection.effect, Hold):
            return effect.traits.delay
        return _SKIPPED

    @property
    def skipped(self) -> bool:
        """Return whether it sends nothing, now or later."""
        return self.objection is not None and self.objection.hold is None

    @property
    def addresses(self) -> bool:
        """Return whether its party gets an inbox entry. A person does even if it is skipped."""
        # A person whose configuration is invalid may not really be in scope, so they
        # get an entry only if the message is sent.
        is_doubtful = self.person and self.person.critical_only and self.public
        return (self.person is not None and not is_doubtful) or not self.skipped

    def skip(self, reason: Reason, ending: Ending = Ending.DROPPED) -> Route:
        """Send nothing."""
        self.objection = Objection(reason, ending)
        return self


def route_for(
    notification: Notification,
    directive: Directive,
    person: Person | None = None,
    link: Link | None = None,
) -> Route:
    """Return a route that goes at once, before any gate is asked."""
    cause = directive.cause
    if cause is Cause.ADOPTED and link and link.channel.reach is not Reach.APP:
        # A rule has added another channel, and there the person's preferences apply as
        # usual.
        cause = Cause.RAISE
    return Route(
        notification=notification,
        cause=cause,
        priority=directive.priority,
        person=person,
        channel=link.channel if link else None,
        destination=link.destination if link else None,
        rule=directive.rule,
        directive=directive,
        distance=link.distance if link else 0,
        template=directive.template,
        for_cover=directive.for_cover,
    )


@dataclass
class Router:
    """The stages of a round: audience, channels, gates, one message a destination."""

    home: Home
    audiences: Audiences
    admission: Admission

    def route(
        self,
        notification: Notification,
        directives: Iterable[Directive],
        now: float,
        round_: Round = FIRST_ROUND,
    ) -> list[Route]:
        """Return a round's routes, of which at most one sends to each destination."""
        directives = list(map(self._with_substitutes, directives))
        routes = self._routes(notification, directives, round_)
        if not any(route.party and not route.for_cover for route in routes):
            widened = list(map(self._in_scope_if_templated_alarm, directives))
            if widened != directives:
                routes = self._routes(notification, widened, round_)
        return self.admitted(routes, now)

    def _routes(
        self, notification: Notification, directives: list[Directive], round_: Round
    ) -> list[Route]:
        scope = lineage(self.home.tree, notification.source)
        routes: list[Route] = []
        for directive in directives:
            recipients = self.audiences.resolve(directive.to, notification, scope)
            is_public = recipients.public
            for route in self._candidates(notification, directive, recipients, scope):
                route.round, route.public = round_, is_public
                route.on_arrival = route.party in recipients.awaited
                routes.append(route)
        return routes

    def _in_scope_if_templated_alarm(self, directive: Directive) -> Directive:
        """Send an alarm to everybody in scope, when its template, such as a rota, yields nobody."""
        if (
            directive.priority is Priority.CRITICAL
            and directive.cause is Cause.RAISE
            and not directive.for_cover
            and self.home.roster.spelled_out(directive.to).templates
        ):
            return replace(
                directive, to=IN_SCOPE, reason=Why.BROKEN_AUDIENCE(form="tree")
            )
        return directive

    def admitted(self, routes: Iterable[Route], now: float) -> list[Route]:
        """Put routes through the gates, and keep the best to each destination."""
        rivals: dict[object, list[Route]] = {}
        for route in routes:
            route.objection = route.objection or self.admission.admit(
                route, Moment.CHOSEN, now
            )
            key = route.destination or (
                _row(route),
                route.party or str(route.objection),
            )
            rivals.setdefault(key, []).append(route)
        queued: dict[str, int] = defaultdict(int)
        merged: list[Route] = []
        for same in rivals.values():
            if len(same) == 1:
                self._queue(same[0], now, queued)
                merged += same
            else:
                # The sort is stable, so the first-written rule wins a tie.
                winner = self._first_queued(sorted(same, key=_preference), now, queued)
                merged += _skip_duplicates(winner, same)
        return merged

    def _with_substitutes(self, directive: Directive) -> Directive:
        """Return a directive with substitutes, if its audience or channels no longer exist."""
        roster = self.home.roster
        if roster.names_nobody_known(directive.to):
            if directive.priority is not Priority.CRITICAL:
                reason = Why.BROKEN_AUDIENCE(form="admins")
                return replace(directive, to=ADMINS, via=None, reason=reason)
            reason = Why.BROKEN_AUDIENCE(form="tree")
            directive = replace(directive, to=IN_SCOPE, reason=reason)
        if directive.via and not any(map(roster.channel_named, directive.via)):
            personal = tuple(c.name for c in roster.channels.values() if not c.shared)
            if not directive.via_by_caller:
                return replace(directive, via=personal)
            if directive.priority is Priority.CRITICAL:
                # Keep the caller's names, so that the history shows the mistake.
                return replace(directive, via=(*directive.via, *personal))
        return directive

    def _candidates(
        self,
        notification: Notification,
        directive: Directive,
        recipients: Recipients,
        scope: Mapping[str, int],
    ) -> Iterator[Route]:
        roster = self.home.roster
        for name in recipients.unknown:
            yield route_for(notification, directive).skip(Why.UNKNOWN_PERSON(name=name))
        via: set[str] = set()
        for name in directive.via or ():
            if channel := roster.channel_named(name):
                via.add(channel.name)
            else:
                reason = Why.UNKNOWN_CHANNEL(channel=name)
                yield route_for(notification, directive).skip(reason)
        ways: list[tuple[Person | None, Link]] = []
        for person in recipients.people.values():
            if not (links := roster.links(person)):
                reason = Why.NO_CHANNEL(person=person.name)
                yield route_for(notification, directive, person).skip(reason)
            ways += [(person, link) for link in links]
        if roster.shared:
            ways += [(None, link) for link in self._shared(recipients, via, scope)]
        if notification.phone and directive.cause is Cause.ADOPTED:
            ways = [way for way in ways if _may_carry(way[1], notification.phone, via)]
        if not (ways or recipients.people or recipients.unknown):
            yield route_for(notification, directive).skip(Why.NOBODY())
        for addressee, link in ways:
            route, channel = (
                route_for(notification, directive, addressee, link),
                link.channel,
            )
            if directive.via is not None and channel.name not in via:
                route.skip(Why.NOT_IN_VIA(channel=channel.name))
            elif addressee and link.destination is None:
                route.skip(Why.NO_ADDRESS(person=addressee.name, form=channel.reach))
            yield route

    def _shared(
        self, recipients: Recipients, via: set[str], scope: Mapping[str, int]
    ) -> Iterator[Link]:
        for channel in self.home.roster.shared:
            distance = nearest(channel.at, scope)
            if (
                channel.name in via
                or (recipients.in_scope and distance is not None)
                or (recipients.everywhere and channel.at)
            ):
                distance = _OUT_OF_SCOPE if distance is None else distance
                yield Link(channel, destinations(channel, None)[0], distance)

    def _first_queued(
        self, ranked: list[Route], now: float, queued: dict[str, int]
    ) -> Route | None:
        """Return the best route that is held, or is admitted to the queue."""
        ranked = [route for route in ranked if not route.skipped]
        for route in ranked:
            route.priority = max(each.priority for each in ranked)
            self._queue(route, now, queued)
            if not route.skipped:
                return route
        return None

    def _queue(self, route: Route, now: float, queued: dict[str, int]) -> None:
        """Admit a route that goes at once to the queue, and count it for its channel."""
        if route.objection is None and route.channel and not route.bundle:
            route.ahead = queued[route.channel.name]
            route.objection = self.admission.admit(route, Moment.QUEUED, now)
            queued[route.channel.name] += route.objection is None


def _may_carry(link: Link, phone: str, via: set[str]) -> bool:
    """Return whether a link is an adopted push's phone, or a channel that a rule adds."""
    if link.channel.reach is not Reach.APP:
        return link.channel.name in via
    return link.channel.enabled and link.destination == destination_of(Reach.APP, phone)


def _row(route: Route) -> tuple[str | None, str | None]:
    return route.party, route.channel.name if route.channel else None


def _preference(route: Route) -> tuple[int, int, bool]:
    # Among skipped routes, prefer any reason to "not in `via`", which explains least.
    via, channel = route.directive.via, route.channel
    return route.rank, route.distance, bool(via and channel and channel.name not in via)


def _skip_duplicates(winner: Route | None, rivals: list[Route]) -> Iterable[Route]:
    """Return a route for each party and channel, all but the winner skipped."""
    rows: dict[object, Route] = {}
    if winner:
        alike = [route for route in rivals if route.rank == winner.rank]
        winner.template = next((r.template for r in alike if r.template), None)
        winner.public = any(route.public for route in alike)
        winner.for_cover = all(each.for_cover or each.skipped for each in rivals)
        if any(not route.skipped and route.rule != winner.rule for route in rivals):
            winner.rule = None
        rows[_row(winner)] = winner
    for route in sorted(rivals, key=_preference):
        if rows.setdefault(_row(route), route) is not route or route is winner:
            continue
        if winner and winner.channel and not route.skipped:
            other = winner.channel.name
            if winner.person and winner.person is not route.person:
                other = winner.person.name
            route.skip(Why.SAME_DESTINATION(other=other), Ending.MERGED)
    return rows.values()
