"""Admin commands for the full history, and for one notification's timeline."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from typing import Final

from ..engine import PENDING, Case, Refusal, RefusalCode
from ..reporting import records
from ..reporting.delivery_reports import Reporter
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.caller import Caller
from ..storage.reads import Filter
from .commands import SEARCH, UID, WORD, Command, Fields
from .list_records import PAGE_LIMIT, page, shown


async def _history(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    """List notifications and groups, with a count of each outcome and one person's report."""
    history, filters = runtime.history, dict(fields)
    person = filters.get("person")
    if not filters.pop("addressed", False):
        filters.pop("person", None)
    type_ = filters.pop("of_type", None)
    wanted = Filter(**filters, type=type_, one_of_group=True, limit=PAGE_LIMIT)
    rows = []
    for case in await history.async_cases(wanted):
        entry = records.entry_record(case, await history.async_members(case), None)
        coming = []
        if person and person not in case.parties:
            coming = runtime.coordinator.async_explain_steps(case)
            await asyncio.sleep(0)
        lines = history.reporter.of_case(case, coming)["lines"]
        persons_lines = (each for each in lines if person and each["person"] == person)
        rows.append(
            shown(runtime, entry)
            | {
                "member_count": len(entry["members"]),
                "fates": Counter(each["fate"] for each in lines),
                "line": next(persons_lines, None),
            }
        )
    return page(runtime, rows, fields.get("search"))


async def _group(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    """Return the group that a notification is in, with all its members."""
    case = await _async_case(runtime, fields["uid"])
    members = await runtime.history.async_members(case)
    return shown(runtime, records.entry_record(case, members, None))


async def _timeline(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    case = await _async_case(runtime, fields["uid"])
    others = await _async_other_unresolved_members(runtime, case)
    reporter, problem = runtime.history.reporter, case.problem
    last_back = records.iso_time(case.notification.wall(problem.came_back_at))
    record = shown(runtime, records.entry_record(case, (), None))
    alerts = {} if case.notification.site else runtime.coordinator.settings.alerts
    if alert := alerts.get(case.notification.alert or ""):
        record["raised_by"]["name"] = alert.options.name
    return record | {
        "source_name": runtime.coordinator.directory.tree.name(record["source"]),
        "reach": reporter.of_case(case, runtime.coordinator.async_explain_steps(case)),
        "came_back": {"count": problem.came_back, "last_at": last_back}
        if problem.came_back
        else None,
        "outstanding": _outstanding(reporter, [case]),
        "rest_of_group": _outstanding(reporter, others) | {"count": len(others)}
        if others
        else None,
    }


def _outstanding(reporter: Reporter, cases: Sequence[Case]) -> Record:
    """Return what is still pending for some cases, which resolving them would cancel."""
    unsent = (
        reporter.name(each.person, each.channel)
        for case in cases
        for each in case.messages()
        if each.state in PENDING
    )
    return {
        "unsent": list(dict.fromkeys(unsent)),
        # A group's members take their steps together.
        "steps": max(
            sum(len(each.steps) - each.done for each in case.plan.escalations)
            for case in cases
        ),
        "reminders": any(case.plan.remind_at is not None for case in cases),
        "question": any(case.unanswered for case in cases),
        "problem": any(case.is_wrong for case in cases),
    }


async def _resolve(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    coordinator = runtime.coordinator
    uids = []
    if fields.get("whole_group"):
        case = await _async_case(runtime, fields["uid"])
        uids = [
            each.uid for each in await _async_other_unresolved_members(runtime, case)
        ]
    for uid in uids:
        await coordinator.async_recall(uid)
    chosen = await coordinator.async_find(uid=fields["uid"])
    members = (uid for uid in uids if uid in coordinator.view.cases)
    coordinator.async_resolve([*chosen, *members], caller.actor)
    await coordinator.async_flush()


async def _still_failed(
    runtime: Runtime, _caller: Caller, fields: Fields
) -> list[Record]:
    """Return the recipients whose deliveries still have not gone after a retry, and why."""
    history, coordinator = runtime.history, runtime.coordinator
    if "uid" in fields:
        case = await _async_case(runtime, fields["uid"])
        failed = coordinator.view.owed(case, coordinator.clock.now())
    else:
        failed = [each for _, each in await history.async_owed()]
    reasons = {
        history.reporter.name(each.person, each.channel): each.reason.sentence
        for each in failed
        if fields.get("channel") in (None, each.channel)
    }
    return [{"name": name, "reason": reason} for name, reason in reasons.items()]


async def _async_case(runtime: Runtime, uid: str) -> Case:
    if not (found := await runtime.history.async_cases(Filter(uids=[uid]))):
        raise Refusal(RefusalCode.NO_SUCH_NOTIFICATION, key="id")
    return found[0]


async def _async_other_unresolved_members(runtime: Runtime, case: Case) -> list[Case]:
    return [
        each
        for each in await runtime.history.async_members(case)
        if each.uid != case.uid and not (each.facts.resolution or each.replaced)
    ]


ADMIN_COMMANDS: Final = {
    "history": Command(
        _history,
        {
            "search": SEARCH,
            "source": WORD,
            # A websocket message has a `type` of its own.
            "of_type": WORD,
            "person": WORD,
            "addressed": bool,
            "before": WORD,
        },
    ),
    "timeline": Command(_timeline, UID),
    "group": Command(_group, UID),
    "resolve": Command(_resolve, {**UID, "whole_group": bool}),
    "still_failed": Command(_still_failed, {"uid": WORD, "channel": WORD}),
}
