"""The base class of all entities, and the code that keeps them in step with the settings."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Final

from homeassistant.config_entries import ConfigEntryState
from homeassistant.core import Context, CoreState, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.debounce import Debouncer
from homeassistant.helpers.device_registry import DeviceEntryType, DeviceInfo
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity import Entity
from homeassistant.helpers.entity_platform import (
    AddConfigEntryEntitiesCallback,
    async_get_current_platform,
)

from .const import DOMAIN, LOGGER, NAME, PANEL_PATH
from .runtime import SIGNAL_CONFIGURED, NotifyTreeConfigEntry, Runtime
from .sources.caller import Caller, async_get_caller

# The key used by a kind of entity that exists only once, such as the queue sensor.
ONLY: Final = ""
# However busy the engine is, states are written no more often than this.
_REFRESH_DELAY: Final = 1.0
_RUNNING: Final = (ConfigEntryState.SETUP_IN_PROGRESS, ConfigEntryState.LOADED)


@dataclass(frozen=True, slots=True, kw_only=True)
class EntityValue[T]:
    """The state that one entity shows.

    Every user can read it, so it must not be private.
    """

    value: T
    # The display name of the channel, person, rule or alert, if it differs from the
    # key.
    name: str | None = None
    available: bool = True
    attributes: Mapping[str, Any] | None = None


class NotifyTreeEntity[T](Entity):
    """Base class for a kind of entity, such as the problem sensor of a channel.

    There is one entity for each subject: a channel, person, rule, alert or site.
    """

    kind: ClassVar[str]
    # The configuration sections in which this kind's subjects are defined.
    sections: ClassVar[tuple[str, ...]] = ()
    # Whether the entity id comes from the subject's key rather than from its name.
    has_id_from_key: ClassVar[bool] = False

    _attr_has_entity_name = True
    _attr_should_poll = False
    _is_added = False

    def __init__(self, runtime: Runtime, key: str, reading: EntityValue[T]) -> None:
        """Create the entity for the subject with this key."""
        self.runtime = runtime
        self.key = key
        self.reading = reading
        self._attr_unique_id = f"{self.kind}:{key}"
        self._attr_translation_key = self.kind
        self._attr_translation_placeholders = {"name": reading.name or key}
        self._attr_device_info = DeviceInfo(
            identifiers={(DOMAIN, runtime.entry.entry_id)},
            name=NAME,
            entry_type=DeviceEntryType.SERVICE,
            configuration_url=f"homeassistant://{PANEL_PATH}",
        )

    @classmethod
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[T]]:
        """Return the current value for every subject of this kind, by key."""
        raise NotImplementedError

    @staticmethod
    def is_about(path: str, key: str) -> bool:
        """Return whether a configuration path, inside one of `sections`, is about a key."""
        return f"{path}.".startswith(f"{key}.")

    @property
    def suggested_object_id(self) -> str | None:
        """Return the object id, with the key in place of the name if the kind asks."""
        name = super().suggested_object_id
        if name is None or not self.has_id_from_key:
            return name
        return self.key.join(name.rsplit(self.reading.name or self.key, 1))

    @property
    def available(self) -> bool:
        """Return whether the entity has a value."""
        return self.reading.available

    @property
    def extra_state_attributes(self) -> Mapping[str, Any] | None:
        """Return the attributes of the current value."""
        return self.reading.attributes

    async def async_added_to_hass(self) -> None:
        """Start writing new values to the state machine."""
        self._is_added = True

    async def async_will_remove_from_hass(self) -> None:
        """Stop writing new values to the state machine."""
        self._is_added = False

    @callback
    def async_take(self, reading: EntityValue[T]) -> None:
        """Update the entity's state, if the value has changed."""
        if reading != self.reading:
            self.reading = reading
            if self._is_added:
                self.async_write_ha_state()

    async def async_get_caller(self) -> Caller:
        """Return who is performing an action on the entity."""
        context = self._context or Context()
        return await async_get_caller(self.hass, self.runtime.coordinator, context)

    async def async_withdraw(self) -> None:
        """Remove the entity, but keep its registry entry with the user's customisations."""
        if self._is_added:
            await self.async_remove()


