"""What belongs to a person, a channel or an audience follows it to a new name."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from ..home.roster import Roster
from ..model.case import Case
from ..model.decisions import Renamed
from ..model.delivery import Delivery, destination_of, party_of
from ..model.plan import Directive
from ..model.policy import Audience, ChannelPolicy, Reach, Step
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger
from ..state.overrides import FORMER_KEYS, PREFERENCES, REHEARSALS
from ..state.throttle import Throttles
from .recognition import Renames, recognise


@dataclass
class Renamer:
    """Moves inboxes, settings, deliveries, and the names in steps and reminders."""

    ledger: Ledger
    dispatcher: Dispatcher
    throttles: Throttles

    def follow(self, roster: Roster) -> None:
        """Move all that has an old name to the name that it has now."""
        renames = recognise(self.ledger.memory, roster)
        if not any(renames):
            return
        # A channel without an address of its own has no readers of its own either, so
        # its deliveries find their way when their turn comes.
        fixed = {
            old: roster.channels[new]
            for old, new in renames.channels.items()
            if roster.channels[new].reach is Reach.FIXED
        }
        parties = dict(renames.people) | {
            party_of(None, old): party_of(None, channel.name)
            for old, channel in fixed.items()
            if channel.shared
        }
        if parties:
            self.ledger.decide(Renamed(parties))
            self._move_settings(parties, roster)
        self._move_min_priorities(renames.channels)
        for case in self.ledger.cases.values():
            # A moved party comes last, so that it wins over whoever had its new name.
            ordered = sorted(case.parties.items(), key=lambda item: item[0] in parties)
            case.parties = {parties.get(party, party): gone for party, gone in ordered}
            for delivery in list(case.deliveries):
                channel = fixed.get(delivery.channel or "")
                self._move_delivery(case, delivery, renames, channel)
            self._move_plan(case, renames)

    def _move_settings(self, parties: Mapping[str, str], roster: Roster) -> None:
        memory = self.ledger.memory
        memory.move(PREFERENCES, parties)
        memory.move(REHEARSALS, parties)
        self.throttles.rename(parties)
        for former, party in list(memory.shelf(FORMER_KEYS).items()):
            memory.put(FORMER_KEYS, former, parties.get(party, party))
        for former, party in parties.items():
            # An address alone is too little proof to pass a contact's links on.
            if (person := roster.people.get(party)) is None or person.identity:
                memory.put(FORMER_KEYS, former, party)

    def _move_min_priorities(self, channels: Mapping[str, str]) -> None:
        memory = self.ledger.memory
        for key, own in list(memory.shelf(PREFERENCES).items()):
            if own.min_priority:
                least = {channels.get(n, n): p for n, p in own.min_priority.items()}
                memory.put(PREFERENCES, key, replace(own, min_priority=least))

    def _move_delivery(
        self,
        case: Case,
        delivery: Delivery,
        renames: Renames,
        channel: ChannelPolicy | None,
    ) -> None:
        changes: dict[str, Any] = {}
        if key := renames.people.get(delivery.person or ""):
            changes["person"] = key
        if (via := _via(delivery.shared_via, renames)) != delivery.shared_via:
            changes["shared_via"] = via
        if channel:
            address = destination_of(channel.reach, channel.fixed_address)
            changes["channel"] = channel.name
            changes["destination"] = delivery.destination and address
        if changes:
            self.dispatcher.put_renamed(case, replace(delivery, **changes))

    def _move_plan(self, case: Case, renames: Renames) -> None:
        if not (case.plan.escalations or case.plan.directives):
            return
        escalations = (
            replace(
                each,
                first=_moved(each.first, renames),
                steps=tuple(_moved(step, renames) for step in each.steps),
            )
            for each in case.plan.escalations
        )
        directives = (_moved(each, renames) for each in case.plan.directives)
        self.ledger.replan(
            case, escalations=tuple(escalations), directives=tuple(directives)
        )


def _moved[T: (Directive, Step)](instruction: T, renames: Renames) -> T:
    moved = replace(instruction, via=_via(instruction.via, renames))
    return replace(moved, to=_audience(moved.to, renames)) if moved.to else moved


def _audience(audience: Audience, renames: Renames) -> Audience:
    new = {**renames.audiences, **renames.people}
    names = (new.get(name.casefold(), name) for name in audience.names)
    return replace(audience, names=tuple(names))


def _via(via: tuple[str, ...] | None, renames: Renames) -> tuple[str, ...] | None:
    return via and tuple(renames.channels.get(name.casefold(), name) for name in via)
