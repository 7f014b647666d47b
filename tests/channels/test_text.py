"""Text stays text, on every channel at once."""

from html import escape, unescape
import random

import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from custom_components.notify_tree.channels.resend import ResendChannel
from custom_components.notify_tree.channels.slack import SlackChannel
from custom_components.notify_tree.channels.text_limits import CUT_MARK, WORD_JOINER
from lab.waiting import async_wait_for

from .helpers import body, with_channels

MARKUP = ["{% set x =", "{{ 7*7 }}", "sensor.back_door <b>", r"C:\new &amp; <!here>"]
LONG = "\n".join(f"{number:03} " + "é温✅x" * 14 for number in range(200))


class Everywhere:
    """A home with all nine types of channel."""

    def __init__(self, home, mosquitto, **servers):
        self.home, self.mosquitto, self.servers = home, mosquitto, servers
        self.latest = mosquitto.subscribe("notify_tree/latest/#")
        self.notified = async_mock_service(home.hass, "notify", "chat")
        self.spoken = async_mock_service(home.hass, "speaker", "say")

    async def start(self):
        words = {key: f"{{{{ notification.{key} }}}}" for key in ("title", "message")}
        servers = self.servers
        channels = {name: servers[name].channel() for name in servers.keys() - {"ntfy"}}
        channels |= {
            "ntfy": servers["ntfy"].channel("house"),
            "mqtt": {"type": "mqtt"},
            "notify": {"type": "notify", "action": "chat"},
            "action": {
                "type": "action",
                "sequence": {"action": "speaker.say", "data": words},
            },
        }
        config = with_channels(**channels)
        # One address gets one mail, however many channels lead there.
        config["people"]["bob"]["via"] = ["push", "smtp", "twilio"]
        config["people"]["carol"] = {"email": "carol@example.com", "via": "resend"}
        config["mqtt"] = {"host": self.mosquitto.host, "port": self.mosquitto.port}
        await self.home.start(config)
        await async_wait_for(lambda: self.home.runtime.broker.connected)

    async def shown(self, count):
        """Return each channel's (title, text) pairs, as its reader sees them."""
        home, servers = self.home, self.servers
        await self.latest.async_wait(count)
        await home.settle()
        blocks = (request.json["blocks"] for request in servers["slack"].accepted())

        def pairs(items, title="title", text="message", read=str):
            return [(read(each[title]), read(each[text])) for each in items]

        return {
            "ios": pairs(home.pushes("alice")),
            "android": pairs(home.pushes("bob"), read=unescape),
            "smtp": [(m["Subject"], body(m)) for m in servers["smtp"].messages()],
            "resend": pairs(
                (each.json for each in servers["resend"].accepted()), "subject", "text"
            ),
            "twilio": [
                tuple(each.form["Body"].split("\n", 1))
                for each in servers["twilio"].accepted()
            ],
            "ntfy": pairs(servers["ntfy"].messages("house")),
            "slack": pairs(blocks, 0, 1, lambda block: unescape(block["text"]["text"])),
            "mqtt": pairs(each.json for each in self.latest.messages),
            "notify": pairs(call.data for call in self.notified),
            "action": pairs(call.data for call in self.spoken),
        }


@pytest.fixture
async def everywhere(
    mosquitto, mailpit, ntfy, twilio, resend, slack, home, monkeypatch
):
    for paced in (ResendChannel, SlackChannel):
        monkeypatch.setattr(paced, "pace", 0)
    servers = {"smtp": mailpit, "ntfy": ntfy, "twilio": twilio, "resend": resend}
    house = Everywhere(home, mosquitto, slack=slack, **servers)
    await house.start()
    return house


async def test_titles_and_markup_arrive_as_written(everywhere, home, mosquitto):
    sent = list(zip(["✅ Done", "Café", "温度", "<i> & {{ 1 }}"], MARKUP, strict=True))
    for title, text in sent:
        await home.send(text, title=title)
    for count, (title, text) in enumerate(sent, len(sent) + 1):
        mosquitto.publish("notify_tree/raise", {"title": title, "message": text})
        await everywhere.latest.async_wait(count)
        await home.settle()

    shown = await everywhere.shown(2 * len(sent))

    assert shown == dict.fromkeys(shown, sent * 2)
    assert not any("<" in text for text in home.messages("bob"))
    mails = everywhere.servers["smtp"].messages()
    for (title, text), mail in zip(sent, mails, strict=False):
        assert escape(title) in body(mail, "html")
        assert escape(text) in body(mail, "html")


async def test_long_text_is_cut_to_fit_and_kept_whole_in_the_inbox(everywhere, home):
    await home.send(LONG, title="Log")

    texts = {name: text for name, [(_, text)] in (await everywhere.shown(1)).items()}

    for name in ("ios", "android", "twilio", "ntfy", "slack"):
        kept = texts.pop(name)
        assert kept.endswith(CUT_MARK)
        assert LONG.startswith(kept.removesuffix(CUT_MARK))
        assert len(kept) > 300
    assert set(texts.values()) == {LONG}
    assert (await home.inbox("bob"))[0]["message"] == LONG
    assert max(len(request.body) for request in home.relay.requests) < 4096
    assert len(everywhere.servers["twilio"].requests[0].form["Body"]) <= 320


async def test_title_cannot_reach_into_the_mails_headers(everywhere, home):
    encoded = "=?utf-8?b?SGk=?="
    for title in ("Hi\r\nBcc: eve@example.com", "A\u2028B\x85C\0D\x1bE", encoded):
        await home.send("Nul \0 byte", title=title)

    mails = everywhere.servers["smtp"].messages()

    assert [mail["Subject"].replace(WORD_JOINER, "") for mail in mails] == [
        "Hi Bcc: eve@example.com",
        "A B C D E",
        encoded,
    ]
    assert not any(b"\0" in mail.as_bytes() or mail["Bcc"] for mail in mails)


async def test_no_text_makes_a_channel_fail(everywhere, home):
    chance = random.Random(3)
    pieces = [
        *"\0\x07\x1b\x7f\x85\t\r\n \u2028\u200d\ufeff\ud83d\"'\\<&%.é温👍",
        "\n.\n",
    ]
    pieces += ["=?utf-8?q?", "?=", "x" * 1100, "\\n", "• ", "\n\n", "{{"]

    for number in range(15):
        title, text = ("".join(chance.choices(pieces, k=k)) for k in (2, 6))
        await home.send(text, title=title, type=f"noise_{number}", thread=text[:20])
        [record] = await home.history(limit=1)
        states = [each["state"] for each in record["deliveries"]]
        assert states.count("sent") + states.count("handed_over") == 10, record


async def test_only_a_web_address_becomes_a_link(everywhere, home, slack, twilio):
    urls = ["!channel", "javascript:alert(1)", "entityId:light.hall"]
    for url in urls:
        await home.send("Water", title="Leak", url=url)

    shown = await everywhere.shown(len(urls))

    assert shown == dict.fromkeys(shown, [("Leak", "Water")] * len(urls))
    assert [len(request.json["blocks"]) for request in slack.requests] == [2, 2, 2]
    assert [push["data"]["clickAction"] for push in home.pushes("bob")] == urls
