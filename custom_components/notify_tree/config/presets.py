"""The presets: what each kind of problem watches, and how it is told.

Keys and values are as a user would write them, so that a form can show them.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Any, Final


class Omission(StrEnum):
    """Why an alert leaves out an entity of the kind that it watches."""

    EXCLUDED = auto()
    DISABLED = auto()
    SETTING = auto()
    GROUP = auto()
    COPY = auto()
    NOT_PERCENT = auto()
    RAIN = auto()
    OTHER_PURPOSE = auto()


@dataclass(frozen=True, slots=True)
class Lookalike:
    """Entities that have a preset's device class, and mean something else."""

    omission: Omission
    # The integrations that it applies to. Empty means every integration.
    platforms: tuple[str, ...] = ()
    translation_keys: tuple[str, ...] = ()
    # For an integration that gives no translation key.
    in_unique_id: str | None = None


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
    lookalikes: tuple[Lookalike, ...] = ()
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
        lookalikes=(
            Lookalike(Omission.RAIN, (), ("rain", "rain_sensor", "raining")),
            Lookalike(Omission.RAIN, ("ecowitt",), in_unique_id="rain_"),
            Lookalike(Omission.OTHER_PURPOSE, ("romy",), ("water_tank_present",)),
        ),
    ),
    "smoke": Preset(
        watches={
            "domain": ["binary_sensor"],
            "device_class": ["smoke", "gas", "carbon_monoxide"],
        },
        test={"state": ["on"]},
        defaults=_ALARM | {"to": ["everyone"]},
        lookalikes=(
            Lookalike(Omission.OTHER_PURPOSE, ("deconz",), in_unique_id="in_test_mode"),
        ),
    ),
    "door": Preset(
        watches={
            "domain": ["binary_sensor", "cover"],
            "device_class": ["door", "garage_door", "garage"],
        },
        # A cover that is stuck on its way is not closed.
        test={"state": ["on", "open", "opening", "closing"]},
        defaults={"for": "10m", "repeat": ["30m"]},
        lookalikes=(
            Lookalike(Omission.OTHER_PURPOSE, ("vicare",), ("valve",)),
            Lookalike(
                Omission.OTHER_PURPOSE,
                ("tesla_fleet", "teslemetry", "tessie"),
                ("charge_state_charge_port_door_open",),
            ),
        ),
    ),
    "battery": Preset(
        watches={"domain": ["sensor", "binary_sensor"], "device_class": ["battery"]},
        test={"below": 15, "clear_above": 25},
        defaults={"priority": "low", "digest": {"daily": "09:00"}},
        lookalikes=(
            Lookalike(
                Omission.SETTING, ("tibber",), ("storage_target_state_of_charge",)
            ),
            Lookalike(
                Omission.OTHER_PURPOSE,
                ("growatt_server",),
                ("storage_load_percentage",),
            ),
        ),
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
    ),
}
