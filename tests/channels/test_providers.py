"""Twilio, Resend and Slack, against their stand-ins."""

from base64 import b64encode
from email.utils import formatdate
import logging
import time

from aiohttp import ClientTimeout, web
import pytest

from custom_components.notify_tree.channels import http_request as channels_web
from custom_components.notify_tree.channels.base import Button, Offer
from custom_components.notify_tree.channels.text_limits import CUT_MARK
from lab.servers import Mailpit
from lab.standins import StandIn
from lab.tls import Certificates
from lab.web import WebServer

from .helpers import (
    EMAIL,
    EXTERNAL_URL,
    PHONE,
    delivery,
    failure_of,
    kind,
    message,
    open_channel,
    with_channels,
)


class NtfyStandIn(StandIn):
    """The real server cannot be told to fail."""

    def channel(self, topic="secret-topic", **options):
        return {"type": "ntfy", "url": self.url, "topic": topic} | options

    def recipient(self, request):
        return request.json["topic"]

    def success(self, request):
        return web.json_response({"id": "abc"})


@pytest.fixture
def failing_ntfy(socket_enabled):
    with NtfyStandIn() as stand_in:
        yield stand_in


@pytest.fixture(params=["twilio", "resend", "slack", "failing_ntfy"])
def provider(request):
    return request.getfixturevalue(request.param)


async def test_status_decides_whether_and_when_to_retry(freezer, hass, provider):
    channel = await open_channel(hass, provider.channel())

    async def outcome(status, **options):
        provider.fail(status, body="<html>A proxy's page</html>", **options)
        failure = await failure_of(channel.async_send(message(address=PHONE)))
        return kind(failure), failure.retry_after

    for status in (408, 429, 500, 502, 503):
        assert await outcome(status) == ("temporary", None)
    for status in (301, 400, 404, 413):
        assert await outcome(status, retry_after=5) == ("permanent", None)
    in_a_minute = formatdate(time.time() + 60, usegmt=True)
    waits = {
        7: 7,
        "1.5": 1.5,
        in_a_minute: pytest.approx(60, abs=1),
        "9" * 30: 86400,
        "Mon, 01 Jan 99999 00:00:00 GMT": None,
        "-1": None,
        "soon": None,
    }
    for written, wait in waits.items():
        assert await outcome(429, retry_after=written) == ("temporary", wait)


async def test_silence_and_absence_are_temporary(hass, provider, monkeypatch):
    channel = await open_channel(hass, provider.channel())
    provider.hang()
    with monkeypatch.context() as hurried:
        hurried.setattr(channels_web, "TIMEOUT", ClientTimeout(total=0.1))
        silent = await failure_of(channel.async_send(message(address=PHONE)))
    provider.stop()
    absent = await failure_of(channel.async_check())

    assert (kind(silent), kind(absent)) == ("temporary", "temporary")
    assert (silent.may_have_left, absent.may_have_left) == (True, False)
    assert "did not answer in time" in silent.cause
    assert "could not be reached" in absent.cause


async def test_untrusted_certificate_is_named(hass, provider, tmp_path):
    with WebServer(Certificates(tmp_path).server_context()) as impostor:
        provider.url = impostor.url
        channel = await open_channel(hass, provider.channel())

        failure = await failure_of(channel.async_send(message(address=PHONE)))

    assert (kind(failure), "certificate" in failure.cause) == ("temporary", True)


async def test_web_page_with_status_200_is_no_proof(
    home, twilio, resend, slack, failing_ntfy
):
    providers = {"sms": twilio, "mail": resend, "slack": slack, "ntfy": failing_ntfy}
    channels = {name: provider.channel() for name, provider in providers.items()}
    await home.start(with_channels(**channels))
    for provider in (home.relay, *providers.values()):
        provider.fail(200, body="<html>Welcome to nginx</html>")

    await home.send("Water")

    for name in ("push", "sms", "mail", "slack"):
        assert (await delivery(home, name))["state"] == "handed_over"
    assert "not come from an ntfy server" in (await delivery(home, "ntfy"))["reason"]


