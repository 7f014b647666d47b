"""Commands for the safety check.

Admins see every finding, and other users their own.
"""

from collections.abc import Iterable
from typing import Final

from homeassistant.exceptions import Unauthorized
import probatio

from ..alerts.device_lookup import device_of
from ..channels.phone_push import async_phone_name
from ..const import DOMAIN
from ..reporting.records import Record
from ..runtime import Runtime
from ..safety.checks import can_be_rung
from ..safety.findings import NO_KEYS, Finding, FindingKind
from ..safety.phone_sensors import (
    async_disabled_volume_sensors,
    async_enable_volume_sensors,
)
from ..sources.caller import Caller
from .alarm_count import count_alarms
from .commands import WORD, Command, Fields

_FORMS: Final = f"/config/integrations/integration/{DOMAIN}"


def count_broken(runtime: Runtime, person: str | None) -> int | None:
    """Return how much is broken as a viewer sees it, or None before the first check."""
    if runtime.safety.is_whole is None:
        return None
    return sum(
        each.is_broken
        and (each.kind is not FindingKind.QUIET_PHONE or each.person == person)
        for each in runtime.safety.findings
    )


def is_watching(runtime: Runtime) -> bool:
    """Return whether any alert is on."""
    return any(map(runtime.alerts.is_enabled, runtime.coordinator.settings.alerts))


def finding_records(runtime: Runtime, findings: Iterable[Finding]) -> list[Record]:
    """Return findings, each with a link to the Home Assistant page where it can be fixed."""
    keys = ("id", "kind", "level", "subject", "text", "cure", "person")
    return [
        {key: getattr(each, key) for key in keys} | {"link": _link(runtime, each)}
        for each in findings
    ]


def _link(runtime: Runtime, finding: Finding) -> str:
    if finding.part == NO_KEYS:
        return "/config/network"
    if "." not in finding.subject:
        return _FORMS
    if device := device_of(runtime.hass, finding.subject):
        return f"/config/devices/device/{device.id}"
    return f"/history?entity_id={finding.subject}"


async def _safety(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    safety = runtime.safety
    await safety.async_check(probe=fields.get("probe", False))
    home = safety.snapshot
    return {
        "whole": safety.is_whole,
        "watching": is_watching(runtime),
        "alarms": count_alarms(runtime.coordinator.view.open_incidents()),
        "open": len(runtime.coordinator.view.open_incidents()),
        "failing": list(safety.failing_now),
        "findings": finding_records(runtime, safety.findings),
        "dismissed": finding_records(runtime, safety.dismissed),
        "counts": home
        and {
            "sensors": sum(bool(each.alerts) for each in home.sensors),
            "alerts": sum(each.is_on for each in home.alerts),
            "people": sum(can_be_rung(home, each) for each in home.people.values()),
        },
    }


async def _own_safety(runtime: Runtime, caller: Caller, _fields: Fields) -> Record:
    person, hass = caller.require_person(None), runtime.hass
    await runtime.safety.async_check()
    findings = (each for each in runtime.safety.findings if each.person == person.key)
    return {
        "findings": finding_records(runtime, findings),
        "phones_without_volume": [
            {"id": phone, "name": async_phone_name(hass, phone)}
            for phone in person.apps
            if async_disabled_volume_sensors(hass, phone)
        ],
    }


async def _enable_volume_sensors(
    runtime: Runtime, caller: Caller, fields: Fields
) -> None:
    if fields["phone"] not in caller.require_person(None).apps:
        raise Unauthorized(context=caller.context)
    async_enable_volume_sensors(runtime.hass, fields["phone"])


async def _dismiss(runtime: Runtime, _caller: Caller, fields: Fields) -> None:
    runtime.safety.async_dismiss(fields["finding"], dismissed=fields["dismissed"])


async def _switch_on(runtime: Runtime, _caller: Caller, fields: Fields) -> None:
    runtime.alerts.async_switch(fields["alert"], on=True)


COMMANDS: Final = {
    "own_safety": Command(_own_safety),
    "enable_volume_sensors": Command(
        _enable_volume_sensors, {probatio.Required("phone"): WORD}
    ),
}
ADMIN_COMMANDS: Final = {
    "safety": Command(_safety, {"probe": bool}),
    "dismiss_finding": Command(
        _dismiss,
        {probatio.Required("finding"): WORD, probatio.Required("dismissed"): bool},
    ),
    "switch_on_alert": Command(_switch_on, {probatio.Required("alert"): WORD}),
}
