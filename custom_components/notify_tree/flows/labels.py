"""Puts an error of the YAML readers into the words of a form."""

from collections.abc import Sequence
import re
from typing import Final

from homeassistant.core import HomeAssistant
from homeassistant.helpers.translation import async_get_translations
import probatio

from ..const import DOMAIN
from .inputs import Input, input_at

_CATEGORY: Final = "config_subentries"
# A key that is also a plain word is known by the word before it, or by a list of keys.
_KEY: Final = re.compile(
    r"\b[a-z]+_[a-z_]+\b"
    r"|(?:(?<=with )|(?<=goes in )|(?<=under )|(?<=either )|(?<=write )"
    r"|(?<=one of )|(?<=, )|(?<= or )|(?<= and ))[a-z]+\b"
)


async def async_describe(
    hass: HomeAssistant,
    step: tuple[str, str],
    inputs: Sequence[Input],
    error: probatio.Invalid,
) -> str:
    """Return an error with labels in place of keys. `step` is a form's type and id."""
    texts = await async_get_translations(
        hass, hass.config.language, _CATEGORY, [DOMAIN]
    )
    prefix = f"component.{DOMAIN}.{_CATEGORY}.{step[0]}.step.{step[1]}"

    def label(each: Input) -> str:
        within = f"{prefix}.sections.{each.section}" if each.section else prefix
        return texts.get(f"{within}.data.{each.key}", each.key)

    labels = {each.key: f"“{label(each)}”" for each in inputs}
    cause = _KEY.sub(lambda key: labels.get(key[0], key[0]), error.error_message)
    if (culprit := input_at(inputs, error.path)) is None:
        return cause[0].upper() + cause[1:]
    if len(error.path) < len(culprit.location):
        return f"{texts[f'{prefix}.sections.{culprit.section}.name']}: {cause}"
    match error.path[len(culprit.location) :]:
        case [int(row), *_] if culprit.selector.selector_type == "object":
            return f"{label(culprit)} ({row + 1}): {cause}"
    return f"{label(culprit)}: {cause}"
