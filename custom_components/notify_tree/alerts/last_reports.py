"""Stores when entities last reported, for `silent_for` and `check_in`.

A state's own timestamps cannot be used, because a restart resets them.
"""

from collections.abc import Callable
from typing import Final, NamedTuple
from zlib import crc32

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.debounce import Debouncer

from ..const import LOGGER
from ..coordinator import Coordinator
from ..storage.key_value_store import Shelf

# Save at most this often, since an entity may report many times a second.
_SAVE_DELAY: Final = 60.0


class LastReport(NamedTuple):
    """When an entity last reported, and a checksum of what it reported."""

    at: float
    # The reading's checksum, to tell a value restored after a restart from a new one.
    # None until the entity has reported.
    value: int | None

    @staticmethod
    def fingerprint(reading: object) -> int:
        """Return a checksum to store in place of a reading, which may be large or private."""
        return crc32(ascii(str(reading)).encode())


class LastReports:
    """The last report for each alert and entity."""

    def __init__(self, hass: HomeAssistant, coordinator: Coordinator) -> None:
        """Start from what is stored."""
        self._store = coordinator.store
        self._registry = er.async_get(hass)
        self._unsaved: dict[str, LastReport] = {}
        self._saver = Debouncer(
            hass, LOGGER, cooldown=_SAVE_DELAY, immediate=False, function=self._save
        )

    def last(self, alert: str, entity_id: str) -> LastReport | None:
        """Return an entity's last report, if it has been watched."""
        key = self._key(alert, entity_id)
        found = self._unsaved.get(key) or self._store.shelf(Shelf.LAST_REPORTS).get(key)
        return LastReport(*found) if found else None

    @callback
    def async_note(self, alert: str, entity_id: str, report: LastReport) -> None:
        """Keep a report."""
        if report != self.last(alert, entity_id):
            self._unsaved[self._key(alert, entity_id)] = report
            self._saver.async_schedule_call()

    @callback
    def async_keep_only(self, is_wanted: Callable[[str], bool]) -> None:
        """Forget the reports of every alert for whose key `is_wanted` is false."""
        for key in {*self._unsaved, *self._store.shelf(Shelf.LAST_REPORTS)}:
            if not is_wanted(key.partition(":")[0]):
                self._unsaved.pop(key, None)
                self._store.put(Shelf.LAST_REPORTS, key, None)

    @callback
    def async_stop(self) -> None:
        """Store what is not yet stored."""
        self._saver.async_shutdown()
        self._save()

    def _key(self, alert: str, entity_id: str) -> str:
        # Use the registry entry's id, which stays the same when the entity is renamed.
        entry = self._registry.async_get(entity_id)
        return f"{alert}:{entry.id if entry else entity_id}"

    @callback
    def _save(self) -> None:
        while self._unsaved:
            key, report = self._unsaved.popitem()
            self._store.put(Shelf.LAST_REPORTS, key, list(report))
