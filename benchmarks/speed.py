"""How soon pushes arrive: alone, in a burst, and behind trouble."""

from collections.abc import Iterator, Sequence
from functools import partial
from statistics import median
import time

from lab.house import PHONES
from lab.waiting import wait_for

from .figure import MS, Figure
from .harness import (
    AUTOMATION,
    DRAIN_TIMEOUT,
    FLOOR,
    FLOOR_TOPIC,
    SEND,
    Bench,
    Options,
    bench,
    in_turns,
)

# Core's MQTT client batches its subscriptions, so wait this long for them to be sent.
SUBSCRIBING = 2.0


def _against_floor(
    name: str, target: float | None, ours: Sequence[float], floor: Sequence[float]
) -> Figure:
    mine, bare = median(ours) * MS, median(floor) * MS
    detail = f"{mine:.2f} ms against the floor's {bare:.2f} ms, medians of {len(ours)}"
    return Figure(name, mine / bare, "x", target, detail)


def latency(options: Options) -> Iterator[Figure]:
    """Time one notification, raised by action and over MQTT."""
    rounds = options.size(200)
    with bench(options) as b:
        b.boot({}, automation=[AUTOMATION])
        b.house.wait_until_online(b.broker)
        time.sleep(SUBSCRIBING)
        b.warm_up()
        calls = (partial(b.time_calls, SEND), partial(b.time_calls, FLOOR))
        name = "Action call to the last of 3 pushes"
        yield _against_floor(name, 1.5, *in_turns(rounds, *calls))
        publishes = (b.time_publishes, partial(b.time_publishes, topic=FLOOR_TOPIC))
        name = "MQTT publish to the last of 3 pushes"
        yield _against_floor(name, None, *in_turns(rounds, *publishes))


def burst(options: Options) -> Iterator[Figure]:
    """Time many calls that are made at once."""
    size = options.size(1000)
    with bench(options) as b:
        b.warm_up()
        bursts = (partial(b.time_burst, each, size) for each in (SEND, FLOOR))
        sides = in_turns(options.size(10), *bursts)
        name = f"Burst of {size:,}, less full collections on both sides"
        yield _against_floor(name, 1.72, *([t.net for t in side] for side in sides))
        name = "The same, with the collections that each side brings on"
        yield _against_floor(name, None, *([t.whole for t in side] for side in sides))


def stall(options: Options) -> Iterator[Figure]:
    """Watch the event loop and the memory during a burst over MQTT."""
    size = options.size(10_000)
    with bench(options) as b:
        b.warm_up()
        with b.watched() as stalls, b.profiled("stall"):
            b.peak_memory = before = b.memory()
            took = b.time_publishes(size)
        yield stalls.figure(f"Stall: an MQTT burst of {size:,}")
        name, detail = "Memory in that burst, over idle", f"all pushed in {took:.1f} s"
        yield Figure(name, b.peak_memory - before, "MB", 20, detail)


def critical(options: Options) -> Iterator[Figure]:
    """Time a critical notification while a backlog drains."""
    size = max(options.size(10_000), 1000)
    with bench(options) as b:
        b.warm_up()
        b.relay.fail(503)
        # Queue a tenth more, since some are sent before the critical one is raised.
        for _ in range(11):
            b.call(SEND, b.messages(size // 10))
        b.relay.recover()
        b.relay.clear()
        b.house.owner.call("notify_tree.retry")
        wait_for(lambda: all(map(b.relay.accepted, PHONES)), "the backlog to move")
        start = b.call(SEND, [{"message": "Leak", "priority": "critical"}])["at"]
        b.house.wait_until_idle(DRAIN_TIMEOUT)
        pushes = b.relay.accepted()
        leaks = [push.at for push in pushes if push.json["message"] == "Leak"]
        if len(leaks) != len(PHONES):
            raise RuntimeError(f"The critical one made {len(leaks)} pushes")
        waiting = sum(push.at > start for push in pushes) // len(PHONES) - 1
        name, detail = "A critical behind a backlog", f"{waiting:,} were waiting"
        yield Figure(name, (max(leaks) - start) * MS, "ms", 100, detail)


def hang(options: Options) -> Iterator[Figure]:
    """Time two phones' pushes while the relay never answers for the third."""
    size = options.size(150)
    with bench(options) as b:
        b.warm_up()
        usual = median(_time_healthy(b) for _ in range(size)) * MS
        b.relay.hang(to="carol")
        slowest = max(_time_healthy(b) for _ in range(size)) * MS
        name = f"Delay of healthy phones while one hangs, worst of {size}"
        yield Figure(name, slowest - usual, "ms", 50, f"usually {usual:.2f} ms")


def _time_healthy(b: Bench) -> float:
    b.relay.clear()
    start = b.call(SEND, b.messages(1))["at"]
    return max(b.relay.wait(to=phone)[0].at for phone in ("alice", "bob")) - start
