"""The gates that a message must pass, and the table of which message meets which."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from enum import Enum, auto
from typing import Final

from .home.questions import Home
from .home.roster import reaches
from .model.case import Case
from .model.delivery import MADE, Cause, Delivery, destination_of, party_of
from .model.holds import Ending, Hold, HoldKind, Objection
from .model.notification import (
    CONFIGURATION_TYPE,
    HOUR,
    MINUTE,
    Kind,
    Medium,
    Notification,
    Priority,
)
from .model.plan import Directive
from .model.policy import ChannelPolicy, Digest, Person, Reach
from .model.preferences import matching_glob
from .model.reasons import Why
from .model.schedule import next_digest, quiet_until, spoken_time
from .state.ledger import Ledger
from .state.settings import Settings
from .state.throttle import Throttles, channel_key, rule_key

# So many of a phone's daily pushes are kept for high and critical.
QUOTA_RESERVE: Final = 50
QUOTAS: Final = "quotas"
# After so many refused logins a channel pauses, lest its provider lock the account.
MOST_REFUSALS: Final = 3
# A paused channel lets a message try again after so long.
PAUSE: Final = HOUR
CRITICAL_PAUSE: Final = MINUTE

NOT_SPOKEN: Final = Objection(Why.NOT_SPOKEN(), Ending.CHOSEN)

_HOLD_REASONS: Final = {
    HoldKind.DIGEST: Why.DIGEST,
    HoldKind.QUIET_HOURS: Why.QUIET_HOURS,
    HoldKind.SNOOZE: Why.SNOOZED,
}


class Moment(Enum):
    """When a message asks to be admitted."""

    # A round or a follow-up has just picked it.
    CHOSEN = auto()
    # It joins the queue, at once or after a hold.
    QUEUED = auto()
    # It has waited: a hold ends, a site takes over, or the settings have changed.
    AGAIN = auto()
    # An attempt is about to start.
    LAUNCH = auto()


@dataclass(slots=True, kw_only=True)
class Candidate:
    """A message as the gates see it."""

    notification: Notification
    cause: Cause
    priority: Priority
    person: Person | None = None
    channel: ChannelPolicy | None = None
    destination: str | None = None
    rule: str | None = None
    # The first is known while its round is being routed, and the second afterwards.
    directive: Directive | None = None
    delivery: Delivery | None = None
    # How many of its round go before it on its channel.
    ahead: int = 0

    @property
    def party(self) -> str | None:
        """Return whom it addresses; nobody, if it stands for an unknown name."""
        if self.person:
            return self.person.key
        return party_of(None, self.channel.name) if self.channel else None


@dataclass
class Admission:
    """Asks the gates, and changes nothing."""

    home: Home
    ledger: Ledger
    settings: Settings
    throttles: Throttles

    def admit(self, it: Candidate, moment: Moment, now: float) -> Objection | None:
        """Return the objection of the first gate that is shut, if any is."""
        for gate in _GATES_OF[it.cause, moment]:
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
            cause=delivery.cause,
            priority=priority,
            person=roster.people.get(delivery.person or ""),
            channel=roster.channels.get(delivery.channel or ""),
            destination=delivery.destination,
            rule=delivery.rule,
            delivery=delivery,
        )

    def has_way(self, it: Candidate) -> bool:
        """Return whether a message's channel and address are known to be in order."""
        is_refused = it.channel and it.channel.name in self.ledger.refusals
        return not is_refused and reaches(it.channel, it.person, it.destination)

    def digest_turn(self, digest: Digest, oldest: float, now: float) -> float:
        """Return when a digest is next looked at, given its oldest item."""
        zone = self.home.time_zone
        # `max_wait` ends the wait for more items, and never comes before a first turn.
        latest = max(oldest + digest.max_wait, next_digest(digest, oldest, zone))
        return min(next_digest(digest, now, zone), latest)

    def holding(self, hold: Hold, now: float, **details: str) -> Objection:
        """Return a hold with its reason."""
        details["until"] = spoken_time(hold.until, now, self.home.time_zone)
        if hold.batch:
            details["rule"] = hold.batch
        return Objection(_HOLD_REASONS[hold.kind](**details), hold)

    def recipient(self, it: Candidate, _now: float) -> Objection | None:
        """Stop what waited for someone who has been removed."""
        if it.person is None and it.delivery and (key := it.delivery.person):
            return Objection(Why.REMOVED(name=key))
        return None

    def address(self, it: Candidate, _now: float) -> Objection | None:
        """Block what has lost its channel or its address, with nothing in their place."""
        if not it.delivery or reaches(it.channel, it.person, it.destination):
            return None
        if it.channel and it.person:
            reason = Why.NO_ADDRESS(person=it.person.name, form=it.channel.reach)
        else:
            reason = Why.UNKNOWN_CHANNEL(channel=it.delivery.channel or "")
        return Objection(reason, Ending.BLOCKED)

    def credentials(self, it: Candidate, now: float) -> Objection | None:
        """Block what a channel would send while it is paused."""
        refusals = self.ledger.refusals.get(it.channel.name if it.channel else "")
        if refusals is None or refusals.times < MOST_REFUSALS:
            return None
        if 0 <= now - refusals.at < (CRITICAL_PAUSE if _is_critical(it) else PAUSE):
            return Objection(Why.REFUSED(cause=refusals.cause), Ending.LOCKED_OUT)
        return None

    def channel_on(self, it: Candidate, _now: float) -> Objection | None:
        """Stop what a channel with `enabled: false` would send."""
        if it.channel and not it.channel.enabled:
            return Objection(Why.CHANNEL_OFF(channel=it.channel.name))
        return None

    def medium(self, it: Candidate, _now: float) -> Objection | None:
        """Stop a silent update or a spoken copy where it would be something else."""
        if (medium := it.notification.medium) is None:
            return None
        if medium is Medium.UPDATE:
            is_able = it.channel is not None and it.channel.updatable
        else:
            apps = it.person.speaking_apps if it.person else ()
            is_able = it.destination in [destination_of(Reach.APP, app) for app in apps]
        return (
            None if is_able else Objection(Why.WRONG_MEDIUM(form=medium), Ending.CHOSEN)
        )

    def channel_allowed(self, it: Candidate, _now: float) -> Objection | None:
        """Stop what a person's `via` leaves out."""
        person, channel = it.person, it.channel
        if person and channel and not self.home.roster.allows(person, channel):
            return Objection(Why.NOT_ALLOWED(person=person.name, channel=channel.name))
        return None

    def min_priority(self, it: Candidate, _now: float) -> Objection | None:
        """Stop what is too slight for a channel, or for its person on that channel."""
        if (channel := it.channel) is None:
            return None
        if it.priority < (least := channel.min_priority):
            why = Why.CHANNEL_MIN_PRIORITY
            return Objection(why(channel=channel.name, priority=least.word))
        if (person := it.person) is None:
            return None
        least = self.settings.preferences(person.key).min_priority_of(
            person, channel.name
        )
        if it.priority < least:
            why = Why.PERSON_MIN_PRIORITY
            return Objection(
                why(person=person.name, priority=least.word, channel=channel.name)
            )
        return None

    def valid_person(self, it: Candidate, _now: float) -> Objection | None:
        """Stop all but criticals for someone whose wishes could not be read."""
        if not (it.person and it.person.critical_only) or _is_critical(it):
            return None
        if it.notification.type == CONFIGURATION_TYPE:
            return None
        return Objection(Why.INVALID_PERSON(person=it.person.name))

    def mute(self, it: Candidate, _now: float) -> Objection | None:
        """Stop the types and places that a person has muted."""
        if it.person is None or _is_critical(it) or _is_summary(it):
            return None
        own, notification = self.settings.preferences(it.person.key), it.notification
        what = own.muted_types and matching_glob(own.muted_types, notification.type)
        for node in () if what else own.muted_places:
            if node in notification.path:
                what = self.home.tree.name(node)
                break
        if not what:
            return None
        return Objection(Why.MUTED(person=it.person.name, what=what), Ending.CHOSEN)

    def rule_on(self, it: Candidate, _now: float) -> Objection | None:
        """Stop what a rule that is off has claimed."""
        rule = it.rule
        if not rule or it.notification.raised_priority is Priority.CRITICAL:
            return None
        if self.settings.is_off(rule):
            return Objection(Why.RULE_OFF(rule=rule), Ending.RULE_OFF)
        return None

    def rule_throttle(self, it: Candidate, now: float) -> Objection | None:
        """Stop what is over its rule's throttle."""
        directive, notification = it.directive, it.notification
        if not (directive and directive.throttle) or _is_critical(it):
            return None
        key = rule_key(directive.rule, it.party, notification.type)
        if limit := self.throttles.exceeded(key, directive.throttle, notification, now):
            reason = Why.RULE_THROTTLE(rule=directive.rule or "", **limit)
            return Objection(reason, Ending.CHOSEN, key)
        return None

    def digest(self, it: Candidate, now: float) -> Objection | None:
        """Hold what a rule keeps for its digest, with the items that wait already."""
        directive = it.directive
        if not (directive and directive.rule and directive.digest) or _is_critical(it):
            return None
        if it.cause is Cause.SPEECH:
            return NOT_SPOKEN
        due = self.ledger.holds.due(it.party or "", directive.rule)
        due = due or self.digest_turn(directive.digest, now, now)
        return self.holding(Hold(HoldKind.DIGEST, due, directive.rule), now)

    def pause(self, it: Candidate, now: float) -> Objection | None:
        """Hold what a person's snoozes or quiet hours cover."""
        if (person := it.person) is None or _is_critical(it) or _is_summary(it):
            return None
        own = self.settings.preferences(person.key)
        if until := own.snoozed_until(it.notification, now):
            return self.holding(Hold(HoldKind.SNOOZE, until), now, person=person.name)
        hours = own.quiet_hours_of(person)
        if hours and (until := quiet_until(hours, now, self.home.time_zone)):
            hold = Hold(HoldKind.QUIET_HOURS, until)
            return self.holding(hold, now, person=person.name)
        return None

    def channel_throttle(self, it: Candidate, now: float) -> Objection | None:
        """Stop what is over its channel's cap, which counts messages as they are queued."""
        channel = it.channel
        if not (channel and channel.throttle) or _is_critical(it):
            return None
        if limit := self.throttles.exceeded(
            channel_key(channel.name), channel.throttle, it.notification, now, it.ahead
        ):
            reason = Why.CHANNEL_THROTTLE(channel=channel.name, **limit)
            key = channel_key(channel.name, it.destination)
            return Objection(reason, Ending.CHOSEN, key)
        return None

    def quota(self, it: Candidate, now: float) -> Objection | None:
        """Keep the end of a phone's daily pushes for high and critical alarms."""
        low = self.ledger.memory.shelf(QUOTAS).get(it.destination or "")
        if low is None or now >= low[1]:
            return None
        if it.priority < Priority.HIGH or it.cause in (Cause.UPDATE, Cause.ALL_CLEAR):
            return Objection(Why.QUOTA(left=str(QUOTA_RESERVE)))
        return None


