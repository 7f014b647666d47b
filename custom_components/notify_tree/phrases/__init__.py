"""All that Notify Tree itself says to people, in one JSON file for each language.

`say` returns English that remembers its key. Programs, logs and sites on an older
release read the English. Whatever faces a person passes it through their `Language`.
"""

from .language import ENGLISH, LANGUAGES, Language, Phrase, Shape, base_of, say
from .shapes import (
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
