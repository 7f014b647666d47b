"""What a push to a companion app means to the relay, and to the phone."""

from collections.abc import Mapping
import re
from typing import Any

# The commands that the relay knows. `TTS` is not among them: it speaks, and it counts.
COMMAND = re.compile(
    r"command_\w+|clear_(badge|notification)|delete_alert|remove_channel"
    r"|request_location_updates?|update_(complications|widgets)"
)
ANDROID_LOW_CHANNEL = "Low priority"
LONGEST_TTL = 28 * 24 * 3600 * 1000


def is_command(push: Mapping[str, Any]) -> bool:
    """Return whether the app acts on a push, and shows nothing."""
    return COMMAND.fullmatch(str(push.get("message"))) is not None


def rings(push: Mapping[str, Any]) -> bool:
    """Return whether a push is neither a command nor a quiet update."""
    data = _part(push, "data")
    quiet_on_android = (
        data.get("alert_once") and data.get("channel") == ANDROID_LOW_CHANNEL
    )
    quiet_on_ios = (
        _part(data, "push").get("interruption-level") == "passive"
        and _ios_sound(push) == "none"
    )
    return not (is_command(push) or quiet_on_android or quiet_on_ios)


def counts_toward_quota(push: Mapping[str, Any]) -> bool:
    """Return whether a push is neither a command nor an audible iOS critical."""
    if is_command(push):
        return False
    android = "android" in _part(push, "registration_info").get("app_id", "")
    sound = _ios_sound(push)
    if android or not isinstance(sound, Mapping):
        return True
    return not (sound.get("critical") and float(sound.get("volume", 0)) > 0)


def has_bad_ttl(push: Mapping[str, Any]) -> bool:
    """Return whether the relay refuses a push's `ttl`. It ignores an empty one."""
    ttl = _part(push, "data").get("ttl")
    is_valid = type(ttl) in (int, float) and 0 < ttl <= LONGEST_TTL
    return bool(ttl) and not is_valid


def words(push: Mapping[str, Any]) -> str:
    """Return the title and the text."""
    return f"{push.get('title', '')}\n{push['message']}"


def _ios_sound(push: Mapping[str, Any]) -> Any:
    """Return the sound as the relay picks it: `sound` replaces all of `push.sound`."""
    data = _part(push, "data")
    return data.get("sound") or _part(data, "push").get("sound")


def _part(whole: Mapping[str, Any], key: str) -> Mapping[str, Any]:
    part = whole.get(key)
    return part if isinstance(part, Mapping) else {}
