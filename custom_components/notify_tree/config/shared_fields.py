"""The selectors and fields that channels and people share."""

from typing import Any, Final

from homeassistant.helpers.selector import (
    LanguageSelector,
    LanguageSelectorConfig,
    SelectSelector,
    SelectSelectorConfig,
    SelectSelectorMode,
)
import probatio

from ..engine import Priority
from ..phrases import LANGUAGES, base_of, say
from ..schema import values
from ..schema.field import Field

PRIORITY: Final = SelectSelector(
    SelectSelectorConfig(
        options=[each.word for each in Priority],
        mode=SelectSelectorMode.DROPDOWN,
        translation_key="priority",
    )
)


def _language(value: Any) -> str:
    if (code := base_of(tag := values.text(value))) is None:
        known = ", ".join(LANGUAGES)
        raise probatio.Invalid(say("invalid.language", tag=tag, known=known))
    return code


LANGUAGE: Final = Field(
    "language",
    _language,
    LanguageSelector(LanguageSelectorConfig(languages=list(LANGUAGES))),
)
