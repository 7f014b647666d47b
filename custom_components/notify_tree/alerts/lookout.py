"""Gives each entity's states to the alerts that watch it, and to no others."""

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
from homeassistant.helpers import device_registry as dr, entity_registry as er
from homeassistant.helpers.debounce import Debouncer
from homeassistant.helpers.event import (
    async_track_state_added_domain,
    async_track_state_change_event,
    async_track_time_interval,
)

from .. import problems
from ..const import LOGGER
from ..home.directory import REGISTRY_EVENTS
from ..home.places import Places
from .incidents import Incidents
from .selection import Selection, shown_class
from .watch import Watch

# Registries change in bursts.
SURVEY_DELAY: Final = 1.0
# No event tells of a device class that only a state has, short of hearing them all.
SWEEP_INTERVAL: Final = timedelta(minutes=1)


class Lookout:
    """Follows the home for one configuration of the alerts."""

    def __init__(
        self,
        hass: HomeAssistant,
        tree: Places,
        incidents: Incidents,
        watches: Mapping[str, Watch],
        is_enabled: Callable[[str], bool],
    ) -> None:
        """Keep the alerts. Nothing is watched before `async_start`."""
        self._hass = hass
        self._tree = tree
        self._incidents = incidents
        self._watches = watches
        self._is_enabled = is_enabled
        self._selection = Selection(hass, tree, ())
        # By entity: the alerts that watch it, and how to stop hearing of it.
        self._watchers: dict[str, set[str]] = {}
        self._untrack: dict[str, CALLBACK_TYPE] = {}
        self._classes: dict[str, str | None] = {}
        # What the next survey looks at: some entities, or with None all.
        self._stale: set[str] | None = set()
        self._surveyor = Debouncer(
            hass, LOGGER, cooldown=SURVEY_DELAY, immediate=False, function=self._survey
        )
        self._unsubscribes: list[CALLBACK_TYPE] = [self._surveyor.async_shutdown]

    @callback
    def async_start(self) -> None:
        """Compare the incidents with the states, and follow both from now on."""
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
        self.async_survey_all()

    @callback
    def async_stop(self) -> None:
        """Leave no listener or timer, and the incidents as they are."""
        while self._unsubscribes:
            self._unsubscribes.pop()()
        for entity_id in list(self._watchers):
            self._assign(entity_id, set())
        for watch in self._watches.values():
            watch.judge.async_unload()

    @callback
    def async_survey_all(self) -> None:
        """Work out anew which alert watches what."""
        self._stale = None
        self._survey()

    @callback
    def async_review_all(self) -> None:
        """Test every watched entity again."""
        self.async_survey_all()
        for watch in self._watches.values():
            for entity_id in list(watch.states):
                watch.async_review(entity_id)

    @callback
    def _survey(self) -> None:
        self._locate()
        stale, self._stale = self._stale, set()
        holders: dict[str, set[str]] = defaultdict(set)
        for name, entity_id in self._incidents.pairs():
            if name in self._watches:
                holders[entity_id].add(name)
        if stale is None:
            self._classes.clear()
            stale = {*self._watchers, *holders, *self._selection.by_entity}
            if self._watches:
                stale.update(self._hass.states.async_entity_ids())
        for entity_id in sorted(stale):
            self._select(entity_id, holders.get(entity_id, ()))
        if self._hass.state is CoreState.running:
            self._report()

    def _survey_soon(self, entity_ids: Iterable[str] | None) -> None:
        if entity_ids is None:
            self._stale = None
        elif self._stale is not None:
            self._stale.update(entity_ids)
        self._surveyor.async_schedule_call()

    def _locate(self) -> None:
        alerts = (
            w.alert for name, w in self._watches.items() if self._is_enabled(name)
        )
        before = self._selection.nodes
        self._selection = Selection(self._hass, self._tree, alerts)
        if self._selection.nodes != before:
            self._stale = None

    def _select(self, entity_id: str, holders: Collection[str] = ()) -> None:
        """Give an entity to the alerts that want it. `holders` have incidents for it."""
        state = self._hass.states.get(entity_id)
        self._classes[entity_id] = shown_class(state)
        before = self._watchers.get(entity_id, set())
        awaited = watching = before.union(holders)
        if state is None and self._hass.state is CoreState.running:
            awaited = {n for n in watching if self._incidents.awaits(n, entity_id)}
        wanted = self._selection.alerts_for(entity_id, awaited)
        self._assign(entity_id, wanted)
        for name in watching - wanted:
            self._watches[name].async_dismiss(entity_id)
        for name in sorted(wanted - before):
            self._watches[name].async_observe(entity_id, state)

    def _assign(self, entity_id: str, names: set[str]) -> None:
        for name in self._watchers.pop(entity_id, set()) - names:
            self._watches[name].async_release(entity_id)
        if names:
            self._watchers[entity_id] = names
            if entity_id not in self._untrack:
                self._untrack[entity_id] = async_track_state_change_event(
                    self._hass, entity_id, self._on_state
                )
        elif untrack := self._untrack.pop(entity_id, None):
            untrack()

    def _report(self) -> None:
        dangling = self._selection.dangling
        # One Repair is enough, and the one that names the place says more.
        explained = {name for name, _ in dangling}
        idle = {
            name: {"name": name}
            for name, watch in self._watches.items()
            if self._is_enabled(name)
            and name not in explained
            and not any(watch.states.values())
        }
        problems.async_report_exactly(self._hass, "alert_watches_nothing", idle)
        places = {
            f"{name}:{place}": {"name": name, "place": place, "cause": cause}
            for (name, place), cause in dangling.items()
        }
        problems.async_report_exactly(self._hass, "alert_dangling_place", places)

    @callback
    def _on_state(self, event: Event[EventStateChangedData]) -> None:
        entity_id, state = event.data["entity_id"], event.data["new_state"]
        for name in sorted(self._watchers.get(entity_id, ())):
            self._watches[name].async_observe(entity_id, state)
        if state is None:
            self._survey_soon([entity_id])

    @callback
    def _on_added(self, event: Event[EventStateChangedData]) -> None:
        self._select(entity_id := event.data["entity_id"])
        # A Repair may have been about it.
        self._survey_soon([entity_id])

    @callback
    def _on_registry(self, event: Event[Any]) -> None:
        if event.event_type == er.EVENT_ENTITY_REGISTRY_UPDATED:
            self._on_entity(event.data)
        elif event.event_type == dr.EVENT_DEVICE_REGISTRY_UPDATED:
            self._on_device(event.data["device_id"])
        else:
            self._survey_soon(None)

    def _on_device(self, device_id: str) -> None:
        devices, entities = dr.async_get(self._hass), er.async_get(self._hass)
        children = dr.async_entries_for_parent_device(devices, device_id)
        self._survey_soon(
            entry.entity_id
            for each in (device_id, *(child.id for child in children))
            for entry in er.async_entries_for_device(entities, each)
        )

    def _on_entity(self, data: er.EventEntityRegistryUpdatedData) -> None:
        # Not all by a survey, since the state may still be there under the old id.
        entity_id = data["entity_id"]
        if data["action"] == "remove":
            names = self._watchers.get(entity_id, set())
            self._assign(entity_id, set())
            for name in names:
                self._watches[name].async_dismiss(entity_id)
        elif data["action"] == "update" and (old := data.get("old_entity_id")):
            self._assign(old, set())
            self._incidents.async_rename(old, entity_id)
            self._locate()
            self._select(entity_id)
        self._survey_soon([entity_id])

    @callback
    def _sweep(self, _now: object) -> None:
        for state in self._hass.states.async_all():
            if shown_class(state) != self._classes.get(state.entity_id):
                self._select(state.entity_id)
                self._survey_soon(())
