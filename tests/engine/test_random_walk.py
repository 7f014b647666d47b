"""Whatever happens, in whatever order, the engine goes on and its queues run dry."""

from collections import Counter
from contextlib import suppress
from dataclasses import replace
from datetime import time
from functools import partial
from math import inf
from random import Random

from custom_components.notify_tree.engine import (
    ALL_CLEAR_ROUND,
    DAY,
    HOME,
    HOUR,
    MINUTE,
    Accepted,
    Answerer,
    Audience,
    ChannelPolicy,
    Choice,
    Digest,
    Failure,
    Kind,
    Preferences,
    Priority,
    Purpose,
    QuietHours,
    Quota,
    Refusal,
    Request,
    Roster,
    Rule,
    Step,
    Text,
    Throttle,
)
from custom_components.notify_tree.engine.model.delivery import MADE, PENDING

from .world import MAIL, PUSH, SMS, World, person

PARENTS = {"floor:up": (), "area:den": ("floor:up",), "area:yard": ()}
PLACES = (HOME, HOME, HOME, *PARENTS)
KEYS = ("alice", "bob", "carol")
CHANNELS = (PUSH, MAIL, SMS, ChannelPolicy(name="wall", updatable=True, pace=1))
NAMES = [channel.name for channel in CHANNELS]
RULES = ("one", "two")
TYPES = ("leak", "door")
THREADS = ("t", "u")
PRIORITIES = tuple(Priority)
QUIET = (QuietHours(time(11), time(13)), QuietHours(time(12, 5), time(7)))
THROTTLES = (Throttle(max_per_hour=2), Throttle(cooldown=5 * MINUTE))
DIGESTS = (
    Digest(every=10 * MINUTE),
    Digest(at=time(12, 30)),
    Digest(every=HOUR, min_items=3, max_wait=5 * HOUR),
)
AUDIENCES = [
    Audience((name,))
    for name in ("scope", "everyone", "admins", "pending", "nobody", *KEYS)
]
WAITS = (0.5, 2, 31, 2 * MINUTE, 11 * MINUTE, 61 * MINUTE)
WAKES_AT_ONE_MOMENT = 50


