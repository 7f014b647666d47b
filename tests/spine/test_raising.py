"""The ways in, dedup, threads, and the delivery promise."""

from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
import pytest

from lab.push_predicates import LONGEST_TTL

EVERYBODY = ["alice", "bob", "carol"]


async def test_send_returns_once_the_notification_is_stored(home):
    await home.start()
    response = await home.call(
        "send", title="Leak", message="Wet", payload={"litres": 3}
    )
    assert response["stored"] is True
    await home.restart()
    [record] = await home.history(id=response["id"])
    assert record | {"title": "Leak", "message": "Wet", "type": "general"} == record
    assert (
        record | {"payload": {"litres": 3}, "state": "open", "source": "home"} == record
    )
    assert await home.deliveries() == [(name, "push", "sent") for name in EVERYBODY]
    assert [event["event"] for event in home.events] == ["raised", *["delivered"] * 3]


async def test_an_id_reaches_only_those_who_have_not_had_it(home, freezer):
    await home.start()
    await home.send("Wet", id="leak", to="bob")
    await home.restart()
    await home.send("Wet", id="leak")
    await home.send("Wet", id="leak")
    assert home.told() == EVERYBODY
    assert len(await home.history()) == 1


@pytest.mark.parametrize("change", ["later", "resolved", "higher"])
async def test_an_id_can_become_a_new_notification(home, freezer, change):
    await home.start()
    await home.send("Wet", id="leak", to="bob")
    if change == "later":
        await home.advance(hours=1)
    elif change == "resolved":
        await home.call("resolve", id="leak")
    await home.send(
        "Wet", id="leak", to="bob", priority="high" if change == "higher" else None
    )
    assert home.messages().count("Wet") == 2
    assert len(await home.history()) == 2


async def test_similar_text_is_never_taken_for_a_repeat(home):
    await home.start()
    for room in (1, 2, 2):
        await home.send(f"Leak in bathroom {room}", priority="critical", to="bob")
    assert len(home.pushes()) == 3


async def test_a_thread_keeps_one_entry_for_each_person(home):
    await home.start()
    await home.send("Washing", thread="washer")
    await home.restart()
    await home.send("Done", thread="washer", to="bob")
    assert [each["message"] for each in await home.inbox("bob")] == ["Done"]
    assert [each["message"] for each in await home.inbox("carol")] == ["Washing"]
    assert {push["data"]["tag"] for push in home.pushes()} == {"washer"}


async def test_unknown_names_are_skipped_and_the_rest_get_it(home):
    await home.start()
    id_ = await home.send("Hello", to=["Bob", "zed"], via=["PUSH", "fax"])
    assert await home.deliveries(id_) == [
        ("zed", None, "skipped"),
        (None, "fax", "skipped"),
        ("bob", "push", "sent"),
    ]


async def test_no_push_shows_as_sent_before_it_is(home, freezer):
    await home.start()
    home.relay.fail(503)
    await home.send("Wet")
    await home.advance(5, step=1)
    assert {state for *_, state in await home.deliveries()} == {"waiting"}
    assert "HTTP 503" in (await home.history())[0]["deliveries"][0]["reason"]
    home.relay.recover()
    await home.advance(10, step=1)
    assert home.told() == EVERYBODY
    assert {state for *_, state in await home.deliveries()} == {"sent"}


async def test_a_late_delivery_says_when_it_happened(home, freezer):
    freezer.move_to("2027-01-04T12:00:00Z")
    await home.start()
    await home.send("Wet", to="bob", occurred_at="2027-01-04 11:30")
    assert home.messages() == ["Wet\n(Happened at 11:30)"]


async def test_a_channel_that_raises_fails_alone(hass, home, caplog):
    async def broken(call):
        raise RuntimeError(call.data["message"])

    hass.services.async_register("notify", "broken", broken)
    await home.start(
        {"channels": {"bad": {"type": "notify", "action": "notify.broken"}}}
    )
    await home.send("Private words")
    assert home.told() == EVERYBODY
    status = await home.call("status")
    assert {name: each["problem"] for name, each in status["channels"].items()} == {
        "push": False,
        "bad": True,
    }
    assert [each["channel"] for each in status["stuck"]] == ["bad"]


async def test_an_alarm_that_nobody_can_receive_is_not_silent(home):
    await home.start({"contacts": {"gran": None}})
    await home.send("Wet", title="Leak", to="gran", priority="critical")
    assert [(p["push_token"], p["title"]) for p in home.pushes()] == [
        ("alice", "Reached nobody: Leak")
    ]
    assert [event["reason"] for event in home.happened("failed")] == [
        "It reached nobody"
    ]
    assert list(home.repairs()) == ["silent_alarm"]


