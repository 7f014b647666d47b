"""Holds the home's language, which Repairs, forms and the logbook use."""

from typing import Final

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.util.hass_dict import HassKey
from homeassistant.util.signal_type import SignalType

from .const import DOMAIN
from .phrases import ENGLISH, Language

SIGNAL_HOME_LANGUAGE: Final = SignalType[()](f"{DOMAIN}_home_language")
_LANGUAGE: Final = HassKey[Language](f"{DOMAIN}_home_language")


def home_language(hass: HomeAssistant) -> Language:
    """Return the home's language, or English until that has been loaded."""
    return hass.data.get(_LANGUAGE, ENGLISH)


@callback
def async_set_home_language(hass: HomeAssistant, language: Language) -> None:
    """Set the home's language, and signal the change so that texts are translated again."""
    hass.data[_LANGUAGE] = language
    async_dispatcher_send(hass, SIGNAL_HOME_LANGUAGE)
