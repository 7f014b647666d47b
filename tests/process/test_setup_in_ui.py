"""From nothing to a mail, an alert and a rule, with a browser and no YAML."""

import re

from playwright.sync_api import expect

from lab import HOST
from lab.servers import Mailpit
from lab.waiting import TIMEOUT, wait_for

INTEGRATION = "/config/integrations/integration/notify_tree"
# A path into the translations, a field's own key, or a placeholder left unfilled.
UNTRANSLATED = re.compile(
    r"component\.notify_tree|Translation error|\{\w+\}|\b(?!notify_tree)[a-z]+_[a-z_]+\b"
)

expect.set_options(timeout=TIMEOUT * 1000)


def button(within, name):
    return within.get_by_role("button", name=name)


def adder(within, label):
    """Return what adds to a list: a button with its label, or in newer frontends "Add"."""
    add = within.get_by_role("toolbar", name=label).get_by_role(
        "button", name="Add", exact=True
    )
    return button(within, label).or_(add)


def assert_worded(part, words):
    """Wait for some words of ours, and fail on any key that shows beside them."""
    expect(part.get_by_text(words).first).to_be_visible()
    text = re.sub(r"/url: .*", "", part.aria_snapshot())
    assert UNTRANSLATED.findall(text) == []


def search(page, opener, text):
    """Open a list, and search it."""
    opener.click()
    found = page.locator("ha-picker-combo-box")
    found.get_by_placeholder("Search").fill(text)
    return found


def pick(page, opener, name):
    first = search(page, opener, name).locator("[slot=headline]").first
    # The list reuses its rows, so a click must wait until it has been filtered.
    expect(first).to_contain_text(name)
    first.click()
    expect(first).to_have_count(0)


def type_in(page, opener, text):
    found = search(page, opener, text)
    found.get_by_text(f'"{text}"').click()
    expect(found).to_have_count(0)


def assert_refused(dialog, label, cause):
    """The field may have been scrolled away, so the title must name it."""
    expect(dialog.get_by_text(f"⚠ {label}")).to_be_in_viewport()
    assert_worded(dialog, cause)


def row(page, title):
    return page.locator("ha-config-sub-entry-row").filter(has_text=title)


def edit(page, title):
    row(page, title).get_by_role("button", name=re.compile("^Edit")).click()


def save_edit(dialog):
    button(dialog, "Submit").click()
    assert_worded(dialog, "successful")
    button(dialog, "Close").last.click()
    expect(dialog.get_by_role("dialog")).to_have_count(0)


def delete(page, title):
    row(page, title).get_by_role("button", name="Menu").click()
    page.get_by_role("menuitem", name="Delete").click()
    button(page.locator("dialog-box"), "Delete").click()
    expect(row(page, title)).to_have_count(0)


def submit(dialog):
    button(dialog, "Submit").click()
    button(dialog, "Finish").click()
    expect(dialog.get_by_role("dialog")).to_have_count(0)


def add_integration(page, dialog):
    page.goto("/config/integrations/dashboard")
    button(page, "Add integration").click()
    brands = page.locator("dialog-add-integration")
    brands.get_by_role("textbox").fill("Notify Tree")
    button(brands, "Notify Tree").click()
    assert_worded(dialog, "every person gets every notification")
    submit(dialog)
    assert_worded(page.locator("ha-config-device-page"), "Carol unread")


def add_mail(page, dialog, wrong_port, port):
    button(page, "Add channel").click()
    assert_worded(dialog, "How should the messages travel?")
    dialog.get_by_text("E-mail (SMTP)").click()
    dialog.get_by_role("textbox", name="Server").fill(HOST)
    dialog.get_by_role("spinbutton", name="Port").fill(str(wrong_port))
    dialog.get_by_role("radio", name="None").click()
    dialog.get_by_role("textbox", name="Sender").fill("home@example.com")
    button(dialog, "Submit").click()
    assert_refused(dialog, "Port", "The mail server could not be reached")
    button(dialog, "More options").click()
    assert_worded(dialog, "Fallback channel")
    dialog.get_by_role("spinbutton", name="Port").fill(str(port))
    submit(dialog)


