"""Sending from the panel, and finding out beforehand who would hear it."""

from operator import itemgetter
from typing import Final

from homeassistant.helpers.typing import VolDictType
import probatio

from ..engine import FIRST_ROUND, HOME, Grounds, Preview, Priority, Refusal, party_of
from ..reporting.reach import Fate
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.calls import Caller
from . import sent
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
    sent.note(runtime, caller, caller.raise_(_draft(runtime, fields)))
    return {"stored": await runtime.coordinator.async_flush()}


async def _audience(runtime: Runtime, caller: Caller, fields: Fields) -> list[Record]:
    """Return who would hear a draft, and who is meant to and would not."""
    preview = _preview(runtime, caller, fields)
    hearers = _hearers(runtime, preview)
    for priority in Priority:
        missed = [p for p, each in hearers.items() if each["hears"] == "never"]
        if priority > preview.notification.priority and missed:
            draft = {**fields["notification"], "priority": priority.word}
            louder = _hearers(
                runtime, _preview(runtime, caller, {"notification": draft})
            )
            for party in missed:
                if party in louder and louder[party]["hears"] != "never":
                    hearers[party].setdefault("takes", priority.word)
    return sorted(hearers.values(), key=itemgetter("shared", "name"))


def _hearers(runtime: Runtime, preview: Preview) -> dict[str, Record]:
    """Return each party of the first round. How and why is for admins only."""
    rows = (each.delivery for each in preview.deliveries)
    addressed = {row.party for row in rows if row.round == FIRST_ROUND}
    lacks_login, hearers = runtime.coordinator.view.lacks_login, {}
    for line in runtime.history.reporter.of_preview(preview)["lines"]:
        person, fate = line["person"], line["fate"]
        party = party_of(person, line["channel"])
        if party not in addressed or fate is Fate.LEFT_OUT:
            continue
        # An inbox gets it at once, and what its owner has muted is their own affair.
        if person and not lacks_login(person):
            hears = "now"
        elif fate in (Fate.SKIPPED, Fate.FAILED):
            hears = "never"
        else:
            hears = "later" if line["was_held"] or fate is Fate.HELD else "now"
        if person or hears != "never":
            hearers[party] = {
                "name": line["name"],
                "shared": not person,
                "hears": hears,
            }
    return hearers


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
