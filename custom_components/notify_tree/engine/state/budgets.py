"""What is left of each destination's daily budget, and which sender has spent it."""

from collections import Counter
from collections.abc import Mapping
from math import inf
from typing import Any, Final

from ..model.delivery import Cause, Delivery, DeliveryKey, Purpose
from ..model.holds import HoldKind
from ..model.notification import (
    DAY,
    HOUR,
    MINUTE,
    SYSTEM,
    ActorKind,
    Notification,
    Priority,
)
from ..model.outcome import HIGH_RESERVE, Accepted, Outcome, Quota
from ..model.policy import ChannelPolicy
from ..model.sliding_window import Tally, Window
from ..model.standing import REPEAT_WITHIN, Standing, standing_of
from .key_value_store import TROUBLES, KeyValueStore

SUMMARISE_EVERY: Final = 15 * MINUTE

_SLOT: Final = 5 * MINUTE
_DAY: Final = Window(DAY, _SLOT)
# A sender that spends this part of a budget in this time is a runaway.
_SHARES: Final = ((1 / 5, Window(HOUR, _SLOT)), (1 / 2, _DAY))

_LEFT: Final = "quotas"
_SIZES: Final = "quota_sizes"
_SPENT: Final = "quota_spending"
_WARNED: Final = "budget_warnings"


def raiser_of(notification: Notification) -> str:
    """Return the key of the automation, alert, person or topic that raised a notification."""
    raiser = notification.raised_by or SYSTEM
    return f"{raiser.kind}|{raiser.id or ''}"


def sender_of(notification: Notification) -> str:
    """Return the key of a sender: who raised a notification, together with its type."""
    return f"{raiser_of(notification)}|{notification.type}"


def is_from_mqtt(notification: Notification) -> bool:
    """Return whether a notification was raised over MQTT."""
    return (notification.raised_by or SYSTEM).kind is ActorKind.MQTT


def runaway_key(sender: str, destination: str | None) -> str:
    """Return the key that counts a sender's spending, or its skips, at a destination."""
    return f"runaway|{sender}|{destination}"


def _firsts_key(sender: str, destination: str | None) -> str:
    return f"firsts|{sender}|{destination}"


def _topics_key(destination: str | None) -> str:
    return f"topics|{destination}"


def _total_key(destination: str | None) -> str:
    return f"total|{destination}"