def _is_critical(it: Candidate) -> bool:
    return it.priority is Priority.CRITICAL


def _is_summary(it: Candidate) -> bool:
    # A person's wishes are asked of each item, and not of the summary around them.
    return it.notification.kind is Kind.SUMMARY


type _Gate = Callable[[Admission, Candidate, float], Objection | None]

_RULED: Final = {Cause.RAISE, Cause.STEP, Cause.SPEECH}
_ALARMS: Final = _RULED | {Cause.SILENT_ALARM, Cause.FALLBACK}
_MESSAGES: Final = _ALARMS | {Cause.SUMMARY, Cause.ALL_CLEAR}
_ONCE: Final = {Moment.CHOSEN}
_ALWAYS: Final = {Moment.CHOSEN, Moment.AGAIN, Moment.LAUNCH}
_LAST: Final = {Moment.LAUNCH}

# In the order in which they are asked: each gate, whom it stops, and when.
GATES: Final[tuple[tuple[_Gate, set[Cause], set[Moment]], ...]] = (
    (Admission.recipient, set(Cause), _ALWAYS),
    (Admission.channel_on, set(Cause), {Moment.CHOSEN, Moment.LAUNCH}),
    (Admission.medium, _ALARMS, _ALWAYS),
    (Admission.channel_allowed, _RULED | {Cause.SILENT_ALARM, Cause.COMMAND}, _ALWAYS),
    (Admission.min_priority, _RULED, _ALWAYS),
    # A typo in someone's entry is no reason to drop what they were promised.
    (Admission.valid_person, _ALARMS | {Cause.COMMAND}, _ONCE),
    (Admission.mute, _MESSAGES, _ALWAYS),
    (Admission.rule_on, _RULED, _ALWAYS),
    (Admission.rule_throttle, _RULED, _ONCE),
    (Admission.digest, _RULED, _ONCE),
    (Admission.pause, _MESSAGES, _ALWAYS),
    (Admission.channel_throttle, _MESSAGES | {Cause.COMMAND}, {Moment.QUEUED}),
    (Admission.address, set(Cause), _LAST),
    (Admission.credentials, set(Cause), _LAST),
    # The relay counts neither commands nor clears.
    (Admission.quota, _MESSAGES | {Cause.UPDATE}, _LAST),
)
_GATES_OF: Final[Mapping[tuple[Cause, Moment], list[_Gate]]] = {
    (cause, moment): [
        gate for gate, causes, moments in GATES if cause in causes and moment in moments
    ]
    for cause in Cause
    for moment in Moment
}
