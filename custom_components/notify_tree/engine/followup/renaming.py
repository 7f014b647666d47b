"""Someone whose key changes keeps their inbox, their settings and what waits for them."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Final

from ..home.roster import Roster
from ..model.case import Case
from ..model.decisions import Renamed
from ..model.policy import Audience, Person
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger
from ..state.overrides import FORMER_KEYS, PREFERENCES, REHEARSALS
from ..state.throttle import Throttles

# Each key, with what its person was last recognised by.
_MARKS: Final = "people_marks"
_IDENTITY: Final = "identity:"


@dataclass
class Renamer:
    """Knows a person by their identity, and a contact by an address."""

    ledger: Ledger
    dispatcher: Dispatcher
    throttles: Throttles

    def follow(self, roster: Roster) -> None:
        """Move all that is someone's to the key that they have now."""
        memory = self.ledger.memory
        before: dict[str, list[str]] = dict(memory.shelf(_MARKS))
        marks = {key: _marks(person) for key, person in roster.people.items()}
        keys = _renamed(before, marks)
        for key, known in before.items():
            # A person may come back under another key. An address may change hands.
            if key in keys or not any(mark.startswith(_IDENTITY) for mark in known):
                memory.put(_MARKS, key, marks.get(key))
        for key, known in marks.items():
            memory.put(_MARKS, key, known)
        if keys:
            self.ledger.decide(Renamed(keys))
            self._move_settings(keys, roster)
            for case in self.ledger.cases.values():
                self._move_case(case, keys)

    def _move_settings(self, keys: Mapping[str, str], roster: Roster) -> None:
        memory = self.ledger.memory
        memory.move(PREFERENCES, keys)
        memory.move(REHEARSALS, keys)
        self.throttles.rename(keys)
        for former, key in list(memory.shelf(FORMER_KEYS).items()):
            memory.put(FORMER_KEYS, former, keys.get(key, key))
        for former, key in keys.items():
            # An address alone is too little proof to pass a contact's links on.
            if roster.people[key].identity:
                memory.put(FORMER_KEYS, former, key)

    def _move_case(self, case: Case, keys: Mapping[str, str]) -> None:
        def moved(audience: Audience) -> Audience:
            names = (keys.get(name.casefold(), name) for name in audience.names)
            return replace(audience, names=tuple(names))

        # A moved party comes last, so that it wins over whoever had its new key before.
        parties = sorted(case.parties.items(), key=lambda item: item[0] in keys)
        case.parties = {keys.get(party, party): gone for party, gone in parties}
        for delivery in list(case.deliveries):
            if key := keys.get(delivery.person or ""):
                self.dispatcher.put(case, replace(delivery, person=key))
        escalations = (
            replace(
                each,
                first=replace(each.first, to=moved(each.first.to)),
                steps=tuple(replace(s, to=s.to and moved(s.to)) for s in each.steps),
            )
            for each in case.plan.escalations
        )
        directives = (replace(each, to=moved(each.to)) for each in case.plan.directives)
        self.ledger.replan(
            case, escalations=tuple(escalations), directives=tuple(directives)
        )


def _marks(person: Person) -> list[str]:
    if person.identity:
        return [_IDENTITY + person.identity]
    return [each.casefold() for each in (person.email, person.phone) if each]


def _renamed(
    before: Mapping[str, list[str]], after: Mapping[str, list[str]]
) -> dict[str, str]:
    """Return the new key of each old key whose person is now under another."""
    keys: dict[str, str] = {}
    for new, marks in after.items():
        for old in before if marks != before.get(new) else ():
            if old == new or old in keys or set(marks).isdisjoint(before[old]):
                continue
            # Contacts can share an address, so their old key must go as the new comes.
            if marks[0].startswith(_IDENTITY) or not (old in after or new in before):
                keys[old] = new
                break
    return keys
