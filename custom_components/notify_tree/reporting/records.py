"""Notifications as actions, events, templates and the panel show them."""

from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any, Final

from ..engine import (
    FIRST_ROUND,
    Actor,
    ActorKind,
    Bystander,
    Case,
    Delivery,
    DeliveryState,
    Notification,
    Preview,
    RoundKind,
    Silence,
    State,
    Why,
    answer_sentence,
    is_person,
    words_of_members,
)

type Record = dict[str, Any]

_PROGRESS: Final = (
    State.OPEN,
    State.ACKNOWLEDGED,
    State.EXPIRED,
    State.REPLACED,
    State.RESOLVED,
)
_MEMBER_FIELDS: Final = (
    "id",
    "uid",
    "source",
    "place",
    "title",
    "message",
    "priority",
    "raised_at",
)


def iso_time(instant: float) -> str:
    """Format a timestamp as ISO 8601 in UTC."""
    return datetime.fromtimestamp(instant, UTC).isoformat()


def _shown_time(notification: Notification, steady: float) -> str:
    return iso_time(notification.wall(steady))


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
        "occurred_at": _shown_time(notification, notification.occurred_at),
        "raised_at": _shown_time(notification, notification.raised_at),
    }


def delivery_record(notification: Notification, delivery: Delivery) -> Record:
    """Return a delivery, without its address."""
    reason, person, channel = delivery.shown_reason, delivery.person, delivery.channel
    if reason.why is Why.UNKNOWN_PERSON:
        person = reason.details["name"]
    elif reason.why is Why.UNKNOWN_CHANNEL:
        channel = reason.details["channel"]
    return {
        "person": person,
        "channel": channel,
        "state": delivery.state.public.value,
        "reason": reason.sentence,
        "reason_code": reason.why.value,
        "attempts": delivery.tries.made,
        "round": str(delivery.round),
        "priority": delivery.priority.word,
        "created_at": _shown_time(notification, delivery.created_at),
        "updated_at": _shown_time(notification, delivery.updated_at),
    }


def _confirmation_and_trail(notification: Notification, delivery: Delivery) -> Record:
    at = delivery.confirmed_at
    return {
        "confirmed_at": at and _shown_time(notification, at),
        "trail": _trail(notification, delivery),
    }


def _trail(notification: Notification, delivery: Delivery) -> list[Record]:
    return [
        {
            "state": str(mark.state),
            "reason": mark.reason.sentence,
            "reason_code": mark.reason.why.value,
            "at": _shown_time(notification, mark.at),
            "last_at": _shown_time(notification, mark.last_at),
            "count": mark.times,
        }
        for mark in delivery.whole_trail
    ]


def _actor(actor: Actor | None) -> Record | None:
    if actor is None:
        return None
    return {"kind": actor.kind.value, "id": actor.id, "name": actor.name}


def _bystander(bystander: Bystander) -> Record:
    reason, party = bystander.reason, bystander.party
    return {
        "person": party if is_person(party) else None,
        "channel": None if is_person(party) else bystander.name,
        "reason": reason.sentence,
        "reason_code": reason.why.value,
    }


