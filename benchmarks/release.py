"""Whether this checkout is as fast as the last release, in two houses that take turns."""

from collections.abc import Callable, Iterator
from statistics import median

from .bench import SEND, Bench, Options, bench
from .figure import MS, Figure

# Two houses on the same code differ by up to 2% in a single notification, and 5% in
# a burst. Each target allows about twice that.
SINGLE_TARGET = 1.05
BURST_TARGET = 1.1
BURST_ROUNDS = 10


def compare(options: Options) -> Iterator[Figure]:
    """Time an action call, an MQTT publish and a burst, in both houses."""
    rounds, size = options.size(400), options.size(1000)

    def call(house: Bench) -> float:
        return house.time_calls(SEND)

    def burst(house: Bench) -> float:
        took = house.time_calls(SEND, size)
        # Otherwise this house's last writes would slow the other house's turn.
        house.house.wait_until_idle()
        return took

    with bench(options) as checkout, bench(options, released=True) as release:
        checkout.warm_up()
        release.warm_up()
        for name, measure, turns, target in (
            ("action call to the last of 3 pushes", call, rounds, SINGLE_TARGET),
            (
                "MQTT publish to the last push",
                Bench.time_publishes,
                rounds,
                SINGLE_TARGET,
            ),
            (f"burst of {size:,}", burst, BURST_ROUNDS, BURST_TARGET),
        ):
            ours, released = _medians_in_turns(measure, turns, checkout, release)
            detail = (
                f"{ours * MS:.2f} ms against the release's {released * MS:.2f} ms,"
                f" medians of {turns}"
            )
            yield Figure(
                f"Over the release: {name}", ours / released, "x", target, detail
            )


def _medians_in_turns(
    measure: Callable[[Bench], float], rounds: int, *houses: Bench
) -> list[float]:
    """Alternate who goes first, so that neither house always meets warm caches."""
    times: dict[Bench, list[float]] = {house: [] for house in houses}
    for number in range(rounds):
        for house in reversed(houses) if number % 2 else houses:
            times[house].append(measure(house))
    return [median(times[house]) for house in houses]
