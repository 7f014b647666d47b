"""Alerts: watch states, raise an incident for each entity, and resolve it."""

from collections.abc import Collection, Iterator, Sequence
from functools import partial
from typing import Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.util.signal_type import SignalType

from ..config.alert_criteria import CheckIn, Limits, SilentFor
from ..config.settings import Settings
from ..const import DOMAIN
from ..coordinator import Coordinator
from ..engine import (
    Answered,
    Case,
    Choice,
    Decision,
    Notification,
    Request,
    Resolved,
    Text,
    lineage,
)
from ..storage.key_value_store import Shelf
from .alert_watcher import Watch
from .answer_actions import AnswerActions
from .entity_kinds import members_of
from .entity_tracker import EntityTracker
from .incidents import Incidents
from .last_reports import LastReports
from .startup_check import Startup
from .watched_entities import Coverage

# Sent when an incident is raised or ended, or an alert is switched.
SIGNAL_ALERTS: Final = SignalType[()](f"{DOMAIN}_alerts")
_ENDS: Final = (Answered, Resolved)


class Alerts:
    """Runs all alerts.

    This object outlives a reload, and so keeps the incidents and the on/off switches.
    Each alert's `Watch` is rebuilt whenever the settings change.
    """

    def __init__(self, hass: HomeAssistant, coordinator: Coordinator) -> None:
        """Restore the incidents. Nothing is watched before `async_configure`."""
        self._hass = hass
        self._coordinator = coordinator
        self._incidents = incidents = Incidents(coordinator, self._notify_listeners)
        incidents.async_recover_untracked()
        self._reports = LastReports(hass, coordinator)
        self._watches: dict[str, Watch] = {}
        self._startup = Startup(
            hass,
            coordinator,
            (
                (name, entity_id)
                for name, entity_id in incidents.pairs()
                if incidents.open_case(incidents.of(name)[entity_id].uid)
            ),
            self._review_all,
        )
        self._tracker = self._tracker_for({})
        self._answer_actions = AnswerActions(
            hass, coordinator, incidents, self._watch_of
        )
        # Never unsubscribed, because answers can still arrive after `async_stop`.
        coordinator.async_listen(self._on_answered_or_resolved, *_ENDS)
        coordinator.templating.restater = self._restate

    async def async_configure(self, settings: Settings) -> None:
        """Start watching, or apply new settings. Open incidents and their timing are kept."""
        incidents, reports, startup = self._incidents, self._reports, self._startup
        watches = {
            name: Watch(self._hass, self._coordinator, incidents, reports, startup, a)
            for name, a in settings.alerts.items()
        }
        for watch in watches.values():
            await watch.assessor.async_setup()
        self._tracker.async_stop()
        self._watches = watches
        is_skipped = partial(settings.is_skipped, "alerts")
        # A new alert that takes a deleted alert's key must not start switched off.
        for name in self._coordinator.store.shelf(Shelf.ALERTS_OFF).keys() - watches:
            if not is_skipped(name):
                self._coordinator.store.put(Shelf.ALERTS_OFF, name, None)
        orphans = {pair for pair in incidents.active_pairs() if pair[0] not in watches}
        # End the incidents of deleted alerts only. An alert that was skipped for a typo
        # keeps its incidents, since the problem may still be there.
        incidents.async_dismiss({p for p in orphans if not is_skipped(p[0])})
        for pair in orphans:
            startup.async_compared(*pair)
        reports.async_keep_only(
            lambda name: (
                isinstance(watches[name].alert.test, SilentFor | CheckIn)
                if name in watches
                else is_skipped(name)
            )
        )
        self._tracker = self._tracker_for(watches)
        self._tracker.async_start()
        self._answer_actions.async_start()

    async def async_stop(self) -> None:
        """Stop watching. The incidents stay stored for the next start."""
        self._startup.async_stop()
        self._tracker.async_stop()
        self._tracker = self._tracker_for({})
        self._reports.async_stop()
        await self._answer_actions.async_stop()

    @callback
    def async_report_late_answer(
        self, case: Case, person: str | None, choice: Choice
    ) -> None:
        """Handle a button pressed after another answer, or after the incident ended."""
        self._answer_actions.async_report_late_answer(case, person, choice)

    def is_enabled(self, name: str) -> bool:
        """Return whether an alert's switch is on."""
        return name not in self._coordinator.store.shelf(Shelf.ALERTS_OFF)

    @callback
    def async_switch(self, name: str, *, on: bool) -> None:
        """Turn an alert on or off. Turning it off ends its incidents with no all-clear."""
        self._coordinator.store.put(Shelf.ALERTS_OFF, name, None if on else True)
        self._tracker.async_rescan_all()
        self._reports.async_keep_only(self.is_enabled)
        self._notify_listeners()

    def incidents(self, name: str) -> list[str]:
        """Return the entities for which an alert has raised an incident."""
        return sorted(key for key, each in self._incidents.of(name).items() if each.uid)

    def coverage(self, name: str) -> Coverage:
        """Return what an alert watches and leaves out. Both are empty while it is off."""
        return self._tracker.coverage(name)

    def watched(self, name: str) -> Collection[str]:
        """Return a live view of the entities that an alert watches."""
        watch = self._watch_of(name)
        return watch.states.keys() if watch else ()

    def dependencies(self, name: str) -> set[str]:
        """Return the entities that an alert relies on: conditions, thresholds and group members."""
        if not ((watch := self._watch_of(name)) and watch.states):
            return set()
        test = watch.alert.test
        limits = test.entity_ids if isinstance(test, Limits) else ()
        members = (
            each for state in watch.states.values() for each in members_of(state)
        )
        return {*watch.assessor.condition_entities, *limits, *members}

    def is_left_out(self, entity_id: str) -> bool:
        """Return whether any alert matches an entity but deliberately leaves it out."""
        return self._tracker.is_left_out(entity_id)

    def defect(self, name: str) -> str | None:
        """Return why an enabled alert cannot work, or None if it can."""
        return self._tracker.defect(name) if self.is_enabled(name) else None

    def request_for(self, name: str, entity_id: str) -> Request | None:
        """Return a sample of the request that an alert would raise for an entity."""
        watch = self._watch_of(name)
        return watch.request_builder.sample(entity_id) if watch else None

    def watched_at(self, name: str, source: str) -> Iterator[str]:
        """Return the entities that an alert watches at or below a node."""
        tree, watched = self._coordinator.directory.tree, self.coverage(name).watched
        if source in watched:
            return iter([source])
        return (each for each in watched if source in lineage(tree, each))

    def sample(self, name: str, source: str) -> Request | None:
        """Return a sample request for the first entity that an alert watches at a node."""
        entity_id = next(self.watched_at(name, source), None)
        return self.request_for(name, entity_id) if entity_id else None

    def _tracker_for(self, watches: dict[str, Watch]) -> EntityTracker:
        tree = self._coordinator.directory.tree
        return EntityTracker(
            self._hass, tree, self._incidents, self._startup, watches, self.is_enabled
        )

    def _watch_of(self, name: str) -> Watch | None:
        return self._watches.get(name)

    def _restate(
        self, notification: Notification, cleared_at: float | None
    ) -> Text | None:
        watch = self._watch_of(notification.alert or "")
        return (
            watch.request_builder.restate(notification, cleared_at) if watch else None
        )

    @callback
    def _on_answered_or_resolved(self, decisions: Sequence[Decision]) -> None:
        for each in decisions:
            if isinstance(each, Notification) and each.follows and each.alert:
                self._incidents.async_hand_over(each)
        facts = [each for each in decisions if isinstance(each, _ENDS)]
        self._answer_actions.async_handle_facts(facts)
        for fact in facts:
            if isinstance(fact, Resolved):
                self._incidents.async_forget_episode(fact.uid)

    def _review_all(self) -> None:
        self._tracker.async_review_all()

    def _notify_listeners(self) -> None:
        async_dispatcher_send(self._hass, SIGNAL_ALERTS)
