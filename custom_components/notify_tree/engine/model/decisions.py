"""The decisions that the engine returns for the shell to carry out.

A changed `Delivery` and a new `Fact` are decisions too: the shell stores them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from .bulletin import Bulletin
from .case import Case
from .delivery import Delivery
from .facts import Fact, LeftOut
from .notification import Notification
from .plan import Plan
from .site_claims import Claims


class EventKind(StrEnum):
    """The `event` of a bus event."""

    RAISED = "raised"
    DELIVERED = "delivered"
    ACKNOWLEDGED = "acknowledged"
    RESOLVED = "resolved"
    ESCALATED = "escalated"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Addressed:
    """Put a notification in a party's inbox, replacing older ones of its thread."""

    uid: str
    party: str
    thread: str | None
    # Older notifications that stay, because they matter more and are unanswered.
    spare: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Replaced:
    """Take a notification out of a party's inbox."""

    uid: str
    party: str


@dataclass(frozen=True, slots=True)
class Read:
    """Mark one of a person's notifications read."""

    party: str
    uid: str


@dataclass(frozen=True, slots=True)
class Redated:
    """Give a notification a new `clock_offset`, since the wall clock has been set."""

    uid: str
    clock_offset: int


class Progress(NamedTuple):
    """Keep a notification's plan, and whether to restore it at start."""

    uid: str
    plan: Plan | None
    live: bool


@dataclass(frozen=True, slots=True)
class Remember:
    """Keep a value across restarts, or forget it if it is None."""

    shelf: str
    key: str
    value: Any


@dataclass(frozen=True, slots=True)
class Renamed:
    """Move inboxes and deliveries to new party keys. `keys` maps old to new."""

    keys: Mapping[str, str]


@dataclass(frozen=True, slots=True)
class Fault:
    """Report an exception that the engine caught and carried on from."""

    error: Exception


class Attempt(NamedTuple):
    """Send a delivery once, and report the outcome."""

    case: Case
    delivery: Delivery


class Inquiry(NamedTuple):
    """Ask a channel once for a delivery's receipt, and report what it says."""

    delivery: Delivery
    channel: str | None
    # If there is no outcome yet, also tell the provider to stop repeating the message.
    cancels: bool = False


class Announce(NamedTuple):
    """Tell automations. A failure with no delivery means that nobody was reached."""

    happening: EventKind
    case: Case
    delivery: Delivery | None = None
    rule: str | None = None
    step: int | None = None


type JournalEntry = (
    Notification
    | Delivery
    | Fact
    | Claims
    | Addressed
    | Replaced
    | Read
    | Progress
    | Remember
    | LeftOut
    | Renamed
    | Redated
)
type Decision = JournalEntry | Attempt | Inquiry | Announce | Bulletin | Fault
