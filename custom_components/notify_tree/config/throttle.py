"""The `throttle` of a rule or a channel."""

from typing import Any, Final

from homeassistant.helpers.selector import selector

from ..engine import Throttle
from ..schema import values
from ..schema.field import Field
from ..schema.mapping import read

_KEYS: Final = {
    "max_per_hour": values.integer(1, 10_000),
    "max_per_day": values.integer(1, 10_000),
    "cooldown": values.duration,
}


def read_throttle(raw: Any) -> Throttle | None:
    """Validate a throttle."""
    limits = read(raw, _KEYS)
    return Throttle(**limits) if limits else None


_COUNT: Final = {"selector": {"number": {"min": 1, "max": 10_000, "mode": "box"}}}
THROTTLE: Final = Field(
    "throttle",
    read_throttle,
    selector(
        {
            "object": {
                "translation_key": "throttle",
                "fields": {
                    "max_per_hour": _COUNT,
                    "max_per_day": _COUNT,
                    "cooldown": {"selector": {"duration": {}}},
                },
            }
        }
    ),
)
