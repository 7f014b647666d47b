"""What people have set while running: preferences, silences, a holiday and switches."""

from collections.abc import Mapping
from typing import Final

from ..home.interfaces import Home
from ..model.holiday import Holiday
from ..model.notification import ANSWER_FAILED_TYPE, Notification, Priority
from ..model.preferences import Preferences
from ..model.silence import Silence
from .key_value_store import KeyValueStore

PREFERENCES: Final = "preferences"
# When each person last answered a rehearsal, by which way, and its priority.
REHEARSALS: Final = "rehearsals"
# The shelf, and its only key.
HOLIDAY: Final = "holiday"
RULES_OFF: Final = "rules_off"
SILENCES: Final = "silences"
ENDED_SILENCES: Final = "ended_silences"
# The key that each former key has become.
FORMER_KEYS: Final = "former_keys"

_NO_PREFERENCES: Final = Preferences()


class RuntimeSettings:
    """Read access to the settings that are stored on shelves."""

    def __init__(self, home: Home, memory: KeyValueStore) -> None:
        """Keep live views of the shelves."""
        self.home = home
        self._preferences: Mapping[str, Preferences] = memory.shelf(PREFERENCES)
        self._holidays: Mapping[str, Holiday] = memory.shelf(HOLIDAY)
        self._rules_off = memory.shelf(RULES_OFF)
        self._silences: Mapping[str, Silence] = memory.shelf(SILENCES)

    def preferences(self, person: str) -> Preferences:
        """Return a person's own settings."""
        return self._preferences.get(person, _NO_PREFERENCES)

    def is_off(self, rule: str | None) -> bool:
        """Return whether a rule is disabled or switched off."""
        configured = self.home.roster.rules.get(rule or "")
        return configured is not None and (
            not configured.enabled or rule in self._rules_off
        )

    def holiday(self, now: float) -> Holiday | None:
        """Return the holiday, if one is running."""
        found = self._holidays.get(HOLIDAY)
        return found if found and now < found.until else None

    def silences(self, now: float) -> list[Silence]:
        """Return the silences that are running, the last to end first."""
        running = [each for each in self._silences.values() if each.until > now]
        return sorted(running, key=lambda each: -each.until)

    def silence_of(
        self, notification: Notification, priority: Priority, now: float
    ) -> Silence | None:
        """Return the longest silence that covers a notification's message."""
        if not self._silences or notification.type == ANSWER_FAILED_TYPE:
            return None
        return next(
            (e for e in self.silences(now) if e.covers(notification, priority)), None
        )
