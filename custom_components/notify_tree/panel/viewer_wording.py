"""Localises command results for one viewer: language, time zone and display names."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, tzinfo
from typing import Any, Final

from homeassistant.util import dt as dt_util

from ..const import SUBENTRY_KEY
from ..phrases import ENGLISH, Language, Phrase, Shape, clock, say
from ..reporting.delivery_reports import name_from_key
from ..runtime import Runtime

_ALERT_PHRASE_KEYS: Final = {
    "reason.rule": "reach.of_alert.rule",
    "reason.step": "reach.of_alert.step",
}


@dataclass(frozen=True, slots=True)
class Viewer:
    """The language and time settings of a user of the panel or the card."""

    runtime: Runtime
    language: Language
    zone: tzinfo
    # 12 or 24, if the browser has sent its clock format.
    hours: int | None

    def worded(self, value: Any) -> Any:
        """Return a JSON value with every phrase in it localised for this viewer."""
        return self.language.translate(self._localised(value))

    def _localised(self, value: Any) -> Any:
        match value:
            case Phrase(key=Shape.CLOCK):
                return self._time(datetime.fromisoformat(value.details["at"]))
            case Phrase():
                key, details = self._with_names(
                    value.key, self._localised(value.details)
                )
                return say(key, **details)
            case Mapping():
                return {key: self._localised(each) for key, each in value.items()}
            case list() | tuple():
                return [self._localised(each) for each in value]
        return value

    def _time(self, said: datetime) -> str:
        """Format a time in the viewer's zone, adding the date unless it is today."""
        at = dt_util.as_utc(said).astimezone(self.zone)
        is_dated = at.date() != dt_util.now(self.zone).date()
        if self.hours is None or (self.language is not ENGLISH and self.hours == 24):
            return clock(at, dated=is_dated)
        time = f"{at:%H:%M}"
        if self.hours == 12:
            time = f"{at.hour % 12 or 12}:{at:%M} {'AM' if at.hour < 12 else 'PM'}"
        day = (
            f"{at:%b} {at.day}" if self.language is ENGLISH else f"{at.day}.{at.month}."
        )
        return f"{day}, {time}" if is_dated else time

    def _with_names(
        self, key: str, details: dict[str, Any]
    ) -> tuple[str, dict[str, Any]]:
        """Replace the keys of people, rules and alerts in a reason with their names."""
        if key == "reason.removed":
            return key, details | {"name": name_from_key(details["name"])}
        if not (key.startswith("reason.") and (rule := details.get("rule"))):
            return key, details
        kind, _, alert_key = rule.rpartition(".")
        if kind == "alerts":
            alert = self.runtime.coordinator.settings.alerts.get(alert_key)
            name = alert.options.name if alert else alert_key.replace("_", " ")
            return _ALERT_PHRASE_KEYS.get(key, key), details | {"rule": name}
        forms = self.runtime.entry.get_subentries_of_type("rule")
        titles = (each.title for each in forms if each.data.get(SUBENTRY_KEY) == rule)
        return key, details | {"rule": next(titles, rule.replace("_", " "))}
