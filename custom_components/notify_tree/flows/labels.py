"""Puts an error of the YAML readers into the words of a form."""

from collections.abc import Mapping, Sequence
from typing import Any, Final

from homeassistant.core import HomeAssistant
from homeassistant.helpers.translation import async_get_translations
import probatio

from ..const import DOMAIN
from ..phrases import Language, Phrase, say
from ..schema.mapping import Key
from .inputs import Input, input_at

_CATEGORY: Final = "config_subentries"


class Labels:
    """The labels of one page, in the home's language."""

    def __init__(
        self, texts: Mapping[str, str], prefix: str, inputs: Sequence[Input]
    ) -> None:
        """Keep the translations, and the start of the page's keys among them."""
        self._texts = texts
        self._prefix = prefix
        self._inputs = inputs

    @classmethod
    async def async_load(
        cls, hass: HomeAssistant, kind: str, page: str, inputs: Sequence[Input]
    ) -> Labels:
        """Return the labels of a page of one kind of entry."""
        language = hass.config.language
        texts = await async_get_translations(hass, language, _CATEGORY, [DOMAIN])
        return cls(texts, f"component.{DOMAIN}.{_CATEGORY}.{kind}.step.{page}", inputs)

    @classmethod
    async def async_load_options(
        cls, hass: HomeAssistant, page: str, inputs: Sequence[Input]
    ) -> Labels:
        """Return the labels of a page of the integration's own options."""
        language = hass.config.language
        texts = await async_get_translations(hass, language, "options", [DOMAIN])
        return cls(texts, f"component.{DOMAIN}.options.step.{page}", inputs)

    def at(self, path: Sequence[Any]) -> str | None:
        """Return the label of the input, or the section, that holds a part of the entry."""
        if (found := input_at(self._inputs, path)) is None:
            return None
        if found.section and len(path) < len(found.location):
            return self._texts[f"{self._prefix}.sections.{found.section}.name"]
        match path[len(found.location) :]:
            case [int(row), *_] if found.selector.selector_type == "object":
                return f"{self._of(found)} ({row + 1})"
        return self._of(found)

    def describe(self, error: probatio.Invalid, language: Language) -> str:
        """Return an error with labels in place of keys."""
        cause = language.translate(self._labelled(error.error_message))
        label = self.at(error.path)
        return f"{label}: {cause}" if label else cause[0].upper() + cause[1:]

    def _labelled(self, phrase: str) -> str:
        """Return a phrase with a label for each key that this page asks for."""
        if not isinstance(phrase, Phrase):
            return phrase
        inputs = {each.key: each for each in self._inputs}
        labels = {
            name: say("form.label", label=self._of(inputs[detail]))
            for name, detail in phrase.details.items()
            if isinstance(detail, Key) and detail in inputs
        }
        return say(phrase.key, **{**phrase.details, **labels})

    def _of(self, each: Input) -> str:
        within = f".sections.{each.section}" if each.section else ""
        return self._texts[f"{self._prefix}{within}.data.{each.key}"]
