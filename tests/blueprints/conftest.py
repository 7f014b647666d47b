"""A home at night, in which Bob also has mail and SMS."""

import pytest

from custom_components.notify_tree.channels.resend import ResendChannel
from tests.channels.helpers import EMAIL, PHONE

ASLEEP = {"quiet_hours": {"from": "22:00", "to": "07:00"}}


class Bob:
    """Starts the home, and has what reached Bob by other ways than his phone."""

    def __init__(self, home, resend, twilio):
        self._home, self._resend, self._twilio = home, resend, twilio

    async def start(self, *, asleep=False, **section):
        bob = {"email": EMAIL, "phone": PHONE} | (ASLEEP if asleep else {})
        channels = {"mail": self._resend.channel(), "sms": self._twilio.channel()}
        await self._home.start({"channels": channels, "people": {"bob": bob}} | section)

    @property
    def mails(self):
        return [request.json for request in self._resend.accepted()]

    @property
    def texts(self):
        return [request.form["Body"] for request in self._twilio.accepted()]


@pytest.fixture(autouse=True)
def night(freezer):
    freezer.move_to("2030-01-01 03:00:00+00:00")


@pytest.fixture
def bob(home, resend, twilio, monkeypatch):
    monkeypatch.setattr(ResendChannel, "pace", 0)
    return Bob(home, resend, twilio)


@pytest.fixture
def notify(home):
    async def call(message, *, title=None, target=None, user=None, **data):
        fields = {
            "message": message,
            "title": title,
            "target": target,
            "data": data or None,
        }
        given = {key: value for key, value in fields.items() if value is not None}
        await home.call("notify.notify_tree", user=user, **given)

    return call
