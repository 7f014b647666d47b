"""The fault run's channels, their providers, and the configuration that the faults edit."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
import re
import time
from typing import Any

from aiohttp import web

from lab.house import House
from lab.servers import Mailpit
from lab.standins import Request, StandIn
from lab.telegram import Telegram
from lab.twilio import Twilio
from lab.waiting import now, wait_for

from .audit import CALL, CHAT, MAIL, SPEAKER, Arrival
from .load import MEMBER

CHAT_ID = -100
_SPOKEN_NAME = re.compile(r"alarm-\d+")


class Listener(StandIn):
    """Records what the media player of lab/room says."""

    def recipient(self, _request: Request) -> str:
        """Return the speaker, which is the only recipient."""
        return SPEAKER

    def success(self, _request: Request) -> web.Response:
        """Accept the request."""
        return web.Response()


class Callee(Twilio):
    """Twilio, with somebody who picks up every call."""

    def success(self, request: Request) -> web.Response:
        """Place a call, which is over at once."""
        response = super().success(request)
        for call in self.calls[-1:]:
            call.end()
        return response


@dataclass
class ExtraChannels:
    """The providers of a chat, calls and a speaker, which only a wide run has."""

    telegram: Telegram
    twilio: Callee
    listener: Listener
    chat_entity: str | None = None


@dataclass
class Household:
    """The channels under test: three phones, a mailbox, and optionally the extra channels."""

    house: House
    mailpit: Mailpit
    extra: ExtraChannels | None
    # Version numbers. A fault increments one to change the channel and rule names, the
    # sender or the mailbox.
    names: int = 0
    senders: int = 0
    mailboxes: int = 0

    def configuration(self) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return our section as it is now, and the other top-level keys."""
        sender = f"home{self.senders}@example.com"
        # The run sends more mails and makes more calls than the default budgets allow.
        channels = {MAIL: self.mailpit.channel(sender=sender, daily_limit=100_000)}
        others = {}
        if extra := self.extra:
            others["room"] = {"url": extra.listener.url}
            channels[CALL] = extra.twilio.voice_channel(daily_limit=1000)
            channels[SPEAKER] = {
                "type": "speaker",
                "entity_id": "media_player.room",
                "tts": "tts.room",
                "min_priority": "critical",
            }
            if extra.chat_entity:
                channels[CHAT] = {"type": "telegram", "entity_id": extra.chat_entity}
        alice = {"email": f"alice{self.mailboxes}@example.com", "phone": "+15555550123"}
        rule = {"match": {"type": MEMBER}, "via": "push", "group": {"wait": "1s"}}
        section = {
            # A shared channel is its key, so renaming one would delete it with its queue.
            "channels": {
                key if key in (CHAT, SPEAKER) else f"{key}_{self.names}": each
                for key, each in channels.items()
            },
            "people": {"alice": alice},
            "rules": {f"doors_{self.names}": rule},
        }
        return section, others

    def install(self) -> None:
        """Write what the first start needs."""
        if self.extra:
            self.house.install_lab_integration(
                "room", "media_player", "media_source", "tts"
            )
        section, others = self.configuration()
        self.house.configure(section, **others)

    def reload(self) -> None:
        """Have the running house take the configuration."""
        section, others = self.configuration()
        self.house.reload(section, **others)

    def add_chat(self) -> None:
        """Set up core's Telegram bot with one chat, and give that chat a channel."""
        if (extra := self.extra) is None:
            return
        house, telegram = self.house, extra.telegram
        form = {"platform": "broadcast", "api_key": telegram.token}
        form["additional_settings"] = {"api_endpoint": telegram.url}
        bot = house.add_integration("telegram_bot", form)
        path = "/api/config/config_entries/subentries/flow"
        step = house.owner.rest("POST", path, {"handler": [bot, "allowed_chat_ids"]})
        house.owner.rest("POST", f"{path}/{step['flow_id']}", {"chat_id": CHAT_ID})
        [extra.chat_entity] = wait_for(
            lambda: [
                each["entity_id"]
                for each in house.owner.command("config/entity_registry/list")
                if each["config_entry_id"] == bot and each["config_subentry_id"]
            ],
            "the chat's entity",
        )
        # Stop cleanly so that the chat is saved. A later kill might lose it.
        house.stop()
        section, others = self.configuration()
        house.boot(section, **others)

    def arrivals(self) -> Iterator[Arrival]:
        """Return every push, mail, post, call and speech."""
        for push in self.house.relay.accepted():
            yield Arrival(
                push.at,
                push.json.get("title") or push.json["message"],
                push.to,
                push.json["data"]["tag"],
            )
        epoch = time.time() - now()
        for mail in self.mailpit.summaries():
            at = datetime.fromisoformat(mail["Created"]).timestamp() - epoch
            yield Arrival(at, mail["Subject"], MAIL, mail["MessageID"])
        if (extra := self.extra) is None:
            return
        # These channels have no message id, so use the text as the key.
        for post in extra.telegram.accepted():
            if post.path.endswith("/sendMessage"):
                text = post.form["text"]
                yield Arrival(post.at, text.partition("\n")[0], CHAT, text)
        spoken = [(c.at, c.form["Twiml"], CALL) for c in extra.twilio.accepted()]
        spoken += [(s.at, s.body.decode(), SPEAKER) for s in extra.listener.accepted()]
        for at, words, destination in spoken:
            if name := _SPOKEN_NAME.search(words):
                yield Arrival(at, name[0], destination, name[0])
