"""The options `heartbeat` and `safety_report`."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import time
from typing import Any, Final

import probatio
from yarl import URL

from ..engine import DAY, MINUTE, Digest
from ..phrases import duration, say
from ..schema import values
from ..schema.mapping import Key, read, unknown
from ..schema.times import positive_duration, weekly

DEFAULT_REPORT: Final = Digest(weekday=6, at=time(18))
DEFAULT_EVERY: Final = 5 * MINUTE
DEFAULT_AFTER: Final = 35 * MINUTE

_RENEW_EVERY: Final = 15 * MINUTE
# The range of delays that an ntfy server accepts for a scheduled message.
_SHORTEST_AFTER: Final = 10.0
_LONGEST_AFTER: Final = 3 * DAY
# Any shorter, and the renewals would leave too little of ntfy.sh's quota for alarms.
_SHORTEST_PUBLIC_AFTER: Final = 30 * MINUTE
_SHORTEST_EVERY: Final = 15.0


@dataclass(frozen=True, slots=True, kw_only=True)
class HeartbeatSettings:
    """Either a URL to call, or an ntfy channel on which to keep a message scheduled."""

    url: str | None = field(default=None, repr=False)
    channel: str | None = None
    # The time between two beats.
    every: float
    # How long after the last beat the scheduled message arrives.
    after: float = 0


def ntfy_servers(channels: Mapping[str, Any]) -> dict[str, str]:
    """Return the URL of each ntfy channel, from the channels' settings."""
    return {key: e.options["url"] for key, e in channels.items() if e.type == "ntfy"}


def read_heartbeat(raw: Any, servers: Mapping[str, str]) -> HeartbeatSettings:
    """Validate `heartbeat`, given the URL of each ntfy channel."""
    keys = {
        "url": values.http_url,
        "every": positive_duration,
        "channel": values.name,
        "after": positive_duration,
    }
    given = read({"url": raw} if isinstance(raw, str) else raw, keys)
    if "url" in given and given.keys() <= {"url", "every"}:
        every = given.get("every", DEFAULT_EVERY)
        _check_range("every", every, _SHORTEST_EVERY, DAY)
        return HeartbeatSettings(url=given["url"], every=every)
    if given.keys().isdisjoint({"url", "channel"}):
        raise probatio.Invalid(say("invalid.needed"), path=["url"])
    if "channel" not in given or not given.keys() <= {"channel", "after"}:
        raise probatio.Invalid(
            say("invalid.heartbeat", **{key: Key(key) for key in keys})
        )
    if (server := servers.get(given["channel"])) is None:
        error = unknown("ntfy_channel", given["channel"], servers)
        error.prepend(["channel"])
        raise error
    after = given.get("after", DEFAULT_AFTER)
    is_public = URL(server).host == "ntfy.sh"
    shortest = _SHORTEST_PUBLIC_AFTER if is_public else _SHORTEST_AFTER
    _check_range("after", after, shortest, _LONGEST_AFTER)
    # Renew often enough that one lost renewal causes no false alarm.
    every = min(_RENEW_EVERY, after * _RENEW_EVERY / DEFAULT_AFTER)
    return HeartbeatSettings(channel=given["channel"], every=every, after=after)


def _check_range(key: str, seconds: float, least: float, most: float) -> None:
    if not least <= seconds <= most:
        problem = say("invalid.between", least=duration(least), most=duration(most))
        raise probatio.Invalid(problem, path=[key])


def read_safety_report(raw: Any) -> Digest | None:
    """Validate `safety_report`: a weekday and a time, or whether to send it at all."""
    try:
        return DEFAULT_REPORT if values.boolean(raw) else None
    except probatio.Invalid:
        weekday, at = weekly(raw)
    return Digest(weekday=weekday, at=at)
