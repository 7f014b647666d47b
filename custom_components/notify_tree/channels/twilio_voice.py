"""Phone calls through Twilio."""

from typing import Final, override

from ..engine import Accepted, Arrived, Failure, Priority, Reach, Receipt
from ..phrases import say
from ..schema import values
from ..schema.field import Field
from . import twiml
from .base import Message
from .failures import permanent
from .fields import PHONE
from .text import cut, spoken
from .twilio_account import TwilioAccountChannel, account_fields

# Under a minute of speech. Twice this, with the keys, fits Twilio's 4,000 characters.
_SPOKEN_SIZE: Final = 600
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

    @override
    async def async_send(self, message: Message) -> Accepted:
        ends = {"To": message.address, "From": self.options["sender"]}
        call = await self.async_create(ends | _DIALLING | {"Twiml": _script(message)})
        if not call.reference:
            raise permanent(say("failure.twilio.no_sid"))
        return call

    @override
    async def async_inquire(self, reference: str) -> Receipt:
        call = await self.async_read(reference)
        match call.get("status"):
            case "completed" if str(call.get("answered_by")).startswith(
                ("machine", "fax")
            ):
                return Failure(say("failure.call.voicemail"))
            case "completed":
                return Arrived()
            case "no-answer" | "canceled":
                return Failure(say("failure.call.unanswered"))
            case "busy":
                return Failure(say("failure.call.busy"))
            case "failed":
                return Failure(say("failure.call.failed"), permanent=True)
        return None


def _script(message: Message) -> str:
    offer, language = message.offer, message.wording
    words = cut(spoken(message.title, message.text), _SPOKEN_SIZE, twiml.size)
    said = " ".join(filter(None, (words, offer.reply_hint)))
    twice = (
        twiml.speech(said, language),
        twiml.pause(),
        twiml.speech(message.say("call.again", text=said), language),
    )
    if offer.keypad_url:
        return twiml.document(twiml.keypad(offer.keypad_url, *twice))
    return twiml.document(*twice)
