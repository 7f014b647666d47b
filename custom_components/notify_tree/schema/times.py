"""Durations, times of day, weekdays and moments, as people write them."""

from collections.abc import Mapping
from datetime import datetime, time, timedelta
import re
from typing import Any, Final

from homeassistant.helpers import config_validation as cv
from homeassistant.util import dt as dt_util
import probatio

from ..engine import DAY, EVERY_DAY, HOUR, MINUTE, Priority, QuietHours
from ..phrases import say
from .mapping import lower_keys, read, unknown

DAY_NAMES: Final = (
    "monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday",
)  # fmt: skip

_LONGEST: Final = 3650 * DAY
_UNITS: Final = {
    spelling: seconds
    for seconds, spellings in (
        (1.0, "s sec secs second seconds"),
        (MINUTE, "m min mins minute minutes"),
        (HOUR, "h hr hrs hour hours"),
        (DAY, "d day days"),
        (7 * DAY, "w week weeks"),
    )
    for spelling in spellings.split()
}
_AMOUNT: Final = re.compile(
    r"([0-9]{1,9}(?:\.[0-9]{1,9})?)\s*([a-z]+)[\s,]*(?:and\s+)?"
)
_CLOCK: Final = re.compile(r"([0-9]{1,2})(?::([0-9]{2})(?::([0-9]{2}))?)?\s*([ap]m)?")
_TIME_OF_DAY: Final = say("invalid.time_of_day")
# A timestamp from here up is in milliseconds. As seconds it would be in the year 5138,
# and as milliseconds it is in 1973.
_MILLISECONDS_FROM: Final = 1e11
_LAST_MOMENT: Final = 1e10


def duration(value: Any) -> float:
    """Validate a duration, with a unit or in Home Assistant's forms, into seconds."""
    if not 0 <= (seconds := _seconds(value)) <= _LONGEST:
        raise probatio.Invalid(say("invalid.duration_range"))
    return seconds


def positive_duration(value: Any) -> float:
    """Validate a duration of at least a second."""
    if (seconds := duration(value)) < 1:
        raise probatio.Invalid(say("invalid.duration_short"))
    return seconds


def _seconds(value: Any) -> float:
    if isinstance(value, timedelta):
        return value.total_seconds()
    written = str(value).strip().casefold()
    if isinstance(value, Mapping) or ":" in written:
        period = lower_keys(value) if isinstance(value, Mapping) else written
        try:
            return float(cv.time_period(period).total_seconds())
        except probatio.Invalid, ValueError, OverflowError:
            raise probatio.Invalid(say("invalid.duration")) from None
    if written == "0":
        return 0
    if written.replace(".", "", 1).isdecimal():
        raise probatio.Invalid(say("invalid.duration_unit"))
    amounts = _AMOUNT.findall(written)
    is_whole = amounts and not _AMOUNT.sub("", written)
    if not is_whole or any(unit not in _UNITS for _, unit in amounts):
        raise probatio.Invalid(say("invalid.duration"))
    return sum(float(amount) * _UNITS[unit] for amount, unit in amounts)


def time_of_day(value: Any) -> time:
    """Validate a time of day, even if YAML has read it as a number in base 60."""
    if type(value) is int:
        if 60 <= value <= 24 * 60:  # 22:00 has become 1320
            return time(value // 60 % 24, value % 60)
        if HOUR <= value < DAY:  # 22:00:00 has become 79200
            return time(value // 3600, value // 60 % 60, value % 60)
    found = _CLOCK.fullmatch(str(value).strip().casefold())
    if found is None or not (found[2] or found[4]):
        raise probatio.Invalid(_TIME_OF_DAY)
    hour, minute, second = (int(part or 0) for part in found.groups()[:3])
    if found[4] and 1 <= hour <= 12:
        hour = hour % 12 + 12 * (found[4] == "pm")
    elif found[4]:
        raise probatio.Invalid(_TIME_OF_DAY)
    try:
        return time(0 if (hour, minute, second) == (24, 0, 0) else hour, minute, second)
    except ValueError:
        raise probatio.Invalid(_TIME_OF_DAY) from None


def weekday(value: Any) -> int:
    """Validate a day of the week, whole or cut short. Monday is 0."""
    written = str(value).strip().casefold().removesuffix("s")
    for number, day in enumerate(DAY_NAMES):
        if len(written) >= 3 and day.startswith(written):
            return number
    raise unknown("day", str(value), [day[:3] for day in DAY_NAMES])


def weekly(value: Any) -> tuple[int, time]:
    """Validate a weekday and a time of day."""
    day, *at = re.sub(r"(?i),|\bat\b", " ", str(value)).split(maxsplit=1) or [""]
    if not at:
        raise probatio.Invalid(say("invalid.weekly"))
    return weekday(day), time_of_day(at[0])


def _days(value: Any) -> frozenset[int]:
    days = value.split(",") if isinstance(value, str) else cv.ensure_list(value)
    return frozenset(map(weekday, days)) or EVERY_DAY


def _let_through(value: Any) -> Priority:
    allowed = {each.word: each for each in (Priority.HIGH, Priority.CRITICAL)}
    if (word := str(value).strip().casefold()) not in allowed:
        raise unknown("priority", word, allowed)
    return allowed[word]


def quiet_hours(value: Any) -> QuietHours:
    """Validate `{from, to, days, let_through}`."""
    keys = {
        "from": time_of_day,
        "to": time_of_day,
        "days": _days,
        "let_through": _let_through,
    }
    hours = read(value, keys, required=("from", "to"))
    if hours["from"] == hours["to"]:
        raise probatio.Invalid(say("invalid.quiet_hours"))
    return QuietHours(hours.pop("from"), hours.pop("to"), **hours)


def timestamp(value: Any) -> float:
    """Validate a moment. With no offset, it is in Home Assistant's time zone."""
    try:
        if (
            not isinstance(value, datetime)
            and str(value).replace(".", "", 1).isdecimal()
        ):
            seconds = float(value)
            seconds /= 1000 if seconds >= _MILLISECONDS_FROM else 1
        else:
            # A lone surrogate crashes the parser, and the process with it.
            written = str(value).strip().encode(errors="replace").decode()
            moment = dt_util.parse_datetime(written, raise_on_error=True)
            seconds = dt_util.as_utc(moment).timestamp()
    except ValueError, OverflowError:
        seconds = -1
    if not 0 <= seconds < _LAST_MOMENT:
        raise probatio.Invalid(say("invalid.timestamp"))
    return seconds
