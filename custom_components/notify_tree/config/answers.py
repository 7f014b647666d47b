"""Reads an alert's `answers`. Unlike those of `send`, they may have actions."""

from collections.abc import Mapping, Sequence
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.script import async_validate_actions_config
import probatio

from ..engine import Choice
from ..phrases import say
from ..schema import values
from ..schema.mapping import (
    Key,
    cores_errors_as_invalid,
    lower_keys,
    under,
    without_blanks,
)
from ..schema.request import FIELDS

# Empty for an answer that only records, and None where the actions are invalid.
type Actions = Sequence[dict[str, Any]] | None


async def async_read_answers(
    hass: HomeAssistant, raw: Any, *, lenient: bool
) -> dict[Choice, Actions]:
    """Return each answer with its actions. If lenient, invalid actions raise nothing."""
    written = values.one_or_many(_split)(without_blanks(raw))
    choices: Sequence[Choice] = FIELDS["answers"]([label for label, _ in written])
    answers: dict[Choice, Actions] = dict.fromkeys(choices)
    for index, (_, sequence) in enumerate(written):
        if sequence and choices[index].escalate:
            problem = say("invalid.beside", key=Key("escalate"))
            raise probatio.Invalid(problem, [index, "sequence"])
        try:
            with under(index, "sequence"):
                answers[choices[index]] = await _async_read_sequence(hass, sequence)
        except probatio.Invalid:
            if not lenient:
                raise
    return answers


def _split(answer: Any) -> tuple[Any, Any]:
    """Return an answer as `send` takes it, and its sequence."""
    if not isinstance(answer, Mapping):
        return answer, None
    keys = lower_keys(answer)
    if "action" in keys or "actions" in keys:
        raise probatio.Invalid(say("invalid.answer_actions"))
    return keys, keys.pop("sequence", None)


async def _async_read_sequence(hass: HomeAssistant, raw: Any) -> Actions:
    with cores_errors_as_invalid():
        return await async_validate_actions_config(hass, cv.SCRIPT_SCHEMA(raw or []))
