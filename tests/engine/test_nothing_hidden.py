"""Where two kinds of calm meet, neither hides an alarm nor makes a storm."""

from dataclasses import replace

from custom_components.notify_tree.engine import (
    DAY,
    HOUR,
    TROUBLES,
    Accepted,
    AlertOptions,
    Answerer,
    Audience,
    ChannelPolicy,
    Failure,
    Grouping,
    Priority,
    Quota,
    Rule,
)
from tests.engine.incidents import (
    AREAS,
    BOB,
    CAROL,
    GROUPED,
    clear,
    heard,
    incident,
    rung,
    silence,
    steps,
)
from tests.engine.world import NOON, PUSH, SMS, World, reasons


def test_new_area_rings_those_whom_the_group_has_escalated_to():
    world = World(
        [BOB, CAROL],
        [PUSH, SMS],
        [Rule(name="r", to=Audience(("bob",)), escalate=steps())],
        AREAS,
    )
    incident(world, "sink")
    world.advance(180)
    incident(
        world, "gas", "garage", conduct=AlertOptions(group=GROUPED, device_class="gas")
    )
    world.advance(HOUR)
    assert heard(world, "gas", "sms:+1")
    assert heard(world, "gas", "sms:+2") or heard(world, "gas", "app:carol"), rung(
        world
    )


def test_member_held_by_a_silence_is_told_when_it_ends():
    world = World([BOB], [PUSH, SMS], [], AREAS)
    silence(world, 2 * HOUR, at="area:garage")
    first = incident(world, "front", priority=Priority.HIGH)
    second = incident(world, "garagedoor", "garage", Priority.HIGH)
    world.advance(60)
    clear(world, first)
    world.advance(5 * HOUR)
    assert heard(world, "garagedoor"), (rung(world), reasons(second))


def test_acknowledge_does_not_answer_a_member_never_shown():
    world = World([BOB], [PUSH, SMS], [], AREAS)
    silence(world, 2 * HOUR, at="area:garage")
    first = incident(world, "front", priority=Priority.HIGH, ack=True)
    second = incident(world, "garagedoor", "garage", Priority.HIGH, ack=True)
    world.advance(60)
    world.engine.answer(
        [first.uid], Answerer(way="push", person="bob"), None, world.now
    )
    world.decide()
    world.advance(5 * HOUR)
    assert heard(world, "garagedoor"), (second.state, reasons(second))


def test_new_member_after_a_persons_all_clear_rings():
    world = World([BOB, replace(CAROL, at=("area:garage",))], [PUSH, SMS], [], AREAS)
    incident(world, "front", priority=Priority.HIGH)
    first = incident(world, "g1", "garage", Priority.HIGH)
    world.advance(60)
    clear(world, first)
    world.advance(60)
    incident(world, "g2", "garage", Priority.HIGH)
    world.advance(HOUR)
    assert heard(world, "g2", "sms:+2") or heard(world, "g2", "app:carol"), rung(
        world, "sms:+2"
    )


def test_flapping_does_not_swallow_a_return_that_a_rule_makes_critical():
    world = World(
        [BOB],
        [PUSH],
        [Rule(name="armed", has_condition=True, priority=Priority.CRITICAL)],
        AREAS,
    )
    armed = []
    world.holds = lambda *_: bool(armed)
    for _ in range(3):
        clear(
            world,
            incident(world, "door", priority=Priority.NORMAL, conduct=AlertOptions()),
        )
        world.advance(10)
    world.advance(200)
    armed.append(1)
    world.sent.clear()
    incident(world, "door", priority=Priority.NORMAL, conduct=AlertOptions())
    world.advance(HOUR)
    assert rung(world)


