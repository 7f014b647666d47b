"""Whatever has flooded, a new critical goes at once, and nothing held is forgotten."""

from dataclasses import replace

from custom_components.notify_tree.engine import (
    HOUR,
    Accepted,
    Actor,
    ActorKind,
    AlertOptions,
    Grouping,
    Priority,
    Quota,
    Request,
    Silence,
    Text,
)
from custom_components.notify_tree.engine.model.delivery import MADE

from .test_random_walk import DEEDS, PRIORITIES, TYPES, WAITS, Walk, check

SENSORS = {f"sensor.s{n}": (("area:den", "area:yard")[n % 2],) for n in range(14)}
ALERTS = ("bridge", "leak", "offline")


class CalmWalk(Walk):
    """Alerts flood and flap, silences come and go, and each phone has a small quota."""

    def __init__(self, seed):
        self.wrong = {}
        self.fires = 0
        super().__init__(seed)
        self.tree._parents = self.tree._parents | SENSORS
        maybe = self.maybe
        self.alerts = {
            key: Request(
                type=self.random.choice(TYPES),
                priority=self.random.choice(PRIORITIES),
                ack=maybe([True]),
                repeat=maybe([(600.0,)], otherwise=()),
                incident=True,
                raised_by=Actor(ActorKind.ALERT, key),
                conduct=AlertOptions(
                    group=maybe([Grouping(), Grouping("area", 5)], 0.5),
                    until_acknowledged=maybe([True], otherwise=False),
                    suppressed_by=("bridge",) if key == "offline" else (),
                ),
            )
            for key in ALERTS
        }

    def _outcome(self, mood):
        if mood == "up":
            return Accepted(
                quota=Quota(self.random.choice((60, 60, 60, 20)), self.now + HOUR, 60)
            )
        return super()._outcome(mood)

    def _check_summary(self, summary):
        carried = self.engine._parts.ledger.bundles.size(summary.bundle.id)
        assert summary.listing.count >= carried

    def _set(self, alert, sensor, wrong):
        request, uid = self.alerts[alert], self.wrong.pop((alert, sensor), None)
        if wrong:
            incident = replace(
                request, source=sensor, thread=f"{alert}:{sensor}", message=sensor
            )
            uid = self.wrong[alert, sensor] = (
                uid or self.engine.raise_(incident, self.now).uid
            )
            self.raised.append(uid)
        elif uid in self.engine.view.cases:
            all_clear = self.maybe([Text(None, "Over")], 0.8)
            self.engine.resolve([uid], all_clear, self.now, request.raised_by)
        self.decide()

    def do_storm(self):
        alert, wrong = self.random.choice(ALERTS), self.random.random() < 0.6
        for sensor in self.random.sample(list(SENSORS), self.random.choice((1, 3, 14))):
            self._set(alert, sensor, wrong)

    def do_flap(self):
        alert, sensor = self.random.choice(ALERTS), self.random.choice(list(SENSORS))
        for turn in range(self.random.randint(2, 8)):
            self._set(alert, sensor, turn % 2 == 0)
            self.advance(1)

    def do_run_away(self):
        priority = self.random.choice(PRIORITIES)
        for _ in range(20):
            self.raise_(type="loop", priority=priority, ack=False)

    def do_silence(self):
        silence = Silence(
            id=self.random.choice("ab"),
            at=self.maybe(["area:den"]),
            type=self.random.choice(TYPES),
            include_critical=self.random.random() < 0.3,
            since=self.now,
            until=self.now + self.random.choice(WAITS),
            by="Alice",
        )
        self.engine.silence(silence, self.now)

    def do_unsilence(self):
        self.engine.unsilence(None, self.now)

    def do_fire(self):
        """Raise a critical that is like nothing before it, and see it set out."""
        if self.flying:
            return
        self.fires += 1
        self.attempts.clear()
        case = self.raise_(
            f"Fire {self.fires}", type="loop", priority=Priority.CRITICAL, ack=False
        )
        tried = {each.key for _, each in self.attempts}
        for each in case.deliveries:
            assert each.state != "held", "a new critical was held"
            assert each.reason.why not in ("quota", "counted", "in_group"), (
                "it gave way"
            )
            is_paced = each.channel == "wall" or self.moods.get(each.channel) in (
                "moody",
                "slow",
            )
            lane = self.engine._parts.dispatcher.lanes._lanes.get(
                (each.channel, each.destination)
            )
            if (
                each.state == "waiting"
                and not is_paced
                and lane.closed_until <= self.now
            ):
                assert each.key in tried, "a new critical waited"

    def calm_down(self):
        self.moods.clear()
        self.engine.resume()
        for key in list(self.flying):
            self._land(key, Accepted())
        self.do_unsilence()
        for alert, sensor in [each for each in self.wrong if each[0] == "bridge"]:
            self._set(alert, sensor, False)
        self.decide()
        self.advance(20 * 60)
        self._check_nothing_is_hidden()
        cases = self.engine.view.cases.values()
        self.engine.resolve(
            [c.uid for c in cases if c.notification.incident], None, self.now
        )
        super().calm_down()

    def _check_nothing_is_hidden(self):
        """A member counts as told only where a message of its group has really gone."""
        groups = self.engine._parts.ledger.groups
        for case in self.engine.view.cases.values():
            for each in case.deliveries:
                if (
                    each.ending == "grouped"
                    and not each.round.is_follow_up
                    and case.state == "open"
                ):
                    assert any(
                        other.state in MADE and other.destination == each.destination
                        for member in groups.members(case.notification.group.uid)
                        for other in member.deliveries
                    ), "a member was hidden behind a message that never went"
                assert (
                    case.state != "open"
                    or not each.hold
                    or each.hold.kind
                    not in (
                        "silence",
                        "suppression",
                        "respite",
                    )
                ), "a hold outlasted its cause"


CALM_DEEDS = DEEDS | {
    Walk.do_raise: 3,
    CalmWalk.do_storm: 8,
    CalmWalk.do_flap: 3,
    CalmWalk.do_run_away: 2,
    CalmWalk.do_silence: 2,
    CalmWalk.do_unsilence: 1,
    CalmWalk.do_fire: 4,
}


def test_calm_never_costs_an_alarm():
    bundles, fires = set(), 0
    for seed in range(60):
        try:
            check(walk := CalmWalk(seed), 40, CALM_DEEDS)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        fires += walk.fires
        bundles |= {
            a.delivery.bundle.kind
            for a in walk.announced
            if a.delivery and a.delivery.bundle
        }
    assert fires > 50
    assert bundles >= {"group", "runaway", "backlog", "digest"}