def add_tenant(page, dialog):
    button(page, "Add person").click()
    dialog.get_by_role("textbox", name="E-mail address").fill("carol@example.com")
    dialog.get_by_text("Select an entity").first.click()
    dialog.get_by_text("Carol", exact=True).click()
    expect(dialog.get_by_placeholder("Search")).to_have_count(0)
    pick(page, adder(dialog, "Places"), "Basement (floor)")
    button(dialog, "Quiet hours").click()
    for index, hour in enumerate(("10", "11")):
        field = dialog.locator("ha-time-input").nth(index).locator("input").first
        field.fill(hour)
        field.blur()
    button(dialog, "More options").click()
    assert_worded(dialog, "Lowest priority by channel")
    submit(dialog)


def clear_the_tenants_quiet_hours(page, dialog):
    edit(page, "Carol")
    button(dialog, "Quiet hours").click()
    for index, hour in enumerate(("10", "11")):
        time = dialog.locator("ha-time-input").nth(index)
        expect(time.locator("input").first).to_have_value(hour)
        # A pointer can miss the button while its section is still unfolding.
        time.locator("ha-icon-button[label=clear]").dispatch_event("click")
        expect(time.locator("input").first).to_have_value("")
    save_edit(dialog)
    edit(page, "Carol")
    button(dialog, "Quiet hours").click()
    expect(dialog.locator("ha-time-input input").first).to_have_value("")
    save_edit(dialog)


def add_step(page, dialog, minutes, name):
    dialog.locator("ha-selector-object").first.get_by_role("button", name="Add").click()
    step = page.locator("dialog-form")
    step.get_by_role("spinbutton", name="After").fill(str(minutes))
    pick(page, adder(step, "Tell"), name)
    button(step, "Add").last.click()
    expect(dialog.get_by_text(f"{minutes} min · {name.lower()}")).to_be_visible()


def add_leak_alert(page, dialog):
    button(page, "Add alert").click()
    assert_worded(dialog, "Rings until someone answers")
    dialog.get_by_text("Water leaks").click()
    type_in(page, adder(dialog, "Only in these places"), "device:Boilr")
    button(dialog, "Next").click()
    assert_refused(dialog, "Only in these places", "'device:Boilr' does not exist")
    dialog.locator("ha-input-chip").get_by_role("button", name="Remove").click()
    pick(page, adder(dialog, "Only in these places"), "Flat (area)")
    button(dialog, "Next").click()
    assert_worded(dialog, "For at least")
    button(dialog, "Next").click()
    assert_worded(dialog, "They are told first")
    pick(page, adder(dialog, "Tell"), "Alice")
    button(dialog, "Next").click()
    assert_worded(dialog, "Keep going until someone answers")
    add_step(page, dialog, 2, "Bob")
    submit(dialog)


def add_rule(page, dialog):
    button(page, "Add rule").click()
    dialog.get_by_role("textbox", name="Name").fill("chores")
    type_in(page, adder(dialog, "For these types"), "chore")
    pick(page, adder(dialog, "Tell"), "Bob")
    button(dialog, "Summary").click()
    weekday(dialog).click()
    page.get_by_role("menuitem", name="Monday").click()
    button(dialog, "Submit").click()
    assert_refused(dialog, "Weekly on", "fill in both")
    hour = weekly_time(dialog).locator("input").first
    hour.fill("9")
    hour.blur()
    submit(dialog)


def weekday(dialog):
    return dialog.locator("ha-select").filter(has_text="Weekly on")


def weekly_time(dialog):
    return dialog.locator("ha-time-input").filter(has_text="Weekly at")


def clear_the_rules_summary(page, dialog):
    edit(page, "chores")
    button(dialog, "Summary").click()
    expect(weekday(dialog)).to_contain_text("Monday")
    # A pointer can miss a button while its section is still unfolding.
    weekday(dialog).locator("ha-icon-button").dispatch_event("click")
    weekly_time(dialog).locator("ha-icon-button[label=clear]").dispatch_event("click")
    save_edit(dialog)


