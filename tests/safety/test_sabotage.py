"""Break one thing in a sound home: it is found in time, or an alarm still rings."""

from inspect import isawaitable

from homeassistant.config_entries import ConfigEntryDisabler
from homeassistant.helpers import area_registry as ar, entity_registry as er
import pytest

from .conftest import FREEZER, LEAK, SMOKE

MINUTE, HOUR, DAY = 60, 3600, 86400


async def node_dies(s):
    entry = s.sink | {"platform": "zwave_js", "unique_id": "1.7.node_status"}
    entry["translation_key"] = "node_status"
    await s.sensors.add("sensor.sink_node_status", "dead", entry=entry)


async def connectivity_goes(s):
    await s.sensors.add(
        "binary_sensor.sink_status", "off", "connectivity", entry=s.sink
    )


async def sensor_is_disabled(s):
    s.sensors.registry.async_update_entity(
        SMOKE, disabled_by=er.RegistryEntryDisabler.USER
    )
    s.hass.states.async_remove(SMOKE)


async def room_is_deleted(s):
    await s.edit({"alerts.smoke.at": "area:kitchen"})
    ar.async_get(s.hass).async_delete("kitchen")


async def person_is_deleted(s):
    people = s.hass.data["person"][1]
    await people.async_delete_item("bob")


async def rota_names_a_stranger(s):
    s.hass.states.async_set("input_select.rota", "alice")
    await s.edit({"alerts.freezer.to": "{{ states('input_select.rota') }}"})
    s.hass.states.async_set("input_select.rota", "Berta")


async def everybody_moves_upstairs(s):
    places = {f"people.{key}.at": "area:bedroom" for key in ("alice", "bob", "carol")}
    await s.edit(places | {"channels.chat": None})


async def conditions_sensor_dies(s):
    away = {"condition": "state", "entity_id": "binary_sensor.away", "state": "on"}
    await s.sensors.add("binary_sensor.away", "on")
    await s.edit({"alerts.leak.condition": away})
    await s.sensors.set("binary_sensor.away", "unavailable")


async def groups_member_dies(s):
    s.hass.states.async_set("binary_sensor.leaks", "off", {"entity_id": [LEAK]})
    await s.edit({"alerts.leak.entity_id": "binary_sensor.leaks"})
    await s.sensors.set(LEAK, "unavailable")


async def attribute_is_mistyped(s):
    await s.sensors.set(FREEZER, "-18", temperature=-18)
    await s.edit(
        {"alerts.cold": {"entity_id": FREEZER, "attribute": "temprature", "above": 0}}
    )


async def cover_is_deleted(s):
    await s.edit({"contacts.cousin": {"phone": "+15555550124"}})
    await s.home.call("start_holiday", until="2027-01-26", cover="cousin")
    await s.edit({"contacts.cousin": None})


async def quota_is_spent(s):
    s.relay.report_quota(500, to="carol")
    await s.home.send("Dinner", to="carol")


async def budget_is_spent(s):
    await s.edit({"channels.sms.daily_limit": 2})
    for kind in ("gate", "shed"):
        await s.home.send(kind, type=kind, to="oma", priority="critical", ack=False)


MAIL_ONLY = {f"people.{key}.email": f"{key}@example.org" for key in ("alice", "bob")}


def entries(s):
    return s.hass.config_entries


def phone(s, token):
    return s.home.phones[token].entry_id


DEAD, CANNOT, NOBODY = "dead_sensor", "alert_cannot_fire", "alert_reaches_nobody"
PERSON, CHANNEL = "unreachable_person", "failing_channel"
PROBED = DAY + HOUR

