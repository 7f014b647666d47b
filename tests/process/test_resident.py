"""A resident's screens in Chromium: half asleep, on a poor line, and far from home."""

from contextlib import contextmanager
from datetime import datetime, timedelta
from itertools import cycle
import re
from zoneinfo import ZoneInfo

from playwright.sync_api import expect
import pytest

from lab.servers import Ntfy
from lab.standins import Resend
from lab.twilio import Twilio
from lab.waiting import TIMEOUT, wait_for

from .test_panel import button, card, go, toast

PHONE = {"width": 390, "height": 700}
BERLIN, NEW_YORK = ZoneInfo("Europe/Berlin"), ZoneInfo("America/New_York")

expect.set_options(timeout=TIMEOUT * 1000)


@pytest.fixture(scope="module")
def resend():
    with Resend() as resend:
        yield resend


@pytest.fixture(scope="module")
def house(shared_house, shared_serve, resend):
    with Twilio() as twilio:
        channels = {
            "mail": resend.channel(),
            "sms": twilio.channel(min_priority="high"),
            "family": shared_serve(Ntfy).channel("family", at="area:garage"),
        }
        contacts = {
            "nadia": {"phone": "+15555550123"},
            "dana": {"email": "dana@example.com"},
        }
        shared_house.boot(
            {"channels": channels, "contacts": contacts, "allow_http_links": True}
        )
        shared_house.owner.command(
            "config/core/update", time_zone=BERLIN.key, internal_url=shared_house.url
        )
        yield shared_house


class Line:
    """The page's websocket, which can stall and then catch up."""

    def __init__(self):
        self.stalled, self._waiting = False, []

    def route(self, socket):
        self._server = socket.connect_to_server()
        socket.on_message(self._pass_on)

    def resume(self):
        self.stalled = False
        while self._waiting:
            self._server.send(self._waiting.pop(0))

    def _pass_on(self, message):
        (self._waiting.append if self.stalled else self._server.send)(message)


@pytest.fixture
def open_panel(browser, house):
    """Open the panel on a phone in New York, and fail on any error of its script."""
    errors = []

    def open_as(name, line=None):
        page = browser.new_context(
            storage_state=house.users[name].browser_state(),
            viewport=PHONE,
            has_touch=True,
            timezone_id=NEW_YORK.key,
            base_url=house.url,
            service_workers="block",
        ).new_page()
        page.set_default_timeout(TIMEOUT * 1000)
        page.on("pageerror", lambda error: errors.append(error.stack or ""))
        if line:
            page.route_web_socket("**/api/websocket", line.route)
            page.clock.install()
        page.goto("/notify-tree")
        return page

    yield open_as
    assert not [stack for stack in errors if "panel.js" in stack]


def state(house, id_):
    return house.history(id=id_)[0]["state"]


def test_only_what_was_seen_is_answered(house, open_panel):
    for name in ("Smoke", "Leak"):
        house.send(id=name, title=name, priority="critical", to="bob")
    for number in range(31):
        house.send(message=f"Question {number}", priority="low", ack=True, to="bob")
    page = open_panel("bob", line := Line())
    needs_me = page.get_by_role("region", name="Needs you")
    first = needs_me.get_by_role("article").first
    expect(first).to_contain_text("Leak")

    # With the page's clock stopped, however slow this test is, no button settles.
    answer = button(first, "Acknowledge")
    expect(answer).to_be_enabled()
    box = answer.bounding_box()
    # Chromium counts double taps by the real time, so tap the button's ends in turn.
    spots = cycle(
        (box["x"] + box["width"] * x, box["y"] + box["height"] / 2) for x in (0.2, 0.8)
    )

    @contextmanager
    def stray_tap_on(title):
        page.clock.pause_at(page.evaluate("Date.now() / 1000 + 5"))
        yield
        wait_for(lambda: page.clock.run_for(20) or title in first.inner_text())
        # Too late for a double tap, which is dropped with no word.
        page.clock.run_for(450)
        page.touchscreen.tap(*next(spots))
        expect(toast(page)).to_contain_text("The list has just moved")
        button(toast(page), "Dismiss").dispatch_event("click")
        page.clock.resume()
        expect(answer).to_be_enabled()
        assert state(house, title) == "open"

    with stray_tap_on("Smoke"):
        page.touchscreen.tap(*next(spots))
        # This toast must come first, or it would replace the stray tap's.
        expect(toast(page)).to_contain_text("Acknowledged by Bob")
        assert state(house, "Leak") == "acknowledged"
    with stray_tap_on("Gas"):
        house.send(id="Gas", title="Gas", priority="critical", to="bob")

    # On a stalled line it is pending, then says so, and ends when the line is back.
    line.stalled = True
    answer.tap()
    expect(first).to_contain_text("Sending…")
    page.clock.run_for(6000)
    expect(first).to_contain_text("Home Assistant has not confirmed this")
    line.resume()
    expect(toast(page)).to_contain_text("Acknowledged by Bob")

    # A snooze can be taken back on its card.
    question = card(page, "Question 30")
    button(question, "Snooze").click()
    button(question, "4 h").click()
    expect(toast(page)).to_contain_text("Snoozed for 4 h")
    button(question, "End snooze").click()
    expect(card(needs_me, "Question 30")).to_be_visible()


