"""A burglar, a power cut, a check-in, answers that escalate, and a holiday."""

from homeassistant.exceptions import ServiceValidationError, Unauthorized
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
import pytest

from tests.answers.conftest import outside  # noqa: F401
from tests.answers.test_calls import Phone
from tests.promise.conftest import NEIGHBOUR, rang, texts, with_neighbour

PANEL, MOTION = "alarm_control_panel.house", "binary_sensor.annex"
BURGLAR = {"preset": "burglar", "to": "bob", "escalate": {"after": "5m", "to": "carol"}}
HELP = {"title": "I can't go", "escalate": True}


async def trigger(home, **options):
    """Arm core's manual panel, and set it off."""
    panel = {"platform": "manual", "name": "House", "code_arm_required": False}
    panel |= {"arming_time": 0, "delay_time": 0, "trigger_time": 60} | options
    config = {"alarm_control_panel": panel}
    assert await async_setup_component(home.hass, "alarm_control_panel", config)
    await home.start({"alerts": {"burglar": BURGLAR}})
    for action in ("alarm_arm_away", "alarm_trigger"):
        await home.call(f"alarm_control_panel.{action}", entity_id=PANEL)
    assert rang(home, "bob") == ["House is triggered"]


@pytest.mark.parametrize("disarms", [False, True])
async def test_the_sirens_time_out_is_no_answer(home, sensors, disarms):
    await trigger(home, disarm_after_trigger=disarms)
    await home.advance(61)
    await home.advance(minutes=5, step=30)
    assert rang(home, "carol")[0].startswith("House was triggered from 12:00 to 12:01")


@pytest.mark.parametrize("after", [10, 90])
async def test_disarming_answers_a_burglar_alarm(home, sensors, after):
    await trigger(home)
    await home.advance(after, step=10)
    await home.call("alarm_control_panel.alarm_disarm", entity_id=PANEL, user="alice")
    await home.advance(minutes=6, step=60)
    [alarm] = await home.history()
    assert (alarm["acknowledged_by"], alarm["state"]) == ("alice", "resolved")
    assert home.pushes("carol") == []


async def test_a_second_trigger_rings_though_its_siren_stops_within_the_2_minutes(
    home, sensors
):
    await trigger(home)
    await home.advance(10)
    for action in ("alarm_disarm", "alarm_arm_away", "alarm_trigger"):
        await home.call(f"alarm_control_panel.{action}", entity_id=PANEL, user="alice")

    await home.advance(minutes=8, step=11)

    assert rang(home, "bob")[-1].startswith("House was triggered from 12:00 to 12:01")
    assert len(rang(home, "carol")) == 1


@pytest.mark.parametrize("disarms", [False, True])
async def test_the_first_sirens_button_does_not_answer_a_second_siren(
    home, sensors, disarms
):
    await trigger(home, trigger_time=10)
    [first] = home.pushes("bob")
    await home.advance(33, step=11)
    await home.call("alarm_control_panel.alarm_trigger", entity_id=PANEL)
    await home.advance(22, step=11)
    assert home.hass.states.get(PANEL).state == "armed_away"
    home.relay.clear()

    if disarms:
        await home.call(
            "alarm_control_panel.alarm_disarm", entity_id=PANEL, user="alice"
        )
    else:
        await home.press("bob", first, "Acknowledge")
    await home.advance(minutes=8, step=30)

    for person in ("bob", "carol"):
        rings = [each for each in rang(home, person) if "triggered" in each]
        assert len(rings) == (0 if disarms else 1)
    await home.call("acknowledge", thread=f"burglar:{PANEL}")
    assert await home.history(open=True) == []


async def test_every_short_siren_of_a_night_rings(home, sensors):
    await trigger(home, trigger_time=30)
    for _ in range(6):
        await home.advance(124, step=31)
        await home.call("acknowledge", thread=f"burglar:{PANEL}")
        await home.advance(minutes=10, step=300)
        await home.call("alarm_control_panel.alarm_trigger", entity_id=PANEL)
    await home.advance(124, step=31)

    assert sum("triggered" in each for each in rang(home, "bob")) == 7


async def test_a_panel_that_keeps_tripping_rings_once_in_2_minutes(home, sensors):
    await sensors.add(PANEL, "armed_away", name="House")
    await home.start({"alerts": {"burglar": {"preset": "burglar"}}})
    for state in ["triggered", "armed_away"] * 9:
        await sensors.set(PANEL, state)
        await home.advance(30, step=10)

    assert len(rang(home, "bob")) == 5


