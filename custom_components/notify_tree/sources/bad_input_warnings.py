"""Tells the admins about invalid MQTT messages and unknown recipients, with a rate limit."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Final

from homeassistant.core import callback

from .. import repair_issues
from ..channels.text_limits import cut
from ..coordinator import Coordinator
from ..engine import (
    CONFIGURATION_TYPE,
    DAY,
    HOUR,
    SYSTEM,
    Decision,
    FixedAudience,
    Notification,
    Refusal,
    Request,
)
from ..phrases import joined, say
from ..storage.key_value_store import Shelf

_MOST_AN_HOUR: Final = 3
_LONGEST: Final = 120


@callback
def async_complain_of_payload(
    coordinator: Coordinator, topic: str, cause: str, *, refused: bool
) -> None:
    """Tell the admins about an MQTT message that was refused or partly ignored."""
    form, topic = "refused" if refused else "mended", cut(topic, _LONGEST)
    message = say("mqtt.complaint", topic=topic, cause=cause)
    _complain(coordinator, f"{form}:{topic}", say("mqtt.title", form=form), message)


@callback
def async_complain_of_unknown_names(
    coordinator: Coordinator, decisions: Sequence[Decision]
) -> None:
    """Tell the admins about unknown names in a call's `to`.

    Unknown names in the configuration are reported separately, as Repairs.
    """
    for each in decisions:
        if not isinstance(each, Notification) or each.conduct or each.rehearsal:
            continue
        if unknown := coordinator.directory.roster.unknown(each.to or ()):
            raiser = each.raised_by or SYSTEM
            sender = cut(raiser.name or raiser.id or "Home Assistant", _LONGEST)
            names = cut(joined(", ", unknown), _LONGEST)
            message = say("unknown_name.message", sender=sender, names=names)
            # Leave the unknown names out of the Repair. Every user can read it, and a
            # name may be an address.
            repair_issues.async_report_incident(
                coordinator.hass, "unknown_name", name=sender
            )
            title = say("unknown_name.title")
            _complain(coordinator, f"unknown:{sender}:{names}", title, message)


def _complain(coordinator: Coordinator, subject: str, title: str, message: str) -> None:
    """Notify the admins, at most once a day per subject and a few times an hour in all."""
    store, now = coordinator.store, coordinator.clock.now()
    ages = {key: now - at for key, at in store.shelf(Shelf.COMPLAINTS).items()}
    recent = {key: age for key, age in ages.items() if age < DAY}
    if subject in recent or sum(age < HOUR for age in recent.values()) >= _MOST_AN_HOUR:
        return
    for key in ages.keys() - recent.keys():
        store.put(Shelf.COMPLAINTS, key, None)
    store.put(Shelf.COMPLAINTS, subject, now)
    request = Request(
        type=CONFIGURATION_TYPE,
        title=title,
        message=message,
        to=(FixedAudience.ADMINS,),
    )
    with suppress(Refusal):
        coordinator.async_raise(request, at_once=False)
