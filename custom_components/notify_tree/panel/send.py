"""Sending from the panel, and finding out beforehand who would hear it."""

from dataclasses import replace
from itertools import islice
from operator import itemgetter
from typing import Final

from homeassistant.helpers.typing import VolDictType
import probatio

from ..engine import (
    HOME,
    Actor,
    ActorKind,
    Preview,
    Priority,
    Refusal,
    RefusalCode,
    Request,
)
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.caller import Caller
from . import sent_messages
from .commands import WORD, WORDS, Command, Fields
from .delivery_summary import hearers

_MOST_SENSORS: Final = 200
_DRAFT: Final[VolDictType] = {
    probatio.Required("notification"): {
        "title": str,
        "message": str,
        "source": WORD,
        "type": WORD,
        "to": WORDS,
        "priority": WORD,
        "ack": bool,
    }
}


async def _send(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    coordinator, draft = runtime.coordinator, _draft(runtime, fields)
    # Refuse an unknown source. An automation's would be sent to the admins, but a
    # person can simply pick another.
    coordinator.directory.tree.locate(draft.get("source", HOME))
    notification = caller.raise_(draft)
    sent_messages.note(runtime, caller, notification)
    outcome = sent_messages.outcome(runtime, coordinator.view.cases[notification.uid])
    return outcome | {"stored": await coordinator.async_flush()}


async def _audience(runtime: Runtime, caller: Caller, fields: Fields) -> list[Record]:
    """Return who would get a draft.

    For each recipient who would not, `takes` is the lowest priority that would reach
    them.
    """
    preview = _preview(runtime, caller, fields)
    found = _hearers(runtime, preview)
    for priority in Priority:
        missed = [p for p, each in found.items() if each["hears"] == "never"]
        if priority > preview.notification.priority and missed:
            draft = {**fields["notification"], "priority": priority.word}
            at_higher_priority = _hearers(
                runtime, _preview(runtime, caller, {"notification": draft})
            )
            for party in missed:
                if (
                    party in at_higher_priority
                    and at_higher_priority[party]["hears"] != "never"
                ):
                    found[party].setdefault("takes", priority.word)
    return sorted(found.values(), key=itemgetter("shared", "name"))


def _hearers(runtime: Runtime, preview: Preview) -> dict[str, Record]:
    rows = [each.delivery for each in preview.deliveries]
    lines = runtime.history.reporter.of_preview(preview)["lines"]
    return hearers(runtime, preview.notification, rows, lines)


async def _explain(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    """Preview a draft, as sent by the caller or by an automation."""
    request = _request(runtime, caller, fields)
    if fields.get("by_automation"):
        request = replace(request, raised_by=Actor(ActorKind.AUTOMATION))
    return runtime.history.reporter.of_preview(
        runtime.coordinator.async_explain(request)
    )


async def _explain_alert(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    """Return an alert's sensors at a place, and a preview for the chosen or the first one."""
    alerts, key, coordinator = runtime.alerts, fields["alert"], runtime.coordinator
    sensors = list(islice(alerts.watched_at(key, fields["source"]), _MOST_SENSORS))
    sensor = fields.get("sensor")
    if sensor not in sensors:
        sensor = next(iter(sensors), None)
    request = alerts.sample(key, sensor) if sensor else None
    name_of = coordinator.directory.tree.name
    return {
        "enabled": alerts.is_enabled(key),
        "sensors": [{"id": each, "name": name_of(each)} for each in sensors],
        "sensor": sensor,
        "forecast": request
        and runtime.history.reporter.of_preview(coordinator.async_explain(request)),
    }


def _preview(runtime: Runtime, caller: Caller, fields: Fields) -> Preview:
    return runtime.coordinator.async_explain(_request(runtime, caller, fields))


def _request(runtime: Runtime, caller: Caller, fields: Fields) -> Request:
    return caller.request({"type": "general", **_draft(runtime, fields)})


def _draft(runtime: Runtime, fields: Fields) -> Fields:
    draft: Fields = fields["notification"]
    # Allow only people's keys. With addresses or audiences, a user could find out
    # private details of others by guessing.
    people = runtime.coordinator.directory.roster.people
    if any(name not in people for name in draft.get("to", ())):
        raise Refusal(RefusalCode.NO_SUCH_PERSON)
    return draft


COMMANDS: Final = {
    "send": Command(_send, _DRAFT),
    "audience": Command(_audience, _DRAFT),
}
ADMIN_COMMANDS: Final = {
    "explain": Command(_explain, {**_DRAFT, "by_automation": bool}),
    "explain_alert": Command(
        _explain_alert,
        {
            probatio.Required("alert"): WORD,
            probatio.Required("source"): WORD,
            "sensor": WORD,
        },
    ),
}