def clear_the_alerts_places_from_its_repair(page, dialog):
    page.goto("/config/repairs")
    # In newer frontends the row lies over its words, and takes the tap.
    page.get_by_text("The alert leak watches nothing").click(force=True)
    assert_worded(dialog, "Submit to open its form")
    button(dialog, "Submit").click()
    assert_worded(page.locator("step-flow-menu"), "What do you want to change?")
    page.locator("step-flow-menu").get_by_text("What to watch").click()
    page.locator("ha-input-chip").get_by_role("button", name="Remove").click()
    save_edit(dialog)


def send_from_the_action_editor(page, message, place):
    page.goto("/config/tools/action?service=notify_tree.send")
    editor = page.locator("ha-service-control")
    assert_worded(editor, "Says what happened and where")
    rows = editor.locator("ha-settings-row")
    words, source = rows.filter(has_text="plain text"), rows.filter(has_text="Where it")
    words.locator("ha-checkbox").click()
    words.get_by_role("textbox").fill(message)
    source.locator("ha-checkbox").click()
    pick(page, source.locator("ha-picker-field"), place)
    button(page, "Perform action").click()


def fate_of_a_chore(house):
    """Return the states of the pushes that Alice and Bob would get."""
    deliveries = house.owner.query("notify_tree.explain", type="chore")["deliveries"]
    states = {
        each["person"]: each["state"]
        for each in deliveries
        if each["channel"] in ("push", None)
    }
    return states["alice"], states["bob"]


def find_a_trigger(page):
    page.goto("/config/automation/edit/new")
    button(page, "Add trigger").click()
    picker = page.locator("add-automation-element-dialog")
    picker.get_by_role("textbox").fill("Notification escalated")
    picker.get_by_text("Notification escalated").first.click()
    assert_worded(page.locator("ha-automation-trigger-platform"), "Only these types")


def open_desktop(house, browser):
    page = browser.new_context(
        storage_state=house.owner.browser_state(),
        viewport={"width": 1366, "height": 768},
        base_url=house.url,
        service_workers="block",
        reduced_motion="reduce",
    ).new_page()
    page.set_default_timeout(TIMEOUT * 1000)
    return page


def test_a_home_is_set_up_in_the_browser_and_removal_leaves_nothing(
    house, browser, serve
):
    mailpit, gone = serve(Mailpit), serve(Mailpit)
    gone.stop()
    house.boot(None, automation=[])
    page = open_desktop(house, browser)
    dialog = page.locator("dialog-data-entry-flow")

    add_integration(page, dialog)
    page.goto(INTEGRATION)
    add_mail(page, dialog, gone.port, mailpit.port)
    add_tenant(page, dialog)
    clear_the_tenants_quiet_hours(page, dialog)
    house.send(message="The oven is on", source="area:kitchen")
    send_from_the_action_editor(page, "Water under the boiler", "Utility room (area)")
    [mail] = mailpit.wait(to="carol@example.com")
    assert "Water under the boiler" in mail.get_body(("plain",)).get_content()
    find_a_trigger(page)
    assert house.repairs() == []

    page.goto(INTEGRATION)
    add_rule(page, dialog)
    assert fate_of_a_chore(house) == ("skipped", "held")
    clear_the_rules_summary(page, dialog)
    wait_for(lambda: fate_of_a_chore(house) == ("skipped", "waiting"))
    delete(page, "chores")
    wait_for(lambda: fate_of_a_chore(house) == ("waiting", "waiting"))

    add_leak_alert(page, dialog)
    clear_the_alerts_places_from_its_repair(page, dialog)
    wait_for(lambda: house.repairs() == [])
    house.relay.clear()
    house.sensors["binary_sensor.leak"].set(True)
    [alarm] = wait_for(house.pushes)
    assert (alarm["push_token"], alarm["title"]) == ("alice", "Leak")
    page.goto(INTEGRATION)
    delete(page, "Leak")
    wait_for(lambda: house.state("sensor.notify_tree_open_incidents")["state"] == "0")

    [entry] = house.owner.command("config_entries/get", domain="notify_tree")
    path = f"/api/config/config_entries/entry/{entry['entry_id']}"
    report = house.owner.rest(
        "GET", f"/api/diagnostics/config_entry/{entry['entry_id']}"
    )
    assert report["data"]["people"]["carol"]["at"] == ["floor:basement"]
    wait_for(lambda: house.state("sensor.notify_tree_carol_unread")["state"] == "1")
    assert house.database.exists()
    house.owner.rest("DELETE", path)
    assert list(house.database.parent.glob("notify_tree*")) == []
    states = house.owner.rest("GET", "/api/states")
    assert [each for each in states if "notify_tree" in each["entity_id"]] == []


