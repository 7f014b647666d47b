"""Links in mail and Slack, ntfy's buttons, and the page behind them."""

import asyncio
from html import unescape
import logging
import re

from homeassistant.components.http.ban import (
    KEY_FAILED_LOGIN_ATTEMPTS,
    KEY_LOGIN_THRESHOLD,
)
import jwt
import pytest

from custom_components.notify_tree.answers import link_tokens

from .conftest import PUBLIC_URL
from .stories import CHOICES, OPEN, standing

ANSWER_URL = f"{PUBLIC_URL}/api/notify_tree/answer"
DANA = {"dana": {"name": "Dana", "email": "dana@example.com"}}


def by_mail(server, **more):
    return {"channels": {"mail": server.channel()}, "contacts": DANA, **more}


def links_in(text):
    return dict(re.findall(r"^(.+): (\S+\?token=\S+)", text, re.MULTILINE))


@pytest.fixture
def mailed(home, resend):
    """Send to Dana and Bob, and return the links in Dana's mail by their titles."""

    async def send(message="The boiler leaks", **fields):
        count = len(resend.accepted())
        await home.send(message, **{"to": ["dana", "bob"], "ack": True} | fields)
        return links_in(resend.accepted()[count].json["text"])

    return send


@pytest.fixture
async def link(freezer, home, outside, resend, mailed):
    await home.start(by_mail(resend))
    return (await mailed())["Acknowledge"]


async def test_a_mail_scanner_changes_nothing_and_the_link_still_works(
    home, outside, mailpit
):
    await home.start(by_mail(mailpit))
    await home.send("The boiler leaks", title="Leak", to="dana", ack=True)
    [mail] = await mailpit.async_wait()
    link = links_in(mail.get_body(["plain"]).get_content())["Acknowledge"]
    assert link in mail.get_body(["html"]).get_content()
    for method in ("HEAD", "GET", "GET"):
        response = await outside.request(method, link)
        assert (response.status, await standing(home)) == (200, OPEN)
    assert "The boiler leaks" in response.page and "answering as Dana" in response.page

    response = await outside.request("POST", link)
    assert "Acknowledged by Dana" in response.page and "<form" not in response.page
    assert await standing(home) == ("acknowledged", "dana", "link", None)


async def test_each_answer_has_a_link_and_only_the_first_use_counts(
    home, outside, resend, mailed
):
    await home.start(by_mail(resend))
    links = await mailed(answers=CHOICES)
    assert (
        ">Leave it</button>" in (await outside.request("GET", links["Leave it"])).page
    )
    await outside.request("POST", links["Leave it"])
    for again in links.values():
        page = (await outside.request("POST", again)).page
        assert "Dana answered: Leave it" in page and "Thank you" not in page
    assert await standing(home) == ("acknowledged", "dana", "link", "leave")
    assert len(home.happened("acknowledged")) == 1


async def test_of_presses_at_the_same_moment_one_is_first(home, outside, link):
    await outside.request("GET", link)
    responses = await asyncio.gather(*(outside.request("POST", link) for _ in range(5)))
    assert sum("Thank you" in each.page for each in responses) == 1


async def test_a_late_visitor_is_told_who_was_first_even_days_later(
    home, outside, link
):
    await home.press("bob", home.pushes("bob")[0], "Acknowledge")
    await home.restart(down_for=3 * 86400)
    for method in ("GET", "POST"):
        page = (await outside.request(method, link)).page
        assert "Acknowledged by Bob" in page and "<form" not in page
    assert await standing(home) == ("acknowledged", "bob", "push", None)


async def test_a_link_belongs_to_one_occurrence(freezer, home, outside, resend, mailed):
    await home.start(by_mail(resend))
    resolved = (await mailed(id="leak"))["Acknowledge"]
    await home.call("resolve", id="leak")
    await home.advance(1)
    replaced = (await mailed(id="leak", thread="boiler"))["Acknowledge"]
    await home.advance(1)
    await mailed(thread="boiler")
    assert "Already resolved" in (await outside.request("POST", resolved)).page
    assert "has replaced this one" in (await outside.request("POST", replaced)).page
    states = [each["state"] for each in await home.history()]
    assert states == ["open", "acknowledged", "resolved"]


