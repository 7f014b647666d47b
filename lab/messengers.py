"""Stand-ins for the servers behind core's Signal and Discord integrations."""

import json
import re
from typing import Any

from aiohttp import web

from .standins import Request, StandIn

_NUMBER_OR_GROUP = re.compile(r"\+[1-9]\d{6,14}|group\.\S+")
_CHANNEL = re.compile(r"/channels/(\d+)(/messages)?$")
_LONGEST_ON_DISCORD = 2000
_BOT = {"id": "1", "username": "home", "discriminator": "0", "avatar": None}


class Signal(StandIn):
    """The signal-cli REST API. A recipient is a number or a group."""

    # Whom the action sends to when it is given no target.
    default_recipient = "+15555550199"

    def notifier(self) -> dict[str, Any]:
        """Return the entry of `notify:` that makes the action `notify.signal`."""
        return {
            "platform": "signal_messenger",
            "name": "signal",
            "url": self.url,
            "number": "+15555550100",
            "recipients": [self.default_recipient],
        }

    async def handle(self, request: web.Request) -> web.Response:
        """Describe the server, or take a message."""
        if request.path == "/v1/about":
            about = {"versions": ["v1", "v2"], "build": 2, "mode": "normal"}
            return web.json_response(about)
        return await super().handle(request)

    def recipient(self, request: Request) -> str:
        """Return the recipients, joined by commas."""
        return ",".join(map(str, request.json["recipients"]))

    def success(self, request: Request) -> web.Response:
        """Send to valid recipients."""
        if not all(map(_NUMBER_OR_GROUP.fullmatch, request.to.split(","))):
            return web.json_response({"error": "Invalid recipient"}, status=400)
        return web.json_response({"timestamp": "1"}, status=201)


class Discord(StandIn):
    """Discord's API. A recipient is a channel's id."""

    async def handle(self, request: web.Request) -> web.Response:
        """Describe the bot or a channel, or take a message."""
        if request.method == "POST":
            return await super().handle(request)
        if found := _CHANNEL.search(request.path):
            return _plain_json({"id": found[1], "type": 1, "recipients": [_BOT]})
        return _plain_json(_BOT)

    def recipient(self, request: Request) -> str:
        """Return the id of the Discord channel that a request posts to."""
        found = _CHANNEL.search(request.path)
        return found[1] if found else ""

    @staticmethod
    def content(request: Request) -> str:
        """Return a message's text."""
        return json.loads(request.form["payload_json"])["content"]

    def success(self, request: Request) -> web.Response:
        """Post a message that is short enough."""
        if len(content := self.content(request)) > _LONGEST_ON_DISCORD:
            return _plain_json({"code": 50035, "message": "Invalid Form Body"}, 400)
        lists = ("attachments", "embeds", "mentions", "mention_roles")
        return _plain_json(
            {"id": "2", "type": 0, "author": _BOT, "content": content}
            | {"edited_timestamp": None}
            | dict.fromkeys(("pinned", "tts", "mention_everyone"), False)
            | {key: [] for key in lists}
        )


def _plain_json(body: dict[str, Any], status: int = 200) -> web.Response:
    """Answer with no charset in the content type, which nextcord would take for text."""
    data = json.dumps(body).encode()
    return web.Response(body=data, status=status, content_type="application/json")
