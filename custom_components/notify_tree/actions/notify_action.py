"""`notify.notify_tree`, for blueprints and integrations that want a classic notifier."""

from collections import deque
from dataclasses import dataclass, replace
import time
from typing import Any, Final

from homeassistant.components.notify.const import (
    ATTR_DATA,
    ATTR_MESSAGE,
    ATTR_TARGET,
    ATTR_TITLE,
    DOMAIN as NOTIFY_DOMAIN,
    NOTIFY_SERVICE_SCHEMA,
)
from homeassistant.core import HomeAssistant, ServiceCall, callback
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.helpers.service import async_set_service_schema

from ..channels.phone_push import CLEAR, SPEAK, is_command
from ..const import DOMAIN, LOGGER
from ..coordinator import Coordinator
from ..engine import (
    MINUTE,
    REPEAT_WITHIN,
    FixedAudience,
    Kind,
    Medium,
    Priority,
    Refusal,
    Request,
)
from ..ha_internals.core_alert import AlertCall, async_identify
from ..language import SIGNAL_HOME_LANGUAGE, home_language
from ..outbox.loop_guard import refuse_loop
from ..phrases import say
from ..runtime import async_await_runtime
from ..sources.caller import Caller, async_get_caller, refusals_explained
from ..sources.external_alerts import ExternalAlerts, raiser_of
from ..sources.notify_call_fields import (
    call_fields,
    in_plain_words,
    is_silent_update,
    written_fields,
    written_fields_error,
)

_SPOKEN_WITHIN: Final = MINUTE
_MOST_REMEMBERED: Final = 32
# The fields that decide who gets a message. A spoken copy inherits them.
_ROUTING: Final = ("payload", "source", "to", "type", "via")

_DESCRIPTION: Final = {
    "name": say("classic.name"),
    "description": say("classic.description"),
    "fields": {
        ATTR_MESSAGE: {
            "name": say("classic.message"),
            "required": True,
            "selector": {"text": {}},
        },
        ATTR_TITLE: {"name": say("classic.title"), "selector": {"text": {}}},
        ATTR_TARGET: {
            "name": say("classic.target"),
            "description": say("classic.target_description"),
            "selector": {"text": {"multiple": True}},
        },
        ATTR_DATA: {
            "name": say("classic.data"),
            "description": say("classic.data_description"),
            "selector": {"object": {}},
        },
    },
}


@callback
def async_register(hass: HomeAssistant) -> None:
    """Add the action, unless another notifier has taken its name."""
    if hass.services.has_service(NOTIFY_DOMAIN, DOMAIN):
        LOGGER.error("Another notifier is named %s, so ours is not added", DOMAIN)
        return
    hass.services.async_register(
        NOTIFY_DOMAIN, DOMAIN, _Notifier().async_notify, NOTIFY_SERVICE_SCHEMA
    )

    # Home Assistant does not load our translations for an action in the `notify`
    # domain, so we translate the description ourselves.
    @callback
    def describe() -> None:
        description = home_language(hass).translate(_DESCRIPTION)
        async_set_service_schema(hass, NOTIFY_DOMAIN, DOMAIN, description)

    describe()
    async_dispatcher_connect(hass, SIGNAL_HOME_LANGUAGE, describe)


@dataclass(frozen=True, slots=True)
class _Recent:
    """A recent message, kept in case an update or a text-to-speech copy follows."""

    request: Request
    context_id: str
    at: float


