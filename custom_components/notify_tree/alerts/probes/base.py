"""What the probes share."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, State, callback

from ...clock import SteadyClock
from ...config.alerts import AlertSettings
from ...engine import Tree
from ...readings import Assessment
from ..evaluation_errors import EvaluationErrors
from ..incidents import Incidents
from ..last_reports import LastReports


@dataclass(frozen=True, slots=True)
class ProbeContext:
    """All that the test of one alert works with."""

    hass: HomeAssistant
    clock: SteadyClock
    tree: Tree
    alert: AlertSettings
    faults: EvaluationErrors
    reports: LastReports
    incidents: Incidents
    # To call with an entity when something other than its state bears on it.
    review: Callable[[str], None]


class Probe[T = object]:
    """Tests the entities of one alert."""

    def __init__(self, context: ProbeContext, test: T) -> None:
        """Start with no entities."""
        self._context = context
        self._hass = context.hass
        self._attribute = context.alert.attribute
        self._test = test

    @callback
    def async_locate(self, nodes: Mapping[str, str]) -> None:
        """Take what the places that alerts name are now."""

    @callback
    def async_follow(self, entity_id: str, state: State | None) -> None:
        """Follow whatever else bears on an entity, which has this state now."""

    @callback
    def async_forget(self, entity_id: str) -> None:
        """Stop following anything for an entity."""

    @callback
    def async_test(
        self, entity_id: str, state: State | None, *, raised: bool
    ) -> Assessment:
        """Return what the test makes of an entity."""
        raise NotImplementedError

    def began(self, entity_id: str) -> float | None:
        """Return when an entity's problem began, if that was before the test failed."""
        return None

    def _reading(self, state: State) -> object:
        if self._attribute is None or state.state == STATE_UNAVAILABLE:
            return state.state
        return state.attributes.get(self._attribute)
