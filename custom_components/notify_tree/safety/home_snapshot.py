"""The home at one moment, as the checks see it. Times are of the steady clock."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, tzinfo

from ..engine import spoken_time

# A channel's name and one of its destinations.
type WayKey = tuple[str, str]


@dataclass(frozen=True, slots=True, kw_only=True)
class SensorState:
    """An entity that a high or critical alert watches, or that looks like an alarm."""

    entity_id: str
    name: str
    # The high and critical alerts that watch it.
    alerts: tuple[str, ...] = ()
    is_unwatched: bool = False
    is_unproven: bool = False
    has_low_battery: bool = False
    down_since: float | None = None
    # It is there, but what it gives is no number.
    is_unreadable: bool = False
    # An alert such as `offline` has an incident for its device.
    is_known_to_be_down: bool = False
    # Since when it has been deleted or disabled.
    gone_since: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Recipient:
    """A person or a shared channel that one of an alert's messages addresses."""

    party: str
    name: str
    # It is in the message's `to` by name.
    is_named: bool
    # Where the message would go if every provider took it.
    ways: frozenset[WayKey]
    # Whether any of those is more than a mail.
    rings: bool = False
    is_only_called: bool = False
    # Why it would not go, if there is no way.
    reason: str


@dataclass(frozen=True, slots=True, kw_only=True)
class AlertMessage:
    """An alert's first message, or one of its steps."""

    # None for the first message.
    after: float | None
    # The name of a sensor for which it goes like this.
    sensor: str
    is_alarm: bool
    recipients: Sequence[Recipient]


@dataclass(frozen=True, slots=True, kw_only=True)
class AlertState:
    """An alert, and what the engine's preview says of it."""

    key: str
    name: str
    # Whether any of its messages is high or critical.
    is_urgent: bool
    is_critical: bool
    is_check_in: bool = False
    is_on: bool
    silenced_until: float | None
    # Why it can never be raised.
    defect: str | None
    watched: int
    messages: Sequence[AlertMessage]


@dataclass(frozen=True, slots=True, kw_only=True)
class Way:
    """One address by which a person may be sent an alarm."""

    key: WayKey
    # A phone's name, or else the channel's.
    name: str
    # A mail wakes nobody.
    rings: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class PhoneState:
    """What a companion app has last said of its phone."""

    id: str
    name: str
    is_volume_lowest: bool = False
    is_in_total_silence: bool = False
    is_battery_flat: bool = False
    # For Android, when it last confirmed a probe, or else was first sent one.
    unconfirmed_since: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class PersonState:
    """A person or a contact."""

    key: str
    name: str
    is_admin: bool
    # Whether an alarm would address them.
    is_needed: bool
    has_had_ringing_way: bool
    ways: Sequence[Way]
    phones: Sequence[PhoneState]
    answered_at: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class WayFault:
    """A way, or a whole channel, that has not worked since its last failure."""

    channel: str
    # None if it concerns the whole channel, as a refused login does.
    destination: str | None
    cause: str
    since: float
    # How long it is known to have been failing.
    duration: float
    is_permanent: bool
    # Waiting will not mend it, as it does a spent quota.
    is_final: bool
    has_repair: bool


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot:
    """All that the checks may know."""

    now: float
    clock_offset: int
    time_zone: tzinfo
    sensors: Sequence[SensorState]
    alerts: Sequence[AlertState]
    people: Mapping[str, PersonState]
    faults: Sequence[WayFault]
    calls_have_keys: bool
    has_heartbeat: bool
    heartbeat_error: str | None

    @property
    def hour(self) -> int:
        """Return the hour that the home's clocks show."""
        return datetime.fromtimestamp(self.now + self.clock_offset, self.time_zone).hour

    def spoken(self, moment: float) -> str:
        """Return a moment as the home's clocks show it."""
        offset = self.clock_offset
        return spoken_time(moment + offset, self.now + offset, self.time_zone)
