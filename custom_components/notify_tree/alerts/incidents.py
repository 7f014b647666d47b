"""The incidents of all alerts, kept in the journal beside their notifications."""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from dataclasses import asdict, dataclass, replace

from homeassistant.core import callback, valid_entity_id

from ..coordinator import Coordinator
from ..engine import SYSTEM, Actor, Case, Notification, Text
from ..storage.key_value_store import Shelf
from .debounce import NO_INCIDENT, Incident

# An alert's key and an entity's id.
type Pair = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Episode:
    """The details of the problem behind a notification. Its field names are stored."""

    entity_id: str
    began: float
    # The tested state or attribute, at the time that the problem was raised.
    reading: str
    # A checksum of the settings that said who is told and when, to detect an edit.
    routing: int | None = None


class Incidents:
    """Stores the incidents by alert and entity, across reloads and restarts.

    A notification can stay open after its incident has ended: it may still need an
    answer, or be waiting to see whether the problem returns.
    """

    def __init__(self, coordinator: Coordinator, on_change: Callable[[], None]) -> None:
        """Restore the incidents. `on_change` is called after each raise, end or rename."""
        self._coordinator = coordinator
        self._store, self._view = coordinator.store, coordinator.view
        self._on_change = on_change
        self._by_alert: dict[str, dict[str, Incident]] = defaultdict(dict)
        for key, fields in self._store.shelf(Shelf.INCIDENTS).items():
            alert, _, entity_id = key.rpartition(":")
            self._by_alert[alert][entity_id] = Incident(**fields)
        for uid in list(self._store.shelf(Shelf.INCIDENT_EPISODES)):
            if self.open_case(uid) is None:
                self.async_forget_episode(uid)

    @callback
    def async_recover_untracked(self) -> None:
        """Recover open notifications whose incident record was lost, as on a full disk.

        Each gets its record back, or is resolved if its entity has another open
        notification.
        """
        untracked = [(pair, case) for pair, case in self.unresolved() if case.is_wrong]
        for (alert, entity_id), case in sorted(untracked, key=lambda each: each[1].uid):
            stored = self.of(alert).get(entity_id, NO_INCIDENT)
            if self.open_case(stored.uid) is None:
                self.async_put(alert, entity_id, Incident(uid=case.uid))
            elif case.uid != stored.uid:
                raiser = case.notification.raised_by or SYSTEM
                self._coordinator.async_resolve([case.uid], raiser)

    def of(self, alert: str) -> Mapping[str, Incident]:
        """Return an alert's incidents, raised or not yet, by entity."""
        return self._by_alert.get(alert, {})

    def pairs(self) -> list[Pair]:
        """Return the alert and the entity of every incident."""
        return [
            (alert, each)
            for alert, by_entity in self._by_alert.items()
            for each in by_entity
        ]

    def active_pairs(self) -> set[Pair]:
        """Return the alert and the entity of every incident and open notification."""
        return {*self.pairs(), *(pair for pair, _ in self.unresolved())}

    def unresolved(
        self, entity_ids: Container[str] | None = None
    ) -> Iterator[tuple[Pair, Case]]:
        """Return the open notifications that alerts raised here, for some entities or all."""
        view = self._view
        entities = {case.uid: case.notification.source for case in view.watched()}
        # Prefer the episode's entity id. It is updated on a rename, and is available
        # before the engine's first decision.
        entities |= {
            uid: e["entity_id"]
            for uid, e in self._store.shelf(Shelf.INCIDENT_EPISODES).items()
        }
        for uid, entity_id in entities.items():
            if (
                (entity_ids is None or entity_id in entity_ids)
                and (case := self.open_case(uid))
                and case.notification.conduct
                and (alert := case.notification.alert)
                and valid_entity_id(entity_id)
            ):
                yield (alert, entity_id), case

    def open_case(self, uid: str | None) -> Case | None:
        """Return the case of a notification, unless it is resolved."""
        # An incident's case stays in memory until it is resolved.
        case = self._view.cases.get(uid or "")
        return case if case and case.facts.resolution is None else None

    def awaits(self, alert: str, entity_id: str) -> bool:
        """Return whether an entity that has no state must still be watched, for an open problem."""
        incident = self.of(alert).get(entity_id)
        if incident is None:
            return any(pair[0] == alert for pair, _ in self.unresolved({entity_id}))
        if (case := self.open_case(incident.uid)) is None:
            return incident.uid is None
        # A deleted sensor may never come back, so stop waiting once someone has
        # answered.
        return not (incident.lost and case.facts.answer)

    def episode(self, notification: Notification) -> Episode | None:
        """Return the episode behind a notification, or None if no alert raised it."""
        if fields := self._store.shelf(Shelf.INCIDENT_EPISODES).get(notification.uid):
            return Episode(**fields)
        match notification.payload:
            case {"entity_id": str(entity_id), "state": str(state)}:
                return Episode(entity_id, notification.raised_at, state)
        return None

    @callback
    def async_note_episode(self, uid: str, episode: Episode) -> None:
        """Store a notification's episode, until the notification is resolved."""
        self._store.put(Shelf.INCIDENT_EPISODES, uid, asdict(episode))

    @callback
    def async_forget_episode(self, uid: str) -> None:
        """Delete the episode of a notification that has been resolved."""
        self._store.put(Shelf.INCIDENT_EPISODES, uid, None)

    @callback
    def async_put(self, alert: str, entity_id: str, incident: Incident) -> None:
        """Store an incident, in the same commit as the notification raised or resolved for it."""
        by_entity = self._by_alert[alert]
        if (before := by_entity.get(entity_id, NO_INCIDENT)) == incident:
            return
        if incident == NO_INCIDENT:
            del by_entity[entity_id]
        else:
            by_entity[entity_id] = incident
        fields = None if incident == NO_INCIDENT else asdict(incident)
        self._coordinator.store.put(Shelf.INCIDENTS, f"{alert}:{entity_id}", fields)
        if before.uid != incident.uid:
            self._on_change()

    @callback
    def async_hand_over(self, recheck: Notification) -> None:
        """Move an answered notification's incident and episode to the recheck that follows it."""
        fields = self._store.shelf(Shelf.INCIDENT_EPISODES).get(recheck.follows or "")
        self._store.put(Shelf.INCIDENT_EPISODES, recheck.uid, fields)
        for entity_id, incident in list(self.of(recheck.alert or "").items()):
            if incident.uid == recheck.follows:
                handed = replace(incident, uid=recheck.uid)
                self.async_put(recheck.alert or "", entity_id, handed)

    @callback
    def async_clear(
        self, alert: str, entity_id: str, by: Actor, all_clear: Text | None
    ) -> None:
        """End an incident whose problem is over. Its notification may stay open."""
        incident = self.of(alert).get(entity_id, NO_INCIDENT)
        self.async_put(alert, entity_id, NO_INCIDENT)
        if case := self.open_case(incident.uid):
            self._coordinator.async_resolve([case.uid], by, all_clear)

    @callback
    def async_withdraw(self, alert: str, entity_id: str) -> None:
        """End an incident with no all-clear. Earlier notifications for its entity stay open."""
        self.async_clear(alert, entity_id, SYSTEM, None)

    @callback
    def async_dismiss(self, pairs: Collection[Pair]) -> None:
        """End the incidents and all open notifications of (alert, entity) pairs, quietly."""
        if not pairs:
            return
        found = self.unresolved({entity_id for _, entity_id in pairs})
        uids = {case.uid for pair, case in found if pair in pairs}
        for alert, entity_id in pairs:
            if case := self.open_case(self.of(alert).get(entity_id, NO_INCIDENT).uid):
                uids.add(case.uid)
            self.async_put(alert, entity_id, NO_INCIDENT)
        if uids:
            self._coordinator.async_resolve(uids, SYSTEM)

    @callback
    def async_rename(self, old: str, new: str) -> None:
        """Move an entity's incidents to its new id."""
        alerts = {alert for alert, each in self.active_pairs() if each == old}
        self.async_dismiss({(alert, new) for alert in alerts})
        for _, case in self.unresolved({old}):
            if episode := self.episode(case.notification):
                self.async_note_episode(case.uid, replace(episode, entity_id=new))
        for alert in alerts:
            self.async_put(alert, new, self.of(alert).get(old, NO_INCIDENT))
            self.async_put(alert, old, NO_INCIDENT)
