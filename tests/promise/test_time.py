"""Time is the time that passes. The wall clock serves only schedules, quiet hours and words."""

import pytest

from custom_components.notify_tree.engine import DAY, HOUR, Priority
from tests.cluster.test_standby import Pair

from .conftest import rang


def stepping(after):
    return {"rules": {"r": {"to": "alice", "escalate": {"after": after, "to": "bob"}}}}


async def test_an_alarm_raised_on_a_stale_clock_rings_when_the_network_comes(
    home, freezer, set_clock
):
    set_clock(-DAY - HOUR)
    await home.start()
    home.relay.fail(503)
    await home.send("Fire", priority="critical", to="bob", expires_after="1h")
    await home.advance(minutes=10, step=60)

    set_clock(0)
    home.relay.recover()
    await home.advance(30)

    assert rang(home, "bob") == ["Fire\n(Happened at 03:00)"]
    await home.restart()
    [fire] = await home.history(type="general")
    assert fire["raised_at"] == "2027-01-04T03:00:00+00:00"


async def test_a_start_an_hour_behind_runs_a_step_on_time(home, freezer, set_clock):
    await home.start(stepping("2m"))
    await home.send("Fire", priority="critical")
    await home.advance(60)

    set_clock(-HOUR)
    await home.restart()

    await home.advance(59)
    assert rang(home, "bob") == []
    await home.advance(1)
    assert rang(home, "bob") == ["Fire"]


@pytest.mark.parametrize("jump", [2 * HOUR, -2 * HOUR])
@pytest.mark.parametrize("restart", [False, True])
async def test_a_jump_neither_hastens_nor_delays(
    hass, home, fleet, set_clock, jump, restart
):
    fleet.add(1, "door")
    hass.states.async_set("sensor.pulse", "1")
    alerts = {
        "door": {"device_class": "door", "for": "30m", "to": "carol"},
        "pulse": {"entity_id": "sensor.pulse", "silent_for": "30m", "to": "carol"},
    }
    await home.start(stepping("30m") | {"alerts": alerts})
    await home.send("Fire", priority="critical")
    await fleet.set("on")
    await home.advance(minutes=5, step=60)

    set_clock(jump)
    await fleet.set("on")
    await home.advance(60)
    if restart:
        await home.restart()

    await home.advance(minutes=23, seconds=59, step=60)
    assert rang(home, "bob") == rang(home, "carol") == []
    await home.advance(1)
    assert (len(rang(home, "bob")), len(rang(home, "carol"))) == (1, 2)


async def test_quiet_hours_and_digests_follow_the_wall_clock(home, freezer, set_clock):
    await home.start(
        {
            "people": {"bob": {"quiet_hours": {"from": "22:00", "to": "07:00"}}},
            "rules": {"r": {"match": {"type": "chore"}, "digest": {"daily": "08:00"}}},
        }
    )
    await home.send("Parcel", to="bob")
    await home.send("Bins", type="chore", to="carol")

    set_clock(3 * HOUR)
    await home.advance(minutes=59, step=60)
    assert home.told() == []
    await home.advance(60)
    assert home.told() == ["bob"]
    await home.advance(hours=1)
    assert home.told() == ["carol"]


async def test_a_silence_that_ends_while_the_house_is_down_leaves_the_step_on_time(
    home, freezer
):
    await home.start(stepping("30m"))
    await home.call("silence", type="general", duration="10m", include_critical=True)
    await home.send("Fire", priority="critical")

    await home.restart(down_for=35 * 60)

    await home.advance(299)
    assert (len(rang(home)), rang(home, "bob")) == (1, [])
    await home.advance(1)
    assert len(rang(home, "bob")) == 1


def test_sites_whose_clocks_have_jumped_agree_on_when_an_alarm_expires():
    pair = Pair()
    pair.house.set_clock(5 * HOUR)
    case = pair.house.raise_(priority=Priority.CRITICAL, expires_after=HOUR)
    pair.advance(1)

    heard = pair.cabin.engine.view.cases[case.uid].notification
    own = case.notification
    assert heard.wall(heard.expires_at) == own.wall(own.expires_at)


async def test_a_clock_that_jumps_ahead_ends_no_holiday(home, fleet, set_clock):
    fleet.add(1)
    await home.start({"alerts": {"leak": {"preset": "leak", "to": "alice"}}})
    await home.call("start_holiday", until="3 days", cover="carol")
    set_clock(10 * 86_400)
    await home.advance(120)
    await fleet.set("on")
    assert len(home.pushes("carol")) == 1
