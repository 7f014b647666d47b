"""The SQL queries on the history.

Each runs on one of the database's reading threads.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass
from itertools import batched, dropwhile, islice, pairwise
import sqlite3
from typing import Any, Final, NamedTuple

from ..engine import (
    DEDUP_WINDOW,
    FACT_TYPES,
    GENERATED_IDS_KEPT,
    Case,
    Claims,
    Delivery,
    LeftOut,
    Notification,
    Plan,
    Stored,
    is_person,
)
from ..phrases import beginning
from . import search
from .codec import PHRASES, decode, encode
from .damaged_rows import Inspection
from .search import Vocabulary
from .shelf_types import SHELVES

_AMONG: Final = "uid IN (SELECT value FROM json_each(?))"
# Load only this many cases at a time at start-up. Each may take 256 KiB until its text
# is shortened.
_READ_AT_ONCE: Final = 20
_HEADLINE_LENGTH: Final = 80
_COLUMNS: Final = ("uid", "id", "kind", "type", "source", "thread")
_NOTIFICATION: Final = ", ".join(("body", *_COLUMNS))
_NEWEST_UID: Final = f"""
    SELECT max(uid) FROM notifications WHERE uid GLOB '{"[0-9a-f]" * 14}*'"""
# Call Python's casefold only for non-ASCII types, since each call takes the GIL from
# the event loop.
_TYPE_FITS: Final = (
    "iif(n.type GLOB '*[^ -~]*', casefold(n.type), lower(n.type)) GLOB ?"
)
# A group appears in an inbox once, as the oldest of its members in that inbox.
_GROUP_MEMBERS_IN_INBOX: Final = """
    FROM members AS own JOIN members AS other USING (group_uid)
    JOIN inbox AS its ON its.uid = other.uid AND its.party = ? AND NOT its.replaced"""
_ENTRY: Final = "ifnull((SELECT group_uid FROM members WHERE uid = n.uid), n.uid)"
_IS_ENTRY: Final = f"NOT EXISTS (SELECT 1 {_GROUP_MEMBERS_IN_INBOX} WHERE own.uid = n.uid AND other.uid < n.uid)"


@dataclass(frozen=True, slots=True, kw_only=True)
class Filter:
    """Which notifications to list. Every field that is set must match."""

    uids: Collection[str] | None = None
    id: str | None = None
    # The node at or below which they were raised.
    source: str | None = None
    # A pattern, in any letter case.
    type: str | None = None
    person: str | None = None
    # With `person`: only what is in their inbox now, or only what is unread there.
    inbox: bool = False
    unread: bool = False
    search: str | None = None
    vocabulary: Vocabulary = ()
    # List only the newest matching member of each group.
    one_of_group: bool = False
    since: float | None = None
    # Only the notifications that are older than this uid.
    before: str | None = None
    limit: int = 50


@dataclass(frozen=True, slots=True)
class Listed:
    """A case in a person's inbox, and whether they have read it."""

    case: Case
    read: bool
    # All the members of its group that are in that inbox.
    members: Sequence[Case]


def cases(connection: sqlite3.Connection, uids: Collection[str]) -> list[Case]:
    """Return whole cases, oldest first, or raise DamageError."""

    def rows(columns: str, table: str, order: str = "uid") -> sqlite3.Cursor:
        query = f"SELECT uid, {columns} FROM {table} WHERE {_AMONG} ORDER BY {order}"
        return connection.execute(query, (encode(list(uids)),))

    found: dict[str, Case] = {}
    inspection = Inspection()
    for uid, live, *row in rows(f"uid IN live, {_NOTIFICATION}", "notifications"):
        with inspection.of("notifications", uid):
            found[uid] = Case(_notification(*row), live=bool(live))
    uids = found.keys()
    for uid, body in rows("body", "plans"):
        with inspection.of("plans", uid):
            found[uid].plan = decode(Plan, body)
    for uid, rowid, kind, body in rows("rowid, kind, body", "facts"):
        with inspection.of("facts", uid, rowid):
            _add_fact(found[uid], kind, body)
    for uid, number, state, channel, body in rows(
        "number, state, channel, body", "deliveries", "uid, number"
    ):
        with inspection.of("deliveries", uid, number):
            found[uid].deliveries.append(
                decode(
                    Delivery, body, uid=uid, number=number, state=state, channel=channel
                )
            )
    for uid, site, body in rows("site, body", "claims"):
        with inspection.of("claims", uid, site):
            found[uid].claims[site] = decode(Claims, body)
    for uid, party, replaced in rows("party, replaced", "inbox"):
        with inspection.of("inbox", uid, party):
            found[uid].parties[party] = bool(int(replaced))
    inspection.conclude()
    return list(found.values())


