"""The migration from storage format 2 to 3, which rewrites only unfinished notifications.

Format 2 stored a summary as a notification of its own. Format 3 marks its items as a
bundle instead. Rows may still be in format 1 here, so this touches only the fields that
both formats share.
"""

from contextlib import suppress
import sqlite3
from typing import Any, Final

import orjson

from .damaged_rows import UNREADABLE

type StoredRow = dict[str, Any]

_CRITICAL: Final = 3
_RECHECK: Final = 1800.0
_SENT_STATES: Final = ("sent", "handed_over")
_FORMAT_1_OCCASIONS: Final = {
    "during quiet hours": "quiet_hours",
    "while snoozed": "snooze",
}
_SUMMARIES: Final = "SELECT uid FROM notifications WHERE kind = 'summary'"
_STATEMENTS: Final = (
    # See `damage.py`.
    "CREATE TABLE damaged (source TEXT NOT NULL, key TEXT, content)",
    f"DELETE FROM live WHERE uid IN ({_SUMMARIES})",
    f"DELETE FROM unindexed WHERE uid IN ({_SUMMARIES})",
    "DELETE FROM notifications WHERE kind = 'summary'",
    # Rebuild the search index, which now includes senders, groups and phrases.
    "INSERT OR IGNORE INTO unindexed SELECT uid FROM notifications ORDER BY uid",
    "DELETE FROM memory WHERE shelf = 'incident_beginnings'",
    # An answer now applies only to the members that the person was shown, so drop the
    # pending actions of the others.
    """DELETE FROM memory
    WHERE shelf = 'answer_orders' AND json_valid(value) AND NOT value ->> 'was_shown'""",
    """UPDATE memory SET value = json_remove(value, '$.was_shown')
    WHERE shelf = 'answer_orders' AND json_valid(value)""",
    # A rate-limit window now holds (time, count) pairs instead of times.
    """UPDATE memory SET value = (
        SELECT json_group_array(json_array(each.value, 1)) FROM json_each(memory.value) AS each
    ) WHERE shelf IN ('throttle_windows', 'recent_incidents') AND json_valid(value)""",
    # Convert the people's marks to identities. Contacts get theirs from the current
    # settings.
    """INSERT INTO memory
    SELECT 'identities', key, json_quote(
        iif(value ->> 0 = 'gone', ':deleted', substr(value ->> 0, length('identity:') + 1))
    ) FROM memory WHERE shelf = 'people_marks' AND json_valid(value)
        AND (value ->> 0 = 'gone' OR value ->> 0 LIKE 'identity:%')""",
    "DELETE FROM memory WHERE shelf IN ('people_marks', 'channel_marks', 'audience_marks')",
    # The steady clock starts no earlier than the last notification.
    """INSERT INTO memory
    SELECT 'clock', 'reading', json_object('time', raised_at, 'offset', 0)
    FROM notifications WHERE json_valid(body) AND body ->> 'site' IS NULL
    ORDER BY rowid DESC LIMIT 1""",
)


def upgrade(connection: sqlite3.Connection) -> None:
    """Bring the rows of a database of format 2 to format 3, in the caller's transaction."""
    _upgrade_deliveries(connection)
    _upgrade_incidents(connection)
    for statement in _STATEMENTS:
        connection.execute(statement)


def _upgrade_deliveries(connection: sqlite3.Connection) -> None:
    rows = connection.execute(
        """SELECT deliveries.rowid, body FROM live CROSS JOIN deliveries USING (uid)
        WHERE json_valid(body)"""
    ).fetchall()
    summaries: dict[str, tuple[StoredRow, StoredRow | None]] = {}
    for rowid, body in rows:
        # A row that is left as it is will be set aside when it is read.
        with suppress(*UNREADABLE):
            row = orjson.loads(body) | {"bundle": None}
            is_waiting = row["state"] == "waiting"
            if uid := row.get("carrier"):
                if uid not in summaries:
                    summaries[uid] = _summary(connection, uid)
                row["bundle"], sent = summaries[uid]
                # We no longer wait for the summary's receipt, so treat it as delivered.
                row["awaits"] = None
                if is_waiting:
                    row["state"] = sent["state"] if sent else "carried"
            elif is_waiting and row.get("awaits"):
                row["state"] = "ringing"
            connection.execute(
                "UPDATE deliveries SET state = ?, body = ? WHERE rowid = ?",
                (row["state"], orjson.dumps(row).decode(), rowid),
            )


def _summary(
    connection: sqlite3.Connection, uid: str
) -> tuple[StoredRow, StoredRow | None]:
    """Return the bundle that replaces a summary, and its delivery if that was sent."""

    def bodies(table: str) -> list[StoredRow]:
        query = f"SELECT body FROM {table} WHERE uid = ? AND json_valid(body)"
        return [orjson.loads(body) for (body,) in connection.execute(query, (uid,))]

    listing = next((plan["listing"] or {} for plan in bodies("plans")), {})
    hold = listing.get("hold") or _format_1_hold(listing.get("occasion", ""))
    deliveries = bodies("deliveries")
    bundle = {"id": uid, "kind": hold["kind"], "batch": hold["batch"]}
    if hold["kind"] == "runaway":
        bundle["counted"] = max(listing["count"] - listing["items"], 0)
    bundle["quiet"] = any(each.get("cause") == "refresh" for each in deliveries)
    return bundle, next(
        (each for each in deliveries if each["state"] in _SENT_STATES), None
    )


def _format_1_hold(occasion: str) -> StoredRow:
    if not occasion.endswith(" digest"):
        return {"kind": _FORMAT_1_OCCASIONS.get(occasion, "backlog"), "batch": ""}
    rule = occasion.removeprefix("in your ").removesuffix(" digest")
    return {"kind": "digest", "batch": rule.replace(" ", "_")}


def _upgrade_incidents(connection: sqlite3.Connection) -> None:
    """Give each open incident the record of its problem, and an unanswered alarm a recheck."""
    rows = connection.execute(
        """SELECT uid, n.body ->> 'priority', plans.body
        FROM live CROSS JOIN notifications AS n USING (uid) CROSS JOIN plans USING (uid)
        WHERE json_valid(n.body) AND json_valid(plans.body)
            AND n.body ->> 'conduct' IS NOT NULL"""
    ).fetchall()
    for uid, priority, body in rows:
        # A row that is left as it is will be set aside when it is read.
        with suppress(*UNREADABLE):
            plan = orjson.loads(body)
            plan["problem"] = {
                "is_alarm": priority == _CRITICAL,
                "cleared": plan.pop("cleared"),
                "has_data": not plan.pop("in_doubt"),
            }
            connection.execute(
                "UPDATE plans SET body = ? WHERE uid = ?",
                (orjson.dumps(plan).decode(), uid),
            )
            if priority == _CRITICAL:
                connection.execute(
                    """UPDATE notifications SET body = json_set(body, '$.conduct.recheck', ?)
                    WHERE uid = ? AND NOT EXISTS (
                        SELECT 1 FROM facts WHERE uid = notifications.uid AND kind = 'Answered'
                    )""",
                    (_RECHECK, uid),
                )
