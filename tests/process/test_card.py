"""From a fresh install, through a suggestion, to a leak that is answered on the card."""

from datetime import timedelta

from playwright.sync_api import expect
import pytest

from lab.waiting import TIMEOUT, wait_for

PHONE = {"width": 390, "height": 760}
DESKTOP = {"width": 1280, "height": 800}
DASHBOARD = "/our-home/0"
CARD = {"type": "custom:notify-tree-card"}
COLD_LOADS = 3

expect.set_options(timeout=TIMEOUT * 1000)


@pytest.fixture
def house(make_house):
    return make_house(probe=True)


@pytest.fixture
def open_page(browser, house):
    """Open a path with an empty cache, and fail on any error that our scripts throw."""
    errors = []

    def open_as(name, viewport, path):
        page = browser.new_context(
            storage_state=house.users[name].browser_state(),
            viewport=viewport,
            base_url=house.url,
            service_workers="block",
            reduced_motion="reduce",
        ).new_page()
        page.set_default_timeout(TIMEOUT * 1000)
        page.on("pageerror", lambda error: errors.append(error.stack or ""))
        page.goto(path)
        return page

    yield open_as
    assert not [stack for stack in errors if "/notify_tree/" in stack]


def button(within, name):
    return within.get_by_role("button", name=name)


def add_dashboard(house, *cards):
    command = house.owner.command
    command("lovelace/dashboards/create", url_path="our-home", title="Our home")
    config = {"views": [{"title": "Home", "cards": cards}]}
    command("lovelace/config/save", url_path="our-home", config=config)


def in_sidebar(page, title):
    return page.locator("ha-sidebar [id^=sidebar-panel-]").filter(has_text=title)


def add_integration(page):
    button(page, "Add integration").click()
    brands = page.locator("dialog-add-integration")
    brands.get_by_role("textbox").fill("Notify Tree")
    button(brands, "Notify Tree").click()
    dialog = page.locator("dialog-data-entry-flow")
    button(dialog, "Submit").click()
    button(dialog, "Finish").click()
    expect(dialog.get_by_role("dialog")).to_have_count(0)


def rung(house):
    return {push["push_token"] for push in house.pushes()}


def test_a_suggested_leak_alarm_escalates_and_is_acknowledged_on_the_card(
    house, open_page, record_property
):
    house.boot(None)
    add_dashboard(house, CARD)
    page = open_page("alice", DESKTOP, "/config/integrations/dashboard")
    add_integration(page)
    taps = [
        in_sidebar(page, "Notify Tree"),
        page.get_by_role("navigation", name="Notify Tree").get_by_text("Alerts"),
    ]
    for control in taps:
        control.click()
    suggestions = page.get_by_role("region", name="Suggested for your home")
    leak = suggestions.get_by_role("listitem").filter(has_text="Water leak")
    expect(leak).to_contain_text("1 leak sensor")
    expect(leak).to_contain_text("Told first: Alice")
    expect(leak).to_contain_text("after 2 min with no answer: Alice, Bob and Carol")
    button(leak, "Turn on").dblclick()
    record_property("taps", len(taps) + 1)
    alerts = page.get_by_role("region", name="Your alerts")
    expect(alerts.get_by_role("heading", level=3)).to_have_text(["Water leak"])
    expect(alerts).to_contain_text("Watches 1 entity")

    # The page is older than the integration, and has the card with no reload.
    in_sidebar(page, "Our home").click()
    expect(page.locator("notify-tree-card")).to_contain_text("All is well")

    # Until the step reaches Bob, his card shows only what the entities show.
    card = open_page("bob", PHONE, DASHBOARD).locator("notify-tree-card")
    expect(card).to_contain_text("All is well")
    house.sensors["binary_sensor.leak"].set(True)
    wait_for(lambda: rung(house) == {"alice"})
    expect(card.get_by_role("listitem")).to_contain_text("Boiler leak sensor")
    expect(card.get_by_role("button")).to_have_count(0)
    house.travel(timedelta(minutes=2))
    wait_for(lambda: rung(house) == {"alice", "bob", "carol"})
    button(card, "Acknowledge: Water leak").click()
    expect(page.locator("notify-tree-card")).to_contain_text("Acknowledged by Bob")
    [record] = house.history(type="leak")
    assert (record["acknowledged_by"], record["acknowledged_via"]) == ("bob", "card")
    house.sensors["binary_sensor.leak"].set(False)
    expect(card).to_contain_text("All is well")

    # The alert can be silenced from the view, and leads to its form.
    page.go_back()
    button(alerts, "Silence: Water leak").click()
    button(page.get_by_role("form", name="Set a silence"), "Silence").click()
    expect(card).to_contain_text("Type “leak” in the whole home")
    alerts.get_by_role("link", name="Edit: Water leak").click()
    row = page.locator("ha-config-sub-entry-row").filter(has_text="Water leak")
    expect(row).to_be_visible()


def test_the_card_loads_cold_is_edited_and_takes_no_stray_tap(house, open_page):
    house.boot({"alerts": {"leak": {"preset": "leak"}}})
    add_dashboard(house, CARD)
    for _ in range(COLD_LOADS):
        cold = open_page("bob", PHONE, DASHBOARD)
        expect(cold.locator("notify-tree-card")).to_contain_text("All is well")
        cold.context.close()

    # The second question moves under the pointer, and is not answered by a second tap.
    markup = "<img src=x>"
    house.send(id="first", title=markup, message=markup, to="alice", ack=True)
    house.send(id="second", title="Second", message="Unread", to="alice", ack=True)
    page = open_page("alice", DESKTOP, DASHBOARD)
    card = page.locator("notify-tree-card")
    expect(card.get_by_text(markup, exact=True)).to_have_count(2)
    first, second = button(card, markup), button(card, "Second")
    spot, pressed = first.bounding_box(), first.element_handle()
    first.click()
    page.wait_for_function("button => !button.isConnected", arg=pressed)
    page.mouse.click(spot["x"] + spot["width"] / 2, spot["y"] + spot["height"] / 2)
    assert second.bounding_box() == spot
    expect(second).to_be_enabled()
    assert house.history(id="second")[0]["state"] == "open"
    second.press("Enter")
    expect(card.get_by_role("heading", name="All is well")).to_be_focused()

    # The picker offers the card, and its editor offers the places.
    page.goto(f"{DASHBOARD}?edit=1")
    button(page, "Add card").click()
    page.get_by_role("tab", name="By card").click()
    picker = page.locator("hui-card-picker")
    picker.get_by_role("textbox").fill("Notify Tree")
    picker.locator(".card").filter(has_text="Notify Tree").locator(".overlay").click()
    page.locator("notify-tree-card-editor").get_by_label("Place").select_option(
        label="Garage"
    )
    button(page.locator("hui-dialog-edit-card"), "Save").click()
    expect(page.locator("hui-dialog-edit-card notify-tree-card")).to_have_count(0)
    expect(card.last).to_contain_text("Garage: All is well")

    # It does not say that all is well when it cannot know.
    house.stop()
    expect(card.first).to_contain_text("Waiting for Notify Tree")
