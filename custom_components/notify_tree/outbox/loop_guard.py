"""Notices a raise that one of our own channel calls has caused."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Final

from homeassistant.core import Context
from homeassistant.util.ulid import ulid_now

from ..engine import Grounds, Refusal

# Ends the id of every context that we give a channel. It is valid in a ULID.
_MARK: Final = "N0T1FYTR"

# Tasks and timers inherit the list, so it is emptied when the call is over.
_channel_call: ContextVar[list[Context] | None] = ContextVar("call", default=None)


@contextmanager
def channel_call() -> Iterator[Context]:
    """Mark what happens within as caused by a channel, and give its context."""
    call = [Context(id=ulid_now()[: -len(_MARK)] + _MARK)]
    token = _channel_call.set(call)
    try:
        yield call[0]
    finally:
        call.clear()
        _channel_call.reset(token)


def refuse_loop(context: Context | None) -> None:
    """Raise Refusal if a channel is the cause. A notify group drops the context."""
    ids = (context.id, context.parent_id or "") if context else ()
    if _channel_call.get() or any(id_.endswith(_MARK) for id_ in ids):
        raise Refusal(Grounds.LOOP)