def test_searching_reading_and_going_back(house, open_panel):
    house.send(
        title="Plumber visit", message="The boiler code, at the Café", to="alice"
    )
    for message in ("Washing started", "Done"):
        house.send(message=message, type="laundry", thread="washer", to="alice")
    for number in range(35):
        house.send(message=f"Note {number}.", priority="low", to="alice")
    page = open_panel("alice")
    search, titles = page.get_by_role("searchbox"), page.get_by_role("heading", level=3)
    for words, title in (
        ("visit ", "Plumber visit"),
        ("started wash", "Done"),
        ("cafe plumber", "Plumber visit"),
    ):
        search.fill(words)
        expect(titles).to_have_text([title])

    unread = page.get_by_role("navigation").get_by_label("unread")
    button(page, "Mark these results read").click()
    expect(unread).to_have_text("36")
    button(toast(page), "Undo").click()
    expect(unread).to_have_text("37")

    for tab in ("Inbox", "History"):
        go(page, tab)
        search.fill("note")
        expect(page.get_by_role("link", name="Note 34.")).to_be_visible()
        button(page, "Show older").click()
        link = page.get_by_role("link", name="Note 2.")
        link.scroll_into_view_if_needed()
        place = link.bounding_box()
        link.click()
        expect(titles.first).to_have_text("Note 2.")
        page.go_back()
        expect(link).to_be_focused()
        expect(search).to_have_value("note")
        assert link.bounding_box()["y"] == place["y"]

    # The Tree offers a type by its title.
    page.goto("/notify-tree/tree")
    page.get_by_role("button", name=re.compile("^Garage")).first.click()
    page.get_by_label("Type", exact=True).fill("Done")
    page.get_by_role("group", name="Known types").get_by_role("button").click()
    expect(page.get_by_label("Type", exact=True)).to_have_value("laundry")


def test_quiet_hours_mutes_and_sending(house, open_panel, resend):
    carol = house.users["carol"]
    end = datetime.now(BERLIN) + timedelta(hours=2)
    start = end - timedelta(hours=3)
    days = [f"{start:%a}".lower()]
    hours = {"from": f"{start:%H:%M}", "to": f"{end:%H:%M}", "days": days}
    hours["let_through"] = "critical"
    carol.command("notify_tree/save_settings", quiet_hours=hours)
    house.send(title="Bins tonight", type="chore.bins", to="carol")
    page = open_panel("carol")

    # Every time is New York's, in our own words and in the server's.
    there = end.astimezone(NEW_YORK)
    held = re.compile(f"Held by your quiet hours until .*{there:%-I:%M}")
    expect(card(page, "Bins tonight")).to_contain_text(held)
    page.get_by_role("link", name="Bins tonight").click()
    own_line = page.get_by_role("listitem", name="Carol")
    expect(own_line).to_contain_text(f"{there:%-I:%M %p} by Carol's quiet hours")
    expect(page.get_by_text("Type: chore.bins")).to_be_visible()

    go(page, "Settings")
    switch = page.get_by_role("switch", name="Quiet hours")
    switch.click()
    wait_for(lambda: carol.command("notify_tree/settings")["quiet_hours"] is None)
    switch.click()
    wait_for(lambda: carol.command("notify_tree/settings")["quiet_hours"] == hours)

    page.get_by_label("Mute a type").fill("Bins tonight")
    expect(page.get_by_text("A type is not a title")).to_be_visible()
    page.get_by_role("group", name="Known types").get_by_role("button").click()
    button(page, "Mute").first.click()
    expect(button(page, "Remove chore.bins")).to_be_visible()

    go(page, "Send")
    audience = page.get_by_role("region", name="Who will hear it")
    page.get_by_role("combobox", name="Place").select_option(label="Garage")
    expect(audience).to_contain_text("family, a shared channel")
    button(page, "To people").click()
    button(page, "Nadia").click()
    expect(audience).to_contain_text("Nadia would not get this. Choose High")
    expect(button(page, "Send anyway")).to_be_visible()
    for name in ("Nadia", "Bob", "Critical"):
        button(page, name).click()
    page.get_by_label("Message").fill("Are you up?")
    go(page, "Inbox")
    go(page, "Send")
    expect(page.get_by_label("Message")).to_have_value("Are you up?")
    button(page, "Send").click()
    expect(button(page, "Normal")).to_have_attribute("aria-pressed", "true")

    sent = page.get_by_role("region", name="Sent by you")
    expect(sent).to_contain_text("No answer yet")
    question = card(open_panel("bob"), "Are you up?")
    expect(question).to_contain_text("From Carol")
    button(question, "Acknowledge").click()
    expect(sent).to_contain_text("Acknowledged by Bob")

    # A link's page gives the date of what is not today's, and names its zone.
    then = datetime.now(BERLIN) - timedelta(days=1)
    house.send(message="Leak", to="dana", ack=True, occurred_at=then.isoformat())
    [mail] = wait_for(resend.accepted)
    page.goto(re.search(r"\S+\?token=\S+", mail.json["text"])[0])
    expect(page.locator("header")).to_contain_text(f"{then:%Y-%m-%d %H:%M %Z}")
