"""A case: one notification with its facts, its plan and its deliveries."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from operator import attrgetter
from typing import Final

from .abridging import abridged, fingerprint, is_bulky, refilled, words
from .delivery import FIRST_ROUND, MADE, PENDING, Cause, Delivery, RoundKind
from .facts import NO_FACTS, Bystander, Facts, State
from .holds import MENDABLE
from .notification import Actor, ActorKind, Kind, Notification, Priority
from .plan import NO_PLAN, Plan
from .problem import Problem
from .site_claims import Claims

_QUIET: Final = frozenset({Cause.REFRESH, Cause.UPDATE, Cause.CLEAR})
# How many finished deliveries of a recurring round, such as reminders, stay in memory
# for each destination and outcome.
ROUNDS_KEPT: Final = 2

_RECURRING: Final = frozenset(RoundKind) - {RoundKind.FIRST, RoundKind.STEP}
_NUMBER: Final = attrgetter("number")
_HOW_IT_WAITS: Final = attrgetter("state", "person", "destination", "bundle", "standby")


@dataclass(slots=True, eq=False)
class Case:
    """A notification with its facts, plan and deliveries. Only the engine changes it."""

    notification: Notification
    facts: Facts = NO_FACTS
    plan: Plan = NO_PLAN
    # Sorted by number. Old reminders are dropped from memory, and stay in the journal.
    deliveries: list[Delivery] = field(default_factory=list)
    # Whom it was addressed to, and whether a newer notification has replaced it for them.
    parties: dict[str, bool] = field(default_factory=dict)
    # What the other sites are doing about it, by site.
    claims: dict[str, Claims] = field(default_factory=dict)
    left_out: tuple[Bystander, ...] = ()
    # Whether it must be in memory, and so be restored at start.
    live: bool = True
    # While the notification is abridged, the fingerprint of its full content.
    abridged_from: int | None = None
    uid: str = field(init=False)

    def __post_init__(self) -> None:
        """Keep the notification's uid at hand, since every index asks for it."""
        self.uid = self.notification.uid

    @property
    def is_event(self) -> bool:
        """Return whether it is an ordinary notification, rather than a command to the app."""
        return self.notification.kind is Kind.EVENT

    @property
    def replaced(self) -> bool:
        """Return whether it was replaced for everybody who had it."""
        return bool(self.parties) and all(self.parties.values())

    @property
    def state(self) -> State:
        """Return where the notification stands."""
        facts = self.facts
        is_superseded = facts.resolution and facts.resolution.superseded
        if is_superseded or (facts.open and self.replaced):
            return State.ACKNOWLEDGED if facts.answer else State.REPLACED
        return facts.state

    @property
    def priority(self) -> Priority:
        """Return its highest priority so far, which a step may have raised."""
        return max([self.notification.priority, *(d.priority for d in self.messages())])

    @property
    def has_escalated(self) -> bool:
        """Return whether a step has run, or an answer has asked for one."""
        return any([self.facts.referrals, *(e.done for e in self.plan.escalations)])

    @property
    def problem(self) -> Problem:
        """Return the record of an incident's problem."""
        return self.plan.problem

    @property
    def next_number(self) -> int:
        """Return the number of the next delivery."""
        return self.deliveries[-1].number + 1 if self.deliveries else 0

    @property
    def unanswered(self) -> bool:
        """Return whether it still waits for an answer."""
        return self.notification.wants_answer and self.state is State.OPEN

    @property
    def is_unheard_alarm(self) -> bool:
        """Return whether it is a real alarm that has reached nobody."""
        return (
            self.notification.priority is Priority.CRITICAL
            and not self.notification.rehearsal
            and not any(each.state in MADE for each in self.messages())
        )

    @property
    def unfinished(self) -> bool:
        """Return whether there is, or may yet be, something to do for it."""
        return (
            any(map(_is_open, self.deliveries))
            or self.unanswered
            or self.plan.next_step_at is not None
            or self.plan.remind_at is not None
            or (self.notification.incident and self.facts.resolution is None)
        )

    @property
    def private(self) -> bool:
        """Return whether it is only for named people, rather than everybody in scope."""
        for each in self.deliveries:
            if each.shared_via is None and each.round == FIRST_ROUND:
                return False
        return True

    @property
    def is_wrong(self) -> bool:
        """Return whether it is an incident whose problem is still there."""
        is_over = self.facts.resolution or self.problem.cleared
        return self.notification.incident and not is_over

    @property
    def is_clear_for_now(self) -> bool:
        """Return whether its problem is clear for now, which pauses steps and reminders."""
        conduct = self.notification.conduct
        return bool(self.problem.cleared and conduct and not conduct.until_acknowledged)

    def silenced_at_origin(self, priority: Priority) -> float:
        """Return until when the site that raised it has silenced a priority, or 0."""
        claims = self.claims.get(self.notification.site or "")
        if claims is None or (silence := claims.silence) is None:
            return 0
        is_covered = silence.include_critical or priority is not Priority.CRITICAL
        return silence.until if is_covered else 0

    def is_open_to(self, actor: Actor | None) -> bool:
        """Return whether someone may know of it and answer it."""
        if actor is None or actor.trusted or actor == self.notification.raised_by:
            return True
        return actor.kind is ActorKind.PERSON and actor.id in self.parties

    def is_protected_from(self, actor: Actor | None) -> bool:
        """Return whether an actor is forbidden to replace this live case.

        An alert's incident may be replaced only by that alert. Any other notification
        may be replaced by whoever may see it.
        """
        notification = self.notification
        if notification.conduct:
            return self.live and actor != notification.raised_by
        return self.live and self.is_event and not self.is_open_to(actor)

    def copy(self, *, reminding: bool) -> Case:
        """Return an independent copy, with or without its reminders."""
        return replace(
            self,
            plan=self.plan if reminding else replace(self.plan, remind_at=None),
            deliveries=list(self.deliveries),
            parties=dict(self.parties),
            claims=dict(self.claims),
        )

    def abridge(self) -> None:
        """Truncate a large notification, if the case is finished."""
        if not self.live and is_bulky(whole := self.notification):
            self.notification, self.abridged_from = abridged(whole), fingerprint(whole)

    def refill(self, whole: Notification) -> None:
        """Restore an abridged notification, if `whole` has the same content."""
        if self.abridged_from is not None and self.has_same_content(whole):
            self.notification = refilled(self.notification, whole)
            self.abridged_from = None

    def has_same_content(self, other: Notification) -> bool:
        """Return whether another notification has the same content."""
        if self.abridged_from is not None:
            return self.abridged_from == fingerprint(other)
        return words(self.notification) == words(other)

    def delivery(self, number: int) -> Delivery:
        """Return the delivery of a number that is in memory."""
        return self.deliveries[bisect_left(self.deliveries, number, key=_NUMBER)]

    def put(self, delivery: Delivery) -> Delivery | None:
        """Add a delivery, or replace its previous version and return that."""
        index = bisect_left(self.deliveries, delivery.number, key=_NUMBER)
        before = self.deliveries[index : index + 1]
        self.deliveries[index : index + 1] = [delivery]
        return before[0] if before else None

    def forget_old_rounds(self) -> list[Delivery]:
        """Drop all but the latest finished reminders from memory, and return those dropped.

        This keeps an alarm that nobody answers for weeks from growing without limit.
        """
        seen: Counter[object] = Counter()
        kept, old = list[Delivery](), list[Delivery]()
        for each in reversed(self.deliveries):
            if (
                each.round.kind in _RECURRING
                and each.round.number
                and not _is_open(each)
            ):
                alike = (each.round.kind, each.party, each.destination, each.state)
                seen[alike] += 1
                if seen[alike] > ROUNDS_KEPT:
                    old.append(each)
                    continue
            kept.append(each)
        if old:
            self.deliveries = kept[::-1]
        return old

    def if_unchanged(self, earlier: Delivery) -> Delivery | None:
        """Return a delivery's current version, or None if it has ended or moved since.

        Chores use this after a `yield`, during which anything may have changed.
        """
        current = self.delivery(earlier.number)
        return (
            current
            if current.number == earlier.number
            and _HOW_IT_WAITS(current) == _HOW_IT_WAITS(earlier)
            else None
        )

    def seen_by(self, party: str | None) -> Notification:
        """Return the notification as a party sees it.

        Only a check-in differs: the person who is asked sees the question, and the
        others see an alarm without its answers.
        """
        notification = self.notification
        question = notification.conduct and notification.conduct.question
        if not question or party is None:
            return notification
        if self.has_asked(party):
            return replace(notification, message=question)
        return replace(notification, answers=(), priority=self.priority)

    def has_asked(self, party: str) -> bool:
        """Return whether `party` got the first message, and not only a later step."""
        return any(
            (each.party, each.round, each.cause) == (party, FIRST_ROUND, Cause.RAISE)
            for each in self.deliveries
        )

    def needs(self, party: str) -> bool:
        """Return whether it waits for an answer that a party was asked for."""
        return self.unanswered and self.parties.get(party) is False

    def has_reached(self, party: str) -> bool:
        """Return whether it was sent to a party, and has not been replaced for them."""
        return self.parties.get(party) is False and any(
            each.party == party and each.state in MADE for each in self.messages()
        )

    def listed_under(self, listing_id: str) -> set[str]:
        """Return this uid, and those of the group members that one of its messages listed."""
        listings = (each.listing for each in self.deliveries)
        return {self.uid}.union(
            *(each.members for each in listings if each and each.id == listing_id)
        )

    def messages(self) -> Iterator[Delivery]:
        """Return the deliveries that are messages, leaving out updates and clears."""
        return (each for each in self.deliveries if each.cause not in _QUIET)


def _is_open(delivery: Delivery) -> bool:
    is_blocked = delivery.ending in MENDABLE
    return delivery.state in PENDING or is_blocked or delivery.awaits is not None
