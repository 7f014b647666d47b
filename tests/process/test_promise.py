"""The alarm promise with a stock preset, in a real Home Assistant."""

from datetime import timedelta

from lab.push_predicates import rings
from lab.waiting import wait_for

LEAK = "binary_sensor.leak"


def rang(house, phone):
    house.wait_until_idle()
    return [push for push in house.pushes(phone) if rings(push)]


def test_a_leak_that_drips_escalates_is_rechecked_and_ignores_the_clock(make_house):
    house = make_house(probe=True)
    step = {"after": "9m", "to": "bob"}
    house.boot(
        {"alerts": {"leak": {"preset": "leak", "to": "alice", "escalate": step}}}
    )
    house.sensors[LEAK].set(True)
    house.relay.wait(to="alice")
    house.sensors[LEAK].set(False)
    house.travel(timedelta(minutes=3))
    house.travel(timedelta(minutes=4))
    assert "was wet" in house.pushes("alice")[-1]["message"]

    house.sensors[LEAK].set(True)
    wait_for(lambda: len(rang(house, "alice")) == 2, "the return")

    house.probe("set_clock", offset=timedelta(days=1).total_seconds())
    house.travel(timedelta(minutes=8))
    assert rang(house, "bob") == []
    house.travel(timedelta(minutes=9, seconds=30))
    [escalated] = wait_for(lambda: rang(house, "bob"), "the step")
    house.phones["bob"].press_button(escalated, "Acknowledge")
    wait_for(lambda: house.history()[0]["state"] == "acknowledged")

    # It starts a day and ten minutes behind the last time that it stored.
    house.stop()
    house.relay.clear()
    house.start()
    house.travel(timedelta(minutes=28))
    assert rang(house, "alice") == []
    house.travel(timedelta(minutes=31))
    [again] = wait_for(lambda: rang(house, "alice"), "the recheck")
    assert "still there" in again["message"]
    assert house.repairs() == []
