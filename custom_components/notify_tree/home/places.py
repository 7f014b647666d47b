"""Home Assistant's floors, areas, labels, devices and entities, as the engine's tree."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from homeassistant.core import CoreState, HomeAssistant, callback, valid_entity_id
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)

from ..engine import HOME, NODE_KINDS, Refusal, RefusalCode
from ..storage.key_value_store import Shelf, Store


def _comparable(name: str) -> str:
    return " ".join(name.casefold().split())


class Places:
    """Looks up places in the registries on each call, so a move takes effect at once."""

    def __init__(self, hass: HomeAssistant, store: Store) -> None:
        """Keep the registries."""
        self._hass = hass
        self._floors = fr.async_get(hass)
        self._areas = ar.async_get(hass)
        self._labels = lr.async_get(hass)
        self._devices = dr.async_get(hass)
        self._entities = er.async_get(hass)
        self._by_name: dict[str, dict[str, list[str]]] = {}
        self._store = store
        self._sites: Collection[str] = ()

    @callback
    def async_configure(self, sites: Collection[str]) -> None:
        """Set the other sites that we listen to, each of which is a place too."""
        self._sites = sites
        self.async_forget_names()

    @callback
    def async_forget_names(self) -> None:
        """Clear the cache of names, after a registry has changed."""
        self._by_name.clear()

    def locate(self, written: str) -> str:
        """Return the node written by id or name, or raise Refusal."""
        if written == HOME or (comparable := _comparable(written)) == HOME:
            return HOME
        kind, colon, name = (part.strip() for part in written.partition(":"))
        kind = kind.casefold()
        if not colon or kind == "entity":
            found = self._entity((name if colon else kind).casefold())
            if not (found or colon):
                found = self._named("area", written) or self._named("floor", written)
        elif kind not in NODE_KINDS:
            found = []
        elif self._name_of(kind, name) is not None:
            found = [f"{kind}:{name}"]
        else:
            found = self._named(kind, name)
        if len(found) != 1 and (bound := self._bound(comparable)):
            return bound
        if len(found) > 1:
            raise Refusal(
                RefusalCode.AMBIGUOUS_PLACE, place=written, ids=", ".join(found)
            )
        if not found:
            raise Refusal(RefusalCode.NO_SUCH_PLACE, place=written)
        return found[0]

    def bind(self, written: str) -> str:
        """Locate a configured place, and remember the result so that it survives renames."""
        key = _comparable(written)
        node = self._bound(key) or self.locate(written)
        if node != HOME:
            entry = self._entities.async_get(node)
            if entry or ":" in node:
                self._store.put(Shelf.PLACE_BINDINGS, key, entry.id if entry else node)
        return node

    def has_existed(self, written: str) -> bool:
        """Return whether a configured place has been located before."""
        return _comparable(written) in self._store.shelf(Shelf.PLACE_BINDINGS)

    def unbind_others(self, written: Iterable[str]) -> None:
        """Forget the remembered places that are no longer in the configuration."""
        kept = set(map(_comparable, written))
        for key in self._store.shelf(Shelf.PLACE_BINDINGS).keys() - kept:
            self._store.put(Shelf.PLACE_BINDINGS, key, None)

    def parents(self, node: str) -> Sequence[str]:
        """Return the nodes directly above; with none, it is under `home`."""
        kind, _, id_ = node.partition(":")
        if not id_:
            if entity := self._entities.async_get(node):
                return self._above(entity.area_id, entity.device_id, entity.labels)
        elif kind == "device":
            if device := self._devices.async_get(id_):
                parent = (
                    device.parent_device_id
                    if isinstance(device, dr.ChildDeviceEntry)
                    else None
                )
                return self._above(device.area_id, parent, device.labels)
        elif kind == "area" and (area := self._areas.async_get_area(id_)):
            floors = [f"floor:{area.floor_id}"] if area.floor_id else []
            return floors + _label_nodes(area.labels)
        return ()

    def name(self, node: str) -> str:
        """Return what people call a node."""
        if node == HOME:
            return self._hass.config.location_name
        kind, _, id_ = node.partition(":")
        if id_:
            return self._name_of(kind, id_) or id_
        state = self._hass.states.get(node)
        return str(state.attributes.get("friendly_name") or node) if state else node

    def nodes(self, kind: str) -> list[str]:
        """Return every floor, area, label, device or site."""
        return [f"{kind}:{id_}" for id_ in self._ids(kind)]

    def _above(
        self, area_id: str | None, device_id: str | None, labels: Collection[str]
    ) -> list[str]:
        device = self._devices.async_get(device_id) if device_id else None
        if device and (
            area_id is None
            or area_id == dr.async_get_effective_area_id(self._hass, device)
        ):
            above = [f"device:{device.id}"]
        else:
            above = [f"area:{area_id}"] if area_id else []
        return above + _label_nodes(labels)

    def _entity(self, entity_id: str) -> list[str]:
        exists = (
            entity_id in self._entities.entities
            or self._hass.states.get(entity_id) is not None
            # An entity that is in no registry may simply not be loaded yet.
            or (
                self._hass.state is not CoreState.running and valid_entity_id(entity_id)
            )
        )
        return [entity_id] if exists else []

    def _named(self, kind: str, name: str) -> list[str]:
        if (index := self._by_name.get(kind)) is None:
            index = self._by_name[kind] = defaultdict(list)
            for id_ in self._ids(kind):
                index[_comparable(self._name_of(kind, id_) or id_)].append(id_)
        name = _comparable(name)
        ids = index.get(name) or ([name] if self._name_of(kind, name) else [])
        return [f"{kind}:{id_}" for id_ in ids]

    def _bound(self, key: str) -> str | None:
        bound: str | None = self._store.shelf(Shelf.PLACE_BINDINGS).get(key)
        if bound is None:
            return None
        kind, _, id_ = bound.partition(":")
        if id_:
            return bound if self._name_of(kind, id_) is not None else None
        entry = self._entities.async_get(bound)
        return entry.entity_id if entry else None

    def _ids(self, kind: str) -> Iterable[str]:
        match kind:
            case "floor":
                return self._floors.floors
            case "area":
                return self._areas.areas
            case "label":
                return self._labels.labels
            case "device":
                devices = self._devices
                return [each.id for each in (*devices.devices, *devices.child_devices)]
        return self._sites

    def _name_of(self, kind: str, id_: str) -> str | None:
        """Return a node's name, or None if there is no such node."""
        entry: fr.FloorEntry | ar.AreaEntry | lr.LabelEntry | None
        match kind:
            case "floor":
                entry = self._floors.async_get_floor(id_)
            case "area":
                entry = self._areas.async_get_area(id_)
            case "label":
                entry = self._labels.async_get_label(id_)
            case "device":
                device = self._devices.async_get(id_)
                return (device.name_by_user or device.name or id_) if device else None
            case _:
                return id_ if id_ in self._sites else None
        return entry.name if entry else None


def _label_nodes(labels: Collection[str]) -> list[str]:
    return [f"label:{label}" for label in sorted(labels)]
