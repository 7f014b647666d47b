"""The forms of a person and of a contact."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any, override

from homeassistant.config_entries import SubentryFlowResult
from homeassistant.util import slugify

from ..config.entries import SUBENTRY_KEY
from ..config.people import (
    CONTACT_FIELDS,
    PERSON_FIELDS,
    check_key,
    check_person,
    read_contact,
    read_person,
)
from ..const import PERSON_DOMAIN
from ..schema import values
from ..schema.field import Field
from ..schema.mapping import under
from .form import EntryFlow, FormError


class SomeoneFlow(EntryFlow):
    """What the two forms share."""

    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Add someone."""
        return await self.async_form("user", user_input)

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Edit someone."""
        return await self.async_form("reconfigure", user_input)


class PersonFlow(SomeoneFlow):
    """Gives one of Home Assistant's persons addresses, a place and wishes."""

    folded = ("name", "via", "min_priority", "quiet_hours")

    @override
    def fields(self) -> Sequence[Field]:
        fields = _needing("person", PERSON_FIELDS)
        return [each for each in fields if not (self.saved and each.key == "person")]

    @override
    async def async_accept(self, raw: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        if self.saved:
            key = self.saved[SUBENTRY_KEY]
            known = self.runtime.coordinator.directory.roster.people.get(key)
            raw["person"] = (known and known.entity_id) or self.saved.get("person")
        else:
            key = self._key_of(raw["person"])
        person = read_person(key, raw)
        states = self.hass.states.async_all(PERSON_DOMAIN)
        check_person(person, self.names(), {s.object_id: s.entity_id for s in states})
        state = self.hass.states.get(person.entity_id or "")
        return person.name or (state.name if state else key), {SUBENTRY_KEY: key, **raw}

    def _key_of(self, entity_id: str) -> str:
        """Return the key that they already go by, so that they keep their inbox."""
        people = self.runtime.coordinator.directory.roster.people
        key = next(
            (k for k, each in people.items() if each.entity_id == entity_id), None
        )
        if key in self.written("people"):
            raise FormError("already_configured", "person")
        if key is None:
            with under("person"):
                check_key(key := entity_id.partition(".")[2])
            if key in people:
                raise FormError("name_taken", "person")
        return key


class ContactFlow(SomeoneFlow):
    """Adds someone who has no account. Their key is made from their name."""

    folded = ("via", "min_priority", "quiet_hours")

    @override
    def fields(self) -> Sequence[Field]:
        return _needing("name", CONTACT_FIELDS)

    @override
    async def async_accept(self, raw: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        with under("name"):
            name = values.text(raw.get("name", ""))
            key = self.saved.get(SUBENTRY_KEY) or values.name(slugify(name))
            check_key(key)
        roster = self.runtime.coordinator.directory.roster
        others = {each.key for each in (*roster.named(name), *roster.named(key))}
        if others - {self.saved.get(SUBENTRY_KEY)}:
            raise FormError("name_taken", "name")
        check_person(read_contact(key, raw), self.names(), {})
        return name, {SUBENTRY_KEY: key, **raw}


def _needing(key: str, fields: Iterable[Field]) -> list[Field]:
    """Return fields with one made necessary, which YAML takes from the entry's key."""
    return [
        replace(each, required=True) if each.key == key else each for each in fields
    ]
