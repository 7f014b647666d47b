"""A night's story in the pseudo-language leaves no English on any channel or screen."""

from html import unescape
import re
from xml.etree import ElementTree as ET

import pytest

from lab.house import FLOORS
from tests.answers.stories import NUMBER
from tests.answers.test_sms import Texting
from tests.channels.helpers import body
from tests.channels.speakers import Player, Voice, add
from tests.panel.conftest import Panel

from .conftest import latin_words

# The test home's names, and what Home Assistant and Babel say in German.
NOT_ENGLISH = {
    *(
        "Alice",
        "Bob",
        "Carol",
        "Kitchen",
        "Hall",
        "test",
        "home",
        "Notify",
        "Tree",
        "UTC",
    ),
    *("Nass", "Trocken", "Minute", "Minuten", "Sekunde", "und"),
}


def visible(page):
    return unescape(re.sub(r"<style>.*?</style>|<.*?>", " ", page, flags=re.DOTALL))


def strings(value, keys=None, key=None):
    """Return the strings of a JSON value, perhaps only those under some keys."""
    if isinstance(value, dict):
        return [s for k, each in value.items() for s in strings(each, keys, k)]
    if isinstance(value, list):
        return [s for each in value for s in strings(each, keys, key)]
    return [value] if isinstance(value, str) and (not keys or key in keys) else []


@pytest.fixture
async def night(freezer, home, hass, sensors, outside, pseudo):
    """Return a function that lets two leaks escalate, on some channels."""
    freezer.move_to("2027-01-04 03:00:00+00:00")
    await hass.config.async_update(language=pseudo)

    async def night(**channels):
        for name, area in (("◆", "kitchen"), ("◇", "hall")):
            await sensors.add(f"binary_sensor.{area}", "off", "moisture", area, name)
        leak = {"preset": "leak", "name": "★", "repeat": "3m", "url": "/a"}
        steps = {"escalate": {"after": "2m", "to": "everyone"}}
        await home.start(
            {
                "channels": channels,
                "contacts": {"oma": {"name": "♥", "phone": NUMBER, "at": "home"}},
                "people": {"bob": {"email": "bob@example.com"}},
                "alerts": {"leak": leak | steps},
                "rules": {"later": {"match": {"type": "x"}, "digest": {"every": "1m"}}},
            }
        )
        for area in ("kitchen", "hall"):
            await sensors.set(f"binary_sensor.{area}", "on")
        await home.send("✉", type="x", priority="low")
        await home.advance(minutes=3, step=60)

    return night


async def test_channels(
    night, home, hass, sensors, outside, twilio, slack, resend, mailpit, ntfy
):
    await add(hass, Voice())
    player = await add(hass, Player("bedroom"))
    shared = {"allow_answers": True}
    await night(
        sms=twilio.channel(),
        call=twilio.voice_channel(),
        smtp=mailpit.channel(),
        slack=slack.channel(**shared),
        ntfy=ntfy.channel("languages", **shared),
        loud={"type": "speaker", "entity_id": player.entity_id, "tts": "tts.piper"},
    )
    link = re.search(r"https://\S+token=\S+", body(mailpit.messages()[-1]))[0]
    pages = [await outside.request(way, link) for way in ("GET", "POST", "GET")]
    pages.append(await outside.request("GET", link[:-9]))
    texting = Texting(home, outside, twilio)
    texts = [r.form["Body"] for r in twilio.accepted() if "Body" in r.form]
    replies = [await texting.reply(re.findall(r"\d{5}", texts[0])[0])]
    replies.append(await texting.reply("11111"))
    pressed = await outside.request("POST", **twilio.calls[0].press("1"))
    for area in ("kitchen", "hall"):
        await sensors.set(f"binary_sensor.{area}", "off")
    await home.advance(minutes=1)

    mails = mailpit.messages()
    said = {
        "push": strings(
            [p for p in home.pushes() if "title" in p], {"title", "message"}
        ),
        "sms": [r.form.get("Body", "") for r in twilio.accepted()] + replies,
        "call": [*twilio.calls[0].spoken, *ET.fromstring(pressed.page).itertext()],
        "mail": [
            text
            for each in mails
            for text in (each["Subject"], body(each), visible(body(each, "html")))
        ],
        "page": [visible(each.page) for each in pages],
        "slack": strings([each.json for each in slack.accepted()], {"text"}),
        "ntfy": strings(ntfy.messages("languages"), {"title", "message", "label"}),
        "speaker": player.heard,
    }
    for way, words in said.items():
        assert re.search("[α-ω]", "".join(words)), way
        assert latin_words(" ".join(words)) - NOT_ENGLISH - {"later"} == set(), way
    assert {each["Content-Language"] for each in mails} == {"de"}
    assert 'lang="de"' in body(mails[0], "html")
    assert all('lang="de"' in each.page for each in pages)


async def test_panel(night, home, hass, twilio, hass_ws_client):
    twilio.fail(503)
    await night(sms=twilio.channel())
    token = await hass.auth.async_create_refresh_token(home.users["alice"], "http://a/")
    panel = Panel(
        await hass_ws_client(hass, hass.auth.async_create_access_token(token))
    )

    commands = (
        "inbox",
        "card",
        "overview",
        "history",
        "health",
        "alerts",
        "suggestions",
    )
    shown = [await panel(each) for each in commands]
    shown += [await panel("timeline", uid=each["uid"]) for each in await home.history()]
    draft = {"source": "area:kitchen", "priority": "critical"}
    shown.append(await panel("explain", notification=draft))

    texts = strings(shown)
    assert any(re.search("[α-ω]", each) for each in texts)
    sentences = {each for each in texts if re.search(r"[A-Za-z]{2} [a-z]{2}", each)}
    places = {*FLOORS, *(area for areas in FLOORS.values() for area in areas)}
    assert sentences - places - {hass.config.location_name} == set()
