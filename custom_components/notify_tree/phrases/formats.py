"""Phrases that code formats, with no template: times, durations, numbers, lists and layout."""

from collections.abc import Iterable
from datetime import datetime
from functools import lru_cache
from typing import Final

from .language import Phrase, Shape, say

_MINUTE: Final = 60
_HOUR: Final = 60 * _MINUTE
_DAY: Final = 24 * _HOUR


def clock(at: datetime, *, dated: bool) -> str:
    """Return a local time of day, perhaps with its date."""
    return _clock(f"{at:%Y-%m-%dT%H:%M}", dated=dated)


# Cached, so that thousands of messages held until the same time, such as the end of
# quiet hours, share one phrase.
@lru_cache(maxsize=64)
def _clock(at: str, *, dated: bool) -> str:
    return say(Shape.CLOCK, at=at, dated=dated)


def duration(seconds: float) -> str:
    """Return a duration as roughly as a person would say it."""
    if round(seconds) < _MINUTE:
        return say(Shape.DURATION, second=max(round(seconds), 1))
    hours, minutes = divmod(round(seconds / _MINUTE), 60)
    if not hours:
        return say(Shape.DURATION, minute=minutes)
    if hours < 6 and minutes:
        return say(Shape.DURATION, hour=hours, minute=minutes)
    if seconds < 2 * _DAY:
        return say(Shape.DURATION, hour=round(seconds / _HOUR))
    return say(Shape.DURATION, day=round(seconds / _DAY))


def number(digits: str) -> str:
    """Return a number as a phrase, so that each language can use its own decimal separator."""
    return say(Shape.NUMBER, digits=digits) if "." in digits else digits


def listed(items: Iterable[str]) -> str:
    """Return items as a sentence lists them: "a, b and c"."""
    return say(Shape.LIST, items=list(items))


def ha_word(key: str, english: str) -> str:
    """Return a word that Home Assistant translates, by its key there."""
    return say(Shape.HA_WORD, key=key, english=english)


def uncapitalised(word: str) -> str:
    """Lower-case a word's first letter for use inside a sentence, unless it is like "OK"."""
    return word if word[:2].isupper() else word[:1].lower() + word[1:]


def joined(between: str, parts: Iterable[str | None]) -> str:
    """Join the non-empty texts. Unlike with `str.join`, phrases stay translatable."""
    texts = [part for part in parts if part]
    if len(texts) == 1:
        return texts[0]
    if any(isinstance(text, Phrase) for text in texts):
        return say(Shape.JOINED, between=between, parts=texts)
    return between.join(texts)


def sentence(text: str) -> str:
    """Return a whole phrase with its full stop."""
    return joined("", (text, "."))


def beginning(text: str, length: int) -> str:
    """Return the first characters of a text. A plain slice would lose a phrase's key."""
    if isinstance(text, Phrase):
        return say(Shape.BEGINNING, text=text, length=length)
    return text[:length]


def line(text: str, width: int) -> str:
    """Return a text on one line, cut to at most `width` characters."""
    if not isinstance(text, Phrase):
        return str.__str__(say(Shape.LINE, text=text[: 4 * width], width=width))
    short = say(Shape.LINE, text=text, width=width)
    return text if short == text else short
