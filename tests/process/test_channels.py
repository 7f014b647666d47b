"""What the channels need of core's internals, in a real Home Assistant."""

from PIL import Image

from lab.servers import http
from lab.waiting import wait_for


def test_local_push_and_a_snapshot_reach_their_channels(house, mailpit, ntfy):
    Image.new("RGB", (8, 8), "teal").save(file := house.folder / "door.jpg")
    channels = {"mail": mailpit.channel(), "door": ntfy.channel("door")}
    house.boot({"channels": channels, "people": {"bob": {"email": "bob@example.com"}}})
    house.add_integration("local_file", {"file_path": str(file)})
    [camera] = [
        state["entity_id"]
        for state in house.owner.command("get_states")
        if state["entity_id"].startswith("camera.")
    ]
    house.expect_in_log("libturbojpeg")

    with house.users["bob"].connect() as phone:
        webhook_id = house.phones["bob"].webhook_id
        phone.command("mobile_app/push_notification_channel", webhook_id=webhook_id)
        house.send(message="Someone", image=camera)
        push = phone.next_event()
    house.wait_until_idle()

    picture = file.read_bytes()
    assert http("GET", house.url + push["data"]["image"]).content == picture
    assert sorted(each["push_token"] for each in house.pushes()) == ["alice", "carol"]
    [mail], [post] = mailpit.messages(), ntfy.messages("door")
    assert picture in [part.get_payload(decode=True) for part in mail.walk()]
    assert http("GET", post["attachment"]["url"]).content == picture
    states = {
        each["person"]: each["state"]
        for each in house.history()[0]["deliveries"]
        if each["channel"] == "push"
    }
    assert states == {"alice": "sent", "bob": "handed_over", "carol": "sent"}


def test_pushover_is_answered_across_a_crash_and_signal_by_its_link(
    make_house, pushover, signal
):
    house = make_house(probe=True)
    step = {"after": "2m", "to": "carol"}
    house.boot(
        {
            "allow_http_links": True,
            "channels": {
                "pushover": pushover.channel(),
                "signal": {"type": "notify", "action": "signal", "personal": True},
            },
            "people": {
                "alice": {"addresses": {"pushover": "u" * 30}},
                "bob": {"addresses": {"signal": "+15555550102"}},
            },
            "rules": {"leak": {"to": ["alice", "bob"], "escalate": [step]}},
        },
        notify=[signal.notifier()],
    )

    def standing(id_):
        [record] = house.history(id=id_)
        return record["acknowledged_by"], record["acknowledged_via"]

    house.send(id="one", priority="critical", title="Leak", message="Water")
    text = signal.wait(to="+15555550102")[0].json["message"]
    assert text.startswith("Leak\nWater\nAcknowledge: ")
    http("POST", text.rpartition(" ")[2])
    assert standing("one") == ("bob", "link")
    wait_for(lambda: any(each.cancelled for each in pushover.emergencies))

    house.send(id="two", priority="critical", message="More water")
    wait_for(lambda: any(each.polls for each in pushover.emergencies[1:]))
    house.kill()
    pushover.emergencies[1].acknowledged = True
    house.start()

    wait_for(lambda: standing("two") == ("alice", "pushover"))
    house.probe("travel", offset=300)
    house.wait_until_idle()
    assert house.pushes("carol") == []
