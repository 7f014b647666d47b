"""The panel in Chromium, against a real Home Assistant."""

import base64
from contextlib import ExitStack
from functools import partial
import re

from playwright.sync_api import expect
import pytest

from lab.waiting import TIMEOUT, wait_for

PHONE = {"width": 390, "height": 700}
DESKTOP = {"width": 1280, "height": 800}
CONFIG = {
    "people": {"carol": {"at": "floor:basement"}},
    "contacts": {"neighbour": {}},
    "rules": {
        "leak": {
            "match": {"type": "leak"},
            "escalate": [{"after": "2h", "to": "alice"}],
        },
        "offline": {"match": {"type": "offline"}, "group": {"wait": "1s"}},
        "bins": {"match": {"type": "bins"}, "to": "neighbour"},
    },
}
PIXEL = base64.b64decode("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7")

expect.set_options(timeout=TIMEOUT * 1000)


@pytest.fixture(scope="module")
def house(shared_house):
    (shared_house.folder / "www").mkdir()
    (shared_house.folder / "www" / "door.gif").write_bytes(PIXEL)
    shared_house.boot(CONFIG)
    return shared_house


@pytest.fixture
def open_panel(browser, house):
    """Open the panel as someone, and fail on any error that its script throws."""
    errors = []
    with ExitStack() as stack:

        def open_as(name, viewport):
            context = browser.new_context(
                storage_state=house.users[name].browser_state(),
                viewport=viewport,
                base_url=house.url,
                service_workers="block",
            )
            page = stack.enter_context(context).new_page()
            page.on("pageerror", lambda error: errors.append(error.stack or ""))
            page.goto("/notify-tree")
            return page

        yield open_as
    assert not [stack for stack in errors if "panel.js" in stack]


def go(page, tab):
    tabs = page.get_by_role("navigation", name="Notify Tree")
    tabs.get_by_role("link", name=tab).click()


def card(within, text):
    return within.get_by_role("article").filter(has_text=text)


def button(within, name):
    return within.get_by_role("button", name=name, exact=True)


def toast(page):
    return page.locator("notify-tree-panel .toast")


