"""How much resident memory Notify Tree adds."""

from collections.abc import Iterator
from statistics import median

from lab.house import PHONES

from .figure import Figure
from .harness import FLOOR, RAISE_TOPIC, SEND, Bench, Options, bench

# How many MB memory may grow and still count as flat, allowing for the allocator and
# SQLite's page caches.
LEVEL = 5
# With its id and the surrounding JSON, this message is just under the 256 KiB limit.
LARGEST_MESSAGE = 256 * 1024 - 100


def memory(options: Options) -> Iterator[Figure]:
    """Measure memory when idle, and during a burst."""
    size = options.size(1000)
    with bench(options) as b:
        pairs = [(_idle(b, None, FLOOR), _idle(b, {}, SEND)) for _ in range(3)]
        bare, ours = map(median, zip(*pairs, strict=True))
        detail = f"{ours:.0f} MB against {bare:.0f} MB without it, medians of 3 starts"
        yield Figure("Memory when idle", ours - bare, "MB", 15, detail)

        b.peak_memory = idle = b.memory()
        b.time_calls(SEND, size)
        name = f"Memory in a burst of {size:,}, over idle"
        yield Figure(name, b.peak_memory - idle, "MB", 20)


def growth(options: Options) -> Iterator[Figure]:
    """Measure memory growth over many bursts."""
    size, bursts = options.size(1000), 10 if options.quick else 100
    with bench(options) as b:
        levels = []
        for _ in range(bursts):
            b.time_calls(SEND, size)
            levels.append(b.memory())
        tenth = bursts // 10
        early, late = median(levels[tenth : 2 * tenth]), median(levels[-tenth:])
        name = f"Memory growth over {size * bursts:,} notifications"
        detail = f"{early:.0f} MB in the second tenth, {late:.0f} MB in the last"
        yield Figure(name, late - early, "MB", LEVEL, detail)


def kept(options: Options) -> Iterator[Figure]:
    """Measure the memory that delivered large messages leave, also after a restart."""
    size = options.size(1500)
    with bench(options) as b:
        idle = _idle(b, {}, SEND)
        b.house.wait_until_online(b.broker)
        for number in range(size):
            b.relay.clear()
            text = f"{number} ".ljust(LARGEST_MESSAGE, "x")
            b.broker.publish(RAISE_TOPIC, {"id": f"large-{number}", "message": text})
            b.last_push(len(PHONES))
        b.house.wait_until_idle()
        name = f"Memory kept after {size:,} finished messages of 256 KiB"
        yield Figure(name, b.memory() - idle, "MB", 30)
        yield Figure("The same after a restart", _idle(b, {}, SEND) - idle, "MB", 30)


def waiting(options: Options) -> Iterator[Figure]:
    """Measure the memory used by large messages that a silence holds."""
    size = options.size(1000)
    with bench(options) as b:
        idle = _idle(b, {}, SEND)
        b.house.wait_until_online(b.broker)
        b.house.expect_in_log("Large notifications that wait")
        b.house.owner.query("notify_tree.silence", type="log", duration="1h")
        for number in range(size):
            text = f"{number} ".ljust(250_000, "x")
            b.broker.publish(RAISE_TOPIC, {"type": "log", "message": text})
        b.time_publishes()
        held = b.house.owner.query("notify_tree.status")["queue"]["held"] // len(PHONES)
        name = f"Memory for {size:,} held messages of 250 kB"
        detail = f"{held} are held, and the rest were refused"
        yield Figure(name, b.memory() - idle, "MB", 50, detail)


def _idle(b: Bench, section: dict | None, action: str) -> float:
    b.boot(section)
    b.time_calls(action)
    return b.memory()
