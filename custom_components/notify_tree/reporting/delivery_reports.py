"""Builds delivery reports, which say for each recipient what happened and why."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum, auto
from itertools import pairwise
from typing import Final

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ..channels.phone_push import async_phone_name
from ..engine import (
    ENDED_SILENCES,
    SENDING,
    ActorKind,
    Answered,
    Bystander,
    Case,
    ChannelPolicy,
    Delivery,
    DeliveryState,
    EndedSilence,
    Mark,
    Notification,
    Preview,
    Reach,
    Reason,
    Roster,
    RoundKind,
    View,
    Why,
    address_of,
    destinations,
    is_person,
    party_of,
)
from ..phrases import clock as time_of_day, duration, say
from .records import Record, iso_time


class Fate(StrEnum):
    """The outcome for one recipient.

    With several deliveries, the first listed here wins.
    """

    ANSWERED = auto()
    PICKED_UP = auto()
    CONFIRMED = auto()
    SENT = auto()
    HANDED_OVER = auto()
    ELSEWHERE = auto()
    WAITING = auto()
    HELD = auto()
    FAILED = auto()
    SKIPPED = auto()
    # A step that has not run yet will tell them.
    PLANNED = auto()
    LEFT_OUT = auto()


_ORDER: Final = list(Fate)
_TOLD: Final = frozenset(_ORDER[: _ORDER.index(Fate.WAITING)])
# These reasons only say that the channel was never going to be used. They are ordered
# from most to least informative.
_UNUSED_CHANNEL_REASONS: Final = (
    Why.CHANNEL_MIN_PRIORITY,
    Why.NOT_ALLOWED,
    Why.CHANNEL_OFF,
    Why.NO_ADDRESS,
    Why.NOT_IN_VIA,
)
_ROUTINE_REASONS: Final = frozenset(
    {Why.IN_SCOPE, Why.NAMED, Why.RULE, Why.STEP, Why.NO_SILENT_ALARM}
)
# Delays up to this many seconds are not worth reporting, such as a critical message
# passing through its group's hold.
_NEGLIGIBLE_DELAY: Final = 5.0
# An outage shorter than this appears only in the detailed trail.
_NOTABLE_OUTAGE: Final = 30.0
_LATER: Final = (RoundKind.STEP, RoundKind.ADMINS, RoundKind.REMINDER)


@dataclass(frozen=True, slots=True)
class Reporter:
    """Builds delivery reports. They use current names, and never contain an address."""

    hass: HomeAssistant
    roster: Roster
    view: View
    now: float

    def of_case(self, case: Case, coming: Sequence[Delivery] = ()) -> Record:
        """Return a notification's delivery report, including its `coming` steps."""
        notification, messages = case.notification, list(case.messages())
        report = self._report(
            [*messages, *(e for e in coming if e.party not in case.parties)],
            case.left_out,
            notification,
            case.facts.answer,
        )
        for line in report["lines"] if coming else ():
            is_new = party_of(line["person"], line["channel"]) not in case.parties
            if is_new and line["fate"] in _TOLD:
                line |= {"fate": Fate.PLANNED, "trail": []}
        return report | {
            "rounds": self._rounds(messages, notification, case.plan.clock),
            "coming": self._rounds(coming, notification, case.plan.clock),
            "silences_ended": [
                {"at": iso_time(notification.wall(each.at)), "by": each.by}
                for each in self._ended_silences(messages, notification)
            ],
        }

    def of_preview(self, preview: Preview) -> Record:
        """Return the delivery report for a preview, in the same form as `of_case`."""
        ends, notification = [e.end for e in preview.deliveries], preview.notification
        return self._report(ends, preview.left_out, notification, None) | {
            "rounds": self._rounds(ends, notification, preview.clock),
            "reminders": notification.repeat,
            "reported_to": _reported_to(preview),
        }

    def name(self, person: str | None, channel: str | None) -> str:
        """Return what a person or a shared channel is called."""
        found = self.roster.people.get(person or "")
        return (
            found.name if found else name_from_key(person) if person else channel or ""
        )

    def way(self, channel: str | None, destination: str | None) -> str | None:
        """Return a phone's name, or else the channel's."""
        if destination and destination.startswith(f"{Reach.APP}:"):
            return async_phone_name(self.hass, address_of(destination)) or channel
        return channel

    def reached_at(self, channel: ChannelPolicy, destination: str | None) -> list[str]:
        """Return the names of the people to whom a personal channel's destination belongs."""
        people = () if channel.shared else self.roster.people.values()
        return [p.name for p in people if destination in destinations(channel, p)]

    def _report(
        self,
        deliveries: Sequence[Delivery],
        bystanders: Iterable[Bystander],
        notification: Notification,
        answer: Answered | None,
    ) -> Record:
        by_party: dict[str, list[Delivery]] = defaultdict(list)
        unaddressed = []
        for each in deliveries:
            if each.person or each.channel:
                by_party[each.party].append(each)
            else:
                unaddressed.append(each)
        lines = [
            self._line(party_deliveries, deliveries, notification, answer)
            for party_deliveries in by_party.values()
        ]
        # A bystander is stored under the key that the person had at the time, which may
        # have changed since.
        bystanders = (
            each._replace(party=self.view.party_now(each.party)) for each in bystanders
        )
        lines += (self._left_out(e) for e in bystanders if e.party not in by_party)
        lines.sort(key=lambda line: (line["fate"] is Fate.LEFT_OUT, not line["person"]))
        return {"lines": lines, "notes": _sentences(unaddressed)}

    def _line(
        self,
        party_deliveries: Sequence[Delivery],
        all_deliveries: Sequence[Delivery],
        notification: Notification,
        answer: Answered | None,
    ) -> Record:
        # Judge by the alarm's own deliveries. A delivered all-clear does not mean that
        # the alarm arrived.
        alarms = [
            each for each in party_deliveries if not each.round.is_follow_up
        ] or party_deliveries
        deciding = _deciding(
            [_serving_delivery(each, all_deliveries) for each in alarms]
        )
        first, person = deciding[0], party_deliveries[0].person
        fate, channel = _fate(first), None if person else party_deliveries[0].channel
        reasons = _delays(first) if fate in _TOLD else _sentences(deciding)
        reasons += self._outage(alarms, first, notification)
        reasons += (
            say("reach.silence_ended", name=each.by, time=_time(notification, each.at))
            for each in self._ended_silences(deciding, notification)
        )
        if answer and self._answerer(answer) == party_deliveries[0].party:
            fate = Fate.ANSWERED
        elif channel and all(map(_is_unused_channel, party_deliveries)):
            fate = Fate.LEFT_OUT
        latest = {(each.channel, each.destination): each for each in alarms}
        used = {
            each.channel for each in party_deliveries if not _is_unused_channel(each)
        }
        unused = {
            each.channel: each for each in party_deliveries if each.channel not in used
        }
        has_way = fate not in (Fate.SKIPPED, Fate.LEFT_OUT)
        ways = (self.way(each.channel, each.destination) for each in deciding)
        return {
            "person": person,
            "channel": channel,
            "name": self.name(person, channel),
            "fate": fate,
            "at": iso_time(notification.wall(first.confirmed_at or first.updated_at))
            if fate in _TOLD
            else None,
            "after": round(first.due_at - notification.raised_at),
            "was_held": bool(_holds(first)),
            "ways": list(dict.fromkeys(ways)) if person and has_way else [],
            "reasons": reasons,
            "troubles": [
                self._remark(each)
                for each in latest.values()
                if _is_failing(each) and each not in deciding
            ],
            "trail": self._trail(
                notification, (e for e in party_deliveries if not _is_unused_channel(e))
            ),
            "unused": [self._remark(e) for e in unused.values() if e not in deciding],
        }

    def _outage(
        self,
        party_deliveries: Iterable[Delivery],
        deciding: Delivery,
        notification: Notification,
    ) -> list[str]:
        """Return a sentence about the outage that delayed a delivery, if there was one."""
        marks = [
            mark
            for each in party_deliveries
            if each.destination == deciding.destination
            for mark in (*each.whole_trail, self.view.outage_of(each, self.now))
            if mark and mark.reason.why in (Why.OUTAGE, Why.RETRYING)
            # Ignore failures after the message went, such as those of a later reminder.
            if deciding.state in SENDING or mark.at <= deciding.updated_at
        ]
        # A message that is being retried already shows the failure as its reason.
        if not marks or (_is_failing(deciding) and deciding.state in SENDING):
            return []
        last = max(marks, key=lambda mark: mark.last_at)
        since = min(mark.at for mark in marks)
        if last.last_at - since < _NOTABLE_OUTAGE:
            return []
        key = "reach.outage.lasting" if deciding.state in SENDING else "reach.outage"
        return [
            say(
                key,
                since=_time(notification, since),
                until=_time(notification, last.last_at),
                cause=last.reason.details["cause"],
            )
        ]

    def _ended_silences(
        self, deliveries: Iterable[Delivery], notification: Notification
    ) -> list[EndedSilence]:
        """Return the silences that held some deliveries until someone ended them."""
        held = [
            (each, mark)
            for each in deliveries
            for mark in each.trail
            if mark.reason.why is Why.SILENCED
        ]
        return [
            ended
            for ended in (self.view.shelf(ENDED_SILENCES).values() if held else ())
            if any(
                mark.at <= ended.at <= each.updated_at
                and ended.silence.covers(notification, each.priority)
                for each, mark in held
            )
        ]

    def _answerer(self, answer: Answered) -> str | None:
        if answer.by_channel:
            return party_of(None, answer.by)
        return answer.by and self.view.party_now(answer.by)

    def _left_out(self, bystander: Bystander) -> Record:
        person = bystander.party if is_person(bystander.party) else None
        return {
            "person": person,
            "channel": None if person else bystander.name,
            "name": bystander.name,
            "fate": Fate.LEFT_OUT,
            "at": None,
            "after": 0,
            "was_held": False,
            "ways": [],
            "reasons": [bystander.reason.sentence],
            "troubles": [],
            "trail": [],
            "unused": [],
        }

    def _remark(self, delivery: Delivery) -> Record:
        return {
            "way": self.way(delivery.channel, delivery.destination),
            "reason": _sentence(delivery),
        }

    def _trail(
        self, notification: Notification, deliveries: Iterable[Delivery]
    ) -> list[Record]:
        """Return each hold, failure and outcome.

        Reminders with the same outcome are merged.
        """
        marks: dict[object, Record] = {}
        for each in deliveries:
            way = self.way(each.channel, each.destination)
            is_reminder = each.round.kind is RoundKind.REMINDER
            for index, mark in enumerate(_marks(each)):
                alike = (way, mark.state, mark.reason.why)
                key = alike if is_reminder else (each.number, index)
                before = marks.get(key)
                marks[key] = {
                    "at": before["at"]
                    if before
                    else iso_time(notification.wall(mark.at)),
                    "last_at": iso_time(notification.wall(mark.last_at)),
                    "count": mark.times + (before["count"] if before else 0),
                    "state": DeliveryState.FAILED
                    if mark.reason.why is Why.RETRYING
                    else mark.state,
                    "way": way,
                    "reason": _mark_sentence(each, mark),
                }
        return sorted(marks.values(), key=lambda mark: mark["at"])

    def _rounds(
        self, deliveries: Iterable[Delivery], notification: Notification, clock: float
    ) -> list[Record]:
        """Return a record for each step, the notice to admins, and all the reminders."""
        rounds: dict[object, list[Delivery]] = defaultdict(list)
        for each in deliveries:
            if (kind := each.round.kind) in _LATER:
                rounds[kind if kind is RoundKind.REMINDER else each.round].append(each)
        records = []
        for same in rounds.values():
            first = same[0]
            going = [e for e in same if _fate(e) is not Fate.SKIPPED]
            names = (self.name(each.person, each.channel) for each in going)
            records.append(
                {
                    "kind": first.round.kind,
                    "number": same[-1].round.number,
                    "at": iso_time(notification.wall(first.created_at)),
                    "after": round(first.created_at - notification.raised_at),
                    "haste": _why_early(first, notification.raised_at, clock),
                    "names": list(dict.fromkeys(names)),
                    "reasons": [] if going else _sentences(_deciding(same)),
                }
            )
        return records


