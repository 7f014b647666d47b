"""The admin's screens say what happened, and what will happen: in Chromium."""

from datetime import UTC, datetime, timedelta
import re

from playwright.sync_api import expect
import pytest

from lab.standins import AMPLE_QUOTA
from lab.twilio import Twilio
from lab.waiting import wait_for

from .conftest import watched_house
from .test_panel import DESKTOP, PHONE, button, go, open_panel, toast

__all__ = ["open_panel"]

TIME = r"\d+:\d\d"
STEPS = [
    {"after": "2m", "to": "bob"},
    {"after": "5m", "to": "nadia"},
    {"after": "9m", "to": "nadia", "via": "push"},
]
CONFIG = {
    "people": {"carol": {"at": "area:flat"}},
    "contacts": {"nadia": {"phone": "+15555550123"}},
    "alerts": {"leak": {"preset": "leak", "to": "alice", "escalate": STEPS}},
    "rules": {
        "chores": {
            "match": {"type": "chore"},
            "to": "alice",
            "digest": {"daily": "09:00", "min_items": 2},
        },
        "door": {
            "match": {"type": "door"},
            "to": "bob",
            "escalate": [{"after": "10m", "to": "alice"}],
        },
        "bins": {"match": {"type": "bins"}, "to": "nadia", "via": "push"},
    },
}


@pytest.fixture(scope="module")
def house(tmp_path_factory):
    with (
        Twilio() as twilio,
        watched_house(tmp_path_factory, AMPLE_QUOTA, probe=True) as house,
    ):
        sms = twilio.channel(min_priority="high")
        house.boot(CONFIG | {"channels": {"sms": sms}})
        yield house


def set_quiet_hours(house, *, on):
    now = datetime.now(house.zone)
    hours = {
        "from": f"{now - timedelta(hours=2):%H:%M}",
        "to": f"{now + timedelta(hours=2):%H:%M}",
    }
    house.users["bob"].command(
        "notify_tree/save_settings", quiet_hours=hours if on else None
    )


def sixty_times(house, action, **data):
    step = {"action": f"notify_tree.{action}", "data": data}
    repeat = {"repeat": {"count": 60, "sequence": step}}
    house.owner.command("execute_script", sequence=repeat)


def line(within, name):
    return within.get_by_role("listitem", name=name, exact=True)


def says(locator, pattern):
    """Check what is on the screen, and so not what a closed line hides."""
    expect(locator).to_contain_text(re.compile(pattern, re.DOTALL), use_inner_text=True)


def open_timeline(page, title):
    go(page, "History")
    page.locator("notify-tree-history").get_by_role("link", name=title).click()
    return page.get_by_role("region", name="Did it reach them?")


