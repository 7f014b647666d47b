"""What people have set while running: preferences, silences and the rules' switches."""

from dataclasses import dataclass
from typing import Final

from ..home.questions import Home
from ..model.notification import Notification, Priority
from ..model.preferences import Preferences
from ..model.silence import Silence
from .memory import Memory

PREFERENCES: Final = "preferences"
RULES_OFF: Final = "rules_off"
SILENCES: Final = "silences"
# The key that each former key has become.
FORMER_KEYS: Final = "former_keys"

_NO_PREFERENCES: Final = Preferences()


@dataclass
class Settings:
    """Reads their shelves."""

    home: Home
    memory: Memory

    def preferences(self, person: str) -> Preferences:
        """Return a person's own settings."""
        own: Preferences = self.memory.shelf(PREFERENCES).get(person, _NO_PREFERENCES)
        return own

    def is_off(self, rule: str | None) -> bool:
        """Return whether a rule is disabled or switched off."""
        configured = self.home.roster.rules.get(rule or "")
        return configured is not None and (
            not configured.enabled or rule in self.memory.shelf(RULES_OFF)
        )

    def silences(self, now: float) -> list[Silence]:
        """Return the silences that are running, the last to end first."""
        running = [
            each for each in self.memory.shelf(SILENCES).values() if each.until > now
        ]
        return sorted(running, key=lambda each: -each.until)

    def silence_of(
        self, notification: Notification, priority: Priority, now: float
    ) -> Silence | None:
        """Return the longest silence that covers a notification's message."""
        if not self.memory.shelf(SILENCES):
            return None
        return next(
            (e for e in self.silences(now) if e.covers(notification, priority)), None
        )
