"""Interprets a caller's `data` as the companion apps would.

Blueprints fill it from templates, so any value may be blank, or a number as text.
"""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, Final

import probatio

from ..const import DOMAIN
from ..schema import values

ALARM_STREAM: Final = "alarm_stream"
# The key in `data` that holds the `title` and `message` with their original HTML, for a
# call of the classic notify action. It is never sent to a phone.
MARKUP: Final = DOMAIN

# The options that an update keeps from the original push: those that identify, group or
# open it. None of them makes a sound, adds a button or makes the push sticky.
_LASTING: Final = frozenset(
    {"clickAction", "group", "icon_url", "live_update", "notification_icon"}
    | {"tag", "url", "visibility"}
)
_NO_SOUND: Final = "none"
# Four weeks in milliseconds: the longest that Google keeps a push for an offline phone.
LONGEST_TTL: Final = 28 * 24 * 3600 * 1000


def is_blank(value: Any) -> bool:
    """Return whether a value is a field that nobody filled in."""
    return not value.strip() if isinstance(value, str) else value in (None, [], {})


def filled(options: Any) -> dict[str, Any]:
    """Return the options that are not blank."""
    if not isinstance(options, Mapping):
        return {}
    return {key: value for key, value in options.items() if not is_blank(value)}


def lasting(data: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options that an update keeps from the original push."""
    return {key: value for key, value in filled(data).items() if key in _LASTING}


def is_on(value: Any) -> bool:
    """Return whether a boolean option is true, in any of its spellings."""
    try:
        return values.boolean(value)
    except probatio.Invalid:
        return False


def chosen_sound(data: Mapping[str, Any]) -> dict[str, Any]:
    """Return the caller's iOS sound `name` and `volume`, leaving out values that mute it."""
    sound, chosen = _sound(data), dict[str, Any]()
    if "name" in sound and _word(sound["name"]) != _NO_SOUND:
        chosen["name"] = sound["name"]
    if volume := _volume(sound):
        chosen["volume"] = volume
    return chosen


def rings_on_ios(data: Mapping[str, Any]) -> bool:
    """Return whether an iPhone sounds through its mute switch and Focus."""
    is_critical = is_on(_sound(data).get("critical")) or _level(data) == "critical"
    return is_critical and not _is_muted(data)


def rings_through_silence(data: Mapping[str, Any]) -> bool:
    """Return whether either app sounds on a phone that is silenced."""
    streams = (_word(data.get(key)) for key in ("channel", "media_stream"))
    return rings_on_ios(data) or any(
        stream in (ALARM_STREAM, f"{ALARM_STREAM}_max") for stream in streams
    )


def is_time_sensitive(data: Mapping[str, Any]) -> bool:
    """Return whether a push is meant to pass an iPhone's Focus."""
    return _level(data) == "time-sensitive"


def ttl_of(written: Any) -> int:
    """Return a caller's `ttl` as the relay takes it.

    Blueprints write 0 to mean "at once", but Google would drop the push for a phone
    that is offline. The relay refuses text.
    """
    with suppress(probatio.Invalid):
        if 1 <= (milliseconds := values.number(written)) <= LONGEST_TTL:
            return int(milliseconds)
    return LONGEST_TTL


def is_live(data: Mapping[str, Any]) -> bool:
    """Return whether a push is a Live Activity, or Android's live update."""
    return is_on(data.get("live_update"))


def updates_silently(data: Mapping[str, Any], *, is_alarm: bool) -> bool:
    """Return whether a push is meant to silently replace the earlier one with its tag.

    `alert_once` is not enough for an alarm. Android obeys it only while the first push
    still shows, which we cannot see.
    """
    return not rings_on_ios(data) and (
        is_live(data)
        or (is_on(data.get("alert_once")) and not is_alarm)
        or _level(data) == "passive"
        or _is_muted(data)
    )


def _word(value: Any) -> str:
    return str(value).strip().lower()


def _level(data: Mapping[str, Any]) -> str:
    return _word(filled(data.get("push")).get("interruption-level"))


def _sound(data: Mapping[str, Any]) -> dict[str, Any]:
    """Return the iOS sound. The relay prefers `sound` to `push.sound`."""
    sound = filled(data).get("sound") or filled(data.get("push")).get("sound")
    return {"name": sound} if isinstance(sound, str) else filled(sound)


def _volume(sound: Mapping[str, Any]) -> float | None:
    with suppress(probatio.Invalid):
        return min(max(values.number(sound.get("volume")), 0), 1)
    return None


def _is_muted(data: Mapping[str, Any]) -> bool:
    sound = _sound(data)
    return _word(sound.get("name", "")) == _NO_SOUND or _volume(sound) == 0
