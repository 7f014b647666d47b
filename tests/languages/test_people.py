"""One notification reaches two people in two languages."""

import json

from homeassistant.components.frontend.storage import async_user_store
from homeassistant.exceptions import ServiceValidationError
from homeassistant.setup import async_setup_component
import pytest

from custom_components.notify_tree.phrases import translated

from .conftest import disguised, latin_words

ALERT = {"alerts": {"leak": {"preset": "leak", "name": "★", "repeat": "5m"}}}


async def choose_in_profile(home, person, language):
    profile = await async_user_store(home.hass, home.users[person].id)
    await profile.async_set_item("language", {"language": language})
    await home.settle()


def first_button(home, person):
    return home.pushes(person)[-1]["data"]["actions"][0]["title"]


async def test_own_setting_then_profile_then_the_home(home, pseudo):
    await home.start({"people": {"bob": {"language": "en"}}})
    await choose_in_profile(home, "bob", "de")
    await choose_in_profile(home, "carol", "de-CH")
    await choose_in_profile(home, "alice", "ja")
    await home.send("Leak", ack=True)
    assert [first_button(home, each) for each in ("alice", "bob", "carol")] == [
        "Acknowledge",
        "Acknowledge",
        disguised("Acknowledge"),
    ]
    assert home.messages("carol") == ["Leak"]

    await home.hass.config.async_update(language=pseudo)
    await home.settle()
    await home.send("Fire", ack=True)
    assert first_button(home, "alice") == disguised("Acknowledge")
    assert first_button(home, "bob") == "Acknowledge"


async def test_unknown_language_is_refused_with_the_list(home):
    await home.start({"contacts": {"oma": {"language": " De_CH "}}})
    assert home.runtime.coordinator.directory.roster.people["oma"].language == "de"
    with pytest.raises(ServiceValidationError, match=r"'klingon'.*de, en, es, fr"):
        await home.reload({"contacts": {"oma": {"language": "klingon"}}})


async def test_what_waited_is_worded_when_it_is_sent(freezer, home, sensors, pseudo):
    await sensors.add("binary_sensor.a", "off", "moisture", name="◆")
    await home.start(ALERT)
    home.relay.fail(503)
    await sensors.set("binary_sensor.a", "on")
    await choose_in_profile(home, "bob", pseudo)
    await home.restart()
    home.relay.recover()
    await home.advance(minutes=1)
    assert home.messages("alice") == ["◆ is wet"]
    assert home.messages("bob") == [disguised("◆ is ") + "Nass"]

    await home.advance(minutes=5)
    await home.press("bob", home.pushes("bob")[-1], disguised("Acknowledge"))
    await sensors.set("binary_sensor.a", "off")
    shown = [each for each in home.pushes("bob") if "title" in each]
    said = " ".join(f"{each['title']} {each['message']}" for each in shown)
    assert latin_words(said) == {"Nass", "Trocken", "Minuten"}


async def test_programs_read_english(home, sensors, pseudo):
    await home.hass.config.async_update(language=pseudo)
    sequence = {"event": "told", "event_data": {"text": "{{ notification.message }}"}}
    told = []
    home.hass.bus.async_listen("told", lambda event: told.append(event.data["text"]))
    channel = {"type": "action", "sequence": sequence}
    await sensors.add("binary_sensor.a", "on", "moisture", name="◆")
    await home.start(
        ALERT | {"channels": {"plain": channel, "own": channel | {"language": "de"}}}
    )
    assert sorted(told) == ["◆ is wet", disguised("◆ is ") + "Nass"]
    [record] = await home.history()
    assert record["message"] == "◆ is wet"
    assert home.happened("raised")[0]["message"] == "◆ is wet"


async def test_a_template_gets_default_words_in_its_readers_language(
    home, sensors, pseudo
):
    await sensors.add("binary_sensor.a", "on", "moisture", name="◆")
    await home.start(
        ALERT
        | {
            "people": {"bob": {"language": pseudo}},
            "templates": {"loud": {"message": "Hey: {{ notification.message }}"}},
            "rules": {"all": {"template": "loud"}},
        }
    )
    assert home.messages("alice") == ["Hey: ◆ is wet"]
    assert home.messages("bob") == [f"Hey: {disguised('◆ is ')}Nass"]


async def test_one_leak_reaches_three_people_in_three_languages(home, sensors):
    people = {"alice": "fr", "bob": "de", "carol": "nl"}
    await sensors.add("binary_sensor.a", "on", "moisture", name="◆")
    await home.start(
        ALERT | {"people": {k: {"language": v} for k, v in people.items()}}
    )
    said = [latin_words(home.messages(each)[0]) for each in people]
    assert said == [{"humide"}, {"ist", "nass"}, {"nat"}]


@pytest.mark.parametrize("file", ["{", "[]", '{"button.acknowledge": 1}'])
async def test_a_broken_language_file_leaves_english(home, monkeypatch, file):
    monkeypatch.setattr(translated, "read_templates", lambda _code: json.loads(file))
    await home.start({"people": {"bob": {"language": "de"}}})
    await home.send("Leak", ack=True)
    assert first_button(home, "bob") == "Acknowledge"


async def test_an_integration_that_loads_later_has_its_words(
    hass, home, sensors, pseudo
):
    await sensors.add("timer.tea", "idle", name="◆")
    alert = {"entity_id": "timer.tea", "state": "active"}
    await home.start({"people": {"bob": {"language": pseudo}}, "alerts": {"a": alert}})
    assert await async_setup_component(hass, "timer", {})
    await home.settle()
    await sensors.set("timer.tea", "active")
    assert home.messages("bob") == [disguised("◆ is ") + "Aktiv"]
