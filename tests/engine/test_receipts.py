"""What follows a provider's acceptance: an SMS's receipt, and the end of a call."""

from dataclasses import replace
from itertools import count
from random import Random

import pytest

from custom_components.notify_tree.engine import (
    DAY,
    HOUR,
    SENDING,
    Accepted,
    Answerer,
    Arrived,
    Audience,
    EventKind,
    Failure,
    Grouping,
    Priority,
    Roster,
    Rule,
    Step,
    Text,
)
from tests.cluster.test_standby import Pair

from .world import CALL, MAIL, PUSH, SMS, World, person

OMA = person("oma", apps=(), phone="oma", email="mail", via=("sms", "call"))
ADMIN = person("admin", admin=True, at=())
LOST = Failure("blocked", permanent=True)
MISSED = Failure("nobody picked up")
ALARM = {"priority": Priority.CRITICAL, "ack": True}
GROUPED = Rule(name="group", group=Grouping(wait=10))
TO_ADMIN_LATER = Rule(
    name="steps", escalate=(Step(after=HOUR, to=Audience(("admin",))),)
)


def with_references(world):
    numbers = count()
    world.provider = lambda delivery: Accepted(
        reference=f"r{next(numbers)}" if delivery.reach in ("sms", "voice") else None
    )
    return world


def home(channel, *, fallback=None, rules=(), receipt=None):
    channels = [replace(channel, fallback=fallback), MAIL, PUSH]
    places = {"area:a": (), "area:b": ()}
    world = with_references(World([OMA, ADMIN], channels, rules, places))
    world.reporter = lambda _: receipt
    return world


def on(case, channel):
    return [each for each in case.deliveries if each.channel == channel.name]


def happened(world, happening):
    """Return the channel of each event, or None where it reached nobody."""
    return [
        each.delivery and each.delivery.channel
        for each in world.announced
        if each.happening is happening
    ]


def test_an_sms_is_sent_at_once_and_confirmed_later():
    world = home(SMS)
    case = world.raise_()
    world.advance(20)
    assert (on(case, SMS)[0].state, on(case, SMS)[0].confirmed_at) == ("sent", None)

    world.reporter = lambda _: Arrived()
    world.advance(DAY)

    assert on(case, SMS)[0].confirmed_at == case.notification.raised_at + 30
    assert (len(world.inquiries), case.live) == (3, False)
    assert happened(world, EventKind.DELIVERED) == ["sms"]


def test_a_carrier_that_never_reports_is_no_failure_and_is_asked_ever_less():
    world = home(SMS, fallback="mail")
    case = world.raise_(priority=Priority.HIGH)

    world.advance(DAY)

    times = [at - case.notification.raised_at for at, _ in world.inquiries]
    assert (times[:4], times[-1], len(times)) == ([5, 15, 30, 60], 2 * HOUR, 12)
    assert (on(case, SMS)[0].state, case.live) == ("sent", False)
    assert (world.told(), happened(world, EventKind.FAILED)) == (["oma"], [])


@pytest.mark.parametrize("down_for", [None, DAY / 2])
def test_an_undelivered_sms_falls_back(down_for):
    world = home(SMS, fallback="mail", receipt=LOST)
    uid = world.raise_(priority=Priority.HIGH).uid
    if down_for:
        world.restart(down_for)

    world.advance(HOUR)

    [sms] = on(world.engine.view.cases[uid], SMS)
    assert [mark.state for mark in sms.whole_trail] == ["sent", "failed"]
    assert world.told() == ["mail", "oma"]
    assert happened(world, EventKind.FAILED) == ["sms"]


def test_an_undelivered_sms_has_reached_nobody():
    world = home(SMS, receipt=LOST)
    world.raise_(priority=Priority.HIGH)
    assert world.told() == ["oma"]

    world.advance(5)

    assert (world.told(), happened(world, EventKind.FAILED)) == (
        ["admin"],
        ["sms", None],
    )


def test_an_undelivered_sms_brings_no_words_that_were_replaced():
    world = home(SMS, fallback="mail", receipt=LOST)
    world.raise_("Open", thread="door", priority=Priority.HIGH)
    world.raise_("Shut", thread="door")

    world.advance(HOUR)

    assert world.told() == ["oma", "oma"]


