"""Reads and validates an entry of `alerts:`."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from difflib import get_close_matches
from functools import partial
from typing import Any, Final

from homeassistant.const import STATE_UNAVAILABLE, Platform
from homeassistant.core import HomeAssistant, valid_domain, valid_entity_id
from homeassistant.helpers.template import Template, is_template_string
import probatio

from ..catalogue import Nature
from ..channels.phone_push import CLEAR
from ..engine import (
    ADMINS,
    Actor,
    ActorKind,
    AlertOptions,
    Audience,
    Choice,
    Priority,
    Request,
    Rule,
    matching_glob,
)
from ..language import home_language
from ..phrases import say
from ..problem_states import OneOf
from ..schema import values
from ..schema.mapping import (
    Key,
    Validator,
    lower_keys,
    nearest_word,
    read,
    refuse_blank_to,
    respelled,
    under,
)
from ..schema.request import FIELDS
from ..schema.times import positive_duration
from .alert_criteria import (
    CRITERION_KEYS,
    NEVER_ON,
    ON_OFF,
    CheckIn,
    Criterion,
    Limits,
    Outage,
    read_criterion,
    refuse_beside,
)
from .answers import Actions, async_read_answers
from .conditions import async_read_conditions
from .core_alert_hints import refuse_other_integrations_keys
from .presets import PRESETS, Preset
from .references import Names
from .rules import read_digest, read_group, read_steps, salvage_steps

_SELECTORS: Final = ("domain", "device_class", "at")
_KINDS: Final = ("entity_id", "domain", "device_class")
_CUSTOM_TEST_KEYS: Final = ("state", "attribute", "template", "silent_for")
_PASSED_ON: Final = ("type", "priority", "via", "ack")
_RENDERED: Final = ("url", "image", "data")
_TEXTS: Final = ("title", "message", "reminder_message", "done_message")
# The keys that `async_salvage_alert` may not drop, because the alert would then watch
# or test something else.
_INDISPENSABLE: Final = ("preset", "entity_id", *_SELECTORS, *CRITERION_KEYS)
_ACKNOWLEDGED: Final = "acknowledged"
_CHECK_IN_ANSWERS: Final = (
    Choice("fine", say("check_in.fine")),
    Choice("help", say("check_in.help"), escalate=True),
)


@dataclass(frozen=True, slots=True, kw_only=True)
class AlertSettings:
    """What to watch, when it is a problem, and what to say."""

    # The alert's key under `alerts:`.
    name: str
    # What is written under `name`, or else the key.
    label: str
    preset: Preset | None
    entity_ids: tuple[str, ...]
    # Entities that are watched in addition to those that the other keys select.
    include: tuple[str, ...]
    # `natures` are the kinds of catalogue entity that the alert selects. `reads` are
    # the kinds that it judges by their catalogue row, in place of `test`.
    natures: frozenset[Nature]
    reads: frozenset[Nature]
    domains: tuple[str, ...]
    device_classes: tuple[str, ...]
    at: tuple[str, ...] | None
    exclude: tuple[str, ...]
    test: Criterion
    attribute: str | None
    conditions: tuple[Any, ...]
    # `for` and `clear_for`.
    raise_after: float
    clear_after: float
    # The fields that are the same for every incident.
    request: Request
    options: AlertOptions
    # The audience, if it goes on the notification itself. None if the alert has a
    # `rule`, which then holds the audience.
    to: Audience | None
    rule: Rule | None
    answers: Mapping[Choice, Actions]
    texts: Mapping[str, Template]
    # `url`, `image` and `data`, with each string that holds Jinja made a Template.
    extras: Mapping[str, Any]
    all_clear: bool

    @property
    def actor(self) -> Actor:
        """Return the alert as the raiser and resolver of its incidents."""
        return Actor(ActorKind.ALERT, self.name, self.label)

    @property
    def watches_power(self) -> bool:
        """Return whether its problem is a power cut."""
        return Nature.UPS in self.reads

    @property
    def watches_devices(self) -> bool:
        """Return whether the alert tests whole devices for being offline."""
        return isinstance(self.test, Outage)

    @property
    def tells_of_outages(self) -> bool:
        """Return whether the alert fires when an entity is unavailable."""
        return self.watches_devices or (
            isinstance(self.test, OneOf) and STATE_UNAVAILABLE in self.test.states
        )

    def places(self) -> Iterable[str]:
        """Return every place that is named, as it is written."""
        limits = self.test.entity_ids if isinstance(self.test, Limits) else ()
        return (
            *self.entity_ids,
            *self.include,
            *(self.at or ()),
            *self.exclude,
            *limits,
        )

    @property
    def chooses_by_kind(self) -> bool:
        """Return whether the alert selects by domain, class or place, or watches devices."""
        is_bare_place = self.at and not (self.preset and self.preset.natures)
        return bool(
            self.domains or self.device_classes or self.watches_devices or is_bare_place
        )

    def suits(self, domain: str) -> bool:
        """Return whether the alert is meant for entities of a domain.

        Domains share device classes: a `moisture` binary sensor detects a leak, while a
        `moisture` sensor measures a plant's soil. With no `domain`, the test decides.
        """
        if self.domains:
            return domain in self.domains
        if self.attribute or not self.device_classes:
            return True
        if isinstance(self.test, Limits):
            return domain != Platform.BINARY_SENSOR
        return not (
            isinstance(self.test, OneOf)
            and self.test.states <= ON_OFF
            and (domain in NEVER_ON or domain in (Platform.SENSOR, Platform.NUMBER))
        )


def _entity_id(value: Any) -> str:
    if not valid_entity_id(entity_id := values.text(value).casefold()):
        raise probatio.Invalid(say("invalid.entity_id"))
    return entity_id


def _slug(value: Any) -> str:
    if not valid_domain(word := values.text(value).casefold().replace(" ", "_")):
        raise probatio.Invalid(say("invalid.slug"))
    return word


def _listed(validator: Validator) -> Validator:
    """Return a validator of one word, several with commas, or a list."""
    return lambda value: values.at_least_one(validator)(values.words(value))


def _is_false(value: Any) -> bool:
    return str(value).strip().casefold() == "false"


def _or_false(validator: Validator) -> Validator:
    """Return a validator that also takes `false`, which turns a default off."""
    return lambda value: () if _is_false(value) else validator(value)


def _label(value: Any) -> str:
    if is_template_string(label := values.text(value)):
        raise probatio.Invalid(say("invalid.templated_name", title=Key("title")))
    return label


def _done_message(value: Any) -> Template | bool:
    if isinstance(value, bool):
        return value
    if _is_false(value) or str(value).strip().casefold() == CLEAR:
        return False
    return values.template(value)


def _with_templates(value: Any) -> Any:
    """Return JSON with each string that holds Jinja made a Template."""
    if isinstance(value, dict):
        found = {}
        for key, item in value.items():
            with under(key):
                found[key] = _with_templates(item)
        return found
    if isinstance(value, list):
        return [_with_templates(item) for item in value]
    if isinstance(value, str) and is_template_string(value):
        return values.template(value)
    return value


def _extra(key: str, value: Any) -> Any:
    if key != "data" and is_template_string(values.verbatim(value)):
        return values.template(value)
    return _with_templates(FIELDS[key](value))


def _keys(names: Names) -> dict[str, Validator]:
    return {
        "preset": values.one_of(*PRESETS),
        "name": _label,
        "entity_id": _listed(_entity_id),
        "include": _listed(_entity_id),
        "domain": _listed(_slug),
        "device_class": _listed(_slug),
        "at": values.nodes,
        "exclude": values.nodes,
        **CRITERION_KEYS,
        "condition": lambda raw: raw,
        "for": values.duration,
        "clear_for": values.duration,
        "until": values.one_of("cleared", _ACKNOWLEDGED),
        "recheck": _or_false(positive_duration),
        "repeat": _or_false(values.one_or_many(positive_duration)),
        **dict.fromkeys(_TEXTS, values.template),
        "done_message": _done_message,
        **{key: FIELDS[key] for key in _PASSED_ON},
        **{key: partial(_extra, key) for key in _RENDERED},
        "to": names.audience,
        "via": names.via,
        "answers": lambda raw: raw,
        "escalate": _or_false(partial(read_steps, names)),
        "digest": _or_false(read_digest),
        "group": read_group,
        "suppressed_by": _listed(names.alert),
    }


async def async_read_alert(
    hass: HomeAssistant, key: str, raw: Any, names: Names
) -> AlertSettings:
    """Return an alert, or raise probatio.Invalid."""
    refuse_other_integrations_keys(lower_keys(raw))
    refuse_blank_to(raw)
    written = read(raw, keys := _keys(names))
    preset = PRESETS.get(written.get("preset", ""))
    given = written
    if preset:
        watches = {} if "entity_id" in written else preset.watches
        given = read({**watches, **preset.defaults}, keys) | written
    test = read_criterion(written, preset)
    _check_selection(given, preset)
    if isinstance(test, CheckIn):
        given = _as_check_in(given)
    conditions = []
    if "condition" in given:
        with under("condition"):
            conditions = await async_read_conditions(hass, given["condition"])
    with under("answers"):
        answers = await async_read_answers(
            hass, given.get("answers", []), lenient=names.lenient
        )
    options, rule = _alert_options(key, given, written), _rule(key, given, written)
    options = replace(
        options,
        name=_translatable(hass, written.get("preset"), options.name),
        needs_cover=bool(preset and preset.needs_cover),
    )
    if isinstance(test, CheckIn):
        answers = answers or {each: [] for each in _CHECK_IN_ANSWERS}
        options = replace(options, question=say("check_in.question"))
    natures = preset.natures if preset else frozenset()
    fields = {each: given[each] for each in _PASSED_ON if given.get(each) is not None}
    fields.setdefault("type", key)
    if options.until_acknowledged:
        fields["ack"] = True
    label = given.get("name", key)
    return AlertSettings(
        name=key,
        label=label,
        preset=preset,
        entity_ids=given.get("entity_id", ()),
        include=given.get("include", ()),
        natures=natures if written.keys().isdisjoint(_KINDS) else frozenset(),
        reads=natures if written.keys().isdisjoint(_CUSTOM_TEST_KEYS) else frozenset(),
        domains=given.get("domain", ()),
        device_classes=given.get("device_class", ()),
        at=given.get("at"),
        exclude=given.get("exclude", ()),
        test=test,
        attribute=given.get("attribute"),
        conditions=tuple(conditions),
        raise_after=given.get("for", 0),
        clear_after=given.get("clear_for", 0),
        request=Request(
            **fields,
            answers=tuple(answers),
            repeat=given.get("repeat") or (),
            incident=True,
            raised_by=Actor(ActorKind.ALERT, key, label),
        ),
        options=options,
        to=None if rule else given.get("to"),
        rule=rule,
        answers=answers,
        texts={k: given[k] for k in _TEXTS if isinstance(given.get(k), Template)},
        extras={each: given[each] for each in _RENDERED if given.get(each)},
        all_clear=given.get("done_message") is not False,
    )


async def async_salvage_alert(
    rules: Iterable[Rule], hass: HomeAssistant, key: str, raw: Any, names: Names
) -> AlertSettings:
    """Salvage an invalid alert by mending its typos and dropping its invalid keys, or raise.

    That is done only if the alert is critical, or a rule may make it so: an alarm with a
    part missing is better than none.
    """
    written = respelled(lower_keys(raw), _keys(names))
    for each, words in (("priority", [p.word for p in Priority]), ("preset", PRESETS)):
        if isinstance(written.get(each), str):
            written[each] = nearest_word(written[each], words)
    is_changed = written != lower_keys(raw)
    while True:
        try:
            alert = await async_read_alert(hass, key, written, names)
            break
        except probatio.Invalid as error:
            unknown = (each for each in written if each not in _keys(names))
            wrong = str(error.path[0]) if error.path else next(unknown, "")
            # An unknown key may be a misspelling of the test. It is then safe to drop
            # only if a preset supplies a test.
            meant = get_close_matches(wrong, _keys(names), n=1)
            is_test = meant[0] in _INDISPENSABLE if meant else True
            can_drop = not is_test or ("preset" in written and wrong not in meant)
            if wrong not in written or not can_drop:
                raise
            steps = salvage_steps(names, written[wrong]) if wrong == "escalate" else []
            if steps and steps != written[wrong]:
                written[wrong] = steps
            else:
                del written[wrong]
            is_changed = True
    if not is_changed or alert.request.priority is Priority.CRITICAL:
        return alert
    if not any(
        rule.priority is Priority.CRITICAL
        and matching_glob(rule.types or "*", alert.request.type)
        for rule in rules
    ):
        raise probatio.Invalid(key)
    # The critical rule may not match after all, and the dropped key may have been `to`.
    # So with no `to`, tell only the admins.
    return alert if "to" in written else replace(alert, to=ADMINS)


def _as_check_in(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return a check-in's keys, with every escalation step made critical."""
    for key in ("entity_id", "to"):
        if key not in given:
            raise probatio.Invalid(say("invalid.needed"), [key])
    steps = (
        replace(step, to=step.to or ADMINS, priority=Priority.CRITICAL)
        for step in given["escalate"]
    )
    return {**given, "escalate": tuple(steps), "ack": True}


