"""Silences, which hold a place's or a type's notifications for everybody for a while."""

from dataclasses import dataclass
from typing import Final

from .notification import DAY, Notification, Priority
from .preferences import matching_glob

LONGEST_SILENCE: Final = 30 * DAY
LONGEST_CRITICAL_SILENCE: Final = DAY


@dataclass(frozen=True, slots=True, kw_only=True)
class Silence:
    """A hold on a place or a type. With both, a notification must fit both."""

    id: str
    at: str | None
    type: str | None
    include_critical: bool
    since: float
    until: float
    # Who set it, as people would say it.
    by: str

    def covers(self, notification: Notification, priority: Priority) -> bool:
        """Return whether it holds a notification's message."""
        # Treat a check-in as critical: holding it would also hold the alarm that it
        # escalates to.
        is_vital = priority is Priority.CRITICAL or notification.is_check_in
        return (
            (self.include_critical or not is_vital)
            and self.at in (None, *notification.path)
            and (
                self.type is None or bool(matching_glob([self.type], notification.type))
            )
        )


@dataclass(frozen=True, slots=True)
class EndedSilence:
    """A silence that someone ended before its time."""

    silence: Silence
    at: float
    by: str
