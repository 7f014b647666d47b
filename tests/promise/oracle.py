"""Judges a walk by the seven rules of the alarm promise. It imports nothing of ours."""

from bisect import insort
from collections import Counter, defaultdict
from dataclasses import dataclass
from math import inf
from operator import itemgetter

from .record import COVER, Span, Subject, Way

MINUTE, HOUR, DAY = 60, 3600, 86_400
REPEAT_WITHIN = 2 * MINUTE
PROMPT_RETURNS = 3
RETURN_MUST_LAST = MINUTE
NEW_AFTER = 30 * MINUTE
RECHECK = 30 * MINUTE
SLOWEST_REMINDER = 4 * HOUR
BUDGETS = {"sms": 50, "voice": 20, "email": 500}
RESERVES = {"app": 25, "sms": 5, "voice": 5, "email": 5}
SUMMARY_EVERY = 15 * MINUTE
# "At once" allows for the rounding of a clock's jump.
AT_ONCE = 2
# A provider that is back is noticed at the next retry.
RETRY_EVERY = 30
# Spending is counted in slots, so a message may count for this much longer than a day.
SLOT = 5 * MINUTE


@dataclass
class Duty:
    """A ring that is owed by a way, between `since` and as soon after `due` as can be."""

    kind: str
    subject: Subject
    way: Way
    since: float
    due: float
    # When an answer or an end took the duty away.
    void_at: float = inf
    # When its problem ended. If it could not be sent by then, any way may tell it late.
    over_at: float = inf
    # For a recheck or one of the first three returns: when a later return took its place.
    prompt_until: float = -inf

    @property
    def earliest(self):
        """These may ring sooner than they must, and so meet the budget as it is then."""
        return self.since if self.kind in ("return", "reminder") else self.due

    @property
    def may_use_reserve(self):
        return self.kind in ("first", "step")

    def barred_from(self, at):
        """How many at the end of a budget are not for it. The last is for an alert."""
        if at < self.prompt_until:
            return RESERVES[self.way.reach] // 2
        if not self.may_use_reserve:
            return RESERVES[self.way.reach]
        return 0 if self.subject.sender.is_alert else 1


def breaches(record):
    """Return a sentence for each breach of the promise."""
    return Oracle(record).breaches()


