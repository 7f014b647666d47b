"""One alert at work: from the states of its entities to incidents."""

from dataclasses import replace
import time
from typing import Final

from homeassistant.core import CALLBACK_TYPE, HomeAssistant, State, callback
from homeassistant.exceptions import TemplateError
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.template import Template

from ..config.alerts import AlertSettings
from ..const import LOGGER
from ..coordinator import Coordinator
from ..engine import CALM, MINUTE, Finding, Incident, Refusal, Text
from ..home.templating import describe_failure
from ..outbox.loop_guard import refuse_loop
from ..schema.values import verbatim
from . import wording
from .faults import Faults
from .incidents import Incidents
from .judge import Judge
from .startup import Startup

RETRY_REFUSED: Final = MINUTE


class Watch:
    """Holds only listeners and timers, so a reload may replace it at any moment."""

    def __init__(
        self,
        hass: HomeAssistant,
        coordinator: Coordinator,
        incidents: Incidents,
        startup: Startup,
        alert: AlertSettings,
    ) -> None:
        """Start with no entities."""
        self._hass = hass
        self._coordinator = coordinator
        self._tree = coordinator.directory.tree
        self._incidents = incidents
        self._startup = startup
        self.alert = alert
        self._faults = Faults(hass, alert.name)
        self.judge = Judge(hass, self._tree, alert, self._faults, self.async_review)
        self.states: dict[str, State | None] = {}
        self._timers: dict[str, CALLBACK_TYPE] = {}
        self._raising: set[str] = set()

    @callback
    def async_observe(self, entity_id: str, state: State | None) -> None:
        """Watch an entity, which has this state now."""
        self.states[entity_id] = state
        if state is not None:
            self.judge.async_follow(state)
        self.async_review(entity_id)

    @callback
    def async_release(self, entity_id: str) -> None:
        """Stop watching an entity, and leave its incident as it is."""
        del self.states[entity_id]
        self._cancel_timer(entity_id)
        self.judge.async_forget(entity_id)
        self._faults.async_forget(entity_id)

    @callback
    def async_dismiss(self, entity_id: str) -> None:
        """End the incident of an entity that is no longer watched, with no all-clear."""
        self._incidents.async_end(self.alert.name, entity_id)
        self._startup.async_compared(self.alert.name, entity_id)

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
        name, state, now = self.alert.name, self.states[entity_id], time.time()
        incident = self._incidents.of(name).get(entity_id, CALM)
        finding = self.judge.async_judge(entity_id, state, raised=bool(incident.uid))
        if finding is not Finding.PROBLEM and self._startup.doubts_good_news:
            finding = Finding.UNKNOWN
        incident, due = self.alert.patience.follow(incident, finding, now)
        if state is None or due is None or due > now:
            self._incidents.async_put(name, entity_id, incident)
            if due is not None:
                self._review_after(due - now, entity_id)
        elif incident.uid is None:
            self._raise(state, incident)
        else:
            all_clear = self._all_clear(state) if finding is Finding.FINE else None
            self._incidents.async_end(name, entity_id, all_clear)
        if finding is not Finding.UNKNOWN:
            self._startup.async_compared(name, entity_id)

    def _raise(self, state: State, incident: Incident) -> None:
        alert, entity_id = self.alert, state.entity_id
        request = replace(
            alert.request,
            source=entity_id,
            thread=f"{alert.name}:{entity_id}",
            title=self._title(state),
            message=self._render("message", alert.message, state)
            or wording.sentence(self._hass, self._tree, alert, state, over=False),
            payload=wording.variables(self._tree, state),
        )
        self._raising.add(entity_id)
        try:
            # A light that our own channel flashes is no problem, unless it stays on.
            if time.time() < state.last_updated_timestamp + RETRY_REFUSED:
                refuse_loop(state.context)
            incident = Incident(uid=self._coordinator.async_raise(request).uid)
        except Refusal as refusal:
            LOGGER.warning("The alert %s will try again: %s", alert.name, refusal)
            self._review_after(RETRY_REFUSED, entity_id)
        finally:
            self._raising.remove(entity_id)
        self._incidents.async_put(alert.name, entity_id, incident)

    def _all_clear(self, state: State) -> Text | None:
        alert = self.alert
        if not alert.all_clear:
            return None
        return Text(
            self._title(state),
            self._render("done_message", alert.done_message, state)
            or wording.sentence(self._hass, self._tree, alert, state, over=True),
        )

    def _title(self, state: State) -> str:
        return self._render("title", self.alert.title, state) or wording.title(
            self.alert
        )

    def _render(self, key: str, template: Template | None, state: State) -> str | None:
        if template is None:
            return None
        try:
            text = template.async_render(
                wording.variables(self._tree, state), parse_result=False
            )
        except TemplateError as error:
            self._faults.async_failed(key, state.entity_id, describe_failure(error))
            return None
        self._faults.async_worked(key, state.entity_id)
        return verbatim(text)

    def _review_after(self, delay: float, entity_id: str) -> None:
        @callback
        def review(_now: object) -> None:
            self.async_review(entity_id)

        self._cancel_timer(entity_id)
        self._timers[entity_id] = async_call_later(self._hass, delay, review)

    def _cancel_timer(self, entity_id: str) -> None:
        if cancel := self._timers.pop(entity_id, None):
            cancel()
