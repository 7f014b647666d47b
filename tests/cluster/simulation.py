"""Three to five engines on a network that reorders, repeats, splits and crashes.

Their configurations change meanwhile. Some networks group their alarms, and some
send an SMS whose receipt may say that it was lost.

`python -m tests.cluster.simulation 10000` runs that many seeds.
"""

from collections import Counter
from dataclasses import replace
from functools import partial
import heapq
from itertools import count
from random import Random
import sys

from custom_components.notify_tree.engine import (
    Accepted,
    Answerer,
    Arrived,
    Audience,
    Failure,
    Grouping,
    Priority,
    Profile,
    Roster,
    Rule,
    Step,
    Text,
)
from custom_components.notify_tree.engine.model.delivery import PENDING
from custom_components.notify_tree.engine.model.holds import Ending
from custom_components.notify_tree.engine.model.site_claims import shared_round
from tests.engine.world import MAIL, NOON, SMS, World, person

TAKEOVER_AFTER = 120
PEOPLE = ("ann", "ben", "cat", "dan")
# Notifications, answers and faults all begin within this span.
FIRST, LAST = 40, 300
END = 1300
UNDELIVERED = Failure("the carrier lost it", permanent=True)


class Site:
    def __init__(self, network, number, name, names):
        self.network, self.name, random = network, name, network.random
        self.skew = random.uniform(-90, 90)
        self.hear = tuple(n for n in names if n != name and random.random() < 0.8)
        people = random.sample(PEOPLE, random.randint(1, 3))
        # Each round, by the name that sites share, and the person that it goes to.
        self.duties = {"first": random.choice(people)}
        steps, via = [], ("sms",) if network.has_receipts else None
        for after in sorted(random.sample((60, 150, 240), random.randint(0, 2))):
            to = self.duties[f"step:{after}"] = random.choice(people)
            steps.append(Step(after=after, to=Audience((to,)), via=via))
        rule = Rule(
            name=f"rule of {name}",
            types=("leak",),
            to=Audience((self.duties["first"],)),
            via=via,
            escalate=tuple(steps),
            group=Grouping() if network.has_groups else None,
        )
        self.world = World(
            [person(key, email=key, phone=key) for key in people],
            [MAIL, replace(SMS, fallback="mail")] if via else [MAIL],
            [rule],
            {f"site:{each}": () for each in self.hear},
            now=NOON + self.skew,
            salt=number + 1,
        )
        self.world.provider, self.world.reporter = self._send, self._report
        # By reference, what the carrier will say of each SMS.
        self._receipts = {}
        self.undelivered = set()
        self.up = self.connected = True
        self.outage_until = random.choice((0, 0, 0, 400))
        self._run = 0
        self._wake_at = None
        # What the broker keeps while it is away.
        self.queue = []
        self._join()

    @property
    def cases(self):
        return self.world.engine.view.cases

    def _join(self):
        profile = Profile(
            site=self.name,
            instance=self.name,
            hear=self.hear,
            takeover_after=TAKEOVER_AFTER,
        )
        self.member = self.world.engine.join(profile, str, self.world.now)
        self._resumed = False

    def act(self, event=None):
        """Give the engine an event at this site's own time, and carry out what follows."""
        if not self.up:
            return
        world, network = self.world, self.network
        world.now = NOON + network.time + self.skew
        if event:
            event(world.now)
        world.decide()
        if not self._resumed and not self.member.catching_up:
            self._resumed = True
            world.engine.resume()
            world.decide()
        bulletins, world.bulletins = world.bulletins, []
        for bulletin in bulletins if self.connected else ():
            network.publish(self, bulletin)
        at = max(world.engine.next_wake - NOON - self.skew, network.time) + 1e-4
        if self._wake_at is None or not network.time < self._wake_at <= at:
            self._wake_at = at
            network.at(at, partial(self._wake, at))

    def _wake(self, at):
        if at == self._wake_at:
            self.act()

    def _send(self, delivery):
        network = self.network
        fails = network.time < self.outage_until or network.random.random() < 0.1
        outcome = Failure("it is down") if fails else Accepted()
        receipt = None
        if not fails and delivery.channel == "sms":
            receipt = network.random.choice((Arrived(), Arrived(), None, UNDELIVERED))
            outcome = Accepted(reference=str(len(self._receipts)))
            self._receipts[outcome.reference] = receipt
        items = [] if fails else self._spoken_for(delivery)
        messages = [(d.uid, shared_round(d.round), d.person) for d in items]
        if receipt is UNDELIVERED:
            self.undelivered.update(messages)
        else:
            network.told.update(messages)
            # A later round takes along the earlier rounds that still wait.
            latest = {m[0]: (*m, delivery.destination) for m in messages}.values()
            # A group's message is no duplicate if it has news of any member.
            news = [each for each in latest if each not in network.sent]
            network.sent.update(news or latest)
        network.soon(partial(self._finish, self._run, delivery.key, outcome))

    def _spoken_for(self, delivery):
        """Return the deliveries that a group's message carries, or else the delivery."""
        if delivery.bundle is None:
            return [delivery]
        every = (each for case in self.cases.values() for each in case.deliveries)
        return [
            each
            for each in every
            if each.bundle
            and each.bundle.id == delivery.bundle.id
            and each.state in PENDING
        ]

    def _report(self, delivery):
        return self._receipts[delivery.awaits]

    def reconfigure(self):
        """Rename the rule or the mail channel, change an address, or add a person."""
        roster, random = self.world.roster, self.network.random
        people, [rule] = dict(roster.people), roster.rules.values()
        channels = list(roster.channels.values())
        match random.choice(("rule", "channel", "address", "person")):
            case "rule":
                rule = replace(rule, name=f"{rule.name}+")
            case "channel":
                name = f"{channels[0].name}+"
                channels = [
                    replace(channels[0], name=name),
                    *(replace(each, fallback=name) for each in channels[1:]),
                ]
            case "address":
                moved = random.choice(list(people.values()))
                people[moved.key] = replace(moved, email=f"{moved.email}+")
            case "person":
                people.setdefault("eve", person("eve", email="eve", phone="eve"))
        self.world.roster = Roster(self.world.tree, people.values(), channels, [rule])
        self.act()

    def _finish(self, run, key, outcome):
        if run == self._run:
            self.act(partial(self.world.engine.finish, key, outcome))

    def receive(self, bulletin):
        if self.up and self.connected:
            self.act(partial(self.member.receive, bulletin))
        elif bulletin.report:
            self.queue.append(bulletin)

    def crash(self):
        self.up, self._run = False, self._run + 1

    def start(self):
        if not self.up:
            self.world.now = NOON + self.network.time + self.skew
            self.world.restart(resume=False)
            self._join()
            self.up, self._wake_at = True, None
            self.connect()

    def cut_off(self):
        self.connected = False

    def connect(self):
        self.connected = True
        self.act(lambda _now: self.member.reconnected())
        queue, self.queue = self.queue, []
        if self.network.random.random() < 0.5:  # or the broker has lost it
            for bulletin in queue:
                self.receive(bulletin)


