"""Who an audience is, at this moment."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ..home.questions import Evaluator, Home
from ..model.notification import Notification
from ..model.policy import Audience, Group, Person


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


class Audiences:
    """Resolves groups, names, addresses and templates to people."""

    def __init__(
        self, home: Home, evaluator: Evaluator, is_pending: Callable[[str], bool]
    ) -> None:
        """Keep what is asked each round."""
        self._home = home
        self._evaluator = evaluator
        self._is_pending = is_pending

    def resolve(
        self, audience: Audience, notification: Notification, scope: Mapping[str, int]
    ) -> Recipients:
        """Return who an audience is."""
        names = list(audience.names)
        for template in audience.templates:
            names.extend(self._evaluator.audience(template, notification))
        recipients = Recipients()
        for name in names:
            word = name.casefold()
            if word in Group:
                people = self._group(Group(word), scope)
                recipients.in_scope |= word == Group.SCOPE
                recipients.everywhere |= word == Group.EVERYONE
            elif not (people := self._home.roster.named(name)):
                recipients.unknown.append(name)
            recipients.people.update((person.key, person) for person in people)
        return recipients

    def _group(self, group: Group, scope: Mapping[str, int]) -> list[Person]:
        roster = self._home.roster
        everybody = roster.people.values()
        match group:
            case Group.SCOPE:
                return roster.people_in(scope)
            case Group.EVERYONE:
                return [person for person in everybody if person.at]
            case Group.ADMINS:
                return [person for person in everybody if person.admin]
            case Group.PENDING:
                return [person for person in everybody if self._is_pending(person.key)]
            case Group.PRESENT | Group.AWAY:
                people, present = roster.people_in(scope), group is Group.PRESENT
                chosen = [p for p in people if self._home.is_present(p) is present]
                return chosen or people
