"""A stand-in for Twilio's Messages and Calls, and for the phone that is called."""

from base64 import b64encode
from dataclasses import dataclass
import re
from typing import Any
from uuid import uuid4
from xml.etree import ElementTree as ET

from aiohttp import web
from twilio.request_validator import RequestValidator

from .standins import Request, StandIn

LONGEST_TWIML = 4000
LONGEST_SMS = 1600

_RESOURCE = re.compile(r"/(?:Messages|Calls)/(\w+)\.json$")
_NUMBER = re.compile(r"\+[1-9]\d{6,14}")
_NAME = re.compile(r"(?=.*[A-Za-z])[A-Za-z0-9 ]{1,11}")


@dataclass
class Call:
    """A call, which rings until it is ended."""

    form: dict[str, str]
    # The Call resource that Twilio's API returns.
    resource: dict[str, Any]

    @property
    def script(self) -> ET.Element:
        """The call's TwiML."""
        return ET.fromstring(self.form["Twiml"])

    @property
    def spoken(self) -> list[str]:
        """What is said, a text for each `Say`."""
        return [each.text or "" for each in self.script.iter("Say")]

    @property
    def keypad_url(self) -> str | None:
        """Where a key is posted, if the call listens for any."""
        gather = self.script.find("Gather")
        return None if gather is None else gather.attrib["action"]

    def end(
        self, status: str = "completed", answered_by: str = "human", seconds: int = 60
    ) -> None:
        """End the call. Twilio says who picked up only if it was asked to detect that."""
        is_detected = status == "completed" and "MachineDetection" in self.form
        self.resource |= {
            "status": status,
            "duration": str(seconds if status == "completed" else 0),
            "answered_by": answered_by if is_detected else None,
        }

    def press(self, key: str, auth_token: str | None = None) -> dict[str, Any]:
        """Return the `url`, `data` and `headers` that Twilio posts for a key."""
        gather = self.script.find("Gather")
        if gather is not None and key and key == gather.get("finishOnKey", "#"):
            raise ValueError(f"{key} posts nothing, and ends the call")
        form = {
            "AccountSid": self.resource["account_sid"],
            "CallSid": self.resource["sid"],
            "CallStatus": "in-progress",
            "Digits": key,
            "From": self.form["From"],
            "To": self.form["To"],
            "ToZip": "",
        }
        validator = RequestValidator(auth_token or Twilio.auth_token)
        signature = validator.compute_signature(self.keypad_url, form)
        headers = {"X-Twilio-Signature": signature}
        return {"url": self.keypad_url, "data": form, "headers": headers}


class Twilio(StandIn):
    """Twilio's API. A recipient is a phone number."""

    account_sid = "AC" + "0" * 32
    auth_token = "stand-in-auth-token"
    sender = "+15555550100"

    def __init__(self) -> None:
        """Start with carriers that deliver every SMS."""
        super().__init__()
        self.calls: list[Call] = []
        # The SID of each message or call that was read. These are not in `requests`.
        self.inquiries: list[str] = []
        # If set, fetching a message or a call fails with this HTTP status.
        self.inquiry_status: int | None = None
        self._resources: dict[str, dict[str, Any]] = {}
        self._carrier: dict[str, Any] = {}
        self.report("delivered")

    def channel(self, **options: Any) -> dict[str, Any]:
        """Return the YAML of a channel that sends SMS here."""
        return {
            "type": "twilio",
            "url": self.url,
            "account_sid": self.account_sid,
            "auth_token": self.auth_token,
            "sender": self.sender,
        } | options

    def voice_channel(self, **options: Any) -> dict[str, Any]:
        """Return the YAML of a channel that calls here."""
        return self.channel(type="twilio_voice", **options)

    def report(self, status: str, error_code: int | None = None) -> None:
        """Set the delivery status that is reported for every SMS from now on."""
        self._carrier = {"status": status, "error_code": error_code}

    def recipient(self, request: Request) -> str:
        """Return the number."""
        return request.form.get("To", "")

    def is_probe(self, request: Request) -> bool:
        """Return whether a request is for nobody."""
        return not request.to

    async def handle(self, request: web.Request) -> web.Response:
        """Describe a message or a call, or take any other request."""
        if not (found := _RESOURCE.search(request.path)):
            return await super().handle(request)
        self.inquiries.append(sid := found[1])
        login = b64encode(f"{self.account_sid}:{self.auth_token}".encode()).decode()
        if request.headers.get("Authorization") != f"Basic {login}":
            return _error(20003, 401)
        if self.inquiry_status:
            return _error(20000 + self.inquiry_status, self.inquiry_status)
        if request.method != "GET" or sid not in self._resources:
            return _error(20404, 404)
        carrier = self._carrier if sid.startswith("SM") else {}
        return web.json_response(self._resources[sid] | carrier)

    def success(self, request: Request) -> web.Response:
        """Queue a message or a call, or describe the account."""
        if not request.to:
            return web.json_response({"sid": self.account_sid, "status": "active"})
        form, is_call = request.form, request.path.endswith("/Calls.json")
        if code := (_fault_of_call if is_call else _fault_of_sms)(form):
            return _error(code, 400)
        resource = {
            "sid": f"{'CA' if is_call else 'SM'}{uuid4().hex}",
            "account_sid": self.account_sid,
            "status": "queued",
            "duration": None,
            "to": request.to,
            "from": form.get("From"),
        }
        self._resources[resource["sid"]] = resource
        if is_call:
            self.calls.append(Call(form, resource))
        return web.json_response(resource, status=201)


def _error(code: int, status: int) -> web.Response:
    return web.json_response({"code": code, "status": status}, status=status)


def _fault_of_sms(form: dict[str, str]) -> int | None:
    sender = form.get("From", "")
    if not (
        "MessagingServiceSid" in form
        or _NUMBER.fullmatch(sender)
        or _NAME.fullmatch(sender)
    ):
        return 21212
    if "Body" not in form:
        return 21602
    return 21617 if len(form["Body"]) > LONGEST_SMS else None


def _fault_of_call(form: dict[str, str]) -> int | None:
    if not _NUMBER.fullmatch(form.get("From", "")):
        return 21212
    if len(form.get("Twiml", "")) > LONGEST_TWIML:
        return 32018
    try:
        ET.fromstring(form.get("Twiml", ""))
    except ET.ParseError:
        return 12100
    return None
