"""Evaluates an alert's test and its conditions, for one entity at a time."""

from datetime import timedelta
from typing import Final

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import CALLBACK_TYPE, CoreState, State, callback
from homeassistant.exceptions import ConditionError, HomeAssistantError
from homeassistant.helpers import condition
from homeassistant.helpers.event import async_track_time_interval

from ..const import LOGGER
from ..engine import Priority
from ..home.templating import check
from ..phrases import say
from ..problem_states import MISSING, Assessment
from . import default_words
from .detectors import DetectorContext, detector_for
from .entity_kinds import row_read_by

# How often to poll conditions that fire no event when they change, such as the time of
# day.
POLL_INTERVAL: Final = timedelta(seconds=5)


class Assessor:
    """Decides whether an entity is a problem for one alert.

    The conditions are checked only for entities that fail the alert's test.
    """

    def __init__(self, context: DetectorContext) -> None:
        """Start with no entities."""
        self._hass = context.hass
        self._tree = context.tree
        self._alert = context.alert
        self._errors = context.errors
        self._review = context.review
        self.detector = detector_for(context)
        self._checker: condition.ConditionChecker | None = None
        self.condition_entities: set[str] = set()
        self._untrack: CALLBACK_TYPE | None = None
        self._stop_polling: CALLBACK_TYPE | None = None
        # The entities that fail the test. They are reviewed when a condition changes.
        self._failing: set[str] = set()

    async def async_setup(self) -> None:
        """Build the conditions. A condition that cannot be built fails at each check."""
        if not self._alert.conditions:
            return
        config = {"condition": "and", "conditions": list(self._alert.conditions)}
        try:
            self._checker = await condition.async_from_config(self._hass, config)
        except HomeAssistantError as error:
            LOGGER.error(
                "The condition of the alert %s is unusable: %s", self._alert.name, error
            )
            return
        self.condition_entities = condition.async_extract_entities(config)
        self._untrack = await self._checker.async_track_changes(self._review_failing)

    @callback
    def async_unload(self) -> None:
        """Release the conditions, after every entity was forgotten."""
        if self._checker and self._untrack:
            self._untrack()
            self._checker.async_unload()

    @callback
    def async_forget(self, entity_id: str) -> None:
        """Stop following anything for an entity."""
        self._set_failing(entity_id, failing=False)
        self.detector.async_forget(entity_id)

    @callback
    def async_assess(
        self, entity_id: str, state: State | None, *, raised: bool
    ) -> Assessment:
        """Return whether an entity is a problem, by the alert's test and its conditions."""
        # Everything is unavailable for a while as Home Assistant starts or stops.
        if self._hass.state is CoreState.running or (
            state and state.state not in MISSING
        ):
            if state and (row := row_read_by(self._hass, self._alert, state)):
                finding = row.assess(state)
            else:
                finding = self.detector.async_test(entity_id, state, raised=raised)
        else:
            finding = Assessment.UNKNOWN
        if not self._alert.conditions:
            return finding
        self._set_failing(entity_id, failing=finding is Assessment.PROBLEM)
        if finding is Assessment.PROBLEM:
            return self._check_conditions(state or State(entity_id, STATE_UNAVAILABLE))
        return finding

    def _check_conditions(self, state: State) -> Assessment:
        if self._checker is None:
            return self._condition_failed(state, say("cause.not_set_up"))
        try:
            holds = check(self._checker, default_words.variables(self._tree, state))
        except ConditionError as error:
            LOGGER.debug(
                "The condition of the alert %s failed: %s", self._alert.name, error
            )
            return self._condition_failed(state, say("cause.see_log"))
        self._errors.async_worked("condition", state.entity_id)
        if holds:
            return Assessment.PROBLEM
        states = map(self._hass.states.get, self.condition_entities)
        if any(each is None or each.state in MISSING for each in states):
            return Assessment.UNKNOWN
        return Assessment.EXCUSED

    def _condition_failed(self, state: State, cause: str) -> Assessment:
        self._errors.async_failed("condition", state.entity_id, cause)
        critical = self._alert.request.priority is Priority.CRITICAL
        if critical and self._hass.state is CoreState.running:
            return Assessment.PROBLEM
        return Assessment.UNKNOWN

    def _set_failing(self, entity_id: str, *, failing: bool) -> None:
        if failing:
            self._failing.add(entity_id)
        else:
            self._failing.discard(entity_id)
        polls = self._failing and self._checker and self._checker.needs_polling
        if polls and not self._stop_polling:
            self._stop_polling = async_track_time_interval(
                self._hass, self._review_failing, POLL_INTERVAL
            )
        elif self._stop_polling and not polls:
            self._stop_polling()
            self._stop_polling = None

    @callback
    def _review_failing(self, _now: object = None) -> None:
        for entity_id in sorted(self._failing):
            self._review(entity_id)
