"""A broken reference removes only itself, and never widens who hears."""

from pathlib import Path

from homeassistant.exceptions import HomeAssistantError
import pytest

from .conftest import delete_person, mailed

DANA = {"neighbour": {"email": "dana@example.com"}}


def medicine(resend, *, contacts=DANA, channel="mail", **rule):
    rule = {"match": {"type": "medicine"}, "to": ["bob", "neighbour"]} | rule
    return {
        "channels": {channel: resend.channel()},
        "contacts": contacts,
        "rules": {"medicine": rule},
    }


@pytest.mark.parametrize("restart", [False, True])
@pytest.mark.parametrize("contacts", [{}, {"dana": DANA["neighbour"]}])
async def test_a_rule_runs_without_a_contact_who_is_deleted_or_renamed(
    home, resend, contacts, restart
):
    await home.start(medicine(resend))
    await home.reload(medicine(resend, contacts=contacts))
    if restart:
        await home.restart()
    await home.send("Pills", type="medicine")
    assert (home.told(), mailed(resend)) == (["bob"], [])
    assert list(home.repairs()) == ["dangling_person:rules.medicine"]


@pytest.mark.parametrize("via", [["push", "mail"], ["mail"]])
async def test_a_rule_runs_without_a_deleted_channel(home, resend, slack, via):
    config = medicine(resend, to="scope", via=via)
    config["channels"]["chat"] = slack.channel()
    await home.start(config)
    del config["channels"]["mail"]
    await home.reload(config)
    await home.send("Pills", type="medicine")
    assert (home.told(), slack.accepted()) == (["alice", "bob", "carol"], [])
    assert list(home.repairs()) == ["dangling_channel:rules.medicine:mail"]


@pytest.mark.parametrize(
    "mistake", [{"to": ["bob", "neighbor"]}, {"too": "bob"}, {"via": "mial"}]
)
async def test_an_invalid_rule_keeps_its_matches_for_the_admins(home, resend, mistake):
    await home.start(medicine(resend, **mistake))
    home.told()
    await home.send("Pills", type="medicine")
    assert home.told() == ["alice"]
    await home.send("Overdose", type="medicine", priority="critical")
    assert home.told() == ["alice", "bob", "carol"]
    await home.send("Bins")
    assert home.told() == ["alice", "bob", "carol"]
    assert len(home.repairs()) == 1


async def test_an_invalid_rule_still_makes_its_matches_critical(home, resend):
    await home.start(medicine(resend, priority="critical", to="bobb"))
    home.told()
    await home.send("Pills", type="medicine")
    assert home.pushes("bob")[0]["data"]["channel"] == "alarm_stream"


async def test_a_step_with_nobody_left_goes_to_the_admins(home):
    rule = {"to": "carol", "escalate": {"after": "2m", "to": "bob"}}
    await home.start({"rules": {"r": rule}})
    await home.send("Pump")
    await delete_person(home, "bob")
    home.told()
    await home.advance(120)
    assert home.told() == ["alice"]


@pytest.mark.parametrize(
    ("priority", "told"),
    [("normal", ["alice"]), ("critical", ["alice", "bob", "carol"])],
)
async def test_an_alert_keeps_watching_with_a_name_that_is_unknown(
    hass, home, priority, told
):
    hass.states.async_set("binary_sensor.leak", "off")
    alert = {"entity_id": "binary_sensor.leak", "to": "bobb", "via": "mial"}
    await home.start({"alerts": {"leak": alert | {"priority": priority}}})
    home.told()
    hass.states.async_set("binary_sensor.leak", "on")
    await home.settle()
    assert home.told() == told


async def test_a_channel_and_a_person_carry_on_without_a_deleted_channel(
    home, resend, twilio
):
    config = {
        "channels": {"mail": resend.channel(fallback="sms"), "sms": twilio.channel()},
        "people": {
            "carol": {"email": "carol@example.com", "via": ["mail", "sms"]},
            "bob": {"via": "sms"},
        },
    }
    await home.start(config)
    del config["channels"]["sms"]
    await home.reload(config)
    await home.restart()
    await home.send("Bins")
    assert mailed(resend) == [("carol@example.com", "Bins")]
    assert home.told() == ["alice", "bob"]
    assert sorted(home.repairs()) == [
        f"dangling_channel:{owner}:sms"
        for owner in ("channels.mail", "people.bob", "people.carol")
    ]


async def test_a_deleted_persons_own_channel_does_not_become_shared(hass, home):
    calls = []
    hass.services.async_register("notify", "tv", calls.append)
    config = {
        "channels": {"tv": {"type": "notify", "action": "notify.tv", "person": "bob"}}
    }
    await home.start(config)
    await delete_person(home, "bob")
    await home.reload(config)
    await home.send("Bins")
    assert calls == []
    assert list(home.repairs()) == ["dangling_person:channels.tv"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("notify_tree: {rules: {r: {to: karol}}}", "did you mean 'carol'"),
        (
            "notify-tree: {rules: {r: {to: bob}}}",
            "notify-tree; did you mean notify_tree",
        ),
        ("notify_tree: {password: 'hunter2", "cannot be read"),
    ],
)
async def test_a_refused_reload_has_a_repair_until_one_succeeds(
    hass, home, text, cause
):
    config = {"rules": {"r": {"to": "bob"}}}
    await home.start(config)
    path = Path(hass.config.path("configuration.yaml"))
    await hass.async_add_executor_job(path.write_text, text)
    with pytest.raises(HomeAssistantError):
        await home.call("reload")
    assert cause in home.repairs()["reload_refused"].translation_placeholders["cause"]
    await home.send("Wet")
    assert home.told() == ["bob"]
    await home.reload(config)
    assert home.repairs() == {}


async def test_a_repair_says_that_the_whole_section_has_gone(hass, home):
    await home.start({"rules": {"r": {"to": "bob"}}})
    path = Path(hass.config.path("configuration.yaml"))
    await hass.async_add_executor_job(path.write_text, "sun:")
    await home.call("reload")
    assert list(home.repairs()) == ["section_gone"]