def _notification(body: str, *columns: object) -> Notification:
    return decode(Notification, body, **dict(zip(_COLUMNS, columns, strict=True)))


def _add_fact(case: Case, kind: str, body: str) -> None:
    if kind == LeftOut.__name__:
        case.left_out = decode(LeftOut, body).bystanders
    else:
        case.facts = case.facts.merged(decode(FACT_TYPES[kind], body))


def _shelves(connection: sqlite3.Connection) -> dict[str, dict[str, Any]]:
    shelves: dict[str, dict[str, Any]] = defaultdict(dict)
    inspection = Inspection()
    for shelf, key, value in connection.execute("SELECT * FROM memory"):
        with inspection.of("memory", shelf, key):
            shelves[shelf][key] = decode(SHELVES[shelf], value)
    inspection.conclude()
    return shelves


def stored(connection: sqlite3.Connection, now: float) -> Stored:
    """Load the live cases, the recent ones for deduplication, and the shelves."""
    uids = connection.execute(
        """SELECT uid FROM live
        UNION SELECT uid FROM members WHERE group_uid IN (
            SELECT group_uid FROM live CROSS JOIN members USING (uid)
        )
        UNION SELECT uid FROM notifications WHERE named AND raised_at > :since
        UNION SELECT uid FROM (
            SELECT uid, raised_at FROM notifications ORDER BY uid DESC LIMIT :recent
        ) WHERE raised_at > :since""",
        {"since": now - DEDUP_WINDOW, "recent": GENERATED_IDS_KEPT},
    )
    shelves = _shelves(connection)
    (last_uid,) = connection.execute(_NEWEST_UID).fetchone()
    found = []
    for batch in batched(sorted(uid for (uid,) in uids), _READ_AT_ONCE, strict=False):
        for case in cases(connection, batch):
            case.abridge()
            case.forget_old_rounds()
            found.append(case)
    unplanned = connection.execute(
        """SELECT uid FROM live WHERE uid NOT IN (SELECT uid FROM plans)
        AND uid IN (SELECT key FROM damaged WHERE source = 'plans')"""
    )
    return Stored(found, shelves, last_uid or "", [uid for (uid,) in unplanned])


def matching(connection: sqlite3.Connection, wanted: Filter) -> list[str]:
    """Return the uids that pass a filter, newest first."""
    words = wanted.search and search.terms(connection, wanted.search, wanted.vocabulary)
    if words and wanted.person and wanted.inbox:
        found = search.in_inbox(connection, wanted.person, words, unread=wanted.unread)
        return page_of(found, wanted.before, wanted.limit)
    tables, uid = "notifications AS n", "n.uid"
    if wanted.person is not None:
        tables, uid = "inbox AS i CROSS JOIN notifications AS n USING (uid)", "i.uid"
    order, before = uid, f"{uid} < ?"
    if wanted.search:
        tables = "words CROSS JOIN notifications AS n ON n.rowid = words.rowid"
        if wanted.person is not None:
            tables += " CROSS JOIN inbox AS i USING (uid)"
        order = "words.rowid"
        before = "words.rowid < (SELECT rowid FROM notifications WHERE uid = ?)"
    # An inbox lists only the first member of each group, unless specific uids are asked
    # for.
    folds = wanted.inbox and wanted.uids is None
    tests = [
        (test, value)
        for test, value in (
            ("i.party = ?", wanted.person),
            ("i.replaced = ?", 0 if wanted.inbox or wanted.unread else None),
            ("i.read = ?", 0 if wanted.unread else None),
            (
                f"{uid} IN (SELECT value FROM json_each(?))",
                None if wanted.uids is None else encode(list(wanted.uids)),
            ),
            (before, wanted.before),
            ("n.id = ?", wanted.id),
            (_TYPE_FITS, wanted.type and wanted.type.casefold()),
            ("+n.raised_at >= ?", wanted.since),
            ("? IN (SELECT value FROM json_each(n.body, '$.path'))", wanted.source),
            (
                "words MATCH ?",
                search.query(words, wanted.person) if words else None,
            ),
            (_IS_ENTRY, wanted.person if folds else None),
        )
        if value is not None
    ]
    where = " AND ".join(test for test, _ in tests) or "true"
    entry = _ENTRY if wanted.one_of_group else uid
    rows = connection.execute(
        f"SELECT {uid}, {entry} FROM {tables} WHERE {where} ORDER BY {order} DESC LIMIT ?",
        [*(value for _, value in tests), -1 if wanted.one_of_group else wanted.limit],
    )
    with closing(rows):
        return list(islice(_first_of_each(rows), wanted.limit))


