"""The state of an alert's problem, kept across the times that it clears and returns."""

from dataclasses import dataclass
from typing import Final

from .notification import Text

# So many of an alarm's returns are treated almost as new alarms. More may be chatter.
PROMPT_RETURNS: Final = 3


@dataclass(frozen=True, slots=True)
class Cleared:
    """The problem is over, whether or not its incident may end yet."""

    at: float
    all_clear: Text | None
    # The incident's words in the past tense.
    past: Text | None = None
    # The numbers of the deliveries that had left by then, and had no outcome yet.
    in_flight: tuple[int, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class Problem:
    """A problem's state, which each of its notifications passes on to the next."""

    is_alarm: bool = False
    # Its recent start times, each with a count, for detecting flapping.
    beginnings: tuple[tuple[float, float], ...] = ()
    cleared: Cleared | None = None
    # Whether its entity reports. With no data, it suppresses nothing.
    has_data: bool = True
    data_lost_at: float = 0
    # When an earlier notification of it last rang.
    rang_at: float = 0
    # How many of its returns have rung, and when the present return is to ring.
    returns: int = 0
    ring_at: float | None = None
    # How often it came back within this notification, rung or not, and when it last did.
    came_back: int = 0
    came_back_at: float = 0
    # This notification is a return that has not rung yet.
    is_untold: bool = False
    # Whether it was raised again after its answer, and how many daily reminders
    # followed.
    is_rechecked: bool = False
    daily_reminders: int = 0

    @property
    def may_be_chatter(self) -> bool:
        """Return whether it has had its prompt returns, and has not lasted until a recheck."""
        return self.returns > PROMPT_RETURNS and not self.is_rechecked


NO_PROBLEM: Final = Problem()
