"""A screen promises only what happens, and gives the cause of what did."""

from homeassistant.components import frontend
from homeassistant.helpers import entity_registry as er, label_registry as lr
from homeassistant.util import dt as dt_util
import pytest

from .conftest import PHONE

STEPS = [{"after": "2m", "to": "bob"}, {"after": "5m", "to": "mrs_muller"}]


@pytest.fixture
def config(hass, twilio, resend):
    lr.async_get(hass).async_create("Lodger")
    return {
        "channels": {
            "sms": twilio.channel(min_priority="high"),
            "mail": resend.channel(),
        },
        "people": {"carol": {"at": "label:lodger"}},
        "contacts": {
            "mrs_muller": {"phone": PHONE},
            "dana": {"email": "dana@example.com"},
        },
        "alerts": {
            "leak": {
                "preset": "leak",
                "name": "Water",
                "to": "alice",
                "escalate": STEPS,
            },
            "door": {"device_class": "door", "domain": "binary_sensor", "state": "on"},
        },
        "rules": {
            "fire": {
                "match": {"condition": "{{ 'fire' in notification.message }}"},
                "to": "alice",
                "escalate": STEPS,
            },
            "bins": {"match": {"type": "bins"}, "to": "dana", "via": "push"},
            "digest": {"match": {"type": "chore"}, "digest": {"every": "1h"}},
        },
    }


def by_name(reach):
    return {each["name"]: each for each in reach["lines"]}


async def newest(panel):
    return (await panel("history"))["notifications"][0]["uid"]


async def timeline(panel, uid=None, **screen):
    return await panel("timeline", uid=uid or await newest(panel), **screen)


async def test_an_alert_is_previewed_with_a_real_sensor_or_not_at_all(
    hass, home, alice, sense
):
    for name in ("Back", "Side"):
        await sense(name, "off", "door")
    er.async_get(hass).async_update_entity("binary_sensor.side", labels={"lodger"})
    await home.settle()
    asked = {"alert": "door", "source": "area:kitchen"}

    back = await alice("explain_alert", **asked)
    side = await alice("explain_alert", **asked, sensor="binary_sensor.side")
    assert [each["name"] for each in back["sensors"]] == ["Back", "Side"]
    assert by_name(back["forecast"])["Carol"]["fate"] == "left_out"
    assert by_name(side["forecast"])["Carol"]["fate"] == "sent"
    sample = home.runtime.alerts.sample("door", "binary_sensor.side")
    await sense("Side", "on", "door")
    assert home.messages("carol") == [sample.message]

    garage = await alice("explain_alert", alert="door", source="area:garage")
    assert (garage["enabled"], garage["forecast"]) == (True, None)
    home.runtime.alerts.async_switch("door", on=False)
    await home.settle()
    off = await alice("explain_alert", **asked)
    assert (off["enabled"], off["forecast"]) == (False, None)


async def test_a_writer_sees_every_round_of_their_own_words(bob):
    draft = {"source": "home", "priority": "high", "message": "A fire"}

    hearers = await bob("audience", notification=draft)

    assert [(each["name"], each["hears"], each.get("after")) for each in hearers] == [
        ("Alice", "now", None),
        ("Bob", "unanswered", 120),
        ("Mrs Muller", "unanswered", 300),
    ]


async def test_a_send_says_whom_it_missed_and_refuses_a_deleted_place(bob):
    draft = {"message": "Hello", "priority": "normal"}

    alone = await bob("send", notification=draft | {"to": ["mrs_muller"]})
    both = await bob("send", notification=draft | {"to": ["mrs_muller", "alice"]})

    assert (alone["reached"], both["reached"]) == (False, True)
    assert [each["missed"] for each in await bob("sent")] == [["Mrs Muller"]] * 2
    await bob.refusal("send", notification=draft | {"source": "area:attic"})
    assert len(await bob("sent")) == 2


