"""Helpers for the channels that call Home Assistant's actions."""

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import (
    HomeAssistantError,
    ServiceNotFound,
    ServiceValidationError,
    TemplateError,
    Unauthorized,
)
import probatio

from ..phrases import say
from .base import ChannelError
from .failures import permanent, temporary

CALL_ERRORS = (HomeAssistantError, probatio.Invalid, OSError)


@callback
def async_is_available(hass: HomeAssistant, entity_id: str) -> bool:
    """Return whether an action would reach an entity; core skips others silently."""
    state = hass.states.get(entity_id)
    return state is not None and state.state != STATE_UNAVAILABLE


def call_error(err: Exception) -> ChannelError:
    """Turn an action's error into a ChannelError, without its text, which may quote the message."""
    if isinstance(err, ServiceNotFound):
        return temporary(
            say("failure.action.missing", domain=err.domain, service=err.service)
        )
    if isinstance(err, TimeoutError):
        return temporary(say("failure.action.timed_out"))
    if isinstance(err, TemplateError) or isinstance(err.__cause__, TemplateError):
        return permanent(say("failure.action.template"))
    if isinstance(err, ServiceValidationError | probatio.Invalid | Unauthorized):
        return permanent(say("failure.action.refused"))
    return temporary(say("failure.action.failed", error=type(err).__name__))
