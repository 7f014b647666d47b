"""Remembers recently sent messages, so that a later one can update or clear them."""

from collections.abc import MutableMapping
import time
from typing import Any, Final

from .text_limits import fingerprint

# The most notes that are kept for each type of channel.
_REMEMBERED: Final = 500


def note_key(type_: str, *parts: object) -> str:
    """Return the key of the note about one message, such as by its address and tag."""
    return f"{type_}|{fingerprint('|'.join(map(str, parts)))}"


def remember(notes: MutableMapping[str, Any], key: str, **facts: Any) -> None:
    """Keep a note, and forget the oldest of its type if there are too many."""
    notes[key] = {**facts, "at": time.time()}
    prefix = f"{key.partition('|')[0]}|"
    ours = [each for each in notes if each.startswith(prefix)]
    if len(ours) > _REMEMBERED:
        del notes[min(ours, key=lambda each: notes[each]["at"])]
