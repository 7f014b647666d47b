"""Why a message does not go now: it is held, or it has ended."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Final, NamedTuple

from .reasons import Reason


class HoldKind(StrEnum):
    """What a held message waits for."""

    DIGEST = auto()
    QUIET_HOURS = auto()
    SNOOZE = auto()
    SILENCE = auto()
    SUPPRESSION = auto()
    # Someone's coming home.
    ARRIVAL = auto()
    # Two minutes after an answered problem last rang.
    RESPITE = auto()
    # The other all-clears of a summary's items.
    ALL_CLEARS = auto()
    GROUP = auto()
    RUNAWAY = auto()
    BACKLOG = auto()


@dataclass(frozen=True, slots=True)
class Hold:
    """A wait, until a time or, with none, until its gate opens."""

    kind: HoldKind
    until: float | None = None
    # Which digest, group or origin. A party's holds in one batch go as one message.
    batch: str = ""
    # In a group: it rings, whatever the destination has had before.
    insists: bool = False


class Ending(StrEnum):
    """How a delivery ended unsent. What follows depends on this, never on a reason."""

    # It had no way to go, or nothing left to say.
    DROPPED = auto()
    # Someone chose that it should not be sent, with a mute, a throttle or a lifetime.
    CHOSEN = auto()
    RULE_OFF = auto()
    # Its person's `via` leaves its channel out.
    NOT_ALLOWED = auto()
    # A newer notification, or another site, speaks in its place.
    COVERED = auto()
    # Its group's message has told the destination.
    GROUPED = auto()
    # A runaway's summary counts it, or the same critical has just rung.
    CALMED = auto()
    # Another delivery of its round goes to the same address.
    MERGED = auto()
    REFUSED = auto()
    EXPIRED = auto()
    # Its channel or its address must be mended, and it is then sent again.
    BLOCKED = auto()
    # Like BLOCKED, for credentials or a quota. It is not sent again if its party has
    # been told another way.
    LOCKED_OUT = auto()


MENDABLE: Final = frozenset({Ending.BLOCKED, Ending.LOCKED_OUT})
FAILURES: Final = MENDABLE | {Ending.REFUSED, Ending.EXPIRED}


class Objection(NamedTuple):
    """What stands in a message's way, and the reason that people are given."""

    reason: Reason
    effect: Hold | Ending = Ending.DROPPED
    # The key under which a throttle counts what it skips.
    throttle: str | None = None

    @property
    def hold(self) -> Hold | None:
        """Return the hold, unless the message ends."""
        return self.effect if isinstance(self.effect, Hold) else None
