"""Runs one alert: turns the states of its entities into raised and ended incidents."""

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
from ..problem_states import Assessment
from .alarm_panel_details import disarmer
from .debounce import NO_INCIDENT, Debounce, Incident
from .detectors import DetectorContext
from .device_lookup import device_entities
from .entity_evaluation import Assessor
from .entity_kinds import is_safety_sensor, kind_of
from .evaluation_errors import EvaluationErrors
from .event_loop_batching import Pacer
from .incidents import Incidents
from .last_reports import LastReports
from .request_builder import RequestBuilder
from .startup_check import Startup

RETRY_REFUSED: Final = MINUTE
# How long an entity waits while another entity of its device has an incident. It is
# long enough for all of them to report a new battery, or that the device is back.
RETRY_SECOND_OF_DEVICE: Final = MINUTE


class Watch:
    """Watches the entities of one alert.

    Everything durable is in `Incidents`, so a reload may replace a watch at any moment.
    """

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
        self.errors = errors = EvaluationErrors(hass, alert.name)
        tree = coordinator.directory.tree
        self.assessor = Assessor(
            DetectorContext(
                hass,
                self._clock,
                tree,
                alert,
                errors,
                reports,
                incidents,
                self.async_review,
            )
        )
        self.request_builder = RequestBuilder(
            hass, coordinator, incidents, errors, alert
        )
        self.states: dict[str, State | None] = {}
        self._timers: dict[str, CALLBACK_TYPE] = {}
        self._raising: set[str] = set()
        self._pacer = Pacer(hass, self.async_review)
        # The name of each safety sensor, kept for the message in case its integration
        # deletes it.
        self._safety_sensor_names: dict[str, str] = {}

    @callback
    def async_observe(self, entity_id: str, state: State | None) -> None:
        """Take an entity's current state, and start watching the entity if it is new."""
        # If the previous state is still queued in the pacer, handle it first. Otherwise
        # a brief problem would be overwritten and never raised.
        self._pacer.async_review_now(entity_id)
        before, self.states[entity_id] = self.states.get(entity_id), state
        if state and self.alert.preset and state.state == self.alert.preset.answered_by:
            self._answer_if_disarmed(before, state)
        if state and self.alert.watches_devices:
            # A user can delete only a restored entity, which no integration provides
            # any more. That is deliberate, and so not a problem.
            if state.attributes.get(ATTR_RESTORED):
                self._safety_sensor_names.pop(entity_id, None)
            elif is_safety_sensor(self._hass, entity_id):
                self._safety_sensor_names[entity_id] = self.request_builder.subject(
                    state
                )
        self.assessor.detector.async_follow(entity_id, state)
        self.async_review(entity_id)

    @callback
    def async_release(self, entity_id: str) -> None:
        """Stop watching an entity, and leave its incident as it is."""
        del self.states[entity_id]
        self._pacer.async_forget(entity_id)
        self._safety_sensor_names.pop(entity_id, None)
        self._cancel_timer(entity_id)
        self.assessor.async_forget(entity_id)
        self.errors.async_forget(entity_id)

    @callback
    def async_note_deleted(self, entity_id: str) -> bool:
        """Note that an entity was deleted, and return whether that is a problem."""
        if (subject := self._safety_sensor_names.pop(entity_id, None)) is None:
            return False
        incident = replace(self._incident(entity_id), lost=subject)
        self._incidents.async_put(self.alert.name, entity_id, incident)
        self.async_observe(entity_id, None)
        return True

    def tracks_deleted(self, entity_id: str) -> bool:
        """Return whether an entity is still watched because its deletion is the problem."""
        return self.alert.watches_devices and bool(self._incident(entity_id).lost)

    @callback
    def async_review(self, entity_id: str) -> None:
        """Test an entity, and raise or end its incident, either now or by a timer."""
        if entity_id not in self.states:
            return
        self._cancel_timer(entity_id)
        if entity_id in self._raising:
            # Raising the incident changed this very entity, so it is one of Notify
            # Tree's. Review it once the raise has finished.
            self._review_after(0, entity_id)
            return
        name, state, now = self.alert.name, self.states[entity_id], self._clock.now()
        incident = self._incident(entity_id)
        if incident.lost and state and state.state != STATE_UNAVAILABLE:
            incident = replace(incident, lost=None)
        finding = self._assess(entity_id, state, incident)
        # A sensor that reports again can bring on a recheck, which has a new uid.
        incident = replace(incident, uid=self._incident(entity_id).uid)
        if finding is Assessment.PROBLEM and incident.uid:
            incident = self._withdraw_if_rerouted(entity_id, incident)
            incident = self._withdraw_if_no_longer_relayed(state, incident)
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

    def _answer_if_disarmed(self, before: State | None, state: State) -> None:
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
        return self._incidents.of(self.alert.name).get(entity_id, NO_INCIDENT)

    def _assess(
        self, entity_id: str, state: State | None, incident: Incident
    ) -> Assessment:
        if incident.lost:
            return Assessment.PROBLEM
        finding = self.assessor.async_assess(
            entity_id, state, raised=bool(incident.uid)
        )
        # Tell the engine whether the entity has data, but not while Home Assistant
        # starts or stops. Otherwise every restart would end the suppression of other
        # alerts.
        if self._hass.state is CoreState.running and (
            case := self._incidents.open_case(incident.uid)
        ):
            has_data = finding is not Assessment.UNKNOWN
            if case.problem.has_data is not has_data:
                is_wrong = finding is Assessment.PROBLEM if has_data else None
                self._coordinator.async_apply(
                    lambda engine, now: engine.note_reading(
                        case.uid, now, is_wrong=is_wrong
                    )
                )
        if finding is not Assessment.PROBLEM and self._startup.in_grace_period:
            return Assessment.UNKNOWN
        # A power cut often takes its own sensor offline, so `for` runs out without it.
        is_waiting = incident.since is not None and incident.uid is None
        if finding is Assessment.UNKNOWN and is_waiting and self.alert.watches_power:
            return Assessment.PROBLEM
        return finding

    def _withdraw_if_rerouted(self, entity_id: str, incident: Incident) -> Incident:
        """Withdraw an unsent incident whose routing was edited, so that it is raised afresh."""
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

    def _withdraw_if_no_longer_relayed(
        self, state: State | None, incident: Incident
    ) -> Incident:
        """Withdraw a relayed alarm once the device's own sensor trips, to raise a new alarm."""
        case = self._incidents.open_case(incident.uid)
        options = case and case.notification.conduct
        if not (state and options and options.is_relay):
            return incident
        if kind_of(self._hass, self.alert, state) == Nature.RELAY:
            return incident
        self._incidents.async_withdraw(self.alert.name, state.entity_id)
        return Incident(since=self._clock.now() - self.alert.raise_after)

    def _device_has_incident(self, entity_id: str) -> bool:
        """Return whether the alert allows one incident per device, and this device has one."""
        preset = self.alert.preset
        if preset is None or not preset.once_a_device:
            return False
        return any(
            self._incident(entry.entity_id).uid and entry.platform not in preset.hubs
            for entry in device_entities(self._hass, entity_id)
        )

    def _raise(self, entity_id: str, state: State | None, incident: Incident) -> None:
        began = (
            self.assessor.detector.began(entity_id)
            or incident.since
            or self._clock.now()
        )
        request, episode = self.request_builder.draft(entity_id, began)
        self._raising.add(entity_id)
        try:
            # Avoid a loop: ignore a state that one of our own channels has just set,
            # such as a flashed light. If the state lasts, the retry raises it.
            if state and time.time() < state.last_updated_timestamp + RETRY_REFUSED:
                refuse_loop(state.context)
            # Not at once, so that sensors which trip in the same turn of the event loop
            # share one message.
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