def keep_a_contact(page, dialog):
    button(page, "Add contact").click()
    dialog.get_by_role("textbox", name="Name").fill("Mrs Müller")
    phone = dialog.get_by_role("textbox", name="Phone number")
    phone.fill("next door")
    button(dialog, "Submit").click()
    expect(dialog.get_by_text("⚠ Phone number")).to_be_in_viewport()
    phone.fill("+491511234567")
    dialog.get_by_role("textbox", name="E-mail address").fill("mueller@example.com")
    submit(dialog)
    edit(page, "Mrs Müller")
    expect(phone).to_have_value("+491511234567")
    phone.clear()
    save_edit(dialog)
    edit(page, "Mrs Müller")
    expect(phone).to_have_value("")
    save_edit(dialog)
    delete(page, "Mrs Müller")


def keep_an_audience(page, dialog):
    button(page, "Add audience").click()
    dialog.get_by_role("textbox", name="Name").fill("parents")
    button(dialog, "Submit").click()
    assert_refused(dialog, "Members", "nobody")
    pick(page, adder(dialog, "Members"), "Bob")
    submit(dialog)
    edit(page, "parents")
    members = dialog.locator("ha-input-chip")
    members.get_by_role("button", name="Remove").click()
    pick(page, adder(dialog, "Members"), "Carol")
    save_edit(dialog)
    edit(page, "parents")
    expect(members).to_have_text([re.compile("Carol")])
    save_edit(dialog)
    delete(page, "parents")


def keep_a_template(page, dialog):
    button(page, "Add template").click()
    dialog.get_by_role("textbox", name="Name").fill("brief")
    title, message = (dialog.locator(".cm-content").nth(index) for index in (0, 1))
    title.fill("Home")
    message.fill("{{ count")
    button(dialog, "Submit").click()
    expect(
        dialog.get_by_text(re.compile("⚠ Message|invalid template")).first
    ).to_be_visible()
    message.fill("Something happened")
    submit(dialog)
    edit(page, "brief")
    expect(title).to_have_text("Home")
    title.clear()
    save_edit(dialog)
    edit(page, "brief")
    expect(message).to_have_text("Something happened")
    expect(title).not_to_contain_text("Home")
    save_edit(dialog)
    delete(page, "brief")


def keep_a_door_alert(page, dialog):
    button(page, "Add alert").click()
    # It is below the fold, and on the newest frontend its text has no box to scroll to.
    dialog.get_by_text("Something else").dispatch_event("click")
    dialog.get_by_role("textbox", name="Name").fill("Garage")
    type_in(page, adder(dialog, "Only in these places"), "binary_sensor.garage_door")
    button(dialog, "Next").click()
    pick(page, adder(dialog, "States"), "Open (on)")
    button(dialog, "Next").click()
    assert_worded(dialog, "They are told first")
    button(dialog, "Next").click()
    assert_worded(dialog, "Never remind")
    submit(dialog)
    delete(page, "Garage")


def test_a_contact_an_audience_and_a_template_are_kept_in_the_browser(
    house, browser, serve
):
    mail = {
        "type": "smtp",
        "host": HOST,
        "port": serve(Mailpit).port,
        "sender": "home@example.com",
    }
    house.boot({"channels": {"mail": mail}}, automation=[])
    page = open_desktop(house, browser)
    page.goto(INTEGRATION)
    for keep in (keep_a_contact, keep_an_audience, keep_a_template, keep_a_door_alert):
        keep(page, page.locator("dialog-data-entry-flow"))
    assert house.repairs() == []
