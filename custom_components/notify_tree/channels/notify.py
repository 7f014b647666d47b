"""Messages through another integration's notify action or entity."""

import asyncio
from copy import deepcopy
from typing import Any, Final, override

from homeassistant.components.notify import NotifyEntityFeature
from homeassistant.const import ATTR_SUPPORTED_FEATURES
from homeassistant.core import HomeAssistant, valid_entity_id
from homeassistant.helpers.selector import EntitySelector, EntitySelectorConfig
import probatio

from ..const import DOMAIN
from ..engine import Accepted
from ..phrases import say
from ..schema import values
from ..schema.field import Field
from ..schema.mapping import Key
from .base import LOCAL, Channel, Message
from .calls import CALL_ERRORS, async_is_available, call_error
from .companion import disarm
from .failures import temporary
from .fields import TEXT
from .telegram import async_get_chat, async_post

_NOTIFY: Final = "notify"
_SEND_MESSAGE: Final = "send_message"
_TIMEOUT: Final = 25


def _notify_name(value: Any) -> str:
    """Validate `notify.name`, which may be written without its domain."""
    name = f"{_NOTIFY}.{values.text(value).lower().removeprefix(f'{_NOTIFY}.')}"
    if not valid_entity_id(name):
        raise probatio.Invalid(say("invalid.notify_action"))
    return name


def _action(value: Any) -> str:
    action = _notify_name(value)
    if action == f"{_NOTIFY}.{DOMAIN}":
        raise probatio.Invalid(say("invalid.own_action"))
    if action == f"{_NOTIFY}.{_SEND_MESSAGE}":
        raise probatio.Invalid(say("invalid.needs_entity", entity_id=Key("entity_id")))
    return action


class NotifyChannel(Channel):
    """Hands the text over; what becomes of it is the other integration's affair."""

    fields = (
        Field("action", _action, TEXT),
        Field(
            "entity_id",
            _notify_name,
            EntitySelector(EntitySelectorConfig(domain=_NOTIFY)),
        ),
    )
    takes_person = True

    @classmethod
    @override
    async def async_validate(
        cls, hass: HomeAssistant, options: dict[str, Any]
    ) -> dict[str, Any]:
        if bool(options["action"]) == bool(options["entity_id"]):
            raise probatio.Invalid(
                say(
                    "invalid.action_or_entity",
                    action=Key("action"),
                    entity_id=Key("entity_id"),
                )
            )
        return options

    @property
    @override
    def address(self) -> str:
        key = "action" if self.options["action"] else "entity_id"
        return f"{LOCAL}{key}:{self.options[key]}"

    @override
    async def async_send(self, message: Message) -> Accepted:
        await self.async_check()
        if chat := async_get_chat(self.hass, self.options["entity_id"]):
            # The entity reads Markdown, and so refuses a lone underscore.
            await async_post(self.hass, chat, message)
            return Accepted(confirmed=False)
        title, text = message.title, message.text
        call: dict[str, Any] = {}
        if entity_id := self.options["entity_id"]:
            call["entity_id"] = entity_id
        elif message.data:
            call["data"] = deepcopy(dict(message.data))  # some platforms change it
        if title and text and self._takes_title():
            call["title"] = title
        else:
            text = "\n".join(part for part in (title, text) if part)
        # Any group may have a phone in it.
        call["message"] = disarm(text)
        try:
            async with asyncio.timeout(_TIMEOUT):
                await self.hass.services.async_call(
                    _NOTIFY, self._service, call, blocking=True, context=message.context
                )
        except CALL_ERRORS as err:
            raise call_error(err) from None
        return Accepted(confirmed=False)

    @override
    async def async_check(self) -> None:
        entity_id = self.options["entity_id"]
        if entity_id and not async_is_available(self.hass, entity_id):
            raise temporary(say("failure.notify.no_entity"))
        if not self.hass.services.has_service(_NOTIFY, self._service):
            raise temporary(say("failure.notify.no_action"))

    @property
    def _service(self) -> str:
        action: str = self.options["action"] or _SEND_MESSAGE
        return action.removeprefix(f"{_NOTIFY}.")

    def _takes_title(self) -> bool:
        if not (entity_id := self.options["entity_id"]):
            return True
        state = self.hass.states.get(entity_id)
        features = state.attributes.get(ATTR_SUPPORTED_FEATURES, 0) if state else 0
        return bool(features & NotifyEntityFeature.TITLE)
