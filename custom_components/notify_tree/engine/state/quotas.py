"""What is left of each destination's daily quota, and which origin has spent it."""

from collections.abc import Mapping
from math import inf
from typing import Any, Final

from ..model.delivery import Delivery
from ..model.notification import DAY, HOUR, MINUTE, SYSTEM, Notification
from ..model.outcome import Quota
from .memory import TROUBLES, Memory

SUMMARISE_EVERY: Final = 15 * MINUTE
# A critical with the same source, type and words counts as a repeat for this long.
ECHO: Final = 5 * MINUTE
# An origin that spends this part of a quota in this time is a runaway.
_SHARES: Final = ((1 / 5, HOUR), (1 / 2, DAY))

_LEFT: Final = "quotas"
_SIZES: Final = "quota_sizes"
_SPENT: Final = "quota_spending"
_SLOT: Final = 5 * MINUTE
# Spending is journaled at every so many messages, and so costs a send nothing.
_KEPT_EVERY: Final = 10


def origin_of(notification: Notification) -> str:
    """Name who raised a notification, with its type. A topic is its publisher's id."""
    raiser = notification.raised_by or SYSTEM
    return f"{raiser.kind}|{raiser.id or ''}|{notification.type}"


def runaway_key(origin: str, destination: str | None) -> str:
    """Name what an origin has spent, or had skipped, at a destination."""
    return f"runaway|{origin}|{destination}"


class Quotas:
    """Knows only the destinations whose provider reports or documents a quota."""

    def __init__(self, memory: Memory) -> None:
        """Start from what was stored."""
        self._memory = memory
        self._sizes: Mapping[str, int] = memory.shelf(_SIZES)
        self._left: Mapping[str, list[float]] = memory.shelf(_LEFT)
        self._troubles: Mapping[str, dict[str, Any]] = memory.shelf(TROUBLES)
        # By origin and destination: how many were sent in each slot of time.
        self._spent: dict[str, dict[float, int]] = {
            key: dict(slots) for key, slots in memory.shelf(_SPENT).items()
        }
        # When a critical's words last reached a destination.
        self._rang: dict[object, float] = {}

    def left(self, destination: str | None, now: float) -> float:
        """Return how many more a destination takes today, as far as is known."""
        known = self._left.get(destination or "")
        return known[0] if known and now < known[1] else inf

    def spent_until(self, destination: str | None) -> float:
        """Return when a destination whose quota is spent takes more, or else 0."""
        known = self._left.get(destination or "")
        return known[1] if known and known[0] <= 0 else 0

    def is_runaway(
        self, notification: Notification, destination: str | None, now: float
    ) -> bool:
        """Return whether an origin has spent its share, and has not calmed since."""
        if (size := self._sizes.get(destination or "")) is None:
            return False
        origin = origin_of(notification)
        slots = self._spent.get(runaway_key(origin, destination))
        if slots is None or sum(slots.values()) < size * _SHARES[0][0]:
            return False
        return f"runaway|{origin}" in self._troubles or any(
            sum(count for at, count in slots.items() if at > now - span - _SLOT)
            >= size * part
            for part, span in _SHARES
        )

    def is_echo(
        self, notification: Notification, destination: str | None, now: float
    ) -> bool:
        """Return whether a critical has just said the same to a destination."""
        return now - self._rang.get(_words(notification, destination), -inf) < ECHO

    def rang(self, notification: Notification, destination: str, now: float) -> None:
        """Note that a provider has taken a critical."""
        self._rang[_words(notification, destination)] = now

    def spend(self, notification: Notification, delivery: Delivery, now: float) -> None:
        """Count a message that sets out for the first time."""
        key, slot = (
            runaway_key(origin_of(notification), delivery.destination),
            now - now % _SLOT,
        )
        slots = self._spent.setdefault(key, {})
        slots[slot] = count = slots.get(slot, 0) + 1
        if count % _KEPT_EVERY == 0 or (count == 1 and len(slots) > _KEPT_EVERY):
            self._memory.put(_SPENT, key, list(map(list, slots.items())))

    def hold_back(self, notification: Notification, now: float) -> None:
        """Note that a runaway is still at it. It has calmed after a whole silent turn."""
        raiser = notification.raised_by or SYSTEM
        trouble = {
            "kind": "runaway",
            "name": raiser.name or raiser.id or "Home Assistant",
            "type": notification.type,
            "until": now - now % MINUTE + MINUTE + SUMMARISE_EVERY,
        }
        self._memory.put(TROUBLES, f"runaway|{origin_of(notification)}", trouble)

    def note(
        self, destination: str, quota: Quota | None, size: int | None, now: float
    ) -> None:
        """Take what a provider reports or, given the `size` that it documents, count."""
        if quota:
            size = quota.size or size
            # A reported remainder is kept only once it matters.
            left = [quota.left, quota.resets_at] if quota.is_low else None
        elif size:
            left = [min(self.left(destination, now), size) - 1, now - now % DAY + DAY]
        else:
            return
        self._memory.put(_SIZES, destination, size)
        self._memory.put(_LEFT, destination, left)

    def prune(self, now: float) -> None:
        """Forget the spending that no share counts any more."""
        self._rang = {key: at for key, at in self._rang.items() if now - at < ECHO}
        for key, slots in list(self._spent.items()):
            is_runaway = any(key.startswith(f"{each}|") for each in self._troubles)
            if not is_runaway:
                self._spent[key] = {at: n for at, n in slots.items() if at > now - DAY}
            if not self._spent[key]:
                del self._spent[key]
                self._memory.put(_SPENT, key, None)


def _words(notification: Notification, destination: str | None) -> object:
    said = hash((notification.title, notification.message))
    return (destination, notification.source, notification.type, said)