async def test_a_second_trigger_that_is_disarmed_at_once_rings_nobody(home, sensors):
    await trigger(home)
    for action in ("disarm", "arm_away", "trigger", "disarm"):
        await home.advance(5)
        action_name = f"alarm_control_panel.alarm_{action}"
        await home.call(action_name, entity_id=PANEL, user="alice")
    await home.advance(minutes=8, step=30)

    assert rang(home, "bob") == ["House is triggered", "House is disarmed"]


async def test_alarmo_names_the_sensor_also_after_the_time_out(home, sensors):
    await sensors.add("binary_sensor.patio", "on", name="Patio door")
    await sensors.add(PANEL, "armed_away", name="House", entry={"platform": "alarmo"})
    await home.start({"alerts": {"burglar": BURGLAR}})
    open_sensors = {"binary_sensor.patio": "open", "group_id": "1"}
    await sensors.set(PANEL, "triggered", open_sensors=open_sensors)
    await sensors.set(PANEL, "armed_away", open_sensors=None)
    await home.advance(minutes=5)
    assert rang(home, "bob") == ["House is triggered\nSet off by Patio door"]
    assert "Set off by Patio door" in rang(home, "carol")[0]


async def test_a_ups_on_battery_is_a_power_cut_and_is_told_late(home, sensors):
    entry = {"platform": "nut", "translation_key": "ups_status"}
    await sensors.add("sensor.ups", "OL CHRG", entry=entry)
    await sensors.add("binary_sensor.other", "off")
    await home.start({"alerts": {"power": {"preset": "power", "to": "bob"}}})
    home.relay.fail(503)
    await sensors.set("sensor.ups", "OB DISCHRG")
    await home.advance(minutes=10, step=30)
    await sensors.set("sensor.ups", "OL CHRG")
    home.relay.recover()
    await home.advance(60, step=10)
    [told] = home.messages("bob")
    assert told.startswith("The power was off from 12:00 to 12:10")


async def test_power_takes_any_entity_that_is_off(home, sensors, heard):
    await sensors.add("binary_sensor.mains", "on", "power", name="Mains power")
    power = {"preset": "power", "entity_id": "binary_sensor.mains"}
    await home.start({"alerts": {"power": power}})
    await sensors.set("binary_sensor.mains", "off")
    await home.advance(29)
    assert heard() == []
    await home.advance(1)
    await sensors.set("binary_sensor.mains", "on")
    assert heard() == ["The power is off", "The power is back"]


@pytest.mark.parametrize(
    ("states", "told"),
    [
        (["off", "unavailable"], ["The power is off", "The power is back"]),
        (["unavailable"], []),
        (["off", "on", "unavailable"], []),
    ],
)
async def test_a_power_cut_that_takes_its_sensor_offline_is_told(
    home, sensors, heard, states, told
):
    await sensors.add("binary_sensor.mains", "on", "power", name="Mains power")
    power = {"preset": "power", "entity_id": "binary_sensor.mains"}
    await home.start({"alerts": {"power": power}})
    await sensors.set("binary_sensor.mains", *states)
    await home.advance(minutes=2, step=10)
    await sensors.set("binary_sensor.mains", "on")
    assert heard() == told


@pytest.fixture
async def oma(freezer, home, sensors, outside, twilio):  # noqa: F811
    """Oma has only a landline. It is 10:00 on the day before summer time, less a minute."""
    await home.hass.config.async_set_time_zone("Europe/Berlin")
    freezer.move_to("2027-03-26 20:00:00+01:00")
    await sensors.add(MOTION, "off", "motion")
    await sensors.add("binary_sensor.kettle", "off")
    phone = Phone(home, outside, twilio)
    check_in = {
        "preset": "check_in",
        "entity_id": [MOTION, "binary_sensor.kettle"],
        "to": "oma",
        "escalate": {"after": "10m", "to": "alice"},
    }
    await home.start(phone.config() | {"alerts": {"oma": check_in}})
    await home.advance(hours=13, minutes=59)
    assert twilio.calls == []
    return phone


async def test_a_check_in_by_a_call_with_no_keys_is_found(home, oma):
    async def found():
        findings = (await home.call("check"))["findings"]
        return [(e["level"], e["subject"]) for e in findings if "HTTPS" in e["text"]]

    assert await found() == []
    await home.hass.config.async_update(external_url=None)
    assert await found() == [("weak", "oma")]


