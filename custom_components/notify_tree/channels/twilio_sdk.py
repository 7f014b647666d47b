"""The calls to Twilio's SDK, 6.32 and later. Importing and calling both block."""

from contextlib import suppress
from typing import Any

from homeassistant.helpers.json import json_dumps
import requests
from twilio.base.exceptions import TwilioRestException
from twilio.http.response import Response
from twilio.rest import Client

# The SDK would import this on first use, in several threads at once.
import twilio.rest.api.v2010.account  # noqa: F401

from .failures import insecure, timed_out, unreachable
from .web import TIMEOUT, ProviderReply

_PROVIDER = "Twilio"


class _Transport:
    """Stands in for the SDK's own, which has no time limit and logs whole messages."""

    reply: ProviderReply

    def request(self, method: str, url: str, **request: Any) -> Response:
        """Make one request, and keep the reply with its headers."""
        request["timeout"] = TIMEOUT
        try:
            response = requests.request(method, url, **request)
        except requests.Timeout:
            raise timed_out(_PROVIDER) from None
        except requests.exceptions.SSLError:
            raise insecure(_PROVIDER) from None
        except requests.RequestException:
            raise unreachable(_PROVIDER) from None
        self.reply = ProviderReply(
            _PROVIDER, response.status_code, response.headers, response.content
        )
        # The SDK fails on a body that is not JSON, such as a proxy's page.
        return Response(response.status_code, json_dumps(self.reply.json()))


class Account:
    """A Twilio account, for one call in one thread."""

    def __init__(self, url: str, account_sid: str, auth_token: str) -> None:
        """Prepare the client."""
        self._transport = _Transport()
        self._client = Client(  # type: ignore[no-untyped-call]
            account_sid, auth_token, http_client=self._transport
        )
        self._client.api.base_url = url

    def send(self, sender: str, to: str, body: str) -> ProviderReply:
        """Send an SMS."""
        with suppress(TwilioRestException):
            self._client.messages.create(to=to, from_=sender, body=body)
        return self._transport.reply

    def fetch(self) -> ProviderReply:
        """Read the account, which tries the credentials."""
        with suppress(TwilioRestException):
            self._client.api.account.fetch()
        return self._transport.reply
