"""When a problem has lasted long enough to be raised, or been gone long enough to end."""

from dataclasses import dataclass, replace
from typing import Final

from ..readings import Assessment


@dataclass(frozen=True, slots=True)
class Incident:
    """Where one entity stands with one alert. Its field names are stored."""

    # The notification, once it is raised.
    uid: str | None = None
    # Since when the findings have said that it should be raised, or be ended.
    since: float | None = None
    # What the entity was called, if its integration has deleted it.
    lost: str | None = None


CALM: Final = Incident()


@dataclass(frozen=True, slots=True)
class Debounce:
    """How long a problem must last to be raised, and be gone to be ended."""

    raise_after: float = 0.0
    clear_after: float = 0.0

    def follow(
        self, incident: Incident, finding: Assessment, now: float
    ) -> tuple[Incident, float | None]:
        """Return an incident after a finding, and when to raise or end it, if ever.

        Missing data does neither, and leaves a running clock running.
        """
        if finding is Assessment.UNKNOWN:
            return incident, None
        raised = incident.uid is not None
        if (finding is Assessment.PROBLEM) is raised:
            return replace(incident, since=None), None
        since = now if incident.since is None else incident.since
        wait = self.clear_after if raised else self.raise_after
        return replace(incident, since=since), since + wait
