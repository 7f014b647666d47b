"""The dataclasses that hold the validated configuration."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final

from ..const import DOMAIN
from ..engine import (
    ANY_CHANNEL,
    MINUTE,
    NOBODY_LEFT,
    Audience,
    ChannelPolicy,
    Digest,
    Person,
    Rule,
)
from .alerts import AlertSettings
from .heartbeat import HeartbeatSettings
from .references import Names
from .rules import TemplateSettings

TAKEOVER_AFTER: Final = 2 * MINUTE
# Stands in for the rules of an unreadable section. They may have kept some
# notifications private, so this rule matches everything and has an empty audience.
_UNREAD_RULES: Final = Rule(name=f"{DOMAIN}.unread", to=NOBODY_LEFT)


@dataclass(frozen=True, slots=True, kw_only=True)
class ChannelSettings:
    """A channel: its policy for the engine, and its options for its type."""

    policy: ChannelPolicy
    type: str
    options: Mapping[str, Any] = field(repr=False)
    subentry_id: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class MqttSettings:
    """The broker's settings. With no host, the MQTT integration's broker is used."""

    host: str | None = None
    port: int | None = None
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: bool = False
    prefix: str = DOMAIN


@dataclass(frozen=True, slots=True, kw_only=True)
class ClusterSettings:
    """The settings of this site in a cluster."""

    site: str
    key: str = field(repr=False)
    hear: tuple[str, ...] = ()
    takeover_after: float = TAKEOVER_AFTER


@dataclass(frozen=True, slots=True)
class ConfigProblem:
    """An entry that was skipped: invalid, or made in the UI and clashing with YAML."""

    path: str
    message: str
    clash: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """The valid part of the configuration, and the problems found in the rest."""

    channels: Mapping[str, ChannelSettings]
    # People and contacts.
    people: Mapping[str, Person]
    audiences: Mapping[str, Audience]
    # Without the alerts' own rules.
    rules: Sequence[Rule]
    # Each rule's conditions, by the rule's key.
    conditions: Mapping[str, Sequence[Any]]
    templates: Mapping[str, TemplateSettings]
    alerts: Mapping[str, AlertSettings]
    mqtt: MqttSettings | None
    cluster: ClusterSettings | None
    adopt_phones: bool
    # The options that YAML sets, and that no form or switch can change.
    in_yaml: frozenset[str]
    discover_people: bool
    heartbeat: HeartbeatSettings | None
    safety_report: Digest | None
    allow_http_links: bool
    keep_days: int | None
    # Logins, each by its name, username or id.
    displays: Sequence[str]
    problems: Sequence[ConfigProblem]
    # A whole section could not be read.
    is_partial: bool
    names: Names

    def places(self) -> Iterator[str]:
        """Return every place that is named, as it is written."""
        for person in self.people.values():
            yield from (*person.at, *person.exclude_devices)
        for channel in self.channels.values():
            yield from channel.policy.at
        for rule in self.rules:
            yield from rule.at or ()
        for alert in self.alerts.values():
            yield from alert.places()

    def all_rules(self) -> Iterator[tuple[str, Rule]]:
        """Yield (entry path, rule) for every rule, including those that alerts define."""
        for rule in self.rules:
            yield f"rules.{rule.name}", rule
        for key, alert in self.alerts.items():
            if alert.rule:
                yield f"alerts.{key}", alert.rule
        if self.is_partial:
            yield DOMAIN, _UNREAD_RULES

    def addressees(self) -> Iterator[tuple[str, str]]:
        """Yield (entry path, name) for every reference to a person or an audience."""
        for key, audience in self.audiences.items():
            yield from ((f"audiences.{key}", name) for name in audience.names)
        for owner, rule in self.all_rules():
            for to in filter(None, (rule.to, *(step.to for step in rule.escalate))):
                yield from ((owner, name) for name in to.names)
        for key, alert in self.alerts.items():
            if alert.to:
                yield from ((f"alerts.{key}", name) for name in alert.to.names)
        for key, channel in self.channels.items():
            if channel.policy.person:
                yield f"channels.{key}", channel.policy.person

    def channel_references(self) -> Iterator[tuple[str, str]]:
        """Yield (entry path, name) for every reference to a channel."""
        for owner, rule in self.all_rules():
            for via in (rule.via, *(step.via for step in rule.escalate)):
                yield from ((owner, name) for name in via or ())
        for key, alert in self.alerts.items():
            yield from ((f"alerts.{key}", name) for name in alert.request.via or ())
        for key, person in self.people.items():
            section = "people" if person.entity_id else "contacts"
            named = {*(person.via or ()), *person.min_priority} - {ANY_CHANNEL}
            yield from ((f"{section}.{key}", name) for name in named)
        for key, channel in self.channels.items():
            if channel.policy.fallback:
                yield f"channels.{key}", channel.policy.fallback

    def is_skipped(self, section: str, key: str) -> bool:
        """Return whether an entry, its section or the whole configuration is invalid."""
        return self.is_partial or self.is_invalid(f"{section}.{key}")

    @property
    def has_every_party(self) -> bool:
        """Return whether all people and channels were read, so that a missing one was deleted."""
        sections = ("people", "contacts", "channels")
        return not (self.is_partial or any(map(self.is_invalid, sections)))

    def is_invalid(self, path: str) -> bool:
        """Return whether an entry, such as `rules.leak`, has a problem."""
        return any(f"{each.path}.".startswith(f"{path}.") for each in self.problems)
