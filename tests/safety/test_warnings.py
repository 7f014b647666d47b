"""Who hears of a finding, when, and how often."""

from homeassistant.exceptions import Unauthorized
from homeassistant.helpers import entity_registry as er
import pytest

from .conftest import LEAK, SMOKE


async def minutes(house, count, step=1):
    await house.home.advance(minutes=count, step=step * 60)


async def test_a_sound_home_is_left_in_peace_for_a_week(sound):
    for _ in range(7 * 12):
        await minutes(sound, 120, step=120)
        sound.confirm_probes()
    assert {kind for kind, _ in sound.found()} == {"unrehearsed", "no_heartbeat"}
    [report] = sound.home.pushes()
    assert (report["push_token"], report["title"]) == (
        "alice",
        "Weekly safety check: nothing is broken",
    )
    assert report["message"].splitlines()[:2] == [
        "Watched: Leak (1), Smoke (1) and Freezer (1).",
        "An alarm can ring for Oma, Alice, Bob and Carol.",
    ]
    assert sound.relay.remaining("bob") == 500
    assert sound.home.repairs() == {}


@pytest.mark.parametrize(
    ("written", "hours", "reports"),
    [("wed 9:00", 20, 0), ("wed 9:00", 22, 1), (False, 200, 0)],
)
async def test_the_report_has_its_own_time(sound, written, hours, reports):
    await sound.edit({"safety_report": written})
    await minutes(sound, hours * 60, step=120)
    await sound.home.restart()
    assert len(sound.home.pushes("alice")) == reports


async def test_a_home_with_no_critical_alert_gets_no_report(sound):
    await sound.edit({"alerts.leak": None, "alerts.smoke": None})
    await minutes(sound, 7 * 24 * 60, step=720)
    assert sound.home.pushes() == []


async def test_check_answers_admins_and_automations_only(sound):
    sound.relay.kill_token("bob")
    assert (await sound.home.call("check"))["whole"] is True
    response = await sound.home.call("check", user="alice", probe=True)
    assert response["whole"] is False
    assert response["findings"][1] == {
        "kind": "unreachable_person",
        "level": "broken",
        "subject": "bob",
        "text": "No alarm would ring for Bob. bob: The phone is no longer registered"
        " for push; open its app",
        "cure": "Mend it or remove it, and then send a test",
    }
    with pytest.raises(Unauthorized):
        await sound.home.call("check", user="bob")


async def test_a_dead_token_is_told_at_once_and_once(sound):
    await sound.edit({"people.bob.email": "bob@example.org"})
    sound.relay.kill_token("bob")
    await sound.home.send("Dinner", to="bob", via="push")
    await minutes(sound, 1)
    [warning] = sound.warnings()
    assert "No alarm would ring for Bob" in warning
    [mail] = sound.resend.accepted("bob@example.org")
    assert "No alarm would ring for Bob" in mail.json["text"]
    assert sound.warnings("carol") == []

    await sound.home.restart(down_for=300)
    assert ("unreachable_person", "bob") in sound.found("broken")
    await minutes(sound, 48 * 60, step=120)
    assert len(sound.warnings()) == 1
    assert list(sound.home.repairs()) == ["not_safe"]

    sound.relay.recover()
    await minutes(sound, 61)
    assert sound.found("broken") == set()
    assert sound.home.repairs() == {}
    assert sound.home.messages("alice")[-1] == "clear_notification"


async def test_a_deleted_phone_is_told_after_ten_minutes(sound):
    await sound.hass.config_entries.async_remove(sound.home.phones["carol"].entry_id)
    await minutes(sound, 9)
    assert sound.warnings() == []
    await minutes(sound, 3)
    [warning] = sound.warnings()
    assert warning.startswith("No alarm would ring for Carol")
    await sound.edit({"people.carol.at": []})
    assert sound.found("broken") == set()


async def test_one_dead_phone_of_two_is_weak(sound):
    await sound.home.add_phone("bob", "old")
    sound.relay.kill_token("old")
    assert (await sound.home.call("check", probe=True))["whole"] is True
    assert ("unreachable_person", "bob") in sound.found("weak")


