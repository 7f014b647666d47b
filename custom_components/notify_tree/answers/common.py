"""What buttons, links and replies have in common."""

from contextlib import suppress
from typing import Final

from homeassistant.core import HomeAssistant
from homeassistant.helpers.network import NoURLAvailableError, get_url

from ..engine import DAY, Case, Notification, answer_sentence
from ..phrases import say

# How long a link or a code works, from when its message was due.
VALID_FOR: Final = 7 * DAY
REPLACED: Final = say("answer.replaced")

# The position of one of a notification's answers, or None to only acknowledge.
type Pick = int | None


def picks(notification: Notification) -> dict[Pick, str]:
    """Return what can be answered, with the titles."""
    if not notification.answers:
        return {None: say("button.acknowledge")}
    return {index: choice.title for index, choice in enumerate(notification.answers)}


def choice_id(notification: Notification, pick: Pick) -> str | None:
    """Return a pick as the engine names it."""
    return None if pick is None else notification.answers[pick].id


def outcome(case: Case) -> str:
    """Return who has answered what, or else that the notification is resolved."""
    answer, end = case.facts.last_word, case.facts.resolution
    if answer and (answer is case.facts.answer or not end or answer.at >= end.at):
        return answer_sentence(case.notification, answer)
    return say("answer.resolved")


def base_url(hass: HomeAssistant, **wanted: bool) -> str | None:
    """Return an address of Home Assistant, by `get_url`'s options, or None."""
    with suppress(NoURLAvailableError):
        return get_url(hass, prefer_external=True, **wanted)
    return None
