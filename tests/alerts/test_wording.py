"""What alerts say."""

import pytest

from custom_components.notify_tree.engine import Text
from custom_components.notify_tree.phrases import duration


@pytest.mark.parametrize(
    ("keys", "sensor", "states", "said"),
    [
        (
            "state: 'on'",
            ("binary_sensor.a", "smoke", "hall", "Alarm", None),
            ("on", "off"),
            ["Alarm in Hall detects smoke", "Alarm in Hall no longer detects smoke"],
        ),
        (
            "state: 'on'",
            ("binary_sensor.a", "garage_door", "garage", "Garage door", None),
            ("on", "off"),
            ["Garage door is open", "Garage door is closed"],
        ),
        (
            "state: 'off'",
            ("binary_sensor.a", "connectivity", None, "Router", None),
            ("off", "on"),
            ["Router is disconnected", "Router is connected"],
        ),
        (
            "below: 15",
            ("sensor.a", "battery", "bedroom", "Clock battery", "%"),
            ("12.0", "100"),
            [
                "Clock battery in Bedroom is at 12%",
                "Clock battery in Bedroom is back at 100%",
            ],
        ),
        (
            "above: -15",
            ("sensor.a", "temperature", None, "{{ 7*7 }}", "°C"),
            ("-9.333333", "-18.5"),
            ["{{ 7*7 }} is at -9.33 °C", "{{ 7*7 }} is back at -18.5 °C"],
        ),
        (
            "state: not_home",
            ("device_tracker.a", None, None, "Bike", None),
            ("not_home", "home"),
            ["Bike is away", "Bike is home"],
        ),
    ],
)
async def test_default_words(home, sensors, heard, keys, sensor, states, said):
    entity_id, device_class, area, name, unit = sensor
    await sensors.add(
        entity_id, "unknown", device_class, area, name, unit_of_measurement=unit
    )
    await home.start(f"alerts: {{needs_a_look: {{entity_id: {entity_id}, {keys}}}}}")
    await sensors.set(entity_id, *states)
    assert heard() == said
    assert [push["title"] for push in home.pushes("bob")] == [
        "Needs a look",
        "Needs a look: all clear after 1 s",
    ]


async def test_number_is_shown_as_precisely_as_home_assistant_shows_it(
    home, sensors, heard
):
    await sensors.add("sensor.a", "3.14159", name="Tank", unit_of_measurement="bar")
    sensors.registry.async_update_entity_options(
        "sensor.a", "sensor", {"display_precision": 1}
    )
    await home.start("alerts: {tank: {entity_id: sensor.a, above: 3}}")
    assert heard() == ["Tank is at 3.1 bar"]


async def test_own_words_are_templates(home, sensors, heard):
    await sensors.add("sensor.a", "007", None, "hall", "{{ 1+1 }}")
    words = {
        "title": "{{ area }}",
        "message": "{{ name }} ({{ entity_id }})",
        "done_message": "{{ state }}",
    }
    await home.start({"alerts": {"a": {"entity_id": "sensor.a", "above": 5, **words}}})
    await sensors.set("sensor.a", "1.50")
    assert heard() == ["{{ 1+1 }} (sensor.a)", "1.50"]
    assert home.pushes()[0]["title"] == "Hall"


async def test_message_that_fails_gives_the_default_and_a_repair(home, sensors, heard):
    await sensors.add("binary_sensor.a", "on", "moisture", name="Sink")
    await home.start(
        {"alerts": {"a": {"device_class": "moisture", "message": "{{ 1/0 }}"}}}
    )
    assert heard() == ["Sink is wet"]
    assert list(home.repairs()) == ["alert_failed:a:message"]

    await home.reload({"alerts": {"a": {"device_class": "moisture"}}})
    assert not home.repairs()


async def test_half_a_character_in_a_name_loses_nothing(home, sensors, heard):
    await home.start("alerts: {a: {entity_id: binary_sensor.a}}")
    await sensors.set("binary_sensor.a", "on", friendly_name="Sink \ud83d")
    await home.restart()
    assert heard() == ["Sink ? is on"]
    assert len(await home.history()) == 1


@pytest.mark.parametrize(
    ("keys", "device_class", "states", "reminder", "past"),
    [
        ("state: 'on'", "door", ["on"], "has been open for 40 min", "was open"),
        ("", "smoke", ["on"], "has been detecting smoke for 40 min", "detected smoke"),
        ("", "problem", ["on"], "has had a problem for 40 min", "had a problem"),
        (
            "state: 'off'",
            "motion",
            ["off"],
            "has not detected motion for 40 min",
            "did not detect motion",
        ),
        (
            "",
            "moisture",
            ["on", "unavailable"],
            "was wet at 12:00, and is now unavailable",
            "was wet",
        ),
        (
            "above: 5",
            None,
            ["6", "9"],
            "is at 9, and has been too high for 40 min",
            "was at 6",
        ),
    ],
)
async def test_later_rounds_say_how_long(
    home, sensors, heard, notification, keys, device_class, states, reminder, past
):
    entity_id = "binary_sensor.a" if device_class else "sensor.a"
    await sensors.add(entity_id, "unknown", device_class, name="It")
    await home.start(f"alerts: {{a: {{entity_id: {entity_id}, repeat: 40m, {keys}}}}}")
    await sensors.set(entity_id, *states)
    await home.advance(minutes=40)
    assert heard()[1].splitlines()[0] == f"It {reminder}"

    raised = notification(entity_id)
    words = home.runtime.coordinator.templating.restate(raised, raised.raised_at + 1.5)
    assert words == Text("A", f"It {past} for 2 s at 12:00")


