"""Which rules a notification matches, and what they ask for."""

from dataclasses import dataclass, replace
from typing import Final, NamedTuple

from ..home.interfaces import Evaluator, Home
from ..model.delivery import Cause
from ..model.notification import (
    UNRULED_TYPES,
    Actor,
    ActorKind,
    Content,
    Kind,
    Medium,
    Notification,
    Priority,
    Request,
)
from ..model.plan import Directive, Escalation
from ..model.policy import (
    ADMINS,
    IN_SCOPE,
    NOBODY_LEFT,
    Audience,
    FixedAudience,
    Reach,
    Rule,
)
from ..model.preferences import matching_glob, names_type
from ..model.reasons import Why
from ..state.runtime_settings import RuntimeSettings
from .who_hears import audience_for, needs_cover

_NO_RULE: Final = Rule(name="")
_IN_SCOPE: Final = Why.IN_SCOPE()
_NAMED: Final = Why.NAMED()


class Ruling(NamedTuple):
    """The result of the rules: a notification's first round, and the escalations to run."""

    notification: Notification
    directives: list[Directive]
    escalations: list[Escalation]
    # Whether it is for a holiday's cover too, during a holiday.
    needs_cover: bool = False


@dataclass
class Rulebook:
    """Turns a notification into the directives of its first round."""

    home: Home
    evaluator: Evaluator
    settings: RuntimeSettings

    def apply(self, notification: Notification) -> Ruling:
        """Return what the rules ask for."""
        is_spoken = notification.medium is Medium.SPEECH
        if notification.kind is Kind.COMMAND and not is_spoken:
            return Ruling(notification, [self._to_phones(notification)], [])
        if notification.rehearsal:
            return Ruling(notification, [_to_those_named(notification)], [])
        matched = (
            self._as_matched(rule, notification)
            for rule in self.home.roster.rules.values()
        )
        rules = list(filter(None, matched)) or [_NO_RULE]
        is_alarm = notification.priority is Priority.CRITICAL or any(
            each.priority is Priority.CRITICAL and not self.settings.is_off(each.name)
            for each in rules
        )
        directives = []
        for rule in rules:
            to = audience_for(rule, rules, notification, is_alarm=is_alarm)
            directives.append(
                _directive(self._without_leaks(rule, to), notification, to)
            )
        if is_spoken:
            spoken = [replace(d, cause=Cause.SPEECH, template=None) for d in directives]
            return Ruling(notification, spoken, [])
        escalations = [
            Escalation(first=directive, steps=rule.escalate)
            for rule, directive in zip(rules, directives, strict=True)
            if rule.escalate
            and not self.settings.is_off(rule.name)
            # Of an invalid rule, only an alarm runs the steps.
            and (is_alarm or rule.to != NOBODY_LEFT)
            and not _has_unknown_source(notification, directive.priority)
        ]
        is_covered = needs_cover(rules, notification, is_alarm=is_alarm)
        priority = Priority.CRITICAL if is_alarm else notification.priority
        if is_covered and (cover := self.cover(priority, notification.raised_at)):
            directives.append(cover)
        return Ruling(notification, directives, escalations, is_covered)

    def cover(self, priority: Priority, now: float) -> Directive | None:
        """Return the directive that tells a holiday's cover, if there is a holiday."""
        if (holiday := self.settings.holiday(now)) is None:
            return None
        to = Audience(holiday.cover, by_caller=True)
        return Directive(reason=Why.HOLIDAY(), priority=priority, to=to, for_cover=True)

    def may_make_vital(self, request: Request) -> bool:
        """Return whether some rule could make a request high or critical, or escalate it."""
        return any(
            (rule.is_vital or rule.priority is Priority.HIGH) and _fits(rule, request)
            for rule in self.home.roster.rules.values()
        )

    def _as_matched(self, rule: Rule, notification: Notification) -> Rule | None:
        """Return a rule as it applies to a notification, if it does."""
        is_alarm = notification.priority is Priority.CRITICAL
        if (
            notification.type in UNRULED_TYPES
            or (is_alarm and self.settings.is_off(rule.name))
            or (rule.at is not None and set(rule.at).isdisjoint(notification.path))
            or not _fits(rule, notification)
        ):
            return None
        holds = not rule.has_condition or self.evaluator.holds(rule.name, notification)
        if holds is None and not is_alarm:
            # The condition failed. This rule may be what keeps the notification
            # private, so send it to the admins rather than to everybody in scope.
            return Rule(
                name=rule.name, priority=rule.priority, to=ADMINS, is_broken=True
            )
        return None if holds is False else rule

    def _without_leaks(self, rule: Rule, to: Audience) -> Rule:
        """Return a rule without its shared channels, if its audience was set elsewhere.

        If the caller or another rule has named the recipients, this rule's `via` must
        not publish the message on a shared channel.
        """
        if not rule.via:
            return rule
        is_own = rule.to is not None and not to.by_caller and _covers(to, rule.to)
        if is_own or (not rule.to and _is_public(to)):
            return rule
        shared = {channel.name for channel in self.home.roster.shared}
        return replace(rule, via=tuple(n for n in rule.via if n not in shared) or None)

    def _to_phones(self, notification: Notification) -> Directive:
        channels = self.home.roster.channels.values()
        return Directive(
            cause=Cause.COMMAND,
            reason=_NAMED if notification.to else _IN_SCOPE,
            priority=notification.priority,
            to=Audience(notification.to or IN_SCOPE.names, by_caller=True),
            via=tuple(each.name for each in channels if each.reach is Reach.APP),
        )