def test_until_acknowledged_does_not_swallow_a_critical_days_later():
    world = World(
        [BOB],
        [PUSH],
        [Rule(name="armed", has_condition=True, priority=Priority.CRITICAL)],
        AREAS,
    )
    armed = []
    world.holds = lambda *_: bool(armed)
    conduct = AlertOptions(until_acknowledged=True)
    clear(world, incident(world, "door", priority=Priority.NORMAL, conduct=conduct))
    world.advance(3 * DAY)
    armed.append(1)
    world.sent.clear()
    incident(world, "door", priority=Priority.NORMAL, conduct=conduct)
    world.advance(DAY)
    assert rung(world)


def test_a_critical_that_never_rang_is_no_echo():
    world = World([replace(BOB, admin=True)], [PUSH])
    world.provider = lambda _: Accepted(
        quota=Quota(size=500, left=20, resets_at=world.now + DAY)
    )
    world.raise_("x")
    world.sent.clear()
    up, world.provider = world.provider, lambda _: Failure("503")
    first = world.raise_("Fire", priority=Priority.CRITICAL, thread="fire")
    world.advance(0.5)
    second = world.raise_("Fire", priority=Priority.CRITICAL, thread="fire")
    world.provider = up
    world.advance(HOUR)
    assert rung(world), (
        reasons(first),
        reasons(second),
        [e.happening for e in world.announced],
    )


def test_lone_group_member_of_a_runaway_is_told_in_the_end():
    world = World(
        [],
        [ChannelPolicy(name="ntfy", daily_quota=250)],
        [Rule(name="r", at=("area:garage",), group=GROUPED)],
        AREAS,
    )
    for number in range(55):
        world.raise_(f"m{number}", type="t", source="area:kitchen")
    case = world.raise_(
        "garage alarm", type="t", source="area:garage", priority=Priority.HIGH
    )
    world.advance(3 * DAY)
    assert heard(world, "garage alarm"), (
        reasons(case),
        list(world.engine.view.shelf(TROUBLES)),
    )


def test_fallback_of_a_group_keeps_private_members_private():
    world = World(
        [BOB],
        [replace(PUSH, fallback="slack"), ChannelPolicy(name="slack", at=())],
        [Rule(name="r", group=GROUPED)],
        AREAS,
    )
    world.raise_("SECRET medicine", to=("bob",), ack=True)
    world.advance(40)
    world.provider = lambda d: Failure("503") if d.channel == "push" else Accepted()
    world.raise_("Leak", priority=Priority.CRITICAL, source="area:kitchen")
    world.advance(60)
    on_slack = [world.words(d).message for _, d in world.sent if d.channel == "slack"]
    assert on_slack and not any("SECRET" in m for m in on_slack), on_slack


def texted_by_fallback(conduct):
    world = World(
        [BOB],
        [ChannelPolicy(name="ntfy", fallback="sms"), SMS],
        [Rule(name="r", via=("ntfy",))],
        AREAS,
    )
    world.provider = lambda d: Failure("503") if d.channel == "ntfy" else Accepted()
    incident(world, "sink", conduct=conduct)
    world.advance(5)
    incident(world, "boiler", "garage", conduct=conduct)
    world.advance(HOUR)
    return rung(world, "sms:+1")


def test_group_on_a_shared_channel_falls_back_to_people():
    assert len(texted_by_fallback(AlertOptions())) == 2
    assert texted_by_fallback(AlertOptions(group=GROUPED))


def behind_flapping_bridge(gap, times):
    world = World(
        [BOB, CAROL],
        [PUSH],
        [Rule(name="r", types=("door",), to=Audience(("bob",)), escalate=steps(300))],
        AREAS,
    )
    incident(
        world,
        "door",
        priority=Priority.HIGH,
        alert="door",
        conduct=AlertOptions(suppressed_by=("bridge",)),
        repeat=(HOUR,),
    )
    for _ in range(times):
        bridge = incident(
            world,
            "bridge",
            priority=Priority.NORMAL,
            alert="bridge",
            conduct=AlertOptions(),
        )
        world.advance(1)
        clear(world, bridge)
        world.advance(gap)
    return world


def test_flapping_suppressor_makes_no_reminder_storm():
    assert len(heard(behind_flapping_bridge(1, 90), "door", "app:bob")) <= 5


