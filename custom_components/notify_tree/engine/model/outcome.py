"""How an attempt to send ended, and what a provider says of it later."""

from dataclasses import dataclass
from typing import Final, NamedTuple

# The last so many messages of a daily quota are kept for high and critical ones.
HIGH_RESERVE: Final = 50
# The last so many are kept for the first message of a new alarm or of a step.
ALARM_RESERVE: Final = 25


class Quota(NamedTuple):
    """What is left of a destination's daily allowance."""

    left: int
    # By the wall clock.
    resets_at: float
    size: int | None = 500

    @property
    def is_low(self) -> bool:
        """Return whether only the reserve for high and critical messages is left."""
        return self.left <= HIGH_RESERVE


@dataclass(frozen=True, slots=True, kw_only=True)
class Accepted:
    """The message left. It is `confirmed` if the provider said that it took it."""

    confirmed: bool = True
    quota: Quota | None = None
    # For how many seconds more the destination is playing it.
    busy_for: float = 0
    # The provider's reference for the message, if its outcome follows in a receipt.
    reference: str | None = None
    # The provider repeats the message until it is acknowledged there, or we cancel it.
    repeats: bool = False
    # How many of the provider's daily quota it used.
    cost: int = 1


@dataclass(frozen=True, slots=True)
class Failure:
    """The message is not known to have left. `cause` holds no secret, address or text."""

    cause: str
    permanent: bool = False
    retry_after: float | None = None
    bad_credentials: bool = False
    # The daily allowance that is spent. The failure is permanent until it resets.
    quota: Quota | None = None
    # The recipient has told the provider to send them nothing.
    opted_out: bool = False
    # The request went unanswered, so the provider may have acted on it.
    may_have_left: bool = False
    # The channel's option that is at fault, if the channel can tell.
    option: str | None = None


@dataclass(frozen=True, slots=True)
class Arrived:
    """The phone has the message, or a person has heard the call."""


@dataclass(frozen=True, slots=True)
class KeyPressed:
    """A key was pressed in a call that is still running, so a person is listening."""


@dataclass(frozen=True, slots=True)
class Acknowledged:
    """The recipient has acknowledged the message in the provider's own app."""

    # What the history calls this way of answering.
    way: str


@dataclass(frozen=True, slots=True)
class Stopped:
    """The provider no longer repeats the message, and nobody acknowledged it there."""


type Outcome = Accepted | Failure
# None while the provider has no outcome, or cannot be asked.
type Receipt = Arrived | KeyPressed | Acknowledged | Stopped | Failure | None
