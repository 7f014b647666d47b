"""Which rules a notification matches, and what they ask for."""

from dataclasses import dataclass, replace
from typing import Final

from ..home.questions import Evaluator, Home
from ..model.delivery import Cause
from ..model.notification import (
    BUDGET_TYPE,
    CONFIGURATION_TYPE,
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
from ..model.policy import ADMINS, IN_SCOPE, Audience, Reach, Rule
from ..model.preferences import matching_glob
from ..model.reasons import Why
from ..state.overrides import Overrides

_NO_RULE: Final = Rule(name="")
_IN_SCOPE: Final = Why.IN_SCOPE()
_NAMED: Final = Why.NAMED()


@dataclass
class Rulebook:
    """Turns a notification into the directives of its first round."""

    home: Home
    evaluator: Evaluator
    settings: Overrides

    def apply(
        self, notification: Notification
    ) -> tuple[list[Directive], list[Escalation]]:
        """Return the first round's directives, and the escalations to run."""
        is_spoken = notification.medium is Medium.SPEECH
        if notification.kind is Kind.COMMAND and not is_spoken:
            return [self._to_phones(notification)], []
        if notification.rehearsal:
            return [_to_those_named(notification)], []
        rules = [
            rule
            for rule in self.home.roster.rules.values()
            if self._matches(rule, notification)
        ] or [_NO_RULE]
        directives = [_directive(rule, notification) for rule in rules]
        if notification.to and not notification.via:
            directives = [self._kept_private(each) for each in directives]
        if is_spoken:
            return [
                replace(d, cause=Cause.SPEECH, template=None) for d in directives
            ], []
        escalations = [
            Escalation(first=directive, steps=rule.escalate)
            for rule, directive in zip(rules, directives, strict=True)
            if rule.escalate
            and not self.settings.is_off(rule.name)
            and not _is_astray(notification, directive.priority)
        ]
        return directives, escalations

    def may_make_vital(self, request: Request) -> bool:
        """Return whether some rule could make a request critical, or escalate it."""
        return any(
            rule.is_vital and _fits(rule, request)
            for rule in self.home.roster.rules.values()
        )

    def _matches(self, rule: Rule, notification: Notification) -> bool:
        critical = notification.priority is Priority.CRITICAL
        if notification.type in (CONFIGURATION_TYPE, BUDGET_TYPE) or (
            critical and self.settings.is_off(rule.name)
        ):
            return False
        if rule.at is not None and set(rule.at).isdisjoint(notification.path):
            return False
        if not _fits(rule, notification):
            return False
        if not rule.has_condition:
            return True
        holds = self.evaluator.holds(rule.name, notification)
        return critical if holds is None else holds

    def _kept_private(self, directive: Directive) -> Directive:
        """Drop the shared channels that a rule named for its own audience."""
        shared = {channel.name for channel in self.home.roster.shared}
        via = tuple(name for name in directive.via or () if name not in shared)
        return replace(directive, via=via or None)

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
    return _directive(_NO_RULE, notification)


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
    """Return whether a rule takes a type at a priority, from its raiser."""
    if rule.alert and content.raised_by != Actor(ActorKind.ALERT, rule.alert):
        return False
    return (rule.priorities is None or content.priority in rule.priorities) and (
        rule.types is None or matching_glob(rule.types, content.type) is not None
    )


def _is_astray(notification: Notification, priority: Priority) -> bool:
    """Return whether only an unknown source could have said who should hear."""
    if notification.to or priority is Priority.CRITICAL:
        return False
    return notification.source_problem is not None


def _directive(rule: Rule, notification: Notification) -> Directive:
    priority = notification.priority
    if rule.priority is not None and priority is not Priority.CRITICAL:
        priority = rule.priority
    via, by_caller = notification.via or rule.via, notification.alert is None
    if notification.to:
        to, reason = Audience(notification.to, by_caller=by_caller), _NAMED
    elif _is_astray(notification, priority):
        to, reason, via = ADMINS, Why.UNKNOWN_SOURCE(), None
    else:
        to, reason = rule.to, Why.RULE(rule=rule.name) if rule.name else _IN_SCOPE
    return Directive(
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
