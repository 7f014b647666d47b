"""What an alert says when its author gave no words."""

from typing import Any, Final

from homeassistant.components.sensor import async_rounded_state
from homeassistant.const import (
    ATTR_DEVICE_CLASS,
    ATTR_FRIENDLY_NAME,
    ATTR_UNIT_OF_MEASUREMENT,
    PERCENTAGE,
    STATE_OFF,
    STATE_ON,
    Platform,
)
from homeassistant.core import HomeAssistant, State

from ..config.alerts import AlertSettings
from ..engine import MISSING, OneOf, Tree, as_number, lineage, place_name
from ..schema.values import verbatim

_OPENING: Final = ("is open", "is closed")
# By device class: what a binary sensor does when on, and when off.
_PHRASES: Final = {
    "battery": ("is low", "is no longer low"),
    "battery_charging": ("is charging", "is not charging"),
    "cold": ("is cold", "is no longer cold"),
    "connectivity": ("is connected", "is disconnected"),
    "door": _OPENING,
    "garage_door": _OPENING,
    "heat": ("is hot", "is no longer hot"),
    "lock": ("is unlocked", "is locked"),
    "moisture": ("is wet", "is dry"),
    "moving": ("is moving", "is not moving"),
    "opening": _OPENING,
    "plug": ("is plugged in", "is unplugged"),
    "power": ("has power", "has no power"),
    "problem": ("has a problem", "is fine"),
    "running": ("is running", "is not running"),
    "safety": ("is unsafe", "is safe"),
    "update": ("has an update", "is up to date"),
    "window": _OPENING,
} | {
    device_class: (f"detects {what}", f"no longer detects {what}")
    for device_class, what in (
        ("carbon_monoxide", "carbon monoxide"),
        ("gas", "gas"),
        ("glass_break", "breaking glass"),
        ("light", "light"),
        ("motion", "motion"),
        ("occupancy", "someone"),
        ("presence", "someone"),
        ("smoke", "smoke"),
        ("sound", "sound"),
        ("tamper", "tampering"),
        ("vibration", "vibration"),
    )
}


def variables(tree: Tree, state: State) -> dict[str, Any]:
    """Return what an alert's templates and conditions know of an entity."""
    name = state.attributes.get(ATTR_FRIENDLY_NAME) or state.entity_id
    return {
        "entity_id": state.entity_id,
        "name": verbatim(str(name)),
        "area": place_name(tree, list(lineage(tree, state.entity_id))) or "",
        "state": verbatim(state.state),
    }


def title(alert: AlertSettings) -> str:
    """Return an alert's key as a heading."""
    words = _spaced(alert.name)
    return words[:1].upper() + words[1:]


def sentence(
    hass: HomeAssistant, tree: Tree, alert: AlertSettings, state: State, *, over: bool
) -> str:
    """Return how an entity is, as its problem begins or is over."""
    known = variables(tree, state)
    subject, area = known["name"], known["area"]
    if area.casefold() not in subject.casefold():
        subject = f"{subject} in {area}"
    if over and isinstance(alert.test, OneOf) and alert.test.states <= MISSING:
        return f"{subject} is available again"
    if (value := state.attributes.get(alert.attribute or "")) is not None:
        verb = "is now" if over else "is"
        return f"{subject}: {_spaced(alert.attribute)} {verb} {_spoken(value)}"
    return f"{subject} {_predicate(hass, state, over=over)}"


def _predicate(hass: HomeAssistant, state: State, *, over: bool) -> str:
    if as_number(state.state) is not None:
        amount = async_rounded_state(hass, state.entity_id, state)
        if amount == state.state:
            amount = _spoken(amount)
        if unit := state.attributes.get(ATTR_UNIT_OF_MEASUREMENT):
            amount += unit if unit == PERCENTAGE else f" {unit}"
        return f"is back at {amount}" if over else f"is at {amount}"
    phrases = _PHRASES.get(str(state.attributes.get(ATTR_DEVICE_CLASS)))
    is_binary = state.domain == Platform.BINARY_SENSOR
    if phrases and is_binary and state.state in (STATE_ON, STATE_OFF):
        return phrases[state.state == STATE_OFF]
    return f"is {_spaced(state.state)}"


def _spoken(value: object) -> str:
    if (number := as_number(value)) is None:
        return _spaced(value)
    return f"{number:.2g}" if abs(number) < 0.1 else f"{round(number, 2):.15g}"


def _spaced(value: object) -> str:
    return verbatim(str(value)).replace("_", " ")