# What is done, what is found, and within how long.
BROKEN = {
    "a sensor's battery dies": (lambda s: s.sensors.set(LEAK, "unavailable"), DEAD, LEAK, 32 * MINUTE),
    "the freezer's thermometer dies": (lambda s: s.sensors.set(FREEZER, "unavailable"), DEAD, FREEZER, 32 * MINUTE),
    "a Z-Wave node dies": (node_dies, DEAD, LEAK, 32 * MINUTE),
    "a device loses its Wi-Fi": (connectivity_goes, DEAD, LEAK, 32 * MINUTE),
    "the only smoke alarm is deleted": (lambda s: s.sensors.delete(SMOKE), CANNOT, "smoke", 2 * MINUTE),
    "the only smoke alarm is disabled": (sensor_is_disabled, CANNOT, "smoke", 2 * MINUTE),
    "an alert's room is deleted": (room_is_deleted, CANNOT, "smoke", 2 * MINUTE),
    "a state that the sensor never has": (lambda s: s.edit({"alerts.door": {"entity_id": LEAK, "state": "open"}}), CANNOT, "door", 2 * MINUTE),
    "a mistyped unit": (lambda s: s.edit_and_restart({"alerts.freezer.unit": "Celcius", "alerts.freezer.above": -10}), CANNOT, "freezer", 2 * MINUTE),
    "a mistyped entity": (lambda s: s.edit({"alerts.freezer.entity_id": "sensor.frezer"}), CANNOT, "freezer", 2 * MINUTE),
    "a template that fails": (lambda s: s.edit({"alerts.warm": {"entity_id": FREEZER, "template": "{{ 1 / 0 }}"}}), CANNOT, "warm", 2 * MINUTE),
    "a mistyped preset": (lambda s: s.edit_and_restart({"alerts.smoke.preset": "smok"}), CANNOT, "smoke", 2 * MINUTE),
    "a step's only channel is deleted": (lambda s: s.edit({"channels.mail": None}), NOBODY, "leak", 2 * MINUTE),
    "a step's channel is disabled": (lambda s: s.edit({"channels.sms.enabled": False}), NOBODY, "leak", 2 * MINUTE),
    "a contact loses her address": (lambda s: s.edit({"contacts.oma": {"name": "Oma"}}), NOBODY, "leak", 2 * MINUTE),
    "a step's person is deleted": (person_is_deleted, NOBODY, "leak", 2 * MINUTE),
    "a minimum priority is too high": (lambda s: s.edit({"alerts.freezer.to": "oma", "channels.sms.min_priority": "critical"}), NOBODY, "freezer", 2 * MINUTE),
    "a rota names a stranger": (rota_names_a_stranger, NOBODY, "freezer", HOUR + 2 * MINUTE),
    "nobody is placed above a sensor": (everybody_moves_upstairs, NOBODY, "freezer", 2 * MINUTE),
    "a condition's sensor dies": (conditions_sensor_dies, DEAD, "binary_sensor.away", 32 * MINUTE),
    "a watched group's member dies": (groups_member_dies, DEAD, LEAK, 32 * MINUTE),
    "a thermometer reads 'error'": (lambda s: s.sensors.set(FREEZER, "error"), DEAD, FREEZER, 32 * MINUTE),
    "a mistyped attribute": (attribute_is_mistyped, CANNOT, "cold", 2 * MINUTE),
    "a holiday's cover is deleted": (cover_is_deleted, NOBODY, "leak", 2 * MINUTE),
    "an alarm goes only by mail": (lambda s: s.edit(MAIL_ONLY | {"alerts.smoke.via": "mail"}), NOBODY, "smoke", 2 * MINUTE),
    "something else spends a phone's quota": (quota_is_spent, PERSON, "carol", 2 * MINUTE),
    "a number's budget is spent": (budget_is_spent, NOBODY, "leak", 2 * MINUTE),
    "a push token dies": (lambda s: s.relay.kill_token("bob"), PERSON, "bob", PROBED),
    "a phone is deleted": (lambda s: entries(s).async_remove(phone(s, "carol")), PERSON, "carol", 2 * MINUTE),
    "a phone is disabled": (lambda s: entries(s).async_set_disabled_by(phone(s, "carol"), ConfigEntryDisabler.USER), PERSON, "carol", 2 * MINUTE),
    "a person's only phone is left out": (lambda s: s.edit({"people.carol.via": "mail"}), PERSON, "carol", 2 * MINUTE),
    "the SMS token is revoked": (lambda s: s.twilio.fail(401, body={"code": 20003}), CHANNEL, "sms", PROBED),
    "the mail provider is down": (lambda s: s.resend.fail(503), CHANNEL, "mail", PROBED),
    "a webhook is revoked": (lambda s: s.slack.fail(404, body="no_service"), CHANNEL, "chat", PROBED),
    "the push relay is down": (lambda s: s.relay.fail(503), CHANNEL, "push", PROBED),
    "a notify action is gone": (lambda s: s.edit({"channels.tv": {"type": "notify", "action": "notify.tv"}}), CHANNEL, "tv", PROBED),
    "the alarm volume is at its lowest": (lambda s: s.phone_sensor("bob", "volume_alarm", "1", min=1, max=7), "quiet_phone", "bob", 9 * HOUR),
    "a phone is in total silence": (lambda s: s.phone_sensor("bob", "dnd_sensor", "total_silence"), "quiet_phone", "bob", 9 * HOUR),
    "a phone is nearly flat": (lambda s: s.phone_sensor("alice", "battery_level", "6"), "quiet_phone", "alice", 9 * HOUR),
}  # fmt: skip

