"""The one way in which a message is admitted, and which cause meets which gate."""

from collections.abc import Callable, Mapping
from itertools import product
from typing import Final

from ..home.roster import reaches
from ..model.case import Case
from ..model.delivery import MADE, Cause, Delivery
from ..model.holds import Objection
from . import calls, calm, rehearsals, ways, wishes
from .candidate import Candidate, Circumstances, Moment

type _Gate = Callable[[Circumstances, Candidate, float], Objection | None]

_RULED: Final = {Cause.RAISE, Cause.STEP, Cause.SPEECH}
_ALARMS: Final = _RULED | {Cause.SILENT_ALARM, Cause.FALLBACK}
_MESSAGES: Final = _ALARMS | {Cause.SUMMARY, Cause.ALL_CLEAR}
_FOLLOW_UPS: Final = {Cause.ALL_CLEAR, Cause.UPDATE, Cause.CLEAR}
_ALL: Final = set(Cause)

_FIRST: Final = {Moment.CHOSEN}
_WAITING: Final = {Moment.CHOSEN, Moment.AGAIN}
_ALWAYS: Final = _WAITING | {Moment.LAUNCH}
_LAST: Final = {Moment.LAUNCH, Moment.FIRST_LAUNCH}

# In the order in which they are asked: each gate, whom it stops, and when.
GATES: Final[tuple[tuple[_Gate, set[Cause], set[Moment]], ...]] = (
    (ways.recipient, _ALL, _ALWAYS),
    (ways.channel_on, _ALL, _FIRST | {Moment.LAUNCH}),
    (ways.medium, _ALARMS, _ALWAYS),
    (calls.no_follow_up, _FOLLOW_UPS, _FIRST),
    (wishes.channel_allowed, _RULED | {Cause.SILENT_ALARM, Cause.COMMAND}, _ALWAYS),
    (wishes.min_priority, _RULED, _ALWAYS),
    (calls.min_priority, {Cause.SILENT_ALARM}, _ALWAYS),
    # A typo in someone's entry is no reason to drop what they were promised.
    (wishes.valid_person, _ALARMS | {Cause.COMMAND}, _FIRST),
    (wishes.channel_quiet, _MESSAGES, _ALWAYS),
    (wishes.mute, _MESSAGES, _ALWAYS),
    (wishes.rule_on, _RULED, _ALWAYS),
    (wishes.rule_throttle, _RULED, _FIRST),
    (wishes.arrival, _RULED, _WAITING),
    (wishes.digest, _RULED, _FIRST),
    (calm.same_way, {Cause.ALL_CLEAR}, _FIRST),
    (calm.silence, _MESSAGES, _ALWAYS),
    (calm.suppression, _ALARMS, _ALWAYS),
    (calm.respite, _RULED, _WAITING),
    (wishes.pause, _MESSAGES, _ALWAYS),
    (calm.group, _FOLLOW_UPS | {Cause.RAISE, Cause.STEP, Cause.SILENT_ALARM}, _WAITING),
    (wishes.channel_throttle, _MESSAGES | {Cause.COMMAND}, {Moment.QUEUED}),
    (rehearsals.cap, _MESSAGES, {Moment.QUEUED}),
    (ways.address, _ALL, {Moment.LAUNCH}),
    (ways.fresh, _MESSAGES, _LAST),
    (ways.credentials, _ALL, _LAST),
    (calls.cap, _MESSAGES, _LAST),
    (
        calm.share,
        {Cause.RAISE, Cause.SILENT_ALARM, Cause.FALLBACK, Cause.ALL_CLEAR},
        _LAST,
    ),
    # The relay counts neither commands nor clears.
    (calm.reserve, _ALL - {Cause.COMMAND, Cause.CLEAR}, _LAST),
)
# Most messages meet few gates that could be shut, and are spared the rest.
# These are open to a message that no rule, alert, group, medium or rehearsal bears on.
_OPEN_TO_PLAIN: Final = {
    ways.medium,
    wishes.rule_on,
    wishes.rule_throttle,
    wishes.digest,
    calm.suppression,
    calm.respite,
    calm.group,
    rehearsals.cap,
}
# These are open on a way whose person and channel have no restriction of their own.
_OPEN_TO_UNRESTRICTED: Final = {
    ways.recipient,
    ways.channel_on,
    ways.address,
    ways.fresh,
    wishes.channel_allowed,
    wishes.min_priority,
    wishes.valid_person,
    wishes.channel_quiet,
    wishes.mute,
    wishes.pause,
    wishes.channel_throttle,
    calls.no_follow_up,
    calls.min_priority,
    calls.cap,
}
_GATES_OF: Final[Mapping[tuple[Cause, Moment, bool, bool], list[_Gate]]] = {
    (cause, moment, is_plain, is_unrestricted): [
        gate
        for gate, causes, moments in GATES
        if cause in causes
        and moment in moments
        and not (is_plain and gate in _OPEN_TO_PLAIN)
        and not (is_unrestricted and gate in _OPEN_TO_UNRESTRICTED)
    ]
    for cause, moment in product(Cause, Moment)
    for is_plain, is_unrestricted in product((False, True), repeat=2)
}


class Admission(Circumstances):
    """Every send passes `admit`, and passes it again just before its attempt."""

    def admit(self, it: Candidate, moment: Moment, now: float) -> Objection | None:
        """Return the objection of the first gate that is shut, if any is."""
        about, person, channel = it.notification, it.person, it.channel
        is_plain = not (
            it.rule or about.conduct or about.group or about.medium or about.rehearsal
        )
        is_unrestricted = (
            person is not None
            and channel is not None
            and person.key not in self.settings.own_preferences
            and (person.key, channel.name, it.destination)
            in self.home.roster.unrestricted
        )
        for gate in _GATES_OF[it.cause, moment, is_plain, is_unrestricted]:
            if objection := gate(self, it, now):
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

    def has_way(self, it: Candidate, now: float) -> bool:
        """Return whether a message's channel and address are known to be in order."""
        if now < self.quotas.spent_until(it.destination):
            return False
        is_refused = it.channel and it.channel.name in self.ledger.refusals
        return not is_refused and reaches(it.channel, it.person, it.destination)