def test_flapping_suppressor_does_not_starve_steps():
    assert heard(behind_flapping_bridge(240, 30), "door", "app:carol")


def test_critical_steps_do_not_wait_for_the_groups_wait():
    world = World(
        [BOB, CAROL],
        [PUSH],
        [
            Rule(
                name="r",
                to=Audience(("bob",)),
                escalate=steps(),
                group=Grouping(wait=600),
            )
        ],
        AREAS,
    )
    world.raise_("damp")
    world.advance(1)
    world.raise_("Flood", priority=Priority.CRITICAL)
    world.advance(HOUR)
    assert heard(world, "Flood", "app:carol")[0][0] <= 125


def test_high_member_rings_after_a_low_one():
    world = World([BOB], [PUSH, SMS], [Rule(name="r", group=GROUPED)], AREAS)
    world.raise_("chore", priority=Priority.LOW)
    world.advance(300)
    world.raise_("Freezer", priority=Priority.HIGH, source="area:garage")
    world.advance(DAY)
    assert heard(world, "Freezer")


def test_next_home_question_is_not_dropped_without_a_lifetime():
    world = World([BOB], [PUSH], [Rule(name="r", to=Audience(("next_home",)))])
    case = world.raise_("Parcel", ack=True)
    world.advance(31 * DAY)
    world.present.add("bob")
    world.engine.readmit(world.now)
    world.decide()
    world.advance(60)
    assert heard(world, "Parcel"), reasons(case)


def test_step_that_fell_due_under_an_off_rule_is_told():
    world = World(
        [BOB, CAROL],
        [PUSH],
        [Rule(name="r", to=Audience(("bob",)), escalate=steps())],
        AREAS,
    )
    incident(world, "door", priority=Priority.HIGH, conduct=AlertOptions())
    world.advance(60)
    world.engine.switch_rule("r", on=False)
    world.decide()
    world.advance(120)
    world.engine.switch_rule("r", on=True)
    world.decide()
    world.advance(DAY)
    assert rung(world, "app:carol")


def test_answered_flapping_return_after_restart_rings():
    world = World([BOB], [PUSH], [], AREAS)
    for _ in range(3):
        case = incident(world, "smoke")
        world.advance(1)
        clear(world, case)
        world.advance(1)
    world.engine.answer([case.uid], Answerer(way="push", person="bob"), None, world.now)
    world.decide()
    world.restart()
    world.sent.clear()
    incident(world, "smoke")
    world.restart()
    world.advance(130)
    assert rung(world)


def test_restart_in_mid_group_rings_nothing_again():
    world = World([BOB], [SMS], [], AREAS)
    first = incident(world, "s0")
    world.advance(40)
    second = incident(world, "s1")
    world.advance(40)
    clear(world, first)
    world.advance(2 * HOUR)
    world.restart()
    clear(world, second)
    world.advance(60)
    assert "2" in (rung(world)[-1][2] or ""), rung(world)


def test_a_grouped_runaway_leaves_quota_for_the_doorbell():
    world = World(
        [BOB],
        [PUSH],
        [Rule(name="r", types=("motion",), group=GROUPED)],
        now=NOON - 11 * HOUR,
    )
    world.provider = lambda _: Accepted(
        quota=Quota(left=500 - len(world.sent) - 1, resets_at=NOON + 12 * HOUR)
    )
    for _ in range(5 * 60 * 4):
        world.raise_("Motion", type="motion")
        world.advance(15)
    case = world.raise_("Ding dong", type="doorbell")
    assert heard(world, "Ding dong"), (
        len(world.sent),
        reasons(case),
        dict(world.engine.view.shelf(TROUBLES)),
    )


def test_a_clock_set_back_does_not_lengthen_a_groups_wait():
    world = World([BOB], [PUSH], [], AREAS)
    incident(world, "door", priority=Priority.HIGH)
    world.set_clock(-DAY)
    world.decide()
    world.advance(30)
    assert heard(world, "door")
