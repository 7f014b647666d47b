"""Who is behind a call that a notify group has passed on without its context."""

from collections import deque
from collections.abc import Mapping
import time
from typing import Any, Final, NamedTuple

from homeassistant.components.notify.const import ATTR_MESSAGE
from homeassistant.core import Context, HomeAssistant

from ..engine import SYSTEM
from ..sources.calls import runner_of

# A group calls its members in the next turn of the loop, however busy that is.
_PASSED_ON_WITHIN: Final = 5.0
_MOST_REMEMBERED: Final = 64


class _Call(NamedTuple):
    words: int
    context: Context
    at: float


class Origins:
    """A group passes its message on unchanged, so the message finds the group's caller."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Start with no calls."""
        self._hass = hass
        self._recent = deque[_Call](maxlen=_MOST_REMEMBERED)

    def note(self, fields: Mapping[str, Any], context: Context) -> None:
        """Remember the caller of what may be a group."""
        if self._names_caller(context):
            self._recent.append(_Call(_words(fields), context, time.monotonic()))

    def behind(self, fields: Mapping[str, Any], context: Context) -> Context:
        """Return a call's own context, or else that of the call which it passes on."""
        if self._names_caller(context):
            return context
        words, since = _words(fields), time.monotonic() - _PASSED_ON_WITHIN
        alike = (e for e in reversed(self._recent) if e.words == words and e.at > since)
        return next((each.context for each in alike), context)

    def _names_caller(self, context: Context) -> bool:
        return bool(context.user_id) or runner_of(self._hass, context) != SYSTEM


def _words(fields: Mapping[str, Any]) -> int:
    return hash(str(fields.get(ATTR_MESSAGE)))