async def test_a_link_works_for_seven_days(home, outside, link):
    await home.restart(down_for=7 * 86400 - 60)
    assert (await outside.request("GET", link)).status == 200
    await home.advance(120)
    for method in ("GET", "POST"):
        response = await outside.request(method, link)
        assert response.status == 410 and "boiler" not in response.page
    assert await standing(home) == OPEN


async def test_bad_tokens_show_nothing_and_are_neither_counted_nor_logged(
    hass, home, outside, link, caplog
):
    caplog.set_level(logging.DEBUG)
    # Only the harness's server keeps an access log.
    caplog.set_level(logging.WARNING, "aiohttp.access")
    caplog.handler.setLevel(logging.DEBUG)
    hass.http.app._state[KEY_LOGIN_THRESHOLD] = 1
    token = link.partition("=")[2]
    head, _, signature = token.split(".")
    claims = jwt.decode(token, options={"verify_signature": False})
    as_bob = jwt.encode(claims | {"sub": "bob"}, "x" * 32).split(".")[1]
    key = home.runtime.coordinator.secret("links")
    bad = [
        *("", "x", "é", "%ff%00", token[:-5], f"{head}.{as_bob}.{signature}"),
        jwt.encode(claims, "the key of some other Home Assistant"),
        jwt.encode(claims, None, "none"),
        link_tokens.sign(link_tokens.Grant("00", "dana", None, claims["exp"]), key),
        link_tokens.sign(
            link_tokens.Grant(claims["jti"], "carol", None, claims["exp"]), key
        ),
    ]
    pages = set()
    for url in (ANSWER_URL, *(f"{ANSWER_URL}?token={each}" for each in bad)):
        for method in ("GET", "POST"):
            response = await outside.request(method, url)
            assert response.status == 404
            pages.add(response.page)
    [page] = pages
    assert "boiler" not in page and await standing(home) == OPEN
    assert not hass.http.app[KEY_FAILED_LOGIN_ATTEMPTS]
    assert (await outside.request("POST", link)).status == 200
    assert "Serving /api/notify_tree/answer" in caplog.text
    assert signature[:20] not in caplog.text


async def test_a_link_ends_with_its_person_and_passes_to_no_namesake(
    home, outside, resend, link
):
    await home.reload(by_mail(resend, contacts={"other": DANA["dana"]}))
    assert (await outside.request("POST", link)).status == 404
    assert await standing(home) == OPEN


async def test_a_link_waits_while_the_integration_is_unloaded(home, outside, link):
    await home.stop()
    response = await outside.request("POST", link)
    assert response.status == 503 and "Nothing was answered" in response.page
    await home.restart()
    assert "Thank you" in (await outside.request("POST", link)).page


async def test_the_page_shows_text_as_text_and_lets_nothing_run_or_be_kept(
    home, outside, resend, mailed
):
    await home.start(by_mail(resend))
    text = "<script>alert(1)</script> {name} {{ 7*7 }} &amp; 温度"
    [link] = (await mailed(text, title='"><img src=x>', answers=["<b>Yes"])).values()
    for method in ("GET", "POST"):
        response = await outside.request(method, link)
        assert not re.search("<(script|img|b>)", response.page)
        assert text in unescape(response.page)
        assert response.headers["Cache-Control"] == "no-store"
        assert response.headers["Referrer-Policy"] == "no-referrer"
        policy = response.headers["Content-Security-Policy"]
        assert policy.startswith("default-src 'none';") and "unsafe" not in policy


async def test_the_page_shows_no_more_than_a_template_told(
    home, outside, resend, mailed
):
    await home.start(
        by_mail(
            resend,
            templates={"vague": {"title": "Alarm", "message": "Please come by"}},
            rules={"alarm": {"to": "dana", "template": "vague"}},
        )
    )
    links = await mailed("The key is under the mat", to=None)
    page = (await outside.request("GET", links["Acknowledge"])).page
    assert "Please come by" in page and "under the mat" not in page


