"""TwiML, the documents that tell Twilio what to say or to text back."""

from html import escape
from typing import Final
from xml.etree.ElementTree import Element, tostring

from ..phrases import Language

_KEY_WITHIN: Final = 10


def document(*verbs: Element) -> str:
    """Return the document of some verbs."""
    response = Element("Response")
    response.extend(verbs)
    return f'<?xml version="1.0" encoding="UTF-8"?>{tostring(response, "unicode")}'


def size(text: str) -> int:
    """Return the characters that text takes inside a document."""
    return len(escape(text, quote=False))


def message(text: str) -> Element:
    """Return the verb that sends an SMS back."""
    return _with_text(Element("Message"), text)


def speech(text: str, language: Language) -> Element:
    """Return the verb that speaks a text, in the voice of a language."""
    locale, voice = language.say("call.locale"), language.say("call.voice")
    return _with_text(Element("Say", language=locale, voice=voice), text)


def pause() -> Element:
    """Return the verb that is silent for a second."""
    return Element("Pause")


def keypad(url: str, *verbs: Element) -> Element:
    """Return the verb that posts a key, pressed during other verbs or soon after."""
    gather = Element("Gather", action=url, numDigits="1", timeout=str(_KEY_WITHIN))
    gather.extend(verbs)
    return gather


def _with_text(verb: Element, text: str) -> Element:
    # XML cannot hold control characters, even escaped.
    verb.text = "".join(each if each.isprintable() else " " for each in text)
    return verb
