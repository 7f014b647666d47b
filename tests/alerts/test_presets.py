"""What the presets watch, given what Home Assistant's integrations publish."""

from homeassistant.const import EntityCategory
from homeassistant.helpers import entity_registry as er
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry
from pytest_homeassistant_custom_component.components.diagnostics import (
    get_diagnostics_for_config_entry,
)

from custom_components.notify_tree.config.presets import Omission
from custom_components.notify_tree.engine import Grouping, Priority
from custom_components.notify_tree.phrases import say

from .conftest import Sensors

SINK, BOILER = "binary_sensor.sink", "binary_sensor.boiler"
LEAK = "alerts: {leak: {preset: leak}}"
WATCHED = None
CHARGE_PORT = "charge_state_charge_port_door_open"
# By preset: the integration, domain, device class, translation key and unique id.
DECISIONS = {
    "leak": {
        "ecowitt binary_sensor moisture - A1-srain_piezo": "rain",
        "homee binary_sensor moisture rain -": "rain",
        "homematicip_cloud binary_sensor moisture raining -": "rain",
        "hydrawise binary_sensor moisture rain_sensor -": "rain",
        "matter binary_sensor moisture rain -": "rain",
        "rachio binary_sensor moisture rain -": "rain",
        "velux binary_sensor moisture rain_sensor -": "rain",
        "romy binary_sensor moisture water_tank_present -": "other_purpose",
        "ecowitt binary_sensor moisture - A1-leak_ch1": WATCHED,
        "matter binary_sensor moisture water_leak -": WATCHED,
        "homee binary_sensor moisture water -": WATCHED,
        "homematicip_cloud binary_sensor moisture - -": WATCHED,
        "shelly binary_sensor moisture flood -": WATCHED,
        # Their rain and soil sensors cannot be told from their leak sensors.
        "blebox binary_sensor moisture - -": WATCHED,
        "mysensors binary_sensor moisture - -": WATCHED,
        "mqtt binary_sensor moisture - drain_pan": WATCHED,
    },
    "smoke": {
        "deconz binary_sensor smoke - 01-0500-in_test_mode": "other_purpose",
        "deconz binary_sensor smoke - 01-0500-fire": WATCHED,
        # The alarm that sounds may be wired in, and unknown to Home Assistant.
        "matter binary_sensor smoke interconnected_smoke_alarm -": WATCHED,
        "unifiprotect binary_sensor carbon_monoxide co_alarm_detected -": WATCHED,
        "tuya binary_sensor gas methane -": WATCHED,
    },
    "door": {
        "vicare binary_sensor door valve -": "other_purpose",
        f"tesla_fleet cover door {CHARGE_PORT} -": "other_purpose",
        f"teslemetry cover door {CHARGE_PORT} -": "other_purpose",
        f"tessie cover door {CHARGE_PORT} -": "other_purpose",
        "home_connect binary_sensor door freezer_door -": WATCHED,
        "renault binary_sensor door driver_door_status -": WATCHED,
        "notion binary_sensor garage_door - -": WATCHED,
        "tailwind cover garage - -": WATCHED,
    },
    "battery": {
        "tibber sensor battery storage_target_state_of_charge -": "setting",
        "growatt_server sensor battery storage_load_percentage -": "other_purpose",
        "tibber sensor battery storage_state_of_charge -": "store",
        "nut sensor battery battery_charge -": "store",
        "matter binary_sensor battery battery_alert -": WATCHED,
    },
}


def verdicts(home, name):
    coverage = home.runtime.alerts.coverage(name)
    return dict.fromkeys(coverage.watched) | dict(coverage.left_out)


