"""The times within sentences, in the zone that the viewer's profile asks for."""

from collections.abc import Mapping
from datetime import datetime, tzinfo
from typing import Any

from homeassistant.util import dt as dt_util

from ..phrases import Phrase, Shape, clock, say


def rezoned(value: Any, zone: tzinfo) -> Any:
    """Return a JSON value with each time in its phrases moved to a zone.

    A time has its date unless that is today, however far off it was when it was said.
    """
    match value:
        case Phrase(key=Shape.CLOCK):
            said = datetime.fromisoformat(value.details["at"])
            at = dt_util.as_utc(said).astimezone(zone)
            return clock(at, dated=at.date() != dt_util.now(zone).date())
        case Phrase():
            return say(value.key, **rezoned(value.details, zone))
        case Mapping():
            return {key: rezoned(each, zone) for key, each in value.items()}
        case list() | tuple():
            return [rezoned(each, zone) for each in value]
    return value
