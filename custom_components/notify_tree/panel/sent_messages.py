"""Lists the notifications that a user has sent from the panel, with their answers.

The panel records these itself. Filtering the history by user would also show
notifications from scripts that the user ran, which may be private.
"""

from typing import Final

from ..engine import Case, Notification
from ..reporting import records
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.caller import Caller
from ..storage.key_value_store import Shelf
from ..storage.reads import Filter
from .commands import Command, Fields
from .delivery_summary import hearers
from .list_records import brief

_KEPT: Final = 10
_SHOWN: Final = (
    "uid",
    "type",
    "title",
    "message",
    "place",
    "raised_at",
    "state",
    "ack",
    "answers",
    "answer",
    "acknowledged_by_name",
    "acknowledged_at",
)


def note(runtime: Runtime, caller: Caller, notification: Notification) -> None:
    """Add a notification to the caller's list of sent notifications."""
    uids = [*_uids(runtime, caller), notification.uid][-_KEPT:]
    runtime.coordinator.store.put(Shelf.SENT, str(caller.context.user_id), uids)


def outcome(runtime: Runtime, case: Case) -> Record:
    """Return whether a message reaches anybody, and which recipients it misses."""
    lines = runtime.history.reporter.of_case(case)["lines"]
    found = hearers(runtime, case.notification, list(case.messages()), lines).values()
    missed = [each["name"] for each in found if each["hears"] == "never"]
    return {"reached": len(found) > len(missed), "missed": missed}


async def _sent(runtime: Runtime, caller: Caller, _fields: Fields) -> list[Record]:
    cases = await runtime.history.async_cases(Filter(uids=_uids(runtime, caller)))
    return [
        brief({key: record[key] for key in _SHOWN})
        | {"to": list(case.notification.to or ())}
        | outcome(runtime, case)
        for case in cases
        for record in (records.case_record(case),)
    ]


def _uids(runtime: Runtime, caller: Caller) -> list[str]:
    shelf = runtime.coordinator.store.shelf(Shelf.SENT)
    return list(shelf.get(str(caller.context.user_id), ()))


COMMANDS: Final = {"sent": Command(_sent)}
