"""A user's own inbox. No command here takes a person: it is always the caller's."""

from dataclasses import replace
from typing import Final

import probatio

from ..engine import DAY, MINUTE, Case, Refusal, RefusalCode
from ..reporting import records
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.caller import Caller
from ..sources.mark_all_read import async_mark_all_read, async_unmark
from ..storage import read_marks
from ..storage.reads import Filter, page_of
from . import snoozes
from .commands import SEARCH, UID, WORD, WORDS, Command, Fields
from .list_records import PAGE_LIMIT, open_uids, page, shown

_LONGEST_SNOOZE_MINUTES: Final = 7 * DAY / MINUTE
_MARK: Final = probatio.All(
    int, probatio.Range(min=read_marks.SHARED_MARKS[0], max=read_marks.SHARED_MARKS[-1])
)
_OUTCOME: Final = ("state", "acknowledged_by_name", "answer", "answers", "referrals")


async def _inbox(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    history, person = runtime.history, caller.require_person(None).key
    before = fields.get("before")
    if fields.get("needs_me"):
        uids = page_of(history.needing(person), before, PAGE_LIMIT)
        entries = await history.async_entries(person, uids)
    else:
        wanted = Filter(
            inbox=True,
            unread=fields.get("unread", False),
            search=fields.get("search"),
            before=before,
            limit=PAGE_LIMIT,
        )
        entries = await history.async_inbox(person, wanted)
    rows = [_shown_entry(runtime, person, entry) for entry in entries]
    return page(runtime, rows, fields.get("search"))


async def _entry(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    person = caller.require_person(None).key
    if not (found := await runtime.history.async_entries(person, [fields["uid"]])):
        raise Refusal(RefusalCode.NO_SUCH_NOTIFICATION, key="id")
    [entry] = found
    cases = await runtime.history.async_cases(Filter(uids=open_uids(entry)[:1]))
    lines = _report_lines(runtime, person, cases[0]) if cases else []
    return _shown_entry(runtime, person, entry) | {"lines": lines}


async def _mark_read(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    coordinator, person = runtime.coordinator, caller.require_person(None).key
    entries = await runtime.history.async_entries(person, fields["uids"])
    uids = {each["uid"] for entry in entries for each in (entry, *entry["members"])}
    coordinator.async_mark_read(person, uids)
    await coordinator.async_flush()


async def _mark_all_read(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    person, search = caller.require_person(None).key, fields.get("search")
    return {"mark": await async_mark_all_read(runtime.coordinator, person, search)}


async def _unmark(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    person = caller.require_person(None).key
    await async_unmark(runtime.coordinator, person, fields["mark"])


async def _answer(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    coordinator = runtime.coordinator
    answerer = replace(caller.as_answerer("panel"), shown_up_to=fields.get("up_to"))
    uids = await coordinator.async_find(uid=fields["uid"])
    result = coordinator.async_answer(uids, answerer, fields.get("answer"))
    record = records.case_record(result.case)
    await coordinator.async_flush()
    return {"first": result.first} | {key: record[key] for key in _OUTCOME}


async def _snooze(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    coordinator, person = runtime.coordinator, caller.require_person(None).key
    uids = await coordinator.async_find(uid=fields["uid"])
    coordinator.async_snooze(uids, person, fields["minutes"] * MINUTE)
    await coordinator.async_flush()


def _shown_entry(runtime: Runtime, person: str, entry: Record) -> Record:
    return (
        shown(runtime, entry)
        | snoozes.of_entry(runtime, person, entry)
        | {
            "newest_uid": max(
                (e["uid"] for e in entry["members"]), default=entry["uid"]
            )
        }
        | {"member_count": len(entry["members"]), "held": _held(runtime, person, entry)}
    )


def _report_lines(runtime: Runtime, person: str, case: Case) -> list[Record]:
    """Return a person's delivery report, built from their own deliveries only for privacy."""
    deliveries = [each for each in case.deliveries if each.person == person]
    alone = replace(case, deliveries=deliveries, left_out=())
    return list(runtime.history.reporter.of_case(alone)["lines"])


def _held(runtime: Runtime, person: str, entry: Record) -> Record | None:
    """Return why an entry's message to a person waits, and until when."""
    case = runtime.coordinator.view.cases.get(open_uids(entry)[0])
    for delivery in case.messages() if case else ():
        hold = delivery.hold
        if delivery.person == person and hold and hold.traits.is_shown:
            until = hold.until and records.iso_time(
                runtime.coordinator.clock.wall(hold.until)
            )
            return {"kind": hold.kind, "until": until}
    return None


COMMANDS: Final = {
    "inbox": Command(
        _inbox, {"needs_me": bool, "unread": bool, "search": SEARCH, "before": WORD}
    ),
    "entry": Command(_entry, UID),
    "mark_read": Command(_mark_read, {probatio.Required("uids"): WORDS}),
    "mark_all_read": Command(_mark_all_read, {"search": SEARCH}),
    "unmark": Command(
        _unmark,
        {probatio.Required("mark"): _MARK},
    ),
    "answer": Command(_answer, {**UID, "answer": str, "up_to": WORD}),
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
