"""Measure Notify Tree in a real Home Assistant. Exits with 1 if a target is missed."""

import argparse
import os
from pathlib import Path
import platform
import pstats
import sys

from lab import DEV

from . import (
    alerts,
    history_queries,
    history_size,
    large_home,
    memory,
    reminders,
    safety,
    speed,
    stalls,
)
from .figure import Figure
from .harness import Options

BENCHMARKS = {
    "latency": speed.latency,
    "burst": speed.burst,
    "reminders": reminders.cost,
    "stall": speed.stall,
    "stalls": stalls.stalls,
    "held": stalls.held,
    "reload": stalls.reload,
    "critical": speed.critical,
    "hang": speed.hang,
    "routing": large_home.routing,
    "history": large_home.history,
    "search": history_queries.long_history,
    "large": history_queries.large_messages,
    "rows": history_size.rows,
    "memory": memory.memory,
    "growth": memory.growth,
    "kept": memory.kept,
    "waiting": memory.waiting,
    "alerts": alerts.measure,
    "safety": safety.measure,
}


def main() -> int:
    """Run the chosen benchmarks, and print each figure as it comes."""
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", choices=BENCHMARKS, help="default: all")
    parser.add_argument(
        "--quick",
        action="store_true",
        help="small sizes, with no verdict in the exit code",
    )
    parser.add_argument(
        "--runs", type=int, default=1, help="repeat each, and give each figure's range"
    )
    parser.add_argument(
        "--profile", action="store_true", help="run cProfile in bursts and stalls"
    )
    arguments = parser.parse_args()
    profiles = _empty_folder(DEV / "profiles") if arguments.profile else None
    options = Options(arguments.quick, profiles)

    print(
        f"{platform.machine()}, {os.process_cpu_count()} cores, load {os.getloadavg()[0]:.1f}"
    )
    missed = False
    for name in arguments.names or (["burst"] if profiles else BENCHMARKS):
        runs = [_run(name, options) for _ in range(arguments.runs)]
        missed |= any(figure.missed for run in runs for figure in run)
        if len(runs) > 1:
            ranges = map(Figure.range_of, zip(*runs, strict=True))
            print(f"In {len(runs)} runs:", *ranges, "", sep="\n", flush=True)
    if profiles:
        for profile in sorted(profiles.iterdir()):
            pstats.Stats(str(profile)).strip_dirs().sort_stats("tottime").print_stats(
                30
            )
    return int(missed and not (arguments.quick or profiles))


def _run(name: str, options: Options) -> list[Figure]:
    figures = []
    for figure in BENCHMARKS[name](options):
        print(figure, flush=True)
        figures.append(figure)
    return figures


def _empty_folder(folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    for old in folder.iterdir():
        old.unlink()
    return folder


if __name__ == "__main__":
    sys.exit(main())
