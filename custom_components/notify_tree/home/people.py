"""Home Assistant's persons, joined with what is configured for them."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace

from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import entity_registry as er

from ..const import PERSON_DOMAIN
from ..engine import FixedAudience, Person
from ..ha_internals.mobile_app import (
    async_action_of,
    async_apps_by_user,
    async_is_android,
)
from ..storage.key_value_store import Shelf, Store


class Persons:
    """Finds the people, and remembers them while their entities are being reloaded."""

    def __init__(self, hass: HomeAssistant, store: Store) -> None:
        """Start with nobody seen."""
        self._hass = hass
        self._store = store
        self._seen: dict[str, State] = {}

    def known_keys(self) -> dict[str, str | None]:
        """Return every person key ever used, with its entity id, or None if that is gone."""
        now = {id_: state.entity_id for id_, state in self._states().items()}
        return {
            key: now.get(id_)
            for key, id_ in self._store.shelf(Shelf.PERSON_KEYS).items()
        }

    def find(
        self,
        configured: Mapping[str, Person],
        admins: Collection[str],
        *,
        discover: bool,
        is_partial: bool,
    ) -> Iterator[Person]:
        """Yield the configured and discovered people, with their users and phones."""
        apps = async_apps_by_user(self._hass)
        unclaimed = dict(self._states())
        remembered: Mapping[str, str] = self._store.shelf(Shelf.PERSON_KEYS)

        def joined(person: Person, state: State | None) -> Person:
            if state is None:
                return replace(person, name=person.name or _name_from_key(person.key))
            unclaimed.pop(_permanent_id(state), None)
            self._store.put(Shelf.PERSON_KEYS, person.key, _permanent_id(state))
            user_id = state.attributes.get("user_id")
            phones = apps.get(user_id, ()) if user_id else ()
            return replace(
                person,
                name=person.name or state.name,
                entity_id=state.entity_id,
                identity=_permanent_id(state),
                user_id=user_id,
                admin=user_id in admins,
                apps=phones,
                app_actions=tuple(async_action_of(self._hass, each) for each in phones),
                android_apps=tuple(
                    phone for phone in phones if async_is_android(self._hass, phone)
                ),
            )

        # A mistake may have left out someone who was meant to hear.
        is_in_doubt = is_partial and not any(p.entity_id for p in configured.values())
        for person in configured.values():
            state = None
            if person.entity_id:
                state = self._hass.states.get(person.entity_id)
                state = state or unclaimed.get(remembered.get(person.key, ""))
                if state is None and person.key in remembered:
                    continue  # Deleted from Home Assistant
                is_in_doubt |= state is None and person.critical_only
            yield joined(person, state)
        if not (discover or is_in_doubt):
            return
        keys = {id_: key for key, id_ in remembered.items() if key not in configured}
        for id_, state in list(unclaimed.items()):
            key = keys.get(id_) or state.object_id
            # Never reuse another person's key, since their inbox is stored under it.
            while (
                key in configured
                or key in FixedAudience
                or remembered.get(key, id_) != id_
            ):
                key += "_2"
            yield joined(Person(key=key, critical_only=not discover), state)

    def identities(self) -> set[str]:
        """Return the permanent id of every person, whether their entity is loaded or not."""
        entries = er.async_get(self._hass).entities.values()
        registered = (e.unique_id for e in entries if e.platform == PERSON_DOMAIN)
        return {*self._states(), *registered}

    def _states(self) -> Mapping[str, State]:
        """Return each person's last known state, by permanent id."""
        registry = er.async_get(self._hass)
        self._seen = {
            id_: state
            for id_, state in self._seen.items()
            if registry.async_get_entity_id(PERSON_DOMAIN, PERSON_DOMAIN, id_)
        } | {_permanent_id(s): s for s in self._hass.states.async_all(PERSON_DOMAIN)}
        return self._seen


def _permanent_id(state: State) -> str:
    return str(state.attributes.get("id", state.entity_id))


def _name_from_key(key: str) -> str:
    return key.replace("_", " ").title()
