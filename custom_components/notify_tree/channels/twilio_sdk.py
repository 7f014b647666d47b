"""Wraps the `twilio` package, which checks signatures and writes TwiML.

A home with no Twilio channel never imports it. Reading such a channel's settings calls
`async_import`, so the imports below find their modules in memory.
"""
# ruff: noqa: PLC0415

from collections.abc import Mapping
from html import escape
from typing import Any, Final
from xml.etree.ElementTree import tostring

from homeassistant.core import HomeAssistant
from homeassistant.helpers.importlib import async_import_module

from ..phrases import Language

_MODULES: Final = (
    "twilio.request_validator",
    "twilio.twiml.messaging_response",
    "twilio.twiml.voice_response",
)
_KEY_WITHIN: Final = 10


async def async_import(hass: HomeAssistant) -> None:
    """Import the package outside the event loop."""
    for module in _MODULES:
        await async_import_module(hass, module)


def is_signed(
    signature: str, auth_token: str, url: str, form: Mapping[str, str]
) -> bool:
    """Return whether Twilio signed a form that it posted to a public address."""
    from twilio.request_validator import RequestValidator

    try:
        return bool(RequestValidator(auth_token).validate(url, form, signature))
    except ValueError:  # Not even a URL, or not even text
        return False


def size(text: str) -> int:
    """Return the characters that text takes inside TwiML."""
    return len(escape(text, quote=False))


def text_back(text: str | None) -> str:
    """Return the TwiML that replies to an SMS. With no text, it sends no reply."""
    from twilio.twiml.messaging_response import MessagingResponse

    response = MessagingResponse()
    if text:
        response.message(_printable(text))
    return _serialise(response)


def speech(language: Language, *texts: str, keypad_url: str | None = None) -> str:
    """Return the TwiML that speaks some texts, and meanwhile may listen for a key."""
    from twilio.twiml.voice_response import VoiceResponse

    response = speaker = VoiceResponse()
    if keypad_url:
        # Unless `finish_on_key` is empty, # would end the call.
        speaker = response.gather(
            action=keypad_url, num_digits=1, timeout=_KEY_WITHIN, finish_on_key=""
        )
    locale, voice = language.say("call.locale"), language.say("call.voice")
    for index, text in enumerate(texts):
        if index:
            speaker.pause()
        speaker.say(_printable(text), language=locale, voice=voice)
    return _serialise(response)


def _printable(text: str) -> str:
    # XML cannot hold control characters, even escaped.
    return "".join(each if each.isprintable() else " " for each in text)


def _serialise(response: Any) -> str:
    # Not `to_xml`: in twilio 6.32 it escapes an ä into six characters, and a call's
    # TwiML may have only 4,000.
    return (
        f'<?xml version="1.0" encoding="UTF-8"?>{tostring(response.xml(), "unicode")}'
    )