def name_from_key(key: str) -> str:
    """Guess a removed person's name from their key."""
    return key.replace("_", " ").title()


def _time(notification: Notification, steady: float) -> str:
    at = dt_util.as_local(dt_util.utc_from_timestamp(notification.wall(steady)))
    return time_of_day(at, dated=at.date() != dt_util.now().date())


def _reported_to(preview: Preview) -> str | None:
    """Return who would be told if a notification reached nobody."""
    if not preview.is_reported:
        return None
    if any(each.end.round.kind is RoundKind.ADMINS for each in preview.deliveries):
        return "admins"
    raiser = preview.notification.raised_by
    is_written = raiser and raiser.kind is ActorKind.PERSON
    return "sender" if is_written else "admins_without_text"


def _why_early(step: Delivery, raised_at: float, clock: float) -> str | None:
    """Return why an escalation step ran earlier than its `after`, or None if it did not."""
    after = step.round.after
    if after is None or step.created_at >= raised_at + after - _NEGLIGIBLE_DELAY:
        return None
    form = "unreached" if step.created_at < clock + after else "joined"
    return say(f"reach.haste.{form}", after=duration(after))


def _fate(delivery: Delivery) -> Fate:
    if delivery.confirmed_at:
        return Fate.PICKED_UP if delivery.is_call else Fate.CONFIRMED
    if delivery.reason.why is Why.SENT_ELSEWHERE:
        return Fate.ELSEWHERE
    return Fate(delivery.state.public)


