"""The schemas of the integration's actions. A notification's own fields are in `request.py`."""

from collections.abc import Callable, Mapping
from datetime import timedelta
import time
from typing import Any, Final

from homeassistant.util import dt as dt_util
import probatio

from ..engine import HOUR, LONGEST_CRITICAL_SILENCE, LONGEST_SILENCE, MINUTE
from ..phrases import say
from . import values
from .mapping import Validator, read
from .request import parse_request
from .times import positive_duration

type Schema = Callable[[Any], dict[str, Any]]

ASK_TIMEOUT: Final = 10 * MINUTE
SNOOZE_FOR: Final = HOUR
SILENCE_FOR: Final = HOUR
PAGE_SIZE: Final = 50

_ID_OR_THREAD: Final[dict[str, Validator]] = {"id": values.text, "thread": values.text}
_PERSON: Final[dict[str, Validator]] = {"person": values.text}
_LIMIT: Final[dict[str, Validator]] = {"limit": values.integer(1, 1000)}


def _answer(value: Any) -> str:
    return ("Yes" if value else "No") if isinstance(value, bool) else values.text(value)


def _all_clear(value: Any) -> str | None:
    """Validate an all-clear's message, with the usual size limit. A blank one gives None."""
    if not (text := values.verbatim(value)).strip():
        return None
    return parse_request({"message": text}).message


def _since(value: Any) -> float:
    """Validate a moment, or how long ago that was."""
    try:
        return time.time() - values.duration(value)
    except probatio.Invalid:
        return values.timestamp(value)


def _schema(
    validators: Mapping[str, Validator], *, needs_id: bool = False, **defaults: Any
) -> Schema:
    def validate(raw: Any) -> dict[str, Any]:
        fields = defaults | read(raw, validators)
        if "id" in fields and "thread" in fields:
            raise probatio.Invalid(say("invalid.id_and_thread"))
        if needs_id and not fields.keys() & _ID_OR_THREAD.keys():
            raise probatio.Invalid(say("invalid.no_id"))
        return fields

    return validate


def _silence(raw: Any) -> dict[str, Any]:
    keys: dict[str, Validator] = {
        "at": values.node,
        "type": values.text,
        "duration": positive_duration,
        "include_critical": values.boolean,
    }
    fields = _schema(keys, duration=SILENCE_FOR, include_critical=False)(raw)
    if not fields.get("at") and not fields.get("type"):
        raise probatio.Invalid(say("invalid.silence_scope"))
    if fields["include_critical"] and fields["duration"] > LONGEST_CRITICAL_SILENCE:
        raise probatio.Invalid(say("invalid.silence_critical"), ["duration"])
    if fields["duration"] > LONGEST_SILENCE:
        raise probatio.Invalid(say("invalid.silence_long"), ["duration"])
    return fields


def _until(value: Any) -> float:
    """Validate a future time, or a duration from now. A bare date means the end of that day."""
    if (day := dt_util.parse_date(str(value).strip())) and day.year < 3000:
        until = dt_util.start_of_local_day(day + timedelta(days=1)).timestamp()
    else:
        try:
            until = time.time() + values.duration(value)
        except probatio.Invalid:
            until = values.timestamp(value)
    if until <= time.time():
        raise probatio.Invalid(say("invalid.past"))
    return until


def _holiday(raw: Any) -> dict[str, Any]:
    def cover(value: Any) -> tuple[str, ...]:
        return values.at_least_one(values.text)(values.words(value))

    return read(raw, {"until": _until, "cover": cover}, required=("until", "cover"))


START_HOLIDAY: Final[Schema] = _holiday
SILENCE: Final[Schema] = _silence
UNSILENCE: Final = _schema({"id": values.text})
ASK_OPTIONS: Final = _schema({"timeout": positive_duration}, timeout=ASK_TIMEOUT)
ACKNOWLEDGE: Final = _schema(
    _ID_OR_THREAD | _PERSON | {"answer": _answer}, needs_id=True
)
RESOLVE: Final = _schema(_ID_OR_THREAD | {"message": _all_clear}, needs_id=True)
SNOOZE: Final = _schema(
    _ID_OR_THREAD | _PERSON | {"duration": positive_duration},
    needs_id=True,
    duration=SNOOZE_FOR,
)
INBOX: Final = _schema(
    {**_PERSON, **_LIMIT, "unread": values.boolean}, unread=False, limit=PAGE_SIZE
)
MARK_READ: Final = _schema(_ID_OR_THREAD | _PERSON)
HISTORY: Final = _schema(
    {"id": values.text, "source": values.node, "type": values.text, "since": _since}
    | _PERSON
    | _LIMIT
    | {"open": values.boolean},
    limit=PAGE_SIZE,
)
RETRY: Final = _schema({"id": values.text, "channel": values.text})
CHECK: Final = _schema({"probe": values.boolean})
NOTHING: Final = _schema({})
