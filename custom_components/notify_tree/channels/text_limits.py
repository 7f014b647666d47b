"""Cuts and cleans text to fit the providers' limits."""

from bisect import bisect_right
from collections.abc import Callable
from hashlib import sha256
import re
from typing import Final
import unicodedata

from homeassistant.helpers.json import json_bytes

# Marks a cut. It has no words, so that it suits every language, and is ASCII, because
# any other character could more than double the price of an SMS.
CUT_MARK: Final = " (...)"
# An invisible character. Inserted into text, it stops a receiver from parsing a command
# or a mention there.
WORD_JOINER: Final = "\N{WORD JOINER}"

_EMOJI_JOINER: Final = "\N{ZERO WIDTH JOINER}"
_LONGEST_CHARACTER: Final = 16
_LONGEST_ESCAPE: Final = len(r"\u0000")
_LABEL_BYTES: Final = 100
_CONTROL: Final = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_UNSPOKEN: Final = re.compile(
    # A web address, less the punctuation that ends its sentence.
    r"(?i:\b(?:https?://|www\.))\S*[^\s.,;:!?)]"
    # Emoji and pictograms, and what joins and styles them.
    r"|[\u200d\u20e3\u2300-\u23ff\u25a0-\u27bf\u2b00-\u2bff\ufe0f"
    r"\U0001f000-\U0001faff\U000e0020-\U000e007f]"
)


def json_size(text: str) -> int:
    """Return the bytes that text takes inside a JSON string."""
    return len(json_bytes(text)) - len('""')


def fits_json(text: str, limit: int) -> bool:
    """Return whether text takes no more than so many bytes inside a JSON string."""
    return len(text) * _LONGEST_ESCAPE <= limit or json_size(text) <= limit


def cut(text: str, limit: int, size: Callable[[str], int] = len) -> str:
    """Return text whose size is within a limit, marked if it had to be cut."""
    # Check `len` first. Every character has a size of at least 1, and `size` is slow on
    # a long text.
    if len(text) <= limit and size(text) <= limit:
        return text
    lengths = range(1, min(len(text), limit))
    end = bisect_right(lengths, limit, key=lambda n: size(text[:n] + CUT_MARK))
    ends = range(end, max(end - _LONGEST_CHARACTER, 0), -1)
    end = next((each for each in ends if _is_boundary(text, each)), end)
    return text[:end].rstrip() + CUT_MARK


def _is_boundary(text: str, at: int) -> bool:
    """Return whether a cut here leaves accents, emoji and flags whole."""
    before, after = text[at - 1], text[at]
    if _is_flag_letter(after):
        start = at
        while start and _is_flag_letter(text[start - 1]):
            start -= 1
        return (at - start) % 2 == 0
    return not (
        _EMOJI_JOINER in (before, after)
        or unicodedata.category(after).startswith("M")
        or "\U0001f3fb" <= after <= "\U0001f3ff"  # skin tones
    )


def _is_flag_letter(character: str) -> bool:
    return "\U0001f1e6" <= character <= "\U0001f1ff"


def one_line(text: str) -> str:
    """Return text with no line breaks, as a header needs it."""
    return " ".join(printable(text).split())


def spoken(title: str | None, text: str) -> str:
    """Return a title and the lines of a text for a voice, with a pause after each."""
    return " ".join(
        line if unicodedata.category(line[-1]).startswith("P") else f"{line}."
        for each in _UNSPOKEN.sub(" ", f"{title or ''}\n{text}").splitlines()
        if (line := one_line(each).lstrip("• "))
    )


def printable(text: str) -> str:
    """Return text with spaces for its control characters, but for tabs and breaks."""
    return _CONTROL.sub(" ", text)


def label(title: str) -> str:
    """Return a button's title, short enough to leave room for the message."""
    return cut(title, _LABEL_BYTES, json_size)


def fitting(link: str | None, limit: int) -> str | None:
    """Return a link, or None if it is too long. A cut link would be useless."""
    return link if link and fits_json(link, limit) else None


def fingerprint(text: str) -> str:
    """Return a short hash of text that is too long or too private to use as it is."""
    return sha256(text.encode()).hexdigest()[:32]
