"""The places, people and channels to offer in dropdowns, as values with labels."""

from typing import Final

from homeassistant.helpers.selector import SelectOptionDict

from ..engine import HOME, FixedAudience, Roster
from ..phrases import say
from .places import Places

type Choices = dict[str, str]

# Entities are not listed, since a home has thousands. Users type an entity id instead.
_OFFERED_KINDS: Final = ("floor", "area", "label", "site", "device")


def places(tree: Places) -> Choices:
    """Return the places.

    Home Assistant's target picker would hide areas with no entities.
    """
    return {HOME: say("choice.home")} | {
        node: say(f"choice.{kind}", name=tree.name(node))
        for kind in _OFFERED_KINDS
        for node in sorted(tree.nodes(kind), key=tree.name)
    }


def people(roster: Roster) -> Choices:
    """Return the people and contacts."""
    return {each.key: each.name for each in roster.people.values()}


def recipients(roster: Roster, *, named_audiences: bool = True) -> Choices:
    """Return all that `to` may name. The frontend translates the built-in audiences."""
    audiences = (
        *(roster.audiences if named_audiences else ()),
        *FixedAudience,
    )
    persons = people(roster)
    return persons | {str(each): str(each) for each in audiences if each not in persons}


def channels(roster: Roster, *, personal_only: bool = False) -> Choices:
    """Return the channels."""
    return {
        name: name
        for name, each in sorted(roster.channels.items())
        if not (personal_only and each.shared)
    }


def options(choices: Choices) -> list[SelectOptionDict]:
    """Return choices as a select selector takes them."""
    return [SelectOptionDict(value=key, label=label) for key, label in choices.items()]
