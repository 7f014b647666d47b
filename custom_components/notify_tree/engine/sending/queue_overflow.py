"""Limits the queue's size. When it is full, the lowest priority is dropped first."""

from itertools import islice
from math import ceil
from typing import Final

from ..model.abridging import bulk_of
from ..model.delivery import PENDING
from ..model.holds import Objection
from ..model.notification import HOUR, MINUTE, Notification, Priority
from ..model.reasons import Why
from ..model.refusals import Refusal, RefusalCode
from ..state.key_value_store import TROUBLES
from ..state.ledger import Ledger
from .dispatch import Dispatcher

MAX_WAITING: Final = 100_000
# The most memory that large, live notifications may take together.
MAX_LARGE_MB: Final = 5

# The share of the queue that is dropped at once, since finding it means a full scan.
_ROOM: Final = 0.01
_DROPPED: Final = Objection(Why.QUEUE_FULL())


def make_room(
    ledger: Ledger, dispatcher: Dispatcher, notification: Notification, now: float
) -> None:
    """Drop the oldest of a lower priority if the queue is full, or raise Refusal."""
    load, priority = dispatcher.load, notification.priority
    if (
        priority is not Priority.CRITICAL
        and (size := bulk_of(notification))
        and size + sum(ledger.large.values()) > MAX_LARGE_MB * 1_000_000
    ):
        raise Refusal(RefusalCode.TOO_MUCH_TEXT, limit=str(MAX_LARGE_MB))
    if load.total() < MAX_WAITING:
        return
    trouble = {
        "kind": "queue_full",
        "limit": f"{MAX_WAITING:,}",
        "until": now - now % MINUTE + HOUR,
    }
    ledger.memory.put(TROUBLES, "queue_full", trouble)
    lowest = min(+load, default=priority)
    if lowest >= priority:
        if priority is Priority.CRITICAL:
            return
        raise Refusal(RefusalCode.QUEUE_FULL, limit=f"{MAX_WAITING:,}")
    pending = (
        (case, delivery)
        for case in ledger.live_cases()
        for delivery in list(case.deliveries)
        if delivery.state in PENDING and delivery.priority is lowest
    )
    for case, delivery in islice(pending, ceil(MAX_WAITING * _ROOM)):
        dispatcher.withdraw(case, delivery, _DROPPED, now)
