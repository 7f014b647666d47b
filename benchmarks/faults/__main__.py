"""Inject faults into a real Home Assistant under load.

Exits with 1 if the audit fails.
"""

import argparse
from pathlib import Path
import shutil
import sys
from tempfile import mkdtemp

from .injector import run


def main() -> int:
    """Run, and keep the servers' files unless all went well."""
    parser = argparse.ArgumentParser("python -m benchmarks.faults", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="chooses order and moments")
    parser.add_argument(
        "--long",
        action="store_true",
        help="10,000 notifications, and each fault 5 times",
    )
    parser.add_argument(
        "--wide", action="store_true", help="with Telegram, calls and a speaker too"
    )
    arguments = parser.parse_args()
    folder = Path(mkdtemp(prefix="notify-tree-faults-"))
    print(f"Seed {arguments.seed}, in {folder}")
    size = {"rounds": 5, "total": 10_000} if arguments.long else {}
    findings = run(folder, arguments.seed, **size, wide=arguments.wide)
    print(findings)
    if findings.whole:
        shutil.rmtree(folder)
    return int(not findings.whole)


if __name__ == "__main__":
    sys.exit(main())
