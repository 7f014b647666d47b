"""Offers the states and units of an alert's entities, and refuses a test that cannot fire."""

from collections.abc import Iterable, Mapping
from typing import Any, Final

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.translation import async_translate_state
import probatio

from ..alerts.detectors.never_fires import Misfit, Mismatch, possible_states
from ..alerts.detectors.units import unit_of_reading, units_like
from ..alerts.dry_run import async_would_watch
from ..alerts.entity_kinds import shown_class
from ..alerts.watched_entities import never_fires
from ..config.alerts import AlertSettings
from ..engine import lineage
from ..home.places import Places
from ..phrases import joined, say
from ..problem_states import MISSING, as_number
from ..schema import values
from ..schema.mapping import Key
from .inputs import Input
from .pickers import pick

# A zone's name is a state too, so these are only the usual ones.
_WHEREABOUTS: Final = ("home", "not_home")


def picked_states(
    hass: HomeAssistant, tree: Places, entry: Mapping[str, Any]
) -> list[State]:
    """Return the states of the entities that a draft alert selects, by id, kind or place."""
    ids, included, domains, classes, places = (
        values.words(entry.get(key) or ())
        for key in ("entity_id", "include", "domain", "device_class", "at")
    )
    named = list(filter(None, map(hass.states.get, (*ids, *included))))
    if ids or not (domains or classes or places):
        return named
    return named + [
        state
        for state in hass.states.async_all(domains or None)
        if (not classes or shown_class(state) in classes)
        and (not places or not {*places}.isdisjoint(lineage(tree, state.entity_id)))
    ]


def state_input(hass: HomeAssistant, states: Iterable[State]) -> Input:
    """Return the input of `state`. An attribute's value has to be typed."""
    words: dict[str, dict[str, None]] = {}
    for state in states:
        for value in _usual_states(state):
            words.setdefault(value, {})[_shown(hass, state, value)] = None
    offered = {value: _label(value, each) for value, each in words.items()}
    offered[STATE_UNAVAILABLE] = STATE_UNAVAILABLE
    return Input("state", pick(offered, multiple=True, custom_value=True))


def unit_input(
    hass: HomeAssistant, states: Iterable[State], attribute: str | None
) -> Input:
    """Return the input of `unit`. An entity with no data may show none yet."""
    by_unit = {unit_of_reading(hass, state, attribute): state for state in states}
    offered = {
        each: each
        for unit, state in by_unit.items()
        if unit
        for each in units_like(state, unit)
    }
    return Input("unit", pick(offered, custom_value=True))


def _usual_states(state: State) -> Iterable[str]:
    if state.domain in ("device_tracker", "person"):
        return _WHEREABOUTS
    is_word = state.state not in MISSING and as_number(state.state) is None
    return possible_states(state) or [state.state] * is_word


def _shown(hass: HomeAssistant, state: State, value: str) -> str:
    entry = er.async_get(hass).async_get(state.entity_id)
    platform, key = (entry.platform, entry.translation_key) if entry else (None, None)
    return async_translate_state(
        hass, value, state.domain, platform, key, shown_class(state)
    )


def _label(value: str, words: Iterable[str]) -> str:
    """Return a label such as "Open (on)", which tells a door sensor from a cover."""
    shown = " / ".join(words)
    return shown if shown.casefold() == value else f"{shown} ({value})"


async def async_refuse_misfits(
    hass: HomeAssistant, tree: Places, alert: AlertSettings, entry: Mapping[str, Any]
) -> None:
    """Raise Invalid, at the input that is at fault, if an alert could never fire."""
    watched = (await async_would_watch(hass, tree, [alert]))[alert.name]
    states = {each: state for each in watched if (state := hass.states.get(each))}
    if found := never_fires(hass, alert, states):
        raise _refusal(hass, found, states[found.entity_id], entry)


def _refusal(
    hass: HomeAssistant, found: Misfit, state: State, entry: Mapping[str, Any]
) -> probatio.Invalid:
    name = state.name
    if found.mismatch is Mismatch.OTHER_UNIT and "unit" in entry:
        unit = unit_of_reading(hass, state, entry.get("attribute")) or ""
        problem = say("form.other_unit", name=name, unit=unit, wanted=entry["unit"])
        return probatio.Invalid(problem, ["unit"])
    if found.mismatch is Mismatch.NO_SUCH_ATTRIBUTE:
        return probatio.Invalid(joined(" ", (name, found.cause)), ["attribute"])
    # A preset brings its test, so it is the entity that is wrong.
    if "preset" in entry:
        key = "include" if state.entity_id in entry.get("include", ()) else "entity_id"
        return probatio.Invalid(say("form.unsuited", name=name), [key])
    if found.mismatch is Mismatch.IS_NO_NUMBER:
        problem = say("form.no_number", name=name, state=Key("state"))
        return probatio.Invalid(problem, ["above" if "above" in entry else "below"])
    if found.mismatch is Mismatch.IS_A_NUMBER:
        problem = say("form.number", name=name, above=Key("above"), below=Key("below"))
        return probatio.Invalid(problem, ["state"])
    return probatio.Invalid(say("form.no_such_state", name=name), ["state"])
