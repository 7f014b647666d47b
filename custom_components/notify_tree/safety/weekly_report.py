"""The weekly report: what is watched, who can be reached, and what was found."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Final

from homeassistant.core import callback

from ..const import PANEL_PATH
from ..coordinator import Coordinator
from ..engine import FixedAudience, Priority, Refusal, Request, next_digest
from ..phrases import joined, listed, say
from ..storage.key_value_store import Shelf
from .checks import can_be_rung
from .findings import Finding
from .home_snapshot import Snapshot
from .warning_messages import listing

REPORT_TYPE: Final = "notify_tree.safety_report"

# The shelf's key for when the last report was due or sent, by the wall clock.
_REPORTED_AT: Final = "reported_at"


@callback
def async_report_if_due(
    coordinator: Coordinator, home: Snapshot, findings: Sequence[Finding]
) -> None:
    """Send the report to the admins of a home that has a critical alert."""
    store, schedule = coordinator.store, coordinator.settings.safety_report
    now, last = (
        coordinator.clock.wall(home.now),
        store.shelf(Shelf.SAFETY).get(_REPORTED_AT),
    )
    if schedule is None or last is None or last > now:
        store.put(Shelf.SAFETY, _REPORTED_AT, schedule and now)
    elif now >= next_digest(schedule, last, home.time_zone):
        store.put(Shelf.SAFETY, _REPORTED_AT, now)
        if any(alert.is_critical for alert in home.alerts):
            with suppress(Refusal):
                coordinator.async_raise(_report(home, findings))


def _report(home: Snapshot, findings: Sequence[Finding]) -> Request:
    alerts = [
        joined(" ", (each.name, f"({each.watched})"))
        for each in home.alerts
        if each.is_urgent and each.is_on
    ]
    people = [each.name for each in home.people.values() if can_be_rung(home, each)]
    is_whole = not any(each.is_broken for each in findings)
    lines = (
        say("report.watched", alerts=listed(alerts)) if alerts else None,
        say("report.reachable", people=listed(people)) if people else None,
        listing(findings) if findings else None,
    )
    return Request(
        type=REPORT_TYPE,
        title=say("report.whole" if is_whole else "report.broken"),
        message=joined("\n", lines),
        priority=Priority.LOW,
        to=(FixedAudience.ADMINS,),
        url=f"/{PANEL_PATH}/safety",
    )