def _first_of_each(rows: Iterable[tuple[str, str]]) -> Iterator[str]:
    seen = set()
    for uid, entry in rows:
        if entry not in seen:
            seen.add(entry)
            yield uid


def page_of(uids: Iterable[str], after: str | None, limit: int) -> list[str]:
    """Return up to `limit` uids from the start of a list, or from after the uid `after`."""
    if after is not None:
        uids = islice(dropwhile(lambda uid: uid != after, uids), 1, None)
    return list(islice(uids, limit))


def listing(connection: sqlite3.Connection, wanted: Filter) -> list[Case]:
    """Return the cases that pass a filter, newest first."""
    return in_order(connection, matching(connection, wanted))


def in_order(connection: sqlite3.Connection, uids: Sequence[str]) -> list[Case]:
    """Return whole cases in the order of their uids."""
    found = {case.uid: case for case in cases(connection, uids)}
    return [found[uid] for uid in uids if uid in found]


def entries(
    connection: sqlite3.Connection, uids: Sequence[str], person: str
) -> list[Listed]:
    """Return the cases among some uids that a person has, each with its group."""
    query = f"SELECT uid, read FROM inbox WHERE {_AMONG} AND +party = ?"
    read = dict(connection.execute(query, (encode(uids), person)))
    members_query = f"SELECT other.uid {_GROUP_MEMBERS_IN_INBOX} WHERE own.uid = ?"
    return [
        Listed(
            case,
            bool(read[case.uid]),
            _cases_of(connection, members_query, (person, case.uid))
            if case.notification.group
            else (),
        )
        for case in in_order(connection, [uid for uid in uids if uid in read])
    ]


def recent_types(
    connection: sqlite3.Connection, person: str | None, among: int
) -> dict[str, str]:
    """Return the types of the newest `among` notifications, each with its latest headline."""
    newest = (
        "SELECT uid FROM inbox WHERE party = :person AND replaced = 0"
        if person
        else "SELECT uid FROM notifications"
    )
    # Load the whole notification only if it contains phrases, since its headline may
    # then need translating.
    query = f"""
        SELECT type, substr(coalesce(body ->> 'title', body ->> 'message'), 1, :length),
            iif(body -> '{PHRASES}' IS NULL, NULL, uid)
        FROM notifications WHERE uid IN (
            SELECT max(uid) FROM notifications
            WHERE kind = 'event' AND uid IN ({newest} ORDER BY uid DESC LIMIT :among)
            GROUP BY type
        ) ORDER BY uid DESC"""
    values = {"person": person, "among": among, "length": _HEADLINE_LENGTH}
    return {
        type_: _headline(cases(connection, [uid])[0].notification) if uid else headline
        for type_, headline, uid in connection.execute(query, values).fetchall()
    }


def _headline(notification: Notification) -> str:
    return beginning(notification.title or notification.message, _HEADLINE_LENGTH)


