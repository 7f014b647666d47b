"""The presets: what each kind of problem watches, and how it is told.

Keys and values are as a user would write them, so that a form can show them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Final

from ..catalogue import FIRE_ALARMS, Nature


class Omission(StrEnum):
    """Why an alert leaves out an entity of the kind that it watches."""

    EXCLUDED = auto()
    DISABLED = auto()
    SETTING = auto()
    GROUP = auto()
    COPY = auto()
    NOT_PERCENT = auto()
    RAIN = auto()
    STORE = auto()
    OTHER_PURPOSE = auto()


@dataclass(frozen=True, slots=True, kw_only=True)
class Preset:
    """Defaults for a kind of problem."""

    # Replaced whole by `entity_id`, and key by key otherwise.
    watches: Mapping[str, Any] = field(default_factory=dict)
    # Replaced whole by a test of another kind. If empty, the test is whether the device
    # is offline.
    test: Mapping[str, Any] = field(default_factory=dict)
    # Replaced key by key.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # The catalogue's entities that it watches too, whatever their class.
    natures: frozenset[Nature] = frozenset()
    # Whether a holiday's cover is told.
    needs_cover: bool = False
    # The state that acknowledges, when someone sets it.
    answered_by: str | None = None
    # Whether only the user can tell its entities from others of their class.
    needs_entities: bool = False
    # Whether a binary sensor that is on stands for a number that fails the test.
    takes_flags: bool = False
    once_a_device: bool = False
    # Integrations whose single device stands for many separate things.
    hubs: tuple[str, ...] = ()


# The binary sensors whose loss leaves a home unguarded.
SAFETY_CLASSES: Final = frozenset(
    {"carbon_monoxide", "gas", "heat", "moisture", "safety", "smoke"}
)

_ALARM: Final = {"priority": "critical", "until": "acknowledged", "group": True}

PRESETS: Final[Mapping[str, Preset]] = {
    "leak": Preset(
        watches={"domain": ["binary_sensor"], "device_class": ["moisture"]},
        test={"state": ["on"]},
        defaults=_ALARM,
        natures=frozenset({Nature.LEAK}),
        needs_cover=True,
    ),
    "smoke": Preset(
        watches={
            "domain": ["binary_sensor"],
            "device_class": ["smoke", "gas", "carbon_monoxide"],
        },
        test={"state": ["on"]},
        defaults=_ALARM | {"to": ["everyone"]},
        natures=FIRE_ALARMS,
        needs_cover=True,
    ),
    "burglar": Preset(
        watches={"domain": ["alarm_control_panel"]},
        test={"state": ["triggered"]},
        defaults=_ALARM | {"to": ["everyone"]},
        needs_cover=True,
        answered_by="disarmed",
    ),
    "power": Preset(
        test={"state": ["off"]},
        defaults={"for": "30s", "priority": "high"},
        natures=frozenset({Nature.UPS}),
        needs_cover=True,
    ),
    "check_in": Preset(
        test={"by": "10:00"},
        defaults={
            "priority": "high",
            "escalate": [{"after": "15m", "to": ["admins"]}],
            "repeat": ["20m", "10m", "10m", "30m", "1h", "1h", "4h"],
            "done_message": False,
        },
        needs_entities=True,
    ),
    "door": Preset(
        watches={
            "domain": ["binary_sensor", "cover"],
            "device_class": ["door", "garage_door", "garage"],
        },
        # A cover that is stuck on its way is not closed.
        test={"state": ["on", "open", "opening", "closing"]},
        defaults={"for": "10m", "repeat": ["30m"]},
    ),
    "battery": Preset(
        watches={"domain": ["sensor", "binary_sensor"], "device_class": ["battery"]},
        test={"below": 15, "clear_above": 25},
        defaults={"priority": "low", "digest": {"daily": "09:00"}},
        natures=frozenset({Nature.BATTERY}),
        takes_flags=True,
        once_a_device=True,
        hubs=("ambient_station", "ecowitt"),
    ),
    "offline": Preset(
        defaults={"for": "30m", "group": True, "to": ["admins"]},
        once_a_device=True,
    ),
    "freezer": Preset(
        watches={"domain": ["sensor"], "device_class": ["temperature"]},
        test={"above": -10, "unit": "°C"},
        defaults={"for": "30m", "priority": "high"},
        needs_entities=True,
        needs_cover=True,
    ),
}
