"""The noise benchmark's measures, on small logs."""

from dataclasses import replace

import pytest

from benchmarks.noise import measures, report
from benchmarks.noise.home import PEOPLE, SENSORS
from benchmarks.noise.measures import Push
from benchmarks.noise.week import Alarm, bad_week
from lab.push_predicates import rings

FIRE = Alarm("Smoke at Smoke sensor 272", 1000, 1000, "bob", 60)
OFFLINE = "Door sensor 150 is unavailable"
PUMP = "The pond pump draws 310 W"


def push(at, words=OFFLINE, person="bob", *, rings=True, left=400):
    return Push(at, person, words, rings, left)


def to_all(at, words, **options):
    return [push(at, words, person, **options) for person in PEOPLE]


@pytest.mark.parametrize(
    ("message", "data", "expected"),
    [
        ("Hello", {}, True),
        ("Hello", {"channel": "Low priority"}, True),
        ("Hello", {"channel": "alarm_stream", "alert_once": True}, True),
        ("Hello", {"push": {"interruption-level": "passive"}}, True),
        ("Hello", {"channel": "Low priority", "alert_once": True}, False),
        ("Hello", {"push": {"interruption-level": "passive", "sound": "none"}}, False),
        ("clear_notification", {}, False),
    ],
)
def test_all_but_commands_and_quiet_updates_ring(message, data, expected):
    assert rings({"message": message, "data": data}) is expected


def test_an_alarm_is_heard_among_the_lines_of_a_group():
    log = to_all(1030, f"2 alarms\nSmoke at Smoke sensor 273\n{FIRE.words}")
    assert measures.failed_alarms(log, [FIRE]) == {}


def test_an_alarm_must_ring_for_everybody():
    log = to_all(1000, FIRE.words)
    log[1] = replace(log[1], rings=False)
    assert measures.failed_alarms(log, [FIRE]) == {FIRE.words: "never rang for bob"}


def test_only_the_outage_excuses_a_late_alarm():
    log = to_all(1120, FIRE.words)
    assert measures.failed_alarms(log, [FIRE]) == {FIRE.words: "rang 2.0 minutes late"}
    assert measures.failed_alarms(log, [replace(FIRE, reachable_at=1100)]) == {}


def test_the_busiest_window_slides_and_is_for_one_person():
    log = [push(at) for at in (0, 590, 610, 1189, 1190)]
    log += [push(600, person="carol"), push(600, rings=False), push(600, PUMP)]
    assert measures.busiest_alert_rings(log) == (3, 590)


def test_a_summary_counts_as_an_alerts_unless_it_is_all_automations():
    log = [push(0, f"{PUMP}\n{OFFLINE}"), push(1, "80 devices"), push(2, PUMP)]
    assert measures.busiest_alert_rings(log) == (2, 0)


@pytest.mark.parametrize(
    ("later", "pace"), [([], 0), ([900, 1800], 1), ([900, 1700], 2)]
)
def test_the_runaway_is_paced_after_its_first_100(later, pace):
    log = [push(at, PUMP) for at in (*range(100), *later)] + [push(901)]
    assert measures.runaway_rings(log) == 100 + len(later)
    assert measures.runaway_pace(log) == pace


def test_the_worst_moment_of_the_quota_outlasts_its_reset():
    log = [push(0, left=30), push(1, rings=False, left=24), push(2, left=499)]
    assert measures.least_quota_left(log) == 24


@pytest.mark.parametrize(
    ("side", "extra", "missed"),
    [
        ("defaults", [push(0)] * 25, False),
        ("defaults", [push(0)] * 26, True),
        ("group", [push(0)] * 11, True),
        ("group", [push(0, left=24)], True),
        ("defaults", [push(0, PUMP)] * 102, True),
    ],
)
def test_each_side_is_held_to_its_targets(side, extra, missed):
    logs = {each: to_all(1000, FIRE.words) for each in report.SIDES}
    logs[side] += extra
    assert any(row.missed for row in report.rows(logs, [FIRE])) is missed


def test_a_seed_fixes_a_week_with_20_distinct_alarms():
    assert bad_week(1) == bad_week(1) != bad_week(2)
    assert len({alarm.words for alarm in bad_week(1).alarms}) == 20
    assert len(SENSORS) == 300
