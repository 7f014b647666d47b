"""The safety check in a real Home Assistant."""

from datetime import timedelta

from lab.waiting import wait_for

LEAK = "binary_sensor.leak"
SENSOR = "binary_sensor.notify_tree_safety"


def broken(house, **fields):
    findings = house.owner.query("notify_tree.check", **fields)["findings"]
    return [(f["kind"], f["subject"]) for f in findings if f["level"] == "broken"]


def test_the_heartbeat_tells_of_a_killed_home_and_the_start_of_its_downtime(
    make_house, ntfy
):
    house = make_house(probe=True)
    house.boot(
        {
            "channels": {"ntfy": ntfy.channel("home", min_priority="critical")},
            "heartbeat": {"channel": "ntfy", "after": "10s"},
            "alerts": {"leak": {"preset": "leak"}},
        }
    )
    assert broken(house, probe=True) == []
    wait_for(lambda: house.state(SENSOR)["state"] == "off", "the sensor")

    house.relay.kill_token("bob")
    assert broken(house, probe=True) == [("unreachable_person", "bob")]
    wait_for(lambda: house.state(SENSOR)["state"] == "on", "the sensor")
    house.wait_until_idle()
    assert ntfy.messages("home") == []

    house.kill()
    [message] = ntfy.wait("home", timeout=40)
    assert "no sign of life from Home Assistant" in message["message"]

    # As on a machine with no clock of its own, which learns the time after it starts.
    house.start()
    assert broken(house) == [("unreachable_person", "bob")]
    house.probe("set_clock", offset=timedelta(minutes=90).total_seconds())
    broken(house)
    wait_for(
        lambda: any(
            push["message"].startswith("Home Assistant was down from")
            for push in house.pushes("alice")
        ),
        "word of the downtime",
    )