@pytest.mark.parametrize("preset", DECISIONS)
async def test_true_members_are_watched_and_lookalikes_left_out(home, sensors, preset):
    expected = {}
    for number, (row, decision) in enumerate(DECISIONS[preset].items()):
        platform, domain, device_class, key, unique_id = row.split()
        entry = {
            "platform": platform,
            "translation_key": key.strip("-") or None,
            "unique_id": unique_id.strip("-") or str(number),
            # Many integrations call an alarm diagnostic.
            "entity_category": EntityCategory.DIAGNOSTIC,
        }
        entity_id = f"{domain}.{platform}_{number}"
        await sensors.add(entity_id, "unknown", device_class, entry=entry)
        expected[entity_id] = decision
    await home.start({"alerts": {preset: {"preset": preset}}})
    assert verdicts(home, preset) == expected


def test_every_omission_has_a_sentence():
    assert len({say(f"omission.{each}") for each in Omission}) == len(Omission)


async def test_rain_does_not_ring_the_leak_alarm(home, sensors, heard, notification):
    rain = {"platform": "velux", "translation_key": "rain_sensor"}
    await sensors.add("binary_sensor.roof", "off", "moisture", entry=rain)
    await sensors.add(SINK, "off", "moisture", "kitchen", "Sink")
    await home.start(LEAK)
    await sensors.set("binary_sensor.roof", "on")
    assert heard() == []

    await sensors.set(SINK, "on")

    assert heard() == ["Sink in Kitchen is wet"]
    raised = notification(SINK)
    assert (raised.priority, raised.repeat) == (
        Priority.CRITICAL,
        (600, 600, 600, 1800, 3600, 3600, 14_400),
    )
    assert (raised.conduct.until_acknowledged, raised.ack) == (True, True)
    assert (raised.conduct.group, raised.conduct.device_class) == (
        Grouping(),
        "moisture",
    )


@pytest.mark.parametrize("how", ["entity_id", "device_class", "no preset"])
async def test_rain_sensor_is_watched_on_the_users_word(home, sensors, incidents, how):
    await sensors.add(SINK, "on", "moisture", entry={"translation_key": "rain"})
    keys = {"preset": "leak"}
    if how == "entity_id":
        keys["entity_id"] = SINK
    elif how == "device_class":
        sensors.registry.async_update_entity(SINK, device_class="moisture")
    else:
        keys = {"device_class": "moisture"}
    await home.start({"alerts": {"leak": keys}})
    assert incidents("leak") == [SINK]


async def add_group(home, *members):
    options = {"group_type": "binary_sensor", "name": "All", "all": False}
    helper = MockConfigEntry(
        domain="group", title="All", options=options | {"entities": list(members)}
    )
    helper.add_to_hass(home.hass)
    assert await home.hass.config_entries.async_setup(helper.entry_id)
    er.async_get(home.hass).async_update_entity(
        "binary_sensor.all", device_class="moisture"
    )
    await home.settle()


@pytest.mark.parametrize("first", ["off", "unavailable"])
async def test_group_over_the_leak_sensors_makes_no_second_incident(
    home, sensors, incidents, first
):
    for member in (SINK, BOILER):
        await sensors.add(member, first, "moisture")
    await add_group(home, SINK, BOILER)
    await home.start(LEAK)

    await sensors.set(SINK, "on")

    assert home.hass.states.is_state("binary_sensor.all", "on")
    assert (incidents("leak"), len(await home.history())) == ([SINK], 1)
    assert verdicts(home, "leak")["binary_sensor.all"] == "group"


async def test_group_is_watched_while_it_alone_covers_a_member(home, sensors):
    await sensors.add(SINK, "off", "moisture")
    await sensors.add(BOILER, "off")
    await add_group(home, SINK, BOILER)
    await home.start(LEAK)
    assert verdicts(home, "leak") == {SINK: WATCHED, "binary_sensor.all": WATCHED}

    sensors.registry.async_update_entity(BOILER, device_class="moisture")
    await home.advance(1)

    assert verdicts(home, "leak")["binary_sensor.all"] == "group"


async def test_smoke_tells_the_tenant_who_is_placed_elsewhere(home, sensors):
    await sensors.add("binary_sensor.alarm", "off", "smoke", "kitchen")
    await home.start(
        "{people: {carol: {at: 'floor:basement'}}, alerts: {smoke: {preset: smoke}}}"
    )
    await sensors.set("binary_sensor.alarm", "on")
    assert home.told() == ["alice", "bob", "carol"]


