"""Notify Tree's own translatable text, in one JSON file for each language.

`say` returns an English string that remembers its key. Programs, logs and sites on an
older release read the English. Code that shows it to a person first passes it through
that person's `Language`.
"""

from .formats import (
    beginning,
    clock,
    duration,
    ha_word,
    joined,
    line,
    listed,
    number,
    sentence,
    uncapitalised,
)
from .language import ENGLISH, LANGUAGES, Language, Phrase, Shape, base_of, say

__all__ = [
    "ENGLISH",
    "LANGUAGES",
    "Language",
    "Phrase",
    "Shape",
    "base_of",
    "beginning",
    "clock",
    "duration",
    "ha_word",
    "joined",
    "line",
    "listed",
    "number",
    "say",
    "sentence",
    "uncapitalised",
]
