"""Measures reading a long history, and whether that delays a critical notification."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from statistics import median
import time

import psutil

from lab.house import PHONES
from lab.waiting import now, wait_for

from .figure import MS, Figure
from .harness import MB, REST, Bench, Options, bench
from .large_home import multiply, restart_with_history

# Who searches, for what, and whether the inbox has it.
SEARCHES = {
    "a word of every notification": ("bob", "garage", True),
    "one letter": ("bob", "d", True),
    "two common words": ("bob", "door gara", True),
    "two common words that never meet": ("bob", "door boiler", False),
    "a word of the oldest notification": ("bob", "cafe", True),
    "earlier messages of a long thread": ("bob", "washing", True),
    "a common word that only others had": ("carol", "boiler", False),
}
_SEARCH_RUNS = 9


def long_history(options: Options) -> Iterator[Figure]:
    """Time indexing, searching and marking all read, and criticals sent meanwhile."""
    size = options.size(1_000_000)
    with bench(options) as b:
        restart_with_history(b, size)
        start = now()
        b.house.wait_until_online(b.broker)
        b.time_publishes()
        delay = max(_time_critical(b) for _ in range(5))
        yield Figure(
            "A critical while the index is built, worst of 5", delay, "ms", 100
        )
        wait_for(lambda: not _search(b, "bob", "cafe")["partial"], "the index", 3600)
        yield Figure(f"Building the index of {size:,}", now() - start, "s")

        for name, wanted in SEARCHES.items():
            before = _processor_time(b)
            took = median(_time_search(b, *wanted) for _ in range(_SEARCH_RUNS))
            used = (_processor_time(b) - before) / _SEARCH_RUNS * MS
            detail = f"{used:.0f} ms of Home Assistant's processor time"
            yield Figure(f"Search for {name}", took, "ms", 100, detail)

        with ThreadPoolExecutor(4) as pool:
            # No index serves this filter, so each reads the whole history.
            query = b.house.owner.query
            scans = [
                pool.submit(query, "notify_tree.history", type="none") for _ in range(4)
            ]
            time.sleep(REST)
            delay = _time_critical(b)
            for scan in scans:
                scan.result()
            yield Figure("A critical behind four scans and a resolve", delay, "ms", 100)

            start = now()
            marking = pool.submit(b.house.users["bob"].call, "notify_tree.mark_read")
            time.sleep(REST)
            delay = _time_critical(b)
            marking.result()
        detail = f"marking took {now() - start:.1f} s"
        yield Figure("A critical while all is marked read", delay, "ms", 100, detail)


def large_messages(options: Options) -> Iterator[Figure]:
    """Measure the memory that listing very large messages takes."""
    size = options.size(1000)
    with bench(options) as b:
        b.house.send(message="x " * 125_000, to="bob")
        b.house.wait_until_idle()
        b.house.stop()
        multiply(b.house.database, size - 1, reworded=False)
        b.house.start()
        process, before = psutil.Process(b.house.pid), b.memory()
        with ThreadPoolExecutor(1) as pool:
            listing, peak = pool.submit(b.house.history, limit=size), before
            while not listing.done():
                peak = max(peak, process.memory_info().rss / MB)
                time.sleep(0.002)
        if len(listing.result()) != size:
            raise RuntimeError(f"The history did not list {size}")
    yield Figure(f"Peak of `history` with {size:,} of 250 kB", peak - before, "MB", 100)


def _processor_time(b: Bench) -> float:
    times = psutil.Process(b.house.pid).cpu_times()
    return times.user + times.system


def _search(b: Bench, name: str, text: str) -> dict:
    return b.house.users[name].command("notify_tree/inbox", search=text)


def _time_search(b: Bench, name: str, text: str, is_there: bool) -> float:
    start = now()
    found = _search(b, name, text)["notifications"]
    took = now() - start
    if bool(found) is not is_there:
        raise RuntimeError(f"The search for {text!r} found {len(found)}")
    return took * MS


def _time_critical(b: Bench) -> float:
    """Time a critical that follows, over MQTT, a `resolve` of an unknown id."""
    b.relay.clear()
    [critical] = b.messages(1)
    start = now()
    b.broker.publish("notify_tree/resolve", {"id": "unknown"})
    b.broker.publish("notify_tree/raise", critical | {"priority": "critical"})
    return (b.last_push(len(PHONES)) - start) * MS
