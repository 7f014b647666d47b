"""Detects loops, in which one of our own channels causes a new notification."""

from contextvars import ContextVar
from typing import Final

from homeassistant.core import Context
from homeassistant.util.ulid import ulid_now

from ..engine import Refusal, RefusalCode

# The suffix of the id of every context that we give a channel. It is valid in a ULID.
_MARK: Final = "N0T1FYTR"

# Tasks and timers inherit this variable. It holds a list so that emptying the list ends
# the call for them too.
_channel_call: ContextVar[list[Context] | None] = ContextVar("call", default=None)


class ChannelCall:
    """Marks the code in a `with` block, and the Context it returns, as a channel's."""

    def __enter__(self) -> Context:
        """Begin the call."""
        self._call = [Context(None, None, ulid_now()[: -len(_MARK)] + _MARK)]
        self._token = _channel_call.set(self._call)
        return self._call[0]

    def __exit__(self, *_: object) -> None:
        """End the call."""
        self._call.clear()
        _channel_call.reset(self._token)


def is_channels_call(context: Context | None) -> bool:
    """Return whether one of our channels caused the current call.

    A notify group drops the Context, so the context variable is checked too.
    """
    is_marked = context is not None and (
        context.id.endswith(_MARK) or (context.parent_id or "").endswith(_MARK)
    )
    return is_marked or bool(_channel_call.get())


def refuse_loop(context: Context | None) -> None:
    """Raise Refusal if a channel is the cause."""
    if is_channels_call(context):
        raise Refusal(RefusalCode.LOOP)
