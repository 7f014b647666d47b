"""Sliding windows, and the count of what they skipped."""

from typing import Final

from ..model.notification import DAY, HOUR
from ..model.policy import Throttle
from .memory import Memory

_WINDOWS: Final = "throttle_windows"
_COOLDOWNS: Final = "throttle_cooldowns"
_SKIPPED: Final = "throttle_skipped"


def rule_key(rule: str | None, party: str, type_: str) -> str:
    """Name a rule's throttle, which is by person and type."""
    return f"rule|{rule}|{party}|{type_.casefold()}"


def channel_key(channel: str, destination: str | None = None) -> str:
    """Name a channel's throttle, or what it skipped for one destination."""
    return f"channel|{channel}|{destination or ''}"


class Throttles:
    """Remembers when messages passed."""

    def __init__(self, memory: Memory) -> None:
        """Use what is remembered."""
        self._memory = memory

    def exceeded(
        self, key: str, throttle: Throttle, source: str, now: float, *, ahead: int = 0
    ) -> str | None:
        """Return the limit that one more would break, after `ahead` uncounted ones."""
        passed = self._memory.shelf(_WINDOWS).get(key, ())
        for limit, window, unit in (
            (throttle.max_per_hour, HOUR, "an hour"),
            (throttle.max_per_day, DAY, "a day"),
        ):
            if limit is None:
                continue
            if ahead + sum(now - window < at <= now for at in passed) >= limit:
                return f"at most {limit} {unit}"
        if throttle.cooldown:
            until = self._memory.shelf(_COOLDOWNS).get(f"{key}|{source}", 0)
            if now < until <= now + throttle.cooldown:
                return "cooldown"
        return None

    def count(self, key: str, throttle: Throttle, source: str, now: float) -> None:
        """Note that a message passed."""
        if most := max(throttle.max_per_hour or 0, throttle.max_per_day or 0):
            passed = self._memory.shelf(_WINDOWS).get(key, ())
            recent = [at for at in passed if at > now - DAY]
            self._memory.put(_WINDOWS, key, [*recent, now][-most:])
        if throttle.cooldown:
            self._memory.put(_COOLDOWNS, f"{key}|{source}", now + throttle.cooldown)

    def skip(self, key: str) -> None:
        """Note that a message was skipped."""
        self._memory.put(_SKIPPED, key, self._memory.shelf(_SKIPPED).get(key, 0) + 1)

    def take_skipped(self, key: str) -> int:
        """Return how many were skipped since the last message, and start again."""
        skipped: int = self._memory.shelf(_SKIPPED).get(key, 0)
        self._memory.put(_SKIPPED, key, None)
        return skipped

    def prune(self, now: float) -> None:
        """Forget the windows and cooldowns that have run out."""
        for key, passed in list(self._memory.shelf(_WINDOWS).items()):
            if passed[-1] <= now - DAY:
                self._memory.put(_WINDOWS, key, None)
        for key, until in list(self._memory.shelf(_COOLDOWNS).items()):
            if until <= now:
                self._memory.put(_COOLDOWNS, key, None)
