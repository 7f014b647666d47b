"""Shows the running holiday to everyone, and lets admins start and end it."""

from typing import Final

from ..reporting.records import Record, iso_time
from ..runtime import Runtime
from ..schema.actions import START_HOLIDAY
from ..sources.caller import Caller
from .commands import WORD, WORDS, Command, Fields


def running(runtime: Runtime) -> Record | None:
    """Return when the holiday ends and who covers it, if one is running."""
    coordinator, name = runtime.coordinator, runtime.history.reporter.name
    if (holiday := coordinator.view.holiday(coordinator.clock.now())) is None:
        return None
    cover = [name(each, None) for each in holiday.cover]
    return {"until": iso_time(coordinator.clock.wall(holiday.until)), "cover": cover}


async def _start(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    caller.start_holiday(START_HOLIDAY(fields))
    await runtime.coordinator.async_flush()


async def _end(runtime: Runtime, _caller: Caller, _fields: Fields) -> None:
    runtime.coordinator.async_apply(lambda engine, now: engine.set_holiday(None, now))
    await runtime.coordinator.async_flush()


ADMIN_COMMANDS: Final = {
    "start_holiday": Command(_start, {"until": WORD, "cover": WORDS}),
    "end_holiday": Command(_end),
}
