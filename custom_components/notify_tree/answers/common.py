"""Helpers shared by all the ways to answer: buttons, links, SMS replies and call keys."""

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
    """Return the title of each answer that a notification offers, by its pick."""
    if not notification.answers:
        return {None: say("button.acknowledge")}
    return {index: choice.title for index, choice in enumerate(notification.answers)}


def choice_id(notification: Notification, pick: Pick) -> str | None:
    """Return the id of the picked answer, or None for a plain acknowledgement."""
    return None if pick is None else notification.answers[pick].id


def outcome(case: Case) -> str:
    """Return a sentence that says who answered what, or that the notification is resolved."""
    answer, end = case.facts.last_word, case.facts.resolution
    if answer and (answer is case.facts.answer or not end or answer.at >= end.at):
        return answer_sentence(case.notification, answer)
    return say("answer.resolved")


def base_url(hass: HomeAssistant, **wanted: bool) -> str | None:
    """Return an address of Home Assistant, by `get_url`'s options, or None."""
    with suppress(NoURLAvailableError):
        return get_url(hass, prefer_external=True, **wanted)
    return None
