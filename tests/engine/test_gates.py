"""`admit` spares a message some gates, and must still say what the whole table would."""

from dataclasses import fields, replace
from datetime import time
from itertools import product

import pytest

from custom_components.notify_tree.engine import (
    HOUR,
    Actor,
    ActorKind,
    ChannelPolicy,
    Person,
    Preferences,
    Priority,
    QuietHours,
    Reach,
    Roster,
    Throttle,
)
from custom_components.notify_tree.engine.admission import calls, rehearsals
from custom_components.notify_tree.engine.admission.candidate import Moment
from custom_components.notify_tree.engine.admission.table import GATES
from custom_components.notify_tree.engine.model.delivery import Cause

from .world import MAIL, PUSH, World, person

ALL_DAY = QuietHours(time(1), time(23))
NUMBER = "+15550100"
# For each field, a value with which some gate is shut.
OF_PERSON = {
    "via": ("mail",),
    "min_priority": {"push": Priority.HIGH},
    "quiet_hours": ALL_DAY,
    "critical_only": True,
    "key": "someone_else",
    "apps": ("another_phone",),
}
OF_CHANNEL = {
    "min_priority": Priority.HIGH,
    "throttle": Throttle(max_per_day=1),
    "enabled": False,
    "quiet_hours": ALL_DAY,
    "aloud": True,
    "reach": Reach.VOICE,
    "name": "another_channel",
}
# No gate reads these fields, unless to find the address.
IDLE_OF_PERSON = (
    "name entity_id at email phone telegram language identity user_id admin"
    " speaking_apps"
)
IDLE_OF_CHANNEL = (
    "at fallback allow_answers language person address updatable pace for_programs"
    " daily_quota identity"
)


def test_a_new_field_is_considered_here():
    for kind, restricting, idle in (
        (Person, OF_PERSON, IDLE_OF_PERSON),
        (ChannelPolicy, OF_CHANNEL, IDLE_OF_CHANNEL),
    ):
        assert {each.name for each in fields(kind)} == {*restricting, *idle.split()}


def verdicts(of_person=None, of_channel=None, preferences=None, **request):
    """Return what `admit` and the whole table say, for every cause at every moment."""
    alice = person("alice", phone=NUMBER, email="alice@example.com")
    way = replace(PUSH, **{k: v for k, v in (of_channel or {}).items() if k == "reach"})
    world = World([alice], (way, MAIL))
    case = world.raise_(via=("push",), **request)
    delivery = next(each for each in case.deliveries if each.channel == "push")
    channel = replace(PUSH, **of_channel or {})
    world.roster = Roster(
        world.tree, [replace(alice, **of_person or {})], (channel, MAIL)
    )
    if preferences:
        world.engine.set_preferences("alice", preferences, world.now)
    admission, now = world.engine._parts.admission, world.now + HOUR
    for _ in range(20):
        calls.count(admission, case.notification, delivery.destination, now)
        rehearsals.count(admission, admission.candidate(case, delivery), now)
        world.engine._parts.dispatcher.count(admission.candidate(case, delivery), now)
    admitted, whole = [], []
    for cause, moment in product(Cause, Moment):
        it = admission.candidate(case, replace(delivery, cause=cause))
        admitted.append(admission.admit(it, moment, now))
        asked = (g for g, causes, at in GATES if cause in causes and moment in at)
        whole.append(next(filter(None, (g(admission, it, now) for g in asked)), None))
    return admitted, whole


def test_nothing_stops_a_plain_message():
    admitted, whole = verdicts()
    assert not any(admitted + whole)


@pytest.mark.parametrize(
    "restriction",
    [
        *({"of_person": {key: value}} for key, value in OF_PERSON.items()),
        *({"of_channel": {key: value}} for key, value in OF_CHANNEL.items()),
        {"preferences": Preferences(muted_types=("*",))},
        {"preferences": Preferences(min_priority={"push": Priority.HIGH})},
        {"preferences": Preferences(own_quiet_hours=True, quiet_hours=ALL_DAY)},
        {
            "rehearsal": True,
            "to": ("alice",),
            "raised_by": Actor(ActorKind.PERSON, "alice", trusted=False),
        },
    ],
    ids=lambda each: str(each)[:50],
)
def test_a_lone_restriction_is_heeded(restriction):
    admitted, whole = verdicts(**restriction)
    assert any(whole)
    assert admitted == whole
