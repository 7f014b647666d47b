"""The stored record of an answer whose actions are due to run.

It is self-contained, because the incident may have ended by the time it is used.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ..engine import Choice
from .incidents import Episode


@dataclass(frozen=True, slots=True, kw_only=True)
class ChosenAnswer:
    """Who chose which answer, shared by all members of a group. Its field names are stored."""

    alert: str
    choice: Choice
    at: float
    # A person's key or a shared channel's name; None for an automation.
    by: str | None
    by_channel: bool = False
    # The group's uid, or else the notification's.
    about: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ActionRun:
    """One run of actions, for an incident's first answer. Its field names are stored."""

    uid: str
    reply: ChosenAnswer
    episode: Episode
    message: str
    priority: int
    # Whether the notification was waiting only for this answer, which resolved it.
    closed_it: bool
    # Written to disk before any action runs, so that a restart never repeats them.
    started: bool = False

    @classmethod
    def restored(cls, fields: Mapping[str, Any]) -> ActionRun:
        """Rebuild a run from the JSON that `stored` returned."""
        reply = {**fields["reply"], "choice": Choice(**fields["reply"]["choice"])}
        parts = {
            "reply": ChosenAnswer(**reply),
            "episode": Episode(**fields["episode"]),
        }
        return cls(**{**fields, **parts})

    def stored(self) -> dict[str, Any]:
        """Return the run as JSON."""
        return asdict(self)
