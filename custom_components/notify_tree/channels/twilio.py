"""SMS through Twilio."""

from collections.abc import Callable
from http import HTTPStatus
import re
from typing import TYPE_CHECKING, Final, override

from homeassistant.helpers.importlib import async_import_module

from ..engine import Accepted, Reach
from ..schema import values
from ..schema.field import Field
from .base import Channel, ChannelError, Message
from .failures import bad_credentials
from .fields import PASSWORD, PHONE, TEXT, server, token
from .text import cut, fitting
from .web import ProviderReply

if TYPE_CHECKING:
    from .twilio_sdk import Account

# What Twilio advises for an SMS that every carrier passes on.
_SMS_LENGTH: Final = 320
_LEAST_TEXT_LENGTH: Final = 160
_LONGEST_LINK: Final = 1000
_BULLET: Final = re.compile("^• ", re.MULTILINE)
_CAUSES: Final = {
    21211: "the recipient's number is not valid",
    21408: "the account may not send to that country",
    21606: "the sender's number cannot send SMS from this account",
    21608: "a trial account can send only to verified numbers",
    21610: "the recipient has opted out",
    21612: "there is no route from the sender to the recipient",
    21614: "the recipient's number is not a mobile number",
}


class TwilioChannel(Channel):
    """Sends each message as one SMS."""

    fields = (
        Field("account_sid", token, TEXT, required=True),
        Field("auth_token", token, PASSWORD, required=True),
        Field("sender", values.phone, PHONE, required=True),
        server("https://api.twilio.com"),
    )
    reach = Reach.SMS

    @override
    async def async_send(self, message: Message) -> Accepted:
        sender, body = self.options["sender"], _body(message)
        reply = await self._async_call(
            lambda account: account.send(sender, message.address, body)
        )
        return Accepted(confirmed="sid" in reply.json())

    @override
    async def async_check(self) -> None:
        await self._async_call(lambda account: account.fetch())

    async def _async_call(
        self, call: Callable[[Account], ProviderReply]
    ) -> ProviderReply:
        sdk = await async_import_module(self.hass, f"{__package__}.twilio_sdk")
        login = [self.options[key] for key in ("url", "account_sid", "auth_token")]
        reply = await self.hass.async_add_executor_job(
            lambda: call(sdk.Account(*login))
        )
        if not reply.ok:
            raise _error(reply)
        return reply


def _body(message: Message) -> str:
    """Return the SMS. Only the words are cut, never the link or the reply hint."""
    words = "\n".join(part for part in (message.title, message.text) if part)
    # One bullet would take the SMS out of the cheap seven-bit alphabet.
    words = _BULLET.sub("- ", words)
    link = fitting(message.public_url, _LONGEST_LINK)
    ending = "".join(f"\n{part}" for part in (link, message.offer.reply_hint) if part)
    room = max(_SMS_LENGTH - _units(ending), _LEAST_TEXT_LENGTH)
    return cut(words, room, _units) + ending


def _units(text: str) -> int:
    """Return the length as an SMS counts it, where an emoji is two."""
    return len(text.encode("utf-16-le")) // 2


def _error(reply: ProviderReply) -> ChannelError:
    if reply.status == HTTPStatus.UNAUTHORIZED:
        return bad_credentials("Twilio refused the account SID or auth token")
    code = reply.json().get("code")
    if reply.status != HTTPStatus.BAD_REQUEST or not isinstance(code, int):
        return reply.error()
    why = f": {_CAUSES[code]}" if code in _CAUSES else ""
    return reply.error(f"Twilio refused the SMS{why} (error {code})")
