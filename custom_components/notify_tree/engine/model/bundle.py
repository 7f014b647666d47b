"""Several deliveries to one destination that go as one message."""

from dataclasses import dataclass
from zlib import crc32

from .holds import HoldKind
from .notification import Text


@dataclass(frozen=True, slots=True, kw_only=True)
class Bundle:
    """Marks a delivery as part of a combined message: a digest, summary or group.

    The most urgent delivery is the "lead", which waits in the lane and is attempted.
    The others are "carried", and get the same outcome as the lead.
    """

    # Empty until the bundle is formed.
    id: str = ""
    # The kind of hold that collected it, and which digest, group or sender that was
    # for.
    kind: HoldKind
    batch: str = ""
    # This delivery needs no sound. A message is quiet if its lead is.
    quiet: bool = False
    # How many more messages a runaway sent, which are counted but not listed.
    counted: int = 0

    @property
    def is_group(self) -> bool:
        """Return whether it is a group's message, with buttons, or else a summary."""
        return self.kind is HoldKind.GROUP


@dataclass(frozen=True, slots=True, kw_only=True)
class Listing:
    """A bundle's text, stored on its lead. It is empty until the first attempt."""

    # How many deliveries the bundle has, and the count that its title shows.
    items: int = 0
    count: int = 0
    # The first lines, each as (place, text, number of occurrences).
    lines: tuple[tuple[str | None, str, int], ...] = ()
    # How many a throttle skipped before the carried deliveries.
    skipped: int = 0
    # The notification type that channels see, and the text from a digest's template.
    type: str = "summary"
    text: Text | None = None
    # For a group: the phrase of its title, its count by place, and the uids of the
    # members that its buttons answer.
    heading: str | None = None
    places: tuple[tuple[str | None, int], ...] = ()
    members: tuple[str, ...] = ()

    @property
    def id(self) -> str:
        """Return a short name for its members, or "" if it lists none.

        A button, link or code carries this, so that it answers only what its own
        message showed. Two messages about the same members have the same id.
        """
        members = " ".join(sorted(self.members))
        return f"{crc32(members.encode()):x}" if members else ""
