"""Someone who never opens a YAML file adds, edits and removes things."""

from homeassistant.helpers import entity_registry as er
import pytest

from custom_components.notify_tree.const import DOMAIN
from lab.servers import Mailpit, Ntfy

from .conftest import cause, refreshed, shown

BOB = {"person": "person.bob", "email": "bob@example.com"}
NEIGHBOUR = {"name": "Mrs Müller", "phone": "+1 555-555-0123"}
NUMBER = "+15555550123"
SIREN = {"type": "action", "sequence": [{"event": "siren"}]}


async def test_the_integration_is_added_once_and_then_tells_everybody(hass, home):
    flows = hass.config_entries.flow
    step = await flows.async_init(DOMAIN, context={"source": "user"})
    assert (await flows.async_configure(step["flow_id"], {}))["type"] == "create_entry"
    await home.send("Hello")
    assert home.told() == ["alice", "bob", "carol"]
    again = await flows.async_init(DOMAIN, context={"source": "user"})
    assert again["reason"] == "single_instance_allowed"


async def test_mail_sms_ntfy_a_tenant_and_a_neighbour_need_no_yaml(
    home, forms, mailpit, twilio, ntfy
):
    await home.start()
    runtime, basement = home.runtime, ["floor:basement"]
    await forms.add("channel", key="Mail", **mailpit.channel())
    await forms.add("channel", key="sms", **twilio.channel(), min_priority="high")
    await forms.add("channel", key="cellar", **ntfy.channel("cellar"), at=basement)
    await forms.add("person", **BOB)
    await forms.add("person", person="person.carol", at=basement)
    await forms.add("contact", **NEIGHBOUR)
    assert not (
        mailpit.summaries() or twilio.accepted(NUMBER) or ntfy.messages("cellar")
    )

    await home.send("Oven on", source="area:kitchen")
    assert home.told() == ["alice", "bob"]
    await home.send("Leak", source="area:utility_room", priority="high")
    assert home.told() == ["alice", "bob", "carol"]
    await home.send("Please look in", to="Mrs Müller", priority="high")

    assert len(mailpit.summaries("bob@example.com")) == 2
    assert [each["message"] for each in ntfy.messages("cellar")] == ["Leak"]
    assert len(twilio.accepted(NUMBER)) == 1
    assert forms.subentry("mrs_muller").title == "Mrs Müller"
    assert home.runtime is runtime
    assert home.repairs() == {}


async def test_places_are_offered_even_with_nothing_in_them(home, forms):
    await home.start()
    field = (await forms.open("person"))["data_schema"].schema["at"]
    assert {"value": "area:flat", "label": "Flat (area)"} in field.config["options"]


async def test_a_wrong_port_is_reported_and_what_was_typed_is_kept(home, forms, serve):
    await home.start()
    mailpit, gone = serve(Mailpit), serve(Mailpit)
    gone.stop()
    step = await forms.add("channel", key="mail", **mailpit.channel(port=gone.port))
    assert step["errors"] == {"port": "cannot_connect"}
    assert "port" in cause(step)
    assert not home.entry.subentries
    step = await forms.submit(step, **shown(step) | {"port": mailpit.port})
    assert step["type"] == "create_entry"


async def test_a_server_that_is_down_can_be_saved_after_the_warning(
    home, forms, twilio
):
    await home.start()
    twilio.fail(503)
    step = await forms.open("channel", "twilio")
    assert "unchecked" not in step["data_schema"].schema
    settings = {k: v for k, v in twilio.channel().items() if k != "type"}
    step = await forms.submit(step, key="sms", **settings)
    assert step["errors"] == {"url": "cannot_connect"}
    await forms.submit(step, **shown(step), unchecked=True)
    assert "unchecked" not in forms.subentry("sms").data
    assert "sms" in home.runtime.coordinator.settings.channels


async def test_refused_credentials_are_named_as_such(home, forms, serve):
    await home.start()
    ntfy = serve(Ntfy, users={"home": "right"})
    login = {"username": "home", "password": "wrong"}
    step = await forms.add("channel", key="ntfy", **ntfy.channel("t", **login))
    assert step["errors"] == {"password": "invalid_auth"}
    step = await forms.submit(step, **shown(step) | {"password": "right"})
    assert step["type"] == "create_entry"


