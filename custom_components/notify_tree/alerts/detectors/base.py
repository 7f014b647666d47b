"""The base class of the detectors, and the context that they are given."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, State, callback

from ...clock import SteadyClock
from ...config.alerts import AlertSettings
from ...engine import Tree
from ...problem_states import Assessment
from ..evaluation_errors import EvaluationErrors
from ..incidents import Incidents
from ..last_reports import LastReports


@dataclass(frozen=True, slots=True)
class DetectorContext:
    """Everything that a detector needs in order to test one alert's entities."""

    hass: HomeAssistant
    clock: SteadyClock
    tree: Tree
    alert: AlertSettings
    errors: EvaluationErrors
    reports: LastReports
    incidents: Incidents
    # Has an entity tested again. A detector calls it when something other than the
    # entity's state has changed, such as a threshold.
    review: Callable[[str], None]


class Detector[T = object]:
    """Tests the entities of one alert."""

    def __init__(self, context: DetectorContext, test: T) -> None:
        """Start with no entities."""
        self._context = context
        self._hass = context.hass
        self._attribute = context.alert.attribute
        self._test = test

    @callback
    def async_locate(self, nodes: Mapping[str, str]) -> None:
        """Take the current node id of each place that the alerts name, as after a rename."""

    @callback
    def async_follow(self, entity_id: str, state: State | None) -> None:
        """Take an entity's new state, and subscribe to anything else that its test depends on."""

    @callback
    def async_forget(self, entity_id: str) -> None:
        """Stop following anything for an entity."""

    @callback
    def async_test(
        self, entity_id: str, state: State | None, *, raised: bool
    ) -> Assessment:
        """Test an entity. `raised` says whether it already has a raised incident."""
        raise NotImplementedError

    def began(self, entity_id: str) -> float | None:
        """Return when a problem really began, if that was before the test failed."""
        return None

    def _reading(self, state: State) -> object:
        if self._attribute is None or state.state == STATE_UNAVAILABLE:
            return state.state
        return state.attributes.get(self._attribute)
