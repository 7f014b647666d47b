"""The test `state`."""

from typing import override

from homeassistant.core import State, callback

from ...problem_states import Assessment, OneOf
from .base import Detector


class StatesDetector(Detector[OneOf]):
    """Fails an entity whose reading is one of the listed states."""

    @callback
    @override
    def async_test(
        self, entity_id: str, state: State | None, *, raised: bool
    ) -> Assessment:
        return self._test.assess(state and self._reading(state), raised=raised)
