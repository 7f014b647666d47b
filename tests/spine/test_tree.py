"""Who hears follows from the live tree."""

from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    floor_registry as fr,
    label_registry as lr,
)
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

EVERYBODY = ["alice", "bob", "carol"]
PLACED = {"people": {"bob": {"at": "area:garage"}, "carol": {"at": "floor:basement"}}}


def add_device(hass, name, area):
    entry = MockConfigEntry(domain="test")
    entry.add_to_hass(hass)
    devices = dr.async_get(hass)
    device = devices.async_get_or_create(
        config_entry_id=entry.entry_id, identifiers={("test", name)}, name=name
    )
    return devices.async_update_device(device.id, area_id=area)


@pytest.fixture
def boiler(hass, home):
    device = add_device(hass, "Boiler", "utility_room")
    er.async_get(hass).async_get_or_create(
        "binary_sensor", "test", "leak", device_id=device.id, suggested_object_id="leak"
    )
    return device


async def hearers(home, source, **fields):
    await home.send("Something", source=source, **fields)
    return home.told()


async def test_with_no_configuration_every_phone_gets_everything(home):
    await home.add_phone("bob", "bob2")
    await home.start()
    assert await hearers(home, "area:garage") == ["alice", "bob", "bob2", "carol"]


async def test_a_source_may_be_written_in_many_ways(home, boiler):
    await home.start(PLACED)
    for source in (
        "floor:basement",
        "Floor: Basement",
        "area:Utility Room",
        "AREA:utility_room",
        "Utility room",
        "device:boiler",
        f"device:{boiler.id}",
        "binary_sensor.leak",
        {"area_id": ["flat"]},
        {"device_id": boiler.id},
        {"entity_id": "binary_sensor.leak"},
    ):
        assert await hearers(home, source) == ["alice", "carol"], source
    assert await hearers(home, "Home") == ["alice"]


async def test_moves_count_at_once(hass, home, boiler):
    await home.start(PLACED)
    dr.async_get(hass).async_update_device(boiler.id, area_id="garage")
    assert await hearers(home, "binary_sensor.leak") == ["alice", "bob"]
    ar.async_get(hass).async_update("garage", floor_id="basement")
    assert await hearers(home, "binary_sensor.leak") == EVERYBODY
    er.async_get(hass).async_update_entity(
        "binary_sensor.leak", name="Leak", area_id="bedroom"
    )
    assert await hearers(home, "binary_sensor.leak") == ["alice"]


async def test_a_label_is_a_second_parent(hass, home, boiler):
    lr.async_get(hass).async_create("Water")
    dr.async_get(hass).async_update_device(boiler.id, labels={"water"})
    await home.start({"people": {"bob": {"at": ["label:Water", "area:utility_room"]}}})
    assert await hearers(home, "binary_sensor.leak") == EVERYBODY
    assert await hearers(home, "area:flat") == ["alice", "carol"]


async def test_references_follow_renames_across_a_restart(hass, home, boiler):
    people = {"bob": {"at": "binary_sensor.leak"}, "carol": {"at": "area:Utility room"}}
    await home.start({"people": people})
    ar.async_get(hass).async_update("utility_room", name="Boiler room")
    er.async_get(hass).async_update_entity(
        "binary_sensor.leak", new_entity_id="binary_sensor.flood"
    )
    await home.restart()
    assert await hearers(home, "binary_sensor.flood") == EVERYBODY
    assert home.repairs() == {}


async def test_a_person_keeps_their_inbox_and_rules_when_renamed(hass, home):
    await home.start({"rules": {"r": {"to": "person.bob"}}})
    await home.send("Before")
    er.async_get(hass).async_update_entity("person.bob", new_entity_id="person.robert")
    await hass.async_block_till_done()
    await home.restart()
    await home.send("After")
    assert home.messages("bob") == ["Before", "After"]
    assert len(await home.inbox("person.robert")) == 2
    assert home.repairs() == {}


async def test_a_dangling_place_raises_a_repair_and_never_widens(hass, home, freezer):
    await home.start({"people": {"carol": {"at": "floor:attic"}}})
    assert list(home.repairs()) == ["dangling_place:carol:floor:attic"]
    assert await hearers(home, "area:flat") == ["alice", "bob"]

    fr.async_get(hass).async_create("Attic")
    await home.advance(2)
    assert home.repairs() == {}
    assert await hearers(home, "floor:attic") == EVERYBODY


async def test_an_ambiguous_name_is_an_error_but_never_stops_critical(hass, home):
    twins = [add_device(hass, "Sensor", area).id for area in ("flat", "hall")]
    rules = {"fire": {"match": {"type": "fire"}, "priority": "critical"}}
    await home.start({"rules": rules})
    assert await hearers(home, "device:sensor", type="fire") == EVERYBODY
    with pytest.raises(ServiceValidationError, match=f"several places.*{twins[0]}"):
        await home.send("Something", source="device:sensor")
    assert await hearers(home, "device:sensor", priority="critical") == EVERYBODY


async def test_an_unknown_source_is_raised_at_home_for_the_admins(home):
    await home.start()
    assert await hearers(home, "area:moon") == ["alice"]
    [record] = await home.history()
    assert record["source"] == "home"
    assert record["source_problem"] == "There is no place called area:moon"
    assert await hearers(home, "area:moon", to="bob") == ["bob"]
    assert await hearers(home, "area:moon", priority="critical") == EVERYBODY


async def test_an_entity_in_no_registry_sits_under_home(hass, home):
    hass.states.async_set("sensor.loose", "1")
    await home.start()
    assert await hearers(home, "sensor.loose") == EVERYBODY


async def test_people_and_phones_added_later_are_found(home):
    await home.start()
    await home.add_person("Dave")
    await home.add_phone("dave")
    assert await hearers(home, "home") == [*EVERYBODY, "dave"]


async def test_without_discovery_only_written_people_hear(home):
    await home.start({"discover_people": False, "people": {"bob": None}})
    assert await hearers(home, "home") == ["bob"]


async def test_a_personal_channel_carries_only_those_placed_below_it(home, resend):
    await home.start(
        {
            "channels": {"mail": resend.channel(at="floor:basement")},
            "people": {
                "bob": {"email": "bob@example.com"},
                "carol": {"email": "carol@example.com", "at": "area:flat"},
            },
            "contacts": {"gran": {"email": "gran@example.com"}},
        }
    )
    await home.send("Something", source="area:flat")
    assert [request.to for request in resend.accepted()] == ["carol@example.com"]
