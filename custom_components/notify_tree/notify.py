"""Notify entities: one for the home, and one for each person."""

from collections.abc import Mapping
from typing import Any, Final, override

from homeassistant.components.notify import NotifyEntity, NotifyEntityFeature
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .entity import ONLY, EntitySync, EntityValue, NotifyTreeEntity
from .runtime import NotifyTreeConfigEntry, Runtime
from .sources.caller import refusals_explained

PARALLEL_UPDATES: Final = 0


async def async_setup_entry(
    hass: HomeAssistant,
    entry: NotifyTreeConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Set up the notify entities."""
    kinds = (HomeNotifier, PersonNotifier)
    await EntitySync(entry, async_add_entities, kinds).async_start()


class Notifier(NotifyTreeEntity[None], NotifyEntity):
    """A notify entity that raises a notification with the whole home as its source."""

    _attr_supported_features = NotifyEntityFeature.TITLE

    @override
    async def async_send_message(self, message: str, title: str | None = None) -> None:
        fields: dict[str, Any] = {"message": message, "title": title}
        if self.key != ONLY:
            fields["to"] = self.key
        caller = await self.async_get_caller()
        with refusals_explained():
            caller.raise_(fields)
        await self.runtime.coordinator.async_flush()


class HomeNotifier(Notifier):
    """Names no recipient, so that the tree and the rules decide who is told."""

    kind = "home"
    _attr_name = None

    @classmethod
    @override
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[None]]:
        return {ONLY: EntityValue(value=None)}


class PersonNotifier(Notifier):
    """Tells one person."""

    kind = "person"
    sections = ("people", "contacts")

    @classmethod
    @override
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[None]]:
        people = runtime.coordinator.directory.roster.people
        return {
            key: EntityValue(value=None, name=each.name) for key, each in people.items()
        }
