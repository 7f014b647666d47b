"""For admins: everything that was raised, and what became of it."""

from collections import Counter
from typing import Final

from ..engine import PENDING, Case, Grounds, Refusal
from ..reporting import records
from ..reporting.reach import Reporter
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.calls import Caller
from ..storage.reads import Filter
from .commands import SEARCH, UID, WORD, Command, Fields
from .pages import PAGE_LIMIT, page, shown


async def _history(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    """List notifications, each with a person's line or with a count of the fates."""
    filters = dict(fields)
    person = filters.get("person")
    if not filters.pop("addressed", False):
        filters.pop("person", None)
    cases = await runtime.history.async_cases(Filter(**filters, limit=PAGE_LIMIT))
    reporter, rows = runtime.history.reporter, []
    for case in cases:
        lines = reporter.of_case(case)["lines"]
        own = (each for each in lines if person and each["person"] == person)
        rows.append(
            shown(runtime, records.case_record(case))
            | {
                "fates": Counter(each["fate"] for each in lines),
                "line": next(own, None),
            }
        )
    return page(runtime, rows, fields.get("search"))


async def _timeline(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    history = runtime.history
    if not (found := await history.async_cases(Filter(uids=[fields["uid"]]))):
        raise Refusal(Grounds.NO_SUCH_NOTIFICATION, key="id")
    [case] = found
    return shown(runtime, records.case_record(case)) | {
        "reach": history.reporter.of_case(case),
        "outstanding": _outstanding(history.reporter, case),
    }


def _outstanding(reporter: Reporter, case: Case) -> Record:
    """Return what is still to come of a notification, and so what resolving cancels."""
    unsent = (
        reporter.name(each.person, each.channel)
        for each in case.messages()
        if each.state in PENDING
    )
    return {
        "unsent": list(dict.fromkeys(unsent)),
        "steps": sum(len(each.steps) - each.done for each in case.plan.escalations),
        "reminders": case.plan.remind_at is not None,
        "question": case.unanswered,
        "problem": case.is_wrong,
    }


async def _resolve(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    coordinator = runtime.coordinator
    coordinator.async_resolve(
        await coordinator.async_find(uid=fields["uid"]), caller.actor
    )
    await coordinator.async_flush()


ADMIN_COMMANDS: Final = {
    "history": Command(
        _history,
        {
            "search": SEARCH,
            "source": WORD,
            "person": WORD,
            "addressed": bool,
            "before": WORD,
        },
    ),
    "timeline": Command(_timeline, UID),
    "resolve": Command(_resolve, UID),
}
