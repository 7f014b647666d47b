"""The table of gates, and `admit`, which checks a message against it."""

from collections.abc import Callable, Mapping, Set
from itertools import product
from typing import Final, NamedTuple

from ..home.roster import reaches
from ..model.case import Case
from ..model.decisions import Fault
from ..model.delivery import MADE, Cause, Delivery
from ..model.holds import Objection
from ..model.standing import Standing
from . import adopted, budget_gates, calls, noise, preferences, reachability
from .candidate import Candidate, Context, Moment

type _Ask = Callable[[Context, Candidate, float], Objection | None]


class Gate(NamedTuple):
    """A check, the highest standing that it may stop, and its causes and moments."""

    ask: _Ask
    up_to: Standing
    causes: Set[Cause]
    moments: Set[Moment]


ORDINARY, REPEAT, LATER, RETURN, FIRST = Standing

_RULED: Final = {Cause.RAISE, Cause.STEP, Cause.SPEECH}
_NEWS: Final = _RULED | {Cause.SILENT_ALARM, Cause.FALLBACK}
_ENDS: Final = {Cause.ALL_CLEAR, Cause.ANSWER_NEWS}
_MESSAGES: Final = _NEWS | _ENDS | {Cause.LATE}
_UPDATES: Final = {Cause.REFRESH, Cause.UPDATE, Cause.CLEAR}
_GROUPED: Final = _MESSAGES - {Cause.SPEECH, Cause.FALLBACK} | _UPDATES
_ADDRESSED: Final = _RULED | {Cause.SILENT_ALARM, Cause.COMMAND}
# An adopted push meets only the gates that list `_ADOPTED`, so that a push that arrived
# before adoption still arrives.
_ADOPTED: Final = {Cause.ADOPTED}
_ALL: Final = set(Cause) - _ADOPTED
# The push relay counts neither commands nor clears toward its quota.
_COUNTED: Final = _ALL - {Cause.COMMAND, Cause.CLEAR}

_CHOSEN: Final = {Moment.CHOSEN}
_QUEUED: Final = {Moment.QUEUED}
_LAUNCH: Final = {Moment.LAUNCH}
_WAITING: Final = {Moment.CHOSEN, Moment.AGAIN}
_ALWAYS: Final = _WAITING | _LAUNCH

