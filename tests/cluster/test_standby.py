"""Who sends, told as stories of two engines."""

from dataclasses import replace
from datetime import time

import pytest

from custom_components.notify_tree.cluster.signing import BulletinCodec
from custom_components.notify_tree.engine import (
    DAY,
    HOUR,
    REPORTS,
    Accepted,
    Answerer,
    Audience,
    Failure,
    Priority,
    Profile,
    QuietHours,
    Rule,
    Step,
    Text,
)
from tests.engine.world import MAIL, World, person, reasons

WIRE = BulletinCodec("key")
ANN = person("ann", email="ann@example.com", admin=True)
BEN = person("ben", email="ben@example.com")

TO_BEN_LATER = Rule(
    name="r", to=Audience(("ann",)), escalate=(Step(after=300, to=Audience(("ben",))),)
)


class Pair:
    """A house and a cabin that hear each other, over the real wire format."""

    def __init__(self, at_house=(ANN,), at_cabin=(ANN,), cabin_rules=()):
        self.house = World(at_house, [MAIL], parents={"site:cabin": ()}, salt=1)
        self.cabin = World(
            at_cabin, [MAIL], cabin_rules, parents={"site:house": ()}, salt=2
        )
        self.members = {}
        self.wire = []
        self.join(self.house)
        self.join(self.cabin)
        self.advance(10)

    def join(self, world):
        name, other = ("house", "cabin") if world is self.house else ("cabin", "house")
        profile = Profile(site=name, instance=name, hear=(other,), takeover_after=120)
        self.members[world] = world.engine.join(profile, WIRE.hide, world.now)
        self.members[world].reconnected()

    def crash(self, world):
        del self.members[world]
        world.bulletins.clear()

    def start(self, world):
        world.now = max(self.house.now, self.cabin.now)
        world.restart(resume=False)
        self.join(world)
        self.advance(10)
        world.engine.resume()

    def advance(self, seconds):
        for _ in range(0, int(seconds), step := min(int(seconds), 5)):
            for world in self.members:
                world.decide()
            while sender := next((w for w in self.members if w.bulletins), None):
                self.wire.append(payload := WIRE.pack(sender.bulletins.pop(0)))
                for world in self.members.keys() - {sender}:
                    self.members[world].receive(WIRE.unpack(payload), world.now)
                    world.decide()
            for world in self.members:
                world.advance(step)

    def at_cabin(self, case):
        return self.cabin.engine.view.cases[case.uid]


def rounds(world, case):
    return [
        str(delivery.round) for _, delivery in world.sent if delivery.uid == case.uid
    ]


def test_an_origin_that_is_alive_keeps_its_duty_however_long_its_channel_fails():
    pair = Pair()
    pair.house.provider = lambda _: Failure("it is down")
    case = pair.house.raise_()
    pair.advance(600)
    assert reasons(pair.at_cabin(case)) == ["standing_by"]
    pair.house.provider = lambda _: Accepted()
    pair.advance(600)
    assert (pair.house.told(), pair.cabin.told()) == (["ann@example.com"], [])
    assert pair.at_cabin(case).deliveries[0].reason.sentence == "Sent by the site house"

    pair.wire.clear()
    pair.advance(600)
    assert not any(WIRE.unpack(payload).report for payload in pair.wire)
    assert [len(world.engine.view.cases) for world in pair.members] == [1, 1]
    assert not any(world.engine.view.shelf(REPORTS) for world in pair.members)


def test_a_destination_that_only_one_site_has_does_not_wait():
    pair = Pair(at_cabin=(ANN, BEN))
    pair.house.provider = lambda _: None
    pair.house.raise_()
    pair.advance(1)
    assert pair.cabin.told() == ["ben@example.com"]


def test_what_the_origin_fails_for_good_is_sent_by_a_standby():
    pair = Pair()
    pair.house.provider = lambda _: Failure("it was refused", permanent=True)
    pair.house.raise_()
    pair.advance(1)
    assert pair.cabin.told() == ["ann@example.com"]


@pytest.mark.parametrize(("at_cabin", "alarms"), [((ANN,), 0), ((), 1)])
def test_it_is_no_silent_alarm_if_another_site_tells_someone(at_cabin, alarms):
    pair = Pair(at_house=(), at_cabin=at_cabin)
    pair.house.raise_(priority=Priority.CRITICAL)
    pair.advance(10)
    failed = [
        [each for each in world.announced if each.happening == "failed"]
        for world in (pair.house, pair.cabin)
    ]
    assert [len(each) for each in failed] == [alarms, 0]


