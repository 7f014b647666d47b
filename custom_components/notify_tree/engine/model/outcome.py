"""How an attempt to send ended."""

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


@dataclass(frozen=True, slots=True)
class Failure:
    """The message did not leave. `cause` holds no secret, address or message text."""

    cause: str
    permanent: bool = False
    retry_after: float | None = None
    bad_credentials: bool = False


type Outcome = Accepted | Failure
