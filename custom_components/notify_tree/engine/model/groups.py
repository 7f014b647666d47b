"""Pure functions on a group's members: whether to ring, and what the message lists."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Final

from .bundle import Listing
from .case import Case
from .delivery import (
    ALL_CLEAR_ROUND,
    PENDING,
    UNDER_WAY,
    Cause,
    Delivery,
    Round,
    RoundKind,
)
from .holds import HoldKind
from .message_text import group_words, item_words, one_line, own_words
from .notification import HOME, Notification, Priority, Text
from .standing import REPEAT_WITHIN

_LINES: Final = 10
_PLACES: Final = 12

type Members = Collection[Case]
type Item = tuple[Case, Delivery]


def must_ring(
    member: Notification,
    round_: Round,
    priority: Priority,
    sent: Iterable[Item],
    now: float,
) -> bool:
    """Return whether a member needs a message with a sound, rather than a quiet update.

    It does if the destination has had nothing as urgent about a member that is still
    open. An alarm also rings if the last ring was a while ago, or if it is in a new
    area or of a new kind, unless it is a reminder or a relay.
    """
    covering = [
        (case.notification, each)
        for case, each in sent
        if each.priority >= priority
        and case.facts.open
        and not case.parties.get(each.party)
    ]
    is_relay = member.conduct and member.conduct.is_relay
    if (
        priority is not Priority.CRITICAL
        or round_.kind is RoundKind.REMINDER
        or is_relay
    ):
        return not covering
    area, kind = area_of(member), _kind_of(member)
    is_repeat = (
        any(_rang(each) and now - each.due_at < REPEAT_WITHIN for _, each in covering)
        and any(area_of(other) == area for other, _ in covering)
        and any(_kind_of(other) == kind for other, _ in covering)
    )
    return not is_repeat


def _rang(delivery: Delivery) -> bool:
    return delivery.state in UNDER_WAY and not delivery.is_quiet


def area_of(notification: Notification) -> str | None:
    """Return a notification's area. A source with no area counts as an area of its own."""
    own_area = notification.thread or notification.uid
    if notification.site:
        return (
            notification.place if notification.place != notification.site else own_area
        )
    return notification.node("area") or (
        own_area if notification.source == HOME else notification.source
    )


def _kind_of(notification: Notification) -> tuple[str, str | None]:
    conduct = notification.conduct
    return notification.type, conduct.device_class if conduct else None


def told_members(members: Members, to: Delivery) -> Iterator[Item]:
    """Return the members that a destination has had or is to have, each with a delivery."""
    for case in members:
        for each in case.deliveries if case.parties.get(to.party) is False else ():
            if (
                each.destination == to.destination
                and not each.round.is_follow_up
                and (each.has_told or is_on_its_way(each))
            ):
                yield case, each
                break


def group_listing(members: Members, lead: Delivery, items: Sequence[Item]) -> Listing:
    """Return what a group's message lists: the open members, or else the closed ones."""
    told = list(told_members(members, lead))
    open_ = [(case, item_words(case, each)) for case, each in told if case.facts.open]
    in_bundle = [(case, item_words(case, each)) for case, each in items]
    if open_:
        late = [
            (c, item_words(c, each)) for c, each in items if each.cause is Cause.LATE
        ]
        uids = tuple(case.uid for case, _ in open_)
        return replace(listing_of(open_ + late, over=False), members=uids)
    if lead.round != ALL_CLEAR_ROUND:
        return listing_of(in_bundle, over=False)
    ended = [(c, all_clear_of(c) or item_words(c, each)) for c, each in told]
    return listing_of(in_bundle + ended, over=True)


def is_on_its_way(delivery: Delivery) -> bool:
    """Return whether nothing but its group or its provider keeps a delivery waiting."""
    hold = delivery.hold
    return delivery.state in PENDING and (hold is None or hold.kind is HoldKind.GROUP)


def is_last_to_close(members: Members, party: str, round_: Round) -> bool:
    """Return whether a party's last open member has closed, so a follow-up can go now.

    For an all-clear, every member must be resolved and not just answered.
    """
    return not any(
        case.parties.get(party) is False
        and (
            case.facts.open or (round_ == ALL_CLEAR_ROUND and not case.facts.resolution)
        )
        # Newest first: members mostly end in order, so this finds an open one soonest.
        for case in reversed(list(members))
    )


def words_of_members(members: Members, name: str, *, over: bool) -> Text:
    """Return what a screen says of a group's members."""
    told = [
        (case, (over and all_clear_of(case)) or own_words(case)) for case in members
    ]
    return group_words(listing_of(told, over=over), name)


def all_clear_of(case: Case) -> Text | None:
    """Return a case's all-clear, if it has ended with an all-clear."""
    return case.facts.resolution.all_clear if case.facts.resolution else None


def subject_of(member: Case) -> str:
    """Return the key by which members are counted. A device's incidents count once."""
    notification = member.notification
    device = notification.node("device") if notification.incident else None
    return device or notification.thread or notification.uid


def _weight(member: Case) -> tuple[bool, Priority, str]:
    """Return a member's rank in the list, which matters since a phone shows few lines.

    Real alarms go before relays, then higher priorities, then newer members.
    """
    conduct = member.notification.conduct
    is_relay = conduct and conduct.is_relay
    return not is_relay, member.notification.priority, member.uid


def listing_of(told: Iterable[tuple[Case, Text]], *, over: bool) -> Listing:
    """Return what a group's message says of some members."""
    subjects: dict[str, tuple[Case, Text]] = {}
    for case, text in sorted(told, key=lambda each: _weight(each[0]), reverse=True):
        subjects.setdefault(subject_of(case), (case, text))
    first = [case.notification for case, _ in subjects.values()]
    if all(each.conduct and each.conduct.offline for each in first):
        heading = "offline"
    else:
        heading = (
            "incidents" if all(each.incident for each in first) else "notifications"
        )
    # An alert's title is the same on every line, and already in the heading.
    is_alike = (
        len({text.title for _, text in subjects.values()}) == 1
        and heading != "notifications"
    )
    lines = Counter(
        one_line(Text(None, text.message) if is_alike and text.message else text)
        for _, text in subjects.values()
    )
    return Listing(
        count=len(first),
        lines=tuple((None, *line) for line in islice(lines.items(), _LINES)),
        heading=f"{heading}.over" if over else heading,
        places=tuple(Counter(each.place for each in first).most_common(_PLACES)),
    )