async def test_one_oversized_push_is_no_dead_phone(sound):
    sound.relay.fail(500, to="bob", times=1, body={"errorType": "PayloadTooLarge"})
    await sound.home.send("Large", to="bob")
    await minutes(sound, 15)
    assert (sound.found("broken"), sound.warnings()) == (set(), [])


async def test_a_phone_with_only_local_push_may_be_out_for_a_night(sound):
    await sound.home.add_person("Dave")
    await sound.home.add_phone("dave", app_data={"push_websocket_channel": True})
    await sound.home.send("Dinner", to="dave")
    for _ in range(12):
        await minutes(sound, 60, step=30)
        assert sound.found("broken") == set()


async def test_mail_stays_red_until_something_gets_through(sound):
    sound.resend.fail(503)
    id_ = await sound.home.send("Help", to=["alice", "neighbour"], ack=True)
    await sound.home.call("acknowledge", id=id_, user="alice")
    await minutes(sound, 20)
    assert sound.found("broken") == set()
    await minutes(sound, 20)
    assert ("failing_channel", "mail") in sound.found("broken")
    await sound.home.restart(down_for=600)
    assert ("failing_channel", "mail") in sound.found("broken")
    assert sound.hass.states.get("binary_sensor.notify_tree_channel_mail").state == "on"
    sound.resend.recover()
    await minutes(sound, 6)
    assert sound.found("broken") == set()


async def test_a_hiccup_before_a_long_stop_is_no_outage(sound):
    sound.resend.fail(503)
    await sound.home.send("Hello", to="neighbour")
    await sound.home.restart(down_for=7200)
    await minutes(sound, 2)
    assert sound.found("broken") == set()


async def test_a_refused_login_has_one_repair(sound):
    await sound.edit({"contacts.oma": {"email": "oma@example.org"}})
    await sound.edit({"alerts.leak.escalate": None, "contacts.oma": None})
    sound.twilio.fail(401, body={"code": 20003})
    await sound.home.call("check", probe=True)
    await minutes(sound, 15)
    assert list(sound.home.repairs()) == ["bad_credentials:sms"]
    assert len(sound.warnings()) == 1


async def drop_a_bridge(house):
    for number in range(80):
        entity_id = f"binary_sensor.leak_{number}"
        await house.sensors.add(entity_id, "off", "moisture", name=f"Leak {number}")
    await minutes(house, 1)
    for number in range(80):
        house.hass.states.async_set(f"binary_sensor.leak_{number}", "unavailable")
        if number % 20 == 0:
            await minutes(house, 1)
    await minutes(house, 60, step=2)
    assert len(house.found("broken")) == 80


async def test_a_bridge_that_drops_80_sensors_is_one_message(sound):
    await drop_a_bridge(sound)
    [warning] = sound.warnings()
    assert warning.endswith("And 75 more.")


async def test_it_is_no_message_if_offline_has_told_it(sound):
    await sound.edit({"alerts.offline": {"preset": "offline"}})
    await drop_a_bridge(sound)
    assert sound.warnings() == []
    assert sound.home.messages("alice") != []


async def test_unknown_is_not_dead(sound):
    await sound.sensors.set(LEAK, "unknown")
    await minutes(sound, 60, step=10)
    assert sound.found("broken") == set()


async def test_a_finding_of_the_night_waits_for_the_morning(sound):
    await minutes(sound, 11 * 60, step=60)
    await sound.sensors.set(SMOKE, "unavailable")
    await minutes(sound, 8 * 60 + 50, step=10)
    assert (sound.sensor, sound.warnings()) == ("on", [])
    await sound.home.restart()
    await minutes(sound, 11)
    assert sound.warnings() == [
        (
            "Hall smoke has been offline since 23:00.\n"
            "Check its battery and its connection, or remove it if it is gone."
        )
    ]


async def test_a_sensor_that_dies_again_next_day_is_told_again(sound):
    for count in (1, 2):
        await sound.sensors.set(SMOKE, "unavailable")
        await minutes(sound, 50, step=5)
        assert len(sound.warnings()) == count
        await sound.sensors.set(SMOKE, "off")
        await minutes(sound, 23 * 60, step=60)


