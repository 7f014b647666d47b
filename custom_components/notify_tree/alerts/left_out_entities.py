"""Decides which entities an alert leaves out although they match it, and why."""

from typing import Final

from homeassistant.components.sensor import SensorDeviceClass
from homeassistant.const import CONF_ENTITY_ID, PERCENTAGE, EntityCategory
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import config_validation as cv, entity_registry as er

from ..catalogue import Nature, row_of
from ..config.alert_criteria import Limits
from ..config.alerts import AlertSettings
from ..config.presets import Omission
from .device_lookup import device_entities
from .entity_kinds import class_of, unit_of

# Helpers that take their value and their device class from other entities.
_COPYING: Final = frozenset(
    {"battery_notes", "compensation", "filter", "min_max", "statistics"}
)

_LOOKALIKES: Final = {
    Nature.RAIN: Omission.RAIN,
    Nature.SETTING: Omission.SETTING,
    Nature.STORE: Omission.STORE,
} | dict.fromkeys(
    (Nature.TEST, Nature.PUMP, Nature.AIR, Nature.OTHER_PURPOSE), Omission.OTHER_PURPOSE
)


def omission_by_nature(
    alert: AlertSettings, entry: er.RegistryEntry | None, state: State | None
) -> Omission | None:
    """Return why an entity is left out for what it is, such as disabled or a rain sensor."""
    if entry and entry.disabled:
        return Omission.DISABLED
    if (
        class_of(entry, state) == SensorDeviceClass.BATTERY
        and SensorDeviceClass.BATTERY in alert.device_classes
        and isinstance(alert.test, Limits)
        and not (alert.attribute or alert.test.unit)
        and unit_of(entry, state) not in (None, "", PERCENTAGE)
    ):
        return Omission.NOT_PERCENT
    # If the user has set the device class, trust it and keep the entity.
    if alert.preset is None or entry is None or entry.device_class:
        return None
    if entry.entity_category is EntityCategory.CONFIG and not alert.watches_devices:
        return Omission.SETTING
    row = None if alert.watches_devices else row_of(entry)
    return _LOOKALIKES.get(row.nature) if row else None


def originals_of(hass: HomeAssistant, entry: er.RegistryEntry | None) -> list[str]:
    """Return the entities that a helper copies."""
    if entry is None or entry.platform not in _COPYING:
        return []
    helper = hass.config_entries.async_get_entry(entry.config_entry_id or "")
    options = helper.options if helper else {}
    if named := options.get(CONF_ENTITY_ID) or options.get("entity_ids"):
        registry = er.async_get(hass)
        return [
            er.async_resolve_entity_id(registry, each) or each
            for each in cv.ensure_list(named)
        ]
    return [
        other.entity_id
        for other in device_entities(hass, entry.entity_id)
        if other.platform not in _COPYING
        and other.domain == entry.domain
        and class_of(other, None) == class_of(entry, None)
    ]
