"""Rewords a validation error for a form, with the inputs' labels in place of YAML keys."""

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
_SELECTORS: Final = "selector"
# The controls that hold Home Assistant's own conditions and actions.
_EDITORS: Final = ("condition", "action")


class Labels:
    """The labels of one page, in the home's language."""

    def __init__(
        self, texts: Mapping[str, str], prefix: str, inputs: Sequence[Input]
    ) -> None:
        """Keep the translations, and the prefix of this page's translation keys."""
        self._texts = texts
        self._prefix = prefix
        self._inputs = inputs

    @classmethod
    async def async_load(
        cls, hass: HomeAssistant, kind: str, page: str, inputs: Sequence[Input]
    ) -> Labels:
        """Return the labels of a page of one kind of entry."""
        language, texts = hass.config.language, {}
        for category in (_CATEGORY, _SELECTORS):
            texts.update(
                await async_get_translations(hass, language, category, [DOMAIN])
            )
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
            case [int(row), *_] if found.selector.selector_type in (
                "object",
                *_EDITORS,
            ):
                return f"{self._label_of(found)} ({row + 1})"
        return self._label_of(found)

    def describe(self, error: probatio.Invalid, language: Language) -> str:
        """Return an error with labels in place of keys."""
        found = input_at(self._inputs, error.path)
        below = error.path[len(found.location) :] if found else []
        columns = self._columns(found) if found and below else {}
        column = next((each for each in below[1:2] if each in columns), None)
        label, problem = self.at(error.path), error.error_message
        if column:
            label = f"{label}, {columns[column]}"
        if found and _is_editor(found, column):
            problem = _editor_problem(problem, below[2:] if column else below)
        labels = {
            each.key: self._label_of(each)
            for each in self._inputs
            if each.key in _keys(problem)
        }
        cause = language.translate(_labelled(problem, labels | columns))
        return f"{label}: {cause}" if label else cause[0].upper() + cause[1:]

    def _columns(self, each: Input) -> dict[str, str]:
        """Return the labels within a row, if an input is a list of rows."""
        config = each.selector.config
        start = (
            f"component.{DOMAIN}.{_SELECTORS}.{config.get('translation_key')}.fields"
        )
        return {
            key: self._texts.get(f"{start}.{key}.name", key)
            for key in config.get("fields", ())
        }

    def _label_of(self, each: Input) -> str:
        within = f".sections.{each.section}" if each.section else ""
        return self._texts[f"{self._prefix}{within}.data.{each.key}"]


def _is_editor(each: Input, column: str | None) -> bool:
    if column:
        kinds = each.selector.config["fields"][column]["selector"]
        return any(kind in _EDITORS for kind in kinds)
    return each.selector.selector_type in _EDITORS


def _editor_problem(problem: str, path: Sequence[Any]) -> str:
    """Reword an error inside a condition or an action, whose fields we have no labels for."""
    if not isinstance(problem, Phrase):
        return say("form.unfinished", cause=problem)
    if problem.key == "invalid.needed" and path:
        return say(
            "form.lacks", field=str(path[-1]).removesuffix("_id").replace("_", " ")
        )
    return problem


def _keys(phrase: str) -> list[Key]:
    """Return the keys that an error names."""
    details = phrase.details.values() if isinstance(phrase, Phrase) else ()
    return [each for each in details if isinstance(each, Key)]


def _labelled(phrase: str, labels: Mapping[str, str]) -> str:
    """Return a phrase with a label for each key that has one."""
    if not isinstance(phrase, Phrase):
        return phrase
    labelled_details = {
        name: say("form.label", label=labels[detail])
        for name, detail in phrase.details.items()
        if isinstance(detail, Key) and detail in labels
    }
    return say(phrase.key, **{**phrase.details, **labelled_details})
