"""A sound home, to break one thing at a time."""

from copy import deepcopy

from homeassistant.helpers import entity_registry as er
import pytest

from tests.alerts.conftest import Sensors

LEAK = "binary_sensor.sink"
SMOKE = "binary_sensor.hall_smoke"
FREEZER = "sensor.freezer"
WARNING = "An alarm might not get through"


class SoundHome:
    """Leak, smoke and freezer alerts, with phones, SMS, mail and a shared channel."""

    def __init__(self, home, twilio, resend, slack):
        self.home, self.hass, self.relay = home, home.hass, home.relay
        self.twilio, self.resend, self.slack = twilio, resend, slack
        self.sensors = Sensors(home)
        self.config = {
            "channels": {
                "sms": twilio.channel(),
                "mail": resend.channel(),
                "chat": slack.channel(),
            },
            "contacts": {
                "neighbour": {"email": "neighbour@example.org"},
                "oma": {"phone": "+15555550123"},
            },
            "alerts": {
                "leak": {
                    "preset": "leak",
                    "to": "alice",
                    "escalate": [
                        {"after": "2m", "to": "bob"},
                        {"after": "10m", "to": ["neighbour", "oma"]},
                    ],
                },
                "smoke": {"preset": "smoke"},
                "freezer": {"preset": "freezer", "entity_id": FREEZER},
            },
        }

    async def start(self):
        sensors = self.sensors
        self.sink = sensors.device("Sink", "kitchen")
        await sensors.add(LEAK, "off", "moisture", name="Sink", entry=self.sink)
        await sensors.add(
            "sensor.sink_battery",
            "90",
            "battery",
            entry=self.sink,
            unit_of_measurement="%",
        )
        await sensors.add(SMOKE, "off", "smoke", "kitchen", "Hall smoke")
        await sensors.add(FREEZER, "-18", "temperature", unit_of_measurement="°C")
        await self.home.start(self.config)

    def _edited(self, changes):
        self.config = deepcopy(self.config)
        for path, value in changes.items():
            *above, key = path.split(".")
            section = self.config
            for each in above:
                section = section.setdefault(each, {})
            if value is None:
                del section[key]
            else:
                section[key] = value
        return self.config

    async def edit(self, changes):
        """Set values by their dotted paths, or with None delete them, and reload."""
        await self.home.reload(self._edited(changes))

    async def edit_and_restart(self, changes):
        await self.home.restart_with(self._edited(changes))

    async def phone_sensor(self, token, sensor, state, **attributes):
        """Give a phone a sensor, as the app registers it."""
        entry = er.async_get(self.hass).async_get_or_create(
            "sensor",
            "mobile_app",
            f"webhook-{token}_{sensor}",
            config_entry=self.home.phones[token],
        )
        self.hass.states.async_set(entry.entity_id, state, attributes)

    def confirm_probes(self):
        """Answer the probes as the Android app does."""
        for probe in self.relay.probes:
            if probe.json["data"].get("confirmation"):
                event = "mobile_app_notification_received"
                self.hass.bus.async_fire(event, probe.json["data"])
        self.relay.probes.clear()

    def found(self, level=None):
        """Return (kind, subject) of what the last check found, without checking again."""
        return {
            (each.kind, each.subject)
            for each in self.home.runtime.safety.findings
            if level in (None, each.level)
        }

    def warnings(self, token="alice"):
        pushes = self.home.pushes(token)
        return [each["message"] for each in pushes if each.get("title") == WARNING]

    @property
    def sensor(self):
        return self.hass.states.get("binary_sensor.notify_tree_safety").state


@pytest.fixture
async def sound(freezer, home, twilio, resend, slack):
    """It is noon on a Tuesday."""
    freezer.move_to("2027-01-12 12:00:00+00:00")
    house = SoundHome(home, twilio, resend, slack)
    await house.start()
    assert house.found("broken") == set()
    return house
