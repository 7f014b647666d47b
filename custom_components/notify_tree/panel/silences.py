"""Silences, which everyone sees and admins set and end."""

from typing import Final

import probatio

from ..reporting.records import Record
from ..runtime import Runtime
from ..schema.actions import SILENCE
from ..sources.caller import Caller
from .commands import WORD, Command, Fields


def running(runtime: Runtime) -> list[Record]:
    """Return the silences that are running, each with the name of its place."""
    tree = runtime.coordinator.directory.tree
    return [
        each | {"place": each["at"] and tree.name(each["at"])}
        for each in runtime.history.silences()
    ]


async def _silence(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    id_ = caller.silence(SILENCE(fields["silence"]))
    await runtime.coordinator.async_flush()
    return {"id": id_}


async def _unsilence(runtime: Runtime, caller: Caller, fields: Fields) -> None:
    runtime.coordinator.async_unsilence(fields["silence_id"], caller.actor)
    await runtime.coordinator.async_flush()


# `id` and `type` are reserved in a websocket message, so the silence's fields are
# nested and its id is `silence_id`.
ADMIN_COMMANDS: Final = {
    "silence": Command(_silence, {probatio.Required("silence"): dict}),
    "unsilence": Command(_unsilence, {probatio.Required("silence_id"): WORD}),
}
