"""Counts open alarms, so that a user who may not read one still sees that it exists."""

from collections.abc import Collection

from ..engine import Case, Priority
from ..reporting import records
from ..runtime import Runtime


def is_alarm(case: Case) -> bool:
    """Return whether a case is critical, from the start or since one of its steps."""
    return case.priority is Priority.CRITICAL


def count_alarms(cases: Collection[Case]) -> int:
    """Count the alarms among some cases. A group counts once."""
    return len({records.entry_key(case) for case in cases if is_alarm(case)})


def alarms_for_others(runtime: Runtime, person: str | None) -> int:
    """Count the open alarms that are not in a person's inbox."""
    cases = runtime.coordinator.view.open_incidents()
    return count_alarms([case for case in cases if person not in case.parties])