WEAK = {
    "an alert is switched off": (lambda s: s.home.call("switch.turn_off", entity_id="switch.notify_tree_alert_smoke"), "alert_off", "smoke", 2 * MINUTE),
    "a room is silenced": (lambda s: s.home.call("silence", at="area:kitchen", duration="3h", include_critical=True), "alert_off", "leak", 2 * MINUTE),
    "a battery runs low": (lambda s: s.sensors.set("sensor.sink_battery", "9"), "low_battery", LEAK, 2 * MINUTE),
    "an alarm panel is added": (lambda s: s.sensors.add("alarm_control_panel.house", "disarmed"), "unwatched_sensor", "alarm_control_panel.house", 2 * MINUTE),
    "an alert is deleted": (lambda s: s.edit({"alerts.smoke": None}), "unwatched_sensor", SMOKE, 2 * MINUTE),
    "a sensor cannot report its death": (lambda s: s.sensors.add("binary_sensor.attic", "off", "smoke", entry={"platform": "rfxtrx"}), "unproven_sensor", "binary_sensor.attic", 2 * MINUTE),
    "an Android app is logged out": (lambda s: None, "silent_phone", "bob", 3 * DAY + PROBED),
}  # fmt: skip

HARMLESS = {
    "the sensor is renamed": lambda s: s.sensors.rename(SMOKE, "binary_sensor.smoke_2"),
    "the room is renamed": lambda s: ar.async_get(s.hass).async_update("kitchen", name="Galley"),
    "the home is silenced": lambda s: s.home.call("silence", at="home", duration="3h"),
    "quiet hours run all day": lambda s: s.edit({"people.bob.quiet_hours": {"from": "00:00", "to": "23:59"}}),
    "a rule has a typo": lambda s: s.edit_and_restart({"rules.all": {"too": "alice"}}),
}  # fmt: skip


async def do(sabotage, house):
    if isawaitable(result := sabotage(house)):
        await result
    await house.home.settle()


@pytest.mark.parametrize("name", [*BROKEN, *WEAK])
async def test_it_is_found_with_no_alarm(sound, name):
    sabotage, kind, subject, within = (BROKEN | WEAK)[name]
    level = "broken" if name in BROKEN else "weak"
    assert (kind, subject) not in sound.found()
    await do(sabotage, sound)
    step = max(MINUTE, within // 50 // MINUTE * MINUTE)
    for _ in range(-(-within // step)):
        await sound.home.advance(step)
        if (kind, subject) in sound.found(level):
            break
    assert (kind, subject) in sound.found(level)
    await sound.home.advance(2)
    assert sound.sensor == ("on" if name in BROKEN else "off")


@pytest.mark.parametrize("name", HARMLESS)
async def test_an_alarm_still_rings(sound, name):
    await do(HARMLESS[name], sound)
    await sound.home.advance(minutes=2, step=60)
    assert sound.found("broken") == set()
    [smoke] = sound.home.runtime.alerts.watched("smoke")
    await sound.sensors.set(smoke, "on")
    assert "smoke" in sound.home.messages("bob")[-1].lower()
