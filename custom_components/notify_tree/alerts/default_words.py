"""The default wording of an alert's messages, used when it has no templates."""

from dataclasses import dataclass, field
import re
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
    STATE_UNKNOWN,
    Platform,
)
from homeassistant.core import HomeAssistant, State
from homeassistant.util import dt as dt_util

from ..catalogue import EVENT_TYPE, Nature
from ..clock import SteadyClock
from ..config.alert_criteria import CheckIn, Limits, SilentFor
from ..config.alerts import AlertSettings
from ..engine import Tree, lineage, place_name, spoken_time
from ..home.directory import Directory
from ..phrases import duration, joined, listed, number, say
from ..problem_states import MISSING, Assessment, OneOf, as_number
from ..schema.values import verbatim
from . import ha_words
from .entity_kinds import as_instant, kind_of, row_read_by

# The binary sensors whose "on" is best said as a verb: the verb for on, and for off.
_VERBS: Final = {
    "power": ("powered", "unpowered"),
    "problem": ("faulty", "fine"),
    "update": ("outdated", "up_to_date"),
} | dict.fromkeys(
    (
        *("carbon_monoxide", "gas", "glass_break", "light", "motion", "occupancy"),
        *("presence", "smoke", "sound", "tamper", "vibration"),
    ),
    ("detects", "detects_no"),
)
# The states of any domain that can follow "is" in every language.
_ADJECTIVES: Final = frozenset({"closed", "locked", "open", "unlocked"})
_FAULTS: Final = frozenset({"error", "fault", "problem"})
# Device classes that are dropped from the end of an entity's name, because they name
# the reading and not the thing: "Sink moisture" becomes "Sink".
_NAMED_FOR_THEIR_READING: Final = _VERBS.keys() - {"light", "power"} | {
    *("battery_charging", "cold", "connectivity", "heat", "moisture", "moving"),
    *("running", "safety"),
}
# The binary sensors whose states are verbs in some languages, and cannot follow "is".
_ACTIVITIES: Final = frozenset({"battery_charging", "moving", "running"})
# The phrase's key, by whether the alert has `above` and whether it has `below`.
_BEYOND: Final = {
    (True, False): "above",
    (False, True): "below",
    (True, True): "within",
    (False, False): "other",
}
_LONG_ENOUGH_FOR_TWO_TIMES: Final = 60.0
_LONGEST_READING: Final = 255


@dataclass(frozen=True, slots=True)
class _Clause:
    """A statement about an entity. The phrase files have a sentence for each verb and tense."""

    verb: str
    details: dict[str, str] = field(default_factory=dict)

    def said(self, tense: str, subject: str, **more: str) -> str:
        return say(
            f"alert.{self.verb}.{tense}", subject=subject, **self.details, **more
        )


def variables(tree: Tree, state: State) -> dict[str, Any]:
    """Return the variables that an alert's templates and conditions get for an entity."""
    name = state.attributes.get(ATTR_FRIENDLY_NAME) or state.entity_id
    return {
        "entity_id": state.entity_id,
        "name": verbatim(str(name)),
        "area": place_name(tree, list(lineage(tree, state.entity_id))) or "",
        "state": verbatim(state.state),
    }


def all_clear_title(title: str, lasted: float) -> str:
    """Return an all-clear's title, which says how long the problem lasted."""
    return say("alert.all_clear", title=title, duration=duration(lasted))


