"""Reads our section of configuration.yaml again."""

from dataclasses import dataclass
from difflib import get_close_matches
from typing import Final

from homeassistant.config import async_hass_config_yaml
from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..const import DOMAIN

# Lets `notify-tree` and `notifytree` through, and neither `notify` nor `notify_me`.
_LIKENESS: Final = 0.85


@dataclass(frozen=True, slots=True)
class UnreadSection:
    """Stands for a section that is there, and cannot be read."""

    cause: str


async def async_read_section(hass: HomeAssistant) -> object:
    """Return what is under `notify_tree:`. Raise if the file or that key has a typo."""
    config = await async_hass_config_yaml(hass)
    keys = {str(key).casefold(): key for key in config}
    if DOMAIN not in config and (
        close := get_close_matches(DOMAIN, keys, 1, _LIKENESS)
    ):
        raise HomeAssistantError(
            translation_domain=DOMAIN,
            translation_key="section_mistyped",
            translation_placeholders={"key": keys[close[0]]},
        )
    return config.get(DOMAIN)
