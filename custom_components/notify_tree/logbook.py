"""Logbook lines. Every user can read them, so they hold no message text.

Of a private notification they name neither the type nor anyone who got it.
"""

from collections.abc import Callable
from typing import Any, Final

from homeassistant.components.logbook import (
    LOGBOOK_ENTRY_MESSAGE,
    LOGBOOK_ENTRY_NAME,
    LazyEventPartialState,
)
from homeassistant.core import HomeAssistant, callback

from .const import DOMAIN, EVENT, NAME
from .engine import Happening

# What happened, and the word that leads to the person it happened for.
_PHRASES: Final[dict[str, tuple[str, str]]] = {
    Happening.RAISED: ("was raised", "for"),
    Happening.DELIVERED: ("was delivered", "to"),
    Happening.ACKNOWLEDGED: ("was acknowledged", "by"),
    Happening.RESOLVED: ("was resolved", "by"),
    Happening.ESCALATED: ("was escalated", "to"),
    Happening.FAILED: ("could not be delivered", "to"),
}


@callback
def async_describe_events(
    hass: HomeAssistant,
    async_describe_event: Callable[
        [str, str, Callable[[LazyEventPartialState], dict[str, Any]]], None
    ],
) -> None:
    """Teach the logbook our event."""
    async_describe_event(DOMAIN, EVENT, _describe)


@callback
def _describe(event: LazyEventPartialState) -> dict[str, Any]:
    data = event.data
    # The recorder keeps an event that is too large, but none of its data.
    phrase, link = _PHRASES.get(data.get("event", ""), ("changed", "for"))
    if data.get("private", True):
        data = {"place": data.get("place")}
    parts = (
        _if_any("{} ", data.get("type")),
        "notification",
        _if_any(" from {}", data.get("place")),
        f" {phrase}",
        _if_any(f" {link} {{}}", data.get("person")),
        _if_any(" via {}", data.get("channel")),
    )
    return {LOGBOOK_ENTRY_NAME: NAME, LOGBOOK_ENTRY_MESSAGE: "".join(parts)}


def _if_any(pattern: str, value: str | None) -> str:
    return pattern.format(value) if value else ""
