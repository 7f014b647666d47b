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
# Among the marks of a deleted contact, whose addresses may change hands.
_GONE: Final = "gone"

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
        name: ["\n".join(sorted((*each.names, *each.templates)))]
        for name, each in roster.audiences.items()
    }
    return Renames(
        _recognise_people(memory, roster),
        _successors(memory, _CHANNELS, channels),
        {
            old: new
            for old, new in _successors(memory, _AUDIENCES, audiences).items()
            # A person wins over an audience of the same name.
            if not roster.named(old)
        },
    )


def _successors(memory: Memory, shelf: str, after: _Marks) -> dict[str, str]:
    """Return, for each name that is gone, the name that has gained its first mark.

    A name that stays has only been edited, unless a renamed other has taken it.
    """
    before: _Marks = dict(memory.shelf(shelf))
    for name in {**before, **after}:
        memory.put(shelf, name, after.get(name))
    gainers = {n: m for n, m in after.items() if m[:1] != before.get(n, [])[:1]}
    gone = [name for name in before if name not in after]
    names: dict[str, str] = {}
    while pairs := [
        (old, new)
        for old in gone
        for new, m in gainers.items()
        if m[0] == before[old][0]
    ]:
        old, new = max(pairs, key=lambda pair: before[pair[0]] == after[pair[1]])
        names[old] = new
        gone.remove(old)
        del gainers[new]
        if new in before:
            gone.append(new)
    return names


def _channel_marks(channel: ChannelPolicy) -> list[str]:
    """Return what says who reads a channel, and what tells it from a like channel."""
    own = channel.identity or channel.fixed_address
    readers = own if channel.reach is Reach.FIXED else channel.reach
    return [readers, channel.person or "", channel.min_priority.word]


def _recognise_people(memory: Memory, roster: Roster) -> dict[str, str]:
    """Know a person by their identity, and a contact by their key or an address."""
    before: _Marks = dict(memory.shelf(_PEOPLE))
    after = {
        key: _identity(person) or _addresses(person, roster)
        for key, person in roster.people.items()
    }
    keys = _new_keys(before, after)
    for key, known in before.items():
        # A person may come back under another key, but a contact only under their own.
        left = known if _is_identity(known) or _GONE in known else [_GONE, *known]
        if key in keys:
            memory.put(_PEOPLE, key, None)
        elif key not in after:
            memory.put(_PEOPLE, key, left)
        elif _is_displaced(known, roster.people[key], roster):
            # No person can have such a key.
            spare = (f"{key}~{number}" for number in count(1))
            keys[key] = next(each for each in spare if each not in before)
            memory.put(_PEOPLE, keys[key], left)
    for key, marks in after.items():
        memory.put(_PEOPLE, key, marks)
    return keys


def _identity(person: Person) -> list[str]:
    return [_IDENTITY + person.identity] if person.identity else []


def _addresses(person: Person, roster: Roster) -> list[str]:
    written = (person.email, person.phone, person.telegram)
    own = (each for each in roster.channels.values() if each.person == person.key)
    return [
        *(each.casefold() for each in written if each),
        *(_channel_marks(each)[0] for each in own),
    ]


def _is_identity(marks: list[str]) -> bool:
    return any(mark.startswith(_IDENTITY) for mark in marks)


def _new_keys(before: _Marks, after: _Marks) -> dict[str, str]:
    """Return the new key of each old key whose person is now under another."""
    known = {key: marks for key, marks in before.items() if _GONE not in marks}
    keys: dict[str, str] = {}
    for new, marks in after.items():
        for old in known if marks != known.get(new) else ():
            if old == new or old in keys or set(marks).isdisjoint(known[old]):
                continue
            # Contacts can share an address, so their old key must go as the new comes.
            if _is_identity(marks) or not (old in after or new in known):
                keys[old] = new
                break
    return keys


def _is_displaced(known: list[str], holder: Person, roster: Roster) -> bool:
    """Return whether a key has passed to a person who is not its former holder.

    A contact may have been given a login, and a person may have been made anew.
    """
    return (
        holder.identity is not None
        and holder.key not in other_names(holder)
        and set(known).isdisjoint((*_identity(holder), *_addresses(holder, roster)))
    )