class Budgets:
    """A budget is a provider's quota, which the provider enforces, or a channel's limit.

    A limit counts the last 24 hours. An attempt counts from the moment that it starts,
    and is given back if it surely did not leave.
    """

    def __init__(self, memory: KeyValueStore) -> None:
        """Start from what was stored."""
        self._memory = memory
        self._sizes: Mapping[str, int] = memory.shelf(_SIZES)
        self._left: Mapping[str, list[float]] = memory.shelf(_LEFT)
        self._spent: Mapping[str, Tally] = memory.shelf(_SPENT)
        self._troubles: Mapping[str, dict[str, Any]] = memory.shelf(TROUBLES)
        # The keys that each running attempt will count under, and the running total by
        # key.
        self._attempts: dict[DeliveryKey, list[str]] = {}
        self._running: Counter[str] = Counter()
        # When an alarm's words last reached a destination.
        self._rang: dict[object, float] = {}
        # The last message to each destination that the admins are to be warned of.
        self.nearly_spent: list[Delivery] = []

    def quota_left(self, destination: str | None, now: float) -> float:
        """Return how many more the provider takes today, as far as is known."""
        stored = self._left.get(destination or "")
        if stored is None or now >= stored[1]:
            return inf
        return stored[0] - self._running[_total_key(destination)]

    def limit_left(
        self, channel: ChannelPolicy | None, destination: str | None, now: float
    ) -> float:
        """Return how many more a channel's limit allows to a destination."""
        if channel is None or channel.limit is None:
            return inf
        return channel.limit - self._count(_total_key(destination), _DAY, now)

    def grows_at(self, destination: str | None, now: float) -> list[float]:
        """Return when a destination's quota and its limit next have more left."""
        stored = self._left.get(destination or "")
        falls_at = _DAY.falls_at(self._spent.get(_total_key(destination), ()), now)
        return [at for at in (stored and stored[1], falls_at) if at]

    def spent_by(
        self, notification: Notification, destination: str | None, now: float
    ) -> float:
        """Return how many messages its sender has sent to a destination within a day."""
        return self._count(runaway_key(sender_of(notification), destination), _DAY, now)

    def alarms_sent(
        self, whose: str, destination: str | None, now: float, within: float = DAY
    ) -> float:
        """Return how many new alarms and steps a sender or a raiser has lately sent."""
        return self._count(_firsts_key(whose, destination), Window(within, _SLOT), now)

    def topics_with_alarms(self, destination: str | None, now: float) -> float:
        """Return from how many MQTT topics a destination has had alarms within a day."""
        return self._count(_topics_key(destination), _DAY, now)

    def is_runaway(
        self,
        notification: Notification,
        channel: ChannelPolicy | None,
        destination: str | None,
        now: float,
    ) -> bool:
        """Return whether a sender has exceeded its share, and has not gone quiet since."""
        if (size := self.size(channel, destination)) is None:
            return False
        sender = sender_of(notification)
        key = runaway_key(sender, destination)
        if f"runaway|{sender}" in self._troubles:
            return self._count(key, Window(inf), now) >= size * _SHARES[0][0]
        return any(self._count(key, w, now) >= size * part for part, w in _SHARES)

    def has_just_rung(
        self, notification: Notification, destination: str | None, now: float
    ) -> bool:
        """Return whether an alarm's source, type and words have just reached a destination."""
        rang_at = self._rang.get(_words(notification, destination), -inf)
        return now - rang_at < REPEAT_WITHIN

    def is_running(self, key: DeliveryKey) -> bool:
        """Return whether an attempt has started and not finished."""
        return key in self._attempts

    def start(self, notification: Notification, delivery: Delivery) -> None:
        """Count an attempt that starts. The push relay counts neither commands nor clears."""
        if delivery.purpose not in (Purpose.MESSAGE, Purpose.UPDATE):
            return
        keys, bundle = [_total_key(delivery.destination)], delivery.bundle
        # A digest or a backlog mixes many senders, so it is charged to none of them.
        is_own = bundle is None or bundle.kind in (HoldKind.GROUP, HoldKind.RUNAWAY)
        if is_own and (delivery.cause is not Cause.UPDATE or delivery.is_quiet):
            keys.append(runaway_key(sender_of(notification), delivery.destination))
        standing = standing_of(
            notification, delivery.round, delivery.cause, delivery.priority, bundle
        )
        if standing is Standing.FIRST:
            keys.append(_firsts_key(sender_of(notification), delivery.destination))
            keys.append(_firsts_key(raiser_of(notification), delivery.destination))
        self._attempts[delivery.key] = keys
        self._running.update(keys)

    def finish(
        self,
        notification: Notification,
        delivery: Delivery,
        channel: ChannelPolicy | None,
        outcome: Outcome,
        now: float,
    ) -> None:
        """Take an attempt's outcome, and what the provider says is left."""
        keys, destination = self._attempts.pop(delivery.key, []), delivery.destination
        self._running -= Counter(keys)
        has_left = isinstance(outcome, Accepted) or outcome.may_have_left
        if quota := outcome.quota:
            self._note_quota(destination or "", quota, now, notification.clock_offset)
        elif keys and has_left:
            for _ in range(outcome.cost if isinstance(outcome, Accepted) else 1):
                self._count_quota(
                    destination or "", channel, now, notification.clock_offset
                )
        if not (keys and has_left and self.size(channel, destination)):
            return
        own = _firsts_key(raiser_of(notification), destination)
        if (
            is_from_mqtt(notification)
            and own in keys
            and not _DAY.count(self._spent.get(own, ()), now)
        ):
            keys.append(_topics_key(destination))
        # Only a limit needs the total, since a provider counts its quota itself.
        for key in keys if channel and channel.limit else keys[1:]:
            self._memory.put(_SPENT, key, _DAY.added(self._spent.get(key, ()), now))
        if (
            delivery.priority is Priority.CRITICAL
            and delivery.purpose is Purpose.MESSAGE
        ):
            self._rang[_words(notification, destination)] = now
        self._warn_if_low(channel, delivery, now)

    def count_summarised_first(
        self, notification: Notification, destination: str | None, now: float
    ) -> None:
        """Count a new alarm that went into a summary, so its sender stays a runaway."""
        key = _firsts_key(sender_of(notification), destination)
        self._memory.put(_SPENT, key, _DAY.added(self._spent.get(key, ()), now))

    def note_runaway(self, notification: Notification, now: float) -> None:
        """Note that a runaway is still sending.

        It stays a runaway until it has been silent for `SUMMARISE_EVERY`.
        """
        raiser = notification.raised_by or SYSTEM
        trouble = {
            "kind": "runaway",
            "name": raiser.name or raiser.id or "Home Assistant",
            "type": notification.type,
            "until": now - now % MINUTE + MINUTE + SUMMARISE_EVERY,
        }
        self._memory.put(TROUBLES, f"runaway|{sender_of(notification)}", trouble)

    def prune(self, now: float) -> None:
        """Forget the spending that nothing counts any more."""
        self._rang = {k: at for k, at in self._rang.items() if now - at < REPEAT_WITHIN}
        self._memory.forget(_WARNED, lambda at: at <= now - DAY)
        for key, tally in list(self._spent.items()):
            is_runaway = any(key.startswith(f"{each}|") for each in self._troubles)
            if not (is_runaway or _DAY.count(tally, now)):
                self._memory.put(_SPENT, key, None)

    def _count(self, key: str, window: Window, now: float) -> float:
        return window.count(self._spent.get(key, ()), now) + self._running[key]

    def size(
        self, channel: ChannelPolicy | None, destination: str | None
    ) -> int | None:
        """Return a destination's whole budget, if it has one."""
        return (channel and channel.limit) or self._sizes.get(destination or "")

    def _note_quota(
        self, destination: str, quota: Quota, now: float, clock_offset: int
    ) -> None:
        # Cap the reset at a day from now, in case our wall clock is far behind.
        resets_at = min(quota.resets_at - clock_offset, now + DAY)
        # If our clock is ahead, the reset seems past. Wait a minute rather than retry
        # at once.
        if quota.left == 0 and resets_at <= now:
            resets_at = now + MINUTE
        self._memory.put(_LEFT, destination, [quota.left, resets_at])
        if quota.size:
            self._memory.put(_SIZES, destination, quota.size)

    def _count_quota(
        self, destination: str, channel: ChannelPolicy | None, now: float, offset: int
    ) -> None:
        """Count down a quota that is documented, or that is reported only now and then."""
        stored = self._left.get(destination)
        if stored and now < stored[1]:
            self._memory.put(_LEFT, destination, [stored[0] - 1, stored[1]])
        elif channel and channel.daily_quota and not channel.daily_limit:
            midnight = ((now + offset) // DAY + 1) * DAY
            quota = Quota(channel.daily_quota - 1, midnight, channel.daily_quota)
            self._note_quota(destination, quota, now, offset)

    def _warn_if_low(
        self, channel: ChannelPolicy | None, delivery: Delivery, now: float
    ) -> None:
        destination = delivery.destination or ""
        is_low = self.quota_left(destination, now) <= HIGH_RESERVE or (
            channel is not None
            and self.limit_left(channel, destination, now) <= channel.nearly_spent_at
        )
        if is_low and now >= self._memory.shelf(_WARNED).get(destination, -inf) + DAY:
            self._memory.put(_WARNED, destination, now)
            self.nearly_spent.append(delivery)


def _words(notification: Notification, destination: str | None) -> object:
    text_hash = hash((notification.title, notification.message))
    return (destination, notification.source, notification.type, text_hash)
