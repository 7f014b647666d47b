"""The test of the preset `check_in`: no sign of activity by a set time of day."""

from datetime import datetime, time, timedelta
from typing import Final, override

from homeassistant.const import STATE_OFF, Platform
from homeassistant.core import CALLBACK_TYPE, CoreState, State, callback
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.util import dt as dt_util

from ...config.alert_criteria import CheckIn
from ...engine import Case
from ...problem_states import MISSING, Assessment, as_number
from ..last_reports import LastReport
from .base import Detector, DetectorContext

# Activity before this time, such as a trip to the bathroom, does not count as having
# got up.
DAY_BEGINS: Final = time(4)
# The last activity of all the entities is stored once, under this entity id.
_ANY_ENTITY: Final = ""
# Poll, because a timer set for the deadline would be wrong after the clock jumps.
_POLL_INTERVAL: Final = timedelta(seconds=30)
_LEAST_RISE: Final = 5


class CheckInDetector(Detector[CheckIn]):
    """Treats all the entities as one problem, whose incident is filed under one of them."""

    @override
    def __init__(self, context: DetectorContext, test: CheckIn) -> None:
        super().__init__(context, test)
        self._states: dict[str, State | None] = {}
        self._stop_polling: CALLBACK_TYPE | None = None

    @callback
    @override
    def async_follow(self, entity_id: str, state: State | None) -> None:
        before, self._states[entity_id] = self._states.get(entity_id), state
        if self._stop_polling is None:
            self._stop_polling = async_track_time_interval(
                self._hass, self._review_all, _POLL_INTERVAL
            )
        # A new alert cannot know what happened this morning. It counts its own start as
        # activity, and so first asks tomorrow.
        if _is_sign_of_life(before, state) or self._last_sign() is None:
            self._note_sign(self._context.clock.now())
            self._review_all()

    @callback
    @override
    def async_forget(self, entity_id: str) -> None:
        self._states.pop(entity_id, None)
        if self._stop_polling and not self._states:
            self._stop_polling()
            self._stop_polling = None

    @callback
    @override
    def async_test(
        self, entity_id: str, state: State | None, *, raised: bool
    ) -> Assessment:
        case = self._open_case(entity_id)
        if case and case.facts.open and case.has_escalated:
            # Once it has escalated to the helpers, only an answer ends it, not activity.
            return Assessment.PROBLEM
        if raised and not (case and case.facts.open):
            # It was answered or resolved, which counts as today's activity.
            self._note_sign(self._context.clock.now())
        if not raised and entity_id != self._incident_entity():
            return Assessment.FINE
        begin, due = self._today()
        if (self._last_sign() or 0) >= begin or self._context.clock.now() < due:
            return Assessment.FINE
        is_running = self._hass.state is CoreState.running
        return Assessment.PROBLEM if is_running else Assessment.UNKNOWN

    @override
    def began(self, entity_id: str) -> float | None:
        return self._today()[0]

    def _incident_entity(self) -> str:
        """Return the entity that has the incident, or that gets the next one."""
        incidents = self._context.incidents.of(self._context.alert.name)
        raised = (key for key, each in incidents.items() if each.uid)
        return next(raised, min(self._states))

    def _open_case(self, entity_id: str) -> Case | None:
        incidents = self._context.incidents
        incident = incidents.of(self._context.alert.name).get(entity_id)
        return incidents.open_case(incident.uid if incident else None)

    def _today(self) -> tuple[float, float]:
        """Return when this day began, and when its sign of life is due."""
        now, steady = dt_util.now(), self._context.clock.steady
        day = now.date() - timedelta(days=now.time() < DAY_BEGINS)
        due_day = day + timedelta(days=self._test.by <= DAY_BEGINS)
        return (
            steady(datetime.combine(day, DAY_BEGINS, now.tzinfo).timestamp()),
            steady(datetime.combine(due_day, self._test.by, now.tzinfo).timestamp()),
        )

    def _last_sign(self) -> float | None:
        last = self._context.reports.last(self._context.alert.name, _ANY_ENTITY)
        return last.at if last else None

    def _note_sign(self, at: float) -> None:
        alert = self._context.alert.name
        self._context.reports.async_note(alert, _ANY_ENTITY, LastReport(at, None))

    @callback
    def _review_all(self, _now: object = None) -> None:
        for entity_id in sorted(self._states):
            self._context.review(entity_id)


def _is_sign_of_life(before: State | None, after: State | None) -> bool:
    """Return whether a change shows activity. A binary sensor turning off does not."""
    if not (before and after) or {before.state, after.state} & MISSING:
        return False
    was, now = as_number(before.state), as_number(after.state)
    if after.domain == Platform.SENSOR and was is not None and now is not None:
        # A plug's standby power drifts all day, whether or not anybody is up.
        return now >= max(2 * was, was + _LEAST_RISE)
    turned_off = after.domain == Platform.BINARY_SENSOR and after.state == STATE_OFF
    return before.state != after.state and not turned_off
