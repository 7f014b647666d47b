"""The working tree takes over the last release's files."""

from contextlib import closing
from datetime import datetime, timedelta
from html import unescape
import json
import re
import shutil
import sqlite3

from lab.servers import http
from lab.waiting import wait_for, wait_for_count

from .test_cluster import states

DOOR, LEAK = "binary_sensor.garage_door", "binary_sensor.leak"
CHORES = ["The washing is done", "The bins go out", "The plants are dry"]
BATTERIES = ["Smoke alarm battery", "Doorbell battery"]
UNANSWERED = [*CHORES, *BATTERIES, "Invoice", "Parcel"]
# By stage: each recipient, with the title and the words of the only message to them.
EXPECTED = {
    "start": {"dana": ("Parcel", ["Parcel"])},
    "retry": {"erin": ("Invoice", ["Please pay"])},
    "same id again": {},
    "link": {},
    "digest": {"erin": ("2 notifications in your batteries digest", BATTERIES)},
    "step": {"dana": ("Water leak", ["The floor is wet", "Acknowledge: http"])},
    "button": {
        "alice": ("Water leak", ["✓ Acknowledged by Bob"]),
        "bob": (None, ["clear_notification"]),
    },
    "end of quiet hours": {"carol": ("3 notifications during quiet hours", CHORES)},
    "later": {},
}


def contacts(*names):
    return {
        name: {"name": name.title(), "email": f"{name}@example.com"} for name in names
    }


def household(house, mailpit):
    now, hour = datetime.now(house.zone), timedelta(hours=1)
    quiet_hours = {"from": f"{now - hour:%H:%M}", "to": f"{now + hour:%H:%M}"}
    steps = [
        {"after": "1s", "to": "bob"},
        {"after": "30m", "to": "dana"},
        {"after": "3h", "to": "erin"},
    ]
    return {
        "allow_http_links": True,
        "channels": {"mail": mailpit.channel()},
        "people": {"carol": {"quiet_hours": quiet_hours}},
        "contacts": contacts("dana", "erin"),
        "rules": {
            "leak": {"match": {"type": "leak"}, "to": "alice", "escalate": steps},
            "batteries": {
                "match": {"type": "battery"},
                "to": "erin",
                "digest": {"every": "10m"},
            },
        },
    }


def answer_link(mail, title):
    html = mail.get_body(["html"]).get_content()
    [link] = re.findall(rf'href="([^"]+)"[^>]*>{title}<', html)
    return unescape(link)


def leave_work_unfinished(house, mailpit):
    """Kill the house with work of each kind open. Return Bob's push and Dana's link."""
    for chore in CHORES:
        house.send(message=chore, to="carol")
    for battery in BATTERIES:
        house.send(message=battery, type="battery")
    house.send(id="leak", type="leak", title="Water leak", message="The floor is wet")
    [to_bob] = house.relay.wait(to="bob")
    house.send(id="gate", title="Open the gate?", answers=["Open", "Shut"], to="dana")
    [question] = mailpit.wait(to="dana@example.com")
    house.wait_until_idle()

    mailpit.fail(550)
    house.send(id="refused", title="Invoice", message="Please pay", to="erin")
    wait_for(lambda: states(house, "refused") == ["failed"], "the mail to be refused")
    house.wait_until_idle()
    mailpit.fail(451)
    assert house.send(id="deferred", title="Parcel", to="dana")["stored"]
    wait_for(
        lambda: any(
            d["attempts"] for d in house.history(id="deferred")[0]["deliveries"]
        ),
        "the mail to be deferred",
    )
    house.kill()
    mailpit.recover()

    assert sorted(push["push_token"] for push in house.pushes()) == ["alice", "bob"]
    assert len(mailpit.summaries()) == 1
    return to_bob.json, answer_link(question, "Shut")


