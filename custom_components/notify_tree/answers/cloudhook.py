"""A public address for a webhook, from Home Assistant Cloud."""

import asyncio
from contextlib import suppress
from typing import Final

from aiohttp import ClientError
from hass_nabucasa import CloudError
from hass_nabucasa.iot_base import NotConnected
from homeassistant.components import cloud
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback

from ..const import DOMAIN, LOGGER
from ..engine import MINUTE

_ASK_AGAIN_AFTER: Final = 5 * MINUTE
_ERRORS: Final = (
    cloud.CloudNotAvailable,
    CloudError,
    NotConnected,
    ClientError,
    OSError,
)


class Cloudhook:
    """Fetches the URL whenever the cloud connects, so that an alarm never has to wait for it."""

    def __init__(self, hass: HomeAssistant, webhook_id: str) -> None:
        """Start with no address."""
        self._hass = hass
        self._webhook_id = webhook_id
        self._url: str | None = None
        self._fetching: asyncio.Task[None] | None = None
        self._unsubscribe: CALLBACK_TYPE | None = None

    @property
    def url(self) -> str | None:
        """Return the URL, or None while the cloud is disconnected."""
        return self._url if cloud.async_is_connected(self._hass) else None

    @callback
    def async_start(self) -> None:
        """Follow the connection to the cloud."""
        self._unsubscribe = cloud.async_listen_connection_change(
            self._hass, self._on_connection
        )
        self._on_connection()

    @callback
    def async_stop(self) -> None:
        """Stop listening and fetching. The cloudhook stays registered for the next start."""
        if self._unsubscribe:
            self._unsubscribe()
        if self._fetching:
            self._fetching.cancel()

    async def async_remove(self) -> None:
        """Delete the cloudhook, if there is any."""
        with suppress(*_ERRORS, ValueError):
            await cloud.async_delete_cloudhook(self._hass, self._webhook_id)

    @callback
    def _on_connection(self, _state: cloud.CloudConnectionState | None = None) -> None:
        if self._fetching:
            self._fetching.cancel()
        self._fetching = self._hass.async_create_background_task(
            self._async_fetch(), f"{DOMAIN} cloudhook"
        )

    async def _async_fetch(self) -> None:
        # Forget the old URL, since the user may have logged in to another cloud
        # account.
        self._url = None
        while self._url is None and cloud.async_is_connected(self._hass):
            try:
                self._url = await cloud.async_get_or_create_cloudhook(
                    self._hass, self._webhook_id
                )
            except _ERRORS:
                LOGGER.warning(
                    "Home Assistant Cloud gave no webhook for the keys of calls"
                )
                await asyncio.sleep(_ASK_AGAIN_AFTER)
