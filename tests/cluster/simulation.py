"""Three to five engines on a network that reorders, repeats, splits and crashes.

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
    Audience,
    Failure,
    Priority,
    Profile,
    Rule,
    Step,
    Text,
)
from custom_components.notify_tree.engine.model.claims import shared_round
from tests.engine.world import MAIL, NOON, World, person

TAKEOVER_AFTER = 120
PEOPLE = ("ann", "ben", "cat", "dan")
# Notifications, answers and faults all begin within this span.
FIRST, LAST = 40, 300
END = 1300


class Site:
    def __init__(self, network, number, name, names):
        self.network, self.name, random = network, name, network.random
        self.skew = random.uniform(-90, 90)
        self.hear = tuple(n for n in names if n != name and random.random() < 0.8)
        people = random.sample(PEOPLE, random.randint(1, 3))
        # Each round, by the name that sites share, and the address that it goes to.
        self.duties = {"first": random.choice(people)}
        steps = []
        for after in sorted(random.sample((60, 150, 240), random.randint(0, 2))):
            to = self.duties[f"step:{after}"] = random.choice(people)
            steps.append(Step(after=after, to=Audience((to,))))
        rule = Rule(
            name=f"rule of {name}",
            types=("leak",),
            to=Audience((self.duties["first"],)),
            escalate=tuple(steps),
        )
        self.world = World(
            [person(key, email=key) for key in people],
            [MAIL],
            [rule],
            {f"site:{each}": () for each in self.hear},
            now=NOON + self.skew,
            salt=number + 1,
        )
        self.world.provider = self._send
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
        if not fails:
            address = delivery.destination.partition(":")[2]
            network.sent[delivery.uid, shared_round(delivery.round), address] += 1
        outcome = Failure("it is down") if fails else Accepted()
        network.soon(partial(self._finish, self._run, delivery.key, outcome))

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
        self.raised = {}
        names = random.sample("abcde", random.randint(3, 5))
        self.sites = [Site(self, i, name, names) for i, name in enumerate(names)]
        for site in self.sites:
            self.at(0, site.act)
        for _ in range(random.randint(1, 4)):
            self.at(random.uniform(FIRST, LAST), self._raise)
        for _ in range(random.randint(0, 3)):
            self.at(random.uniform(FIRST, LAST), self._close)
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

    def check(self):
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
                tuple(
                    replace(fact, site=None) for fact in site.cases[uid].standing.facts
                )
                for site in have
            }
            assert len(standings) == 1, "the sites disagree"
            if standings == {()}:
                for site in have:
                    for round_, address in site.duties.items():
                        assert self.sent[uid, round_, address], "a message was lost"
        if not self.faults:
            assert max(self.sent.values(), default=1) == 1, "a needless duplicate"


def main(seeds):
    totals = Counter()
    for seed in range(seeds):
        network = Network(seed).run()
        try:
            network.check()
        except AssertionError as error:
            sys.exit(f"Seed {seed}: {error}")
        sent = [n for (uid, *_), n in network.sent.items() if uid in network.raised]
        kind = "with faults" if network.faults else "without faults"
        totals[f"runs {kind}"] += 1
        totals[f"messages {kind}"] += len(sent)
        totals[f"duplicates {kind}"] += sum(sent) - len(sent)
    sys.stdout.writelines(
        f"{name}: {total}\n" for name, total in sorted(totals.items())
    )


if __name__ == "__main__":
    main(int(sys.argv[1]))
