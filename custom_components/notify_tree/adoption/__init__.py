"""Adoption: routes existing `notify.mobile_app_*` calls through Notify Tree.

Pushes that are not adopted are counted, so that the panel can show what bypasses us.
"""

import asyncio
from typing import Final

from homeassistant.components.notify.const import DOMAIN as NOTIFY_DOMAIN
from homeassistant.const import (
    ATTR_DOMAIN,
    ATTR_SERVICE,
    ATTR_SERVICE_DATA,
    EVENT_CALL_SERVICE,
)
from homeassistant.core import CALLBACK_TYPE, Event, ServiceCall, callback

from ..config.settings import Settings
from ..coordinator import Coordinator
from ..ha_internals.adoption import PhoneActions, async_is_cores, async_is_phones_action
from ..outbox.loop_guard import is_channels_call
from .adopting import PushAdopter
from .bypasses import Bypasses
from .group_caller import Origins
from .push_fields import is_push

# `notify.notify` pushes to every phone, unless another unnamed notifier took that name
# first.
_TO_ALL_PHONES: Final = "notify"


class Adoption:
    """Adopts the phones' actions if `adopt_phones` is on, and always counts bypasses."""

    def __init__(self, coordinator: Coordinator) -> None:
        """Do nothing until it is configured."""
        self._hass = hass = coordinator.hass
        self._origins = Origins(hass)
        self._adopter = PushAdopter(coordinator)
        self._actions = PhoneActions(hass, self._async_take)
        self._unsubscribe: CALLBACK_TYPE | None = None
        self.bypasses = Bypasses(coordinator)

    @property
    def is_on(self) -> bool:
        """Return whether the phones' notify actions are being adopted."""
        return self._actions.are_adopted

    async def async_configure(self, settings: Settings) -> None:
        """Take over the phones' actions or restore core's handlers, as the settings say."""
        if self._unsubscribe is None:
            self._unsubscribe = self._hass.bus.async_listen(
                EVENT_CALL_SERVICE,
                self._on_call,
                callback(lambda data: data[ATTR_DOMAIN] == NOTIFY_DOMAIN),
            )
        if settings.adopt_phones:
            self._actions.async_adopt()
        else:
            self._actions.async_give_back()

    async def async_stop(self) -> None:
        """Give core its actions back, and stop counting."""
        self._actions.async_give_back()
        self._adopter.async_stop()
        if self._unsubscribe is not None:
            self._unsubscribe()
            self._unsubscribe = None

    @callback
    def _on_call(self, event: Event) -> None:
        hass, context = self._hass, event.context
        action, fields = event.data[ATTR_SERVICE], event.data[ATTR_SERVICE_DATA]
        if self._actions.is_ours(action) or is_channels_call(context):
            return
        if not (
            async_is_phones_action(hass, action)
            or (action == _TO_ALL_PHONES and async_is_cores(hass, action))
        ):
            self._origins.note(fields, context)
        elif is_push(fields):
            self.bypasses.count(self._origins.behind(fields, context))

    async def _async_take(self, call: ServiceCall, phone: str) -> bool:
        # One of our own channels made this call, so it has already been through the
        # engine.
        if is_channels_call(call.context):
            return False
        if call.context.origin_event is None:
            # If the automation was triggered inside another event, its context gets an
            # origin event only after that one has been handled, so yield once.
            await asyncio.sleep(0)
        context = self._origins.behind(call.data, call.context)
        is_taken = await self._adopter.async_take(call.data, phone, context)
        if not is_taken and is_push(call.data):
            self.bypasses.count(context)
        return is_taken
