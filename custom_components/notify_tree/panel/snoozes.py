"""Describes to the panel what a snooze would cover, and which snoozes are running."""

from ..engine import HOME
from ..reporting import records
from ..reporting.records import Record
from ..runtime import Runtime
from .list_records import open_uids


def scope(runtime: Runtime, record: Record) -> Record:
    """Return what a snooze would also cover: the group, thread, type or source."""
    tree = runtime.coordinator.directory.tree
    is_subject = record["source"] != HOME and record["site"] is None
    return {
        "group": record["group"] is not None,
        "thread": record["thread"] is not None,
        "type": record["type"],
        "source": tree.name(record["source"]) if is_subject else None,
    }


def of_entry(runtime: Runtime, person: str, entry: Record) -> Record:
    """Return an inbox entry's snooze fields: which uid, its scope and its end."""
    view, now = runtime.coordinator.view, runtime.coordinator.clock.now()
    uids = open_uids(entry)
    # A group is snoozed only while all its open members are. A member with a higher
    # priority may not be covered by the snooze.
    until = min(view.snoozed_until(person, uid, now) or 0 for uid in uids)
    covering = {
        snooze.uid: snooze.until
        for uid in (uids if until else ())
        for raised in (view.cases[uid].notification,)
        for snooze in view.preferences(person).snoozes_of(raised, raised.priority, now)
    }
    return {
        "snooze_uid": uids[0],
        "snooze_scope": scope(runtime, entry),
        "snoozed_until": records.iso_time(runtime.coordinator.clock.wall(until))
        if until
        else None,
        "snoozed_with_another": bool(until) and until not in map(covering.get, uids),
        "snoozes": list(covering),
    }
