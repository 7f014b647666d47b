"""Routing agrees with a naive reading of the contract, in random homes."""

from collections import Counter
from dataclasses import replace
from random import Random

import pytest

from custom_components.notify_tree.engine import (
    FIRST_ROUND,
    Audience,
    ChannelPolicy,
    DeliveryState,
    Digest,
    Person,
    Priority,
    Reach,
    Rule,
)

from .world import World

TYPES = ("leak", "door", "chore.bins")


def random_home(random):
    def some(items, most=2):
        return tuple(
            random.sample(list(items), random.randint(1, min(most, len(items))))
        )

    def maybe(value, chance=0.4):
        return value if random.random() < chance else None

    parents = dict.fromkeys(("floor:0", "floor:1", "label:0", "label:1"), ())
    for kind, above in (("area", "floor"), ("device", "area")):
        for number in range(4):
            candidates = [node for node in parents if node.startswith(above)]
            label = maybe(f"label:{number % 2}")
            parent = maybe(random.choice(candidates), 0.8)
            parents[f"{kind}:{number}"] = tuple(filter(None, (parent, label)))
    nodes = ["home", "home", "home", *parents]
    channels = [
        ChannelPolicy(
            name=f"c{number}",
            reach=random.choice(list(Reach)),
            address=random.choice("xy"),
            at=some(nodes),
            min_priority=maybe(random.choice(list(Priority)), 0.3) or Priority.LOW,
            enabled=random.random() < 0.9,
        )
        for number in range(random.randint(1, 5))
    ]
    names = [channel.name for channel in channels]
    people = [
        Person(
            key=f"p{number}",
            at=maybe(some(nodes), 0.85) or (),
            email=maybe(random.choice(("a@x.org", "A@X.org", "b@x.org")), 0.7),
            phone=maybe(random.choice(("+1", "+2", "+3")), 0.7),
            telegram=maybe(f"notify.chat{number}"),
            addresses={name: random.choice("12") for name in some(names)},
            apps=some([f"app{number}a", f"app{number}b"]),
            via=maybe(some(names, 3), 0.2),
            min_priority=maybe({"*": random.choice(list(Priority))}, 0.2) or {},
            admin=random.random() < 0.3,
        )
        for number in range(random.randint(1, 5))
    ]
    audiences = ["scope", "everyone", "admins", "present", "away"]
    rules = [
        Rule(
            name=f"r{number}",
            enabled=random.random() < 0.85,
            types=maybe(some((*TYPES, "chore.*"))),
            at=maybe(some(nodes), 0.3),
            priorities=maybe(frozenset(some(Priority, 3)), 0.3),
            to=maybe(Audience(some(audiences + [each.key for each in people])), 0.7),
            via=maybe(some(names, 3)),
            priority=maybe(random.choice(list(Priority)), 0.3),
            digest=maybe(Digest(every=600), 0.25),
        )
        for number in range(random.randint(0, 4))
    ]
    world = World(people, channels, rules, parents)
    world.present = {each.key for each in people if random.random() < 0.5}
    return world, parents, nodes


def above(parents, *nodes):
    found = {"home", *nodes}
    for node in nodes:
        found |= above(parents, *parents.get(node, ()))
    return found


def audience_of(name, people, scope, present):
    in_scope = [each for each in people if scope & set(each.at)]
    return {
        "scope": in_scope,
        "everyone": [each for each in people if each.at],
        "admins": [each for each in people if each.admin],
        "present": [each for each in in_scope if each.key in present] or in_scope,
        "away": [each for each in in_scope if each.key not in present] or in_scope,
    }.get(name, [each for each in people if each.key == name])


def reference(world, parents, source, type_, raised):
    """Return each destination with whether it goes at once, and at what priority."""
    roster, scope = world.roster, above(parents, source)
    critical = raised is Priority.CRITICAL
    matching = [
        rule
        for rule in roster.rules.values()
        if (rule.enabled or not critical)
        and (not rule.types or any(type_.startswith(t.rstrip("*")) for t in rule.types))
        and (not rule.at or scope & set(rule.at))
        and (not rule.priorities or raised in rule.priorities)
    ] or [Rule(name="")]
    expected = {}
    written = tuple(name for each in matching if each.to for name in each.to.names)
    shared = {each.name for each in roster.shared}
    for own in (rule for rule in matching if rule.enabled):
        rule = replace(own, to=own.to or Audience(written or ("scope",)))
        if not own.to and own.via and {"scope", "everyone"}.isdisjoint(rule.to.names):
            rule = replace(rule, via=tuple(set(own.via) - shared) or None)
        priority = raised if critical or rule.priority is None else rule.priority
        at_once = rule.digest is None or priority is Priority.CRITICAL
        people = [
            person
            for name in rule.to.names
            for person in audience_of(
                name, roster.people.values(), scope, world.present
            )
        ]
        for channel in roster.channels.values():
            allowed = rule.via is None or channel.name in rule.via
            if not (allowed and channel.enabled and priority >= channel.min_priority):
                continue
            for address in addresses(channel, rule, people, priority, scope, parents):
                key = f"{channel.reach}:{address}"
                earlier = expected.get(key, (False, Priority.LOW))
                expected[key] = (earlier[0] or at_once, max(earlier[1], priority))
    return expected


def addresses(channel, rule, people, priority, scope, parents):
    if channel.reach is Reach.FIXED:
        if (
            rule.via
            or "everyone" in rule.to.names
            or ("scope" in rule.to.names and scope & set(channel.at))
        ):
            yield channel.address
        return
    for person in people:
        if (
            above(parents, *person.at) & set(channel.at)
            and (person.via is None or channel.name in person.via)
            and priority >= person.min_priority.get("*", Priority.LOW)
        ):
            listed = person.addresses.get(channel.name)
            own = {
                Reach.APP: person.apps,
                Reach.EMAIL: [person.email and person.email.lower()],
                Reach.SMS: [person.phone],
                Reach.VOICE: [person.phone],
                Reach.TELEGRAM: [person.telegram],
                Reach.LISTED: [listed and f"{channel.address}|{listed}"],
            }
            yield from filter(None, own[channel.reach])


@pytest.mark.parametrize("seed", range(4))
def test_who_gets_what_is_as_the_contract_says(seed):
    random, sent = Random(seed), 0
    for _ in range(250):
        world, parents, nodes = random_home(random)
        for _ in range(4):
            source, type_ = random.choice(nodes), random.choice(TYPES)
            priority = random.choice(list(Priority))

            case = world.raise_(source=source, type=type_, priority=priority)

            messages = [
                d for d in case.deliveries if d.state is not DeliveryState.SKIPPED
            ]
            assert {
                each.destination: (each.state is DeliveryState.SENT, each.priority)
                for each in messages
                if each.round == FIRST_ROUND
            } == reference(world, parents, source, type_, priority)
            counts = Counter((each.round, each.destination) for each in messages)
            assert max(counts.values(), default=1) == 1
            assert all(each.reason.sentence for each in case.deliveries)
            sent += len(messages)
    assert sent > 500
