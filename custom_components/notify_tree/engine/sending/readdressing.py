"""Readdresses a pending delivery when its channel or address has changed."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Final

from ..admission.candidate import Moment
from ..admission.table import Admission
from ..home.roster import Roster, destinations, reaches
from ..model.case import Case
from ..model.delivery import UNDER_WAY, UNTRIED, Cause, Delivery, is_same_kind
from ..model.holds import Ending, Objection
from ..model.policy import ChannelPolicy, Person, Reach
from ..model.reasons import Why

# These came from routing, so they may move to another kind of channel. Other causes may
# move only to the same kind.
_ROUTED: Final = (Cause.RAISE, Cause.STEP)
# These are tied to one address: an update, for example, needs the message that it
# updates.
_BOUND: Final = (Cause.REFRESH, Cause.UPDATE, Cause.CLEAR, Cause.ADOPTED)

type _Way = tuple[ChannelPolicy, str]


def readdressed(
    admission: Admission, case: Case, delivery: Delivery, now: float
) -> Delivery:
    """Return a delivery moved to the most similar channel and address, if its own is gone."""
    roster = admission.home.roster
    person = roster.people.get(delivery.person or "")
    channel = roster.channels.get(delivery.channel or "")
    if (delivery.person and not person) or (
        channel
        and reaches(channel, person, delivery.destination)
        and _is_allowed(roster, person, channel, delivery)
    ):
        return delivery
    taken = {
        each.destination: each.channel or ""
        for each in case.deliveries
        if each.round == delivery.round
        and each.number != delivery.number
        and each.state in UNDER_WAY
    }
    ways = sorted(
        _alternatives(roster, person, delivery),
        key=lambda way: _distance(delivery, *way),
    )
    for way, destination in ways:
        moved = _moved(delivery, way, destination, now)
        is_alike = _is_alike(way, delivery)
        if destination in taken:
            if is_alike and delivery.state in UNDER_WAY and way.reach is not Reach.APP:
                reason = Why.SAME_DESTINATION(other=taken[destination])
                objection = Objection(reason, Ending.MERGED)
                return delivery.unbundled().stopped(objection, now)
        elif is_alike or _is_wanted(admission, case, moved, now):
            return moved
    return delivery


def _is_alike(channel: ChannelPolicy, delivery: Delivery) -> bool:
    is_own = channel.name == delivery.channel
    return is_own or is_same_kind(channel, delivery.destination)


def _is_allowed(
    roster: Roster, person: Person | None, channel: ChannelPolicy, delivery: Delivery
) -> bool:
    return not person or delivery.cause not in _ROUTED or roster.allows(person, channel)


def _alternatives(
    roster: Roster, person: Person | None, delivery: Delivery
) -> Iterator[_Way]:
    """Yield the channels and addresses that a delivery may move to."""
    if person is None:
        channels = [each for each in roster.shared if each.name == delivery.channel]
    else:
        linked_channels = {
            link.channel.name: link.channel for link in roster.links(person)
        }
        # A fallback goes whatever `via` says.
        names = () if delivery.cause is Cause.FALLBACK else delivery.via or ()
        # As in routing, a `via` of which nothing is left allows every personal channel.
        via = [each for each in map(roster.channel_named, names) if each]
        channels = [each for each in linked_channels.values() if each in via or not via]
    for channel in channels:
        if (
            channel.enabled
            and _is_allowed(roster, person, channel, delivery)
            and (_is_alike(channel, delivery) or delivery.cause in _ROUTED)
        ):
            yield from (
                (channel, each)
                for each in destinations(channel, person)
                if each == delivery.destination or delivery.cause not in _BOUND
            )


def _distance(
    delivery: Delivery, channel: ChannelPolicy, destination: str
) -> tuple[bool, ...]:
    """Return a sort key: the most similar channel and address first, and calls and SMS last."""
    return (
        destination != delivery.destination,
        channel.name != delivery.channel,
        channel.reach != delivery.reach,
        channel.reach is Reach.VOICE,
        channel.reach is Reach.SMS,
    )


def _moved(
    delivery: Delivery, channel: ChannelPolicy, destination: str, now: float
) -> Delivery:
    # The calls that a number has missed count, whichever channel made them.
    missed = delivery.tries.missed if destination == delivery.destination else 0
    return replace(
        delivery.marked(Why.READDRESSED(), now),
        channel=channel.name,
        destination=destination,
        moved_from=delivery.moved_from or delivery.destination,
        tries=UNTRIED._replace(made=delivery.tries.made, missed=missed),
    )


def _is_wanted(admission: Admission, case: Case, moved: Delivery, now: float) -> bool:
    """Return whether the gates would let a readdressed delivery go, now or after a hold."""
    objection = admission.admit(admission.candidate(case, moved), Moment.AGAIN, now)
    return objection is None or objection.hold is not None


def sharers(case: Case, delivery: Delivery) -> list[Delivery]:
    """Return other parties' deliveries that were merged into this one, by shared address."""
    return [
        each
        for each in case.deliveries
        if each.ending is Ending.MERGED
        and (each.round, each.destination) == (delivery.round, delivery.destination)
        and each.party != delivery.party
        and not case.parties.get(each.party)
    ]
