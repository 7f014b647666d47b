"""The two HTTP endpoints that take answers with no login: links and SMS replies.

A refusal is returned, never raised as a 401: Home Assistant would count that as a
failed login, and log the URL.
"""

from collections.abc import Awaitable, Coroutine
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any, Final, Protocol
from urllib.parse import parse_qsl

from aiohttp import web
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.http import KEY_HASS, HomeAssistantView
from homeassistant.util.hass_dict import HassKey

from ..channels import twilio_sdk
from ..const import DOMAIN
from ..language import home_language
from . import link_page, links, sms, twilio_webhooks
from .opt_outs import OptOuts

_LONGEST_FORM: Final = 64 * 1024


class Run(Protocol):
    """Runs a job that unloading waits for."""

    def __call__[T](self, job: Coroutine[Any, Any, T]) -> Awaitable[T]:
        """Start the job."""


@dataclass(frozen=True, slots=True)
class AnswerHandlers:
    """What the views hand their requests to."""

    links: links.Links
    replies: sms.Replies
    opt_outs: OptOuts
    run: Run


# A view cannot be unregistered, so it finds None here while we are unloaded.
_HANDLERS: Final = HassKey[AnswerHandlers | None](f"{DOMAIN}_answers")


@callback
def async_serve(hass: HomeAssistant, handlers: AnswerHandlers) -> CALLBACK_TYPE:
    """Take requests until the returned callback is called."""
    if _HANDLERS not in hass.data:
        hass.http.register_view(LinkView)
        hass.http.register_view(SmsView)
    hass.data[_HANDLERS] = handlers

    @callback
    def stop() -> None:
        hass.data[_HANDLERS] = None

    return stop


class LinkView(HomeAssistantView):
    """Serves answer links. Only a POST answers, because mail scanners GET every link."""

    url = links.PATH
    name = f"api:{DOMAIN}:answer"
    requires_auth = False
    # ntfy's web app posts from its own origin. The token is the only credential.
    cors_allowed = True

    async def get(self, request: web.Request) -> web.Response:
        """Show what the link would answer."""
        return await _async_open_link(request, confirmed=False)

    head = get

    async def post(self, request: web.Request) -> web.Response:
        """Record the link's answer."""
        return await _async_open_link(request, confirmed=True)


async def _async_open_link(request: web.Request, *, confirmed: bool) -> web.Response:
    hass = request.app[KEY_HASS]
    pages = link_page.Pages(home_language(hass))
    shown = pages.notice(HTTPStatus.SERVICE_UNAVAILABLE, "unavailable")
    if handlers := hass.data[_HANDLERS]:
        token = request.query.get(links.TOKEN, "")
        # If the history cannot be read, show the "unavailable" page. A Repair reports
        # the cause.
        with suppress(HomeAssistantError):
            shown = await handlers.run(
                handlers.links.async_open(token, confirmed=confirmed)
            )
    return web.Response(
        status=shown.status,
        text=shown.html,
        content_type="text/html",
        headers=link_page.HEADERS,
    )


class SmsView(HomeAssistantView):
    """Twilio's webhook for incoming messages."""

    url = sms.PATH
    name = f"api:{DOMAIN}:sms"
    requires_auth = False

    async def post(self, request: web.Request) -> web.Response:
        """Take a reply, and say what to text back."""
        body = await request.clone(client_max_size=_LONGEST_FORM).read()
        if (handlers := request.app[KEY_HASS].data[_HANDLERS]) is None:
            return web.Response(status=HTTPStatus.SERVICE_UNAVAILABLE)
        form = dict(parse_qsl(body.decode(errors="replace"), keep_blank_values=True))
        signature = request.headers.get(twilio_webhooks.SIGNATURE, "")
        if not (
            channels := handlers.replies.signers(signature, request.raw_path, form)
        ):
            return web.Response(status=HTTPStatus.FORBIDDEN)
        number, reply = (form.get(name, "") for name in ("From", "Body"))
        if handlers.opt_outs.async_note_reply(channels, form):
            return _text_back(None)
        try:
            text = await handlers.run(
                handlers.replies.async_take(channels, number, reply)
            )
        except HomeAssistantError:
            text = home_language(request.app[KEY_HASS]).say("sms.unavailable")
        return _text_back(text)


def _text_back(text: str | None) -> web.Response:
    return web.Response(text=twilio_sdk.text_back(text), content_type="text/xml")
