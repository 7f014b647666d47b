"""What waits is for a person or a shared channel, wherever they are reached by then."""

from dataclasses import replace

from ..home.roster import Roster, destinations, reaches
from ..model.case import Case
from ..model.delivery import UNDER_WAY, UNTRIED, Cause, Delivery
from ..model.holds import Ending, Objection
from ..model.policy import ChannelPolicy, Person, Reach
from ..model.reasons import Why


def readdressed(roster: Roster, case: Case, delivery: Delivery, now: float) -> Delivery:
    """Return a delivery by the way that has taken the place of its own, if any has."""
    person = roster.people.get(delivery.person or "")
    channel = roster.channels.get(delivery.channel or "")
    if (delivery.person and not person) or reaches(
        channel, person, delivery.destination
    ):
        return delivery
    ways = [
        (each, destination)
        for each in ([channel] if channel else _stand_ins(roster, person))
        for destination in destinations(each, person)
        if reaches(each, person, destination)
        and (destination == delivery.destination or _may_move(delivery, each))
    ]
    ways.sort(key=lambda way: way[1] != delivery.destination)
    taken = {
        each.destination: each.channel or ""
        for each in case.deliveries
        if each.round == delivery.round
        and each.number != delivery.number
        and each.state in UNDER_WAY
    }
    for each, destination in ways:
        if destination not in taken:
            # The calls that a number has missed count, whichever channel made them.
            missed = delivery.tries.missed if destination == delivery.destination else 0
            return replace(
                delivery.marked(Why.READDRESSED(), now),
                channel=each.name,
                destination=destination,
                moved_from=delivery.moved_from or delivery.destination,
                tries=UNTRIED._replace(made=delivery.tries.made, missed=missed),
            )
    if ways and delivery.state in UNDER_WAY:
        reason = Why.SAME_DESTINATION(other=taken[ways[0][1]])
        return delivery.unbundled().stopped(Objection(reason, Ending.MERGED), now)
    return delivery


def _stand_ins(roster: Roster, person: Person | None) -> list[ChannelPolicy]:
    """Return the channels that could be a deleted channel under a new name."""
    if person is None:
        return [each for each in roster.shared if each.enabled]
    linked = {link.channel.name: link.channel for link in roster.links(person)}
    enabled = (each for each in linked.values() if each.enabled)
    return sorted(enabled, key=lambda each: not roster.allows(person, each))


def _may_move(delivery: Delivery, channel: ChannelPolicy) -> bool:
    """Return whether a delivery may go to another address of a channel."""
    if delivery.cause in (Cause.REFRESH, Cause.UPDATE, Cause.CLEAR):
        return False
    # Another channel's fixed address has other readers.
    is_alike = channel.reach == delivery.reach and channel.reach is not Reach.FIXED
    return is_alike or channel.name == delivery.channel
