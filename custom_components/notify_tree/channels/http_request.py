"""One HTTP request to a provider, and what its status means."""

from collections.abc import Mapping
from email.utils import parsedate_to_datetime
from http import HTTPStatus
import time
from typing import Any, Final, NamedTuple

from aiohttp import (
    ClientConnectorError,
    ClientError,
    ClientSSLError,
    ClientTimeout,
    ConnectionTimeoutError,
    hdrs,
)
from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from homeassistant.util.json import json_loads_object

from ..engine import DAY, Failure
from ..phrases import say
from .base import ChannelError
from .failures import insecure, timed_out, unreachable

# The connect timeout is the shorter one, so that we can tell a request that was never
# sent from one that got no response.
TIMEOUT: Final = ClientTimeout(total=10, connect=8)

_SUCCESS: Final = range(HTTPStatus.OK, HTTPStatus.MULTIPLE_CHOICES)
_TEMPORARY: Final = frozenset(
    {HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.TOO_EARLY, HTTPStatus.TOO_MANY_REQUESTS}
)


class ProviderReply(NamedTuple):
    """A provider's answer. Its body may echo secrets, so it is never shown."""

    provider: str
    status: int
    headers: Mapping[str, str]
    body: bytes

    @property
    def ok(self) -> bool:
        """Return whether the status says success."""
        return self.status in _SUCCESS

    def json(self) -> Mapping[str, Any]:
        """Return the body's JSON object, or an empty object for a proxy's page."""
        try:
            return json_loads_object(self.body)
        except ValueError:
            return {}

    def error(self, cause: str | None = None) -> ChannelError:
        """Return the failure that the status stands for, with a better cause if any."""
        temporary = (
            self.status in _TEMPORARY or self.status >= HTTPStatus.INTERNAL_SERVER_ERROR
        )
        return ChannelError(
            Failure(
                cause
                or say(self._phrase_key(), provider=self.provider, status=self.status),
                permanent=not temporary,
                retry_after=self._retry_after() if temporary else None,
                may_have_left=self.status == HTTPStatus.GATEWAY_TIMEOUT,
            )
        )

    def _phrase_key(self) -> str:
        if self.status == HTTPStatus.TOO_MANY_REQUESTS:
            return "failure.http.limited"
        if self.status >= HTTPStatus.INTERNAL_SERVER_ERROR:
            return "failure.http.trouble"
        if self.status < HTTPStatus.BAD_REQUEST:
            return "failure.http.redirect"
        return "failure.http.refused"

    def _retry_after(self) -> float | None:
        """Return the wait that was asked for, in seconds or as a date."""
        value = self.headers.get(hdrs.RETRY_AFTER, "")
        if value.replace(".", "", 1).isdecimal():
            return min(float(value), DAY)
        try:
            wait = parsedate_to_datetime(value).timestamp() - time.time()
        except ValueError, OverflowError:
            return None
        return min(max(wait, 0), DAY)


async def async_request(
    hass: HomeAssistant, provider: str, method: str, url: str, **request: Any
) -> ProviderReply:
    """Return the provider's answer, or raise ChannelError if there is none."""
    # A redirected POST becomes a GET, whose success would prove nothing.
    request.setdefault("allow_redirects", False)
    try:
        response = await async_get_clientsession(hass).request(
            method, url, timeout=TIMEOUT, **request
        )
        # Always read the body, even of an error, since that releases the connection.
        body = await response.read()
    except TimeoutError as err:
        has_connected = not isinstance(err, ConnectionTimeoutError)
        raise timed_out(provider, may_have_left=has_connected) from None
    except ClientSSLError:
        raise insecure(provider) from None
    except ClientError as err:
        has_connected = not isinstance(err, ClientConnectorError)
        raise unreachable(provider, may_have_left=has_connected) from None
    return ProviderReply(provider, response.status, response.headers, body)
