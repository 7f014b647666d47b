"""The working tree takes over the last release's files, and shares a cluster with it."""

from contextlib import closing
from datetime import UTC, datetime, timedelta
from html import unescape
import json
import re
import shutil
import sqlite3

import pytest

from lab.servers import http
from lab.waiting import wait_for, wait_for_count

from .test_cluster import hears, states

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


def household(mailpit):
    now, hour = datetime.now(UTC), timedelta(hours=1)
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
    """Blank what no two runs share: a new link's token, and the summary's tag."""
    [summary] = stages["end of quiet hours"]["carol"]
    text = json.dumps(stages).replace(summary["data"]["tag"], "")
    return json.loads(re.sub(r"token=[\w.-]+", "token=", text))


def corrected(stages):
    """Apply what is corrected: mail has a language, and a contact gets no inbox link."""
    text = json.dumps(stages).replace("<html>", r"<html lang=\"en\">")
    text = re.sub(r"\\r\\nOpen: http\S+?/notify-tree/inbox\\r\\n", "", text)
    return json.loads(
        re.sub(r"<a href=\S+/notify-tree/inbox\b[^>]*>Open</a>", "", text)
    )


def test_work_left_by_the_release_is_finished_as_the_release_would(
    make_house, mailpit, tmp_path
):
    house = make_house(probe=True)
    house.copy_release()
    house.boot(household(mailpit))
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
    assert comparable(stages) == comparable(corrected(old_stages))
    assert history == old_history
    for name, version in (("notify_tree.db.format-1", 1), ("notify_tree.db", 2)):
        with closing(sqlite3.connect(storage / name)) as database:
            assert database.execute("PRAGMA user_version").fetchone() == (version,)
            assert database.execute("SELECT count(*) FROM notifications").fetchone() > (
                5,
            )


def site_configuration(site, other, mosquitto, mailpit):
    """Ann and Ben are known at both sites. The keeper's address is this site's alone."""
    keeper = {"keeper": {"email": f"{site}@example.com"}}
    return {
        "mqtt": {"host": mosquitto.host, "port": mosquitto.port},
        "cluster": {
            "site": site,
            "key": "shared",
            "hear": other,
            "takeover_after": "1h",
        },
        "channels": {"mail": mailpit.channel()},
        "contacts": contacts("ann", "ben") | keeper,
        "alerts": {
            "garage": {
                "entity_id": "binary_sensor.garage_door",
                "title": "Garage",
                "message": "Left open",
                "done_message": "Closed again",
            }
        },
        "rules": {
            "garage": {"match": {"type": "garage"}, "to": ["ann", "keeper"]},
            "leak": {
                "match": {"type": "leak"},
                "to": ["ann", "keeper"],
                "escalate": [{"after": "5m", "to": "ben"}],
            },
        },
    }


@pytest.mark.parametrize("released_site", ["house", "cabin"])
def test_a_site_on_the_release_and_an_upgraded_site_cover_for_each_other(
    released_site, make_house, mosquitto, mailpit
):
    """The house raises and the cabin stands by, so the parameter is the direction."""

    def mailed(words):
        return sorted(
            mail["To"].addresses[0].username
            for mail in mailpit.messages()
            if words in mail.get_body(["plain"]).get_content()
        )

    def wait_until_told(words):
        wait_for(lambda: len(mailed(words)) >= 3, f"three mails with {words!r}")

    def wait_until_shared(id_):
        wait_for(lambda: sorted(states(cabin, id_)) == ["sent", "skipped"], id_)

    house, cabin = make_house(probe=True), make_house(probe=True)
    {"house": house, "cabin": cabin}[released_site].copy_release()
    house.boot(site_configuration("house", "cabin", mosquitto, mailpit))
    cabin.boot(site_configuration("cabin", "house", mosquitto, mailpit))
    wait_for(
        lambda: hears(house, "cabin") and hears(cabin, "house"), "the sites to meet"
    )

    # An answer at the cabin ends the house's escalation.
    house.send(id="boiler", type="leak", message="Wet boiler", answers=["Coming"])
    wait_until_shared("boiler")
    cabin.owner.query("notify_tree.acknowledge", id="boiler", answer="Coming")
    wait_for(lambda: house.history(id="boiler")[0]["state"] == "acknowledged")
    [boiler] = house.history(id="boiler")
    assert (boiler["answer"], boiler["acknowledged_by_name"]) == ("Coming", "Alice")

    # The house's all-clear reaches whoever the cabin told.
    house.sensors["binary_sensor.garage_door"].set(True)
    [garage] = wait_for(lambda: cabin.history(type="garage"), "the cabin to hear")
    wait_until_shared(garage["id"])
    house.sensors["binary_sensor.garage_door"].set(False)
    wait_until_told("Closed again")
    [garage] = cabin.history(type="garage")
    assert (garage["state"], garage["source"]) == ("resolved", "site:house")

    # The house dies in mid-escalation, and the cabin sends the step.
    house.send(id="sink", type="leak", message="Wet sink")
    wait_until_shared("sink")
    house.wait_until_idle()
    house.kill()
    cabin.travel(timedelta(minutes=10))
    assert states(cabin, "sink")[-1] == "held"
    cabin.travel(timedelta(hours=2))
    wait_for(lambda: "ben" in mailed("Wet sink"), "the cabin to take over")

    # The house returns, and learns that the step was sent.
    house.start()
    wait_for(lambda: hears(house, "cabin"), "the catch-up")
    house.travel(timedelta(minutes=10))
    wait_for(lambda: states(house, "sink") == ["sent", "sent", "skipped"], "the step")

    assert mailed("Wet sink") == ["ann", "ben", "cabin", "house"]
    for words in ("Wet boiler", "Left open", "Closed again"):
        assert mailed(words) == ["ann", "cabin", "house"], words
