"""The real Alertmanager, through its blueprint, in a real Home Assistant."""

import os
import shutil

import pytest

from lab import ROOT
from lab.alertmanager import Alertmanager, find_alertmanager
from lab.waiting import wait_for, wait_for_count

DISK = {"alertname": "DiskFull", "instance": "nas", "severity": "critical"}
LOAD = {"alertname": "HighLoad", "severity": "warning"}
TEXT = "{{ 1 + 1 }} <b>97%</b> of /data"


@pytest.fixture
def program():
    if path := find_alertmanager():
        return path
    if os.environ.get("CI") == "true":
        pytest.fail("Alertmanager is not on PATH, and CI may not skip its test")
    return pytest.skip("This test needs prometheus-alertmanager, which is not on PATH")


def test_alertmanager_raises_once_and_resolves_across_a_restart(program, house, serve):
    shutil.copytree(
        ROOT / "blueprints", house.folder / "blueprints", dirs_exist_ok=True
    )
    blueprint = {"path": "notify_tree/alertmanager.yaml", "input": {"webhook_id": "am"}}
    house.boot({}, automation=[{"alias": "Monitors", "use_blueprint": blueprint}])
    monitor = serve(
        Alertmanager, program=program, webhook=f"{house.url}/api/webhook/am"
    )

    def heard(count):
        wait_for_count(house.pushes, count, f"{count} pushes")
        return [(push.get("title"), push["message"]) for push in house.pushes("alice")]

    def wait_for_repeats():
        posts = monitor.posts()
        wait_for(lambda: monitor.posts() >= posts + 2, "two repeats")
        house.wait_until_idle()

    monitor.report(DISK, summary=TEXT)
    assert heard(1) == [("DiskFull (nas)", TEXT)]
    monitor.report(LOAD)
    assert heard(2)[1] == ("HighLoad", "HighLoad")
    house.wait_until_idle()
    house.restart()
    wait_for_repeats()
    assert len(house.pushes()) == 2

    monitor.report(DISK, over=True)
    assert heard(3)[2][1] == "✓ DiskFull (nas)"
    wait_for_repeats()
    assert [(each["priority"], each["state"]) for each in house.history()] == [
        ("normal", "open"),
        ("high", "resolved"),
    ]
    assert len(house.pushes()) == 3
