"""The one way in which a message is admitted, and which cause meets which gate."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Final

from ..home.roster import reaches
from ..model.case import Case
from ..model.delivery import MADE, Cause, Delivery
from ..model.holds import Objection
from . import calls, noise, preferences, reachability, rehearsals
from .candidate import Candidate, Context, Moment

type _Gate = Callable[[Context, Candidate, float], Objection | None]

_RULED: Final = {Cause.RAISE, Cause.STEP, Cause.SPEECH}
_ALARMS: Final = _RULED | {Cause.SILENT_ALARM, Cause.FALLBACK}
_MESSAGES: Final = _ALARMS | {Cause.SUMMARY, Cause.ALL_CLEAR}
_FOLLOW_UPS: Final = {Cause.ALL_CLEAR, Cause.UPDATE, Cause.CLEAR}
_ALL: Final = set(Cause)

_FIRST: Final = {Moment.CHOSEN}
_WAITING: Final = {Moment.CHOSEN, Moment.AGAIN}
_ALWAYS: Final = _WAITING | {Moment.LAUNCH}
_LAST: Final = {Moment.LAUNCH}

# In the order in which they are asked: each gate, whom it stops, and when.
GATES: Final[tuple[tuple[_Gate, set[Cause], set[Moment]], ...]] = (
    (reachability.recipient, _ALL, _ALWAYS),
    (reachability.channel_on, _ALL, _FIRST | {Moment.LAUNCH}),
    (reachability.medium, _ALARMS, _ALWAYS),
    (calls.no_follow_up, _FOLLOW_UPS, _FIRST),
    (
        preferences.channel_allowed,
        _RULED | {Cause.SILENT_ALARM, Cause.COMMAND},
        _ALWAYS,
    ),
    (preferences.min_priority, _RULED, _ALWAYS),
    (calls.min_priority, {Cause.SILENT_ALARM}, _ALWAYS),
    # A typo in someone's entry is no reason to drop what they were promised.
    (preferences.valid_person, _ALARMS | {Cause.COMMAND}, _FIRST),
    (preferences.channel_quiet, _MESSAGES, _ALWAYS),
    (preferences.mute, _MESSAGES, _ALWAYS),
    (preferences.rule_on, _RULED, _ALWAYS),
    (preferences.rule_throttle, _RULED, _FIRST),
    (preferences.arrival, _RULED, _WAITING),
    (preferences.digest, _RULED, _FIRST),
    (noise.same_way, {Cause.ALL_CLEAR}, _FIRST),
    (noise.silence, _MESSAGES, _ALWAYS),
    (noise.suppression, _ALARMS, _ALWAYS),
    (noise.respite, _RULED, _WAITING),
    (preferences.pause, _MESSAGES, _ALWAYS),
    (
        noise.group,
        _FOLLOW_UPS | {Cause.RAISE, Cause.STEP, Cause.SILENT_ALARM},
        _WAITING,
    ),
    (preferences.channel_throttle, _MESSAGES | {Cause.COMMAND}, {Moment.QUEUED}),
    (rehearsals.cap, _MESSAGES, {Moment.QUEUED}),
    (reachability.address, _ALL, {Moment.LAUNCH}),
    (reachability.fresh, _MESSAGES, _LAST),
    (reachability.credentials, _ALL, _LAST),
    (calls.cap, _MESSAGES, _LAST),
    (
        noise.share,
        {Cause.RAISE, Cause.SILENT_ALARM, Cause.FALLBACK, Cause.ALL_CLEAR},
        _LAST,
    ),
    # The relay counts neither commands nor clears.
    (noise.reserve, _ALL - {Cause.COMMAND, Cause.CLEAR}, _LAST),
)
_GATES_OF: Final[Mapping[tuple[Cause, Moment], list[_Gate]]] = {
    (cause, moment): [g for g, causes, at in GATES if cause in causes and moment in at]
    for cause, moment in product(Cause, Moment)
}


class Admission(Context):
    """Every send passes `admit`, and passes it again just before its attempt."""

    def admit(
        self, candidate: Candidate, moment: Moment, now: float
    ) -> Objection | None:
        """Return the objection of the first gate that is shut, if any is."""
        for gate in _GATES_OF[candidate.cause, moment]:
            if objection := gate(self, candidate, now):
                return objection
        return None

    def candidate(self, case: Case, delivery: Delivery) -> Candidate:
        """Return a delivery with its person and its channel as they are now."""
        roster, priority = self.home.roster, delivery.priority
        if delivery.cause is Cause.ALL_CLEAR:
            # Whoever was woken is told at once that it is over.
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
        )

    def has_way(self, candidate: Candidate, now: float) -> bool:
        """Return whether a message's channel and address are known to be in order."""
        if now < self.quotas.spent_until(candidate.destination):
            return False
        is_refused = (
            candidate.channel and candidate.channel.name in self.ledger.refusals
        )
        return not is_refused and reaches(
            candidate.channel, candidate.person, candidate.destination
        )
