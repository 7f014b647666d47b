"""The errors with which the engine refuses a request."""

from enum import StrEnum, auto

from ...phrases import say


class RefusalCode(StrEnum):
    """The stable code of a refusal, and its translation key."""

    AMBIGUOUS_PLACE = auto()
    CRITICAL_CLEAR = auto()
    INCIDENT_CLEAR = auto()
    LOOP = auto()
    NO_SUCH_ANSWER = auto()
    NO_SUCH_CHANNEL = auto()
    NO_SUCH_NOTIFICATION = auto()
    NO_SUCH_PERSON = auto()
    NO_SUCH_PLACE = auto()
    NO_SUCH_SILENCE = auto()
    NOT_ADDRESSED = auto()
    QUEUE_FULL = auto()
    TOO_MUCH_TEXT = auto()
    UNREACHABLE = auto()


class Refusal(Exception):
    """A request that cannot be carried out."""

    def __init__(self, grounds: RefusalCode, **details: str) -> None:
        """Build the translatable message from a code and its details."""
        super().__init__(say(f"refusal.{grounds}", **details))
        self.grounds = grounds
        self.details = details
