"""The unit of a reading, and the units that it can be converted to."""

from collections.abc import Iterator
from typing import Final

from homeassistant.components.sensor import UNIT_CONVERTERS
from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT
from homeassistant.core import HomeAssistant, State
from homeassistant.util.unit_conversion import BaseUnitConverter, TemperatureConverter

from ..entity_kinds import shown_class

type Converter = type[BaseUnitConverter]

# Try temperatures first, since the converter for temperature differences has the same
# units.
_CONVERTERS: Final[tuple[Converter, ...]] = tuple(
    dict.fromkeys((TemperatureConverter, *UNIT_CONVERTERS.values()))
)


def shown_unit(state: State, key: str = ATTR_UNIT_OF_MEASUREMENT) -> str | None:
    """Return the unit that a state shows."""
    unit = state.attributes.get(key)
    return unit if isinstance(unit, str) else None


def unit_of_reading(
    hass: HomeAssistant, state: State, attribute: str | None
) -> str | None:
    """Return the unit of a state, or of one of its attributes."""
    if attribute is None:
        return shown_unit(state)
    if unit := shown_unit(state, f"{attribute}_unit"):
        return unit
    # A thermostat gives its temperatures in the home's unit, and does not say so.
    return hass.config.units.temperature_unit if "temp" in attribute else None


def converter_between(state: State, unit: str, wanted: str) -> Converter | None:
    """Return what converts an entity's reading from one unit to another, if anything."""
    return next((c for c in _converters(state, unit) if wanted in c.VALID_UNITS), None)


def units_like(state: State, unit: str) -> list[str]:
    """Return a unit, and then the others that measure the same."""
    converter = next(_converters(state, unit), None)
    others = converter.VALID_UNITS if converter else ()
    return [unit, *sorted(str(each) for each in others if each and each != unit)]


def _converters(state: State, unit: str) -> Iterator[Converter]:
    for converter in (UNIT_CONVERTERS.get(shown_class(state)), *_CONVERTERS):
        if converter and unit in converter.VALID_UNITS:
            yield converter
