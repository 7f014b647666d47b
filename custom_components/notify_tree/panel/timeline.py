"""For admins: everything that was raised, and what became of it."""

from typing import Final

from ..engine import Grounds, Refusal
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.calls import Caller
from ..storage.reads import Filter
from .commands import UID, WORD, Command, Fields
from .pages import PAGE_LIMIT, page, shown


async def _history(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    found = await runtime.history.async_list(Filter(**fields, limit=PAGE_LIMIT))
    return page([shown(runtime, record) for record in found])


async def _timeline(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    if not (found := await runtime.history.async_list(Filter(uids=[fields["uid"]]))):
        raise Refusal(Grounds.NO_SUCH_NOTIFICATION, key="id")
    return shown(runtime, found[0])


async def _resolve(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    coordinator = runtime.coordinator
    coordinator.async_resolve(
        await coordinator.async_find(uid=fields["uid"]), caller.actor
    )
    await coordinator.async_flush()


ADMIN_COMMANDS: Final = {
    "history": Command(
        _history, {"search": WORD, "source": WORD, "person": WORD, "before": WORD}
    ),
    "timeline": Command(_timeline, UID),
    "resolve": Command(_resolve, UID),
}