class Oracle:
    def __init__(self, record):
        self.record = record
        self.by_way = defaultdict(list)
        self.by_address = defaultdict(list)
        self.rings_of = defaultdict(list)
        for message in record.messages:
            self.by_way[message.way].append(message)
            self.by_address[message.way, message.address].append(message)
            for name in message.subjects if message.rings else ():
                self.rings_of[name].append(message)
        self.duties = [
            duty
            for subject in record.subjects.values()
            for duty in Story(self, subject).duties
        ]

    def breaches(self):
        found = [self._unmet(duty) or self._hastened(duty) for duty in self.duties]
        return [
            *filter(None, found),
            *self._overspent(),
            *self._reserve_misused(),
            *self._former_cover_told(),
        ]

    def silences_of(self, subject):
        kinds = (None, subject.sender.name)
        return [each for each in self.record.silences if each.what in kinds]

    def _unmet(self, duty):
        deadline = self._deadline(duty, duty.due)
        if self._is_runaway(duty, deadline):
            return self._unsummarised(duty, deadline)
        if (
            min(duty.void_at, self._end_of(duty)) <= deadline
            or self._has_rung(duty, deadline)
            or self._is_repeat(duty, deadline)
            or self._is_spent(
                duty.way, duty.earliest, deadline, duty.barred_from(deadline)
            )
        ):
            return None
        return f"{duty.subject.name}: no {duty.kind} by {duty.way} at {duty.due:.0f}"

    def _end_of(self, duty):
        until = self.record.holiday_until if duty.way == COVER else inf
        return min(until, self.record.end)

    def _former_cover_told(self):
        """After a holiday, its cover hears only the end of what they were told of."""
        told = set()
        for message in self.by_way[COVER]:
            if message.at <= self.record.holiday_until:
                told.update(message.subjects)
            elif any(message.says_on(name) for name in set(message.subjects) - told):
                yield f"the former cover was sent {message.text!r} at {message.at:.0f}"

    def _deadline(self, duty, due):
        """Return the first moment from `due` at which nothing stands in a ring's way."""
        record, way = self.record, duty.way
        obstacles = [*self.silences_of(duty.subject), *record.downtimes]
        obstacles += (
            Span(each.start, each.end + RETRY_EVERY)
            for each in record.outages
            if each.what == way.reach
        )
        if way.reach == "voice":
            obstacles += list(self._calls_ahead(duty, due, obstacles))
        for each in sorted(obstacles, key=lambda each: each.start):
            if each.start <= due + AT_ONCE:
                due = max(due, each.end)
        return due + AT_ONCE

    def _calls_ahead(self, duty, due, obstacles):
        """Return the calls that keep a line busy. A flood's backlog must give way."""
        turns = 2
        for call in self.by_way[duty.way]:
            is_flood = "[flood-" in call.text and duty.subject.sender.name != "flood"
            is_barred = any(e.start <= call.at < e.end for e in obstacles)
            if call.at > due and duty.may_use_reserve and not is_barred:
                turns += -1 if is_flood else 1
            if turns >= 0:
                yield Span(call.at, call.ended_at)

    def _has_rung(self, duty, deadline):
        is_late = duty.over_at <= deadline
        return any(
            duty.since <= each.at <= deadline
            and (
                each.way.person == duty.way.person if is_late else each.way == duty.way
            )
            for each in self.rings_of[duty.subject.name]
        )

    def _is_repeat(self, duty, deadline):
        """Return whether its group has just rung with its area and its class."""
        subject = duty.subject
        if not subject.sender.may_group or subject.area is None:
            return False
        for message in self.by_way[duty.way]:
            if message.rings and duty.since - REPEAT_WITHIN <= message.at <= deadline:
                named = [self.record.subjects[name] for name in message.subjects]
                named = [each for each in named if each.sender is subject.sender]
                if subject.area in {each.area for each in named} and (
                    subject.device_class in {each.device_class for each in named}
                ):
                    return True
        return False

    def _spent(self, way, at, sender=None):
        """Return how many paid messages a way has had in the day before a moment."""
        today = [each for each in self.by_way[way] if at - DAY - SLOT <= each.at <= at]
        # A budget belongs to an address, and an edit may have changed a mailbox.
        return sum(
            each.address == today[-1].address and (not sender or each.is_from(sender))
            for each in today
        )

    def _left(self, way, at):
        if way.reach in BUDGETS:
            return BUDGETS[way.reach] - self._spent(way, at)
        reset = max((t for t in self.record.quota_resets if t <= at), default=-inf)
        today = [each.left - 1 for each in self.by_way[way] if reset <= each.at <= at]
        return today[-1] if today else inf

    def _is_spent(self, way, start, end, least):
        moments = [start, *(e.at for e in self.by_way[way] if start <= e.at <= end)]
        return any(self._left(way, at) <= least for at in moments)

    def _is_runaway(self, duty, deadline):
        return any(
            self._has_used_half(duty, at) or self._is_kept_for_others(duty, at)
            for at in (duty.due, deadline)
        )

    def _has_used_half(self, duty, at):
        """An alert's new alarm or step is summarised only while its alarms keep coming."""
        way, sender = duty.way, duty.subject.sender
        if (
            way.reach not in BUDGETS
            or self._spent(way, at, sender) < BUDGETS[way.reach] / 2
        ):
            return False
        recent = sum(
            each.may_use_reserve
            and each.subject.sender is sender
            and each.way.person == way.person
            and each.way.reach in (way.reach, "app")
            and at - HOUR - SLOT <= each.due <= at
            for each in self.duties
        )
        recent = max(recent, self._alarms_sent(way, sender, at, HOUR))
        return (
            not (duty.may_use_reserve and sender.is_alert)
            or recent >= RESERVES[way.reach]
        )

    def _is_kept_for_others(self, duty, at):
        """The last half of a reserve is not for a sender that has had many alarms."""
        way, sender = duty.way, duty.subject.sender
        kept = RESERVES[way.reach] // 2
        if not duty.may_use_reserve or self._left(way, at) > kept:
            return False
        many = RESERVES[way.reach] if sender.is_alert else kept
        return self._alarms_sent(way, sender, at, DAY) >= many

    def _alarms_sent(self, way, sender, at, within):
        return sum(
            at - within - SLOT <= each.at <= at
            and each.is_from(sender)
            and not each.is_again
            for each in self.by_way[way]
        )

    def _unsummarised(self, duty, held_at):
        deadline = self._deadline(duty, held_at + SUMMARY_EVERY)
        # What a silence has kept from one summary goes in the first one after it.
        for each in sorted(self.silences_of(duty.subject), key=lambda each: each.end):
            if each.start <= deadline and each.end >= held_at:
                deadline = max(deadline, self._deadline(duty, each.end + SUMMARY_EVERY))
        if (
            min(duty.void_at, duty.over_at, self._end_of(duty)) <= deadline
            or self._is_spent(duty.way, duty.due, deadline, RESERVES[duty.way.reach])
            or self._is_repeat(duty, deadline)
            or any(
                duty.since <= each.at <= deadline and each.is_from(duty.subject.sender)
                for each in self.by_way[duty.way]
            )
        ):
            return None
        return f"{duty.subject.name}: no summary by {duty.way} after {duty.due:.0f}"

    def _hastened(self, duty):
        """Find a step that came early, though its alarm had reached someone at once."""
        subject = duty.subject
        is_referred = any(event == "refer" for _, event in subject.events)
        if duty.kind != "step" or subject.sender.is_alert or is_referred:
            return None
        rings = self.rings_of[subject.name]
        at_once = {each.way for each in rings if each.at <= duty.since + AT_ONCE}
        if at_once.isdisjoint(subject.sender.first):
            return None
        after = min(after for after, _ in subject.sender.steps)
        early = [
            each.at
            for each in rings
            if each.way == duty.way
            and duty.since + AT_ONCE < each.at < duty.since + after - AT_ONCE
        ]
        is_troubled = any(e.start <= duty.due for e in self.record.outages)
        if early and not is_troubled:
            return f"{subject.name}: a step came early, at {early[0]:.0f}"
        return None

    def _overspent(self):
        for (way, _), messages in self.by_address.items():
            most = BUDGETS.get(way.reach, len(messages))
            if any(
                b.at - a.at < DAY
                for a, b in zip(messages, messages[most:], strict=False)
            ):
                yield f"{way} had over {most} in a day"

    def _reserve_misused(self):
        """Find a message from a part of a reserve that was not for it."""
        # Each way of the person counts, since a fallback stands in for any of them.
        firsts = Counter(
            (duty.subject.name, duty.way.person)
            for duty in self.duties
            if duty.may_use_reserve
        )
        # An answer that escalates runs a step, if only one to the admins.
        firsts.update(
            (name, "ann")
            for name, subject in self.record.subjects.items()
            if any(event == "refer" for _, event in subject.events)
        )
        for (way, _), messages in self.by_address.items():
            used = Counter()
            for index, message in enumerate(messages):
                left = message.left
                if way.reach in BUDGETS:
                    earlier = sum(e.at > message.at - DAY for e in messages[:index])
                    left = BUDGETS[way.reach] - earlier
                # The first answer from the relay is what tells of a low quota.
                kept = RESERVES.get(way.reach, 0) // (2 if message.is_return else 1)
                if left > kept or index == 0:
                    continue
                used.update(message.subjects)
                if not message.rings or not any(
                    # One more tells the admins that an alarm reached nobody.
                    used[name] <= firsts[name, way.person] + firsts_of(firsts, name)
                    for name in message.subjects
                ):
                    yield f"{way}'s reserve paid for {message.text!r} at {message.at:.0f}"


