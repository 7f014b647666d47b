"""Rate limits, and the count of what they skipped."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Final

from ..model.notification import DAY, HOUR, Notification
from ..model.policy import Throttle
from ..model.sliding_window import Window
from .key_value_store import KeyValueStore

_HOUR: Final = Window(HOUR)
_DAY: Final = Window(DAY)

_WINDOWS: Final = "throttle_windows"
_COOLDOWNS: Final = "throttle_cooldowns"
_SKIPPED: Final = "throttle_skipped"


def rule_key(rule: str | None, party: str | None, type_: str) -> str:
    """Name a rule's throttle, which is by person and type."""
    return f"rule|{rule}|{party}|{type_.casefold()}"


def channel_key(channel: str, destination: str | None = None) -> str:
    """Name a channel's throttle, or what it skipped for one destination."""
    return f"channel|{channel}|{destination or ''}"


def rehearsal_key(destination: str | None) -> str:
    """Name the count of residents' rehearsals to a destination."""
    return f"rehearsals|{destination}|"


def all_clear_key(channel: str) -> str:
    """Name the count of a channel's all-clears."""
    return f"all_clears|{channel}|"


@dataclass
class Throttles:
    """Remembers when messages passed."""

    memory: KeyValueStore
    # By key, the uid that last began a cooldown, and when.
    _began: dict[str, tuple[str, float]] = field(default_factory=dict)

    def exceeded(
        self,
        keys: Sequence[str],
        throttle: Throttle,
        notification: Notification,
        now: float,
        ahead: int = 0,
        *,
        has_source: bool = True,
    ) -> dict[str, str] | None:
        """Return the limit that one more message would exceed, or None.

        `ahead` messages are about to be sent but not yet counted. The counts of all the
        keys are added up. The cooldown uses the first key and the notification's
        source, and so does not apply to a bundle, which has no single source.
        """
        key = keys[0]
        tallies = [self.memory.shelf(_WINDOWS).get(each, ()) for each in keys]
        for limit, window, form in (
            (throttle.max_per_hour, _HOUR, "hour"),
            (throttle.max_per_day, _DAY, "day"),
        ):
            if limit and ahead + sum(window.count(t, now) for t in tallies) >= limit:
                return {"form": form, "limit": str(limit)}
        # One notification to two people must not trigger its own cooldown.
        is_same = self._began.get(key) == (notification.uid, now)
        if throttle.cooldown and has_source and not is_same:
            until = self.memory.shelf(_COOLDOWNS).get(f"{key}|{notification.source}", 0)
            if now < until <= now + throttle.cooldown:
                return {"form": "cooldown"}
        return None

    def count(
        self,
        key: str,
        throttle: Throttle,
        notification: Notification,
        now: float,
        *,
        has_source: bool = True,
    ) -> None:
        """Note that a message passed."""
        if most := max(throttle.max_per_hour or 0, throttle.max_per_day or 0):
            tally = _DAY.added(self.memory.shelf(_WINDOWS).get(key, ()), now)
            self.memory.put(_WINDOWS, key, tally[-most:])
        if throttle.cooldown and has_source:
            self._began[key] = (notification.uid, now)
            self.memory.put(
                _COOLDOWNS, f"{key}|{notification.source}", now + throttle.cooldown
            )

    def skip(self, key: str) -> None:
        """Note that a message was skipped."""
        self.memory.put(_SKIPPED, key, self.memory.shelf(_SKIPPED).get(key, 0) + 1)

    def take_skipped(self, key: str) -> int:
        """Return how many were skipped since the last message, and start again."""
        skipped: int = self.memory.shelf(_SKIPPED).get(key, 0)
        self.memory.put(_SKIPPED, key, None)
        return skipped

    def rename(self, parties: Mapping[str, str]) -> None:
        """Carry the rules' counts over to some parties' new keys."""
        for shelf in (_WINDOWS, _COOLDOWNS, _SKIPPED):
            keys = {}
            for key in self.memory.shelf(shelf):
                kind, name, party, *rest = key.split("|")
                if kind == "rule" and party in parties:
                    keys[key] = "|".join((kind, name, parties[party], *rest))
            self.memory.move(shelf, keys)

    def prune(self, now: float) -> None:
        """Forget the windows and cooldowns that have run out."""
        self._began.clear()
        self.memory.forget(_WINDOWS, lambda tally: not _DAY.count(tally, now))
        self.memory.forget(_COOLDOWNS, lambda until: until <= now)
