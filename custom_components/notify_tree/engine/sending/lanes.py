"""Lanes: a priority queue for each destination, with retries, back-off and rate limits."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
import heapq
from itertools import count
from math import inf
from typing import Final, NamedTuple

from ..model.delivery import Delivery, DeliveryKey
from ..model.notification import MINUTE, Priority
from ..state.timers import Timers
from .outage_history import Outages

FIRST_RETRY: Final = 1.0
LONGEST_RETRY: Final = 5 * MINUTE
# For high and critical, which should be heard as soon as an outage ends.
LONGEST_URGENT_RETRY: Final = 30.0
# Small, so that a hung destination cannot use up the connections of the others.
MAX_IN_FLIGHT: Final = 8
# After so many failures, the fault may lie with the message, not the destination.
SUSPECT_AFTER: Final = 3
LATE_AFTER: Final = 5 * MINUTE
# A lane that is down is searched for late messages no more often than this.
_AGE_EVERY: Final = 30.0


def backoff(failures: int, *, urgent: bool) -> float:
    """Return the wait after a number of failures in a row."""
    longest = LONGEST_URGENT_RETRY if urgent else LONGEST_RETRY
    return min(FIRST_RETRY * 2.0 ** min(failures - 1, 16), longest)


class Place(NamedTuple):
    """What a lane needs to know of a delivery's notification."""

    # Deliveries with one tag go in order.
    tag: str
    expires_at: float
    sender: str
    is_first_alarm: bool


@dataclass(slots=True, eq=False)
class _Ticket:
    key: DeliveryKey
    lane: _Lane
    priority: Priority
    order: int
    tag: str
    due_at: float
    expires_at: float
    critical: bool
    urgent: bool
    sender: str
    is_first_alarm: bool
    # It is a redial, or was tried before a restart, so its sender's other alarms go first.
    had_turn: bool = False
    late: bool = False
    # It was queued while the lane was down, so it is tried before tickets of the same
    # priority that have already failed.
    probes: bool = False
    failures: int = 0
    gone: bool = False
    # The lane's failure count when the attempt started. None unless it is in flight.
    failures_at_launch: int | None = None

    def rank(self) -> _Rank:
        """Return the ticket's sort key. `order` is unique, so there are no ties."""
        urgency = self.priority + self.is_first_alarm
        return self.late, -urgency, not self.probes, self.order, self


type _Rank = tuple[bool, int, bool, int, _Ticket]


