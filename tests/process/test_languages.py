"""The panel, the card and the forms in another language: in Chromium."""

import json
from pathlib import Path
import re

from playwright.sync_api import expect

from lab.waiting import wait_for
from tests.languages.conftest import disguised, latin_words

from .test_card import CARD, DASHBOARD, PHONE, add_dashboard, house, open_page
from .test_setup_in_ui import INTEGRATION, assert_refused, assert_worded, button

__all__ = ["house", "open_page"]

ENGLISH = Path(__file__).parents[2] / "frontend/src/languages/en.json"
GERMAN_FILE = "**/notify_tree/languages/de.json?*"
CONFIG = {
    "alerts": {
        "keller": {
            "preset": "leak",
            "name": "Wasser",
            "to": "alice",
            "escalate": [{"after": "5m", "to": "bob"}],
        }
    },
}
# What Intl writes in German: units, weekdays, months, lists and relative times.
INTL = latin_words(
    "Sek Min Std Tage Mo Di Mi Do Fr Sa So und vor "
    "Jan Feb März Apr Mai Juni Juli Aug Sept Okt Nov Dez"
)

ELEMENTS = """
const within = (node) => [...node.children, ...(node.shadowRoot?.children ?? [])]
  .filter((child) => child.localName !== "style")
  .flatMap((child) => [child, ...within(child)]);
const elements = within(root);
"""
WORDS = f"""(root) => {{ {ELEMENTS}
  const texts = elements.flatMap((each) => [
    ...[...each.childNodes].filter((node) => node instanceof Text).map((n) => n.data),
    ...["aria-label", "title", "placeholder", "alt", "label"]
      .map((name) => each.getAttribute(name)),
  ]);
  return texts.join(" ");
}}"""
MISFITS = f"""(root) => {{ {ELEMENTS}
  const misfits = elements.filter((each) => {{
    if (!each.checkVisibility() || each.parentElement?.closest(".clip")) return false;
    const {{ left, right }} = each.getBoundingClientRect();
    const spills = each.scrollWidth > each.clientWidth + 1;
    return left < 0 || right > innerWidth
      || (spills && each.matches("button, .button, nav a, .tag, .card, dt, h1"));
  }});
  return misfits.map((each) => `${{each.localName}}: ${{each.textContent.trim()}}`);
}}"""


def choose_language(house, code):
    locale = {
        "language": code,
        "number_format": "language",
        "time_format": "language",
        "time_zone": "local",
    }
    house.owner.command("frontend/set_user_data", key="language", value=locale)


def tour(page):
    """Open every screen of the panel and the card, and yield each when it is drawn."""
    panel = page.locator("notify-tree-panel")

    def tap(selector, drawn):
        panel.locator(selector).first.click()
        expect(panel.locator(drawn).first).to_be_visible()
        expect(panel.locator("p.notice")).to_have_count(0)
        return panel

    def tab(name, drawn):
        if name in ("tree", "safety", "settings"):
            tap("a[href$='/more']", ".more")
        return tap(f"a[href$='/{name}']", drawn)

    page.goto("/notify-tree")
    yield "inbox", tab("inbox", "article .filled")
    yield "snooze", tap("article .actions button:not(.filled)", "#scope")
    yield "entry", tap("article h3 a", "notify-tree-entry notify-tree-lines li")
    yield "alerts", tab("alerts", "notify-tree-suggestions li")
    yield "silence", tap("button.add", "notify-tree-silence-form select")
    yield "send", tab("send", "notify-tree-send notify-tree-lines li")
    yield "history", tab("history", "notify-tree-history li")
    tap("notify-tree-history li a:has-text('Wasser')", "notify-tree-timeline ol")
    yield "timeline", tap("notify-tree-timeline button.tonal", ".consequences")
    tab("tree", ".pick")
    yield "tree", tap(".pick", "notify-tree-explain notify-tree-lines li")
    yield "safety", tab("safety", "notify-tree-chart li")
    yield "settings", tab("settings", "notify-tree-rehearsal form")
    page.goto(DASHBOARD)
    card = page.locator("notify-tree-card")
    expect(card.get_by_role("button").first).to_be_visible()
    yield "card", card