def take_arrivals(house, mailpit, at_least):
    """Return what has arrived since the last call, by recipient."""
    wait_for_count(lambda: house.pushes() + mailpit.summaries(), at_least, "messages")
    house.wait_until_idle()
    arrivals = {}
    for push in house.pushes():
        arrivals.setdefault(push["push_token"], []).append(push)
    for mail in mailpit.messages():
        arrivals.setdefault(mail["To"].addresses[0].username, []).append(
            {
                "title": str(mail["Subject"]),
                "message": mail.get_body(["plain"]).get_content(),
                "html": mail.get_body(["html"]).get_content(),
            }
        )
    house.relay.clear()
    mailpit.clear()
    return arrivals


def finish_work(house, mailpit, push_to_bob, link):
    """Start the house and see all through. Return each stage's arrivals, and the history."""
    house.relay.clear()
    mailpit.clear()
    stages = {}

    def record(stage):
        stages[stage] = take_arrivals(house, mailpit, len(EXPECTED[stage]))

    house.start()
    record("start")
    assert house.owner.query("notify_tree.retry", id="refused") == {"retried": 1}
    record("retry")
    house.send(id="refused", title="Invoice", message="Please pay", to="erin")
    record("same id again")
    assert "Open the gate?" in http("GET", link).text
    assert "Dana" in http("POST", link).text
    record("link")
    # Holds stay shut for a moment after a start. The digest shows that moment is over.
    house.travel(timedelta(minutes=20))
    record("digest")
    house.travel(timedelta(minutes=40))
    record("step")
    house.phones["bob"].press_button(push_to_bob, "Acknowledge")
    wait_for(lambda: house.history(id="leak")[0]["state"] == "acknowledged")
    record("button")
    house.travel(timedelta(hours=2))
    record("end of quiet hours")
    house.travel(timedelta(hours=10))
    record("later")
    history = [
        (
            each["title"] or each["message"],
            each["state"],
            each["answer"],
            each["acknowledged_by"],
            each["acknowledged_via"],
            sorted((d["person"], d["channel"], d["state"]) for d in each["deliveries"]),
        )
        for each in house.history()
    ]
    assert house.repairs() == []
    house.stop()
    return stages, history


def comparable(stages):
    """Blank a new link's token, the summary's tag, and the home that a contact is now told."""
    [summary] = stages["end of quiet hours"]["carol"]
    text = json.dumps(stages).replace(summary["data"]["tag"], "")
    for note in (
        r"<p [^>]*>\(From Home\)</p>\\r\\n",
        r"(<br>|(\\r)?\\n)\(From Home\)",
        r"From Home\. ",
    ):
        text = re.sub(note, "", text)
    return json.loads(re.sub(r"token=[\w.-]+", "token=", text))


def test_work_left_by_the_release_is_finished_as_the_release_would(
    make_house, mailpit, tmp_path
):
    house = make_house(probe=True)
    house.copy_release()
    house.boot(household(house, mailpit))
    push_to_bob, link = leave_work_unfinished(house, mailpit)
    storage = house.folder / ".storage"
    at_the_kill = shutil.copytree(storage, tmp_path / "at_the_kill")

    old_stages, old_history = finish_work(house, mailpit, push_to_bob, link)
    shutil.rmtree(storage)
    shutil.copytree(at_the_kill, storage)
    house.copy_integration()
    stages, history = finish_work(house, mailpit, push_to_bob, link)

    for stage, expected in EXPECTED.items():
        assert stages[stage].keys() == expected.keys(), stage
        for recipient, (title, words) in expected.items():
            [arrival] = stages[stage][recipient]
            assert arrival.get("title") == title
            assert all(each in arrival["message"] for each in words), arrival
    [cleared] = stages["button"]["bob"]
    assert cleared["data"]["tag"] == push_to_bob["data"]["tag"]
    assert {name: outcome for name, *outcome, _ in history} == {
        **{name: ["open", None, None, None] for name in UNANSWERED},
        "Water leak": ["acknowledged", None, "bob", "push"],
        "Open the gate?": ["acknowledged", "Shut", "dana", "link"],
    }
    assert comparable(stages) == comparable(old_stages)
    assert history == old_history
    for name, version in (("notify_tree.db.format-2", 2), ("notify_tree.db", 3)):
        with closing(sqlite3.connect(storage / name)) as database:
            assert database.execute("PRAGMA user_version").fetchone() == (version,)
            assert database.execute("SELECT count(*) FROM notifications").fetchone() > (
                5,
            )


