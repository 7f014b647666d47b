"""The questions that the engine asks of the home. None of them waits."""

from collections.abc import Sequence
from datetime import tzinfo
from typing import Protocol

from ..model.notification import Notification, Text
from ..model.policy import Person
from .roster import Roster
from .tree import Tree


class Home(Protocol):
    """The places and people as they are now."""

    @property
    def tree(self) -> Tree:
        """Return the places."""

    @property
    def roster(self) -> Roster:
        """Return the people, channels and rules."""

    @property
    def time_zone(self) -> tzinfo:
        """Return the zone in which schedules run."""

    @property
    def clock_offset(self) -> int:
        """Return how far the wall clock, which schedules follow, is ahead of `now`."""

    def is_present(self, person: Person) -> bool | None:
        """Return whether a person is at home, if that is known."""


class Evaluator(Protocol):
    """Evaluates conditions and templates. Results are journaled, so each runs once."""

    def holds(self, rule: str, notification: Notification) -> bool | None:
        """Return whether a rule's condition is true, or None if evaluating it failed."""

    def audience(self, template: str, notification: Notification) -> Sequence[str]:
        """Return the names that an audience template yields."""

    def restate(
        self, notification: Notification, cleared_at: float | None
    ) -> Text | None:
        """Return an incident's words for a later round, or None to keep its own.

        `cleared_at` is when its problem ended, if it has ended and awaits an answer.
        """

    def render_step(
        self, source: str, notification: Notification, person: Person | None
    ) -> Text | None:
        """Return a message in a step's own words, or None if their template failed."""

    def render(
        self,
        template: str,
        notification: Notification,
        person: Person | None,
        items: Sequence[Notification] = (),
        *,
        channel: str | None = None,
    ) -> Text | None:
        """Return a message in a template's words, or None if it failed."""