def without_rules(notification: Notification) -> Directive:
    """Return the directive of a notification that no rule matches."""
    to = audience_for(_NO_RULE, (), notification, is_alarm=True)
    return _directive(_NO_RULE, notification, to)


def _covers(audience: Audience, part: Audience) -> bool:
    return {*part.names, *part.templates} <= {*audience.names, *audience.templates}


def _is_public(audience: Audience) -> bool:
    public = (FixedAudience.SCOPE, FixedAudience.EVERYONE)
    return not audience.by_caller and any(
        n.casefold() in public for n in audience.names
    )


def _to_those_named(notification: Notification) -> Directive:
    """Return a directive that no rule widens. With no names, only `via` is told."""
    return Directive(
        reason=_NAMED,
        priority=notification.priority,
        to=Audience(notification.to or (), by_caller=True),
        via=notification.via,
        via_by_caller=True,
    )


def _fits(rule: Rule, content: Content) -> bool:
    """Return whether a rule matches a notification's type, priority and alert."""
    if rule.alert and content.raised_by != Actor(ActorKind.ALERT, rule.alert):
        return False
    if content.phone and not names_type(rule.types or (), content.type):
        return False
    return (rule.priorities is None or content.priority in rule.priorities) and (
        rule.types is None or matching_glob(rule.types, content.type) is not None
    )


def _has_unknown_source(notification: Notification, priority: Priority) -> bool:
    """Return whether it goes to the admins, for having an unknown source and no `to`."""
    if notification.to or priority is Priority.CRITICAL:
        return False
    return notification.source_problem is not None


def _directive(rule: Rule, notification: Notification, to: Audience) -> Directive:
    priority = notification.priority
    if rule.priority is not None and priority is not Priority.CRITICAL:
        priority = rule.priority
    via, by_caller = notification.via or rule.via, notification.alert is None
    if notification.to:
        reason = _NAMED
    elif _has_unknown_source(notification, priority):
        to, reason, via = ADMINS, Why.UNKNOWN_SOURCE(), None
    elif rule.is_broken and to is ADMINS:
        reason = Why.BROKEN_RULE(rule=rule.name)
    else:
        reason = Why.RULE(rule=rule.name) if rule.name else _IN_SCOPE
    return Directive(
        cause=Cause.ADOPTED if notification.phone else Cause.RAISE,
        reason=reason,
        priority=priority,
        to=to,
        via=via,
        via_by_caller=by_caller and bool(notification.via),
        rule=rule.name or None,
        template=rule.template,
        throttle=rule.throttle,
        digest=rule.digest,
    )
