"""Notices a raise that one of our own channel calls has caused."""

from contextvars import ContextVar
from typing import Final

from homeassistant.core import Context
from homeassistant.util.ulid import ulid_now

from ..engine import Refusal, RefusalCode

# Ends the id of every context that we give a channel. It is valid in a ULID.
_MARK: Final = "N0T1FYTR"

# Tasks and timers inherit the list, so it is emptied when the call is over.
_channel_call: ContextVar[list[Context] | None] = ContextVar("call", default=None)


class ChannelCall:
    """Marks what happens within as caused by a channel, and gives its context."""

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
    """Return whether a channel is the cause. A notify group drops the context."""
    is_marked = context is not None and (
        context.id.endswith(_MARK) or (context.parent_id or "").endswith(_MARK)
    )
    return is_marked or bool(_channel_call.get())


def refuse_loop(context: Context | None) -> None:
    """Raise Refusal if a channel is the cause."""
    if is_channels_call(context):
        raise Refusal(RefusalCode.LOOP)
