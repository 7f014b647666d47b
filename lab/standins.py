"""Stand-ins for the services that cannot run locally.

They speak the documented wire formats, record what they get, and fail on demand.
"""

import asyncio
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, timedelta
from functools import cached_property
import json
from typing import Any
from urllib.parse import parse_qsl
from uuid import uuid4

from aiohttp import web

from .push_predicates import counts_toward_quota, has_bad_ttl
from .waiting import TIMEOUT, async_wait_for_count, now, wait_for_count
from .web import WebServer

DAILY_QUOTA = 500
PROBE_TAG = "notify-tree-probe-"
# For runs that send thousands of pushes to measure something other than the quota.
AMPLE_QUOTA = 10**9
RATE_LIMITED = {
    "errorType": "RateLimited",
    "message": "The given target has reached the maximum number of notifications"
    " allowed per day. Please try again later.",
}


@dataclass
class Request:
    """A request as it arrived."""

    at: float
    path: str
    headers: Mapping[str, str]
    body: bytes
    to: str = ""
    status: int | None = None  # None while it hangs

    @cached_property
    def json(self) -> Any:
        """The body, read as JSON."""
        return json.loads(self.body)

    @cached_property
    def form(self) -> dict[str, str]:
        """The body, read as a form."""
        return dict(parse_qsl(self.body.decode()))


@dataclass
class Fault:
    """A failure to return instead of the normal response."""

    status: int | None  # None hangs
    body: str | Mapping[str, Any] | None = None
    headers: Mapping[str, str] = field(default_factory=dict)
    times: int | None = None
    until: float | None = None

    def applies(self) -> bool:
        """Return whether the fault applies to the next request, and count that request."""
        if self.times == 0 or (self.until is not None and now() > self.until):
            return False
        if self.times is not None:
            self.times -= 1
        return True


class StandIn(WebServer):
    """Base class of the fake providers.

    A `to` argument limits a method to one recipient.
    """

    def __init__(self) -> None:
        """Start out healthy, with nothing received."""
        super().__init__()
        self.requests: list[Request] = []
        # Requests that only test a phone or a login. These are kept out of `requests`.
        self.probes: list[Request] = []
        self._faults: dict[str | None, Fault] = {}

    def recipient(self, request: Request) -> str:
        """Return whom a request is for."""
        raise NotImplementedError

    def success(self, request: Request) -> web.Response:
        """Return the provider's answer to a request that meets no fault."""
        raise NotImplementedError

    def is_probe(self, request: Request) -> bool:
        """Return whether a request only tries a phone or a login."""
        return False

    def fail(
        self,
        status: int,
        *,
        to: str | None = None,
        times: int | None = None,
        seconds: float | None = None,
        retry_after: int | str | None = None,
        body: str | Mapping[str, Any] | None = None,
    ) -> None:
        """Fail with a status for `times` requests, for `seconds`, or until `recover`."""
        headers = {} if retry_after is None else {"Retry-After": str(retry_after)}
        until = None if seconds is None else now() + seconds
        self._faults[to] = Fault(status, body, headers, times, until)

    def hang(self, *, to: str | None = None, times: int | None = None) -> None:
        """Take requests and never answer them."""
        self._faults[to] = Fault(None, times=times)

    def recover(self) -> None:
        """Accept new requests again."""
        self._faults.clear()

    def clear(self) -> None:
        """Forget what has arrived."""
        self.requests.clear()

    def accepted(self, to: str | None = None) -> list[Request]:
        """Return the requests that were answered with success."""
        return [
            request
            for request in self.requests
            if request.status and request.status < 300 and to in (None, request.to)
        ]

    def wait(
        self, count: int = 1, *, to: str | None = None, timeout: float = TIMEOUT
    ) -> list[Request]:
        """Wait for at least `count` accepted requests, and return all of them."""
        return wait_for_count(lambda: self.accepted(to), count, "requests", timeout)

    async def async_wait(
        self, count: int = 1, *, to: str | None = None, timeout: float = TIMEOUT
    ) -> list[Request]:
        """Wait like `wait`, while the event loop keeps running."""
        return await async_wait_for_count(
            lambda: self.accepted(to), count, "requests", timeout
        )

    async def handle(self, request: web.Request) -> web.Response:
        """Record a request, and answer it as told."""
        body = await request.read()
        seen = Request(now(), request.path, request.headers, body)
        seen.to = self.recipient(seen)
        (self.probes if self.is_probe(seen) else self.requests).append(seen)
        faults = (self._faults.get(seen.to), self._faults.get(None))
        fault = next((fault for fault in faults if fault and fault.applies()), None)
        response = await _refuse(fault) if fault else self.success(seen)
        seen.status = response.status
        return response


async def _refuse(fault: Fault) -> web.Response:
    if fault.status is None:
        return await asyncio.Future()  # Cancelled when the client hangs up
    if isinstance(fault.body, str):
        return web.Response(text=fault.body, status=fault.status, headers=fault.headers)
    body = fault.body or {"message": "The stand-in was told to fail"}
    return web.json_response(body, status=fault.status, headers=fault.headers)


