"""What another site is doing about a notification."""

from collections.abc import Mapping
from dataclasses import dataclass
from enum import IntEnum

from .delivery import Delivery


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
    # By round and the destination's keyed hash. What it gave up is left out.
    deliveries: Mapping[str, Claim]
    # The rounds that it has yet to run, and how many reminders it has run.
    to_come: tuple[str, ...]
    reminders: int

    def reaches_someone(self, round_: str) -> bool:
        """Return whether the site has sent a round, or is sending it."""
        return any(
            key.startswith(f"{round_}|") and claim >= Claim.SENDING
            for key, claim in self.deliveries.items()
        )


def step_round(after: float) -> str:
    """Name a step by its time, since rules' names differ between sites."""
    return f"step:{after:.0f}"


def shared_round(delivery: Delivery) -> str:
    """Name a delivery's round as every site does."""
    after = delivery.step_after
    return delivery.round if after is None else step_round(after)
