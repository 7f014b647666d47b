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
from .text import cut
from .twilio_account import TwilioAccountChannel, account_fields

# Under a minute of speech. Twice this, with the keys, fits Twilio's 4,000 characters.
_SPOKEN_SIZE: Final = 600
_CHARACTERS_A_SECOND: Final = 15
# The callee says hello, and Twilio listens to that before it speaks.
_GREETING_SECONDS: Final = 3
_DIALLING: Final = {
    "Timeout": "30",
    # Twilio is silent while it tells a person from voicemail, so that must be brief.
    "MachineDetection": "Enable",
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
        ends = {"To": message.address, "From": self.options["sender"]}
        call = await self.async_create(ends | _DIALLING | {"Twiml": _script(message)})
        if not call.reference:
            raise permanent(say("failure.twilio.no_sid"))
        # The reference is stored, so the length of a reading outlives a restart.
        words = _words(message.speech)
        reading = _GREETING_SECONDS + ceil(len(words) / _CHARACTERS_A_SECOND)
        return Accepted(reference=f"{call.reference} {reading}")

    @override
    async def async_inquire(self, reference: str) -> Receipt:
        call = await self.async_read(sid_of(reference))
        match call.get("status"):
            case "completed":
                return _heard(call, reading=reference.partition(" ")[2])
            case "no-answer" | "canceled":
                return Failure(say("failure.call.unanswered"))
            case "busy":
                return Failure(say("failure.call.busy"))
            case "failed":
                return Failure(say("failure.call.failed"), permanent=True)
        return None


def sid_of(reference: str) -> str:
    """Return Twilio's name for a call."""
    return reference.partition(" ")[0]


def asked_again(language: Language, speech: str, keys: str, url: str) -> str:
    """Return the TwiML for after a wrong key, which may have cut the message short."""
    said = language.say("call.wrong_key", keys=f"{_words(speech)} {keys}".strip())
    return twilio_sdk.speech(language, said, keypad_url=url)


def _heard(call: Mapping[str, Any], reading: str) -> Receipt:
    """Return whether a person stayed for so many seconds, in a call that is over."""
    answered_by, duration = str(call.get("answered_by")), str(call.get("duration"))
    if answered_by.startswith(("machine", "fax")):
        return Failure(say("failure.call.voicemail"))
    if answered_by != "human":
        return Failure(say("failure.call.no_person"))
    if not duration.isdecimal():
        return None  # Twilio has yet to fill it in
    if int(duration) < int(reading or _GREETING_SECONDS):
        return Failure(say("failure.call.hung_up"))
    return Arrived()


def _words(speech: str) -> str:
    return cut(speech, _SPOKEN_SIZE, twilio_sdk.size)


def _script(message: Message) -> str:
    offer = message.offer
    said = " ".join(filter(None, (_words(message.speech), offer.reply_hint)))
    again = message.say("call.again", text=said)
    return twilio_sdk.speech(message.wording, said, again, keypad_url=offer.keypad_url)