@pytest.mark.parametrize(
    ("priority", "by_automation", "told"),
    [
        ("normal", True, None),
        ("high", True, "admins_without_text"),
        ("high", False, "sender"),
        ("critical", False, "admins"),
    ],
)
async def test_who_hears_that_it_reaches_nobody(alice, priority, by_automation, told):
    draft = {"type": "bins", "priority": priority}
    found = await alice("explain", notification=draft, by_automation=by_automation)
    assert found["reported_to"] == told


async def test_a_timeline_foresees_its_steps_and_then_names_their_alert(
    freezer, home, alice, sense
):
    await sense("Sink", "on")
    await home.advance(30)

    reach = (await timeline(alice))["reach"]
    assert (by_name(reach)["Bob"]["fate"], by_name(reach)["Bob"]["after"]) == (
        "planned",
        120,
    )
    assert [each["names"] for each in reach["coming"]] == [["Bob"], ["Mrs Muller"]]
    [row] = (await alice("history", person="bob"))["notifications"]
    assert row["line"]["fate"] == "planned"
    assert home.told() == ["alice"]

    await home.advance(90)
    later = (await timeline(alice))["reach"]
    assert by_name(later)["Bob"]["fate"] == "sent"
    assert by_name(later)["Bob"]["at"][:19] == by_name(reach)["Bob"]["at"][:19]
    assert "alerts.leak" not in str(later)
    assert "One of 1" not in str(later)


async def test_resolving_one_member_leaves_the_steps_and_resolving_all_does_not(
    freezer, home, alice, sense
):
    for name in ("Sink", "Boiler", "Tank"):
        await sense(name, "on")
    uids = [each["uid"] for each in await home.history()]

    rest = (await timeline(alice, uids[0]))["rest_of_group"]
    assert (rest["count"], rest["steps"]) == (2, 2)
    await alice("resolve", uid=uids[0])
    await alice("resolve", uid=uids[1], whole_group=True)

    assert {each["state"] for each in await home.history()} == {"resolved"}
    await home.advance(minutes=3)
    assert "bob" not in home.told()


async def test_a_retry_does_not_claim_to_send_to_someone_with_no_phone(
    hass, home, alice, raised
):
    home.relay.fail(400, to="carol")
    uid = await raised("Hello", to="carol", via="push")
    await hass.config_entries.async_remove(home.phones["carol"].entry_id)
    await home.settle()

    assert (await alice("retry", uid=uid))["resent"] == 0
    assert [each["name"] for each in await alice("still_failed", uid=uid)] == ["Carol"]


async def test_a_rehearsal_by_mail_without_a_link_says_so(home, alice, resend):
    test = await alice("rehearse", person="dana", priority="critical", ack=True)
    await home.settle()

    [note] = (await alice("rehearsal", **test))["notes"]
    assert "has no link" in note
    assert "Please answer" not in resend.accepted()[0].json["text"]


@pytest.mark.parametrize("ending", ["late", "resolved", "expired"])
async def test_what_waited_behind_others_names_the_outage(
    freezer, home, connect, raised, ending
):
    began = f"{dt_util.now():%-I:%M %p}"
    home.relay.fail(503, to="bob")
    for number in range(8):
        await raised(f"Ahead {number}", to="bob", priority="high", via="push")
    lifetime = {"expires_after": "2m"} if ending == "expired" else {}
    uid = await raised("Behind", id="behind", to="bob", priority="low", **lifetime)
    await home.advance(60, step=10)
    waiting = by_name((await timeline(await connect("alice"), uid))["reach"])["Bob"]
    assert any("503" in each for each in waiting["reasons"])

    await home.advance(120, step=10)
    if ending == "resolved":
        await home.call("resolve", id="behind")
    home.relay.recover()
    await home.advance(60, step=10)
    await home.restart()

    alice = await connect("alice")
    line = by_name((await timeline(alice, uid, hours=12))["reach"])["Bob"]
    assert line["reasons"][-1].startswith("Could not be sent from")
    assert f"{began} to " in line["reasons"][-1]
    assert "503" in line["reasons"][-1]


