"""Notifications as actions, events, templates and the panel show them."""

from datetime import UTC, datetime
from functools import lru_cache
from typing import Any

from ..engine import Case, Delivery, Explanation, Notification, Why

type Record = dict[str, Any]


# Each of a notification's events gives the same times again.
@lru_cache(maxsize=64)
def iso_time(instant: float) -> str:
    """Return a time as responses give it."""
    return datetime.fromtimestamp(instant, UTC).isoformat()


def fields(notification: Notification) -> Record:
    """Return a notification's own fields. `to` is left out: it may hold addresses."""
    return {
        "id": notification.id,
        "uid": notification.uid,
        "type": notification.type,
        "source": notification.source,
        "path": list(notification.path),
        "place": notification.place,
        "site": notification.site,
        "title": notification.title,
        "message": notification.message,
        "priority": notification.priority.word,
        "thread": notification.thread,
        "payload": notification.payload,
        "url": notification.url,
        "image": notification.image,
        "ack": notification.ack,
        "answers": [{"id": c.id, "title": c.title} for c in notification.answers],
        "occurred_at": iso_time(notification.occurred_at),
        "raised_at": iso_time(notification.raised_at),
    }


def delivery_record(delivery: Delivery) -> Record:
    """Return a delivery, without its address."""
    reason, person, channel = delivery.shown_reason, delivery.person, delivery.channel
    if reason.why is Why.UNKNOWN_PERSON:
        person = reason.details["name"]
    elif reason.why is Why.UNKNOWN_CHANNEL:
        channel = reason.details["channel"]
    return {
        "person": person,
        "channel": channel,
        "state": delivery.state.value,
        "reason": reason.sentence,
        "reason_code": reason.why.value,
        "attempts": delivery.tries.made,
        "round": str(delivery.round),
        "priority": delivery.priority.word,
        "created_at": iso_time(delivery.created_at),
        "updated_at": iso_time(delivery.updated_at),
    }


def case_record(case: Case, only_of: str | None = None) -> Record:
    """Return a notification's story, with all its deliveries or one person's."""
    answer, resolution = case.standing.answer, case.standing.resolution
    all_clear = resolution and resolution.all_clear
    return fields(case.notification) | {
        "source_problem": case.notification.source_problem,
        "state": case.state.value,
        "acknowledged_by": answer and answer.by,
        "acknowledged_by_name": answer and answer.name,
        "acknowledged_at": answer and iso_time(answer.at),
        "acknowledged_via": answer and answer.way,
        "answer": answer and answer.choice,
        "resolved_at": resolution and iso_time(resolution.at),
        "all_clear": all_clear and all_clear.message,
        "deliveries": [
            delivery_record(delivery)
            for delivery in case.messages()
            if only_of in (None, delivery.person)
        ],
    }


def explanation_record(explanation: Explanation) -> Record:
    """Return who would get a notification, how, and why not."""
    notification = explanation.notification
    return {
        "source": notification.source,
        "source_problem": notification.source_problem,
        "path": list(notification.path),
        "priority": notification.priority.word,
        "ack": notification.ack,
        "rules": explanation.rules,
        "deliveries": [_foreseen(each) for each in explanation.deliveries],
        "steps": [
            _foreseen(each) | {"after": round(each.created_at - notification.raised_at)}
            for each in explanation.steps
        ],
    }


def _foreseen(delivery: Delivery) -> Record:
    record = delivery_record(delivery)
    del record["attempts"], record["created_at"], record["updated_at"]
    return record
