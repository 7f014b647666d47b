"""A catalogue of integrations' entities whose device class is missing or misleading.

For example, a rain sensor has the class `moisture`, but is no leak sensor. The rows are
in `devices.yaml`.
"""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from enum import StrEnum, auto
from pathlib import Path
import re
from typing import Any, Final

from homeassistant.const import STATE_ON, STATE_UNKNOWN, Platform
from homeassistant.core import State
from homeassistant.helpers.config_validation import ensure_list
from homeassistant.helpers.entity_registry import RegistryEntry
from homeassistant.util.yaml import load_yaml

from ..problem_states import MISSING, Assessment

ROWS_FILE: Final = Path(__file__).with_name("devices.yaml")
EVENT_TYPE: Final = "event_type"
_ANY_INTEGRATION: Final = "*"


class Nature(StrEnum):
    """What an entity really is, according to the catalogue."""

    SMOKE = auto()
    HEAT = auto()
    GAS = auto()
    CARBON_MONOXIDE = auto()
    LEAK = auto()
    # It only repeats another smoke, gas or CO alarm.
    RELAY = auto()
    TEST = auto()
    RAIN = auto()
    PUMP = auto()
    AIR = auto()
    OTHER_PURPOSE = auto()
    SETTING = auto()
    # A battery's level, in words or with no device class.
    BATTERY = auto()
    # A storage battery, which is recharged and never replaced.
    STORE = auto()
    # It reports whether its device is online.
    LIFE = auto()
    NOT_LIFE = auto()
    # It reports that mains power has failed.
    UPS = auto()


FIRE_ALARMS: Final = frozenset(
    {Nature.SMOKE, Nature.HEAT, Nature.GAS, Nature.CARBON_MONOXIDE, Nature.RELAY}
)
ALARMS: Final = FIRE_ALARMS | {Nature.LEAK}


@dataclass(frozen=True, slots=True, kw_only=True)
class CatalogueRow:
    """One kind of entity of one integration."""

    nature: Nature
    translation_keys: frozenset[str]
    unique_id: re.Pattern[str] | None
    device_class: str | None
    states: frozenset[str]
    words: frozenset[str]
    relayed: frozenset[str]

    def fits(self, entry: RegistryEntry) -> bool:
        """Return whether the row matches an entity of the row's integration and domain."""
        return (
            (
                not self.translation_keys
                or entry.translation_key in self.translation_keys
            )
            and (
                not self.unique_id or bool(self.unique_id.search(str(entry.unique_id)))
            )
            and self.device_class in (None, entry.original_device_class)
        )

    def assess(self, state: State | None) -> Assessment:
        """Return whether a state means that the entity reports its problem."""
        if state and state.domain == Platform.EVENT and state.state == STATE_UNKNOWN:
            return Assessment.FINE  # it has never fired
        if state is None or state.state in MISSING:
            return Assessment.UNKNOWN
        reading = _reading(state)
        is_problem = reading in self.states | self.relayed or self.words & {
            *reading.split()
        }
        return Assessment.PROBLEM if is_problem else Assessment.FINE

    def nature_in(self, state: State) -> Nature:
        """Return the row's nature, or RELAY while the entity only repeats another alarm."""
        return Nature.RELAY if _reading(state) in self.relayed else self.nature


def _reading(state: State) -> str:
    is_event = state.domain == Platform.EVENT
    return str(state.attributes.get(EVENT_TYPE)) if is_event else state.state


def _read_rows() -> Mapping[tuple[str, str], list[CatalogueRow]]:
    rows = defaultdict(list)
    written: Any = load_yaml(ROWS_FILE)
    for each in written:
        row = CatalogueRow(
            nature=Nature(each["is"]),
            translation_keys=frozenset(ensure_list(each.get("translation_key"))),
            unique_id=re.compile(each["unique_id"]) if "unique_id" in each else None,
            device_class=each.get("device_class"),
            states=frozenset(each.get("states", [STATE_ON])),
            words=frozenset(each.get("words", ())),
            relayed=frozenset(each.get("relayed", ())),
        )
        rows[each["integration"], each["domain"]].append(row)
    return dict(rows)


_ROWS: Final = _read_rows()


def row_of(entry: RegistryEntry | None) -> CatalogueRow | None:
    """Return an entity's row, or None if it has none or the user set its "Show as" class."""
    if entry is None or entry.device_class:
        return None
    for integration in (entry.platform, _ANY_INTEGRATION):
        for row in _ROWS.get((integration, entry.domain), ()):
            if row.fits(entry):
                return row
    return None
