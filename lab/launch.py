"""Runs Home Assistant without its mDNS listener, which no setting keeps on loopback."""

import atexit
from functools import partialmethod
import gc
import runpy

from zeroconf import Zeroconf


def leave_out_mdns_listener() -> None:
    """Keep every later Zeroconf off the multicast port."""
    Zeroconf.__init__ = partialmethod(Zeroconf.__init__, unicast=True)


if __name__ == "__main__":
    leave_out_mdns_listener()
    # Freeing each object, once Home Assistant and its threads have ended, takes seconds.
    atexit.register(gc.freeze)
    runpy.run_module("homeassistant", run_name="__main__", alter_sys=True)
