"""The configuration as the engine sees it: people, channels and rules.

The configuration yields these with places as written. The engine is given them with
places resolved to nodes.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import time
from enum import StrEnum
from typing import Final

from .notification import DAY, HOME, Grouping, Priority
from .outcome import ALARM_RESERVE

ANY_CHANNEL: Final = "*"
EVERY_DAY: Final = frozenset(range(7))


class FixedAudience(StrEnum):
    """The audiences that have a fixed name."""

    SCOPE = "scope"
    EVERYONE = "everyone"
    ADMINS = "admins"
    PRESENT = "present"
    AWAY = "away"
    PENDING = "pending"
    NEXT_HOME = "next_home"


class Reach(StrEnum):
    """Which address a channel sends to."""

    APP = "app"
    EMAIL = "email"
    SMS = "sms"
    VOICE = "voice"
    TELEGRAM = "telegram"
    # Whatever a person's `addresses` have under the channel's name.
    LISTED = "listed"
    FIXED = "fixed"


# For a way that is usually free, but that a provider may charge for.
LIMIT_IF_COST_UNKNOWN: Final = 500
DAILY_LIMITS: Final = {
    Reach.SMS: 50,
    Reach.VOICE: 20,
    Reach.EMAIL: LIMIT_IF_COST_UNKNOWN,
}
_LIMIT_RESERVE: Final = 5


@dataclass(frozen=True, slots=True)
class QuietHours:
    """A daily window. `days` are the weekdays on which it begins; Monday is 0."""

    start: time
    end: time
    days: frozenset[int] = EVERY_DAY
    # The lowest priority that passes.
    let_through: Priority = Priority.CRITICAL


@dataclass(frozen=True, slots=True, kw_only=True)
class Throttle:
    """Caps on sliding windows."""

    max_per_hour: int | None = None
    max_per_day: int | None = None
    cooldown: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Digest:
    """A schedule: `every`, or `at` a time of day (on one `weekday`, if weekly)."""

    at: time | None = None
    weekday: int | None = None
    every: float | None = None
    min_items: int = 1
    max_wait: float = 7 * DAY


@dataclass(frozen=True, slots=True)
class Audience:
    """Groups, people or addresses, and the sources of templates that yield more."""

    names: tuple[str, ...] = (FixedAudience.SCOPE,)
    templates: tuple[str, ...] = ()
    # The names came from the caller. An unknown name is then just recorded as skipped,
    # whereas a configured audience with nobody left gets a substitute.
    by_caller: bool = False


IN_SCOPE: Final = Audience()
ADMINS: Final = Audience((FixedAudience.ADMINS,))
NOBODY_LEFT: Final = Audience(())


@dataclass(frozen=True, slots=True, kw_only=True)
class Step:
    """One escalation step. With no `to`, it goes to its rule's audience."""

    after: float
    to: Audience | None = None
    via: tuple[str, ...] | None = None
    priority: Priority | None = None
    # The source of a template.
    message: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Rule:
    """What to do with matching notifications. None matches anything."""

    name: str
    # Set for the rule that an alert has for itself, which matches only its incidents.
    alert: str | None = None
    enabled: bool = True
    types: tuple[str, ...] | None = None
    at: tuple[str, ...] | None = None
    priorities: frozenset[Priority] | None = None
    has_condition: bool = False
    # It could not be read, or its condition has failed, so its `to` is not the real one.
    is_broken: bool = False
    to: Audience | None = None
    # Its `to` comes from its alert, and overrides the `to` of other matching rules.
    is_exclusive: bool = False
    via: tuple[str, ...] | None = None
    priority: Priority | None = None
    template: str | None = None
    throttle: Throttle | None = None
    digest: Digest | None = None
    escalate: tuple[Step, ...] = ()
    group: Grouping | None = None

    @property
    def is_vital(self) -> bool:
        """Return whether it makes its matches critical, or escalates them."""
        return self.priority is Priority.CRITICAL or bool(self.escalate)


@dataclass(frozen=True, slots=True, kw_only=True)
class Person:
    """A person, or a contact (who has no `entity_id`)."""

    key: str
    name: str = ""
    entity_id: str | None = None
    at: tuple[str, ...] = (HOME,)
    email: str | None = None
    phone: str | None = None
    # The notify entity of their chat.
    telegram: str | None = None
    # By channel name.
    addresses: Mapping[str, str] = field(default_factory=dict)
    via: tuple[str, ...] | None = None
    # By channel name, with ANY_CHANNEL for the rest.
    min_priority: Mapping[str, Priority] = field(default_factory=dict)
    quiet_hours: QuietHours | None = None
    language: str | None = None
    # Their configuration is invalid, so their preferences are unknown.
    critical_only: bool = False
    # Devices of their login that get none of their messages.
    exclude_devices: tuple[str, ...] = ()
    # The fields below are found in Home Assistant, not configured. `identity` survives
    # a rename: it is their Home Assistant person, or the entry that a form made. If it
    # is empty, only their key identifies them.
    identity: str = ""
    user_id: str | None = None
    admin: bool = False
    apps: tuple[str, ...] = ()
    # Only these can speak a message, and only their alarms count toward the quota.
    android_apps: tuple[str, ...] = ()
    # The names of their phones' notify actions, which `to` accepts as names for them.
    app_actions: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True, kw_only=True)
class ChannelPolicy:
    """All that routing knows of a channel."""

    name: str
    at: tuple[str, ...] = (HOME,)
    min_priority: Priority = Priority.LOW
    throttle: Throttle | None = None
    fallback: str | None = None
    # For each destination, in place of the default.
    daily_limit: int | None = None
    enabled: bool = True
    allow_answers: bool = False
    quiet_hours: QuietHours | None = None
    language: str | None = None
    # Makes a channel with a fixed address personal.
    person: str | None = None
    # Given by the channel's type, not configured.
    reach: Reach = Reach.FIXED
    address: str = ""
    # The entry that a form made, if one did. Otherwise only its name identifies it.
    identity: str = ""
    updatable: bool = False
    pace: float = 0
    # It is a speaker: it plays one message at a time, and drops those that are stale.
    aloud: bool = False
    for_programs: bool = False
    daily_quota: int | None = None
    # It passes messages to some other service, which could be a paid one.
    may_cost: bool = False
    # The waits between the inquiries about an accepted message.
    receipt_waits: tuple[float, ...] = ()

    @property
    def is_paid(self) -> bool:
        """Return whether a message may cost money."""
        return self.may_cost or self.reach in DAILY_LIMITS

    @property
    def limit(self) -> int | None:
        """Return how many messages a destination may be sent within a day."""
        default = (
            LIMIT_IF_COST_UNKNOWN if self.may_cost else DAILY_LIMITS.get(self.reach)
        )
        return self.daily_limit or default

    @property
    def reserve(self) -> int:
        """Return how many of `limit` are kept for new alarms and steps."""
        usual = ALARM_RESERVE if self.reach is Reach.APP else _LIMIT_RESERVE
        return min(usual, (self.limit or 0) // 2)

    @property
    def nearly_spent_at(self) -> int:
        """Return how many of `limit` are left when the admins are warned."""
        return min(2 * self.reserve, (self.limit or 0) // 2)

    @property
    def fixed_address(self) -> str:
        """Return where it sends, or the service on which its listed addresses are."""
        return self.address or self.name

    @property
    def shared(self) -> bool:
        """Return whether the channel takes notifications with no person."""
        return self.reach is Reach.FIXED and self.person is None
