"""Diagnostics, which people attach to public bug reports.

Only what is listed here is shown, so a new setting stays private until it is added.
"""

from collections import Counter
from dataclasses import asdict
from typing import Any, Final

from homeassistant.components.diagnostics import REDACTED
from homeassistant.core import HomeAssistant

from .alerts import Alerts
from .config.settings import ChannelSettings
from .engine import Audience, FixedAudience, Person, Roster, Rule
from .runtime import NotifyTreeConfigEntry

_PUBLIC_OPTIONS: Final = ("port", "encryption", "verify_ssl")
_PUBLIC_OF_STUCK: Final = ("type", "channel", "reason_code", "attempts", "created_at")


async def async_get_config_entry_diagnostics(
    hass: HomeAssistant, entry: NotifyTreeConfigEntry
) -> dict[str, Any]:
    """Return the settings and the state, with no secret, address or message text."""
    runtime = entry.runtime_data
    coordinator, history, broker = runtime.coordinator, runtime.history, runtime.broker
    settings, roster = coordinator.settings, coordinator.directory.roster
    health, cluster = history.channels(), settings.cluster
    return {
        "channels": {
            name: health[name] | _channel(each)
            for name, each in settings.channels.items()
        },
        "people": {key: _person(person) for key, person in roster.people.items()},
        "rules": {
            name: _rule(rule, roster) | {"off": coordinator.view.is_off(name)}
            for name, rule in roster.rules.items()
        },
        "templates": list(settings.templates),
        "audiences": {
            name: _audience(audience, roster)
            for name, audience in roster.audiences.items()
        },
        "alerts": {name: _alert(runtime.alerts, name) for name in settings.alerts},
        "broker": {"enabled": broker.enabled, "connected": broker.connected},
        "sites_online": cluster
        and {site: runtime.cluster.is_online(site) for site in cluster.hear},
        "adopt_phones": runtime.adoption.is_on,
        "discover_people": settings.discover_people,
        "allow_http_links": settings.allow_http_links,
        "keep_days": settings.keep_days,
        "problems": [problem.path for problem in settings.problems],
        "queue": history.queue(),
        "stuck": [
            {key: each[key] for key in _PUBLIC_OF_STUCK} for each in history.stuck()
        ],
        "stored": not coordinator.database.journal.troubled,
    }


def _alert(alerts: Alerts, name: str) -> dict[str, Any]:
    coverage = alerts.coverage(name)
    return {
        "enabled": alerts.is_enabled(name),
        "incidents": len(alerts.incidents(name)),
        "watched": len(coverage.watched),
        "left_out": dict(Counter(each.value for each in coverage.left_out.values())),
    }


def _channel(channel: ChannelSettings) -> dict[str, Any]:
    policy = channel.policy
    return {
        "from_ui": channel.subentry_id is not None,
        "options": {
            key: value if key in _PUBLIC_OPTIONS or value is None else REDACTED
            for key, value in channel.options.items()
        },
        "at": policy.at,
        "person": policy.person,
        "min_priority": policy.min_priority.word,
        "throttle": policy.throttle and asdict(policy.throttle),
        "fallback": policy.fallback,
        "allow_answers": policy.allow_answers,
    }


def _person(person: Person) -> dict[str, Any]:
    return {
        "at": person.at,
        "contact": person.entity_id is None,
        "has_user": person.user_id is not None,
        "admin": person.admin,
        "phones": len(person.apps),
        "email": person.email and REDACTED,
        "phone": person.phone and REDACTED,
        "telegram": person.telegram and REDACTED,
        "addresses": dict.fromkeys(person.addresses, REDACTED),
        "via": person.via,
        "min_priority": {key: each.word for key, each in person.min_priority.items()},
        "has_quiet_hours": person.quiet_hours is not None,
        "critical_only": person.critical_only,
    }


def _rule(rule: Rule, roster: Roster) -> dict[str, Any]:
    return {
        "types": rule.types,
        "at": rule.at,
        "priorities": rule.priorities and [p.word for p in sorted(rule.priorities)],
        "has_condition": rule.has_condition,
        "to": rule.to and _audience(rule.to, roster),
        "via": rule.via,
        "priority": None if rule.priority is None else rule.priority.word,
        "template": rule.template,
        "throttle": rule.throttle and asdict(rule.throttle),
        "digest": rule.digest and asdict(rule.digest),
        "escalate": [
            {"after": step.after, "to": step.to and _audience(step.to, roster)}
            for step in rule.escalate
        ],
    }


def _audience(audience: Audience, roster: Roster) -> list[str]:
    """Return the audience and person names, redacting anything that may be an address."""
    public = {*FixedAudience, *roster.audiences, *roster.people}
    return [
        name if name in public else REDACTED
        for name in (*audience.names, *audience.templates)
    ]
