"""The selectors that channels and people share."""

from typing import Final

from homeassistant.helpers.selector import (
    SelectSelector,
    SelectSelectorConfig,
    SelectSelectorMode,
)

from ..engine import Priority

PRIORITY: Final = SelectSelector(
    SelectSelectorConfig(
        options=[each.word for each in Priority],
        mode=SelectSelectorMode.DROPDOWN,
        translation_key="priority",
    )
)
