"""The gates that the household and each person have set."""

from dataclasses import replace
from typing import Final

from ..model.delivery import UNDER_WAY, Cause
from ..model.holds import Ending, Hold, HoldKind, Objection
from ..model.notification import ANSWER_FAILED_TYPE, CONFIGURATION_TYPE, Priority
from ..model.preferences import matching_glob
from ..model.reasons import Why
from ..model.schedule import quiet_until
from ..state.throttle import all_clear_key, channel_key, rule_key
from .candidate import Candidate, Circumstances

NOT_SPOKEN: Final = Objection(Why.NOT_SPOKEN(), Ending.CHOSEN)


def channel_allowed(
    known: Circumstances, it: Candidate, _now: float
) -> Objection | None:
    """Stop what a person's `via` leaves out."""
    person, channel = it.person, it.channel
    if person and channel and not known.home.roster.allows(person, channel):
        reason = Why.NOT_ALLOWED(person=person.name, channel=channel.name)
        return Objection(reason, Ending.NOT_ALLOWED)
    return None


def min_priority(known: Circumstances, it: Candidate, _now: float) -> Objection | None:
    """Stop what is too slight for a channel, or for its person on that channel."""
    if (channel := it.channel) is None:
        return None
    if it.priority < (least := channel.min_priority):
        why = Why.CHANNEL_MIN_PRIORITY
        return Objection(why(channel=channel.name, priority=least.phrase))
    if (person := it.person) is None:
        return None
    least = known.settings.preferences(person.key).min_priority_of(person, channel.name)
    if it.priority < least:
        why = Why.PERSON_MIN_PRIORITY
        return Objection(
            why(person=person.name, priority=least.phrase, channel=channel.name)
        )
    return None


def valid_person(_known: Circumstances, it: Candidate, _now: float) -> Objection | None:
    """Stop all but criticals for someone whose wishes could not be read."""
    if not (it.person and it.person.critical_only) or it.is_critical:
        return None
    if it.notification.type == CONFIGURATION_TYPE:
        return None
    return Objection(Why.INVALID_PERSON(person=it.person.name))


def channel_quiet(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Stop what a speaker's quiet hours cover, which would be stale at their end."""
    if not (it.channel and (hours := it.channel.quiet_hours)) or it.is_critical:
        return None
    if quiet_until(hours, now, known.home.time_zone):
        return Objection(Why.CHANNEL_QUIET(channel=it.channel.name), Ending.CHOSEN)
    return None


def mute(known: Circumstances, it: Candidate, _now: float) -> Objection | None:
    """Stop the types and places that a person has muted."""
    if it.person is None:
        return None
    own, notification = known.settings.preferences(it.person.key), it.notification
    if not (own.muted_types or own.muted_places) or it.is_critical or it.is_summary:
        return None
    what = own.muted_types and matching_glob(own.muted_types, notification.type)
    for node in () if what else own.muted_places:
        if node in notification.path:
            what = known.home.tree.name(node)
            break
    if not what:
        return None
    return Objection(Why.MUTED(person=it.person.name, what=what), Ending.CHOSEN)


def rule_on(known: Circumstances, it: Candidate, _now: float) -> Objection | None:
    """Stop what a rule that is off has claimed."""
    rule = it.rule
    if not rule or it.notification.raised_priority is Priority.CRITICAL:
        return None
    if known.settings.is_off(rule):
        return Objection(Why.RULE_OFF(rule=rule), Ending.RULE_OFF)
    return None


def rule_throttle(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Stop what is over its rule's throttle."""
    directive, notification = it.directive, it.notification
    if not (directive and directive.throttle) or it.is_critical:
        return None
    key = rule_key(directive.rule, it.party, notification.type)
    if limit := known.throttles.exceeded([key], directive.throttle, notification, now):
        reason = Why.RULE_THROTTLE(rule=directive.rule or "", **limit)
        return Objection(reason, Ending.CHOSEN, key)
    return None


def digest(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Hold what a rule keeps for its digest, with the items that wait already."""
    directive = it.directive
    if not (directive and directive.rule and directive.digest) or it.is_critical:
        return None
    if it.cause is Cause.SPEECH:
        return NOT_SPOKEN
    return known.for_digest(it.party or "", directive.rule, directive.digest, now)


def pause(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Hold what a person's snoozes or quiet hours cover."""
    if (person := it.person) is None or it.is_critical or it.is_summary:
        return None
    if it.notification.type == ANSWER_FAILED_TYPE:
        return None
    own = known.settings.preferences(person.key)
    if own.snoozes and (until := own.snoozed_until(it.notification, it.priority, now)):
        return known.holding(Hold(HoldKind.SNOOZE, until), now, person=person.name)
    hours = own.quiet_hours_of(person)
    if hours and (until := quiet_until(hours, now, known.home.time_zone)):
        hold = Hold(HoldKind.QUIET_HOURS, until)
        return known.holding(hold, now, person=person.name)
    return None


def channel_throttle(
    known: Circumstances, it: Candidate, now: float
) -> Objection | None:
    """Stop what is over its channel's cap, which counts messages as they are queued."""
    channel = it.channel
    if not (channel and channel.throttle) or it.is_critical:
        return None
    throttles, throttle, ahead = known.throttles, channel.throttle, it.ahead
    # An all-clear is throttled by alarms and all-clears together. An alarm is throttled
    # only by alarms.
    keys = [channel_key(channel.name)]
    if it.cause is Cause.ALL_CLEAR:
        keys.append(all_clear_key(channel.name))
        throttle = replace(throttle, cooldown=None)
    if limit := throttles.exceeded(keys, throttle, it.notification, now, ahead):
        reason = Why.CHANNEL_THROTTLE(channel=channel.name, **limit)
        key = channel_key(channel.name, it.destination)
        return Objection(reason, Ending.CHOSEN, key)
    return None


def arrival(known: Circumstances, it: Candidate, now: float) -> Objection | None:
    """Hold what is for the next to come home, and drop it for whoever comes later."""
    if not (it.person and (it.on_arrival or it.held_by is HoldKind.ARRIVAL)):
        return None
    home = known.home
    if home.is_present(it.person):
        return None
    case = known.ledger.cases.get(it.notification.uid) if it.delivery else None
    for each in case.deliveries if case else ():
        other = home.roster.people.get(each.person or "")
        if other and each.state in UNDER_WAY and home.is_present(other):
            return Objection(Why.CAME_LATER(name=other.name), Ending.CHOSEN)
    return known.holding(Hold(HoldKind.ARRIVAL), now)
