"""The inputs of a gate: the candidate message, and the context that it may read."""

from dataclasses import dataclass
from enum import StrEnum, auto

from ..home.interfaces import Home
from ..model.bundle import Bundle
from ..model.delivery import (
    FIRST_ROUND,
    Cause,
    Delivery,
    Round,
    RoundKind,
    destination_of,
    party_of,
)
from ..model.due_times import next_digest, quiet_until, spoken_time
from ..model.holds import Hold, HoldKind, Objection
from ..model.notification import Notification, Priority
from ..model.plan import Directive
from ..model.policy import ChannelPolicy, Digest, Person, QuietHours, Reach
from ..model.standing import Standing, standing_of
from ..state.budgets import Budgets
from ..state.held_batches import Batch
from ..state.ledger import Ledger
from ..state.runtime_settings import RuntimeSettings
from ..state.throttle import Throttles


class Moment(StrEnum):
    """The points in a message's life at which the gates are checked."""

    # Routing or a follow-up has just created the message.
    CHOSEN = auto()
    # It joins the queue, at once or after a hold.
    QUEUED = auto()
    # It has waited: a hold ends, a site takes over, or the settings have changed.
    AGAIN = auto()
    # An attempt is about to start.
    LAUNCH = auto()
    # It failed earlier, and its channel, address and budget now seem to be in order.
    MENDED = auto()


@dataclass(slots=True, kw_only=True)
class Candidate:
    """A message as the gates see it."""

    notification: Notification
    round: Round = FIRST_ROUND
    cause: Cause
    priority: Priority
    person: Person | None = None
    channel: ChannelPolicy | None = None
    destination: str | None = None
    rule: str | None = None
    # `directive` is set while the message is being routed, and `delivery` afterwards.
    directive: Directive | None = None
    delivery: Delivery | None = None
    bundle: Bundle | None = None
    # The person gets the message only if they are the next to come home.
    on_arrival: bool = False
    # How many messages of the same round are queued ahead of it on its channel.
    ahead: int = 0

    @property
    def party(self) -> str | None:
        """Return the person or shared channel addressed, or None if there is neither."""
        if self.person:
            return self.person.key
        return party_of(None, self.channel.name) if self.channel else None

    @property
    def is_to_android(self) -> bool:
        """Return whether it goes to one of its person's Android phones."""
        apps = self.person.android_apps if self.person else ()
        return self.destination in [destination_of(Reach.APP, app) for app in apps]

    @property
    def gate_cause(self) -> Cause:
        """Return the cause that selects the gates. A quiet bundle counts as a refresh."""
        return Cause.REFRESH if self.bundle and self.bundle.quiet else self.cause

    @property
    def held_by(self) -> HoldKind | None:
        """Return the kind of hold that the delivery is in, if any."""
        return self.delivery.hold.kind if self.delivery and self.delivery.hold else None


@dataclass
class Context:
    """What a gate may read: the home, the live state, settings, throttles and budgets."""

    home: Home
    ledger: Ledger
    settings: RuntimeSettings
    throttles: Throttles
    budgets: Budgets

    def standing(self, candidate: Candidate, now: float) -> Standing:
        """Return a message's standing, which is REPEAT if the same alarm has just rung."""
        notification, round_ = candidate.notification, candidate.round
        standing = standing_of(
            notification, round_, candidate.cause, candidate.priority, candidate.bundle
        )
        case = standing is Standing.RETURN and self.ledger.cases.get(notification.uid)
        if case and case.problem.may_be_chatter:
            return Standing.LATER
        # Only a first message or a reminder can be a repeat. A step, a returning
        # problem, a redial and a bundle never are, even if their text is the same.
        is_repeat = (
            standing is not Standing.ORDINARY
            and candidate.cause in (Cause.RAISE, Cause.ADOPTED)
            and candidate.bundle is None
            and not (candidate.delivery and candidate.delivery.tries.made)
            and (
                round_.kind is RoundKind.REMINDER
                or (round_ == FIRST_ROUND and not notification.recurs)
            )
            and self.budgets.has_just_rung(notification, candidate.destination, now)
        )
        return Standing.REPEAT if is_repeat else standing

    def is_attempted(self, delivery: Delivery) -> bool:
        """Return whether a delivery's message is with its provider just now."""
        if delivery.bundle and (
            lead := self.ledger.bundles.leads.get(delivery.bundle.id)
        ):
            delivery = self.ledger.delivery(lead)[1]
        return delivery.awaits is not None or self.budgets.is_running(delivery.key)

    def digest_turn(self, digest: Digest, oldest: float, now: float) -> float:
        """Return when a digest is next due, given the time of its oldest item."""
        zone, offset = self.home.time_zone, self.home.clock_offset
        first, next_ = (
            next_digest(digest, at + offset, zone) - offset for at in (oldest, now)
        )
        # `max_wait` limits the wait for `min_items`. It never brings a digest forward
        # to before its first scheduled time.
        return min(next_, max(oldest + digest.max_wait, first))

    def quiet_until(self, hours: QuietHours, now: float) -> float | None:
        """Return when some quiet hours end, if they are running."""
        offset = self.home.clock_offset
        end = quiet_until(hours, now + offset, self.home.time_zone)
        return end and end - offset

    def spoken_time(self, at: float, now: float) -> str:
        """Return a time as people read it on the wall clock."""
        offset = self.home.clock_offset
        return spoken_time(at + offset, now + offset, self.home.time_zone)

    def for_digest(
        self, party: str, rule: str, digest: Digest, now: float
    ) -> Objection:
        """Return the hold of a new digest item, which joins the items that wait."""
        due = self.ledger.holds.due(Batch(party, HoldKind.DIGEST, rule), now)
        due = due or self.digest_turn(digest, now, now)
        return self.hold_objection(Hold(HoldKind.DIGEST, due, rule), now)

    def hold_objection(self, hold: Hold, now: float, **details: str) -> Objection:
        """Return an objection that holds a message, with the reason to show people."""
        if hold.until is not None:
            details["until"] = self.spoken_time(hold.until, now)
        if hold.kind is HoldKind.DIGEST:
            details["rule"] = hold.batch
            rule = self.home.roster.rules.get(hold.batch)
            if rule and rule.digest and (least := rule.digest.min_items) > 1:
                details |= {"form": "min_items", "least": str(least)}
        return Objection(hold.traits.why(**details), hold)
