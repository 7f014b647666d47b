"""Whether this checkout is as fast as the last release, in two houses that take turns."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from statistics import median

from .bench import SEND, Bench, Options, bench, in_turns
from .figure import MS, Figure

TARGET = 1.0
# Two processes of the same code differ by a few percent for as long as they run.
PAIRS = 6


def compare(options: Options) -> Iterator[Figure]:
    """Time an action call, an MQTT publish and a burst, in pairs of new houses."""
    turns: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for number in range(1 if options.quick else PAIRS):
        with ExitStack() as stack:
            houses = {
                released: stack.enter_context(bench(options, released=released))
                for released in ((True, False) if number % 2 else (False, True))
            }
            for name, times in _measure(options, houses[False], houses[True]):
                turns[name] += zip(*times, strict=True)
    for name, pairs in turns.items():
        ours, released = map(median, zip(*pairs, strict=True))
        detail = (
            f"{ours * MS:.2f} ms against the release's {released * MS:.2f} ms,"
            f" medians of {len(pairs)}"
        )
        # A machine's speed drifts, but is much the same for both sides of a turn.
        ratio = median(one / other for one, other in pairs)
        yield Figure(f"Over the release: {name}", ratio, "x", TARGET, detail)


def _measure(
    options: Options, *houses: Bench
) -> Iterator[tuple[str, list[list[float]]]]:
    """Yield each measure's name, with each house's times."""
    rounds, size = options.size(100), options.size(1000)

    def call(house: Bench) -> float:
        return house.time_calls(SEND)

    def burst(house: Bench) -> float:
        return house.time_burst(SEND, size).net

    for house in houses:
        house.warm_up()
    for name, measure, turns in (
        ("action call to the last of 3 pushes", call, rounds),
        ("MQTT publish to the last push", Bench.time_publishes, rounds),
        (f"burst of {size:,}", burst, 4),
    ):
        yield name, in_turns(turns, *(partial(measure, house) for house in houses))
