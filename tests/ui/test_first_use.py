"""What a new user meets in the forms, the Repairs and the action editor."""

from pathlib import Path

from homeassistant.components.repairs import repairs_flow_manager
from homeassistant.config_entries import ConfigEntryDisabler
from homeassistant.exceptions import Unauthorized
from homeassistant.helpers import service
from homeassistant.setup import async_setup_component
import pytest
from pytest_homeassistant_custom_component.common import async_capture_events

from custom_components.notify_tree.const import DOMAIN
from custom_components.notify_tree.engine import Preferences
from lab.servers import Mailpit

from .conftest import refreshed, shown

SIREN = {"type": "action", "sequence": [{"event": "siren"}]}
NIGHT = {"quiet_from": "22:00:00", "quiet_to": "07:00:00"}
ONLY_BOB = {"rules": {"all": {"to": "bob"}}}


def offered(selector):
    return [each["value"] for each in selector["options"]]


async def test_quiet_hours_and_limits_reopen_under_labels_and_can_be_cleared(
    home, forms
):
    await home.start()
    await forms.add("person", person="person.bob", quiet_hours=NIGHT)
    await forms.add("channel", key="siren", **SIREN, throttle={"max_per_day": 500})
    for key, section, values in (
        ("bob", "quiet_hours", NIGHT | {"let_through": "critical"}),
        ("siren", "throttle", {"max_per_day": 500}),
    ):
        step = await forms.edit(key)
        assert shown(step)[section] == values
        await forms.accept(step, **{section: dict.fromkeys(values, "")})
        assert section not in forms.subentry(key).data


async def test_a_lowest_priority_is_set_for_one_channel(home, forms, mailpit):
    await home.start({"channels": {"mail": mailpit.channel()}})
    more = {
        "min_priority": "high",
        "by_channel": [{"channel": "mail", "priority": "low"}],
    }
    await forms.add("person", person="person.bob", email="bob@example.com", more=more)
    await home.send("Bins", to="bob")
    assert (home.told(), len(mailpit.summaries())) == ([], 1)
    assert shown(await forms.edit("bob"))["more"] == more


@pytest.mark.parametrize(("replace_own", "told"), [(True, []), (False, ["carol"])])
async def test_an_admin_is_told_that_a_persons_own_quiet_hours_win(
    freezer, home, forms, replace_own, told
):
    freezer.move_to("2027-01-04 23:00:00+00:00")
    await home.start()
    never_quiet = Preferences(own_quiet_hours=True)
    home.runtime.coordinator.async_set_preferences("carol", never_quiet)
    step = await forms.add("person", person="person.carol", quiet_hours=NIGHT)
    assert step["errors"] == {"replace_own": "own_settings"}
    await forms.accept(step, replace_own=replace_own)
    assert "replace_own" not in forms.subentry("carol").data
    await home.send("Bins", to="carol")
    assert home.told() == told


async def test_a_mail_server_that_needs_a_login_is_refused_without(home, forms, serve):
    await home.start()
    server = serve(Mailpit, users={"home": "secret"})
    step = await forms.add("channel", key="mail", **server.channel())
    assert step["errors"] == {"username": "login_needed"}
    step = await forms.accept(step, username="home", password="secret")
    assert step["type"] == "create_entry"
    assert server.summaries() == []


async def test_a_person_is_offered_personal_channels_and_warned_of_silence(
    home, forms, mailpit
):
    await home.start({"channels": {"siren": SIREN, "mail": mailpit.channel()}})
    step = await forms.add("person", person="person.bob", more={"via": ["mail"]})
    assert step["errors"] == {"more": "unreachable"}
    via = step["data_schema"].schema["more"].schema.schema["via"]
    assert offered(via.config) == ["mail", "push"]


async def test_a_contact_that_nothing_reaches_is_saved_after_a_warning(home, forms):
    await home.start()
    step = await forms.add("contact", name="Ann", phone="+15555550123")
    assert step["errors"] == {"phone": "unreachable"}
    assert (await forms.accept(step))["type"] == "create_entry"


