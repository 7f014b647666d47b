"""Home Assistant is killed while a phone rings."""

import requests

from lab.waiting import wait_for


def test_a_crash_in_mid_call_loses_neither_its_outcome_nor_the_next_step(
    make_house, twilio
):
    house = make_house(probe=True)
    house.boot(
        {
            "allow_http_links": True,
            "channels": {"call": twilio.voice_channel()},
            "contacts": {"oma": {"name": "Oma", "phone": "+15555550123"}},
            "rules": {
                "leak": {"to": "oma", "escalate": [{"after": "2m", "to": "bob"}]}
            },
        },
        homeassistant={"external_url": house.url},
    )

    def call():
        [leak] = house.history(id="leak")
        return next(each for each in leak["deliveries"] if each["channel"] == "call")

    house.send(id="leak", priority="critical", message="The floor is wet.")
    wait_for(lambda: call()["reason_code"] == "calling")
    # `send` answers only once all before it is on disk.
    house.send(id="leak", priority="critical", message="The floor is wet.")
    house.kill()
    twilio.calls[0].end("no-answer")
    house.start()

    wait_for(lambda: call()["reason"] == "Will be tried again: nobody picked up")
    house.probe("travel", offset=120)
    house.owner.call("notify_tree.retry")
    house.relay.wait(to="bob")
    wait_for(lambda: call()["reason_code"] == "calling")
    reply = requests.post(**twilio.calls[1].press("1"), timeout=30)

    assert "Acknowledged by Oma. Thank you." in reply.text
    [leak] = house.history(id="leak")
    assert (leak["acknowledged_by"], leak["acknowledged_via"]) == ("oma", "call")
    assert (call()["state"], call()["attempts"], len(twilio.calls)) == ("sent", 2, 2)
