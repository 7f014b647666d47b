"""An entry of `alerts:`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Final

from homeassistant.const import STATE_OFF, STATE_ON, Platform
from homeassistant.core import (
    HomeAssistant,
    split_entity_id,
    valid_domain,
    valid_entity_id,
)
from homeassistant.helpers.template import Template
import probatio

from ..engine import (
    MINUTE,
    MISSING,
    Actor,
    ActorKind,
    OneOf,
    Patience,
    Priority,
    Request,
    Threshold,
    comparable,
)
from ..schema import values
from ..schema.mapping import Validator, read, under
from ..schema.request import FIELDS
from ..schema.times import positive_duration
from .conditions import async_read_conditions
from .names import Names

CRITICAL_REPEAT: Final = (10 * MINUTE,)

_SELECTORS: Final = ("domain", "device_class", "at")
_LIMITS: Final = ("above", "below", "clear_above", "clear_below")
_PASSED_ON: Final = ("type", "priority", "to", "via", "ack", "data", "image", "url")
_ON_OFF: Final = frozenset({STATE_ON, STATE_OFF})
# Domains that are never "on", each with a state that was probably meant.
_NEVER_ON: Final = {
    Platform.ALARM_CONTROL_PANEL.value: "triggered",
    Platform.COVER.value: "open",
    Platform.DEVICE_TRACKER.value: "not_home",
    Platform.LOCK.value: "unlocked",
    Platform.VALVE.value: "open",
    "person": "not_home",
}


@dataclass(frozen=True, slots=True, kw_only=True)
class AlertSettings:
    """What to watch, when it is a problem, and what to say."""

    name: str
    entity_ids: tuple[str, ...]
    domains: tuple[str, ...]
    device_classes: tuple[str, ...]
    at: tuple[str, ...] | None
    exclude: tuple[str, ...]
    test: OneOf | Threshold | Template
    attribute: str | None
    conditions: tuple[Any, ...]
    patience: Patience
    # All but the source and the words.
    request: Request
    title: Template | None
    message: Template | None
    done_message: Template | None
    all_clear: bool

    def places(self) -> Iterable[str]:
        """Return every place that is named, as it is written."""
        return (*self.entity_ids, *(self.at or ()), *self.exclude)

    def suits(self, domain: str) -> bool:
        """Return whether an entity of a domain is meant.

        Domains share device classes: `moisture` is a leak sensor, and a plant's too.
        """
        if self.domains:
            return domain in self.domains
        if self.attribute or not self.device_classes or isinstance(self.test, Template):
            return True
        if isinstance(self.test, Threshold):
            return domain != Platform.BINARY_SENSOR
        return not self.test.states <= _ON_OFF or not (
            domain in _NEVER_ON or domain in (Platform.SENSOR, Platform.NUMBER)
        )


def _entity_id(value: Any) -> str:
    if not valid_entity_id(entity_id := values.text(value).casefold()):
        raise probatio.Invalid("must be an entity id, as in binary_sensor.back_door")
    return entity_id


def _slug(value: Any) -> str:
    if not valid_domain(word := values.text(value).casefold().replace(" ", "_")):
        raise probatio.Invalid("must be one word, as in binary_sensor or garage_door")
    return word


def _listed(validator: Validator) -> Validator:
    """Return a validator of one word, several with commas, or a list."""
    return lambda value: values.at_least_one(validator)(values.words(value))


def _state(value: Any) -> str:
    return comparable(values.text(value))


def _is_false(value: Any) -> bool:
    return str(value).strip().casefold() == "false"


def _repeat(value: Any) -> tuple[float, ...]:
    return () if _is_false(value) else values.one_or_many(positive_duration)(value)


def _done_message(value: Any) -> Template | bool:
    if isinstance(value, bool):
        return value
    return False if _is_false(value) else values.template(value)


_KEYS: Final[Mapping[str, Validator]] = {
    "entity_id": _listed(_entity_id),
    "domain": _listed(_slug),
    "device_class": _listed(_slug),
    "at": values.nodes,
    "exclude": values.nodes,
    "state": values.at_least_one(_state),
    **dict.fromkeys(_LIMITS, values.number),
    "attribute": values.text,
    "template": values.template,
    "for": values.duration,
    "clear_for": values.duration,
    "condition": lambda raw: raw,
    "repeat": _repeat,
    "title": values.template,
    "message": values.template,
    "done_message": _done_message,
    **{key: FIELDS[key] for key in _PASSED_ON},
}


async def async_read_alert(
    hass: HomeAssistant, key: str, raw: Any, names: Names
) -> AlertSettings:
    """Return an alert, or raise probatio.Invalid."""
    given = read(raw, {**_KEYS, "to": names.to, "via": names.via})
    _check_selection(given)
    test = _read_test(given)
    conditions = []
    if "condition" in given:
        with under("condition"):
            conditions = await async_read_conditions(hass, given["condition"])
    fields = {each: given[each] for each in _PASSED_ON if given.get(each) is not None}
    fields.setdefault("type", key)
    critical = fields.get("priority") is Priority.CRITICAL
    done_message = given.get("done_message")
    return AlertSettings(
        name=key,
        entity_ids=given.get("entity_id", ()),
        domains=given.get("domain", ()),
        device_classes=given.get("device_class", ()),
        at=given.get("at"),
        exclude=given.get("exclude", ()),
        test=test,
        attribute=given.get("attribute"),
        conditions=tuple(conditions),
        patience=Patience(given.get("for", 0), given.get("clear_for", 0)),
        request=Request(
            **fields,
            repeat=given.get("repeat", CRITICAL_REPEAT if critical else ()),
            incident=True,
            raised_by=Actor(ActorKind.ALERT, key, key),
        ),
        title=given.get("title"),
        message=given.get("message"),
        done_message=done_message if isinstance(done_message, Template) else None,
        all_clear=done_message is not False,
    )


def _check_selection(given: Mapping[str, Any]) -> None:
    if "entity_id" in given:
        _refuse_beside(given, "entity_id", (*_SELECTORS, "exclude"))
    elif given.get("at") == ():
        raise probatio.Invalid("is an empty list; fill it or leave it out", ["at"])
    elif not any(key in given for key in _SELECTORS):
        raise probatio.Invalid(
            "says nothing to watch; give entity_id, device_class, domain or at"
        )


def _read_test(given: Mapping[str, Any]) -> OneOf | Threshold | Template:
    if "template" in given:
        _refuse_beside(given, "template", ("state", "attribute", *_LIMITS))
        template: Template = given["template"]
        if template.is_static:
            raise probatio.Invalid(
                "never changes; write it as \"{{ state == 'on' }}\"", ["template"]
            )
        return template
    if limits := {key: given[key] for key in _LIMITS if key in given}:
        _refuse_beside(given, next(iter(limits)), ("state",))
        return _check_limits(Threshold(**limits))
    states = frozenset(given.get("state", (STATE_ON,)))
    if "attribute" not in given and states - MISSING and states - MISSING <= _ON_OFF:
        named = [split_entity_id(each)[0] for each in given.get("entity_id", ())]
        for domain in (*named, *given.get("domain", ())):
            if meant := _NEVER_ON.get(domain):
                raise probatio.Invalid(
                    f"{domain} entities are never on or off; write state: {meant}",
                    ["state"],
                )
    return OneOf(states)


def _check_limits(limits: Threshold) -> Threshold:
    above, below = limits.above, limits.below
    if above is not None and below is not None and above >= below:
        raise probatio.Invalid(
            f"no value is both above {above:g} and below {below:g}; "
            "for too high or too low, write two alerts"
        )
    if limits.clear_above is not None:
        if below is None:
            raise probatio.Invalid("goes with below", ["clear_above"])
        if limits.clear_above < below:
            raise probatio.Invalid(
                f"must be at least {below:g}, or it would clear while still a problem",
                ["clear_above"],
            )
    if limits.clear_below is not None:
        if above is None:
            raise probatio.Invalid("goes with above", ["clear_below"])
        if limits.clear_below > above:
            raise probatio.Invalid(
                f"must be at most {above:g}, or it would clear while still a problem",
                ["clear_below"],
            )
    return limits


def _refuse_beside(given: Mapping[str, Any], key: str, others: Iterable[str]) -> None:
    for other in others:
        if other in given:
            raise probatio.Invalid(f"cannot be used with {key}; leave one out", [other])
