"""The skipped messages of a round that are wanted after all, since the home has changed."""

from collections.abc import Iterator
from dataclasses import replace

from ..home.roster import Roster
from ..model.case import Case
from ..model.delivery import PENDING, UNDER_WAY, UNTRIED, Delivery, DeliveryState
from ..model.holds import Ending
from .addressing import readdressed


def heirs(
    roster: Roster, case: Case, before: Delivery, after: Delivery, now: float
) -> Iterator[Delivery]:
    """Yield what takes up the work that a waiting delivery no longer does.

    Each must be added to the case before the next is asked for.
    """
    skipped = [
        each
        for each in case.deliveries
        if each.ending in (Ending.MERGED, Ending.NOT_ALLOWED)
        and each.round == before.round
        and each.number != before.number
    ]
    for each in skipped:
        if case.parties.get(each.party):
            continue
        if each.ending is Ending.MERGED and each.destination == before.destination:
            heir = _for_sharer(roster, case, before, after, each, now)
        elif each.ending is after.ending is Ending.NOT_ALLOWED:
            heir = _by_other_channel(roster, case, before, each)
        else:
            continue
        if heir:
            yield heir


def _for_sharer(
    roster: Roster,
    case: Case,
    before: Delivery,
    after: Delivery,
    merged: Delivery,
    now: float,
) -> Delivery | None:
    """Return a message for a party that shared an address, once either has left it."""
    if merged.party == before.party or _is_served(case, merged):
        return None
    heir = replace(
        before,
        number=case.next_number,
        person=merged.person,
        channel=merged.channel,
    )
    has_left = after.destination != before.destination or (
        after.state is DeliveryState.SKIPPED
    )
    moved = readdressed(roster, case, heir, now)
    if moved.state not in PENDING:
        return None  # it shares its new address too
    if has_left and not _is_taken(case, before):
        return heir
    if moved.destination != before.destination:
        return moved
    return None


def _by_other_channel(
    roster: Roster, case: Case, before: Delivery, barred: Delivery
) -> Delivery | None:
    """Return a message by a channel that a person's `via` allows in place of another."""
    person = roster.people.get(before.person or "")
    channel = roster.channels.get(barred.channel or "")
    if not (person and channel and barred.person == person.key):
        return None
    still_hears = any(
        (each.round, each.person) == (before.round, person.key)
        and each.state in UNDER_WAY
        and each.channel != channel.name
        for each in case.deliveries
    )
    if still_hears or _is_taken(case, barred) or not roster.allows(person, channel):
        return None
    return replace(
        before,
        number=case.next_number,
        channel=channel.name,
        destination=barred.destination,
        tries=UNTRIED,
    )


def _is_served(case: Case, merged: Delivery) -> bool:
    """Return whether a party has had a delivery of its own for a merged delivery."""
    return any(
        (each.round, each.party) == (merged.round, merged.party)
        and each.ending is not Ending.MERGED
        and (each.moved_from or each.destination == merged.destination)
        for each in case.deliveries
    )


def _is_taken(case: Case, like: Delivery) -> bool:
    """Return whether a round has a message under way to a delivery's destination."""
    return any(
        (each.round, each.destination) == (like.round, like.destination)
        and each.state in UNDER_WAY
        for each in case.deliveries
    )
