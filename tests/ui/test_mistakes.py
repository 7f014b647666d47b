"""A form refuses what would never work, and blames what is really at fault."""

from pathlib import Path

from homeassistant.exceptions import HomeAssistantError
import pytest

from .conftest import cause, refreshed, shown
from .test_automations import automate

DOOR, COLD = "binary_sensor.door", "sensor.freezer"
ZERO = {"hours": 0, "minutes": 0, "seconds": 0}
NIGHT = {"quiet_from": "00:00:00", "quiet_to": "23:59:00"}


@pytest.fixture(autouse=True)
async def entities(freezer, hass, home):
    freezer.move_to("2027-01-12 12:00:00+00:00")
    hass.states.async_set(DOOR, "off", {"device_class": "door"})
    hass.states.async_set(COLD, "-18", {"unit_of_measurement": "°C"})
    hass.states.async_set("sensor.damp", "50", {"unit_of_measurement": "%"})
    hass.states.async_set("binary_sensor.dead", "unavailable")
    hass.states.async_set("cover.gate", "closed")
    hass.states.async_set("device_tracker.van", "home")
    await home.start()


def offered(page, key):
    options = page["data_schema"].schema[key].config["options"]
    return {each["value"]: each["label"] for each in options}


async def when_page(forms, preset, **what):
    return await forms.accept(await forms.open("alert", preset), name="It", **what)


async def test_states_and_units_are_offered_from_what_the_entities_have(forms):
    page = await when_page(forms, "other", entity_id=[DOOR])
    assert offered(page, "state") == {
        "on": "Open (on)",
        "off": "Closed (off)",
        "unavailable": "unavailable",
    }
    page = await when_page(forms, "other", more={"domain": ["cover"]})
    assert {"open", "opening"} < offered(page, "state").keys()
    page = await when_page(forms, "freezer", entity_id=[COLD])
    assert list(offered(page, "unit")) == ["°C", "K", "°F"]


@pytest.mark.parametrize(
    ("what", "when", "field", "words"),
    [
        ([DOOR], {"state": ["open"]}, "state", "States: door never has this state"),
        (["binary_sensor.dead"], {"state": ["open"]}, "state", "never has this state"),
        (["cover.gate"], {"state": ["opened"]}, "state", "never has this state"),
        ([COLD], {"above": 1, "unit": "Celcius"}, "unit", "is in °C, which cannot"),
        ([COLD], {}, "state", "is a number; fill in “Above” or “Below”"),
        ([DOOR], {"below": 1}, "below", "is never a number; use “States”"),
    ],
)
async def test_a_test_that_can_never_fail_is_refused(forms, what, when, field, words):
    page = await forms.accept(await when_page(forms, "other", entity_id=what), **when)
    assert page["errors"] == {field: "invalid"}
    assert words in cause(page)


async def test_a_state_that_no_sensor_of_a_class_has_is_refused(forms):
    page = await when_page(forms, "other", more={"device_class": ["door"]})
    assert (await forms.accept(page, state=["open"]))["errors"] == {"state": "invalid"}


@pytest.mark.parametrize(
    ("preset", "key", "entity_id"),
    [
        ("freezer", "entity_id", "device_tracker.van"),
        ("freezer", "entity_id", "sensor.damp"),
        ("door", "include", COLD),
    ],
)
async def test_a_preset_refuses_an_entity_that_does_not_suit_it(
    forms, preset, key, entity_id
):
    page = await when_page(forms, preset, **{key: [entity_id]})
    assert page["errors"] == {key: "invalid"}
    assert "does not report what this kind of alert looks for" in cause(page)


async def test_a_weekly_summary_is_a_day_and_a_time(home, forms):
    rule = {"key": "chores", "types": ["chore"], "to": ["bob"]}
    page = await forms.add("rule", **rule, digest={"weekly": "wed"})
    assert "fill in both “Weekly on” and “Weekly at”" in cause(page)
    digest = {"weekly": "wed", "weekly_at": "09:00:00"}
    await forms.submit(page, **rule, digest=digest)
    assert shown(await forms.edit("chores"))["digest"] == digest
    await home.send("Bins", type="chore")
    await home.advance(hours=20, minutes=59)
    assert home.told() == []
    await home.advance(minutes=1)
    assert home.told() == ["bob"]


async def test_a_weekly_summary_that_was_typed_still_opens(hass, home, forms):
    await forms.add("rule", key="chores", types=["chore"])
    data = {**forms.subentry("chores").data, "digest": {"weekly": "Mondays at 9pm"}}
    hass.config_entries.async_update_subentry(
        home.entry, forms.subentry("chores"), data=data
    )
    page = await forms.edit("chores")
    assert shown(page)["digest"] == {"weekly": "mon", "weekly_at": "21:00:00"}


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ({"condition": "state", "state": "on"}, "open it and fill in its entity"),
        ({"condition": "state", "entity_id": "", "state": []}, "not filled in"),
        ({"condition": "time"}, "not filled in"),
        ({"condition": "device", "device_id": "", "domain": ""}, "not filled in"),
        ({"condition": "template", "value_template": "{{ a"}, "check its brackets"),
    ],
)
async def test_a_half_filled_condition_is_named_in_plain_words(forms, condition, words):
    page = await forms.add("rule", key="x", more={"condition": [condition]})
    assert page["errors"] == {"more": "invalid"}
    assert cause(page).startswith("Only if")
    assert words in cause(page)
    assert "required key" not in cause(page)
    assert "Error" not in cause(page)


