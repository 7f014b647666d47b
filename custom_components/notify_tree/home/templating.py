"""The engine's `Evaluator`: rules' conditions and templates, run by Home Assistant."""

from collections.abc import Callable, Mapping, Sequence
import contextvars
import re
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import ConditionError, HomeAssistantError, TemplateError
from homeassistant.helpers import condition
from homeassistant.helpers.template import Template
from homeassistant.util import dt as dt_util
from jinja2 import UndefinedError

from .. import repair_issues
from ..config.rules import TemplateSettings
from ..config.settings import Settings
from ..const import LOGGER
from ..engine import Notification, Person, Text
from ..phrases import say
from ..reporting import records
from .languages import Languages


def describe_failure(error: HomeAssistantError) -> str:
    """Return why a template failed, without the values that it was given."""
    cause = error.__cause__ or error
    return str(cause) if isinstance(cause, UndefinedError) else type(cause).__name__


def check(checker: condition.ConditionChecker, variables: Mapping[str, Any]) -> bool:
    """Return whether conditions hold, or raise ConditionError."""
    # Run in an empty context, or the check would appear in the calling automation's
    # trace.
    result = contextvars.Context().run(checker.async_check, variables=variables)
    return result is not False


def render_names(template: Template, variables: Mapping[str, Any]) -> list[str]:
    """Return the names that an audience template yields, or raise TemplateError."""
    result = template.async_render(variables)
    if not isinstance(result, list | tuple | set):
        # Render again as text, since parsing would turn "+1555" into a number without
        # its plus.
        text = template.async_render(variables, parse_result=False)
        result = re.split(r"[,\n]", text)
    return [name for each in result if (name := str(each).strip())]


def _variables(notification: Notification) -> dict[str, Any]:
    """Return the template variables for a notification, and for its alert if it has one."""
    is_ours = notification.alert and notification.conduct
    incident = dict(notification.payload) if is_ours else {}
    if "since" in incident:
        incident["since"] = dt_util.parse_datetime(incident["since"])
    return incident | {
        "notification": records.fields(notification),
        "payload": notification.payload,
    }


class Templating:
    """Evaluates conditions and templates.

    A notification's text is never run as a template.
    """

    def __init__(self, hass: HomeAssistant, languages: Languages) -> None:
        """Start with no conditions or templates."""
        self._hass = hass
        self._languages = languages
        self._conditions: dict[str, condition.ConditionChecker] = {}
        self._texts: Mapping[str, TemplateSettings] = {}
        self._compiled: dict[str, Template] = {}
        # Set by the alerts, which know their entities and so can update an incident's
        # text.
        self.restater: Callable[[Notification, float | None], Text | None] = lambda *_: (
            None
        )
        self._failing: set[tuple[str, str]] = set()

    async def async_prepare(
        self, settings: Settings
    ) -> dict[str, condition.ConditionChecker]:
        """Compile the rules' conditions.

        One that does not compile is logged and left out.
        """
        conditions = {}
        for rule, config in settings.conditions.items():
            try:
                conditions[rule] = await condition.async_from_config(
                    self._hass, {"condition": "and", "conditions": config}
                )
            except HomeAssistantError as error:
                LOGGER.error(
                    "The condition of the rule %s is unusable: %s", rule, error
                )
        return conditions

    @callback
    def async_configure(
        self, settings: Settings, conditions: dict[str, condition.ConditionChecker]
    ) -> None:
        """Take new settings, with their prepared conditions."""
        self.async_unload()
        self._conditions, self._texts = conditions, settings.templates

    @callback
    def async_unload(self) -> None:
        """Release the conditions, and withdraw the Repairs."""
        while self._conditions:
            self._conditions.popitem()[1].async_unload()
        while self._failing:
            repair_issues.async_withdraw(self._hass, *self._failing.pop())
        self._compiled.clear()

    def holds(self, rule: str, notification: Notification) -> bool | None:
        """Return whether a rule's condition holds, or None if it failed."""
        if (checker := self._conditions.get(rule)) is None:
            self._failed("condition_failed", rule, say("cause.not_set_up"))
            return None
        try:
            result = check(checker, _variables(notification))
        except ConditionError as error:
            LOGGER.debug("The condition of the rule %s failed: %s", rule, error)
            self._failed("condition_failed", rule, say("cause.see_log"))
            return None
        self._worked("condition_failed", rule)
        return result

    def audience(self, template: str, notification: Notification) -> Sequence[str]:
        """Return the names that an audience template yields."""
        try:
            return render_names(self._template(template), _variables(notification))
        except TemplateError as error:
            self._failed("audience_failed", "to", describe_failure(error))
            return ()

    def restate(
        self, notification: Notification, cleared_at: float | None
    ) -> Text | None:
        """Return an incident's current text, or None to keep the original."""
        return self.restater(notification, cleared_at)

    def render(
        self,
        template: str,
        notification: Notification,
        person: Person | None,
        items: Sequence[Notification] = (),
        *,
        channel: str | None = None,
    ) -> Text | None:
        """Render a message with a named template, or return None if that fails."""
        if (sources := self._texts.get(template)) is None:
            return None
        return self._text(template, sources, notification, person, items, channel)

    def render_step(
        self, source: str, notification: Notification, person: Person | None
    ) -> Text | None:
        """Render an escalation step's own message, or return None if that fails."""
        sources = TemplateSettings(message=source)
        return self._text("escalate.message", sources, notification, person, (), None)

    def _text(
        self,
        template: str,
        sources: TemplateSettings,
        notification: Notification,
        person: Person | None,
        items: Sequence[Notification],
        channel: str | None,
    ) -> Text | None:
        variables = _variables(notification) | {
            "person": person
            and {"key": person.key, "name": person.name, "entity_id": person.entity_id},
            "items": [records.fields(item) for item in items or (notification,)],
            "count": len(items) or 1,
        }
        variables = self._languages.of(
            person.key if person else None, channel
        ).translate(variables)
        html = sources.html and (
            f"{{% autoescape true %}}{sources.html}{{% endautoescape %}}"
        )
        try:
            title, message, html = (
                source and self._render(source, variables)
                for source in (sources.title, sources.message, html)
            )
        except TemplateError as error:
            self._failed("template_failed", template, describe_failure(error))
            return None
        self._worked("template_failed", template)
        return Text(
            title or notification.title, message or notification.message, html or None
        )

    def _render(self, source: str, variables: Mapping[str, Any]) -> str:
        text: str = self._template(source).async_render(variables, parse_result=False)
        # A state can hold a lone surrogate, which could be neither sent nor stored.
        return text.encode(errors="replace").decode()

    def _template(self, source: str) -> Template:
        if (template := self._compiled.get(source)) is None:
            template = self._compiled[source] = Template(source, self._hass)
        return template

    def _failed(self, kind: str, name: str, cause: str) -> None:
        if (kind, name) not in self._failing:
            self._failing.add((kind, name))
            LOGGER.warning(
                "%s: %s (%s)", kind.replace("_", " ").capitalize(), name, cause
            )
            repair_issues.async_report(self._hass, kind, name, name=name, cause=cause)

    def _worked(self, kind: str, name: str) -> None:
        if (kind, name) in self._failing:
            self._failing.remove((kind, name))
            repair_issues.async_withdraw(self._hass, kind, name)
