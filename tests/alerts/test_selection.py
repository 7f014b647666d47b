"""Which entities an alert watches, as the home changes."""

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    label_registry as lr,
)
import pytest
from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.notify_tree.alerts.entity_evaluation import Assessor

SINK, BOILER = "binary_sensor.sink", "binary_sensor.boiler"
WET, DRY, CLEARED = (
    "Sink in Kitchen is wet",
    "Sink in Kitchen is dry",
    "clear_notification",
)
LEAK = {"alerts": {"leak": {"device_class": "moisture"}}}


def raised(home, name="leak"):
    return home.runtime.alerts.incidents(name)


@pytest.fixture
async def sink(sensors):
    await sensors.add(SINK, "on", "moisture", "kitchen", "Sink")


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("device_class: Moisture", "boiler sink"),
        ("device_class: [moisture, door]", "boiler door sink"),
        ("domain: switch", "pump"),
        ("at: 'area:Kitchen'", "door sink pump"),
        ("at: 'floor:basement', device_class: moisture", "boiler"),
        ("domain: binary_sensor, exclude: 'floor:Ground floor'", "boiler"),
        ("device_class: moisture, exclude: [binary_sensor.boiler]", "sink"),
        ("entity_id: 'switch.pump, Binary_Sensor.Door'", "door pump"),
    ],
)
@pytest.mark.usefixtures("sink")
async def test_selects(home, sensors, keys, expected):
    await sensors.add(BOILER, "on", "moisture", "utility_room")
    await sensors.add("binary_sensor.door", "on", "door", "kitchen")
    await sensors.add("switch.pump", "on", None, "kitchen")
    await home.start(f"alerts: {{leak: {{{keys}}}}}")
    assert [each.partition(".")[2] for each in raised(home)] == expected.split()
    assert not home.repairs()


async def test_each_entity_has_its_own_incident_at_its_own_place(home, sensors, sink):
    await home.start(LEAK | {"people": {"carol": {"at": "floor:basement"}}})
    assert home.told() == ["alice", "bob"]
    await sensors.add(BOILER, "on", "moisture", "utility_room")
    assert home.told() == ["alice", "bob", "carol"]
    await sensors.set(SINK, "off")
    assert home.told() == ["alice", "bob"]
    assert raised(home) == [BOILER]


async def test_alert_that_watches_nothing_is_a_repair_until_it_does(home, sensors):
    await sensors.add("sensor.plant", "40", "moisture")
    await home.start(LEAK)
    assert list(home.repairs()) == ["alert_watches_nothing:leak"]
    await sensors.add(SINK, "off", "moisture")
    await home.advance(1)
    assert not home.repairs()


async def test_missing_entity_is_a_repair_and_the_others_are_watched(
    home, sensors, sink
):
    await home.start({"alerts": {"leak": {"entity_id": [SINK, BOILER]}}})
    assert list(home.repairs()) == [f"alert_dangling_place:leak:{BOILER}"]
    await sensors.set(BOILER, "on")
    assert raised(home) == [BOILER, SINK]
    await home.advance(1)
    assert not home.repairs()


async def test_missing_area_never_widens_what_is_watched(home, sink):
    await home.start("alerts: {leak: {device_class: moisture, at: 'area:Shed'}}")
    assert raised(home) == []
    assert list(home.repairs()) == ["alert_dangling_place:leak:area:Shed"]


@pytest.mark.parametrize("on_child", [False, True])
async def test_device_moved_in_and_out(home, sensors, heard, hass, on_child):
    owner = MockConfigEntry(domain="test")
    owner.add_to_hass(hass)
    devices = dr.async_get(hass)
    device = devices.async_get_or_create(
        config_entry_id=owner.entry_id, identifiers={("test", "sink")}
    )
    await sensors.add(SINK, "on", "moisture", name="Sink")
    child = devices.async_get_or_create_child(
        config_entry_id=owner.entry_id,
        identifiers={("test", "probe")},
        parent_device_id=device.id,
    )
    sensors.registry.async_update_entity(
        SINK, device_id=(child if on_child else device).id
    )
    await home.start("alerts: {leak: {device_class: moisture, at: 'area:Kitchen'}}")

    devices.async_update_device(device.id, area_id="kitchen")
    await home.advance(1)
    assert heard() == [WET]

    ar.async_get(hass).async_update("kitchen", name="Galley")
    await home.advance(1)
    assert heard() == []

    devices.async_update_device(device.id, area_id="hall")
    await home.advance(1)
    assert heard() == [CLEARED]


async def test_area_moved_to_a_watched_floor(home, sink, hass):
    await home.start("alerts: {leak: {device_class: moisture, at: 'floor:basement'}}")
    assert raised(home) == []
    ar.async_get(hass).async_update("kitchen", floor_id="basement")
    await home.advance(1)
    assert raised(home) == [SINK]


