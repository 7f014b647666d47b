"""Long work is done in slices, and anything may happen between two slices."""

import pytest

from custom_components.notify_tree.engine import (
    DAY,
    Accepted,
    Answerer,
    Attempt,
    Digest,
    Failure,
    Grouping,
    Priority,
    Quota,
    Request,
    Rule,
    Silence,
)
from custom_components.notify_tree.engine.model.delivery import MADE
from custom_components.notify_tree.engine.state.budgets import SUMMARISE_EVERY
from custom_components.notify_tree.engine.state.sliced_work import STEPS_IN_SLICE

from .world import World, person

HELD = 2 * STEPS_IN_SLICE


def silenced(people=("ann",), **fields):
    """Return a world in which a silence that holds many has just run out."""
    world = World([person(key) for key in people])
    until = world.now + 60
    everything = {"at": None, "type": None, "include_critical": False}
    silence = Silence(id="s", since=0, until=until, by="Ann", **everything)
    world.engine.silence(silence, world.now)
    cases = [world.raise_(f"Held {n}", **fields) for n in range(HELD)]
    world.now = until
    return world, cases


def counts(world):
    """Return how many notifications each message that was sent stood for."""
    listings = (d.listing for _, d in world.sent)
    return [listing.count if listing else 1 for listing in listings]


def test_many_held_go_as_one_summary_in_small_slices():
    world, cases = silenced(("ann", "ben"))
    sizes = [len(decisions) for decisions in world.slices()]
    assert max(sizes) <= 6 * STEPS_IN_SLICE
    assert counts(world) == [HELD, HELD]
    assert all(d.state in MADE for case in cases for d in case.deliveries)
    assert not any(case.live for case in world.engine.view.cases.values())


def test_a_critical_goes_at_once_between_any_two_slices():
    world, _ = silenced()
    for number, _ in enumerate(world.slices()):
        leak = Request(message=f"Leak {number}", priority=Priority.CRITICAL, ack=False)
        case = world.engine.raise_(leak, world.now)
        decisions = world.carry_out(brief=True)
        assert [d.case for d in decisions if isinstance(d, Attempt)] == [case]
        if not world.engine.is_busy:
            break
    assert number > 10


@pytest.mark.parametrize("slices", range(1, 20, 3))
def test_a_restart_between_two_slices_loses_and_repeats_nothing(slices):
    world, cases = silenced()
    for _ in range(slices):
        world.carry_out()
    world.carry_out(brief=True)  # or an outcome would be lost, as if in flight
    world.restart()
    known = world.engine.view.cases
    assert all(known[case.uid].deliveries[0].state in MADE for case in cases)
    assert sum(counts(world)) == HELD


@pytest.mark.parametrize("held_for", ["a digest", "a runaway"])
def test_what_comes_during_a_release_waits_for_the_next(held_for):
    rules = [Rule(name="r", digest=Digest(every=SUMMARISE_EVERY))]
    world = World([person("ann")], rules=rules if held_for == "a digest" else ())
    world.provider = lambda _: Accepted(quota=Quota(400, world.now + DAY))
    for number in range(HELD):
        world.raise_(f"Held {number}")
    world.told()
    world.now += SUMMARISE_EVERY

    for _ in range(3):
        world.carry_out()
    assert world.engine.is_busy
    late = world.raise_("Late")

    assert world.told() == ["ann"]
    world.advance(SUMMARISE_EVERY)
    assert late.deliveries[0].state in MADE


def test_a_change_at_every_slice_does_not_keep_the_summary_back():
    world, cases = silenced()
    resolved = 0
    for _ in world.slices():
        if not world.sent:
            resolved += 1
            world.engine.resolve([cases[-resolved].uid], None, world.now)
    [count] = counts(world)
    assert HELD - resolved <= count < HELD
    assert resolved < 40
    assert all(case.deliveries[0].state in MADE for case in cases[:-resolved])


def test_a_silence_that_is_ended_early_releases_one_summary():
    world, _ = silenced()
    world.now -= 30
    world.engine.unsilence(None, world.now)
    world.decide()
    assert counts(world) == [HELD]


def test_a_long_backlog_goes_as_one_summary_after_a_restart():
    world = World([person("ann")])
    accept, world.provider = world.provider, lambda _: Failure("it is down")
    for number in range(HELD):
        world.raise_(f"Late {number}")
    world.provider = accept
    world.restart(down_for=600)
    assert counts(world) == [HELD]


def test_a_group_that_is_answered_between_two_slices_does_not_ring():
    world = World([person("ann")], rules=[Rule(name="all", group=Grouping())])
    cases = [world.raise_(f"Member {n}", ack=True) for n in range(HELD)]
    world.now += 30
    while not any(case.deliveries[0].bundle for case in cases):
        world.carry_out()
    assert not cases[-1].deliveries[0].bundle
    admin = Answerer(way="action", trusted=True)
    world.engine.answer([case.uid for case in cases], admin, None, world.now)
    world.decide()
    assert world.sent == []
    assert not any(case.live for case in world.engine.view.cases.values())
