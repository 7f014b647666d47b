"""Automation triggers, one for each kind of event in a notification's life."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any, Final, override

from homeassistant.const import CONF_OPTIONS
from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.helpers.trigger import (
    Trigger,
    TriggerActionRunner,
    TriggerConfig,
    TriggerNotTriggeredReporter,
)
from homeassistant.helpers.typing import ConfigType
import probatio

from .const import EVENT
from .engine import EventKind, Priority, Refusal, matching_glob
from .home.places import Places
from .language import home_language
from .phrases import say
from .schema import values
from .schema.mapping import without_blanks
from .schema.request import answer_label
from .storage.key_value_store import Store

_FILTERS: Final = {
    probatio.Optional("type"): probatio.All(without_blanks, values.words),
    probatio.Optional("at"): values.nodes,
    probatio.Optional("answer"): probatio.All(
        without_blanks, values.one_or_many(answer_label)
    ),
    probatio.Optional("priority"): values.one_or_many(
        values.one_of(*(each.word for each in Priority))
    ),
}
_SCHEMA: Final = probatio.Schema(
    {probatio.Optional(CONF_OPTIONS, default=dict): _FILTERS}
)


async def async_get_triggers(hass: HomeAssistant) -> dict[str, type[Trigger]]:
    """Return the triggers. Each is named after a value of the event's `event` field."""
    return {kind.value: NotificationTrigger for kind in EventKind}


class NotificationTrigger(Trigger):
    """Fires for the notifications that pass its filters, as a rule's `match` does."""

    @classmethod
    @override
    async def async_validate_config(
        cls, hass: HomeAssistant, config: ConfigType
    ) -> ConfigType:
        validated: ConfigType = _SCHEMA(config)
        return validated

    def __init__(self, hass: HomeAssistant, config: TriggerConfig) -> None:
        """Keep the filters."""
        super().__init__(hass, config)
        self._event_kind = config.key.rpartition(".")[2]
        self._filters = config.options or {}

    @override
    async def async_attach_runner(
        self,
        run_action: TriggerActionRunner,
        did_not_trigger: TriggerNotTriggeredReporter | None = None,
    ) -> CALLBACK_TYPE:
        @callback
        def fire(event: Event) -> None:
            variables = {
                key: event.data[key] for key in ("person", "channel", "answer")
            }
            variables["notification"] = event.data
            run_action(variables, f"notification {self._event_kind}", event.context)

        return self._hass.bus.async_listen(EVENT, fire, self._matches)

    @callback
    def _matches(self, data: Mapping[str, Any]) -> bool:
        types, places, priorities = map(self._filters.get, ("type", "at", "priority"))
        answers = self._filters.get("answer")
        return (
            data.get("event") == self._event_kind
            and (not answers or self._has_answer(data, answers))
            and (not priorities or data["priority"] in priorities)
            and (not types or matching_glob(types, data["type"]) is not None)
            and (
                not places
                or any(self._is_on_path(data["path"], each) for each in places)
            )
        )

    def _is_on_path(self, path: list[str], place: str) -> bool:
        # A place that does not exist matches nothing.
        with suppress(Refusal):
            return (
                place in path
                or Places(self._hass, Store({}, lambda _: None)).locate(place) in path
            )
        return False

    def _has_answer(self, data: Mapping[str, Any], answers: Iterable[str]) -> bool:
        """Return whether the chosen answer is in `answers`, by id or by title."""
        names = [
            each[key]
            for each in data["answers"]
            if each["id"] == data["answer"]
            for key in ("id", "title")
        ]
        if data["answer"] is None and data["event"] == EventKind.ACKNOWLEDGED:
            names.append(say("button.acknowledge"))
        names += home_language(self._hass).translate(names)
        return not {*map(str.casefold, names)}.isdisjoint(map(str.casefold, answers))