class _Lane:
    """The queue for one destination on one channel.

    It acts as a circuit breaker: after a failure it tries one message at a time, with
    back-off, until the destination answers.
    """

    def __init__(self, channel: str, destination: str) -> None:
        self.channel = channel
        self.destination = destination
        # By tag. Only each thread's first ticket is ready, backing off or in flight.
        self.threads: dict[str, list[_Ticket]] = {}
        self.ready: list[_Rank] = []
        # The tickets that are backing off. Created on demand, since most lanes never
        # fail.
        self.backing_off: Timers[_Ticket] | None = None
        self.in_flight: list[_Ticket] = []
        # When each sender of alarms last had its turn, by the count of `turns`.
        self.last_turns: dict[str, int] = {}
        self.turns = 0
        self.urgent_tickets = 0
        self.first_expiry = inf
        self.failures = 0
        self.probe_at = 0.0
        self.closed_until = 0.0
        # Its destination is still playing the last message.
        self.busy_until = 0.0
        # The last probe keeps failing, so try another message without waiting.
        self.suspects_message = False
        # When it was last searched for late messages; None until its first turn.
        self.aged_at: float | None = None
        # Its late messages are being merged into a summary, so none may be sent alone.
        self.is_gathering = False

    def add(self, ticket: _Ticket) -> None:
        if ticket.had_turn:
            self._note_turn(ticket)
        if ticket.urgent and not ticket.late:
            self.probe_at, ticket.probes = 0, self.failures > 0
        thread = self.threads.setdefault(ticket.tag, [])
        for ahead in thread if ticket.critical else ():
            self._hurry_for(ahead, ticket)
        thread.append(ticket)
        if len(thread) == 1:
            heapq.heappush(self.ready, ticket.rank())
        self.first_expiry = min(self.first_expiry, ticket.expires_at)
        self.urgent_tickets += ticket.urgent

    def _hurry_for(self, ahead: _Ticket, alarm: _Ticket) -> None:
        """Give a lesser ticket the urgency of the alarm that waits behind it in its thread."""
        if ahead.priority >= alarm.priority:
            return
        self.urgent_tickets += not ahead.urgent
        ahead.priority, ahead.urgent, ahead.late = alarm.priority, True, False
        ahead.probes = alarm.probes
        if ahead is self.threads[ahead.tag][0] and ahead.failures_at_launch is None:
            if self.backing_off:
                self.backing_off.reset(ahead, inf)
            self._take_from_ready(ahead)
            heapq.heappush(self.ready, ahead.rank())

    def set_in_flight(self, ticket: _Ticket) -> None:
        self._take_from_ready(ticket)
        ticket.failures_at_launch = self.failures
        self.in_flight.append(ticket)

    def _take_from_ready(self, ticket: _Ticket) -> None:
        self.ready = sorted(each for each in self.ready if each[-1] is not ticket)

    def remove(self, ticket: _Ticket) -> None:
        ticket.gone = True
        self.urgent_tickets -= ticket.urgent
        thread = self.threads[ticket.tag]
        was_first = thread[0] is ticket
        thread.remove(ticket)
        if not thread:
            del self.threads[ticket.tag]
        elif was_first:
            heapq.heappush(self.ready, thread[0].rank())

    def expired(self, now: float) -> list[_Ticket]:
        tickets = [ticket for thread in self.threads.values() for ticket in thread]
        # A ticket in flight is checked for expiry if it returns to the lane.
        waiting = [ticket for ticket in tickets if ticket.failures_at_launch is None]
        later = (each.expires_at for each in waiting if each.expires_at > now)
        self.first_expiry = min(later, default=inf)
        return [ticket for ticket in waiting if ticket.expires_at <= now]

    def age(self, now: float) -> list[DeliveryKey]:
        """Put what is late behind what is new, and return all that is late."""
        self.aged_at = now
        tickets = [ticket for thread in self.threads.values() for ticket in thread]
        for ticket in tickets:
            is_old = now - ticket.due_at > LATE_AFTER
            ticket.late = is_old and ticket.priority is not Priority.CRITICAL
        self.ready = sorted(ticket.rank() for *_, ticket in self.ready)
        return [
            each.key
            for each in tickets
            if each.late and each.failures_at_launch is None
        ]

    def end_backoffs(self, now: float) -> None:
        for ticket in self.backing_off.take_due(now) if self.backing_off else ():
            heapq.heappush(self.ready, ticket.rank())

    def head(self) -> _Rank | None:
        while self.ready and self.ready[0][-1].gone:
            heapq.heappop(self.ready)
        return self.ready[0] if self.ready else None

    def opens_at(self) -> float:
        if not self.failures or self.suspects_message:
            return self.closed_until
        if self.ready and (first := self.ready[0][-1]).probes and first.critical:
            return self.closed_until
        return max(self.closed_until, self.probe_at)

    def has_room(self, ticket: _Ticket, *, serial: bool, is_low: bool) -> bool:
        """Return whether another attempt may start. Criticals count only other criticals."""
        if ticket.late and self.is_gathering:
            return False
        in_flight = self.in_flight
        if serial:
            return not in_flight
        competing = (
            sum(each.critical for each in in_flight)
            if ticket.critical
            else len(in_flight)
        )
        # Near a budget's end, each alarm must know whether the one before it has left.
        one_at_a_time = self.failures or (is_low and ticket.critical)
        return competing < (1 if one_at_a_time else MAX_IN_FLIGHT)

    def launch(self, now: float) -> _Ticket:
        if self.suspects_message and now < self.probe_at:
            ticket = min(
                (
                    each
                    for *_, each in self.ready
                    if not (each.gone or (each.late and self.is_gathering))
                ),
                key=lambda each: (each.failures, -each.priority, each.order),
            )
            self._take_from_ready(ticket)
            # Matches no count, so a failure of this extra try adds no lane back-off.
            ticket.failures_at_launch = -1
        else:
            ticket = self._take_next()
            ticket.failures_at_launch = self.failures
        self.suspects_message = ticket.probes = False
        self.in_flight.append(ticket)
        return ticket

    def _take_next(self) -> _Ticket:
        """Take the first in the queue. Among equally urgent alarms, senders take turns."""
        first = self.ready[0]
        if not first[-1].critical:
            return heapq.heappop(self.ready)[-1]
        equals = (e[-1] for e in self.ready if e[:3] == first[:3] and not e[-1].gone)
        ticket = min(
            equals,
            key=lambda e: (self.last_turns.get(e.sender, 0), e.had_turn, e.order),
        )
        self._take_from_ready(ticket)
        self._note_turn(ticket)
        return ticket

    def _note_turn(self, ticket: _Ticket) -> None:
        self.turns += 1
        self.last_turns[ticket.sender] = self.turns

    def answered(self, busy_until: float) -> None:
        if self.failures:
            for *_, each in self.ready:
                each.probes = False
            self.ready = sorted(each.rank() for *_, each in self.ready)
        self.failures, self.suspects_message = 0, False
        self.busy_until = busy_until

    def retry(self, ticket: _Ticket, now: float, not_before: float) -> None:
        ticket.failures += 1
        # Attempts that were in flight together met one outage, not several.
        if ticket.failures_at_launch == self.failures:
            self.failures += 1
            self.probe_at = now + backoff(self.failures, urgent=self.urgent_tickets > 0)
            self.suspects_message = ticket.failures >= SUSPECT_AFTER
        ticket.had_turn |= bool(not_before)
        self.closed_until = max(self.closed_until, not_before)
        self.first_expiry = min(self.first_expiry, ticket.expires_at)
        wait = backoff(ticket.failures, urgent=ticket.urgent)
        self.backing_off = self.backing_off or Timers()
        self.backing_off.set(ticket, now + wait)


