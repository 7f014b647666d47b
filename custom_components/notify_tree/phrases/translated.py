"""The languages other than English. Only a home that uses them imports Babel."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta
import math
from string import Formatter
from typing import Any, cast

from babel import Locale
from babel.dates import format_skeleton, format_time, format_timedelta
from babel.lists import format_list
from babel.numbers import get_decimal_symbol

from .formats import uncapitalised
from .language import ENGLISH, Details, Language, Phrase, read_templates

# Gives Home Assistant's translation for a key, if it has one.
type HaWords = Callable[[str], str | None]


class _Sentences(Formatter):
    """Adds the format specs `lower` and `de`, which fit a Home Assistant word into a sentence."""

    def format_field(self, value: Any, format_spec: str) -> str:
        """Return a detail as a template asks for it."""
        match format_spec:
            case "lower":
                return uncapitalised(str(value))
            case "de":
                return _with_french_de(uncapitalised(str(value)))
        return format(value, format_spec)


def _with_french_de(noun: str) -> str:
    """Return "de fumée" or "d'occupation"."""
    return f"d'{noun}" if noun.startswith(tuple("aeéiou")) else f"de {noun}"


class TranslatedLanguage(Language):
    """A language other than English. A missing or broken phrase falls back to English."""

    def __init__(
        self, code: str, templates: Mapping[str, str], ha_words: HaWords
    ) -> None:
        """Load Babel's data now, so that the first use does no I/O. This blocks."""
        super().__init__(code, templates)
        self._ha_words = ha_words
        self._locale = Locale.parse(code)
        self._clock(datetime.now(UTC), dated=True)
        self._duration({"hour": 1, "minute": 1})

    def translate[T](self, value: T) -> T:
        """Return a text or a JSON value with each of its phrases in this language."""
        match value:
            case Phrase():
                return cast("T", self.render(value.key, self.translate(value.details)))
            case Mapping():
                return cast("T", {k: self.translate(v) for k, v in value.items()})
            case list() | tuple():
                return cast("T", [self.translate(each) for each in value])
        return value

    def _sentence(self, key: str, details: Details) -> str:
        try:
            return _Sentences().vformat(self._template(key, details), (), details)
        except AttributeError, LookupError, TypeError, ValueError:
            return ENGLISH.render(key, details)

    def _plural(self, count: int) -> str:
        return self._locale.plural_form(count)

    def _clock(self, at: datetime, *, dated: bool) -> str:
        time = format_time(at, "short", locale=self._locale)
        if not dated:
            return _plain(time)
        return _plain(f"{format_skeleton('MMMMd', at, locale=self._locale)}, {time}")

    def _duration(self, amounts: Mapping[str, int]) -> str:
        # Babel's `format_unit` lacks some words, such as Dutch hours and Italian days,
        # so use `format_timedelta`. The infinite threshold keeps each amount in its own
        # unit.
        parts = [
            format_timedelta(
                timedelta(**{f"{unit}s": amount}),
                granularity=cast("Any", unit),
                threshold=math.inf,
                locale=self._locale,
            )
            for unit, amount in amounts.items()
        ]
        return _plain(self._list(parts))

    def _ha_word(self, key: str, english: str) -> str:
        return self._ha_words(key) or english

    def _list(self, items: Sequence[str]) -> str:
        return format_list(items, locale=self._locale)

    def _number(self, digits: str) -> str:
        return digits.replace(".", get_decimal_symbol(self._locale))


def _plain(text: str) -> str:
    """Replace no-break spaces, which would double the price of an SMS."""
    return " ".join(text.split())


def load(code: str, ha_words: HaWords) -> Language:
    """Return a language. This blocks."""
    return TranslatedLanguage(code, read_templates(code), ha_words)
