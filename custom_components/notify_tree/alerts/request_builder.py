"""Builds an alert's notifications, from its templates or else from the default wording."""

from collections.abc import Callable, Mapping, Sequence
from copy import copy
from dataclasses import replace
from typing import Any, Final
from zlib import crc32

from homeassistant.const import ATTR_FRIENDLY_NAME, STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, State
from homeassistant.exceptions import TemplateError
from homeassistant.helpers.template import Template, render_complex
from homeassistant.util import dt as dt_util
import probatio

from ..catalogue import Nature
from ..config.alerts import AlertSettings
from ..coordinator import Coordinator
from ..engine import HOME, FixedAudience, Notification, Priority, Request, Text
from ..home.templating import describe_failure, render_names
from ..phrases import joined, listed, say
from ..problem_states import MISSING, OneOf
from ..schema.request import FIELDS
from ..schema.values import verbatim
from . import default_words
from .alarm_panel_details import triggered_by
from .debounce import NO_INCIDENT
from .default_words import DefaultWords
from .device_lookup import device_of
from .entity_kinds import kind_of
from .evaluation_errors import EvaluationErrors
from .incidents import Episode, Incidents

type Variables = Mapping[str, Any]

# In a payload, the names of the sensors that set an alarm panel off.
_SENSORS: Final = "triggered_by"


