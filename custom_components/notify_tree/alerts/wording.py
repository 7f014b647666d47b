"""What an alert says when its author gave no words."""

import time
from typing import Any, Final

from homeassistant.components.sensor import async_rounded_state
from homeassistant.const import (
    ATTR_DEVICE_CLASS,
    ATTR_FRIENDLY_NAME,
    ATTR_UNIT_OF_MEASUREMENT,
    PERCENTAGE,
    STATE_OFF,
    STATE_ON,
    STATE_UNAVAILABLE,
    Platform,
)
from homeassistant.core import HomeAssistant, State
from homeassistant.util import dt as dt_util

from ..config.alerts import AlertSettings
from ..config.criteria import Limits, Silence
from ..engine import (
    DAY,
    HOUR,
    MINUTE,
    MISSING,
    OneOf,
    Tree,
    as_number,
    lineage,
    place_name,
    spoken_time,
)
from ..schema.values import verbatim
from .traits import as_instant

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
# A phrase's verb for a problem that has lasted, and for a problem that is past.
_TENSES: Final = {
    "is": ("has been", "was"),
    "has": ("has had", "had"),
    "detects": ("has been detecting", "detected"),
    "no longer detects": ("has not detected", "did not detect"),
}
# By whether an alert has `above`, and `below`.
_BEYOND: Final = {
    (True, False): "too high",
    (False, True): "too low",
    (True, True): "within the limits",
    (False, False): "a problem",
}
_LONGEST_READING: Final = 255


def variables(tree: Tree, state: State) -> dict[str, Any]:
    """Return what an alert's templates and conditions know of an entity."""
    name = state.attributes.get(ATTR_FRIENDLY_NAME) or state.entity_id
    return {
        "entity_id": state.entity_id,
        "name": verbatim(str(name)),
        "area": place_name(tree, list(lineage(tree, state.entity_id))) or "",
        "state": verbatim(state.state),
    }


def spoken_duration(seconds: float) -> str:
    """Return a duration as roughly as a person would say it."""
    if round(seconds) < MINUTE:
        return f"{max(round(seconds), 1)} s"
    hours, minutes = divmod(round(seconds / MINUTE), 60)
    if not hours:
        return f"{minutes} min"
    if hours < 6 and minutes:
        return f"{hours} h {minutes} min"
    if seconds < 2 * DAY:
        return f"{round(seconds / HOUR)} h"
    return f"{round(seconds / DAY)} days"


def all_clear_title(title: str, lasted: float) -> str:
    """Return the title that tells the end of a problem from its alarm."""
    return f"{title}: all clear after {spoken_duration(lasted)}"


class Narrator:
    """Says how an alert's entities are, were and have been."""

    def __init__(self, hass: HomeAssistant, tree: Tree, alert: AlertSettings) -> None:
        """Keep the alert."""
        self._hass = hass
        self._tree = tree
        self._alert = alert
        self._is_silence = isinstance(alert.test, Silence)

    def subject(self, state: State) -> str:
        """Return an entity's name, with its area unless the name has it."""
        known = variables(self._tree, state)
        name, area = str(known["name"]), known["area"]
        return name if area.casefold() in name.casefold() else f"{name} in {area}"

    def reading(self, state: State) -> str:
        """Return the value that the alert tests."""
        value = state.attributes.get(self._alert.attribute or "", state.state)
        return verbatim(str(value))[:_LONGEST_READING]

    def as_it_was(self, state: State, reading: str) -> State:
        """Return a state with an earlier reading."""
        attribute = self._alert.attribute
        if attribute is None or reading in MISSING:
            return State(state.entity_id, reading, state.attributes)
        attributes = {**state.attributes, attribute: reading}
        return State(state.entity_id, state.state, attributes)

    def problem(self, state: State, lasted: float, *, lost: bool = False) -> str:
        """Return how an entity is, as its problem is raised."""
        if lost:
            return f"{self.subject(state)} was deleted, and can no longer warn you"
        if not self._is_silence:
            return " ".join(self._clause(state))
        if as_instant(self.reading(state)) is None:
            phrase = f"has been silent for {spoken_duration(lasted)}"
        else:
            phrase = f"is {spoken_duration(lasted)} old"
        return f"{self.subject(state)} {phrase}"

    def lasting(self, then: State, now: State, began: float) -> str:
        """Return how long a problem has lasted, given its first and its latest state."""
        lasted = time.time() - began
        if self._is_silence:
            return self.problem(now, lasted)
        subject, phrase = self._clause(then)
        if now.state in MISSING and self.reading(then) not in MISSING:
            past = _in_tense(phrase, past=True)
            return f"{subject} {past} at {_clock(began)}, and is now {now.state}"
        duration, test = spoken_duration(lasted), self._alert.test
        if not isinstance(test, OneOf) and as_number(self.reading(now)) is not None:
            bounds = test.bounds if isinstance(test, Limits) else {}
            how = _BEYOND["above" in bounds, "below" in bounds]
            return f"{self.problem(now, lasted)}, and has been {how} for {duration}"
        return f"{subject} {_in_tense(phrase, past=False)} for {duration}"

    def past(self, then: State, began: float, ended: float) -> str:
        """Return what was wrong with an entity, for how long and when."""
        subject, phrase = self._clause(then)
        past = "was silent" if self._is_silence else _in_tense(phrase, past=True)
        duration = spoken_duration(ended - began)
        return f"{subject} {past} for {duration} at {_clock(began)}"

    def over(self, state: State) -> str:
        """Return how an entity is, as its problem ends."""
        test = self._alert.test
        if self._is_silence:
            phrase = "is up to date again"
        elif self._alert.watches_devices:
            phrase = "is back online"
        elif isinstance(test, OneOf) and test.states <= MISSING:
            phrase = "is available again"
        else:
            return " ".join(self._clause(state, over=True))
        return f"{self.subject(state)} {phrase}"

    def _clause(self, state: State, *, over: bool = False) -> tuple[str, str]:
        """Return a subject, and what is said of it."""
        subject, attribute = self.subject(state), self._alert.attribute
        if self._alert.watches_devices and state.state == STATE_UNAVAILABLE:
            return subject, "is offline"
        if (value := state.attributes.get(attribute or "")) is not None:
            verb = "is now" if over else "is"
            return f"{subject}: {_spaced(attribute)}", f"{verb} {_spoken(value)}"
        return subject, _predicate(self._hass, state, over=over)


def _in_tense(phrase: str, *, past: bool) -> str:
    verb = next(each for each in _TENSES if phrase.startswith(f"{each} "))
    return _TENSES[verb][past] + phrase.removeprefix(verb)


def _clock(instant: float) -> str:
    return spoken_time(instant, time.time(), dt_util.get_default_time_zone())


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
    return f"is {_spoken(state.state)}"


def _spoken(value: object) -> str:
    if ":" in str(value) and (instant := as_instant(value)) is not None:
        return _clock(instant)
    if (number := as_number(value)) is None:
        return _spaced(value)
    return f"{number:.2g}" if abs(number) < 0.1 else f"{round(number, 2):.15g}"


def _spaced(value: object) -> str:
    return verbatim(str(value)).replace("_", " ")