async def test_a_check_in_over_three_days(home, sensors, twilio, oma):
    await sensors.set("binary_sensor.kettle", "on", "off")
    await home.restart(down_for=120)
    await home.advance(hours=22, minutes=58, step=3600)
    assert twilio.calls == []

    # The night was an hour short, and it is 10:00 again.
    await home.advance(60, step=30)
    [call] = twilio.calls
    assert "Are you all right?" in call.spoken[0]
    assert await oma.press(call, "1") == "Oma answered: I am fine. Thank you."
    await home.advance(hours=23, minutes=59, step=3600)
    assert (len(twilio.calls), home.pushes("bob")) == (1, [])

    await home.advance(60, step=30)
    twilio.calls[1].end()
    await sensors.set(MOTION, "on")
    await home.advance(hours=1, step=60)
    assert (len(twilio.calls), len(home.pushes())) == (2, 1)  # The weekly report


async def test_after_a_step_only_an_answer_ends_a_check_in(home, sensors, twilio, oma):
    await home.advance(60, step=30)
    twilio.calls[0].end()
    await home.advance(minutes=10, step=30)
    [alarm] = home.pushes("alice")
    assert alarm["message"].startswith("There has been no sign of life from Oma since")
    assert alarm["data"]["push"]["interruption-level"] == "critical"
    await sensors.set(MOTION, "on")
    await home.advance(minutes=10, step=30)
    assert len(rang(home)) == 2
    await home.press("alice", alarm, "Acknowledge")
    await home.advance(60, step=30)
    assert (await home.history())[0]["state"] == "resolved"


async def test_i_need_help_is_an_alarm_that_only_a_helper_ends(
    home, sensors, twilio, oma
):
    await home.advance(60, step=30)
    assert await oma.press(twilio.calls[0], "2") == (
        "Oma answered: I need help. Thank you."
    )
    [alarm] = home.pushes("alice")
    assert alarm["message"].startswith("Oma answered: I need help\n(At")
    assert [each["title"] for each in alarm["data"]["actions"]] == ["Acknowledge"]
    await sensors.set(MOTION, "on")
    late = await home.call("acknowledge", thread=f"oma:{MOTION}", person="oma")
    await home.restart()
    await home.advance(minutes=21, step=60)
    assert (late["first"], len(twilio.calls)) == (False, 1)
    assert rang(home)[1].startswith("Oma answered: I need help")


async def test_an_answer_that_escalates_runs_the_next_step_and_then_tells_the_admins(
    home, sensors
):
    step = {"after": "10m", "to": "carol", "message": "{{ person.name }}: key in shed"}
    await home.start({"rules": {"r": {"to": "bob", "escalate": step}}})
    await home.send("Gate", answers=["Going", HELP], priority="high")
    for _ in range(2):
        await home.press("bob", home.pushes("bob")[0], "I can't go")
    assert home.messages("carol") == ["Bob answered: I can't go\nCarol: key in shed"]
    assert home.pushes("alice") == []

    await home.restart()
    await home.press("carol", home.pushes("carol")[0], "I can't go")
    assert home.messages("alice") == [
        "Bob answered: I can't go\nCarol answered: I can't go\nGate"
    ]
    assert home.happened("acknowledged") == []
    await home.press("alice", home.pushes("alice")[0], "Going")
    assert (await home.history())[0]["answer"] == "Going"


async def test_a_steps_own_words_outlast_the_problem(home, sensors, twilio):
    await sensors.add("binary_sensor.sink", "on", "moisture", name="Sink")
    step = {"after": "5m", "to": "neighbour", "message": "The key is in the shed"}
    await home.start(with_neighbour(twilio, leak={"preset": "leak", "escalate": step}))
    await sensors.set("binary_sensor.sink", "off")
    await home.advance(minutes=5)
    assert "The key is in the shed\nSink was wet" in texts(twilio)[0]