async def test_a_quiet_phone_is_told_to_its_owner_at_nine(sound):
    await sound.phone_sensor("bob", "volume_alarm", "0", min=0, max=7)
    await sound.phone_sensor("carol", "battery_level", "4")
    await sound.phone_sensor("carol", "battery_state", "charging")
    await sound.phone_sensor("alice", "watch_battery_level", "4")
    await minutes(sound, 8 * 60 + 50, step=10)
    assert sound.home.pushes() == []
    await minutes(sound, 12 * 60, step=10)
    assert sound.warnings("bob") == [
        "The alarm volume of bob is at its lowest.\nTurn the alarm volume up."
    ]
    assert sound.home.messages("alice") == sound.home.messages("carol") == []
    assert sound.home.repairs() == {}


async def test_a_probe_shows_nothing_and_asks_android_to_confirm(sound):
    await minutes(sound, 48 * 60, step=30)
    probes = {
        token: [p.json for p in sound.relay.probes if p.to == token]
        for token in ("alice", "bob")
    }
    assert [len(each) for each in probes.values()] == [2, 2]
    assert {each["message"] for each in probes["alice"]} == {"clear_notification"}
    assert list(probes["alice"][0]["data"]) == ["tag"]
    assert (
        probes["bob"][0]["data"].items()
        >= {"priority": "normal", "confirmation": True}.items()
    )


async def test_an_answered_alarm_proves_a_person_for_180_days(sound):
    id_ = await sound.home.send("Fire", priority="critical")
    await sound.home.call("acknowledge", id=id_, user="bob")
    await minutes(sound, 1)
    assert ("unrehearsed", "bob") not in sound.found()
    assert ("unrehearsed", "carol") in sound.found()
    await sound.home.advance(days=180)
    assert ("unrehearsed", "bob") in sound.found()


async def test_a_chore_that_everybody_has_muted_is_not_broken(sound):
    await sound.edit(
        {
            "alerts.wet": {"entity_id": LEAK, "state": "on", "to": "bob"},
            "people.bob.min_priority": "high",
        }
    )
    assert sound.found("broken") == set()


async def test_a_spent_quota_is_broken_only_until_midnight(sound):
    sound.relay.report_quota(500, to="carol")
    await sound.home.send("Dinner", to="carol")
    await minutes(sound, 11 * 60, step=60)
    assert sound.found("broken") == {("unreachable_person", "carol")}
    await minutes(sound, 120, step=60)
    assert sound.found("broken") == set()


@pytest.mark.parametrize("how", ["deleted", "disabled"])
async def test_one_sensor_of_several_that_goes_is_missed_for_a_month(sound, how):
    attic, home = "binary_sensor.attic", sound.home
    await sound.sensors.add(attic, "off", "smoke", "kitchen", "Attic smoke")
    await home.advance(60)
    await sound.sensors.rename(SMOKE, "binary_sensor.renamed")
    if how == "deleted":
        await sound.sensors.delete(attic)
    else:
        disabler = er.RegistryEntryDisabler.INTEGRATION
        sound.sensors.registry.async_update_entity(attic, disabled_by=disabler)
        sound.hass.states.async_remove(attic)
    await home.restart()
    await home.advance(minutes=2, step=60)

    def dead():
        return [e for e in home.runtime.safety.findings if e.kind == "dead_sensor"]

    [finding] = dead()
    assert (finding.subject, finding.level) == (attic, "weak")
    assert finding.text.startswith("Attic smoke has been deleted or disabled since")
    await home.advance(days=29)
    assert dead()
    await home.advance(days=1)
    assert not dead()


async def test_a_sensor_that_comes_back_or_is_excluded_is_not_missed(sound):
    attic = "binary_sensor.attic"
    for is_excluded in (False, True):
        await sound.sensors.add(attic, "off", "smoke", "kitchen", "Attic smoke")
        await sound.home.advance(minutes=2, step=60)
        assert ("dead_sensor", attic) not in sound.found()
        if is_excluded:
            await sound.edit({"alerts.smoke.exclude": attic})
            await sound.home.advance(minutes=2, step=60)
        await sound.sensors.delete(attic)
        await sound.home.advance(minutes=2, step=60)
        assert (("dead_sensor", attic) in sound.found()) is not is_excluded
