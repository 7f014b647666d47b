"""Commands for the dashboard card, which lists open incidents and unanswered questions."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from typing import Final

import probatio

from ..engine import HOME, Answerer, Case, Priority, Refusal, own_words, party_of
from ..phrases import joined, line
from ..reporting import records
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.caller import Caller
from .alarm_count import count_alarms, is_alarm
from .commands import WORD, Command, Fields
from .list_records import PAGE_SIZE, brief, missing_name
from .safety import count_broken, is_watching
from .shared_displays import async_is_display

_MOST_MEMBERS: Final = 10_000
_MEMBERS_LISTED: Final = 100
_LINE_WIDTH: Final = 160
_ENTRY_FIELDS: Final = (
    "title",
    "message",
    "place",
    "answers",
    "raised_by",
    "referrals",
)


async def _card(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    answerer = await _async_answerer(runtime, caller)
    tree = runtime.coordinator.directory.tree
    try:
        node, problem = tree.locate(fields.get("at", HOME)), None
    except Refusal as refusal:
        # Fall back to the whole home, so that a card for a deleted area does not show
        # that all is well.
        node, problem = HOME, str(refusal)
    rows, unshown = _rows(runtime, answerer, node)
    counted_only = [c for c in unshown if c.notification.incident and not is_alarm(c)]
    cut = rows[PAGE_SIZE:]
    alarms_cut = sum(row["priority"] == Priority.CRITICAL.word for row in cut)
    return {
        "place": None if node == HOME else tree.name(node),
        "place_problem": problem,
        "rows": rows[:PAGE_SIZE],
        "alarms": count_alarms(unshown) + alarms_cut,
        "more": len(counted_only) + len(cut) - alarms_cut,
        "watching": is_watching(runtime),
        "failing": len(runtime.safety.failing_now),
        "broken": count_broken(runtime, answerer.person),
    }


async def _answer(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    coordinator = runtime.coordinator
    answerer = await _async_answerer(runtime, caller)
    for uid in fields["uids"]:
        await coordinator.async_recall(uid)
    uids = [uid for uid in fields["uids"] if uid in coordinator.view.cases]
    result = coordinator.async_answer(uids, answerer, fields.get("answer"))
    await coordinator.async_flush()
    return {"first": result.first}


async def _async_answerer(runtime: Runtime, caller: Caller) -> Answerer:
    displays = runtime.coordinator.settings.displays
    is_display = await async_is_display(runtime.hass, displays, caller.context.user_id)
    return replace(caller.as_answerer("card"), display=is_display)


def _rows(
    runtime: Runtime, viewer: Answerer, node: str
) -> tuple[list[Record], list[Case]]:
    """Return the card's rows for a place, and the cases that may only be counted."""
    view, now = runtime.coordinator.view, runtime.coordinator.clock.now()
    party = party_of(viewer.person, None)
    entries: dict[str, list[Case]] = defaultdict(list)
    by_alert: dict[str, list[Case]] = defaultdict(list)
    unshown = []
    for case in view.open_incidents():
        notification = case.notification
        is_here = node in notification.path
        is_own = party in case.parties
        alert = None if is_own else _shown_alert(runtime, case, viewer, party)
        is_due = case.needs(party) and not view.snoozed_until(party, case.uid, now)
        if is_here and is_own and (notification.incident or is_due):
            entries[records.entry_key(case)].append(case)
        elif is_here and alert:
            by_alert[alert].append(case)
        elif is_alarm(case) or not (is_own or alert):
            # Count these whatever the card's place is. An open alarm matters
            # everywhere, and filtering by place would reveal where another person's
            # private incident is.
            unshown.append(case)

    most_urgent_first = sorted(
        entries.values(),
        key=lambda cases: -max(case.notification.priority for case in cases),
    )
    rows = [_recipient_row(runtime, cases, party) for cases in most_urgent_first] + [
        _public_row(runtime, alert, cases, viewer, party)
        for alert, cases in by_alert.items()
    ]
    return sorted(rows, key=lambda row: not row["uids"]), unshown


def _shown_alert(
    runtime: Runtime, case: Case, viewer: Answerer, party: str
) -> str | None:
    """Return the key of a case's alert, if the viewer may see the case under that alert.

    Anyone may while the alert's binary sensor shows the problem. After it has cleared,
    only those who may answer it do.
    """
    key = case.notification.alert
    if case.notification.site or key not in runtime.coordinator.settings.alerts:
        return None
    return key if case.is_wrong or viewer.may_answer(case, party) else None


def _recipient_row(runtime: Runtime, cases: list[Case], person: str) -> Record:
    """Return a recipient's row for a notification or a group, with its text."""
    entry = brief(records.entry_record(cases[0], cases, person))
    return {key: entry[key] for key in _ENTRY_FIELDS} | {
        "key": records.entry_key(cases[0]),
        "title": entry["title"] or entry["message"] or entry["type"],
        "message": entry["message"] if entry["title"] else "",
        "priority": max(case.priority for case in cases).word,
        "answered_by": entry["acknowledged_by_name"],
        "entry": cases[0].uid,
        **_progress(cases, lambda case: _member_line(runtime, case)),
        "uids": [case.uid for case in cases if case.needs(person)],
    }


def _public_row(
    runtime: Runtime, alert: str, cases: list[Case], viewer: Answerer, party: str
) -> Record:
    """Return a non-recipient's row, which names only the alert and its entities."""
    name_of = runtime.coordinator.directory.tree.name
    places = {case.notification.place for case in cases}
    answers = [case.facts.answer for case in cases]
    # Show who answered only to viewers who could have answered themselves.
    shows_answerer = all(answers) and all(
        viewer.may_answer(case, party) for case in cases
    )
    return {
        "key": f"alerts.{alert}",
        "title": runtime.coordinator.settings.alerts[alert].options.name,
        "message": "" if cases[1:] else name_of(cases[0].notification.source),
        "place": places.pop() if len(places) == 1 else None,
        "priority": max(case.priority for case in cases).word,
        "answers": [],
        "raised_by": None,
        "referrals": [],
        "answered_by": answers[-1].name if shows_answerer and answers[-1] else None,
        "entry": None,
        **_progress(cases, lambda case: name_of(case.notification.source)),
        "uids": [
            case.uid
            for case in cases
            if case.unanswered and viewer.may_answer(case, party)
        ],
    }


def _member_line(runtime: Runtime, case: Case) -> str:
    words, notification = own_words(case), case.notification
    text = words.message or words.title or notification.type
    name = (
        None if notification.site else missing_name(runtime, notification.source, text)
    )
    return line(joined(": ", (name, text)), _LINE_WIDTH)


def _progress(cases: list[Case], text_of: Callable[[Case], str]) -> Record:
    """Return a row's count, start time and members, with the uncleared and newest first."""
    members = sorted(cases, key=lambda c: (not c.problem.cleared, c.uid), reverse=True)
    return {
        "count": len(cases),
        "members": [
            {"text": text_of(case), "cleared": bool(case.problem.cleared)}
            for case in (members[:_MEMBERS_LISTED] if cases[1:] else ())
        ],
        "since": records.iso_time(
            min(case.notification.wall(case.notification.raised_at) for case in cases)
        ),
        "cleared": all(case.problem.cleared for case in cases),
    }


COMMANDS: Final = {
    "card": Command(_card, {"at": WORD}),
    "card_answer": Command(
        _answer,
        {
            probatio.Required("uids"): probatio.All(
                [WORD], probatio.Length(min=1, max=_MOST_MEMBERS)
            ),
            "answer": str,
        },
    ),
}
