"""What a preview says is what a raise then does, in random homes at random times."""

import pytest

from custom_components.notify_tree.engine import DAY, Request, RoundKind, make_preview
from custom_components.notify_tree.engine.model.delivery import MADE

from .test_random_walk import PLACES, PRIORITIES, THREADS, TYPES, Walk

FORESEEN = (RoundKind.FIRST, RoundKind.STEP, RoundKind.ADMINS)


def story(delivery, sent_at):
    return (
        delivery.round,
        delivery.party,
        delivery.destination,
        delivery.created_at,
        sent_at,
    )


def check(walk):
    random, maybe = walk.random, walk.maybe
    walk.advance(random.uniform(0, 2 * DAY))
    for _ in range(random.randint(0, 12)):
        # A preview leaves out other notifications' reminders.
        walk.attempt(
            random.choice((walk.do_snooze, walk.do_set_preferences, walk.do_wait))
        )
        walk.attempt(lambda: walk.do_raise(repeat=()))
    request = Request(
        type=random.choice(TYPES),
        source=random.choice(PLACES),
        priority=random.choice(PRIORITIES),
        thread=maybe(THREADS),
        to=maybe([("bob",), ("nobody",)], 0.2),
        expires_after=maybe([60, 3600], 0.1),
    )
    before = [repr(list(each)) for each in walk.engine.entries()]
    foreseen = make_preview(walk.engine, request, walk.now).deliveries
    assert [repr(list(each)) for each in walk.engine.entries()] == before

    case = walk.engine.raise_(request, walk.now)
    walk.decide()
    walk.advance(2 * DAY)
    assert [story(each.delivery, each.sent_at) for each in foreseen] == [
        # A channel's pace may put a message a second or two behind the others.
        story(
            each, pytest.approx(each.updated_at, abs=5) if each.state in MADE else None
        )
        for each in case.deliveries
        if each.round.kind in FORESEEN
    ]
    return foreseen


def test_a_preview_says_who_is_told_and_when():
    seen = set()
    for seed in range(200):
        try:
            foreseen = check(Walk(seed))
        except Exception as error:
            error.add_note(f"seed {seed}")
            raise
        sent = [each.delivery for each in foreseen if each.sent_at]
        seen |= {each.round.kind for each in sent} | {
            d.hold.kind for d in sent if d.hold
        }
    assert seen >= {"first", "step", "admins", "digest", "quiet_hours", "snooze"}
