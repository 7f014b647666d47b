"""The panel promises only what happens, stays readable in a storm, and acts once: in Chromium."""

from datetime import UTC, datetime, timedelta
import re

from playwright.sync_api import expect
import pytest

from lab.standins import AMPLE_QUOTA
from lab.waiting import wait_for

from .conftest import watched_house
from .test_admin_panel import line, open_timeline, says
from .test_panel import DESKTOP, PHONE, button, card, go, open_panel, toast

__all__ = ["open_panel"]

STEPS = [{"after": "20m", "to": "bob"}]
CONFIG = {
    "people": {"carol": {"at": "label:security"}},
    "contacts": {"mrs_muller": {}},
    "alerts": {
        "leak": {"preset": "leak", "to": "alice", "escalate": STEPS},
        "door": {"domain": "binary_sensor", "device_class": "door", "state": "on"},
        "plugs": {"domain": "switch", "state": "unavailable", "group": {"wait": "1s"}},
    },
    "rules": {
        "fire": {
            "match": {"condition": "{{ 'fire' in notification.message }}"},
            "to": "alice",
            "escalate": STEPS,
        }
    },
}


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    with watched_house(tmp_path_factory, AMPLE_QUOTA) as house:
        house.boot(CONFIG)
        yield house


def test_previews_have_the_real_sensor_the_real_words_and_every_round(
    house, open_panel
):
    page = open_panel("alice", DESKTOP)
    go(page, "Tree")
    forecast = page.get_by_role("region", name="Who would hear this?")
    page.get_by_role("button", name=re.compile("^Hall")).first.click()
    forecast.get_by_label("Raised by").select_option(label="The alert Leak")
    says(forecast, "watches nothing at Hall")
    expect(forecast.get_by_role("listitem")).to_have_count(0)
    forecast.get_by_label("Raised by").select_option(label="The alert Door")
    expect(forecast.get_by_label("Sensor")).to_have_value("binary_sensor.front_door")
    says(line(forecast, "Carol"), "At once")
    switch = "switch.notify_tree_alert_door"
    house.owner.call("switch.turn_off", entity_id=switch)
    says(forecast, "is turned off")
    house.owner.call("switch.turn_on", entity_id=switch)

    page = open_panel("bob", PHONE)
    go(page, "Send")
    audience = page.get_by_role("region", name="Who will hear it")
    page.get_by_label("Message").fill("A fire")
    says(audience, "Alice.*Bob, after 20 min with no answer")

    shed = house.owner.command("config/area_registry/create", name="Shed")["area_id"]
    page.get_by_role("combobox", name="Place").select_option(label="Shed")
    house.owner.command("config/area_registry/delete", area_id=shed)
    says(audience, "has been deleted")
    expect(button(page, "Send")).to_be_disabled()

    page.get_by_label("Message").fill("Hello")
    button(page, "To people").click()
    button(page, "Mrs Muller").click()
    button(page, "Send anyway").click()
    says(toast(page), "It reached nobody")


def test_a_timeline_tells_what_is_to_come_and_who_asked_for_help(house, open_panel):
    for name in ("Sink", "Tank"):
        attributes = {"friendly_name": name, "device_class": "moisture"}
        house.set_state(f"binary_sensor.{name.lower()}", "on", **attributes)
    page = open_panel("alice", PHONE)
    go(page, "History")
    page.get_by_text("Group of 2").click()
    page.get_by_role("link", name="Sink is wet").click()
    says(line(page, "Bob"), "In (19|20) min.*If nobody answers")
    timeline = page.get_by_role("region", name="Timeline")
    says(timeline, "Raised at Sink.*alert Leak.*step 1.*if nobody answers.*To Bob")

    button(page, "Resolve").click()
    says(timeline, "1 other in its group stays open.*1 escalation step still runs")
    expect(timeline).not_to_contain_text("will not run")
    button(page, "Resolve all 2").click()
    wait_for(lambda: {e["state"] for e in house.history(type="leak")} == {"resolved"})

    answers = ["I am fine", {"title": "I need help", "escalate": True}]
    house.send(title="Are you well?", to="bob", answers=answers)
    resident = open_panel("bob", PHONE)
    button(resident, "I need help").press("Enter")
    says(toast(resident), "Bob answered: I need help")
    open_timeline(page, "Are you well?")
    says(timeline, "Bob answered: I need help.*In the panel.*To Alice")


def test_a_timeline_counts_returns_and_names_who_ended_a_silence(house, open_panel):
    house.owner.call("notify_tree.silence", type="door", duration="1h")
    for _ in range(8):
        for is_open in (True, False):
            house.sensors["binary_sensor.front_door"].set(is_open)
    house.sensors["binary_sensor.front_door"].set(True)
    page = open_panel("alice", DESKTOP)
    page.get_by_role("button", name="End now: Type").click()
    says(toast(page), "The silence has ended")

    page.goto(f"/notify-tree/history/{house.history(type='door')[0]['uid']}")

    timeline = page.get_by_role("region", name="Timeline")
    says(timeline, r"It came back \d times.*Alice ended the silence early")
    says(line(page, "Bob"), r"Held until .*\d [AP]M by a silence.*Alice ended")


