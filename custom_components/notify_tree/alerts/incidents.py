"""The incidents of all alerts, kept in the journal beside their notifications."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Final

from homeassistant.core import callback

from ..coordinator import Coordinator
from ..engine import CALM, Actor, ActorKind, Incident, Text

_SHELF: Final = "incidents"


class Incidents:
    """By alert and entity. They outlive an alert's settings, and Home Assistant."""

    def __init__(self, coordinator: Coordinator, on_change: Callable[[], None]) -> None:
        """Restore them. `on_change` hears when one is raised, ended or renamed."""
        self._coordinator = coordinator
        self._on_change = on_change
        self._known: dict[str, dict[str, Incident]] = defaultdict(dict)
        for key, fields in coordinator.engine.view.shelf(_SHELF).items():
            alert, _, entity_id = key.rpartition(":")
            self._known[alert][entity_id] = Incident(**fields)

    def of(self, alert: str) -> Mapping[str, Incident]:
        """Return an alert's incidents, raised or not yet, by entity."""
        return self._known.get(alert, {})

    def pairs(self) -> list[tuple[str, str]]:
        """Return the alert and the entity of every incident."""
        return [(alert, each) for alert, known in self._known.items() for each in known]

    def is_open(self, incident: Incident) -> bool:
        """Return whether it has a notification that nobody has resolved."""
        # An incident's case stays in memory until it is resolved.
        case = self._coordinator.engine.view.cases.get(incident.uid or "")
        return case is not None and case.standing.resolution is None

    def awaits(self, alert: str, entity_id: str) -> bool:
        """Return whether an entity that is gone left a problem that still matters."""
        incident = self.of(alert).get(entity_id)
        return incident is not None and (incident.uid is None or self.is_open(incident))

    @callback
    def async_put(self, alert: str, entity_id: str, incident: Incident) -> None:
        """Keep an incident, in the commit of whatever was raised or resolved for it."""
        known = self._known[alert]
        if (before := known.get(entity_id, CALM)) == incident:
            return
        if incident == CALM:
            del known[entity_id]
        else:
            known[entity_id] = incident
        fields = None if incident == CALM else asdict(incident)
        self._coordinator.async_remember(_SHELF, f"{alert}:{entity_id}", fields)
        if before.uid != incident.uid:
            self._on_change()

    @callback
    def async_end(
        self, alert: str, entity_id: str, all_clear: Text | None = None
    ) -> None:
        """End an incident, if there is one. With no all-clear, phones are only cleared."""
        incident = self.of(alert).get(entity_id, CALM)
        self.async_put(alert, entity_id, CALM)
        if incident.uid and self.is_open(incident):
            by = Actor(ActorKind.ALERT, alert, alert)
            self._coordinator.async_resolve([incident.uid], by, all_clear)

    @callback
    def async_rename(self, old: str, new: str) -> None:
        """Follow an entity to its new id."""
        for alert, entity_id in self.pairs():
            if entity_id == old:
                self.async_end(alert, new)
                self.async_put(alert, new, self._known[alert][old])
                self.async_put(alert, old, CALM)
