"""Finds the original caller of a push that a notify group forwarded without its context."""

from collections import deque
from collections.abc import Mapping
import time
from typing import Any, Final, NamedTuple

from homeassistant.components.notify.const import ATTR_MESSAGE
from homeassistant.core import Context, HomeAssistant

from ..engine import SYSTEM
from ..sources.caller import runner_of

# A group calls its members in the next turn of the event loop. This allows for a busy
# loop.
_PASSED_ON_WITHIN: Final = 5.0
_MOST_REMEMBERED: Final = 64


class _Call(NamedTuple):
    message_hash: int
    context: Context
    at: float


class Origins:
    """Remembers recent notify calls, and matches forwarded calls to them by message text."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Start with no calls."""
        self._hass = hass
        self._recent = deque[_Call](maxlen=_MOST_REMEMBERED)

    def note(self, fields: Mapping[str, Any], context: Context) -> None:
        """Remember a notify call's context, in case its action is a group."""
        if self._names_caller(context):
            self._recent.append(_Call(_message_hash(fields), context, time.monotonic()))

    def behind(self, fields: Mapping[str, Any], context: Context) -> Context:
        """Return the original context of a forwarded call, or else the call's own."""
        if self._names_caller(context):
            return context
        message_hash = _message_hash(fields)
        since = time.monotonic() - _PASSED_ON_WITHIN
        matches = (
            e
            for e in reversed(self._recent)
            if e.message_hash == message_hash and e.at > since
        )
        return next((each.context for each in matches), context)

    def _names_caller(self, context: Context) -> bool:
        return bool(context.user_id) or runner_of(self._hass, context) != SYSTEM


def _message_hash(fields: Mapping[str, Any]) -> int:
    return hash(str(fields.get(ATTR_MESSAGE)))
