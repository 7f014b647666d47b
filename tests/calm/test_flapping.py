"""A problem below critical that comes and goes is one incident, and its answer hides nothing new."""

import pytest

from .conftest import rang

SMOKE = {"device_class": "smoke", "priority": "high", "to": "bob", "ack": True}
TO_CAROL = {"escalate": {"after": "2m", "to": "carol"}}


async def toggle(home, fleet, times, gap=1):
    for _ in range(times):
        for state in ("on", "off"):
            await fleet.set(state)
            await home.advance(gap)


@pytest.mark.parametrize("restart", [False, True])
async def test_a_sensor_that_toggles_sends_a_handful_and_a_fire_still_arrives(
    hass, home, fleet, twilio, restart
):
    fleet.add(1, "smoke")
    await home.start(
        {
            "alerts": {"smoke": SMOKE},
            "channels": {"sms": twilio.channel()},
            "people": {"bob": {"phone": "+15555550123"}},
        }
    )
    await toggle(home, fleet, 45)
    if restart:
        await home.restart()
    await toggle(home, fleet, 45)
    assert len(rang(home)) == len(twilio.accepted()) == 5
    assert "keeps coming back" in home.messages("bob")[-1]
    assert hass.states.get("binary_sensor.notify_tree_alert_smoke").state == "off"
    await home.send("Fire", priority="critical")
    assert home.messages("bob")[-1] == "Fire"

    await home.advance(298)
    assert len(await home.history(open=True, type="smoke")) == 1
    await home.advance(2)
    assert "no longer detects smoke" in home.messages("bob")[-1]
    assert await home.history(open=True, type="smoke") == []


async def test_the_tenth_in_ten_minutes_stays_open(home, fleet):
    fleet.add(1, "smoke")
    await home.start({"alerts": {"smoke": SMOKE}})
    await toggle(home, fleet, 20, gap=20)
    assert len(rang(home)) == 19


async def test_a_written_clear_for_is_left_alone(home, fleet):
    fleet.add(1, "smoke")
    await home.start({"alerts": {"smoke": SMOKE | {"clear_for": "0s"}}})
    await toggle(home, fleet, 5)
    assert len(rang(home)) == 10


async def test_no_step_runs_while_it_is_clear_and_none_is_lost(home, fleet):
    fleet.add(1, "smoke")
    await home.start({"alerts": {"smoke": SMOKE | TO_CAROL}})
    await toggle(home, fleet, 3)
    await home.advance(200)
    assert home.pushes("carol") == []
    await fleet.set("on")
    assert len(rang(home, "carol")) == 1


async def test_burnt_toast_does_not_hide_the_fire_that_follows(home, fleet):
    fleet.add(1, "smoke")
    await home.start({"alerts": {"smoke": SMOKE | TO_CAROL}})
    await toggle(home, fleet, 3)
    await home.press("bob", rang(home)[-1], "Acknowledge")
    home.told()
    await fleet.set("on")
    await home.advance(117)
    assert rang(home) == []
    await home.advance(1)
    assert len(rang(home)) == 1
    await home.advance(119)
    assert home.pushes("carol") == []
    await home.advance(1)
    assert len(rang(home, "carol")) == 1


async def test_a_fall_that_clears_itself_still_needs_its_answer(hass, home, fleet):
    fleet.add(1, "moisture", area="kitchen")
    alert = {"device_class": "moisture", "priority": "critical", "to": "bob"}
    await home.start({"alerts": {"fall": alert | TO_CAROL | {"until": "acknowledged"}}})
    await toggle(home, fleet, 1, gap=2)
    assert hass.states.get("binary_sensor.notify_tree_alert_fall").state == "off"
    await home.restart()
    await home.advance(120, step=30)
    assert len(rang(home)) == 1
    assert "was wet for 2 s at 12:00" in home.messages("carol")[0]

    await home.press("carol", rang(home, "carol")[0], "Acknowledge")
    assert await home.history(open=True) == []
    home.told()
    await fleet.set("on")
    assert len(rang(home)) == 1


async def test_switching_an_alert_off_ends_what_awaits_its_answer(home, fleet):
    fleet.add(1)
    alert = {"device_class": "moisture", "until": "acknowledged"}
    await home.start({"alerts": {"leak": alert}})
    await toggle(home, fleet, 1)
    await home.call("switch.turn_off", entity_id="switch.notify_tree_alert_leak")
    assert await home.history(open=True) == []


async def test_an_all_clear_gives_way_to_alarms_under_a_cap(home, fleet, twilio):
    fleet.add(1)
    await home.start(
        {
            "alerts": {"leak": {"device_class": "moisture"}},
            "channels": {"sms": twilio.channel(throttle={"max_per_day": 3})},
            "people": {"bob": {"phone": "+15555550123"}},
        }
    )
    await toggle(home, fleet, 5, gap=600)
    assert ["is wet" in each.form["Body"] for each in twilio.accepted()] == [
        True,
        False,
        True,
        True,
    ]
