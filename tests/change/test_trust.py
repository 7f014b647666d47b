"""Whoever may not answer an alarm cannot end it, and the history says who did what."""

import asyncio
import shutil

from homeassistant.exceptions import Unauthorized
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component
import pytest

from custom_components.notify_tree.const import DOMAIN
from custom_components.notify_tree.engine.followup.after_answer import AfterAnswer
from custom_components.notify_tree.storage.database_lifecycle import database_path

from .conftest import NIGHT

LEAK_RULE = {
    "match": {"type": "leak"},
    "to": "alice",
    "escalate": {"after": "2m", "to": "carol"},
}
LEAK = {"type": "leak", "priority": "high", "id": "leak", "thread": "leak"}
BOBS = {"user": "bob", "to": "alice", "priority": "critical", "ack": False}


@pytest.mark.parametrize(
    "fields", [{"thread": "leak"}, {"id": "leak"}, {"data": {"tag": "leak"}}]
)
async def test_a_resident_cannot_replace_an_alarm_that_is_not_his(home, fields):
    await home.start({"rules": {"leak": LEAK_RULE}})
    await home.send("Leak", **LEAK)
    await home.send("All fine", **BOBS, **fields)
    alarm, his = home.pushes("alice")
    assert alarm["data"]["tag"] != his["data"]["tag"]
    await home.advance(120)
    assert home.messages("carol") == ["Leak"]
    assert [each["state"] for each in await home.inbox("alice")] == ["open", "open"]


async def test_a_resident_cannot_take_an_alarms_id_first(home):
    await home.start({"rules": {"leak": LEAK_RULE}})
    await home.send("All fine", **BOBS, id="leak")
    await home.send("Leak", **LEAK)
    await home.advance(120)
    assert home.messages("alice") == ["All fine", "Leak"]
    assert home.messages("carol") == ["Leak"]


async def test_a_resident_cannot_join_an_alarm_by_repeating_it(home):
    await home.start({"rules": {"leak": LEAK_RULE}})
    await home.send("Leak", **LEAK)
    await home.send("Leak", **LEAK, user="bob", to="bob")
    await home.call("acknowledge", id="leak", user="bob")
    await home.advance(120)
    assert home.messages("carol") == ["Leak"]


async def test_a_resident_still_replaces_and_repeats_his_own(home):
    await home.start()
    for message in ("Leaving", "Home", "Home"):
        await home.send(
            message, user="bob", to="alice", thread="trip", id=message, ack=True
        )
    assert [each["message"] for each in await home.inbox("alice")] == ["Home"]
    assert home.messages("alice") == ["Leaving", "Home"]


@pytest.mark.parametrize(
    ("switch", "is_guarded"),
    [
        ("alert_switch:leak", True),
        ("alert_switch:smoke", True),
        ("alert_switch:door", False),
        ("rule_switch:leak", True),
        ("rule_switch:chores", False),
    ],
)
async def test_only_an_admin_turns_off_what_is_critical_or_escalates(
    hass, home, switch, is_guarded
):
    watch = {"entity_id": "binary_sensor.any"}
    await home.start(
        {
            "alerts": {
                "leak": watch,
                "door": watch,
                "smoke": watch | {"priority": "critical"},
            },
            "rules": {"leak": LEAK_RULE, "chores": {"match": {"type": "chore"}}},
        }
    )
    entity_id = er.async_get(hass).async_get_entity_id("switch", DOMAIN, switch)
    if is_guarded:
        with pytest.raises(Unauthorized):
            await home.call("switch.turn_off", entity_id=entity_id, user="bob")
        assert hass.states.get(entity_id).state == "on"
    await home.call(
        "switch.turn_off", entity_id=entity_id, user="alice" if is_guarded else "bob"
    )
    assert hass.states.get(entity_id).state == "off"


