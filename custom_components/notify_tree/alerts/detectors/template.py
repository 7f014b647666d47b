"""The test `template`."""

from typing import Any, override

from homeassistant.core import State, callback
from homeassistant.exceptions import TemplateError
from homeassistant.helpers.event import (
    TrackTemplate,
    TrackTemplateResultInfo,
    async_track_template_result,
)
from homeassistant.helpers.template import Template, result_as_boolean

from ...const import LOGGER
from ...home.templating import describe_failure
from ...problem_states import MISSING, Assessment
from .. import default_words
from .base import Detector, DetectorContext


class TemplateDetector(Detector[Template]):
    """Fails an entity for which the template renders as true."""

    @override
    def __init__(self, context: DetectorContext, test: Template) -> None:
        super().__init__(context, test)
        self._trackers: dict[str, tuple[TrackTemplateResultInfo, dict[str, Any]]] = {}

    @callback
    @override
    def async_follow(self, entity_id: str, state: State | None) -> None:
        if state is None:
            return
        variables = default_words.variables(self._context.tree, state)
        if followed := self._trackers.get(entity_id):
            tracker, tracked_variables = followed
            tracked_variables.update(variables)
            tracker.async_refresh()
            return

        @callback
        def changed(*_: object) -> None:
            self._context.review(entity_id)

        tracker = async_track_template_result(
            self._hass,
            [TrackTemplate(self._test, variables)],
            changed,
            log_fn=_log_quietly,
        )
        self._trackers[entity_id] = (tracker, variables)

    @callback
    @override
    def async_forget(self, entity_id: str) -> None:
        if followed := self._trackers.pop(entity_id, None):
            followed[0].async_remove()

    @callback
    @override
    def async_test(
        self, entity_id: str, state: State | None, *, raised: bool
    ) -> Assessment:
        if state is None or state.state in MISSING:
            return Assessment.UNKNOWN
        tree, errors = self._context.tree, self._context.errors
        try:
            result = self._test.async_render(default_words.variables(tree, state))
        except TemplateError as error:
            errors.async_failed("template", entity_id, describe_failure(error))
            return Assessment.UNKNOWN
        errors.async_worked("template", entity_id)
        if result is None or str(result) in MISSING:
            return Assessment.UNKNOWN
        return Assessment.PROBLEM if result_as_boolean(result) else Assessment.FINE


def _log_quietly(_level: int, message: str) -> None:
    """Log at debug level only, since `EvaluationErrors` reports each failure once."""
    LOGGER.debug("An alert's template: %s", message)
