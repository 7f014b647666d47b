"""One message to one destination, and the states it can pass through."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from enum import StrEnum, auto
from typing import Any, Final, NamedTuple

from .bundle import Bundle, Listing
from .delivery_trail import Mark, extended
from .holds import FAILURES, Ending, Hold, Objection
from .notification import Priority, Text
from .policy import ChannelPolicy, Reach
from .reasons import Reason, Why

_CHANNEL_PARTY: Final = "channel:"


class RoundKind(StrEnum):
    """An occasion on which a notification is sent."""

    FIRST = auto()
    STEP = auto()
    REMINDER = auto()
    # An unanswered problem is back.
    RETURN = auto()
    # A problem is still there after its second answer.
    DAILY = auto()
    DIGEST = auto()
    SNOOZE = auto()
    ADMINS = auto()
    ALL_CLEAR = auto()
    UPDATE = auto()


class Round(NamedTuple):
    """One occasion of sending. Each destination gets at most one message in a round."""

    kind: RoundKind
    # The number of the step, reminder or return. For a digest or a snooze, the time at
    # which the message comes again.
    number: int = 0
    # A step's rule and time.
    rule: str | None = None
    after: float | None = None

    @property
    def is_follow_up(self) -> bool:
        """Return whether it reports an answer or a resolution."""
        return self.kind in (RoundKind.ALL_CLEAR, RoundKind.UPDATE)

    def __str__(self) -> str:
        """Return the name that responses give."""
        return ":".join(map(str, filter(None, (self.kind, self.rule, self.number))))


FIRST_ROUND: Final = Round(RoundKind.FIRST)
ADMINS_ROUND: Final = Round(RoundKind.ADMINS)
ALL_CLEAR_ROUND: Final = Round(RoundKind.ALL_CLEAR)
UPDATE_ROUND: Final = Round(RoundKind.UPDATE)


class Cause(StrEnum):
    """What gave rise to a delivery, which decides the gates that it must pass."""

    RAISE = auto()
    STEP = auto()
    # A call of `notify.mobile_app_*` that we took over, on its way to that phone.
    ADOPTED = auto()
    SILENT_ALARM = auto()
    FALLBACK = auto()
    # An incident ended before its message could be sent.
    LATE = auto()
    ALL_CLEAR = auto()
    # Says who has answered, on a channel that cannot update the earlier message.
    ANSWER_NEWS = auto()
    SPEECH = auto()
    COMMAND = auto()
    # Silently rewrites a message that is still unanswered.
    REFRESH = auto()
    UPDATE = auto()
    CLEAR = auto()


# The causes that report the event itself, rather than its answer or its end.
TELLING: Final = frozenset(
    {
        Cause.RAISE,
        Cause.STEP,
        Cause.ADOPTED,
        Cause.SILENT_ALARM,
        Cause.FALLBACK,
        Cause.LATE,
        Cause.SPEECH,
    }
)


class Purpose(StrEnum):
    """What a delivery does at its destination."""

    MESSAGE = auto()
    COMMAND = auto()  # its text is a command to the companion app
    UPDATE = auto()  # quietly rewrites the earlier message
    CLEAR = auto()  # takes the earlier message away


_PURPOSES: Final = dict.fromkeys(Cause, Purpose.MESSAGE) | {
    Cause.SPEECH: Purpose.COMMAND,
    Cause.COMMAND: Purpose.COMMAND,
    Cause.REFRESH: Purpose.UPDATE,
    Cause.UPDATE: Purpose.UPDATE,
    Cause.CLEAR: Purpose.CLEAR,
}


class DeliveryState(StrEnum):
    """Where a delivery stands."""

    # In its lane, or being attempted.
    WAITING = auto()
    # Part of a bundle, whose lead is sent on its behalf.
    CARRIED = auto()
    # A call that has been placed and has not ended.
    RINGING = auto()
    HELD = auto()
    SENT = auto()
    HANDED_OVER = auto()
    FAILED = auto()
    SKIPPED = auto()

    @property
    def public(self) -> DeliveryState:
        """Return the state as responses and screens give it."""
        return DeliveryState.WAITING if self in SENDING else self


SENDING: Final = frozenset(
    {DeliveryState.WAITING, DeliveryState.CARRIED, DeliveryState.RINGING}
)
PENDING: Final = SENDING | {DeliveryState.HELD}
MADE: Final = frozenset({DeliveryState.SENT, DeliveryState.HANDED_OVER})
UNDER_WAY: Final = PENDING | MADE

TRANSITIONS: Final[Mapping[DeliveryState, frozenset[DeliveryState]]] = {
    DeliveryState.WAITING: frozenset(DeliveryState),
    DeliveryState.CARRIED: frozenset(DeliveryState) - {DeliveryState.RINGING},
    DeliveryState.RINGING: frozenset(DeliveryState) - {DeliveryState.CARRIED},
    DeliveryState.HELD: PENDING - {DeliveryState.RINGING} | {DeliveryState.SKIPPED},
    DeliveryState.FAILED: frozenset({DeliveryState.WAITING, DeliveryState.CARRIED}),
    # A receipt may say that a sent message never arrived. The lead then fails, and the
    # rest of its bundle go back to CARRIED to share that outcome.
    DeliveryState.SENT: frozenset({DeliveryState.FAILED, DeliveryState.CARRIED}),
    DeliveryState.HANDED_OVER: frozenset(),
    DeliveryState.SKIPPED: frozenset(),
}

type DeliveryKey = tuple[str, int]


def party_of(person: str | None, channel: str | None) -> str:
    """Name whom a message addresses: a person, or else a shared channel."""
    return person or f"{_CHANNEL_PARTY}{channel}"


def destination_of(reach: str, address: str) -> str:
    """Name an address, so that two ways of writing it compare equal."""
    if reach == Reach.EMAIL:
        address = address.lower()
    return f"{reach}:{address}"


def listed_destination(channel: ChannelPolicy, address: str = "") -> str:
    """Name an address on one service. A number on Signal is not that number on WhatsApp."""
    return destination_of(Reach.LISTED, f"{channel.fixed_address}|{address}")


def is_same_kind(channel: ChannelPolicy, destination: str | None) -> bool:
    """Return whether a channel sends to a destination's kind of personal address."""
    if channel.reach is Reach.LISTED:
        return (destination or "").startswith(listed_destination(channel))
    is_personal = channel.reach is not Reach.FIXED
    return is_personal and (destination or "").startswith(f"{channel.reach}:")