def firsts_of(firsts, name):
    return max(count for (each, _), count in firsts.items() if each == name)


class Story:
    """Works out the rings that one subject's events call for."""

    def __init__(self, oracle, subject):
        self.duties = []
        self._oracle = oracle
        self._subject = subject
        self._sender = subject.sender
        rings = oracle.rings_of[subject.name]
        self._rings = [each.at for each in rings if each.says_on(subject.name)]
        # The duties of the alarm that is unanswered, and since when it is.
        self._open = []
        self._open_since = None
        # When it first came on since its last answer or end.
        self._on_since = None
        self._is_on = self._is_rechecked = False
        self._off_at = -inf
        self._returns = 0
        # What is owed if the problem is still there then: (kind, since, due).
        self._pending = None
        events = [*subject.events, (oracle.record.end, "end")]
        if oracle.record.holiday_since < inf:
            insort(events, (oracle.record.holiday_since, "holiday"), key=itemgetter(0))
        for at, event in events:
            if self._pending and self._pending[2] < at:
                self._ring(*self._pending)
            elif self._pending and self._pending[0] == "return":
                self._count_if_rung(self._pending[1], at)
            getattr(self, f"_{event}")(at)

    def _count_if_rung(self, since, until):
        """A return that rang sooner than it had to is one of the three."""
        # One that came and went in a silence or an outage rings after it, in the past tense.
        rings = self._oracle.rings_of[self._subject.name]
        silences = self._oracle.silences_of(self._subject)
        waits = [(each, AT_ONCE, rings) for each in silences]
        returns = [each for each in rings if each.is_return]
        waits += ((each, RETRY_EVERY, returns) for each in self._oracle.record.outages)
        self._returns += any(
            span.start <= since and until < span.end <= each.at <= span.end + delay
            for span, delay, messages in waits
            for each in messages
        )
        if rang := [each for each in self._rings if since <= each <= until]:
            self._pending = None
            self._returns += 1
            self._begin(since, rang[0])

    def _on(self, at):
        self._is_on, self._is_rechecked = True, False
        self._on_since = self._on_since or at
        if at - self._off_at >= NEW_AFTER:
            self._returns = 0
            self._ring("first", at, at)
            return
        last = max((each for each in self._rings if each < at), default=-inf)
        wait = RETURN_MUST_LAST if self._returns >= PROMPT_RETURNS else 0
        self._pending = ("return", at, max(at + wait, last + REPEAT_WITHIN))

    def _ring(self, kind, since, due):
        self._pending = None
        self._returns += kind == "return"
        self._is_rechecked = kind == "recheck"
        self._owe(kind, self._sender.first, since, due)
        if self._sender.is_alert and since >= self._oracle.record.holiday_since:
            self._owe(kind, (COVER,), since, due)
        self._begin(since, due)

    def _begin(self, since, due):
        """Start the step clock, unless it is running."""
        if self._open_since is not None:
            return
        self._open_since = since = self._on_since or since
        # It starts when the alarm is raised, which a house that is down cannot do.
        for down in self._oracle.record.downtimes:
            due = down.end if down.start < due <= down.end else due
        for after, ways in self._sender.steps:
            self._owe("step", ways, since, self._unsilenced(due, after))

    def _owe(self, kind, ways, since, due):
        is_prompt = kind == "recheck" or (
            kind == "return" and self._returns <= PROMPT_RETURNS
        )
        if kind == "return" and not is_prompt:
            for duty in self._open:
                duty.prompt_until = min(duty.prompt_until, since)
        until = inf if is_prompt else -inf
        duties = [
            Duty(kind, self._subject, way, since, due, prompt_until=until)
            for way in ways
        ]
        self._open += duties
        self.duties += duties

    def _unsilenced(self, start, seconds):
        """Return when so many seconds have passed outside of silences."""
        silences = self._oracle.silences_of(self._subject)
        for each in sorted(silences, key=lambda each: each.start):
            if each.end > start and each.start <= start + seconds:
                seconds -= max(each.start - start, 0)
                start = each.end
        return start + seconds

    def _off(self, at):
        self._is_on, self._off_at, self._pending = False, at, None
        if self._sender.until_acknowledged:
            return
        silences = self._oracle.silences_of(self._subject)
        for duty in self._open:
            is_held = any(e.start <= at and duty.due <= e.end for e in silences)
            if duty.kind == "step" or is_held:
                duty.void_at = at
            duty.over_at = at
        self._open, self._open_since, self._on_since = [], None, None

    def _holiday(self, at):
        """A holiday's cover hears of a problem that is there and unanswered."""
        if self._sender.is_alert and self._is_on and self._open_since is not None:
            self._owe("first", (COVER,), at, at)

    def _refer(self, at):
        """An answer that escalates makes the next step due at once."""
        later = [e for e in self._open if e.kind == "step" and e.due > at + AT_ONCE]
        soonest = min((each.due for each in later), default=inf)
        for duty in later:
            duty.due = at if duty.due == soonest else duty.due

    def _answer(self, at):
        was_open = self._open_since is not None
        self._resolve(at)
        if (
            was_open
            and self._is_on
            and self._sender.is_alert
            and not self._is_rechecked
        ):
            self._pending = ("recheck", at + RECHECK - AT_ONCE, at + RECHECK)

    def _resolve(self, at):
        for duty in self._open:
            duty.void_at = at
        if self._open_since is not None or (
            self._pending and self._pending[0] == "return"
        ):
            self._pending = None
        self._open, self._open_since, self._on_since = [], None, None

    def _end(self, at):
        """An alert's alarm that nobody has answered still reminds."""
        if self._sender.is_alert and self._open_since is not None:
            since = at - SLOWEST_REMINDER - 10 * MINUTE
            self._owe("reminder", self._sender.first, since, at - 5 * MINUTE)
