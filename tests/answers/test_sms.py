"""Replies to an SMS, signed by Twilio's own SDK."""

import re
from xml.etree import ElementTree as ET

from homeassistant.components.http.ban import (
    KEY_FAILED_LOGIN_ATTEMPTS,
    KEY_LOGIN_THRESHOLD,
)
import pytest
from twilio.request_validator import RequestValidator

from .conftest import PUBLIC_URL
from .stories import CHOICES, NUMBER, OPEN, standing

WEBHOOK = f"{PUBLIC_URL}/api/notify_tree/sms"
BOBS_NUMBER = "+15555550124"


class Texting:
    def __init__(self, home, outside, twilio):
        self._home, self._outside, self._twilio = home, outside, twilio

    def config(self, number=NUMBER, **channels):
        return {
            "channels": {"sms": self._twilio.channel(), **channels},
            "contacts": {"dana": {"name": "Dana", "phone": number}},
            "people": {"bob": {"phone": BOBS_NUMBER}},
        }

    async def ask(self, message="Leak", **fields):
        """Send to Dana and Bob, and return the codes in Dana's SMS."""
        await self._home.send(message, **{"to": ["dana", "bob"], "ack": True} | fields)
        return re.findall(r"\d{5}", self.latest())

    def latest(self):
        return self._twilio.accepted(NUMBER)[-1].form["Body"]

    async def post(self, body, *, sender=NUMBER, token=None, url=WEBHOOK, **changed):
        form = {"From": sender, "To": self._twilio.sender, "Body": body, "FromZip": ""}
        validator = RequestValidator(token or self._twilio.auth_token)
        headers = {"X-Twilio-Signature": validator.compute_signature(url, form)}
        return await self._outside.request(
            "POST", WEBHOOK, data=form | changed, headers=headers
        )

    async def reply(self, body, **options):
        """Return what Twilio is told to text back."""
        response = await self.post(body, **options)
        assert (response.status, response.content_type) == (200, "text/xml")
        return ET.fromstring(response.page).findtext("Message")


@pytest.fixture
async def sms(freezer, home, outside, twilio):
    texting = Texting(home, outside, twilio)
    await home.start(texting.config())
    return texting


async def test_a_reply_acknowledges_the_message_whose_code_it_has(home, sms):
    [code] = await sms.ask(id="first")
    assert sms.latest() == f"Leak\n(From test home)\nReply {code} to acknowledge"
    await sms.ask(id="second")
    await home.restart()
    assert (
        await sms.reply(f"Ok {code}, on my way 👍")
        == "Acknowledged by Dana. Thank you."
    )
    assert await standing(home, "first") == ("acknowledged", "dana", "sms", None)
    assert await standing(home, "second") == OPEN
    assert home.messages("bob")[-1] == "✓ Acknowledged by Dana\nLeak"


async def test_each_answer_has_a_code_and_a_doubtful_reply_gives_none(home, sms):
    close, leave = await sms.ask("Garage open. " * 200, answers=CHOICES)
    assert sms.latest().endswith(f"\nReply {close} for Close it, {leave} for Leave it")
    for doubtful in (f"{close} {leave}", f"{close} leave it", "Close it", ""):
        assert (await sms.reply(doubtful)).startswith("Nothing was answered")
    assert await standing(home) == OPEN
    assert await sms.reply(f"{leave} leave it") == "Dana answered: Leave it. Thank you."
    assert await standing(home) == ("acknowledged", "dana", "sms", "leave")


async def test_a_late_reply_is_told_who_was_first_even_days_later(home, sms):
    [answered], [resolved] = await sms.ask(id="a"), await sms.ask(id="r")
    await home.call("acknowledge", user="bob", id="a")
    await home.call("resolve", id="r")
    await home.restart(down_for=3 * 86400)
    assert (
        await sms.reply(answered) == "Acknowledged by Bob. Your reply changed nothing."
    )
    assert await sms.reply(resolved) == "Already resolved. Your reply changed nothing."
    assert await standing(home, "a") == ("acknowledged", "bob", "action", None)
    assert await sms.reply("Thanks!") is None


async def test_the_code_of_a_replaced_message_does_not_answer_the_newer(home, sms):
    [code] = await sms.ask(thread="boiler")
    await sms.ask(thread="boiler")
    assert "has replaced this one" in await sms.reply(code)
    assert await standing(home) == OPEN