async def test_what_failed_on_a_revoked_token_arrives_once_it_is_mended(
    hass, home, forms, twilio, freezer
):
    await home.start()
    await forms.add("channel", key="sms", **twilio.channel())
    await forms.add("contact", **NEIGHBOUR)
    twilio.fail(401)
    await home.send("Leak", to="mrs_muller")
    await refreshed(home)
    sensor = "binary_sensor.notify_tree_channel_sms"
    assert hass.states.get(sensor).state == "on"
    assert "auth token" in hass.states.get(sensor).attributes["last_error"]
    assert "bad_credentials:sms" in home.repairs()

    twilio.recover()
    step = await forms.edit("sms")
    step = await forms.submit(step, **shown(step) | {"auth_token": "new"})
    assert step["reason"] == "reconfigure_successful"
    await home.call("retry", channel="sms")
    await refreshed(home)
    assert [each.form["Body"] for each in twilio.accepted(NUMBER)] == [
        "Leak\n(From test home)"
    ]
    assert hass.states.get(sensor).state == "off"
    assert home.repairs() == {}


async def test_an_edit_loses_nothing_that_waits(home, forms, freezer):
    freezer.move_to("2027-01-04 23:00:00+00:00")
    await home.start()
    night = {"quiet_from": "22:00:00", "quiet_to": "07:00:00"}
    await forms.add("person", person="person.bob", quiet_hours=night)
    await home.send("Bins tomorrow", to="bob")
    step = await forms.edit("bob")
    await forms.submit(step, **shown(step), phone="+15555550100")
    await forms.add("channel", key="siren", **SIREN)
    assert home.told() == []
    await home.advance(hours=8)
    assert home.messages("bob") == ["Bins tomorrow\n(Happened at 23:00)"]


async def test_an_edit_that_changes_nothing_keeps_every_setting(home, forms):
    await home.start()
    more = {"fallback": "push", "enabled": False}
    rest = {"person": "bob", "at": ["area:hall"], "throttle": {"max_per_hour": 3}}
    await forms.add("channel", key="siren", **SIREN, **rest, more=more)
    before = dict(forms.subentry("siren").data)
    assert before == {"key": "siren"} | rest | SIREN | more
    await forms.accept(await forms.edit("siren"))
    defaults = {"min_priority": "low", "allow_answers": False}
    assert forms.subentry("siren").data == before | defaults


async def test_a_field_that_is_emptied_goes_back_to_its_default(home, forms):
    await home.start()
    await forms.add("person", person="person.carol", at=["floor:basement"])
    await forms.submit(await forms.edit("carol"), at=[])
    await home.send("Oven on", source="area:kitchen")
    assert "carol" in home.told()


async def test_a_person_keeps_their_inbox_through_a_rename_and_the_form(
    hass, home, forms
):
    await home.start()
    await home.send("Before", to="bob")
    er.async_get(hass).async_update_entity("person.bob", new_entity_id="person.robert")
    await home.settle()
    await forms.add("person", person="person.robert", email="bob@example.com")
    er.async_get(hass).async_update_entity(
        "person.robert", new_entity_id="person.bobby"
    )
    await home.settle()
    step = await forms.submit(await forms.edit("bob"), email="bobby@example.com")
    assert step["reason"] == "reconfigure_successful"
    assert [each["message"] for each in await home.inbox("person.bobby")] == ["Before"]
    assert home.repairs() == {}


async def test_a_removed_person_hears_the_whole_home_again(home, forms):
    await home.start()
    await forms.add("person", person="person.carol", at=["floor:basement"])
    await forms.remove("carol")
    await home.send("Oven on", source="area:kitchen")
    assert "carol" in home.told()


async def test_with_discovery_off_a_person_is_added_by_the_form(home, forms):
    await home.start({"discover_people": False, "contacts": {"carol": {}}})
    await forms.add("person", **BOB)
    await home.send("Hello")
    assert home.told() == ["bob"]
    step = await forms.add("person", person="person.carol")
    assert step["errors"] == {"person": "name_taken"}


async def test_the_phones_channel_is_changed_by_adding_it_under_its_name(home, forms):
    await home.start()
    step = await forms.open("channel", "mobile_app")
    await forms.submit(step, **shown(step) | {"more": {"min_priority": "high"}})
    await home.send("Hello")
    assert home.told() == []


