"""Fixtures for every test: real servers and stand-ins, all on loopback."""

from contextlib import ExitStack
from itertools import islice
import traceback

import pytest

# Imported first, or the harness's own `custom_components` package hides ours.
import custom_components  # noqa: F401
from lab.messengers import Signal
from lab.pushover import Pushover
from lab.servers import Mailpit, Mosquitto, Ntfy
from lab.standins import AMPLE_QUOTA, Monitor, Relay, Resend, Slack
from lab.twilio import Twilio
from tests.household import Household
from tests.night import FROZEN_AT

# The depth to which asyncio's own Python code records where a callback came from.
CREATION_FRAMES = 10
LONGEST_FILES = {
    f"test_{name}.py"
    for name in ("card", "delivery", "faults", "setup_in_ui", "upgrade")
}


@pytest.fixture(scope="session", autouse=True)
def short_creation_stacks():
    """Keep the loop's debug mode, without a copy of pytest's stack in every future."""
    walk_stack = traceback.walk_stack
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            traceback,
            "walk_stack",
            lambda frame: islice(walk_stack(frame), CREATION_FRAMES),
        )
        yield


def pytest_collection_modifyitems(items):
    """Run the long files first, so that the short files even out the workers."""
    items.sort(
        key=lambda item: (
            item.path.parent.name != "process",
            item.path.name not in LONGEST_FILES,
        )
    )


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Escape half characters in captured logs, which xdist cannot pass on."""
    report = yield
    report.sections = [
        (name, text.encode(errors="backslashreplace").decode())
        for name, text in report.sections
    ]
    return report


@pytest.fixture
def freezer(freezer):
    """The fake clock, which starts at the same moment in every run."""
    freezer.move_to(FROZEN_AT)
    return freezer


@pytest.fixture(autouse=True)
def custom_integrations(request):
    """Let Home Assistant find the integration, in the tests that have a `hass`."""
    if "freezer" in request.fixturenames:
        request.getfixturevalue("freezer")  # So that nothing is dated by the real clock
    if "hass" in request.fixturenames:
        if "recorder_mock" in request.fixturenames:
            request.getfixturevalue("recorder_mock")  # Must come before `hass`
        request.getfixturevalue("enable_custom_integrations")


@pytest.fixture
def hass_config_dir(hass_tmp_config_dir):
    """Give each test its own config folder, and so its own database."""
    return hass_tmp_config_dir


@pytest.fixture
def serve(socket_enabled, tmp_path_factory):
    """Start a server with options, for this test: `serve(Mosquitto, tls=True)`."""
    with ExitStack() as stack:

        def start(kind, **options):
            folder = tmp_path_factory.mktemp(kind.__name__.lower())
            return stack.enter_context(kind(folder, **options))

        yield start


@pytest.fixture
def mosquitto(serve):
    return serve(Mosquitto)


@pytest.fixture
def mailpit(serve):
    return serve(Mailpit)


@pytest.fixture
def ntfy(serve):
    return serve(Ntfy)


@pytest.fixture
def relay(socket_enabled):
    with Relay() as stand_in:
        yield stand_in


@pytest.fixture
def ample_quota(relay):
    """Give the relay a quota too large to matter, for a test that sends hundreds."""
    relay.daily_quota = AMPLE_QUOTA


@pytest.fixture
def twilio(socket_enabled):
    with Twilio() as stand_in:
        yield stand_in


@pytest.fixture
def pushover(socket_enabled):
    with Pushover() as stand_in:
        yield stand_in


@pytest.fixture
def signal(socket_enabled):
    with Signal() as stand_in:
        yield stand_in


@pytest.fixture
def resend(socket_enabled):
    with Resend() as stand_in:
        yield stand_in


@pytest.fixture
def slack(socket_enabled):
    with Slack() as stand_in:
        yield stand_in


@pytest.fixture
def monitor(socket_enabled):
    with Monitor() as stand_in:
        yield stand_in


@pytest.fixture
async def home(hass, relay, request):
    """A furnished home, in which Notify Tree is not yet set up."""
    household = Household(hass, relay, request)
    await household.furnish()
    yield household
    await household.stop()
