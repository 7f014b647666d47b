"""A real home that changes while messages wait, and in which sensors flood and flap."""

from datetime import timedelta

import pytest

from lab.push_predicates import rings
from lab.servers import Mailpit
from lab.waiting import wait_for

from .conftest import watched_house


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    with watched_house(tmp_path_factory, probe=True) as house:
        house.boot({})
        yield house


def repairs(house):
    return sorted(each["translation_key"] for each in house.repairs())


def rang(house, person):
    house.wait_until_idle()
    return [push for push in house.pushes(person) if rings(push)]


def test_what_waits_follows_the_home(house, serve):
    mailpit = serve(Mailpit)
    house.expect_in_log("is failing")
    rules = {"medicine": {"match": {"type": "medicine"}, "to": ["bob", "dana", "erin"]}}

    def configure(channel, **contacts):
        emails = {key: {"email": email} for key, email in contacts.items()}
        house.reload(
            {
                "channels": {channel: mailpit.channel()},
                "contacts": emails,
                "rules": rules,
            }
        )

    configure("mail", dana="typo@example.com", erin="erin@example.com")
    mailpit.stop()
    id_ = house.send(message="Pills", type="medicine")["id"]
    configure("post", dana="dana@example.com")
    mailpit.start()

    mailpit.wait()
    house.wait_until_idle()
    assert [mail["To"] for mail in mailpit.messages()] == ["dana@example.com"]
    [record] = house.history(id=id_)
    assert record["raised_by"]["name"] == "Alice"
    assert [each["person"] for each in record["left_out"]] == ["alice", "carol"]
    trails = {
        d["person"]: d["trail"] for d in record["deliveries"] if d["channel"] != "push"
    }
    assert trails["erin"][-1]["reason"] == "erin has been removed"
    assert "readdressed" in [each["reason_code"] for each in trails["dana"]]
    assert repairs(house) == ["dangling_person"]


def test_a_silenced_flood_and_a_flapping_sensor_stay_calm_and_hide_nothing(house):
    doors = [f"binary_sensor.door_{number}" for number in range(15)]

    def set_states(state, *entities):
        for each in entities:
            house.set_state(each, state)

    set_states("off", "binary_sensor.smoke", *doors)
    house.reload(
        {
            "alerts": {
                "door": {"entity_id": doors, "to": "carol", "group": {"wait": "1s"}},
                "smoke": {
                    "entity_id": "binary_sensor.smoke",
                    "to": "carol",
                    "priority": "critical",
                },
            }
        }
    )
    house.owner.query("notify_tree.silence", at="home")
    set_states("on", *doors)
    for _ in range(20):
        set_states("on", "binary_sensor.smoke")
        set_states("off", "binary_sensor.smoke")
    assert len(rang(house, "carol")) == 1
    house.relay.clear()

    house.owner.call("notify_tree.unsilence")
    house.relay.wait(to="carol")
    assert [push["title"] for push in rang(house, "carol")] == ["Door: 15 problems"]


def test_a_runaway_is_named_and_a_critical_still_arrives_after_a_crash(house):
    house.reload({})
    house.relay.clear()
    for number in range(120):
        house.send(message=f"Loop {number}", type="loop", to="bob")
    wait_for(lambda: repairs(house) == ["runaway"], "the Repair")
    house.wait_until_idle()
    house.kill()
    house.start()
    house.send(message="Loop again", type="loop", to="bob")
    house.send(message="Fire", type="loop", to="bob", priority="critical")
    messages = [push["message"] for push in rang(house, "bob")]
    assert (len(messages), messages[-1]) == (101, "Fire")
    assert repairs(house) == ["runaway"]


def test_a_step_whose_channel_was_replaced_while_down_goes_by_the_new_one(house, serve):
    mailpit = serve(Mailpit)

    def section(channel, audience):
        step = {"after": "10m", "to": audience, "via": [channel]}
        return {
            "channels": {channel: mailpit.channel()},
            "contacts": {"dana": {"email": "dana@example.com", "at": []}},
            "audiences": {audience: ["dana"]},
            "rules": {"fall": {"to": "alice", "escalate": [step]}},
        }

    house.reload(section("mail", "carers"))
    house.send(message="Gran has fallen", priority="critical")
    house.wait_until_idle()
    house.kill()
    house.configure(section("post", "carers"))
    house.start()
    house.relay.clear()
    house.travel(timedelta(minutes=11))

    mailpit.wait()
    assert [mail["To"] for mail in mailpit.messages()] == ["dana@example.com"]
    assert rang(house, "bob") == []
