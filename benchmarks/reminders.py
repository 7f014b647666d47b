"""What a reminder costs the engine after two weeks without an answer."""

from collections.abc import Iterator
from statistics import median
import time

from custom_components.notify_tree.engine import DAY, MINUTE
from tests.engine.incidents import AREAS, incident
from tests.engine.world import World, person

from .figure import MS, Figure
from .harness import Options

GAP = 10 * MINUTE


def cost(options: Options) -> Iterator[Figure]:
    """Time each reminder of one grouped alarm to three phones, on a simulated clock."""
    world = World([person(key) for key in ("alice", "bob", "carol")], parents=AREAS)
    incident(world, "Leak", repeat=(GAP,))
    world.told()
    days = [
        median(_time_reminder(world) for _ in range(int(DAY / GAP)))
        for _ in range(2 if options.quick else 14)
    ]
    detail = f"{days[-1] * MS:.2f} ms against {days[0] * MS:.2f} ms of CPU, medians"
    name = f"A reminder on day {len(days)}, against day 1"
    yield Figure(name, days[-1] / days[0], "x", 1.5, detail)


def _time_reminder(world: World) -> float:
    start = time.process_time()
    world.advance(GAP)
    took = time.process_time() - start
    if len(world.told()) != len(world.roster.people):
        raise RuntimeError("A reminder did not reach every phone")
    return took
