"""A home at three in the morning, with sensors, a neighbour and a wall clock that can jump."""

import time
from types import SimpleNamespace

import pytest

from custom_components.notify_tree import clock
from lab.push_predicates import rings
from tests.calm.conftest import Fleet

NEIGHBOUR = "+15555550124"


@pytest.fixture(autouse=True)
def night(request):
    if "hass" in request.fixturenames:
        request.getfixturevalue("freezer").move_to("2027-01-04 03:00:00+00:00")


@pytest.fixture
def fleet(freezer, home):
    return Fleet(home)


@pytest.fixture
def set_clock(monkeypatch):
    """Return a function that puts the wall clock off by some seconds, as NTP would."""
    wrong_by = [0]
    clocks = SimpleNamespace(
        time=lambda: time.time() + wrong_by[0],
        monotonic=lambda: time.monotonic(),  # noqa: PLW0108 - the freezer replaces it
    )
    monkeypatch.setattr(clock, "time", clocks)
    return lambda seconds: wrong_by.__setitem__(0, seconds)


def rang(home, phone="alice"):
    """Return the words of the pushes that rang on a phone."""
    return [push["message"] for push in home.pushes(phone) if rings(push)]


def texts(twilio, number=NEIGHBOUR):
    """Return the SMS that a number was sent."""
    return [
        each.form["Body"] for each in twilio.accepted(number) if "Body" in each.form
    ]


def with_neighbour(twilio, **alerts):
    return {
        "channels": {"sms": twilio.channel()},
        "contacts": {"neighbour": {"name": "Nora", "phone": NEIGHBOUR, "at": []}},
        "alerts": alerts,
    }


async def trip(home, fleet, sensor, seconds=1):
    """Have a sensor on for a moment."""
    await fleet.set("on", sensor)
    await home.advance(seconds)
    await fleet.set("off", sensor)
