"""The form of a channel, which tries the connection before it saves."""

from collections.abc import Sequence
from copy import deepcopy
from dataclasses import replace
from functools import partialmethod
from secrets import token_hex
from typing import Any, Final, override

from homeassistant.config_entries import SubentryFlowResult
from homeassistant.helpers import config_validation as cv, entity_registry as er

from ..channels.base import ChannelError, Facilities
from ..channels.registry import CHANNEL_TYPES
from ..config.channels import PUSH, async_read_channel, channel_fields, link_channel
from ..config.settings import ChannelSettings
from ..const import DOMAIN, SUBENTRY_KEY
from ..engine import Failure, Priority
from .controls import BOOLEAN, KEY, QUIET_HOURS, THROTTLE, more
from .form import EntryFlow, FormError
from .inputs import Input

_UNCHECKED: Final = Input("unchecked", BOOLEAN)
_FOLDED: Final = (
    "min_priority",
    "fallback",
    "daily_limit",
    "allow_answers",
    "language",
    "enabled",
)
_SECTIONS: Final = {"throttle": THROTTLE, "quiet_hours": QUIET_HOURS}
_USUAL_NAMES: Final = {
    "mobile_app": PUSH,
    "smtp": "mail",
    "resend": "mail",
    "twilio": "sms",
    "twilio_voice": "call",
}
# The options on which to show a failed check's error, the likeliest cause first.
_CREDENTIALS: Final = ("token", "password", "auth_token", "api_key", "webhook_url")
_ADDRESSES: Final = ("port", "host", "url", "webhook_url", "entity_id", "action")


class ChannelFlow(EntryFlow):
    """Asks for the channel's type, and then shows the page for that type."""

    _type: str
    _check_failed = False

    async def async_step_user(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Ask for the type."""
        return self.async_show_menu(step_id="user", menu_options=list(CHANNEL_TYPES))

    async def async_step_reconfigure(
        self, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Edit a channel, which keeps its type."""
        return await self.async_form_of_type(self.saved["type"])

    async def async_form_of_type(
        self, type_: str, user_input: dict[str, Any] | None = None
    ) -> SubentryFlowResult:
        """Show the page of one type, or handle its submission."""
        self._type = type_
        self.begin(type_)
        return await self.async_page(type_, user_input)

    @override
    def inputs(self, page: str) -> Sequence[Input]:
        pickers = self.pickers
        picked = {
            "person": pickers.person(),
            "at": pickers.places("at"),
            "fallback": pickers.channel("fallback"),
        }
        inputs = (
            [] if self.saved else [replace(KEY, default=_USUAL_NAMES.get(page, page))]
        )
        proposed = _proposed(page)
        for field in channel_fields(page):
            if field.key in _SECTIONS:
                inputs += _SECTIONS[field.key]
                continue
            found = picked.get(field.key) or Input.of(field)
            if field.key in proposed and not self.saved:
                found = replace(found, default=proposed[field.key])
            is_folded = field.key in _FOLDED and field.key not in proposed
            inputs += more(found) if is_folded else [found]
        return [*inputs, _UNCHECKED] if self._check_failed else inputs

    @override
    async def async_accept(self, raw: dict[str, Any]) -> tuple[str, dict[str, Any]]:
        unchecked = raw.pop(_UNCHECKED.key, False)
        key = self.free_key(raw.pop(SUBENTRY_KEY, ""))
        if not self.saved and key == PUSH and _USUAL_NAMES.get(self._type) != PUSH:
            raise FormError("name_taken", SUBENTRY_KEY)
        raw["type"] = self._type
        channel = await async_read_channel(self.hass, key, deepcopy(raw))
        link_channel(channel, self.names())
        self._refuse_loop(channel)
        if channel.policy.enabled and not unchecked:
            await self._async_check(channel)
        # Check again, since another form may have taken the name during the connection
        # test.
        return self.free_key(key), {SUBENTRY_KEY: key, **raw}

    def _refuse_loop(self, settings: ChannelSettings) -> None:
        for entity_id in cv.ensure_list(settings.options.get("entity_id")):
            entity = er.async_get(self.hass).async_get(entity_id)
            if entity and entity.platform == DOMAIN:
                raise FormError("own_entity", "entity_id")

    async def _async_check(self, settings: ChannelSettings) -> None:
        broker = self.runtime.broker
        if settings.type == "mqtt" and not broker.enabled:
            self._check_failed = True
            raise FormError("no_broker", "topic")
        facilities = Facilities(self.hass, broker.async_publish, lambda: broker.prefix)
        channel_type = CHANNEL_TYPES[settings.type]
        channel = channel_type(facilities, settings.policy.name, settings.options)
        try:
            await channel.async_check()
        except ChannelError as error:
            self._check_failed = True
            raise _failed_check(settings, error.failure) from error
        finally:
            await channel.async_close()


def _proposed(type_: str) -> dict[str, str]:
    """Return what a new channel's form starts with, where YAML's default would not do."""
    if type_ == "twilio":
        return {"min_priority": Priority.HIGH.word}  # Each SMS costs money
    if type_ == "ntfy":
        return {"topic": f"home-{token_hex(12)}"}  # The topic is the password
    return {}


def _failed_check(settings: ChannelSettings, failure: Failure) -> FormError:
    options, cause = settings.options, failure.cause
    if failure.option:
        return FormError("cannot_connect", failure.option, cause=cause)
    secrets = [key for key in _CREDENTIALS if options.get(key)]
    if failure.bad_credentials and secrets:
        return FormError("invalid_auth", secrets[0], cause=cause)
    is_refusal = failure.bad_credentials or failure.permanent
    if is_refusal and "username" in options and not secrets:
        return FormError("login_needed", "username", cause=cause)
    address_keys = [key for key in (*_ADDRESSES, "topic") if options.get(key)]
    return FormError("cannot_connect", *address_keys[:1], cause=cause)


for _type in CHANNEL_TYPES:
    setattr(
        ChannelFlow,
        f"async_step_{_type}",
        partialmethod(ChannelFlow.async_form_of_type, _type),
    )