def test_a_member_of_the_household_on_a_phone(house, open_panel):
    page = open_panel("bob", PHONE)
    tabs = page.get_by_role("navigation", name="Notify Tree").get_by_role("link")
    expect(tabs).to_have_text([re.compile(t) for t in ("Inbox", "Send", "Settings")])
    needs_me = page.get_by_role("region", name="Needs you")

    # What arrives shows at once, and what is for someone else never does.
    house.send(message="A present for Bob", to="alice")
    house.send(id="door", title="Garage is open", source="area:garage", ack=True)
    expect(toast(page)).to_contain_text("Garage is open")
    expect(card(needs_me, "Garage is open")).to_contain_text("Garage")
    expect(page.get_by_text("A present for Bob")).to_have_count(0)

    # It can be acknowledged from the keyboard, which keeps its place in the inbox.
    button(needs_me, "Acknowledge").press("Enter")
    expect(card(page, "Garage is open")).to_contain_text("Acknowledged by Bob")
    expect(needs_me).to_have_count(0)
    expect(card(page, "Garage is open").get_by_role("link")).to_be_focused()
    assert house.history(id="door")[0]["acknowledged_by"] == "bob"

    # Someone else's answer takes it out of what needs him.
    house.send(id="parcel", message="Take the parcel?", answers=["Yes", "No"])
    expect(button(needs_me, "No")).to_be_visible()
    house.owner.call("notify_tree.acknowledge", id="parcel", answer="Yes")
    expect(card(page, "Take the parcel?")).to_contain_text("Alice answered “Yes”")
    expect(needs_me).to_have_count(0)

    # So does a snooze, until he ends it.
    house.send(message="Bins tonight", to="bob", ack=True)
    button(needs_me, "Snooze").click()
    expect(needs_me).to_contain_text("A snooze covers this notification, for you only")
    button(page, "1 h").click()
    expect(card(page, "Bins tonight")).to_contain_text("Snoozed until")
    expect(needs_me).to_have_count(0)
    go(page, "Settings")
    page.get_by_label("Mute a place").press("Tab")
    end = button(page, "End now")
    expect(end).to_be_focused()
    box, tab = end.bounding_box(), tabs.first.bounding_box()
    assert box["y"] + box["height"] <= tab["y"], "the focus is behind the tabs"
    end.press("Enter")
    expect(page.get_by_text("Nothing is snoozed")).to_be_visible()

    # His settings count for the next notification.
    page.get_by_label("Mute a place").select_option(label="Kitchen")
    button(page, "Mute").click()
    expect(button(page, "Remove Kitchen")).to_be_visible()
    settings = partial(house.users["bob"].command, "notify_tree/settings")
    wait_for(lambda: settings()["muted_places"])
    house.send(id="oven", message="The oven is hot", source="area:kitchen")
    [row] = [
        d for d in house.history(id="oven")[0]["deliveries"] if d["person"] == "bob"
    ]
    assert row["reason"] == "Bob has muted Kitchen"
    page.get_by_role("switch", name="Quiet hours").press("Space")
    page.get_by_label("From").fill("21:30")
    page.get_by_label("From").press("Enter")
    wait_for(lambda: (settings()["quiet_hours"] or {}).get("from") == "21:30")
    page.get_by_role("switch", name="Quiet hours").press("Space")
    wait_for(lambda: settings()["quiet_hours"] is None)

    # He sees who will hear a message before he sends it.
    go(page, "Send")
    audience = page.get_by_role("region", name="Who will hear it").get_by_role(
        "listitem"
    )
    expect(audience).to_have_text(["Alice", "Bob"])
    page.get_by_role("combobox", name="Place").select_option(label="Flat")
    expect(audience).to_have_text(["Alice", "Bob", "Carol"])
    page.get_by_label("Message").fill("Dinner is ready")
    button(page, "Send").click()
    wait_for(lambda: "Dinner is ready" in [p["message"] for p in house.pushes("carol")])

    # Markup is text, and a link that is no web address is not offered.
    go(page, "Inbox")
    markup = "<img src=x onerror=window.ran=1><b>{{ 1 + 1 }}</b>"
    house.send(title=markup, message=markup, url="app://com.example.camera")
    hostile = card(page, markup)
    expect(hostile.get_by_text(markup, exact=True)).to_have_count(2)
    expect(hostile.locator("img")).to_have_count(0)
    expect(hostile.get_by_role("link", name="Open link")).to_have_count(0)
    house.send(message="At the door", url="/profile", image="/local/door.gif")
    visit = card(page, "At the door")
    expect(visit.get_by_role("link", name="Open link")).to_have_attribute(
        "href", "/profile"
    )
    expect(visit.locator("img")).to_have_js_property("naturalWidth", 1)

    # Search finds it, and marking all read clears the count.
    page.get_by_role("searchbox").fill("OVEN")
    rest = page.get_by_role("region", name="Everything else")
    expect(rest.get_by_role("heading", level=3)).to_have_text(["The oven is hot"])
    unread = page.get_by_role("navigation").get_by_label("unread")
    expect(unread).to_be_visible()
    page.get_by_role("searchbox").clear()
    button(page, "Mark all read").click()
    expect(unread).to_have_count(0)

    # A push with no link of its own opens its entry.
    house.send(message="Tap me", to="bob")
    [push] = wait_for(
        lambda: [p for p in house.pushes("bob") if p["message"] == "Tap me"]
    )
    page.goto(push["data"]["clickAction"])
    expect(page.get_by_role("heading", level=3)).to_have_text(["Tap me"])
    expect(page.get_by_text("How it was sent to you")).to_be_visible()


