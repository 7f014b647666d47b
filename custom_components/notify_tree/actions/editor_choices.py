"""Fills the action editor's dropdowns with this home's people, channels and places."""

from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

from homeassistant.const import ATTR_DOMAIN, ATTR_SERVICE, EVENT_SERVICE_REGISTERED
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.service import async_set_service_schema
from homeassistant.loader import async_get_integration
from homeassistant.util.yaml import load_yaml_dict

from ..const import DOMAIN
from ..coordinator import Coordinator
from ..engine import Roster
from ..home import picker_choices
from ..home.directory import SIGNAL_HOME
from ..language import SIGNAL_HOME_LANGUAGE, home_language


async def async_follow_home(
    hass: HomeAssistant, coordinator: Coordinator
) -> CALLBACK_TYPE:
    """Keep the lists in the actions' descriptions up to date, until stopped."""
    integration = await async_get_integration(hass, DOMAIN)
    descriptions = await hass.async_add_executor_job(
        load_yaml_dict, integration.file_path / "services.yaml"
    )
    directory = coordinator.directory
    described: dict[str, picker_choices.Choices] = {}

    @callback
    def describe() -> None:
        nonlocal described
        places = home_language(hass).translate(picker_choices.places(directory.tree))
        offered = _choices_by_field(directory.roster, places)
        if offered == described:
            return
        described = offered
        for name, description in descriptions.items():
            async_set_service_schema(
                hass, DOMAIN, name, _with_choices(description or {}, offered)
            )
        # An open browser fetches the descriptions again only when an action is
        # registered, so fire that event.
        hass.bus.async_fire(
            EVENT_SERVICE_REGISTERED, {ATTR_DOMAIN: DOMAIN, ATTR_SERVICE: "send"}
        )

    describe()
    stops = ExitStack()
    stops.callback(async_dispatcher_connect(hass, SIGNAL_HOME, describe))
    stops.callback(async_dispatcher_connect(hass, SIGNAL_HOME_LANGUAGE, describe))
    return stops.close


def _choices_by_field(
    roster: Roster, places: picker_choices.Choices
) -> dict[str, picker_choices.Choices]:
    """Return the dropdown choices for each field, by the field's key."""
    channels = picker_choices.channels(roster)
    return {
        "to": picker_choices.recipients(roster),
        "cover": picker_choices.people(roster),
        "person": picker_choices.people(roster),
        "via": channels,
        "channel": channels,
        "source": places,
        "at": places,
    }


def _with_choices(
    description: Mapping[str, Any], offered: Mapping[str, picker_choices.Choices]
) -> dict[str, Any]:
    """Return the description of an action or a section, with its lists filled."""
    fields = {}
    for key, field in description.get("fields", {}).items():
        if key in offered:
            select = field["selector"]["select"] | {
                "options": picker_choices.options(offered[key])
            }
            fields[key] = field | {"selector": {"select": select}}
        else:
            fields[key] = _with_choices(field, offered) if "fields" in field else field
    return {**description, "fields": fields}