async def test_garage_door_that_sticks_while_closing_is_still_open(
    home, sensors, incidents
):
    await sensors.add("cover.garage", "open", "garage")
    await home.start("alerts: {door: {preset: door}}")
    await home.advance(minutes=9)
    assert incidents("door") == []
    await sensors.set("cover.garage", "closing")
    await home.advance(minutes=1)
    assert incidents("door") == ["cover.garage"]


@pytest.mark.parametrize(
    "keys", ["device_class: battery, below: 15", "preset: battery"]
)
async def test_volts_and_kilowatt_hours_are_no_low_battery(
    home, sensors, incidents, keys
):
    await sensors.add("sensor.cell", "4.1", "battery", unit_of_measurement="V")
    await sensors.add("sensor.wall", "6.2", "battery", unit_of_measurement="kWh")
    await sensors.add("sensor.late", "unavailable", "battery")
    await sensors.add("sensor.phone", "9", "battery")
    await home.start(f"alerts: {{low: {{{keys}}}}}")
    await sensors.set("sensor.late", "3.0", unit_of_measurement="V")
    assert incidents("low") == ["sensor.phone"]
    assert len(await home.history()) == 1
    assert verdicts(home, "low")["sensor.cell"] == "not_percent"


async def test_battery_in_volts_is_watched_with_that_unit(home, sensors, incidents):
    await sensors.add("sensor.cell", "2400", "battery", unit_of_measurement="mV")
    await home.start("alerts: {low: {device_class: battery, below: 2.5, unit: V}}")
    assert incidents("low") == ["sensor.cell"]


async def test_level_its_copy_and_a_low_flag_are_one_line(home, sensors, heard):
    device = sensors.device("Remote")
    hidden = device | {"hidden_by": er.RegistryEntryHider.INTEGRATION}
    copy = device | {"platform": "battery_notes"}
    percent = {"unit_of_measurement": "%"}
    await sensors.add("sensor.level", "9", "battery", entry=hidden, **percent)
    await sensors.add("sensor.copy", "9", "battery", entry=copy, **percent)
    await sensors.add("binary_sensor.low", "on", "battery", entry=device)
    await home.start("alerts: {batteries: {preset: battery}}")
    await home.advance(hours=21)
    [digest] = heard()
    assert digest.count("•") == 1
    assert verdicts(home, "batteries")["sensor.copy"] == "copy"


async def test_second_battery_of_a_device_is_told_once_the_first_is_mended(
    home, sensors, incidents
):
    device = sensors.device("Earbuds")
    for side in ("left", "right"):
        await sensors.add(f"sensor.{side}", "5", "battery", entry=device)
    await home.start("alerts: {batteries: {preset: battery}}")
    assert incidents("batteries") == ["sensor.left"]
    await sensors.set("sensor.left", "100")
    await home.advance(minutes=1)
    assert incidents("batteries") == ["sensor.right"]


async def test_weather_station_has_a_line_for_each_battery(home, sensors, incidents):
    station = sensors.device("Station") | {"platform": "ambient_station"}
    for number in (1, 2):
        await sensors.add(f"binary_sensor.b{number}", "on", "battery", entry=station)
    await home.start("alerts: {batteries: {preset: battery}}")
    assert len(incidents("batteries")) == 2


async def test_helper_is_a_copy_only_of_what_is_watched(home, sensors):
    await sensors.add("sensor.level", "50", "battery")
    await sensors.add("sensor.raw", "50")
    for name in ("level", "raw"):
        helper = MockConfigEntry(
            domain="filter", options={"entity_id": f"sensor.{name}"}
        )
        helper.add_to_hass(home.hass)
        entry = {"platform": "filter", "config_entry": helper}
        await sensors.add(f"sensor.smooth_{name}", "50", "battery", entry=entry)
    await home.start("alerts: {batteries: {preset: battery}}")
    assert verdicts(home, "batteries") == {
        "sensor.level": WATCHED,
        "sensor.smooth_level": "copy",
        "sensor.smooth_raw": WATCHED,
    }