def test_what_both_sites_hold_overnight_is_released_once():
    napping = replace(ANN, quiet_hours=QuietHours(time(11), time(13)))
    pair = Pair((napping,), (napping,))
    pair.house.raise_("One")
    pair.house.raise_("Two")
    pair.advance(2 * HOUR)
    assert (len(pair.house.sent), pair.cabin.sent) == (1, [])


def test_a_standby_that_takes_over_keeps_to_quiet_hours():
    napping = replace(ANN, quiet_hours=QuietHours(time(11), time(13)))
    pair = Pair((napping,), (napping,))
    case = pair.house.raise_()
    pair.advance(1)
    pair.crash(pair.house)
    pair.advance(200)
    assert reasons(pair.at_cabin(case)) == ["quiet_hours"]


def test_reminders_go_on_through_an_absence_and_none_is_sent_twice():
    pair = Pair()
    case = pair.house.raise_(repeat=(300.0,), incident=True)
    pair.advance(400)
    pair.crash(pair.house)
    pair.advance(1500)
    pair.start(pair.house)
    pair.advance(700)
    pair.house.engine.resolve([case.uid], Text(None, "Dry"), pair.house.now)
    pair.advance(10)
    assert rounds(pair.cabin, case) == [f"reminder:{number}" for number in range(2, 7)]
    assert rounds(pair.house, case) == [
        "first", "reminder:1", "reminder:7", "reminder:8", "all_clear",
    ]  # fmt: skip


def test_a_silence_is_raised_once_and_cleared_and_not_shared():
    pair = Pair()
    pair.crash(pair.house)
    pair.advance(200)
    pair.start(pair.cabin)
    pair.advance(200)
    [silence] = pair.cabin.engine.view.cases.values()
    assert silence.notification.title == "The site house is silent"
    pair.start(pair.house)
    pair.advance(10)
    assert rounds(pair.cabin, silence) == ["first", "all_clear"]
    assert pair.house.engine.view.cases == {}


def test_replayed_bulletins_change_nothing_and_keep_no_site_alive():
    pair = Pair()
    pair.house.raise_()
    pair.advance(60)
    recorded = [b for b in map(WIRE.unpack, pair.wire) if b.profile.site == "house"]
    pair.crash(pair.house)
    pair.cabin.now += 2 * HOUR
    pair.start(pair.cabin)
    for _ in range(30):
        for bulletin in recorded:
            pair.members[pair.cabin].receive(bulletin, pair.cabin.now)
        pair.advance(5)
    types = [case.notification.type for case in pair.cabin.engine.view.cases.values()]
    assert types == ["notify_tree.site_silent"]


def test_a_site_whose_clock_was_set_back_is_heard_again():
    pair = Pair()
    pair.advance(60)
    pair.house.restart(down_for=-HOUR, resume=False)
    pair.join(pair.house)
    pair.advance(300)
    assert pair.members[pair.cabin].is_online("house")


def test_of_two_answers_the_earliest_wins_everywhere():
    pair = Pair((ANN, BEN), (ANN, BEN))
    case = pair.house.raise_(ack=True)
    pair.advance(1)
    for world, name, later in ((pair.house, "ann", 2), (pair.cabin, "ben", 1)):
        answerer = Answerer(way="push", person=name)
        world.engine.answer([case.uid], answerer, None, world.now + later)
    pair.advance(1)
    assert case.facts.answer.by == pair.at_cabin(case).facts.answer.by == "ben"


def test_what_is_private_or_local_stays_at_home():
    pair = Pair()
    pair.house.raise_("Secret", to=("ann",))
    case = pair.house.raise_(
        thread="door",
        via=("mail",),
        url="/map",
        image="camera.door",
        data={"tag": "door"},
    )
    pair.advance(1)
    assert not [p for p in pair.wire if b"Secret" in p or b"example.com" in p]
    heard = pair.at_cabin(case).notification
    assert (heard.source, heard.thread) == ("site:house", "house/door")
    assert (heard.via, heard.url, heard.image, heard.data) == (None, None, None, {})


def test_leaving_the_cluster_sends_what_stood_by():
    pair = Pair()
    pair.house.provider = lambda _: None
    pair.house.raise_()
    pair.advance(1)
    pair.cabin.restart()
    pair.cabin.engine.leave(pair.cabin.now)
    pair.cabin.decide()
    assert pair.cabin.told() == ["ann@example.com"]


def test_a_snooze_at_the_origin_holds_the_other_sites_reminders_too():
    pair = Pair()
    case = pair.house.raise_(repeat=(300.0,))
    pair.advance(1)
    pair.house.engine.snooze([case.uid], "ann", HOUR, pair.house.now)
    pair.advance(HOUR - 60)
    assert (len(pair.house.sent), pair.cabin.sent) == (1, [])


