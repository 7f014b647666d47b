"""When a reading is a problem."""

from dataclasses import dataclass
from enum import Enum, auto
from math import isfinite
from typing import Final

MISSING: Final = frozenset({"unavailable", "unknown"})
# YAML makes booleans of all these, so a user cannot tell them apart in writing.
_SYNONYMS: Final = {"true": "on", "yes": "on", "false": "off", "no": "off"}


class Assessment(Enum):
    """What an alert makes of an entity at one moment."""

    PROBLEM = auto()
    FINE = auto()
    # Still wrong, but the alert's conditions do not hold.
    EXCUSED = auto()
    UNKNOWN = auto()


def as_number(value: object) -> float | None:
    """Return the finite number that a reading is, if any."""
    try:
        number = float(str(value))
    except ValueError:
        return None
    return number if isfinite(number) else None


def comparable(value: object) -> str:
    """Return a state in the one spelling in which states are compared."""
    if (number := as_number(value)) is not None:
        return repr(number + 0.0)
    word = str(value).strip().casefold()
    return _SYNONYMS.get(word, word)


@dataclass(frozen=True, slots=True)
class OneOf:
    """A problem is one of some states, each spelled as `comparable` does."""

    states: frozenset[str]

    def assess(self, value: object, *, raised: bool) -> Assessment:
        """Return what a reading means."""
        if value is None:
            return Assessment.UNKNOWN
        if (state := comparable(value)) in self.states:
            return Assessment.PROBLEM
        return Assessment.UNKNOWN if not state or state in MISSING else Assessment.FINE


@dataclass(frozen=True, slots=True, kw_only=True)
class Threshold:
    """A problem is a number within the limits; once raised, within wider limits."""

    above: float | None = None
    below: float | None = None
    clear_above: float | None = None
    clear_below: float | None = None

    def assess(self, value: object, *, raised: bool) -> Assessment:
        """Return what a reading means."""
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
