"""Forms and Repairs are in the home's language, causes and all."""

from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.service import async_get_all_descriptions
import pytest

from custom_components.notify_tree.const import DOMAIN
from tests.ui.conftest import Forms, cause

from .conftest import disguised, latin_words

# Each mistake, by the path of its Repair, with the keys and names that its cause quotes.
MISTAKES = {
    "rules.1": ({"prority": "low"}, {"prority", "priority"}),
    "rules.2.digest.every": ({"digest": {"every": 5}}, set()),
    "alerts.3.skip_first": ({"skip_first": True}, set()),
    "alerts.4.unit": ({"domain": "sensor", "unit": "W"}, {"above", "below"}),
    "channels.5": ({"type": "notify"}, {"action", "entity", "id"}),
}


def causes(home):
    return {
        id_.partition(":")[2]: issue.translation_placeholders["cause"]
        for id_, issue in home.repairs().items()
    }


async def speak(home, language):
    await home.hass.config.async_update(language=language)
    await home.settle()


async def test_repairs_follow_the_homes_language(home, pseudo):
    section = {}
    for path, (entry, _) in MISTAKES.items():
        kind, key, *_ = path.split(".")
        section.setdefault(kind, {})[key] = entry
    await home.start(section)
    english = causes(home)

    await speak(home, pseudo)
    assert {path: latin_words(text) for path, text in causes(home).items()} == {
        path: quoted for path, (_, quoted) in MISTAKES.items()
    }
    await speak(home, "en")
    assert causes(home) == english


async def test_a_refused_reload_is_english_to_programs_only(home, pseudo):
    await speak(home, pseudo)
    await home.start({})
    with pytest.raises(ServiceValidationError, match="must be true or false"):
        await home.reload({"discover_people": "maybe"})
    assert latin_words(causes(home)[""]) == {
        "discover",
        "people",
        "configuration",
        "yaml",
    }


async def test_a_form_words_its_error_and_names_inputs_by_their_labels(home, pseudo):
    await speak(home, pseudo)
    await home.start({})
    step = await Forms(home).add("channel", type="notify", key="x")
    labels = cause(step).split("“")[1:]
    assert len(labels) == 2
    assert "entity_id" not in cause(step)
    outside = [cause(step).split("“")[0], *(each.split("”")[1] for each in labels)]
    assert not latin_words(" ".join(outside))


async def test_the_action_editor_follows_the_homes_language(hass, home, pseudo):
    await home.start({})
    await speak(home, pseudo)
    described = await async_get_all_descriptions(hass)
    assert not latin_words(described["notify"][DOMAIN]["description"])
    places = described[DOMAIN]["send"]["fields"]["source"]["selector"]["select"]
    labels = {each["value"]: each["label"] for each in places["options"]}
    assert labels["home"] == disguised("The whole home")
    assert labels["area:kitchen"] == f"Kitchen ({disguised('area')})"
