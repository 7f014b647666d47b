"""Why a message does not go now: it is held, or it has ended."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum, StrEnum, auto
from typing import Final, NamedTuple

from .reasons import Reason, Why


class HoldKind(StrEnum):
    """What a held message waits for."""

    DIGEST = auto()
    QUIET_HOURS = auto()
    SNOOZE = auto()
    SILENCE = auto()
    SUPPRESSION = auto()
    # Someone's coming home.
    ARRIVAL = auto()
    # The time at which a problem that has returned may ring.
    RESPITE = auto()
    # The other all-clears of a summary's items.
    ALL_CLEARS = auto()
    GROUP = auto()
    RUNAWAY = auto()
    BACKLOG = auto()


class Release(StrEnum):
    """How the messages of one party leave a hold."""

    # Each when it is due, in one summary with whatever other pause ends with it.
    WITH_PAUSES = auto()
    # All at once, when the first is due. No gate keeps such a hold up.
    TOGETHER = auto()
    # The same, and even while a start makes overdue work wait for late answers.
    PROMPTLY = auto()


class Delay(IntEnum):
    """How long a hold may last. Of two routes to one address, the sooner wins."""

    MOMENTS = 0
    A_WHILE = 1
    LONG = 2


@dataclass(frozen=True, slots=True, kw_only=True)
class HoldTraits:
    """All that the engine and the screens need to know of a kind of hold."""

    why: Why
    release: Release
    delay: Delay
    # The next step does not come early for a message that waits like this.
    counts_as_sent: bool
    # Steps and reminders stand still while every message waits like this.
    stops_clock: bool
    # An open incident that waited like this is told by itself, and not in a summary.
    hides_incidents: bool
    # It is a way of sending, so no other site may send beside it.
    is_sending: bool
    # The inbox says that the message waits for this.
    is_shown: bool


HOLDS: Final[Mapping[HoldKind, HoldTraits]] = {
    HoldKind.DIGEST: HoldTraits(
        why=Why.DIGEST,
        release=Release.TOGETHER,
        delay=Delay.LONG,
        counts_as_sent=False,
        stops_clock=False,
        hides_incidents=False,
        is_sending=False,
        is_shown=True,
    ),
    HoldKind.QUIET_HOURS: HoldTraits(
        why=Why.QUIET_HOURS,
        release=Release.WITH_PAUSES,
        delay=Delay.A_WHILE,
        counts_as_sent=False,
        stops_clock=False,
        hides_incidents=False,
        is_sending=False,
        is_shown=True,
    ),
    HoldKind.SNOOZE: HoldTraits(
        why=Why.SNOOZED,
        release=Release.WITH_PAUSES,
        delay=Delay.A_WHILE,
        counts_as_sent=False,
        stops_clock=False,
        hides_incidents=False,
        is_sending=False,
        is_shown=False,
    ),
    HoldKind.SILENCE: HoldTraits(
        why=Why.SILENCED,
        release=Release.WITH_PAUSES,
        delay=Delay.A_WHILE,
        counts_as_sent=True,
        stops_clock=True,
        hides_incidents=True,
        is_sending=False,
        is_shown=True,
    ),
    HoldKind.SUPPRESSION: HoldTraits(
        why=Why.SUPPRESSED,
        release=Release.WITH_PAUSES,
        delay=Delay.A_WHILE,
        counts_as_sent=True,
        stops_clock=True,
        hides_incidents=True,
        is_sending=False,
        is_shown=True,
    ),
    HoldKind.ARRIVAL: HoldTraits(
        why=Why.AWAITS_ARRIVAL,
        release=Release.WITH_PAUSES,
        delay=Delay.LONG,
        counts_as_sent=True,
        stops_clock=True,
        hides_incidents=True,
        is_sending=False,
        is_shown=True,
    ),
    HoldKind.RESPITE: HoldTraits(
        why=Why.RESPITE,
        release=Release.WITH_PAUSES,
        delay=Delay.A_WHILE,
        counts_as_sent=True,
        stops_clock=True,
        hides_incidents=True,
        is_sending=False,
        is_shown=True,
    ),
    HoldKind.ALL_CLEARS: HoldTraits(
        why=Why.GATHERING,
        release=Release.TOGETHER,
        delay=Delay.A_WHILE,
        counts_as_sent=False,
        stops_clock=False,
        hides_incidents=False,
        is_sending=False,
        is_shown=False,
    ),
    HoldKind.GROUP: HoldTraits(
        why=Why.GROUPING,
        release=Release.PROMPTLY,
        delay=Delay.MOMENTS,
        counts_as_sent=True,
        stops_clock=False,
        hides_incidents=False,
        is_sending=True,
        is_shown=False,
    ),
    HoldKind.RUNAWAY: HoldTraits(
        why=Why.RUNAWAY,
        release=Release.TOGETHER,
        delay=Delay.A_WHILE,
        counts_as_sent=True,
        stops_clock=False,
        hides_incidents=False,
        is_sending=True,
        is_shown=True,
    ),
    HoldKind.BACKLOG: HoldTraits(
        why=Why.IN_SUMMARY,
        release=Release.PROMPTLY,
        delay=Delay.MOMENTS,
        counts_as_sent=True,
        stops_clock=False,
        hides_incidents=False,
        is_sending=True,
        is_shown=False,
    ),
}


@dataclass(frozen=True, slots=True)
class Hold:
    """A wait, until a time or, with none, until its gate opens."""

    kind: HoldKind
    until: float | None = None
    # Which digest, group or origin. A party's holds in one batch go as one message.
    batch: str = ""
    # In a group: it rings, whatever the destination has had before.
    insists: bool = False

    @property
    def traits(self) -> HoldTraits:
        """Return what its kind is like."""
        return HOLDS[self.kind]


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
    # A runaway's summary counts it, or it is a repeat or a reminder that its budget spares.
    CALMED = auto()
    # Another delivery of its round goes to the same address.
    MERGED = auto()
    # It was on its way when its notification was answered or ended.
    UNSENT = auto()
    REFUSED = auto()
    EXPIRED = auto()
    # Its channel or its address must be mended, and it is then sent again.
    BLOCKED = auto()
    # Like BLOCKED, for credentials or a budget. It is not sent again if its party has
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