class Network:
    def __init__(self, seed):
        self.random = random = Random(seed)
        self.time = 0.0
        self._events, self._order = [], count()
        self.sent = Counter()
        self.told = set()
        self.raised = {}
        self.has_groups, self.has_receipts = (random.random() < 0.3 for _ in range(2))
        names = random.sample("abcde", random.randint(3, 5))
        self.sites = [Site(self, i, name, names) for i, name in enumerate(names)]
        for site in self.sites:
            self.at(0, site.act)
        for _ in range(random.randint(1, 4)):
            self.at(random.uniform(FIRST, LAST), self._raise)
        for _ in range(random.randint(0, 3)):
            self.at(random.uniform(FIRST, LAST), self._close)
        for _ in range(random.choice((0, 0, 1, 4))):
            self.at(random.uniform(FIRST, LAST), random.choice(self.sites).reconfigure)
        self.faults = random.choice((0, 0, 1, 3))
        for _ in range(self.faults):
            site, at = random.choice(self.sites), random.uniform(FIRST, LAST)
            begin, end = random.choice(
                ((site.crash, site.start), (site.cut_off, site.connect))
            )
            self.at(at, begin)
            if begin == site.cut_off or random.random() < 0.8:
                self.at(at + random.uniform(1, 300), end)

    def at(self, time, event):
        heapq.heappush(self._events, (time, next(self._order), event))

    def soon(self, event):
        self.at(self.time + self.random.uniform(0.01, 3), event)

    def publish(self, sender, bulletin):
        for site in self.sites:
            if site is not sender:
                for _ in range(1 + (self.random.random() < 0.1)):
                    self.soon(partial(site.receive, bulletin))

    def _raise(self):
        site = self.random.choice(self.sites)
        repeat = self.random.choice(((), (), (200.0,)))

        def raise_(_now):
            case = site.world.raise_(
                type="leak", priority=Priority.CRITICAL, repeat=repeat
            )
            self.raised[case.uid] = site

        site.act(raise_)

    def _close(self):
        site = self.random.choice(self.sites)
        if uids := [uid for uid in self.raised if uid in site.cases]:
            engine, uid = site.world.engine, self.random.choice(uids)
            answerer = Answerer(way="action", trusted=True, name=site.name)
            site.act(
                partial(engine.answer, [uid], answerer, None)
                if self.random.random() < 0.6
                else partial(engine.resolve, [uid], Text(None, "Dry again"))
            )

    def run(self):
        while self._events and self._events[0][0] < END:
            self.time, _, event = heapq.heappop(self._events)
            event()
        return self

    def _told(self):
        """Return each notification, round and person that nothing more is owed."""
        told = set(self.told)
        for site in self.sites:
            # Only the site that sent an SMS can learn that it was lost.
            told |= set() if site.up else site.undelivered
            told |= {
                (case.uid, shared_round(each.round), each.person)
                for case in site.cases.values()
                for each in case.deliveries
                if each.ending is Ending.GROUPED
            }
        return told

    def check(self):
        told = self._told()
        for uid, origin in self.raised.items():
            hearers = [
                site
                for site in self.sites
                if site.up and (site is origin or origin.name in site.hear)
            ]
            have = [site for site in hearers if uid in site.cases]
            if not have and not origin.up:
                continue  # it is on the disk of a site that never came back
            assert have == hearers, "a site never heard"
            standings = {
                tuple(replace(fact, site=None) for fact in site.cases[uid].facts.all)
                for site in have
            }
            assert len(standings) == 1, "the sites disagree"
            if standings == {()}:
                for site in have:
                    for round_, key in site.duties.items():
                        assert (uid, round_, key) in told, "a message was lost"
        if not self.faults:
            assert max(self.sent.values(), default=1) == 1, "a needless duplicate"


def main(seeds):
    totals = Counter()
    for seed in range(seeds):
        network = Network(seed).run()
        try:
            network.check()
        except AssertionError as error:
            sys.stdout.write(f"Seed {seed}: {error}\n")
            totals["seeds that fail"] += 1
        sent = [n for (uid, *_), n in network.sent.items() if uid in network.raised]
        kind = "with faults" if network.faults else "without faults"
        totals[f"runs {kind}"] += 1
        totals[f"messages {kind}"] += len(sent)
        totals[f"duplicates {kind}"] += sum(sent) - len(sent)
    sys.stdout.writelines(
        f"{name}: {total}\n" for name, total in sorted(totals.items())
    )
    return int(bool(totals["seeds that fail"]))


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1])))
