"""Moves a person's or channel's data when its key is renamed, or reused by another."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from itertools import count
from typing import Final

from ..home.roster import Roster
from ..model.case import Case
from ..model.decisions import Renamed
from ..model.delivery import Delivery, party_of
from ..model.plan import Directive
from ..model.policy import Step
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger
from ..state.runtime_settings import FORMER_KEYS, HOLIDAY, PREFERENCES, REHEARSALS
from ..state.throttle import Throttles

# Each party's identity, as it was last seen.
IDENTITIES: Final = "identities"
# Stored as the identity of a deleted party. It matches no real identity, so a party
# that is later created under the same key starts with nothing.
_DELETED: Final = ":deleted"

type _Moves = Mapping[str, str]


@dataclass
class KeyChanges:
    """Data follows a party's identity to its new key. Whoever reuses a key gets none."""

    ledger: Ledger
    dispatcher: Dispatcher
    throttles: Throttles

    def follow(self, roster: Roster) -> None:
        """Move inboxes, settings, deliveries and steps to the keys that they have now."""
        memory = self.ledger.memory
        before = dict(memory.shelf(IDENTITIES))
        after = {key: each.identity for key, each in roster.people.items()} | {
            party_of(None, each.name): each.identity for each in roster.shared
        }
        if moves := _moves(before, after):
            self._move(moves)
        for party, identity in memory.shelf(IDENTITIES).items():
            if party not in after and roster.is_deleted(identity):
                after[party] = _DELETED
        for party, identity in after.items():
            memory.put(IDENTITIES, party, identity)

    def _move(self, moves: _Moves) -> None:
        memory = self.ledger.memory
        self.ledger.decide(Renamed(moves))
        for shelf in (IDENTITIES, PREFERENCES, REHEARSALS):
            memory.move(shelf, moves)
        self.throttles.rename(moves)
        if holiday := memory.shelf(HOLIDAY).get(HOLIDAY):
            cover = tuple(moves.get(each, each) for each in holiday.cover)
            memory.put(HOLIDAY, HOLIDAY, replace(holiday, cover=cover))
        for former, party in {**memory.shelf(FORMER_KEYS), **moves}.items():
            now = party if former in moves else moves.get(party, party)
            memory.put(FORMER_KEYS, former, now)
        for case in self.ledger.cases.values():
            # A moved party comes last, so that it wins over whoever had its new key.
            ordered = sorted(case.parties.items(), key=lambda item: item[0] in moves)
            case.parties = {moves.get(party, party): gone for party, gone in ordered}
            for delivery in list(case.deliveries):
                if (moved := _moved_delivery(delivery, moves)) != delivery:
                    self.dispatcher.put_renamed(case, moved)
            self._move_plan(case, moves)

    def _move_plan(self, case: Case, moves: _Moves) -> None:
        if not (case.plan.escalations or case.plan.directives):
            return
        escalations = (
            replace(
                each,
                first=_moved(each.first, moves),
                steps=tuple(_moved(step, moves) for step in each.steps),
            )
            for each in case.plan.escalations
        )
        directives = (_moved(each, moves) for each in case.plan.directives)
        self.ledger.replan(
            case, escalations=tuple(escalations), directives=tuple(directives)
        )


def _moves(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str]:
    """Return the new key of each party that has changed its key, or lost it to another."""
    keys = {identity: party for party, identity in after.items() if identity}
    moves = {}
    for party, identity in before.items():
        if keys.get(identity, party) != party:
            moves[party] = keys[identity]
        elif after.get(party, identity) != identity:
            # The key now belongs to someone else. Move the old data to a key such as
            # `anna~1`, which no configuration can produce.
            spare = (f"{party}~{number}" for number in count(1))
            moves[party] = next(each for each in spare if each not in before)
    return moves


def _moved_delivery(delivery: Delivery, moves: _Moves) -> Delivery:
    return replace(
        delivery,
        person=delivery.person and moves.get(delivery.person, delivery.person),
        channel=delivery.channel and _channel(delivery.channel, moves),
        shared_via=_channels(delivery.shared_via, moves),
    )


def _moved[T: (Directive, Step)](instruction: T, moves: _Moves) -> T:
    moved = replace(instruction, via=_channels(instruction.via, moves))
    if moved.to is None:
        return moved
    names = tuple(moves.get(name.casefold(), name) for name in moved.to.names)
    return replace(moved, to=replace(moved.to, names=names))


def _channel(name: str, moves: _Moves) -> str:
    party = moves.get(party_of(None, name.casefold()))
    return party.removeprefix(party_of(None, "")) if party else name


def _channels(names: tuple[str, ...] | None, moves: _Moves) -> tuple[str, ...] | None:
    return names and tuple(_channel(name, moves) for name in names)
