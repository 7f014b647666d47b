"""Devices as their integrations really expose them."""

from pathlib import Path

from awesomeversion import AwesomeVersion
from homeassistant import components
from homeassistant.const import __version__
from homeassistant.helpers.config_validation import ensure_list
from homeassistant.util.yaml import load_yaml
import pytest

from custom_components.notify_tree.catalogue import ROWS_FILE
from tests.promise.conftest import rang

CORE = Path(components.__file__).parent
ROWS = load_yaml(ROWS_FILE)
PRESETS = {"alerts": {key: {"preset": key} for key in ("smoke", "leak")}}
IEEE = "0xa4c1380123456789"
RELAY = {"platform": "matter", "translation_key": "interconnected_smoke_alarm"}
BOSCH = {"platform": "bosch_shc", "translation_key": "smoke_detector_alarm"}


def test_the_installed_integrations_still_have_what_their_rows_name():
    missing, texts = [], {}
    core_rows = [row for row in ROWS if row["source"].startswith(row["integration"])]
    for row in core_rows:
        if AwesomeVersion(__version__) < row.get("since", "2000.1"):
            continue
        if (folder := CORE / row["integration"]) not in texts:
            files = (*folder.rglob("*.py"), *folder.glob("strings.json"))
            texts[folder] = "".join(each.read_text() for each in files)
        states = (*row.get("states", ()), *row.get("relayed", ()))
        keys = (f'"{each}"' for each in ensure_list(row.get("translation_key")))
        proofs = row.get("proof") or set(states) - {"on", "off"}
        missing += [
            (row["integration"], each)
            for each in (*keys, *proofs)
            if each not in texts[folder]
        ]
        assert (CORE / row["source"]).exists()
    assert (missing, len(core_rows) > 100) == ([], True)


@pytest.mark.parametrize(
    ("entity", "entry", "states", "said"),
    [
        (
            "binary_sensor safety",
            {"platform": "tuya", "unique_id": "tuya.bf12co_status"},
            ("off", "on"),
            "Alarm in Kitchen detects carbon monoxide",
        ),
        (
            "sensor enum",
            {"platform": "smartthings", "translation_key": "smoke_detector"},
            ("clear", "tested", "detected"),
            "Alarm in Kitchen detects smoke",
        ),
        (
            "sensor -",
            {"platform": "mqtt", "unique_id": f"{IEEE}_smoke_state_zigbee2mqtt"},
            ("normal", "alarm"),
            "Alarm in Kitchen detects smoke",
        ),
        (
            "binary_sensor heat",
            {"platform": "xsense", "translation_key": "alarm_status"},
            ("off", "on"),
            "Alarm in Kitchen detects heat",
        ),
        (
            "binary_sensor problem",
            {"platform": "flo", "translation_key": "water_detected"},
            ("off", "on"),
            "Alarm in Kitchen is wet",
        ),
    ],
)
async def test_a_real_alarm_rings_whatever_its_class(
    home, sensors, entity, entry, states, said
):
    domain, device_class = entity.split()
    entity_id = f"{domain}.alarm"
    kind = device_class.strip("-") or None
    await sensors.add(entity_id, states[0], kind, "kitchen", "Alarm", entry)
    await home.start(PRESETS)
    await sensors.set(entity_id, *states[:-1])
    assert rang(home) == []
    await sensors.set(entity_id, states[-1])
    assert rang(home) == [said]
    await sensors.set(entity_id, states[0])
    [shown] = await home.inbox("alice")
    assert shown["message"].endswith("for 1 s at 12:00")


async def test_an_event_entity_rings_for_its_own_smoke_even_after_relaying(
    home, sensors
):
    await sensors.add("event.hall", "unknown", None, "kitchen", "Bosch", BOSCH)
    await home.start(PRESETS)
    for second, kind in enumerate(("intrusion", "secondary", "primary")):
        at = f"2027-01-12T12:00:0{second}+00:00"
        await sensors.set("event.hall", at, event_type=f"{kind}_alarm")
    assert rang(home) == [
        "Bosch in Kitchen is passing on another alarm",
        "Bosch in Kitchen detects smoke",
    ]


@pytest.mark.parametrize(
    ("device_class", "entry"),
    [
        (
            "gas",
            {
                "platform": "zwave_js",
                "unique_id": "3245146787.12-113-0-CO2 Alarm-Sensor status.2",
            },
        ),
        ("moisture", {"platform": "mqtt", "unique_id": f"{IEEE}_rain_status_z2m"}),
        ("heat", {"platform": "home_connect"}),
    ],
)
async def test_stuffy_air_rain_and_a_stove_wake_nobody(
    home, sensors, device_class, entry
):
    await sensors.add("binary_sensor.x", "on", device_class, entry=entry)
    await home.start(PRESETS)
    assert home.pushes() == []


@pytest.fixture
async def linked(home, sensors):
    """A kitchen's smoke alarm, and the relays of three other rooms."""
    await sensors.add("binary_sensor.fire", "off", "smoke", "kitchen", "Cooker")
    relays = [f"binary_sensor.relay_{number}" for number in range(3)]
    for each, area in zip(relays, ("garage", "utility_room", None), strict=True):
        await sensors.add(each, "off", "smoke", area, "Link", RELAY)
    await home.start({"alerts": {"smoke": {"preset": "smoke"}}})
    return relays