class _Notifier:
    """Handles the action's calls. It survives reloads of the config entry."""

    def __init__(self) -> None:
        self._recent = deque[_Recent](maxlen=_MOST_REMEMBERED)

    async def async_notify(self, call: ServiceCall) -> None:
        """Raise the notification that a call describes, and wait until it is on disk."""
        alert = await async_identify(call)
        runtime = await async_await_runtime(call.hass)
        coordinator = runtime.coordinator
        caller = await async_get_caller(call.hass, coordinator, call.context)
        with refusals_explained():
            refuse_loop(call.context)
            raiser = raiser_of(alert) if alert else caller.actor
            with caller.request_to_raise(
                written_fields(call.data),
                raiser,
                defaults=call_fields(call.data),
                mistake=written_fields_error(call.data),
            ) as written:
                request = _to_admins_if_targets_blank(coordinator, written, call)
                await self._async_apply(
                    call, caller, runtime.external_alerts, alert, request
                )
        await coordinator.async_flush()

    async def _async_apply(
        self,
        call: ServiceCall,
        caller: Caller,
        alerts: ExternalAlerts,
        alert: AlertCall | None,
        request: Request,
    ) -> None:
        coordinator, is_app_command = caller.coordinator, is_command(request.message)
        if not is_app_command:
            request = in_plain_words(request)
        if alert and alert.is_done and (request.message == CLEAR or not is_app_command):
            if (remaining := alerts.async_finish(alert, request)) is None:
                return
            request = remaining
        if is_app_command:
            await self._async_command(call, caller, request)
            return
        if alert and not alert.is_done:
            alerts.async_fire(alert, request)
        else:
            request = self._toned_down(coordinator, request, call)
            coordinator.async_raise(request)
        self._recent.append(_Recent(request, call.context.id, time.monotonic()))

    def _toned_down(
        self, coordinator: Coordinator, request: Request, call: ServiceCall
    ) -> Request:
        """Tone a request down to what its author expected of a plain phone notifier.

        A message that is critical only through its phone options asks for no
        acknowledgement, and a silent update of a tag stays silent.
        """
        ruling = coordinator.async_rule_on(request)
        priority = ruling.notification.priority
        if (
            request.priority is Priority.CRITICAL
            and "priority" not in written_fields(call.data)
            and request.ack is None
            and not request.repeat
            # Escalation steps need an Acknowledge button, or nobody could stop them.
            and not ruling.escalations
        ):
            request = replace(request, ack=False)
        # Under a reused tag, a later alarm or one from another place is a new event.
        if priority is Priority.CRITICAL and not self._has_just_rung(request):
            return request
        thread = coordinator.view.in_thread(request.thread) if request.thread else ()
        if is_silent_update(request, priority, thread, coordinator.clock.now()):
            return replace(request, medium=Medium.UPDATE)
        return request

    def _has_just_rung(self, request: Request) -> bool:
        return any(
            _identity(each.request) == _identity(request)
            and each.request.medium is not Medium.UPDATE
            and time.monotonic() < each.at + REPEAT_WITHIN
            for each in self._recent
        )

    async def _async_command(
        self, call: ServiceCall, caller: Caller, request: Request
    ) -> None:
        coordinator = caller.coordinator
        command = replace(request, kind=Kind.COMMAND, ack=False, answers=(), repeat=())
        if command.message == SPEAK:
            coordinator.async_raise(self._spoken(command, call))
        elif command.message == CLEAR and command.thread is not None:
            try:
                uids = await coordinator.async_find(thread=command.thread)
            except Refusal:
                # We do not know this tag, but another notifier may have sent it, so the
                # clear command still goes to the phones.
                uids = []
            by = caller.as_answerer("action")
            coordinator.async_apply(lambda e, now: e.clear(uids, command, by, now))
        else:
            coordinator.async_raise(command)

    def _spoken(self, command: Request, call: ServiceCall) -> Request:
        """Return a speech request, routed like any recent message that it repeats."""
        speech, written = (
            replace(command, medium=Medium.SPEECH),
            written_fields(call.data),
        )
        for recent in reversed(self._recent):
            if _is_copy(speech, call.context.id, recent):
                routing: dict[str, Any] = {
                    key: getattr(recent.request, key)
                    for key in _ROUTING
                    if key not in written
                }
                if "priority" not in written and speech.priority < Priority.CRITICAL:
                    routing["priority"] = recent.request.priority
                return replace(speech, **routing)
        return speech


def _identity(request: Request) -> tuple[object, ...]:
    return (request.thread, request.source, request.type, request.to, request.via)


def _is_copy(speech: Request, context_id: str, recent: _Recent) -> bool:
    message = recent.request
    return (
        time.monotonic() < recent.at + _SPOKEN_WITHIN
        and speech.raised_by == message.raised_by
        and speech.to in (None, message.to)
        and (
            speech.data.get("tts_text") == message.message
            or (speech.thread is not None and speech.thread == message.thread)
            or (context_id == recent.context_id and speech.to == message.to)
        )
    )


def _to_admins_if_targets_blank(
    coordinator: Coordinator, request: Request, call: ServiceCall
) -> Request:
    """Tell the admins rather than everyone, if a call has targets but all are blank.

    A name has then probably gone missing. An empty list of targets is fine.
    """
    is_blank = call.data.get(ATTR_TARGET) and not request.to
    if is_blank and not coordinator.async_is_alarm(request):
        return replace(request, to=(FixedAudience.ADMINS,))
    return request
