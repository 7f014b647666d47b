"""Sending from the panel, and finding out beforehand who would hear it."""

from typing import Final

from homeassistant.helpers.typing import VolDictType
import probatio

from ..engine import Explanation, Grounds, Refusal, Why
from ..reporting import records
from ..reporting.records import Record
from ..runtime import Runtime
from ..schema.request import parse_request
from ..sources.calls import Caller, raise_from_call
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
_BYSTANDER: Final = (Why.OUT_OF_SCOPE, Why.NOT_IN_AUDIENCE)


async def _send(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    raise_from_call(runtime.coordinator, _draft(runtime, fields), caller.context)
    return {"stored": await runtime.coordinator.async_flush()}


async def _audience(runtime: Runtime, _caller: Caller, fields: Fields) -> list[str]:
    """Return whose inbox would get it. How and why is for admins only."""
    rows = _explanation(runtime, fields).deliveries
    return sorted(
        {row.person for row in rows if row.person and row.reason.why not in _BYSTANDER}
    )


async def _explain(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    return records.explanation_record(_explanation(runtime, fields))


def _explanation(runtime: Runtime, fields: Fields) -> Explanation:
    request = parse_request({"type": "general", **_draft(runtime, fields)})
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
ADMIN_COMMANDS: Final = {"explain": Command(_explain, _DRAFT)}