class RequestBuilder:
    """Builds the first message, the reminders and the all-clear of one alert.

    A template that fails raises a Repair, and the notification is sent without that
    part.
    """

    def __init__(
        self,
        hass: HomeAssistant,
        coordinator: Coordinator,
        incidents: Incidents,
        errors: EvaluationErrors,
        alert: AlertSettings,
    ) -> None:
        """Keep the alert."""
        self._hass = hass
        self._clock = coordinator.clock
        self._tree = coordinator.directory.tree
        self._incidents = incidents
        self._errors: EvaluationErrors | None = errors
        # Set only by `sample`: a made-up state that is used in place of the real one.
        self._sample_state: State | None = None
        self._alert = alert
        self._default_words = DefaultWords(
            hass, self._clock, coordinator.directory, alert
        )
        request, suppressors = alert.request, alert.options.suppressed_by
        routing_settings = (
            request.type,
            request.priority,
            request.via,
            alert.to,
            alert.rule,
        )
        self.routing = crc32(ascii((routing_settings, suppressors)).encode())

    def subject(self, state: State) -> str:
        """Return what a message calls an entity."""
        return self._default_words.subject(state)

    def variables(self, episode: Episode) -> dict[str, Any]:
        """Return the variables for an incident's templates and actions."""
        since = dt_util.as_local(
            dt_util.utc_from_timestamp(self._clock.wall(episode.began))
        )
        state = self._display_state(episode.entity_id)
        return default_words.variables(self._tree, state) | {"since": since}

    def draft(self, entity_id: str, began: float) -> tuple[Request, Episode]:
        """Return the request that raises an entity's problem, and the episode to store."""
        alert, state, lost = (
            self._alert,
            self._display_state(entity_id),
            self._deleted_name(entity_id),
        )
        episode = Episode(
            entity_id, began, self._default_words.reading(state), self.routing
        )
        template_vars = self.variables(episode)
        kind, sensors = (
            kind_of(self._hass, alert, state),
            triggered_by(self._hass, state),
        )
        message = self._default_words.problem(state, began, lost=bool(lost))
        request = replace(
            alert.request,
            source=HOME if lost else entity_id,
            thread=f"{alert.name}:{entity_id}",
            title=self._text("title", template_vars) or alert.options.name,
            message=self._text("message", template_vars)
            or _with_sensors(message, sensors),
            payload=template_vars
            | {"since": template_vars["since"].isoformat()}
            | ({_SENSORS: sensors} if sensors else {}),
            to=self._audience(template_vars),
            ack=True if lost else alert.request.ack,
            conduct=replace(
                alert.options,
                device_class=kind,
                is_relay=kind == Nature.RELAY,
                times_out=bool(alert.preset and alert.preset.answered_by),
                offline=alert.watches_devices
                or (state.state == STATE_UNAVAILABLE and not alert.watches_power),
            ),
            **self._extras(template_vars),
        )
        return request, episode

    def sample(self, entity_id: str) -> Request:
        """Return the request that would be raised if an entity had a problem now."""
        builder, test = copy(self), self._alert.test
        # A template that fails on a made-up problem is no reason for a Repair.
        builder._errors = None  # noqa: SLF001 - our own copy
        if isinstance(test, OneOf) and test.states:
            wrong = self._default_words.as_it_was(
                self._display_state(entity_id), min(test.states)
            )
            builder._sample_state = wrong  # noqa: SLF001
        request, _ = builder.draft(entity_id, self._clock.now())
        # Drop the thread, or the engine would treat the sample as a recurrence of the
        # entity's last problem.
        return replace(request, thread=None)

    def restate(
        self, notification: Notification, cleared_at: float | None
    ) -> Text | None:
        """Return fresh wording for a reminder, or for a message sent after the problem ended."""
        if (episode := self._incidents.episode(notification)) is None:
            return None
        alert, state = self._alert, self._display_state(episode.entity_id)
        then, templates_by_key = (
            self._default_words.as_it_was(state, episode.reading),
            alert.texts,
        )
        sensors = notification.payload.get(_SENSORS, ())
        if cleared_at is not None:
            past = self._default_words.past(then, episode.began, cleared_at)
            past = _with_sensors(past, sensors)
            lines = (
                (notification.message, past)
                if "message" in templates_by_key
                else (past,)
            )
            return Text(notification.title, joined("\n", lines))
        message = self._text("reminder_message", self.variables(episode))
        keeps_words = "message" in templates_by_key or alert.options.question
        if not (message or keeps_words or self._deleted_name(episode.entity_id)):
            lasting = self._default_words.lasting(then, state, episode.began)
            message = _with_sensors(lasting, sensors)
        return Text(notification.title, message) if message else None

    def all_clear(self, notification: Notification, ended: float) -> Text | None:
        """Return the all-clear's text, or None if the alert sends none."""
        episode = self._incidents.episode(notification)
        if episode is None or not self._alert.all_clear:
            return None
        template_vars = self.variables(episode)
        title = self._text("title", template_vars)
        # If the title template now renders differently, it already reflects the new
        # state, so use it as it is.
        if title is None or title == notification.title:
            title = default_words.all_clear_title(
                title or self._alert.options.name, ended - episode.began
            )
        return Text(
            title,
            self._text("done_message", template_vars)
            or self._default_words.over(self._display_state(episode.entity_id)),
        )

    def _deleted_name(self, entity_id: str) -> str | None:
        if self._hass.states.get(entity_id):
            return None
        return self._incidents.of(self._alert.name).get(entity_id, NO_INCIDENT).lost

    def _display_state(self, entity_id: str) -> State:
        """Return an entity's state for display, or an unavailable one if it has none.

        For an `offline` alert it bears the device's name, and for a deleted entity its
        last name.
        """
        state, name = self._hass.states.get(entity_id), self._deleted_name(entity_id)
        if self._alert.watches_devices and (device := device_of(self._hass, entity_id)):
            name = device.name_by_user or device.name
        state = self._sample_state or state or State(entity_id, STATE_UNAVAILABLE)
        if name is None:
            return state
        attributes = {**state.attributes, ATTR_FRIENDLY_NAME: name}
        return State(entity_id, state.state, attributes)

    def _audience(self, template_vars: Variables) -> tuple[str, ...] | None:
        if (to := self._alert.to) is None:
            return None

        def render() -> list[str]:
            templates = (Template(source, self._hass) for source in to.templates)
            return [
                name for each in templates for name in render_names(each, template_vars)
            ]

        rendered = self._try_render("to", template_vars, render) or ()
        if names := (*to.names, *(each for each in rendered if each not in MISSING)):
            return names
        # `to` rendered to nobody. A critical alert falls back to the default audience,
        # so that it is still heard. Any other may be private, and goes only to the
        # admins.
        critical = self._alert.request.priority is Priority.CRITICAL
        return None if critical else (FixedAudience.ADMINS,)

    def _extras(self, template_vars: Variables) -> dict[str, Any]:
        extras = {
            key: self._field(key, key, written, template_vars)
            for key, written in self._alert.extras.items()
            if key != "data"
        }
        # Render each key of `data` separately, so that an error in one, such as `tag`,
        # does not lose the others, such as an alarm's sound.
        extras["data"] = {}
        for key, written in self._alert.extras.get("data", {}).items():
            extras["data"] |= (
                self._field("data", f"data.{key}", {key: written}, template_vars) or {}
            )
        return extras

    def _field(
        self, field: str, key: str, written: Any, template_vars: Variables
    ) -> Any:
        return self._try_render(
            key,
            template_vars,
            lambda: FIELDS[field](
                render_complex(written, template_vars, parse_result=False)
            ),
        )

    def _text(self, key: str, template_vars: Variables) -> str | None:
        if (template := self._alert.texts.get(key)) is None:
            return None
        text = self._try_render(
            key,
            template_vars,
            lambda: template.async_render(template_vars, parse_result=False),
        )
        return verbatim(text) if text else None

    def _try_render[T](
        self, key: str, template_vars: Variables, render: Callable[[], T]
    ) -> T | None:
        try:
            result = render()
        except TemplateError as error:
            cause = describe_failure(error)
        except probatio.Invalid as error:
            cause = say("cause.bad_result", cause=error.error_message)
        else:
            if self._errors:
                self._errors.async_worked(key, template_vars["entity_id"])
            return result
        if self._errors:
            self._errors.async_failed(key, template_vars["entity_id"], cause)
        return None


def _with_sensors(message: str, sensors: Sequence[str]) -> str:
    names = say("alert.triggered_by", names=listed(sensors)) if sensors else None
    return joined("\n", (message, names))