@pytest.mark.parametrize(
    ("provider", "status", "answer", "expected", "cause"),
    [
        ("twilio", 401, {"code": 20003}, "credentials", "auth token"),
        ("twilio", 400, {"code": 21610}, "permanent", "has opted out"),
        ("twilio", 400, {"code": 21999}, "permanent", "(error 21999)"),
        ("resend", 400, {"message": "API key is invalid"}, "credentials", "API key"),
        ("resend", 403, {"name": "invalid_api_key"}, "credentials", "API key"),
        ("resend", 403, {"name": "validation_error"}, "permanent", "verify its domain"),
        ("resend", 429, {"name": "daily_quota_exceeded"}, "temporary", "daily quota"),
        (
            "resend",
            409,
            {"name": "concurrent_idempotent_requests"},
            "temporary",
            "busy",
        ),
        ("slack", 404, "no_service", "credentials", "webhook URL"),
        ("slack", 400, "invalid_token", "credentials", "webhook URL"),
        ("slack", 410, "channel_is_archived", "permanent", "archived"),
    ],
    indirect=["provider"],
)
async def test_providers_own_errors_are_explained(
    hass, provider, status, answer, expected, cause
):
    channel = await open_channel(hass, provider.channel())
    provider.fail(status, body=answer)

    for attempt in (channel.async_send(message(address=PHONE)), channel.async_check()):
        failure = await failure_of(attempt)
        assert kind(failure) == expected
        assert cause in failure.cause


async def test_check_passes_without_sending(hass, twilio, resend, slack):
    resend.fail(401, body={"name": "restricted_api_key"})
    slack.fail(400, body="no_text")

    for provider in (twilio, resend, slack):
        await (await open_channel(hass, provider.channel())).async_check()

    asked = [(each.path, each.body) for each in twilio.probes + resend.probes]
    assert asked == [
        (f"/2010-04-01/Accounts/{twilio.account_sid}.json", b""),
        ("/domains", b""),
    ]
    assert [request.json for request in slack.probes] == [{}]


async def test_one_channels_retries_repeat_nothing_on_another(
    freezer, home, mailpit, failing_ntfy
):
    await home.start(with_channels(mail=mailpit.channel(), ntfy=failing_ntfy.channel()))
    failing_ntfy.fail(500, times=3)

    await home.send("Water")
    await home.advance(20, step=2)

    assert len(mailpit.messages()) == 1
    assert [request.status for request in failing_ntfy.requests] == [500, 500, 500, 200]


async def test_retry_after_is_obeyed(freezer, home, slack):
    await home.start(with_channels(slack=slack.channel()))
    slack.fail(429, retry_after=40, times=1)

    await home.send("Water", priority="critical")
    await home.advance(39, step=13)
    assert len(slack.requests) == 1

    await home.advance(2)
    assert len(slack.accepted()) == 1


async def test_sms_is_a_form_under_the_accounts_login(home, twilio):
    await home.start(with_channels(sms=twilio.channel(sender="+1 555-555-0100")))

    await home.send("Water", title="Leak")

    [sms] = twilio.requests
    login = b64encode(f"{twilio.account_sid}:{twilio.auth_token}".encode()).decode()
    assert sms.path == f"/2010-04-01/Accounts/{twilio.account_sid}/Messages.json"
    assert sms.headers["Authorization"] == f"Basic {login}"
    assert sms.form == {"To": PHONE, "From": "+15555550100", "Body": "Leak\nWater"}
    assert (await delivery(home, "sms"))["state"] == "sent"


async def test_cutting_an_sms_spares_its_link_and_reply_hint(hass, twilio):
    channel = await open_channel(hass, twilio.channel())
    offer = Offer(reply_hint="Reply 1234")

    await channel.async_send(
        message("👍" * 500, address=PHONE, public_url=EXTERNAL_URL, offer=offer)
    )

    text = twilio.requests[0].form["Body"]
    assert text.endswith(f"👍{CUT_MARK}\n{EXTERNAL_URL}\nReply 1234")
    assert len(text.encode("utf-16-le")) // 2 <= 320