def test_an_admin_at_a_desk(house, open_panel):
    page = open_panel("alice", DESKTOP)
    page.evaluate("window.sameDocument = true")

    # The tree says who would hear, and why not the others.
    go(page, "Tree")
    expect(
        page.get_by_role("button", name=re.compile(r"^Basement\s+Carol"))
    ).to_be_visible()
    page.get_by_role("button", name=re.compile("^Garage")).first.click()
    forecast = page.get_by_role("region", name="Who would hear this?")
    expect(forecast).to_contain_text("Raised at Garage")
    expect(forecast.get_by_text("Carol is not placed at or above")).to_be_visible()
    forecast.get_by_role("textbox", name="Type").fill("leak")
    expect(forecast).to_contain_text("After 2 h")

    # A failing phone shows in the timeline and in health, until it is retried.
    house.relay.fail(503, to="carol")
    house.send(title="Water leak", type="leak", source="binary_sensor.leak")
    go(page, "History")
    page.locator("notify-tree-history").get_by_role("link", name="Water leak").click()
    timeline = page.get_by_role("region", name="Timeline")
    expect(timeline).to_contain_text("Raised at Utility room")
    to_carol = page.get_by_role("listitem", name="Carol")
    expect(to_carol).to_contain_text("Will be tried again")
    go(page, "Safety")
    channels = page.get_by_role("region", name="Channels")
    expect(channels).to_contain_text("503")
    stuck = page.get_by_role("region", name="Stuck")
    expect(stuck).to_contain_text("Water leak")
    button(stuck, "Retry").click()
    expect(toast(page)).to_contain_text("1 waiting message is tried now")
    house.relay.recover()
    house.owner.call("notify_tree.retry", channel="push")
    expect(stuck).to_have_count(0)
    button(channels, "Test push").click()
    button(channels, "Send the test").click()
    expect(channels.get_by_role("listitem", name="Alice")).to_contain_text("Sent")
    assert "This is a test" in house.pushes("alice")[-1]["message"]

    # The open page carries on after a restart.
    go(page, "Inbox")
    house.stop()
    banner = page.get_by_text("Waiting for Notify Tree")
    expect(banner).to_be_visible()
    house.start()
    expect(banner).to_have_count(0)
    house.send(message="Back again")
    expect(card(page, "Back again")).to_be_visible()
    button(card(page, "Water leak"), "Acknowledge").click()
    expect(card(page, "Water leak")).to_contain_text("Acknowledged by Alice")
    assert page.evaluate("window.sameDocument")


@pytest.mark.parametrize(("name", "viewport"), [("bob", PHONE), ("alice", DESKTOP)])
def test_a_group_is_one_entry(house, open_panel, name, viewport):
    house.users[name].command("notify_tree/mark_all_read")
    for number in range(300):
        house.send(
            id=f"{name}-{number}",
            message=f"Sensor {number} is offline",
            type="offline",
            source="area:garage" if number % 3 else "area:kitchen",
            to=name,
            ack=True,
        )
    # The two lists now know the group by different members.
    house.owner.call("notify_tree.resolve", id=f"{name}-0")
    page = open_panel(name, viewport)
    needs_me = page.get_by_role("region", name="Needs you")
    group = card(page, "Group of 300")
    expect(card(needs_me, "Group of 300")).to_be_visible()
    expect(group).to_have_count(1)
    unread = page.get_by_role("navigation").get_by_label("unread")
    expect(unread).to_have_text("1")
    page.get_by_role("searchbox").fill("Sensor 12")
    expect(page.get_by_text("A group under “Needs you” matches")).to_be_visible()
    expect(group).to_have_count(1)

    # It opens to its members, and is then read.
    group.get_by_role("link").click()
    members = page.get_by_role("region", name="In this group")
    expect(members.get_by_role("listitem")).to_have_count(25)
    expect(unread).to_have_count(0)
    button(members, "Show more").press("Enter")
    expect(members.get_by_role("listitem").nth(25)).to_be_focused()
    members.get_by_role("searchbox").fill("sensor 0")
    expect(members.get_by_role("listitem")).to_contain_text(["Resolved"])
    page.go_back()

    # A snooze says what it covers, before and after.
    covers = "covers this whole group and anything of type “offline” from Garage"
    button(group, "Snooze").dblclick()
    expect(group).to_contain_text(covers)
    button(group, "15 min").click()
    expect(group).to_contain_text(re.compile(f"Snoozed until .*{covers}"))
    expect(card(needs_me, "Group of 300")).to_have_count(0)

    button(group, "Acknowledge").dblclick()
    expect(group).to_contain_text(f"Acknowledged by {name.title()}")
    assert house.history(id=f"{name}-299")[0]["acknowledged_by"] == name