class Lanes:
    """All waiting deliveries. A slow or dead destination delays no other."""

    def __init__(
        self,
        limits_of: Callable[[str], tuple[bool, float]],
        is_low: Callable[[str, str, float], bool],
    ) -> None:
        """Start empty.

        `limits_of` says whether a channel's destinations take one message at a time,
        and gives the channel's least time between requests. `is_low` says whether a
        destination's budget is near its reserve.
        """
        self._limits_of = limits_of
        self._is_low = is_low
        self._paced_until: dict[str, float] = {}
        self._tickets: dict[DeliveryKey, _Ticket] = {}
        self._lanes: dict[tuple[str, str], _Lane] = {}
        self._changed: dict[_Lane, None] = {}
        self._order = count()
        self.timers = Timers[_Lane]()
        self.outages = Outages()

    def __len__(self) -> int:
        """Return how many deliveries wait or are in flight."""
        return len(self._tickets)

    def keys(self) -> list[DeliveryKey]:
        """Return the deliveries, in the order in which they were queued."""
        return list(self._tickets)

    def add(self, delivery: Delivery, place: Place) -> None:
        """Queue a delivery behind the earlier deliveries with its tag."""
        name = (delivery.channel or "", delivery.destination or "")
        if (lane := self._lanes.get(name)) is None:
            lane = self._lanes[name] = _Lane(*name)
        key, order, priority = delivery.key, next(self._order), delivery.priority
        critical, urgent = priority is Priority.CRITICAL, priority >= Priority.HIGH
        ticket = _Ticket(
            key,
            lane,
            priority,
            order,
            place.tag,
            delivery.due_at,
            place.expires_at,
            critical,
            urgent,
            place.sender,
            place.is_first_alarm,
            had_turn=delivery.tries.made > 0,
        )
        ticket.late = not critical and delivery.updated_at - ticket.due_at > LATE_AFTER
        self._tickets[key] = ticket
        lane.add(ticket)
        lane.closed_until = max(lane.closed_until, delivery.tries.not_before or 0)
        self._changed[lane] = None

    def set_in_flight(self, key: DeliveryKey) -> None:
        """Mark a delivery as in flight, if its attempt began before it joined this lane."""
        ticket = self._tickets[key]
        if ticket.failures_at_launch is None:
            ticket.lane.set_in_flight(ticket)

    def remove(self, key: DeliveryKey) -> None:
        """Take a delivery out of its lane."""
        ticket = self._tickets.pop(key)
        self._end_attempt(ticket)
        ticket.lane.remove(ticket)

    def has_any(self, channel: str, destination: str) -> bool:
        """Return whether anything waits for a destination, or is being sent there."""
        lane = self._lanes.get((channel, destination))
        return lane is not None and bool(lane.threads)

    def in_flight(self, key: DeliveryKey) -> bool:
        """Return whether a delivery is being sent."""
        ticket = self._tickets.get(key)
        return ticket is not None and ticket.failures_at_launch is not None

    def is_waiting(self, key: DeliveryKey) -> bool:
        """Return whether a delivery is in a lane, and is not being sent."""
        return key in self._tickets and not self.in_flight(key)

    @contextmanager
    def gathering(self, late: DeliveryKey) -> Iterator[None]:
        """Keep a lane's late deliveries from being sent while they are being summarised."""
        lane = self._tickets[late].lane
        lane.is_gathering = True
        try:
            yield
        finally:
            lane.is_gathering = False
            self._changed[lane] = None

    def answered(self, key: DeliveryKey, busy_until: float = 0) -> None:
        """Note that a delivery's destination gave a final answer, so it is up."""
        self._tickets[key].lane.answered(busy_until)

    def retry(self, key: DeliveryKey, now: float, not_before: float | None) -> None:
        """Put a delivery back after a temporary failure, with back-off."""
        ticket = self._tickets[key]
        ticket.lane.retry(ticket, now, not_before or 0)
        self._end_attempt(ticket)

    def cancel_backoff(self, channel: str | None = None) -> None:
        """Cancel the back-off waits, on one channel or on all."""
        for name in [each for each in self._paced_until if channel in (None, each)]:
            del self._paced_until[name]
        for lane in self._lanes.values():
            if channel in (None, lane.channel):
                lane.probe_at = lane.busy_until = 0
                lane.end_backoffs(inf)
                self._changed[lane] = None

    def take_expired(self, now: float) -> list[DeliveryKey]:
        """Return the deliveries whose time has run out."""
        for lane in self.timers.take_due(now):
            self._changed[lane] = None
        expiring = [lane for lane in self._changed if now >= lane.first_expiry]
        return [ticket.key for lane in expiring for ticket in lane.expired(now)]

    def take_backlogs(self, now: float) -> list[list[DeliveryKey]]:
        """Return what is late in each lane that tries again, after an outage or a start."""
        return [
            lane.age(now)
            for lane in self._changed
            if lane.aged_at is None
            or (
                lane.failures
                and not lane.is_gathering
                and now >= max(lane.opens_at(), lane.aged_at + _AGE_EVERY)
            )
        ]

    def take_ready(self, now: float) -> list[DeliveryKey]:
        """Return the deliveries to send now, and count them as in flight."""
        lanes, self._changed = self._changed, {}
        for lane in lanes:
            if lane.backing_off:
                lane.end_backoffs(now)
        launched: list[DeliveryKey] = []
        # Go by rank across lanes too, since they share their channel's rate limit.
        for first in sorted(filter(None, map(_Lane.head, lanes))):
            lane = first[-1].lane
            serial, pace = self._limits_of(lane.channel)
            is_low = first[-1].critical and self._is_low(
                lane.channel, lane.destination, now
            )
            head: _Rank | None = first
            while head and lane.has_room(head[-1], serial=serial, is_low=is_low):
                if now < self._opens_at(lane):
                    break
                launched.append(lane.launch(now).key)
                if pace:
                    self._paced_until[lane.channel] = now + pace
                head = lane.head() if lane.ready else None
        for lane in lanes:
            self._set_timer(lane, now)
        return launched

    def _opens_at(self, lane: _Lane) -> float:
        return max(
            lane.opens_at(), lane.busy_until, self._paced_until.get(lane.channel, 0)
        )

    def _end_attempt(self, ticket: _Ticket) -> None:
        if ticket.failures_at_launch is not None:
            ticket.failures_at_launch = None
            ticket.lane.in_flight.remove(ticket)
        self._changed[ticket.lane] = None

    def _set_timer(self, lane: _Lane, now: float) -> None:
        if not lane.threads:
            # An idle lane forgets an outage, but not its provider's Retry-After.
            lane.failures, lane.suspects_message = 0, False
            lane.first_expiry = inf
            lane.backing_off = None
            lane.last_turns.clear()
            self.outages.end(lane.channel, lane.destination, now)
        elif lane.ready or lane.backing_off:
            times = (
                self._opens_at(lane),
                lane.backing_off and lane.backing_off.next_at,
            )
            if waits := [at for at in times if at and at > now]:
                self.timers.set(lane, min(*waits, lane.first_expiry))
