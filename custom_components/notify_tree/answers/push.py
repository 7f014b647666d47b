"""The answer buttons on a push, and the handling of a press.

Only a button's action string comes back on both iOS and Android, so that string carries
the answer, the notification's uid and, for a group, which members the push listed.
"""

from collections.abc import Callable, Mapping
import re
from typing import Any, Final

from homeassistant.core import Event, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError

from ..channels.base import Button, Offer
from ..const import LOGGER
from ..coordinator import Coordinator
from ..engine import (
    HOUR,
    Answerer,
    Case,
    Choice,
    Delivery,
    Notification,
    Priority,
    Refusal,
    RefusalCode,
)
from ..phrases import say
from .common import Pick, choice_id, picks

EVENT: Final = "mobile_app_notification_action"

_PREFIX: Final = "NOTIFY_TREE_"
_ACTION: Final = re.compile(rf"{_PREFIX}[A-Z0-9]+_[0-9a-f]+(_[0-9a-f]+)?")
SNOOZE: Final = "SNOOZE"
SNOOZE_FOR: Final = HOUR

# Called when an answer comes too late. A phone shows no response to a press, so the
# person has to be told separately.
type OnLate = Callable[[Case, str | None, Choice], None]


def offer(notification: Notification, delivery: Delivery) -> Offer:
    """Return a push's buttons."""

    def button(title: str, verb: str) -> Button:
        parts = (verb, notification.uid, delivery.listing_id)
        return Button(title, _PREFIX + "_".join(filter(None, parts)))

    critical = Priority.CRITICAL in (notification.priority, delivery.priority)
    ignores_snoozes = critical or notification.is_check_in
    return Offer(
        buttons=tuple(
            button(title, _verb(pick)) for pick, title in picks(notification).items()
        ),
        comes_first=critical,
        snooze=None if ignores_snoozes else button(say("button.snooze"), SNOOZE),
    )


@callback
def is_ours(data: Mapping[str, Any]) -> bool:
    """Return whether an event is the press of one of our buttons."""
    action = data.get("action")
    return isinstance(action, str) and _ACTION.fullmatch(action) is not None


def read(action: str) -> tuple[str, str, str]:
    """Return the verb, the notification's uid and the listing's id of one of our buttons."""
    verb, uid, *listing_id = action.removeprefix(_PREFIX).split("_")
    return verb, uid, "".join(listing_id)


def pick_of(notification: Notification, verb: str) -> Pick:
    """Return the answer that a button's verb stands for, or raise Refusal."""
    offered = {_verb(pick): pick for pick in picks(notification)}
    if verb not in offered:
        raise Refusal(RefusalCode.NO_SUCH_ANSWER, answers=", ".join(offered))
    return offered[verb]


async def async_take_press(
    hass: HomeAssistant, coordinator: Coordinator, on_late: OnLate, event: Event
) -> None:
    """Answer or snooze, as the user who registered the phone."""
    try:
        await _async_apply(hass, coordinator, on_late, event)
    except (Refusal, HomeAssistantError) as cause:
        LOGGER.warning("Ignored the press of a button: %s", cause)


async def _async_apply(
    hass: HomeAssistant, coordinator: Coordinator, on_late: OnLate, event: Event
) -> None:
    verb, uid, listing_id = read(event.data["action"])
    # Any app can fire any event data, so only the context says who pressed.
    user = await hass.auth.async_get_user(event.context.user_id or "")
    if user is None or not user.is_active:
        raise Refusal(RefusalCode.NOT_ADDRESSED)
    uids = await coordinator.async_find(uid=uid)
    person = coordinator.directory.roster.person_of_user(user.id)
    if verb == SNOOZE:
        if person is None:
            raise Refusal(RefusalCode.NO_SUCH_PERSON)
        coordinator.async_snooze(uids, person.key, SNOOZE_FOR)
        return
    case = coordinator.view.cases[uid]
    notification = case.seen_by(person.key if person else None)
    pick = pick_of(notification, verb)
    answerer = Answerer(
        way="push",
        person=person.key if person else None,
        trusted=user.is_admin,
        name=user.name,
        listing_id=listing_id,
    )
    verdict = coordinator.async_answer(uids, answerer, choice_id(notification, pick))
    if pick is not None and not verdict.first:
        on_late(case, answerer.person, notification.answers[pick])


def _verb(pick: Pick) -> str:
    return "ACK" if pick is None else f"ANSWER{pick}"
