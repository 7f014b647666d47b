"""Resolves an audience to the people who are in it now."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Final

from ..home.interfaces import Evaluator, Home
from ..model.notification import Notification
from ..model.policy import Audience, FixedAudience, Person
from ..state.ledger import Ledger

_FIXED: Final = {each.value: each for each in FixedAudience}


@dataclass(slots=True)
class Recipients:
    """The people of an audience, and how public it is."""

    people: dict[str, Person] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
    # The keys of the people who are in it only if they are the next to come home.
    awaited: set[str] = field(default_factory=set)
    in_scope: bool = False
    everywhere: bool = False

    @property
    def public(self) -> bool:
        """Return whether shared channels may take it without being named."""
        return self.in_scope or self.everywhere


@dataclass
class Audiences:
    """Resolves groups, names, addresses and templates to people."""

    home: Home
    evaluator: Evaluator
    ledger: Ledger

    def resolve(
        self, audience: Audience, notification: Notification, scope: Mapping[str, int]
    ) -> Recipients:
        """Return the people in an audience."""
        recipients = Recipients()
        self._add(recipients, audience, notification, scope)
        return recipients

    def _add(
        self,
        recipients: Recipients,
        audience: Audience,
        notification: Notification,
        scope: Mapping[str, int],
        *,
        is_named: bool = False,
    ) -> None:
        roster, names = self.home.roster, list(audience.names)
        for template in audience.templates:
            names.extend(self.evaluator.audience(template, notification))
        for name in names:
            word = name.casefold()
            group, people = _FIXED.get(word), []
            if group is FixedAudience.NEXT_HOME:
                self._add_next_home(recipients, scope)
            elif group:
                people = self._fixed(group, scope)
                # A named audience is private, whatever it is made of.
                if not is_named:
                    recipients.in_scope |= group is FixedAudience.SCOPE
                    recipients.everywhere |= group is FixedAudience.EVERYONE
            elif not (people := roster.named(name)):
                if (named := roster.audiences.get(word)) and not is_named:
                    self._add(recipients, named, notification, scope, is_named=True)
                else:
                    recipients.unknown.append(name)
            for person in people:
                recipients.people[person.key] = person
                recipients.awaited.discard(person.key)

    def _add_next_home(self, recipients: Recipients, scope: Mapping[str, int]) -> None:
        people = self._fixed(FixedAudience.PRESENT, scope)
        presence = [self.home.is_present(person) for person in people]
        # Wait for an arrival only if someone is known to be away. If nobody's presence
        # is tracked, no arrival would ever be seen.
        if False in presence:
            recipients.awaited |= {
                each.key for each in people
            } - recipients.people.keys()
        recipients.people.update((person.key, person) for person in people)

    def _fixed(self, group: FixedAudience, scope: Mapping[str, int]) -> list[Person]:
        roster = self.home.roster
        everybody = roster.people.values()
        match group:
            case FixedAudience.SCOPE:
                return roster.people_in(scope)
            case FixedAudience.EVERYONE:
                return [person for person in everybody if person.at]
            case FixedAudience.ADMINS:
                return [person for person in everybody if person.admin]
            case FixedAudience.PENDING:
                return [
                    person for person in everybody if self.ledger.is_pending(person.key)
                ]
            case _:
                people, present = (
                    roster.people_in(scope),
                    group is FixedAudience.PRESENT,
                )
                chosen = [p for p in people if self.home.is_present(p) is present]
                return chosen or people
