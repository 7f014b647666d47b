"""Alerts in a real Home Assistant, from configuration.yaml to the phones."""

from datetime import datetime, timedelta

from lab.servers import Mailpit
from lab.waiting import wait_for, wait_for_count

# The product's opening example. Only the servers' addresses differ.
EXAMPLE = """
notify_tree:
  channels:
    mail: {type: smtp, host: 127.0.0.1, port: %(smtp)d, encryption: none, username: home, password: !secret smtp, sender: home@example.com}
    sms: {type: twilio, url: "%(twilio)s", account_sid: !secret sid, auth_token: !secret twilio, sender: "+15555550100", min_priority: high}
    cellar: {type: ntfy, url: "%(ntfy)s", topic: our-cellar, at: "floor:basement"}
  people:
    bob: {email: bob@example.com, quiet_hours: {from: "22:00", to: "07:00"}}
    carol: {at: "floor:basement"}
  contacts:
    neighbour: {phone: "+15555550123"}
  alerts:
    leak: {device_class: moisture, priority: critical}
    garage: {entity_id: binary_sensor.garage_door, for: 10m, repeat: 15m, done_message: Closed again}
    battery: {device_class: battery, below: 15, priority: low}
  rules:
    leak:
      match: {type: leak}
      to: alice
      escalate:
        - {after: 2m, to: bob}
        - {after: 5m, to: neighbour}
    chores:
      match: {type: [battery, "chore.*"]}
      digest: {daily: "09:00", min_items: 3}
"""
WET = "Boiler leak sensor in Utility room is wet"
DRY = "Boiler leak sensor in Utility room is dry"
OPEN = "Garage door is open"
STILL_OPEN = "Garage door has been open for "
PRESETS = """
notify_tree:
  audiences:
    adults: [alice, bob]
  alerts:
    leak: {preset: leak, to: alice, escalate: {after: 2m, to: bob}}
    smoke: {preset: smoke}
    batteries: {preset: battery, to: adults}
    offline: {preset: offline, for: 1s, group: false}
    garage:
      preset: door
      entity_id: binary_sensor.garage_door
      for: 1s
      answers:
        - title: Close it
          sequence: {action: counter.increment, target: {entity_id: counter.closings}}
        - Leave it
counter:
  closings:
"""
DISCOVERY = "homeassistant/binary_sensor/alarm/config"
ALARM = {
    "name": None,
    "unique_id": "alarm",
    "device_class": "smoke",
    "state_topic": "alarm/state",
    "device": {"identifiers": "alarm", "name": "Attic alarm"},
}


def heard(house, person, count=0):
    """Return the first line of each push to a person, once there are so many."""
    wait_for_count(lambda: house.pushes(person), count, f"pushes to {person}")
    house.wait_until_idle()
    return [push["message"].splitlines()[0] for push in house.pushes(person)]


def test_the_opening_example(make_house, serve, ntfy, twilio):
    house, mailpit = make_house(probe=True), serve(Mailpit, users={"home": "pass"})
    secrets = f"smtp: pass\nsid: {twilio.account_sid}\ntwilio: {twilio.auth_token}\n"
    (house.folder / "secrets.yaml").write_text(secrets)
    house.boot(EXAMPLE % {"smtp": mailpit.port, "twilio": twilio.url, "ntfy": ntfy.url})
    assert house.repairs() == []
    now = datetime.now(house.zone)
    night = (now + timedelta(days=1)).replace(hour=3, minute=0) - now

    # A leak at 3 a.m. goes to Alice, through Bob's quiet hours, then to the neighbour.
    house.travel(night)
    house.sensors["binary_sensor.leak"].set(True)
    assert (heard(house, "alice", 1), heard(house, "bob")) == ([WET], [])
    house.travel(night + timedelta(minutes=2))
    assert heard(house, "bob", 1) == [WET]
    [mail] = mailpit.wait(to="bob@example.com")
    assert WET in mail.get_body("plain").get_content()
    assert twilio.accepted() == []
    house.travel(night + timedelta(minutes=5))
    [sms] = twilio.wait(to="+15555550123")
    assert WET in sms.form["Body"]

    house.phones["bob"].press_button(house.pushes("bob")[0], "Acknowledge")
    wait_for(lambda: house.history(type="leak")[0]["acknowledged_by"] == "bob")
    assert "Acknowledged by Bob" in twilio.wait(2)[1].form["Body"]
    house.sensors["binary_sensor.leak"].set(False)
    assert DRY in twilio.wait(3)[2].form["Body"]
    assert heard(house, "alice")[-1] == heard(house, "bob")[-1] == DRY
    assert (heard(house, "carol"), ntfy.messages("our-cellar")) == ([], [])

    # Three chores make a digest at nine.
    house.relay.clear()
    house.sensors["sensor.smoke_alarm_battery"].set(12)
    house.send(type="chore.bins", message="Bins")
    house.send(type="chore.salt", message="Salt")
    assert heard(house, "alice") == []
    house.travel(night + timedelta(hours=6, minutes=1))
    assert len(heard(house, "alice", 1)) == 1
    assert "Smoke alarm in Bedroom is at 12%" in house.pushes("alice")[0]["message"]

    # The garage is no business of the tenant's. A reload reads the moved clock.
    house.relay.clear()
    house.sensors["binary_sensor.garage_door"].set(True)
    assert heard(house, "bob") == []
    house.travel(night + timedelta(hours=6, minutes=12))
    house.owner.call("notify_tree.reload")
    assert heard(house, "bob", 1) == [OPEN]
    house.travel(night + timedelta(hours=6, minutes=28))
    house.sensors["binary_sensor.garage_door"].set(False)
    first, reminder, all_clear = heard(house, "bob", 3)
    assert (first, all_clear) == (OPEN, "Closed again")
    assert reminder.startswith(STILL_OPEN)
    assert heard(house, "carol") == []

    # Her basement is, and the cellar's topic takes it too.
    house.send(source="area:flat", message="Parcel")
    assert heard(house, "carol", 1) == ["Parcel"]
    assert [each["message"] for each in ntfy.wait("our-cellar")] == ["Parcel"]


