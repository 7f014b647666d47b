"""What one safety check of a large home costs."""

from collections.abc import Iterator
import time

import psutil

from .figure import Figure
from .harness import Options, bench

ENTITIES_PER_DEVICE = 5
# Alerts follow a change of a registry a second later.
SETTLING = 3.0


def measure(options: Options) -> Iterator[Figure]:
    """Check a home from scratch, as after an edit, and again, as each minute does."""
    devices, count, people = (options.size(n) for n in (3000, 200, 40))
    guests = [f"guest_{n}" for n in range(people - 3)]
    step = {"after": "5m", "to": ["alice", "bob"]}
    section = {
        "contacts": {
            key: {"at": f"area:room_{n}", "email": f"{key}@example.org"}
            for n, key in enumerate(guests)
        },
        "alerts": {
            f"room_{n}": {
                "domain": "sensor",
                "at": f"area:room_{n}",
                "above": 5,
                "priority": "critical" if n % 4 == 0 else "normal",
            }
            | ({"escalate": step} if n % 4 == 0 else {})
            for n in range(count - 1)
        }
        | {"offline": {"preset": "offline"}},
        "mqtt": False,
    }
    with bench(options) as b:
        house = b.house
        house.probe("furnish", rooms=count, entities=devices * ENTITIES_PER_DEVICE)
        house.reload(section)
        time.sleep(SETTLING)
        process = psutil.Process(house.pid)

        def check(name: str) -> Iterator[Figure]:
            with b.watched() as stalls:
                before = sum(process.cpu_times()[:2])
                found = house.owner.query("notify_tree.check")["findings"]
                used = sum(process.cpu_times()[:2]) - before
            yield Figure(f"CPU of {name}", used, "s", 1, f"{len(found)} findings")
            yield stalls.figure(f"Stall: {name}")

        house.owner.query("notify_tree.check")
        # One more entity, and the previews are made again.
        house.set_state("sensor.new", "0")
        yield from check(
            f"a check of {devices:,} devices, {count} alerts, {people} people"
        )
        yield from check("the next check, with nothing changed")
