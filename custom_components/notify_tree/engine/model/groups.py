"""What can be said of a group, from its members alone."""

from collections import Counter
from collections.abc import Collection, Iterable
from itertools import islice
from typing import Final

from .case import Case
from .delivery import ALL_CLEAR_ROUND, FIRST_ROUND, MADE, DeliveryState, Round
from .holds import Hold, HoldKind
from .notification import Notification, Text
from .plan import Listing
from .words import group_words, one_line, own_words

_LINES: Final = 10
_PLACES: Final = 12

type Members = Collection[Case]


def rings(
    members: Members,
    member: Notification,
    round_: Round,
    destination: str | None,
    among: Collection[DeliveryState] = (DeliveryState.WAITING, *MADE),
) -> bool:
    """Return whether a member's message is more to a destination than an update."""
    if member.group and member.group.is_news and round_ == FIRST_ROUND:
        return True
    return not any(
        each.round == round_ and each.destination == destination and each.state in among
        for case in members
        for each in case.deliveries
    )


def is_last_word(members: Members, party: str, round_: Round) -> bool:
    """Return whether an answer or an end leaves nothing of its kind to wait for."""
    return not any(
        case.parties.get(party) is False
        and (
            case.standing.open
            or (round_ == ALL_CLEAR_ROUND and not case.standing.resolution)
        )
        for case in members
    )


def words_of_members(members: Members, name: str, *, over: bool) -> Text:
    """Return what a screen says of a group's members."""
    told = [
        (case, (over and all_clear_of(case)) or own_words(case)) for case in members
    ]
    return group_words(listing_of(told, Hold(HoldKind.GROUP), over=over), name)


def all_clear_of(case: Case) -> Text | None:
    """Return a case's all-clear, if it has ended with an all-clear."""
    return case.standing.resolution.all_clear if case.standing.resolution else None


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
