"""For admins: whether messages are getting out, and the means to mend that."""

import asyncio
from dataclasses import asdict
from typing import Final

import probatio

from ..engine import ChannelPolicy, Failure, Grounds, Refusal, destinations, own_words
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.calls import Caller
from .commands import WORD, Command, Fields
from .pages import brief

_CHARTED_DAYS: Final = 14


async def _health(runtime: Runtime, _caller: Caller, _fields: Fields) -> Record:
    history, cases = runtime.history, runtime.coordinator.engine.view.cases
    volume = await history.async_volume(_CHARTED_DAYS)
    return {
        "volume": [{"day": day, "counts": counts} for day, counts in volume.items()],
        "unread": await history.async_unread(),
        "channels": [
            {"name": name} | each for name, each in history.channels().items()
        ],
        "stuck": [
            each | {"headline": words["title"] or words["message"]}
            for each in history.stuck()
            for words in (brief(asdict(own_words(cases[each["uid"]]))),)
        ],
    } | history.queue()


async def _test_channel(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    """Test a channel at its own address, or else at each of the admin's."""
    channel = _channel(runtime, fields["channel"])
    people = runtime.coordinator.directory.roster.people
    person = people.get(channel.person) if channel.person else caller.person
    if not (reached := destinations(channel, person)):
        raise Refusal(Grounds.UNREACHABLE, channel=channel.name)
    outcomes = await asyncio.gather(
        *(runtime.outbox.async_test(channel.name, each) for each in reached)
    )
    causes = (each.cause for each in outcomes if isinstance(each, Failure))
    if (error := next(causes, None)) is None:
        await runtime.coordinator.async_retry((), channel.name)
    return {"error": error}


async def _retry(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    coordinator, channel, uids = runtime.coordinator, None, None
    if "channel" in fields:
        channel = _channel(runtime, fields["channel"]).name
    if "uid" in fields:
        uids = await coordinator.async_find(uid=fields["uid"])
    return {"retried": await coordinator.async_retry(uids, channel)}


def _channel(runtime: Runtime, name: str) -> ChannelPolicy:
    if (channel := runtime.coordinator.directory.roster.channels.get(name)) is None:
        raise Refusal(Grounds.NO_SUCH_CHANNEL, channel=name)
    return channel


ADMIN_COMMANDS: Final = {
    "health": Command(_health),
    "test_channel": Command(_test_channel, {probatio.Required("channel"): WORD}),
    "retry": Command(_retry, {"uid": WORD, "channel": WORD}),
}
