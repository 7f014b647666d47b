"""A burglar and a holiday in a real Home Assistant, with core's manual alarm panel."""

from lab.waiting import wait_for, wait_for_count

PANEL, HOLIDAY = "alarm_control_panel.house", "binary_sensor.notify_tree_holiday"
MANUAL = {
    "platform": "manual",
    "name": "House",
    "code_arm_required": False,
    "arming_time": 0,
    "delay_time": 0,
}


def test_a_holiday_survives_a_kill_and_its_cover_hears_of_a_burglar(house, twilio):
    section = {
        "channels": {"sms": twilio.channel()},
        "contacts": {"neighbour": {"phone": "+15555550123"}},
        "alerts": {"burglar": {"preset": "burglar"}},
    }
    house.boot(section, alarm_control_panel=[MANUAL])
    house.owner.call("notify_tree.start_holiday", until="7d", cover="neighbour")
    house.kill()
    house.start()
    wait_for(lambda: house.state(HOLIDAY)["state"] == "on", "the holiday's sensor")

    for action in ("alarm_arm_away", "alarm_trigger"):
        house.owner.call(f"alarm_control_panel.{action}", entity_id=PANEL)
    wait_for_count(house.pushes, 3, "the alarm on every phone")
    wait_for_count(twilio.accepted, 1, "the neighbour's SMS")
    assert house.pushes("bob")[0]["data"]["channel"] == "alarm_stream"
    assert "House is triggered" in twilio.accepted()[0].form["Body"]

    house.owner.call("alarm_control_panel.alarm_disarm", entity_id=PANEL)
    wait_for(lambda: house.history()[0]["state"] == "resolved", "the alarm's end")
    assert [each["acknowledged_by"] for each in house.history()] == ["alice"]
    house.owner.call("notify_tree.end_holiday")
    wait_for(lambda: house.state(HOLIDAY)["state"] == "off", "the holiday's end")


def test_a_cover_hears_of_open_alarms_and_a_button_answers_what_it_listed(
    house, twilio
):
    house.boot(
        {
            "channels": {"sms": twilio.channel()},
            "contacts": {"neighbour": {"phone": "+15555550123"}},
            "rules": {"sirens": {"match": {"type": "siren"}, "group": True}},
        }
    )
    for count, area in enumerate(("Kitchen", "Garage", "Utility room"), 1):
        alarm = {"type": "siren", "priority": "critical", "source": f"area:{area}"}
        house.owner.call("notify_tree.send", message=f"{area} siren", **alarm)
        wait_for_count(lambda: house.pushes("bob"), count, "the group's push")

    house.owner.call("notify_tree.start_holiday", until="7d", cover="neighbour")
    [sms] = twilio.wait(to="+15555550123")
    assert sms.form["Body"].count(" siren") == 3
    house.wait_until_idle()
    house.kill()
    house.start()

    house.phones["bob"].press_button(house.pushes("bob")[1], "Acknowledge")

    def still_open():
        sirens = house.history(type="siren")
        return [each["message"] for each in sirens if each["state"] == "open"]

    wait_for(lambda: still_open() == ["Utility room siren"], "two of three answered")


def test_an_automations_alarm_rings_though_its_templates_yield_nonsense(house):
    data = {
        "priority": "critical",
        "message": "{{ state_attr('sensor.gone', 'room') or '' }}",
        "image": "{{ states('input_text.gone') }}",
        "to": ["bob", "{{ none }}"],
    }
    automation = {
        "triggers": {"trigger": "state", "entity_id": "binary_sensor.fire", "to": "on"},
        "actions": {"action": "notify_tree.send", "data": data},
    }
    house.expect_in_log("image: .* raised all the same")
    house.boot({}, automation=[automation])
    house.set_state("binary_sensor.fire", "on")

    wait_for_count(house.pushes, 1, "the alarm")
    [push] = house.pushes("bob")
    assert push["message"] == "An alarm was raised, with no text"
    assert push["data"]["channel"] == "alarm_stream"


def test_what_waits_for_a_cover_ends_with_the_holiday_across_a_kill(house, twilio):
    contacts = {"neighbour": {"phone": "+15555550123"}}
    house.boot({"channels": {"sms": twilio.channel()}, "contacts": contacts})
    house.owner.call("notify_tree.start_holiday", until="7d", cover="neighbour")
    twilio.fail(503)
    house.send(message="Siren", priority="critical")
    wait_for_count(house.pushes, 3, "the alarm on every phone")
    house.kill()
    house.start()

    house.owner.call("notify_tree.end_holiday")
    twilio.recover()

    def reasons():
        return [each["reason_code"] for each in house.history()[0]["deliveries"]]

    wait_for(lambda: "holiday_over" in reasons(), "the SMS to be dropped")
    assert twilio.accepted() == []
