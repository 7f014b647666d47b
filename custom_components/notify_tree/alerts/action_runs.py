"""An answer whose actions are to run, in terms that outlast its incident."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from ..engine import Choice
from .incidents import Episode


@dataclass(frozen=True, slots=True, kw_only=True)
class ChosenAnswer:
    """Who chose what. The members of a group share it. Its field names are stored."""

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
    """The first answer to one incident. Its field names are stored."""

    uid: str
    reply: ChosenAnswer
    episode: Episode
    message: str
    priority: int
    # Whether the notification was waiting only for this answer, which resolved it.
    closed_it: bool
    # On disk before any action runs, so that none runs twice.
    started: bool = False

    @classmethod
    def restored(cls, fields: Mapping[str, Any]) -> ActionRun:
        """Return the order that `stored` made JSON of."""
        reply = {**fields["reply"], "choice": Choice(**fields["reply"]["choice"])}
        parts = {
            "reply": ChosenAnswer(**reply),
            "episode": Episode(**fields["episode"]),
        }
        return cls(**{**fields, **parts})

    def stored(self) -> dict[str, Any]:
        """Return it as JSON."""
        return asdict(self)
