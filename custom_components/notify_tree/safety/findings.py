"""What the safety check can find."""

from dataclasses import dataclass
from enum import StrEnum, auto
from typing import Final

# The `part` of the finding that a check-in's call cannot be answered.
NO_KEYS: Final = "no_keys"


class FindingKind(StrEnum):
    """In the order in which a screen lists them."""

    DEAD_SENSOR = auto()
    UNWATCHED_SENSOR = auto()
    UNPROVEN_SENSOR = auto()
    LOW_BATTERY = auto()
    ALERT_CANNOT_FIRE = auto()
    ALERT_REACHES_NOBODY = auto()
    ALERT_OFF = auto()
    UNREACHABLE_PERSON = auto()
    QUIET_PHONE = auto()
    SILENT_PHONE = auto()
    UNREHEARSED = auto()
    FAILING_CHANNEL = auto()
    NO_HEARTBEAT = auto()
    FAILING_HEARTBEAT = auto()


class Level(StrEnum):
    """Whether an alarm would be lost, or only might be."""

    BROKEN = auto()
    WEAK = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Finding:
    """One reason why somebody might not wake up."""

    kind: FindingKind
    level: Level
    # An entity's id, or the key of an alert, a person or a channel.
    subject: str
    text: str
    cure: str
    # Tells apart findings of one kind about one subject, such as a person's two phones.
    part: str = ""
    # The key of the person concerned, who sees it and is told too.
    person: str | None = None
    # The keys of the alerts that it weakens.
    alerts: tuple[str, ...] = ()
    # A provider has refused for good, so waiting will not mend it.
    is_final: bool = False
    # Another message or Repair is about the same cause.
    has_message: bool = False
    has_repair: bool = False

    @property
    def id(self) -> str:
        """Return what identifies the finding for as long as it lasts."""
        return ":".join(filter(None, (self.kind, self.level, self.subject, self.part)))

    @property
    def is_broken(self) -> bool:
        """Return whether an alarm would be lost."""
        return self.level is Level.BROKEN