async def test_a_retry_after_a_restart_has_the_same_links(
    freezer, home, outside, resend
):
    await home.start(by_mail(resend))
    resend.fail(503, times=1)
    await home.send("Leak", to="dana", answers=CHOICES)
    await home.restart(down_for=100)
    await home.advance(5)
    failed, retried = resend.requests
    assert failed.body == retried.body and len(links_in(retried.json["text"])) == 2


@pytest.mark.parametrize(
    ("external", "allow_http", "base"),
    [
        (None, False, None),
        ("http://home.example", False, None),
        ("http://home.example", True, "http://home.example"),
        (None, True, "https://inside.example"),
        ("https://home.example:8123", False, "https://home.example:8123"),
    ],
)
async def test_links_need_an_external_https_url_unless_http_is_allowed(
    hass, home, resend, mailed, external, allow_http, base
):
    hass.config.external_url = external
    hass.config.internal_url = "https://inside.example"
    await home.start(by_mail(resend, allow_http_links=allow_http))
    found = [link.partition("/api/")[0] for link in (await mailed()).values()]
    assert found == ([base] if base else [])


async def test_an_ntfy_button_answers_as_the_channel_and_ntfy_follows(
    home, outside, ntfy
):
    await home.start(
        {
            "channels": {
                "cellar": ntfy.channel("cellar", allow_answers=True),
                "public": ntfy.channel("public"),
            }
        }
    )
    await home.send("Garage open", answers=CHOICES)
    [asked] = ntfy.messages("cellar")
    close, leave = asked["actions"]
    assert (close["label"], leave["label"]) == ("Close it", "Leave it")
    web_app = {"Origin": ntfy.url}
    response = await outside.request(close["method"], close["url"], headers=web_app)
    assert (response.status, response.headers["Access-Control-Allow-Origin"]) == (
        200,
        ntfy.url,
    )

    assert await standing(home) == ("acknowledged", "cellar", "link", "close")
    update = "✓ cellar answered: Close it\nGarage open"
    assert home.messages("bob")[-1] == update
    first, second = ntfy.messages("public")
    assert "actions" not in first
    assert (second["message"], second["sequence_id"]) == (update, first["sequence_id"])
    _, last = ntfy.events("cellar")
    assert last["sequence_id"] == asked["sequence_id"] and "actions" not in last


async def test_slack_has_links_only_while_it_allows_answers(
    freezer, home, outside, slack
):
    def config(allow):
        return {"channels": {"team": slack.channel(allow_answers=allow)}}

    await home.start(config(True))
    asked = await home.send("Leak", ack=True)
    [link] = re.findall(r"<(\S+)\|Acknowledge>", slack.requests[0].body.decode())

    await home.reload(config(False))
    await home.advance(2)
    await home.send("Another", ack=True)
    assert b"token" not in slack.requests[1].body
    assert (await outside.request("POST", link)).status == 404

    await home.reload(config(True))
    await outside.request("POST", link)
    assert await standing(home, asked) == ("acknowledged", "team", "link", None)


async def test_a_deleted_contacts_link_stays_dead_when_her_key_returns(
    home, outside, resend, link
):
    await home.reload({"channels": {"mail": resend.channel()}})
    await home.reload(by_mail(resend))
    for method in ("GET", "POST"):
        assert (await outside.request(method, link)).status == 404
    assert await standing(home) == OPEN


async def test_an_expired_link_is_in_its_readers_language(
    freezer, home, resend, mailed, outside
):
    contacts = {"dana": DANA["dana"] | {"language": "de"}}
    await home.start(by_mail(resend, contacts=contacts))
    [link] = (await mailed()).values()
    await home.advance(days=8)

    response = await outside.request("GET", link)

    assert response.status == 410
    assert '<html lang="de">' in response.page


async def test_the_page_of_a_leak_that_has_dried_is_in_the_past_tense(
    hass, home, resend, outside
):
    await home.start(by_mail(resend, alerts={"leak": {"preset": "leak", "to": "dana"}}))
    for state in ("on", "off"):
        hass.states.async_set("binary_sensor.sink", state, {"device_class": "moisture"})
        await home.settle()
    [link] = links_in(resend.accepted()[0].json["text"]).values()

    for method in ("GET", "POST"):
        assert "sink was wet" in (await outside.request(method, link)).page.lower()
