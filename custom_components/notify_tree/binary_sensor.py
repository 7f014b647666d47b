"""Binary sensors for channels, alerts, other sites, the holiday and the safety check."""

from collections.abc import Mapping
from typing import Final, override

from homeassistant.components.binary_sensor import (
    BinarySensorDeviceClass,
    BinarySensorEntity,
)
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .alerts import SIGNAL_ALERTS
from .entity import ONLY, EntitySync, EntityValue, NotifyTreeEntity
from .reporting.records import iso_time
from .runtime import NotifyTreeConfigEntry, Runtime
from .safety import SIGNAL_SAFETY

PARALLEL_UPDATES: Final = 0


async def async_setup_entry(
    hass: HomeAssistant,
    entry: NotifyTreeConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Set up the binary sensors."""
    kinds = (ChannelProblem, AlertProblem, SiteConnectivity, OnHoliday, SafetyProblem)
    sync = EntitySync(entry, async_add_entities, kinds)
    await sync.async_start()
    for signal in (SIGNAL_ALERTS, SIGNAL_SAFETY):
        entry.async_on_unload(
            async_dispatcher_connect(hass, signal, sync.async_changed)
        )


class NotifyTreeBinarySensor(NotifyTreeEntity[bool], BinarySensorEntity):
    """Shows a reading as on or off."""

    @property
    @override
    def is_on(self) -> bool:
        return self.reading.value


class ChannelProblem(NotifyTreeBinarySensor):
    """On while a channel is failing."""

    kind = "channel"
    sections = ("channels",)
    _attr_device_class = BinarySensorDeviceClass.PROBLEM
    _attr_entity_category = EntityCategory.DIAGNOSTIC

    @classmethod
    @override
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[bool]]:
        return {
            name: EntityValue(
                value=health.problem, attributes={"last_error": health.last_error}
            )
            for name in runtime.coordinator.settings.channels
            for health in (runtime.outbox.health.of(name),)
        }


class AlertProblem(NotifyTreeBinarySensor):
    """On while an alert has an incident."""

    kind = "alert"
    sections = ("alerts",)
    has_id_from_key = True
    _attr_device_class = BinarySensorDeviceClass.PROBLEM
    # A list of a few hundred entities would exceed the recorder's size limit.
    _unrecorded_attributes = frozenset({"entities"})

    @classmethod
    @override
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[bool]]:
        return {
            key: EntityValue(
                value=bool(entities),
                name=alert.label,
                attributes={"entities": entities},
            )
            for key, alert in runtime.coordinator.settings.alerts.items()
            for entities in (runtime.alerts.incidents(key),)
        }


class SiteConnectivity(NotifyTreeBinarySensor):
    """On while another site of the cluster is online."""

    kind = "site"
    sections = ("cluster",)
    _attr_device_class = BinarySensorDeviceClass.CONNECTIVITY
    _attr_entity_category = EntityCategory.DIAGNOSTIC

    @staticmethod
    @override
    def is_about(path: str, key: str) -> bool:
        return True  # Any mistake under `cluster:` skips all of its sites.

    @classmethod
    @override
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[bool]]:
        cluster = runtime.coordinator.settings.cluster
        sites = cluster.hear if cluster else ()
        return {
            site: EntityValue(value=runtime.cluster.is_online(site)) for site in sites
        }


class OnHoliday(NotifyTreeBinarySensor):
    """On while a holiday is running."""

    kind = "holiday"

    @classmethod
    @override
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[bool]]:
        coordinator = runtime.coordinator
        holiday = coordinator.view.holiday(coordinator.clock.now())
        until = {"until": holiday and iso_time(coordinator.clock.wall(holiday.until))}
        return {ONLY: EntityValue(value=holiday is not None, attributes=until)}


class SafetyProblem(NotifyTreeBinarySensor):
    """On while the safety check finds something broken."""

    kind = "safety"
    _attr_device_class = BinarySensorDeviceClass.PROBLEM

    @classmethod
    @override
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[bool]]:
        is_whole = runtime.safety.is_whole
        return {ONLY: EntityValue(value=not is_whole, available=is_whole is not None)}
