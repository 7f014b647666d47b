"""A wall tablet gives no false comfort: in Chromium."""

import json

from playwright.sync_api import expect
import pytest

from lab.waiting import TIMEOUT

from .test_card import CARD, DASHBOARD, add_dashboard, button
from .test_resident import Line

TABLET = {"width": 800, "height": 600}
CONFIG = {
    "displays": ["Hall tablet"],
    "alerts": {
        "leak": {"preset": "leak", "to": "bob"},
        "offline": {"preset": "offline"},
    },
}


def open_card(browser, house, name, line=None):
    page = browser.new_context(
        storage_state=house.users[name].browser_state(),
        viewport=TABLET,
        base_url=house.url,
        service_workers="block",
    ).new_page()
    page.set_default_timeout(TIMEOUT * 1000)
    if line:
        page.route_web_socket("**/api/websocket", line.route)
        page.clock.install()
    page.goto(DASHBOARD)
    return page.locator("notify-tree-card")


@pytest.fixture
def tablet(house):
    house.boot(CONFIG)
    house.users["tablet"] = house.add_user("Hall tablet", person=False)
    add_dashboard(house, CARD)


@pytest.mark.usefixtures("tablet")
def test_it_shows_every_alarm_and_knows_when_it_is_out_of_touch(browser, house):
    card = open_card(browser, house, "tablet", line := Line())
    heading, page = card.get_by_role("heading", level=2), card.page
    expect(heading).to_have_text("All is well")

    # An alarm that it may not read.
    house.send(id="fall", message="Oma has fallen", to="bob", priority="critical")
    expect(heading).to_have_text("1 alarm is open")
    expect(card).not_to_contain_text("Oma")
    house.owner.call("notify_tree.acknowledge", id="fall")
    expect(heading).to_have_text("All is well")

    # An alert's alarm is red and named, and then says who answered.
    house.sensors["binary_sensor.leak"].set(True)
    row = card.locator("li.critical")
    expect(row.get_by_role("heading")).to_have_text("Leak")
    house.phones["bob"].press_button(house.pushes("bob")[-1], "Acknowledge")
    expect(row).to_contain_text("Acknowledged by Bob")
    house.sensors["binary_sensor.leak"].set(False)

    house.owner.call("notify_tree.start_holiday", until="72h", cover="carol")
    expect(card).to_contain_text("covered by Carol")

    # It reconnects once, and its link then dies with no word.
    page.evaluate(
        "document.querySelector('home-assistant').hass.connection.reconnect()"
    )
    house.owner.call("notify_tree.end_holiday")
    expect(card).not_to_contain_text("covered by")
    expect(heading).to_have_text("All is well")
    line.stalled = True
    page.clock.run_for(31_000)
    expect(heading).to_contain_text("may be out of date", timeout=3000)


@pytest.mark.usefixtures("tablet")
def test_a_groups_row_opens_with_what_is_still_wrong_first(browser, house):
    for number in range(6):
        name = {"friendly_name": f"Tap {number}", "device_class": "moisture"}
        house.set_state(f"binary_sensor.tap_{number}", "on", **name)
    house.set_state("binary_sensor.tap_5", "off", **name)
    card = open_card(browser, house, "bob")
    row = card.get_by_role("listitem")

    expect(row).to_contain_text("Group of 6")
    expect(row.get_by_text("Tap 4 is wet")).to_be_visible()
    expect(row.get_by_text("Tap 5 was wet")).to_be_hidden()
    row.get_by_text("And 3 more").click()
    expect(row.get_by_text("Tap 5 was wet")).to_be_visible()
    expect(button(row, "Acknowledge")).to_be_visible()
    row.get_by_role("link").click()
    expect(card.page.get_by_role("region", name="In this group")).to_contain_text(
        "Tap 0"
    )


def test_the_card_appears_on_a_page_that_is_older_than_the_start(browser, house):
    house.boot(None)
    entry_id = house.add_integration("notify_tree", {})
    add_dashboard(house, CARD)
    # With its entry disabled, the start leaves Notify Tree out until the test says so.
    house.stop()
    file = house.folder / ".storage" / "core.config_entries"
    stored = json.loads(file.read_text())
    for entry in stored["data"]["entries"]:
        if entry["entry_id"] == entry_id:
            entry["disabled_by"] = "user"
    file.write_text(json.dumps(stored))
    house.start()

    card = open_card(browser, house, "bob")
    expect(card.page.locator("hui-error-card")).to_be_visible()
    house.owner.command("config_entries/disable", entry_id=entry_id, disabled_by=None)

    expect(card).to_contain_text("Nothing is watched")
