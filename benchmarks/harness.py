"""The benchmark harness: a house, a broker, and a core notify group as the baseline.

The reports call that baseline the floor.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
import time
from typing import Any, NamedTuple

import psutil

from lab.broker import Mosquitto
from lab.house import PHONES, House
from lab.standins import AMPLE_QUOTA, Relay
from lab.waiting import now, wait_for

from .figure import MS, Figure

SEND = "notify_tree.send"
FLOOR = "notify.floor"
GROUP = {
    "platform": "group",
    "name": "floor",
    "services": [
        {"action": f"mobile_app_{phone}"}
        for phone in ("alice_s_iphone", "bob_s_pixel", "carol_s_pixel")
    ],
}
RAISE_TOPIC = "notify_tree/raise"
FLOOR_TOPIC = "floor/raise"
# The automation that a user would write to forward MQTT messages to that group.
AUTOMATION = {
    "mode": "parallel",
    "triggers": {"trigger": "mqtt", "topic": FLOOR_TOPIC, "qos": 1},
    "actions": {
        "action": FLOOR,
        "data": {
            "title": "{{ trigger.payload_json.title }}",
            "message": "{{ trigger.payload_json.message }}",
        },
    },
}
# Pause between two calls, so that one call's leftover work does not slow the next.
REST = 0.02
DRAIN_TIMEOUT = 600.0
MB = 1 << 20


@dataclass(frozen=True)
class Options:
    """The command-line options that every benchmark gets."""

    quick: bool = False
    profiles: Path | None = None

    def size(self, full: int) -> int:
        """Return a count, or a small part of it on a quick run."""
        return max(full // 50, min(full, 10)) if self.quick else full


class BurstTime(NamedTuple):
    """A burst's duration, with and without its full garbage collections."""

    whole: float
    net: float


@dataclass
class Stalls:
    """The longest stall, garbage collection, and stall excluding collections."""

    longest: float = 0
    collection: float = 0
    other: float = 0

    def figure(self, name: str) -> Figure:
        """Return the longest stall, whatever caused it."""
        detail = (
            f"{self.other * MS:.0f} ms apart from garbage collections,"
            f" of which the longest took {self.collection * MS:.0f} ms"
        )
        return Figure(name, self.longest * MS, "ms", 50, detail)


class Bench:
    """Raises numbered notifications, and times their pushes at the relay."""

    def __init__(self, house: House, broker: Mosquitto, options: Options) -> None:
        """Keep the servers."""
        self.house = house
        self.relay = house.relay
        self.broker = broker
        self.peak_memory = 0.0
        self._options = options
        self._numbers = count()

    def boot(self, section: Mapping[str, Any] | None, **others: Any) -> float:
        """Restart, and return the start-up time.

        `section` is the `notify_tree:` configuration, or None to run without Notify
        Tree.
        """
        house = self.house
        if house.pid:
            house.owner.command(
                "config_entries/disable",
                entry_id=house.entry_id(),
                disabled_by="user" if section is None else None,
            )
            house.stop()
        house.configure(section, notify=[GROUP], **others)
        start = now()
        house.start()
        loaded = "notify_tree" in house.owner.rest("GET", "/api/config")["components"]
        if loaded is (section is None):
            raise RuntimeError(f"Notify Tree is {'loaded' if loaded else 'not loaded'}")
        return house.probe("started_at") - start

    def messages(self, number: int) -> list[dict[str, Any]]:
        """Return the data of some calls, each with a text of its own."""
        return [
            {"title": "Garage", "message": f"The door is open ({next(self._numbers)})"}
            for _ in range(number)
        ]

    def call(self, action: str, calls: Sequence[Mapping[str, Any]]) -> dict[str, float]:
        """Make calls from inside Home Assistant, all at once."""
        return self.house.probe("call", action=action, calls=calls, rest=REST)

    def time_calls(self, action: str, number: int = 1) -> float:
        """Return the time from some calls to their last push."""
        self.relay.clear()
        start = self.call(action, self.messages(number))["at"]
        return self.last_push(number * len(PHONES)) - start

    def time_burst(self, action: str, number: int) -> BurstTime:
        """Collect garbage, time a burst of calls, and wait until the queue is empty."""
        self.house.probe("collect")
        before = self.house.probe("time_in_full_collections")
        with self.profiled(f"burst-{action}"):
            took = self.time_calls(action, number)
        collecting = self.house.probe("time_in_full_collections") - before
        self.house.wait_until_idle()
        return BurstTime(took, took - collecting)

    def time_publishes(self, number: int = 1, topic: str = RAISE_TOPIC) -> float:
        """Return the time from some publishes to their last push."""
        self.relay.clear()
        messages = self.messages(number)
        start = now()
        self.broker.publish(topic, *messages)
        time.sleep(REST)
        return self.last_push(number * len(PHONES)) - start

    def last_push(self, number: int) -> float:
        """Wait for exactly so many pushes, and return when the last one came."""
        requests = self.relay.requests

        def arrived() -> bool:
            self.peak_memory = max(self.peak_memory, self.memory())
            return len(requests) >= number

        wait_for(arrived, f"{number} pushes", DRAIN_TIMEOUT)
        if len(requests) != number:
            raise RuntimeError(f"{len(requests)} pushes came in place of {number}")
        return requests[-1].at

    def warm_up(self) -> None:
        """Send a few messages both ways, so that imports and connections are not measured."""
        for _ in range(5):
            self.time_calls(FLOOR)
            self.time_calls(SEND)

    def memory(self) -> float:
        """Return Home Assistant's resident memory, in MB."""
        return psutil.Process(self.house.pid).memory_info().rss / MB

    @contextmanager
    def watched(self) -> Iterator[Stalls]:
        """Collect garbage, and then measure the event loop's stalls during a block."""
        stalls = Stalls()
        self.house.probe("collect")
        self.house.probe("watch_loop")
        yield stalls
        found = self.house.probe("longest_stalls")
        stalls.longest, stalls.collection, stalls.other = found

    @contextmanager
    def profiled(self, name: str) -> Iterator[None]:
        """Profile Home Assistant during a block, if profiles are wanted."""
        if self._options.profiles is None:
            yield
            return
        self.house.probe("start_profile")
        yield
        self.house.probe("save_profile", path=f"{self._options.profiles / name}.prof")


def in_turns[T](rounds: int, *measures: Callable[[], T]) -> list[list[T]]:
    """Repeat some measurements, alternating the order so that caches favour none."""
    sides: list[tuple[Callable[[], T], list[T]]] = [(each, []) for each in measures]
    for number in range(rounds):
        for measure, results in reversed(sides) if number % 2 else sides:
            results.append(measure())
    return [results for _, results in sides]


@contextmanager
def bench(options: Options) -> Iterator[Bench]:
    """Yield a running house with Notify Tree, listening to the broker."""
    with (
        TemporaryDirectory() as folder,
        Relay(AMPLE_QUOTA) as relay,
        Mosquitto(Path(folder, "broker"), settings=["max_queued_messages 0"]) as broker,
    ):
        house = House(Path(folder, "house"), relay, link=False, probe=True)
        house.copy_integration()
        try:
            ready = Bench(house, broker, options)
            ready.boot({})
            house.add_mqtt(broker)
            house.wait_until_online(broker)
            yield ready
        finally:
            house.kill()
        if complaints := house.complaints():
            raise RuntimeError(f"Home Assistant logged:\n{''.join(complaints[:5])}")
