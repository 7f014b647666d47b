"""What can be said of a group, from its members alone."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Final

from .case import Case
from .delivery import ALL_CLEAR_ROUND, PENDING, Delivery, Round, RoundKind
from .holds import Hold, HoldKind
from .notification import Notification, Priority, Text
from .plan import Listing
from .words import group_words, one_line, own_words

_LINES: Final = 10
_PLACES: Final = 12

type Members = Collection[Case]


def rings(
    before: Iterable[tuple[Case, Delivery]],
    priority: Priority,
    *,
    counts_waiting: bool,
) -> bool:
    """Return whether a member's message is more than an update of its round's others."""
    return not any(
        each.priority >= priority
        and (each.has_told or counts_waiting)
        and case.facts.open
        and not case.parties.get(each.party)
        for case, each in before
    )


def is_news(member: Notification, round_: Round) -> bool:
    """Return whether a member must ring for everybody that its group has reached."""
    is_first_word = round_.kind in (RoundKind.FIRST, RoundKind.STEP)
    return is_first_word and member.group is not None and member.group.is_news


def was_shown(member: Case, party: str) -> bool:
    """Return whether a party's group message has, or is about to have, a member in it."""
    return member.parties.get(party) is False and any(
        each.party == party
        and (
            each.has_told
            or (is_on_its_way(each) and not is_news(member.notification, each.round))
        )
        for each in member.messages()
    )


def is_on_its_way(delivery: Delivery) -> bool:
    """Return whether nothing but its group or its provider keeps a delivery waiting."""
    hold = delivery.hold
    return delivery.state in PENDING and (hold is None or hold.kind is HoldKind.GROUP)


def is_last_word(members: Members, party: str, round_: Round) -> bool:
    """Return whether an answer or an end leaves nothing of its kind to wait for."""
    return not any(
        case.parties.get(party) is False
        and (
            case.facts.open or (round_ == ALL_CLEAR_ROUND and not case.facts.resolution)
        )
        # Members mostly end in the order of their coming.
        for case in reversed(list(members))
    )


def words_of_members(members: Members, name: str, *, over: bool) -> Text:
    """Return what a screen says of a group's members."""
    told = [
        (case, (over and all_clear_of(case)) or own_words(case)) for case in members
    ]
    return group_words(listing_of(told, Hold(HoldKind.GROUP), over=over), name)


def all_clear_of(case: Case) -> Text | None:
    """Return a case's all-clear, if it has ended with an all-clear."""
    return case.facts.resolution.all_clear if case.facts.resolution else None


def listing_of(told: Iterable[tuple[Case, Text]], hold: Hold, *, over: bool) -> Listing:
    """Return what a group's message says of some members. A device counts once."""
    subjects: dict[str, tuple[Case, Text]] = {}
    # The most urgent and the newest first, since a phone shows only the first lines.
    for case, text in sorted(
        told,
        key=lambda each: (each[0].notification.priority, each[0].uid),
        reverse=True,
    ):
        notification = case.notification
        own = notification.thread or notification.uid
        device = notification.node("device") if notification.incident else None
        subjects.setdefault(device or own, (case, text))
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
        hold=hold,
        type=first[0].type,
        count=len(first),
        lines=tuple((None, *line) for line in islice(lines.items(), _LINES)),
        heading=f"{heading}.over" if over else heading,
        places=tuple(Counter(each.place for each in first).most_common(_PLACES)),
    )
