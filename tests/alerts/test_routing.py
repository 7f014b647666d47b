"""Whom an alert tells, and what it asks of the engine."""

from homeassistant.exceptions import ServiceValidationError, Unauthorized
import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from custom_components.notify_tree.engine import AlertOptions, Grouping

DOOR = "binary_sensor.door"


def door(**keys):
    return {"alerts": {"door": {"entity_id": DOOR, **keys}}}


@pytest.fixture(autouse=True)
async def open_door(sensors):
    await sensors.add(DOOR, "on", "door", "hall", "Door")


async def test_own_steps_need_no_rule_and_get_no_switch(home, sensors):
    await home.start(door(to="alice", escalate={"after": "2m", "to": "bob"}))
    assert home.told() == ["alice"]
    await home.advance(minutes=2)
    assert home.told() == ["bob"]
    [switch] = sensors.own("switch")
    with pytest.raises(Unauthorized):
        await home.call("switch.turn_off", entity_id=switch, user="bob")


async def test_own_rule_matches_nothing_else_of_its_type(home, sensors):
    await sensors.set(DOOR, "off")
    await home.start(door(to="alice", digest={"daily": "09:00"}))
    await home.send("Knock", type="door")
    assert home.told() == ["alice", "bob", "carol"]


@pytest.mark.parametrize(
    ("keys", "told"),
    [
        ({"to": "alice"}, ["alice"]),
        ({"to": "alice", "escalate": {"after": "1h"}}, ["alice"]),
        ({"to": "alice", "preset": "smoke"}, ["alice", "carol"]),
    ],
)
async def test_rules_add_their_audience_to_an_alerts_only_for_an_alarm(
    home, keys, told
):
    await home.start(door(**keys) | {"rules": {"all": {"to": "carol"}}})
    assert home.told() == told


@pytest.mark.parametrize("more", [{}, {"escalate": {"after": "1h"}}])
async def test_to_is_a_template_with_the_alerts_variables(home, more):
    to = "{{ 'bob' if area == 'Hall' and since <= now() else 'carol' }}"
    await home.start(door(to=to, **more))
    assert home.told() == ["bob"]


@pytest.mark.parametrize("to", ["{{ '' }}", "{{ 1/0 }}", "{{ 'stranger' }}"])
@pytest.mark.parametrize(
    ("priority", "told"), [("high", ["alice"]), ("critical", ["alice", "bob", "carol"])]
)
async def test_to_that_yields_nobody_neither_widens_nor_silences(
    home, to, priority, told
):
    await home.start(door(to=to, priority=priority))
    assert home.told() == told


async def test_named_audience_works_wherever_to_does(home):
    audiences = {"Adults": ["alice", "bob"], "on_duty": "{{ 'carol' }}"}
    steps = {"after": "2m", "to": "on_duty"}
    rules = {"bins": {"match": {"type": "bins"}, "to": "adults"}}
    await home.start(
        door(to="ADULTS", escalate=steps) | {"audiences": audiences, "rules": rules}
    )
    assert home.told() == ["alice", "bob"]
    await home.advance(minutes=2)
    assert home.told() == ["carol"]
    await home.send("Bins", type="bins")
    await home.send("Hello", to="on_duty")
    assert (home.told(), home.repairs()) == (["alice", "bob", "carol"], {})


async def test_person_wins_over_an_audience_of_the_same_name(home):
    await home.start(door(to="bob") | {"audiences": {"bob": "carol"}})
    assert home.told() == ["bob"]
    assert list(home.repairs()) == ["audience_shadowed:bob"]


async def test_next_home_is_a_name_in_to(home, notification):
    await home.start(door(to="next_home") | {"rules": {"a": {"to": "Next_Home"}}})
    assert (notification(DOOR).to, home.repairs()) == (("next_home",), {})


async def test_deleted_audience_removes_only_itself(home, sensors):
    await sensors.set(DOOR, "off")
    await home.start(door(to=["adults", "carol"]) | {"audiences": {"adults": "bob"}})
    await home.reload(door(to=["adults", "carol"]))
    await sensors.set(DOOR, "on")
    assert home.told() == ["carol"]
    assert list(home.repairs()) == ["dangling_person:alerts.door"]


async def test_typo_in_an_audience_at_start_keeps_its_other_members(home, sensors):
    await sensors.set(DOOR, "off")
    await home.start(door(to="adults") | {"audiences": {"adults": ["bob", "karol"]}})
    home.told()
    await sensors.set(DOOR, "on")
    assert home.told() == ["bob"]
    assert list(home.repairs()) == ["invalid_entry:audiences.adults"]


