"""Fixtures for the tests that run a real Home Assistant process."""

from contextlib import ExitStack, contextmanager
import os

import pytest
import pytest_socket

from lab.browser import chromium, find_chromium
from lab.house import House
from lab.standins import AMPLE_QUOTA, DAILY_QUOTA, Relay
from tests.night import zone_at_night


@pytest.fixture(scope="module", autouse=True)
def loopback_sockets():
    """Keep sockets usable between tests, for servers that a module shares."""
    pytest_socket.enable_socket()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(pytest_socket, "disable_socket", lambda **_: None)
        yield


@pytest.fixture(autouse=True)
def verify_cleanup():
    """Turn off the harness's check for threads: here they are the shared servers'."""


@contextmanager
def watched_house(tmp_path_factory, daily_quota=DAILY_QUOTA, **options):
    """Yield a house, then shut it down and fail on what the integration logged."""
    with Relay(daily_quota) as relay:
        folder = tmp_path_factory.mktemp("house")
        house = House(folder, relay, zone=zone_at_night(), **options)
        try:
            yield house
        finally:
            house.stop()
    if complaints := house.complaints():
        pytest.fail(f"In {house.log_file}:\n{''.join(complaints[:5])}", pytrace=False)


@pytest.fixture
def make_house(tmp_path_factory):
    """Make further houses, or one with options."""
    with ExitStack() as stack:
        yield lambda **options: stack.enter_context(
            watched_house(tmp_path_factory, **options)
        )


@pytest.fixture
def house(make_house):
    """A furnished house that `house.boot(config)` starts."""
    return make_house()


@pytest.fixture(scope="module")
def shared_house(tmp_path_factory):
    """Like `house`, but one for a whole module, whose tests share no quota."""
    with watched_house(tmp_path_factory, AMPLE_QUOTA) as house:
        yield house


@pytest.fixture(scope="module")
def shared_serve(tmp_path_factory):
    """Like `serve`, but the servers last for a whole module."""
    with ExitStack() as stack:
        yield lambda kind, **options: stack.enter_context(
            kind(tmp_path_factory.mktemp(kind.__name__.lower()), **options)
        )


@pytest.fixture(scope="session")
def chromium_path():
    if path := find_chromium():
        return path
    if os.environ.get("CI") == "true":
        pytest.fail("Chromium is not on PATH, and CI may not skip browser tests")
    return pytest.skip("This test needs a browser, and Chromium is not on PATH")


@pytest.fixture
def browser(chromium_path):
    """Playwright's browser. Its event loop allows no wider scope than one test."""
    with chromium(chromium_path) as browser:
        yield browser
