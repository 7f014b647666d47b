"""The delivery promise, in a real Home Assistant with real servers."""

from collections import Counter
from datetime import datetime, timedelta

import pytest

from lab.house import PHONES
from lab.servers import Mailpit, Mosquitto, Ntfy
from lab.standins import AMPLE_QUOTA
from lab.waiting import wait_for

from .conftest import watched_house

RAISE = "notify_tree/raise"


@pytest.fixture(scope="module")
def broker(shared_serve):
    return shared_serve(Mosquitto)


@pytest.fixture(scope="module")
def mailpit(shared_serve):
    return shared_serve(Mailpit)


@pytest.fixture(scope="module")
def ntfy(shared_serve):
    return shared_serve(Ntfy)


@pytest.fixture(scope="module")
def running_house(tmp_path_factory, broker):
    with watched_house(tmp_path_factory, AMPLE_QUOTA, probe=True) as house:
        house.boot({})
        house.add_mqtt(broker)
        house.wait_until_online(broker)
        yield house


@pytest.fixture
def house(running_house, mailpit):
    """The module's house, with no configuration and nothing received."""
    running_house.relay.recover()
    mailpit.start()
    running_house.start()
    running_house.reload({})
    running_house.travel(timedelta())
    running_house.relay.clear()
    mailpit.clear()
    return running_house


def texts(house, person):
    return [push["message"] for push in house.pushes(person)]


def deliveries(house, id_):
    [notification] = house.history(id=id_)
    return notification["deliveries"]


def states(house, id_, person):
    return {
        each["channel"]: each["state"]
        for each in deliveries(house, id_)
        if each["person"] == person
    }


def fifty(name):
    return [{"message": f"{name} {number}"} for number in range(50)]


def assert_each_pushed_once(house, notifications):
    house.relay.wait(len(notifications) * len(PHONES), timeout=90)
    house.wait_until_idle()
    assert Counter((p["push_token"], p["message"]) for p in house.pushes()) == Counter(
        (phone, each["message"]) for phone in PHONES for each in notifications
    )


def hours_from_now(house, hours):
    return f"{datetime.now(house.zone) + timedelta(hours=hours):%H:%M}"


def test_each_address_in_scope_gets_one_message(house, broker, mailpit):
    house.reload(
        {
            "channels": {"mail": mailpit.channel()},
            "people": {
                "alice": {"at": ["floor:basement", "home"], "email": "us@example.com"},
                "bob": {"email": "Us@example.com"},
                "carol": {"at": "floor:upstairs", "email": "carol@example.com"},
            },
        }
    )

    broker.publish(f"{RAISE}/entity/binary_sensor.leak", "Damp")

    mailpit.wait()
    house.wait_until_idle()
    assert [texts(house, person) for person in PHONES] == [["Damp"], ["Damp"], []]
    assert [mail["To"].lower() for mail in mailpit.messages()] == ["us@example.com"]


def test_ntfy_fires_with_nobody_in_scope(house, ntfy):
    house.reload(
        {
            "channels": {"cellar": ntfy.channel("cellar", at="floor:basement")},
            "people": {person: {"at": "floor:upstairs"} for person in PHONES},
        }
    )

    house.send(message="Open", source="area:garage")
    house.send(message="Damp", source="binary_sensor.leak")

    house.wait_until_idle()
    assert [each["message"] for each in ntfy.messages("cellar")] == ["Damp"]
    assert house.pushes() == []


def test_no_push_is_lost_while_the_relay_answers_503(house):
    house.relay.fail(503)
    ids = [house.send(**each)["id"] for each in fifty("outage")]
    assert {each["state"] for each in deliveries(house, ids[0])} == {"waiting"}
    house.relay.fail(503, seconds=5)

    assert_each_pushed_once(house, fifty("outage"))
    assert {each["state"] for each in deliveries(house, ids[0])} == {"sent"}


def test_no_push_is_lost_to_a_kill_while_it_waits(house):
    house.relay.fail(503)
    assert all(house.send(**each)["stored"] for each in fifty("kill"))

    house.kill()
    house.relay.recover()
    house.start()

    assert_each_pushed_once(house, fifty("kill"))


def test_what_is_published_while_home_assistant_is_down_arrives(house, broker):
    house.wait_until_online(broker)
    house.stop()
    broker.publish(RAISE, *fifty("down"))
    house.start()

    assert_each_pushed_once(house, fifty("down"))


