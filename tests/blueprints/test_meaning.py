"""Each call does on Android, iOS, mail and SMS what its author meant for a phone."""

from homeassistant.exceptions import ServiceValidationError
import pytest

CLIP = "https://home.example.com/api/frigate/notifications/17/clip.mp4"
SNAPSHOT = "https://home.example.com/api/frigate/notifications/17/snapshot.jpg"
STEP = {"any": {"to": "alice", "escalate": {"after": "2m", "to": "bob"}}}


def frigate(*, critical=False, silent=False):
    """Return data with every key filled from a template, as Frigate's blueprint has."""
    return {
        "tag": "17",
        "group": "drive",
        "color": "",
        "subtitle": "",
        "image": SNAPSHOT,
        "video": "",
        "clickAction": CLIP,
        "url": CLIP,
        "ttl": 0,
        "priority": "high",
        "alert_once": silent,
        "channel": "alarm_stream" if critical else "",
        "entity_id": "",
        "push": {
            "sound": {
                "name": "none" if silent else "default",
                "volume": 0 if silent else 1.0,
                "critical": int(critical),
            }
        },
        "actions": [
            {"action": "URI", "title": "Clip", "uri": CLIP},
            {"action": "URI", "title": "", "uri": ""},
            {"action": "", "title": "", "uri": ""},
        ],
    }


def buttons(push):
    return [each["title"] for each in push["data"].get("actions", ()) if each["title"]]


@pytest.mark.parametrize(
    "data",
    [
        {"push": {"sound": {"critical": 1}}},
        {"push": {"sound": {"name": "default", "critical": "1", "volume": "1.0"}}},
        {"sound": {"name": "default", "critical": True}},
        {"push": {"interruption-level": "critical"}},
        {"channel": "alarm_stream", "ttl": 0, "priority": "high"},
        {"media_stream": "alarm_stream_max"},
        {"channel": "alarm_stream", "notify_tree": {"priority": ""}},
    ],
)
async def test_what_rings_through_silence_is_critical_on_both_platforms(
    home, bob, notify, data
):
    await bob.start(asleep=True)

    await notify("Water", **data)

    [android], [ios], [record] = (
        home.pushes("bob"),
        home.pushes("alice"),
        await home.history(),
    )
    assert android["data"]["channel"] == "alarm_stream"
    assert ios["data"]["push"]["sound"]["critical"] == 1
    assert (record["priority"], record["ack"], buttons(android)) == (
        "critical",
        False,
        [],
    )
    assert (len(bob.mails), bob.texts) == (1, ["Water"])


@pytest.mark.parametrize(
    "data",
    [
        {"priority": "high", "ttl": 0},
        {"push": {"sound": {"critical": "0"}, "interruption-level": "time-sensitive"}},
        {"push": {"sound": {"critical": 1, "volume": 0}}},
        {"push": {"sound": {"critical": ""}}, "channel": ""},
        {"push": ["critical"], "sound": 1, "channel": {}},
        {"channel": "alarm_stream", "notify_tree": {"priority": "normal"}},
        frigate(),
    ],
)
async def test_what_does_not_ring_through_silence_waits_for_the_morning(
    home, bob, notify, data
):
    await bob.start(asleep=True)

    await notify("Parcel", **data)

    assert (home.told(), bob.mails, bob.texts) == (["alice", "carol"], [], [])


@pytest.mark.parametrize(
    ("written", "rules"),
    [
        ({"ack": True}, {}),
        ({"priority": "critical"}, {}),
        ({"repeat": "5m"}, {}),
        ({}, STEP),
    ],
)
async def test_ringing_data_wants_an_acknowledgement_if_asked(
    home, notify, written, rules
):
    await home.start({"rules": rules})

    await notify("Water", channel="alarm_stream", notify_tree=written)

    assert buttons(home.pushes("alice")[0]) == ["Acknowledge"]


async def test_blank_values_leave_ours_in_place(home, notify):
    await home.start()
    blanks = {"tag": "", "channel": " ", "clickAction": "", "url": None, "image": ""}
    own = {"priority": "high", "url": "/leaks", "ack": "", "source": "", "via": []}

    await notify(
        "Water", title="", push={"interruption-level": ""}, notify_tree=own, **blanks
    )

    android, ios = (home.pushes(who)[0]["data"] for who in ("bob", "alice"))
    [record] = await home.history()
    assert (android["tag"], android["channel"]) == (record["uid"], "High priority")
    assert android["clickAction"] == ios["url"] == "/leaks"
    assert ios["push"] == {"interruption-level": "time-sensitive"}


