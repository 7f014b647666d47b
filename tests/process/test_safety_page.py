"""Safety, as an admin and a resident use it on a phone: in Chromium."""

import re

from playwright.sync_api import expect

from lab.waiting import wait_for

from .test_card import CARD, DASHBOARD, add_dashboard
from .test_panel import PHONE, button, open_panel

__all__ = ["open_panel"]

BROKEN = "An alarm might not get through: 2 things are broken"
LEAK = {"preset": "leak", "to": "alice", "escalate": {"after": "2m", "to": "bob"}}


def test_an_admin_finds_a_dead_phone_and_cures_what_is_weak(house, open_panel):
    house.boot({"alerts": {"leak": LEAK}})
    add_dashboard(house, CARD)
    page = open_panel("alice", PHONE)
    page.goto("/notify-tree/safety")
    verdict = page.locator("notify-tree-safety .verdict h2")
    expect(verdict).to_have_text("All is well")

    # A weak finding is dismissed once by a double tap, and comes back on request.
    heartbeat = page.get_by_role("region", name="The house").get_by_role("listitem")
    button(heartbeat, "Dismiss").dblclick()
    expect(heartbeat).to_have_count(0)
    page.get_by_text("1 dismissed").click()
    button(page, "Show again").click()
    expect(heartbeat.get_by_role("link")).to_have_attribute(
        "href", re.compile("config")
    )

    house.owner.call("switch.turn_off", entity_id="switch.notify_tree_alert_leak")
    expect(verdict).to_have_text("Nothing is watched")
    button(page.get_by_role("region", name="Alerts"), "Turn on").click()
    expect(verdict).to_have_text("All is well")

    house.relay.fail(503)
    button(page, "Try every phone and channel now").click()
    expect(verdict).to_have_text("1 sensor or channel is failing just now")
    house.relay.recover()
    page.reload()

    house.relay.kill_token("bob")
    button(page, "Try every phone and channel now").click()
    expect(verdict).to_have_text(BROKEN)
    people = page.get_by_role("region", name="People", exact=True)
    expect(people).to_contain_text("No alarm would ring for Bob")
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]

    page.goto("/notify-tree/alerts")
    alerts = page.get_by_role("region", name="Your alerts")
    expect(alerts).to_contain_text("would not reach Bob")
    expect(alerts).not_to_contain_text("All is well")

    own = open_panel("bob", PHONE)
    own.goto("/notify-tree/settings")
    findings = own.get_by_role("region", name="Would an alarm wake you?")
    expect(findings).to_contain_text("No alarm would ring for Bob")
    expect(findings).not_to_contain_text("Carol")
    own.goto(DASHBOARD)
    expect(own.locator("notify-tree-card h2")).to_have_text(BROKEN)

    house.relay.recover()
    house.owner.call("notify_tree.check", probe=True)
    expect(own.locator("notify-tree-card h2")).to_have_text("All is well")


def test_one_tap_adopts_the_phones_and_one_turns_on_the_volume_sensor(
    house, open_panel
):
    house.boot({})
    house.owner.call("notify.mobile_app_bob_s_pixel", message="Past us")
    page = open_panel("alice", PHONE)
    page.goto("/notify-tree/safety")
    card = page.get_by_role("region", name="Your other automations")
    expect(card).to_contain_text("1 push went past Notify Tree last week")
    card.get_by_role("switch").click()
    wait_for(lambda: house.owner.command("notify_tree/adoption")["on"], "adoption")
    house.owner.call("notify.mobile_app_bob_s_pixel", message="Through us")
    assert [each["message"] for each in house.history()] == ["Through us"]

    volume = {"type": "sensor", "unique_id": "volume_alarm", "name": "Alarm volume"}
    house.phones["bob"].webhook("register_sensor", volume | {"disabled": True})
    own = open_panel("bob", PHONE)
    own.goto("/notify-tree/settings")
    findings = own.get_by_role("region", name="Would an alarm wake you?")
    button(findings, "Turn on").click()
    expect(button(findings, "Turn on")).to_have_count(0)
    [sensor] = [
        each
        for each in house.owner.command("config/entity_registry/list")
        if each["unique_id"].endswith("_volume_alarm")
    ]
    assert sensor["disabled_by"] is None
