"""Phone calls through Twilio."""

from collections.abc import Mapping
from math import ceil
from typing import Any, Final, override

from ..engine import Accepted, Arrived, Failure, Priority, Reach, Receipt
from ..phrases import Language, say
from ..schema import values
from ..schema.field import Field
from . import twilio_sdk
from .base import Message
from .failures import permanent
from .fields import PHONE
from .text_limits import cut
from .twilio_account import TwilioAccountChannel, account_fields

# The most characters to speak, which is under a minute. Said twice, with the key menu,
# it fits Twilio's limit of 4,000 characters.
_SPOKEN_SIZE: Final = 600
_CHARACTERS_A_SECOND: Final = 15
# The callee says hello, and Twilio listens to that before it speaks.
_GREETING_SECONDS: Final = 3
_DIALLING: Final = {
    "Timeout": "30",
    "MachineDetection": "Enable",
    # The line is silent while Twilio tells a person from voicemail, so keep it brief.
    "MachineDetectionTimeout": "6",
}


class TwilioVoiceChannel(TwilioAccountChannel):
    """Calls, speaks each message twice, and listens for a key."""

    fields = account_fields(Field("sender", values.phone, PHONE, required=True))
    reach = Reach.VOICE
    min_priority = Priority.CRITICAL
    resource = "Calls"
    refusal = "failure.twilio.call"
    # Five minutes in all.
    receipt_waits = (5,) * 11 + (10,) * 24

    @override
    async def async_send(self, message: Message) -> Accepted:
        numbers = {"To": message.address, "From": self.options["sender"]}
        call = await self.async_create(
            numbers | _DIALLING | {"Twiml": _script(message)}
        )
        if not call.reference:
            raise permanent(say("failure.twilio.no_sid"))
        # Append how many seconds the message takes to say. The reference is stored, so
        # after a restart we can still tell whether the callee hung up early.
        words = _words(message.speech)
        reading_time = _GREETING_SECONDS + ceil(len(words) / _CHARACTERS_A_SECOND)
        return Accepted(reference=f"{call.reference} {reading_time}")

    @override
    async def async_inquire(self, reference: str) -> Receipt:
        call = await self.async_read(sid_of(reference))
        match call.get("status"):
            case "completed":
                return _completed_receipt(
                    call, reading_time=reference.partition(" ")[2]
                )
            case "no-answer" | "canceled":
                return Failure(say("failure.call.unanswered"))
            case "busy":
                return Failure(say("failure.call.busy"))
            case "failed":
                return Failure(say("failure.call.failed"), permanent=True)
        return None


def sid_of(reference: str) -> str:
    """Return the call's SID from a stored reference."""
    return reference.partition(" ")[0]


def asked_again(language: Language, speech: str, keys: str, url: str) -> str:
    """Return the TwiML that repeats the message and the menu after a wrong key."""
    said = language.say("call.wrong_key", keys=f"{_words(speech)} {keys}".strip())
    return twilio_sdk.speech(language, said, keypad_url=url)


def _completed_receipt(call: Mapping[str, Any], reading_time: str) -> Receipt:
    """Return a finished call's receipt: it arrived if a person listened for `reading_time` seconds."""
    answered_by, duration = str(call.get("answered_by")), str(call.get("duration"))
    if answered_by.startswith(("machine", "fax")):
        return Failure(say("failure.call.voicemail"))
    if answered_by != "human":
        return Failure(say("failure.call.no_person"))
    if not duration.isdecimal():
        return None  # Twilio has yet to fill it in
    if int(duration) < int(reading_time or _GREETING_SECONDS):
        return Failure(say("failure.call.hung_up"))
    return Arrived()


def _words(speech: str) -> str:
    return cut(speech, _SPOKEN_SIZE, twilio_sdk.size)


def _script(message: Message) -> str:
    offer = message.offer
    said = " ".join(filter(None, (_words(message.speech), offer.reply_hint)))
    again = message.say("call.again", text=said)
    return twilio_sdk.speech(message.wording, said, again, keypad_url=offer.keypad_url)
