"""Simulate a bad week with the defaults, and with `group`.

Exits with 1 on a missed target.
"""

import argparse
import json
from pathlib import Path
import subprocess
import sys

from lab import ROOT

from . import report
from .measures import Push
from .week import bad_day, bad_week


def main() -> int:
    """Simulate each configuration in turn, and print the table."""
    parser = argparse.ArgumentParser("python -m benchmarks.noise", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="a bad day, not a week")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--logs", type=Path, help="a folder for each side's pushes")
    arguments = parser.parse_args()
    length, plan = ("day", bad_day) if arguments.quick else ("week", bad_week)
    alarms = plan(arguments.seed).alarms

    logs = {}
    for side, name in report.SIDES.items():
        print(f"{name}: a bad {length}, seed {arguments.seed}", flush=True)
        output = subprocess.check_output(
            [
                sys.executable,
                "-m",
                f"{__package__}.one_configuration",
                side,
                length,
                str(arguments.seed),
            ],
            cwd=ROOT,
        )
        if arguments.logs:
            arguments.logs.mkdir(parents=True, exist_ok=True)
            (arguments.logs / f"{side}.json").write_bytes(output)
        logs[side] = [Push(**fields) for fields in json.loads(output)]
        for line in report.details(logs[side], alarms):
            print(f"  {line}")

    rows = report.rows(logs, alarms)
    print("", report.HEADING, *rows, sep="\n")
    return int(any(row.missed for row in rows))


if __name__ == "__main__":
    sys.exit(main())