# The gates, in the order in which they are checked. The second column is the highest
# standing that a gate may stop, so a new alarm meets only the rows that say FIRST.
GATES: Final = (
    # Is the recipient reachable, and do the channel and the person allow it?
    Gate(reachability.recipient, FIRST, _ALL | _ADOPTED, _ALWAYS),
    Gate(reachability.holiday_cover, FIRST, _NEWS | {Cause.LATE}, _ALWAYS),
    Gate(reachability.channel_on, FIRST, _ALL, _CHOSEN | _LAUNCH),
    Gate(reachability.medium, FIRST, _NEWS, _ALWAYS),
    Gate(calls.no_follow_up, LATER, _ENDS | _UPDATES, _CHOSEN),
    Gate(preferences.channel_allowed, FIRST, _ADDRESSED, _ALWAYS),
    Gate(preferences.min_priority, ORDINARY, _RULED, _ALWAYS),
    Gate(calls.min_priority, ORDINARY, {Cause.SILENT_ALARM}, _ALWAYS),
    # All-clears and updates skip this gate: a typo in someone's configuration should
    # not cost them the follow-up to a message that they already have.
    Gate(preferences.valid_person, ORDINARY, _NEWS | {Cause.COMMAND}, _CHOSEN),
    # Does anybody want it later, or not at all?
    Gate(preferences.channel_quiet, ORDINARY, _MESSAGES, _ALWAYS),
    Gate(preferences.mute, ORDINARY, _MESSAGES, _ALWAYS),
    Gate(adopted.mute, ORDINARY, _ADOPTED, _ALWAYS),
    # This stops an alarm only if it was the rule that made it critical.
    Gate(preferences.rule_on, FIRST, _RULED | _ADOPTED, _ALWAYS),
    Gate(preferences.rule_throttle, ORDINARY, _RULED | _ADOPTED, _CHOSEN),
    Gate(preferences.arrival, ORDINARY, _RULED, _WAITING),
    Gate(preferences.digest, ORDINARY, _RULED | _ADOPTED, _CHOSEN),
    Gate(noise.summarise_all_clear, ORDINARY, {Cause.ALL_CLEAR}, _CHOSEN),
    Gate(noise.silence, FIRST, _MESSAGES, _ALWAYS),
    Gate(noise.suppression, ORDINARY, _NEWS, _ALWAYS),
    Gate(noise.debounce_return, RETURN, _RULED, _ALWAYS),
    Gate(preferences.pause, ORDINARY, _MESSAGES, _ALWAYS),
    Gate(adopted.snooze, ORDINARY, _ADOPTED, _ALWAYS),
    # This delays an alarm only if it repeats what its group has just rung for.
    Gate(noise.group, FIRST, _GROUPED | _ADOPTED, _WAITING),
    Gate(preferences.channel_throttle, ORDINARY, _MESSAGES | {Cause.COMMAND}, _QUEUED),
    Gate(preferences.rehearsal_cap, LATER, _MESSAGES, _QUEUED),
    # Can it go now, and within the budget?
    Gate(reachability.address, FIRST, _ALL | _ADOPTED, _LAUNCH),
    Gate(reachability.stale_speech, FIRST, _MESSAGES, _LAUNCH),
    Gate(reachability.credentials, FIRST, _ALL, _LAUNCH),
    Gate(budget_gates.runaway, REPEAT, _MESSAGES - {Cause.STEP, Cause.SPEECH}, _LAUNCH),
    Gate(budget_gates.paid_runaway, FIRST, _MESSAGES, {Moment.AGAIN, Moment.LAUNCH}),
    Gate(budget_gates.end_of_reserve, FIRST, _MESSAGES, _LAUNCH),
    Gate(budget_gates.reserve, RETURN, _COUNTED | _ADOPTED, _LAUNCH | {Moment.MENDED}),
    Gate(
        budget_gates.last_message, FIRST, _COUNTED | _ADOPTED, _LAUNCH | {Moment.MENDED}
    ),
    Gate(budget_gates.limit, FIRST, _COUNTED, _LAUNCH | {Moment.MENDED}),
)
_ASKED: Final[Mapping[tuple[Standing, Cause, Moment], list[_Ask]]] = {
    (standing, cause, moment): [
        gate.ask
        for gate in GATES
        if standing <= gate.up_to and cause in gate.causes and moment in gate.moments
    ]
    for standing, cause, moment in product(Standing, Cause, Moment)
}


class Admission(Context):
    """Checks messages against `GATES`: when created, and again before each attempt."""

    def admit(
        self, candidate: Candidate, moment: Moment, now: float
    ) -> Objection | None:
        """Return the first objection that a gate raises, or None if the message may go."""
        standing = self.standing(candidate, now)
        for ask in _ASKED[standing, candidate.gate_cause, moment]:
            try:
                if objection := ask(self, candidate, now):
                    return objection
            except Exception as error:
                if standing is ORDINARY:
                    raise
                # Fail open: a bug in a gate must not stop an alarm.
                self.ledger.decide(Fault(error))
        return None

    def candidate(self, case: Case, delivery: Delivery) -> Candidate:
        """Return a delivery with its person and its channel as they are now."""
        roster, priority = self.home.roster, delivery.priority
        if delivery.cause in _ENDS:
            # Check an all-clear or the news of an answer at the priority of what the
            # party was sent, so that quiet hours do not hold it from someone who was
            # woken.
            priority = max(
                each.priority
                for each in (delivery, *case.messages())
                if each is delivery
                or (each.party == delivery.party and each.state in MADE)
            )
        return Candidate(
            notification=case.notification,
            round=delivery.round,
            cause=delivery.cause,
            priority=priority,
            person=roster.people.get(delivery.person or ""),
            channel=roster.channels.get(delivery.channel or ""),
            destination=delivery.destination,
            rule=delivery.rule,
            delivery=delivery,
            bundle=delivery.bundle,
        )

    def is_unblocked(self, candidate: Candidate, now: float) -> bool:
        """Return whether a blocked message's channel, address and budget are in order."""
        channel, destination = candidate.channel, candidate.destination
        return (
            reaches(channel, candidate.person, destination)
            and not (channel and channel.name in self.ledger.refusals)
            and self.budgets.quota_left(destination, now) > 0
            and self.admit(candidate, Moment.MENDED, now) is None
        )
