"""Each destination has one daily budget, whose reserve is for new alarms and steps."""

from dataclasses import replace
from itertools import count

import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.notify_tree.channels.base import Facilities
from custom_components.notify_tree.channels.ntfy import NtfyChannel
from custom_components.notify_tree.engine import (
    DAY,
    HOUR,
    MINUTE,
    Accepted,
    Actor,
    ActorKind,
    Arrived,
    ChannelPolicy,
    Failure,
    Priority,
    Quota,
    Request,
)
from lab.servers import Ntfy
from tests.engine.incidents import AREAS, clear, incident
from tests.engine.world import MAIL, PUSH, SMS, World, person

from .conftest import NEIGHBOUR, rang, texts, with_neighbour
from .walk import CALL, critical_options

ALARM = {"priority": Priority.CRITICAL}
INTRUDER = {"type": "intruder", "raised_by": Actor(ActorKind.AUTOMATION, "intruder")}
ADMIN = person("admin", admin=True, at=())


def paid_home(*numbers, channels=(SMS, CALL), receipt=Arrived()):  # noqa: B008
    people = [person(each, apps=(), phone=each) for each in numbers]
    world, references = (
        World([*people, ADMIN], [*channels, PUSH], parents=AREAS),
        count(),
    )
    world.provider = lambda each: Accepted(
        reference=str(next(references)) if each.is_call else None
    )
    world.reporter = lambda _: receipt
    return world


def said(world, destination):
    return [
        world.words(d).message for _, d in world.sent if d.destination == destination
    ]


async def test_four_rooms_ring_with_twenty_pushes_left(home, fleet):
    rooms = [
        fleet.add(1, "smoke", area)[0] for area in ("kitchen", "garage", "flat", "hall")
    ]
    await home.start({"alerts": {"smoke": {"preset": "smoke", "to": "bob"}}})
    home.relay.report_quota(480, to="bob")
    for room in rooms:
        await fleet.set("on", room)
        await home.advance(40, step=10)

    assert len(rang(home, "bob")) == 4


def test_reminders_leave_the_reserve_for_a_fire():
    world, left = World([person("ann")], parents=AREAS), [500]

    def relay(_delivery):
        left[0] -= 1
        return Accepted(quota=Quota(left[0], world.wall + DAY))

    world.provider = relay
    options = replace(critical_options(None, True), has_default_repeat=False)
    for number in range(4):
        clear(
            world, incident(world, f"Leak {number}", conduct=options, repeat=(600.0,))
        )
    world.advance(23 * HOUR)
    assert left == [25]

    incident(world, "Fire", alert="smoke", conduct=options)
    assert said(world, "app:ann")[-1] == "Fire"


@pytest.mark.parametrize("receipt", [Arrived(), Failure("nobody picked up")])
@pytest.mark.parametrize("restart", [False, True])
def test_a_flood_has_a_bounded_price_and_an_intruder_is_the_next_call(receipt, restart):
    world = paid_home("a", "b", "c", receipt=receipt)
    for number in range(300):
        world.raise_(f"Flood {number}", **ALARM)
    world.advance(12)
    if restart:
        world.restart()
    calls = len(said(world, "voice:a"))

    world.raise_("Intruder", via=("call",), **ALARM, **INTRUDER)
    world.advance(3 * HOUR)

    assert said(world, "voice:a")[calls] == "Intruder"
    for number in "abc":
        *singles, summary = said(world, f"sms:{number}")
        assert (len(singles), summary.count("Flood")) == (25, 50)
        assert len(said(world, f"voice:{number}")) <= 20
    world.raise_("Second intruder", **ALARM, **INTRUDER)
    assert said(world, "sms:a")[-1] == "Second intruder"


def test_a_flood_of_weeks_never_takes_the_reserve():
    world = paid_home("a", channels=[SMS])
    for number in range(4 * 24 * 4):
        world.raise_(f"Flood {number}", ack=False, **ALARM)
        world.advance(15 * MINUTE)
    times = [at for at, each in world.sent if each.destination == "sms:a"]

    assert all(b - a >= DAY for a, b in zip(times, times[45:], strict=False))
    world.raise_("Intruder", **ALARM, **INTRUDER)
    assert said(world, "sms:a")[-1] == "Intruder"


async def test_a_reminder_every_second_stays_within_the_budget(home, freezer, twilio):
    await home.start(with_neighbour(twilio))
    await home.send(
        "Wake up", user="bob", to="neighbour", priority="critical", repeat="1s"
    )
    await home.advance(120, step=1)

    assert len(texts(twilio)) == 25


