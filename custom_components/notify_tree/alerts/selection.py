"""Which entities the alerts watch."""

from collections import defaultdict
from collections.abc import Collection, Iterable

from homeassistant.const import ATTR_DEVICE_CLASS
from homeassistant.core import HomeAssistant, State, split_entity_id
from homeassistant.helpers import entity_registry as er

from ..config.alerts import AlertSettings
from ..const import DOMAIN
from ..engine import MISSING, Refusal, lineage
from ..home.places import Places


def shown_class(state: State | None) -> str | None:
    """Return the device class that a state shows."""
    device_class = state and state.attributes.get(ATTR_DEVICE_CLASS)
    return device_class if isinstance(device_class, str) else None


class Selection:
    """The alerts, indexed so that an entity meets only those that may want it."""

    def __init__(
        self, hass: HomeAssistant, tree: Places, alerts: Iterable[AlertSettings]
    ) -> None:
        """Locate the places that the alerts name, as they are now."""
        self._hass = hass
        self._tree = tree
        self._registry = er.async_get(hass)
        # By place as written.
        self.nodes: dict[str, str] = {}
        # By alert and place as written, why it was not found.
        self.dangling: dict[tuple[str, str], str] = {}
        self.by_entity: dict[str, list[AlertSettings]] = defaultdict(list)
        # Each other alert is under the first that it has of places, classes and domains.
        self._by_place: dict[str, list[AlertSettings]] = defaultdict(list)
        self._by_kind: dict[str, list[AlertSettings]] = defaultdict(list)
        self._by_name: dict[str, AlertSettings] = {}
        for alert in alerts:
            self._index(alert)

    def alerts_for(self, entity_id: str, watching: Collection[str]) -> set[str]:
        """Return the alerts that want an entity, given those that have it so far."""
        entry = self._registry.async_get(entity_id)
        if entry and entry.disabled:
            return set()
        found = {alert.name for alert in self.by_entity.get(entity_id, ())}
        state = self._hass.states.get(entity_id)
        if entry.platform == DOMAIN if entry else not (state or watching):
            return found
        domain, device_class = split_entity_id(entity_id)[0], shown_class(state)
        if entry:
            device_class = (
                entry.device_class or device_class or entry.original_device_class
            )
        # Where only its state told its class, missing data must end nothing.
        has_data = entry and state and state.state not in MISSING
        kept = () if device_class or has_data else watching
        candidates = [
            *self._by_kind.get(domain, ()),
            *self._by_kind.get(device_class or "", ()),
            *(self._by_name[name] for name in kept if name in self._by_name),
        ]
        needs_path = self._by_place or any(alert.exclude for alert in candidates)
        path = lineage(self._tree, entity_id) if needs_path else {}
        for node in path:
            candidates += self._by_place.get(node, ())
        for alert in candidates:
            classes = alert.device_classes
            if (
                alert.suits(domain)
                and (not classes or device_class in classes or alert.name in kept)
                and (alert.at is None or self._is_under(path, alert.at))
                and not self._is_under(path, alert.exclude)
            ):
                found.add(alert.name)
        return found

    def _index(self, alert: AlertSettings) -> None:
        for written in alert.places():
            try:
                self.nodes[written] = self._tree.bind(written)
            except Refusal as refusal:
                self.dangling[alert.name, written] = str(refusal)
                # As written it is on no lineage, until an entity of that id appears.
                self.nodes[written] = written
        if alert.entity_ids:
            for written in alert.entity_ids:
                self.by_entity[self.nodes[written]].append(alert)
            return
        self._by_name[alert.name] = alert
        if alert.at:
            for written in alert.at:
                self._by_place[self.nodes[written]].append(alert)
        else:
            for kind in alert.device_classes or alert.domains:
                self._by_kind[kind].append(alert)

    def _is_under(self, path: Collection[str], places: Iterable[str]) -> bool:
        return any(self.nodes[written] in path for written in places)