def test_snoozing_one_of_a_sites_notifications_holds_no_other():
    pair = Pair(at_cabin=(BEN,))
    case = pair.house.raise_(ack=True)
    pair.advance(1)
    pair.cabin.engine.snooze([case.uid], "ben", HOUR, pair.cabin.now)
    pair.house.raise_("Intruder")
    pair.advance(1)
    assert pair.cabin.told() == ["ben@example.com"] * 2


def test_what_is_critical_here_does_not_wait_for_the_origins_quiet_hours():
    napping = replace(ANN, quiet_hours=QuietHours(time(11), time(13)))
    pair = Pair((napping,), (napping,), [Rule(name="r", priority=Priority.CRITICAL)])
    pair.house.raise_()
    pair.advance(1)
    assert pair.cabin.told() == ["ann@example.com"]
    pair.advance(2 * HOUR)
    assert pair.house.told() == []


def test_a_round_that_the_origin_delivers_does_not_hand_on_elsewhere():
    pair = Pair(at_cabin=(replace(ANN, email=None), BEN), cabin_rules=[TO_BEN_LATER])
    pair.house.raise_()
    pair.advance(290)
    assert pair.cabin.told() == []
    pair.advance(20)
    assert pair.cabin.told() == ["ben@example.com"]


def test_nobody_waits_for_an_origin_that_has_lost_its_database():
    pair = Pair()
    pair.house.provider = lambda _: Failure("it is down")
    pair.house.raise_()
    pair.advance(60)
    pair.crash(pair.house)
    pair.house = World(
        [ANN], [MAIL], parents={"site:cabin": ()}, salt=3, now=pair.cabin.now
    )
    pair.join(pair.house)
    pair.advance(10)
    assert pair.cabin.told() == ["ann@example.com"]


def test_what_was_resolved_outside_the_cluster_ends_everywhere():
    pair = Pair(at_cabin=(BEN,))
    case = pair.house.raise_(repeat=(300.0,), incident=True)
    pair.advance(1)
    pair.crash(pair.house)
    pair.house.restart()
    pair.house.engine.resolve([case.uid], None, pair.house.now)
    pair.house.decide()
    pair.start(pair.house)
    pair.advance(310)
    assert pair.at_cabin(case).state == "resolved"


def test_catching_up_wakes_nobody_for_what_is_long_over():
    pair = Pair(at_cabin=(ANN, BEN), cabin_rules=[TO_BEN_LATER])
    house, cabin = pair.house, pair.cabin
    case = house.raise_(priority=Priority.CRITICAL)
    house.advance(30)
    house.engine.resolve([case.uid], None, house.now)
    house.decide()
    for world in (house, cabin):
        world.advance(HOUR)
    # What the broker has queued, one message at a time.
    house.bulletins = [each for each in house.bulletins if each.report]
    pair.advance(60)
    assert pair.at_cabin(case).state == "resolved"
    assert rounds(cabin, case) == []
    assert not [
        e
        for e in cabin.announced
        if e.happening == "escalated" and e.case.uid == case.uid
    ]


def test_old_news_goes_to_the_inbox_alone():
    pair = Pair(at_cabin=(BEN,))
    pair.crash(pair.cabin)
    case = pair.house.raise_()
    pair.house.advance(2 * DAY)
    pair.house.bulletins.clear()
    pair.start(pair.cabin)
    assert pair.cabin.told() == []
    assert "ben" in pair.at_cabin(case).parties


def test_a_message_that_its_successor_has_overtaken_is_dropped():
    pair = Pair(at_cabin=(BEN,))
    pair.house.raise_("Open", thread="door")
    closed = pair.house.raise_("Closed", thread="door")
    pair.house.bulletins.reverse()
    pair.advance(10)
    assert [each.uid for _, each in pair.cabin.sent] == [closed.uid]


def test_a_site_that_only_stands_by_does_not_silence_the_alarm():
    pair = Pair()
    pair.house.provider = lambda _: Failure("it is down")
    pair.house.raise_(priority=Priority.CRITICAL)
    pair.advance(310)
    assert [each for each in pair.house.announced if each.happening == "failed"]


def test_catching_up_ends_even_if_the_origin_cannot_hear_us():
    pair = Pair(at_cabin=(BEN,))
    pair.cabin.restart()
    pair.join(pair.cabin)
    pair.members[pair.house].receive = lambda *_: None
    for _ in range(5):
        pair.house.raise_()
        pair.advance(20)
    assert len(pair.cabin.told()) == 5
