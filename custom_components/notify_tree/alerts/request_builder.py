"""Writes an alert's notifications: in the household's templates, or in default words."""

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
from ..readings import MISSING, OneOf
from ..schema.request import FIELDS
from ..schema.values import verbatim
from . import default_words
from .alarm_panel import triggered_by
from .debounce import CALM
from .default_words import DefaultWords
from .devices import device_of
from .entity_kinds import kind_of
from .evaluation_errors import EvaluationErrors
from .incidents import Episode, Incidents

type Variables = Mapping[str, Any]

# In a payload, the names of the sensors that set an alarm panel off.
_SENSORS: Final = "triggered_by"


class RequestBuilder:
    """A template that fails gets a Repair, and the notification goes without it."""

    def __init__(
        self,
        hass: HomeAssistant,
        coordinator: Coordinator,
        incidents: Incidents,
        faults: EvaluationErrors,
        alert: AlertSettings,
    ) -> None:
        """Keep the alert."""
        self._hass = hass
        self._clock = coordinator.clock
        self._tree = coordinator.directory.tree
        self._incidents = incidents
        self._faults: EvaluationErrors | None = faults
        # In a sample, the state that stands in for the entity's own.
        self._supposed: State | None = None
        self._alert = alert
        self._default_words = DefaultWords(
            hass, self._clock, coordinator.directory, alert
        )
        request, held_by = alert.request, alert.conduct.suppressed_by
        ways = (request.type, request.priority, request.via, alert.to, alert.rule)
        self.routing = crc32(ascii((ways, held_by)).encode())

    def subject(self, state: State) -> str:
        """Return what a message calls an entity."""
        return self._default_words.subject(state)

    def variables(self, episode: Episode) -> dict[str, Any]:
        """Return what an incident's templates and actions know."""
        since = dt_util.as_local(
            dt_util.utc_from_timestamp(self._clock.wall(episode.began))
        )
        state = self._shown(episode.entity_id)
        return default_words.variables(self._tree, state) | {"since": since}

    def draft(self, entity_id: str, began: float) -> tuple[Request, Episode]:
        """Return the request for an entity's problem, and what to keep of the problem."""
        alert, state, lost = self._alert, self._shown(entity_id), self._lost(entity_id)
        episode = Episode(
            entity_id, began, self._default_words.reading(state), self.routing
        )
        known = self.variables(episode)
        kind, sensors = (
            kind_of(self._hass, alert, state),
            triggered_by(self._hass, state),
        )
        message = self._default_words.problem(state, began, lost=bool(lost))
        request = replace(
            alert.request,
            source=HOME if lost else entity_id,
            thread=f"{alert.name}:{entity_id}",
            title=self._text("title", known) or alert.conduct.name,
            message=self._text("message", known) or _with_sensors(message, sensors),
            payload=known
            | {"since": known["since"].isoformat()}
            | ({_SENSORS: sensors} if sensors else {}),
            to=self._audience(known),
            ack=True if lost else alert.request.ack,
            conduct=replace(
                alert.conduct,
                device_class=kind,
                is_relay=kind == Nature.RELAY,
                offline=alert.watches_devices or state.state == STATE_UNAVAILABLE,
            ),
            **self._extras(known),
        )
        return request, episode

    def sample(self, entity_id: str) -> Request:
        """Return what an entity's problem would raise, were it to begin now."""
        trial, test = copy(self), self._alert.test
        # A template that fails on a made-up problem is no reason for a Repair.
        trial._faults = None  # noqa: SLF001 - our own copy
        if isinstance(test, OneOf) and test.states:
            wrong = self._default_words.as_it_was(
                self._shown(entity_id), min(test.states)
            )
            trial._supposed = wrong  # noqa: SLF001
        request, _ = trial.draft(entity_id, self._clock.now())
        # In the thread, it would be taken for the return of the last problem.
        return replace(request, thread=None)

    def restate(
        self, notification: Notification, cleared_at: float | None
    ) -> Text | None:
        """Return the words of a reminder, or of any round after the problem has ended."""
        if (episode := self._incidents.episode(notification)) is None:
            return None
        alert, state = self._alert, self._shown(episode.entity_id)
        then, own = self._default_words.as_it_was(state, episode.reading), alert.texts
        sensors = notification.payload.get(_SENSORS, ())
        if cleared_at is not None:
            past = self._default_words.past(then, episode.began, cleared_at)
            past = _with_sensors(past, sensors)
            lines = (notification.message, past) if "message" in own else (past,)
            return Text(notification.title, joined("\n", lines))
        message = self._text("reminder_message", self.variables(episode))
        keeps_words = "message" in own or alert.conduct.question
        if not (message or keeps_words or self._lost(episode.entity_id)):
            lasting = self._default_words.lasting(then, state, episode.began)
            message = _with_sensors(lasting, sensors)
        return Text(notification.title, message) if message else None

    def all_clear(self, notification: Notification, ended: float) -> Text | None:
        """Return what is said when a problem is over, if anything is."""
        episode = self._incidents.episode(notification)
        if episode is None or not self._alert.all_clear:
            return None
        known = self.variables(episode)
        title = self._text("title", known)
        # A title that changes with the state has already said that it is over.
        if title is None or title == notification.title:
            title = default_words.all_clear_title(
                title or self._alert.conduct.name, ended - episode.began
            )
        return Text(
            title,
            self._text("done_message", known)
            or self._default_words.over(self._shown(episode.entity_id)),
        )

    def _lost(self, entity_id: str) -> str | None:
        if self._hass.states.get(entity_id):
            return None
        return self._incidents.of(self._alert.name).get(entity_id, CALM).lost

    def _shown(self, entity_id: str) -> State:
        """Return an entity's state, or a stand-in, under the name that people know."""
        state, name = self._hass.states.get(entity_id), self._lost(entity_id)
        if self._alert.watches_devices and (device := device_of(self._hass, entity_id)):
            name = device.name_by_user or device.name
        state = self._supposed or state or State(entity_id, STATE_UNAVAILABLE)
        if name is None:
            return state
        attributes = {**state.attributes, ATTR_FRIENDLY_NAME: name}
        return State(entity_id, state.state, attributes)

    def _audience(self, known: Variables) -> tuple[str, ...] | None:
        if (to := self._alert.to) is None:
            return None

        def render() -> list[str]:
            templates = (Template(source, self._hass) for source in to.templates)
            return [name for each in templates for name in render_names(each, known)]

        rendered = self._attempt("to", known, render) or ()
        if names := (*to.names, *(each for each in rendered if each not in MISSING)):
            return names
        # An empty result must neither widen who hears nor silence an alarm.
        critical = self._alert.request.priority is Priority.CRITICAL
        return None if critical else (FixedAudience.ADMINS,)

    def _extras(self, known: Variables) -> dict[str, Any]:
        extras = {
            key: self._field(key, key, written, known)
            for key, written in self._alert.extras.items()
            if key != "data"
        }
        # Key by key, so that a mistake in a tag does not cost an alarm its sound.
        extras["data"] = {}
        for key, written in self._alert.extras.get("data", {}).items():
            extras["data"] |= (
                self._field("data", f"data.{key}", {key: written}, known) or {}
            )
        return extras

    def _field(self, field: str, key: str, written: Any, known: Variables) -> Any:
        return self._attempt(
            key,
            known,
            lambda: FIELDS[field](render_complex(written, known, parse_result=False)),
        )

    def _text(self, key: str, known: Variables) -> str | None:
        if (template := self._alert.texts.get(key)) is None:
            return None
        text = self._attempt(
            key, known, lambda: template.async_render(known, parse_result=False)
        )
        return verbatim(text) if text else None

    def _attempt[T](
        self, key: str, known: Variables, render: Callable[[], T]
    ) -> T | None:
        try:
            result = render()
        except TemplateError as error:
            cause = describe_failure(error)
        except probatio.Invalid as error:
            cause = say("cause.bad_result", cause=error.error_message)
        else:
            if self._faults:
                self._faults.async_worked(key, known["entity_id"])
            return result
        if self._faults:
            self._faults.async_failed(key, known["entity_id"], cause)
        return None


def _with_sensors(message: str, sensors: Sequence[str]) -> str:
    names = say("alert.triggered_by", names=listed(sensors)) if sensors else None
    return joined("\n", (message, names))
