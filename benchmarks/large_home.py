"""Measures how a large home and a long history affect routing, the inbox and start-up."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
import sqlite3
from statistics import median

from lab.house import PHONES
from lab.waiting import now

from .figure import MS, Figure
from .harness import SEND, Bench, Options, bench

PAGE = 50

# Copies the rows that the product wrote for one notification, a minute apart.
# Every tenth is in one thread, and Carol has one in a hundred. The copies are synced to
# disk here, or Notify Tree's first commit would have to wait for gigabytes of them.
_MULTIPLY = """
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = FULL;
    PRAGMA cache_size = -262144;
    BEGIN;
    CREATE TEMP TABLE model AS SELECT * FROM notifications;
    CREATE TEMP TABLE model_deliveries AS SELECT * FROM deliveries;
    CREATE TEMP TABLE model_inbox AS SELECT * FROM inbox;
    CREATE TEMP TABLE copies AS
        SELECT printf('%0*x', length(uid), n) AS uid, lower(hex(randomblob(16))) AS id,
            raised_at - 60 * ({count} + 1 - n) AS at, n,
            iif(n % 10 = 5, 'washer', NULL) AS thread, iif({reworded}, CASE
                WHEN n = 1 THEN 'Meet at the café'
                WHEN n % 10 = 5 THEN 'Washing has ' || (n % 90) || ' minutes left'
                WHEN n % 2 THEN 'The boiler pressure is low (' || n || ')'
                ELSE 'The door is open (' || n || ')'
            END, body ->> 'message') AS message
        FROM model, (
            WITH RECURSIVE numbers(n) AS (
                SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < {count}
            ) SELECT n FROM numbers
        );
    INSERT INTO notifications
        SELECT c.uid, c.id, kind, type, source, c.thread, at, named, json_set(
            body, '$.uid', c.uid, '$.id', c.id, '$.raised_at', at, '$.occurred_at', at,
            '$.thread', c.thread, '$.message', message
        ) FROM copies AS c CROSS JOIN model;
    INSERT INTO deliveries
        SELECT c.uid, number, state, channel, replace(body, m.uid, c.uid)
        FROM copies AS c CROSS JOIN model_deliveries AS m;
    INSERT INTO inbox (party, uid, thread)
        SELECT party, c.uid, c.thread FROM copies AS c CROSS JOIN model_inbox
        WHERE party != 'carol' OR n % 100 = 0;
    UPDATE inbox SET replaced = 1 WHERE thread IS NOT NULL
        AND uid < (SELECT max(uid) FROM copies WHERE thread IS NOT NULL);
    COMMIT;
    PRAGMA journal_mode = WAL;
"""


def routing(options: Options) -> Iterator[Figure]:
    """Compare the event loop's time in one `send`, in a small and a large home."""
    entities, rounds = options.size(10_000), options.size(200)
    with bench(options) as small, bench(options) as large:
        _grow(small, entities // 10, people=10)
        _grow(large, entities, people=100)
        pairs = [(_time_routing(small), _time_routing(large)) for _ in range(rounds)]
        for b in (small, large):
            waiting = b.house.owner.query("notify_tree.status")["queue"]["waiting"]
            if waiting != rounds * len(PHONES):
                raise RuntimeError(f"{rounds} notifications made {waiting} deliveries")
    few, many = (median(times) * MS for times in zip(*pairs, strict=True))
    name = f"Routing with {entities:,} entities and 100 people"
    detail = (
        f"{many:.2f} ms against {few:.2f} ms with a tenth of each, for one audience"
    )
    yield Figure(name, many / few, "x", 1.5, detail)


def _grow(b: Bench, entities: int, people: int) -> None:
    """Add entities, and people who each live in a room of their own."""
    others = range(people - len(PHONES))
    persons = [{"id": f"guest_{n}", "name": f"Guest {n}"} for n in others]
    b.boot(
        {"people": {f"guest_{n}": {"at": f"area:room_{n}"} for n in others}},
        person=persons,
    )
    b.house.probe("furnish", rooms=len(others), entities=entities)
    b.warm_up()
    # With nothing going out, a `send` only routes and queues.
    b.relay.fail(429, retry_after=600)


def _time_routing(b: Bench) -> float:
    return b.call(SEND, [b.messages(1)[0] | {"source": "binary_sensor.leak"}])["held"]


def restart_with_history(b: Bench, size: int) -> None:
    """Restart the house with `size` notifications in its history."""
    b.time_calls(SEND)
    b.house.stop()
    multiply(b.house.database, size - 1)
    b.house.start()


def history(options: Options) -> Iterator[Figure]:
    """Time a page of the inbox, and start-up, with a very long history."""
    size = options.size(1_000_000)
    with bench(options) as b:
        restart_with_history(b, size)
        pairs = [(b.boot(None), b.boot({})) for _ in range(3)]
        bare, ours = map(median, zip(*pairs, strict=True))
        detail = f"{ours:.2f} s against {bare:.2f} s without Notify Tree, medians of 3"
        yield Figure(
            f"Start-up added, with {size:,} stored", ours - bare, "s", 1, detail
        )

        unread = b.house.owner.query("notify_tree.status")["unread"]["bob"]
        if unread != size - size // 10 + 1:
            raise RuntimeError(f"The inbox holds {unread} of {size}")
        took = median(_time_inbox(b) for _ in range(20)) * MS
        detail = (
            f"the file has {b.house.database.stat().st_size / size:.0f} bytes for each"
        )
        yield Figure(
            f"Inbox page of {PAGE}, with {size:,} stored", took, "ms", 50, detail
        )


def multiply(database: Path, count: int, *, reworded: bool = True) -> None:
    """Add older copies of a database's one notification, which are not indexed yet."""
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(_MULTIPLY.format(count=count, reworded=reworded))


def _time_inbox(b: Bench) -> float:
    start = now()
    page = b.house.users["bob"].query("notify_tree.inbox", limit=PAGE)["notifications"]
    took = now() - start
    if len(page) != PAGE:
        raise RuntimeError(f"The page holds {len(page)} in place of {PAGE}")
    return took
