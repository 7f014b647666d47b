"""Picks the audience of a first message, following the manual's "who hears" table."""

from collections.abc import Iterable, Sequence

from ..model.notification import Notification
from ..model.policy import IN_SCOPE, NOBODY_LEFT, Audience, Rule


def audience_for(
    rule: Rule, matching: Sequence[Rule], notification: Notification, *, is_alarm: bool
) -> Audience:
    """Return the audience for one of the rules that match a notification."""
    # `to` is in the action call: only those people.
    if notification.to and notification.alert is None:
        return Audience(notification.to, by_caller=True)
    # `to` is in the alert: only those people, and for an alarm the rule's people too.
    if from_alert := _written_in_alert(matching, notification):
        if not (is_alarm and rule.to):
            return from_alert
        # Whom a broken rule names is unknown, so everybody in scope stands in.
        return _union([from_alert, IN_SCOPE if rule.to == NOBODY_LEFT else rule.to])
    # `to` is in matching rules or a preset: all of those. A rule without `to` uses the
    # other rules' people, and adds nobody.
    if rule.to:
        return rule.to
    if written := [each.to for each in matching if each.to]:
        return _union(written)
    # There is no `to` anywhere: everybody in scope.
    return IN_SCOPE


def needs_cover(
    matching: Sequence[Rule], notification: Notification, *, is_alarm: bool
) -> bool:
    """Return whether the people who cover a holiday are told too.

    They are if the alert asks for it, or if it is an alarm with no `to` anywhere.
    """
    if notification.conduct and notification.conduct.needs_cover:
        return True
    names_nobody = not (notification.to or any(each.to for each in matching))
    return is_alarm and names_nobody


def _written_in_alert(
    matching: Iterable[Rule], notification: Notification
) -> Audience | None:
    if notification.to:
        return Audience(notification.to)
    return next((each.to for each in matching if each.is_exclusive), None)


def _union(audiences: Sequence[Audience]) -> Audience:
    names = dict.fromkeys(name for each in audiences for name in each.names)
    templates = dict.fromkeys(t for each in audiences for t in each.templates)
    return Audience(tuple(names), tuple(templates))
