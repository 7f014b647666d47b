"""Reads from an alarm panel which sensors set it off, and who disarmed it."""

from typing import Final

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import HomeAssistant, State, valid_entity_id
from homeassistant.helpers import entity_registry as er

from ..engine import DISARM, Answerer, Roster
from ..problem_states import MISSING
from ..schema.values import verbatim

_TRIGGERED: Final = "triggered"
# These may go from `triggered` to `disarmed` by themselves, when the siren times out.
_SELF_DISARMING: Final = frozenset({"alarmo", "manual", "manual_mqtt"})
_MOST_NAMED: Final = 5


def triggered_by(hass: HomeAssistant, panel: State) -> list[str]:
    """Return the names of the sensors that set a panel off, from Alarmo's `open_sensors`."""
    sensors = panel.attributes.get("open_sensors")
    if panel.state != _TRIGGERED or not isinstance(sensors, dict):
        return []
    return [
        verbatim(state.name if (state := hass.states.get(each)) else each)
        for each in map(str, sensors)
        if valid_entity_id(each)
    ][:_MOST_NAMED]


def disarmer(
    hass: HomeAssistant, roster: Roster, before: State | None, after: State
) -> Answerer | None:
    """Return who has just disarmed a panel, or None if it may have disarmed itself."""
    if before is None or before.state == after.state:
        return None
    entry, context = er.async_get(hass).async_get(after.entity_id), after.context
    origin = context.origin_event
    is_by_action = context.id != before.context.id and bool(
        context.user_id
        or context.parent_id
        or (origin and origin.event_type != EVENT_STATE_CHANGED)
    )
    # A manual panel with no unique id is in no registry.
    may_time_out = entry is None or entry.platform in _SELF_DISARMING
    is_unsure = before.state in MISSING or (before.state == _TRIGGERED and may_time_out)
    if is_unsure and not is_by_action:
        return None
    person = roster.person_of_user(context.user_id)
    return Answerer(
        way=DISARM,
        person=person.key if person else None,
        trusted=True,
        name=verbatim(after.attributes.get("changed_by") or after.name),
    )
