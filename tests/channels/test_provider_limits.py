"""What providers and phones do at their limits: quotas, slow pictures and dead sockets."""

from datetime import timedelta
import os

from homeassistant.util import dt as dt_util
import pytest
from pytest_homeassistant_custom_component.common import async_fire_time_changed

from custom_components.notify_tree.engine import Purpose
from lab.push_predicates import rings
from lab.servers import Ntfy
from lab.standins import DAILY_QUOTA

from .helpers import (
    EXTERNAL_URL,
    body,
    delivery,
    failure_of,
    kind,
    message,
    open_channel,
    with_channels,
)
from .strict_smtp import StrictSmtp

PICTURE = "https://example.com/door.jpg"
EVENING = "2027-01-04 23:00:00+00:00"


async def test_spent_quota_falls_back_at_once_and_is_tried_again_at_its_reset(
    freezer, home, relay, resend
):
    freezer.move_to(EVENING)
    push = {"type": "mobile_app", "fallback": "mail"}
    await home.start(with_channels(push=push, mail=resend.channel()))
    relay.report_quota(DAILY_QUOTA)

    await home.send("Leak", priority="high", to=["bob", "carol"], via="push")
    assert len(resend.accepted()) == 1
    await home.restart()
    await home.advance(minutes=59, step=600)
    assert (sorted(relay.notices), home.pushes()) == (["bob", "carol"], [])
    await home.advance(minutes=2)

    # Bob has had the mail.
    assert home.told() == ["carol"]
    assert (await delivery(home, "push", "carol"))["state"] == "sent"


async def test_ios_critical_passes_a_spent_quota(home, relay):
    await home.start()
    relay.report_quota(DAILY_QUOTA)
    await home.send("Post", to="alice")

    await home.send("Fire", to="alice", priority="critical")

    assert (home.messages("alice"), relay.notices) == (["Fire"], ["alice"])


async def test_another_429_of_the_relay_is_temporary(freezer, home, relay):
    await home.start()
    relay.fail(429, times=1)

    await home.send("Post", to="bob")
    await home.advance(1)

    assert home.messages("bob") == ["Post"]


@pytest.mark.parametrize(
    "fields",
    [
        {"priority": "high", "image": PICTURE},
        {"priority": "critical", "image": PICTURE},
        {"priority": "critical", "data": {"image": PICTURE}},
    ],
)
async def test_picture_never_delays_the_ring(home, fields):
    await home.start()

    await home.send("Someone", ack=True, **fields)

    [ios] = (each["data"] for each in home.pushes("alice"))
    assert (ios["image"], ios["attachment"]) == (PICTURE, {"lazy": True})
    ring, picture = (each["data"] for each in home.pushes("bob"))
    assert not ring.keys() & {"image", "alert_once"}
    assert picture["image"] == PICTURE
    # It may land after the answer has taken the first push away.
    assert [rings(each) for each in home.pushes("bob")] == [True, False]
    # Under the alarm's tag, it would end the alarm's sound.
    assert (picture["tag"] == ring["tag"]) is (fields["priority"] == "high")


async def test_an_alarms_picture_goes_away_with_the_alarm(home):
    await home.start()
    id_ = await home.send("Someone", to="bob", priority="critical", image=PICTURE)
    shown = {each["data"]["tag"] for each in home.pushes()}
    await home.restart()

    await home.call("resolve", id=id_)

    assert home.messages()[2:] == ["clear_notification"] * 2
    assert {each["data"]["tag"] for each in home.pushes()[2:]} == shown


async def test_an_icon_or_a_camera_never_delays_an_alarm(home):
    await home.start()
    data = {"icon_url": PICTURE, "entity_id": "camera.door"}

    await home.send("Someone", priority="critical", data=data)

    [ios], [android] = home.pushes("alice"), home.pushes("bob")
    assert "icon_url" not in ios["data"] | android["data"]
    assert ios["data"]["entity_id"] == "camera.door"
    assert ios["data"]["attachment"] == {"lazy": True}


