"""The monitors' blueprints, fed through their webhooks, and `message` on `resolve`."""

from homeassistant.exceptions import ServiceValidationError
import pytest

from tests.ui.test_automations import use_blueprint

AWKWARD = ["{{ 7 * 7 }}", "1.50", "None", "[1,2]", 'it\'s "x" \\n', "<b>&amp;</b>"]


def firing(status="firing", began="2030-01-01T02:00:00Z", summary="Full", **labels):
    labels = {"alertname": "Disk"} | labels
    return {
        "status": status,
        "labels": labels,
        "annotations": {"summary": summary},
        "startsAt": began,
        "fingerprint": labels["alertname"],
    }


def beat(status, msg="[NAS] [Down] timeout", *, important=False, monitor=1):
    return {
        "msg": msg,
        "monitor": {"id": monitor, "name": "NAS"},
        "heartbeat": {"status": status, "important": important},
    }


@pytest.fixture
def connect(hass, home, hass_client_no_auth):
    async def start(blueprint, **inputs):
        await home.start()
        await use_blueprint(hass, blueprint, webhook_id="hook", **inputs)
        client = await hass_client_no_auth()

        async def post(body=None, /, **fields):
            """Return the messages that a request brings to Alice."""
            home.relay.clear()
            await client.post("/api/webhook/hook", json=body or fields)
            await home.settle()
            return home.messages("alice")

        return post

    return start


async def test_an_alert_is_told_once_however_long_it_repeats(home, connect):
    post = await connect("alertmanager")
    assert await post(alerts=[firing()]) == ["Full"]
    assert home.told() == ["alice"]
    for _ in range(2):
        await home.advance(hours=4)
        await home.restart()
        assert await post(alerts=[firing(summary="Fuller")]) == []
    assert await post(alerts=[firing("resolved")]) == ["✓ Disk"]
    assert await post(alerts=[firing("resolved")]) == []
    assert await post(alerts=[firing()]) == ["Full"]


async def test_an_alert_that_began_anew_is_news_though_its_end_was_lost(connect):
    post = await connect("alertmanager")
    await post(alerts=[firing()])
    later = "2030-01-01T02:30:00Z"
    assert await post(alerts=[firing(began=later)]) == ["Full"]
    assert await post(alerts=[firing("resolved")]) == []
    assert await post(alerts=[firing("resolved", began=later)]) == ["✓ Disk"]


async def test_each_alert_of_a_group_has_its_own_priority_and_fate(home, connect):
    post = await connect("alertmanager", priority="critical", to=[])
    too_large = firing(alertname="Huge", note="x" * 200_000, more="é" * 40_000)
    alerts = [firing(alertname=s, severity=s) for s in ("critical", "Warning", "info")]
    await post(alerts=[too_large, *alerts, {"labels": {"alertname": "Bare"}}])
    assert {each["title"]: each["priority"] for each in await home.history()} == {
        "Huge": "critical",
        "critical": "critical",
        "Warning": "normal",
        "info": "low",
        "Bare": "critical",
    }
    assert set(home.told()) == {"alice", "bob", "carol"}


async def test_a_monitor_is_told_once_until_it_is_up(home, connect):
    post = await connect("uptime_kuma")
    assert await post(beat(1, "Up")) == []
    assert await post(beat(0, important=True)) == ["[NAS] [Down] timeout"]
    assert await post(beat(0, "Other", monitor=2)) == ["Other"]
    await home.advance(hours=4)
    for status in (0, 2, 3):
        assert await post(beat(status)) == []
    assert await post(beat(1, "[NAS] [Up] 200")) == ["[NAS] [Up] 200"]
    assert [(each["priority"], each["state"]) for each in await home.history()] == [
        ("high", "open"),
        ("high", "resolved"),
    ]
    assert await post(beat(0, "Again")) == ["Again"]
    await home.advance(hours=4)
    assert (await post(beat(0, "No up came", important=True)))[-1] == "No up came"


async def test_uptime_kumas_test_button_sends_a_plain_message(home, connect):
    post = await connect("uptime_kuma", priority="critical")
    assert await post(msg="Testing", monitor=None, heartbeat=None) == ["Testing"]
    assert (await home.history())[0]["priority"] == "normal"


@pytest.mark.parametrize("blueprint", ["alertmanager", "uptime_kuma"])
async def test_a_monitors_text_stays_text(connect, blueprint):
    post = await connect(blueprint)
    for number, text in enumerate(AWKWARD):
        body = beat(0, text, monitor=number)
        body["alerts"] = [firing(alertname=str(number), summary=text)]
        assert await post(body) == [text]


@pytest.mark.parametrize("blueprint", ["alertmanager", "uptime_kuma"])
async def test_the_webhook_is_local_and_names_a_wrong_body(
    hass, home, connect, caplog, blueprint
):
    post = await connect(blueprint)
    assert hass.data["webhook"]["hook"].local_only is True
    await post(something="else")
    assert await home.history() == []
    assert "The request is not JSON with" in caplog.text


async def test_resolve_gives_its_message_once_to_whoever_was_told(home):
    await home.start()
    for text in ("Washing", "Spinning"):
        await home.send(text, thread="washer", to="bob")
    home.told()
    await home.call("resolve", thread="washer", message="Done {{ now }}")
    assert home.messages() == ["Done {{ now }}"]
    assert home.told() == ["bob"]


async def test_resolve_with_a_blank_message_only_clears_and_refuses_a_huge_one(home):
    await home.start()
    id_ = await home.send("Washing", to="bob")
    with pytest.raises(ServiceValidationError, match=r"message: .*256"):
        await home.call("resolve", id=id_, message="x" * 300_000)
    await home.call("resolve", id=id_, message=" ")
    assert home.messages() == ["Washing", "clear_notification"]


async def test_a_new_outage_rings_even_if_the_up_before_it_was_lost(home, connect):
    post = await connect("uptime_kuma")
    assert await post(beat(0, "Down", important=True)) == ["Down"]
    assert (await post(beat(0, "Down again", important=True)))[-1] == "Down again"


DOWN = {
    "alertmanager": lambda _is_first: {"alerts": [firing(summary="Down")]},
    "uptime_kuma": lambda is_first: beat(0, "Down", important=is_first),
}


@pytest.mark.parametrize("blueprint", DOWN)
@pytest.mark.parametrize("to", ["bob", ["bob"], "bob, bob"])
async def test_a_single_name_is_one_person(home, connect, blueprint, to):
    post = await connect(blueprint, to=to)
    await post(DOWN[blueprint](True))
    assert home.told() == ["bob"]


@pytest.mark.parametrize("blueprint", DOWN)
async def test_a_repeat_is_told_if_the_first_reached_nobody(home, connect, blueprint):
    post = await connect(blueprint)
    home.relay.fail(503)
    await post(DOWN[blueprint](True))
    await home.advance(hours=26, step=3600)
    home.relay.recover()
    await home.advance(minutes=1, step=30)

    assert await post(DOWN[blueprint](False)) == ["Down"]
    await home.advance(hours=4)
    assert await post(DOWN[blueprint](False)) == []


@pytest.mark.parametrize("blueprint", DOWN)
async def test_repeats_that_reach_nobody_are_raised_once_an_hour(
    home, connect, blueprint
):
    post = await connect(blueprint, to="nobody")
    for minute in range(0, 100, 10):
        await post(DOWN[blueprint](minute == 0))
        await home.advance(minutes=10)

    assert len(await home.history(type=blueprint)) == 2
