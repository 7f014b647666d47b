"""What people have set while running: their own preferences, and the rules' switches."""

from dataclasses import dataclass
from typing import Final

from ..home.questions import Home
from ..model.preferences import Preferences
from .memory import Memory

PREFERENCES: Final = "preferences"
RULES_OFF: Final = "rules_off"
# The key that each former key has become.
FORMER_KEYS: Final = "former_keys"

_NO_PREFERENCES: Final = Preferences()


@dataclass
class Settings:
    """Reads the two shelves."""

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
