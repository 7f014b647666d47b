"""What each person has set for themselves. It never puts them in an audience."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from fnmatch import fnmatchcase

from .notification import HOME, Notification, Priority
from .policy import ANY_CHANNEL, Person, QuietHours


def matching_glob(globs: Iterable[str], type_: str) -> str | None:
    """Return the first pattern that a type matches, in any letter case."""
    type_ = type_.casefold()
    return next((glob for glob in globs if fnmatchcase(type_, glob.casefold())), None)


@dataclass(frozen=True, slots=True, kw_only=True)
class Snooze:
    """A pause on one notification, and on its thread or else its source."""

    uid: str
    thread: str | None
    source: str
    until: float

    def covers(self, notification: Notification) -> bool:
        """Return whether the snooze is about a notification."""
        if notification.uid == self.uid:
            return True
        if self.thread is not None and notification.thread == self.thread:
            return True
        # Home and other sites are the source of all sorts, and so no one subject.
        is_subject = self.source != HOME and notification.site is None
        return is_subject and notification.source == self.source


@dataclass(frozen=True, slots=True, kw_only=True)
class Preferences:
    """A person's own settings, which take the place of the configured ones."""

    # Tells "no quiet hours" from "as configured".
    own_quiet_hours: bool = False
    quiet_hours: QuietHours | None = None
    min_priority: Mapping[str, Priority] | None = None
    muted_types: tuple[str, ...] = ()
    muted_places: tuple[str, ...] = ()
    snoozes: tuple[Snooze, ...] = ()

    def quiet_hours_of(self, person: Person) -> QuietHours | None:
        """Return the quiet hours in force."""
        return self.quiet_hours if self.own_quiet_hours else person.quiet_hours

    def snoozed_until(self, notification: Notification, now: float) -> float | None:
        """Return when the last snooze of a notification ends, if any is running."""
        ends = [each.until for each in self.snoozes if each.covers(notification)]
        return max(ends) if ends and max(ends) > now else None

    def min_priority_of(self, person: Person, channel: str) -> Priority:
        """Return the least priority that the person takes by a channel."""
        least = person.min_priority if self.min_priority is None else self.min_priority
        return least.get(channel, least.get(ANY_CHANNEL, Priority.LOW))
