"""The test `state`."""

from typing import override

from homeassistant.const import Platform
from homeassistant.core import State, callback

from ...config.criteria import NEVER_ON, ON_OFF
from ...phrases import say
from ...readings import MISSING, Assessment, OneOf, as_number, comparable
from .base import Probe


class StatesProbe(Probe[OneOf]):
    """A problem is one of some states."""

    @callback
    @override
    def async_test(
        self, entity_id: str, state: State | None, *, raised: bool
    ) -> Assessment:
        return self._test.judge(state and self._reading(state), raised=raised)

    @override
    def futility(self, state: State) -> str | None:
        wanted = self._test.states
        if self._attribute or wanted & MISSING or comparable(state.state) in wanted:
            return None
        if state.domain == Platform.BINARY_SENSOR and wanted.isdisjoint(ON_OFF):
            return say("futile.binary")
        if wanted <= ON_OFF and (meant := NEVER_ON.get(state.domain)):
            return say("futile.never_on", meant=meant)
        if isinstance(options := state.attributes.get("options"), list) and options:
            if wanted.isdisjoint(map(comparable, options)):
                return say("futile.no_such_option")
        elif wanted <= ON_OFF and as_number(state.state) is not None:
            return say("futile.number")
        return None
