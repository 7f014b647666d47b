"""Sensors that fail together, and what then rings."""

from homeassistant.helpers import device_registry as dr, entity_registry as er
import pytest

from lab.push_predicates import is_command, rings

AREAS = ("kitchen", "garage")


class Fleet:
    """Binary sensors, each on a device of its own, which take turns between two areas."""

    def __init__(self, home):
        self.home, self.hass, self.entities = home, home.hass, []

    def add(self, count, device_class="moisture", area=None, device=None):
        hass, added = self.hass, []
        for number in range(len(self.entities), len(self.entities) + count):
            entry = dr.async_get(hass).async_get_or_create(
                config_entry_id="phone-alice",
                identifiers={("test", device or str(number))},
            )
            dr.async_get(hass).async_update_device(
                entry.id, area_id=area or AREAS[number % 2]
            )
            entity = er.async_get(hass).async_get_or_create(
                "binary_sensor",
                "test",
                str(number),
                suggested_object_id=f"s{number}",
                device_id=entry.id,
                original_device_class=device_class,
            )
            attributes = {"device_class": device_class, "friendly_name": f"S{number}"}
            hass.states.async_set(entity.entity_id, "off", attributes)
            added.append(entity.entity_id)
        self.entities += added
        return added

    async def set(self, state, *entities):
        for each in entities or self.entities:
            self.hass.states.async_set(
                each, state, self.hass.states.get(each).attributes
            )
        await self.home.settle()


@pytest.fixture
def fleet(home):
    return Fleet(home)


@pytest.fixture(autouse=True)
def noon(freezer):
    freezer.move_to("2027-01-04 12:00:00+00:00")


def rang(home, phone="bob"):
    """Return the pushes that rang on a phone."""
    return [push for push in home.pushes(phone) if rings(push)]


def titles(home, phone="bob"):
    return [push.get("title") for push in rang(home, phone)]


def updates(home, phone="bob"):
    """Return the pushes that changed a phone's message without a sound."""
    return [
        push for push in home.pushes(phone) if not (rings(push) or is_command(push))
    ]
