"""A mistake in one field of an alarm costs that field, and the caller gets the error."""

from homeassistant.exceptions import ServiceValidationError
from homeassistant.setup import async_setup_component
import pytest

from .conftest import rang

LONG = "x" * 300_000
SIREN = {"push": {"sound": {"critical": 1, "name": "default"}}}
MISTAKES = [
    ({"image": "unknown"}, "image"),
    ({"payload": {"picture": LONG}}, "payload: .* 256 KiB"),
    ({"url": f"https://example.com/{LONG}"}, "url: .* 256 KiB"),
    ({"id": "x" * 300, "thread": "x" * 300}, "256 characters"),
    ({"answers": ["a", "b", "c", "d"]}, "3 answers"),
    ({"expires_after": "soon"}, "expires_after"),
    ({"type": "notify_tree.safety"}, "type"),
    ({"colour": "red"}, "colour"),
]


@pytest.mark.parametrize(("mistake", "cause"), MISTAKES)
async def test_an_alarm_rings_despite_a_mistake(home, mistake, cause):
    await home.start()
    with pytest.raises(ServiceValidationError, match=cause) as refused:
        await home.send("Chore", to="bob", **mistake)
    assert "all the same" not in str(refused.value)
    with pytest.raises(ServiceValidationError, match=f"{cause}.*raised all the same"):
        await home.send("Fire", to="bob", priority="critical", **mistake)
    await home.advance(1)

    assert (rang(home, "bob"), rang(home, "alice")) == (["Fire"], [])


async def test_an_alarms_long_text_is_cut(home):
    await home.start()
    with pytest.raises(ServiceValidationError, match="256 KiB"):
        await home.send(f"Fire {LONG}", title=f"Hall {LONG}", priority="critical")
    await home.advance(1)

    [push] = home.pushes("bob")
    assert (push["title"][:6], push["message"][:6]) == ("Hall x", "Fire x")


async def test_a_misspelt_key_does_not_make_an_alarm_public(home):
    await home.start()
    with pytest.raises(ServiceValidationError, match="did you mean 'to'"):
        await home.send("Fire", priority="critical", too="bob")
    await home.advance(1)

    assert (rang(home, "bob"), rang(home, "alice")) == (["Fire"], [])


async def test_what_a_rule_makes_critical_rings_too(home):
    await home.start(
        {"rules": {"fire": {"match": {"type": "fire"}, "priority": "critical"}}}
    )
    for type_ in ("fire", "chore"):
        with pytest.raises(ServiceValidationError, match="image"):
            await home.send(type_, type=type_, image="unknown")
    await home.advance(1)

    assert rang(home, "bob") == ["fire"]


async def test_the_classic_action_rings_too(home):
    await home.start()
    with pytest.raises(ServiceValidationError, match="raised all the same"):
        await home.call(
            "notify.notify_tree", message="Fire", data=SIREN | {"log": LONG}
        )
    await home.advance(1)

    [push] = home.pushes("alice")
    assert push["message"] == "Fire"


@pytest.mark.parametrize(
    ("action", "fields", "words"),
    [
        (
            "send",
            {"message": "", "priority": "critical"},
            "An alarm was raised, with no text",
        ),
        ("send", {"message": "Fire", "priority": "critcal"}, "Fire"),
        ("send", {"message": "Fine", "priority": "uncritical"}, None),
        ("send", {"message": ""}, None),
        (
            "send",
            {"type": "heat", "payload": {"now": {"degrees": 90, "raw": LONG}}},
            "heat",
        ),
        (
            "send",
            {"type": "heat", "payload": {"now": {"degrees": 9, "raw": LONG}}},
            None,
        ),
        ("ask", {"message": "Fire", "priority": "critical", "timeout": "soon"}, "Fire"),
        ("ask", {"message": "Tea?", "timeout": "soon"}, None),
        (
            "notify.notify_tree",
            {"message": "Fire", "data": SIREN | {"notify_tree": "None"}},
            "Fire",
        ),
        (
            "notify.notify_tree",
            {"message": "Fire", "data": SIREN | {"notify_tree": {"priority": "?"}}},
            "Fire",
        ),
        (
            "notify.notify_tree",
            {"message": "Tea", "data": {"notify_tree": "None"}},
            None,
        ),
    ],
)
async def test_only_an_alarm_is_sent_by_a_call_that_fails(home, action, fields, words):
    hot = {"type": "heat", "condition": "{{ payload.now.degrees > 60 }}"}
    await home.start({"rules": {"hot": {"match": hot, "priority": "critical"}}})
    with pytest.raises(ServiceValidationError):
        await home.call(action, **fields)
    await home.advance(1)

    assert rang(home, "bob") == ([words] if words else [])


