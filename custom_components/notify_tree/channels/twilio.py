"""SMS through Twilio."""

import re
from typing import Any, Final, override

import probatio

from ..engine import Accepted, Arrived, Failure, Reach, Receipt
from ..phrases import say
from ..schema import values
from ..schema.field import Field
from .base import Message
from .fields import TEXT
from .gsm import seven_bit
from .text_limits import cut, fitting
from .twilio_account import TwilioAccountChannel, account_fields, failure_of

# The longest SMS that Twilio advises, so that every carrier delivers it.
_SMS_LENGTH: Final = 320
_LEAST_TEXT_LENGTH: Final = 160
_LONGEST_LINK: Final = 1000
_CARRIER_ERRORS: Final = range(30_000, 31_000)
_SERVICE: Final = re.compile("MG[0-9a-fA-F]{32}")
_NAME: Final = re.compile("(?=.*[A-Za-z])[A-Za-z0-9][A-Za-z0-9 &_+-]{0,10}")


def is_name(sender: str) -> bool:
    """Return whether a sender is a name, to which a phone cannot reply."""
    return _NAME.fullmatch(sender) is not None


def _sender(value: Any) -> str:
    """Validate a number, a name or a Messaging Service."""
    if not isinstance(value, str) or not any(map(str.isalpha, value)):
        return values.phone(value)
    if is_name(sender := value.strip()) or _SERVICE.fullmatch(sender):
        return sender
    raise probatio.Invalid(say("invalid.sms_sender"))


class TwilioChannel(TwilioAccountChannel):
    """Sends each message as one SMS."""

    fields = account_fields(Field("sender", _sender, TEXT, required=True))
    reach = Reach.SMS
    resource = "Messages"
    refusal = "failure.twilio.sms"
    # Two hours in all.
    receipt_waits = (10, 15, 30, 60, 120, 240, 480, 840, 1800, 1800, 1800)

    @override
    async def async_send(self, message: Message) -> Accepted:
        sender = self.options["sender"]
        origin = "MessagingServiceSid" if _SERVICE.fullmatch(sender) else "From"
        return await self.async_create(
            {"To": message.address, origin: sender, "Body": _body(message)}
        )

    @override
    async def async_inquire(self, reference: str) -> Receipt:
        sms = await self.async_read(reference)
        status, code = sms.get("status"), sms.get("error_code")
        if status in ("delivered", "read"):
            return Arrived()
        if status not in ("undelivered", "failed", "canceled"):
            return None
        if not isinstance(code, int):
            return Failure(say("failure.twilio.lost"), permanent=True)
        is_carriers = code in _CARRIER_ERRORS
        return failure_of(
            "failure.twilio.carrier" if is_carriers else self.refusal, code
        )


def _body(message: Message) -> str:
    """Return the SMS. Only the words are cut, never the link or the reply hint."""
    words = "\n".join(part for part in (message.title, message.text) if part)
    hint = message.offer.reply_hint or ""
    words, hint = seven_bit(words, hint)
    link = fitting(message.public_url, _LONGEST_LINK)
    ending = "".join(f"\n{part}" for part in (link, hint) if part)
    room = max(_SMS_LENGTH - _units(ending), _LEAST_TEXT_LENGTH)
    return cut(words, room, _units) + ending


def _units(text: str) -> int:
    """Return the length as an SMS counts it, where an emoji is two."""
    return len(text.encode("utf-16-le")) // 2
