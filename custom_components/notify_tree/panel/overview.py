"""Commands for the overview that every user gets, and for the admins' tree of places."""

from collections import defaultdict
from typing import Final

from ..engine import HOME, Refusal, lineage
from ..home.places import Places
from ..reporting.records import Record
from ..runtime import Runtime
from ..sources.caller import Caller
from . import holiday, silences
from .alarm_count import alarms_for_others
from .commands import Command, Fields
from .list_records import brief
from .safety import count_broken

_PLACE_KINDS: Final = ("floor", "area", "label", "site")
# The badge says "99+" from here on.
_MOST_UNREAD: Final = 100
_LATEST_FIELDS: Final = (
    "uid",
    "type",
    "title",
    "message",
    "priority",
    "site",
    "raised_at",
)


async def _overview(runtime: Runtime, caller: Caller, _fields: Fields) -> Record:
    directory = runtime.coordinator.directory
    tree, people = directory.tree, directory.roster.people.values()
    person = caller.person.key if caller.person else None
    unread = person and await runtime.history.async_unread_entries(person, _MOST_UNREAD)
    return {
        "admin": caller.trusted,
        "person": person,
        "unread": unread or 0,
        "alarms_for_others": alarms_for_others(runtime, person),
        "broken": count_broken(runtime, person),
        "silences": silences.running(runtime),
        "holiday": holiday.running(runtime),
        "people": _by_name({each.key: each.name for each in people}),
        "places": _by_name({node: tree.name(node) for node in _places(tree)}),
    }


async def _tree(runtime: Runtime, _caller: Caller, _fields: Fields) -> list[Record]:
    """Return the places, and the devices and entities that have something to show."""
    latest = await runtime.history.async_latest()
    directory = runtime.coordinator.directory
    tree, roster = directory.tree, directory.roster
    people: dict[str, list[str]] = defaultdict(list)
    channels: dict[str, list[str]] = defaultdict(list)
    for person in roster.people.values():
        for node in person.at:
            people[node].append(person.key)
    for channel in roster.channels.values():
        for node in channel.at:
            channels[node].append(channel.name)
    wanted = {*_places(tree), *people, *channels, *latest}
    nodes = {
        each for node in wanted if _exists(tree, node) for each in lineage(tree, node)
    }
    return [
        {
            "id": node,
            "name": tree.name(node),
            "parents": _parents(tree, node),
            "people": people[node],
            "channels": channels[node],
            "latest": (last := latest.get(node))
            and brief({k: last[k] for k in _LATEST_FIELDS}),
        }
        for node in sorted(nodes)
    ]


def _places(tree: Places) -> list[str]:
    return [HOME, *(node for kind in _PLACE_KINDS for node in tree.nodes(kind))]


def _by_name(names: dict[str, str]) -> list[Record]:
    ordered = sorted(names, key=lambda id_: names[id_].casefold())
    return [{"id": id_, "name": names[id_]} for id_ in ordered]


def _exists(tree: Places, node: str) -> bool:
    try:
        return tree.locate(node) == node
    except Refusal:
        return False


def _parents(tree: Places, node: str) -> list[str]:
    """Return a node's parents. It is drawn under the first, which is never a label."""
    parents = list(tree.parents(node))
    if node != HOME and all(parent.startswith("label:") for parent in parents):
        return [HOME, *parents]
    return parents


COMMANDS: Final = {"overview": Command(_overview)}
ADMIN_COMMANDS: Final = (
    {"tree": Command(_tree)} | silences.ADMIN_COMMANDS | holiday.ADMIN_COMMANDS
)
