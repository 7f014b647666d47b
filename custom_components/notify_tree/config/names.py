"""Checks that what an entry names is there."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from homeassistant.helpers.template import is_template_string
import probatio

from ..engine import Audience, FixedAudience, comparable_name
from ..schema import values
from ..schema.mapping import unknown


@dataclass(frozen=True, slots=True, kw_only=True)
class Names:
    """Holds the invalid entries too, so that one typo does not spread to others."""

    # Each person's key, by everything that they are known as.
    people: Mapping[str, str]
    channels: Collection[str]
    templates: Collection[str]

    def person(self, value: Any) -> str:
        """Validate a person, and return their key."""
        return self._key(values.text(value), ())

    def to(self, value: Any) -> tuple[str, ...]:
        """Validate people and groups."""
        if not (names := values.words(value)):
            raise probatio.Invalid("names nobody; leave it out for everyone in scope")
        for name in names:
            if name.casefold() not in FixedAudience:
                self._key(name, list(FixedAudience))
        return names

    def audience(self, value: Any) -> Audience:
        """Validate people, groups and templates."""
        written = values.at_least_one(values.text)(value)
        templates = tuple(filter(is_template_string, written))
        for template in templates:
            values.template(template)
        names = [each for each in written if each not in templates]
        return Audience(self.to(names) if names else (), templates)

    def channel(self, value: Any) -> str:
        """Validate a channel's name."""
        return _one("channel", value, self.channels)

    def via(self, value: Any) -> tuple[str, ...]:
        """Validate the names of one or more channels."""
        return values.at_least_one(self.channel)(values.words(value))

    def template(self, value: Any) -> str:
        """Validate a key of `templates:`."""
        return _one("template", value, self.templates)

    def _key(self, name: str, groups: Collection[str]) -> str:
        if (key := self.people.get(comparable_name(name))) is None:
            raise unknown(
                "person", name, [*dict.fromkeys(self.people.values()), *groups]
            )
        return key


def _one(what: str, value: Any, known: Collection[str]) -> str:
    if (name := values.text(value).casefold()) not in known:
        raise unknown(what, name, known)
    return name
