"""How an attempt to send ended, and what a provider says of it later."""

from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Quota:
    """What is left of a destination's daily allowance."""

    left: int
    resets_at: float
    size: int = 500


@dataclass(frozen=True, slots=True, kw_only=True)
class Accepted:
    """The message left. It is `confirmed` if the provider said that it took it."""

    confirmed: bool = True
    quota: Quota | None = None
    # The provider's name for the message, if its outcome follows in a receipt.
    reference: str | None = None


@dataclass(frozen=True, slots=True)
class Failure:
    """The message did not leave. `cause` holds no secret, address or message text."""

    cause: str
    permanent: bool = False
    retry_after: float | None = None
    bad_credentials: bool = False
    # The recipient has told the provider to send them nothing.
    opted_out: bool = False


@dataclass(frozen=True, slots=True)
class Arrived:
    """The phone has the message, or a person has picked up the call."""


type Outcome = Accepted | Failure
# None while the provider has no outcome, or cannot be asked.
type Receipt = Arrived | Failure | None
