"""A leak escalates across a crash, and is acknowledged from a mail in a browser."""

import re

import pytest

from lab.api import CommandError
from lab.waiting import wait_for

NUMBER = "+15555550123"


def test_a_leak_escalates_across_a_crash_until_a_contact_answers(
    house, mailpit, twilio, browser
):
    steps = [
        {"after": "1s", "to": "bob"},
        {"after": "5s", "to": "dana"},
        {"after": "1h", "to": "carol"},
    ]
    house.boot(
        {
            "allow_http_links": True,
            "channels": {"mail": mailpit.channel(), "sms": twilio.channel()},
            "contacts": {
                "dana": {"name": "Dana", "phone": NUMBER, "email": "dana@example.com"}
            },
            "rules": {
                "leak": {"match": {"type": "leak"}, "to": "alice", "escalate": steps}
            },
        },
        homeassistant={"external_url": house.url},
        logger={
            "logs": {
                "homeassistant.helpers.http": "debug",
                "custom_components": "debug",
            }
        },
    )
    # However slow this machine is, Dana is reached only after the crash.
    twilio.fail(503)
    mailpit.fail(451)

    house.send(
        id="leak",
        type="leak",
        source="binary_sensor.leak",
        priority="critical",
        title="Water leak",
        message="The floor under the boiler is wet.",
    )
    [to_alice] = house.relay.wait(to="alice")
    assert to_alice.json["data"]["push"]["interruption-level"] == "critical"
    [to_bob] = house.relay.wait(to="bob")
    assert to_bob.json["data"]["channel"] == "alarm_stream"

    house.phones["carol"].press_button(to_bob.json, "Acknowledge")
    wait_for(lambda: "Ignored the press of a button" in house.log)
    with pytest.raises(CommandError, match="addressed to"):
        house.users["carol"].call("notify_tree.acknowledge", id="leak")

    def sent():
        [leak] = house.history(id="leak")
        return sorted(
            (each["person"], each["channel"])
            for each in leak["deliveries"]
            if each["state"] == "sent"
        )

    wait_for(lambda: sent() == [("alice", "push"), ("bob", "push")])
    house.kill()
    twilio.recover()
    mailpit.recover()
    house.start()

    [sms] = twilio.wait(to=NUMBER)
    assert re.fullmatch(
        r"Water leak\n.*\n\(From Home\)\nReply \d{5} to acknowledge", sms.form["Body"]
    )
    [mail] = mailpit.wait(to="dana@example.com")

    page = browser.new_page(
        viewport={"width": 390, "height": 700}, java_script_enabled=False
    )
    complaints, fetched = [], []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("request", lambda request: fetched.append(request.method))
    page.set_content(mail.get_body(["html"]).get_content())
    page.get_by_role("link", name="Acknowledge").click()
    assert page.get_by_role("heading").inner_text() == "Water leak"
    button = page.get_by_role("button", name="Acknowledge")
    box = button.bounding_box()
    assert box["height"] >= 48 and 300 < box["width"] < 390
    assert house.history(id="leak")[0]["state"] == "open"
    button.click()
    assert "Acknowledged by Dana" in page.get_by_role("status").inner_text()
    assert (complaints, fetched) == ([], ["GET", "POST"])

    update = "✓ Acknowledged by Dana\nThe floor under the boiler is wet."
    house.relay.wait(3, to="alice")
    house.relay.wait(2, to="bob")
    house.wait_until_idle()
    assert [push["message"] for push in house.pushes("alice")[1:]] == [
        "clear_notification",
        update,
    ]
    assert [push["message"] for push in house.pushes("bob")[1:]] == [update]
    assert house.pushes("carol") == []
    assert (len(twilio.accepted()), len(mailpit.summaries())) == (1, 1)

    [leak] = house.history(id="leak")
    assert (leak["state"], leak["acknowledged_by"], leak["acknowledged_via"]) == (
        "acknowledged",
        "dana",
        "link",
    )
    assert sent() == [
        ("alice", "push"),
        ("bob", "push"),
        ("dana", "mail"),
        ("dana", "sms"),
    ]
    assert "Serving /api/notify_tree/answer" in house.log
    assert page.url.rpartition(".")[2] not in house.log
