"""The type of the values on each shelf. A shelf is a named, stored key-value map."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Final, NamedTuple, NotRequired, TypedDict

from ..engine import (
    CaseReport,
    EndedSilence,
    Holiday,
    Peer,
    Preferences,
    Problem,
    Silence,
)

type _Tally = list[tuple[float, float]]


@dataclass(frozen=True, slots=True, kw_only=True)
class ChannelFault:
    """A failing destination's last error, with the times of the first and last failure."""

    cause: str
    since: float
    at: float
    permanent: bool = False
    bad_credentials: bool = False
    # When a spent quota is renewed, by the wall clock.
    until: float | None = None
    lost_message: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class FindingRecord:
    """What the safety check remembers of a finding that is broken, or was dismissed."""

    since: float
    gone_at: float | None = None
    # By person, the uid of the notification that told them.
    told: dict[str, str] = field(default_factory=dict)


class WatchedSensor(NamedTuple):
    """A safety sensor that an alert has watched, and since when it no longer exists."""

    entity_id: str
    name: str
    gone_at: float | None = None


class _Trouble(TypedDict):
    kind: str
    until: float
    name: NotRequired[str]
    type: NotRequired[str]
    limit: NotRequired[str]


class _Rehearsal(TypedDict):
    at: float
    way: str
    priority: str


class _ClockReading(TypedDict):
    time: float
    offset: int


class _Incident(TypedDict, total=False):
    uid: str | None
    since: float | None
    lost: str | None


class _Episode(TypedDict):
    entity_id: str
    began: float
    reading: str
    routing: NotRequired[int | None]


class _Choice(TypedDict):
    id: str
    title: str


class _Reply(TypedDict):
    alert: str
    choice: _Choice
    at: float
    by: str | None
    by_channel: bool
    about: str


class _Order(TypedDict):
    uid: str
    reply: _Reply
    episode: _Episode
    message: str
    priority: int
    closed_it: bool
    started: bool


class _MessageNote(TypedDict):
    id: NotRequired[int | str]
    asks: NotRequired[bool]
    at: float


# A stored field that the type does not declare is dropped when the value is read.
SHELVES: Final[Mapping[str, Any]] = {
    # The engine's shelves.
    "budget_warnings": float,
    "cluster_counters": int,
    "cluster_peers": Peer,
    "cluster_reports": CaseReport,
    "ended_problems": Problem,
    "ended_silences": EndedSilence,
    "former_keys": str,
    "holiday": Holiday,
    "identities": str,
    "preferences": Preferences,
    "quota_sizes": int,
    "quota_spending": _Tally,
    "quotas": tuple[int, float],
    "recent_incidents": _Tally,
    "rehearsals": _Rehearsal,
    "rules_off": bool,
    "silences": Silence,
    "throttle_cooldowns": float,
    "throttle_skipped": int,
    "throttle_windows": _Tally,
    "troubles": _Trouble,
    # The shelves of `key_value_store.py`.
    "alarm_answers": float,
    "alerts_off": bool,
    "answer_orders": _Order,
    "answer_runs": bool,
    "bypasses": _Tally,
    "channel_faults": ChannelFault,
    "channel_notes": bool | float | _MessageNote,
    "clock": _ClockReading,
    "device_choices": bool,
    "findings": FindingRecord,
    "incident_episodes": _Episode,
    "incidents": _Incident,
    "last_configuration": bool | list[str],
    "last_reports": tuple[float, int | None],
    "mqtt_complaints": float,
    "opt_outs": bool,
    "person_keys": str,
    "place_bindings": str,
    "probes": float,
    "ringing_ways": bool,
    "safety": float | str,
    "secrets": str,
    "sent": list[str],
    "unconfirmed_probes": float,
    "watched_sensors": WatchedSensor,
}
