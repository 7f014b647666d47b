"""The dashboard card: every open incident, and what else needs the viewer."""

from collections import defaultdict
from dataclasses import replace
from typing import Final

import probatio

from ..engine import HOME, Answerer, Case, Refusal, party_of
from ..reporting import records
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.calls import Caller
from .commands import WORD, Command, Fields
from .displays import async_is_display
from .pages import PAGE_SIZE, brief

_MOST_MEMBERS: Final = 10_000
_NAMES_LISTED: Final = 10
_OF_ENTRY: Final = ("title", "message", "place", "priority", "answers", "raised_by")


async def _card(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    answerer = await _async_answerer(runtime, caller)
    tree = runtime.coordinator.directory.tree
    try:
        node, problem = tree.locate(fields.get("at", HOME)), None
    except Refusal as refusal:
        # A deleted area must not leave a card that says that all is well.
        node, problem = HOME, str(refusal)
    rows, nameless = _rows(runtime, answerer, node)
    return {
        "place": None if node == HOME else tree.name(node),
        "place_problem": problem,
        "rows": rows[:PAGE_SIZE],
        "more": nameless + len(rows[PAGE_SIZE:]),
    }


async def _answer(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    coordinator = runtime.coordinator
    answerer = await _async_answerer(runtime, caller)
    for uid in fields["uids"]:
        await coordinator.async_recall(uid)
    uids = [uid for uid in fields["uids"] if uid in coordinator.view.cases]
    verdict = coordinator.async_answer(uids, answerer, fields.get("answer"))
    await coordinator.async_flush()
    return {"first": verdict.first}


async def _async_answerer(runtime: Runtime, caller: Caller) -> Answerer:
    displays = runtime.coordinator.settings.displays
    is_display = await async_is_display(runtime.hass, displays, caller.context.user_id)
    return replace(caller.as_answerer("card"), display=is_display)


def _rows(runtime: Runtime, viewer: Answerer, node: str) -> tuple[list[Record], int]:
    """Return the rows at a node, and how many incidents the viewer may only count."""
    view, now = runtime.coordinator.view, runtime.coordinator.clock.now()
    party = party_of(viewer.person, None)
    entries: dict[str, list[Case]] = defaultdict(list)
    by_alert: dict[str, list[Case]] = defaultdict(list)
    nameless = 0
    for case in view.open_incidents():
        notification = case.notification
        is_here = node in notification.path
        if party in case.parties:
            is_due = case.needs(party) and not view.snoozed_until(party, case.uid, now)
            if is_here and (notification.incident or is_due):
                entries[records.entry_key(case)].append(case)
        elif alert := _shown_alert(runtime, case, viewer, party):
            if is_here:
                by_alert[alert].append(case)
        elif notification.incident:
            # Counted whatever the card's place is, since the incident's place is
            # private too.
            nameless += 1
    most_urgent_first = sorted(
        entries.values(),
        key=lambda cases: -max(case.notification.priority for case in cases),
    )
    rows = [_own_row(cases, party) for cases in most_urgent_first] + [
        _public_row(runtime, alert, cases, viewer, party)
        for alert, cases in by_alert.items()
    ]
    return sorted(rows, key=lambda row: not row["uids"]), nameless


def _shown_alert(
    runtime: Runtime, case: Case, viewer: Answerer, party: str
) -> str | None:
    """Return the alert whose binary sensor shows a case, or did before it cleared."""
    key = case.notification.alert
    if case.notification.site or key not in runtime.coordinator.settings.alerts:
        return None
    return key if case.is_wrong or viewer.may_answer(case, party) else None


def _own_row(cases: list[Case], person: str) -> Record:
    """Return a notification or a group in its own words, for a person it addresses."""
    entry = brief(records.entry_record(cases[0], cases, person))
    return {key: entry[key] for key in _OF_ENTRY} | {
        "key": records.entry_key(cases[0]),
        "title": entry["title"] or entry["message"] or entry["type"],
        "message": entry["message"] if entry["title"] else "",
        "answered_by": entry["acknowledged_by_name"],
        **_progress(cases),
        "uids": [case.uid for case in cases if case.needs(person)],
    }


def _public_row(
    runtime: Runtime, alert: str, cases: list[Case], viewer: Answerer, party: str
) -> Record:
    """Return an alert's incidents by the names of the alert and its entities alone."""
    name_of = runtime.coordinator.directory.tree.name
    # The newest first, since a long list is cut.
    sources = list(dict.fromkeys(case.notification.source for case in reversed(cases)))
    names = [name_of(source) for source in sources[:_NAMES_LISTED]]
    places = {case.notification.place for case in cases}
    return {
        "key": f"alerts.{alert}",
        "title": runtime.coordinator.settings.alerts[alert].label,
        "message": ", ".join([*names, "…"] if sources[_NAMES_LISTED:] else names),
        "place": places.pop() if len(places) == 1 else None,
        "priority": None,
        "answers": [],
        "raised_by": None,
        "answered_by": None,
        **_progress(cases),
        "uids": [
            case.uid
            for case in cases
            if case.unanswered and viewer.may_answer(case, party)
        ],
    }


def _progress(cases: list[Case]) -> Record:
    return {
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