def test_a_leak_that_nobody_answers_for_two_weeks_is_about_a_hundred_reminders():
    world = paid_home("a")
    case = incident(world, "Leak", conduct=critical_options(None, True))
    clear(world, case)
    world.advance(14 * DAY)

    assert len(said(world, "sms:a")) == len(said(world, "voice:a")) == 90
    assert len(case.deliveries) < 12


def test_the_admins_are_told_once_when_a_budget_is_nearly_spent():
    world = paid_home("oma", channels=[SMS])
    for number in range(60):
        world.raise_("Hello", type=f"type{number}")
        if number == 42:
            world.restart()

    [warning] = said(world, "app:admin")
    assert warning.startswith(
        "Oma has had nearly all the messages that a day allows by sms"
    )
    assert len(said(world, "sms:oma")) == 45


def test_an_alarm_that_finds_its_budget_spent_goes_once_there_is_room():
    world = paid_home("a", channels=[replace(SMS, daily_limit=2)])
    for name in "ABC":
        world.raise_(name, type=name, to=("a",), **ALARM)
    assert said(world, "sms:a") == ["A", "B"]
    assert "C" in said(world, "app:admin")

    world.advance(DAY + 5 * MINUTE)
    assert said(world, "sms:a") == ["A", "B", "C"]


async def test_daily_limit_sets_another_budget(home, twilio):
    section = with_neighbour(twilio) | {
        "channels": {"sms": twilio.channel(daily_limit=12)}
    }
    await home.start(section)
    for number in range(9):
        await home.send("Hello", type=f"hello_{number}", to="neighbour")
    for number in range(9):
        await home.send(
            "Fire", type=f"fire_{number}", to="neighbour", priority="critical"
        )

    assert [text[:4] for text in texts(twilio, NEIGHBOUR)] == ["Hell"] * 7 + [
        "Fire"
    ] * 3
    for number in range(3):
        await home.send(
            f"Fire {number}", user="bob", to="neighbour", priority="critical"
        )
    assert len(texts(twilio, NEIGHBOUR)) == 12


async def test_an_ntfy_account_has_its_own_quota(serve, home):
    token = "tk_" + "a" * 29
    settings = {"visitor-message-daily-limit": 60}
    ntfy = serve(Ntfy, users={"ann": "secret"}, token=token, settings=settings)
    await home.start({"channels": {"topic": ntfy.channel("home", token=token)}})
    for number in range(14):
        await home.send("Hello", type=f"hello_{number}", via="topic")

    # The server exempts this host, so it reports all 60 as left after the first.
    assert len(ntfy.messages("home")) == 11
    assert [push["title"] for push in home.pushes()] == [
        "A daily budget is nearly spent"
    ]


@pytest.mark.parametrize(("login", "quota"), [({}, 250), ({"token": "tk_1"}, None)])
def test_only_ntfy_sh_with_no_account_is_taken_to_allow_250(login, quota):
    options = {"url": "https://ntfy.sh", "token": None, "username": None} | login
    assert (
        NtfyChannel(Facilities(None, None, None), "topic", options).daily_quota == quota
    )


@pytest.mark.parametrize("limit", [6, 20])
def test_an_alarms_reminders_do_not_hold_the_next_rooms_alarm(limit):
    world = paid_home("a", channels=[replace(CALL, daily_limit=limit)])
    toast = incident(world, "Toast", repeat=(3 * MINUTE,))
    world.advance(2 * HOUR)
    world.engine.resolve([toast.uid], None, world.now)
    world.advance(HOUR)
    assert len(said(world, "voice:a")) >= limit / 2

    incident(world, "Fire", "attic")

    assert said(world, "voice:a")[-1] == "Fire"


@pytest.mark.parametrize("priority", [Priority.NORMAL, Priority.CRITICAL])
@pytest.mark.parametrize(
    "channel", [MAIL, ChannelPolicy(name="notify", person="a", may_cost=True)]
)
def test_a_flood_of_mail_or_through_another_service_is_bounded_too(channel, priority):
    world = World([person("a", apps=(), email="a@example.org")], [channel])
    for number in range(1200):
        world.raise_(f"Flood {number}", priority=priority, ack=False)
        world.advance(20)
    assert 100 < len(world.sent) < 300

    world.raise_("Intruder", **ALARM, **INTRUDER)
    assert world.words(world.sent[-1][1]).message == "Intruder"


async def test_mail_and_notify_channels_have_a_budget(home, resend):
    channels = {
        "mail": resend.channel(),
        "other": {"type": "notify", "action": "notify.clicksend"},
    }
    await home.start({"channels": channels})
    policies = home.runtime.coordinator.directory.roster.channels
    assert {name: each.limit for name, each in policies.items()} == {
        "push": None,
        "mail": 500,
        "other": 500,
    }