def test_an_admin_sets_and_ends_a_silence_that_everyone_sees(house, open_panel):
    page, resident = open_panel("alice", PHONE), open_panel("bob", DESKTOP)
    silences, seen = (
        each.get_by_role("region", name="Silenced for everybody")
        for each in (page, resident)
    )
    button(page, "Set a silence").press("Enter")
    form = page.get_by_role("form", name="Set a silence")
    expect(form.get_by_label("Place")).to_be_focused()
    button(form, "Silence").click()
    expect(form.get_by_role("alert")).to_have_text("Choose a place, or give a type.")
    form.get_by_label("Place").select_option(label="Garage")
    form.get_by_role("textbox", name="Type").fill("<b>door</b>")
    duration = form.get_by_role("combobox", name="For")
    duration.select_option(label="7 days")
    form.get_by_role("switch").check()
    expect(form.get_by_role("alert")).to_contain_text("Nobody will be told of a fire")
    expect(duration).to_have_value("86400")
    button(form, "Silence").dblclick()

    expect(seen.get_by_role("listitem")).to_have_count(1)
    for words in ("Type “<b>door</b>” at Garage", "Set by Alice. Ends", "held too"):
        expect(seen).to_contain_text(words)
    expect(
        resident.get_by_role("button", name=re.compile("End now|silence"))
    ).to_have_count(0)

    # A preview says when what is held will go. A second tap ends no other silence.
    house.owner.call("notify_tree.silence", at="home", duration="2h")
    expect(silences.get_by_role("listitem")).to_have_count(2)
    go(page, "Send")
    expect(page.get_by_text(re.compile(r"^Goes .*\d:\d\d")).first).to_be_visible()
    page.go_back()
    end = silences.get_by_role("button", name="End now")
    end.first.dblclick(delay=300)
    expect(seen.get_by_role("listitem")).to_have_text(
        [re.compile("Everything in the whole home")]
    )
    house.send(title="Held a while", to="alice", type="offline", ack=True)
    end.press("Enter")
    expect(seen).to_have_count(0)
    expect(button(page, "Set a silence")).to_be_focused()

    # The timeline has the hold, the group and who raised it.
    go(page, "History")
    row = page.locator("notify-tree-history").get_by_role("link", name="Held a while")
    row.click()
    expect(card(page, "Held a while")).to_contain_text("In a group")
    timeline = page.get_by_role("region", name="Timeline")
    to_alice = page.get_by_role("listitem", name="Alice")
    expect(to_alice).to_contain_text(re.compile(r"Sent .*Held until ", re.DOTALL))
    button(timeline, "Resolve").click()
    button(timeline, "Resolve for everybody").click()
    expect(timeline.get_by_text("By Alice", exact=True)).to_have_count(2)

    # A silence that runs out leaves the screen by itself.
    house.owner.call("notify_tree.silence", type="door", duration="3s")
    expect(seen).to_be_visible()
    expect(seen).to_have_count(0)


def test_an_admins_phone_has_five_tabs_and_the_rest_under_more(open_panel):
    page = open_panel("alice", PHONE)
    tabs = page.get_by_role("navigation", name="Notify Tree").get_by_role("link")
    names = ("Inbox", "Alerts", "Send", "History", "More")
    expect(tabs).to_have_text([re.compile(name) for name in names])
    go(page, "More")
    page.get_by_role("link", name="Safety").click()
    expect(page.get_by_role("region", name="Channels")).to_be_visible()
    expect(tabs.last).to_have_attribute("aria-current", "page")


def test_what_lapses_or_reaches_nobody_says_so(house, open_panel):
    page = open_panel("alice", DESKTOP)
    house.send(message="Pizza?", to="alice", answers=["Yes", "No"], expires_after="1s")
    question = card(page, "Pizza?")
    expect(question).to_contain_text("Nobody answered in time")
    button(question, "Yes").click()
    expect(question).to_contain_text("Alice answered “Yes”")

    go(page, "Tree")
    forecast = page.get_by_role("region", name="Who would hear this?")
    forecast.get_by_role("textbox", name="Type").fill("bins")
    expect(forecast).to_contain_text("Nobody would be sent this")
    button(forecast, "High").click()
    expect(forecast).to_contain_text("The admins are told so, without its text")
    expect(forecast.get_by_role("listitem", name="Alice")).to_contain_text("Left out")
    button(forecast, "Critical").click()
    expect(forecast).to_contain_text("It reaches nobody, so the admins get it")
    expect(forecast.get_by_role("listitem", name="Alice")).to_contain_text("At once")
