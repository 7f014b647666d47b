"""Play a leak, a failing bridge and a dead phone in a real Home Assistant, with every server on loopback."""

import argparse
from contextlib import suppress
import signal
import sys

from homeassistant.const import RESTART_EXIT_CODE

from lab.hass import PASSWORD
from lab.process import tool

from . import bridge, dead_token_warning, leak, ordinary_week
from .home import DemoHome, start_home
from .mismatch import Mismatch


def main() -> int:
    """Play, and then stay up unless this is a check."""
    parser = argparse.ArgumentParser("scripts/demo", description=__doc__)
    parser.add_argument(
        "--check", action="store_true", help="exit, and fail unless all really arrived"
    )
    check = parser.parse_args().check
    sys.stdout.reconfigure(line_buffering=True)
    for ending in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(ending, signal.default_int_handler)
    with suppress(KeyboardInterrupt), start_home() as home:
        try:
            print("==> Living through an ordinary week, to fill the panel")
            ordinary_week.live_through(home)
            print("==> A leak in the utility room\n")
            leak.play(home)
            print(f"\n==> A bridge with {bridge.DEVICES} devices fails\n")
            bridge.play(home)
            print("\n==> A phone dies, and nobody would have known\n")
            dead_token_warning.play(home)
        except (Mismatch, TimeoutError) as error:
            log = "".join(home.house.complaints()[:5])
            print(f"\nThe demo failed. {error}\n{log}", file=sys.stderr)
            return 1
        if check:
            print("\nEvery message arrived, once.")
            return 0
        _print_addresses(home)
        while home.house.wait() == RESTART_EXIT_CODE:
            home.house.start()
        print("Home Assistant has ended.")
    return int(check)


def _print_addresses(home: DemoHome) -> None:
    publish = f"{tool('mosquitto_pub')} -h {home.broker.host} -p {home.broker.port}"
    print(f"""
Look around:
  The panel      {home.house.url}/notify-tree
  Log in as      alice (an admin), bob or carol, with the password {PASSWORD}
  Mail           {home.mailpit.url}
  ntfy           {home.ntfy.url}/{leak.CELLAR}
  Configuration  {home.house.folder / "configuration.yaml"}

Raise one yourself:
  {publish} -t notify_tree/raise/area/flat -m "The window is open"

Fail the bridge, and mend it with `online`:
  {publish} -t {bridge.AVAILABILITY} -r -m offline

Ctrl-C stops everything.""")


if __name__ == "__main__":
    sys.exit(main())
