"""Matches entities against the alerts' selectors: ids, domains, device classes and places."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from homeassistant.core import HomeAssistant, split_entity_id
from homeassistant.helpers import entity_registry as er

from ..catalogue import Nature, row_of
from ..config.alerts import AlertSettings
from ..config.presets import Omission
from ..const import DOMAIN
from ..engine import Refusal, lineage
from ..home.places import Places
from ..problem_states import MISSING
from .device_lookup import device_entities
from .entity_kinds import class_of, is_safety_sensor, members_of
from .left_out_entities import omission_by_nature, originals_of


@dataclass(slots=True)
class EntityMatch:
    """The result of matching one entity against all the alerts."""

    watchers: set[str] = field(default_factory=set)
    # Why each alert that leaves the entity out does so, by the alert's key.
    omissions: dict[str, Omission] = field(default_factory=dict)
    # Whether the entity is a group or a copy. If so, its match depends on other
    # entities, and is redone at every rescan.
    derived: bool = False
    # The device that the entity represents, for an `offline` alert.
    device_id: str | None = None


class Selection:
    """An index of the alerts, so that an entity is tested only against those that may match."""

    def __init__(
        self, hass: HomeAssistant, tree: Places, alerts: Iterable[AlertSettings]
    ) -> None:
        """Index the alerts, and resolve the places that they name to current node ids."""
        self._hass = hass
        self._tree = tree
        self._registry = er.async_get(hass)
        # The node id of each place, by the name written in the configuration.
        self.nodes: dict[str, str] = {}
        # The places that were not found: the reason, by alert and written name.
        self.dangling: dict[tuple[str, str], str] = {}
        self.by_entity: dict[str, list[AlertSettings]] = defaultdict(list)
        # An alert with no `entity_id` is indexed by its places, or else its device
        # classes, or else its domains.
        self._by_place: dict[str, list[AlertSettings]] = defaultdict(list)
        self._by_kind: dict[str, list[AlertSettings]] = defaultdict(list)
        self._by_nature: dict[Nature, list[AlertSettings]] = defaultdict(list)
        self._everywhere: list[AlertSettings] = []
        self._by_name: dict[str, AlertSettings] = {}
        # By alert and device, the entities that represent the device.
        self._representatives: dict[tuple[str, str], list[str]] = {}
        # A cache of each entity's ancestors, cleared at each call of `match`.
        self._paths: dict[str, Collection[str]] = {}
        self.watches_devices = False
        for alert in alerts:
            self.watches_devices |= alert.watches_devices
            self._index(alert)

    def match(self, entity_id: str, watching: Collection[str]) -> EntityMatch:
        """Return which alerts want an entity, given the alerts that already watch it."""
        self._paths.clear()
        result, entry = EntityMatch(), self._registry.async_get(entity_id)
        for alert in self.by_entity.get(entity_id, ()):
            if entry and entry.disabled:
                result.omissions[alert.name] = Omission.DISABLED
            else:
                result.watchers.add(alert.name)
        state = self._hass.states.get(entity_id)
        if entry.platform == DOMAIN if entry else not (state or watching):
            return result
        device_class = class_of(entry, state)
        # An entity that has no data may lose the device class that only its state
        # showed. The alerts that watch it must keep it, or its incidents would end.
        has_data = entry and state and state.state not in MISSING
        kept = () if device_class or has_data else watching
        for alert in self._candidates(entity_id, device_class, kept):
            if alert.name in result.watchers:
                continue
            if (
                alert.watches_devices and not self._represents_device(alert, entity_id)
            ) or not self._fits(alert, entity_id, any_class=alert.name in kept):
                continue
            if omission := self._omission(alert, entity_id, result):
                result.omissions[alert.name] = omission
            else:
                result.watchers.add(alert.name)
            if entry and alert.watches_devices:
                result.device_id = entry.device_id
        return result

    def _candidates(
        self, entity_id: str, device_class: str | None, kept: Collection[str]
    ) -> list[AlertSettings]:
        candidates = [
            *self._everywhere,
            *self._by_kind.get(split_entity_id(entity_id)[0], ()),
            *self._by_kind.get(device_class or "", ()),
            *(self._by_name[name] for name in kept if name in self._by_name),
        ]
        if row := row_of(self._registry.async_get(entity_id)):
            candidates += self._by_nature.get(row.nature, ())
        for node in self._path(entity_id) if self._by_place else ():
            candidates += self._by_place.get(node, ())
        return candidates

    def _fits(
        self, alert: AlertSettings, entity_id: str, *, any_class: bool = False
    ) -> bool:
        """Return whether an entity is of an alert's kind, and at its places."""
        classes = () if any_class else alert.device_classes
        row = row_of(self._registry.async_get(entity_id)) if alert.natures else None
        is_of_kind = (row is not None and row.nature in alert.natures) or (
            alert.chooses_by_kind
            and alert.suits(entity_id.partition(".")[0])
            and (not classes or self._class(entity_id) in classes)
        )
        return is_of_kind and (alert.at is None or self._is_under(entity_id, alert.at))

    def _omission(
        self, alert: AlertSettings, entity_id: str, result: EntityMatch
    ) -> Omission | None:
        entry = self._registry.async_get(entity_id)
        state = self._hass.states.get(entity_id)
        # To exclude one of a device's entities is to exclude the device.
        if alert.exclude and any(
            self._is_under(each, alert.exclude)
            for each in (entity_id, *self._device_siblings(alert, entity_id))
        ):
            return Omission.EXCLUDED
        if (omission := omission_by_nature(alert, entry, state)) or not alert.preset:
            return omission
        if alert.watches_devices and entry and entry.device_id:
            return None
        for omission, sources in (
            (Omission.GROUP, members_of(state)),
            (Omission.COPY, originals_of(self._hass, entry)),
        ):
            result.derived |= bool(sources)
            if entity_id not in sources and self._covers_all(alert, sources):
                return omission
        return None

    def _covers_all(self, alert: AlertSettings, entity_ids: Iterable[str]) -> bool:
        """Return whether some of these entities exist, and all that do fit the alert."""
        existing = [each for each in entity_ids if self._hass.states.get(each)]
        return bool(existing) and all(self._fits(alert, each) for each in existing)

    def _device_siblings(self, alert: AlertSettings, entity_id: str) -> list[str]:
        entries = (
            device_entities(self._hass, entity_id) if alert.watches_devices else ()
        )
        return [entry.entity_id for entry in entries]

    def _represents_device(self, alert: AlertSettings, entity_id: str) -> bool:
        """Return whether an entity is one that is watched on behalf of its whole device."""
        entry = self._registry.async_get(entity_id)
        if entry is None or entry.device_id is None:
            return is_safety_sensor(self._hass, entity_id)
        if (key := (alert.name, entry.device_id)) not in self._representatives:
            self._representatives[key] = self._choose_representatives(alert, entity_id)
        return entity_id in self._representatives[key]

    def _choose_representatives(
        self, alert: AlertSettings, entity_id: str
    ) -> list[str]:
        """Return a device's safety sensors, or else its oldest main entity."""
        entries = sorted(
            device_entities(self._hass, entity_id, own_only=True),
            key=lambda e: (bool(e.entity_category), e.created_at, str(e.unique_id)),
        )
        fitting = [e.entity_id for e in entries if self._fits(alert, e.entity_id)]
        safety = [each for each in fitting if is_safety_sensor(self._hass, each)]
        return safety or fitting[:1]

    def _class(self, entity_id: str) -> str | None:
        entry = self._registry.async_get(entity_id)
        return class_of(entry, self._hass.states.get(entity_id))

    def _index(self, alert: AlertSettings) -> None:
        for written in alert.places():
            try:
                self.nodes[written] = self._tree.bind(written)
            except Refusal as refusal:
                self.dangling[alert.name, written] = str(refusal)
                # An unknown place, kept as written, matches nothing until an entity of
                # that id appears.
                self.nodes[written] = written
        for written in (*alert.entity_ids, *alert.include):
            self.by_entity[self.nodes[written]].append(alert)
        if alert.entity_ids:
            return
        self._by_name[alert.name] = alert
        for nature in alert.natures:
            self._by_nature[nature].append(alert)
        if alert.at:
            for written in alert.at:
                self._by_place[self.nodes[written]].append(alert)
        elif kinds := alert.device_classes or alert.domains:
            for kind in kinds:
                self._by_kind[kind].append(alert)
        elif alert.chooses_by_kind:
            self._everywhere.append(alert)

    def _is_under(self, entity_id: str, places: Iterable[str]) -> bool:
        path = self._path(entity_id)
        return any(self.nodes[written] in path for written in places)

    def _path(self, entity_id: str) -> Collection[str]:
        if (path := self._paths.get(entity_id)) is None:
            path = self._paths[entity_id] = lineage(self._tree, entity_id)
        return path