def address_of(destination: str | None) -> str:
    """Return the address to pass to a channel, or "" if the channel's address is fixed."""
    reach, _, address = (destination or "").partition(":")
    if reach == Reach.LISTED:
        return address.partition("|")[2]
    return "" if reach == Reach.FIXED else address


def is_person(party: str) -> bool:
    """Return whether a party is a person rather than a shared channel."""
    return not party.startswith(_CHANNEL_PARTY)


class Tries(NamedTuple):
    """The attempts to send a delivery."""

    made: int = 0
    # Why the last attempt that failed did so.
    error: str | None = None
    # When the provider allows the next attempt.
    not_before: float | None = None
    # Since when the deliveries that this delivery replaced had been failing.
    since: float | None = None
    fell_back: bool = False
    # How many calls nobody took.
    missed: int = 0
    # When the last call was placed.
    placed_at: float | None = None


UNTRIED: Final = Tries()


@dataclass(frozen=True, slots=True, kw_only=True)
class Delivery:
    """A row of the outbox and of the history."""

    uid: str
    number: int
    round: Round
    cause: Cause
    person: str | None = None
    channel: str | None = None
    # "<reach>:<address>". None if there was nowhere to send it.
    destination: str | None = None
    # The original destination, if the delivery was readdressed.
    moved_from: str | None = None
    # The rule that chose the delivery, if only one rule did.
    rule: str | None = None
    state: DeliveryState = DeliveryState.WAITING
    reason: Reason
    priority: Priority
    created_at: float
    updated_at: float
    # When it joined the queue, or is expected to.
    due_at: float
    tries: Tries = UNTRIED
    # Its earlier holds and failures. `whole_trail` adds its present state.
    trail: tuple[Mark, ...] = ()
    hold: Hold | None = None
    ending: Ending | None = None
    # While another site sends it, the reason to go back to on a takeover.
    standby: Reason | None = None
    bundle: Bundle | None = None
    # Only a bundle's lead has this.
    listing: Listing | None = None
    # A template's words, or an all-clear's.
    text: Text | None = None
    # How many a throttle skipped since the last message.
    skipped_before: int = 0
    # The channels that it may be readdressed to. None allows any.
    via: tuple[str, ...] | None = None
    # With named recipients, the only shared channels that a fallback may use.
    shared_via: tuple[str, ...] | None = None
    # Its party is told only because they cover a holiday.
    for_cover: bool = False
    # The provider's reference for the message, while its receipt is awaited.
    awaits: str | None = None
    # The provider repeats the message for as long as `awaits` is set, as Pushover does.
    repeats: bool = False
    # When a receipt said that it had arrived.
    confirmed_at: float | None = None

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

    @property
    def is_call(self) -> bool:
        """Return whether it is a phone call."""
        return self.reach == Reach.VOICE

    @property
    def purpose(self) -> Purpose:
        """Return what an attempt of the delivery does at its destination."""
        return Purpose.UPDATE if self.is_quiet else _PURPOSES[self.cause]

    @property
    def is_message(self) -> bool:
        """Return whether it is a message to read, rather than a command, update or clear."""
        return _PURPOSES[self.cause] is Purpose.MESSAGE

    @property
    def is_telling(self) -> bool:
        """Return whether it reports the event itself, rather than its answer or its end."""
        return self.is_message and self.cause in TELLING

    @property
    def is_quiet(self) -> bool:
        """Return whether it only rewrites a message that still wants its answer."""
        return self.bundle.quiet if self.bundle else self.cause is Cause.REFRESH

    @property
    def in_summary(self) -> bool:
        """Return whether it is one line of a message that has no buttons."""
        return self.bundle is not None and not self.bundle.is_group

    @property
    def listing_id(self) -> str:
        """Return the id of the group members that its message lists, or ""."""
        return self.listing.id if self.listing else ""

    @property
    def sent_at(self) -> float:
        """Return when it reached its provider, if it has. A call is SENT only at its end."""
        return self.tries.placed_at or self.updated_at

    @property
    def is_queued(self) -> bool:
        """Return whether it has a place in a lane. A call keeps its place while it rings."""
        return self.state in (DeliveryState.WAITING, DeliveryState.RINGING)

    @property
    def has_told(self) -> bool:
        """Return whether it was sent, or was covered by its group's message."""
        return self.state in MADE or self.ending is Ending.GROUPED

    @property
    def waiting_since(self) -> float:
        """Return when it began to wait, counting any failing delivery that it replaced."""
        return (self.tries.made and self.tries.since) or self.due_at

    @property
    def shown_reason(self) -> Reason:
        """Return why it is in its state, which for a retry is the last failure."""
        if self.state is DeliveryState.WAITING and self.tries.error:
            return Why.RETRYING(cause=self.tries.error)
        if self.state is DeliveryState.RINGING:
            return Why.CALLING()
        return self.reason

    @property
    def whole_trail(self) -> tuple[Mark, ...]:
        """Return every hold and failure, and the outcome if there is one."""
        if self.state in SENDING and not self.tries.error:
            return self.trail
        at = self.updated_at
        return extended(self.trail, Mark(self.state.public, self.shown_reason, at, at))

    def can_be_updated(self, channel: ChannelPolicy | None) -> bool:
        """Return whether its message can be rewritten in place. A summary cannot."""
        return channel is not None and channel.updatable and not self.in_summary

    def marked(self, reason: Reason, now: float) -> Delivery:
        """Return the delivery with a mark added to its trail, and its state unchanged."""
        trail = self.whole_trail if self.state in SENDING else self.trail
        return replace(
            self, trail=extended(trail, Mark(self.state.public, reason, now, now))
        )

    def again(self, number: int, round_: Round, now: float, **changes: Any) -> Delivery:
        """Return a new delivery to the same destination, in a later round."""
        same = {
            key: getattr(self, key)
            for key in ("cause", "reason", "priority", "text", "rule")
        }
        return Delivery(
            uid=self.uid,
            number=number,
            round=round_,
            person=self.person,
            channel=self.channel,
            destination=self.destination,
            created_at=now,
            updated_at=now,
            due_at=now,
            shared_via=self.shared_via,
            for_cover=self.for_cover,
            **same | changes,
        )

    def moved(self, state: DeliveryState, now: float, **changes: Any) -> Delivery:
        """Return the delivery in its next state."""
        if state not in TRANSITIONS[self.state]:
            raise ValueError(f"A {self.state} delivery cannot become {state}")
        left: dict[str, Any] = {
            "hold": None,
            "ending": None,
            "standby": None,
            "awaits": None,
            "trail": self.whole_trail,
        }
        return replace(self, **left | changes, state=state, updated_at=now)

    def queued(self, reason: Reason, now: float, **changes: Any) -> Delivery:
        """Return the delivery, due now."""
        changes["tries"] = self.tries._replace(error=None, missed=0)
        return self.moved(
            DeliveryState.WAITING, now, reason=reason, due_at=now, **changes
        )

    def carried(
        self, bundle: Bundle, reason: Reason, now: float, due_at: float
    ) -> Delivery:
        """Return the delivery in a bundle."""
        return self.moved(
            DeliveryState.CARRIED,
            now,
            reason=reason,
            due_at=due_at,
            bundle=bundle,
            listing=None,
            tries=self.tries._replace(error=None, missed=0),
        )

    def unbundled(self) -> Delivery:
        """Return the delivery taken out of its bundle."""
        return replace(self, bundle=None, listing=None) if self.bundle else self

    def stopped(self, objection: Objection, now: float, **changes: Any) -> Delivery:
        """Return the delivery held, skipped or failed, as an objection demands."""
        reason, effect, _ = objection
        if isinstance(effect, Hold):
            due_at = self.due_at if effect.until is None else effect.until
            changes |= {"hold": effect, "due_at": due_at}
            return self.unbundled().moved(
                DeliveryState.HELD, now, reason=reason, **changes
            )
        state = DeliveryState.FAILED if effect in FAILURES else DeliveryState.SKIPPED
        return self.moved(state, now, reason=reason, ending=effect, **changes)