async def test_blank_target_never_widens_who_hears_or_silences_an_alarm(home, notify):
    await home.start()

    await notify("Pills", target="")
    assert home.told() == ["alice"]
    await notify("Fire", target="", channel="alarm_stream")
    assert home.told() == ["alice", "bob", "carol"]
    with pytest.raises(ServiceValidationError, match="to: names nobody"):
        await notify("Pills", notify_tree={"to": ""})


@pytest.mark.parametrize("critical", [False, True])
async def test_frigate_tells_once_and_then_updates_the_phones(
    home, bob, notify, critical
):
    await bob.start()

    await notify("Person in the drive", **frigate(critical=critical))
    for who in ("Alice", "Alice and a dog"):
        await notify(f"{who} in the drive", **frigate(critical=critical, silent=True))

    [mail], [text] = bob.mails, bob.texts
    assert SNAPSHOT in mail["html"]
    assert CLIP in mail["text"] and CLIP in text
    # A critical's picture follows in a silent push of its own.
    silent = [push["data"].get("alert_once") for push in home.pushes("bob")][1:]
    assert silent == [True] * (3 if critical else 2)
    first, *updates = (push["data"]["push"]["sound"] for push in home.pushes("alice"))
    assert (first["critical"], updates) == (critical, ["none", "none"])


async def test_unused_buttons_leave_room_for_ours(home, notify):
    await home.start()

    await notify("Person", **frigate(), notify_tree={"ack": True})

    assert buttons(home.pushes("bob")[0])[:2] == ["Clip", "Acknowledge"]


async def test_llm_visions_passive_summary_is_silent_on_android_too(home, bob, notify):
    await bob.start()

    active, passive = ({"interruption-level": each} for each in ("active", "passive"))
    await notify("Activity seen", tag="porch", alert_once=True, push=active, url="")
    await notify(
        "A courier left a box", tag="porch", push=passive, image="/media/a.jpg"
    )

    assert home.pushes("bob")[1]["data"]["alert_once"] is True
    assert bob.texts == ["Activity seen"]


async def test_appliances_progress_is_mailed_once_and_its_end_again(home, bob, notify):
    await bob.start()

    for tenth in range(10):
        await notify(f"{tenth}0%", tag="washer", alert_once=True, live_update=True)
        await (home.restart() if tenth == 5 else home.advance(minutes=10))
    await notify("Finished", tag="washer")

    assert len(home.pushes("bob")) == 11
    assert [mail["subject"] for mail in bob.mails] == bob.texts == ["00%", "Finished"]


async def test_quiet_tag_is_news_after_a_pause_a_clear_or_for_another_person(
    home, bob, notify
):
    await bob.start()
    quiet = {"tag": "battery", "alert_once": True}

    await notify("For Alice", target="alice", **quiet)
    await notify("Monday", target="bob", **quiet)
    await home.advance(days=1)
    await notify("Tuesday", target="bob", **quiet)
    await notify("clear_notification", target="bob", tag="battery")
    await notify("Again", target="bob", **quiet)
    await notify("Empty", target="bob", **quiet, notify_tree={"priority": "high"})

    assert bob.texts == ["Monday", "Tuesday", "Again", "Empty"]


async def test_silent_update_never_takes_the_place_of_an_alarm_yet_to_ring(
    home, notify, relay
):
    await home.start()
    relay.fail(503)
    await notify("Person", **frigate(critical=True))
    await notify("Two people", **frigate(critical=True, silent=True))

    relay.recover()
    await home.advance(10, step=2)

    assert home.pushes("alice")[-1]["data"]["push"]["sound"]["critical"] == 1


async def test_an_alarm_is_a_silent_update_only_within_2_minutes_of_a_ring(
    home, bob, notify
):
    await bob.start()
    for room in ("Kitchen", "Hall", "Stairs", "Bedroom"):
        await notify(room, tag="smoke", channel="alarm_stream", sound="none")
        await home.advance(90)

    assert bob.texts == ["Kitchen", "Stairs"]


@pytest.mark.parametrize(
    "fire", [{"alert_once": True}, {"sound": "none", "notify_tree": {"type": "smoke"}}]
)
async def test_another_alarm_under_the_same_tag_rings(home, bob, notify, fire):
    await bob.start()

    await notify("Leak", tag="alarm", channel="alarm_stream")
    await notify("Fire", tag="alarm", channel="alarm_stream", **fire)

    assert bob.texts == ["Leak", "Fire"]


