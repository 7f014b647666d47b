"""A household in which everything that calms meets everything that alarms.

`python -m tests.promise.walk 10000` judges so many seeds.
"""

from contextlib import suppress
from dataclasses import replace
from datetime import time
from math import inf
from random import Random
import sys

from custom_components.notify_tree.channels.twilio_voice import TwilioVoiceChannel
from custom_components.notify_tree.engine import (
    DAY,
    HOUR,
    MINUTE,
    Accepted,
    Actor,
    ActorKind,
    AlertOptions,
    Answerer,
    Arrived,
    Audience,
    ChannelPolicy,
    Choice,
    Digest,
    Failure,
    Grouping,
    Holiday,
    Preferences,
    Priority,
    Purpose,
    QuietHours,
    Quota,
    Reach,
    Refusal,
    Request,
    Roster,
    RoundKind,
    Rule,
    Silence,
    Step,
    Text,
    Throttle,
)
from tests.engine.world import MAIL, PUSH, SMS, World, person

from . import oracle
from .record import COVER, Message, Record, Sender, Span, Subject, Way

CALL = ChannelPolicy(
    name="call",
    reach=Reach.VOICE,
    receipt_waits=TwilioVoiceChannel.receipt_waits,
    min_priority=Priority.CRITICAL,
)
CHANNELS = {"app": PUSH, "email": MAIL, "sms": SMS, "voice": CALL}
REACHES = {
    "ann": ("app", "email"),
    "ben": ("app", "sms", "voice"),
    "cleo": ("sms", "voice"),
}
AREAS = ("area:den", "area:yard", "area:loft")
ALERTS, AUTOMATIONS = ("leak", "smoke"), ("intruder", "flood")
ANSWERS = (Choice("ok", "On it"), Choice("help", "I can't go", escalate=True))
SENSORS_EACH = 5
PUSH_QUOTA = 500
CALL_LASTS = 18
QUIET = (QuietHours(time(11), time(13)), QuietHours(time(12, 5), time(7)))
THROTTLES = (Throttle(max_per_hour=2), Throttle(cooldown=5 * MINUTE))
DIGESTS = (Digest(every=10 * MINUTE), Digest(at=time(12, 30)))
# No sum of a few of these is one of the rules' own times, where either side would do.
WAITS = (1.3, 7.1, 41.7, 67.3, 131.9, 247.7, 433.1, 1511.3, 1933.7, 4001.9)
JUMPS = (-DAY, -HOUR, -90, 90, 2 * HOUR, DAY)


