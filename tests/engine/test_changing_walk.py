"""People, addresses, channels and rules come, go and are renamed while messages wait."""

from dataclasses import replace
from itertools import count

from custom_components.notify_tree.engine import (
    HOME,
    Audience,
    EventKind,
    Priority,
    Roster,
    Rule,
    Step,
)
from custom_components.notify_tree.engine.model.delivery import MADE

from .test_random_walk import CHANNELS, DEEDS, Walk, check
from .world import person

SECRET_FOR = ("carol", "dana")


class ChangingWalk(Walk):
    """It has a contact too, and a private rule whose references may break."""

    def __init__(self, seed):
        self.serial = count()
        self.cases = {}
        super().__init__(seed)
        people = [replace(p, identity=p.key) for p in self.roster.people.values()]
        people.append(person("dana", at=(), apps=(), email="dana@example.com"))
        secret = Rule(
            name="secret",
            types=("secret",),
            to=Audience(SECRET_FOR),
            via=self.maybe([("mail",), ("push", "sms")]),
            escalate=(Step(after=120, to=Audience(("dana",)), via=("mail",)),),
        )
        # The other rules leave the secrets alone.
        rules = [
            replace(r, types=r.types or ("leak", "door"))
            for r in self.roster.rules.values()
        ]
        channels = [replace(c, address=c.name) for c in self.roster.channels.values()]
        self._rebuild(people=people, channels=channels, rules=[*rules, secret])

    def _rebuild(self, **parts):
        now = {
            part: list(getattr(self.roster, part).values())
            for part in ("people", "channels", "rules")
        }
        self.roster = Roster(self.tree, **now | parts)
        if self.random.random() < 0.3:
            self.flying.clear()
            self.restart()

    def _change(self, part, change):
        """Replace a random person, channel or rule with what `change` makes of it."""
        if every := list(getattr(self.roster, part).values()):
            chosen = every.pop(self.random.randrange(len(every)))
            self._rebuild(**{part: every + change(chosen)})

    def do_remove(self):
        self._change(self.random.choice(("people", "channels")), lambda _: [])

    def do_rename_person(self):
        self._change("people", lambda p: [replace(p, key=f"key{next(self.serial)}")])

    def do_rename_channel(self):
        self._change(
            "channels", lambda c: [replace(c, name=f"name{next(self.serial)}")]
        )

    def do_change_rule(self):
        def changed(rule):
            renamed = replace(rule, name=f"rule{next(self.serial)}")
            return [renamed] if rule.types == ("secret",) or self.maybe([True]) else []

        self._change("rules", changed)

    def do_correct_address(self):
        new = next(self.serial)
        fields = self.random.choice(
            (
                {"email": f"{new}@example.com"},
                {"email": None},
                {"email": "all@example.com"},
                {"apps": (f"app{new}",)},
                {"phone": f"+{new}"},
            )
        )
        self._change("people", lambda each: [replace(each, **fields)])

    def do_share_address(self):
        email = f"{next(self.serial)}@example.com"
        people = self.roster.people.values()
        self._rebuild(people=[replace(each, email=email) for each in people])

    def do_change_via(self):
        via = self.maybe(list(zip(self.roster.channels)) or [None], 0.8)
        self._change("people", lambda each: [replace(each, via=via)])

    def do_add_person(self):
        key = f"new{next(self.serial)}"
        self._rebuild(people=[*self.roster.people.values(), person(key, identity=key)])

    def do_add_channel(self):
        if (added := self.random.choice(CHANNELS)).name not in self.roster.channels:
            self._rebuild(channels=[*self.roster.channels.values(), added])

    def do_raise_secret(self):
        self.do_raise(
            type="secret", to=None, via=None, id=None, thread=None, source=HOME
        )

    def do_raise(self, **fields):
        super().do_raise(**fields)
        self.cases[self.raised[-1]] = None

    def decide(self):
        super().decide()
        live = self.engine.view.cases
        self.cases.update({uid: live[uid] for uid in self.cases.keys() & live.keys()})

    def _provide(self, delivery):
        channel = self.roster.channels[delivery.channel]
        if delivery.person:
            addressee = self.roster.people[delivery.person]
            own = {*addressee.apps, addressee.email, addressee.phone}
            assert delivery.destination.partition(":")[2] in own, (
                "sent to an old address"
            )
        case = self.engine.view.cases[delivery.uid]
        items = (
            self.engine._parts.ledger.bundles.carried(delivery.bundle.id)
            if delivery.bundle
            else ()
        )
        for each in (case, *(self.engine.view.cases[uid] for uid, _ in items)):
            notification = each.notification
            if (
                notification.type == "secret"
                and notification.priority < Priority.CRITICAL
            ):
                assert not channel.shared, "a secret went to a shared channel"
                is_meant = addressee.name.lower() in SECRET_FOR
                assert is_meant or addressee.admin, "a secret went to someone else"
        return super()._provide(delivery)

    def calm_down(self):
        self.engine.resume()
        self.decide()
        # Long enough for every step, and for a critical that fails to count as stuck.
        self.advance(30 * 60)
        check_criticals(self, self.cases.values())
        super().calm_down()


CHANGES = {
    deed: weight for deed, weight in DEEDS.items() if deed is not Walk.do_reconfigure
}
CHANGES |= {
    ChangingWalk.do_raise: CHANGES.pop(Walk.do_raise),
    ChangingWalk.do_raise_secret: 5,
    ChangingWalk.do_remove: 2,
    ChangingWalk.do_rename_person: 2,
    ChangingWalk.do_rename_channel: 2,
    ChangingWalk.do_change_rule: 1,
    ChangingWalk.do_correct_address: 3,
    ChangingWalk.do_share_address: 2,
    ChangingWalk.do_change_via: 2,
    ChangingWalk.do_add_person: 1,
    ChangingWalk.do_add_channel: 1,
}


def check_criticals(walk, cases):
    """Each was sent, or ended by a person, or the admins were told that it was not."""
    alarmed = {
        each.case.uid
        for each in walk.announced
        if each.happening is EventKind.FAILED and each.delivery is None
    }
    for case in cases:
        if case.notification.priority is Priority.CRITICAL:
            assert (
                any(each.state in MADE for each in case.messages())
                or case.uid in alarmed
                or not case.facts.open
                or any(case.parties.values())
                or any(
                    each.ending in ("covered", "calmed", "rule_off")
                    and each.priority is Priority.CRITICAL
                    for each in case.deliveries
                )
            ), "a critical ended in silence"


def test_nothing_goes_astray_and_no_critical_ends_in_silence():
    moved = 0
    for seed in range(150):
        try:
            check(walk := ChangingWalk(seed), deeds=CHANGES)
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        moved += sum(each.moved_from is not None for _, each in walk.sent)
    assert moved > 20
