"""The gates that the household and each person have set."""

from dataclasses import replace
from typing import Final

from ..model.delivery import UNDER_WAY, Cause
from ..model.holds import Ending, Hold, HoldKind, Objection
from ..model.notification import ANSWER_FAILED_TYPE, CONFIGURATION_TYPE, Priority
from ..model.policy import Throttle
from ..model.preferences import matching_glob
from ..model.reasons import Why
from ..state.throttle import all_clear_key, channel_key, rehearsal_key, rule_key
from .candidate import Candidate, Context

REHEARSAL_CAP: Final = Throttle(max_per_day=10)
NOT_SPOKEN: Final = Objection(Why.NOT_SPOKEN(), Ending.CHOSEN)


def _asks_check_in(candidate: Candidate) -> bool:
    """Return whether it is the question that must get through, or helpers are woken."""
    return candidate.notification.is_check_in and candidate.cause is Cause.RAISE


def channel_allowed(
    context: Context, candidate: Candidate, _now: float
) -> Objection | None:
    """Stop what a person's `via` leaves out."""
    person, channel = candidate.person, candidate.channel
    if person and channel and not context.home.roster.allows(person, channel):
        reason = Why.NOT_ALLOWED(person=person.name, channel=channel.name)
        return Objection(reason, Ending.NOT_ALLOWED)
    return None


def min_priority(
    context: Context, candidate: Candidate, _now: float
) -> Objection | None:
    """Stop what is too slight for a channel, or for its person on that channel."""
    if (channel := candidate.channel) is None:
        return None
    least = channel.min_priority
    if candidate.priority < least and not _asks_check_in(candidate):
        why = Why.CHANNEL_MIN_PRIORITY
        return Objection(why(channel=channel.name, priority=least.phrase))
    if (person := candidate.person) is None:
        return None
    least = context.settings.preferences(person.key).min_priority_of(
        person, channel.name
    )
    if candidate.priority < least:
        why = Why.PERSON_MIN_PRIORITY
        return Objection(
            why(person=person.name, priority=least.phrase, channel=channel.name)
        )
    return None


def valid_person(
    _context: Context, candidate: Candidate, _now: float
) -> Objection | None:
    """Stop what is for someone whose wishes could not be read."""
    if not (candidate.person and candidate.person.critical_only):
        return None
    if candidate.notification.type == CONFIGURATION_TYPE:
        return None
    return Objection(Why.INVALID_PERSON(person=candidate.person.name))


def channel_quiet(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Stop what a speaker's quiet hours cover, which would be stale at their end."""
    if not (candidate.channel and (hours := candidate.channel.quiet_hours)):
        return None
    if candidate.priority < hours.let_through and context.quiet_until(hours, now):
        return Objection(
            Why.CHANNEL_QUIET(channel=candidate.channel.name), Ending.CHOSEN
        )
    return None


def mute(context: Context, candidate: Candidate, _now: float) -> Objection | None:
    """Stop the types and places that a person has muted."""
    if candidate.person is None:
        return None
    own, notification = (
        context.settings.preferences(candidate.person.key),
        candidate.notification,
    )
    if not (own.muted_types or own.muted_places):
        return None
    what = own.muted_types and matching_glob(own.muted_types, notification.type)
    for node in () if what else own.muted_places:
        if node in notification.path:
            what = context.home.tree.name(node)
            break
    if not what:
        return None
    return Objection(Why.MUTED(person=candidate.person.name, what=what), Ending.CHOSEN)


def rule_on(context: Context, candidate: Candidate, _now: float) -> Objection | None:
    """Stop what a rule that is off has claimed."""
    rule = candidate.rule
    if not rule or candidate.notification.raised_priority is Priority.CRITICAL:
        return None
    if context.settings.is_off(rule):
        return Objection(Why.RULE_OFF(rule=rule), Ending.RULE_OFF)
    return None


def rule_throttle(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Stop what is over its rule's throttle."""
    directive, notification = candidate.directive, candidate.notification
    if not (directive and directive.throttle):
        return None
    key = rule_key(directive.rule, candidate.party, notification.type)
    if limit := context.throttles.exceeded(
        [key], directive.throttle, notification, now
    ):
        reason = Why.RULE_THROTTLE(rule=directive.rule or "", **limit)
        return Objection(reason, Ending.CHOSEN, key)
    return None


def digest(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold what a rule keeps for its digest, with the items that wait already."""
    directive = candidate.directive
    if not (directive and directive.rule and directive.digest):
        return None
    if candidate.cause is Cause.SPEECH:
        return NOT_SPOKEN
    return context.for_digest(
        candidate.party or "", directive.rule, directive.digest, now
    )


def pause(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold what a person's snoozes or quiet hours cover."""
    if (person := candidate.person) is None:
        return None
    if candidate.notification.type == ANSWER_FAILED_TYPE or _asks_check_in(candidate):
        return None
    own = context.settings.preferences(person.key)
    if own.snoozes and (
        until := own.snoozed_until(candidate.notification, candidate.priority, now)
    ):
        return context.holding(Hold(HoldKind.SNOOZE, until), now, person=person.name)
    hours = own.quiet_hours_of(person)
    if hours is None or candidate.priority >= hours.let_through:
        return None
    if until := context.quiet_until(hours, now):
        hold = Hold(HoldKind.QUIET_HOURS, until)
        return context.holding(hold, now, person=person.name)
    return None


def channel_throttle(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Stop what is over its channel's cap, which counts messages as they are queued."""
    channel = candidate.channel
    if not (channel and channel.throttle):
        return None
    throttles, throttle, ahead = context.throttles, channel.throttle, candidate.ahead
    # An all-clear is throttled by alarms and all-clears together. An alarm is throttled
    # only by alarms.
    keys = [channel_key(channel.name)]
    if candidate.cause in (Cause.ALL_CLEAR, Cause.ANSWER_NEWS):
        keys.append(all_clear_key(channel.name))
        throttle = replace(throttle, cooldown=None)
    if limit := throttles.exceeded(
        keys,
        throttle,
        candidate.notification,
        now,
        ahead,
        has_source=not candidate.bundle,
    ):
        reason = Why.CHANNEL_THROTTLE(channel=channel.name, **limit)
        key = channel_key(channel.name, candidate.destination)
        return Objection(reason, Ending.CHOSEN, key)
    return None


def rehearsal_cap(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Stop a resident's rehearsal to a destination that has had too many."""
    notification, key = candidate.notification, rehearsal_key(candidate.destination)
    if notification.is_residents_rehearsal and context.throttles.exceeded(
        [key], REHEARSAL_CAP, notification, now
    ):
        reason = Why.REHEARSAL_CAP(limit=str(REHEARSAL_CAP.max_per_day))
        return Objection(reason, Ending.CHOSEN)
    return None


def arrival(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold what is for the next to come home, and drop it for whoever comes later."""
    if not (
        candidate.person
        and (candidate.on_arrival or candidate.held_by is HoldKind.ARRIVAL)
    ):
        return None
    home = context.home
    if home.is_present(candidate.person):
        return None
    case = (
        context.ledger.cases.get(candidate.notification.uid)
        if candidate.delivery
        else None
    )
    for each in case.deliveries if case else ():
        other = home.roster.people.get(each.person or "")
        # Someone whom only another rule names is not who it waits for.
        if (
            other
            and each.state in UNDER_WAY
            and home.is_present(other)
            and not set(other.at).isdisjoint(candidate.notification.path)
        ):
            return Objection(Why.CAME_LATER(name=other.name), Ending.CHOSEN)
    return context.holding(Hold(HoldKind.ARRIVAL), now)