def _translatable(hass: HomeAssistant, preset: str | None, name: str) -> str:
    """Return a translatable phrase if the name is just the preset's default, or else the name."""
    if preset is None:
        return name
    usual = [say(f"preset.{preset}")]
    if not PRESETS[preset].needs_entities:
        usual.append(say(f"suggestion.{preset}"))
    if name.casefold() == preset.replace("_", " "):
        return usual[0]
    translate = home_language(hass).translate
    return next((each for each in usual if name in (each, translate(each))), name)


def _alert_options(
    key: str, given: Mapping[str, Any], written: Mapping[str, Any]
) -> AlertOptions:
    unanswerable = given.get("ack") is False
    if unanswerable and written.get("until") == _ACKNOWLEDGED:
        raise probatio.Invalid(say("invalid.ack", until=Key("until")), ["ack"])
    heading, until = key.replace("_", " "), given.get("until")
    return AlertOptions(
        name=given.get("name", heading[:1].upper() + heading[1:]),
        group=given.get("group"),
        groups_floods="group" not in given or given["group"] is not None,
        steadies_flapping="clear_for" not in given,
        until_acknowledged=until and until == _ACKNOWLEDGED and not unanswerable,
        recheck=(given["recheck"] or 0) if "recheck" in given else None,
        has_default_repeat=given.get("repeat") is None,
        suppressed_by=given.get("suppressed_by", ()),
    )


def _rule(
    key: str, given: Mapping[str, Any], written: Mapping[str, Any]
) -> Rule | None:
    """Return an alert's own rule, or None if the alert needs no rule."""
    parts = {each: given[each] for each in ("escalate", "digest") if given.get(each)}
    # A `to` on the notification itself would keep other sites from hearing of it. So a
    # preset's default `to` goes in the rule, as does any `to` if there is a rule
    # anyway.
    if "to" in given and (parts or "to" not in written):
        parts |= {"to": given["to"], "is_exclusive": "to" in written}
    return Rule(name=f"alerts.{key}", alert=key, **parts) if parts else None


def _check_selection(given: Mapping[str, Any], preset: Preset | None) -> None:
    if "entity_id" in given:
        refuse_beside(given, "entity_id", (*_SELECTORS, "exclude"))
    elif given.get("at") == ():
        raise probatio.Invalid(say("invalid.empty_list"), ["at"])
    elif preset and preset.needs_entities and "at" not in given:
        raise probatio.Invalid(
            say("invalid.preset_entities"),
            ["entity_id"],
        )
    elif not (preset or any(key in given for key in (*_SELECTORS, "include"))):
        raise probatio.Invalid(say("invalid.nothing_to_watch"))