MISTAKES = [
    ("person", BOB | {"at": ["cellar"]}, "at", "invalid", "area:kitchen"),
    (
        "contact",
        {"name": "Ann", "phone": "0612345670"},
        "phone",
        "invalid",
        "country code",
    ),
    ("contact", {"name": "Ann", "email": "ann"}, "email", "invalid", "name@domain"),
    ("contact", {"name": " "}, "name", "invalid", "empty"),
    ("contact", {"name": "Admins"}, "name", "invalid", "audience"),
    ("contact", {"name": "BOB"}, "name", "name_taken", ""),
    (
        "contact",
        {"name": "Ann", "more": {"via": ["psuh"]}},
        "more",
        "invalid",
        "'push'",
    ),
    ("person", {"person": "person.carol"}, "person", "already_configured", ""),
    ("person", {"person": "person.nobody"}, "person", "invalid", "not exist"),
    (
        "person",
        BOB | {"quiet_hours": {"quiet_from": "07:00:00", "quiet_to": "07:00:00"}},
        "quiet_hours",
        "invalid",
        "Quiet hours: from and to are the same",
    ),
    (
        "person",
        BOB | {"quiet_hours": {"quiet_from": "07:00:00"}},
        "quiet_hours",
        "invalid",
        "Until: is needed",
    ),
    (
        "person",
        BOB | {"at": ["device:Boilr"]},
        "at",
        "invalid",
        "Places: 'device:Boilr' does not exist",
    ),
    ("person", BOB | {"more": {"via": ["siren"]}}, "more", "shared_channel", "siren"),
    ("channel", {"type": "mqtt", "key": "x"}, "topic", "no_broker", ""),
    (
        "channel",
        {"type": "notify", "key": "x", "entity_id": "notify.notify_tree"},
        "entity_id",
        "own_entity",
        "",
    ),
    ("rule", {"key": "x", "to": ["Bobb"]}, "to", "invalid", "did you mean 'bob'"),
    ("rule", {"key": "x", "to": ["bob"]}, "types", "matches_everything", ""),
    (
        "rule",
        {"key": "x", "escalate": [{"after": 5}, {"after": 2}]},
        "escalate",
        "invalid",
        "then tell (2), After: comes before",
    ),
    (
        "rule",
        {"key": "x", "digest": {"min_items": 3}},
        "digest",
        "invalid",
        "one of “Daily at”, “Weekly on” and",
    ),
    ("audience", {"key": "Bob", "to": ["alice"]}, "key", "name_taken", ""),
    ("audience", {"key": "admins", "to": ["alice"]}, "key", "invalid", "built-in"),
    ("audience", {"key": "x", "to": []}, "to", "invalid", "Members: names nobody"),
    ("template", {"key": "x", "more": {"html": "{{ a"}}, "more", "invalid", "HTML: "),
    ("channel", SIREN | {"key": "Siren"}, "key", "name_taken", ""),
    ("channel", SIREN | {"key": "push"}, "key", "name_taken", ""),
    ("channel", SIREN | {"key": "a/b"}, "key", "invalid", "letters"),
    ("channel", SIREN | {"key": "x", "person": "zoe"}, "person", "invalid", "zoe"),
    (
        "channel",
        SIREN | {"key": "x", "more": {"fallback": "x"}},
        "more",
        "invalid",
        "other",
    ),
    (
        "channel",
        {"type": "notify", "key": "x"},
        "base",
        "invalid",
        "either “Notify action” or “Notify entity”",
    ),
]


async def test_a_mistake_is_named_on_its_field_and_nothing_is_saved(home, forms):
    await home.start({"channels": {"siren": SIREN}, "people": {"carol": {}}})
    for kind, entered, field, error, words in MISTAKES:
        step = await forms.add(kind, **entered)
        assert step.get("errors") == {field: error}, entered
        assert words in cause(step), entered
    assert not home.entry.subentries


async def test_yaml_wins_a_later_clash_with_a_repair(home, forms):
    await home.start()
    await forms.add("person", person="person.carol", at=["floor:basement"])
    await home.reload({"people": {"carol": {"at": "area:kitchen"}}})
    await home.send("Oven on", source="area:kitchen")
    assert "carol" in home.told()
    assert list(home.repairs()) == ["clashing_entry:people.carol"]
    await forms.remove("carol")
    assert home.repairs() == {}


@pytest.mark.parametrize("kind", ["person", "contact", "rule", "audience"])
async def test_a_form_says_so_if_the_integration_is_not_running(home, forms, kind):
    await home.start()
    await home.stop()
    assert (await forms.open(kind))["reason"] == "not_loaded"
