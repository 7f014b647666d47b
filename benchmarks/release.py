"""Whether this checkout is as fast as the last release, in two houses that take turns."""

from collections.abc import Iterator
from functools import partial
from statistics import median

from .bench import SEND, Bench, Options, bench, in_turns
from .figure import MS, Figure

TARGET = 1.0


def compare(options: Options) -> Iterator[Figure]:
    """Time an action call, an MQTT publish and a burst, in both houses."""
    rounds, size = options.size(400), options.size(1000)

    def call(house: Bench) -> float:
        return house.time_calls(SEND)

    def burst(house: Bench) -> float:
        return house.time_burst(SEND, size).net

    with bench(options) as checkout, bench(options, released=True) as release:
        checkout.warm_up()
        release.warm_up()
        for name, measure, turns in (
            ("action call to the last of 3 pushes", call, rounds),
            ("MQTT publish to the last push", Bench.time_publishes, rounds),
            (f"burst of {size:,}", burst, options.size(10)),
        ):
            sides = (partial(measure, house) for house in (checkout, release))
            ours, released = map(median, in_turns(turns, *sides))
            detail = (
                f"{ours * MS:.2f} ms against the release's {released * MS:.2f} ms,"
                f" medians of {turns}"
            )
            yield Figure(
                f"Over the release: {name}", ours / released, "x", TARGET, detail
            )