async def test_a_code_counts_only_from_its_own_number(home, sms):
    [code] = await sms.ask()
    assert "wrong or has expired" in await sms.reply(code, sender=BOBS_NUMBER)
    for stranger in ("+15555550199", "dana", ""):
        assert await sms.reply(code, sender=stranger) is None
    await home.reload(sms.config(number="+15555550177"))
    assert await sms.reply(code) is None
    assert await standing(home) == OPEN


async def test_a_code_counts_only_through_the_account_that_sent_it(home, sms, twilio):
    [code] = await sms.ask()
    await home.reload(sms.config(other=twilio.channel(auth_token="other")))
    assert "wrong or has expired" in await sms.reply(code, token="other")
    assert await standing(home) == OPEN


async def test_a_code_works_for_seven_days(home, sms):
    [old] = await sms.ask()
    await home.advance(120)
    [young] = await sms.ask()
    await home.advance(7 * 86400 - 60)
    assert "wrong or has expired" in await sms.reply(old)
    assert "Thank you" in await sms.reply(young)


async def test_an_automatic_responder_is_not_kept_talking(home, sms):
    [code] = await sms.ask()
    replies = [await sms.reply("I am driving") for _ in range(7)]
    assert [each is not None for each in replies] == [True] * 5 + [False] * 2
    await home.advance(hours=1)
    assert await sms.reply("I am driving") is not None
    assert "Thank you" in await sms.reply(code)


async def test_a_reply_without_twilios_signature_changes_nothing(
    hass, home, outside, sms, caplog
):
    hass.http.app._state[KEY_LOGIN_THRESHOLD] = 1
    [code] = await sms.ask()
    caplog.clear()
    responses = [
        await sms.post(code, token="wrong"),
        await sms.post(code, url=WEBHOOK.replace("https", "http")),
        await sms.post("hello", Body=code),
        await sms.post(code, sender="+15555550199", From=NUMBER),
        await outside.request("POST", WEBHOOK, data={"From": NUMBER, "Body": code}),
        await outside.request("POST", WEBHOOK, data=b"\xff\x00=%zz&&%ff"),
        await outside.request("POST", WEBHOOK, json=[]),
    ]
    assert {(each.status, each.page) for each in responses} == {(403, "")}
    assert (await outside.request("POST", WEBHOOK, data=b"x" * 70_000)).status == 413
    assert await standing(home) == OPEN
    assert not hass.http.app[KEY_FAILED_LOGIN_ATTEMPTS]
    assert caplog.text.count("without Twilio's signature") == 1
    assert NUMBER[1:] not in caplog.text


async def test_a_reply_is_refused_while_the_integration_is_unloaded(home, sms):
    [code] = await sms.ask()
    await home.stop()
    assert (await sms.post(code)).status == 503
    await home.restart()
    assert "Thank you" in await sms.reply(code)


async def test_the_hint_is_only_where_a_reply_is_wanted_and_can_arrive(hass, home, sms):
    assert await sms.ask(ack=False) == []
    hass.config.internal_url = "https://inside.example"
    for external, allow_http, hints in (
        (None, False, 0),
        (None, True, 0),
        ("http://home.example", False, 0),
        ("http://home.example", True, 1),
    ):
        hass.config.external_url = external
        await home.reload(sms.config() | {"allow_http_links": allow_http})
        assert len(await sms.ask()) == hints


async def test_a_name_cannot_be_replied_to_so_its_sms_has_no_hint(home, sms, twilio):
    await home.reload(sms.config(sms=twilio.channel(sender="Our House")))
    assert await sms.ask() == []


async def test_a_stop_word_is_a_repair_until_start(home, sms):
    stop, leave = await sms.ask(answers=["Cancel", "Leave it"])
    assert sms.latest().endswith(
        f"Reply {stop} for Cancel, {leave} for Leave it."
        " Send only the number: a word can unsubscribe you"
    )
    assert "Nothing was answered" in await sms.reply("Please stop")
    assert await sms.reply("STOP", sender="+15555550199") is None
    assert home.repairs() == {}

    for word in ("STOP", " Cancel\n", "end", "Quit"):
        assert await sms.reply(word) is None
        await home.restart()
        [repair] = home.repairs().values()
        assert repair.translation_placeholders == {"name": "Dana", "channel": "sms"}
        assert await sms.reply("start") is None
        assert home.repairs() == {}
    assert await standing(home) == OPEN
