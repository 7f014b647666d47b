"""Of a large notification that is finished, memory keeps only the beginning."""

from dataclasses import replace
from operator import attrgetter
from sys import getsizeof
from typing import Final

from .notification import Notification

_LARGE: Final = 8000
_KEPT: Final = 1000
_BULK: Final = ("title", "message", "url", "image", "payload", "data")
_BULK_OF: Final = attrgetter(*_BULK)


def is_bulky(notification: Notification) -> bool:
    """Return whether a notification is worth abridging, and may be abridged."""
    # A group's message and another site's report need the words with no warning.
    if notification.group or notification.site or notification.home_site:
        return False
    return bulk_of(notification) > 0


def bulk_of(notification: Notification) -> int:
    """Return the bytes that a large notification's text takes, or 0 if it is not large."""
    size = sum(getsizeof(str(part)) for part in _BULK_OF(notification) if part)
    return size if size > _LARGE else 0


def abridged(notification: Notification) -> Notification:
    """Return a notification with the beginning of its text, and none of its other bulk."""
    return replace(
        notification,
        title=notification.title and notification.title[:_KEPT],
        message=notification.message[:_KEPT],
        url=None,
        image=None,
        payload={},
        data={},
    )


def refilled(notification: Notification, whole: Notification) -> Notification:
    """Return an abridged notification with the bulk of another that says the same."""
    return replace(notification, **{name: getattr(whole, name) for name in _BULK})


def words(notification: Notification) -> tuple[object, ...]:
    """Return all that a notification says."""
    about = notification
    return about.title, about.message, about.url, about.image, about.payload


def fingerprint(notification: Notification) -> int:
    """Return what stands for a notification's words, within this run."""
    return hash(tuple(map(str, words(notification))))