class AlarmWalk(World):
    """Does things at random, and writes down only what a bystander could see."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.record = Record()
        self._senders, self._templates, self._rules = {}, {}, []
        for name in (*ALERTS, *AUTOMATIONS):
            self._add_sender(name)
        parents = dict.fromkeys(AREAS, ()) | self._add_sensors()
        self._uids, self._began, self._on, self._buttons = {}, {}, set(), []
        self._silences, self._calls, self._referred = {}, {}, set()
        self._left = {
            key: self.random.choice((PUSH_QUOTA, PUSH_QUOTA, 70, 32)) for key in REACHES
        }
        self._resets_at = self.random.choice((HOUR, 12 * HOUR))
        super().__init__(*self._household(), parents=parents)
        self.roster.has_critical_alert = True
        self.provider, self.reporter = self._provide, self._report

    def maybe(self, choices, chance=0.4):
        return self.random.choice(choices) if self.random.random() < chance else None

    def _add_sender(self, name):
        first, *others = self.random.sample(list(REACHES), len(REACHES))
        to = (first, others.pop()) if self.random.random() < 0.3 else (first,)
        via = self.maybe([("push", "sms"), ("push", "call"), ("mail", "sms", "call")])
        steps = tuple(
            Step(after=after, to=Audience((key,)), message=self.maybe(["Come over"]))
            for after, key in zip((2 * MINUTE, 10 * MINUTE), others, strict=False)
            if self.random.random() < 0.6
        )
        group = (
            self.maybe([Grouping(), Grouping("area")], 0.6) if name in ALERTS else None
        )
        until_acknowledged = name in AUTOMATIONS or self.random.random() < 0.8
        self._senders[name] = Sender(
            name,
            is_alert=name in ALERTS,
            until_acknowledged=until_acknowledged,
            may_group=name in ALERTS,
            first=_ways(to, via),
            steps=tuple((each.after, _ways(each.to.names)) for each in steps),
        )
        self._rules.append(
            Rule(
                name=name,
                types=(name,),
                to=Audience(to),
                via=via,
                escalate=steps,
                throttle=self.maybe(THROTTLES),
                digest=self.maybe(DIGESTS),
            )
        )
        raiser = Actor(
            ActorKind.ALERT if name in ALERTS else ActorKind.AUTOMATION, name
        )
        request = Request(
            type=name, priority=Priority.CRITICAL, raised_by=raiser, answers=ANSWERS
        )
        if name in ALERTS:
            options = critical_options(group, until_acknowledged)
            request = replace(request, incident=True, conduct=options)
        self._templates[name] = request

    def _add_sensors(self):
        parents = {}
        for alert in ALERTS:
            for number in range(SENSORS_EACH):
                name, area = f"{alert}-{number}", self.maybe(AREAS, 0.85)
                kind = self.random.choice(("usual", "usual", "other"))
                subject = Subject(name, self._senders[alert], area, kind)
                self.record.subjects[name] = subject
                parents[f"sensor.{name}"] = (area,) if area else ()
        return parents

    def _household(self):
        """Return the same people and ways each time, with other things to calm them."""
        maybe = self.maybe
        people = [
            person(
                key,
                admin=key == "ann",
                apps=(key,) if "app" in reaches else (),
                android_apps=(key,),
                email=f"{key}@{maybe('ab')}.example" if "email" in reaches else None,
                phone=key if "sms" in reaches else None,
                quiet_hours=maybe(QUIET),
            )
            for key, reaches in REACHES.items()
        ]
        people.append(person(COVER.person, at=(), apps=(), phone=COVER.person))
        channels = [
            replace(
                each,
                throttle=maybe(THROTTLES, 0.2),
                fallback=maybe(["sms", "mail"]) if each is PUSH else None,
            )
            for each in CHANNELS.values()
        ]
        sliced_work = Rule(
            name="chores",
            types=("chore",),
            digest=maybe(DIGESTS),
            group=maybe([Grouping()]),
        )
        return people, channels, [*self._rules, sliced_work]

    def restate(self, notification, cleared_at):
        tense = "is still on" if cleared_at is None else "was on"
        return Text(None, f"{notification.message.split()[0]} {tense}")

    def render_step(self, source, notification, _person):
        return Text(None, f"{notification.message} {source}")

    def _provide(self, delivery):
        now, (reach, _, address) = self.elapsed, delivery.destination.partition(":")
        if any(e.what == reach and e.start <= now < e.end for e in self.record.outages):
            return Failure("it is down")
        if delivery.purpose is Purpose.CLEAR:
            return Accepted()
        words, way = self.words(delivery), Way(address.partition("@")[0], reach)
        text = f"{words.title} {words.message}"
        message = Message(now, way, address, text, delivery.purpose is Purpose.MESSAGE)
        kind = delivery.round.kind
        recurs = self.engine.view.cases[delivery.uid].notification.recurs
        is_first = kind in (RoundKind.FIRST, RoundKind.ADMINS, RoundKind.ALL_CLEAR)
        message.is_return = (
            message.rings
            and delivery.priority is Priority.CRITICAL
            and (kind is RoundKind.RETURN or (is_first and recurs))
        )
        message.is_again = (
            not message.rings
            or message.is_return
            or kind in (RoundKind.REMINDER, RoundKind.DAILY)
        )
        outcome = Accepted()
        if reach == "app":
            message.left, outcome = self._spend_push(address)
        elif reach == "voice":
            outcome = Accepted(reference=str(len(self._calls)))
            self._calls[outcome.reference] = message
        if isinstance(outcome, Accepted):
            self.record.messages.append(message)
            has_buttons = not (delivery.in_summary or delivery.round.is_follow_up)
            if has_buttons and message.subjects:
                self._buttons.append((message, delivery))
        return outcome

    def _spend_push(self, phone):
        while self.elapsed >= self._resets_at:
            self.record.quota_resets.append(self._resets_at)
            self._left = dict.fromkeys(self._left, PUSH_QUOTA)
            self._resets_at += DAY
        left, resets_at = self._left[phone], self.wall + self._resets_at - self.elapsed
        if not left:
            return 0, Failure("spent", permanent=True, quota=Quota(0, resets_at))
        self._left[phone] -= 1
        return left, Accepted(quota=Quota(left - 1, resets_at))

    def _report(self, call):
        message = self._calls[call.awaits]
        if self.elapsed < message.at + CALL_LASTS:
            return None
        message.ended_at = self.elapsed
        return Arrived()

    def _note(self, name, event):
        self.record.subjects[name].events.append((self.elapsed, event))

    def _sensor(self):
        # Few sensors do most, so that one problem meets many things.
        number = min(self.random.randrange(SENSORS_EACH) for _ in range(2))
        return f"{self.random.choice(ALERTS)}-{number}"

    def _switch(self, name):
        subject = self.record.subjects[name]
        request = self._templates[subject.sender.name]
        if name in self._on:
            self._on.remove(name)
            self._note(name, "off")
            uids = [case.uid for case in self.engine.view.in_thread(name)[-1:]]
            self.engine.resolve(
                uids, Text(None, f"[{name}] is off"), self.now, request.raised_by
            )
        else:
            self._on.add(name)
            self._note(name, "on")
            options = replace(request.conduct, device_class=subject.device_class)
            self._raise(
                name, request, source=f"sensor.{name}", thread=name, conduct=options
            )
        self.decide()

    def _raise(self, name, request, **fields):
        request = replace(request, message=f"[{name}] is on", **fields)
        self._uids[name] = self.engine.raise_(request, self.now).uid

    def _send(self, sender, **fields):
        name = f"{sender}-{len(self.record.subjects)}"
        self.record.subjects[name] = Subject(name, self._senders[sender])
        self._note(name, "on")
        self._raise(name, self._templates[sender], **fields)
        self.decide()

    def do_switch(self):
        self._switch(self._sensor())

    def do_chatter(self):
        name = self._sensor()
        for _ in range(self.random.randint(2, 10)):
            self._switch(name)
            self.advance(self.random.choice(WAITS[:6]))

    def do_spread(self):
        alert = self.random.choice(ALERTS)
        for number in range(SENSORS_EACH):
            if f"{alert}-{number}" not in self._on:
                self._switch(f"{alert}-{number}")
                self.advance(self.random.choice((0, *WAITS[:5])))

    def do_send(self):
        self._send("intruder", repeat=self.maybe([(1.0,), (MINUTE,)], 0.05) or ())

    def do_flood(self):
        for _ in range(self.random.choice((4, 12, 30))):
            self._send("flood")

    def do_chores(self):
        for number in range(self.random.choice((1, 3, 25))):
            priority = self.random.choice((Priority.NORMAL, Priority.HIGH))
            self.raise_(f"Chore {number}", type="chore", priority=priority, ack=True)

    def do_wait(self):
        self.advance(self.random.choice(WAITS))

    def do_answer(self, choice=None):
        """Press the button of a recent message, which answers what that message showed."""
        if not self._buttons:
            return
        message, delivery = self.random.choice(self._buttons[-4:])
        uid = delivery.uid
        subjects = [self.record.subjects[name] for name in message.subjects]
        # An older message may be of an earlier alarm, which the oracle cannot tell.
        if self.elapsed - message.at > 25 * MINUTE or any(
            at >= message.at and event != "off" and (at, event) != each.events[0]
            for each in subjects
            for at, event in each.events
        ):
            return
        if uid not in self.engine.view.cases:
            return
        if choice and not self._referred.isdisjoint(message.subjects):
            return
        for name in message.subjects:
            self._note(name, "refer" if choice else "answer")
        self._referred.update(message.subjects if choice else ())
        answerer = Answerer(
            way="push", person=message.way.person, listing_id=delivery.listing_id
        )
        self.engine.answer([uid], answerer, choice, self.now)

    def do_refer(self):
        self.do_answer("help")

    def do_holiday(self):
        """Start the walk's one holiday, or end it."""
        if self.record.holiday_since < inf:
            self.record.holiday_until = min(self.record.holiday_until, self.elapsed)
            self.engine.set_holiday(None, self.now)
        else:
            self.record.holiday_since = self.elapsed
            self.engine.set_holiday(
                Holiday(until=self.now + 99 * DAY, cover=("dora",)), self.now
            )

    def do_resolve(self):
        sends = [name for name in self._uids if name.startswith(AUTOMATIONS)]
        for name in self.random.sample(sends, min(len(sends), 8)):
            if self._uids[name] in self.engine.view.cases:
                self._note(name, "resolve")
                self.engine.resolve([self._uids[name]], None, self.now)

    def do_silence(self):
        id_, seconds = str(len(self._silences)), self.random.choice(WAITS[3:])
        type_, covers_alarms = (
            self.maybe(list(self._senders), 0.7),
            self.random.random() < 0.5,
        )
        self._silences[id_] = span = Span(self.elapsed, self.elapsed + seconds, type_)
        if covers_alarms:
            self.record.silences.append(span)
        silence = Silence(
            id=id_,
            at=None,
            type=type_,
            include_critical=covers_alarms,
            since=self.now,
            until=self.now + seconds,
            by="Ann",
        )
        self.engine.silence(silence, self.now)

    def do_unsilence(self):
        for span in self._silences.values():
            span.end = min(span.end, self.elapsed)
        self.engine.unsilence(None, self.now)

    def do_suppress(self):
        """Raise the incident of the alert that every other alert is suppressed by."""
        raiser = Actor(ActorKind.ALERT, "bridge")
        self.raise_(
            "Down",
            type="bridge",
            incident=True,
            raised_by=raiser,
            conduct=AlertOptions(),
        )

    def do_snooze(self):
        known = [uid for uid in self._uids.values() if uid in self.engine.view.cases]
        if known:
            key = self.random.choice(list(REACHES))
            self.engine.snooze([self.random.choice(known)], key, HOUR, self.now)

    def do_mute(self):
        preferences = Preferences(muted_types=("*",), muted_places=AREAS)
        self.engine.set_preferences(
            self.random.choice(list(REACHES)), preferences, self.now
        )

    def do_edit(self):
        self.roster = Roster(self.tree, *self._household(), has_critical_alert=True)
        self.engine.reconsider(self.now)

    def do_outage(self):
        end = self.elapsed + self.random.choice(WAITS[2:])
        for reach in self.maybe([list(CHANNELS)]) or [
            self.random.choice(list(CHANNELS))
        ]:
            self.record.outages.append(Span(self.elapsed, end, reach))

    def do_restart(self):
        down_for = self.random.choice((*WAITS, 26 * HOUR))
        self.record.downtimes.append(Span(self.elapsed, self.elapsed + down_for))
        self.restart(down_for)

    def do_restart_behind(self):
        self.record.downtimes.append(Span(self.elapsed, self.elapsed))
        self.restart(clock_by=self.random.choice((-DAY, -HOUR)))

    def do_jump(self):
        self.set_clock(self.random.choice(JUMPS))

    def walk(self, steps=30):
        for deed in self.random.choices(list(DEEDS), list(DEEDS.values()), k=steps):
            with suppress(Refusal):
                deed(self)
            self.decide()
            self.advance(0.1)
        # Or a reminder every second would take all day.
        for name, uid in self._uids.items():
            case = self.engine.view.cases.get(uid)
            if name.startswith(AUTOMATIONS) and case and case.notification.repeat:
                self._note(name, "resolve")
                self.engine.resolve([uid], None, self.now)
        self.decide()
        self.advance(6 * HOUR)
        self.record.end = self.elapsed
        return self.record