@pytest.mark.parametrize(
    ("keys", "story"),
    [
        ("", "15- 14+ 25+ 26-"),
        ("below: 30", "30- 29+ 40+ 41-"),
        ("below: 95", "94+ 99+ 100-"),
        ("clear_above: 50", "14+ 50+ 51-"),
    ],
)
async def test_battery_hysteresis_follows_the_threshold(
    home, sensors, incidents, keys, story
):
    await sensors.add("sensor.level", "100", "battery")
    await home.start(f"alerts: {{low: {{preset: battery, {keys}}}}}")
    for step in story.split():
        await sensors.set("sensor.level", step[:-1])
        assert bool(incidents("low")) == (step[-1] == "+"), step


@pytest.mark.parametrize(
    ("keys", "fine", "warm"), [("", "-0.4", "15"), ("above: 5", "4", "6")]
)
async def test_freezer_in_fahrenheit(home, sensors, incidents, keys, fine, warm):
    """The preset's number is in Celsius, and a written number in the sensor's unit."""
    await sensors.add("sensor.ice", fine, "temperature", unit_of_measurement="°F")
    await home.start(
        f"alerts: {{ice: {{preset: freezer, entity_id: sensor.ice, {keys}}}}}"
    )
    await home.advance(hours=1)
    await sensors.set("sensor.ice", warm)
    await home.advance(minutes=29)
    assert incidents("ice") == []
    await home.advance(minutes=1)
    [record] = await home.history()
    assert record["priority"] == "high"


async def test_any_key_overrides(home, sensors, heard, notification):
    await sensors.add("sensor.level", "5", "battery", name="Clock")
    await sensors.add(SINK, "on", "moisture")
    await home.start(
        """
        alerts:
          low: {preset: battery, digest: false, to: bob}
          leak: {preset: leak, priority: low, group: false, ack: false, to: alice}
        """
    )
    assert heard() == ["Clock is at 5"]
    leak = notification(SINK)
    assert (leak.priority, leak.repeat, leak.ack) == (Priority.LOW, (), False)
    assert (leak.conduct.group, leak.conduct.groups_floods) == (None, False)
    assert not leak.conduct.until_acknowledged


async def test_admins_can_see_what_is_watched_and_why_not(
    hass, home, hass_ws_client, hass_client
):
    sensors = Sensors(home)  # On the true clock, by which the logins were made
    entries = {
        "rain": {"translation_key": "rain"},
        "setting": {"entity_category": EntityCategory.CONFIG},
        "excluded": {},
        "sink": {},
    }
    for name, entry in entries.items():
        await sensors.add(f"binary_sensor.{name}", "off", "moisture", entry=entry)
    sensors.registry.async_get_or_create(
        "binary_sensor",
        "test",
        "spare",
        original_device_class="moisture",
        disabled_by=er.RegistryEntryDisabler.USER,
    )
    await home.start(
        "alerts: {leak: {preset: leak, name: Water, exclude: binary_sensor.excluded}}"
    )
    client = await hass_ws_client()
    await client.send_json_auto_id({"type": "notify_tree/alerts"})

    [alert] = (await client.receive_json())["result"]["alerts"]

    assert (alert["key"], alert["name"], alert["watched"]) == ("leak", "Water", [SINK])
    codes = ["excluded", "rain", "setting", "disabled"]
    assert [each["reason_code"] for each in alert["left_out"]] == codes
    assert alert["left_out"][1]["reason"] == "It is a rain sensor"
    report = await get_diagnostics_for_config_entry(hass, hass_client, home.entry)
    assert report["alerts"]["leak"]["watched"] == 1
    assert report["alerts"]["leak"]["left_out"] == dict.fromkeys(codes, 1)
