"""The shell's small values, which outlive a restart."""

from collections.abc import Callable, Iterator, Mapping
from enum import StrEnum, auto
from typing import Any

from ..engine import Remember


class Shelf(StrEnum):
    """The shell's shelves, by their stored names. All other shelves are the engine's."""

    ALARM_ANSWERS = auto()
    ALERTS_OFF = auto()
    ANSWER_ORDERS = auto()
    ANSWER_RUNS = auto()
    BYPASSES = auto()
    CHANNEL_FAULTS = auto()
    CHANNEL_NOTES = auto()
    CLOCK = auto()
    COMPLAINTS = "mqtt_complaints"
    DEVICE_CHOICES = auto()
    FINDINGS = auto()
    INCIDENT_EPISODES = auto()
    INCIDENTS = auto()
    LAST_CONFIGURATION = auto()
    LAST_REPORTS = auto()
    OPT_OUTS = auto()
    PERSON_KEYS = auto()
    PLACE_BINDINGS = auto()
    PROBES = auto()
    RINGING_WAYS = auto()
    SAFETY = auto()
    SECRETS = auto()
    SENT = auto()
    UNCONFIRMED_PROBES = auto()


class Store:
    """A change is committed with whatever the engine decides in the same turn of the loop."""

    def __init__(
        self, shelves: dict[str, dict[str, Any]], write: Callable[[Remember], None]
    ) -> None:
        """Take the shell's shelves out of all that were stored."""
        self._shelves = {each: shelves.pop(each, {}) for each in Shelf}
        self._write = write

    def shelf(self, shelf: Shelf) -> Mapping[str, Any]:
        """Return a live view of a shelf."""
        return self._shelves[shelf]

    def put(self, shelf: Shelf, key: str, value: Any) -> None:
        """Keep a value of its shelf's shape, or forget it if it is None. Never change one in place."""
        values = self._shelves[shelf]
        if values.get(key) == value:
            return
        if value is None:
            del values[key]
        else:
            values[key] = value
        self._write(Remember(shelf, key, value))

    def entries(self) -> Iterator[Remember]:
        """Return every value, for a new journal."""
        for shelf, values in self._shelves.items():
            for key, value in values.items():
                yield Remember(shelf, key, value)
