"""The `throttle` of a rule or a channel."""

from typing import Any, Final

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


THROTTLE: Final = Field("throttle", read_throttle)