@pytest.mark.parametrize(
    ("kinds", "differ_by"),
    [
        (2, "automation"),
        (4, "automation"),
        (9, "automation"),
        (2, "type"),
        (40, "type"),
    ],
)
def test_several_floods_together_leave_room_for_a_fire(kinds, differ_by):
    world = paid_home("a")
    for number in range(280):
        name = f"camera {number % kinds}"
        raiser = Actor(ActorKind.AUTOMATION, name if differ_by == "automation" else "x")
        world.raise_(f"Seen {number}", type=name, raised_by=raiser, **ALARM)
        world.advance(30)

    world.raise_("Intruder", **ALARM, **INTRUDER)
    world.advance(MINUTE)
    assert said(world, "sms:a")[-1] == said(world, "voice:a")[-1] == "Intruder"


async def test_a_flood_of_alarms_leaves_a_phone_its_last_pushes(home, fleet):
    fleet.add(1, "smoke")
    await home.start({"alerts": {"smoke": {"preset": "smoke", "to": "bob"}}})
    home.relay.report_quota(440, to="bob")
    for number in range(70):
        await home.send(f"Loop {number}", to="bob", priority="critical", ack=False)
    assert len(rang(home, "bob")) == 48

    await fleet.set("on")
    assert rang(home, "bob")[-1] == "S0 in Kitchen detects smoke"


def test_a_morning_of_false_alarms_does_not_delay_the_call_about_a_fire():
    world = paid_home("a", channels=[CALL])
    options = critical_options(None, True)
    for number in range(12):
        toast = incident(world, f"Toast {number}", alert="smoke", conduct=options)
        world.advance(MINUTE)
        world.engine.resolve([toast.uid], None, world.now)
        world.advance(HOUR)

    for area in ("kitchen", "garage", "attic"):
        incident(world, f"Fire {area}", area, alert="smoke", conduct=options)
    world.advance(2 * MINUTE)

    assert said(world, "voice:a")[12:] == ["Fire kitchen", "Fire garage", "Fire attic"]


async def test_a_flood_through_an_action_is_bounded_and_another_sender_gets_through(
    home,
):
    event = {"event": "paid", "event_data": {"text": "{{ notification.message }}"}}
    events = async_capture_events(home.hass, "paid")
    await home.start({"channels": {"pager": {"type": "action", "sequence": [event]}}})
    for number in range(520):
        await home.send(f"Flood {number}", via="pager")
    assert len(events) == 250

    await home.send("Intruder", type="intruder", via="pager")
    assert events[-1].data["text"] == "Intruder"
    await home.advance(minutes=16, step=60)
    assert len(events) == 252
    assert "And 220 more" in events[-1].data["text"]


def test_one_publisher_on_many_topics_leaves_room_for_an_intruder():
    world = paid_home("a")
    for number in range(80):
        topic = Actor(ActorKind.MQTT, f"notify_tree/raise/entity/sensor.s{number}")
        world.raise_(f"Seen {number}", raised_by=topic, **ALARM)
        world.advance(30)

    world.raise_("Intruder", **ALARM, **INTRUDER)
    world.advance(MINUTE)
    assert said(world, "sms:a")[-1] == said(world, "voice:a")[-1] == "Intruder"


def test_one_topic_with_many_types_leaves_room_for_another_topic():
    world = paid_home("a")
    for number in range(80):
        cameras = Actor(ActorKind.MQTT, "notify_tree/raise")
        world.raise_(f"Seen {number}", type=str(number), raised_by=cameras, **ALARM)
        world.advance(30)

    world.raise_(
        "Fire", raised_by=Actor(ActorKind.MQTT, "notify_tree/raise/area/den"), **ALARM
    )
    world.advance(MINUTE)
    assert said(world, "sms:a")[-1] == said(world, "voice:a")[-1] == "Fire"


async def raise_from_many_automations(home, number, **fields):
    for each in range(number):
        request = Request(
            message=f"Alarm {each}",
            raised_by=Actor(ActorKind.AUTOMATION, f"automation.a{each}"),
            ack=False,
            **ALARM | fields,
        )
        home.runtime.coordinator.async_raise(request)
        await home.advance(1)


@pytest.mark.parametrize(("preset", "sent"), [("smoke", 49), ("battery", 50)])
async def test_many_automations_leave_the_last_sms_for_a_critical_alert(
    home, fleet, twilio, preset, sent
):
    fleet.add(1, "smoke")
    await home.start(with_neighbour(twilio, it={"preset": preset, "to": "neighbour"}))
    await raise_from_many_automations(home, 60, to=("neighbour",))
    await home.advance(minutes=20, step=60)
    assert len(texts(twilio)) == sent

    await fleet.set("on")
    assert len(texts(twilio)) == 50
    assert ("detects smoke" in texts(twilio)[-1]) is (preset == "smoke")


