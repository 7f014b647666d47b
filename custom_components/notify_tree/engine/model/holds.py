"""Why a message is not sent now: the kinds of hold, and the ways to end unsent."""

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
    # Someone to come home.
    ARRIVAL = auto()
    # The end of the debounce for a problem that has come back.
    RESPITE = auto()
    # More all-clears for the items of a summary, so that they can go as one summary
    # too.
    ALL_CLEARS = auto()
    GROUP = auto()
    RUNAWAY = auto()
    BACKLOG = auto()


class Release(StrEnum):
    """How the messages of one party leave a hold."""

    # Each message goes when it is due. Messages that are due together share a summary,
    # even if different holds of this sort ("pauses") kept them.
    WITH_PAUSES = auto()
    # The whole batch goes when its first message is due. Checking the gates again does
    # not end such a hold early.
    TOGETHER = auto()
    # Like TOGETHER, but also just after a start, while other overdue work waits for
    # `Engine.resume`.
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
    # The hold is only a stage of sending, so other sites must not send the message too.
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
    # Which digest, group or sender. A party's holds in one batch go as one message.
    batch: str = ""
    # For a group's hold: ring even if the destination has already heard of the group.
    insists: bool = False

    @property
    def traits(self) -> HoldTraits:
        """Return its kind's row in `HOLDS`."""
        return HOLDS[self.kind]


class Ending(StrEnum):
    """How a delivery ended unsent. Logic depends on this, and never on the `Reason`."""

    # There was no usable channel or address, or the message was no longer needed.
    DROPPED = auto()
    # Someone chose that it should not be sent, with a mute, a throttle or a lifetime.
    CHOSEN = auto()
    RULE_OFF = auto()
    # Its person's `via` leaves its channel out.
    NOT_ALLOWED = auto()
    # A newer notification replaces it, or another site has sent it.
    COVERED = auto()
    # Its group's message has told the destination.
    GROUPED = auto()
    # Dropped to save budget: a runaway's excess, or an alarm's repeat or reminder.
    CALMED = auto()
    # Another delivery of its round goes to the same address.
    MERGED = auto()
    # It was on its way when its notification was answered or ended.
    UNSENT = auto()
    REFUSED = auto()
    EXPIRED = auto()
    # Its channel or address is missing. It is sent again once that is fixed.
    BLOCKED = auto()
    # Like BLOCKED, for credentials or a budget. It is not sent again if its party has
    # been told another way.
    LOCKED_OUT = auto()


MENDABLE: Final = frozenset({Ending.BLOCKED, Ending.LOCKED_OUT})
FAILURES: Final = MENDABLE | {Ending.REFUSED, Ending.EXPIRED}


class Objection(NamedTuple):
    """A gate's refusal: the hold or ending to apply, and the reason to show people."""

    reason: Reason
    effect: Hold | Ending = Ending.DROPPED
    # The key under which a throttle counts what it skips.
    throttle: str | None = None

    @property
    def hold(self) -> Hold | None:
        """Return the hold, unless the message ends."""
        return self.effect if isinstance(self.effect, Hold) else None