async def test_a_blank_beside_a_name_does_not_make_an_alarm_public(home):
    await home.start()
    await home.send("One", priority="critical", to=["bob", None])
    data = SIREN | {"notify_tree": {"to": ""}}
    await home.call("notify.notify_tree", message="Two", target="bob", data=data)

    assert (rang(home, "bob"), rang(home, "alice")) == (["One", "Two"], [])


@pytest.mark.parametrize("data", [{"ttl": "0"}, {"ttl": -1}, {"note": "x" * 5000}])
async def test_an_option_that_the_relay_refuses_does_not_stop_an_alarm(home, data):
    await home.start()
    await home.send("Fire", priority="critical", data=data)

    assert rang(home, "alice") == rang(home, "bob") == ["Fire"]
    assert max(len(request.body) for request in home.relay.requests) < 4096


async def test_a_blank_message_that_a_rule_makes_critical_rings(home):
    await home.start(
        {"rules": {"all": {"match": {"at": "area:kitchen"}, "priority": "critical"}}}
    )
    with pytest.raises(ServiceValidationError, match="raised all the same"):
        await home.send("", source="area:kitchen")
    await home.advance(1)

    assert rang(home, "bob") == ["An alarm was raised, with no text"]


@pytest.mark.parametrize("action", ["notify_tree.send", "notify.notify_tree"])
@pytest.mark.parametrize("priority", ["normal", "critical"])
async def test_a_to_whose_template_finds_nobody_is_public_only_for_an_alarm(
    home, action, priority
):
    fields = {"to": "{{ state_attr('sensor.gone', 'who') }}", "priority": priority}
    data = fields if action == "notify_tree.send" else {"data": {"notify_tree": fields}}
    automation = {
        "triggers": {"trigger": "event", "event_type": "go"},
        "actions": {"action": action, "data": data | {"message": "Pills"}},
    }
    await home.start()
    assert await async_setup_component(
        home.hass, "automation", {"automation": automation}
    )
    home.hass.bus.async_fire("go")
    await home.advance(1)

    assert rang(home, "bob") == (["Pills"] if priority == "critical" else [])


@pytest.mark.parametrize("on_duty", ["", "unavailable", "nobody", "bob"])
async def test_an_alarm_for_a_rota_that_names_nobody_goes_to_everybody(
    home, fleet, on_duty
):
    fleet.add(1, "smoke")
    home.hass.states.async_set("input_select.on_duty", on_duty)
    await home.start(
        {
            "audiences": {"on_duty": "{{ states('input_select.on_duty') }}"},
            "alerts": {"smoke": {"preset": "smoke", "to": "on_duty", "escalate": []}},
        }
    )
    await fleet.set("on")
    await home.send("Pills", to="on_duty")

    assert len(rang(home, "bob")) == 1 + (on_duty == "bob")
    assert len(rang(home, "carol")) == (on_duty != "bob")


async def test_an_alarm_with_a_fixed_id_rings_again_long_after_its_answer(home):
    await home.start()
    leak = {"id": "leak", "priority": "critical", "to": "bob"}
    await home.send("Water", **leak)
    await home.advance(minutes=5)
    await home.call("acknowledge", id="leak")
    for rings in (1, 2):
        await home.advance(minutes=16)
        await home.send("Water", **leak)
        assert rang(home, "bob") == ["Water"] * rings


@pytest.mark.parametrize("all_clear", ["Up again", None])
async def test_an_alarm_that_ends_in_an_outage_is_told_late(home, all_clear):
    await home.start()
    home.relay.fail(503)
    await home.send("Down", thread="site", priority="critical", to="bob")
    await home.advance(minutes=2, step=30)
    await home.call("resolve", thread="site", message=all_clear)
    home.relay.recover()
    await home.advance(minutes=1, step=10)

    late = ["Down\nIt lasted from 03:00 to 03:02, and is over."]
    assert rang(home, "bob") == late


async def test_blank_targets_reach_everybody_only_with_an_alarm(home):
    await home.start(
        {"rules": {"fire": {"match": {"type": "fire"}, "priority": "critical"}}}
    )
    for type_ in ("pills", "fire"):
        data = {"tag": type_, "notify_tree": {"type": type_}}
        await home.call("notify.notify_tree", message=type_, target=[""], data=data)
    assert (rang(home, "alice"), rang(home, "bob")) == (["pills", "fire"], ["fire"])

    clear = {"message": "clear_notification", "data": {"tag": "fire"}}
    await home.call("notify.notify_tree", target=[""], **clear)
    [fire] = await home.history(type="fire")
    assert fire["state"] == "open"
