"""Tests an entity for one alert, and says when the finding may have changed."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any, Final

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import CALLBACK_TYPE, CoreState, HomeAssistant, State, callback
from homeassistant.exceptions import ConditionError, HomeAssistantError, TemplateError
from homeassistant.helpers import condition
from homeassistant.helpers.event import (
    TrackTemplate,
    TrackTemplateResultInfo,
    async_track_template_result,
    async_track_time_interval,
)
from homeassistant.helpers.template import Template, result_as_boolean

from ..config.alerts import AlertSettings
from ..const import LOGGER
from ..engine import MISSING, Finding, Priority, Tree
from ..home.templating import check, describe_failure
from . import wording
from .faults import Faults

# For conditions that announce no change, such as the time of day.
POLL_INTERVAL: Final = timedelta(seconds=5)


class Judge:
    """Conditions cost nothing until an entity fails the alert's test."""

    def __init__(
        self,
        hass: HomeAssistant,
        tree: Tree,
        alert: AlertSettings,
        faults: Faults,
        review: Callable[[str], None],
    ) -> None:
        """Keep `review`, to call with an entity when something else bears on it."""
        self._hass = hass
        self._tree = tree
        self._alert = alert
        self._faults = faults
        self._review = review
        self._checker: condition.ConditionChecker | None = None
        self._condition_entities: set[str] = set()
        self._untrack: CALLBACK_TYPE | None = None
        self._stop_polling: CALLBACK_TYPE | None = None
        # The entities that fail the test, whose finding the conditions decide.
        self._suspects: set[str] = set()
        self._trackers: dict[str, tuple[TrackTemplateResultInfo, dict[str, Any]]] = {}

    async def async_setup(self) -> None:
        """Build the conditions. One that cannot be built fails at each check."""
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
        self._condition_entities = condition.async_extract_entities(config)
        self._untrack = await self._checker.async_track_changes(self._review_suspects)

    @callback
    def async_unload(self) -> None:
        """Release the conditions, after every entity was forgotten."""
        if self._checker and self._untrack:
            self._untrack()
            self._checker.async_unload()

    @callback
    def async_follow(self, state: State) -> None:
        """Follow whatever else the alert's template reads, given an entity's state."""
        if not isinstance(template := self._alert.test, Template):
            return
        entity_id, known = state.entity_id, wording.variables(self._tree, state)
        if followed := self._trackers.get(entity_id):
            tracker, given = followed
            given.update(known)
            tracker.async_refresh()
            return

        @callback
        def changed(*_: object) -> None:
            self._review(entity_id)

        tracker = async_track_template_result(
            self._hass, [TrackTemplate(template, known)], changed, log_fn=_log_quietly
        )
        self._trackers[entity_id] = (tracker, known)

    @callback
    def async_forget(self, entity_id: str) -> None:
        """Stop following anything for an entity."""
        self._suspect(entity_id, suspect=False)
        if followed := self._trackers.pop(entity_id, None):
            followed[0].async_remove()

    @callback
    def async_judge(
        self, entity_id: str, state: State | None, *, raised: bool
    ) -> Finding:
        """Return what the alert makes of an entity."""
        finding = self._test(state, raised=raised) if state else Finding.UNKNOWN
        if not self._alert.conditions:
            return finding
        self._suspect(entity_id, suspect=finding is Finding.PROBLEM)
        if state and finding is Finding.PROBLEM:
            return self._check_conditions(state)
        return finding

    def _test(self, state: State, *, raised: bool) -> Finding:
        test, attribute = self._alert.test, self._alert.attribute
        missing = state.state in MISSING
        # Everything is unavailable for a while as Home Assistant starts or stops.
        if missing and self._hass.state is not CoreState.running:
            return Finding.UNKNOWN
        if isinstance(test, Template):
            return Finding.UNKNOWN if missing else self._render(test, state)
        if attribute is None or state.state == STATE_UNAVAILABLE:
            return test.judge(state.state, raised=raised)
        return test.judge(state.attributes.get(attribute), raised=raised)

    def _render(self, template: Template, state: State) -> Finding:
        try:
            result = template.async_render(wording.variables(self._tree, state))
        except TemplateError as error:
            self._faults.async_failed(
                "template", state.entity_id, describe_failure(error)
            )
            return Finding.UNKNOWN
        self._faults.async_worked("template", state.entity_id)
        if result is None or str(result) in MISSING:
            return Finding.UNKNOWN
        return Finding.PROBLEM if result_as_boolean(result) else Finding.FINE

    def _check_conditions(self, state: State) -> Finding:
        if self._checker is None:
            return self._condition_failed(state, "it could not be set up")
        try:
            holds = check(self._checker, wording.variables(self._tree, state))
        except ConditionError as error:
            LOGGER.debug(
                "The condition of the alert %s failed: %s", self._alert.name, error
            )
            return self._condition_failed(state, "see the debug log")
        self._faults.async_worked("condition", state.entity_id)
        if holds:
            return Finding.PROBLEM
        states = map(self._hass.states.get, self._condition_entities)
        if any(each is None or each.state in MISSING for each in states):
            return Finding.UNKNOWN
        return Finding.EXCUSED

    def _condition_failed(self, state: State, cause: str) -> Finding:
        self._faults.async_failed("condition", state.entity_id, cause)
        critical = self._alert.request.priority is Priority.CRITICAL
        if critical and self._hass.state is CoreState.running:
            return Finding.PROBLEM
        return Finding.UNKNOWN

    def _suspect(self, entity_id: str, *, suspect: bool) -> None:
        if suspect:
            self._suspects.add(entity_id)
        else:
            self._suspects.discard(entity_id)
        polls = self._suspects and self._checker and self._checker.needs_polling
        if polls and not self._stop_polling:
            self._stop_polling = async_track_time_interval(
                self._hass, self._review_suspects, POLL_INTERVAL
            )
        elif self._stop_polling and not polls:
            self._stop_polling()
            self._stop_polling = None

    @callback
    def _review_suspects(self, _now: object = None) -> None:
        for entity_id in sorted(self._suspects):
            self._review(entity_id)


def _log_quietly(_level: int, message: str) -> None:
    """Leave it to `Faults` to report a failure, once."""
    LOGGER.debug("An alert's template: %s", message)
