"""A user's own inbox. No command here takes a person: it is always the caller's."""

from typing import Final

import probatio

from ..engine import DAY, MINUTE, Grounds, Refusal
from ..reporting import records
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.calls import Caller
from ..storage.reads import Filter
from . import snoozes
from .commands import UID, WORD, WORDS, Command, Fields
from .pages import PAGE_LIMIT, page, shown

_LONGEST_SNOOZE_MINUTES: Final = 7 * DAY / MINUTE
_OUTCOME: Final = ("state", "acknowledged_by_name", "answer", "answers")


async def _inbox(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    person, uids = caller.require_person(None).key, None
    if fields.get("needs_me"):
        uids = runtime.history.needing(person)
    wanted = Filter(
        inbox=True,
        uids=uids,
        unread=fields.get("unread", False),
        search=fields.get("search"),
        before=fields.get("before"),
        limit=PAGE_LIMIT,
    )
    return page(await _async_entries(runtime, person, wanted))


async def _entry(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    person = caller.require_person(None).key
    if not (
        found := await _async_entries(runtime, person, Filter(uids=[fields["uid"]]))
    ):
        raise Refusal(Grounds.NO_SUCH_NOTIFICATION, key="id")
    return found[0]


async def _mark_read(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    person, uids = caller.require_person(None).key, fields.get("uids")
    if uids:
        uids = await runtime.history.async_with_members(person, uids)
    runtime.coordinator.async_mark_read(person, uids)
    await runtime.coordinator.async_flush()


async def _answer(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    coordinator = runtime.coordinator
    answerer = caller.as_answerer("panel")
    uids = await coordinator.async_find(uid=fields["uid"])
    verdict = coordinator.async_answer(uids, answerer, fields.get("answer"))
    record = records.case_record(verdict.case)
    await coordinator.async_flush()
    return {"first": verdict.first} | {key: record[key] for key in _OUTCOME}


async def _snooze(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    coordinator, person = runtime.coordinator, caller.require_person(None).key
    uids = await coordinator.async_find(uid=fields["uid"])
    coordinator.async_snooze(uids, person, fields["minutes"] * MINUTE)
    await coordinator.async_flush()


async def _async_entries(runtime: Runtime, person: str, wanted: Filter) -> list[Record]:
    return [
        shown(runtime, record)
        | snoozes.of_entry(runtime, person, record)
        | {"member_count": len(record["members"])}
        for record in await runtime.history.async_inbox(person, wanted)
    ]


COMMANDS: Final = {
    "inbox": Command(
        _inbox, {"needs_me": bool, "unread": bool, "search": WORD, "before": WORD}
    ),
    "entry": Command(_entry, UID),
    "mark_read": Command(_mark_read, {"uids": WORDS}),
    "answer": Command(_answer, {**UID, "answer": str}),
    "snooze": Command(
        _snooze,
        {
            **UID,
            probatio.Required("minutes"): probatio.All(
                int, probatio.Range(min=1, max=_LONGEST_SNOOZE_MINUTES)
            ),
        },
    ),
}
