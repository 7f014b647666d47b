"""Measures the overhead that alerts add to a state change that none of them watches."""

from collections.abc import Iterator, Mapping
from typing import Any

from lab.house import House
from lab.waiting import wait_for

from .figure import Figure
from .harness import Options, bench

MICROSECONDS = 1e6
PRESETS = {
    **{key: {"preset": key} for key in ("leak", "smoke", "door", "battery", "offline")},
    "freezer": {"preset": "freezer", "entity_id": "sensor.freezer"},
}


def measure(options: Options) -> Iterator[Figure]:
    """Time state changes, with Notify Tree alternately enabled and disabled."""
    entities, turns = options.size(10_000), options.size(30)
    # Each alert watches one room, and the same number of rooms is left unwatched.
    alerts = {
        f"room_{n}": {"domain": "sensor", "at": f"area:room_{n}", "above": 5}
        for n in range(options.size(100))
    }
    rooms = 2 * len(alerts)
    with bench(options) as ready:
        house = ready.house
        house.probe("furnish", rooms=rooms, entities=entities)
        house.set_state("sensor.freezer", "-18")
        house.set_state("binary_sensor.smoke", "off", device_class="smoke")
        last_room = _entities_in(house, f"room_{rooms - 1}")
        home = f"{entities:,} entities"

        watched = _configure(house, alerts)
        name = f"Unwatched change, {home} and {len(alerts)} alerts"
        yield _compare(house, name, [e for e in last_room if e not in watched], turns)
        # Check that the alerts were really running, or the figures would mean nothing.
        house.set_state(_entities_in(house, "room_0")[0], "9")
        wait_for(lambda: house.history(type="room_0"), "a watched change to be raised")

        watched = _configure(house, PRESETS)
        name = f"Unwatched change, {home} and all six presets"
        yield _compare(house, name, [e for e in last_room if e not in watched], turns)
        watched_in_room = [each for each in last_room if each in watched]
        cost = house.probe("time_state_changes", entity_ids=watched_in_room, rounds=200)
        yield Figure(
            "Change of an entity that offline watches", cost * MICROSECONDS, "µs"
        )
        house.set_state("binary_sensor.smoke", "on", device_class="smoke")
        wait_for(lambda: house.history(type="smoke"), "a preset to be raised")


def _configure(house: House, alerts: Mapping[str, Any]) -> set[str]:
    """Load some alerts, and return every entity that they watch."""
    house.reload({"alerts": alerts, "mqtt": False})
    found = house.owner.command("notify_tree/alerts")["alerts"]
    if idle := [alert["key"] for alert in found if not alert["watched"]]:
        raise RuntimeError(f"These alerts watch nothing: {idle}")
    return {entity_id for alert in found for entity_id in alert["watched"]}


def _compare(house: House, name: str, entity_ids: list[str], turns: int) -> Figure:
    pairs = [
        (
            _time(house, entity_ids, enabled=False),
            _time(house, entity_ids, enabled=True),
        )
        for _ in range(turns)
    ]
    # Take the fastest run of each, since the machine's noise exceeds the difference
    # that we are measuring.
    without, with_ = (min(times) * MICROSECONDS for times in zip(*pairs, strict=True))
    detail = f"{with_:.2f} µs against {without:.2f} µs with Notify Tree disabled"
    return Figure(name, 100 * (with_ / without - 1), "%", 5, detail)


def _entities_in(house: House, area: str) -> list[str]:
    found = house.owner.command("extract_from_target", target={"area_id": area})
    return sorted(found["referenced_entities"])


def _time(house: House, entity_ids: list[str], *, enabled: bool) -> float:
    [entry] = house.owner.command("config_entries/get", domain="notify_tree")
    house.owner.command(
        "config_entries/disable",
        entry_id=entry["entry_id"],
        disabled_by=None if enabled else "user",
    )
    return house.probe("time_state_changes", entity_ids=entity_ids, rounds=50)


if __name__ == "__main__":
    print(*measure(Options()), sep="\n")
