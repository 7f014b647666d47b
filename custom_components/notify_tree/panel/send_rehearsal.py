"""Commands that send test notifications.

Users may test themselves, and admins anybody.
"""

from typing import Final

import probatio

from ..answers.common import base_url
from ..engine import (
    MINUTE,
    REHEARSALS,
    UNDER_WAY,
    ChannelPolicy,
    Person,
    Priority,
    Reach,
    Refusal,
    RefusalCode,
    Request,
    Roster,
    party_of,
)
from ..phrases import say
from ..reporting.records import Record, iso_time
from ..runtime import Runtime
from ..sources.caller import Caller
from ..storage.reads import Filter
from .commands import UID, WORD, Command, Fields

_TYPE: Final = "notify_tree.test"
# A test must not ring hours later, when nobody expects it.
_LIFETIME: Final = 15 * MINUTE
_PRIORITIES: Final = {each.word: each for each in Priority}


async def _rehearsals(runtime: Runtime, caller: Caller, _fields: Fields) -> Record:
    """Return whom the caller may test, by which channels, and their last answers."""
    coordinator = runtime.coordinator
    roster = coordinator.directory.roster
    answers = coordinator.view.shelf(REHEARSALS)
    people = roster.people.values() if caller.trusted else [caller.require_person(None)]
    return {
        "people": [
            {
                "id": person.key,
                "name": person.name,
                "channels": _channels_of(roster, person),
                "answered": answer and answer | {"at": iso_time(answer["at"])},
            }
            for person in sorted(people, key=lambda each: each.name.casefold())
            for answer in (answers.get(person.key),)
        ]
    }


async def _rehearse(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    coordinator = runtime.coordinator
    roster, name = coordinator.directory.roster, fields.get("channel")
    channel = known_channel(roster, name) if name else None
    person = None
    if not (channel and channel.shared and caller.trusted):
        person = caller.require_person(fields.get("person"))
        if name and name not in _channels_of(roster, person):
            raise Refusal(RefusalCode.UNREACHABLE, channel=name)
    if name and caller.trusted:
        # A channel that is paused or backing off is tried at once.
        await coordinator.async_retry((), name)
    party = party_of(person.key if person else None, name)
    channel_names = [name] if name or not person else _channels_of(roster, person)
    can_answer = fields["ack"] and not all(
        _lacks_link(runtime, way) for way in channel_names
    )
    notification = coordinator.async_raise(
        Request(
            rehearsal=True,
            type=_TYPE,
            title=say("rehearsal.title"),
            message=say("rehearsal.question" if can_answer else "rehearsal.message"),
            priority=_PRIORITIES[fields["priority"]],
            ack=fields["ack"],
            to=(person.key,) if person else (),
            via=(name,) if name else None,
            thread=f"{_TYPE}:{party}:{name or ''}",
            expires_after=_LIFETIME,
            raised_by=caller.actor,
        )
    )
    await coordinator.async_flush()
    return {"uid": notification.uid}


async def _rehearsal(runtime: Runtime, caller: Caller, fields: Fields) -> Record:
    """Return the delivery report of a test that the caller sent."""
    history = runtime.history
    for case in await history.async_cases(Filter(uids=[fields["uid"]])):
        if case.notification.rehearsal and case.notification.raised_by == caller.actor:
            report = history.reporter.of_case(case)
            used = {e.channel for e in case.messages() if e.state in UNDER_WAY}
            report["notes"] += (
                say("reach.no_link", channel=channel)
                for channel in sorted(filter(None, used))
                if case.notification.wants_answer and _lacks_link(runtime, channel)
            )
            return report
    raise Refusal(RefusalCode.NO_SUCH_NOTIFICATION, key="id")


def _lacks_link(runtime: Runtime, name: str | None) -> bool:
    """Return whether a channel is mail, and Home Assistant has no address to link to."""
    coordinator = runtime.coordinator
    channel = coordinator.directory.roster.channels.get(name or "")
    allow_http = coordinator.settings.allow_http_links
    has_url = base_url(
        runtime.hass, require_ssl=not allow_http, allow_internal=allow_http
    )
    return channel is not None and channel.reach is Reach.EMAIL and not has_url


def known_channel(roster: Roster, name: str) -> ChannelPolicy:
    """Return the channel of a name, or refuse the name."""
    if (channel := roster.channels.get(name)) is None:
        raise Refusal(RefusalCode.NO_SUCH_CHANNEL, channel=name)
    return channel


def _channels_of(roster: Roster, person: Person) -> list[str]:
    links = (link for link in roster.links(person) if link.destination)
    return list(dict.fromkeys(each.channel.name for each in links))


COMMANDS: Final = {
    "rehearsals": Command(_rehearsals),
    "rehearse": Command(
        _rehearse,
        {
            probatio.Required("priority"): probatio.In(_PRIORITIES),
            probatio.Required("ack"): bool,
            "person": WORD,
            "channel": WORD,
        },
    ),
    "rehearsal": Command(_rehearsal, UID),
}