def latest_with_id(connection: sqlite3.Connection, id_: str) -> list[Case]:
    """Return the newest case of an id, if there is one."""
    query = "SELECT uid FROM notifications WHERE id = ? ORDER BY uid DESC LIMIT 1"
    return _cases_of(connection, query, (id_,))


def current_in_thread(connection: sqlite3.Connection, thread: str) -> list[Case]:
    """Return a thread's newest case, and older ones that are not replaced in some inbox."""
    query = """
        SELECT uid FROM inbox WHERE thread = :thread AND NOT replaced
        UNION SELECT max(uid) FROM notifications
        WHERE thread = :thread AND kind = 'event'"""
    return _cases_of(connection, query, {"thread": thread})


def in_group(connection: sqlite3.Connection, uid: str) -> list[Case]:
    """Return the members of a group."""
    return _cases_of(connection, "SELECT uid FROM members WHERE group_uid = ?", (uid,))


def with_failures(
    connection: sqlite3.Connection, channel: str | None, since: float
) -> list[Case]:
    """Return the cases with a delivery that failed since a time."""
    query = """
        SELECT DISTINCT uid FROM deliveries INDEXED BY deliveries_failed
        WHERE state = 'failed' AND body ->> 'updated_at' >= :since
            AND (:channel IS NULL OR channel = :channel)"""
    return _cases_of(connection, query, {"channel": channel, "since": since})


def latest_by_source(connection: sqlite3.Connection) -> list[Case]:
    """Return the newest case that was raised at each source, oldest first."""
    query = "SELECT max(uid) FROM notifications WHERE kind = 'event' GROUP BY source"
    return _cases_of(connection, query, ())


def unread(connection: sqlite3.Connection) -> dict[str, int]:
    """Return how many entries each person has not read."""
    counts, inspection = {}, Inspection()
    for party, count in connection.execute("SELECT party, count FROM unread"):
        with inspection.of("unread", party):
            counts[party] = int(count)
    inspection.conclude()
    return {party: count for party, count in counts.items() if is_person(party)}


def volume(
    connection: sqlite3.Connection, edges: Sequence[float]
) -> list[dict[str, int]]:
    """Return the counts by type for each interval between consecutive times in `edges`."""
    query = """
        SELECT type, count(*) FROM notifications INDEXED BY notifications_time
        WHERE raised_at >= ? AND raised_at < ? AND kind = 'event'
        GROUP BY type ORDER BY 2 DESC"""
    return [dict(connection.execute(query, span)) for span in pairwise(edges)]


class Noise(NamedTuple):
    """How often one sender raised one type.

    The sender is an alert, automation or script. Other notifications are counted by
    source.
    """

    kind: str | None
    raiser: str | None
    name: str | None
    type: str
    # None if the notifications came from several sources.
    source: str | None
    times: int


def noisiest(connection: sqlite3.Connection, since: float, limit: int) -> list[Noise]:
    """Return what was raised most since a time. Each return of a problem counts."""
    query = """
        SELECT kind, raiser, max(name), type,
            iif(min(source) = max(source), source, NULL), sum(times)
        FROM (
            SELECT type, source, n.body ->> '$.raised_by.name' AS name,
                iif(is_named, n.body ->> '$.raised_by.kind', NULL) AS kind,
                iif(is_named, n.body ->> '$.raised_by.id', NULL) AS raiser,
                1 + ifnull(plans.body ->> '$.problem.came_back', 0) AS times
            FROM (
                SELECT *, body ->> '$.raised_by.kind'
                    IN ('alert', 'automation', 'script') AS is_named
                FROM notifications WHERE raised_at >= ? AND kind = 'event'
                    AND type NOT GLOB 'notify_tree.*' AND json_valid(body)
            ) AS n LEFT JOIN plans ON plans.uid = n.uid AND json_valid(plans.body)
        )
        GROUP BY kind, ifnull(raiser, source), type
        ORDER BY 6 DESC, ifnull(raiser, source), type LIMIT ?"""
    return [Noise(*row) for row in connection.execute(query, (since, limit))]


def _cases_of(connection: sqlite3.Connection, query: str, values: Any) -> list[Case]:
    return cases(connection, [uid for (uid,) in connection.execute(query, values)])
