"""E-mail through Resend's API."""

from base64 import b64encode
from http import HTTPStatus
from io import BytesIO
from typing import Any, Final, override

from homeassistant.helpers.json import json_bytes

from ..engine import Accepted, Reach
from ..phrases import say
from ..schema.field import Field
from .base import Channel, ChannelError, Message
from .failures import bad_credentials, temporary
from .fields import PASSWORD, server, token
from .http_request import ProviderReply, async_request
from .mail_layout import PICTURE_ID, SENDER, compose
from .text_limits import fingerprint

_CAUSES: Final = {
    "daily_quota_exceeded": say("failure.resend.daily_quota"),
    "monthly_quota_exceeded": say("failure.resend.monthly_quota"),
    "invalid_from_address": say("failure.resend.sender"),
}


class ResendChannel(Channel):
    """Sends each mail under an idempotency key, so that a retry adds no copy."""

    has_login = True
    fields = (
        Field("api_key", token, PASSWORD, required=True),
        SENDER,
        server("https://api.resend.com"),
    )
    reach = Reach.EMAIL
    pace = 0.5
    identical_retries = True
    embeds_picture = True

    @override
    async def async_send(self, message: Message) -> Accepted:
        body = await self.hass.async_add_executor_job(
            _build, message, self.options["sender"]
        )
        reply = await self._async_post(body, message.key)
        if reply.json().get("name") == "invalid_idempotent_request":
            # An earlier attempt used this key with a different body. We cannot know
            # whether it was sent, so send this one under a new key.
            key = f"{message.key}-{fingerprint(body.decode())}"
            reply = await self._async_post(body, key)
        if not reply.ok:
            raise _error(reply)
        return Accepted(confirmed="id" in reply.json())

    @override
    async def async_check(self) -> None:
        reply = await self._async_request("GET", "domains", {})
        # A send-only key gets `restricted_api_key` here, which still proves that it is
        # valid.
        if not reply.ok and reply.json().get("name") != "restricted_api_key":
            raise _error(reply)

    async def _async_post(self, body: bytes, key: str) -> ProviderReply:
        headers = {"Content-Type": "application/json", "Idempotency-Key": key}
        return await self._async_request("POST", "emails", headers, body)

    async def _async_request(
        self, method: str, path: str, headers: dict[str, str], body: bytes | None = None
    ) -> ProviderReply:
        return await async_request(
            self.hass,
            "Resend",
            method,
            f"{self.options['url']}/{path}",
            headers={"Authorization": f"Bearer {self.options['api_key']}", **headers},
            data=body and BytesIO(body),
        )


def _build(message: Message, sender: str) -> bytes:
    mail = compose(message, sender)
    body: dict[str, Any] = {
        "from": sender,
        "to": [message.address],
        "subject": mail.subject,
        "text": mail.text,
        "html": mail.html,
        "headers": mail.headers,
    }
    if mail.picture and mail.picture.content:
        body["attachments"] = [
            {
                "filename": mail.picture.filename,
                "content": b64encode(mail.picture.content).decode(),
                "content_type": mail.picture.content_type,
                "content_id": PICTURE_ID,
            }
        ]
    return json_bytes(body)


def _error(reply: ProviderReply) -> ChannelError:
    answer = reply.json()
    name = str(answer.get("name"))
    # A bad key comes as 400, 401 or 403, at times under a general name.
    if (
        reply.status == HTTPStatus.UNAUTHORIZED
        or name.endswith("_api_key")
        or "API key" in str(answer.get("message"))
    ):
        return bad_credentials(say("failure.resend.credentials"))
    if name == "concurrent_idempotent_requests":
        return temporary(say("failure.resend.busy"))
    if reply.status == HTTPStatus.FORBIDDEN:
        return reply.error(say("failure.resend.domain"))
    return reply.error(_CAUSES.get(name))