def _serving_delivery(
    delivery: Delivery, all_deliveries: Iterable[Delivery]
) -> Delivery:
    """For a delivery skipped as a duplicate, return the one that went to the same address."""
    if delivery.reason.why is not Why.SAME_DESTINATION:
        return delivery
    serving = (
        each
        for each in all_deliveries
        if (each.round, each.destination) == (delivery.round, delivery.destination)
        and each.reason.why is not Why.SAME_DESTINATION
        and not _is_unused_channel(each)
    )
    return next(serving, delivery)


def _deciding(deliveries: Sequence[Delivery]) -> list[Delivery]:
    """Return the deliveries that decide a recipient's outcome.

    These are the ones with the best outcome, from the first round that achieved it.
    """

    def rank(each: Delivery) -> tuple[int, int]:
        fate, why = _fate(each), each.reason.why
        if fate in _TOLD:
            return (0, 0)
        reason_rank = (
            _UNUSED_CHANNEL_REASONS.index(why) if _is_unused_channel(each) else -1
        )
        return (_ORDER.index(fate), reason_rank)

    best = min(map(rank, deliveries))
    furthest = [each for each in deliveries if rank(each) == best]
    first = min(furthest, key=lambda each: each.updated_at)
    return sorted(
        (each for each in furthest if each.round == first.round),
        key=lambda each: (_ORDER.index(_fate(each)), each.updated_at),
    )


