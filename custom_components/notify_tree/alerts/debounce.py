"""Debounces an alert: applies `for` before raising, and `clear_for` before ending."""

from dataclasses import dataclass, replace
from typing import Final

from ..problem_states import Assessment


@dataclass(frozen=True, slots=True)
class Incident:
    """The state of one alert for one entity. Its field names are stored."""

    # The uid of the notification, once it is raised.
    uid: str | None = None
    # When the current `for` or `clear_for` wait began. None if neither is running.
    since: float | None = None
    # The entity's last name. Set only if its integration has deleted it.
    lost: str | None = None


NO_INCIDENT: Final = Incident()


@dataclass(frozen=True, slots=True)
class Debounce:
    """How long a problem must last to be raised, and be gone to be ended."""

    raise_after: float = 0.0
    clear_after: float = 0.0

    def follow(
        self, incident: Incident, finding: Assessment, now: float
    ) -> tuple[Incident, float | None]:
        """Return the updated incident, and the time at which to raise or end it, if any.

        Missing data neither raises nor ends an incident, and does not reset a wait that
        has begun.
        """
        if finding is Assessment.UNKNOWN:
            return incident, None
        raised = incident.uid is not None
        if (finding is Assessment.PROBLEM) is raised:
            return replace(incident, since=None), None
        since = now if incident.since is None else incident.since
        wait = self.clear_after if raised else self.raise_after
        return replace(incident, since=since), since + wait
