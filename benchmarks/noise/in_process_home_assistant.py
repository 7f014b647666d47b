"""A real Home Assistant core in this process, with the home's devices and phones."""

from pathlib import Path
from typing import Any

from homeassistant import bootstrap, config, config_entries, loader
from homeassistant.auth.const import GROUP_ID_ADMIN
from homeassistant.components.person import async_create_person
from homeassistant.core import HomeAssistant
from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
)
from homeassistant.setup import async_setup_component

from lab.house import FLOORS

from .home import PEOPLE, SENSORS


async def async_load(folder: Path) -> tuple[HomeAssistant, dict[str, Any]]:
    """Load Home Assistant from a config folder, and return it with its configuration."""
    hass = HomeAssistant(str(folder))
    hass.config.skip_pip = True
    loader.async_setup(hass)
    configuration = await config.async_hass_config_yaml(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, configuration)
    await loader.async_get_custom_components(hass)
    await bootstrap.async_load_base_functionality(hass)
    await async_set_up(hass, configuration, "homeassistant")
    await async_process_ha_core_config(hass, configuration["homeassistant"])
    await async_set_up(hass, configuration, "network", "mobile_app")
    return hass, configuration


async def async_set_up(
    hass: HomeAssistant, configuration: dict[str, Any], *domains: str
) -> None:
    """Set up integrations, or raise."""
    for domain in domains:
        if not await async_setup_component(hass, domain, configuration):
            raise RuntimeError(f"Home Assistant could not set up {domain}")


async def async_furnish(hass: HomeAssistant, push_url: str) -> None:
    """Add the floors, areas, people, phones and devices.

    Each push token is a person's name.
    """
    areas = {}
    for name, rooms in FLOORS.items():
        floor = fr.async_get(hass).async_create(name)
        for room in rooms:
            areas[room] = ar.async_get(hass).async_create(room, floor_id=floor.floor_id)
    for person, iphone in PEOPLE.items():
        app_data = {"push_url": push_url, "push_token": person}
        entry = await _async_register(hass, person, app_data, iphone=iphone)
        await async_create_person(hass, person.title(), user_id=entry.data["user_id"])
    # A device needs a config entry, and a registration is the simplest to come by.
    hub = await _async_register(hass, "hub", {}, iphone=False)
    devices = dr.async_get(hass)
    for sensor in SENSORS:
        device = devices.async_get_or_create(
            config_entry_id=hub.entry_id,
            identifiers={(sensor.bridge, sensor.entity_id)},
            name=sensor.name,
        )
        devices.async_update_device(device.id, area_id=areas[sensor.area].id)
        domain, _, object_id = sensor.entity_id.partition(".")
        er.async_get(hass).async_get_or_create(
            domain,
            sensor.bridge,
            object_id,
            suggested_object_id=object_id,
            device_id=device.id,
            original_device_class=sensor.device_class,
            original_name=sensor.name,
        )


async def _async_register(
    hass: HomeAssistant, name: str, app_data: dict[str, str], *, iphone: bool
) -> config_entries.ConfigEntry:
    """Register a companion app for a new user."""
    user = await hass.auth.async_create_user(name, group_ids=[GROUP_ID_ADMIN])
    registration = {
        "app_data": app_data,
        "app_id": "io.robbie.HomeAssistant"
        if iphone
        else "io.homeassistant.companion.android",
        "app_name": "Home Assistant",
        "app_version": "2026.10",
        "device_id": name,
        "device_name": name,
        "manufacturer": "Apple" if iphone else "Google",
        "model": "Phone",
        "os_name": "iOS" if iphone else "Android",
        "os_version": "26",
        "supports_encryption": False,
        "user_id": user.id,
        "webhook_id": f"webhook-{name}",
    }
    step = await hass.config_entries.flow.async_init(
        "mobile_app", context={"source": "registration"}, data=registration
    )
    return step["result"]
