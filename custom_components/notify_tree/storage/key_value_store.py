"""Persistent key-value maps, called shelves, for the code outside the engine."""

from collections.abc import Callable
from enum import StrEnum, auto
from typing import Any

from ..engine import KeyValueStore, Remember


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


class Store(KeyValueStore):
    """The shelves in `Shelf`, which are saved in one commit with the engine's decisions.

    A value must have the type that `shelf_types.py` gives for its shelf.
    """

    def __init__(
        self, shelves: dict[str, dict[str, Any]], write: Callable[[Remember], None]
    ) -> None:
        """Remove this store's shelves from `shelves`, leaving the engine's."""
        own = {each.value: shelves.pop(each, {}) for each in Shelf}
        super().__init__(write, own)
