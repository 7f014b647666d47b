"""Describes our events in the logbook.

Every user can read the logbook, so the lines contain no message text. For a private
notification they also leave out the type and the recipients.
"""

from collections.abc import Callable, Mapping
from typing import Any

from homeassistant.components.logbook import (
    LOGBOOK_ENTRY_MESSAGE,
    LOGBOOK_ENTRY_NAME,
    LazyEventPartialState,
)
from homeassistant.core import HomeAssistant, callback

from .const import DOMAIN, EVENT, NAME
from .engine import EventKind
from .language import home_language
from .phrases import say


@callback
def async_describe_events(
    hass: HomeAssistant,
    async_describe_event: Callable[
        [str, str, Callable[[LazyEventPartialState], dict[str, Any]]], None
    ],
) -> None:
    """Register the function that describes our event."""

    @callback
    def describe(event: LazyEventPartialState) -> dict[str, Any]:
        line = home_language(hass).translate(_line(event.data))
        return {LOGBOOK_ENTRY_NAME: NAME, LOGBOOK_ENTRY_MESSAGE: line}

    async_describe_event(DOMAIN, EVENT, describe)


def _line(data: Mapping[str, Any]) -> str:
    # If an event was too large, the recorder stores it without its data.
    what = data["event"] if data.get("event") in EventKind else "changed"
    if data.get("private", True):
        data = {"place": data.get("place")}
    details = {key: data[key] for key in ("type", "place") if data.get(key)}
    subject = say("logbook.subject", form="_".join(details), **details)
    who = {"form": "person", "person": data["person"]} if data.get("person") else {}
    line = say(f"logbook.{what}", subject=subject, **who)
    channel = data.get("channel")
    return say("logbook.via", line=line, channel=channel) if channel else line