def values(data):
    """Yield the texts in what the server sent, without the names of its fields."""
    if isinstance(data, str):
        yield data
    elif isinstance(data, dict | list):
        for each in data.values() if isinstance(data, dict) else data:
            yield from values(each)


def assert_no_english_in_the_code(page, zone):
    """In Greek letters, a Latin word comes from the server, from Intl or from code."""
    pseudo = {
        section: {key: disguised(text) for key, text in phrases.items()}
        for section, phrases in json.loads(ENGLISH.read_bytes()).items()
    }
    ours, sent = set(), set()

    def note_command(frame):
        if (command := json.loads(frame))["type"].startswith("notify_tree/"):
            ours.add(command["id"])

    def note_replies(frame):
        replies = json.loads(frame)
        for reply in replies if isinstance(replies, list) else [replies]:
            if reply.get("id") in ours:
                sent.update(values(reply.get("result")))

    def listen(socket):
        ours.clear()
        socket.on("framesent", note_command)
        socket.on("framereceived", note_replies)

    page.on("websocket", listen)
    page.route(GERMAN_FILE, lambda route: route.fulfill(json=pseudo))
    for name, screen in tour(page):
        expect(screen).to_have_attribute("lang", "de")
        text = screen.evaluate(WORDS)
        for value in sorted(filter(None, sent), key=len, reverse=True):
            text = re.sub(rf"(?<!\w){re.escape(value)}(?!\w)", " ", text)
        assert latin_words(text) - INTL - latin_words(zone.key) == set(), name
    page.unroute(GERMAN_FILE)


def assert_forms_are_german(page):
    dialog = page.locator("dialog-data-entry-flow")
    page.goto(INTEGRATION)
    button(page, "Warnmeldung hinzufügen").click()
    assert_worded(dialog, "Was soll überwacht werden?")
    dialog.get_by_text("Wasserlecks").click()
    assert_worded(dialog, "Nur an diesen Orten")

    page.goto(INTEGRATION)
    button(page, "Kontakt hinzufügen").click()
    assert_worded(dialog, "Ein Kontakt hat kein Konto")
    dialog.get_by_role("textbox", name="Name").fill("Oma")
    dialog.get_by_role("textbox", name="Telefonnummer").fill("0171")
    button(dialog, "OK").click()
    assert_refused(dialog, "Telefonnummer", "muss eine Telefonnummer")


def test_the_screens_follow_the_users_language(house, open_page):
    house.boot(CONFIG)
    add_dashboard(house, CARD)
    call = house.owner.call
    house.sensors["binary_sensor.leak"].set(True)
    wait_for(lambda: house.pushes("alice"))
    call("notify_tree.send", message="Essen ist fertig", priority="high", ack=True)
    call("notify_tree.silence", at="area:garage", type="tor", duration={"hours": 1})
    hours = {"from": "03:00", "to": "03:01"}
    house.owner.command("notify_tree/save_settings", quiet_hours=hours)

    # An open panel changes with the profile. French has no file.
    page = open_page("alice", PHONE, "/notify-tree")
    for code, heading in (("de", "Wartet auf dich"), ("fr", "Needs you")):
        expect(page.get_by_role("article").first).to_be_visible()
        choose_language(house, code)
        expect(page.get_by_role("heading", name=heading)).to_be_visible()
    choose_language(house, "de")

    # An alarm shows even if its language does not load.
    page.route(GERMAN_FILE, lambda route: route.abort())
    with page.expect_event("requestfailed", lambda request: "de.json" in request.url):
        page.goto(DASHBOARD)
    expect(button(page, "Acknowledge: Wasser")).to_be_visible()
    page.unroute(GERMAN_FILE)

    assert_no_english_in_the_code(page, house.zone)
    for name, screen in tour(page):
        expect(screen).to_have_attribute("lang", "de")
        assert screen.evaluate(MISFITS) == [], name

    # The cause of a refusal is in the home's language.
    house.owner.command("config/core/update", language="de")
    assert_forms_are_german(page)