def test_the_timeline_and_the_tree(house, open_panel):
    page = open_panel("alice", DESKTOP)
    set_quiet_hours(house, on=True)

    # The Tree: an alert's steps and reminders, with only Carol left out.
    go(page, "Tree")
    page.get_by_role("button", name=re.compile("^Utility room")).first.click()
    forecast = page.get_by_role("region", name="Who would hear this?")
    ask = forecast.get_by_role("textbox", name="Type").fill
    ask("leak")
    says(line(forecast, "Nadia"), "After 5 min.*By sms")
    says(line(forecast, "Bob"), "After 2 min.*By Bob's Pixel")
    says(line(forecast, "Carol"), "Left out.*not placed at or above")
    expect(forecast.get_by_text("Left out", exact=True)).to_have_count(1)
    later = forecast.get_by_role("region", name="If nobody answers")
    says(
        later,
        "step 3.*Skipped.*Nadia has no phone.*Reminders follow with gaps of 10 min",
    )

    # When it will really go, a step that comes early, and who is told if nobody is.
    ask("chore")
    day = (datetime.now(UTC) + timedelta(days=7)).astimezone()
    says(line(forecast, "Alice"), f"Goes {day:%b} {day.day}, .*if it has 2 items")
    ask("door")
    says(line(forecast, "Bob"), "quiet hours")
    says(line(forecast, "Alice"), "At once")
    says(later, "At once.*does not wait its 10 min")
    ask("bins")
    button(forecast, "High").click()
    says(forecast, "The admins are told so, without its text")
    button(forecast, "Critical").click()
    says(forecast, "so the admins get it")
    says(line(forecast, "Alice"), "At once")

    # The timeline: one line each, with nothing about channels that were not meant.
    house.relay.fail(503, to="alice", times=1)
    house.send(title="Oven on", source="area:kitchen", via="push")
    reach = open_timeline(page, "Oven on")
    says(line(reach, "Alice"), f"Sent {TIME}.*By Alice's iPhone")
    says(line(reach, "Bob"), "Held.*Bob's Pixel.*quiet hours")
    says(line(reach, "Carol"), "Left out.*not placed at or above")
    assert "sms" not in line(reach, "Bob").inner_text()

    # Each cause stays, with its time.
    set_quiet_hours(house, on=False)
    says(line(reach, "Bob"), f"Sent {TIME}")
    for name, cause in (("Bob", "quiet hours"), ("Alice", "503")):
        line(reach, name).get_by_text(name, exact=True).click()
        trail = line(reach, name).get_by_role("list")
        says(trail, f"{TIME}:\\d\\d.*{cause}.*{TIME}:\\d\\d.*Sent.*Not by sms")

    # History says the same of a person, in what left them out too.
    go(page, "History")
    page.get_by_role("combobox", name="Person").select_option(label="Carol")
    row = page.locator("notify-tree-history").get_by_role("link", name="Oven on")
    says(row, "Carol.*Left out.*not placed at or above")
    button(page, "Hide what left them out").click()
    expect(row).to_have_count(0)
    page.get_by_role("combobox", name="Person").select_option(label="Anyone")

    # Resolve says what it cancels, and a double tap cancels nothing.
    house.send(id="bulb", title="Buy a bulb", type="chore")
    reach = open_timeline(page, "Buy a bulb")
    button(page, "Resolve").dblclick()
    says(page.get_by_role("group", name="Resolve it"), "not yet been sent to Alice")
    button(page, "Keep it open").click()
    assert house.history(id="bulb")[0]["state"] == "open"
    button(page, "Resolve").click()
    button(page, "Resolve for everybody").click()
    says(line(reach, "Alice"), "Not sent.*Resolved before it was sent")

    # Retry says what it did.
    house.relay.fail(400, to="carol", times=2)
    house.send(id="stale", title="Stale", to="carol", expires_after="1s", ack=True)
    house.send(title="Fresh", to="carol")
    reach = open_timeline(page, "Fresh")
    says(line(reach, "Carol"), "Failed.*400")
    button(reach, "Retry").click()
    says(toast(page), "1 failed message is being sent again")
    says(line(reach, "Carol"), "Sent")
    wait_for(lambda: house.history(id="stale")[0]["state"] == "expired")
    button(open_timeline(page, "Stale"), "Retry").click()
    says(toast(page), "1 message has expired, and is not sent again")


def test_health_and_rehearsals_on_a_phone(house, open_panel):
    page = open_panel("alice", PHONE)
    page.goto("/notify-tree/safety")
    push = line(page.get_by_role("region", name="Channels"), "push")
    stuck = page.get_by_role("region", name="Stuck")
    failed = page.get_by_role("region", name="Failed in the last 24 hours")

    def figure(name):
        return page.locator(".figure").filter(has_text=name).locator("dd")

    # A fault names its phone and its time, and ends when a probe gets through.
    house.relay.fail(503, to="carol")
    sixty_times(house, "send", id="late-{{ repeat.index }}", message="Late", to="carol")
    house.probe("travel", offset=360)
    says(push, f"Carol · Carol's Pixel · .*{TIME}.*503")
    expect(figure("Stuck")).to_have_text("60")
    sixty_times(house, "acknowledge", id="late-{{ repeat.index }}")
    expect(stuck).to_have_count(0)
    says(push, "503")
    house.relay.recover()
    button(page, "Try every phone and channel now").click()
    says(push, "Nothing is failing now")

    # What has failed for good stays listed through a reload and a test that works.
    house.relay.recover()
    house.relay.fail(400, to="carol")
    sixty_times(house, "send", message="Lost {{ repeat.index }}", to="carol")
    house.wait_until_idle()
    house.relay.recover()
    house.owner.call("homeassistant.reload_config_entry", entry_id=house.entry_id())
    page.goto("/notify-tree/safety")
    button(push, "Test push").click()
    button(push, "Send the test").click()
    says(line(push, "Alice"), "Sent.*Alice's iPhone")
    says(toast(page), "Test")
    says(push, "60 messages have failed for good")
    expect(figure("Failed")).to_have_text("60")
    button(failed, "Show more").click()
    expect(failed.get_by_role("listitem")).to_have_count(60)
    button(failed, "Retry all").click()
    says(toast(page), "60 failed messages are being sent again")
    expect(failed).to_have_count(0)

    # Bob rehearses from his settings, and Safety shows his answer.
    bobs = line(page.get_by_role("region", name="Rehearsals"), "Bob")
    says(bobs, "No test answered yet")
    resident = open_panel("bob", PHONE)
    go(resident, "Settings")
    button(resident, "Send the test").click()
    says(line(resident, "Bob"), "Sent.*Bob's Pixel")
    house.phones["bob"].press_button(house.pushes("bob")[-1], "Acknowledge")
    says(line(resident, "Bob"), "Answered")
    says(bobs, f"critical test, {TIME}.*By a button on the phone")
