"""What may skip or hold a message on its way to a person or a channel."""

from collections.abc import Mapping
from typing import Final

from ..home.questions import Home
from ..model.delivery import Hold
from ..model.notification import CONFIGURATION_TYPE, Kind, Notification, Priority
from ..model.plan import Directive
from ..model.policy import ChannelPolicy, Digest, Person
from ..model.preferences import Preferences, matching_glob
from ..model.reasons import Reason, Why
from ..model.schedule import next_digest, quiet_until, spoken_time
from ..state.memory import PREFERENCES, Memory
from ..state.throttle import Throttles, channel_key, rule_key

RULES_OFF: Final = "rules_off"

_NO_PREFERENCES: Final = Preferences()


class Gates:
    """Each gate gives the reason why a message may not pass, or None."""

    def __init__(self, home: Home, memory: Memory, throttles: Throttles) -> None:
        """Keep what the gates look at."""
        self._home = home
        self._throttles = throttles
        self._preferences: Mapping[str, Preferences] = memory.shelf(PREFERENCES)
        self._rules_off = memory.shelf(RULES_OFF)

    def preferences(self, person: str) -> Preferences:
        """Return a person's own settings."""
        return self._preferences.get(person, _NO_PREFERENCES)

    def is_off(self, rule: str) -> bool:
        """Return whether a rule is disabled or switched off."""
        configured = self._home.roster.rules.get(rule)
        return configured is not None and (
            not configured.enabled or rule in self._rules_off
        )

    def by_rule(
        self, directive: Directive, notification: Notification, party: str, now: float
    ) -> Reason | None:
        """Ask the rule's switch and throttle."""
        rule = directive.rule
        if rule is None or notification.raised_priority is Priority.CRITICAL:
            return None
        if self.is_off(rule):
            return Why.RULE_OFF(rule=rule)
        if directive.throttle and directive.priority is not Priority.CRITICAL:
            key = rule_key(rule, party, notification.type)
            if limit := self._throttles.exceeded(
                key, directive.throttle, notification.source, now
            ):
                return Why.RULE_THROTTLE(rule=rule, limit=limit)
        return None

    def by_person(
        self, person: Person, directive: Directive, notification: Notification
    ) -> Reason | None:
        """Ask whether the person hears this at all."""
        if directive.priority is Priority.CRITICAL:
            return None
        if person.critical_only and notification.type != CONFIGURATION_TYPE:
            return Why.INVALID_PERSON(person=person.name)
        preferences = self._preferences.get(person.key)
        if preferences is None or notification.kind is Kind.COMMAND:
            return None
        if glob := matching_glob(preferences.muted_types, notification.type):
            return Why.MUTED(person=person.name, what=glob)
        for node in preferences.muted_places:
            if node in notification.path:
                return Why.MUTED(person=person.name, what=self._home.tree.name(node))
        return None

    def by_channel(
        self,
        channel: ChannelPolicy,
        person: Person | None,
        directive: Directive,
        notification: Notification,
    ) -> Reason | None:
        """Ask whether this channel takes it, and takes it for this person."""
        name, priority = channel.name, directive.priority
        if not channel.enabled:
            return Why.CHANNEL_OFF(channel=name)
        if person and person.via is not None and name not in person.via:
            return Why.NOT_ALLOWED(person=person.name, channel=name)
        if notification.kind is Kind.COMMAND or (
            directive.reason.why is Why.NO_SILENT_ALARM
        ):
            return None
        if priority < channel.min_priority:
            least = channel.min_priority
            return Why.CHANNEL_MIN_PRIORITY(channel=name, priority=least.word)
        if person is None:
            return None
        least = self.preferences(person.key).min_priority_of(person, name)
        if priority < least:
            return Why.PERSON_MIN_PRIORITY(
                person=person.name, priority=least.word, channel=name
            )
        return None

    def by_channel_throttle(
        self,
        channel: ChannelPolicy,
        notification: Notification,
        priority: Priority,
        now: float,
        ahead: int = 0,
    ) -> Reason | None:
        """Ask the channel's cap, which counts messages as they are queued."""
        if channel.throttle is None or priority is Priority.CRITICAL:
            return None
        limit = self._throttles.exceeded(
            channel_key(channel.name),
            channel.throttle,
            notification.source,
            now,
            ahead=ahead,
        )
        if limit is None:
            return None
        return Why.CHANNEL_THROTTLE(channel=channel.name, limit=limit)

    def pause(
        self,
        person: Person | None,
        notification: Notification,
        priority: Priority,
        now: float,
    ) -> Hold | None:
        """Ask the person's snoozes and quiet hours."""
        if person is None or priority is Priority.CRITICAL:
            return None
        if notification.kind is Kind.COMMAND:
            return None
        ends = [
            snooze.until
            for snooze in self.preferences(person.key).snoozes
            if snooze.until > now and snooze.covers(notification)
        ]
        if ends:
            return self._hold(Why.SNOOZED, max(ends), now, person=person.name)
        return self.quiet_hours(person, now)

    def quiet_hours(self, person: Person, now: float) -> Hold | None:
        """Ask the person's quiet hours alone."""
        hours = self.preferences(person.key).quiet_hours_of(person)
        if hours and (until := quiet_until(hours, now, self._home.time_zone)):
            return self._hold(Why.QUIET_HOURS, until, now, person=person.name)
        return None

    def next_digest(self, rule: str, digest: Digest, oldest: float, now: float) -> Hold:
        """Return the hold until a digest's next turn."""
        zone = self._home.time_zone
        # `max_wait` ends the wait for more items, and never comes before a first turn.
        latest = max(oldest + digest.max_wait, next_digest(digest, oldest, zone))
        return self.digest_at(rule, min(next_digest(digest, now, zone), latest), now)

    def digest_at(self, rule: str, due: float, now: float) -> Hold:
        """Return the hold for a digest that is due at a known time."""
        return self._hold(Why.DIGEST, due, now, rule=rule)

    def _hold(self, why: Why, until: float, now: float, **details: str) -> Hold:
        spoken = spoken_time(until, now, self._home.time_zone)
        return Hold(until, why(until=spoken, **details))
