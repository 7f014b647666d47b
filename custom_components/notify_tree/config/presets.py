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

    # Which entities it selects. An alert's `entity_id` replaces all of this, and any
    # other key replaces only the same key.
    watches: Mapping[str, Any] = field(default_factory=dict)
    # The default test, which an alert's own test replaces. If empty, the test is
    # whether the device is offline.
    test: Mapping[str, Any] = field(default_factory=dict)
    # Defaults for the alert's other keys.
    defaults: Mapping[str, Any] = field(default_factory=dict)
    # The kinds of catalogue entity that it also watches, whatever their device class.
    natures: frozenset[Nature] = frozenset()
    # Whether the people who cover during a holiday are told too.
    needs_cover: bool = False
    # The state that acknowledges the incident when someone sets it, such as `disarmed`.
    answered_by: str | None = None
    # Whether the user must pick the entities. A freezer's sensor, for example, looks
    # like any other thermometer.
    needs_entities: bool = False
    # Whether a binary sensor that is on also fails the numeric test, as a "battery low"
    # sensor does.
    takes_flags: bool = False
    once_a_device: bool = False
    # Integrations that are exempt from `once_a_device`, because one of their devices
    # has many separate sensors.
    hubs: tuple[str, ...] = ()


# The device classes of safety sensors, whose being offline is a danger in itself.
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