@pytest.mark.parametrize(("is_android", "sent"), [(True, 19), (False, 30)])
def test_the_last_push_is_kept_only_where_alarms_count(is_android, sent):
    ann = person("ann", android_apps=("ann",) if is_android else ())
    world, left = World([ann], parents=AREAS), [20 if is_android else 1]
    world.roster.has_critical_alert = True

    def relay(_delivery):
        left[0] -= is_android
        return Accepted(quota=Quota(left[0], world.wall + DAY))

    world.provider = relay
    for number in range(30):
        world.raise_(
            f"Alarm {number}",
            raised_by=Actor(ActorKind.AUTOMATION, str(number)),
            **ALARM,
        )
    assert (
        len([each for each in said(world, "app:ann") if each.startswith("Alarm")])
        == sent
    )

    incident(world, "Fire", alert="smoke", conduct=critical_options(None, True))
    assert said(world, "app:ann")[-1] == "Fire"


@pytest.mark.parametrize(
    ("alert", "rules"),
    [
        ({"preset": "check_in"}, {}),
        ({}, {"loud": {"match": {"type": "it"}, "priority": "critical"}}),
    ],
)
async def test_the_last_sms_is_also_kept_for_a_steps_or_a_rules_alarm(
    home, twilio, alert, rules
):
    home.hass.states.async_set("binary_sensor.it", "off")
    it = alert | {"entity_id": "binary_sensor.it", "to": "neighbour"}
    await home.start(with_neighbour(twilio, it=it) | {"rules": rules})
    await raise_from_many_automations(home, 60, to=("neighbour",))

    assert len(texts(twilio)) == 49


@pytest.mark.parametrize("is_answered", [True, False])
async def test_a_fire_that_returns_rings_from_the_first_half_of_the_reserve(
    home, fleet, is_answered
):
    fleet.add(1, "smoke")
    await home.start({"alerts": {"smoke": {"preset": "smoke", "to": "bob"}}})
    home.relay.report_quota(478, to="bob")

    for _ in range(8):
        await fleet.set("on")
        await home.advance(minutes=3, step=30)
        if is_answered:
            await home.call("acknowledge", thread="smoke:binary_sensor.s0")
        await fleet.set("off")
        await home.advance(minutes=3, step=30)

    # The alarm and its three prompt returns. More may be chatter.
    assert len(rang(home, "bob")) == 4


@pytest.mark.parametrize(("used", "rings"), [(478, 2), (487, 1)])
async def test_a_recheck_leaves_the_last_half_of_the_reserve(home, fleet, used, rings):
    fleet.add(1, "smoke")
    await home.start({"alerts": {"smoke": {"preset": "smoke", "to": "bob"}}})
    home.relay.report_quota(used, to="bob")
    await fleet.set("on")

    await home.press("bob", home.pushes("bob")[0], "Acknowledge")
    await home.advance(minutes=31, step=60)

    assert len(rang(home, "bob")) == rings


def test_an_alarms_reminders_do_not_delay_the_call_for_its_return():
    world = paid_home("a", channels=[CALL])
    options = replace(critical_options(None, True), has_default_repeat=False)
    fire = {"conduct": options, "repeat": (3 * MINUTE,)}
    toast = incident(world, "Fire", **fire)
    world.advance(28 * MINUTE)
    clear(world, toast)
    world.advance(MINUTE)
    assert len(said(world, "voice:a")) == 10

    incident(world, "Fire", **fire)
    world.advance(10)

    assert len(said(world, "voice:a")) == 11


def test_a_flaky_leak_sensor_with_its_reminders_leaves_an_sms_for_a_fire():
    world, options = paid_home("a", channels=[SMS]), critical_options(None, True)
    for _ in range(30):
        leak = incident(world, "Leak", conduct=options)
        world.advance(140)
        clear(world, leak)
        world.advance(32 * MINUTE)

    incident(world, "Fire", alert="smoke", conduct=options)

    assert said(world, "sms:a")[-1] == "Fire"


async def test_a_runaways_alarm_stays_in_its_summary_when_it_is_resolved(home, twilio):
    await home.start(with_neighbour(twilio))
    for number in range(26):
        await home.send(
            f"Water {number}", priority="critical", thread="t", to="neighbour"
        )
        await home.advance(10)
        await home.call("resolve", thread="t")
    assert len(texts(twilio)) == 25

    await home.advance(hours=1, step=300)

    [summary] = texts(twilio)[25:]
    assert "Water 25 It lasted from" in summary