async def test_a_holidays_cover_hears_of_threats_until_it_ends(home, sensors, twilio):
    await sensors.add("binary_sensor.sink", "off", "moisture", name="Sink")
    await home.start(with_neighbour(twilio, leak={"preset": "leak", "to": "bob"}))
    await home.call("start_holiday", until="2027-01-13", cover=NEIGHBOUR)
    await home.restart()
    await home.send("Bins")
    await home.send("Private", priority="critical", to="bob", ack=False)
    await home.send("Siren", priority="critical", ack=False)
    await sensors.set("binary_sensor.sink", "on")
    assert texts(twilio) == [
        "Siren\n(From test home)",
        "Leak\nSink is wet\n(From test home)",
    ]
    assert home.hass.states.get("binary_sensor.notify_tree_holiday").state == "on"

    await home.call("resolve", thread="leak:binary_sensor.sink")
    await home.advance(hours=36, step=3600)
    await home.advance(2, step=1)
    await home.hass.async_block_till_done(wait_background_tasks=True)
    await home.send("Later", priority="critical", ack=False)
    assert len(texts(twilio)) == 2
    assert home.hass.states.get("binary_sensor.notify_tree_holiday").state == "off"


async def test_a_holidays_cover_hears_once_of_what_is_already_wrong(
    home, sensors, twilio
):
    for name in ("wet", "dried", "answered"):
        await sensors.add(f"binary_sensor.{name}", "off", "moisture", name=name.title())
    leak = {"preset": "leak", "to": "bob", "group": False}
    await home.start(with_neighbour(twilio, leak=leak))
    await sensors.set("binary_sensor.wet", "on")
    await sensors.set("binary_sensor.dried", "on", "off")
    await sensors.set("binary_sensor.answered", "on")
    await home.call("acknowledge", thread="leak:binary_sensor.answered")
    await home.send("Siren", priority="critical")
    await home.send("Private", priority="critical", to="bob")
    await home.restart()

    for _ in range(2):
        await home.call("start_holiday", until="3d", cover=NEIGHBOUR)
    assert texts(twilio) == [
        "Leak\nWet is wet\n(From test home)",
        "Siren\n(From test home)",
    ]

    await home.advance(minutes=3, step=60)
    await sensors.set("binary_sensor.dried", "on")
    assert [each for each in texts(twilio)[2:] if "Dried is wet" in each] == texts(
        twilio
    )[2:]
    assert len(texts(twilio)) == 3


@pytest.mark.parametrize("end", ["by itself", "by action", "replaced"])
async def test_a_former_cover_is_no_longer_reminded(home, sensors, twilio, end):
    await sensors.add("binary_sensor.sink", "off", "moisture", name="Sink")
    await home.start(with_neighbour(twilio, leak={"preset": "leak", "to": "bob"}))
    await home.call("start_holiday", until="15m", cover=NEIGHBOUR)
    await sensors.set("binary_sensor.sink", "on")
    await home.advance(minutes=11, step=60)
    assert len(texts(twilio)) == 2

    if end == "by action":
        await home.call("end_holiday")
    elif end == "replaced":
        await home.call("start_holiday", until="3d", cover="carol")
        assert len(home.pushes("carol")) == 1
    await home.advance(hours=1, step=300)

    assert len(texts(twilio)) == 2
    assert len(home.pushes("bob")) == 5


@pytest.mark.parametrize(
    ("end", "hears"),
    [
        ("by itself", False),
        ("by action", False),
        ("replaced", False),
        ("extended", True),
        ("named anyway", True),
    ],
)
async def test_what_waits_for_a_cover_is_dropped_when_they_no_longer_cover(
    home, sensors, end, hears
):
    await sensors.add("binary_sensor.mains", "on", "power", name="Mains")
    to = ["bob", "carol"] if end == "named anyway" else "bob"
    power = {"preset": "power", "entity_id": "binary_sensor.mains", "to": to}
    hour = dt_util.now().hour
    quiet = {"from": f"{hour}:00", "to": f"{(hour + 3) % 24}:00"}
    await home.start(
        {"people": {"carol": {"quiet_hours": quiet}}, "alerts": {"power": power}}
    )
    await home.call("start_holiday", until="15m", cover="carol")
    await sensors.set("binary_sensor.mains", "off")
    await home.advance(minutes=2, step=30)
    assert (len(home.pushes("bob")), home.pushes("carol")) == (1, [])

    if end == "by action":
        await home.call("end_holiday")
    elif end in ("replaced", "extended"):
        cover = ["alice", "carol"] if hears else "alice"
        await home.call("start_holiday", until="3d", cover=cover)
    await home.restart()
    await home.advance(hours=4, step=600)

    assert bool(home.pushes("carol")) is hears


