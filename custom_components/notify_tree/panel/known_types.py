"""Commands that list notification types, for the panel's forms to suggest."""

from typing import Final

from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.caller import Caller
from .commands import Command, Fields


async def _own_types(runtime: Runtime, caller: Caller, _fields: Fields) -> list[Record]:
    person = caller.require_person(None).key
    return _records(await runtime.history.async_types(person))


async def _all_types(
    runtime: Runtime, _caller: Caller, _fields: Fields
) -> list[Record]:
    """Return the recently raised types, followed by those in alerts and rules."""
    examples = await runtime.history.async_types(None)
    coordinator = runtime.coordinator
    for alert in coordinator.settings.alerts.values():
        examples.setdefault(alert.request.type, alert.options.name)
    for rule in coordinator.directory.roster.rules.values():
        for pattern in rule.types or ():
            examples.setdefault(pattern, "")
    return _records(examples)


def _records(examples: dict[str, str]) -> list[Record]:
    return [{"type": type_, "example": text} for type_, text in examples.items()]


COMMANDS: Final = {"own_types": Command(_own_types)}
ADMIN_COMMANDS: Final = {"all_types": Command(_all_types)}
