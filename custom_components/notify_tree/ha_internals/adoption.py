"""Wraps core's handlers of `notify.mobile_app_*`, so that we see each call first.

This relies on the fact that registering an existing action replaces it, which core
neither promises nor forbids.
"""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from inspect import iscoroutinefunction
import traceback
from typing import Any, Final

from homeassistant.components.notify.const import DOMAIN as NOTIFY_DOMAIN
from homeassistant.const import ATTR_DOMAIN, ATTR_SERVICE, EVENT_SERVICE_REGISTERED
from homeassistant.core import (
    CALLBACK_TYPE,
    Event,
    HomeAssistant,
    ServiceCall,
    callback,
)
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.helpers.typing import VolSchemaType

from .. import repair_issues
from ..const import LOGGER
from .change_repairs import ReportingChange, async_report_change
from .mobile_app import APP_DOMAIN, async_action_of, async_apps_by_user, async_notifier

REPAIR: Final = "changed_adoption"

# Core's action sends this, and a phone's notify entity then shows the time of the push.
_SIGNAL_PUSHED: Final = f"{APP_DOMAIN}_record_notification"

type _Handler = Callable[[ServiceCall], Awaitable[None]]
# Receives a call and the phone's config entry id, and returns whether it handled the
# call.
type PushAdopter = Callable[[ServiceCall, str], Awaitable[bool]]


@dataclass(frozen=True, slots=True)
class _Replacement:
    wrapper: object
    core_handler: Any
    schema: VolSchemaType | None


@callback
def async_is_phones_action(hass: HomeAssistant, action: str) -> bool:
    """Return whether an action's name matches that of a registered phone."""
    return any(
        async_action_of(hass, phone) == action
        for phones in async_apps_by_user(hass).values()
        for phone in phones
    )


@callback
def async_is_cores(hass: HomeAssistant, action: str) -> bool:
    """Return whether mobile_app's own handler carries out a notify action."""
    owner = getattr(_handler_of(hass, action), "__self__", None)
    return owner is not None and owner is async_notifier(hass)


def _handler_of(hass: HomeAssistant, action: str) -> Any:
    service = hass.services.async_services_for_domain(NOTIFY_DOMAIN).get(action)
    return getattr(getattr(service, "job", None), "target", None)


def _webhooks(hass: HomeAssistant) -> Mapping[str, str]:
    """Return the phone's webhook id for each action.

    If two share a name, core picks one.
    """
    return getattr(async_notifier(hass), "registered_targets", {})


@callback
def _is_notify_action(data: Mapping[str, Any]) -> bool:
    return bool(data[ATTR_DOMAIN] == NOTIFY_DOMAIN)


class PhoneActions:
    """Replaces the phones' actions.

    Calls that the adopter declines or fails on go to core.
    """

    def __init__(self, hass: HomeAssistant, adopter: PushAdopter) -> None:
        """Leave the actions alone until `async_adopt`."""
        self._hass = hass
        self._adopter = adopter
        self._replaced: dict[str, _Replacement] = {}
        self._unsubscribe: CALLBACK_TYPE | None = None

    @property
    def are_adopted(self) -> bool:
        """Return whether it is between `async_adopt` and `async_give_back`."""
        return self._unsubscribe is not None

    def is_ours(self, action: str) -> bool:
        """Return whether our wrapper is the action's current handler."""
        replacement = self._replaced.get(action)
        return replacement is not None and replacement.wrapper is _handler_of(
            self._hass, action
        )

    @callback
    def async_adopt(self) -> None:
        """Wrap the phones' actions, including any that core registers later."""
        if self.are_adopted:
            return
        self._unsubscribe = self._hass.bus.async_listen(
            EVENT_SERVICE_REGISTERED, self._on_registered, _is_notify_action
        )
        for action in self._hass.services.async_services_for_domain(NOTIFY_DOMAIN):
            self._replace(action)

    @callback
    def async_give_back(self) -> None:
        """Put core's handlers back, where nobody has removed or replaced ours since."""
        if self._unsubscribe is None:
            return
        self._unsubscribe()
        self._unsubscribe = None
        for action, each in self._replaced.items():
            if self.is_ours(action):
                self._hass.services.async_register(
                    NOTIFY_DOMAIN, action, each.core_handler, each.schema
                )
        self._replaced.clear()
        repair_issues.async_withdraw(self._hass, REPAIR)

    @callback
    def _on_registered(self, event: Event) -> None:
        self._replace(event.data[ATTR_SERVICE])

    def _replace(self, action: str) -> None:
        hass = self._hass
        service = hass.services.async_services_for_domain(NOTIFY_DOMAIN).get(action)
        if service is None or self.is_ours(action):
            return
        with ReportingChange(hass, REPAIR):
            core_handler = service.job.target
            if (
                action in _webhooks(hass)
                and async_is_cores(hass, action)
                and iscoroutinefunction(core_handler)
            ):
                wrapper = partial(self._async_handle, core_handler)
                self._replaced[action] = _Replacement(
                    wrapper, core_handler, service.schema
                )
                hass.services.async_register(
                    NOTIFY_DOMAIN, action, wrapper, service.schema
                )
            elif async_is_phones_action(hass, action):
                async_report_change(hass, REPAIR)

    async def _async_handle(self, core_handler: _Handler, call: ServiceCall) -> None:
        try:
            # Another integration may have wrapped our handler, and still call it after
            # adoption is turned off.
            if self.are_adopted and await self._async_offer(call):
                return
        except Exception as error:  # noqa: BLE001 - no fault of ours may cost the push
            # Log only the traceback, since the error's message may contain the push's
            # text.
            LOGGER.error(
                "Home Assistant sends a push itself, after an unexpected %s at\n%s",
                type(error).__name__,
                "".join(traceback.format_tb(error.__traceback__)),
            )
        await core_handler(call)

    async def _async_offer(self, call: ServiceCall) -> bool:
        hass = self._hass
        webhook_id = _webhooks(hass).get(call.service)
        for phone in hass.config_entries.async_loaded_entries(APP_DOMAIN):
            if phone.data["webhook_id"] == webhook_id:
                if is_taken := await self._adopter(call, phone.entry_id):
                    async_dispatcher_send(hass, _SIGNAL_PUSHED, webhook_id)
                return is_taken
        return False
