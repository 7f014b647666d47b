"""The selectors that channels and people share."""

from typing import Final

from homeassistant.helpers.selector import (
    SelectSelector,
    SelectSelectorConfig,
    SelectSelectorMode,
    TextSelector,
    TextSelectorConfig,
)

from ..engine import Priority

PLACES: Final = TextSelector(TextSelectorConfig(multiple=True))
PRIORITY: Final = SelectSelector(
    SelectSelectorConfig(
        options=[each.word for each in Priority],
        mode=SelectSelectorMode.DROPDOWN,
        translation_key="priority",
    )
)
