"""Builds an adopted push exactly as its caller wrote it, unless a rule has changed it."""

from homeassistant.core import Context

from ..channels.base import Message
from ..channels.push_options import MARKUP
from ..engine import Case, Cause, Delivery, Purpose
from ..reporting import records


def as_written(case: Case, delivery: Delivery, context: Context) -> Message | None:
    """Return the message that core would have sent, for a plain adopted push only."""
    notification = case.notification
    is_reworded = delivery.text or delivery.bundle
    if delivery.cause is not Cause.ADOPTED or is_reworded:
        return None
    if not notification.is_plain_push:
        return None
    data = dict(notification.data)
    plain = {"title": notification.title, "message": notification.message}
    words = data.pop(MARKUP, plain)
    return Message(
        key=f"{delivery.uid}-{delivery.number}",
        address=notification.phone or "",
        # Mark it as a command, because the channel sends those unchanged.
        purpose=Purpose.COMMAND,
        title=words["title"],
        text=words["message"],
        priority=delivery.priority,
        tag=notification.tag,
        due_at=notification.wall(delivery.due_at),
        data=data,
        describe=lambda: records.fields(notification),
        context=context,
    )