async def test_a_silence_that_was_ended_early_says_by_whom(
    freezer, home, alice, raised
):
    await alice("silence", silence={"type": "general", "duration": "1h"})
    uid = await raised("Hello", to="bob")
    await home.advance(minutes=5)
    await home.call("unsilence", user="alice")
    later = await raised("Again", to="bob")
    await home.restart()

    reach = (await timeline(alice, uid))["reach"]
    assert [each["by"] for each in reach["silences_ended"]] == ["Alice"]
    assert "Alice ended the silence early" in by_name(reach)["Bob"]["reasons"][-1]
    assert (await timeline(alice, later))["reach"]["silences_ended"] == []


async def test_a_flapping_door_is_counted_and_is_noisier_than_rehearsals(
    freezer, home, alice, sense
):
    for _ in range(12):
        for state in ("on", "off"):
            await sense("Back", state, "door")
            await home.advance(2)
    doors = await home.history()
    came_back = (await timeline(alice))["came_back"]["count"]
    for _ in range(13):
        await alice("rehearse", priority="low", ack=False)
    for name in ("Sink", "Boiler"):
        await sense(name, "on")

    assert came_back + len(doors) == 12
    assert came_back > 5
    noise = (await alice("noisiest"))["sources"]
    assert [(each["name"], each["place"], each["count"]) for each in noise] == [
        ("Door", "Back", 12),
        ("Water", None, 2),
    ]


async def test_a_dry_sensor_was_wet_also_after_its_answer(alice, sense):
    await sense("Sink", "on")
    await sense("Sink", "off")
    [before] = await alice.messages()
    await alice("answer", uid=await newest(alice))

    assert before.startswith("Sink in Kitchen was wet")
    assert await alice.messages() == await alice.messages("history") == [before]


async def test_a_screen_is_answered_in_its_own_language(alice, sense):
    await sense("Sink", "on")

    assert await alice.messages(language="de-CH") == ["Sink (Kitchen) ist nass"]
    assert await alice.messages(language="tlh") == ["Sink in Kitchen is wet"]


async def test_a_search_finds_what_the_screen_shows(home, alice, bob, sense, raised):
    await raised("Nothing to do with it", to="alice")
    await bob("send", notification={"message": "Dinner", "to": ["alice"]})
    await sense("Sink", "on")

    async def found(search):
        rows = await alice.messages(search=search, language="de")
        assert rows == await alice.messages("history", search=search, language="de")
        return len(rows)

    assert [await found(each) for each in ("nass", "sink nass", "trocken")] == [1, 1, 0]
    assert await alice.messages(search="bob") == ["Dinner"]
    await sense("Boiler", "on")
    assert await alice.messages(search="2 problems") == await alice.messages(
        search="water"
    )
    assert await alice.messages(search="2 problems") != []
    assert await alice.messages(search="3 problems") == []
    assert await bob.messages(search="2 problems") == []


async def test_a_rule_named_digest_says_the_word_once(freezer, home, alice):
    for chore in ("Bins", "Bulb"):
        await home.send(chore, type="chore")
    await home.advance(hours=1)
    assert home.pushes("bob")[-1]["title"] == "2 notifications in your digest"


async def test_the_panel_outlasts_a_reload_and_leaves_nothing_at_an_unload(
    hass, home, alice
):
    updates = []
    hass.bus.async_listen(frontend.EVENT_PANELS_UPDATED, updates.append)
    assert len(await alice.core("lovelace/resources")) == 1

    await hass.config_entries.async_reload(home.entry.entry_id)
    await home.settle()
    assert (updates, len(await alice.core("lovelace/resources"))) == ([], 1)

    await home.stop()
    await hass.async_block_till_done()
    assert "notify-tree" not in await alice.core("get_panels")
    assert await alice.core("lovelace/resources") == []
