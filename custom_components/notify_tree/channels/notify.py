"""Messages through another integration's notify action or entity."""

import asyncio
from collections.abc import Mapping
from dataclasses import replace
import json
import re
import sys
from typing import Any, Final, override

from homeassistant.components.notify import NotifyEntityFeature
from homeassistant.const import ATTR_SUPPORTED_FEATURES
from homeassistant.core import HomeAssistant, valid_entity_id
from homeassistant.exceptions import TemplateError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.selector import (
    BooleanSelector,
    EntitySelector,
    EntitySelectorConfig,
    ObjectSelector,
    selector,
)
from homeassistant.helpers.template import render_complex
import probatio

from ..const import DOMAIN
from ..engine import Accepted, Failure, Reach
from ..phrases import say
from ..schema import values
from ..schema.field import Field
from ..schema.mapping import Key, cores_errors_as_invalid
from .action_calls import async_is_available, call_error
from .base import LOCAL, Channel, ChannelError, Message
from .failures import permanent, temporary
from .fields import TEXT
from .phone_push import disarm
from .telegram import async_get_chat, async_post
from .text_limits import WORD_JOINER, fingerprint

_NOTIFY: Final = "notify"
_SEND_MESSAGE: Final = "send_message"
_TIMEOUT: Final = 25
_DISCORD: Final = "discord"
# These integrations accept a title but do not show it.
_WITHOUT_TITLE: Final = (_DISCORD, "signal_messenger")
# Discord refuses a longer message, and its notify action only logs the refusal.
_DISCORD_LENGTH: Final = 2000
_TELEGRAM_LENGTH: Final = 3000
# Each key, and the keys that cannot go with it.
_CLASHES: Final = {"entity_id": ("target", "data", "personal"), "personal": ("target",)}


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


def _data(value: Any) -> Any:
    if not isinstance(value, Mapping):
        raise probatio.Invalid(say("invalid.notify_data"))
    with cores_errors_as_invalid():
        return cv.template_complex(dict(value))


# Core's actions that would give each person's message and link to the same readers.
_IGNORES_TARGET: Final = re.compile(r"notify\.(mobile_app_\w+|persistent_notification)")


class NotifyChannel(Channel):
    """Calls the notify action. Whether the message then arrives cannot be confirmed."""

    fields = (
        Field("action", _action, TEXT),
        Field(
            "entity_id",
            _notify_name,
            EntitySelector(EntitySelectorConfig(domain=_NOTIFY)),
        ),
        Field(
            "target",
            values.one_or_many(values.template),
            selector({"text": {"multiple": True}}),
        ),
        Field("data", _data, ObjectSelector()),
        Field("personal", values.boolean, BooleanSelector(), default=False),
    )
    takes_person = True
    may_cost = True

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
        if options["personal"] and _IGNORES_TARGET.fullmatch(options["action"] or ""):
            raise probatio.Invalid(say("invalid.ignores_target"), path=["personal"])
        for key, others in _CLASHES.items():
            for other in others:
                if options[key] and options[other]:
                    problem = say("invalid.not_with", key=Key(key))
                    raise probatio.Invalid(problem, path=[other])
        return options

    @classmethod
    @override
    def reach_with(cls, options: Mapping[str, Any]) -> Reach:
        return Reach.LISTED if options["personal"] else Reach.FIXED

    @property
    @override
    def address(self) -> str:
        key = "action" if self.options["action"] else "entity_id"
        address = f"{LOCAL}{key}:{self.options[key]}"
        # One action with different targets is different addresses. Some actions take
        # the target in `data`.
        if targeting := [
            self.options[key] for key in ("target", "data") if self.options[key]
        ]:
            return f"{address}:{fingerprint(_written(targeting))}"
        return address

    @override
    async def async_send(self, message: Message) -> Accepted:
        await self.async_check()
        if chat := async_get_chat(self.hass, self.options["entity_id"]):
            # Call the Telegram bot directly. Its notify entity parses Markdown, and so
            # refuses text with a lone underscore.
            text = message.with_links(message.text, _TELEGRAM_LENGTH)
            await async_post(self.hass, chat, replace(message, text=text))
            return Accepted(confirmed=False)
        call = self._words(message) | self._addressing(message)
        try:
            async with asyncio.timeout(_TIMEOUT):
                await self.hass.services.async_call(
                    _NOTIFY, self._service, call, blocking=True, context=message.context
                )
        except Exception as err:  # noqa: BLE001 - core passes on a library's errors
            raise call_error(err) from None
        return Accepted(confirmed=False)

    def _words(self, message: Message) -> dict[str, Any]:
        title, text, limit = message.title, message.text, sys.maxsize
        words = {}
        if title and text and self._takes_title():
            words["title"] = title
        else:
            text = "\n".join(part for part in (title, text) if part)
        if self._integration() == _DISCORD:
            # Break up mentions, or `@everyone` in a message would ping the whole
            # server.
            text, limit = text.replace("@", f"@{WORD_JOINER}"), _DISCORD_LENGTH
        # The action may be a notify group with a phone in it, which must not take the
        # text for an app command.
        return words | {"message": message.with_links(disarm(text), limit)}

    def _addressing(self, message: Message) -> dict[str, Any]:
        """Return the call's `entity_id`, or its `target` and `data`."""
        options = self.options
        if options["entity_id"]:
            return {"entity_id": options["entity_id"]}
        call: dict[str, Any] = {"target": [message.address]} if message.address else {}
        variables = {"notification": message.describe()}
        try:
            if options["data"]:
                call["data"] = render_complex(options["data"], variables)
            if options["target"]:
                # Do not parse the result, or a phone number would lose its plus sign.
                targets = (
                    each.async_render(variables, parse_result=False).strip()
                    for each in options["target"]
                )
                call["target"] = list(filter(None, targets))
        except TemplateError as err:
            raise call_error(err) from None
        if call.get("target") == []:
            # The action would send to its default recipients, or to nobody.
            raise permanent(say("failure.notify.blank_target"))
        return call

    @override
    async def async_check(self) -> None:
        entity_id = self.options["entity_id"]
        if entity_id and not async_is_available(self.hass, entity_id):
            raise temporary(say("failure.notify.no_entity"))
        if not self.hass.services.has_service(_NOTIFY, self._service):
            raise temporary(say("failure.notify.no_action"))
        has_target = self.options["target"] or self.options["personal"]
        if self._integration() == _DISCORD and not has_target:
            cause = say("failure.notify.no_target")
            raise ChannelError(Failure(cause, permanent=True, option="target"))

    @property
    def _service(self) -> str:
        action: str = self.options["action"] or _SEND_MESSAGE
        return action.removeprefix(f"{_NOTIFY}.")

    def _integration(self) -> str | None:
        """Return which of core's integrations a classic action belongs to."""
        actions = self.hass.services.async_services_for_domain(_NOTIFY)
        action = actions.get(self._service)
        notifier = getattr(action and action.job.target, "__self__", None)
        match type(notifier).__module__.split("."):
            case ["homeassistant", "components", integration, *_]:
                return integration
        return None

    def _takes_title(self) -> bool:
        if not (entity_id := self.options["entity_id"]):
            return self._integration() not in _WITHOUT_TITLE
        state = self.hass.states.get(entity_id)
        features = state.attributes.get(ATTR_SUPPORTED_FEATURES, 0) if state else 0
        return bool(features & NotifyEntityFeature.TITLE)


def _written(option: Any) -> str:
    """Serialise an option with its templates' source, so that it is the same after a restart."""
    return json.dumps(option, default=lambda each: getattr(each, "template", str(each)))
