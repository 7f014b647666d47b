"""Only `acknowledge` and `resolve` touch an alert's incident, and nobody reads another's answer."""

import asyncio

from homeassistant.exceptions import ServiceValidationError, Unauthorized
import pytest

from custom_components.notify_tree.engine import Actor, ActorKind
from custom_components.notify_tree.sources.mqtt_payload import read_message

STEP = {"after": "5m", "to": "carol"}


@pytest.fixture(params=[True, False], ids=["grouped", "alone"])
async def alarm(request, home, fleet):
    """Return a smoke alarm's record, with the tag that it has on Bob's phone."""
    fleet.add(1, "smoke")
    alert = {"preset": "smoke", "to": "bob", "escalate": STEP, "group": request.param}
    await home.start({"alerts": {"smoke": alert}})
    await fleet.set("on")
    [record], [push] = await home.history(), home.pushes()
    home.told()
    return record | {"tag": push["data"]["tag"]}


async def goes_on(home, alarm):
    tags = {push["data"].get("tag") for push in home.pushes()}
    home.told()
    await home.advance(minutes=5)
    [record] = await home.history(type="smoke")
    return (
        record["state"] == "open"
        and "carol" in home.told()
        and alarm["tag"] not in tags
    )


@pytest.mark.parametrize("user", [None, "alice", "bob"])
@pytest.mark.parametrize("field", ["thread", "id", "tag as thread", "tag"])
async def test_no_call_replaces_it(home, alarm, user, field):
    fields = {
        "thread": {"thread": alarm["thread"]},
        "id": {"id": alarm["id"]},
        "tag as thread": {"thread": alarm["tag"]},
        "tag": {"data": {"tag": alarm["tag"]}},
    }[field]
    await home.send(
        "Fine", priority="critical", ack=True, to="bob", user=user, **fields
    )
    assert home.messages("bob") == ["Fine"]
    assert await goes_on(home, alarm)


async def test_no_publisher_replaces_it(home, alarm):
    payload = f'{{"message": "x", "priority": 5, "ack": false, "thread": "{alarm["thread"]}"}}'
    publisher = Actor(ActorKind.MQTT, "notify_tree/raise")
    request = read_message("raise", payload.encode(), publisher=publisher)
    home.runtime.coordinator.async_raise(request)
    await home.settle()
    assert await goes_on(home, alarm)


@pytest.mark.parametrize("name", ["thread", "tag"])
async def test_no_command_clears_it(home, alarm, name):
    with pytest.raises(ServiceValidationError, match="acknowledge or resolve"):
        await home.call(
            "notify.notify_tree",
            message="clear_notification",
            data={"tag": alarm[name]},
        )
    assert await goes_on(home, alarm)


async def test_our_own_types_are_ours(home):
    await home.start({"rules": {"all": {"to": "bob"}}})
    with pytest.raises(ServiceValidationError, match="own types"):
        await home.send("Hello", type="Notify_Tree.configuration")
    request = read_message(
        "raise", b'{"message": "x", "type": "notify_tree.configuration"}'
    )
    raised = home.runtime.coordinator.async_raise(request)
    assert (raised.type, raised.to) == ("general", ("admins",))


async def test_ask_shows_nobody_the_answer_to_anothers_question(home):
    await home.start()
    question = {
        "id": "pills",
        "message": "Taken?",
        "answers": ["Yes", "No"],
        "to": "bob",
    }
    await home.send(**question)
    await home.call("acknowledge", id="pills", answer="No", user="bob")
    asking = home.hass.loop.create_task(
        home.call("ask", **question, timeout="1s", user="carol", settle=False)
    )
    await asyncio.sleep(0)
    await home.settle()
    await home.advance(2)
    assert (await asking)["answer"] is None


@pytest.mark.parametrize(
    ("alert", "rules", "may"),
    [
        ({}, {}, True),
        ({"priority": "high"}, {}, False),
        ({}, {"r": {"priority": "high"}}, False),
    ],
)
async def test_a_resident_switches_off_no_high_alert(home, fleet, alert, rules, may):
    [sensor] = fleet.add(1)
    await home.start({"alerts": {"a": {"entity_id": sensor, **alert}}, "rules": rules})
    switch = {"entity_id": "switch.notify_tree_alert_a", "user": "bob"}
    if may:
        await home.call("switch.turn_off", **switch)
    else:
        with pytest.raises(Unauthorized):
            await home.call("switch.turn_off", **switch)
    assert home.runtime.alerts.is_enabled("a") is not may
