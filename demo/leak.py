"""The water leak scene. Each line is printed only once the servers have the message."""

from collections.abc import Iterator
import re
from typing import Any

from lab.servers import http
from lab.waiting import now, wait_for

from .home import DemoHome
from .mismatch import Mismatch, expect

TOPIC = "notify_tree/raise/entity/binary_sensor.leak"
LEAK = {
    "id": "demo-leak",
    "type": "leak",
    "priority": "critical",
    "title": "Water leak",
    "message": "There is water under the boiler.",
}
NEIGHBOUR_MAIL = "nadia@example.com"
NEIGHBOUR_PHONE = "+15555550123"
CELLAR = "our-cellar"


def play(home: DemoHome) -> None:
    """Tell the story as it happens, then who was told and who was not."""
    home.house.relay.clear()
    home.mailpit.clear()
    start = now()
    for line in _story(home):
        print(f"  {now() - start:4.1f} s  {line}")
    [record] = home.house.history(id=LEAK["id"])
    _check(home, record)
    _report(home, record)


def _pushes(home: DemoHome, person: str) -> list[dict[str, Any]]:
    """Return the pushes about the leak, leaving out the house's daily business."""
    [record] = home.house.history(id=LEAK["id"])
    pushes = home.house.pushes(person)
    return [push for push in pushes if push["data"]["tag"] == record["uid"]]


def _story(home: DemoHome) -> Iterator[str]:
    house = home.house
    home.broker.publish(TOPIC, LEAK)
    yield f"A sensor publishes on {TOPIC}"
    wait_for(lambda: house.history(id=LEAK["id"]), "the leak to be raised")
    [push] = wait_for(lambda: _pushes(home, "alice"), "Alice's push")
    expect("Alice's push", push["data"]["push"]["interruption-level"], "critical")
    yield "Alice's iPhone gets a critical push, which rings even when it is muted"
    wait_for(lambda: _ntfy_messages(home), "the message on ntfy")
    yield "The basement's ntfy topic gets it too"
    wait_for(lambda: _pushes(home, "bob"), "Bob's push")
    yield "Alice sleeps on, so Bob's Pixel gets it"

    house.wait_until_idle()
    house.kill()
    yield "Power cut: Home Assistant is killed with SIGKILL"
    house.start()
    yield "Home Assistant is back"

    home.twilio.wait(to=NEIGHBOUR_PHONE)
    [mail] = home.mailpit.wait(to=NEIGHBOUR_MAIL)
    yield "Still no answer, so Nadia next door gets an SMS and a mail"
    link = re.search(
        r"^Acknowledge: (\S+)", mail.get_body("plain").get_content(), re.MULTILINE
    )
    if link is None:
        raise Mismatch("Nadia's mail has no link to acknowledge with")
    expect("The link's page has a form", "<form" in http("GET", link[1]).text, True)
    http("POST", link[1])
    yield "Nadia opens the mail's link, and presses Acknowledge"
    for person in ("alice", "bob"):
        wait_for(
            lambda p=person: "Nadia" in _pushes(home, p)[-1]["message"], "an update"
        )
    yield f"Both phones now quietly say: {_pushes(home, 'bob')[-1]['message']!r}"
    house.wait_until_idle()


def _ntfy_messages(home: DemoHome) -> list[dict[str, Any]]:
    messages = home.ntfy.messages(CELLAR)
    return [each for each in messages if each["message"] == LEAK["message"]]


def _check(home: DemoHome, record: dict[str, Any]) -> None:
    """Check at the servers that no message was duplicated or sent to the wrong person."""
    pushes = {
        person: sum(
            push["message"] == LEAK["message"] for push in _pushes(home, person)
        )
        for person in home.house.phones
    }
    expect("Pushes", pushes, {"alice": 1, "bob": 1, "carol": 0})
    expect("Messages on ntfy", len(_ntfy_messages(home)), 1)
    expect("SMS", [sms.to for sms in home.twilio.accepted()], [NEIGHBOUR_PHONE])
    mails = [mail["To"] for mail in home.mailpit.messages()]
    expect("Mails", mails, [NEIGHBOUR_MAIL])
    expect("Acknowledged by", record["acknowledged_by"], "neighbour")
    expect("Errors in the log", home.house.complaints(), [])


def _report(home: DemoHome, record: dict[str, Any]) -> None:
    told = [each for each in record["deliveries"] if each["state"] == "sent"]
    print("\nWho got it, from notify_tree.history:")
    _print_rows(told)
    fields = {key: LEAK[key] for key in ("type", "priority", "message")}
    explained = home.house.owner.query(
        "notify_tree.explain", source=record["source"], **fields
    )
    people = {each["person"] for each in told}
    print("\nWho did not, from notify_tree.explain:")
    _print_rows(
        [each for each in explained["deliveries"] if each["person"] not in people]
    )


def _print_rows(deliveries: list[dict[str, Any]]) -> None:
    for each in deliveries:
        print(
            f"  {each['person'] or '-':<11}{each['channel'] or '-':<8}{each['reason']}"
        )
