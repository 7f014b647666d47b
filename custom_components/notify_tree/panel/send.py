"""Sending from the panel, and finding out beforehand who would hear it."""

from typing import Final

from homeassistant.helpers.typing import VolDictType
import probatio

from ..engine import FIRST_ROUND, HOME, Grounds, Preview, Refusal
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.calls import Caller
from .commands import WORD, WORDS, Command, Fields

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
    caller.raise_(_draft(runtime, fields))
    return {"stored": await runtime.coordinator.async_flush()}


async def _audience(runtime: Runtime, caller: Caller, fields: Fields) -> list[str]:
    """Return whose inbox would get it. How and why is for admins only."""
    rows = (each.delivery for each in _preview(runtime, caller, fields).deliveries)
    return sorted(
        {row.person for row in rows if row.person and row.round == FIRST_ROUND}
    )


async def _explain(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    """Return what a draft would do, or an alert's incident at the draft's source."""
    if "alert" not in fields:
        preview = _preview(runtime, caller, fields)
    elif request := runtime.alerts.sample(
        fields["alert"], _draft(runtime, fields).get("source", HOME)
    ):
        preview = runtime.coordinator.async_explain(request)
    else:
        return {"lines": [], "notes": [], "rounds": [], "reminders": []}
    return runtime.history.reporter.of_preview(preview)


def _preview(runtime: Runtime, caller: Caller, fields: Fields) -> Preview:
    request = caller.request({"type": "general", **_draft(runtime, fields)})
    return runtime.coordinator.async_explain(request)


def _draft(runtime: Runtime, fields: Fields) -> Fields:
    draft: Fields = fields["notification"]
    # Keys only: an address or a group would let a user test guesses about others.
    people = runtime.coordinator.directory.roster.people
    if any(name not in people for name in draft.get("to", ())):
        raise Refusal(Grounds.NO_SUCH_PERSON)
    return draft


COMMANDS: Final = {
    "send": Command(_send, _DRAFT),
    "audience": Command(_audience, _DRAFT),
}
ADMIN_COMMANDS: Final = {"explain": Command(_explain, {**_DRAFT, "alert": WORD})}
