"""Why a delivery is in its state, as a code. A reason only explains: nothing depends on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto

from ...phrases import say


class Why(StrEnum):
    """The stable code of a reason."""

    IN_SCOPE = auto()
    NAMED = auto()
    RULE = auto()
    STEP = auto()
    REFERRED = auto()
    HOLIDAY = auto()
    REMINDER = auto()
    RETURNED = auto()
    STILL_THERE = auto()
    LATE = auto()
    ALL_CLEAR = auto()
    FALLBACK = auto()
    NO_SILENT_ALARM = auto()
    UNKNOWN_SOURCE = auto()
    BROKEN_AUDIENCE = auto()
    RELEASED = auto()
    IN_SUMMARY = auto()
    RETRIED = auto()
    MENDED = auto()
    READDRESSED = auto()
    UPDATE = auto()
    CALLING = auto()
    CONFIRMED = auto()

    QUIET_HOURS = auto()
    SNOOZED = auto()
    DIGEST = auto()
    STANDING_BY = auto()
    SILENCED = auto()
    SUPPRESSED = auto()
    AWAITS_ARRIVAL = auto()
    RESPITE = auto()
    BROKEN_RULE = auto()
    GATHERING = auto()
    GROUPING = auto()
    RUNAWAY = auto()

    OUT_OF_SCOPE = auto()
    NOT_IN_AUDIENCE = auto()
    PRIVATE = auto()
    NOBODY = auto()
    UNKNOWN_PERSON = auto()
    REMOVED = auto()
    HOLIDAY_OVER = auto()
    UNKNOWN_CHANNEL = auto()
    NO_CHANNEL = auto()
    NO_ADDRESS = auto()
    NOT_IN_VIA = auto()
    NOT_ALLOWED = auto()
    WRONG_MEDIUM = auto()
    NOT_SPOKEN = auto()
    CHANNEL_OFF = auto()
    CHANNEL_QUIET = auto()
    CHANNEL_MIN_PRIORITY = auto()
    PERSON_MIN_PRIORITY = auto()
    INVALID_PERSON = auto()
    RULE_OFF = auto()
    MUTED = auto()
    RULE_THROTTLE = auto()
    CHANNEL_THROTTLE = auto()
    QUOTA = auto()
    BUDGET_SPENT = auto()
    NO_CALL = auto()
    # Only in the history, from before calls had a budget.
    CALL_CAP = auto()
    REHEARSAL_CAP = auto()
    SAME_DESTINATION = auto()
    STILL_WAITING = auto()
    IN_GROUP = auto()
    COUNTED = auto()
    CAME_LATER = auto()
    QUEUE_FULL = auto()
    REPEAT = auto()
    ANSWERED = auto()
    RESOLVED = auto()
    REPLACED = auto()
    SENT_ELSEWHERE = auto()

    OUTAGE = auto()
    RETRYING = auto()
    REFUSED = auto()
    EXPIRED = auto()
    STALE = auto()

    def __call__(self, **details: str) -> Reason:
        """Return this reason, with the details that its sentence names."""
        return Reason(self, details)


@dataclass(frozen=True, slots=True)
class Reason:
    """A reason's code, with the details that fill in its sentence."""

    why: Why
    details: Mapping[str, str] = field(default_factory=dict)

    @property
    def sentence(self) -> str:
        """Return the reason as a person reads it."""
        return say(f"reason.{self.why}", **self.details)