class Walk(World):
    """A home in which things happen at random."""

    def __init__(self, seed):
        self.random = Random(seed)
        self.flying = {}
        self.raised = []
        self.moods = {}
        super().__init__(*self._household(), parents=PARENTS)
        self.provider = self._provide

    def maybe(self, choices, chance=0.3, otherwise=None):
        if self.random.random() < chance:
            return self.random.choice(choices)
        return otherwise

    def _household(self):
        maybe, choice = self.maybe, self.random.choice
        people = [
            person(
                key,
                at=maybe([(), *zip(PARENTS)], otherwise=(HOME,)),
                admin=key == "alice",
                apps=maybe([(), (key, f"{key}2"), ("tablet",)], otherwise=(key,)),
                email=maybe([f"{key}@example.com", "all@example.com"], 0.6),
                phone=maybe([f"+1555{len(key)}"], 0.4),
                quiet_hours=maybe(QUIET, 0.4),
            )
            for key in KEYS
            if self.random.random() < 0.93
        ]
        channels = [
            replace(
                channel,
                fallback=maybe([name for name in NAMES if name != channel.name], 0.5),
                min_priority=maybe(PRIORITIES, otherwise=Priority.LOW),
                throttle=maybe(THROTTLES, 0.15),
                enabled=self.random.random() < 0.93,
            )
            for channel in CHANNELS
            if self.random.random() < 0.85
        ]
        rules = [
            Rule(
                name=name,
                types=maybe(list(zip(TYPES)), 0.6),
                to=maybe(AUDIENCES, 0.4, Audience()),
                via=maybe(list(zip(NAMES))),
                priority=maybe(PRIORITIES, 0.2),
                throttle=maybe(THROTTLES, 0.2),
                digest=maybe(DIGESTS, 0.4),
                escalate=tuple(
                    Step(
                        after=(number + 1) * 2 * MINUTE,
                        to=maybe(AUDIENCES, 0.8),
                        via=maybe(list(zip(NAMES))),
                        priority=maybe(PRIORITIES),
                    )
                    for number in range(choice((0, 0, 1, 2)))
                ),
            )
            for name in RULES
            if self.random.random() < 0.7
        ]
        return people, channels, rules

    def _provide(self, delivery):
        assert delivery.key not in self.flying, "attempted while in flight"
        is_news = not delivery.round.is_follow_up and delivery.round.kind != "daily"
        if delivery.purpose is Purpose.MESSAGE and is_news:
            case = self.engine.view.cases[delivery.uid]
            assert case.facts.open, "sent after its answer or its end"
            assert self.now < (case.notification.expires_at or inf), "sent too late"
            assert (delivery.round, delivery.destination) not in {
                (each.round, each.destination)
                for each in case.messages()
                if each.state in MADE
            }, "sent twice in one round"
            if delivery.in_summary:
                self._check_summary(delivery)
        mood = self.moods.get(delivery.channel, "up")
        if mood == "slow":
            self.flying[delivery.key] = delivery
            return None
        return self._outcome(mood)

    def _check_summary(self, summary):
        keys = [
            summary.key,
            *self.engine._parts.ledger.bundles.carried(summary.bundle.id),
        ]
        assert self.words(summary).title.startswith(f"{len(keys)} "), "lists too many"
        for uid, number in keys:
            case = self.engine.view.cases[uid]
            if case.delivery(number).round != ALL_CLEAR_ROUND:
                has_expired = case.notification.has_expired(self.now)
                assert not has_expired, "lists one that has expired"

    def _outcome(self, mood):
        if mood == "moody":
            mood = self.random.choice(("up", "down", "busy", "refusing", "spent"))
        return {
            "up": Accepted(),
            "down": Failure("down"),
            "busy": Failure("busy", retry_after=90),
            "refusing": Failure("refused", permanent=True),
            "spent": Accepted(quota=Quota(10, self.now + HOUR)),
        }[mood]

    def advance(self, seconds):
        until, wakes = self.now + seconds, Counter()
        while (at := self.engine.next_wake) is not None and at <= until:
            self.now = max(self.now, at)
            wakes[self.now] += 1
            assert wakes[self.now] < WAKES_AT_ONE_MOMENT, "it never sleeps"
            self.decide()
        self.now = until

    def _some(self):
        """Return the uids of one of the last notifications, as its id would."""
        known = [uid for uid in self.raised[-5:] if uid in self.engine.view.cases]
        return [self.random.choice(known)] if known else []

    def do_raise(self, **fields):
        maybe = self.maybe
        request = Request(
            message="Something",
            type=self.random.choice(TYPES),
            source=maybe(["area:gone"], 0.05, self.random.choice(PLACES)),
            priority=self.random.choice(PRIORITIES),
            id=maybe(("a", "b")),
            thread=maybe(THREADS, 0.5),
            to=maybe([*zip(KEYS), ("nobody",)]),
            via=maybe([*zip(NAMES), ("nothing",)], 0.15),
            ack=maybe((True, False)),
            answers=maybe([(Choice("yes", "Yes"),)], 0.1, ()),
            expires_after=maybe(WAITS, 0.15),
            repeat=maybe([(10 * MINUTE,)], 0.1, ()),
        )
        self.raised.append(self.engine.raise_(replace(request, **fields), self.now).uid)

    def do_wait(self):
        self.advance(self.random.choice(WAITS))

    def do_answer(self):
        if uids := self._some():
            answerer = Answerer(person=self.random.choice(KEYS), way="push")
            self.engine.answer(uids, answerer, None, self.now)

    def do_resolve(self):
        all_clear = self.maybe([Text(None, "Over")], 0.5)
        self.engine.resolve(self._some(), all_clear, self.now)

    def do_snooze(self):
        key, duration = self.random.choice(KEYS), self.random.choice(WAITS)
        self.engine.snooze(self._some(), key, duration, self.now)

    def do_clear(self):
        thread = self.random.choice(THREADS)
        uids = [c.uid for c in self.engine.view.in_thread(thread) if c.is_event]
        command = Request(
            kind=Kind.COMMAND,
            message="clear_notification",
            thread=thread,
            to=self.maybe(list(zip(KEYS)), 0.6),
        )
        self.engine.clear(uids, command, Answerer(way="action", trusted=True), self.now)

    def do_retry(self):
        uids = self.maybe([self._some()], 0.5, list(self.engine.view.cases))
        self.engine.retry(uids, self.maybe(NAMES), self.now)

    def do_change_mood(self):
        moods = ("up", "slow", "slow", "down", "refusing", "moody")
        self.moods[self.random.choice(NAMES)] = self.random.choice(moods)

    def do_land(self):
        for key in [key for key in self.flying if self.random.random() < 0.6]:
            self._land(key, self._outcome("moody"))

    def _land(self, key, outcome):
        delivery = self.flying.pop(key)
        if isinstance(outcome, Accepted):
            self.sent.append((self.now, delivery))
        self.engine.finish(key, outcome, self.now)

    def do_restart(self):
        self.flying.clear()
        before = self._live()
        self.restart(self.random.choice((*WAITS, 2 * DAY)), resume=False)
        assert self._live() == before, "the journal tells another story"

    def _live(self):
        def lasting(case):
            """Leave out the finished reminders, of which memory keeps only some."""
            return [
                each
                for each in case.deliveries
                if each.state in PENDING or each.round.kind in ("first", "step")
            ]

        return {
            case.uid: (case.facts, case.plan, lasting(case), case.parties)
            for case in self.engine._parts.ledger.live_cases()
        }

    def do_resume(self):
        self.engine.resume()

    def do_reconfigure(self):
        self.roster = Roster(self.tree, *self._household())
        self.engine.reconsider(self.now)

    def do_set_preferences(self):
        preferences = Preferences(
            own_quiet_hours=True,
            quiet_hours=self.maybe(QUIET, 0.5),
            muted_types=self.maybe(list(zip(TYPES)), otherwise=()),
        )
        self.engine.set_preferences(self.random.choice(KEYS), preferences, self.now)

    def do_switch_rule(self):
        on = self.random.random() < 0.6
        self.engine.switch_rule(self.random.choice(RULES), on=on)

    def step(self, deeds):
        [deed] = self.random.choices(list(deeds), list(deeds.values()))
        self.attempt(partial(deed, self))

    def attempt(self, deed):
        with suppress(Refusal):
            deed()
        self.decide()

    def calm_down(self):
        """Mend every channel, end what would go on for ever, and let days pass."""
        self.moods.clear()
        self.engine.resume()
        for key in list(self.flying):
            self._land(key, Accepted())
        self.decide()
        self.advance(20 * MINUTE)
        cases = self.engine.view.cases.values()
        asking = [c.uid for c in cases if c.unanswered or c.notification.repeat]
        self.engine.resolve(asking, None, self.now)
        self.decide()
        self.advance(9 * DAY)


