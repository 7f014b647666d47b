"""Messages to an ntfy topic."""

from base64 import b64encode
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
from io import BytesIO
from math import inf
import re
import time
from typing import Any, Final, override

from homeassistant.core import HomeAssistant
from homeassistant.helpers.json import json_bytes, json_dumps
import probatio
from yarl import URL

from ..engine import DAY, HOUR, Accepted, Priority, Purpose, Quota
from ..phrases import say
from ..schema import values
from ..schema.field import Field
from ..schema.mapping import Key
from .base import Channel, ChannelError, Message, Picture
from .failures import bad_credentials, spent, temporary
from .fields import LOGIN, PASSWORD, TEXT, check_login, server, token
from .http_request import ProviderReply, async_request
from .recent_messages import note_key, remember
from .text_limits import (
    WORD_JOINER,
    cut,
    fingerprint,
    fitting,
    json_size,
    label,
    one_line,
)

_NAME: Final = re.compile(r"[-_A-Za-z0-9]{1,64}")
_REQUEST_BYTES: Final = 8000
_TEXT_BYTES: Final = 4000
_TITLE_BYTES: Final = 250
_LINK_BYTES: Final = 2000
_BUTTONS: Final = 3
_PRIORITIES: Final = {
    Priority.LOW: 2,
    Priority.NORMAL: 3,
    Priority.HIGH: 4,
    Priority.CRITICAL: 5,
}
_NO_SUCH_PRIORITY: Final = 6
_BAD_PRIORITY_CODE: Final = 40007
_DAILY_LIMIT_CODE: Final = 42908


def _topic(value: Any) -> str:
    topic = values.text(value)
    if not _NAME.fullmatch(topic):
        raise probatio.Invalid(say("invalid.ntfy_topic", url=Key("url")))
    return topic


_PUBLIC_QUOTA: Final = 250
# How often to ask the server for the quota. In between, the engine counts it down.
_ASK_QUOTA_EVERY: Final = HOUR


class NtfyChannel(Channel):
    """Publishes to one topic. A message replaces the earlier one with the same tag."""

    has_login = True
    fields = (
        Field("topic", _topic, TEXT, required=True),
        server("https://ntfy.sh"),
        Field("token", token, PASSWORD),
        *LOGIN,
    )
    updatable = True
    embeds_picture = True
    _ask_quota_at = -inf

    @classmethod
    @override
    async def async_validate(
        cls, hass: HomeAssistant, options: dict[str, Any]
    ) -> dict[str, Any]:
        if options["token"] and options["username"]:
            raise probatio.Invalid(
                say("invalid.token_with_login", username=Key("username")),
                path=["token"],
            )
        check_login(options)
        return options

    @property
    @override
    def address(self) -> str:
        # On a public server, the topic is the password.
        return f"ntfy:{fingerprint(f'{self.options["url"]}/{self.options["topic"]}')}"

    @property
    @override
    def daily_quota(self) -> int | None:
        is_public = URL(self.options["url"]).host == "ntfy.sh"
        return _PUBLIC_QUOTA if is_public and not self._has_account else None

    @property
    def _has_account(self) -> bool:
        return bool(self.options["token"] or self.options["username"])

    @override
    async def async_send(self, message: Message) -> Accepted:
        accepted = await self._async_publish(message)
        if self._has_account and time.monotonic() >= self._ask_quota_at:
            self._ask_quota_at = time.monotonic() + _ASK_QUOTA_EVERY
            # The message has been sent, so a failure to read the quota is ignored.
            with suppress(ChannelError):
                return replace(accepted, quota=await self._async_quota())
        return accepted

    async def _async_quota(self) -> Quota | None:
        """Return what is left of the account's own daily quota."""
        match (await self.async_call_server("GET", "v1/account")).json():
            case {
                "limits": {"messages": int(size)},
                "stats": {"messages_remaining": int(left)},
            } if size:
                return Quota(left, _next_midnight(), size)
        return None

    async def _async_publish(self, message: Message) -> Accepted:
        notes = self.facilities.notes
        note = note_key("ntfy", self.address, message.tag)
        earlier: str | None = notes.get(note, {}).get("id")
        sequence_id = earlier or _sequence_id(message.tag)
        if message.purpose is Purpose.CLEAR:
            cleared = await self._async_clear(sequence_id)
            notes.pop(note, None)
            return cleared
        if _must_ring(message):
            # Android makes no sound for an id that it is showing already.
            sequence_id = fingerprint(message.key)
        accepted = await self._async_post(message, sequence_id)
        remember(notes, note, id=sequence_id)
        if earlier is None or earlier == sequence_id:
            return accepted
        # Ignore a failure to clear the old message, since a retry would ring again.
        with suppress(ChannelError):
            await self._async_clear(earlier)
        return replace(accepted, cost=2)

    async def _async_clear(self, sequence_id: str) -> Accepted:
        path = f"{self.options['topic']}/{sequence_id}/clear"
        reply = await self.async_call_server("PUT", path)
        if reply.status == HTTPStatus.NOT_FOUND:
            # A server from before 2026 has no `clear` endpoint, which is not a failure.
            return Accepted(confirmed=False)
        return _accepted(reply)

    async def _async_post(self, message: Message, sequence_id: str) -> Accepted:
        topic, post = self.options["topic"], _post(message, sequence_id)
        if message.picture and message.picture.content:
            # Whatever goes wrong with the picture, the text still has to go.
            with suppress(ChannelError):
                return await self._async_upload(post, message.picture)
        if message.picture and fitting(message.picture.public_url, _LINK_BYTES):
            post["attach"] = message.picture.public_url
        reply = await self.async_call_server("POST", "", json={"topic": topic, **post})
        if reply.status == HTTPStatus.BAD_REQUEST and post.pop("attach", None):
            reply = await self.async_call_server(
                "POST", "", json={"topic": topic, **post}
            )
        return _accepted(reply)

    @override
    async def async_check(self) -> None:
        # Test the login without publishing: send an invalid priority. The server checks
        # the right to publish first, so a priority error means success.
        probe = {"topic": self.options["topic"], "priority": _NO_SUCH_PRIORITY}
        reply = await self.async_call_server("POST", "", json=probe)
        if reply.json().get("code") != _BAD_PRIORITY_CODE:
            raise _error(reply)

    async def _async_upload(self, post: dict[str, Any], picture: Picture) -> Accepted:
        """Publish with the picture as the request's body, and the other fields in the query."""
        query = {
            key.replace("_", "-"): value
            if isinstance(value, str)
            else json_dumps(value)
            for key, value in post.items()
        }
        # In a query, the server reads a backslash and an n as a line break.
        query["message"] = query["message"].replace("\\n", f"\\{WORD_JOINER}n")
        reply = await self.async_call_server(
            "PUT",
            self.options["topic"],
            params={**query, "filename": picture.filename},
            data=BytesIO(picture.content or b""),
        )
        return _accepted(reply)

    async def async_call_server(
        self, method: str, path: str, **request: Any
    ) -> ProviderReply:
        """Make a request with the channel's login, at a path below the server's URL."""
        options, headers = self.options, {}
        if options["token"]:
            headers["Authorization"] = f"Bearer {options['token']}"
        elif options["username"]:
            login = f"{options['username']}:{options['password']}".encode()
            headers["Authorization"] = f"Basic {b64encode(login).decode()}"
        url = f"{options['url']}/{path}"
        return await async_request(
            self.hass, say("provider.ntfy"), method, url, headers=headers, **request
        )