async def test_durations_count_from_the_problem_and_outlast_a_rename_and_a_restart(
    home, sensors, heard
):
    await sensors.add("binary_sensor.a", "on", "door", name="Door")
    await home.start("alerts: {ajar: {device_class: door, for: 10m, repeat: 1h}}")
    await home.advance(minutes=10)
    await sensors.rename("binary_sensor.a", "binary_sensor.b")
    await home.restart()
    await home.advance(hours=1)
    await sensors.set("binary_sensor.b", "off")
    assert heard()[1].startswith("Door has been open for 1 h 10 min")
    assert home.pushes("bob")[-1]["title"] == "Ajar: all clear after 1 h 10 min"


def test_durations_are_as_rough_as_speech():
    spoken = [duration(s) for s in (0, 59.6, 3599, 5400, 93600, 259200)]
    assert spoken == ["1 s", "1 min", "1 h", "1 h 30 min", "26 h", "3 days"]


@pytest.mark.parametrize(
    ("keys", "reminder"),
    [
        ({}, "Shut it"),
        ({"reminder_message": "Since {{ since.strftime('%H:%M') }}"}, "Since 12:00"),
        ({"reminder_message": "{{ 1/0 }}"}, "Shut it"),
    ],
)
async def test_own_message_is_repeated_unless_there_is_a_reminder_message(
    home, sensors, heard, keys, reminder
):
    await sensors.add("binary_sensor.a", "on", "door")
    alert = {"device_class": "door", "message": "Shut it", "repeat": "5m"} | keys
    await home.start({"alerts": {"a": alert}})
    await home.advance(minutes=5)
    assert [each.splitlines()[0] for each in heard()] == ["Shut it", reminder]


@pytest.mark.parametrize(
    ("title", "at_the_end"),
    [("Gate", "Gate: all clear after 5 min"), ("Gate {{ state }}", "Gate off")],
)
async def test_own_title_tells_the_end_from_the_alarm(home, sensors, title, at_the_end):
    await sensors.add("binary_sensor.a", "on", "door")
    await home.start({"alerts": {"a": {"device_class": "door", "title": title}}})
    await home.advance(minutes=5)
    await sensors.set("binary_sensor.a", "off")
    assert home.pushes("bob")[-1]["title"] == at_the_end


async def test_timestamp_is_told_in_local_time(home, sensors, heard):
    await home.hass.config.async_set_time_zone("Europe/Berlin")
    await sensors.add("sensor.a", "2027-01-12T14:30:00+00:00", name="Next alarm")
    await home.start("alerts: {a: {entity_id: sensor.a, template: '{{ true }}'}}")
    assert heard() == ["Next alarm is 15:30"]


async def test_url_image_and_data_are_rendered(home, sensors, notification):
    await sensors.add("binary_sensor.a", "on", "door", "hall", "{{ 7*7 }}")
    alert = {
        "device_class": "door",
        "url": "/rooms/{{ area | lower }}",
        "image": "/local/{{ area | lower }}.png",
        "data": {
            "tag": "door-{{ entity_id }}",
            "ttl": 0,
            "deep": [{"name": "{{ name }}"}],
            "broken": "{{ 1/0 }}",
        },
    }
    await home.start({"alerts": {"a": alert}})
    raised = notification("binary_sensor.a")
    assert (raised.url, raised.image) == ("/rooms/hall", "/local/hall.png")
    assert raised.data == {
        "tag": "door-binary_sensor.a",
        "ttl": 0,
        "deep": [{"name": "{{ 7*7 }}"}],
    }
    assert list(home.repairs()) == ["alert_failed:a:data.broken"]


async def test_image_that_renders_to_nonsense_costs_only_the_image(
    home, sensors, notification
):
    await sensors.add("binary_sensor.a", "on", "door")
    await home.start("alerts: {a: {device_class: door, image: '{{ state }}'}}")
    assert notification("binary_sensor.a").image is None
    assert list(home.repairs()) == ["alert_failed:a:image"]


async def test_leak_that_dried_under_a_silence_is_told_in_the_past_tense(
    home, sensors, heard
):
    await sensors.add("binary_sensor.a", "off", "moisture", name="Sink")
    await home.start("alerts: {leak: {preset: leak}}")
    await home.call("silence", type="leak", duration="2h", include_critical=True)
    await sensors.set("binary_sensor.a", "on")
    await home.advance(minutes=3)
    await sensors.set("binary_sensor.a", "off")
    await home.advance(minutes=118)
    assert heard()[0].splitlines()[0] == "Sink was wet from 12:00 to 12:03"