async def test_the_classic_action_maps_its_fields(home):
    await home.start()
    data = {
        "tag": "door",
        "color": "red",
        "notify_tree": {"priority": "high", "type": "door"},
    }
    await home.call(
        "notify.notify_tree", message="Open", title="Door", target="bob", data=data
    )
    [push], [record] = home.pushes(), await home.history()
    assert (push["push_token"], push["data"]["color"], push["data"]["ttl"]) == (
        "bob",
        "red",
        LONGEST_TTL,
    )
    assert "notify_tree" not in push["data"]
    assert (record["thread"], record["type"]) == ("door", "door")


async def test_clear_notification_clears_phones_and_is_never_mailed(home, resend):
    await home.start(
        {
            "channels": {"mail": resend.channel()},
            "people": {"bob": {"email": "b@example.com"}},
        }
    )
    await home.send("Open", thread="door", via="push")
    await home.call(
        "notify.notify_tree",
        message="clear_notification",
        target="bob",
        data={"tag": "door"},
    )
    assert home.messages("bob") == ["Open", "clear_notification"]
    assert (await home.inbox("bob"), len(await home.inbox("carol"))) == ([], 1)
    await home.call(
        "notify.notify_tree", message="clear_notification", data={"tag": "door"}
    )
    assert home.messages("carol") == ["Open", "clear_notification"]
    assert resend.requests == []


async def test_only_an_admin_or_automation_clears_a_critical_one(home):
    await home.start()
    await home.send("Wet", thread="leak", priority="critical")
    clear = {"message": "clear_notification", "data": {"tag": "leak"}}
    with pytest.raises(HomeAssistantError, match="Only an admin"):
        await home.call("notify.notify_tree", user="bob", **clear)
    await home.call("notify.notify_tree", user="alice", **clear)
    assert (await home.history(type="general"))[-1]["state"] == "resolved"


@pytest.mark.parametrize(
    ("fields", "cause"),
    [
        ({}, "message: is needed"),
        ({"mesage": "x"}, "unknown key 'mesage'; did you mean 'message'"),
        ({"message": "x", "priority": "hihg"}, "priority: .*did you mean 'high'"),
        ({"message": "x", "to": []}, "to: names nobody"),
        ({"message": "x", "expires_after": 5}, "expires_after: a bare number"),
    ],
)
async def test_bad_fields_are_refused_by_name(home, fields, cause):
    await home.start()
    with pytest.raises(ServiceValidationError, match=cause):
        await home.call("send", **fields)
    assert await home.history() == []


async def test_actions_say_so_when_it_is_not_loaded(home):
    await home.start()
    await home.stop()
    with pytest.raises(ServiceValidationError, match="is not set up"):
        await home.send("Wet")


async def test_unloading_leaves_nothing_behind(hass, home, mosquitto):
    config = {
        "mqtt": {"host": mosquitto.host, "port": mosquitto.port},
        "cluster": {"site": "house", "key": "secret", "hear": "cabin"},
        "alerts": {"leak": {"device_class": "moisture"}},
    }
    await home.start(config)
    await home.stop()
    listeners = hass.bus.async_listeners()
    await hass.config_entries.async_setup(home.entry.entry_id)
    home.relay.fail(503)
    await home.send("Wet", priority="critical")
    await home.stop()
    # The harness itself fails a test that leaves a task, a timer or a thread.
    assert hass.bus.async_listeners() == listeners


async def test_reusing_an_id_never_shows_anothers_private_words(home):
    await home.start()
    for _ in range(2):
        await home.send("The code is 1234", id="morning", to="alice")
        await home.send("Bus at 8", id="morning", to="bob", user="bob")
    assert home.messages() == ["The code is 1234", "Bus at 8"]


async def test_nobody_clears_a_question_that_was_not_for_them(home):
    await home.start()
    await home.send("Pills?", thread="meds", to="carol", ack=True)
    clear = {"message": "clear_notification", "data": {"tag": "meds"}}
    with pytest.raises(HomeAssistantError, match="Only someone it was addressed to"):
        await home.call("notify.notify_tree", user="bob", **clear)
    await home.call("notify.notify_tree", user="carol", **clear)
    assert await home.inbox("carol") == []


@pytest.mark.parametrize("again", [{"payload": {"who": "bob"}}, {"via": "slack"}])
async def test_no_way_of_reusing_an_id_widens_a_private_one(home, slack, again):
    rule = {"to": "{{ payload.who }}", "via": "push"}
    await home.start({"channels": {"slack": slack.channel()}, "rules": {"r": rule}})
    await home.send("The code is 1234", id="code", payload={"who": "alice"})
    await home.send("Hello", id="code", **{"payload": {"who": "alice"}} | again)
    others = home.messages("bob") + [each.json["text"] for each in slack.requests]
    assert others == ["Hello"]
