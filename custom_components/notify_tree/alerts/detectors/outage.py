"""The test of the preset `offline`: whether an entity's device is unreachable."""

from typing import override

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import CALLBACK_TYPE, CoreState, State, callback
from homeassistant.helpers.event import async_track_state_change_event

from ...config.alert_criteria import Outage
from ...problem_states import Assessment
from ..device_lookup import device_entities, is_said_to_be_dead, signs_of_life
from ..entity_kinds import is_safety_sensor
from .base import Detector, DetectorContext


def _is_up(state: State | None) -> bool:
    return state is not None and state.state != STATE_UNAVAILABLE


class OutageDetector(Detector[Outage]):
    """Tests a device through the entity that represents it.

    While that entity is available, the detector also follows the device's connectivity
    entities. While it is not, the detector follows all of the device's other entities.
    """

    @override
    def __init__(self, context: DetectorContext, test: Outage) -> None:
        super().__init__(context, test)
        self._untrack: dict[str, CALLBACK_TYPE] = {}

    @callback
    @override
    def async_follow(self, entity_id: str, state: State | None) -> None:
        self.async_forget(entity_id)
        is_up = _is_up(state)
        others = (
            signs_of_life(self._hass, entity_id) if is_up else self._others(entity_id)
        )

        @callback
        def changed(_event: object) -> None:
            self._context.review(entity_id)

        self._untrack[entity_id] = async_track_state_change_event(
            self._hass, others, changed
        )

    @callback
    @override
    def async_forget(self, entity_id: str) -> None:
        if untrack := self._untrack.pop(entity_id, None):
            untrack()

    @callback
    @override
    def async_test(
        self, entity_id: str, state: State | None, *, raised: bool
    ) -> Assessment:
        is_running = self._hass.state is CoreState.running
        if is_said_to_be_dead(self._hass, entity_id):
            return Assessment.PROBLEM if is_running else Assessment.UNKNOWN
        if _is_up(state):
            return Assessment.FINE
        others = [self._hass.states.get(each) for each in self._others(entity_id)]
        # If another entity is available, the device is online. But an unavailable
        # safety sensor is a problem even then, since it can no longer warn.
        if any(map(_is_up, others)) and not (
            state and is_safety_sensor(self._hass, entity_id)
        ):
            return Assessment.FINE
        if is_running and (state or any(others)):
            return Assessment.PROBLEM
        return Assessment.UNKNOWN

    def _others(self, entity_id: str) -> list[str]:
        return [
            entry.entity_id
            for entry in device_entities(self._hass, entity_id, own_only=True)
            if entry.entity_id != entity_id
        ]
