"""The calls to Twilio's SDK, 6.32 and later. Importing and calling both block."""

from collections.abc import Mapping
from typing import Any

import requests
from twilio.rest import Client

from .failures import insecure, timed_out, unreachable
from .web import TIMEOUT, ProviderReply

_PROVIDER = "Twilio"


class _Transport:
    """Stands in for the SDK's own, which has no time limit and logs whole messages."""

    def request(self, method: str, url: str, **request: Any) -> ProviderReply:
        """Make one request, and return the reply with its headers."""
        request["timeout"] = TIMEOUT
        try:
            response = requests.request(method, url, **request)
        except requests.Timeout:
            raise timed_out(_PROVIDER) from None
        except requests.exceptions.SSLError:
            raise insecure(_PROVIDER) from None
        except requests.RequestException:
            raise unreachable(_PROVIDER) from None
        return ProviderReply(
            _PROVIDER, response.status_code, response.headers, response.content
        )


def request(
    url: str,
    account_sid: str,
    auth_token: str,
    path: str,
    form: Mapping[str, str] | None,
) -> ProviderReply:
    """Read a resource of an account, or with a form create a resource."""
    # Not by the SDK's resources: those of 6.32 cannot give a call its TwiML.
    client: Any = Client(  # type: ignore[no-untyped-call]
        account_sid, auth_token, http_client=_Transport()
    )
    uri = f"{url}/2010-04-01/Accounts/{account_sid}{path}.json"
    reply: ProviderReply = client.request("POST" if form else "GET", uri, data=form)
    return reply