def test_garage_door_is_raised_reminded_carried_through_a_restart_and_cleared(house):
    door = house.sensors["binary_sensor.garage_door"]
    garage = {"entity_id": door.entity_id, "for": "1s", "repeat": ["1s", "1h"]}
    garage["condition"] = [
        {"condition": "state", "entity_id": "binary_sensor.motion", "state": "off"},
        "{{ area == 'Garage' }}",
    ]
    front = {"name": "Front", "entity_id": "binary_sensor.front_door", "repeat": 60}
    flat = {"device_class": "battery", "template": "{{ state | int < 5 }}"}
    house.boot(
        {"alerts": {"garage": garage, "flat": flat}},
        alert={"front": front | {"notifiers": ["notify_tree"]}},
    )

    door.set(True)
    told = heard(house, "bob", 2)
    assert told[0] == OPEN
    assert told[1].startswith(STILL_OPEN)

    house.stop()
    house.start()
    assert house.state(door.entity_id)["state"] == "on"
    assert heard(house, "bob") == told
    assert [record["state"] for record in house.history()] == ["open"]

    door.set(False)
    assert heard(house, "bob", 3) == [*told, "Garage door is closed"]
    assert [record["state"] for record in house.history()] == ["resolved"]

    house.sensors["binary_sensor.front_door"].set(True)
    assert heard(house, "bob", 4)[3:] == ["Front"]
    house.sensors["sensor.smoke_alarm_battery"].set(4)
    assert heard(house, "bob", 5)[4:] == ["Smoke alarm in Bedroom is at 4%"]
    assert house.repairs() == []


def watched(house, key):
    alerts = house.owner.command("notify_tree/alerts")["alerts"]
    return next(each["watched"] for each in alerts if each["key"] == key)


def test_presets_and_an_answer_that_acts(house, mosquitto):
    house.boot(PRESETS)
    house.add_mqtt(mosquitto)
    mosquitto.publish(DISCOVERY, ALARM, retain=True)
    wait_for(lambda: watched(house, "smoke"), "the smoke alarm to be discovered")
    assert watched(house, "leak") == ["binary_sensor.leak"]
    assert watched(house, "batteries") == ["sensor.smoke_alarm_battery"]
    wait_for(lambda: house.repairs() == [], "every preset to have found an entity")

    house.sensors["binary_sensor.garage_door"].set(True)
    assert heard(house, "bob", 1) == [OPEN]
    [push] = house.pushes("bob")
    house.phones["bob"].press_button(push, "Close it")
    wait_for(lambda: house.state("counter.closings")["state"] == "1", "the sequence")
    house.phones["bob"].press_button(push, "Close it")
    house.wait_until_idle()

    house.relay.clear()
    house.sensors["binary_sensor.leak"].set(True)
    assert (heard(house, "alice", 1), heard(house, "bob")) == ([WET], [])

    # The smoke alarm's discovery is withdrawn, and comes back.
    mosquitto.publish(DISCOVERY, "", retain=True)
    gone = "Attic alarm was deleted, and can no longer warn you"
    assert heard(house, "alice", 2)[1] == gone
    mosquitto.publish(DISCOVERY, ALARM, retain=True)
    assert heard(house, "alice", 3)[2] == "Attic alarm is back online"
    assert house.state("counter.closings")["state"] == "1"