@pytest.mark.parametrize(
    ("section", "cause"),
    [
        ("audiences: {admins: bob}", "built-in audience"),
        ("audiences: {a: bob, b: [a, carol]}", "cannot hold the audience 'a'"),
        ("audiences: {a: }", "is an empty list"),
        ("alerts: {a: {preset: door, suppressed_by: a}}", "goes in a circle"),
        (
            (
                "alerts: {a: {preset: door, suppressed_by: b}, b: {preset: door,"
                " suppressed_by: c}, c: {preset: door, suppressed_by: a}}"
            ),
            "alerts.c.suppressed_by: goes in a circle",
        ),
    ],
)
async def test_refused(home, section, cause):
    await home.start()
    with pytest.raises(ServiceValidationError) as refusal:
        await home.reload(section)
    assert cause in refusal.value.translation_placeholders["problems"]


async def test_alert_in_a_circle_at_start_watches_unsuppressed(home, notification):
    await home.start(door(suppressed_by="door"))
    assert notification(DOOR).conduct.suppressed_by == ()
    assert list(home.repairs()) == ["invalid_entry:alerts.door.suppressed_by"]


async def test_deleted_suppressor_is_a_repair(home, sensors, incidents):
    await sensors.add("binary_sensor.bridge")
    section = door(suppressed_by="bridge")
    bridge = {"bridge": {"entity_id": "binary_sensor.bridge"}}
    await home.start({"alerts": section["alerts"] | bridge})
    await home.reload(section)
    assert list(home.repairs()) == ["dangling_alert:alerts.door:bridge"]
    assert incidents("door") == [DOOR]


async def test_incident_carries_its_conduct(home, sensors, notification):
    await sensors.add("binary_sensor.bridge")
    section = door(
        name="Front door",
        until="Acknowledged",
        group={"by": "floor", "wait": "5s"},
        clear_for="0",
        suppressed_by="Bridge",
    )
    section["alerts"]["bridge"] = {"entity_id": "binary_sensor.bridge"}
    await home.start(section)
    assert notification(DOOR).ack
    assert notification(DOOR).conduct == AlertOptions(
        alert="door",
        name="Front door",
        group=Grouping("floor", 5),
        steadies_flapping=False,
        until_acknowledged=True,
        has_default_repeat=True,
        suppressed_by=("bridge",),
        device_class="door",
    )


async def test_binary_sensor_follows_the_state_while_an_answer_is_awaited(
    home, sensors
):
    await home.start(door(priority="critical", until="acknowledged"))
    await sensors.set(DOOR, "off")
    await home.advance(2)
    assert home.hass.states.is_state("binary_sensor.notify_tree_alert_door", "off")


async def test_engine_hears_when_an_incident_loses_and_regains_its_data(
    home, sensors, notification
):
    await home.start(door())
    case = home.runtime.coordinator.view.cases[notification(DOOR).uid]
    doubts = []
    for state in ("unavailable", "unknown", "on"):
        await sensors.set(DOOR, state)
        doubts.append(not case.problem.has_data)
    assert doubts == [True, True, False]


@pytest.mark.parametrize(
    ("ending", "by"), [("fine", "alert"), ("off", "system"), ("deleted", "system")]
)
async def test_only_a_good_state_is_resolved_by_the_alert(home, sensors, ending, by):
    await home.start(door())
    if ending == "fine":
        await sensors.set(DOOR, "off")
    elif ending == "off":
        await home.call("switch.turn_off", entity_id=sensors.own("switch"))
    else:
        await home.reload({})
    [record] = await home.history()
    assert record["resolved_by"]["kind"] == by


@pytest.mark.parametrize(
    ("rule", "keys", "pushes"),
    [
        ({"priority": "critical"}, {}, 2),
        ({"priority": "critical"}, {"repeat": False}, 1),
        ({"priority": "critical", "match": {"at": "area:kitchen"}}, {}, 1),
    ],
)
async def test_door_that_a_rule_makes_critical_gets_reminders(
    home, heard, rule, keys, pushes
):
    await home.start(door(**keys) | {"rules": {"night": rule}})
    await home.advance(minutes=10)
    assert len(heard()) == pushes


async def test_name_is_what_people_see_and_changes_no_identifier(home, sensors):
    await home.start(door(name="Front door, ajar"))
    [record] = await home.history()
    assert (record["title"], record["type"]) == ("Front door, ajar", "door")
    assert (record["thread"], record["payload"]["name"]) == (f"door:{DOOR}", "Door")
    for domain in ("binary_sensor", "switch"):
        state = home.hass.states.get(f"{domain}.notify_tree_alert_door")
        assert state.name == "Notify Tree Alert Front door, ajar"


async def test_done_message_clear_notification_clears(home, sensors, heard):
    notices = async_mock_service(home.hass, "test", "notice")
    channel = {"type": "action", "sequence": {"action": "test.notice"}}
    await home.start(
        door(done_message="clear_notification") | {"channels": {"log": channel}}
    )
    await sensors.set(DOOR, "off")
    assert heard() == ["Door in Hall is open", "clear_notification"]
    assert len(notices) == 1