def test_pushes_do_not_wait_for_a_stopped_mail_server(house, mailpit):
    house.reload(
        {
            "channels": {"mail": mailpit.channel()},
            "people": {"alice": {"email": "alice@example.com"}},
        }
    )
    mailpit.stop()

    sent = house.send(title="Parcel", message="At the door")

    assert {push.to for push in house.relay.wait(3)} == set(PHONES)
    wait_for(
        lambda: any(
            (each["channel"], each["state"]) == ("mail", "waiting") and each["attempts"]
            for each in deliveries(house, sent["id"])
        ),
        "the mail to fail once",
    )
    mailpit.start()
    house.wait_until_idle()
    assert [mail["Subject"] for mail in mailpit.messages()] == ["Parcel"]
    assert len(house.pushes()) == 3


def test_an_sms_keeps_every_character(house, twilio):
    house.reload(
        {
            "channels": {"sms": twilio.channel()},
            "contacts": {"neighbour": {"phone": "+1 555 555-0123"}},
        }
    )

    sent = house.send(message="Café 温度 ✅", to="neighbour")

    house.wait_until_idle()
    [sms] = twilio.accepted()
    assert (sms.form["From"], sms.form["To"]) == (twilio.sender, "+15555550123")
    assert "Café 温度 ✅" in sms.form["Body"]
    assert states(house, sent["id"], "neighbour")["sms"] == "sent"


def test_a_throttle_of_five_gives_five_pushes_and_ten_inbox_entries(house):
    rule = {"match": {"type": "motion"}, "to": "bob", "throttle": {"max_per_hour": 5}}
    house.reload({"rules": {"motion": rule}})

    for number in range(10):
        house.send(type="motion", message=str(number), source="binary_sensor.motion")

    house.wait_until_idle()
    assert sorted(texts(house, "bob")) == list("01234")
    inbox = house.users["bob"].query("notify_tree.inbox")["notifications"]
    assert sum(each["type"] == "motion" for each in inbox) == 10


def test_approvals_go_to_their_reviewer_and_three_make_a_digest(house, broker, mailpit):
    match = {"type": "approval.required"}
    house.reload(
        {
            "channels": {"mail": mailpit.channel()},
            "people": {key: {"email": f"{key}@example.com"} for key in PHONES},
            "templates": {
                "approval": {
                    "title": "Please review {{ payload.name }}",
                    "message": "{{ payload.name }} is waiting for you.",
                }
            },
            "rules": {
                "reviewer": {
                    "match": match,
                    "to": "{{ payload.reviewer_email }}",
                    "via": "mail",
                    "template": "approval",
                },
                "overview": {
                    "match": match,
                    "to": "admins",
                    "via": "mail",
                    "digest": {"daily": hours_from_now(house, 1), "min_items": 3},
                },
            },
        }
    )

    def ask_bob(name, count):
        payload = {"reviewer_email": "bob@example.com", "name": name}
        broker.publish(RAISE, match | {"title": name, "payload": payload})
        return mailpit.wait(count, to="bob@example.com")[-1]

    assert ask_bob("Budget", 1)["Subject"] == "Please review Budget"
    ask_bob("Holiday", 2)
    house.travel(timedelta(hours=2))
    assert mailpit.messages("alice@example.com") == []

    ask_bob("Roof", 3)
    house.travel(timedelta(days=1))
    assert mailpit.messages("alice@example.com") == []

    house.travel(timedelta(days=1, hours=2))
    [digest] = mailpit.messages("alice@example.com")
    body = digest.get_body("plain").get_content()
    assert all(name in body for name in ("Budget", "Holiday", "Roof"))
    assert len(mailpit.messages()) == 4


def test_quiet_hours_hold_over_a_restart_and_let_critical_pass(house):
    quiet_hours = {"from": hours_from_now(house, -1), "to": hours_from_now(house, 1)}
    house.reload({"people": {"carol": {"quiet_hours": quiet_hours}}})

    held = house.send(message="The washing is done", to="carol")
    house.send(message="Smoke", to="carol", priority="critical")
    house.relay.wait(to="carol")
    house.restart()
    house.wait_until_idle()
    assert texts(house, "carol") == ["Smoke"]
    assert states(house, held["id"], "carol") == {"push": "held"}

    house.travel(timedelta(hours=2))
    [_, released] = house.relay.wait(2, to="carol")
    assert "The washing is done" in released.json["message"]
