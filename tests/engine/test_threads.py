"""What a newer notification inherits from its thread, and what it must not."""

import pytest

from custom_components.notify_tree.engine import DAY, Answerer, Audience, Rule, Step

from .world import World, person


@pytest.fixture
def world():
    step = Step(after=120, to=Audience(("ned",)))
    rule = Rule(name="leak", types=("leak",), to=Audience(("ann",)), escalate=(step,))
    return World([person("ann"), person("ben"), person("ned", at=())], rules=[rule])


@pytest.mark.parametrize("type_", ["leak", "general"])
def test_one_for_other_people_does_not_stop_the_escalation(world, type_):
    leak = world.raise_(type="leak", thread="t")
    other = world.raise_(type=type_, thread="t", to=("ben",), ack=True)
    world.engine.answer(
        [other.uid], Answerer(way="push", person="ben"), None, world.now
    )
    world.decide()
    world.advance(120)
    assert [each.uid for _, each in world.sent if each.person == "ned"] == [leak.uid]


def test_a_private_one_is_not_carried_to_those_escalated_to(world):
    world.raise_(type="leak", thread="t")
    world.advance(120)
    world.told()
    world.raise_(thread="t", to=("ben",), ack=True)
    assert world.told() == ["ben"]


def test_a_thread_left_unanswered_long_ago_escalates_afresh(world):
    for _ in range(2):
        world.raise_(type="leak", thread="t")
        assert world.told() == ["ann"]
        world.advance(DAY)
        assert world.told() == ["ned"]
    assert sum(each.happening == "escalated" for each in world.announced) == 2


def test_an_answer_about_another_place_does_not_stop_the_escalation():
    rule = Rule(name="leak", escalate=(Step(after=120, to=Audience(("ned",))),))
    people = [
        person("ann", at=("area:a",)),
        person("ben", at=("area:b",)),
        person("ned", at=()),
    ]
    world = World(people, rules=[rule], parents={"area:a": (), "area:b": ()})
    first, second = (world.raise_(thread="t", source=f"area:{each}") for each in "ab")
    world.engine.answer(
        [second.uid], Answerer(way="push", person="ben"), None, world.now
    )
    world.decide()
    world.advance(120)
    assert [each.uid for _, each in world.sent if each.person == "ned"] == [first.uid]
