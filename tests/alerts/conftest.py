"""Sensors for alerts to watch."""

from homeassistant.helpers import device_registry as dr, entity_registry as er
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.notify_tree.const import DOMAIN


class Sensors:
    """Entities whose attributes stay as they were added, as real ones do."""

    def __init__(self, home):
        self._home = home
        self._hass = home.hass
        self.registry = er.async_get(home.hass)

    async def add(
        self,
        entity_id,
        state="off",
        device_class=None,
        area=None,
        name=None,
        entry=None,
        **attributes,
    ):
        """`entry` has more for the registry, such as `platform` or `device_id`."""
        domain, _, object_id = entity_id.partition(".")
        self.registry.async_get_or_create(
            domain,
            suggested_object_id=object_id,
            original_device_class=device_class,
            **{"platform": "test", "unique_id": object_id} | (entry or {}),
        )
        self.registry.async_update_entity(entity_id, area_id=area)
        shown = {"device_class": device_class, "friendly_name": name} | attributes
        await self.set(entity_id, state, **{k: v for k, v in shown.items() if v})

    def device(self, name, area=None):
        """Add a device, and return the `entry` of its entities."""
        owner = MockConfigEntry(domain="test")
        owner.add_to_hass(self._hass)
        devices = dr.async_get(self._hass)
        device = devices.async_get_or_create(
            config_entry_id=owner.entry_id, identifiers={("test", name)}, name=name
        )
        devices.async_update_device(device.id, area_id=area)
        return {"device_id": device.id, "config_entry": owner}

    async def delete(self, entity_id):
        self.registry.async_remove(entity_id)
        self._hass.states.async_remove(entity_id)
        await self._home.settle()

    async def set(self, entity_id, *states, **attributes):
        """Go through some states."""
        for state in states:
            before = self._hass.states.get(entity_id)
            kept = before.attributes if before else {}
            self._hass.states.async_set(entity_id, state, {**kept, **attributes})
            await self._home.settle()

    async def rename(self, old, new):
        state = self._hass.states.get(old)
        self.registry.async_update_entity(old, new_entity_id=new)
        self._hass.states.async_remove(old)
        await self.set(new, state.state, **state.attributes)

    def own(self, domain):
        """Return Notify Tree's own entities of a domain."""
        entries = self.registry.entities.values()
        return [
            e.entity_id for e in entries if (e.platform, e.domain) == (DOMAIN, domain)
        ]


@pytest.fixture
def sensors(freezer, home):
    freezer.move_to("2027-01-12 12:00:00+00:00")
    return Sensors(home)


@pytest.fixture
def incidents(home):
    """Return the entities for which an alert has an incident."""

    def find(name):
        return home.runtime.alerts.incidents(name)

    return find


@pytest.fixture
def notification(home):
    """Return the open notification of an entity, as the engine was given it."""

    def find(entity_id):
        [found] = [
            case.notification
            for case in home.runtime.coordinator.view.watched()
            if case.notification.payload.get("entity_id") == entity_id
        ]
        return found

    return find


@pytest.fixture
def heard(home):
    """Return the messages that Bob's phone got since this was last called."""
    seen = 0

    def take():
        nonlocal seen
        messages = home.messages("bob")[seen:]
        seen += len(messages)
        return messages

    return take