@pytest.mark.parametrize("user", [None, "alice"])
@pytest.mark.parametrize("target", [None, "bob"])
@pytest.mark.parametrize("by_action", [False, True])
async def test_an_alarm_that_an_automation_ends_in_an_outage_is_told_late(
    home, notify, user, target, by_action
):
    await home.start()
    home.relay.fail(503)
    await notify("Fire", tag="smoke", channel="alarm_stream", target=target)
    await home.advance(60, step=10)

    if by_action:
        await home.call("resolve", thread="smoke", user=user)
    else:
        for _ in range(2):
            await notify("clear_notification", tag="smoke", target=target, user=user)
    home.relay.recover()
    await home.advance(minutes=6, step=30)

    if user:
        assert set(home.messages("bob")) <= {"clear_notification"}
    else:
        [late] = home.messages("bob")
        assert late.startswith("Fire\n") and "3:01" in late


async def test_a_cleared_member_of_a_group_is_told_late(home, notify):
    await home.start({"rules": {"all": {"group": True}}})
    home.relay.fail(503)
    for word in ("Water", "Fire", "Gas"):
        await notify(word, tag=word, channel="alarm_stream")
    for word in ("Water", "Fire"):
        await notify("clear_notification", tag=word)

    home.relay.recover()
    await home.advance(minutes=2, step=30)

    [late] = home.messages("bob")
    assert all(word in late for word in ("Water", "Fire", "Gas"))
    assert late.count("is over") == 2


async def test_an_alarm_that_is_cleared_phone_by_phone_is_told_late_to_all(
    home, notify
):
    await home.start()
    home.relay.fail(503)
    await notify("Fire", tag="smoke", channel="alarm_stream", target=["bob", "carol"])
    for person in ("carol", "bob"):
        await notify("clear_notification", tag="smoke", target=person)

    home.relay.recover()
    await home.advance(minutes=2, step=30)

    for person in ("carol", "bob"):
        [late] = home.messages(person)
        assert late.startswith("Fire\nIt lasted")


async def test_clearing_a_later_message_of_its_tag_spares_a_late_alarm(home, notify):
    await home.start()
    home.relay.fail(503)
    await notify("Fire", tag="hall", channel="alarm_stream")
    for message in ("clear_notification", "Hello", "clear_notification"):
        await notify(message, tag="hall")

    home.relay.recover()
    await home.advance(minutes=2, step=30)

    [late] = home.messages("bob")
    assert late.startswith("Fire\nIt lasted")


async def test_a_resolved_alarm_that_reached_someone_is_not_told_late(home, notify):
    await home.start()
    home.relay.fail(503, to="bob")
    await notify("Fire", tag="smoke", channel="alarm_stream")

    await home.call("resolve", thread="smoke")
    home.relay.recover()
    await home.advance(minutes=6, step=30)

    assert home.messages("alice")[0] == "Fire"
    assert home.messages("bob") == []


async def test_what_a_rule_makes_an_alarm_is_no_update_of_a_lesser_message(
    home, bob, notify
):
    match = {"condition": "{{ 'Fire' in notification.message }}"}
    await bob.start(rules={"fire": {"match": match, "priority": "critical"}})

    for message in ("Warm", "Fire"):
        await notify(message, tag="oven", alert_once=True)

    assert [text.splitlines()[0] for text in bob.texts] == ["Warm", "Fire"]


async def test_silent_update_never_keeps_a_step_from_sms(home, bob, notify):
    await bob.start(rules=STEP)
    for message in ("Open", "Still open"):
        await notify(message, tag="gate", alert_once=True)

    await home.advance(minutes=2)

    assert [text.splitlines()[0] for text in bob.texts] == ["Still open"]


async def test_spoken_copy_is_held_and_goes_only_where_it_is_spoken(home, bob, notify):
    await bob.start(asleep=True)

    await notify("Person", tag="17")
    await notify("TTS", tag="17", tts_text="Person", channel="")

    assert home.messages("carol") == ["Person", "TTS"]
    assert (home.messages("alice"), home.messages("bob"), bob.texts) == (
        ["Person"],
        [],
        [],
    )
    assert len(await home.inbox("carol")) == 1
    await home.advance(hours=4)
    assert (home.messages("bob")[1:], len(bob.texts)) == (["TTS"], 1)


