"""Home Assistant's persons, joined with what is configured for them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Final

from homeassistant.core import HomeAssistant, State

from ..channels.companion import async_apps_by_user
from ..const import PERSON_DOMAIN
from ..engine import Engine, FixedAudience, Person

# Each key with its person's lasting id, so that an inbox follows a renamed entity.
_KEYS: Final = "person_keys"


def known_keys(hass: HomeAssistant, engine: Engine) -> dict[str, str | None]:
    """Return every key that a person has had, with their entity unless it is gone."""
    now = {_lasting_id(s): s.entity_id for s in hass.states.async_all(PERSON_DOMAIN)}
    return {key: now.get(id_) for key, id_ in engine.view.shelf(_KEYS).items()}


def find_people(
    hass: HomeAssistant,
    engine: Engine,
    configured: Mapping[str, Person],
    admins: Collection[str],
    *,
    discover: bool,
) -> Iterator[Person]:
    """Return everybody who can be told something, with their users and phones."""
    apps = async_apps_by_user(hass)
    free = {_lasting_id(each): each for each in hass.states.async_all(PERSON_DOMAIN)}
    remembered: Mapping[str, str] = engine.view.shelf(_KEYS)

    def joined(person: Person, state: State | None) -> Person:
        if state is None:
            return replace(person, name=person.name or _spoken(person.key))
        free.pop(_lasting_id(state), None)
        engine.remember(_KEYS, person.key, _lasting_id(state))
        user_id = state.attributes.get("user_id")
        return replace(
            person,
            name=person.name or state.name,
            entity_id=state.entity_id,
            user_id=user_id,
            admin=user_id in admins,
            apps=apps.get(user_id, ()) if user_id else (),
        )

    for person in configured.values():
        state = None
        if person.entity_id:
            state = hass.states.get(person.entity_id)
            state = state or free.get(remembered.get(person.key, ""))
        yield joined(person, state)
    if not discover:
        return
    keys = {id_: key for key, id_ in remembered.items() if key not in configured}
    for id_, state in list(free.items()):
        key = keys.get(id_) or state.object_id
        # A key that was someone else's stays theirs, and so does their inbox.
        while (
            key in configured or key in FixedAudience or remembered.get(key, id_) != id_
        ):
            key += "_2"
        yield joined(Person(key=key), state)


def _lasting_id(state: State) -> str:
    return str(state.attributes.get("id", state.entity_id))


def _spoken(key: str) -> str:
    return key.replace("_", " ").title()