async def test_label_excludes_an_entity(home, sensors, sink, hass):
    lr.async_get(hass).async_create("Ignore")
    await home.start(
        "alerts: {leak: {device_class: moisture, exclude: 'label:Ignore'}}"
    )
    assert raised(home) == [SINK]
    sensors.registry.async_update_entity(SINK, labels={"ignore"})
    await home.advance(1)
    assert raised(home) == []


@pytest.mark.parametrize("keys", [{"entity_id": SINK}, {"device_class": "moisture"}])
@pytest.mark.usefixtures("sink")
async def test_incident_follows_a_rename(home, sensors, heard, keys):
    await home.start({"alerts": {"leak": keys}})
    await sensors.rename(SINK, "binary_sensor.basin")
    await home.advance(1)
    await home.restart()
    assert raised(home) == ["binary_sensor.basin"]
    await sensors.set("binary_sensor.basin", "off")
    assert heard() == [WET, DRY]


@pytest.mark.parametrize("how", ["removed", "disabled"])
@pytest.mark.usefixtures("sink")
async def test_entity_that_is_taken_away_ends_with_no_all_clear(
    home, sensors, heard, how
):
    await home.start(LEAK)
    if how == "removed":
        sensors.registry.async_remove(SINK)
    else:
        sensors.registry.async_update_entity(
            SINK, disabled_by=er.RegistryEntryDisabler.USER
        )
    home.hass.states.async_remove(SINK)
    await home.advance(1)
    assert heard() == [WET, CLEARED]
    assert list(home.repairs()) == ["alert_watches_nothing:leak"]


async def test_unregistered_sensor_keeps_its_incident_while_it_is_gone(
    home, sensors, heard, hass
):
    await home.start(LEAK)
    await sensors.set(SINK, "on", device_class="moisture")
    hass.states.async_set(SINK, "unavailable")
    await home.advance(minutes=2)
    hass.states.async_remove(SINK)
    await home.restart()
    await home.advance(minutes=2)
    await sensors.set(SINK, "off", device_class="moisture")
    assert heard() == [f"{SINK} is wet", f"{SINK} is dry"]


async def test_sensor_that_is_gone_for_good_is_forgotten_once_resolved(
    home, sensors, hass
):
    await home.start(LEAK)
    await sensors.set(SINK, "on", device_class="moisture")
    hass.states.async_remove(SINK)
    await home.call("resolve", thread=f"leak:{SINK}")
    await home.advance(1)
    assert raised(home) == []


async def test_device_class_given_later_is_noticed(home, sensors):
    await sensors.add(SINK, "on")
    await sensors.set(BOILER, "on")
    await home.start(LEAK)
    sensors.registry.async_update_entity(SINK, device_class="moisture")
    await home.advance(1)
    assert raised(home) == [SINK]
    await sensors.set(BOILER, "on", device_class="moisture")
    await home.advance(minutes=1)
    assert raised(home) == [BOILER, SINK]


async def test_own_entities_are_watched_only_by_entity_id(home, sensors, sink):
    alerts = {"leak": {"domain": "binary_sensor"}}
    await home.start({"alerts": alerts})
    [own] = [
        e for e in sensors.own("binary_sensor") if home.hass.states.is_state(e, "on")
    ]
    await home.advance(minutes=1)
    assert raised(home) == [SINK]

    await home.reload({"alerts": alerts | {"meta": {"entity_id": own}}})
    assert raised(home, "meta") == [own]


async def test_change_costs_work_only_for_the_alerts_that_watch_it(
    home, sensors, sink, monkeypatch
):
    await sensors.add("sensor.power", "1", "power")
    await sensors.add("binary_sensor.door", "off", "door")
    await home.start({"alerts": LEAK["alerts"] | {"door": {"device_class": "door"}}})
    judged, judge = [], Assessor.async_assess

    def spy(self, entity_id, *args, **kwargs):
        judged.append((self._alert.name, entity_id))
        return judge(self, entity_id, *args, **kwargs)

    monkeypatch.setattr(Assessor, "async_assess", spy)
    await sensors.set("sensor.power", "2", "3")
    await sensors.set(SINK, "off")
    assert judged == [("leak", SINK)]


async def test_alerts_add_no_listener_that_every_change_must_pass(home, sink, hass):
    before = hass.bus.async_listeners()[EVENT_STATE_CHANGED]
    await home.start(LEAK)
    assert raised(home) == [SINK]
    assert hass.bus.async_listeners()[EVENT_STATE_CHANGED] == before


async def test_a_class_that_only_the_state_has_outlasts_missing_data(
    hass, home, sensors, freezer
):
    await sensors.add("binary_sensor.leak")
    await sensors.set("binary_sensor.leak", "on", device_class="moisture")
    await home.start({"alerts": {"leak": {"device_class": "moisture"}}})
    hass.states.async_set("binary_sensor.leak", "unavailable", {"restored": True})
    await home.advance(minutes=3, step=30)
    assert [record["state"] for record in await home.history()] == ["open"]