def _must_ring(message: Message) -> bool:
    is_quiet = message.silent or message.priority is Priority.LOW
    return message.purpose is Purpose.MESSAGE and not is_quiet


def _post(message: Message, sequence_id: str) -> dict[str, Any]:
    """Return the fields of a message, leaving room for a picture's URL."""
    is_update = message.purpose is Purpose.UPDATE
    post: dict[str, Any] = {
        "sequence_id": sequence_id,
        "priority": _PRIORITIES[Priority.LOW if is_update else message.priority],
    }
    if message.title and message.text:
        post["title"] = cut(one_line(message.title), _TITLE_BYTES, json_size)
    if fitting(message.public_url, _LINK_BYTES):
        post["click"] = message.public_url
    actions = [
        {
            "action": "http",
            "method": "POST",
            "label": label(button.title),
            "url": button.link,
            "clear": True,
        }
        for button in message.offer.buttons[:_BUTTONS]
        if button.link and not is_update
    ]
    if actions:
        post["actions"] = actions
    room = _REQUEST_BYTES - len(json_bytes(post)) - bool(message.picture) * _LINK_BYTES
    text = message.text or message.title or ""
    post["message"] = cut(text, min(room, _TEXT_BYTES), json_size)
    return post


def _sequence_id(tag: str) -> str:
    return tag if _NAME.fullmatch(tag) else fingerprint(tag)


def _next_midnight() -> float:
    """Return the next midnight UTC, when an ntfy server resets its daily counts."""
    return (time.time() // DAY + 1) * DAY


def _accepted(reply: ProviderReply) -> Accepted:
    if not (reply.ok and "id" in reply.json()):
        raise _error(reply)
    return Accepted()


def _error(reply: ProviderReply) -> ChannelError:
    if reply.ok:
        return temporary(say("failure.ntfy.not_ntfy"))
    if reply.status == HTTPStatus.UNAUTHORIZED:
        return bad_credentials(say("failure.ntfy.credentials"))
    if reply.status == HTTPStatus.FORBIDDEN:
        return bad_credentials(say("failure.ntfy.forbidden"))
    if reply.json().get("code") == _DAILY_LIMIT_CODE:
        return spent(say("failure.ntfy.spent"), Quota(0, _next_midnight(), size=None))
    return reply.error()