async def test_resend_retries_the_same_body_under_the_same_key(
    freezer, home, hass, resend
):
    hass.config.external_url = EXTERNAL_URL
    await home.start(with_channels(mail=resend.channel()))
    resend.fail(503, times=1)

    await home.send("Water", ack=True)
    await home.restart(down_for=600)
    await home.send("Another")
    await home.advance(1)

    first, retry, other = resend.requests
    assert first.headers["Authorization"] == f"Bearer {resend.api_key}"
    assert (first.path, first.json["to"]) == ("/emails", [EMAIL])
    assert f"Acknowledge: {EXTERNAL_URL}" in first.json["text"]
    assert first.body == retry.body
    keys = [each.headers["Idempotency-Key"] for each in (first, retry, other)]
    assert keys[0] == keys[1] != keys[2]


async def test_resend_mail_that_has_changed_takes_a_new_key(hass, resend):
    channel = await open_channel(hass, resend.channel())
    resend.fail(409, body={"name": "invalid_idempotent_request"}, times=1)

    assert (await channel.async_send(message(address=EMAIL))).confirmed

    assert len({each.headers["Idempotency-Key"] for each in resend.requests}) == 2


async def test_resend_and_slack_are_paced(freezer, home, resend, slack):
    config = with_channels(mail=resend.channel(), slack=slack.channel())
    config["people"]["carol"] = {"email": "carol@example.com"}
    await home.start(config)
    for text in ("One", "Two"):
        await home.send(text)

    counts = []
    for _ in range(4):
        counts.append((len(resend.requests), len(slack.requests)))
        await home.advance(0.51)

    assert counts == [(1, 1), (2, 1), (3, 2), (4, 2)]


async def test_slack_text_can_neither_ping_nor_disguise_a_link(hass, slack):
    channel = await open_channel(hass, slack.channel())
    button = Button("<!here>", "", f"{EXTERNAL_URL}/?a=1&b=|>")

    await channel.async_send(
        message(
            "<https://example.org|bank> *bold*" + "&" * 5000,
            title="<!channel>" + "<" * 200,
            offer=Offer(buttons=(button,)),
        )
    )

    post = slack.requests[0].json
    header, text, links = (block["text"] for block in post["blocks"])
    assert (header["type"], text["type"]) == ("plain_text", "plain_text")
    assert text["text"].startswith("&lt;https://example.org|bank&gt; *bold*&amp;")
    assert text["text"].endswith(f"&amp;{CUT_MARK}")
    assert len(header["text"]) <= 150
    assert len(text["text"]) <= 3000
    assert "<" not in post["text"] + header["text"]
    assert links["text"] == f"<{EXTERNAL_URL}/?a=1&amp;b=%7C&gt;|&lt;!here&gt;>"


async def test_failures_leak_no_secret_or_address(
    freezer, home, serve, twilio, resend, slack, failing_ntfy, caplog
):
    mailpit = serve(Mailpit, users={"home": "mail-password"})
    channels = {
        "mail": mailpit.channel(username="home", password="mail-password"),
        "resend": resend.channel(),
        "sms": twilio.channel(),
        "slack": slack.channel(),
        "ntfy": failing_ntfy.channel(token="ntfy-token"),
    }
    config = with_channels(**channels)
    config["people"]["carol"] = {"email": "carol@example.com", "via": "resend"}
    private = [
        EMAIL,
        "carol@",
        PHONE[1:],
        "mail-password",
        "ntfy-token",
        "secret-topic",
    ]
    private += [twilio.auth_token, resend.api_key, "B000", "webhook-bob"]
    stand_ins = (home.relay, twilio, resend, slack, failing_ntfy)
    await home.start(config)
    caplog.set_level(logging.DEBUG)
    caplog.clear()

    for status in (400, 401, 500):
        mailpit.fail(550)
        for stand_in in stand_ins:
            stand_in.fail(status, body={"message": " ".join(private), "code": 21211})
        await home.send("Water")
        await home.advance(2, step=1)
    for server in (mailpit, *stand_ins):
        server.stop()
    await home.send("Water")
    await home.advance(10, step=5)

    status = await home.call("status")
    told = (
        f"{caplog.text} {await home.history()} {status} {home.events} {home.repairs()}"
    )
    assert all(f"channel {name} is failing" in told for name in (*channels, "push"))
    assert [each for each in private if each in told] == []
