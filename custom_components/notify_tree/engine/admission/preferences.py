"""Gates for people's settings: priorities, mutes, quiet hours, digests and throttles."""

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
    """Return whether a message is the question of a check-in ("Are you all right?").

    The question must get through, since helpers are woken if it goes unanswered.
    """
    return candidate.notification.is_check_in and candidate.cause is Cause.RAISE


def channel_allowed(
    context: Context, candidate: Candidate, _now: float
) -> Objection | None:
    """Skip a channel that the person's `via` does not list."""
    person, channel = candidate.person, candidate.channel
    if person and channel and not context.home.roster.allows(person, channel):
        reason = Why.NOT_ALLOWED(person=person.name, channel=channel.name)
        return Objection(reason, Ending.NOT_ALLOWED)
    return None


def min_priority(
    context: Context, candidate: Candidate, _now: float
) -> Objection | None:
    """Skip a message below the channel's `min_priority`, or the person's for it."""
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
    """Send a person with invalid configuration only alarms, and the report of that fault."""
    if not (candidate.person and candidate.person.critical_only):
        return None
    if candidate.notification.type == CONFIGURATION_TYPE:
        return None
    return Objection(Why.INVALID_PERSON(person=candidate.person.name))


def channel_quiet(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Skip a message in a speaker's quiet hours. Holding it would make it stale."""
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
    preferences, notification = (
        context.settings.preferences(candidate.person.key),
        candidate.notification,
    )
    if not (preferences.muted_types or preferences.muted_places):
        return None
    what = preferences.muted_types and matching_glob(
        preferences.muted_types, notification.type
    )
    for node in () if what else preferences.muted_places:
        if node in notification.path:
            what = context.home.tree.name(node)
            break
    if not what:
        return None
    return Objection(Why.MUTED(person=candidate.person.name, what=what), Ending.CHOSEN)


def rule_on(context: Context, candidate: Candidate, _now: float) -> Objection | None:
    """Skip a message whose rule is switched off, unless it was raised as critical."""
    rule = candidate.rule
    if not rule or candidate.notification.raised_priority is Priority.CRITICAL:
        return None
    if context.settings.is_off(rule):
        return Objection(Why.RULE_OFF(rule=rule), Ending.RULE_OFF)
    return None


def rule_throttle(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Skip a message that exceeds its rule's throttle."""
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
    """Hold a message for its rule's next digest. A spoken message is skipped."""
    directive = candidate.directive
    if not (directive and directive.rule and directive.digest):
        return None
    if candidate.cause is Cause.SPEECH:
        return NOT_SPOKEN
    return context.for_digest(
        candidate.party or "", directive.rule, directive.digest, now
    )


def pause(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold a message during the person's snooze or quiet hours."""
    if (person := candidate.person) is None:
        return None
    if candidate.notification.type == ANSWER_FAILED_TYPE or _asks_check_in(candidate):
        return None
    preferences = context.settings.preferences(person.key)
    if preferences.snoozes and (
        until := preferences.snoozed_until(
            candidate.notification, candidate.priority, now
        )
    ):
        return context.hold_objection(
            Hold(HoldKind.SNOOZE, until), now, person=person.name
        )
    hours = preferences.quiet_hours_of(person)
    if hours is None or candidate.priority >= hours.let_through:
        return None
    if until := context.quiet_until(hours, now):
        hold = Hold(HoldKind.QUIET_HOURS, until)
        return context.hold_objection(hold, now, person=person.name)
    return None


def channel_throttle(
    context: Context, candidate: Candidate, now: float
) -> Objection | None:
    """Skip a message that exceeds its channel's throttle, which counts at queueing."""
    channel = candidate.channel
    if not (channel and channel.throttle):
        return None
    throttles, throttle, ahead = context.throttles, channel.throttle, candidate.ahead
    # All-clears have their own count, so that they never use up the allowance for new
    # messages. An all-clear is checked against the sum of both counts.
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
    """Skip a non-admin's rehearsal if the destination has had too many within a day."""
    notification, key = candidate.notification, rehearsal_key(candidate.destination)
    if notification.is_residents_rehearsal and context.throttles.exceeded(
        [key], REHEARSAL_CAP, notification, now
    ):
        reason = Why.REHEARSAL_CAP(limit=str(REHEARSAL_CAP.max_per_day))
        return Objection(reason, Ending.CHOSEN)
    return None


def arrival(context: Context, candidate: Candidate, now: float) -> Objection | None:
    """Hold a `next_home` message until its person is home, or skip it if another is first."""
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
        # Only a recipient in the notification's scope counts as having come home.
        # Someone outside it was named by another rule.
        if (
            other
            and each.state in UNDER_WAY
            and home.is_present(other)
            and not set(other.at).isdisjoint(candidate.notification.path)
        ):
            return Objection(Why.CAME_LATER(name=other.name), Ending.CHOSEN)
    return context.hold_objection(Hold(HoldKind.ARRIVAL), now)