def case_record(case: Case, only_of: str | None = None) -> Record:
    """Return a notification with its state, and all its deliveries or only one person's."""
    notification = case.notification
    answer, resolution = case.facts.answer, case.facts.resolution
    all_clear = resolution and resolution.all_clear
    resolver = resolution.by if resolution else None
    if resolution and resolution.site and not resolver:
        resolver = Actor(ActorKind.SITE, resolution.site, resolution.site)
    return fields(case.seen_by(only_of)) | {
        "referrals": [
            {"person": each.by, "name": each.name, "answer": each.choice}
            | {"text": answer_sentence(notification, each), "via": each.way}
            | {"at": _shown_time(notification, each.at)}
            for each in case.facts.referrals
        ],
        "raised_by": _actor(case.notification.raised_by),
        "resolved_by": _actor(resolver),
        "group": membership.uid if (membership := case.notification.group) else None,
        "source_problem": case.notification.source_problem,
        "state": case.state.value,
        "acknowledged_by": answer and answer.by,
        "acknowledged_by_name": answer and answer.name,
        "acknowledged_at": answer and _shown_time(notification, answer.at),
        "acknowledged_via": answer and answer.way,
        "answer": answer and answer.choice,
        "resolved_at": resolution and _shown_time(notification, resolution.at),
        "all_clear": all_clear and all_clear.message,
        "deliveries": [
            delivery_record(notification, delivery)
            | _confirmation_and_trail(notification, delivery)
            for delivery in case.messages()
            if only_of in (None, delivery.person)
        ],
        # Only admins may see who else lives here and why they were left out.
        "left_out": [
            _bystander(each)
            for each in (() if only_of else case.left_out)
            if is_person(each.party) and each.party not in case.parties
        ],
    }


def entry_key(case: Case) -> str:
    """Return the key of a case's inbox entry: its group's uid, or else its own."""
    return membership.uid if (membership := case.notification.group) else case.uid


def _in_past_tense(case: Case) -> Record:
    """Return the message of a problem that is over."""
    cleared = case.problem.cleared
    return {"message": cleared.past.message} if cleared and cleared.past else {}


def entry_record(case: Case, members: Sequence[Case], person: str | None) -> Record:
    """Return a notification or the group that it is in, for a person or for the history."""
    membership = case.notification.group
    if membership is None or len(members) < 2:
        return case_record(case, person) | {
            **_in_past_tense(case),
            "needs_me": case.needs(person or ""),
            "members": [],
        }
    # A group shows the state of its least advanced member, so it is open while any
    # member is.
    shown = min(members, key=lambda each: (_PROGRESS.index(each.state), each.uid))
    alike = [each for each in members if each.state is shown.state]
    words = words_of_members(alike, membership.name, over=shown.state is State.RESOLVED)
    return case_record(shown, person) | {
        "uid": case.uid,
        "title": words.title,
        "message": words.message,
        "priority": max(each.notification.priority for each in alike).word,
        "place": None,
        "all_clear": None,
        "raised_at": _shown_time(case.notification, membership.began_at),
        "needs_me": any(each.needs(person or "") for each in members),
        "members": [
            {key: whole[key] for key in _MEMBER_FIELDS}
            | _in_past_tense(each)
            | {"state": each.state.value, "cleared": bool(each.problem.cleared)}
            for each in members
            for whole in (fields(each.notification),)
        ],
    }


def silence_record(silence: Silence, clock_offset: int) -> Record:
    """Return a silence, with who set it and when it ends."""
    times = {
        "since": iso_time(silence.since + clock_offset),
        "until": iso_time(silence.until + clock_offset),
    }
    return asdict(silence) | times


def preview_record(preview: Preview) -> Record:
    """Return who would get a notification, how and when, and why not."""
    notification = preview.notification
    skipped = {
        "state": DeliveryState.SKIPPED.value,
        "round": str(FIRST_ROUND),
        "priority": notification.priority.word,
        "sent_at": None,
    }
    deliveries, steps = [], []
    for each in preview.deliveries:
        record = delivery_record(notification, each.delivery)
        del record["attempts"], record["created_at"], record["updated_at"]
        record["sent_at"] = each.sent_at and _shown_time(notification, each.sent_at)
        after = round(each.delivery.created_at - notification.raised_at)
        if each.delivery.round.kind is RoundKind.STEP or after > 0:
            steps.append(record | {"after": after})
        else:
            deliveries.append(record)
    return {
        "source": notification.source,
        "source_problem": notification.source_problem,
        "path": list(notification.path),
        "priority": notification.priority.word,
        "ack": notification.ack,
        "rules": preview.rules,
        "deliveries": deliveries + [_bystander(e) | skipped for e in preview.left_out],
        "steps": steps,
    }
