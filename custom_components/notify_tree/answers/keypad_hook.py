"""The webhook to which Twilio posts a call's key press, by a cloudhook or a public URL."""

from collections.abc import Awaitable, Callable
from http import HTTPStatus
from typing import TYPE_CHECKING, Final
from urllib.parse import parse_qsl

from aiohttp import hdrs, web
from homeassistant.components import webhook
from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.importlib import async_import_module

from ..const import DOMAIN, LOGGER, NAME
from ..coordinator import Coordinator
from . import twilio_webhooks

if TYPE_CHECKING:
    from .cloudhook import Cloudhook

# The id need not be secret, because a request is accepted only with Twilio's signature.
WEBHOOK_ID: Final = f"{DOMAIN}_call"

_PATH: Final = webhook.async_generate_path(WEBHOOK_ID)
_CHANNEL_TYPE: Final = "twilio_voice"

# Given a call's SID, the key and the hook's URL, returns TwiML, or None to refuse.
type OnKey = Callable[[str, str, str], Awaitable[str | None]]


class KeypadHook:
    """Serves the webhook, and verifies Twilio's signature.

    The signature is checked against our known public URLs, and never against the URL
    that the request claims.
    """

    def __init__(self, hass: HomeAssistant, coordinator: Coordinator) -> None:
        """Start with no cloudhook."""
        self._hass = hass
        self._coordinator = coordinator
        self._cloudhook: Cloudhook | None = None
        self._is_serving = self._warned = False

    @property
    def url(self) -> str | None:
        """Return where Twilio can reach us now, if anywhere."""
        return next(iter(self._urls()), None)

    async def async_serve(self, on_key: OnKey) -> None:
        """Register the webhook, once a `twilio_voice` channel is configured."""
        channels = self._coordinator.settings.channels.values()
        if self._is_serving or all(each.type != _CHANNEL_TYPE for each in channels):
            return

        async def handle(
            _hass: HomeAssistant, _id: str, request: web.Request
        ) -> web.Response:
            return await self._async_handle(request, on_key)

        hass, self._is_serving = self._hass, True
        webhook.async_register(
            hass, DOMAIN, NAME, WEBHOOK_ID, handle, allowed_methods=[hdrs.METH_POST]
        )
        if cloudhook := await _async_cloudhook(hass):
            self._cloudhook = cloudhook
            cloudhook.async_start()

    @callback
    def async_stop(self) -> None:
        """Take no more requests."""
        webhook.async_unregister(self._hass, WEBHOOK_ID)
        if self._cloudhook:
            self._cloudhook.async_stop()

    async def _async_handle(self, request: web.Request, on_key: OnKey) -> web.Response:
        try:
            form = dict(parse_qsl(await request.text(), keep_blank_values=True))
        except UnicodeError, LookupError:
            form = {}
        signature = request.headers.get(twilio_webhooks.SIGNATURE, "")
        if url := self._signed_url(signature, form):
            sid, key = (form.get(name, "") for name in ("CallSid", "Digits"))
            if script := await on_key(sid, key, url):
                return web.Response(text=script, content_type="text/xml")
        elif not self._warned:
            # Warn only once, since anybody can send such a request and could flood the
            # log.
            self._warned = True
            LOGGER.warning("Ignored a call's key without Twilio's signature")
        return web.Response(status=HTTPStatus.FORBIDDEN)

    def _signed_url(self, signature: str, form: twilio_webhooks.Form) -> str | None:
        settings = self._coordinator.settings
        for url in self._urls():
            if twilio_webhooks.signers(settings, _CHANNEL_TYPE, signature, [url], form):
                return url
        return None

    def _urls(self) -> list[str]:
        public = twilio_webhooks.public_urls(
            self._hass, self._coordinator.settings, _PATH
        )
        # Prefer the cloudhook, since the external URL may be reachable only through a
        # VPN.
        hooked = self._cloudhook.url if self._cloudhook else None
        return [hooked, *public] if hooked else public


async def async_remove_cloudhook(hass: HomeAssistant) -> None:
    """Give up the cloudhook, if there is any."""
    if cloudhook := await _async_cloudhook(hass):
        await cloudhook.async_remove()


async def _async_cloudhook(hass: HomeAssistant) -> Cloudhook | None:
    # Import the cloud integration only if the home uses it, since that takes seconds.
    if "cloud" not in hass.config.components:
        return None
    module = await async_import_module(hass, f"{__package__}.cloudhook")
    cloudhook: Cloudhook = module.Cloudhook(hass, WEBHOOK_ID)
    return cloudhook
