"""The forms of a person and of a contact."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, Final, override

from homeassistant.util import slugify
import probatio

from ..config.people import (
    PERSON_FIELDS,
    check_addresses,
    check_key,
    check_person,
    read_contact,
    read_person,
)
from ..config.shared_fields import PRIORITY
from ..const import PERSON_DOMAIN, SUBENTRY_KEY
from ..engine import ANY_CHANNEL, HOME, Person, Reach, Roster, comparable_name
from ..phrases import say
from ..schema import values
from ..schema.mapping import read, under
from .controls import BOOLEAN, QUIET_HOURS, TEXT, more
from .form import FormError, OnePageFlow
from .inputs import Input
from .pickers import each_row, pick, rows

_PLAIN: Final = {each.key: Input.of(each) for each in PERSON_FIELDS if each.selector}
_MIN_PRIORITY: Final = "min_priority"
_BY_CHANNEL: Final = "by_channel"
_REPLACE_OWN: Final = Input("replace_own", BOOLEAN)
_LIVES_HERE: Final = Input("lives_here", BOOLEAN)
_ADDRESSES: Final = "addresses"


def _priority_of_channel(row: dict[str, Any]) -> tuple[str, str]:
    keys = ("channel", "priority")
    given = read(row, dict.fromkeys(keys, values.text), required=keys)
    return given["channel"], given["priority"]


def _address_on_channel(row: dict[str, Any]) -> tuple[str, str]:
    keys = ("channel", "address")
    given = read(row, dict.fromkeys(keys, values.text), required=keys)
    return given["channel"], given["address"]


class SomeoneFlow(OnePageFlow):
    """The base of the person and contact forms.

    It shows `min_priority` as two inputs: one for all channels, and a list by channel.
    """

    def reach(self, *folded: Input) -> list[Input]:
        """Return the inputs that say how and when someone is told."""
        pickers = self.pickers
        channel = pickers.channel("channel", personal_only=True).selector
        columns = {"channel": channel, "priority": PRIORITY}
        by_channel = Input(
            _BY_CHANNEL,
            rows(_BY_CHANNEL, columns, *columns),
            show=lambda least: [
                {"channel": k, "priority": v} for k, v in least.items()
            ],
            store=lambda given: dict(each_row(_priority_of_channel)(given)),
        )
        return [
            _PLAIN["email"],
            _PLAIN["phone"],
            _PLAIN["telegram"],
            *self._addresses(),
            _PLAIN["language"],
            pickers.places("at"),
            *QUIET_HOURS,
            *more(
                *folded,
                pickers.via(personal_only=True),
                _PLAIN[_MIN_PRIORITY],
                by_channel,
            ),
        ]

    def _addresses(self) -> list[Input]:
        """Return the input of `addresses`, if any channel uses them or some are saved."""
        channels = self.roster.channels.values()
        listed = {e.name: e.name for e in channels if e.reach is Reach.LISTED}
        if not (listed or self.saved.get(_ADDRESSES)):
            return []
        columns = {"channel": pick(listed), "address": TEXT}
        return [
            Input(
                _ADDRESSES,
                rows(_ADDRESSES, columns, *columns),
                show=lambda addresses: [
                    {"channel": k, "address": v} for k, v in addresses.items()
                ],
                store=lambda given: dict(each_row(_address_on_channel)(given)),
            )
        ]

    @override
    def shown(self) -> Mapping[str, Any]:
        if not isinstance(least := self.draft.get(_MIN_PRIORITY), Mapping):
            return self.draft
        by_channel = dict(least)
        general = by_channel.pop(ANY_CHANNEL, None)
        return self.draft | {_MIN_PRIORITY: general, _BY_CHANNEL: by_channel}

    @override
    def taken(self, inputs: Sequence[Input], part: dict[str, Any]) -> dict[str, Any]:
        if by_channel := part.pop(_BY_CHANNEL, None):
            general = (
                {ANY_CHANNEL: part[_MIN_PRIORITY]} if _MIN_PRIORITY in part else {}
            )
            part[_MIN_PRIORITY] = general | by_channel
        return part

    def refuse_shared_channels(self, person: Person) -> None:
        """Refuse a shared channel under `via`, and an address that its channel would not use."""
        check_addresses(person, self.runtime.coordinator.settings.channels)
        for name in person.via or ():
            if (channel := self.roster.channels.get(name)) and channel.shared:
                raise FormError("shared_channel", "via", cause=name)

    def refuse_audiences_name(self, person: Person) -> None:
        """Refuse a new name that an audience has, since the person would get its messages."""
        is_new = person.name != self.saved.get("name")
        if is_new and comparable_name(person.name) in self.written("audiences"):
            raise FormError("name_taken", "name")

    def is_reachable(self, person: Person) -> bool:
        """Return whether any channel would carry someone's messages."""
        tree = self.runtime.coordinator.directory.tree
        roster = Roster(tree, [person], self.roster.channels.values())
        return any(
            link.destination
            and link.channel.enabled
            and roster.allows(person, link.channel)
            for link in roster.links(person)
        )


