"""What a user who is no admin can and cannot get from the panel's commands."""

import json

from homeassistant.auth.const import GROUP_ID_ADMIN, GROUP_ID_USER

from custom_components.notify_tree.panel import COMMANDS

from .conftest import EMAIL, PHONE


async def test_every_other_command_is_for_admins(hass, bob):
    registered = {
        name.removeprefix("notify_tree/")
        for name in hass.data["websocket_api"]
        if name.startswith("notify_tree/")
    }
    for_admins = registered - {*COMMANDS, "subscribe"}
    assert for_admins == {
        "alerts",
        "all_types",
        *("adoption", "set_adoption"),
        *("safety", "dismiss_finding", "switch_on_alert"),
        *("tree", "explain", "history", "timeline", "resolve"),
        *("health", "retry", "silence", "unsilence"),
        *("alerts", "noisiest", "suggestions", "turn_on"),
        *("explain_alert", "group", "still_failed", "start_holiday", "end_holiday"),
    }
    for command in for_admins:
        assert (await bob.refusal(command)).code == "unauthorized", command


async def test_another_persons_notification_is_out_of_reach(home, alice, bob, raised):
    uid = await raised("A present for Bob", to="alice", type="gift", ack=True)

    for filters in ({}, {"needs_me": True}, {"unread": True}, {"search": "present"}):
        assert await bob.messages(**filters) == []
        assert await alice.messages(**filters) == ["A present for Bob"]
    assert (await bob.refusal("inbox", person="alice")).code == "invalid_input"
    assert (await bob.refusal("entry", uid=uid)).code == "no_such_notification"
    assert (await bob.refusal("answer", uid=uid)).code == "not_addressed"
    assert (await bob.refusal("snooze", uid=uid, minutes=5)).code == "not_addressed"
    assert await bob("own_types") == []
    await bob("mark_read", uids=[uid])
    await bob("mark_all_read")
    entry = await alice("entry", uid=uid)
    assert (entry["state"], entry["read"]) == ("open", False)

    # Nor does a late answer tell what became of it, or a request end her snooze.
    await alice("snooze", uid=uid, minutes=5)
    await bob("end_snooze", uid=uid)
    assert len((await alice("settings"))["snoozes"]) == 1
    await alice("answer", uid=uid)
    assert (await bob.refusal("answer", uid=uid)).code == "not_addressed"


async def test_no_reply_holds_an_address(alice, bob, raised):
    stranger = "stranger@example.com"
    uid = await raised(
        "Dinner",
        to=["bob", EMAIL, PHONE, stranger],
        priority="high",
        ack=True,
        payload={"email": EMAIL},
        data={"callback": PHONE},
    )
    assert stranger in json.dumps(await alice("timeline", uid=uid))

    entry = await bob("entry", uid=uid)
    assert {each["person"] for each in entry["deliveries"]} == {"bob"}
    replies = [
        entry,
        await bob("inbox"),
        await bob("overview"),
        await bob("card"),
        await bob("settings"),
        await bob("audience", notification={"to": ["carol", "neighbour"]}),
        await bob("answer", uid=uid),
    ]
    assert "@" not in json.dumps(replies)
    assert "+1555" not in json.dumps(replies)
    assert await bob.messages(search=EMAIL) == []


async def test_a_guess_at_an_address_or_a_group_is_not_confirmed(home, bob):
    for command in ("audience", "send"):
        for guess in (EMAIL, PHONE, "nobody@example.com", "pending", "admins"):
            draft = {"message": "Hello", "to": [guess]}
            refusal = await bob.refusal(command, notification=draft)
            assert refusal.code == "no_such_person"
    assert await home.history() == []


async def test_a_user_who_is_no_person_has_no_inbox(hass, home, connect, raised):
    uid = await raised("Door open", ack=True)
    for name, group in (("kiosk", GROUP_ID_USER), ("installer", GROUP_ID_ADMIN)):
        home.users[name] = await hass.auth.async_create_user(name, group_ids=[group])
    kiosk, installer = await connect("kiosk"), await connect("installer")

    overview = await kiosk("overview")
    assert (overview["person"], overview["unread"]) == (None, 0)
    for command, fields in {
        "inbox": {},
        "entry": {"uid": uid},
        "mark_read": {"uids": []},
        "mark_all_read": {},
        "own_types": {},
        "unmark": {"mark": 2},
        "snooze": {"uid": uid, "minutes": 5},
        "settings": {},
        "save_settings": {},
        "end_snooze": {"uid": uid},
    }.items():
        assert (await kiosk.refusal(command, **fields)).code == "person_needed"
    assert (await kiosk.refusal("answer", uid=uid)).code == "not_addressed"
    verdict = await installer("answer", uid=uid)
    assert verdict["acknowledged_by_name"] == "installer"


async def test_an_admin_who_is_demoted_loses_the_history_at_once(hass, home, connect):
    dave = await home.add_person("Dave", admin=True)
    panel = await connect("dave")
    assert await panel.messages("history") == []
    await hass.auth.async_update_user(dave, group_ids=[GROUP_ID_USER])
    assert (await panel.refusal("history")).code == "unauthorized"
    assert (await panel("overview"))["admin"] is False
