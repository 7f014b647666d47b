"""What the engine refuses, and why."""

from collections.abc import Mapping
from enum import StrEnum, auto
from typing import Final


class Cause(StrEnum):
    """The stable code of a refusal, and its translation key."""

    AMBIGUOUS_PLACE = auto()
    CRITICAL_CLEAR = auto()
    LOOP = auto()
    NO_SUCH_ANSWER = auto()
    NO_SUCH_CHANNEL = auto()
    NO_SUCH_NOTIFICATION = auto()
    NO_SUCH_PERSON = auto()
    NO_SUCH_PLACE = auto()
    NOT_ADDRESSED = auto()
    QUEUE_FULL = auto()
    UNREACHABLE = auto()


SENTENCES: Final[Mapping[Cause, str]] = {
    Cause.AMBIGUOUS_PLACE: "{place} is the name of several places; use one of {ids}",
    Cause.CRITICAL_CLEAR: "Only an admin or an automation may clear a critical one",
    Cause.LOOP: "Refused because one of Notify Tree's own channels caused it",
    Cause.NO_SUCH_ANSWER: "That is not one of its answers, which are: {answers}",
    Cause.NO_SUCH_CHANNEL: "There is no channel named {channel}",
    Cause.NO_SUCH_NOTIFICATION: "No notification has that {key}",
    Cause.NO_SUCH_PERSON: "No person or contact has that name",
    Cause.NO_SUCH_PLACE: "There is no place called {place}",
    Cause.NOT_ADDRESSED: "Only someone it was addressed to, or an admin, may do that",
    Cause.QUEUE_FULL: "{limit} deliveries are waiting, so only critical is taken",
    Cause.UNREACHABLE: "You have no address for the channel {channel}",
}


class Refusal(Exception):
    """A request that cannot be carried out."""

    def __init__(self, cause: Cause, **details: str) -> None:
        """Put the cause into words."""
        super().__init__(SENTENCES[cause].format_map(details))
        self.cause = cause
        self.details = details