async def test_relays_join_the_fire_silently_and_share_its_answer(
    home, sensors, linked
):
    await sensors.set("binary_sensor.fire", "on")
    [first] = home.pushes("alice")
    for relay in linked[:2]:
        await sensors.set(relay, "on")
    await home.advance(30)
    lines = [e for e in home.messages("alice")[-1].splitlines() if e.startswith("•")]
    assert lines[0] == "• Cooker in Kitchen detects smoke"
    assert [each for each in lines if "smoke" in each] == lines[:1]

    await home.press("alice", first, "Acknowledge")
    await sensors.set(linked[2], "on")
    await home.advance(minutes=15, step=60)
    assert len(rang(home)) == 1
    assert {each["state"] for each in await home.history()} == {"acknowledged"}


async def test_a_relay_alone_rings_and_so_does_the_fire_after_it(home, sensors, linked):
    await sensors.set(linked[0], "on")
    await sensors.set("binary_sensor.fire", "on")
    relayed, fire = rang(home)
    assert relayed == "Link in Garage is passing on another alarm"
    assert fire.index("Cooker") < fire.index("Link")


@pytest.mark.parametrize(
    ("other", "device_class", "entry", "states"),
    [
        (
            "sensor.status",
            None,
            {"platform": "zwave_js", "translation_key": "node_status"},
            ("asleep", "dead"),
        ),
        (
            "binary_sensor.status",
            "connectivity",
            {"platform": "esphome"},
            ("on", "off"),
        ),
        ("binary_sensor.status", "connectivity", {}, ("on", "off")),
        ("binary_sensor.sink", "moisture", {}, ("off", "unavailable")),
    ],
)
async def test_offline_takes_any_sign_that_a_device_is_dead(
    home, sensors, other, device_class, entry, states
):
    device = sensors.device("Puck")
    await sensors.add("sensor.temperature", "20", entry=device)
    await sensors.add(other, states[0], device_class, entry=device | entry)
    await home.start({"alerts": {"offline": {"preset": "offline"}}})
    await sensors.set(other, states[1])
    await home.advance(minutes=31, step=60)
    await sensors.set(other, states[0])
    assert home.messages("alice") == ["Puck is offline", "Puck is back online"]


async def test_a_cloud_link_that_is_off_is_no_dead_device(home, sensors):
    entry = {"platform": "shelly", "translation_key": "cloud"} | sensors.device("Plug")
    await sensors.add("binary_sensor.cloud", "off", "connectivity", entry=entry)
    await home.start({"alerts": {"offline": {"preset": "offline"}}})
    await home.advance(minutes=31, step=60)
    assert home.pushes() == []


async def test_a_battery_in_words_is_low_and_a_negative_one_is_missing(
    home, sensors, incidents
):
    words = {"platform": "tuya", "translation_key": "battery_state"}
    await sensors.add("sensor.alarm", "low", None, None, "Alarm battery", words)
    await sensors.add("sensor.watch", "-1", "battery", unit_of_measurement="%")
    await home.start({"alerts": {"battery": {"preset": "battery"}}})
    assert incidents("battery") == ["sensor.alarm"]
    assert (await home.inbox("alice"))[0]["message"] == "Alarm battery is low"


async def test_include_adds_to_what_a_preset_watches(home, sensors):
    await sensors.add("binary_sensor.sink", "off", "moisture")
    await sensors.add("binary_sensor.pan", "off", "problem")
    leak = {"preset": "leak", "include": "binary_sensor.pan"}
    await home.start({"alerts": {"leak": leak}})
    watched = home.runtime.alerts.coverage("leak").watched
    assert watched == ["binary_sensor.pan", "binary_sensor.sink"]


@pytest.mark.parametrize(
    ("entity", "name", "state", "said"),
    [
        ("binary_sensor smoke", "Hall smoke", "on", "Hall: smoke detected"),
        ("binary_sensor smoke", "Smoke alarm", "on", "Smoke alarm: smoke detected"),
        ("binary_sensor motion", "Porch motion", "on", "Porch: motion detected"),
        ("binary_sensor moisture", "Sink Moisture", "on", "Sink is wet"),
        ("binary_sensor problem", "Pump problem", "on", "Pump has a problem"),
        ("binary_sensor power", "Mains power", "off", "Mains power is off"),
        (
            "binary_sensor connectivity",
            "NAS connectivity",
            "off",
            "NAS is disconnected",
        ),
        ("binary_sensor running", "Washer running", "on", "Washer is running"),
        ("binary_sensor door", "Front door", "on", "Front door is open"),
        ("plant -", "Calathea", "problem", "Calathea has a problem"),
    ],
)
async def test_default_words_read_as_a_person_would_write_them(
    home, sensors, entity, name, state, said
):
    domain, device_class = entity.split()
    await sensors.add(f"{domain}.x", state, device_class.strip("-") or None, name=name)
    await home.start({"alerts": {"a": {"entity_id": f"{domain}.x", "state": state}}})
    assert home.messages("bob") == [said]


async def test_a_presets_own_name_is_in_the_readers_language(home, sensors):
    await sensors.add("binary_sensor.sink", "on", "moisture")
    await home.start(PRESETS | {"people": {"bob": {"language": "de"}}})
    titles = [home.pushes(each)[0]["title"] for each in ("alice", "bob")]
    assert titles == ["Leak", "Wasserleck"]
