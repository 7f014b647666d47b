"""A stand-in for Telegram's Bot API, which refuses what the API's manual rules out."""

import asyncio
from collections.abc import Mapping
from dataclasses import dataclass, field
from email import message_from_bytes
from itertools import count
import json
import time
from typing import Any

from aiohttp import web

from .standins import Request, StandIn

BOT = {"id": 4242, "is_bot": True, "first_name": "Home", "username": "home_bot"}
LONGEST_TEXT = 4096
LONGEST_TOAST = 200
LONGEST_CALLBACK_DATA = 64


class Refused(Exception):
    """A request that Telegram answers with 400."""


@dataclass
class Post:
    """A message, as its chat shows it now."""

    chat: int
    id: int
    text: str = ""
    # Each button's callback data, by its label.
    buttons: dict[str, str] = field(default_factory=dict)
    photo: bytes | None = None
    silent: bool = False
    reply_to: int | None = None

    def described(self) -> dict[str, Any]:
        """Return the API's Message object."""
        chat = _chat(self.chat)
        return {"message_id": self.id, "date": 1, "chat": chat, "text": self.text}


class Telegram(StandIn):
    """One bot. A recipient is a chat's id; a group's is negative."""

    token = f"{BOT['id']}:stand-in"

    def __init__(self, *chats: int) -> None:
        """Know some chats, in which nothing has been posted."""
        super().__init__()
        self.chats = chats
        self.posts: list[Post] = []
        # The pop-up text that was shown to the user after each button press.
        self.toasts: list[str] = []
        self._updates: list[dict[str, Any]] = []
        self._open_queries: set[str] = set()
        self._ids = count(1)

    def shown(self, chat: int) -> list[Post]:
        """Return a chat's messages, oldest first."""
        return [post for post in self.posts if post.chat == chat]

    def refuse(self, status: int, description: str, **fault: Any) -> None:
        """Answer as `fail` does, with the API's own error object."""
        body = {"ok": False, "error_code": status, "description": description}
        if wait := fault.get("retry_after"):
            body["parameters"] = {"retry_after": wait}
        self.fail(status, body=body, **fault)

    def press(self, post: Post, data: str, user: int) -> None:
        """Have a user send a button's data from below a message."""
        number = next(self._ids)
        self._open_queries.add(str(number))
        query = {
            "id": str(number),
            "from": {"id": user, "is_bot": False, "first_name": "Someone"},
            "chat_instance": str(post.chat),
            "message": post.described(),
            "data": data,
        }
        self._updates.append({"update_id": number, "callback_query": query})

    async def handle(self, request: web.Request) -> web.Response:
        """Hold a poll open until there is an update; record all other requests."""
        if request.path != f"/bot{self.token}/getUpdates":
            return await super().handle(request)
        asked = await request.post()
        offset = int(str(asked.get("offset", 0)))
        while True:
            updates = [each for each in self._updates if each["update_id"] >= offset]
            if updates or str(asked.get("timeout", 0)) == "0":
                return web.json_response({"ok": True, "result": updates})
            # Not `asyncio.sleep`, which never ends while a test has frozen the clock.
            await asyncio.to_thread(time.sleep, 0.01)

    def recipient(self, request: Request) -> str:
        """Return the chat's id."""
        return str(_parameters(request).get("chat_id", ""))

    def success(self, request: Request) -> web.Response:
        """Carry out a method."""
        bot, _, method = request.path.rpartition("/")
        if bot != f"/bot{self.token}":
            return _error(401, "Unauthorized")
        try:
            result = self._perform(method, _parameters(request))
        except Refused as refusal:
            return _error(400, f"Bad Request: {refusal}")
        if result is None:
            return _error(404, "Not Found")
        return web.json_response({"ok": True, "result": result})

    def _perform(self, method: str, given: Mapping[str, Any]) -> Any:
        if "chat_id" in given and int(given["chat_id"]) not in self.chats:
            raise Refused("chat not found")
        match method:
            case "sendMessage" | "sendPhoto":
                return self._post(given).described()
            case "editMessageText" | "editMessageReplyMarkup":
                return self._edit(given).described()
            case "answerCallbackQuery":
                return self._answer(given)
            case "getChat":
                gifts = "unlimited_gifts limited_gifts unique_gifts premium_subscription gifts_from_channels"
                return _chat(int(given["chat_id"])) | {
                    "accent_color_id": 0,
                    "max_reaction_count": 1,
                    "accepted_gift_types": dict.fromkeys(gifts.split(), False),
                }
        return {"getMe": BOT, "deleteWebhook": True}.get(method)

    def _post(self, given: Mapping[str, Any]) -> Post:
        post = Post(
            int(given["chat_id"]),
            next(self._ids),
            text="" if "photo" in given else _text(given),
            buttons=_buttons(given),
            photo=given.get("photo"),
            silent=given.get("disable_notification") == "true",
            reply_to=json.loads(given.get("reply_parameters", "{}")).get("message_id"),
        )
        self.posts.append(post)
        return post

    def _edit(self, given: Mapping[str, Any]) -> Post:
        for post in self.shown(int(given["chat_id"])):
            if post.id == int(given["message_id"]):
                edited = (
                    _text(given) if "text" in given else post.text,
                    _buttons(given),
                )
                if edited == (post.text, post.buttons):
                    raise Refused("message is not modified")
                post.text, post.buttons = edited
                return post
        raise Refused("message to edit not found")

    def _answer(self, given: Mapping[str, Any]) -> bool:
        if given["callback_query_id"] not in self._open_queries:
            raise Refused("query is too old or query ID is invalid")
        if len(given["text"]) > LONGEST_TOAST:
            raise Refused("MESSAGE_TOO_LONG")
        self._open_queries.remove(given["callback_query_id"])
        self.toasts.append(given["text"])
        return True


def _chat(chat: int) -> dict[str, Any]:
    if chat < 0:
        return {"id": chat, "type": "group", "title": f"Group {-chat}"}
    return {"id": chat, "type": "private", "first_name": f"User {chat}"}


def _parameters(request: Request) -> Mapping[str, Any]:
    """Return a form's fields, with an upload as its bytes."""
    kind = request.headers.get("Content-Type", "")
    if not kind.startswith("multipart/"):
        return request.form
    form = message_from_bytes(f"Content-Type: {kind}\r\n\r\n".encode() + request.body)
    return {
        str(part.get_param("name", header="Content-Disposition")): (
            part.get_payload(decode=bool(part.get_filename()))
        )
        for part in form.walk()
        if not part.is_multipart()
    }


def _text(given: Mapping[str, Any]) -> str:
    text: str = given.get("text", "").strip()
    if not text:
        raise Refused("message text is empty")
    if len(text.encode("utf-16-le")) > 2 * LONGEST_TEXT:
        raise Refused("message is too long")
    if "parse_mode" in given and any(text.count(mark) % 2 for mark in "_*`"):
        raise Refused("can't parse entities")
    return text


def _buttons(given: Mapping[str, Any]) -> dict[str, str]:
    rows = json.loads(given.get("reply_markup", "{}")).get("inline_keyboard", [])
    buttons = {each["text"]: each["callback_data"] for row in rows for each in row}
    if any(len(data.encode()) > LONGEST_CALLBACK_DATA for data in buttons.values()):
        raise Refused("BUTTON_DATA_INVALID")
    return buttons


def _error(status: int, description: str) -> web.Response:
    body = {"ok": False, "error_code": status, "description": description}
    return web.json_response(body, status=status)