class PersonFlow(SomeoneFlow):
    """Sets the addresses, places and preferences of one of Home Assistant's persons."""

    _is_overruled = False

    @override
    def inputs(self, page: str) -> Sequence[Input]:
        person = [] if self.saved else [replace(_PLAIN["person"], required=True)]
        offer = [_REPLACE_OWN] if self._is_overruled else []
        return [*person, *self.reach(_PLAIN["name"], _PLAIN["exclude_devices"]), *offer]

    @override
    async def async_accept(self, raw: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        replace_own = raw.pop(_REPLACE_OWN.key, False)
        key = raw.pop(SUBENTRY_KEY, None) or self._key_of(raw.get("person", ""))
        existing = self.roster.people.get(key)
        if existing and existing.entity_id:
            raw["person"] = existing.entity_id
        person = read_person(key, raw)
        states = self.hass.states.async_all(PERSON_DOMAIN)
        check_person(person, self.names(), {s.object_id: s.entity_id for s in states})
        self.refuse_audiences_name(person)
        self.refuse_shared_channels(person)
        with_phones = replace(person, apps=existing.apps if existing else ())
        if person.via and not self.is_reachable(with_phones):
            self.warn(FormError("unreachable", "via"))
        self._handle_overriding_preferences(person, raw, replace_own=replace_own)
        state = self.hass.states.get(person.entity_id or "")
        return person.name or (state.name if state else key), {SUBENTRY_KEY: key, **raw}

    def _handle_overriding_preferences(
        self, person: Person, raw: Mapping[str, Any], *, replace_own: bool
    ) -> None:
        """Handle personal preferences that would override what this form has changed.

        They are reset if `replace_own` is ticked. Otherwise the form warns about them.
        """
        coordinator = self.runtime.coordinator
        preferences = reset = coordinator.view.preferences(person.key)
        if raw.get("quiet_hours") != self.saved.get("quiet_hours"):
            reset = replace(reset, own_quiet_hours=False, quiet_hours=None)
        if raw.get(_MIN_PRIORITY) != self.saved.get(_MIN_PRIORITY):
            reset = replace(reset, min_priority=None)
        if reset == preferences:
            return
        if replace_own:
            coordinator.async_set_preferences(person.key, reset)
        else:
            self._is_overruled = True
            self.warn(FormError("own_settings", _REPLACE_OWN.key))

    def _key_of(self, entity_id: Any) -> str:
        """Return a person entity's key. An existing key is reused, to keep the person's inbox."""
        with under("person"):
            if self.hass.states.get(entity_id := values.text(entity_id)) is None:
                raise probatio.Invalid(say("form.no_such_person"))
        people = self.roster.people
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

    @override
    def inputs(self, page: str) -> Sequence[Input]:
        return [replace(_PLAIN["name"], required=True), _LIVES_HERE, *self.reach()]

    @override
    def shown(self) -> Mapping[str, Any]:
        # A contact with any place counts as living here, and so is part of `everyone`.
        places = self.draft.get("at")
        at = None if places and values.nodes(places) == (HOME,) else places
        return {**super().shown(), "at": at, _LIVES_HERE.key: bool(places)}

    @override
    def taken(self, inputs: Sequence[Input], part: dict[str, Any]) -> dict[str, Any]:
        lives_here = part.pop(_LIVES_HERE.key, None)
        if lives_here:
            part.setdefault("at", [HOME])
        elif lives_here is False and "at" in part and self.saved.get("at"):
            raise probatio.Invalid(say("form.lives_at_places"), path=["at"])
        return super().taken(inputs, part)

    @override
    async def async_accept(self, raw: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        with under("name"):
            name = values.text(raw.get("name", ""))
            key = raw.pop(SUBENTRY_KEY, None) or values.name(slugify(name))
            check_key(key)
        others = {each.key for n in (name, key) for each in self.roster.named(n)}
        hides_audience = not self.saved and key in self.written("audiences")
        if hides_audience or others - {self.saved.get(SUBENTRY_KEY)}:
            raise FormError("name_taken", "name")
        contact = read_contact(key, raw)
        check_person(contact, self.names(), {})
        self.refuse_audiences_name(contact)
        self.refuse_shared_channels(contact)
        if not self.is_reachable(contact):
            self.warn(FormError("unreachable", "phone" if contact.phone else "email"))
        return name, {SUBENTRY_KEY: key, **raw}
