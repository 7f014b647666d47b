"""Admin commands that show the health of the channels and the queue, and retry failures."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Final

import probatio

from ..engine import SENDING, Case, Delivery, DeliveryState, own_words, words_of
from ..reporting.records import Record, iso_time
from ..runtime import Runtime
from ..sources.caller import Caller
from .commands import WORD, Command, Fields
from .list_records import brief
from .send_rehearsal import known_channel

_CHARTED_DAYS: Final = 14
_LISTED: Final = 5

type _Item = tuple[Case, Delivery]


async def _health(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    history, most = runtime.history, fields.get("most", _LISTED)
    volume = await history.async_volume(_CHARTED_DAYS)
    unread, failed = await history.async_unread(), await history.async_owed()
    view = runtime.coordinator.view
    failures = Counter(delivery.channel for _, delivery in failed)
    return {
        "volume": [{"day": day, "counts": counts} for day, counts in volume.items()],
        "unread": unread,
        "channels": [
            each | _channel(runtime, name) | {"failed": failures[name]}
            for name, each in history.channels().items()
        ],
        "waiting": _count(runtime, view.queued()),
        "held": view.held,
        "stuck": _listed(runtime, list(history.overdue()), most),
        "failed": _listed(runtime, failed, most),
    }


def _count(runtime: Runtime, items: Iterable[_Item]) -> int:
    """Count messages. A summary counts as all that it carries."""
    return sum(runtime.coordinator.view.size_of(each) for _, each in items)


def _channel(runtime: Runtime, name: str) -> Record:
    policy = runtime.coordinator.directory.roster.channels[name]
    reporter = runtime.history.reporter
    return {
        "name": name,
        "shared": policy.shared,
        "min_priority": policy.min_priority.word,
        "faults": [
            {
                "names": reporter.reached_at(policy, destination),
                "way": reporter.way(name, destination),
                "reason": fault.cause,
                "at": iso_time(runtime.coordinator.clock.wall(fault.at)),
            }
            for destination, fault in runtime.outbox.health.of(name).faults.items()
        ],
    }


def _listed(runtime: Runtime, items: Sequence[_Item], most: int) -> Record:
    reporter = runtime.history.reporter
    return {
        "count": _count(runtime, items),
        "more": len(items) > most,
        "items": [
            {
                "uid": case.uid,
                "has_timeline": not (each.listing and each.is_queued),
                "headline": words["title"] or words["message"],
                "names": [reporter.name(each.person, None)] if each.person else [],
                "way": reporter.way(each.channel, each.destination),
                "reason": each.shown_reason.sentence,
                "at": iso_time(case.notification.wall(each.updated_at)),
            }
            for case, each in items[:most]
            for words in (
                brief(
                    asdict(
                        words_of(case, each)
                        if each.listing and each.is_queued
                        else own_words(case)
                    )
                ),
            )
        ],
    }


async def _retry(runtime: Runtime, _caller: Caller, fields: Fields) -> Record:
    """Retry failed and waiting deliveries, and count the failures that will not be resent."""
    coordinator, channel, uids = runtime.coordinator, None, None
    view = coordinator.view
    if "channel" in fields:
        channel = known_channel(coordinator.directory.roster, fields["channel"]).name
    if "uid" in fields:
        uids = await coordinator.async_find(uid=fields["uid"])
    if uids is None:
        hurried = _count(
            runtime, (e for e in view.queued() if channel in (None, e[1].channel))
        )
    else:
        hurried = sum(
            each.state in SENDING for uid in uids for each in view.cases[uid].messages()
        )
    now = runtime.coordinator.clock.now()
    not_resent = Counter(
        "expired" if case.notification.has_expired(now) else "needless"
        for case in map(view.cases.__getitem__, uids or ())
        if not view.owed(case, now)
        for each in case.messages()
        if each.state is DeliveryState.FAILED
    )
    return {
        "resent": await coordinator.async_retry(uids, channel),
        "hurried": hurried,
        "expired": not_resent["expired"],
        "needless": not_resent["needless"],
    }


ADMIN_COMMANDS: Final = {
    "health": Command(_health, {"most": probatio.All(int, probatio.Range(min=0))}),
    "retry": Command(_retry, {"uid": WORD, "channel": WORD}),
}
