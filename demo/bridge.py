"""A bridge fails and takes 80 devices with it, which is one message for each person."""

from itertools import cycle
import time

from lab.house import FLOORS
from lab.push_predicates import rings, words
from lab.waiting import wait_for

from .home import DemoHome
from .mismatch import expect

DEVICES = 80
AVAILABILITY = "bridge/state"
TEMPERATURE = "bridge/temperature"
# Longer than the alert's `for` and the rule's `wait`, so that we would notice a second
# ring.
LISTEN_SECONDS = 4


def play(home: DemoHome) -> None:
    """Pair the devices, and have the bridge fail and return."""
    _pair(home)
    print(f"  {DEVICES} thermometers join through MQTT discovery")
    with home.by_day():
        home.house.wait_until_idle()
        failure = _switch(home, "offline", "unavailable")
        _print_rings("The bridge goes offline", failure)
        all_clear = _switch(home, "online", "20")
        _print_rings("The bridge is back", all_clear)
    once_each = dict.fromkeys(home.house.phones, 1)
    for what, heard in (("the failure", failure), ("the all-clear", all_clear)):
        counts = {person: len(texts) for person, texts in heard.items()}
        expect(f"Rings for {what}", counts, once_each)
    expect("Errors in the log", home.house.complaints(), [])


def _pair(home: DemoHome) -> None:
    home.broker.publish(AVAILABILITY, "online", retain=True)
    home.broker.publish(TEMPERATURE, "20", retain=True)
    areas = cycle(area for areas in FLOORS.values() for area in areas)
    for number in range(1, DEVICES + 1):
        key = f"thermometer_{number}"
        discovery = {
            "name": None,
            "unique_id": key,
            "device_class": "temperature",
            "unit_of_measurement": "°C",
            "state_topic": TEMPERATURE,
            "availability_topic": AVAILABILITY,
            "device": {
                "identifiers": [key],
                "name": f"Thermometer {number}",
                "suggested_area": next(areas),
            },
        }
        topic = f"homeassistant/sensor/{key}/config"
        home.broker.publish(topic, discovery, retain=True)
    _wait_for_thermometers(home, "20")


def _switch(home: DemoHome, availability: str, state: str) -> dict[str, list[str]]:
    """Publish the bridge's availability, and return what rang on each phone."""
    house = home.house

    def heard() -> dict[str, list[str]]:
        return {
            person: [words(push) for push in house.pushes(person) if rings(push)]
            for person in house.phones
        }

    house.relay.clear()
    home.broker.publish(AVAILABILITY, availability, retain=True)
    _wait_for_thermometers(home, state)
    wait_for(lambda: all(heard().values()), f"every phone to ring for {availability}")
    time.sleep(LISTEN_SECONDS)
    house.wait_until_idle()
    return heard()


def _wait_for_thermometers(home: DemoHome, state: str) -> None:
    def count() -> int:
        return sum(
            "thermometer_" in each["entity_id"] and each["state"] == state
            for each in home.house.owner.rest("GET", "/api/states")
        )

    wait_for(lambda: count() == DEVICES, f"every thermometer to be {state}")


def _print_rings(event: str, heard: dict[str, list[str]]) -> None:
    print(f"  {event}")
    for person, texts in heard.items():
        times = "once" if len(texts) == 1 else f"{len(texts)} times"
        headline = texts[0].strip().splitlines()[0]
        print(f"    {person.title()}'s phone rings {times}: {headline!r}")
