"""Thresholds in a unit, thresholds from entities, and tests that can never fail."""

import pytest

ICE, LIMIT = "sensor.ice", "input_number.limit"


def alert(keys):
    return f"alerts: {{a: {{entity_id: {ICE}, {keys}}}}}"


@pytest.mark.parametrize("unit", ["°C", "c", "ºC"])
async def test_freezer_shown_in_fahrenheit_is_no_alarm(home, sensors, incidents, unit):
    await sensors.add(ICE, "-0.4", "temperature", unit_of_measurement="°F")
    await home.start(alert(f"above: -10, unit: {unit}"))
    await sensors.set(ICE, "14")
    assert await home.history() == []
    await sensors.set(ICE, "14.1")
    assert incidents("a") == [ICE]


async def test_unit_that_cannot_be_converted_is_a_repair(home, sensors, incidents):
    await sensors.add(ICE, "50", unit_of_measurement="W")
    await home.start(alert("above: -10, unit: °C"))
    [repair] = home.repairs().values()
    assert "in W, which cannot be converted" in repair.translation_placeholders["cause"]
    assert incidents("a") == []
    await sensors.set(ICE, "50", unit_of_measurement="°F")
    await home.advance(2)
    assert (incidents("a"), home.repairs()) == ([ICE], {})


@pytest.mark.parametrize("state", ["-18", "unavailable"])
async def test_a_mistyped_unit_can_never_fire(home, sensors, state):
    await sensors.add(ICE, state, unit_of_measurement="°C")
    await home.start(alert("above: -10, unit: Celcius"))
    assert list(home.repairs()) == ["alert_never_fires:a"]


async def test_thermostats_attribute_is_in_the_homes_unit(home, sensors, incidents):
    await sensors.add(ICE, "heat", current_temperature=10)
    await home.start(alert("attribute: current_temperature, below: 45, unit: °F"))
    assert incidents("a") == []
    await sensors.set(ICE, "heat", current_temperature=5)
    assert incidents("a") == [ICE]


async def test_threshold_from_an_entity_is_converted_and_followed(
    home, sensors, incidents
):
    await sensors.add(ICE, "-15", unit_of_measurement="°C")
    await sensors.add(LIMIT, "14", unit_of_measurement="°F")
    await home.start(alert(f"above: {LIMIT}"))
    assert incidents("a") == []
    await sensors.set(LIMIT, "0", "unavailable")
    assert incidents("a") == [ICE]

    await sensors.rename(LIMIT, "input_number.warmest")
    await sensors.set("input_number.warmest", "14")

    assert (incidents("a"), home.repairs()) == ([], {})


async def test_threshold_that_moves_past_its_clearing_does_not_flap(home, sensors):
    await sensors.add(ICE, "5")
    await sensors.add(LIMIT, "0")
    await home.start(alert(f"above: {LIMIT}, clear_below: 8"))
    await sensors.set(ICE, "6", "7")
    assert [record["state"] for record in await home.history()] == ["open"]


async def test_threshold_entity_that_does_not_exist_is_a_repair(home, sensors):
    await sensors.add(ICE, "5")
    await home.start(alert(f"above: {LIMIT}"))
    assert list(home.repairs()) == [f"alert_dangling_place:a:{LIMIT}"]


@pytest.mark.parametrize(
    ("entity_id", "state", "keys", "cure"),
    [
        (ICE, "21.5", "condition: '{{ state | float > 20 }}'", "Write above or below"),
        ("binary_sensor.a", "off", "state: open", 'Write state: "on"'),
        ("binary_sensor.a", "off", "above: 0", "Leave out above and below"),
        ("device_tracker.a", "home", "above: -10", "is never a number"),
        ("binary_sensor.a", "unavailable", "state: open", 'Write state: "on"'),
        ("lock.a", "locked", "state: unlock", "Write one of these"),
        ("select.a", "idle", "state: eror", "Write one of its options"),
    ],
)
async def test_alert_that_can_never_fire_is_a_repair_with_the_cure(
    home, sensors, entity_id, state, keys, cure
):
    options = ["idle", "error"] if state == "idle" else None
    await sensors.add(entity_id, "unavailable", options=options)
    await home.start(f"alerts: {{a: {{entity_id: {entity_id}, {keys}}}}}")
    await sensors.set(entity_id, state)
    await home.advance(61, step=60)
    cause = home.repairs()["alert_never_fires:a"].translation_placeholders["cause"]
    assert cure in cause

    await home.reload(f"alerts: {{a: {{entity_id: {entity_id}, state: unavailable}}}}")
    assert not home.repairs()


async def test_place_with_one_entity_that_can_fire_is_no_repair(home, sensors):
    await sensors.add(ICE, "21.5", area="hall")
    await sensors.add("switch.pump", "off", area="hall")
    await home.start("alerts: {a: {at: 'area:Hall'}}")
    assert not home.repairs()