async def test_second_push_for_a_picture_leaves_the_reserve_alone(home, relay):
    await home.start()
    relay.report_quota(DAILY_QUOTA - 40)

    await home.send("Someone", priority="high", image=PICTURE)

    assert home.messages("bob") == ["Someone"]


@pytest.mark.parametrize(
    ("is_stale", "status", "state", "by_relay"),
    [(False, None, "sent", 0), (True, None, "sent", 1), (True, 503, "waiting", 0)],
)
async def test_local_push_counts_only_once_the_phone_confirms_it(
    home, hass, relay, hass_ws_client, is_stale, status, state, by_relay
):
    await home.start()
    client = "https://example.com/"
    token = await hass.auth.async_create_refresh_token(home.users["bob"], client)
    phone = await hass_ws_client(hass, hass.auth.async_create_access_token(token))
    channel = {"webhook_id": "webhook-bob"}
    await phone.send_json_auto_id(
        {"type": "mobile_app/push_notification_channel", "support_confirm": True}
        | channel
    )
    assert (await phone.receive_json())["success"]
    if status:
        relay.fail(status)

    await home.call("send", message="Leak", to="bob", settle=False)
    confirm_id = (await phone.receive_json())["event"]["hass_confirm_id"]
    if is_stale:
        async_fire_time_changed(hass, dt_util.utcnow() + timedelta(seconds=11))
    else:
        await phone.send_json_auto_id(
            {"type": "mobile_app/push_notification_confirm", "confirm_id": confirm_id}
            | channel
        )
    await home.settle()

    assert (await delivery(home, "push"))["state"] == state
    assert len(home.pushes("bob")) == by_relay


async def test_ntfys_daily_limit_lasts_until_midnight(hass, serve):
    settings = {"visitor-message-daily-limit": 1}
    settings["visitor-request-limit-exempt-hosts"] = ""
    channel = await open_channel(hass, serve(Ntfy, settings=settings).channel("door"))
    await channel.async_send(message())

    failure = await failure_of(channel.async_send(message()))

    midnight = dt_util.utcnow().replace(hour=0, minute=0, second=0, microsecond=0)
    assert (kind(failure), failure.quota.left) == ("permanent", 0)
    assert failure.quota.resets_at == (midnight + timedelta(days=1)).timestamp()


async def test_ntfy_that_does_not_know_the_path_of_a_clear_is_no_fault(hass, ntfy):
    channel = await open_channel(hass, ntfy.channel("door", url=f"{ntfy.url}/a/b"))

    accepted = await channel.async_send(message(purpose=Purpose.CLEAR))

    assert not accepted.confirmed
    assert "404" in (await failure_of(channel.async_send(message()))).cause


async def test_retry_of_a_mail_has_a_link_in_place_of_a_heavy_snapshot(
    freezer,
    home,
    hass,
    camera,
    mailpit,
):
    hass.config.external_url = EXTERNAL_URL
    camera.answer = os.urandom(200_000)
    await home.start(with_channels(mail=mailpit.channel()))
    mailpit.stop()
    await home.send("Someone", image="camera.door", via="mail")
    mailpit.start()

    await home.advance(1)

    [mail] = mailpit.messages()
    assert not [part for part in mail.walk() if part.get_content_maintype() == "image"]
    assert f'src="{EXTERNAL_URL}/api/notify_tree/snapshot/' in body(mail, "html")


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        ("534 5.7.9 See https://support.google.com/mail/ - gsmtp", "app password"),
        ("535 5.7.139 Authentication unsuccessful", "ending password logins"),
        ("535 5.7.8 No", "username or password"),
    ],
)
async def test_refused_login_gives_the_providers_advice(hass, serve, reply, advice):
    server = serve(StrictSmtp, encryption="starttls", login_reply=reply)
    login = {"username": "home", "password": "hush", "verify_ssl": False}
    channel = await open_channel(hass, server.channel(**login))

    failure = await failure_of(channel.async_check())

    assert (kind(failure), advice in failure.cause) == ("credentials", True)