def critical_options(group, until_acknowledged):
    """Return the options of a critical alert that leaves all else to the defaults."""
    return AlertOptions(
        group=group,
        until_acknowledged=None if until_acknowledged else False,
        recheck=None,
        has_default_repeat=True,
        suppressed_by=("bridge",),
        needs_cover=True,
    )


def _ways(people, via=None):
    return frozenset(
        Way(key, reach)
        for key in people
        for reach in REACHES[key]
        if via is None or CHANNELS[reach].name in via
    )


DEEDS = {
    AlarmWalk.do_switch: 10,
    AlarmWalk.do_chatter: 3,
    AlarmWalk.do_spread: 2,
    AlarmWalk.do_send: 3,
    AlarmWalk.do_flood: 1,
    AlarmWalk.do_chores: 2,
    AlarmWalk.do_wait: 12,
    AlarmWalk.do_answer: 7,
    AlarmWalk.do_refer: 1.5,
    AlarmWalk.do_holiday: 0.7,
    AlarmWalk.do_resolve: 1,
    AlarmWalk.do_silence: 2,
    AlarmWalk.do_unsilence: 1,
    AlarmWalk.do_suppress: 0.5,
    AlarmWalk.do_snooze: 1,
    AlarmWalk.do_mute: 0.5,
    AlarmWalk.do_edit: 1,
    AlarmWalk.do_outage: 2,
    AlarmWalk.do_restart: 1.5,
    AlarmWalk.do_restart_behind: 0.5,
    AlarmWalk.do_jump: 1.5,
}


def main(count, first=0):
    """Judge some seeds, and print the first breach of each."""
    broken = duties = 0
    for seed in range(first, first + count):
        judge = oracle.Oracle(AlarmWalk(seed).walk())
        duties += sum(each.due < inf for each in judge.duties)
        if found := judge.breaches():
            broken += 1
            sys.stdout.write(
                f"seed {seed}: {len(found)} breaches, such as {found[0]}\n"
            )
    sys.stdout.write(
        f"{broken} of {count} seeds break the promise; {duties} rings were owed\n"
    )
    return int(bool(broken))


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
