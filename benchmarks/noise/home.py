"""The simulated home: 300 sensors, 4 people and their configuration."""

from dataclasses import dataclass
from itertools import cycle
from typing import Any

from lab.house import FLOORS

# Name: whether the phone is an iPhone
PEOPLE = {"alice": True, "bob": False, "carol": False, "dave": True}
AREAS = [area for areas in FLOORS.values() for area in areas]

# Every sensor's name has this word, and no automation's message has it.
SENSOR_WORD = "sensor"
RUNAWAY_WORDS = "pond pump"
PUMP_POWER = "pond.pump_power"


@dataclass(frozen=True)
class Sensor:
    """A device with a single entity."""

    entity_id: str
    name: str
    kind: str
    device_class: str
    unit: str | None
    good_state: str
    area: str
    bridge: str


# Kind, device class, unit, good state, and how many are on each bridge
_KINDS = (
    ("climate", "temperature", "°C", "20", {"zigbee": 30, "thread": 15, "wifi": 15}),
    ("damp", "humidity", "%", "50", {"zigbee": 10, "thread": 10, "wifi": 20}),
    ("battery", "battery", "%", "80", {"zigbee": 10, "zwave": 40}),
    ("door", "door", None, "off", {"zigbee": 15, "thread": 15, "zwave": 20}),
    ("motion", "motion", None, "off", {"zigbee": 15, "zwave": 35}),
    ("leak", "moisture", None, "off", {"zwave": 22}),
    ("smoke", "smoke", None, "off", {"zwave": 16}),
    ("gas", "carbon_monoxide", None, "off", {"zwave": 6}),
    ("freezer", "temperature", "°C", "-19", {"zwave": 6}),
)


def _sensors() -> list[Sensor]:
    sensors, areas = [], cycle(AREAS)
    for kind, device_class, unit, good_state, bridges in _KINDS:
        for bridge, count in bridges.items():
            for _ in range(count):
                number = f"{len(sensors):03}"
                sensors.append(
                    Sensor(
                        f"{'sensor' if unit else 'binary_sensor'}.{kind}_{number}",
                        f"{kind.title()} {SENSOR_WORD} {number}",
                        kind,
                        device_class,
                        unit,
                        good_state,
                        next(areas),
                        bridge,
                    )
                )
    return sensors


SENSORS = _sensors()

# The text before the sensor's name in each alarm. Together they identify the alarm's
# push.
ALARM_WORDS = {
    "leak": "Water at",
    "smoke": "Smoke at",
    "gas": "Carbon monoxide at",
    "freezer": "Food is thawing at",
}


def of_kind(kind: str) -> list[Sensor]:
    """Return the sensors of a kind."""
    return [sensor for sensor in SENSORS if sensor.kind == kind]


def notify_tree_section(*, grouped: bool) -> dict[str, Any]:
    """Return alerts as the manual teaches them, with no tuning against noise."""
    alerts: dict[str, dict[str, Any]] = {
        "leak": {"device_class": "moisture", "priority": "critical"},
        "smoke": {"device_class": "smoke", "priority": "critical"},
        "gas": {"device_class": "carbon_monoxide", "priority": "critical"},
        "freezer": {
            "entity_id": [sensor.entity_id for sensor in of_kind("freezer")],
            "above": -10,
            "priority": "high",
            "ack": True,
        },
        "door": {"device_class": "door", "for": "10m"},
        "damp": {"device_class": "humidity", "above": 70},
        "battery": {"device_class": "battery", "below": 15, "priority": "low"},
        "offline": {
            "entity_id": [sensor.entity_id for sensor in SENSORS],
            "state": "unavailable",
            "for": "1m",
        },
    }
    for kind, words in ALARM_WORDS.items():
        alerts[kind]["message"] = words + " {{ name }}"
    if not grouped:
        return {"alerts": alerts}
    rules = {name: {"match": {"type": name}, "group": True} for name in alerts}
    return {"alerts": alerts, "rules": rules}


# Its author forgot that a state trigger fires on every new reading.
RUNAWAY_AUTOMATION = {
    "id": "pump",
    "alias": "Pump",
    "mode": "queued",
    "triggers": [{"trigger": "state", "entity_id": PUMP_POWER}],
    "actions": [
        {
            "action": "notify_tree.send",
            "data": {
                "type": "pump",
                "priority": "high",
                "message": f"The {RUNAWAY_WORDS} draws {{{{ trigger.to_state.state }}}} W",
            },
        }
    ],
}
