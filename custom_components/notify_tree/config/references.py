"""Validates the references in an entry: people, audiences, channels, templates and alerts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Final

from homeassistant.helpers.template import is_template_string
import probatio

from ..engine import Audience, FixedAudience, Roster, comparable_name, other_names
from ..phrases import say
from ..schema import values
from ..schema.mapping import unknown

_BUILT_IN: Final = tuple(FixedAudience)


@dataclass(frozen=True, slots=True, kw_only=True)
class Names:
    """The names that an entry may refer to.

    Invalid entries are included, so that a typo in one does not invalidate all that
    refer to it.
    """

    # Each person's key, by each of their names and aliases.
    people: Mapping[str, str]
    channels: Collection[str]
    templates: Collection[str]
    audiences: Collection[str] = ()
    alerts: Collection[str] = ()
    # The references that were valid at an earlier load. They are still accepted, since
    # their target was deleted and not mistyped. With None, every name is accepted.
    former: Collection[str] | None = ()
    # Collects the accepted references, which become `former` at the next load.
    accepted: set[str] = field(default_factory=set)

    @property
    def lenient(self) -> bool:
        """Return whether every name is accepted, as when an invalid entry is salvaged."""
        return self.former is None

    def as_of_now(self, roster: Roster) -> Names:
        """Return the names for a new entry: the current people, and no `former` references."""
        people = roster.people
        aliases = {name: k for k, each in people.items() for name in other_names(each)}
        people_by_name = aliases | {key: key for key in people}
        return replace(self, people=people_by_name, former=(), accepted=set())

    def person(self, value: Any) -> str:
        """Validate a person, and return their key."""
        return self._person_key(values.text(value), ())

    def to(self, value: Any) -> tuple[str, ...]:
        """Validate a list of people and audiences."""
        if not (names := values.words(value)):
            raise probatio.Invalid(say("invalid.nobody"))
        for name in names:
            word = name.casefold()
            if word not in _BUILT_IN and not self._accepts(
                f"audience:{word}", exists=word in self.audiences
            ):
                self._person_key(name, (*self.audiences, *_BUILT_IN))
        return names

    def audience(self, value: Any) -> Audience:
        """Validate a list of people, audiences and templates."""
        written = values.at_least_one(values.text)(value)
        templates = tuple(filter(is_template_string, written))
        for template in templates:
            values.template(template)
        names = [each for each in written if each not in templates]
        return Audience(self.to(names) if names else (), templates)

    @staticmethod
    def check_audience_key(key: str) -> None:
        """Refuse the name of a built-in audience, such as `everyone`."""
        if key in _BUILT_IN:
            raise probatio.Invalid(say("invalid.audience_reserved"))

    def named_audience(self, key: str, value: Any) -> Audience:
        """Validate an entry of `audiences:`."""
        self.check_audience_key(key)
        audience = self.audience(value)
        for word in map(str.casefold, () if self.lenient else audience.names):
            if word in self.audiences and word not in self.people:
                raise probatio.Invalid(say("invalid.nested_audience", name=word))
        return audience

    def alert(self, value: Any) -> str:
        """Validate a key of `alerts:`."""
        return self._reference("alert", value, self.alerts)

    def channel(self, value: Any) -> str:
        """Validate a channel's name."""
        return self._reference("channel", value, self.channels)

    def via(self, value: Any) -> tuple[str, ...]:
        """Validate the names of one or more channels."""
        return values.at_least_one(self.channel)(values.words(value))

    def template(self, value: Any) -> str:
        """Validate a key of `templates:`."""
        return self._reference("template", value, self.templates)

    def _person_key(self, name: str, groups: Collection[str]) -> str:
        key = self.people.get(comparable := comparable_name(name))
        if not self._accepts(f"person:{comparable}", exists=key is not None):
            raise unknown(
                "person", name, [*dict.fromkeys(self.people.values()), *groups]
            )
        return key or comparable

    def _reference(self, what: str, value: Any, existing: Collection[str]) -> str:
        name = values.text(value).casefold()
        if not self._accepts(f"{what}:{name}", exists=name in existing):
            raise unknown(what, name, existing)
        return name

    def _accepts(self, reference: str, *, exists: bool) -> bool:
        if self.former is None:
            return True
        if exists or reference in self.former:
            self.accepted.add(reference)
        return reference in self.accepted