def _is_unused_channel(delivery: Delivery) -> bool:
    return (
        delivery.state is DeliveryState.SKIPPED
        and delivery.reason.why in _UNUSED_CHANNEL_REASONS
        and not delivery.trail
    )


def _is_failing(delivery: Delivery) -> bool:
    is_retried = delivery.state is DeliveryState.WAITING and delivery.tries.error
    return bool(is_retried) or delivery.state is DeliveryState.FAILED


def _marks(delivery: Delivery) -> list[Mark]:
    """Return a delivery's trail up to now, without a group's hold that cost no time."""
    if delivery.state in SENDING and not delivery.tries.error:
        delivery = delivery.marked(delivery.shown_reason, delivery.updated_at)
    trail = delivery.whole_trail
    marks = [
        mark
        for mark, following in pairwise(trail)
        if mark.reason.why is not Why.GROUPING
        or following.at - mark.at > _NEGLIGIBLE_DELAY
    ] + [trail[-1]]
    if at := delivery.confirmed_at:
        marks.append(Mark(delivery.state, Why.CONFIRMED(form=delivery.reach), at, at))
    return marks


def _holds(delivery: Delivery) -> list[Mark]:
    return [mark for mark in _marks(delivery) if mark.state == DeliveryState.HELD]


def _is_released(reason: Reason) -> bool:
    """Return whether a reason says no more than that a hold has ended."""
    is_alone = reason.why is Why.IN_SUMMARY and reason.details.get("count") == "1"
    return is_alone or reason.why is Why.RELEASED


def _mark_sentence(delivery: Delivery, mark: Mark) -> str | None:
    is_idle = _is_released(mark.reason) and not _holds(delivery)
    return None if is_idle else mark.reason.sentence


def _delays(told: Delivery) -> list[str]:
    """Return sentences on why a sent message went when it did, and on any confirmation."""
    round_, sentences = told.round, []
    # Releasing a hold overwrites the delivery's reason, so use the round to tell why it
    # was sent.
    if round_.kind is RoundKind.STEP:
        sentences.append(say("reach.step", step=round_.number))
    elif round_.kind is RoundKind.ADMINS:
        sentences.append(Why.NO_SILENT_ALARM().sentence)
    reasons = [mark.reason for mark in _holds(told)[-1:]]
    if not (told.reason.why in _ROUTINE_REASONS or _is_released(told.reason)):
        reasons.append(told.reason)
    if told.confirmed_at:
        reasons.append(Why.CONFIRMED(form=told.reach))
    return sentences + [each.sentence for each in reasons]


def _sentence(delivery: Delivery) -> str:
    """Return a delivery's reason as a sentence, avoiding the YAML term `via`."""
    if delivery.reason.why is Why.NOT_IN_VIA:
        return say("reach.other_channels")
    return delivery.shown_reason.sentence


def _sentences(deliveries: Iterable[Delivery]) -> list[str]:
    return list(dict.fromkeys(map(_sentence, deliveries)))
