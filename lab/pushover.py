"""A stand-in for Pushover, and for the phone on which an emergency is acknowledged."""

from base64 import b64decode
from dataclasses import dataclass
import re
from secrets import token_hex
from typing import Any

from aiohttp import web

from .standins import Request, StandIn

_KEY = re.compile(r"[A-Za-z0-9]{30}")
_RECEIPT = re.compile(r"/1/receipts/(\w+)(/cancel)?\.json")
_LONGEST = {"message": 1024, "title": 250, "url": 512, "url_title": 100}
_LARGEST_PICTURE = 5 << 20


@dataclass
class Emergency:
    """A message of priority 2, which repeats until acknowledged, expired or cancelled."""

    form: dict[str, str]
    acknowledged: bool = False
    expired: bool = False
    cancelled: bool = False
    polls: int = 0

    @property
    def rings(self) -> bool:
        """Whether the phone still repeats it."""
        return not (self.acknowledged or self.expired or self.cancelled)


class Pushover(StandIn):
    """Pushover's API. A recipient is a user key, and only messages are `requests`."""

    token = "a" * 30

    def __init__(self) -> None:
        """Start with a phone for every user."""
        super().__init__()
        self.without_device: set[str] = set()
        self.remaining = 10_000
        # If set, polls and cancellations fail with this HTTP status.
        self.receipt_status: int | None = None
        self._emergencies: dict[str, Emergency] = {}

    def channel(self, **options: Any) -> dict[str, Any]:
        """Return the YAML of a channel that sends here."""
        return {"type": "pushover", "url": self.url, "token": self.token} | options

    @property
    def emergencies(self) -> list[Emergency]:
        """Every emergency, oldest first."""
        return list(self._emergencies.values())

    def recipient(self, request: Request) -> str:
        """Return the user key."""
        return request.form.get("user", "")

    async def handle(self, request: web.Request) -> web.Response:
        """Take a message, or answer a question about the application or a receipt."""
        if (request.method, request.path) == ("POST", "/1/messages.json"):
            return await super().handle(request)
        given = request.query if request.method == "GET" else await request.post()
        if given.get("token") != self.token:
            return _invalid("token")
        if (request.method, request.path) == ("GET", "/1/apps/limits.json"):
            return _done(limit=10_000, remaining=self.remaining)
        if self.receipt_status:
            return web.json_response({"status": 0}, status=self.receipt_status)
        found = _RECEIPT.fullmatch(request.path)
        if not (found and (emergency := self._emergencies.get(found[1]))):
            return _invalid("receipt", 404)
        if request.method != ("POST" if found[2] else "GET"):
            return _invalid("method", 404)
        if found[2]:
            emergency.cancelled = True
            return _done()
        emergency.polls += 1
        return _done(
            acknowledged=int(emergency.acknowledged),
            acknowledged_by=emergency.form["user"] * emergency.acknowledged,
            expired=int(emergency.expired or emergency.cancelled),
        )

    def success(self, request: Request) -> web.Response:
        """Queue a message that is within every documented limit."""
        form = request.form
        if form.get("token") != self.token:
            return _invalid("token")
        if field := _fault_of(form):
            return _invalid(field)
        if not self.remaining:
            return web.json_response({"status": 0}, status=429)
        self.remaining -= 1
        if request.to in self.without_device:
            return _done(info="no active devices to send to")
        if form.get("priority") != "2":
            return _done()
        self._emergencies[receipt := token_hex(15)] = Emergency(form)
        return _done(receipt=receipt)


def _fault_of(form: dict[str, str]) -> str | None:
    is_emergency = form.get("priority") == "2"
    faults = {
        "user": not _KEY.fullmatch(form.get("user", "")),
        "message": not form.get("message", "").strip(),
        "priority": form.get("priority", "0") not in ("-2", "-1", "0", "1", "2"),
        "retry": is_emergency and int(form.get("retry", 0)) < 30,
        "expire": is_emergency and not 0 < int(form.get("expire", 0)) <= 10_800,
        "attachment": len(b64decode(form.get("attachment_base64", "")))
        > _LARGEST_PICTURE,
    }
    too_long = (key for key, most in _LONGEST.items() if len(form.get(key, "")) > most)
    return next((key for key, is_bad in faults.items() if is_bad), next(too_long, None))


def _done(**fields: Any) -> web.Response:
    return web.json_response({"status": 1, "request": token_hex(16), **fields})


def _invalid(field: str, status: int = 400) -> web.Response:
    body = {field: "invalid", "errors": [f"{field} is invalid"], "status": 0}
    return web.json_response(body, status=status)
