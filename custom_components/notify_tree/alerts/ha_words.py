"""Looks up Home Assistant's translations, so that messages use the same words as its UI."""

from collections.abc import Iterator

from homeassistant.const import ATTR_DEVICE_CLASS
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import entity_registry as er

from ..home.languages import cached_ha_word
from ..phrases import ENGLISH, ha_word, uncapitalised


def state(hass: HomeAssistant, entity: State) -> str | None:
    """Return the word for an entity's state, such as "wet"."""
    return _first_translation(hass, entity, f"state.{entity.state}")


def attribute(hass: HomeAssistant, entity: State, name: str) -> str | None:
    """Return the name of an entity's attribute."""
    return _first_translation(hass, entity, f"state_attributes.{name}.name")


def device_class(hass: HomeAssistant, kind: str) -> str | None:
    """Return the name of a binary sensor's device class, such as "smoke"."""
    return _word(hass, _class_key(kind))


def class_names(hass: HomeAssistant, kind: str) -> set[str]:
    """Return what an entity's name may call its class, in English or the home's language."""
    languages = (ENGLISH.code, hass.config.language)
    names = (cached_ha_word(hass, each, _class_key(kind)) for each in languages)
    return {each.casefold() for each in (kind.replace("_", " "), *names) if each}


def _class_key(kind: str) -> str:
    return f"binary_sensor.entity_component.{kind}.name"


def _first_translation(hass: HomeAssistant, entity: State, ending: str) -> str | None:
    words = (_word(hass, f"{start}.{ending}") for start in _key_prefixes(hass, entity))
    return next(filter(None, words), None)


def _key_prefixes(hass: HomeAssistant, entity: State) -> Iterator[str]:
    """Yield the prefixes of an entity's translation keys, in the order that the UI tries them."""
    domain, entry = entity.domain, er.async_get(hass).async_get(entity.entity_id)
    if entry and entry.translation_key:
        yield f"{entry.platform}.entity.{domain}.{entry.translation_key}"
    if kind := entity.attributes.get(ATTR_DEVICE_CLASS):
        yield f"{domain}.entity_component.{kind}"
    yield f"{domain}.entity_component._"


def _word(hass: HomeAssistant, key: str) -> str | None:
    english = cached_ha_word(hass, ENGLISH.code, key)
    return ha_word(key, uncapitalised(english)) if english else None
