"""The test `silent_for`: an entity has not reported for too long."""

from collections.abc import Callable
from typing import Final, override

from homeassistant.const import ATTR_RESTORED
from homeassistant.core import CALLBACK_TYPE, CoreState, State, callback
from homeassistant.helpers.event import async_call_later, async_track_state_report_event

from ...config.alert_criteria import SilentFor
from ...problem_states import MISSING, Assessment
from ..entity_kinds import as_instant
from ..last_reports import LastReport
from .base import Detector, DetectorContext

# An entity that is being set up may write its restored state several times.
_SETTING_UP: Final = 10.0


class SilenceDetector(Detector[SilentFor]):
    """Fails an entity whose last report is too old.

    If the reading is itself a timestamp, that is taken as the time of the report.
    Unavailable and unknown do not count as reports.
    """

    @override
    def __init__(self, context: DetectorContext, test: SilentFor) -> None:
        super().__init__(context, test)
        self._untrack: dict[str, CALLBACK_TYPE] = {}
        self._timers: dict[str, CALLBACK_TYPE] = {}
        # The entities that have truly reported since they were last set up, each with
        # the wall time of its last report.
        self._live: dict[str, float] = {}

    @callback
    @override
    def async_follow(self, entity_id: str, state: State | None) -> None:
        if state is None or state.attributes.get(ATTR_RESTORED):
            self._live.pop(entity_id, None)
        if entity_id not in self._untrack:
            self._untrack[entity_id] = async_track_state_report_event(
                self._hass, entity_id, self._reviewer(entity_id)
            )

    @callback
    @override
    def async_forget(self, entity_id: str) -> None:
        self._live.pop(entity_id, None)
        for handles in (self._untrack, self._timers):
            if cancel := handles.pop(entity_id, None):
                cancel()

    @callback
    @override
    def async_test(
        self, entity_id: str, state: State | None, *, raised: bool
    ) -> Assessment:
        reports, alert = self._context.reports, self._context.alert
        now = self._context.clock.now()
        last = reports.last(alert.name, entity_id)
        report = (
            (state and self._new_report(state, last)) or last or LastReport(now, None)
        )
        reports.async_note(alert.name, entity_id, report)
        if cancel := self._timers.pop(entity_id, None):
            cancel()
        if (left := report.at + self._test.longest - now) > 0:
            self._timers[entity_id] = async_call_later(
                self._hass, left, self._reviewer(entity_id)
            )
            return Assessment.FINE
        running = self._hass.state is CoreState.running
        return Assessment.PROBLEM if running else Assessment.UNKNOWN

    @override
    def began(self, entity_id: str) -> float | None:
        last = self._context.reports.last(self._context.alert.name, entity_id)
        return last.at if last else None

    def _new_report(self, state: State, last: LastReport | None) -> LastReport | None:
        """Return a state as a new report, or None if it is missing, restored or already counted."""
        reading = self._reading(state)
        if reading is None or state.state in MISSING:
            return None
        value, steady = LastReport.fingerprint(reading), self._context.clock.steady
        if (instant := as_instant(reading)) is not None:
            # Convert a timestamp to the steady clock only once. If the wall clock is
            # adjusted later, converting it again would give another time.
            return (
                None
                if last and last.value == value
                else LastReport(steady(instant), value)
            )
        at = state.last_reported_timestamp
        if last and (self._live.get(state.entity_id), last.value) == (at, value):
            return None
        if (
            state.entity_id not in self._live
            and last is not None
            and last.value == value
            and at < state.last_changed_timestamp + _SETTING_UP
            and steady(state.last_changed_timestamp) > last.at
        ):
            return None
        self._live[state.entity_id] = at
        return LastReport(max(steady(at), last.at if last else 0), value)

    def _reviewer(self, entity_id: str) -> Callable[[object], None]:
        @callback
        def review(_cause: object) -> None:
            self._context.review(entity_id)

        return review
