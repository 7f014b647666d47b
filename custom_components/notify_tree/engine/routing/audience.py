"""Who an audience is, at this moment."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from ..home.questions import Evaluator, Home
from ..model.notification import Notification
from ..model.policy import Audience, FixedAudience, Person
from ..state.ledger import Ledger


@dataclass(slots=True)
class Recipients:
    """The people of an audience, and how public it is."""

    people: dict[str, Person] = field(default_factory=dict)
    unknown: list[str] = field(default_factory=list)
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
        """Return who an audience is."""
        names = list(audience.names)
        for template in audience.templates:
            names.extend(self.evaluator.audience(template, notification))
        recipients = Recipients()
        for name in names:
            word = name.casefold()
            if word in FixedAudience:
                people = self._group(FixedAudience(word), scope)
                recipients.in_scope |= word == FixedAudience.SCOPE
                recipients.everywhere |= word == FixedAudience.EVERYONE
            elif not (people := self.home.roster.named(name)):
                recipients.unknown.append(name)
            recipients.people.update((person.key, person) for person in people)
        return recipients

    def _group(self, group: FixedAudience, scope: Mapping[str, int]) -> list[Person]:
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
            case FixedAudience.PRESENT | FixedAudience.AWAY:
                people, present = (
                    roster.people_in(scope),
                    group is FixedAudience.PRESENT,
                )
                chosen = [p for p in people if self.home.is_present(p) is present]
                return chosen or people
