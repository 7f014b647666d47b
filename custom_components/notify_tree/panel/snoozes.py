"""What a snooze covers, as the panel tells it before and after the choice."""

from ..engine import HOME
from ..reporting import records
from ..reporting.records import Record
from ..runtime import Runtime
from .pages import open_uids


def scope(runtime: Runtime, record: Record) -> Record:
    """Return what a snooze of a notification covers, beside the notification."""
    tree = runtime.coordinator.directory.tree
    is_subject = record["source"] != HOME and record["site"] is None
    return {
        "group": record["group"] is not None,
        "thread": record["thread"] is not None,
        "type": record["type"],
        "source": tree.name(record["source"]) if is_subject else None,
    }


def of_entry(runtime: Runtime, person: str, entry: Record) -> Record:
    """Return an entry's part of a snooze: what to snooze, its scope and any end."""
    view, now = runtime.coordinator.view, runtime.coordinator.clock.now()
    uids = open_uids(entry)
    # A member of a higher priority passes the snooze, and so wakes its group.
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
