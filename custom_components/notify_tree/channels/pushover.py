"""Messages to Pushover, which repeats an alarm until it is acknowledged there."""

import asyncio
from base64 import b64encode
from collections.abc import Mapping
from dataclasses import replace
from http import HTTPStatus
import re
import time
from typing import Any, Final, override
from urllib.parse import quote

from aiohttp import hdrs
import probatio

from ..engine import (
    HOUR,
    Accepted,
    Acknowledged,
    Priority,
    Quota,
    Reach,
    Receipt,
    Stopped,
)
from ..phrases import say
from ..schema.field import Field
from .base import Channel, ChannelError, Message
from .failures import bad_credentials, permanent, spent, temporary
from .fields import PASSWORD, server, token
from .http_request import ProviderReply, async_request
from .text_limits import cut, fitting, one_line, printable

_TYPE: Final = "pushover"
_USER_KEY: Final = re.compile(r"[A-Za-z0-9]{30}")
_TEXT_LENGTH: Final = 1024
_TITLE_LENGTH: Final = 250
_LINK_BYTES: Final = 512
_PICTURE_BYTES: Final = 5 << 20
_PRIORITIES: Final = {
    Priority.LOW: "-1",
    Priority.NORMAL: "0",
    Priority.HIGH: "1",
    Priority.CRITICAL: "2",
}
# Repeat an alarm every minute. Pushover stops after 50 repeats, whatever `expire` says.
_REPEATING: Final = {"retry": "60", "expire": "10800"}
# A day's share of the 10,000 messages a month, so that one flood cannot use up the
# whole month's.
_DAILY_QUOTA: Final = 300
# Pushover asks clients to wait this many seconds after a failed request.
_RETRY_AFTER: Final = 5


class PushoverChannel(Channel):
    """Sends to each person's user key, and polls an alarm's receipt for its answer."""

    fields = (
        Field("token", token, PASSWORD, required=True),
        server("https://api.pushover.net"),
    )
    reach = Reach.LISTED
    has_login = True
    embeds_picture = True
    # Pushover allows one poll every 5 s. Together the waits last longer than `expire`.
    receipt_waits = (5,) * 120 + (15,) * 720

    @override
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        # Pushover allows two connections. Use one for sending and one for everything
        # else, so that a poll never delays an alarm.
        self._sending, self._polling = asyncio.Lock(), asyncio.Lock()

    @property
    @override
    def address(self) -> str:
        return _TYPE

    @property
    @override
    def daily_quota(self) -> int | None:
        return _DAILY_QUOTA

    @override
    async def async_check(self) -> None:
        limits = await self._async_request(hdrs.METH_GET, "apps/limits")
        if limits.get("remaining") == 0:
            raise _spent()

    @classmethod
    @override
    def check_address(cls, address: str) -> None:
        if not _USER_KEY.fullmatch(address):
            raise probatio.Invalid(say("invalid.pushover_key"))

    @override
    async def async_send(self, message: Message) -> Accepted:
        form, picture = _form(message), message.picture
        if picture and picture.content and len(picture.content) <= _PICTURE_BYTES:
            attachment = {
                "attachment_base64": b64encode(picture.content).decode(),
                "attachment_type": picture.content_type or "",
            }
            try:
                return await self._async_post(form | attachment)
            except ChannelError as error:
                # Pushover may have refused only the picture, and the text has to go.
                if not error.failure.permanent:
                    raise
        if picture and (link := fitting(picture.public_url, _LINK_BYTES)):
            form.setdefault("url", link)
        return await self._async_post(form)

    @override
    async def async_inquire(self, reference: str) -> Receipt:
        try:
            receipt = await self._async_request(hdrs.METH_GET, _path_of(reference))
        except ChannelError as error:
            if not error.failure.permanent or error.failure.quota:
                raise
            # Pushover blocks an IP address that keeps making requests that it refuses.
            return Stopped()
        if receipt.get("acknowledged"):
            return Acknowledged(_TYPE)
        return Stopped() if receipt.get("expired") else None

    @override
    async def async_cancel(self, reference: str) -> None:
        await self._async_request(hdrs.METH_POST, f"{_path_of(reference)}/cancel")

    async def _async_post(self, form: Mapping[str, str]) -> Accepted:
        try:
            sent = await self._async_request(hdrs.METH_POST, "messages", form)
        except ChannelError as error:
            wait = error.failure.retry_after or _RETRY_AFTER
            raise ChannelError(replace(error.failure, retry_after=wait)) from None
        # Pushover reports success even if the user has no device to deliver to.
        if "no active devices" in str(sent.get("info")):
            raise permanent(say("failure.pushover.no_device"))
        if isinstance(receipt := sent.get("receipt"), str):
            return Accepted(reference=receipt, repeats=True)
        return Accepted()

    async def _async_request(
        self, method: str, path: str, form: Mapping[str, str] | None = None
    ) -> Mapping[str, Any]:
        fields = {"token": self.options["token"], **(form or {})}
        request = {"params" if method == hdrs.METH_GET else "data": fields}
        url = f"{self.options['url']}/1/{path}.json"
        async with self._sending if form else self._polling:
            reply = await async_request(self.hass, "Pushover", method, url, **request)
        if not (reply.ok and reply.json().get("status") == 1):
            raise _error(reply)
        return reply.json()


def _form(message: Message) -> dict[str, str]:
    priority = Priority.LOW if message.silent else message.priority
    form = {"user": message.address, "priority": _PRIORITIES[priority]}
    form["message"] = message.with_links(printable(message.text), _TEXT_LENGTH)
    if message.is_alarm:
        form |= _REPEATING
    if message.title:
        form["title"] = cut(one_line(message.title), _TITLE_LENGTH)
    if link := fitting(message.public_url, _LINK_BYTES):
        form["url"] = link
    return form


def _path_of(receipt: str) -> str:
    return f"receipts/{quote(receipt, safe='')}"


def _spent() -> ChannelError:
    # More messages can be bought at any time, so try again in an hour and not next
    # month.
    return spent(say("failure.pushover.spent"), Quota(0, time.time() + HOUR, size=None))


def _error(reply: ProviderReply) -> ChannelError:
    if reply.ok:
        return temporary(say("failure.pushover.not_pushover"))
    if reply.status == HTTPStatus.TOO_MANY_REQUESTS:
        return _spent()
    if reply.json().get("token") == "invalid":
        return bad_credentials(say("failure.pushover.token"))
    if reply.json().get("user") == "invalid":
        return permanent(say("failure.pushover.user"))
    return reply.error()
