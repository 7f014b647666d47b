"""Reads and validates an entry of `rules:` or `templates:`."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any, Final

from homeassistant.core import HomeAssistant
import probatio

from ..engine import NOBODY_LEFT, Digest, Grouping, Rule, Step
from ..phrases import say
from ..schema import values
from ..schema.mapping import (
    Key,
    Validator,
    lower_keys,
    read,
    refuse_blank_to,
    respelled,
    under,
    without_blanks,
)
from ..schema.times import positive_duration, weekly
from .conditions import async_read_conditions
from .references import Names
from .throttle import read_throttle

_MATCH: Final = {
    "type": lambda value: values.at_least_one(values.text)(values.words(value)),
    "at": lambda value: values.at_least_one(values.text)(values.nodes(value)),
    "priority": values.at_least_one(values.priority),
    "condition": lambda value: value,
}
_SCHEDULES: Final = {
    "daily": lambda value: {"at": values.time_of_day(value)},
    "weekly": lambda value: dict(zip(("weekday", "at"), weekly(value), strict=True)),
    "every": lambda value: {"every": positive_duration(value)},
}
_DIGEST: Final = {
    **_SCHEDULES,
    "min_items": values.integer(1),
    "max_wait": positive_duration,
}


@dataclass(frozen=True, slots=True, kw_only=True)
class TemplateSettings:
    """The sources of one entry of `templates:`."""

    title: str | None = None
    message: str | None = None
    html: str | None = None


async def async_read_rule(
    hass: HomeAssistant, key: str, raw: Any, names: Names
) -> tuple[Rule, Sequence[Any]]:
    """Validate a rule, and return it with its conditions."""
    refuse_blank_to(raw)
    given = read(raw, _keys(names))
    match = given.pop("match", {})
    with under("match", "condition"):
        conditions = await async_read_conditions(hass, match.get("condition"))
    rule = Rule(
        name=key,
        types=match.get("type"),
        at=match.get("at"),
        priorities=frozenset(match["priority"]) if "priority" in match else None,
        has_condition=bool(conditions),
        **given,
    )
    return rule, conditions


async def async_salvage_rule(
    hass: HomeAssistant, key: str, raw: Any, names: Names
) -> tuple[Rule, Sequence[Any]]:
    """Salvage an invalid rule, so that it still matches what it was meant to.

    Dropping the rule could send its private notifications to the default audience. It
    is kept with an empty audience, except that it keeps its own if the condition is
    what is invalid.
    """
    written = dict(lower_keys(raw)) if isinstance(raw, Mapping) else {}
    match = written.get("match")
    match = dict(lower_keys(match)) if isinstance(match, Mapping) else {}
    # The condition is invalid, as when a device in it was deleted. Keep `has_condition`
    # set with no condition, so that the engine treats it as one that cannot be
    # evaluated.
    if match.get("condition") is not None and not await _async_is_valid(hass, match):
        written["match"] = match = match | {"condition": None}
        with suppress(probatio.Invalid):
            rule, _ = await async_read_rule(hass, key, written, names)
            return replace(rule, has_condition=True), ()
    kept = _valid_part(written, _keys(names), ("priority", "enabled"))
    kept["escalate"] = salvage_steps(names, written.get("escalate"))
    valid = _valid_part(match, _MATCH, _MATCH)
    is_mistyped = "match" not in written and bool(written.keys() - _keys(names))
    if (
        is_mistyped
        or valid != match
        or not isinstance(written.get("match") or {}, Mapping)
    ):
        # The salvaged rule matches more than was meant, so drop its `priority`,
        # `enabled` and steps. It could otherwise make everything critical.
        kept = {}
    rule, conditions = await async_read_rule(hass, key, kept | {"match": valid}, names)
    return replace(rule, to=NOBODY_LEFT), conditions


async def _async_is_valid(hass: HomeAssistant, match: Mapping[str, Any]) -> bool:
    with suppress(probatio.Invalid):
        await async_read_conditions(hass, match["condition"])
        return True
    return False


def _valid_part(
    written: Mapping[str, Any], validators: Mapping[str, Validator], keys: Iterable[str]
) -> dict[str, Any]:
    kept = {}
    for each in written.keys() & keys:
        with suppress(probatio.Invalid):
            read({each: written[each]}, validators)
            kept[each] = written[each]
    return kept


def read_template(raw: Any) -> TemplateSettings:
    """Validate a template."""
    parts = read(raw, dict.fromkeys(("title", "message", "html"), values.template))
    if not parts:
        raise probatio.Invalid(say("invalid.empty_template", html=Key("html")))
    return TemplateSettings(**{key: part.template for key, part in parts.items()})


def _keys(names: Names) -> dict[str, Validator]:
    return {
        "match": partial(read, validators=_MATCH),
        "to": names.audience,
        "via": names.via,
        "priority": values.priority,
        "template": names.template,
        "throttle": read_throttle,
        "digest": read_digest,
        "escalate": partial(read_steps, names),
        "group": read_group,
        "enabled": values.boolean,
    }


def read_group(raw: Any) -> Grouping | None:
    """Validate `group`: true, false, or what to group by and how long to wait."""
    if not isinstance(raw, Mapping):
        return Grouping() if values.boolean(raw) else None
    keys = {"by": values.one_of("area", "floor", "device"), "wait": values.duration}
    return Grouping(**read(raw, keys))


def read_digest(raw: Any) -> Digest:
    """Validate `digest`."""
    given = read(raw, _DIGEST)
    schedules = [given.pop(key) for key in _SCHEDULES if key in given]
    if len(schedules) != 1:
        raise probatio.Invalid(
            say(
                "invalid.schedule",
                daily=Key("daily"),
                weekly=Key("weekly"),
                every=Key("every"),
            )
        )
    return Digest(**schedules[0], **given)


def _step_keys(names: Names) -> dict[str, Validator]:
    return {
        "after": values.duration,
        "to": names.audience,
        "via": names.via,
        "priority": values.priority,
        "message": lambda raw: values.template(raw).template,
    }


def salvage_steps(names: Names, raw: Any) -> list[dict[str, Any]]:
    """Return the valid keys of each step. One with no valid time follows the step before."""
    keys, steps, after = _step_keys(names), [], 0.0
    for step in without_blanks(raw):
        if isinstance(step, Mapping):
            kept = _valid_part(
                respelled({str(k).casefold(): v for k, v in step.items()}, keys),
                keys,
                keys,
            )
            after = max(after, read(kept, keys).get("after", 0))
            steps.append(kept | {"after": {"seconds": after}})
    return steps


def read_steps(names: Names, raw: Any) -> tuple[Step, ...]:
    """Validate `escalate`."""
    keys = _step_keys(names)
    steps = values.one_or_many(lambda step: Step(**read(step, keys, ["after"])))(raw)
    for index, (earlier, later) in enumerate(pairwise(steps), 1):
        if later.after < earlier.after:
            raise probatio.Invalid(
                say("invalid.step_order"),
                path=[index, "after"],
            )
    return steps
