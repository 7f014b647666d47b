"""Facts: a notification's answers, resolution and expiry.

Merging them is commutative and idempotent, so cluster sites agree without a lock.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Final, NamedTuple

from .notification import Actor, Text
from .reasons import Reason, Why

# The way of an answer that was given by disarming an alarm panel.
DISARM: Final = "disarm"


@dataclass(frozen=True, slots=True, kw_only=True)
class Answered:
    """Someone acknowledged a notification, perhaps with one of its answers."""

    uid: str
    at: float
    # A person's key or a shared channel's name; None for an automation.
    by: str | None = None
    by_channel: bool = False
    # Who that is, as people would say it.
    name: str
    way: str
    choice: str | None = None
    site: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Referred(Answered):
    """Someone gave an answer that escalates, such as "I need help". It ends nothing."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Resolved:
    """The matter is over. Whoever was told gets the all-clear, if any."""

    uid: str
    at: float
    all_clear: Text | None = None
    by: Actor | None = None
    # True if the problem is not over, and a newer notification continues it.
    superseded: bool = False
    site: str | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Lapsed:
    """Nobody answered in time. This fact is not shared: each site records its own."""

    uid: str
    at: float


type Fact = Answered | Referred | Resolved | Lapsed


class Bystander(NamedTuple):
    """A person or a shared channel that a notification was not for."""

    party: str
    why: Why
    name: str

    @property
    def reason(self) -> Reason:
        """Return why it was left out."""
        return self.why(name=self.name, channel=self.name)


@dataclass(frozen=True, slots=True)
class LeftOut:
    """Whom the first round did not address, with the reasons as they were then."""

    uid: str
    bystanders: tuple[Bystander, ...]


FACT_TYPES: Final[Mapping[str, type[Fact]]] = {
    "Answered": Answered,
    "Referred": Referred,
    "Resolved": Resolved,
    "Lapsed": Lapsed,
}


class State(StrEnum):
    """Where a notification stands."""

    OPEN = auto()
    ACKNOWLEDGED = auto()
    RESOLVED = auto()
    EXPIRED = auto()
    # Open or expired, but newer notifications have taken its place for everybody who had it.
    REPLACED = auto()


# The state that a fact leads to. A pair that is not here leaves the state as it is.
LIFECYCLE: Final[Mapping[tuple[State, type[Fact]], State]] = {
    (State.OPEN, Answered): State.ACKNOWLEDGED,
    (State.OPEN, Resolved): State.RESOLVED,
    (State.OPEN, Lapsed): State.EXPIRED,
    (State.EXPIRED, Answered): State.ACKNOWLEDGED,
    (State.EXPIRED, Resolved): State.RESOLVED,
    (State.ACKNOWLEDGED, Resolved): State.RESOLVED,
}


@dataclass(frozen=True, slots=True)
class Facts:
    """All of a notification's facts, and the state that they lead to."""

    state: State = State.OPEN
    answer: Answered | None = None
    resolution: Resolved | None = None
    lapse: Lapsed | None = None
    # One for each person, oldest first.
    referrals: tuple[Referred, ...] = ()

    @property
    def open(self) -> bool:
        """Return whether it is neither answered nor resolved."""
        return self.answer is None and self.resolution is None

    @property
    def all(self) -> list[Fact]:
        """Return each fact."""
        facts = (self.answer, self.resolution, self.lapse, *self.referrals)
        return [fact for fact in facts if fact]

    @property
    def last_word(self) -> Answered | None:
        """Return the latest of the answer and the answers that escalated."""
        given = filter(None, (self.answer, *self.referrals))
        return max(given, key=lambda each: each.at, default=None)

    def merged(self, fact: Fact) -> Facts:
        """Return these with one more fact. Of two facts of a kind, the earlier wins."""
        state = LIFECYCLE.get((self.state, type(fact)), self.state)
        if isinstance(fact, Lapsed):
            return replace(self, state=state, lapse=fact)
        if isinstance(fact, Referred):
            by_person = {each.by: each for each in self.referrals}
            by_person[fact.by] = _earliest(by_person.get(fact.by), fact)
            return replace(self, referrals=tuple(sorted(by_person.values(), key=_rank)))
        if isinstance(fact, Answered):
            return replace(self, state=state, answer=_earliest(self.answer, fact))
        return replace(self, state=state, resolution=_earliest(self.resolution, fact))


NO_FACTS: Final = Facts()


def _earliest[F: Answered | Resolved](current: F | None, new: F) -> F:
    if current is None:
        return new
    return min(current, new, key=_rank)


def _rank(fact: Answered | Resolved) -> tuple[float, str]:
    # Break ties on fields that every site has, so that all sites pick the same fact.
    shared = fact.all_clear if isinstance(fact, Resolved) else replace(fact, site=None)
    return fact.at, repr(shared)
