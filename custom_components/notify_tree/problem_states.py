"""Decides whether an entity's state is a problem, by a list of states or a threshold."""

from dataclasses import dataclass
from enum import Enum, auto
from math import isfinite
from typing import Final

MISSING: Final = frozenset({"unavailable", "unknown"})
# YAML parses all of these words as booleans, so we treat them as the same states.
_SYNONYMS: Final = {"true": "on", "yes": "on", "false": "off", "no": "off"}


class Assessment(Enum):
    """An alert's verdict on an entity at one moment."""

    PROBLEM = auto()
    FINE = auto()
    # The state is a problem, but the alert's conditions are not met.
    EXCUSED = auto()
    UNKNOWN = auto()


def as_number(value: object) -> float | None:
    """Return a value as a finite number, or None if it is not one."""
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if isfinite(number) else None


def comparable(value: object) -> str:
    """Normalise a state for comparison, so that "True" equals "on" and "1" equals "1.0"."""
    if (number := as_number(value)) is not None:
        return repr(number + 0.0)
    word = str(value).strip().casefold()
    return _SYNONYMS.get(word, word)


@dataclass(frozen=True, slots=True)
class OneOf:
    """Treats any of some states as a problem. They are normalised by `comparable`."""

    states: frozenset[str]

    def assess(self, value: object, *, raised: bool) -> Assessment:
        """Return whether a value is a problem, fine or unknown."""
        if value is None:
            return Assessment.UNKNOWN
        if (state := comparable(value)) in self.states:
            return Assessment.PROBLEM
        return Assessment.UNKNOWN if not state or state in MISSING else Assessment.FINE


@dataclass(frozen=True, slots=True, kw_only=True)
class Threshold:
    """Treats a number over `above` and under `below` as a problem.

    Once the alert is raised, `clear_below` and `clear_above` apply instead, which gives
    hysteresis.
    """

    above: float | None = None
    below: float | None = None
    clear_above: float | None = None
    clear_below: float | None = None

    def assess(self, value: object, *, raised: bool) -> Assessment:
        """Return whether a value is a problem, fine or unknown."""
        if (number := as_number(value)) is None:
            return Assessment.UNKNOWN
        if raised and self.clear_below is not None:
            too_high = number >= self.clear_below
        else:
            too_high = self.above is None or number > self.above
        if raised and self.clear_above is not None:
            too_low = number <= self.clear_above
        else:
            too_low = self.below is None or number < self.below
        return Assessment.PROBLEM if too_high and too_low else Assessment.FINE
