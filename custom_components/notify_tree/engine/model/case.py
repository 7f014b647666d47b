"""A notification with all that is known of it."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Final

from .claims import Claims
from .delivery import PENDING, Cause, Delivery
from .facts import OPEN, Standing, State
from .notification import Kind, Notification
from .plan import NO_PLAN, Plan

_QUIET: Final = frozenset({Cause.UPDATE, Cause.CLEAR})


@dataclass(slots=True, eq=False)
class Case:
    """Read it freely; only the engine changes it."""

    notification: Notification
    standing: Standing = OPEN
    plan: Plan = NO_PLAN
    # A delivery's number is its index.
    deliveries: list[Delivery] = field(default_factory=list)
    # Whom it was addressed to, and whether a newer one has replaced it for them.
    parties: dict[str, bool] = field(default_factory=dict)
    # What the other sites are doing about it, by site.
    claims: dict[str, Claims] = field(default_factory=dict)
    # Whether it must be in memory, and so be restored at start.
    live: bool = True

    @property
    def uid(self) -> str:
        """Return the notification's uid."""
        return self.notification.uid

    @property
    def is_event(self) -> bool:
        """Return whether it is a notification proper, not a summary or a command."""
        return self.notification.kind is Kind.EVENT

    @property
    def replaced(self) -> bool:
        """Return whether it was replaced for everybody who had it."""
        return bool(self.parties) and all(self.parties.values())

    @property
    def state(self) -> State:
        """Return where the notification stands."""
        state = self.standing.state
        return State.REPLACED if state is State.OPEN and self.replaced else state

    @property
    def unanswered(self) -> bool:
        """Return whether it still waits for an answer."""
        return self.notification.wants_answer and self.state is State.OPEN

    @property
    def unfinished(self) -> bool:
        """Return whether there is, or may yet be, something to do for it."""
        return (
            any(delivery.state in PENDING for delivery in self.deliveries)
            or self.unanswered
            or self.plan.next_step_at is not None
            or self.plan.remind_at is not None
            or (self.notification.incident and self.standing.resolution is None)
        )

    def needs(self, party: str) -> bool:
        """Return whether it waits for an answer that a party was asked for."""
        return self.unanswered and self.parties.get(party) is False

    def messages(self) -> Iterator[Delivery]:
        """Return the deliveries that tell, as opposed to update or clear."""
        return (each for each in self.deliveries if each.cause not in _QUIET)
