"""One message to one destination, and the states it can pass through."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any, Final, NamedTuple

from .notification import Priority, Text
from .policy import Reach
from .reasons import Reason, Why

FIRST_ROUND: Final = "first"
ADMINS_ROUND: Final = "admins"
ALL_CLEAR_ROUND: Final = "all_clear"
UPDATE_ROUND: Final = "update"
# With a colon and its number after it.
REMINDER_ROUND: Final = "reminder"

_CHANNEL_PARTY: Final = "channel:"


class Purpose(StrEnum):
    """What a delivery does at its destination."""

    MESSAGE = "message"
    COMMAND = "command"  # its text is a command to the companion app
    UPDATE = "update"  # quietly rewrites the earlier message, which was answered
    CLEAR = "clear"  # takes the earlier message away


class DeliveryState(StrEnum):
    """Where a delivery stands."""

    WAITING = "waiting"
    HELD = "held"
    SENT = "sent"
    HANDED_OVER = "handed_over"
    FAILED = "failed"
    SKIPPED = "skipped"


PENDING: Final = frozenset({DeliveryState.WAITING, DeliveryState.HELD})
MADE: Final = frozenset({DeliveryState.SENT, DeliveryState.HANDED_OVER})

TRANSITIONS: Final[Mapping[DeliveryState, frozenset[DeliveryState]]] = {
    DeliveryState.WAITING: frozenset(DeliveryState),
    DeliveryState.HELD: PENDING | {DeliveryState.SKIPPED},
    DeliveryState.FAILED: frozenset({DeliveryState.WAITING}),
    DeliveryState.SENT: frozenset(),
    DeliveryState.HANDED_OVER: frozenset(),
    DeliveryState.SKIPPED: frozenset(),
}

type DeliveryKey = tuple[str, int]


class Hold(NamedTuple):
    """A message must wait."""

    until: float
    reason: Reason


def party_of(person: str | None, channel: str | None) -> str:
    """Name whom a message addresses: a person, or else a shared channel."""
    return person or f"{_CHANNEL_PARTY}{channel}"


def destination_of(reach: str, address: str) -> str:
    """Name an address, so that two ways of writing it compare equal."""
    if reach == Reach.EMAIL:
        address = address.lower()
    return f"{reach}:{address}"


def address_of(destination: str | None) -> str:
    """Return the address that a channel must be told; a fixed one it knows."""
    reach, _, address = (destination or "").partition(":")
    return "" if reach == Reach.FIXED else address


def is_person(party: str) -> bool:
    """Return whether a party is a person rather than a shared channel."""
    return not party.startswith(_CHANNEL_PARTY)


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    """A row of the outbox and of the history."""

    uid: str
    number: int
    round: str
    purpose: Purpose = Purpose.MESSAGE
    person: str | None = None
    channel: str | None = None
    # "<reach>:<address>". None if there was nowhere to send it.
    destination: str | None = None
    state: DeliveryState
    reason: Reason
    priority: Priority
    attempts: int = 0
    # Why the last attempt that failed did so.
    error: str | None = None
    created_at: float
    updated_at: float
    # When it may be sent; while it is held, when it will be looked at again.
    due_at: float
    # When its provider allows the next attempt.
    not_before: float | None = None
    # Set where the words differ from the notification's own.
    text: Text | None = None
    # How many a throttle skipped since the last message.
    skipped_before: int = 0
    # With named recipients, the only shared channels that a fallback may use.
    shared_via: tuple[str, ...] | None = None
    fell_back: bool = False
    # The uid of the summary that carries it.
    carrier: str | None = None
    # If it replaced one that was waiting too, since when that has been so.
    waiting_since: float | None = None
    # In an escalation step's round, that step's `after`.
    step_after: float | None = None
    # While it stands by for another site, the reason that it had before.
    resume: Reason | None = None

    @property
    def key(self) -> DeliveryKey:
        """Return what identifies the delivery."""
        return (self.uid, self.number)

    @property
    def party(self) -> str:
        """Return whom the delivery addresses."""
        return party_of(self.person, self.channel)

    @property
    def reach(self) -> str:
        """Return the kind of the destination."""
        return (self.destination or "").partition(":")[0]

    def again(self, number: int, round_: str, hold: Hold, now: float) -> Delivery:
        """Return a held delivery that repeats this one in a later round."""
        return Delivery(
            uid=self.uid,
            number=number,
            round=round_,
            person=self.person,
            channel=self.channel,
            destination=self.destination,
            state=DeliveryState.HELD,
            reason=hold.reason,
            priority=self.priority,
            created_at=now,
            updated_at=now,
            due_at=hold.until,
            text=self.text,
            shared_via=self.shared_via,
        )

    def held(self, hold: Hold, now: float) -> Delivery:
        """Return the delivery, put off until later."""
        return self.moved(
            DeliveryState.HELD, now, reason=hold.reason, due_at=hold.until
        )

    @property
    def shown_reason(self) -> Reason:
        """Return why it is in its state, which for a retry is the last failure."""
        if self.state is DeliveryState.WAITING and self.error:
            return Why.RETRYING(cause=self.error)
        return self.reason

    def moved(self, state: DeliveryState, now: float, **changes: Any) -> Delivery:
        """Return the delivery in its next state."""
        if state not in TRANSITIONS[self.state]:
            raise ValueError(f"A {self.state} delivery cannot become {state}")
        return replace(self, state=state, updated_at=now, **changes)