async def test_a_repair_leads_to_the_form_and_stays_until_it_is_mended(
    hass, home, forms
):
    assert await async_setup_component(hass, "repairs", {})
    await home.start()
    await forms.add("channel", key="siren", **SIREN)
    await forms.add("rule", key="loud", types=["fire"], via=["siren"])
    await forms.remove("siren")
    [issue_id] = home.repairs()
    flows = repairs_flow_manager(hass)
    step = await flows.async_init(DOMAIN, context={"issue_id": issue_id})
    step = await flows.async_configure(step["flow_id"], {})
    form = await forms.flows.async_configure(step["next_flow"][1])
    assert shown(form)["via"] == ["siren"]
    assert list(home.repairs()) == [issue_id]
    await forms.accept(form, via=[])
    assert home.repairs() == {}


async def test_the_integration_is_added_again_without_its_deleted_yaml(hass, home):
    await home.start(ONLY_BOB)
    await hass.config_entries.async_remove(home.entry.entry_id)
    flows, file = hass.config_entries.flow, Path(hass.config.path("configuration.yaml"))
    step = await flows.async_init(DOMAIN, context={"source": "user"})
    await hass.async_add_executor_job(file.write_text, "a: [")
    step = await flows.async_configure(step["flow_id"], {})
    assert step["errors"] == {"base": "invalid_yaml"}
    await hass.async_add_executor_job(file.write_text, "")
    await flows.async_configure(step["flow_id"], {})
    await home.send("Hello")
    assert home.told() == ["alice", "bob", "carol"]


async def test_a_reload_while_disabled_counts_once_it_is_enabled(hass, home):
    await home.start()
    disable = hass.config_entries.async_set_disabled_by
    await disable(home.entry.entry_id, ConfigEntryDisabler.USER)
    await home.reload(ONLY_BOB)
    with pytest.raises(Unauthorized):
        await home.call("reload", user="bob")
    await disable(home.entry.entry_id, None)
    await home.send("Hello")
    assert home.told() == ["bob"]


async def test_the_action_editor_offers_the_home_as_it_is_now(freezer, hass, home):
    await home.start({"contacts": {"oma": {}}, "audiences": {"kids": ["bob"]}})
    await home.add_person("Dave")
    await refreshed(home)
    send = (await service.async_get_all_descriptions(hass))[DOMAIN]["send"]
    assert send["response"] == {"optional": True}
    to = send["fields"]["audience"]["fields"]["to"]["selector"]["select"]
    assert {"bob", "dave", "oma", "kids", "admins"} <= set(offered(to))
    source = send["fields"]["source"]["selector"]["select"]
    assert "area:flat" in offered(source)
    assert not source.get("multiple")


async def test_a_typed_name_stays_whole_and_a_typo_is_reported(home):
    await home.start({"people": {"bob": {"name": "Smith, John"}}})
    response = await home.call("send", message="Hi", to=["Smith, John", "Alise"])
    assert (home.told(), response["unknown"]) == (["alice", "bob"], ["Alise"])
    assert "unknown" not in await home.call("send", message="Hi", to="x", user="bob")


async def test_a_trigger_runs_on_one_answer_only(hass, home):
    await home.start()
    trigger = {"trigger": f"{DOMAIN}.acknowledged", "options": {"answer": "Open it"}}
    automation = {"triggers": trigger, "actions": {"event": "opened"}}
    assert await async_setup_component(hass, "automation", {"automation": automation})
    opened = async_capture_events(hass, "opened")
    answers = [{"id": "open", "title": "Open it"}, "Ignore"]
    for answer, runs in (("Ignore", 0), (None, 0), ("open", 1)):
        id_ = await home.send("Gate", answers=answer and answers, ack=True)
        await home.call("acknowledge", id=id_, answer=answer)
        assert len(opened) == runs


async def test_a_summary_links_to_the_inbox_only_for_those_with_a_login(
    freezer, hass, home, mailpit
):
    hass.config.external_url = "https://home.example.com"
    await home.start(
        {
            "channels": {"mail": mailpit.channel()},
            "people": {"bob": {"email": "bob@example.com"}},
            "contacts": {"oma": {"email": "oma@example.com"}},
            "rules": {"all": {"to": ["bob", "oma"], "digest": {"every": "1h"}}},
        }
    )
    await home.send("Bins")
    await home.send("Dishes")
    await home.advance(hours=1)
    for name, has_link in (("bob", True), ("oma", False)):
        [mail] = mailpit.wait(to=f"{name}@example.com")
        assert ("/inbox" in mail.get_body(("plain",)).get_content()) is has_link
