"""Switches that turn a rule or an alert off without editing the configuration."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Final, override

from homeassistant.components.switch import SwitchEntity
from homeassistant.const import EntityCategory
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import Unauthorized
from homeassistant.helpers.entity_platform import AddConfigEntryEntitiesCallback

from .engine import Priority
from .entity import EntitySync, EntityValue, NotifyTreeEntity
from .runtime import NotifyTreeConfigEntry, Runtime

PARALLEL_UPDATES: Final = 0

_ONLY_CRITICAL: Final = frozenset({Priority.CRITICAL})


async def async_setup_entry(
    hass: HomeAssistant,
    entry: NotifyTreeConfigEntry,
    async_add_entities: AddConfigEntryEntitiesCallback,
) -> None:
    """Set up the switches."""
    await EntitySync(entry, async_add_entities, (RuleSwitch, AlertSwitch)).async_start()


class NotifyTreeSwitch(NotifyTreeEntity[bool], SwitchEntity):
    """Base class of the switches.

    The on/off state is stored in our database, so it applies before the entities load.
    """

    _attr_entity_category = EntityCategory.CONFIG

    @property
    @override
    def is_on(self) -> bool:
        return self.reading.value

    @override
    async def async_turn_on(self, **kwargs: Any) -> None:
        await self._async_turn(on=True)

    @override
    async def async_turn_off(self, **kwargs: Any) -> None:
        caller = await self.async_get_caller()
        if self._is_vital() and not caller.trusted:
            raise Unauthorized(context=caller.context, entity_id=self.entity_id)
        await self._async_turn(on=False)

    async def _async_turn(self, *, on: bool) -> None:
        self._switch(on=on)
        self.async_take(replace(self.reading, value=on))
        await self.runtime.coordinator.async_flush()

    def _switch(self, *, on: bool) -> None:
        raise NotImplementedError

    def _is_vital(self) -> bool:
        """Return whether it is safety-critical, so that ordinary users may not turn it off."""
        raise NotImplementedError


class RuleSwitch(NotifyTreeSwitch):
    """Unavailable for a rule with `enabled: false`, which no switch overrides."""

    kind = "rule_switch"
    sections = ("rules",)

    @classmethod
    @override
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[bool]]:
        is_off = runtime.coordinator.view.is_off
        return {
            rule.name: EntityValue(value=not is_off(rule.name), available=rule.enabled)
            for rule in runtime.coordinator.settings.rules
        }

    @override
    def _switch(self, *, on: bool) -> None:
        self.runtime.coordinator.async_switch_rule(self.key, on=on)

    @override
    def _is_vital(self) -> bool:
        rule = self.runtime.coordinator.directory.roster.rules.get(self.key)
        return rule is None or rule.is_vital or rule.priorities == _ONLY_CRITICAL


class AlertSwitch(NotifyTreeSwitch):
    """Turns an alert on or off."""

    kind = "alert_switch"
    sections = ("alerts",)
    has_id_from_key = True

    @classmethod
    @override
    async def async_read(cls, runtime: Runtime) -> Mapping[str, EntityValue[bool]]:
        return {
            key: EntityValue(value=runtime.alerts.is_enabled(key), name=alert.label)
            for key, alert in runtime.coordinator.settings.alerts.items()
        }

    @override
    def _switch(self, *, on: bool) -> None:
        self.runtime.alerts.async_switch(self.key, on=on)

    @override
    def _is_vital(self) -> bool:
        coordinator = self.runtime.coordinator
        alert = coordinator.settings.alerts.get(self.key)
        return alert is None or coordinator.view.is_vital(alert.request)
