"""Which group a new notification belongs to, if any."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from math import inf
from typing import Final

from ..model.facts import State
from ..model.groups import Members, area_of
from ..model.notification import (
    MINUTE,
    Grouping,
    GroupMembership,
    Kind,
    Notification,
    Priority,
)
from ..model.plan import Directive, Plan
from ..model.sliding_window import Window
from ..state.ledger import Ledger
from ..state.runtime_settings import RuntimeSettings

# A later member starts a new group, so that an old problem never hides a new problem.
JOIN_WITHIN: Final = 10 * MINUTE
MOST_MEMBERS: Final = 1000
# After FLOOD incidents of an alert within FLOOD_WITHIN, the rest are a group.
FLOOD: Final = 10
FLOOD_WITHIN: Final = Window(10 * MINUTE)

_RECENT: Final = "recent_incidents"


@dataclass
class GroupAssigner:
    """A group is asked for by an alert or a rule, or is forced by a flood."""

    ledger: Ledger
    settings: RuntimeSettings

    def join(
        self, notification: Notification, directives: Iterable[Directive], now: float
    ) -> Notification:
        """Return a notification with its place in a group, if it has a group."""
        if notification.kind is not Kind.EVENT or not (
            wanted := self._wanted(notification, directives, now)
        ):
            return notification
        owner, name, grouping, is_flood = wanted
        where = grouping.by and (
            notification.node(grouping.by)
            or (_room_or_device(notification) if grouping.by != "floor" else None)
        )
        # A group has one message, so its members must have the same buttons. They must
        # also agree on having named recipients, which limits the fallback.
        asks = [each.id for each in notification.answers] or notification.ack
        key = f"{owner}|{notification.site}|{where}|{asks}|{notification.to is None}"
        # Keep silenced members apart, or answering the group's message would answer
        # them too, unseen.
        if self.settings.silence_of(notification, notification.priority, now):
            key += "|silenced"
        members = self.ledger.groups.newest(key)
        is_critical = notification.priority is Priority.CRITICAL
        if (membership := _open_membership(members, now)) is None:
            wait = 0 if is_critical else grouping.wait
            membership = GroupMembership(
                uid=notification.uid,
                key=key,
                name=name,
                began_at=now,
                wait=wait,
                is_flood=is_flood,
            )
        return replace(notification, group=membership)

    def aligned_plan(self, notification: Notification, plan: Plan) -> Plan:
        """Return a new member's plan, with its steps and reminders aligned to its group's."""
        if (membership := notification.group) is None:
            return plan
        for other in self.ledger.groups.members(membership.uid):
            if (
                other.uid != notification.uid
                and other.state is State.OPEN
                and other.plan.clock
                and not other.plan.deferred
            ):
                remind_at = plan.remind_at and (other.plan.remind_at or plan.remind_at)
                # The group's clock includes its `wait`, which must not delay a
                # critical's steps.
                is_critical = notification.priority is Priority.CRITICAL
                return replace(
                    plan,
                    clock=min(other.plan.clock, plan.clock if is_critical else inf),
                    reminders=other.plan.reminders,
                    remind_at=remind_at,
                )
        wait = 0 if notification.priority is Priority.CRITICAL else membership.wait
        remind_at = plan.remind_at and plan.remind_at + wait
        return replace(plan, clock=plan.clock + wait, remind_at=remind_at)

    def _wanted(
        self, notification: Notification, directives: Iterable[Directive], now: float
    ) -> tuple[str, str, Grouping, bool] | None:
        conduct = notification.conduct
        alert_name = conduct and (conduct.name or _display_name(conduct.alert))
        if conduct and alert_name and conduct.group:
            return f"alert:{conduct.alert}", alert_name, conduct.group, False
        for directive in directives:
            rule = self.settings.home.roster.rules.get(directive.rule or "")
            if rule and rule.group and not self.settings.is_off(rule.name):
                return f"rule:{rule.name}", _display_name(rule.name), rule.group, False
        if conduct and alert_name and conduct.groups_floods:
            key = f"{notification.site}|{conduct.alert}"
            memory = self.ledger.memory
            tally = FLOOD_WITHIN.added(memory.shelf(_RECENT).get(key, ()), now)
            memory.put(_RECENT, key, tally[-FLOOD - 1 :])
            if FLOOD_WITHIN.count(tally, now) > FLOOD:
                return f"flood:{conduct.alert}", alert_name, Grouping(), True
        return None


def _open_membership(members: Members, now: float) -> GroupMembership | None:
    """Return a group's membership, if the group takes another member."""
    membership = next((each.notification.group for each in members), None)
    if (
        membership is None
        or now - membership.began_at > JOIN_WITHIN
        or len(members) >= MOST_MEMBERS
    ):
        return None
    is_answered = any(each.facts.answer for each in members)
    return (
        None
        if is_answered or not any(e.state is State.OPEN for e in members)
        else membership
    )


def _room_or_device(notification: Notification) -> str | None:
    return (
        notification.node("area")
        or notification.node("device")
        or area_of(notification)
    )


def _display_name(key: str) -> str:
    words = key.replace("_", " ")
    return words[:1].upper() + words[1:]