async def test_spoken_copy_follows_its_messages_priority_and_rule(home, bob, notify):
    await bob.start(
        asleep=True, rules={"pills": {"match": {"type": "pills"}, "to": "bob"}}
    )

    await notify("Pills", notify_tree={"type": "pills", "priority": "critical"})
    await notify("TTS", tts_text="Pills")

    assert (home.messages(), home.told()) == (["Pills", "TTS"], ["bob", "bob"])


async def test_speech_on_the_alarm_stream_wakes_the_sleeper(home, bob, notify):
    await bob.start(asleep=True)

    await notify("TTS", tts_text="Fire", media_stream="alarm_stream_max")

    assert (home.told(), bob.texts) == (["bob", "carol"], [])


@pytest.mark.parametrize(
    ("written", "android", "others"),
    [
        ("Door <b>open</b>", "Door <b>open</b>", "Door open"),
        ("<5 degrees", "&lt;5 degrees", "<5 degrees"),
        ("<b>Cold</b>: <5 &amp; wet", "<b>Cold</b>: &lt;5 & wet", "Cold: <5 & wet"),
        ("Hall 9%<br>Shed 4%", "Hall 9%<br>Shed 4%", "Hall 9%\nShed 4%"),
        ('<font color="red">Wet</font>', '<font color="red">Wet</font>', "Wet"),
        (
            "<a href='http://nas/x'>Log</a>",
            "<a href='http://nas/x'>Log</a>",
            "Log (http://nas/x)",
        ),
        (
            "Press <a>, <ada@example.com>",
            "Press &lt;a>, &lt;ada@example.com>",
            "Press <a>, <ada@example.com>",
        ),
        (
            "<i><script>x</script></i>",
            "<i>&lt;script>x&lt;/script></i>",
            "<script>x</script>",
        ),
        ("/a?b=1&copy=2", "/a?b=1&amp;copy=2", "/a?b=1&copy=2"),
    ],
)
async def test_markup_reaches_android_and_its_words_the_rest(
    home, bob, notify, written, android, others
):
    await bob.start()

    await notify(written, title="<u>Home</u>")

    [push], [mail], [entry] = home.pushes("bob"), bob.mails, await home.inbox("bob")
    assert (push["title"], push["message"]) == ("<u>Home</u>", android)
    assert "notify_tree" not in push["data"]
    assert home.messages("alice") == [mail["text"]] == [entry["message"]] == [others]
    assert (mail["subject"], bob.texts) == ("Home", [f"Home\n{others}"])


async def test_markup_cannot_spell_a_command_or_overfill_a_push(home, notify, relay):
    await home.start()

    await notify("&#84;TS")
    await notify("<b>Water</b> " * 1000)

    assert "TTS" not in home.messages()
    assert home.messages("bob")[1].startswith("Water Water")
    assert max(len(request.body) for request in relay.requests) < 4096


async def test_alarmos_buttons_and_uptime_kumas_keys_pass_untouched(home, bob, notify):
    await bob.start()
    actions = [{"action": "ALARMO_FORCE_ARM", "title": "Arm anyway"}]

    await notify("The back door is open", actions=actions)
    await notify(
        "[NAS] Down: <timeout>", title="Uptime Kuma", name="NAS", status=0, user="carol"
    )

    alarmo, kuma = home.pushes("alice")
    assert (alarmo["data"]["actions"], kuma["data"]["status"]) == (actions, 0)
    assert bob.texts == ["The back door is open", "Uptime Kuma\n[NAS] Down: <timeout>"]


async def test_send_repeats_until_it_is_acknowledged(home):
    await home.start()
    await home.send("Pills", to="bob", repeat=["1m", "5m"])
    await home.advance(minutes=6, step=60)
    assert len(home.pushes()) == 3

    await home.press("bob", home.pushes()[0], "Acknowledge")
    home.told()
    await home.advance(minutes=20)

    assert home.told() == []
    with pytest.raises(ServiceValidationError, match="repeat: a bare number"):
        await home.call("ask", message="Pills?", repeat=5)


async def test_time_sensitive_means_high_unless_a_priority_is_written(home, notify):
    await home.start()
    push = {"interruption-level": "time-sensitive"}

    await notify("Doorbell", push=push)
    await notify("Parcel", push=push, notify_tree={"priority": "low"})

    assert [each["priority"] for each in await home.history()] == ["low", "high"]
