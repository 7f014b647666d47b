"""One alert at work: from the states of its entities to incidents."""

from dataclasses import replace
import time
from typing import Final

from homeassistant.const import ATTR_RESTORED, STATE_UNAVAILABLE
from homeassistant.core import CALLBACK_TYPE, CoreState, HomeAssistant, State, callback
from homeassistant.helpers.event import async_call_later

from ..catalogue import Nature
from ..config.alerts import AlertSettings
from ..const import LOGGER
from ..coordinator import Coordinator
from ..engine import MINUTE, SENDING, Refusal
from ..outbox.loop_guard import refuse_loop
from ..readings import Assessment
from .alarm_panel import disarmer
from .assessor import Assessor
from .debounce import CALM, Debounce, Incident
from .devices import device_entities
from .entity_kinds import is_safety_sensor, kind_of
from .evaluation_errors import EvaluationErrors
from .incidents import Incidents
from .last_reports import LastReports
from .pacing import Pacer
from .probes import ProbeContext
from .request_builder import RequestBuilder
from .startup import Startup

RETRY_REFUSED: Final = MINUTE
# Long enough for all of a device's entities to report a new battery or a return.
RETRY_SECOND_OF_DEVICE: Final = MINUTE


class Watch:
    """Holds only listeners and timers, so a reload may replace it at any moment."""

    def __init__(
        self,
        hass: HomeAssistant,
        coordinator: Coordinator,
        incidents: Incidents,
        reports: LastReports,
        startup: Startup,
        alert: AlertSettings,
    ) -> None:
        """Start with no entities."""
        self._hass = hass
        self._coordinator = coordinator
        self._clock = coordinator.clock
        self._incidents = incidents
        self._startup = startup
        self.alert = alert
        self._debounce = Debounce(alert.raise_after, alert.clear_after)
        self.faults = faults = EvaluationErrors(hass, alert.name)
        tree = coordinator.directory.tree
        self.assessor = Assessor(
            ProbeContext(
                hass,
                self._clock,
                tree,
                alert,
                faults,
                reports,
                incidents,
                self.async_review,
            )
        )
        self.request_builder = RequestBuilder(
            hass, coordinator, incidents, faults, alert
        )
        self.states: dict[str, State | None] = {}
        self._timers: dict[str, CALLBACK_TYPE] = {}
        self._raising: set[str] = set()
        self._pacer = Pacer(hass, self.async_review)
        # What to call each safety sensor, should its integration delete it.
        self._guards: dict[str, str] = {}

    @callback
    def async_observe(self, entity_id: str, state: State | None) -> None:
        """Watch an entity, which has this state now."""
        # A problem that waits for its turn counts, however soon it is over.
        self._pacer.async_hurry(entity_id)
        before, self.states[entity_id] = self.states.get(entity_id), state
        if state and self.alert.preset and state.state == self.alert.preset.answered_by:
            self._take_disarming(before, state)
        if state and self.alert.watches_devices:
            # Only an entity that no integration provides can be deleted by a user.
            if state.attributes.get(ATTR_RESTORED):
                self._guards.pop(entity_id, None)
            elif is_safety_sensor(self._hass, entity_id):
                self._guards[entity_id] = self.request_builder.subject(state)
        self.assessor.probe.async_follow(entity_id, state)
        self.async_review(entity_id)

    @callback
    def async_release(self, entity_id: str) -> None:
        """Stop watching an entity, and leave its incident as it is."""
        del self.states[entity_id]
        self._pacer.async_forget(entity_id)
        self._guards.pop(entity_id, None)
        self._cancel_timer(entity_id)
        self.assessor.async_forget(entity_id)
        self.faults.async_forget(entity_id)

    @callback
    def async_lose(self, entity_id: str) -> bool:
        """Note that an entity was deleted, and return whether that is a problem."""
        if (subject := self._guards.pop(entity_id, None)) is None:
            return False
        incident = replace(self._incident(entity_id), lost=subject)
        self._incidents.async_put(self.alert.name, entity_id, incident)
        self.async_observe(entity_id, None)
        return True

    def misses(self, entity_id: str) -> bool:
        """Return whether an entity is watched because it was deleted."""
        return self.alert.watches_devices and bool(self._incident(entity_id).lost)

    @callback
    def async_review(self, entity_id: str) -> None:
        """Raise or end an entity's incident, or set a timer to."""
        if entity_id not in self.states:
            return
        self._cancel_timer(entity_id)
        if entity_id in self._raising:
            # It is one of our own entities, which the raising itself changed.
            self._review_after(0, entity_id)
            return
        name, state, now = self.alert.name, self.states[entity_id], self._clock.now()
        incident = self._incident(entity_id)
        if incident.lost and state and state.state != STATE_UNAVAILABLE:
            incident = replace(incident, lost=None)
        finding = self._find(entity_id, state, incident)
        if finding is Assessment.PROBLEM and incident.uid:
            incident = self._after_edit(entity_id, incident)
            incident = self._after_relay(state, incident)
        incident, due = self._debounce.follow(incident, finding, now)
        if due is None or due > now:
            self._incidents.async_put(name, entity_id, incident)
            if due is not None:
                self._review_after(due - now, entity_id)
        elif not self._pacer.async_admits(entity_id):
            self._incidents.async_put(name, entity_id, incident)
            return
        elif incident.uid is not None:
            self._clear(entity_id, incident, is_fine=finding is Assessment.FINE)
        elif self._device_has_incident(entity_id):
            self._incidents.async_put(name, entity_id, incident)
            self._review_after(RETRY_SECOND_OF_DEVICE, entity_id)
        else:
            self._raise(entity_id, state, incident)
        if finding is not Assessment.UNKNOWN:
            self._startup.async_compared(name, entity_id)

    def _take_disarming(self, before: State | None, state: State) -> None:
        coordinator = self._coordinator
        who = disarmer(self._hass, coordinator.directory.roster, before, state)
        uids = [
            case.uid
            for (alert, _), case in self._incidents.unresolved({state.entity_id})
            if alert == self.alert.name and case.unanswered
        ]
        if who and uids:
            coordinator.async_answer(uids, who)

    def _incident(self, entity_id: str) -> Incident:
        return self._incidents.of(self.alert.name).get(entity_id, CALM)

    def _find(
        self, entity_id: str, state: State | None, incident: Incident
    ) -> Assessment:
        if incident.lost:
            return Assessment.PROBLEM
        finding = self.assessor.async_assess(
            entity_id, state, raised=bool(incident.uid)
        )
        # A restart is no loss of data, or it would end every suppression.
        if self._hass.state is CoreState.running and (
            case := self._incidents.open_case(incident.uid)
        ):
            has_data = finding is not Assessment.UNKNOWN
            if case.problem.has_data is not has_data:
                self._coordinator.async_apply(
                    lambda engine, _now: engine.set_data_available(
                        case.uid, has_data=has_data
                    )
                )
        if finding is not Assessment.PROBLEM and self._startup.doubts_good_news:
            return Assessment.UNKNOWN
        return finding

    def _after_edit(self, entity_id: str, incident: Incident) -> Incident:
        """Take back an incident that nobody has heard of, if it would now go another way."""
        case = self._incidents.open_case(incident.uid)
        episode = case and self._incidents.episode(case.notification)
        if (
            not (case and episode and case.facts.open)
            or episode.routing in (None, self.request_builder.routing)
            or any(d.has_told or d.state in SENDING for d in case.deliveries)
        ):
            return incident
        self._incidents.async_withdraw(self.alert.name, entity_id)
        waited = min(episode.began, self._clock.now() - self.alert.raise_after)
        return Incident(since=waited, lost=incident.lost)

    def _after_relay(self, state: State | None, incident: Incident) -> Incident:
        """Take back a relay's incident when its own sensor trips, which is a new alarm."""
        case = self._incidents.open_case(incident.uid)
        conduct = case and case.notification.conduct
        if not (state and conduct and conduct.is_relay):
            return incident
        if kind_of(self._hass, self.alert, state) == Nature.RELAY:
            return incident
        self._incidents.async_withdraw(self.alert.name, state.entity_id)
        return Incident(since=self._clock.now() - self.alert.raise_after)

    def _device_has_incident(self, entity_id: str) -> bool:
        """Return whether another entity has already said what this entity would."""
        preset = self.alert.preset
        if preset is None or not preset.once_a_device:
            return False
        return any(
            self._incident(entry.entity_id).uid and entry.platform not in preset.hubs
            for entry in device_entities(self._hass, entity_id)
        )

    def _raise(self, entity_id: str, state: State | None, incident: Incident) -> None:
        began = (
            self.assessor.probe.began(entity_id) or incident.since or self._clock.now()
        )
        request, episode = self.request_builder.draft(entity_id, began)
        self._raising.add(entity_id)
        try:
            # A light that our own channel flashes is no problem, unless it stays on.
            if state and time.time() < state.last_updated_timestamp + RETRY_REFUSED:
                refuse_loop(state.context)
            # Sensors that trip in one turn of the loop go in one message.
            uid = self._coordinator.async_raise(request, at_once=False).uid
        except Refusal as refusal:
            LOGGER.warning("The alert %s will try again: %s", self.alert.name, refusal)
            self._review_after(RETRY_REFUSED, entity_id)
        else:
            self._incidents.async_note_episode(uid, episode)
            incident = Incident(uid=uid, lost=incident.lost)
        finally:
            self._raising.remove(entity_id)
        self._incidents.async_put(self.alert.name, entity_id, incident)

    def _clear(self, entity_id: str, incident: Incident, *, is_fine: bool) -> None:
        all_clear = None
        if is_fine and (case := self._incidents.open_case(incident.uid)):
            ended = incident.since or self._clock.now()
            all_clear = self.request_builder.all_clear(case.notification, ended)
        self._incidents.async_clear(
            self.alert.name, entity_id, self.alert.actor, all_clear
        )

    def _review_after(self, delay: float, entity_id: str) -> None:
        @callback
        def review(_now: object) -> None:
            self.async_review(entity_id)

        self._cancel_timer(entity_id)
        self._timers[entity_id] = async_call_later(self._hass, delay, review)

    def _cancel_timer(self, entity_id: str) -> None:
        if cancel := self._timers.pop(entity_id, None):
            cancel()
