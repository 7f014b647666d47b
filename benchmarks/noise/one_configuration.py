"""Simulates one configuration in its own process, and prints its pushes as JSON."""

from dataclasses import asdict
from importlib import import_module
import json
import logging
from pathlib import Path
import sys
from tempfile import TemporaryDirectory

from lab.hass import Hass
from lab.launch import leave_out_mdns_listener

from .clock import Clock
from .home import RUNAWAY_AUTOMATION, notify_tree_section
from .week import START, bad_day, bad_week


def main(side: str, length: str, seed: str) -> None:
    """Simulate a `week` or a `day`, with the `defaults` or with `group`."""
    logging.basicConfig(level=logging.ERROR)
    # Core complains of a missing JPEG library, which no camera here needs.
    logging.getLogger("homeassistant.components.camera").setLevel(logging.CRITICAL)
    # A flood logs this line by the thousand, and the table says what it cost.
    logging.getLogger("custom_components.notify_tree").addFilter(
        lambda record: "reached nobody" not in record.getMessage()
    )
    week = (bad_day if length == "day" else bad_week)(int(seed))
    leave_out_mdns_listener()
    clock = Clock(START)
    clock.install()
    # Import only now, so that core picks up the simulated clock's time functions.
    player = import_module(".player", __package__)
    with TemporaryDirectory(prefix="notify-tree-noise-") as name:
        folder = Path(name)
        installation = Hass(folder)
        installation.configure(
            notify_tree_section(grouped=side == "group"),
            automation=[RUNAWAY_AUTOMATION],
        )
        # The checkout is on the path too, so make sure the config folder's integration
        # is imported.
        sys.path.insert(0, name)
        integration = Path(import_module("custom_components.notify_tree").__file__)
        if not integration.is_relative_to(folder):
            raise ImportError(f"The {side} side would run {integration}")
        log = player.WeekPlayer(week, folder, clock).play()
    json.dump([asdict(push) for push in log], sys.stdout)


if __name__ == "__main__":
    main(*sys.argv[1:])
