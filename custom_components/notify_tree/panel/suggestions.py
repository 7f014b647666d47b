"""For admins: the presets that suit the home, and turning a suggestion into an alert."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain, count
from types import MappingProxyType
from typing import Any, Final

from homeassistant.config_entries import ConfigSubentry
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
import probatio

from ..alerts.dry_run import async_would_watch
from ..alerts.entity_kinds import kind_of
from ..config.alert_criteria import Criterion
from ..config.alerts import AlertSettings, async_read_alert
from ..config.presets import PRESETS
from ..const import SUBENTRY_KEY
from ..engine import (
    FIRST_ROUND,
    Audience,
    DeliveryState,
    FixedAudience,
    Person,
    Preview,
    Priority,
)
from ..language import home_language
from ..phrases import say
from ..problem_states import OneOf
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.caller import Caller
from .alerts import SUBENTRY_TYPE
from .commands import Command, Fields

# The presets that find their own entities, each with the name of its alert.
_NAMES: Final = {
    "leak": say("suggestion.leak"),
    "smoke": say("suggestion.smoke"),
    "burglar": say("suggestion.burglar"),
    "power": say("suggestion.power"),
    "door": say("suggestion.door"),
    "battery": say("suggestion.battery"),
    "offline": say("suggestion.offline"),
}
_ESCALATING: Final = ("leak", "smoke", "burglar")
_STEP_AFTER: Final = "2m"


async def _suggestions(runtime: Runtime, caller: Caller, _fields: Fields) -> Record:
    hass, coordinator = runtime.hass, runtime.coordinator
    names = coordinator.settings.names.as_of_now(coordinator.directory.roster)
    drafts = [
        await async_read_alert(hass, preset, _draft(hass, preset, caller.person), names)
        for preset in _NAMES
        if not _is_used(runtime, preset)
    ]
    watched = await async_would_watch(hass, coordinator.directory.tree, drafts)
    return {
        "suggestions": [
            _suggestion(runtime, draft, watched[draft.name])
            for draft in drafts
            if set(watched[draft.name]) - _covered(runtime, draft)
        ]
    }


async def _turn_on(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    # No await from the check to the subentry, so two taps make one alert.
    if _is_used(runtime, preset := fields["preset"]):
        return
    data = _draft(runtime.hass, preset, caller.person)
    runtime.hass.config_entries.async_add_subentry(
        runtime.entry,
        ConfigSubentry(
            data=MappingProxyType({SUBENTRY_KEY: _free_key(runtime, preset), **data}),
            subentry_type=SUBENTRY_TYPE,
            title=data["name"],
            unique_id=None,
        ),
    )


def _draft(hass: HomeAssistant, preset: str, admin: Person | None) -> dict[str, Any]:
    """Return a suggested alert's configuration.

    A leak goes to this admin first, then everyone.
    """
    name = home_language(hass).translate(_NAMES[preset])
    draft: dict[str, Any] = {"preset": preset, "name": name}
    if preset in _ESCALATING:
        draft["escalate"] = [
            {"after": _STEP_AFTER, "to": [FixedAudience.EVERYONE.value]}
        ]
    if preset == "leak" and admin and admin.apps:
        draft["to"] = [admin.key]
    return draft


def _is_used(runtime: Runtime, preset: str) -> bool:
    """Return whether an alert has a preset, even an alert that is not yet running."""
    running = runtime.coordinator.settings.alerts.values()
    stored = runtime.entry.get_subentries_of_type(SUBENTRY_TYPE)
    return any(alert.preset is PRESETS[preset] for alert in running) or any(
        subentry.data.get("preset") == preset for subentry in stored
    )


def _free_key(runtime: Runtime, preset: str) -> str:
    taken = runtime.coordinator.settings.names.alerts
    keys = chain([preset], (f"{preset}_{number}" for number in count(2)))
    return next(key for key in keys if key not in taken)


def _covered(runtime: Runtime, draft: AlertSettings) -> set[str]:
    """Return the entities that existing alerts already watch with a similar test."""
    return {
        entity_id
        for key, alert in runtime.coordinator.settings.alerts.items()
        if _is_alike(alert.test, draft.test)
        for entity_id in runtime.alerts.coverage(key).watched
    }


def _is_alike(test: Criterion, other: Criterion) -> bool:
    if isinstance(test, OneOf) and isinstance(other, OneOf):
        return not test.states.isdisjoint(other.states)
    return type(test) is type(other)


def _suggestion(
    runtime: Runtime, draft: AlertSettings, entity_ids: list[str]
) -> Record:
    registry, states = er.async_get(runtime.hass), runtime.hass.states
    entries = {entity_id: registry.async_get(entity_id) for entity_id in entity_ids}
    if draft.preset and draft.preset.once_a_device:
        devices = {(entry and entry.device_id) or id_ for id_, entry in entries.items()}
        found = Counter({draft.name: len(devices)})
    else:
        found = Counter(
            (state and kind_of(runtime.hass, draft, state)) or draft.name
            for state in map(states.get, entries)
        )
    own_audience = (draft.rule and draft.rule.to) or Audience()
    return {
        "preset": draft.name,
        "name": draft.label,
        "found": dict(found),
        "first": _told_first(runtime, draft, own_audience),
        "steps": [
            _told(runtime, [_preview(runtime, draft, to)], [to]) | {"after": step.after}
            for step in (draft.rule.escalate if draft.rule else ())
            for to in (step.to or own_audience,)
        ],
    }


def _preview(runtime: Runtime, draft: AlertSettings, to: Audience) -> Preview:
    return runtime.coordinator.async_explain(replace(draft.request, to=to.names))


def _told_first(
    runtime: Runtime, draft: AlertSettings, own_audience: Audience
) -> Record:
    """Return who gets a suggested alert's first message, from its own `to` and the rules."""
    coordinator = runtime.coordinator
    by_rules = coordinator.async_explain(draft.request)
    rules = coordinator.directory.roster.rules
    audiences = [to for name in by_rules.rules if (to := rules[name].to)]
    is_alarm = draft.request.priority is Priority.CRITICAL
    if draft.rule and draft.rule.is_exclusive and not is_alarm:
        audiences = []
    previews = [by_rules] if audiences else []
    if (draft.rule and draft.rule.to) or not audiences:
        audiences.append(own_audience)
        previews.append(_preview(runtime, draft, own_audience))
    return _told(runtime, previews, audiences)


def _told(
    runtime: Runtime, previews: Sequence[Preview], audiences: Sequence[Audience]
) -> Record:
    """Return whom the engine would reach, and whom it has no way to reach."""
    people = runtime.coordinator.directory.roster.people
    reached: dict[str, bool] = {}
    for delivery in (row.delivery for each in previews for row in each.deliveries):
        person = people.get(delivery.person or "")
        is_sent = delivery.state is not DeliveryState.SKIPPED
        name = person.name if person else delivery.channel
        if name and delivery.round == FIRST_ROUND and (person or is_sent):
            reached[name] = is_sent or reached.get(name, False)
    return {
        "reached": sorted(name for name in reached if reached[name]),
        "unreached": sorted(name for name in reached if not reached[name]),
        "by_place": any(FixedAudience.SCOPE in each.names for each in audiences),
    }


ADMIN_COMMANDS: Final = {
    "suggestions": Command(_suggestions),
    "turn_on": Command(_turn_on, {probatio.Required("preset"): probatio.In(_NAMES)}),
}
