"""Tracks which alerts watch which entities, and passes state changes on to them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from datetime import timedelta
from typing import Any, Final

from homeassistant.const import MATCH_ALL
from homeassistant.core import (
    CALLBACK_TYPE,
    CoreState,
    Event,
    EventStateChangedData,
    HomeAssistant,
    callback,
)
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
)
from homeassistant.helpers.debounce import Debouncer
from homeassistant.helpers.event import (
    async_track_state_added_domain,
    async_track_state_change_event,
    async_track_time_interval,
)

from ..config.presets import Omission
from ..const import LOGGER
from ..home.directory import REGISTRY_EVENTS
from ..home.places import Places
from .alert_watcher import Watch
from .entity_kinds import shown_traits
from .incidents import Incidents, Pair
from .selection import Selection
from .startup_check import Startup
from .watched_entities import Coverage, async_report_useless, defect_of

# Registries change in bursts, so wait a moment and rescan once.
RESCAN_DELAY: Final = 1.0
# A device class may appear only in a state, with no registry event. A periodic sweep
# finds it, which saves listening to every state change in the home.
SWEEP_INTERVAL: Final = timedelta(minutes=1)


class EntityTracker:
    """Keeps the alerts' entities up to date. A reload replaces it with a new tracker."""

    def __init__(
        self,
        hass: HomeAssistant,
        tree: Places,
        incidents: Incidents,
        startup: Startup,
        watches: Mapping[str, Watch],
        is_enabled: Callable[[str], bool],
    ) -> None:
        """Keep the alerts. Nothing is watched before `async_start`."""
        self._hass = hass
        self._tree = tree
        self._incidents = incidents
        self._startup = startup
        self._watches = watches
        self._is_enabled = is_enabled
        self._selection = Selection(hass, tree, ())
        # By entity: the alerts that watch it, and the callback that unsubscribes from
        # it.
        self._watchers: dict[str, set[str]] = {}
        self._untrack: dict[str, CALLBACK_TYPE] = {}
        # By entity: its `shown_traits` when it was last matched, and the alerts that
        # leave it out.
        self._traits: dict[str, object] = {}
        self._omissions: dict[str, dict[str, Omission]] = {}
        # The entities that are groups or copies of others, and the device that each
        # entity represents for an `offline` alert.
        self._derived: set[str] = set()
        self._devices: dict[str, str] = {}
        # The entities that the next rescan matches again. None means all of them.
        self._stale: set[str] | None = set()
        self._rescan_debouncer = Debouncer(
            hass, LOGGER, cooldown=RESCAN_DELAY, immediate=False, function=self._rescan
        )
        self._unsubscribes: list[CALLBACK_TYPE] = [
            self._rescan_debouncer.async_shutdown
        ]

    @callback
    def async_start(self) -> None:
        """Check the stored incidents against the current states, and start listening."""
        hass = self._hass
        if self._watches:
            self._unsubscribes += (
                *(
                    hass.bus.async_listen(str(e), self._on_registry)
                    for e in REGISTRY_EVENTS
                ),
                async_track_state_added_domain(hass, MATCH_ALL, self._on_added),
                async_track_time_interval(hass, self._sweep, SWEEP_INTERVAL),
            )
        self.async_rescan_all()

    @callback
    def async_stop(self) -> None:
        """Remove all listeners and timers. The incidents are not changed."""
        while self._unsubscribes:
            self._unsubscribes.pop()()
        for entity_id in list(self._watchers):
            self._assign(entity_id, set())
        for watch in self._watches.values():
            watch.assessor.async_unload()

    @callback
    def async_rescan_all(self) -> None:
        """Work out anew which alert watches what."""
        self._stale = None
        self._rescan()

    @callback
    def async_review_all(self) -> None:
        """Test every watched entity again."""
        self.async_rescan_all()
        for watch in self._watches.values():
            for entity_id in list(watch.states):
                watch.async_review(entity_id)

    def coverage(self, name: str) -> Coverage:
        """Return what an alert watches and leaves out."""
        watch = self._watches.get(name)
        left_out = {
            entity_id: omissions[name]
            for entity_id, omissions in sorted(self._omissions.items())
            if name in omissions
        }
        return Coverage(sorted(watch.states if watch else ()), left_out)

    def is_left_out(self, entity_id: str) -> bool:
        """Return whether any alert matches an entity but deliberately leaves it out."""
        return entity_id in self._omissions

    def defect(self, name: str) -> str | None:
        """Return why an alert cannot do its job."""
        watch = self._watches.get(name)
        return defect_of(self._hass, watch, self._selection.dangling) if watch else None

    @callback
    def _rescan(self) -> None:
        self._rebuild_selection()
        stale, self._stale = self._stale, set()
        incident_alerts: dict[str, set[str]] = defaultdict(set)
        for name, entity_id in self._incidents.active_pairs():
            if name in self._watches:
                incident_alerts[entity_id].add(name)
        if stale is None:
            self._traits.clear()
            stale = {*self._watchers, *self._omissions, *incident_alerts}
            stale.update(self._selection.by_entity)
            if self._watches:
                stale.update(self._hass.states.async_entity_ids())
                stale.update(er.async_get(self._hass).entities)
        self._select(stale | self._derived, incident_alerts)
        if self._hass.state is CoreState.running:
            enabled = (w for name, w in self._watches.items() if self._is_enabled(name))
            async_report_useless(self._hass, enabled, self._selection.dangling)

    def _rescan_soon(self, entity_ids: Iterable[str] | None) -> None:
        if entity_ids is None:
            self._stale = None
        elif self._stale is not None:
            self._stale.update(entity_ids)
        self._rescan_debouncer.async_schedule_call()

    def _rebuild_selection(self) -> None:
        alerts = (
            w.alert for name, w in self._watches.items() if self._is_enabled(name)
        )
        before = self._selection.nodes
        self._selection = Selection(self._hass, self._tree, alerts)
        if self._selection.nodes != before:
            self._stale = None
            for watch in self._watches.values():
                watch.assessor.detector.async_locate(self._selection.nodes)

    def _select(
        self,
        entity_ids: Iterable[str],
        incident_alerts: Mapping[str, set[str]] | None = None,
    ) -> None:
        """Match entities against the alerts, and start or stop watching them to suit.

        `incident_alerts` has, by entity, the alerts that have an incident for it.
        """
        dropped: set[Pair] = set()
        fresh: list[Pair] = []
        for entity_id in sorted(entity_ids):
            before = self._watchers.get(entity_id, set())
            watching = before.union((incident_alerts or {}).get(entity_id, ()))
            wanted = self._alerts_for(entity_id, watching)
            if not (watching or wanted):
                continue
            self._assign(entity_id, wanted)
            dropped.update((name, entity_id) for name in watching - wanted)
            fresh += (
                (name, entity_id)
                for name in sorted(wanted)
                # Observe again even if already watched, since the device may have
                # gained or lost a connectivity entity.
                if name not in before or self._watches[name].alert.watches_devices
            )
        # Dismiss first. A device may have only one incident, so the old entity's would
        # block that of the entity that now represents the device.
        self._dismiss(dropped)
        for name, entity_id in fresh:
            if name in self._watchers.get(entity_id, ()):
                state = self._hass.states.get(entity_id)
                self._watches[name].async_observe(entity_id, state)

    def _alerts_for(self, entity_id: str, watching: Collection[str]) -> set[str]:
        state = self._hass.states.get(entity_id)
        if state is None and self._hass.state is CoreState.running:
            watching = [n for n in watching if self._incidents.awaits(n, entity_id)]
        match = self._selection.match(entity_id, watching)
        _put(self._traits, entity_id, shown_traits(state))
        _put(self._omissions, entity_id, match.omissions)
        _put(self._devices, entity_id, match.device_id)
        if match.derived:
            self._derived.add(entity_id)
        else:
            self._derived.discard(entity_id)
        return match.watchers.union(
            name
            for name in watching
            if self._watches[name].tracks_deleted(entity_id) and self._is_enabled(name)
        )

    def _dismiss(self, pairs: set[Pair]) -> None:
        self._incidents.async_dismiss(pairs)
        for pair in pairs:
            self._startup.async_compared(*pair)

    def _assign(self, entity_id: str, names: set[str]) -> None:
        for name in self._watchers.pop(entity_id, set()) - names:
            if entity_id in self._watches[name].states:
                self._watches[name].async_release(entity_id)
        if names:
            self._watchers[entity_id] = names
            if entity_id not in self._untrack:
                self._untrack[entity_id] = async_track_state_change_event(
                    self._hass, entity_id, self._on_state
                )
        elif untrack := self._untrack.pop(entity_id, None):
            untrack()

    @callback
    def _on_state(self, event: Event[EventStateChangedData]) -> None:
        entity_id, state = event.data["entity_id"], event.data["new_state"]
        if state is None:
            self._rescan_soon([entity_id])
        elif shown_traits(state) != self._traits.get(entity_id):
            # A group names its members only once it is available.
            self._reselect([entity_id])
        for name in sorted(self._watchers.get(entity_id, ())):
            self._watches[name].async_observe(entity_id, state)

    @callback
    def _on_added(self, event: Event[EventStateChangedData]) -> None:
        self._reselect([event.data["entity_id"]])

    def _reselect(self, entity_ids: Collection[str]) -> None:
        self._select(entity_ids)
        # Rescan too, since the change may affect a Repair or a group of these entities.
        self._rescan_soon(entity_ids)

    @callback
    def _on_registry(self, event: Event[Any]) -> None:
        if event.event_type == er.EVENT_ENTITY_REGISTRY_UPDATED:
            self._on_entity(event.data)
        elif event.event_type == dr.EVENT_DEVICE_REGISTRY_UPDATED:
            self._on_device(event.data["device_id"])
        elif event.event_type == ar.EVENT_AREA_REGISTRY_UPDATED and (
            event.data["action"] == "update"
        ):
            self._on_area(event.data["area_id"])
        else:
            self._rescan_soon(None)

    def _on_area(self, area_id: str) -> None:
        entries = er.async_entries_for_area(er.async_get(self._hass), area_id)
        devices = dr.async_entries_for_area(dr.async_get(self._hass), area_id)
        self._rescan_soon(entry.entity_id for entry in entries)
        # Rescan whole devices, since any of a device's entities may represent it.
        for device_id in {*(e.device_id for e in entries), *(d.id for d in devices)}:
            if device_id:
                self._on_device(device_id)

    def _on_device(self, device_id: str) -> None:
        devices, entities = dr.async_get(self._hass), er.async_get(self._hass)
        children = dr.async_entries_for_parent_device(devices, device_id)
        self._rescan_soon(
            entry.entity_id
            for each in (device_id, *(child.id for child in children))
            for entry in er.async_entries_for_device(entities, each)
        )

    def _on_entity(self, data: er.EventEntityRegistryUpdatedData) -> None:
        # Handle removals and renames here and now. A rescan could still find a state
        # under the old id.
        entity_id = data["entity_id"]
        entry = er.async_get(self._hass).async_get(entity_id)
        if self._selection.watches_devices:
            # Another entity may now stand for the device.
            for device_id in {self._devices.get(entity_id), entry and entry.device_id}:
                if device_id:
                    self._on_device(device_id)
        if data["action"] == "remove":
            names = self._watchers.get(entity_id, set())
            missing = {
                n for n in names if self._watches[n].async_note_deleted(entity_id)
            }
            self._assign(entity_id, missing)
            self._dismiss({(name, entity_id) for name in names - missing})
        elif data["action"] == "update" and (old := data.get("old_entity_id")):
            self._assign(old, set())
            self._incidents.async_rename(old, entity_id)
            self._rebuild_selection()
            self._select([entity_id])
            self._rescan_soon([old])
        self._rescan_soon([entity_id])

    @callback
    def _sweep(self, _now: object) -> None:
        states = self._hass.states
        changed = [
            state.entity_id
            for state in states.async_all()
            if shown_traits(state) != self._traits.get(state.entity_id)
        ]
        self._reselect(changed)
        # A deleted entity is watched until its incident is answered, so check whether
        # that has happened.
        self._rescan_soon(each for each in self._watchers if not states.get(each))


def _put[T](values: dict[str, T], entity_id: str, value: T | None) -> None:
    """Keep a value for an entity, or nothing if the value is empty."""
    if value:
        values[entity_id] = value
    else:
        values.pop(entity_id, None)
