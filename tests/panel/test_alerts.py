"""The Alerts view: each alert's state, the noisiest sources, and suggestions."""

import asyncio

from homeassistant.helpers import entity_registry as er
import pytest

from tests.ui.conftest import Forms, shown


@pytest.fixture
def config():
    return {"alerts": {"hall": {"entity_id": "binary_sensor.front", "state": "on"}}}


async def suggested(admin):
    return {
        each["preset"]: each for each in (await admin("suggestions"))["suggestions"]
    }


async def test_an_alert_shows_its_incidents_and_its_sensors_with_no_data(alice, sense):
    await sense("Front", "unavailable", "door")
    [alert] = (await alice("alerts"))["alerts"]
    assert (alert["no_data"], alert["incidents"]) == (["binary_sensor.front"], [])
    assert alert["names"] == {"binary_sensor.front": "Front"}
    assert not alert["has_form"]

    await sense("Front", "on", "door")
    [alert] = (await alice("alerts"))["alerts"]
    assert (alert["no_data"], alert["incidents"]) == ([], ["binary_sensor.front"])


async def test_the_noisiest_sources_are_those_of_the_last_month(home, connect, freezer):
    await home.send("Old", source="area:hall", type="motion")
    await home.advance(days=31)
    await home.send("Ding", source="area:hall", type="bell")
    for number in range(2):
        await home.send(f"Open {number}", source="area:garage", type="door")

    noise = await (await connect("alice"))("noisiest")

    assert [
        (each["name"], each["type"], each["count"]) for each in noise["sources"]
    ] == [
        ("Garage", "door", 2),
        ("Hall", "bell", 1),
    ]


async def test_suggestions_count_what_no_alert_watches_and_say_who_is_told(
    home, alice, sense
):
    assert (await suggested(alice)).keys() == {"offline"}
    await home.add_person("Dan")
    await sense("Sink", "off")
    await sense("Boiler", "off")
    await sense("Roof", "off", translation_key="rain")
    await sense("Landing", "off", "smoke")
    await sense("Front", "off", "door")

    found = await suggested(alice)

    assert found.keys() == {"leak", "smoke", "offline"}
    everyone = {
        "reached": ["Alice", "Bob", "Carol"],
        "unreached": ["Dan"],
        "by_place": False,
    }
    assert found["leak"]["found"] == {"moisture": 2}
    assert found["leak"]["first"]["reached"] == ["Alice"]
    assert (
        found["leak"]["steps"] == found["smoke"]["steps"] == [everyone | {"after": 120}]
    )
    assert found["smoke"]["first"] == everyone
    assert home.told() == []


@pytest.mark.parametrize(
    ("preset", "device_class", "first"),
    [("leak", "moisture", ["alice"]), ("smoke", "smoke", ["alice", "bob", "carol"])],
)
async def test_two_taps_make_one_alert_that_escalates_as_it_said(
    freezer, home, connect, sense, preset, device_class, first
):
    alice, other_window = await connect("alice"), await connect("alice")
    await sense("Sensor", "off", device_class)

    await asyncio.gather(
        *(each("turn_on", preset=preset) for each in (alice, other_window))
    )
    await home.settle()

    assert len(home.entry.subentries) == 1
    assert preset not in await suggested(alice)
    _, alert = (await alice("alerts"))["alerts"]
    assert (alert["key"], alert["has_form"]) == (preset, True)
    await sense("Sensor", "on", device_class)
    assert home.told() == first
    await home.advance(minutes=2)
    assert home.told() == ["alice", "bob", "carol"]


async def test_a_suggested_alert_opens_in_its_form(home, alice):
    await alice("turn_on", preset="leak")
    await home.settle()

    forms = Forms(home)
    assert shown(await forms.edit_page("leak", "who"))["to"] == ["alice"]
    then = await forms.edit_page("leak", "then")
    assert shown(then)["escalate"] == [{"after": 2, "to": ["everyone"]}]
    assert (await forms.accept(then))["reason"] == "reconfigure_successful"


async def test_an_alert_for_another_state_hides_no_suggestion(home, alice, sense):
    await sense("Sink", "off")
    lost = {"device_class": "moisture", "state": "unavailable"}
    await home.reload({"alerts": {"lost": lost}})

    assert "leak" in await suggested(alice)


async def test_a_leak_is_not_left_to_an_admin_with_no_phone(home, connect, sense):
    await home.add_person("Dan", admin=True)
    dan = await connect("dan")
    await sense("Sink", "off")
    assert (await suggested(dan))["leak"]["first"]["reached"] == [
        "Alice",
        "Bob",
        "Carol",
    ]

    await dan("turn_on", preset="leak")
    await sense("Sink", "on")

    assert home.told() == ["alice", "bob", "carol"]


async def test_a_suggestion_takes_no_other_alerts_key(home, alice):
    await home.reload({"alerts": {"leak": {"entity_id": "sensor.tank", "below": 3}}})
    await alice("turn_on", preset="leak")
    await home.settle()

    assert [each["key"] for each in (await alice("alerts"))["alerts"]] == [
        "leak",
        "leak_2",
    ]
    assert (await alice.refusal("turn_on", preset="freezer")).code == "invalid_input"


async def test_an_admin_who_joined_after_the_start_gets_suggestions(
    home, connect, sense
):
    await home.add_person("Dan", admin=True)
    await home.add_phone("dan")
    await sense("Sink", "off")

    leak = (await suggested(await connect("dan")))["leak"]

    assert leak["first"]["reached"] == ["Dan"]


@pytest.mark.parametrize(
    ("preset", "device_class", "told"),
    [("door", "door", ["bob"]), ("leak", "moisture", ["alice", "bob"])],
)
async def test_a_suggestion_names_those_whom_the_rules_tell(
    home, alice, sense, freezer, preset, device_class, told
):
    await home.reload({"rules": {"all": {"to": "bob"}}})
    await sense("Sensor", "off", device_class)
    first = (await suggested(alice))[preset]["first"]

    await alice("turn_on", preset=preset)
    await sense("Sensor", "on", device_class)
    if preset == "door":
        await home.advance(minutes=10)

    assert home.told() == told
    assert ([name.lower() for name in first["reached"]], first["by_place"]) == (
        told,
        False,
    )


async def test_a_burglar_alarm_and_a_power_cut_are_suggested_where_they_fit(
    hass, alice
):
    assert (await suggested(alice)).keys().isdisjoint({"burglar", "power"})
    hass.states.async_set("alarm_control_panel.house", "disarmed")
    ups = er.async_get(hass).async_get_or_create(
        "sensor", "nut", "ups", translation_key="ups_status"
    )
    hass.states.async_set(ups.entity_id, "OL")
    assert {"burglar", "power"} <= (await suggested(alice)).keys()