type EntityKind = type[NotifyTreeEntity[Any]]


class EntitySync:
    """Adds, refreshes and removes one platform's entities."""

    def __init__(
        self,
        entry: NotifyTreeConfigEntry,
        add_entities: AddConfigEntryEntitiesCallback,
        kinds: Sequence[EntityKind],
    ) -> None:
        """Start with no entities. Call this while the platform is being set up."""
        self._entry = entry
        self._runtime = entry.runtime_data
        self._hass = self._runtime.hass
        self._domain = async_get_current_platform().domain
        self._add_entities = add_entities
        self._kinds = kinds
        self._entities: dict[EntityKind, dict[str, NotifyTreeEntity[Any]]] = {
            kind: {} for kind in kinds
        }
        # For each kind, the keys that are in the entity registry but are not currently
        # configured.
        self._orphans: dict[str, set[str]] = {kind.kind: set() for kind in kinds}
        self._refresher = Debouncer(
            self._hass,
            LOGGER,
            cooldown=_REFRESH_DELAY,
            immediate=False,
            function=self._async_refresh,
            background=True,
        )

    async def async_start(self) -> None:
        """Add the entities, and keep them in step until the entry is unloaded."""
        entry, registry = self._entry, er.async_get(self._hass)
        for registered in er.async_entries_for_config_entry(registry, entry.entry_id):
            kind, _, key = registered.unique_id.partition(":")
            if kind in self._orphans:
                self._orphans[kind].add(key)
        await self._async_refresh()
        for stop in (
            self._refresher.async_shutdown,
            self._runtime.coordinator.async_listen(self.async_changed),
            async_dispatcher_connect(self._hass, SIGNAL_CONFIGURED, self.async_changed),
        ):
            entry.async_on_unload(stop)

    @callback
    def async_changed(self, _cause: object = None) -> None:
        """Schedule a debounced refresh.

        This runs for every notification, so it is cheap.
        """
        self._refresher.async_schedule_call()

    @property
    def _is_stopping(self) -> bool:
        return self._entry.state not in _RUNNING or self._hass.is_stopping

    async def _async_refresh(self) -> None:
        for kind in self._kinds:
            if self._is_stopping:
                return
            await self._async_sync_kind(kind, await kind.async_read(self._runtime))
            self._remove_orphans(kind)

    async def _async_sync_kind(
        self, kind: EntityKind, readings: Mapping[str, EntityValue[Any]]
    ) -> None:
        entities, orphans = self._entities[kind], self._orphans[kind.kind]
        for key, entity in list(entities.items()):
            reading = readings.get(key)
            if reading is not None and reading.name == entity.reading.name:
                entity.async_take(reading)
            else:  # Removed or renamed. A rename needs a new entity, as its name is fixed.
                orphans.add(key)
                await entities.pop(key).async_withdraw()
        new = {
            key: kind(self._runtime, key, reading)
            for key, reading in readings.items()
            if key not in entities
        }
        if new and not self._is_stopping:
            entities |= new
            self._add_entities(new.values())
        orphans.difference_update(new)

    def _remove_orphans(self, kind: EntityKind) -> None:
        if self._hass.state is not CoreState.running:
            return
        registry, orphans = er.async_get(self._hass), self._orphans[kind.kind]
        for key in [key for key in orphans if not self._was_skipped(kind, key)]:
            orphans.remove(key)
            unique_id = f"{kind.kind}:{key}"
            if entity_id := registry.async_get_entity_id(
                self._domain, DOMAIN, unique_id
            ):
                registry.async_remove(entity_id)

    def _was_skipped(self, kind: EntityKind, key: str) -> bool:
        """Return whether a key may be missing only because its configuration is invalid."""
        for problem in self._runtime.coordinator.settings.problems:
            section, _, rest = problem.path.partition(".")
            # A problem whose path has no dot may be about a whole section, or a
            # misspelt section.
            if not rest or (section in kind.sections and kind.is_about(rest, key)):
                return True
        return False
