"""The short run of faults, and that its audit can fail."""

import pytest

from benchmarks.faults.audit import DESTINATIONS, MAIL, Arrival, Kill, audit
from benchmarks.faults.injector import run

ONCE = [Arrival(10, "a", destination, "tag") for destination in DESTINATIONS]
AGAIN = Arrival(30, "a", "bob", "tag")


def due(*names):
    return dict.fromkeys(names, DESTINATIONS)


def test_faults_under_load_lose_nothing_and_repeat_only_what_was_in_flight(tmp_path):
    findings = run(tmp_path, seed=1, total=300)

    assert findings.accepted >= 300
    assert findings.grouped
    assert findings.lost == []
    assert findings.unexplained == []


def test_the_audit_finds_a_lost_message():
    assert audit(due("a"), ONCE[1:], []).lost == [("a", "alice")]


def test_a_summary_accounts_for_no_more_than_it_counts():
    summary = Arrival(20, "2 notifications that could not be sent in time", MAIL, "id")
    findings = audit(due("a", "b", "c"), [summary, summary], [])
    assert [each for each in findings.lost if each[1] == MAIL] == [("c", MAIL)]


def test_a_group_accounts_only_for_members_and_for_its_highest_count():
    shown = [Arrival(n, f"Doors: {n} notifications", "bob", "group-1") for n in (1, 2)]
    accepted = dict.fromkeys("abcd", ("bob",))
    findings = audit(accepted, shown, [], members="bcd")
    assert findings.lost == [("a", "bob"), ("d", "bob")]


@pytest.mark.parametrize(
    ("kill", "explained"),
    [
        (Kill(10.1, 11, DESTINATIONS), True),
        (Kill(20, 21, DESTINATIONS), False),
        (Kill(5, 6, DESTINATIONS), False),
        (Kill(10.1, 11, [MAIL]), False),
    ],
)
def test_the_audit_excuses_only_a_message_in_flight_at_a_kill(kill, explained):
    assert audit(due("a"), [*ONCE, AGAIN], [kill]).whole is explained