DEEDS = {
    Walk.do_raise: 12,
    Walk.do_wait: 7,
    Walk.do_change_mood: 4,
    Walk.do_land: 3,
    Walk.do_answer: 2,
    Walk.do_resolve: 2,
    Walk.do_snooze: 3,
    Walk.do_clear: 1,
    Walk.do_retry: 2,
    Walk.do_restart: 1,
    Walk.do_resume: 2,
    Walk.do_reconfigure: 1,
    Walk.do_set_preferences: 1,
    Walk.do_switch_rule: 1,
}


def check(walk, steps=50, deeds=DEEDS):
    for _ in range(steps):
        walk.step(deeds)
    walk.calm_down()

    cases = walk.engine.view.cases.values()
    assert not [d for case in cases for d in case.deliveries if d.state in PENDING]
    assert not [case for case in cases if case.live]
    assert walk.engine.view.waiting + walk.engine.view.held == 0
    assert walk.engine.next_wake is None
    made = Counter(delivery.key for _, delivery in walk.sent)
    assert max(made.values(), default=1) == 1
    # The journal agrees that nothing is left.
    walk.restart()
    assert not walk.engine.view.cases


def test_nothing_crashes_repeats_or_waits_for_ever():
    for seed in range(100):
        try:
            check(Walk(seed))
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
