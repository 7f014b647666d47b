"""Saves memory by truncating large, finished notifications. The journal keeps all."""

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
    # A group's message or a cluster report may need the full text at any moment, with
    # no chance to load it from the journal first.
    if notification.group or notification.site or notification.home_site:
        return False
    return bulk_of(notification) > 0


def bulk_of(notification: Notification) -> int:
    """Return the bytes that a large notification's text takes, or 0 if it is not large."""
    size = sum(getsizeof(str(part)) for part in _BULK_OF(notification) if part)
    return size if size > _LARGE else 0


def abridged(notification: Notification) -> Notification:
    """Return a notification with its text truncated, and no URL, image, payload or data."""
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
    """Return an abridged notification with its content restored from a full copy."""
    return replace(notification, **{name: getattr(whole, name) for name in _BULK})


def words(notification: Notification) -> tuple[object, ...]:
    """Return the fields that make up a notification's content."""
    return (
        notification.title,
        notification.message,
        notification.url,
        notification.image,
        notification.payload,
    )


def fingerprint(notification: Notification) -> int:
    """Return a hash of a notification's content. It is valid only in this process."""
    return hash(tuple(map(str, words(notification))))
