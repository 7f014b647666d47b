"""The incidents of all alerts, kept in the journal beside their notifications."""

from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterator, Mapping
from dataclasses import asdict, dataclass, replace

from homeassistant.core import callback, valid_entity_id

from ..coordinator import Coordinator
from ..engine import SYSTEM, Actor, Case, Notification, Text
from ..storage.store import Shelf
from .debounce import CALM, Incident

# An alert's key and an entity's id.
type Pair = tuple[str, str]


@dataclass(frozen=True, slots=True)
class Episode:
    """The latest occurrence of a notification's problem. Its field names are stored."""

    entity_id: str
    began: float
    # The state, or the attribute that is tested, as it was raised.
    reading: str
    # A checksum of the settings that said who is told and when, to detect an edit.
    routing: int | None = None


class Incidents:
    """By alert and entity. They outlive an alert's settings, and Home Assistant.

    A notification may outlive its incident, while it awaits an answer or a relapse.
    """

    def __init__(self, coordinator: Coordinator, on_change: Callable[[], None]) -> None:
        """Restore the incidents. `on_change` hears of each raise, end or rename."""
        self._coordinator = coordinator
        self._store, self._view = coordinator.store, coordinator.view
        self._on_change = on_change
        self._known: dict[str, dict[str, Incident]] = defaultdict(dict)
        for key, fields in self._store.shelf(Shelf.INCIDENTS).items():
            alert, _, entity_id = key.rpartition(":")
            self._known[alert][entity_id] = Incident(**fields)
        for uid in list(self._store.shelf(Shelf.INCIDENT_EPISODES)):
            if self.open_case(uid) is None:
                self.async_forget_episode(uid)

    @callback
    def async_adopt_strays(self) -> None:
        """Account for the open incidents that the shelf has lost, as on a full disk."""
        strays = [(pair, case) for pair, case in self.unresolved() if case.is_wrong]
        for (alert, entity_id), case in sorted(strays, key=lambda each: each[1].uid):
            known = self.of(alert).get(entity_id, CALM)
            if self.open_case(known.uid) is None:
                self.async_put(alert, entity_id, Incident(uid=case.uid))
            elif case.uid != known.uid:
                raiser = case.notification.raised_by or SYSTEM
                self._coordinator.async_resolve([case.uid], raiser)

    def of(self, alert: str) -> Mapping[str, Incident]:
        """Return an alert's incidents, raised or not yet, by entity."""
        return self._known.get(alert, {})

    def pairs(self) -> list[Pair]:
        """Return the alert and the entity of every incident."""
        return [(alert, each) for alert, known in self._known.items() for each in known]

    def holdings(self) -> set[Pair]:
        """Return the alert and the entity of every incident and open notification."""
        return {*self.pairs(), *(pair for pair, _ in self.unresolved())}

    def unresolved(
        self, entity_ids: Container[str] | None = None
    ) -> Iterator[tuple[Pair, Case]]:
        """Return the open notifications that alerts raised here, for some entities or all."""
        view = self._view
        entities = {case.uid: case.notification.source for case in view.watched()}
        # An episode follows a rename, and is there before the engine first decides.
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
        """Return whether an entity that is gone left a problem that still matters."""
        incident = self.of(alert).get(entity_id)
        if incident is None:
            return any(pair[0] == alert for pair, _ in self.unresolved({entity_id}))
        if (case := self.open_case(incident.uid)) is None:
            return incident.uid is None
        # A deleted sensor may never return, so an answer is the end of it.
        return not (incident.lost and case.facts.answer)

    def episode(self, notification: Notification) -> Episode | None:
        """Return what a notification is about, if it is an alert's."""
        if fields := self._store.shelf(Shelf.INCIDENT_EPISODES).get(notification.uid):
            return Episode(**fields)
        match notification.payload:
            case {"entity_id": str(entity_id), "state": str(state)}:
                return Episode(entity_id, notification.raised_at, state)
        return None

    @callback
    def async_note_episode(self, uid: str, episode: Episode) -> None:
        """Keep what a notification is about, until it is resolved."""
        self._store.put(Shelf.INCIDENT_EPISODES, uid, asdict(episode))

    @callback
    def async_forget_episode(self, uid: str) -> None:
        """Note that a notification is resolved."""
        self._store.put(Shelf.INCIDENT_EPISODES, uid, None)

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
        self._coordinator.store.put(Shelf.INCIDENTS, f"{alert}:{entity_id}", fields)
        if before.uid != incident.uid:
            self._on_change()

    @callback
    def async_hand_over(self, recheck: Notification) -> None:
        """Make a recheck the notification of the incident that was answered."""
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
        incident = self.of(alert).get(entity_id, CALM)
        self.async_put(alert, entity_id, CALM)
        if case := self.open_case(incident.uid):
            self._coordinator.async_resolve([case.uid], by, all_clear)

    @callback
    def async_withdraw(self, alert: str, entity_id: str) -> None:
        """End an incident with no all-clear, and leave any earlier alarm of its entity."""
        self.async_clear(alert, entity_id, SYSTEM, None)

    @callback
    def async_dismiss(self, pairs: Collection[Pair]) -> None:
        """End for good, with no all-clear, all that alerts have raised for entities."""
        if not pairs:
            return
        found = self.unresolved({entity_id for _, entity_id in pairs})
        uids = {case.uid for pair, case in found if pair in pairs}
        for alert, entity_id in pairs:
            if case := self.open_case(self.of(alert).get(entity_id, CALM).uid):
                uids.add(case.uid)
            self.async_put(alert, entity_id, CALM)
        if uids:
            self._coordinator.async_resolve(uids, SYSTEM)

    @callback
    def async_rename(self, old: str, new: str) -> None:
        """Follow an entity to its new id."""
        holders = {alert for alert, each in self.holdings() if each == old}
        self.async_dismiss({(alert, new) for alert in holders})
        for _, case in self.unresolved({old}):
            if episode := self.episode(case.notification):
                self.async_note_episode(case.uid, replace(episode, entity_id=new))
        for alert in holders:
            self.async_put(alert, new, self.of(alert).get(old, CALM))
            self.async_put(alert, old, CALM)
