"""The inputs that pick people, channels, places and entities from the running home."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from typing import Any, Final

from homeassistant.core import HomeAssistant
from homeassistant.helpers.selector import Selector, selector
import probatio

from ..config.shared_fields import PRIORITY
from ..const import DOMAIN
from ..engine import MINUTE, Refusal
from ..home import picker_choices
from ..home.directory import Directory
from ..home.languages import cached_ha_word
from ..language import home_language
from ..phrases import say
from ..schema import values
from ..schema.mapping import lower_keys
from .inputs import Input, filled

_MINUTES: Final = selector(
    {"number": {"min": 0, "step": "any", "mode": "box", "unit_of_measurement": "min"}}
)
_AUDIENCE_LABELS: Final = f"{DOMAIN}.selector.audience.options"
_ENTITIES: Final = selector({"entity": {"multiple": True}})


def pick(offered: picker_choices.Choices, **config: Any) -> Selector[Any]:
    """Return a drop-down, which also shows a saved name that has gone since."""
    options = picker_choices.options(offered)
    return selector({"select": {"options": options, "mode": "dropdown", **config}})


def rows(
    key: str, columns: Mapping[str, Selector[Any]], *required: str, **config: Any
) -> Selector[Any]:
    """Return a list whose items are each edited in a dialog."""
    fields = {
        name: {"selector": each.serialize()["selector"], "required": name in required}
        for name, each in columns.items()
    }
    return selector(
        {
            "object": {"fields": fields, "multiple": True, "translation_key": key}
            | config
        }
    )


def each_row(
    convert: Callable[[dict[str, Any]], Any] = dict,
) -> Callable[[Any], list[Any]]:
    """Return a converter of a list's items, which drops their cleared controls."""
    convert_all = values.one_or_many(lambda row: convert(filled(lower_keys(row))))
    return lambda value: list(convert_all(value or []))


class Pickers:
    """Offers what exists at the moment that a form is shown."""

    def __init__(self, hass: HomeAssistant, directory: Directory) -> None:
        """Keep the home, and the language of the labels."""
        self._hass = hass
        self._language = home_language(hass)
        self._roster = directory.roster
        self._tree = directory.tree

    def places(self, key: str, *path: str) -> Input:
        """Return an input of places, which must exist."""
        places = self._language.translate(picker_choices.places(self._tree))
        offered = pick(places, multiple=True, custom_value=True)
        return Input(key, offered, path=path, show=self._renamed, store=self._existing)

    def entities(self) -> Input:
        """Return an input of entities, which must exist."""
        return Input("entity_id", _ENTITIES, show=self._renamed, store=self._existing)

    def person(self) -> Input:
        """Return an input of one person or contact."""
        return Input("person", pick(picker_choices.people(self._roster)))

    def to(self, *, named_audiences: bool = True) -> Input:
        """Return an input of people and audiences, into which a template can be typed."""
        recipients = picker_choices.recipients(
            self._roster, named_audiences=named_audiences
        )
        # Labelled here, since the frontend does not translate a list inside a step's row.
        word = partial(cached_ha_word, self._hass, self._hass.config.language)
        offered = {
            key: word(f"{_AUDIENCE_LABELS}.{label}") or label
            for key, label in recipients.items()
        }
        return Input(
            "to",
            pick(offered, multiple=True, custom_value=True, translation_key="audience"),
        )

    def channel(self, key: str, *, personal_only: bool = False) -> Input:
        """Return an input of one channel."""
        offered = picker_choices.channels(self._roster, personal_only=personal_only)
        return Input(key, pick(offered))

    def via(self, *, personal_only: bool = False) -> Input:
        """Return an input of channels."""
        offered = picker_choices.channels(self._roster, personal_only=personal_only)
        return Input("via", pick(offered, multiple=True))

    def steps(self) -> Input:
        """Return the input of `escalate`.

        `after` is a number of minutes, because a row would show a duration as raw JSON.
        """
        columns = {
            "after": _MINUTES,
            "to": self.to().selector,
            "via": self.via().selector,
            "priority": PRIORITY,
            "message": selector({"template": {}}),
        }
        return Input(
            "escalate",
            rows("escalate", columns, "after"),
            show=each_row(_show_step),
            store=each_row(_store_step),
        )

    def _renamed(self, written: Any) -> list[str]:
        """Return places by the ids that they have now."""
        nodes = list(values.nodes(written))
        for index, place in enumerate(nodes):
            with suppress(Refusal):
                nodes[index] = self._tree.locate(place)
        return nodes

    def _existing(self, written: Any) -> list[str]:
        try:
            return [self._tree.locate(place) for place in values.nodes(written)]
        except Refusal as refusal:
            raise probatio.Invalid(
                say(f"form.{refusal.grounds}", place=refusal.details["place"])
            ) from refusal


def _show_step(step: dict[str, Any]) -> dict[str, Any]:
    return step | {"after": values.duration(step["after"]) / MINUTE}


def _store_step(step: dict[str, Any]) -> dict[str, Any]:
    return step | {"after": {"minutes": values.number(step.get("after"))}}
