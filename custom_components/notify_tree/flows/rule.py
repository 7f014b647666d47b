"""The forms of a rule, and of the audiences and templates that rules name."""

from collections.abc import Sequence
from typing import Any, Final, override

from homeassistant.helpers.selector import selector
import probatio

from ..config.rules import async_read_rule, read_template
from ..const import SUBENTRY_KEY
from ..engine import Priority
from ..phrases import say
from ..schema.mapping import under
from . import controls
from .controls import KEY, TEMPLATE, fixed_choice, more
from .form import FormError, OnePageFlow
from .inputs import Input
from .pickers import pick

_PRIORITIES: Final = fixed_choice(
    "priority", (each.word for each in Priority), multiple=True
)


class _NamedFlow(OnePageFlow):
    """An entry whose name is its key."""

    def settings(self) -> Sequence[Input]:
        """Return the inputs after the name."""
        raise NotImplementedError

    async def async_check(self, key: str, raw: dict[str, Any]) -> None:
        """Raise Invalid or FormError unless the entry can be used."""
        raise NotImplementedError

    @override
    def inputs(self, page: str) -> Sequence[Input]:
        return self.settings() if self.saved else [KEY, *self.settings()]

    @override
    async def async_accept(self, raw: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        key = self.free_key(raw.pop(SUBENTRY_KEY, ""))
        await self.async_check(key, raw)
        return key, self.draft | {SUBENTRY_KEY: key}


class RuleFlow(_NamedFlow):
    """Edits a rule: which notifications it matches, who is told, and how."""

    @override
    def settings(self) -> Sequence[Input]:
        pickers, settings = self.pickers, self.runtime.coordinator.settings
        types = [alert.request.type for alert in settings.alerts.values()]
        offered = {"options": sorted(set(filter(None, types))), "custom_value": True}
        return [
            Input(
                "types",
                selector({"select": offered | {"multiple": True}}),
                path=("match", "type"),
            ),
            pickers.places("at", "match", "at"),
            pickers.to(),
            pickers.via(),
            pickers.steps(),
            *controls.DIGEST,
            *controls.THROTTLE,
            *more(
                Input("priorities", _PRIORITIES, path=("match", "priority")),
                Input("condition", controls.CONDITION, path=("match", "condition")),
                controls.PRIORITY_INPUT,
                Input("template", pick({key: key for key in settings.templates})),
                controls.GROUP,
            ),
        ]

    @override
    async def async_check(self, key: str, raw: dict[str, Any]) -> None:
        await async_read_rule(self.hass, key, raw, self.names())
        if "match" not in raw:
            self.warn(FormError("matches_everything", "match", "type"))


class AudienceFlow(_NamedFlow):
    """Edits an audience, which is a named list of people."""

    @override
    def settings(self) -> Sequence[Input]:
        return [self.pickers.to(named_audiences=False)]

    @override
    async def async_check(self, key: str, raw: dict[str, Any]) -> None:
        names = self.names()
        if not self.saved and key in names.people:
            raise FormError("name_taken", SUBENTRY_KEY)
        with under(SUBENTRY_KEY):
            names.check_audience_key(key)
        if "to" not in raw:
            raise probatio.Invalid(say("form.nobody"), ["to"])
        with under("to"):
            names.named_audience(key, raw["to"])


class TemplateFlow(_NamedFlow):
    """Edits a template, with which a rule can reword its messages."""

    @override
    def settings(self) -> Sequence[Input]:
        return [
            Input("title", TEMPLATE),
            Input("message", TEMPLATE),
            *more(Input("html", TEMPLATE)),
        ]

    @override
    async def async_check(self, key: str, raw: dict[str, Any]) -> None:
        read_template(raw)
