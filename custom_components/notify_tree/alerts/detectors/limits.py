"""The tests `above` and `below`."""

from collections.abc import Mapping
from typing import Final, override

from homeassistant.const import STATE_ON, Platform
from homeassistant.core import CALLBACK_TYPE, State, callback
from homeassistant.helpers.event import async_track_state_change_event

from ...config.alert_criteria import Limits
from ...phrases import say
from ...problem_states import Assessment, OneOf, Threshold, as_number
from ..entity_kinds import shown_class
from .base import Detector, DetectorContext
from .units import converter_between, shown_unit, unit_of_reading

_FLAG: Final = OneOf(frozenset({STATE_ON}))
# Round after converting units, so that a floating-point error cannot push a value that
# is exactly on a threshold across it.
_DIGITS: Final = 9


class _InconvertibleError(Exception):
    """Two units measure different things."""


def _converted(
    value: object, state: State, unit: str | None, wanted: str | None
) -> float | None:
    """Return a value as a number in the unit `wanted`, or unconverted if a unit is missing."""
    number = as_number(value)
    if number is None or not unit or not wanted or unit == wanted:
        return number
    if converter := converter_between(state, unit, wanted):
        try:
            return round(converter.convert(number, unit, wanted), _DIGITS)
        except ZeroDivisionError:  # Between units that are each other's inverse
            return None
    raise _InconvertibleError(
        say("cause.inconvertible", entity_id=state.entity_id, unit=unit, wanted=wanted)
    )


class LimitsDetector(Detector[Limits]):
    """Compares a number with thresholds, which may be fixed or come from other entities."""

    @override
    def __init__(self, context: DetectorContext, test: Limits) -> None:
        super().__init__(context, test)
        preset = context.alert.preset
        self._takes_flags = preset is not None and preset.takes_flags
        # The current id of each threshold entity, by the id in the configuration.
        self._sources: dict[str, str] = {}
        self._followed: set[str] = set()
        self._untrack: CALLBACK_TYPE | None = None

    @callback
    @override
    def async_locate(self, nodes: Mapping[str, str]) -> None:
        sources = {each: nodes.get(each, each) for each in self._test.entity_ids}
        if sources != self._sources:
            self._sources = sources
            self._track()
            self._review_all()

    @callback
    @override
    def async_follow(self, entity_id: str, state: State | None) -> None:
        self._followed.add(entity_id)
        if self._sources and not self._untrack:
            self._track()

    @callback
    @override
    def async_forget(self, entity_id: str) -> None:
        self._followed.discard(entity_id)
        if not self._followed:
            self._track()

    @callback
    @override
    def async_test(
        self, entity_id: str, state: State | None, *, raised: bool
    ) -> Assessment:
        if state is None:
            return Assessment.UNKNOWN
        if self._takes_flags and state.domain == Platform.BINARY_SENSOR:
            return _FLAG.assess(state.state, raised=raised)
        reading_unit = unit_of_reading(self._hass, state, self._attribute)
        unit = self._test.unit or reading_unit
        try:
            number = _converted(self._reading(state), state, reading_unit, unit)
            threshold = self._threshold(unit)
        except _InconvertibleError as error:
            self._context.errors.async_failed("unit", entity_id, str(error))
            return Assessment.UNKNOWN
        self._context.errors.async_worked("unit", entity_id)
        # Some devices say -1% when they do not know.
        if (
            shown_class(state) == "battery"
            and not self._attribute
            and (number or 0) < 0
        ):
            return Assessment.UNKNOWN
        return (
            threshold.assess(number, raised=raised) if threshold else Assessment.UNKNOWN
        )

    def _threshold(self, unit: str | None) -> Threshold | None:
        """Return the current thresholds, or None if a threshold entity has no data."""
        bounds: dict[str, float] = {}
        for key, bound in self._test.bounds.items():
            number = self._look_up(bound, unit) if isinstance(bound, str) else bound
            if number is None:
                return None
            bounds[key] = number
        # A threshold from an entity can move past its `clear_above` or `clear_below`.
        # Clamp those, or the alert would flap between raising and clearing.
        if "clear_above" in bounds:
            bounds["clear_above"] = max(bounds["clear_above"], bounds["below"])
        if "clear_below" in bounds:
            bounds["clear_below"] = min(bounds["clear_below"], bounds["above"])
        return Threshold(**bounds)

    def _look_up(self, written: str, unit: str | None) -> float | None:
        source = self._hass.states.get(self._sources.get(written, written))
        if source is None:
            return None
        return _converted(source.state, source, shown_unit(source), unit)

    def _track(self) -> None:
        if self._untrack:
            self._untrack()
            self._untrack = None
        if self._sources and self._followed:
            self._untrack = async_track_state_change_event(
                self._hass, set(self._sources.values()), self._review_all
            )

    @callback
    def _review_all(self, _cause: object = None) -> None:
        for entity_id in sorted(self._followed):
            self._context.review(entity_id)
