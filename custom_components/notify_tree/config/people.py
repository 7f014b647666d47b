"""Reads and validates an entry of `people:` or `contacts:`."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Final

from homeassistant.core import valid_entity_id
from homeassistant.helpers.selector import selector
from homeassistant.util import slugify
import probatio

from ..channels.registry import CHANNEL_TYPES
from ..channels.telegram import CHAT
from ..const import PERSON_DOMAIN
from ..engine import ANY_CHANNEL, FixedAudience, Person, Reach
from ..phrases import say
from ..schema import values
from ..schema.field import Field
from ..schema.mapping import lower_keys, read_fields, under, unknown
from .references import Names
from .settings import ChannelSettings
from .shared_fields import LANGUAGE, PRIORITY


def _person_entity(value: Any) -> str:
    object_id = values.text(value).casefold().removeprefix(f"{PERSON_DOMAIN}.")
    if not valid_entity_id(entity_id := f"{PERSON_DOMAIN}.{object_id}"):
        raise probatio.Invalid(say("invalid.person"))
    return entity_id


def _via(value: Any) -> tuple[str, ...] | None:
    return tuple(map(str.casefold, values.words(value))) or None


def _addresses(value: Any) -> dict[str, str]:
    addresses = {}
    for channel, address in lower_keys(value).items():
        if address is not None:
            with under(channel):
                addresses[channel] = values.text(address)
    return addresses


def _devices(value: Any) -> tuple[str, ...]:
    """Return device names or ids in the form of places: `device:<name>`."""
    names = values.one_or_many(values.text)(value)
    return tuple(f"device:{name.removeprefix('device:')}" for name in names)


_APP_DEVICES: Final = {"integration": "mobile_app", "multiple": True}
CONTACT_FIELDS: Final = (
    Field("name", values.text, selector({"text": {}})),
    Field("email", values.email, selector({"text": {"type": "email"}})),
    Field("phone", values.phone, selector({"text": {"type": "tel"}})),
    Field("telegram", *CHAT),
    Field("addresses", _addresses),
    Field("at", values.nodes),
    Field("via", _via),
    Field("min_priority", values.min_priorities, PRIORITY),
    Field("quiet_hours", values.quiet_hours),
    LANGUAGE,
)
PERSON_FIELDS: Final = (
    Field("person", _person_entity, selector({"entity": {"domain": PERSON_DOMAIN}})),
    *CONTACT_FIELDS,
    Field("exclude_devices", _devices, selector({"device": _APP_DEVICES})),
)


def read_person(key: str, raw: Any) -> Person:
    """Validate a person's keys. `check_person` checks the references to other entries."""
    return _build_person(key, read_fields(raw, PERSON_FIELDS), contact=False)


def read_contact(key: str, raw: Any) -> Person:
    """Validate a contact's keys. `check_person` checks the references to other entries."""
    return _build_person(key, read_fields(raw, CONTACT_FIELDS), contact=True)


def salvage(key: str, raw: Any, *, contact: bool) -> Person:
    """Return the valid parts of an invalid entry, so that critical messages still arrive."""
    written, given = lower_keys(raw) if isinstance(raw, Mapping) else {}, {}
    for field in CONTACT_FIELDS if contact else PERSON_FIELDS:
        is_preference = field.key in ("via", "min_priority", "quiet_hours")
        if not is_preference and written.get(field.key) is not None:
            with suppress(probatio.Invalid):
                given[field.key] = field.validator(written[field.key])
    return replace(_build_person(key, given, contact=contact), critical_only=True)


def check_key(key: str) -> None:
    """Refuse the name of a built-in audience, such as `everyone`."""
    if key in FixedAudience:
        raise probatio.Invalid(say("invalid.person_reserved", name=key))


def check_person(person: Person, names: Names, persons: Mapping[str, str]) -> None:
    """Check that a person's entity and channels exist.

    `persons` has the entity id of each Home Assistant person, by our key for that
    person.
    """
    entity_id = person.entity_id
    if entity_id and entity_id not in persons.values() and person.key not in persons:
        error = unknown("ha_person", entity_id, list(persons.values()))
        raise probatio.Invalid(say("invalid.no_person", cause=error.error_message))
    with under("via"):
        for channel in person.via or ():
            names.channel(channel)
    with under("min_priority"):
        for channel in person.min_priority.keys() - {ANY_CHANNEL}:
            names.channel(channel)
    with under("addresses"):
        for channel in person.addresses:
            names.channel(channel)


def check_addresses(person: Person, channels: Mapping[str, ChannelSettings]) -> None:
    """Refuse an address that its channel would never use, or that cannot be right."""
    for name in person.addresses.keys() & channels:
        with under("addresses", name):
            if (reach := channels[name].policy.reach) is not Reach.LISTED:
                raise probatio.Invalid(say("invalid.address_unused", form=reach))
            CHANNEL_TYPES[channels[name].type].check_address(person.addresses[name])


def _build_person(key: str, fields: Mapping[str, Any], *, contact: bool) -> Person:
    given = {name: value for name, value in fields.items() if value is not None}
    if contact:
        return Person(key=key, at=given.pop("at", ()), **given)
    entity_id = given.pop("person", f"{PERSON_DOMAIN}.{slugify(key)}")
    return Person(key=key, entity_id=entity_id, **given)
