"""What another site is doing about a notification."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from .delivery import Round
from .problem import NO_PROBLEM, Problem


@dataclass(frozen=True, slots=True)
class Silenced:
    """All that another site needs to know of the silence that holds a notification."""

    until: float
    include_critical: bool


class Claim(IntEnum):
    """How far a site has come with one round to one destination."""

    STANDING_BY = 0
    HELD = 1
    SENDING = 2
    MADE = 3


@dataclass(frozen=True, slots=True, kw_only=True)
class Claims:
    """All of one site's claims on a notification. The highest version stands."""

    uid: str
    site: str
    version: int
    # By round and the destination's keyed hash. Failed and dropped deliveries are left
    # out.
    deliveries: Mapping[str, Claim]
    # The rounds that it has yet to run, and how many reminders it has run.
    to_come: tuple[str, ...]
    reminders: int
    silence: Silenced | None = None
    # Set only by the site that raised the incident, which is the authority on its
    # problem.
    problem: Problem = NO_PROBLEM

    def reaches_someone(self, round_: Round) -> bool:
        """Return whether the site has sent a round, or is sending it."""
        return any(
            key.startswith(f"{shared_round(round_)}|") and claim >= Claim.SENDING
            for key, claim in self.deliveries.items()
        )


def shared_round(round_: Round) -> str:
    """Return a round's name across sites. Steps go by delay, since rule names differ."""
    return str(round_) if round_.after is None else f"step:{round_.after:.0f}"
