"""Persistent key-value maps, called shelves, for the code outside the engine."""

from collections.abc import Callable, Iterator, Mapping
from enum import StrEnum, auto
from typing import Any

from ..engine import Remember


class Shelf(StrEnum):
    """The stored names of this store's shelves.

    All other shelves belong to the engine.
    """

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
    WATCHED_SENSORS = auto()


class Store:
    """Holds named key-value tables (shelves), saved in one commit with the engine's decisions."""

    def __init__(
        self, shelves: dict[str, dict[str, Any]], write: Callable[[Remember], None]
    ) -> None:
        """Remove this store's shelves from `shelves`, leaving the engine's."""
        self._shelves = {each: shelves.pop(each, {}) for each in Shelf}
        self._write = write

    def shelf(self, shelf: Shelf) -> Mapping[str, Any]:
        """Return a live view of a shelf."""
        return self._shelves[shelf]

    def put(self, shelf: Shelf, key: str, value: Any) -> None:
        """Store a value, or delete the key if it is None.

        The value must have the type given in `shelf_types.py`, and must not be mutated
        afterwards.
        """
        values = self._shelves[shelf]
        if values.get(key) == value:
            return
        if value is None:
            del values[key]
        else:
            values[key] = value
        self._write(Remember(shelf, key, value))

    def entries(self) -> Iterator[Remember]:
        """Return every value as a journal entry, for refilling the database."""
        for shelf, values in self._shelves.items():
            for key, value in values.items():
                yield Remember(shelf, key, value)
