"""Reads an alert's test, which says what counts as a problem."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import time
from typing import Any, Final

from homeassistant.const import STATE_OFF, STATE_ON, Platform, UnitOfTemperature
from homeassistant.core import split_entity_id, valid_entity_id
from homeassistant.helpers.template import Template
import probatio

from ..phrases import say
from ..problem_states import MISSING, OneOf, as_number, comparable
from ..schema import values
from ..schema.mapping import Key, Validator, read
from ..schema.times import positive_duration
from .presets import Preset

ON_OFF: Final = frozenset({STATE_ON, STATE_OFF})
# Domains that are never "on", each with a state that was probably meant.
NEVER_ON: Final = {
    Platform.ALARM_CONTROL_PANEL.value: "triggered",
    Platform.COVER.value: "open",
    Platform.DEVICE_TRACKER.value: "not_home",
    Platform.LOCK.value: "unlocked",
    Platform.VALVE.value: "open",
    "person": "not_home",
}
_LIMITS: Final[tuple[str, ...]] = ("above", "below", "clear_above", "clear_below")
# A degree sign is hard to type, and other characters look like it.
_DEGREES: Final = {
    spelling: unit.value
    for unit, spellings in (
        (UnitOfTemperature.CELSIUS, "c °c ºc ℃ celsius"),
        (UnitOfTemperature.FAHRENHEIT, "f °f ºf ℉ fahrenheit"),
    )
    for spelling in spellings.split()
}
# The cap on a derived `clear_above`, so that a full battery can still clear the alert.
_NEARLY_FULL: Final = 99


@dataclass(frozen=True, slots=True)
class Limits:
    """The tests `above` and `below`: a number is beyond a threshold."""

    # By key, such as `above`: a number, or the id of the entity that supplies it.
    bounds: Mapping[str, float | str]
    # None means each entity's own unit.
    unit: str | None = None

    @property
    def entity_ids(self) -> list[str]:
        """Return the entities that stand for thresholds, as they are written."""
        return [each for each in self.bounds.values() if isinstance(each, str)]


@dataclass(frozen=True, slots=True)
class SilentFor:
    """The test `silent_for`: an entity has not reported for `longest` seconds."""

    longest: float


@dataclass(frozen=True, slots=True)
class Outage:
    """The test of the preset `offline`: a device is unreachable."""


@dataclass(frozen=True, slots=True)
class CheckIn:
    """The test of the preset `check_in`: no entity has shown activity by a time of day."""

    by: time


type Criterion = OneOf | Limits | Template | SilentFor | Outage | CheckIn


def _state(value: Any) -> str:
    return comparable(values.text(value))


def _limit(value: Any) -> float | str:
    if isinstance(value, str) and as_number(value) is None:
        if valid_entity_id(entity_id := value.strip().casefold()):
            return entity_id
        raise probatio.Invalid(say("invalid.limit", unit=Key("unit")))
    return values.number(value)


def _unit(value: Any) -> str:
    written = values.text(value)
    return _DEGREES.get(written.casefold().replace(" ", ""), written)


CRITERION_KEYS: Final[Mapping[str, Validator]] = {
    "state": values.at_least_one(_state),
    **dict.fromkeys(_LIMITS, _limit),
    "unit": _unit,
    "attribute": values.text,
    "template": values.template,
    "silent_for": positive_duration,
    "by": values.time_of_day,
}


def read_criterion(written: Mapping[str, Any], preset: Preset | None) -> Criterion:
    """Return the test that an alert's validated keys, or else its preset, describe."""
    if preset and not preset.test and written.keys().isdisjoint(CRITERION_KEYS):
        return Outage()
    if preset and "by" in preset.test:
        refuse_beside(written, "by", CRITERION_KEYS.keys() - {"by"})
        return CheckIn((read(preset.test, CRITERION_KEYS) | dict(written))["by"])
    if "by" in written:
        raise probatio.Invalid(say("invalid.only_check_in"), ["by"])
    given = {**(_remaining_preset_test(preset, written) if preset else {}), **written}
    if "template" in given:
        refuse_beside(given, "template", CRITERION_KEYS.keys() - {"template"})
        template: Template = given["template"]
        if template.is_static:
            raise probatio.Invalid(say("invalid.static_template"), ["template"])
        return template
    if "silent_for" in given:
        refuse_beside(given, "silent_for", ("state", "unit", *_LIMITS))
        return SilentFor(given["silent_for"])
    if bounds := {key: given[key] for key in _LIMITS if key in given}:
        refuse_beside(given, next(iter(bounds)), ("state",))
        _check_bounds(bounds)
        return Limits(bounds, given.get("unit"))
    if "unit" in given:
        raise probatio.Invalid(
            say("invalid.unit_alone", above=Key("above"), below=Key("below")), ["unit"]
        )
    return _read_states(given)


def refuse_beside(given: Mapping[str, Any], key: str, others: Iterable[str]) -> None:
    """Raise Invalid if any of `others` is given, since they cannot be combined with `key`."""
    for other in sorted(others):
        if other in given:
            raise probatio.Invalid(say("invalid.beside", key=Key(key)), [other])


def _remaining_preset_test(
    preset: Preset, written: Mapping[str, Any]
) -> dict[str, Any]:
    """Return the parts of a preset's test that the written keys do not override."""
    test = read(preset.test, CRITERION_KEYS)
    if isinstance(below := written.get("below"), float) and "clear_above" in test:
        margin = test["clear_above"] - test["below"]
        return {"clear_above": max(below, min(below + margin, _NEARLY_FULL))}
    # A preset's threshold and unit go together. Drop both if the user has written
    # another unit or another test.
    if written.get("unit", test.get("unit")) != test.get("unit") or any(
        key in written for key in ("state", "above", "below", "template", "silent_for")
    ):
        return {}
    return test


def _read_states(given: Mapping[str, Any]) -> OneOf:
    states = frozenset(given.get("state", (STATE_ON,)))
    if "attribute" not in given and states - MISSING and states - MISSING <= ON_OFF:
        named = [split_entity_id(each)[0] for each in given.get("entity_id", ())]
        for domain in (*named, *given.get("domain", ())):
            if meant := NEVER_ON.get(domain):
                raise probatio.Invalid(
                    say(
                        "invalid.never_on",
                        domain=domain,
                        meant=meant,
                        state=Key("state"),
                    ),
                    ["state"],
                )
    return OneOf(states)


def _check_bounds(bounds: Mapping[str, float | str]) -> None:
    for clearing, raising in (("clear_above", "below"), ("clear_below", "above")):
        if clearing in bounds and raising not in bounds:
            raise probatio.Invalid(
                say("invalid.goes_with", key=Key(raising)), [clearing]
            )
    match bounds:
        case {"above": float(above), "below": float(below)} if above >= below:
            raise probatio.Invalid(
                say("invalid.no_value", above=f"{above:g}", below=f"{below:g}")
            )
        case {"below": float(below), "clear_above": float(clear)} if clear < below:
            raise probatio.Invalid(
                say("invalid.clear_above", limit=f"{below:g}"),
                ["clear_above"],
            )
        case {"above": float(above), "clear_below": float(clear)} if clear > above:
            raise probatio.Invalid(
                say("invalid.clear_below", limit=f"{above:g}"),
                ["clear_below"],
            )