@pytest.mark.parametrize(
    ("receipt", "fallback", "state", "told"),
    [
        (Arrived(), None, "sent", ["oma"]),
        (None, None, "sent", ["oma"]),
        (LOST, "mail", "failed", ["mail", "oma"]),
        (LOST, None, "failed", ["admin", "oma"]),
    ],
)
def test_a_summarys_items_share_its_receipt(receipt, fallback, state, told):
    world = home(SMS, fallback=fallback, rules=[GROUPED], receipt=receipt)
    uids = [world.raise_(text, priority=Priority.HIGH).uid for text in "ab"]
    world.advance(11)
    world.restart()

    world.advance(DAY)

    for case in map(world.engine.view.cases.get, uids):
        item = on(case, SMS)[0]
        assert (item.state, case.live) == (state, False)
        assert bool(item.confirmed_at) is (receipt == Arrived())
    assert world.told() == told
    assert len({delivery.key for _, delivery in world.inquiries}) == 1


def test_a_floods_receipts_are_asked_for_a_few_at_a_time():
    world = home(replace(SMS, daily_limit=10_000), receipt=Arrived())
    cases = [world.raise_(str(number)) for number in range(300)]
    world.now += 5

    first = world.engine.decide(world.now)
    assert (len(first), world.engine.decide(world.now)) == (4, [])
    for inquiry in first:
        world.engine.take_receipt(inquiry.delivery, Arrived(), world.now)
    world.decide()

    assert all(on(case, SMS)[0].confirmed_at for case in cases)


def test_a_receipt_is_asked_of_a_renamed_channel():
    world = home(SMS, receipt=Arrived())
    world.raise_()
    world.roster = Roster(world.tree, [OMA], [replace(SMS, name="text")])
    world.now += 5

    [inquiry] = [e for e in world.engine.decide(world.now) if hasattr(e, "delivery")]

    assert inquiry.channel == "text"


def test_a_site_that_could_not_send_learns_that_anothers_sms_reached_nobody():
    pair = Pair(at_house=[ADMIN], at_cabin=[OMA])
    for world, people, channel in (
        (pair.house, [ADMIN], PUSH),
        (pair.cabin, [OMA], SMS),
    ):
        world.roster = Roster(world.tree, people, [channel])
    with_references(pair.cabin)
    pair.advance(10)
    pair.house.raise_(priority=Priority.HIGH)
    pair.advance(300)
    assert (pair.house.told(), pair.cabin.told()) == ([], ["oma"])

    pair.cabin.reporter = lambda _: LOST
    pair.advance(300)

    assert (pair.house.told(), pair.cabin.told()) == (["admin"], [])


def test_a_call_is_sent_only_once_it_is_picked_up():
    world = home(CALL, fallback="mail")
    case = world.raise_(**ALARM)
    world.advance(100)
    [call] = on(case, CALL)
    assert (call.state, call.shown_reason.why) == ("ringing", "calling")
    assert happened(world, EventKind.DELIVERED) == []

    world.reporter = lambda _: Arrived()
    world.advance(HOUR)

    [call] = on(case, CALL)
    assert (call.state, call.tries.made, bool(call.confirmed_at)) == ("sent", 1, True)
    assert (world.told(), happened(world, EventKind.DELIVERED)) == (["oma"], ["call"])


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(("fallback", "then"), [("mail", "mail"), (None, "admin")])
def test_a_missed_call_is_made_twice_more_and_then_passed_on(fallback, then, restarts):
    world = home(CALL, fallback=fallback, rules=[TO_ADMIN_LATER], receipt=MISSED)
    start = world.raise_(**ALARM).notification.raised_at

    for _ in range(60):
        world.advance(3)
        if restarts:
            world.restart()

    assert [(at - start, d.destination.split(":")[1]) for at, d in world.sent] == [
        (0, "oma"),
        (35, "oma"),
        (70, "oma"),
        (75, then),
    ]


@pytest.mark.parametrize("after", [2, 20, 37, 50])
def test_renaming_its_channel_adds_no_call(after):
    world = home(CALL, rules=[TO_ADMIN_LATER], receipt=MISSED)
    world.raise_(**ALARM)
    world.advance(after)

    oma = replace(OMA, via=("ring",))
    world.roster = Roster(world.tree, [oma, ADMIN], [replace(CALL, name="ring"), PUSH])
    world.decide()
    world.advance(300)

    assert world.told().count("oma") == 3


def test_a_call_that_cannot_be_connected_falls_back_at_once():
    world = home(CALL, fallback="mail", receipt=LOST)
    world.raise_(**ALARM)
    world.advance(5)
    assert world.told() == ["mail", "oma"]


def test_a_redial_that_the_provider_keeps_refusing_falls_back():
    world = home(CALL, fallback="mail", receipt=MISSED)
    world.raise_(**ALARM)
    world.provider = lambda d: Failure("down") if d.is_call else Accepted()
    world.advance(65)
    assert world.told() == ["mail", "oma"]


