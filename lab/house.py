"""A small furnished house, with three people and their phones."""

from dataclasses import asdict
from datetime import UTC, datetime, timedelta
import fcntl
from hashlib import sha256
import json
from pathlib import Path
import shutil
from tempfile import TemporaryDirectory
from typing import Any

from . import DEV
from .api import Phone, Sensor, User
from .hass import Hass, chosen_python
from .standins import Relay

FLOORS = {
    "Basement": ["Utility room", "Flat"],
    "Ground floor": ["Hall", "Kitchen", "Living room", "Garage"],
    "Upstairs": ["Bedroom", "Bathroom"],
}
# Entity id: name, device class, area, first state
SENSORS = {
    "binary_sensor.leak": ("Boiler leak sensor", "moisture", "utility_room", False),
    "binary_sensor.garage_door": ("Garage door", "garage_door", "garage", False),
    "binary_sensor.front_door": ("Front door", "door", "hall", False),
    "binary_sensor.motion": ("Hall motion sensor", "motion", "hall", False),
    "sensor.smoke_alarm_battery": ("Smoke alarm", "battery", "bedroom", 80),
}
SECURITY = ["binary_sensor.garage_door", "binary_sensor.front_door"]
PHONES = {"alice": "Alice's iPhone", "bob": "Bob's Pixel", "carol": "Carol's Pixel"}

UNSET_RELAY = "http://127.0.0.1:9/relay"


class House(Hass):
    """Home Assistant with floors, areas, sensors, people and phones, not yet started.

    Alice is the owner and has an iPhone. Bob and Carol are no admins, and have
    Android phones. `users`, `phones` and push tokens go by name in lower case.
    """

    def __init__(self, folder: Path, relay: Relay, **options: Any) -> None:
        """Copy a cached, furnished house, which saves one start of Home Assistant."""
        super().__init__(folder, **options)
        self.relay = relay
        model = _model()
        for source in (model / ".storage").iterdir():
            if source.name != "http":
                text = source.read_text().replace(UNSET_RELAY, relay.push_url)
                (folder / ".storage" / source.name).write_text(text)
        saved = json.loads((model / "inventory.json").read_text())
        port, url = {"port": self.port}, {"url": self.url}
        self.users = {key: User(**v | port) for key, v in saved["users"].items()}
        self.phones = {key: Phone(**v | url) for key, v in saved["phones"].items()}
        self.sensors = {key: Sensor(**v | url) for key, v in saved["sensors"].items()}

    def travel(self, offset: timedelta) -> None:
        """Move the relay's clock too, so that its day is Home Assistant's."""
        self.relay.clock = lambda: datetime.now(UTC) + offset
        super().travel(offset)

    def pushes(self, person: str | None = None) -> list[dict[str, Any]]:
        """Return the pushes that the relay accepted, oldest first."""
        return [request.json for request in self.relay.accepted(person)]


def add_sensor(
    hass: Hass, entity_id: str, name: str, device_class: str, area: str, state: Any
) -> Sensor:
    """Add a device with one sensor, registered by a user who is not a person."""
    user = hass.users.get("devices") or hass.add_user("Devices", person=False)
    webhook_id = user.register(
        name, app_id="lab", manufacturer="Lab", model="Sensor", os_name="Lab"
    )
    sensor = Sensor(hass.url, name, webhook_id, entity_id, "")
    description = {
        "type": entity_id.partition(".")[0],
        "unique_id": "main",
        "name": name,
        "device_class": device_class,
        "state": state,
    }
    if device_class == "battery":
        description["unit_of_measurement"] = "%"
    sensor.webhook("register_sensor", description)
    command = hass.owner.command
    [entry] = [
        entry
        for entry in command("config/entity_registry/list")
        if entry["unique_id"] == f"{webhook_id}_main"
    ]
    sensor.device_id = entry["device_id"]
    command(
        "config/entity_registry/update",
        entity_id=entry["entity_id"],
        new_entity_id=entity_id,
        name="",  # Only the device's name
    )
    command("config/device_registry/update", device_id=sensor.device_id, area_id=area)
    return sensor


def _furnish(hass: Hass) -> dict[str, dict[str, Any]]:
    command = hass.owner.command
    for area in command("config/area_registry/list"):
        command("config/area_registry/delete", area_id=area["area_id"])
    for level, (name, areas) in enumerate(FLOORS.items(), -1):
        floor = command("config/floor_registry/create", name=name, level=level)
        for area in areas:
            command(
                "config/area_registry/create", name=area, floor_id=floor["floor_id"]
            )
    sensors = {key: add_sensor(hass, key, *row) for key, row in SENSORS.items()}
    command("config/label_registry/create", name="Security")
    for key in SECURITY:
        command("config/entity_registry/update", entity_id=key, labels=["security"])
    hass.add_user("Bob")
    hass.add_user("Carol")
    phones = {
        key: hass.users[key].add_phone(
            name, UNSET_RELAY, token=key, ios="iPhone" in name
        )
        for key, name in PHONES.items()
    }
    return {"users": hass.users, "phones": phones, "sensors": sensors}


def _model() -> Path:
    """Return the furnished house of this Home Assistant version, made on first use."""
    [version] = chosen_python().parent.parent.glob("lib/*/*/homeassistant-*.dist-info")
    source_hash = sha256(Path(__file__).read_bytes()).hexdigest()[:8]
    model = DEV / "houses" / f"{version.stem}-{source_hash}"
    model.mkdir(parents=True, exist_ok=True)
    with (model / "lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (model / "inventory.json").exists():
            _build(model)
    return model


def _build(model: Path) -> None:
    with TemporaryDirectory() as folder, Hass(Path(folder), link=False) as hass:
        inventory = _furnish(hass)
        hass.stop()
        shutil.copytree(
            hass.folder / ".storage", model / ".storage", dirs_exist_ok=True
        )
    (model / "inventory.json").write_text(json.dumps(inventory, default=asdict))
