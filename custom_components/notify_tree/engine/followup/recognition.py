"""Which of today's people, channels and audiences were known by another name before."""

from collections.abc import Mapping
from itertools import count
from typing import Final, NamedTuple

from ..home.roster import Roster, other_names
from ..model.policy import ChannelPolicy, Person, Reach
from ..state.memory import Memory

# Each shelf has every name, with the marks that its bearer was last recognised by.
_PEOPLE: Final = "people_marks"
_CHANNELS: Final = "channel_marks"
_AUDIENCES: Final = "audience_marks"
_IDENTITY: Final = "identity:"
# The marks of a deleted contact, whose addresses may change hands.
_GONE: Final = ["gone"]

type _Marks = Mapping[str, list[str]]


class Renames(NamedTuple):
    """The new names, by the old names."""

    people: Mapping[str, str]
    channels: Mapping[str, str]
    audiences: Mapping[str, str]


def recognise(memory: Memory, roster: Roster) -> Renames:
    """Return what has been renamed since the last roster, and remember this roster."""
    channels = {name: _channel_marks(each) for name, each in roster.channels.items()}
    audiences = {
        name: sorted((*each.names, *each.templates))
        for name, each in roster.audiences.items()
    }
    return Renames(
        _recognise_people(memory, roster),
        _successors(memory, _CHANNELS, channels),
        {
            old: new
            for old, new in _successors(memory, _AUDIENCES, audiences).items()
            # An audience that is still there has been edited, and a person wins over it.
            if old not in audiences and not roster.named(old)
        },
    )


def _successors(memory: Memory, shelf: str, after: _Marks) -> dict[str, str]:
    """Return, for each name that has lost its marks, the name that has gained them."""
    before: _Marks = memory.shelf(shelf)
    gained = {tuple(marks): n for n, marks in after.items() if marks != before.get(n)}
    names = {
        old: gained[tuple(marks)]
        for old, marks in before.items()
        if marks != after.get(old) and tuple(marks) in gained
    }
    # What is gone keeps its marks, since it may come back under another name.
    for name in (*names, *after):
        memory.put(shelf, name, after.get(name))
    return names


def _channel_marks(channel: ChannelPolicy) -> list[str]:
    """Return what says who reads a channel."""
    if channel.reach is not Reach.FIXED:
        return [channel.reach]
    return [channel.identity or channel.address or channel.name, channel.person or ""]


def _recognise_people(memory: Memory, roster: Roster) -> dict[str, str]:
    """Know a person by their identity, and a contact by their key or an address."""
    before: _Marks = dict(memory.shelf(_PEOPLE))
    after = {key: _person_marks(person) for key, person in roster.people.items()}
    keys = _new_keys(before, after)
    for key, known in before.items():
        if key in keys:
            memory.put(_PEOPLE, key, None)
        elif key in after and _is_displaced(known, roster.people[key]):
            # No person can have such a key.
            spare = (f"{key}~{number}" for number in count(1))
            keys[key] = next(each for each in spare if each not in before)
            memory.put(_PEOPLE, keys[key], known if _is_identity(known) else _GONE)
        elif key not in after and not _is_identity(known):
            memory.put(_PEOPLE, key, _GONE)
    for key, marks in after.items():
        memory.put(_PEOPLE, key, marks)
    return keys


def _person_marks(person: Person) -> list[str]:
    return [_IDENTITY + person.identity] if person.identity else _addresses(person)


def _addresses(person: Person) -> list[str]:
    return [each.casefold() for each in (person.email, person.phone) if each]


def _is_identity(marks: list[str]) -> bool:
    return any(mark.startswith(_IDENTITY) for mark in marks)


def _new_keys(before: _Marks, after: _Marks) -> dict[str, str]:
    """Return the new key of each old key whose person is now under another."""
    keys: dict[str, str] = {}
    for new, marks in after.items():
        for old in before if marks != before.get(new) else ():
            if old == new or old in keys or set(marks).isdisjoint(before[old]):
                continue
            # Contacts can share an address, so their old key must go as the new comes.
            is_new = before.get(new, _GONE) == _GONE
            if _is_identity(marks) or (is_new and old not in after):
                keys[old] = new
                break
    return keys


def _is_displaced(known: list[str], holder: Person) -> bool:
    """Return whether a key has passed to a person who is not its former holder.

    A contact may have been given a login, and a person may have been made anew.
    """
    return (
        holder.identity is not None
        and holder.key not in other_names(holder)
        and set(known).isdisjoint((*_person_marks(holder), *_addresses(holder)))
    )
