"""The base class of Twilio's SMS and voice channels."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any, ClassVar, Final, override
from urllib.parse import quote

from aiohttp import encode_basic_auth, hdrs
from homeassistant.core import HomeAssistant

from ..engine import Accepted, Failure
from ..phrases import say
from ..schema.field import Field
from . import twilio_sdk
from .base import Channel, ChannelError
from .failures import bad_credentials
from .fields import PASSWORD, TEXT, server, token
from .http_request import ProviderReply, async_request

_OPTED_OUT: Final = 21610
_REFUSALS: Final = (HTTPStatus.BAD_REQUEST, HTTPStatus.FORBIDDEN)


def account_fields(sender: Field) -> tuple[Field, ...]:
    """Return the keys of a Twilio channel."""
    return (
        Field("account_sid", token, TEXT, required=True),
        Field("auth_token", token, PASSWORD, required=True),
        sender,
        server("https://api.twilio.com"),
    )


def failure_of(key: str, code: int) -> Failure:
    """Return the failure for one of Twilio's error codes, with advice if there is any."""
    cause = say(key, form=code, code=code)
    return Failure(cause, permanent=True, opted_out=code == _OPTED_OUT)


class TwilioAccountChannel(Channel):
    """Creates a message or a call through Twilio's API, and polls it for the outcome."""

    has_login = True
    # `Messages` or `Calls`.
    resource: ClassVar[str]
    # The key of the phrase for a refusal. An error code that has its own advice has a
    # variant of it, `<key>.<code>`.
    refusal: ClassVar[str]

    @classmethod
    @override
    async def async_validate(
        cls, hass: HomeAssistant, options: dict[str, Any]
    ) -> dict[str, Any]:
        await twilio_sdk.async_import(hass)
        return options

    @override
    async def async_check(self) -> None:
        await self._async_request("")

    async def async_create(self, form: Mapping[str, str]) -> Accepted:
        """Have Twilio queue a message or a call."""
        sid = (await self._async_request(f"/{self.resource}", form)).get("sid")
        if isinstance(sid, str):
            return Accepted(reference=sid)
        return Accepted(confirmed=False)

    async def async_read(self, sid: str) -> Mapping[str, Any]:
        """Fetch the current state of a message or a call."""
        return await self._async_request(f"/{self.resource}/{quote(sid, safe='')}")

    async def _async_request(
        self, path: str, form: Mapping[str, str] | None = None
    ) -> Mapping[str, Any]:
        """Read a resource of the account, or with a form create a resource."""
        sid, secret = self.options["account_sid"], self.options["auth_token"]
        reply = await async_request(
            self.hass,
            "Twilio",
            hdrs.METH_POST if form else hdrs.METH_GET,
            f"{self.options['url']}/2010-04-01/Accounts/{quote(sid, safe='')}{path}.json",
            headers={hdrs.AUTHORIZATION: encode_basic_auth(sid, secret)},
            data=form,
        )
        if not reply.ok:
            raise _error(reply, self.refusal)
        return reply.json()


def _error(reply: ProviderReply, refusal: str) -> ChannelError:
    if reply.status == HTTPStatus.UNAUTHORIZED:
        return bad_credentials(say("failure.twilio.credentials"))
    code = reply.json().get("code")
    if reply.status in _REFUSALS and isinstance(code, int):
        return ChannelError(failure_of(refusal, code))
    return reply.error()
