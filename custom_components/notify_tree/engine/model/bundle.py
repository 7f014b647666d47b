"""Several deliveries to one destination that go as one message."""

from dataclasses import dataclass

from .holds import HoldKind
from .notification import Text


@dataclass(frozen=True, slots=True, kw_only=True)
class Bundle:
    """What a delivery has in common with the others of its message.

    The most urgent of them is the lead, which waits in the lane and is attempted. The
    others are carried, and end as the lead does.
    """

    # Empty until the bundle is formed.
    id: str = ""
    # The hold that gathered it, and that hold's digest, group or sender.
    kind: HoldKind
    batch: str = ""
    # This delivery needs no sound. A message is quiet if its lead is.
    quiet: bool = False
    # How many more a runaway has sent, which were only counted.
    counted: int = 0

    @property
    def is_group(self) -> bool:
        """Return whether it is a group's message, with buttons, or else a summary."""
        return self.kind is HoldKind.GROUP


@dataclass(frozen=True, slots=True, kw_only=True)
class Listing:
    """A bundle's words, which its lead keeps. It is empty before the first attempt."""

    # How many deliveries the bundle has, and how many things it speaks of.
    items: int = 0
    count: int = 0
    # The first lines, each with its place before it and how often it came after it.
    lines: tuple[tuple[str | None, str, int], ...] = ()
    # How many a throttle skipped before the carried deliveries.
    skipped: int = 0
    # A digest's own type, and its template's words.
    type: str = "summary"
    text: Text | None = None
    # For a group: the phrase of its title, its count by place, and the uids of the
    # members that its buttons answer.
    heading: str | None = None
    places: tuple[tuple[str | None, int], ...] = ()
    members: tuple[str, ...] = ()
