"""Tells automations what happened, on Home Assistant's bus."""

from collections.abc import Mapping
import traceback
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util

from .. import repair_issues
from ..const import EVENT, LOGGER
from ..engine import Announce, EventKind, Fault
from ..phrases import clock
from . import records


@callback
def async_announce(hass: HomeAssistant, announce: Announce) -> None:
    """Fire the event, and raise a Repair for an alarm that reached nobody."""
    case, delivery, answer = (
        announce.case,
        announce.delivery,
        announce.case.facts.last_word,
    )
    data = records.fields(case.notification)
    data["event"] = announce.happening.value
    data["private"] = case.private
    data["answer"] = answer and answer.choice
    data["person"] = delivery and delivery.person
    data["channel"] = delivery and delivery.channel
    match announce.happening:
        case EventKind.ACKNOWLEDGED if answer:
            data["channel" if answer.by_channel else "person"] = answer.by
            data["way"] = answer.way
        case EventKind.ESCALATED:
            data |= {"rule": announce.rule, "step": announce.step}
        case EventKind.FAILED if delivery:
            data["reason"] = delivery.reason.sentence
        case EventKind.FAILED:
            data["reason"] = "It reached nobody"
            LOGGER.error("A %s notification reached nobody", data["priority"])
            repair_issues.async_report_incident(
                hass,
                "silent_alarm",
                priority=case.notification.priority.phrase,
                time=clock(dt_util.now(), dated=True),
            )
    hass.bus.async_fire(EVENT, data)


@callback
def async_report_fault(hass: HomeAssistant, fault: Fault) -> None:
    """Log a defect in the engine, and raise a Repair."""
    # Log only the traceback, since the error's message may contain an address or a
    # notification's text.
    name = type(fault.error).__name__
    frames = "".join(traceback.format_tb(fault.error.__traceback__))
    LOGGER.error("A notification met an unexpected %s at\n%s", name, frames)
    repair_issues.async_report_incident(hass, "engine_fault", error=name)


@callback
def async_report_troubles(
    hass: HomeAssistant, troubles: Mapping[str, Mapping[str, Any]]
) -> None:
    """Keep the Repairs for runaway senders and a full queue in step with the engine."""
    for kind in ("runaway", "queue_full"):
        details = {
            key: {name: each for name, each in trouble.items() if isinstance(each, str)}
            for key, trouble in troubles.items()
            if trouble["kind"] == kind
        }
        repair_issues.async_report_exactly(hass, kind, details)
