"""Repairs for the templates and conditions of an alert that fail."""

from collections import defaultdict
from typing import Final

from homeassistant.core import CoreState, HomeAssistant, callback

from .. import repair_issues
from ..const import LOGGER
from ..phrases import say

_KIND: Final = "alert_failed"
_DECIDING_KEYS: Final = ("template", "unit", "condition")


class EvaluationErrors:
    """Keeps a Repair for each key of an alert, for as long as it fails for any entity."""

    def __init__(self, hass: HomeAssistant, alert: str) -> None:
        """Start with none."""
        self._hass = hass
        self._alert = alert
        self._failing: dict[str, set[str]] = defaultdict(set)

    @property
    def defect(self) -> str | None:
        """Return a failure that breaks the alert's test. A failing message template does not."""
        keys = (key for key in _DECIDING_KEYS if self._failing.get(key))
        return next((say("defect.fails", key_name=key) for key in keys), None)

    @callback
    def async_failed(self, key: str, entity_id: str, cause: str) -> None:
        """Record a failure. During startup it is ignored, as entities may not have loaded yet."""
        if self._hass.state is not CoreState.running:
            return
        if not self._failing[key]:
            LOGGER.warning(
                "The %s of the alert %s fails for %s: %s",
                key,
                self._alert,
                entity_id,
                cause,
            )
            repair_issues.async_report(
                self._hass,
                _KIND,
                f"{self._alert}:{key}",
                name=self._alert,
                key=key,
                cause=cause,
            )
        self._failing[key].add(entity_id)

    @callback
    def async_worked(self, key: str, entity_id: str) -> None:
        """Note that a key does not fail for an entity."""
        if entity_id in (failing := self._failing[key]):
            failing.remove(entity_id)
            if not failing:
                repair_issues.async_withdraw(self._hass, _KIND, f"{self._alert}:{key}")

    @callback
    def async_forget(self, entity_id: str) -> None:
        """Note that an entity is no longer watched."""
        for key in self._failing:
            self.async_worked(key, entity_id)