async def test_a_broken_template_is_named_in_plain_words(forms):
    page = await forms.add("template", key="x", message="{{ count")
    assert cause(page).startswith("Message: invalid template; check its brackets")
    assert "TemplateSyntaxError" not in cause(page)


async def test_an_error_with_no_field_is_in_the_title(forms):
    page = await forms.add("template", key="x")
    assert page["errors"] == {"base": "invalid"}
    assert "a title, a message" in cause(page)
    assert page["description_placeholders"]["flag"] == f" · ⚠ {cause(page)}"


async def test_a_mistake_in_a_row_has_the_rows_own_labels(forms):
    await forms.add_alert("door")
    button = {"title": "No", "escalate": True, "sequence": [{"event": "x"}]}
    page = await forms.accept(await forms.edit_page("door", "then"), answers=[button])
    assert cause(page) == (
        "Buttons (1), Actions: cannot be used with “Calls the next person”; leave one out"
    )


async def test_blank_answers_are_ignored(home):
    await home.send("Gate", to="bob", answers=["Open", "", None, " ", "Leave"])
    assert [each["title"] for each in home.pushes()[0]["data"]["actions"]] == [
        "Open",
        "Leave",
        "Snooze 1 h",
    ]
    await home.reload({"alerts": {"a": {"preset": "door", "answers": ["", "Shut"]}}})
    [answer] = home.runtime.coordinator.settings.alerts["a"].answers
    assert answer.title == "Shut"


@pytest.mark.parametrize(
    ("language", "title"), [("en", "Acknowledge"), ("de", "Bestätigen")]
)
async def test_the_answer_filter_takes_the_plain_buttons_title(
    hass, home, language, title
):
    await hass.config.async_update(language=language)
    await refreshed(home)
    options = {"answer": [title, ""], "type": [None]}
    trigger = {"trigger": "notify_tree.acknowledged", "options": options}
    runs = await automate(hass, plain=trigger)
    await home.call("acknowledge", id=await home.send("Plain", ack=True))
    chosen = await home.send("Chosen", answers=["Yes"])
    await home.call("acknowledge", id=chosen, answer="Yes")
    assert [run.data["message"] for run in runs] == ["Plain"]


async def rename(home, forms, key, title):
    entries = home.hass.config_entries
    entries.async_update_subentry(home.entry, forms.subentry(key), title=title)
    await refreshed(home)


async def test_rename_in_the_menu_changes_what_messages_say(hass, home, forms):
    await forms.add_alert("door", when={"for": ZERO})
    await rename(home, forms, "door", "Back door")
    await rename(home, forms, "door", "{{ a template }}")
    assert forms.subentry("door").title == "Back door"
    hass.states.async_set(DOOR, "on", {"device_class": "door"})
    await home.settle()
    assert home.pushes("bob")[0]["title"] == "Back door"


async def test_rename_gives_someone_a_new_name_but_not_anothers(home, forms):
    await forms.accept(await forms.add("contact", name="Ann"))
    await forms.add("person", person="person.bob")
    await rename(home, forms, "ann", "Carol")
    await rename(home, forms, "bob", "Dad")
    people = home.runtime.coordinator.directory.roster.people
    assert (people["ann"].name, people["bob"].name) == ("Ann", "Dad")
    assert forms.subentry("ann").title == "Ann"


async def test_an_edit_keeps_the_title_of_a_renamed_rule(home, forms):
    await forms.add("rule", key="chores", types=["chore"])
    await rename(home, forms, "chores", "Housework")
    await forms.accept(await forms.edit("chores"), to=["bob"])
    assert forms.subentry("chores").title == "Housework"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (
            "  rules:\n    r:\n      to: bob\n     via: push\n",
            "yaml cannot be read at line 5",
        ),
        (
            "  rules:\n    r:\n      via: push\n    to: bob\n",
            "(configuration.yaml, line 5)",
        ),
    ],
)
async def test_a_refused_reload_gives_the_line_and_outlasts_the_entrys_reload(
    hass, home, text, words
):
    path = Path(hass.config.path("configuration.yaml"))
    await hass.async_add_executor_job(path.write_text, f"notify_tree:\n{text}")
    with pytest.raises(HomeAssistantError):
        await home.call("reload")
    await home.restart()
    assert words in home.repairs()["reload_refused"].translation_placeholders["cause"]
    await home.reload({})
    assert home.repairs() == {}


async def test_new_quiet_hours_let_high_through_and_older_ones_stay(home, forms):
    page = await forms.open("person")
    hours = shown(page)["quiet_hours"]
    assert hours == {"let_through": "high"}
    await forms.submit(page, person="person.alice", quiet_hours=hours)
    assert "quiet_hours" not in forms.subentry("alice").data
    await forms.add("person", person="person.bob", quiet_hours=hours | NIGHT)
    await forms.add("person", person="person.carol", quiet_hours=NIGHT)

    page = await forms.edit("carol")
    assert shown(page)["quiet_hours"]["let_through"] == "critical"
    await forms.accept(page)
    await home.send("Freezer", priority="high")
    assert home.told() == ["alice", "bob"]
