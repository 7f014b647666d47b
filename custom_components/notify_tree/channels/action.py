"""The `action` channel, which runs a sequence of Home Assistant actions for each message."""

import asyncio
from typing import Any, Final, override

from homeassistant.core import HomeAssistant, valid_entity_id
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.script import (
    SCRIPT_MODE_PARALLEL,
    Script,
    async_validate_actions_config,
)
from homeassistant.helpers.selector import ActionSelector
import probatio

from ..const import DOMAIN, NAME
from ..engine import Accepted
from ..phrases import say
from ..schema.field import Field
from ..schema.mapping import cores_errors_as_invalid, under
from .action_calls import CALL_ERRORS, async_is_available, call_error
from .base import LOCAL, Channel, ChannelError, Message
from .failures import temporary
from .phone_push import disarm

# How many seconds to wait for the result. A sequence that takes longer, such as a siren
# with a delay, counts as sent and continues in the background.
_WAIT_FOR_RESULT: Final = 10
_MAX_RUNS: Final = 100
_IDLE_STEPS: Final = frozenset(
    {
        cv.SCRIPT_ACTION_CHECK_CONDITION,
        cv.SCRIPT_ACTION_DELAY,
        cv.SCRIPT_ACTION_VARIABLES,
    }
)


def _sequence(value: Any) -> Any:
    with cores_errors_as_invalid():
        if not (sequence := cv.SCRIPT_SCHEMA(value)):
            raise probatio.Invalid(say("invalid.no_action"))
    return sequence


class ActionChannel(Channel):
    """Runs the configured sequence, with the variables `notification` and `links`."""

    for_programs = True
    may_cost = True
    fields = (Field("sequence", _sequence, ActionSelector(), required=True),)
    takes_person = True

    _script: Script | None = None

    @classmethod
    @override
    async def async_validate(
        cls, hass: HomeAssistant, options: dict[str, Any]
    ) -> dict[str, Any]:
        with under("sequence"), cores_errors_as_invalid():
            sequence = await async_validate_actions_config(hass, options["sequence"])
        return {**options, "sequence": sequence}

    @property
    @override
    def address(self) -> str:
        return f"{LOCAL}sequence:{self.name}"

    @override
    async def async_send(self, message: Message) -> Accepted:
        await self.async_check()
        run = self.hass.async_create_background_task(
            self._async_run(message), f"{DOMAIN} channel {self.name}"
        )
        await asyncio.wait([run], timeout=_WAIT_FOR_RESULT)
        if run.done() and (error := run.result()):
            raise error
        return Accepted(confirmed=False)

    @override
    async def async_check(self) -> None:
        steps = [
            step
            for step in self.options["sequence"]
            if cv.determine_script_action(step) not in _IDLE_STEPS
        ]
        if steps and all(self._reaches_nothing(step) for step in steps):
            raise temporary(say("failure.action.unavailable"))

    @override
    async def async_close(self) -> None:
        if script := self._script:
            self._script = None
            await script.async_unload()

    def _reaches_nothing(self, step: dict[str, Any]) -> bool:
        """Return whether a step targets only entities, and all of them are unavailable."""
        if "action" not in step:
            return False
        match step.get("target", {"entity_id": step.get("entity_id")}):
            case {"entity_id": [*entities], **others} if entities and not others:
                return all(
                    valid_entity_id(each) and not async_is_available(self.hass, each)
                    for each in entities
                )
        return False

    async def _async_run(self, message: Message) -> ChannelError | None:
        if self._script is None:
            self._script = Script(
                self.hass,
                self.options["sequence"],
                f"{NAME} channel {self.name}",
                DOMAIN,
                script_mode=SCRIPT_MODE_PARALLEL,
                max_runs=_MAX_RUNS,
            )
        notification = message.describe()
        # The sequence may forward the title or message to a phone, which must not take
        # it for an app command.
        words = {
            key: disarm(text)
            for key in ("title", "message")
            if (text := notification.get(key))
        }
        links = [
            {"title": str(each.title), "url": each.link}
            for each in message.offer.buttons
            if each.link
        ]
        try:
            result = await self._script.async_run(
                {"notification": notification | words, "links": links}, message.context
            )
        except CALL_ERRORS as err:
            return call_error(err)
        return None if result else temporary(say("failure.action.not_started"))
