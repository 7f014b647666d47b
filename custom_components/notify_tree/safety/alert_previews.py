"""Asks the engine's preview whom each of an alert's messages would reach."""

import asyncio
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Final

from ..alerts import Alerts
from ..alerts.sliced_iteration import async_in_slices
from ..config.alerts import AlertSettings
from ..coordinator import Coordinator
from ..engine import (
    UNDER_WAY,
    Audience,
    Ending,
    Notification,
    Preview,
    PreviewedDelivery,
    Priority,
    Reach,
    Refusal,
    Roster,
    Round,
    RoundKind,
    Why,
    lineage,
)
from .home_snapshot import AlertMessage, Recipient

# Below high, whoever has asked not to hear of something is not missed.
_OWN_CHOICES: Final = frozenset({Why.MUTED, Why.PERSON_MIN_PRIORITY, Why.RULE_OFF})
_GOES_WITH_ANOTHER: Final = frozenset({Ending.MERGED, Ending.GROUPED})


@dataclass(frozen=True, slots=True)
class AlertPreview:
    """What an alert would do on a night with no silence and nothing else going on."""

    messages: Sequence[AlertMessage]
    # One of its incidents as the rules leave it, if it watches anything.
    notification: Notification | None
    is_urgent: bool


async def async_preview(
    coordinator: Coordinator,
    alerts: Alerts,
    alert: AlertSettings,
    watched: Collection[str],
) -> AlertPreview:
    """Preview an incident for each of an alert's sensors that is routed differently."""
    messages: list[AlertMessage] = []
    notification, highest = None, alert.request.priority
    for entity_id in await _async_representatives(coordinator, watched):
        if request := alerts.request_for(alert.name, entity_id):
            try:
                preview = coordinator.async_explain_alone(request)
            except Refusal:
                continue  # The alert's own Repair has the cause.
            notification = preview.notification
            highest = max(
                highest,
                notification.priority,
                *(each.delivery.priority for each in preview.deliveries),
            )
            messages += _messages(coordinator, preview)
        await asyncio.sleep(0)
    return AlertPreview(messages, notification, highest >= Priority.HIGH)


async def _async_representatives(
    coordinator: Coordinator, watched: Collection[str]
) -> list[str]:
    """Return one sensor for each set of places at which people, channels or rules sit."""
    tree, roster = coordinator.directory.tree, coordinator.directory.roster
    places = {
        *(node for person in roster.people.values() for node in person.at),
        *(node for channel in roster.channels.values() for node in channel.at),
        *(node for rule in roster.rules.values() for node in rule.at or ()),
    }
    found: dict[frozenset[str], str] = {}
    async for entity_id in async_in_slices(sorted(watched)):
        found.setdefault(
            frozenset(places.intersection(lineage(tree, entity_id))), entity_id
        )
    return list(found.values())


def _messages(coordinator: Coordinator, preview: Preview) -> Iterator[AlertMessage]:
    roster, notification = coordinator.directory.roster, preview.notification
    holiday = coordinator.view.holiday(coordinator.clock.now())
    conduct = notification.conduct
    cover = holiday.cover if holiday and conduct and conduct.needs_cover else ()
    rounds: dict[Round, list[PreviewedDelivery]] = defaultdict(list)
    for each in preview.deliveries:
        # The admins' last resort is no substitute for the people who were meant.
        if each.delivery.round.kind is not RoundKind.ADMINS:
            rounds[each.delivery.round].append(each)
    for round_, rows in rounds.items():
        named, unknown = _named(roster, preview, round_, cover)
        parties: dict[str, list[PreviewedDelivery]] = defaultdict(list)
        for each in rows:
            parties[each.delivery.party].append(each)
        recipients = [_recipient(roster, own, named) for own in parties.values()]
        recipients += map(_unknown_recipient, unknown)
        priority = max(each.delivery.priority for each in rows)
        if priority < Priority.HIGH and any(
            each.end.reason.why in _OWN_CHOICES for each in rows
        ):
            continue
        yield AlertMessage(
            after=round_.after,
            sensor=coordinator.directory.tree.name(notification.source),
            is_alarm=priority is Priority.CRITICAL,
            recipients=recipients,
        )


def _named(
    roster: Roster, preview: Preview, round_: Round, cover: tuple[str, ...]
) -> tuple[set[str], list[str]]:
    """Return the keys of the people whom a round's `to` names, and its unknown names."""
    rules = [roster.rules[name] for name in preview.rules if name in roster.rules]
    audiences = [
        Audience((*(preview.notification.to or ()), *cover)),
        *(rule.to for rule in rules),
    ]
    if round_.kind is RoundKind.STEP:
        audiences = [
            step.to or rule.to
            for rule in rules
            for step in rule.escalate
            if (rule.name, step.after) == (round_.rule, round_.after)
        ]
    names = [
        name
        for audience in filter(None, audiences)
        for name in roster.spelled_out(audience).names
    ]
    keys = {person.key for name in names for person in roster.named(name)}
    return keys, roster.unknown(names)


def _unknown_recipient(name: str) -> Recipient:
    reason = Why.UNKNOWN_PERSON(name=name).sentence
    return Recipient(
        party=name, name=name, is_named=True, ways=frozenset(), reason=reason
    )


def _recipient(
    roster: Roster, rows: list[PreviewedDelivery], named: set[str]
) -> Recipient:
    first = rows[0].delivery
    person = roster.people.get(first.person or "")
    made = [
        each
        for each in rows
        if each.end.state in UNDER_WAY or each.end.ending in _GOES_WITH_ANOTHER
    ]
    recipient = Recipient(
        party=first.party,
        name=person.name if person else first.channel or "",
        is_named=first.person in named,
        ways=frozenset(
            (each.delivery.channel or "", each.delivery.destination or "")
            for each in made
        ),
        rings=any(each.delivery.reach != Reach.EMAIL for each in made),
        is_only_called={each.delivery.reach for each in made} == {Reach.VOICE},
        reason="",
    )
    if recipient.ways:
        return recipient
    # An address that is there but barred says more than one that is missing.
    closest = max(rows, key=lambda each: each.delivery.destination is not None)
    return replace(recipient, reason=closest.end.reason.sentence)