def test_a_storm_is_one_row_and_the_noisiest(house, open_panel):
    page = open_panel("alice", DESKTOP)
    go(page, "Alerts")
    expect(page.get_by_role("region", name="Your alerts")).to_be_visible()
    for number in range(80):
        house.set_state(
            f"switch.plug_{number}", "unavailable", friendly_name=f"Plug {number}"
        )
    noisiest = page.get_by_role("region", name="Noisiest").get_by_role("listitem")
    says(noisiest.first, "Plugs.*Alert · 80 times")

    house.send(title="Something else", type="other")
    go(page, "History")
    rows = page.locator("notify-tree-history .page > ul > li")
    page.get_by_role("combobox", name="Type").select_option("plugs")
    page.reload()
    expect(page.get_by_role("combobox", name="Type")).to_have_value("plugs")
    expect(rows).to_have_text([re.compile("80 devices are offline")])
    rows.get_by_text("Group of 80").click()
    rows.get_by_role("searchbox").fill("plug 42")
    expect(rows.get_by_role("link")).to_have_text([re.compile("Plug 42")])

    page.get_by_role("combobox", name="Type").select_option("")
    expect(rows.filter(has_text="Something else")).to_be_visible()
    page.get_by_role("searchbox", name="Search", exact=True).fill("80 devices")
    expect(rows).to_have_text([re.compile("80 devices are offline")])


def test_a_double_tap_acts_once(house, browser):
    carol = house.users["carol"]
    long = "a.very.long.type." * 8
    carol.command("notify_tree/save_settings", muted_types=["one", "two", "six", long])
    for name in ("Bins", "Bulb"):
        house.send(id=name, title=name, to="carol", ack=True)
        uid = house.history(id=name)[0]["uid"]
        carol.command("notify_tree/snooze", uid=uid, minutes=60)
    page = browser.new_context(
        storage_state=carol.browser_state(), viewport=PHONE, has_touch=True
    ).new_page()
    page.goto(f"{house.url}/notify-tree")

    def unread():
        return carol.command("notify_tree/overview")["unread"]

    house.send(title="Unread", to="carol")
    expect(card(page, "Unread")).to_be_visible()
    before = unread()
    button(page, "Mark all read").dblclick(delay=100)
    wait_for(lambda: unread() == 0)
    button(page, "Undo").click()
    wait_for(lambda: unread() == before)

    go(page, "Settings")
    button(page, "Remove one").dblclick(delay=100)
    says(toast(page), "Saved")
    # A finger's taps are not counted by every browser. These are not, either.
    button(page, "Remove two").evaluate(TWO_TOUCHES)
    expect(button(page, "Remove two")).to_have_count(0)
    button(page, "End now").first.dblclick(delay=150)
    button(page, "Send the test").dblclick(delay=150)
    says(line(page, "Carol"), "Sent")
    settings = carol.command("notify_tree/settings")
    assert (settings["muted_types"], len(settings["snoozes"])) == (["six", long], 1)
    assert len(house.history(type="notify_tree.test")) == 1

    chip = button(page, f"Remove {long}")
    cross = chip.locator("svg").last.bounding_box()
    assert cross["x"] + cross["width"] <= PHONE["width"]


TWO_TOUCHES = """async (first) => {
  const root = first.getRootNode();
  const { x, y } = first.getBoundingClientRect();
  const at = { clientX: x + 9, clientY: y + 9, bubbles: true, composed: true };
  for (const _ of [1, 2]) {
    const target = root.querySelector("button.chip.tonal");
    target.dispatchEvent(new PointerEvent("pointerdown", { ...at, pointerType: "touch" }));
    target.dispatchEvent(new MouseEvent("click", { ...at, detail: 1 }));
    await root.host.updateComplete;
  }
}"""


def test_settings_keep_a_device_out_and_let_high_through(house, open_panel):
    page, bob = open_panel("bob", PHONE), house.users["bob"]
    go(page, "Settings")

    def told(message, **fields):
        house.send(message=message, to="bob", **fields)
        house.wait_until_idle()
        return message in [push["message"] for push in house.pushes("bob")]

    phone = page.get_by_role("switch", name="Bob's Pixel")
    phone.click()
    says(page.get_by_role("alert"), "No device gets your messages")
    wait_for(lambda: not any(bob.command("notify_tree/settings")["devices"].values()))
    assert not told("While it is off")
    phone.click()
    wait_for(lambda: all(bob.command("notify_tree/settings")["devices"].values()))
    assert told("Now that it is on")

    def let_through():
        return (bob.command("notify_tree/settings")["quiet_hours"] or {}).get(
            "let_through"
        )

    page.get_by_role("switch", name="Quiet hours").click()
    wait_for(lambda: let_through() == "high")
    page.get_by_role("switch", name="Let high priority through").click()
    wait_for(lambda: let_through() == "critical")
    page.get_by_label("Until").fill("22:00")
    button(page, "Save").click()
    says(toast(page), "Choose two different times")
    bob.command("notify_tree/save_settings", quiet_hours=None)


def test_a_holiday_and_a_reload_with_the_panel_open(house, open_panel):
    page, resident = open_panel("alice", PHONE), open_panel("bob", PHONE)
    button(page, "Start a holiday").click()
    page.get_by_label("Last day").fill(f"{datetime.now(UTC) + timedelta(days=7):%F}")
    button(page, "Carol").click()
    button(page, "Start").click()
    holiday = resident.get_by_role("region", name="Holiday")
    says(holiday, "Holiday until .* covered by Carol")
    expect(holiday.get_by_role("button")).to_have_count(0)

    house.owner.call("homeassistant.reload_config_entry", entry_id=house.entry_id())
    house.send(title="After the reload", to="alice", priority="critical")
    expect(card(page, "After the reload")).to_be_visible()
    expect(resident.get_by_text("1 alarm for someone else is open")).to_be_visible()

    button(page, "End now: the holiday").click()
    expect(holiday).to_have_count(0)