def bundled_household(mailpit):
    return {
        "channels": {"mail": mailpit.channel()},
        "contacts": {"erin": {"email": "erin@example.com", "at": []}},
        "alerts": {
            "leak": {
                "preset": "leak",
                "to": "alice",
                "escalate": {"after": "30m", "to": "bob"},
                "repeat": False,
            },
            "garage": {"entity_id": DOOR, "to": "carol", "done_message": "Shut"},
        },
        "rules": {
            "visitors": {
                "match": {"type": "visitor"},
                "to": "bob",
                "group": {"wait": "1s"},
            },
            "parcels": {
                "match": {"type": "parcel"},
                "to": "erin",
                "digest": {"every": "1s"},
            },
            "batteries": {
                "match": {"type": "battery"},
                "to": "erin",
                "digest": {"every": "1h"},
            },
        },
    }


def test_a_group_a_digest_a_summary_a_flapping_door_and_a_step_are_finished(
    make_house, mailpit
):
    house = make_house(probe=True)
    house.copy_release()
    house.boot(bundled_household(mailpit))
    for state in (True, False) * 3:
        house.sensors[DOOR].set(state)
        house.wait_until_idle()
    house.sensors[LEAK].set(True)
    house.relay.wait(to="alice")
    house.relay.fail(503, to="bob")
    for name in ("Postman", "Plumber"):
        house.send(message=name, type="visitor", ack=True)
    mailpit.fail(451)
    for battery in BATTERIES:
        house.send(message=battery, type="battery")
    house.send(id="parcel", message="A parcel", type="parcel")

    def is_failing(type_):
        return any(
            each["attempts"]
            for each in house.owner.query("notify_tree.status")["stuck"]
            if each["type"] == type_
        )

    wait_for(lambda: is_failing("digest") and is_failing("visitor"), "two summaries")
    assert house.send(message="On disk", to="carol")["stored"]
    house.kill()
    mailpit.recover()
    house.relay.recover()
    house.relay.clear()

    house.copy_integration()
    house.start()
    house.sensors[LEAK].set(True)  # the kill lost its state
    [visitors] = house.relay.wait(to="bob")
    assert visitors.json["title"] == "Visitors: 2 notifications"
    [parcels] = mailpit.wait()
    assert parcels["Subject"] == "1 notification in your parcels digest"
    house.phones["bob"].press_button(visitors.json, "Acknowledge")
    wait_for(
        lambda: {e["state"] for e in house.history(type="visitor")} == {"acknowledged"}
    )

    house.travel(timedelta(minutes=6))
    wait_for(lambda: house.history(type="garage")[0]["state"] == "resolved", "the door")
    assert house.pushes("carol")[-1]["message"] == "Shut"
    house.relay.clear()
    house.travel(timedelta(minutes=31))
    [step] = house.relay.wait(to="bob")
    assert "No answer from Alice" in step.json["message"]
    house.phones["bob"].press_button(step.json, "Acknowledge")
    wait_for(lambda: house.history(type="leak")[0]["state"] == "acknowledged")

    # It was unanswered at the upgrade, so its answer is checked.
    house.travel(timedelta(minutes=65))
    wait_for(lambda: len(house.history(type="leak")) == 2, "the recheck")
    assert (
        mailpit.wait(count=2)[-1]["Subject"]
        == "2 notifications in your batteries digest"
    )
    assert house.repairs() == []
