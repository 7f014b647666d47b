"""What Home Assistant knows of the sensors on which the alerts depend."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Set
from typing import Final

from homeassistant.components.sensor import SensorDeviceClass
from homeassistant.const import PERCENTAGE, STATE_ON, STATE_UNAVAILABLE, Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er

from ..alerts import Alerts
from ..alerts.device_lookup import (
    device_entities,
    device_of,
    is_said_to_be_dead,
    signs_of_life,
)
from ..alerts.dry_run import async_would_watch
from ..alerts.entity_kinds import as_instant, class_of, is_safety_sensor, unit_of
from ..alerts.sliced_iteration import async_in_slices
from ..catalogue import Nature, row_of
from ..config.alert_criteria import Limits, SilentFor
from ..coordinator import Coordinator
from ..ha_internals.mqtt_discovery import async_tracks_availability
from ..ha_internals.mqtt_entry import MQTT_DOMAIN
from ..problem_states import MISSING, Assessment, as_number
from .gone_sensors import async_gone_sensors
from .home_snapshot import SensorState

_LOW_BATTERY: Final = 15
# Their entities keep their last state when a device dies: the radio goes one way, or
# the integration tells of a dead node only by a sensor of its own.
_ALWAYS_AVAILABLE: Final = frozenset(
    {"enocean", "knx", "pilight", "rflink", "rfxtrx", "zwave_js"}
)


class Sensors:
    """Remembers since when each sensor has been down, which a state forgets at a start."""

    def __init__(
        self, coordinator: Coordinator, alerts: Alerts, down_since: dict[str, float]
    ) -> None:
        """Start from the sensors that were known to be dead at the last stop."""
        self._hass = coordinator.hass
        self._coordinator = coordinator
        self._alerts = alerts
        self._down_since = down_since
        self._read_at = coordinator.clock.now()
        self._alarms: Set[str] = set()
        self._unwatched: Set[str] = set()
        self._unproven: Set[str] = set()

    async def async_scan(self) -> None:
        """Find the entities that look like alarms. Only an edit of the home changes this."""
        hass, settings = self._hass, self._coordinator.settings
        alarms = {
            entity_id
            async for entity_id in async_in_slices(hass.states.async_entity_ids())
            if entity_id.startswith(f"{Platform.ALARM_CONTROL_PANEL}.")
            or is_safety_sensor(hass, entity_id)
        }
        # An alert that is off has a finding of its own.
        off = [
            a for a in settings.alerts.values() if not self._alerts.is_enabled(a.name)
        ]
        tree = self._coordinator.directory.tree
        considered = set().union(*(await async_would_watch(hass, tree, off)).values())
        timed: set[str] = set()
        for key, alert in settings.alerts.items():
            watched = self._alerts.watched(key)
            if isinstance(alert.test, SilentFor):
                timed.update(map(self._device_or_entity, watched))
            elif not alert.tells_of_outages:
                considered.update(watched, self._alerts.dependencies(key))
        self._alarms = alarms
        self._unwatched = {
            each for each in alarms - considered if not self._alerts.is_left_out(each)
        }
        self._unproven = {
            each
            async for each in async_in_slices(alarms & considered)
            if self._device_or_entity(each) not in timed and not _is_proven(hass, each)
        }

    async def async_read(
        self, urgent: Mapping[str, Collection[str]]
    ) -> list[SensorState]:
        """Return the sensors, given those that each high or critical alert watches."""
        hass, name_of = self._hass, self._coordinator.directory.tree.name
        watchers: dict[str, list[str]] = defaultdict(list)
        for key, watched in urgent.items():
            for entity_id in watched:
                watchers[entity_id].append(key)
        known_down = {
            self._device_or_entity(entity_id)
            for key, alert in self._coordinator.settings.alerts.items()
            if alert.tells_of_outages
            for entity_id in self._alerts.incidents(key)
        }
        unreadable = set(self._unreadable(urgent))
        sensors, down_since = [], {}
        async for entity_id in async_in_slices(sorted({*watchers, *self._alarms})):
            if (
                entity_id in watchers
                and (since := self._down(entity_id, unreadable)) is not None
            ):
                down_since[entity_id] = since
            sensors.append(
                SensorState(
                    entity_id=entity_id,
                    name=name_of(entity_id),
                    alerts=tuple(watchers.get(entity_id, ())),
                    is_unwatched=entity_id in self._unwatched,
                    is_unproven=entity_id in self._unproven,
                    has_low_battery=entity_id in self._alarms
                    and _has_low_battery(hass, entity_id),
                    down_since=down_since.get(entity_id),
                    is_unreadable=entity_id in unreadable,
                    is_known_to_be_down=entity_id in down_since
                    and self._device_or_entity(entity_id) in known_down,
                )
            )
        self._down_since, self._read_at = down_since, self._coordinator.clock.now()
        alarms = [
            each for each in watchers.keys() & self._alarms if hass.states.get(each)
        ]
        return sensors + [
            SensorState(
                entity_id=each.entity_id, name=each.name, gone_since=each.gone_at
            )
            for each in async_gone_sensors(self._coordinator, alarms)
            # One that an alert names by its id is still watched, and counts as down.
            if each.entity_id not in watchers
        ]

    def _unreadable(self, urgent: Iterable[str]) -> Iterator[str]:
        """Return the sensors that give words, such as `error`, to a test of numbers."""
        for key in urgent:
            alert = self._coordinator.settings.alerts[key]
            if isinstance(alert.test, Limits) and not (alert.attribute or alert.reads):
                for state in filter(
                    None, map(self._hass.states.get, self._alerts.watched(key))
                ):
                    is_read = as_number(state.state) is not None or as_instant(
                        state.state
                    )
                    if not (is_read or state.state in MISSING):
                        yield state.entity_id

    def _down(self, entity_id: str, unreadable: Set[str]) -> float | None:
        """Return since when a sensor has been down, if it is."""
        hass, clock = self._hass, self._coordinator.clock
        if (state := hass.states.get(entity_id)) is None:
            changed = clock.now()
        elif state.state == STATE_UNAVAILABLE or entity_id in unreadable:
            changed = clock.steady(state.last_changed_timestamp)
        elif is_said_to_be_dead(hass, entity_id):
            signs = filter(None, map(hass.states.get, signs_of_life(hass, entity_id)))
            changed = clock.steady(max(each.last_changed_timestamp for each in signs))
        else:
            return None
        # It was not down at the last reading, whatever the wall clock has done since.
        return self._down_since.get(
            entity_id, min(max(changed, self._read_at), clock.now())
        )

    def _device_or_entity(self, entity_id: str) -> str:
        device = device_of(self._hass, entity_id)
        return device.id if device else entity_id


def _is_proven(hass: HomeAssistant, entity_id: str) -> bool:
    """Return whether anything would show that a sensor has died."""
    entry = er.async_get(hass).async_get(entity_id)
    if entry is None or signs_of_life(hass, entity_id):
        return True
    if entry.platform == MQTT_DOMAIN:
        return async_tracks_availability(hass, entity_id)
    return entry.platform not in _ALWAYS_AVAILABLE


def _has_low_battery(hass: HomeAssistant, entity_id: str) -> bool:
    for entry in device_entities(hass, entity_id):
        state, row = hass.states.get(entry.entity_id), row_of(entry)
        is_battery = (
            row.nature is Nature.BATTERY
            if row
            else class_of(entry, state) == SensorDeviceClass.BATTERY
        )
        if state is None or not is_battery:
            continue
        if (level := as_number(state.state)) is not None:
            is_percent = unit_of(entry, state) in (None, "", PERCENTAGE)
            is_low = is_percent and 0 <= level < _LOW_BATTERY
        else:
            is_low = (
                row.assess(state) is Assessment.PROBLEM
                if row
                else state.state == STATE_ON
            )
        if is_low:
            return True
    return False