def test_a_call_keeps_its_line_through_a_restart():
    world = home(CALL)
    world.raise_("First", **ALARM)
    world.advance(200)
    world.raise_("Second", **ALARM)

    world.restart()

    assert world.told() == ["oma"]


def test_a_call_whose_end_is_never_known_counts_as_missed():
    world = home(CALL, fallback="mail")
    case = world.raise_(**ALARM)

    world.advance(HOUR)

    assert world.told() == ["admin", "mail", "oma", "oma", "oma"]
    assert on(case, CALL)[0].state == "failed"


@pytest.mark.parametrize(
    ("priority", "channels"),
    [(Priority.HIGH, {"push"}), (Priority.CRITICAL, {"call", "push"})],
)
def test_admins_are_called_only_about_what_the_channel_carries(priority, channels):
    admin = person("admin", admin=True, at=(), phone="admin")
    ways = [replace(CALL, min_priority=Priority.CRITICAL), PUSH]
    world = with_references(World([admin], ways))

    world.raise_(priority=priority)

    assert {delivery.channel for _, delivery in world.sent} == channels


def test_an_answer_elsewhere_ends_the_redials():
    world = home(CALL, receipt=MISSED)
    case = world.raise_(**ALARM)
    world.engine.answer(
        [case.uid], Answerer(way="action", trusted=True), None, world.now
    )

    world.advance(HOUR)

    assert (world.told(), on(case, CALL)[0].reason.why) == (["oma"], "answered")


@pytest.mark.parametrize("rules", [[], [GROUPED]])
def test_an_all_clear_makes_no_call(rules):
    world = home(CALL, rules=rules, receipt=Arrived())
    cases = [world.raise_(text, **ALARM) for text in "ab"]
    world.advance(60)
    world.told()

    world.engine.resolve([case.uid for case in cases], Text(None, "Dry"), world.now)
    world.decide()
    world.advance(HOUR)

    assert world.told() == []
    assert on(cases[0], CALL)[-1].reason.why == "no_call"


def test_another_site_calls_if_the_caller_dies_while_it_rings():
    pair = Pair(at_house=[OMA], at_cabin=[OMA])
    for world in (pair.house, pair.cabin):
        world.roster = Roster(world.tree, [OMA], [CALL])
        with_references(world)
    pair.advance(10)
    pair.house.raise_(**ALARM)
    pair.advance(20)
    assert (pair.house.told(), pair.cabin.told()) == (["oma"], [])

    pair.crash(pair.house)
    pair.advance(150)

    assert pair.cabin.told() == ["oma"]


@pytest.mark.parametrize("seed", range(4))
def test_whatever_happens_a_line_has_one_call_and_every_wait_ends(seed):
    chance, numbers = Random(seed), count()
    grouped = replace(GROUPED, types=("many",))
    ways = [replace(CALL, fallback="sms"), replace(SMS, fallback="mail"), MAIL, PUSH]
    world = World([OMA, ADMIN], ways, [grouped, TO_ADMIN_LATER])
    world.reporter = lambda _: chance.choice([None, None, Arrived(), MISSED, LOST])
    world.provider = lambda delivery: chance.choice(
        [Failure("down")]
        + [
            Accepted(
                reference=f"r{next(numbers)}" if delivery.person == "oma" else None
            )
        ]
        * 4
    )

    for _ in range(80):
        uids = [case.uid for case in world.engine.view.watched()][-2:]
        match chance.randrange(9):
            case 0:
                world.restart(chance.choice([0, 40, HOUR]))
            case 1 if uids:
                by = Answerer(way="action", trusted=True)
                world.engine.answer(uids, by, None, world.now)
            case 2:
                world.engine.resolve(uids, Text(None, "Over"), world.now)
            case 3:
                world.roster = Roster(world.tree, [OMA, ADMIN], chance.sample(ways, 3))
            case 4:
                world.roster = Roster(world.tree, [OMA, ADMIN], ways, [grouped])
                world.engine.retry(uids, None, world.now)
            case _:
                world.raise_(
                    type=chance.choice(["one", "many"]),
                    thread=chance.choice([None, "door"]),
                    priority=chance.choice(list(Priority)),
                    ack=True,
                )
        world.decide()
        world.advance(chance.choice([0, 3, 20, 100]))
        assert (
            sum(each.state == "ringing" for _, each in world.engine.view.queued()) <= 1
        )

    world.advance(2 * DAY)
    rows = [d for case in world.engine.view.cases.values() for d in case.deliveries]
    assert [each for each in rows if each.awaits or each.state in SENDING] == []
