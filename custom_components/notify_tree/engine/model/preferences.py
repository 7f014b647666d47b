"""Each person's own settings. They filter messages, and never add a recipient."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from .notification import HOME, Notification, Priority
from .policy import ANY_CHANNEL, Person, QuietHours


def matching_glob(globs: Iterable[str], type_: str) -> str | None:
    """Return the first pattern that a type matches, in any letter case."""
    type_ = type_.casefold()
    return next((glob for glob in globs if fnmatchcase(type_, glob.casefold())), None)


def names_type(globs: Iterable[str], type_: str) -> bool:
    """Return whether a type is listed literally, not by wildcard, ignoring letter case."""
    return type_.casefold() in map(str.casefold, globs)


@dataclass(frozen=True, slots=True, kw_only=True)
class Snooze:
    """A pause on a notification, its thread, its group, and its type from its source."""

    uid: str
    thread: str | None
    source: str
    until: float
    # The notification type. None matches every type, and is only in snoozes from storage format 1.
    type: str | None = None
    priority: Priority = Priority.HIGH
    group: str | None = None

    def covers(self, notification: Notification, priority: Priority) -> bool:
        """Return whether the snooze is about a notification's message."""
        if priority > self.priority:
            return False
        if notification.uid == self.uid:
            return True
        if self.thread is not None and notification.thread == self.thread:
            return True
        if notification.group and notification.group.uid == self.group:
            return True
        # Many unrelated notifications have `home` or another site as their source, so
        # sharing such a source does not make two notifications alike.
        is_subject = self.source != HOME and notification.site is None
        is_alike = notification.source == self.source and self.type in (
            None,
            notification.type,
        )
        return is_subject and is_alike


@dataclass(frozen=True, slots=True, kw_only=True)
class Preferences:
    """A person's own settings, which take the place of the configured settings."""

    # Whether `quiet_hours` overrides the configuration, since None may mean "none".
    own_quiet_hours: bool = False
    quiet_hours: QuietHours | None = None
    # The hours that were last in force, for when they are switched on again.
    last_quiet_hours: QuietHours | None = None
    min_priority: Mapping[str, Priority] | None = None
    muted_types: tuple[str, ...] = ()
    muted_places: tuple[str, ...] = ()
    snoozes: tuple[Snooze, ...] = ()

    def quiet_hours_of(self, person: Person) -> QuietHours | None:
        """Return the quiet hours in force."""
        return self.quiet_hours if self.own_quiet_hours else person.quiet_hours

    def snoozes_of(
        self, notification: Notification, priority: Priority, now: float
    ) -> list[Snooze]:
        """Return the running snoozes that cover a notification."""
        return [
            each
            for each in self.snoozes
            if each.until > now and each.covers(notification, priority)
        ]

    def snoozed_until(
        self, notification: Notification, priority: Priority, now: float
    ) -> float | None:
        """Return when the last snooze of a notification ends, if any is running."""
        if not self.snoozes:
            return None
        running = self.snoozes_of(notification, priority, now)
        return max((each.until for each in running), default=None)

    def min_priority_of(self, person: Person, channel: str) -> Priority:
        """Return the least priority that the person takes by a channel."""
        least = person.min_priority if self.min_priority is None else self.min_priority
        return least.get(channel, least.get(ANY_CHANNEL, Priority.LOW))