async def test_a_former_cover_is_not_sent_an_alarm_that_kept_failing(
    freezer, home, twilio
):
    await home.start(with_neighbour(twilio))
    await home.call("start_holiday", until="15m", cover=NEIGHBOUR)
    twilio.fail(503)
    await home.send("Siren", priority="critical")
    await home.advance(minutes=16, step=30)
    twilio.recover()
    await home.advance(minutes=2, step=30)

    assert texts(twilio) == []
    [siren] = (await home.call("history", type="general"))["notifications"]
    assert "holiday_over" in [each["reason_code"] for each in siren["deliveries"]]


async def test_a_holidays_cover_hears_who_has_answered(home, sensors, twilio):
    await sensors.add("binary_sensor.sink", "off", "moisture", name="Sink")
    await home.start(with_neighbour(twilio, leak={"preset": "leak", "to": "bob"}))
    await home.call("start_holiday", until="3d", cover=NEIGHBOUR)
    await sensors.set("binary_sensor.sink", "on")
    await home.press("bob", home.pushes("bob")[0], "Acknowledge")
    assert "Acknowledged by Bob" in texts(twilio)[-1]


async def test_a_holiday_is_checked_and_is_for_admins(home, sensors):
    await home.start()
    with pytest.raises(ServiceValidationError, match="did you mean 'carol'"):
        await home.call("start_holiday", until="3d", cover="karol")
    with pytest.raises(ServiceValidationError, match="until: is in the past"):
        await home.call("start_holiday", until="2027-01-01", cover="carol")
    with pytest.raises(Unauthorized):
        await home.call("end_holiday", user="bob")


@pytest.fixture
async def carol_is_checked_on(freezer, home, sensors):
    """It is a minute before Carol, whose quiet hours last until 11:00, is asked."""
    await sensors.add(MOTION, "off", "motion")
    step = {"after": "10m", "to": "bob"}
    check_in = {"preset": "check_in", "entity_id": MOTION, "to": "carol"}
    await home.start(
        {
            "people": {"carol": {"quiet_hours": {"from": "22:00", "to": "11:00"}}},
            "alerts": {"carol": check_in | {"escalate": step}},
        }
    )
    await home.advance(hours=21, minutes=59)


@pytest.mark.parametrize("first", ["moves", "is fine"])
async def test_a_call_for_help_counts_after_the_question_has_closed(
    home, sensors, carol_is_checked_on, first
):
    await home.advance(60, step=30)
    [question] = home.pushes("carol")
    titles = [each["title"] for each in question["data"]["actions"]]
    assert titles == ["I am fine", "I need help"]
    if first == "moves":
        await sensors.set(MOTION, "on")
    else:
        await home.press("carol", question, "I am fine")
    for _ in range(2):
        await home.press("carol", question, "I need help")
    assert rang(home, "bob") == rang(home) == ["Carol answered: I need help"]
    await home.advance(minutes=10, step=60)
    assert len(rang(home, "bob")) == 2


async def test_neither_quiet_hours_nor_a_plain_silence_holds_a_check_in(
    home, carol_is_checked_on
):
    await home.call("silence", at="home", duration="2h")
    await home.advance(60, step=30)
    assert home.pushes("bob") == []
    await home.press("carol", home.pushes("carol")[0], "I need help")
    assert rang(home, "bob")[0].startswith("Carol answered: I need help")


async def test_whoever_has_answered_can_still_say_that_they_cannot_go(home, sensors):
    step = {"after": "10m", "to": "carol"}
    await home.start({"rules": {"r": {"to": "bob", "escalate": step}}})
    await home.send("Gate", answers=["Going", HELP], priority="high")
    [asked] = home.pushes("bob")
    await home.press("bob", asked, "Going")
    await home.press("bob", asked, "I can't go")
    assert home.messages("carol") == ["Bob answered: I can't go\nGate"]


@pytest.mark.parametrize(("watts", "asked"), [("0.4", 1), ("1800", 0)])
async def test_standby_power_is_no_sign_of_life(home, sensors, watts, asked):
    await sensors.add("sensor.kettle", "0.3", "power")
    check_in = {"preset": "check_in", "entity_id": "sensor.kettle", "to": "carol"}
    await home.start({"alerts": {"carol": check_in}})
    await home.advance(hours=20)
    await sensors.set("sensor.kettle", watts)
    await home.advance(hours=2)
    assert len(home.pushes("carol")) == asked
