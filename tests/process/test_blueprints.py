"""Core's `alert` with a blueprint's data, in a real Home Assistant."""

from lab.waiting import wait_for, wait_for_count

ALERT = {
    "name": "Water",
    "title": "Leak",
    "entity_id": "binary_sensor.leak",
    "repeat": 0.02,
    "done_message": "Dry",
    "notifiers": ["notify_tree"],
    "data": {"push": {"sound": {"critical": 1}}},
}


def test_cores_alert_rings_repeats_and_ends_as_one_incident(house, resend):
    section = {
        "channels": {"mail": resend.channel()},
        "people": {"bob": {"email": "bob@example.com"}},
    }
    house.boot(section, alert={"leak": ALERT})

    house.sensors["binary_sensor.leak"].set(True)
    wait_for_count(lambda: house.pushes("bob"), 2, "the alarm and its repeat")
    house.sensors["binary_sensor.leak"].set(False)
    wait_for(lambda: house.pushes("bob")[-1]["message"] == "Dry", "the all-clear")
    house.wait_until_idle()

    *alarms, all_clear = house.pushes("bob")
    assert {push["data"]["channel"] for push in alarms} == {"alarm_stream"}
    assert "channel" not in all_clear["data"]
    assert {push["data"]["tag"] for push in house.pushes()} == {"alert.leak"}
    subjects = [request.json["subject"] for request in resend.accepted()]
    assert (subjects[0], subjects[-1]) == ("Leak", "Resolved: Leak")
    [record] = house.history()
    assert (record["priority"], record["state"]) == ("critical", "resolved")
