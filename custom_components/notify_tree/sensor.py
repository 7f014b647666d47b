"""Sensors: the queue, the open incidents and what each person has not read."""

from collections.abc import Mapping
from typing import Final, override

from homeassistant.components.sensor import SensorEntity, SensorStateClass
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .entity import ONLY, EntitySync, EntityValue, NotifyTreeEntity
from .runtime import NotifyTreeConfigEntry, Runtime

PARALLEL_UPDATES: Final = 0


async def async_setup_entry(
    hass: HomeAssistant,
    entry: NotifyTreeConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Set up the sensors."""
    kinds = (Queue, OpenIncidents, Unread)
    await EntitySync(entry, async_add_entities, kinds).async_start()


class Count(NotifyTreeEntity[int], SensorEntity):
    """Shows a reading as a number."""

    _attr_state_class = SensorStateClass.MEASUREMENT

    @property
    @override
    def native_value(self) -> int:
        return self.reading.value


class Queue(Count):
    """The deliveries that wait to be sent. Held deliveries are an attribute."""

    kind = "queue"
    _attr_entity_category = EntityCategory.DIAGNOSTIC

    @classmethod
    @override
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[int]]:
        queue = runtime.history.queue()
        return {
            ONLY: EntityValue(
                value=queue["waiting"], attributes={"held": queue["held"]}
            )
        }


class OpenIncidents(Count):
    """Alerts' unresolved incidents, and other notifications that await an answer."""

    kind = "open_incidents"

    @classmethod
    @override
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[int]]:
        count = len(runtime.coordinator.view.open_incidents())
        return {ONLY: EntityValue(value=count)}


class Unread(Count):
    """The entries in a person's inbox that they have not read."""

    kind = "unread"
    sections = ("people", "contacts")

    @property
    @override
    def entity_registry_enabled_default(self) -> bool:
        # A contact has no way to read anything, so their count only grows.
        people = self.runtime.coordinator.directory.roster.people
        return self.key in people and people[self.key].entity_id is not None

    @classmethod
    @override
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[int]]:
        try:
            counts = await runtime.history.async_unread()
        except HomeAssistantError:  # The database reports its own errors.
            counts = {}
        return {
            key: EntityValue(
                value=counts.get(key, 0), name=person.name, available=key in counts
            )
            for key, person in runtime.coordinator.directory.roster.people.items()
        }