async def test_the_history_says_who_raised_and_who_resolved(hass, home):
    send = {"action": "notify_tree.send", "data": {"message": "Hello"}}
    trigger = {"trigger": "event", "event_type": "ring"}
    automation = {"alias": "Doorbell", "triggers": trigger, "actions": send}
    hass.states.async_set("binary_sensor.door", "off")
    await home.start({"alerts": {"door": {"entity_id": "binary_sensor.door"}}})
    assert await async_setup_component(hass, "automation", {"automation": automation})
    assert await async_setup_component(
        hass, "script", {"script": {"bins": {"sequence": send}}}
    )

    hass.bus.async_fire("ring")
    await home.settle()
    await home.call("script.bins")
    await home.call("resolve", id=await home.send("Hi", user="bob"), user="alice")
    for state in ("on", "off"):
        hass.states.async_set("binary_sensor.door", state)
        await home.advance(60)
    await home.restart()

    def named(actor):
        return actor and (actor["kind"], actor["id"], actor["name"])

    records = (await home.history())[::-1]
    assert [(named(e["raised_by"]), named(e["resolved_by"])) for e in records] == [
        (("automation", "automation.doorbell", "Doorbell"), None),
        (("script", "script.bins", "bins"), None),
        (("person", "bob", "Bob"), ("person", "alice", "Alice")),
        (("alert", "door", "door"), ("alert", "door", "door")),
    ]


async def test_the_trail_keeps_each_hold_and_counts_the_failures(home):
    people = {"bob": {"quiet_hours": NIGHT}, "carol": {"at": "area:garage"}}
    await home.start({"people": people})
    await home.send("Parcel", to="bob")
    home.relay.fail(503)
    await home.advance(hours=8)
    await home.advance(hours=3, step=300)
    home.relay.recover()
    await home.advance(300)
    await home.reload({})
    await home.restart()

    [record] = await home.history()
    [delivery] = record["deliveries"]
    assert [
        (e["state"], e["reason_code"], e["at"][11:16], e["count"])
        for e in delivery["trail"]
    ] == [
        ("held", "quiet_hours", "23:00", 1),
        ("waiting", "retrying", "07:00", 37),
        ("sent", "released", "10:05", 1),
    ]
    assert [(each["person"], each["reason"]) for each in record["left_out"]] == [
        ("carol", "Carol is not placed at or above the source"),
        ("alice", "Alice is not in the audience"),
    ]
    assert (await home.inbox("bob"))[0]["left_out"] == []


async def test_a_question_lapses_and_a_late_answer_still_counts(hass, home):
    await home.start()
    question = {"message": "Guests?", "to": "bob", "id": "q", "expires_after": "60s"}
    asking = asyncio.create_task(
        home.call("ask", settle=False, timeout="1h", **question)
    )
    await home.relay.async_wait()
    await home.advance(61)
    [entry] = await home.inbox("bob")
    assert (entry["state"], entry["needs_me"]) == ("expired", False)
    assert not asking.done()

    await home.call("acknowledge", id="q", user="bob")
    assert (await asking)["acknowledged"]
    assert len(home.happened("acknowledged")) == 1
    assert (await home.inbox("bob"))[0]["state"] == "acknowledged"


async def test_a_fault_in_one_stage_stops_no_step(home, monkeypatch, caplog):
    review, faulty = AfterAnswer.review, {"Cursed"}

    def cursed(self, case, now):
        if case.notification.message in faulty:
            raise KeyError("a secret")
        review(self, case, now)

    monkeypatch.setattr(AfterAnswer, "review", cursed)
    await home.start({"rules": {"leak": LEAK_RULE}})
    for message in ("Cursed", "Leak"):
        await home.send(message, type="leak")
    await home.advance(120)
    faulty.clear()
    assert sorted(home.messages("carol")) == ["Cursed", "Leak"]
    assert "KeyError" in caplog.text and "KeyError: " not in caplog.text
    home.dismiss("engine_fault")
    await home.advance(60)
    assert len(home.messages("carol")) == 2


async def test_an_alarm_from_a_restored_backup_says_when_it_happened(
    hass, home, tmp_path
):
    await home.start({"rules": {"leak": LEAK_RULE}})
    await home.send("Leak", **LEAK)
    await home.stop()
    shutil.copy(database_path(hass), tmp_path / "backup.db")
    await home.restart()
    await home.call("resolve", id="leak")
    await home.stop()

    shutil.copy(tmp_path / "backup.db", database_path(hass))
    await home.restart(down_for=3 * 86400)
    await home.advance(60)
    assert home.messages("carol") == ["Leak\n(Happened at 2027-01-04 23:00)"]