@dataclass
class Tally:
    """A phone's counted pushes on one day."""

    attempts: int = 0
    successful: int = 0


class Relay(StandIn):
    """The companion apps' push relay. A recipient is a phone's push token.

    It counts each phone's pushes for the UTC day of `clock`, which `freezer` moves.
    """

    def __init__(
        self,
        daily_quota: int = DAILY_QUOTA,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        """Give every phone a full quota."""
        super().__init__()
        self.push_url = f"{self.url}/api/sendPush"
        self.daily_quota = daily_quota
        self.clock = clock
        # The phone of each "rate limited" notice that the relay pushed by itself.
        self.notices: list[str] = []
        self._tallies: dict[tuple[date, str], Tally] = {}
        self._used_by_every_phone: dict[date, int] = {}

    def report_quota(self, used: int, *, to: str | None = None) -> None:
        """Set today's used quota, for one phone or for all."""
        today = self.clock().date()
        if to is None:
            self._used_by_every_phone[today] = used
            self._tallies = {
                key: tally for key, tally in self._tallies.items() if key[0] != today
            }
        else:
            self._tallies[today, to] = Tally(used, used)

    def remaining(self, to: str) -> int:
        """Return how many counted pushes a phone may still get today."""
        used = self._tally(to, self.clock().date()).successful
        return max(self.daily_quota - used, 0)

    def recipient(self, request: Request) -> str:
        """Return the push token."""
        return request.json["push_token"]

    def is_probe(self, request: Request) -> bool:
        """Return whether a push only tries a phone."""
        return str((request.json.get("data") or {}).get("tag")).startswith(PROBE_TAG)

    def kill_token(self, token: str) -> None:
        """Refuse a phone's pushes as the relay does once its app has been removed."""
        self.fail(500, to=token, body={"errorType": "InvalidToken"})

    def success(self, request: Request) -> web.Response:
        """Accept a push, unless it counts and the phone's quota is spent."""
        if has_bad_ttl(request.json):
            return web.json_response({"errorType": "InternalError"}, status=500)
        today = self.clock().date()
        tally = self._tally(request.to, today)
        status, answer = 201, {"messageId": uuid4().hex}
        if counts_toward_quota(request.json):
            tally.attempts += 1
            if tally.successful < self.daily_quota:
                tally.successful += 1
            else:
                self.notices.append(request.to)
                status, answer = 429, RATE_LIMITED
        limits = {
            "attempts": tally.attempts,
            "successful": tally.successful,
            "errors": 0,
            "total": tally.successful,
            "maximum": self.daily_quota,
            "remaining": max(self.daily_quota - tally.successful, 0),
            "resetsAt": f"{today + timedelta(days=1)}T00:00:00.000Z",
        }
        return web.json_response(
            answer | {"target": request.to, "rateLimits": limits}, status=status
        )

    def _tally(self, to: str, day: date) -> Tally:
        used = self._used_by_every_phone.get(day, 0)
        return self._tallies.setdefault((day, to), Tally(used, used))


class Resend(StandIn):
    """Resend's mail API. A recipient is a mail address."""

    api_key = "re_stand_in"

    def channel(self, **options: Any) -> dict[str, Any]:
        """Return the YAML of a channel that sends here."""
        return {
            "type": "resend",
            "url": self.url,
            "api_key": self.api_key,
            "sender": "home@example.com",
        } | options

    def recipient(self, request: Request) -> str:
        """Return the first address."""
        to = request.json.get("to", "") if request.body else ""
        return to if isinstance(to, str) else to[0]

    def is_probe(self, request: Request) -> bool:
        """Return whether a request has no mail."""
        return not request.to

    def success(self, request: Request) -> web.Response:
        """Accept a mail."""
        return web.json_response({"id": str(uuid4())})


class Slack(StandIn):
    """Slack's incoming webhooks. A recipient is a webhook's path."""

    @property
    def webhook_url(self) -> str:
        """The address of one webhook."""
        return f"{self.url}/services/T000/B000/stand-in"

    def channel(self, **options: Any) -> dict[str, Any]:
        """Return the YAML of a channel that sends here."""
        return {"type": "slack", "webhook_url": self.webhook_url} | options

    def recipient(self, request: Request) -> str:
        """Return the path."""
        return request.path

    def is_probe(self, request: Request) -> bool:
        """Return whether a request has no message."""
        return not request.json

    def success(self, request: Request) -> web.Response:
        """Accept a message."""
        return web.Response(text="ok")


class Monitor(StandIn):
    """Takes any request, as a check's URL at healthchecks.io does."""

    def recipient(self, request: Request) -> str:
        """Return the path."""
        return request.path

    def success(self, request: Request) -> web.Response:
        """Take the ping."""
        return web.Response(text="OK")
