"""Mail, to a real Mailpit."""

import socket
import ssl

import pytest

from custom_components.notify_tree.channels import smtp
from lab.servers import Mailpit

from .helpers import (
    EMAIL,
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

LOGIN = {"username": "home", "password": "right-one"}
MAIL = message(address=EMAIL)


async def test_mail_has_its_headers_and_both_parts(home, hass, mailpit):
    hass.config.external_url = EXTERNAL_URL
    sender = "Chez Zoé, home <home@example.com>"
    await home.start(with_channels(mail=mailpit.channel(sender=sender)))

    await home.send(
        "Water\non the floor",
        priority="high",
        source="area:kitchen",
        thread="leak",
        url="/lovelace/leaks?a=1&b=2",
    )
    await home.send("Dry", thread="leak")

    first, second = mailpit.messages(EMAIL)
    [author] = first["From"].addresses
    assert (author.display_name, author.domain) == ("Chez Zoé, home", "example.com")
    assert (first["Subject"], first["Importance"]) == ("Water", "high")
    assert first["Date"].datetime
    assert first["Message-ID"].endswith("@example.com>")
    assert first["Message-ID"] != second["Message-ID"]
    assert first["References"] == second["References"]
    link = f"{EXTERNAL_URL}/lovelace/leaks?a=1&b=2"
    assert body(first) == f"Water\non the floor\n\nOpen: {link}"
    html = body(first, "html")
    assert "Water<br>on the floor" in html
    assert "High · Kitchen" in html
    assert f'href="{link.replace("&", "&amp;")}"' in html


async def test_digest_is_a_list_under_each_place(freezer, home, mailpit):
    rules = {"chores": {"digest": {"every": "1h"}}}
    await home.start(with_channels(mail=mailpit.channel()) | {"rules": rules})
    await home.send("Battery <low>", source="area:hall")
    await home.send("Bins", source="area:garage")

    await home.advance(hours=1)

    [mail] = mailpit.messages()
    html = body(mail, "html")
    assert mail["Subject"].startswith("2 notifications")
    assert html.index("Hall</h2>") < html.index("<li>Battery &lt;low&gt;</li>")
    assert html.index("Garage</h2>") < html.index("<li>Bins</li>")


async def test_mail_waits_for_its_server_while_pushes_go(freezer, home, mailpit):
    await home.start(with_channels(mail=mailpit.channel()))
    mailpit.stop()
    await home.send("Water")
    assert home.told() == ["alice", "bob", "carol"]
    assert "could not be reached" in (await delivery(home, "mail"))["reason"]

    mailpit.start()
    await home.advance(10, step=2)

    assert [body(mail) for mail in mailpit.messages()] == ["Water"]


async def test_wrong_password_raises_a_repair_and_retry_sends_it(home, serve):
    mailpit = serve(Mailpit, users={"home": "right-one"})
    wrong = LOGIN | {"password": "wrong-one"}
    await home.start(with_channels(mail=mailpit.channel(**wrong)))
    await home.send("Water")
    assert (await delivery(home, "mail"))["state"] == "failed"
    assert "bad_credentials:mail" in home.repairs()

    await home.reload(with_channels(mail=mailpit.channel(**LOGIN)))
    await home.call("retry")

    assert len(mailpit.messages()) == 1
    assert "bad_credentials:mail" not in home.repairs()


@pytest.mark.parametrize("encryption", ["none", "starttls", "tls"])
async def test_login_works_with_each_encryption(hass, serve, encryption):
    mailpit = serve(Mailpit, encryption=encryption, users={"home": "right-one"})

    async def with_login(**login):
        return await open_channel(hass, mailpit.channel(verify_ssl=False, **login))

    right, anonymous = await with_login(**LOGIN), await with_login()
    wrong = await with_login(**LOGIN | {"password": "wrong-one"})
    await right.async_check()
    await right.async_send(MAIL)

    assert kind(await failure_of(wrong.async_check())) == "credentials"
    assert "wants a login" in (await failure_of(anonymous.async_send(MAIL))).cause
    assert len(mailpit.messages()) == 1


@pytest.mark.parametrize("encryption", ["starttls", "tls"])
async def test_certificate_must_be_trusted(hass, serve, monkeypatch, encryption):
    mailpit = serve(Mailpit, encryption=encryption)
    channel = await open_channel(hass, mailpit.channel())

    failure = await failure_of(channel.async_send(MAIL))
    assert "certificate is not trusted" in failure.cause
    assert mailpit.messages() == []

    trusting = ssl.create_default_context(cafile=mailpit.certificates.ca)
    monkeypatch.setattr(smtp, "client_context", lambda: trusting)
    await channel.async_send(MAIL)
    assert len(mailpit.messages()) == 1


@pytest.mark.parametrize(
    ("server", "ours", "cause"),
    [
        ("none", "starttls", "does not offer STARTTLS"),
        ("none", "tls", "does not speak TLS"),
        ("starttls", "none", "wants a login or encryption"),
        ("tls", "starttls", "did not answer in time; check host, port and encryption"),
    ],
)
async def test_wrong_encryption_is_named_and_nothing_goes_in_clear(
    hass, serve, monkeypatch, server, ours, cause
):
    if server == "tls":  # Each side waits for the other to speak
        monkeypatch.setattr(smtp, "_STEP_TIMEOUT", 0.1)
    mailpit = serve(Mailpit, encryption=server)
    channel = await open_channel(hass, mailpit.channel(encryption=ours))

    assert cause in (await failure_of(channel.async_send(MAIL))).cause
    assert mailpit.messages() == []


async def test_reply_code_decides_whether_to_retry(hass, serve):
    mailpit = serve(Mailpit, users={"home": "right-one"})
    channel = await open_channel(hass, mailpit.channel(**LOGIN))
    expected = {
        ("Recipient", 451): "temporary",
        ("Recipient", 550): "permanent",
        ("Sender", 421): "temporary",
        ("Sender", 553): "permanent",
        ("Authentication", 454): "temporary",
        ("Authentication", 535): "credentials",
    }

    for (stage, code), expected_kind in expected.items():
        mailpit.fail(code, stage)
        failure = await failure_of(channel.async_send(MAIL))
        assert kind(failure) == expected_kind, failure
        assert f"SMTP {code}" in failure.cause


async def test_repeat_has_the_same_message_id(hass, mailpit):
    channel = await open_channel(hass, mailpit.channel())

    for _ in range(2):
        await channel.async_send(MAIL)

    assert [mail["Message-ID"] for mail in mailpit.messages()] == [
        "<k-1@example.com>"
    ] * 2


@pytest.mark.parametrize("verify_ssl", [True, False])
@pytest.mark.parametrize("encryption", ["starttls", "tls"])
async def test_no_protocol_is_announced_by_alpn(hass, serve, encryption, verify_ssl):
    server = serve(StrictSmtp, encryption=encryption)
    channel = await open_channel(hass, server.channel(verify_ssl=verify_ssl))

    if verify_ssl:  # Home Assistant's own context trusts no test's authority
        assert "not trusted" in (await failure_of(channel.async_send(MAIL))).cause
    else:
        await channel.async_send(MAIL)

    assert (server.announced_alpn, server.mails) == ([False], int(not verify_ssl))


@pytest.mark.parametrize(
    ("own_name", "greeting"),
    [
        ("homeassistant", "[127.0.0.1]"),
        ("my_box.lan", "[127.0.0.1]"),
        ("küche.lan", "[127.0.0.1]"),
        ("localhost.localdomain", "[127.0.0.1]"),
        ("ha.example.com", "ha.example.com"),
    ],
)
async def test_ehlo_gives_a_full_name_or_an_address(
    hass, serve, monkeypatch, own_name, greeting
):
    server = serve(StrictSmtp, encryption="starttls")
    monkeypatch.setattr(socket, "getfqdn", lambda: own_name)
    channel = await open_channel(hass, server.channel(verify_ssl=False))

    await channel.async_send(MAIL)

    assert server.greetings == [greeting, greeting]
