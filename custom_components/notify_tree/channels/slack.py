"""Messages to a Slack incoming webhook."""

from html import escape
from http import HTTPStatus
from typing import Any, Final, override

from ..engine import Accepted
from ..phrases import say
from ..schema import values
from ..schema.field import Field
from .base import Channel, ChannelError, Message
from .failures import bad_credentials
from .fields import PASSWORD
from .http_request import ProviderReply, async_request
from .text_limits import cut, fingerprint, one_line

_HEADER_LENGTH: Final = 150
_SECTION_LENGTH: Final = 3000
_REVOKED: Final = frozenset(
    {"invalid_token", "no_active_hooks", "no_service", "no_service_id"}
    | {"no_team", "team_disabled"}
)
_CAUSES: Final = {
    "action_prohibited": say("failure.slack.forbidden"),
    "channel_is_archived": say("failure.slack.archived"),
    "channel_not_found": say("failure.slack.gone"),
}


class SlackChannel(Channel):
    """Posts as plain text, so that a message cannot add formatting, mentions or disguised links."""

    has_login = True
    fields = (Field("webhook_url", values.http_url, PASSWORD, required=True),)
    pace = 1

    @property
    @override
    def address(self) -> str:
        return f"slack:{fingerprint(self.options['webhook_url'])}"

    @override
    async def async_send(self, message: Message) -> Accepted:
        reply = await self._async_post(_post(message))
        if not reply.ok:
            raise _error(reply)
        return Accepted(confirmed=_word(reply) == "ok")

    @override
    async def async_check(self) -> None:
        # An empty post sends nothing, and only a live webhook complains of the missing
        # text.
        reply = await self._async_post({})
        alive = reply.status == HTTPStatus.BAD_REQUEST and _word(reply) not in _REVOKED
        if not (reply.ok or alive):
            raise _error(reply)

    async def _async_post(self, post: dict[str, Any]) -> ProviderReply:
        url = self.options["webhook_url"]
        return await async_request(self.hass, "Slack", "POST", url, json=post)


def _post(message: Message) -> dict[str, Any]:
    title, text = one_line(message.title or ""), message.text.strip()
    blocks: list[dict[str, Any]] = []
    if title:
        blocks.append({"type": "header", "text": _plain(title, _HEADER_LENGTH)})
    if text:
        blocks.append({"type": "section", "text": _plain(text, _SECTION_LENGTH)})
    if links := _links(message):
        marked_up = {"type": "mrkdwn", "text": links, "verbatim": True}
        blocks.append({"type": "section", "text": marked_up})
    preview = "\n".join(part for part in (title, text) if part)
    return {
        "text": _fitted(preview, _SECTION_LENGTH),
        "blocks": blocks,
        "mrkdwn": False,
        "unfurl_links": False,
        "unfurl_media": False,
    }


def _links(message: Message) -> str:
    """Return a line of links for the answers, the URL and the picture.

    Real buttons would need a Slack app, and an image that Slack cannot load would fail
    the whole post.
    """
    links = [(button.title, button.link) for button in message.offer.buttons]
    links.append((message.say("button.open"), message.public_url))
    links.append(
        (
            message.say("button.picture"),
            message.picture.public_url if message.picture else None,
        )
    )
    line = ""
    for title, link in links:
        if link:
            target = _escape(link).replace("|", "%7C")
            longer = (
                f"{line}  ·  " * bool(line) + f"<{target}|{_escape(one_line(title))}>"
            )
            line = longer if len(longer) <= _SECTION_LENGTH else line
    return line


def _plain(text: str, limit: int) -> dict[str, Any]:
    return {"type": "plain_text", "text": _fitted(text, limit), "emoji": False}


def _fitted(text: str, limit: int) -> str:
    return _escape(cut(text, limit, lambda part: len(_escape(part))))


def _escape(text: str) -> str:
    return escape(text, quote=False)


def _word(reply: ProviderReply) -> str:
    return reply.body.decode(errors="replace").strip()


def _error(reply: ProviderReply) -> ChannelError:
    if (word := _word(reply)) in _REVOKED:
        return bad_credentials(say("failure.slack.credentials"))
    return reply.error(_CAUSES.get(word))
