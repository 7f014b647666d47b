"""Detects entities that can never fail an alert's test, such as a lock tested for "on"."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from enum import Enum, auto
from typing import Final

from homeassistant.components.alarm_control_panel import AlarmControlPanelState
from homeassistant.components.cover import CoverState
from homeassistant.components.lock import LockState
from homeassistant.components.valve import ValveState
from homeassistant.const import STATE_OFF, STATE_ON, Platform
from homeassistant.core import HomeAssistant, State

from ...config.alert_criteria import NEVER_ON, ON_OFF, Limits
from ...config.alerts import AlertSettings
from ...phrases import say
from ...problem_states import MISSING, OneOf, as_number, comparable
from ..entity_kinds import row_read_by
from .units import converter_between, shown_unit, unit_of_reading

_TWO_STATES: Final = (STATE_ON, STATE_OFF)
_STATES: Final[Mapping[str, Collection[str]]] = {
    Platform.ALARM_CONTROL_PANEL: AlarmControlPanelState,
    Platform.BINARY_SENSOR: _TWO_STATES,
    Platform.COVER: CoverState,
    Platform.FAN: _TWO_STATES,
    Platform.LIGHT: _TWO_STATES,
    Platform.LOCK: LockState,
    Platform.SIREN: _TWO_STATES,
    Platform.SWITCH: _TWO_STATES,
    Platform.VALVE: ValveState,
    "input_boolean": _TWO_STATES,
}


class Mismatch(Enum):
    """Why a test does not fit an entity."""

    NO_SUCH_STATE = auto()
    IS_A_NUMBER = auto()
    IS_NO_NUMBER = auto()
    OTHER_UNIT = auto()
    NO_SUCH_ATTRIBUTE = auto()


@dataclass(frozen=True, slots=True)
class Misfit:
    """An entity that can never be a problem."""

    entity_id: str
    mismatch: Mismatch
    # The rest of a sentence that begins with the entity's id. It gives the fix in
    # YAML's terms.
    cause: str


def possible_states(state: State) -> list[str]:
    """Return every state that an entity can have, or an empty list if that is not known."""
    if state.domain in _STATES:
        return [str(each) for each in _STATES[state.domain]]
    options = state.attributes.get("options")
    return [str(each) for each in options] if isinstance(options, list) else []


def misfit_of(hass: HomeAssistant, alert: AlertSettings, state: State) -> Misfit | None:
    """Return why an entity can never fail an alert's test, or None if it may."""
    found = _attribute_mismatch(alert.attribute, state)
    if not (found or row_read_by(hass, alert, state)):
        if isinstance(alert.test, Limits):
            found = _limits_mismatch(hass, alert, alert.test, state)
        elif isinstance(alert.test, OneOf) and not alert.attribute:
            found = _state_mismatch(alert.test.states, state)
    return Misfit(state.entity_id, *found) if found else None


def _attribute_mismatch(
    attribute: str | None, state: State
) -> tuple[Mismatch, str] | None:
    """Detect a misspelt attribute. One that is merely absent may still appear later."""
    if attribute is None or attribute in state.attributes:
        return None
    if close := get_close_matches(attribute, state.attributes, n=1, cutoff=0.9):
        cause = say("futile.attribute", written=attribute, close=close[0])
        return Mismatch.NO_SUCH_ATTRIBUTE, cause
    return None


def _state_mismatch(
    wanted: frozenset[str], state: State
) -> tuple[Mismatch, str] | None:
    possible = possible_states(state)
    if not wanted.isdisjoint(map(comparable, (*MISSING, state.state, *possible))):
        return None
    if state.domain == Platform.BINARY_SENSOR:
        return Mismatch.NO_SUCH_STATE, say("futile.binary")
    if wanted <= ON_OFF and (meant := NEVER_ON.get(state.domain)):
        return Mismatch.NO_SUCH_STATE, say("futile.never_on", meant=meant)
    if state.domain in _STATES:
        known = ", ".join(possible)
        return Mismatch.NO_SUCH_STATE, say("futile.no_such_state", known=known)
    if possible:
        return Mismatch.NO_SUCH_STATE, say("futile.no_such_option")
    # An entity with no unit may be a number now and text later. So it is a misfit only
    # if it has a unit, or if the test is for on or off.
    is_word = all(as_number(each) is None for each in wanted)
    if (is_word and shown_unit(state)) or (
        wanted <= ON_OFF and as_number(state.state) is not None
    ):
        return Mismatch.IS_A_NUMBER, say("futile.number")
    return None


def _limits_mismatch(
    hass: HomeAssistant, alert: AlertSettings, test: Limits, state: State
) -> tuple[Mismatch, str] | None:
    if not alert.attribute and state.domain == Platform.BINARY_SENSOR:
        if alert.preset and alert.preset.takes_flags:
            return None
        return Mismatch.IS_NO_NUMBER, say("futile.binary_with_limits")
    if not alert.attribute and _is_never_a_number(state):
        return Mismatch.IS_NO_NUMBER, say("futile.word_with_limits")
    unit, wanted = unit_of_reading(hass, state, alert.attribute), test.unit
    if not unit or not wanted or unit == wanted:
        return None
    if converter_between(state, unit, wanted):
        return None
    return Mismatch.OTHER_UNIT, say("futile.unit", unit=unit, wanted=wanted)


def _is_never_a_number(state: State) -> bool:
    if possible := possible_states(state):
        return all(as_number(each) is None for each in possible)
    # A numeric sensor may show text now and then, such as "calibrating".
    if state.domain == Platform.SENSOR:
        return False
    if state.state in MISSING:
        return state.domain in NEVER_ON
    return as_number(state.state) is None
