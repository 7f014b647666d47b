"""How much of the disk the history takes."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
import sqlite3

from lab.waiting import wait_for

from .figure import Figure
from .harness import SEND, Options, bench


def rows(options: Options) -> Iterator[Figure]:
    """Measure the whole database, with its indexes, after some ordinary notifications."""
    size, bursts = options.size(1000), 5
    with bench(options) as b:
        b.boot({})
        for _ in range(bursts):
            b.time_calls(SEND, size)
        b.house.wait_until_idle()
        # A search brings the index of words up to date.
        search = partial(b.house.owner.command, "notify_tree/inbox", search="door")
        wait_for(lambda: not search()["partial"], "the index")
        b.house.stop()
        with closing(sqlite3.connect(b.house.database)) as database:
            [(waiting,)] = database.execute("SELECT count(*) FROM unindexed")
        if waiting:
            raise RuntimeError("The index of words is not complete")
        each = b.house.database.stat().st_size / (size * bursts) / 1000
        yield Figure("Disk for a notification to three phones", each, "kB", 2.5)
