"""Panel commands that count the pushes which bypass us, and turn adoption on or off."""

from typing import Final

from homeassistant.exceptions import ServiceValidationError
import probatio

from ..const import DOMAIN
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.caller import Caller
from .commands import Command, Fields

_OPTION: Final = "adopt_phones"


async def _adoption(runtime: Runtime, _caller: Caller, _fields: Fields) -> Record:
    counts = runtime.adoption.bypasses.last_week()
    return {
        "on": runtime.adoption.is_on,
        "in_yaml": _OPTION in runtime.coordinator.settings.in_yaml,
        "total": sum(counts.values()),
        "senders": [
            {"entity_id": entity_id, "name": _name(runtime, entity_id), "count": count}
            for entity_id, count in counts.items()
        ],
    }


async def _set_adoption(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    if _OPTION in runtime.coordinator.settings.in_yaml:
        raise ServiceValidationError(
            translation_domain=DOMAIN, translation_key="adoption_in_yaml"
        )
    options = {**runtime.entry.options, _OPTION: fields["on"]}
    runtime.hass.config_entries.async_update_entry(runtime.entry, options=options)
    # The entry's update listener does this too, but the response must show the new
    # state.
    await runtime.async_follow_subentries()
    return await _adoption(runtime, caller, fields)


def _name(runtime: Runtime, entity_id: str | None) -> str | None:
    state = runtime.hass.states.get(entity_id) if entity_id else None
    return state.name if state else entity_id


ADMIN_COMMANDS: Final = {
    "adoption": Command(_adoption),
    "set_adoption": Command(_set_adoption, {probatio.Required("on"): bool}),
}