class DefaultWords:
    """Words an entity's problem: as it is raised, while it lasts, and once it is over."""

    def __init__(
        self,
        hass: HomeAssistant,
        clock: SteadyClock,
        directory: Directory,
        alert: AlertSettings,
    ) -> None:
        """Keep the alert."""
        self._hass = hass
        self._clock = clock
        self._directory = directory
        self._alert = alert
        self._is_silence = isinstance(alert.test, SilentFor)

    def subject(self, state: State) -> str:
        """Return an entity's name, with its area unless the name has it."""
        entity_variables = variables(self._directory.tree, state)
        name, area = str(entity_variables["name"]), entity_variables["area"]
        kind = self._kind(state)
        if kind in _NAMED_FOR_THEIR_READING:
            # Say "Sink is wet", not "Sink moisture is wet".
            name = self._without_class(name, kind) or area or name
        return (
            name
            if area.casefold() in name.casefold()
            else say("alert.subject", name=name, area=area)
        )

    def reading(self, state: State) -> str:
        """Return the value that the alert tests."""
        value = state.attributes.get(self._attribute(state) or "", state.state)
        return verbatim(str(value))[:_LONGEST_READING]

    def as_it_was(self, state: State, reading: str) -> State:
        """Return a copy of a state, with the tested value replaced by `reading`."""
        attribute = self._attribute(state)
        if attribute is None or reading in MISSING:
            return State(state.entity_id, reading, state.attributes)
        attributes = {**state.attributes, attribute: reading}
        return State(state.entity_id, state.state, attributes)

    def problem(self, state: State, began: float, *, lost: bool = False) -> str:
        """Return the message with which an entity's problem is raised."""
        subject, lasted = self.subject(state), self._clock.now() - began
        if isinstance(self._alert.test, CheckIn):
            time_ = _time_of_day(self._clock.wall(began))
            return say("check_in.missed", names=self._check_in_names(), time=time_)
        if lost:
            return say("alert.deleted", subject=subject)
        if not self._is_silence:
            return self._clause(state).said("now", subject)
        form = "now" if as_instant(self.reading(state)) is None else "old"
        return say(f"alert.silent.{form}", subject=subject, duration=duration(lasted))

    def lasting(self, then: State, now: State, began: float) -> str:
        """Return a reminder's message, from the entity's first and latest states."""
        lasted, test = self._clock.now() - began, self._alert.test
        if self._is_silence:
            return self.problem(now, began)
        clause, subject = self._clause(then), self.subject(then)
        if now.state in MISSING and self.reading(then) not in MISSING:
            missing = self._state_word(now)
            return clause.said(
                "gone",
                subject,
                time=_time_of_day(self._clock.wall(began)),
                missing=missing,
            )
        if isinstance(test, OneOf) or as_number(self.reading(now)) is None:
            return clause.said("lasting", subject, duration=duration(lasted))
        bounds = test.bounds if isinstance(test, Limits) else {}
        how = _BEYOND["above" in bounds, "below" in bounds]
        reading = self.problem(now, began)
        return say(f"alert.beyond.{how}", reading=reading, duration=duration(lasted))

    def past(self, then: State, began: float, ended: float) -> str:
        """Return what was wrong with an entity, for how long and when."""
        if isinstance(self._alert.test, CheckIn):
            return self.over(then)
        clause = _Clause("silent") if self._is_silence else self._clause(then)
        subject = self.subject(then)
        at, end = (_time_of_day(self._clock.wall(each)) for each in (began, ended))
        if ended - began >= _LONG_ENOUGH_FOR_TWO_TIMES:
            return clause.said("span", subject, time=at, end=end)
        return clause.said("past", subject, duration=duration(ended - began), time=at)

    def over(self, state: State) -> str:
        """Return the all-clear's message, which gives the entity's state now."""
        test, subject = self._alert.test, self.subject(state)
        if isinstance(test, CheckIn):
            return say("check_in.over", names=self._check_in_names())
        if self._is_silence:
            return say("alert.silent.over", subject=subject)
        if self._alert.watches_devices:
            return say("alert.offline.over", subject=subject)
        if isinstance(test, OneOf) and test.states <= MISSING:
            return say("alert.available", subject=subject)
        clause = self._clause(state)
        has_over_phrase = clause.verb in ("at", "attribute", "mains", "relays")
        return clause.said("over" if has_over_phrase else "now", subject)

    def _check_in_names(self) -> str:
        """Return the names of the people whom a check-in is about."""
        to = self._alert.to or (self._alert.rule and self._alert.rule.to)
        people = (
            p for n in (to.names if to else ()) for p in self._directory.roster.named(n)
        )
        return listed([each.name for each in people] or [self._alert.options.name])

    def _attribute(self, state: State) -> str | None:
        """Return the attribute that is tested, if the state is not."""
        is_event = self._alert.reads and state.domain == Platform.EVENT
        return self._alert.attribute or (EVENT_TYPE if is_event else None)

    def _kind(self, state: State) -> str:
        """Return the binary sensor class whose wording to use for an entity, or ""."""
        is_binary = state.domain == Platform.BINARY_SENSOR
        if self._alert.watches_devices or not (
            is_binary or row_read_by(self._hass, self._alert, state)
        ):
            return ""
        return kind_of(self._hass, self._alert, state) or ""

    def _without_class(self, name: str, kind: str) -> str:
        words = "|".join(map(re.escape, ha_words.class_names(self._hass, kind)))
        return re.sub(rf"(?i)(^|[\s:-]+)({words})(\s+detected)?$", "", name)

    def _is_named_for(self, state: State, kind: str) -> bool:
        name = state.name.casefold()
        return any(each in name for each in ha_words.class_names(self._hass, kind))

    def _clause(self, state: State) -> _Clause:
        alert, attribute = self._alert, self._alert.attribute or ""
        if alert.watches_devices:
            return _Clause("offline")
        if alert.watches_power:
            return _Clause("mains")
        if (value := state.attributes.get(attribute)) is not None:
            name = ha_words.attribute(self._hass, state, attribute) or _spaced(
                attribute
            )
            return _Clause("attribute", {"attribute": name, "value": _spoken(value)})
        if as_number(state.state) is not None:
            return _Clause("at", {"amount": _amount(self._hass, state)})
        kind, shown = self._kind(state), state.state
        if (row := row_read_by(self._hass, alert, state)) and shown not in MISSING:
            shown = STATE_ON if row.assess(state) is Assessment.PROBLEM else STATE_OFF
        if kind and shown in (STATE_ON, STATE_OFF):
            return self._binary_clause(state, kind, shown, in_catalogue=row is not None)
        if shown in _FAULTS:
            return _Clause("faulty")
        verb = "is" if shown in _ADJECTIVES | MISSING else "state"
        return _Clause(verb, {"state": self._state_word(state)})

    def _binary_clause(
        self, state: State, kind: str, shown: str, *, in_catalogue: bool
    ) -> _Clause:
        if kind == Nature.RELAY:
            return _Clause("relays")
        # A plain heat sensor "is hot", but a heat alarm from the catalogue "detects
        # heat", as a smoke alarm detects smoke.
        verbs = _VERBS.get("smoke" if in_catalogue and kind == Nature.HEAT else kind)
        is_named_for = self._is_named_for(state, kind)
        if verbs and not (kind == "power" and is_named_for):
            verb = verbs[shown == STATE_OFF]
            if is_named_for:
                verb = verb.replace("detects", "detected")
            what = ha_words.device_class(self._hass, kind) or _spaced(kind)
            return _Clause(verb, {"what": what})
        as_binary = State(
            f"{Platform.BINARY_SENSOR}.{state.object_id}"
            if in_catalogue
            else state.entity_id,
            shown,
            {} if verbs else {ATTR_DEVICE_CLASS: kind},
        )
        word = self._state_word(as_binary)
        return _Clause("state" if kind in _ACTIVITIES else "is", {"state": word})

    def _state_word(self, state: State) -> str:
        if state.state in (STATE_UNAVAILABLE, STATE_UNKNOWN):
            return say(f"state.{state.state}")
        return ha_words.state(self._hass, state) or _spoken(state.state)


def _time_of_day(instant: float) -> str:
    return spoken_time(instant, time.time(), dt_util.get_default_time_zone())


def _amount(hass: HomeAssistant, state: State) -> str:
    digits = async_rounded_state(hass, state.entity_id, state)
    amount = _spoken(digits) if digits == state.state else number(digits)
    unit = state.attributes.get(ATTR_UNIT_OF_MEASUREMENT)
    return joined("" if unit == PERCENTAGE else " ", (amount, unit))


def _spoken(value: object) -> str:
    if ":" in str(value) and (instant := as_instant(value)) is not None:
        return _time_of_day(instant)
    if (size := as_number(value)) is None:
        return _spaced(value)
    return number(f"{size:.2g}" if abs(size) < 0.1 else f"{round(size, 2):.15g}")


def _spaced(value: object) -> str:
    return verbatim(str(value)).replace("_", " ")
