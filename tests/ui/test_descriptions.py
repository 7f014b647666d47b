"""What describes the integration to the frontend matches what the code does."""

import json
from pathlib import Path
import re
import tomllib

from homeassistant.data_entry_flow import section
from homeassistant.helpers import service, trigger
from homeassistant.loader import async_get_integration
from homeassistant.util.yaml import load_yaml_dict
from PIL import Image
import probatio
import pytest

from custom_components import notify_tree
from custom_components.notify_tree.actions.handlers import ACTIONS
from custom_components.notify_tree.channels.registry import CHANNEL_TYPES
from custom_components.notify_tree.const import DOMAIN
from custom_components.notify_tree.engine import EventKind, RefusalCode
from custom_components.notify_tree.repair_issues import FIXABLE_IN_A_FORM
from custom_components.notify_tree.schema.request import FIELDS, parse_request
from lab import ROOT

FOLDER = Path(notify_tree.__file__).parent
STRINGS = json.loads((FOLDER / "translations/en.json").read_text())
ICONS = json.loads((FOLDER / "icons.json").read_text())
SERVICES = load_yaml_dict(FOLDER / "services.yaml")
TRIGGERS = load_yaml_dict(FOLDER / "triggers.yaml")
SOURCE = "\n".join(path.read_text() for path in FOLDER.rglob("*.py"))
# What the lists of recipients have beside the built-in audiences.
PEOPLE = {"alice", "bob", "carol", "ann", "audience"}
NOTIFYING = ("send", "ask", "explain")
# What each selector of the editor yields.
ENTERED = {
    "text": "camera.door",
    "boolean": False,
    "number": 5.0,
    "object": {"a": 1},
    "target": {"area_id": ["hall"]},
    "duration": {"hours": 0, "minutes": 5, "seconds": 0},
    "datetime": "2027-01-04 07:30:00",
}


def fields_of(description):
    """Return an action's fields, those in its sections too."""
    fields = {}
    for key, field in (description or {}).get("fields", {}).items():
        fields |= field.get("fields", {key: field})
    return fields


def entered(field):
    [(kind, config)] = field["selector"].items()
    value = (*config["options"], "bob")[0] if kind == "select" else ENTERED[kind]
    return [value] if (config or {}).get("multiple") else value


def assert_selector_is_worded(selector):
    [(kind, config)] = selector.items()
    if key := (config or {}).get("translation_key"):
        part = "options" if kind == "select" else "fields"
        named = {
            each["value"] if isinstance(each, dict) else each for each in config[part]
        }
        assert named - PEOPLE == set(STRINGS["selector"][key][part])
    for field in (config or {}).get("fields", {}).values():
        assert_selector_is_worded(field["selector"])


def assert_fields_are_worded(fields, strings):
    assert strings["name"] and strings["description"]
    assert fields.keys() == strings.get("fields", {}).keys()
    for key, field in fields.items():
        assert strings["fields"][key].keys() == {"name", "description"}
        assert_selector_is_worded(field["selector"])


def assert_form_is_worded(schema, strings):
    for marker, field in schema.schema.items():
        if isinstance(field, section):
            assert_form_is_worded(field.schema, strings["sections"][marker])
        else:
            assert strings["data"][marker] and strings["data_description"][marker]
            assert_selector_is_worded(field.serialize()["selector"])


async def test_home_assistant_loads_the_descriptions_of_all_actions_and_triggers(
    hass, home
):
    await home.start()
    actions = (await service.async_get_all_descriptions(hass))[DOMAIN]
    assert actions.keys() == SERVICES.keys() == STRINGS["services"].keys()
    assert actions.keys() == ICONS["services"].keys()
    assert fields_of(actions["send"]).keys() == FIELDS.keys()
    triggers = await trigger.async_get_all_descriptions(hass)
    for happening in EventKind:
        assert triggers[f"{DOMAIN}.{happening}"]["fields"]
    assert set(EventKind) == TRIGGERS.keys() == ICONS["triggers"].keys()


@pytest.mark.parametrize("name", ACTIONS)
def test_an_action_takes_what_the_editor_gives_and_the_editor_offers_it_all(name):
    fields, schema = fields_of(SERVICES[name]), ACTIONS[name].schema
    assert_fields_are_worded(fields, STRINGS["services"][name])
    sections = (SERVICES[name] or {}).get("fields", {}).keys() - fields.keys()
    assert sections == STRINGS["services"][name].get("sections", {}).keys()
    given = {key: entered(field) for key, field in fields.items()}
    if name in NOTIFYING:
        taken = schema(given)
        taken.pop("timeout", None)
        parse_request(taken)
        assert FIELDS.keys() - fields.keys() <= {"ack"}
        return
    given.pop("thread", None)  # Instead of `id`, not with it
    schema(given)
    # The refusal of an unknown key lists the known ones.
    with pytest.raises(probatio.Invalid) as refusal:
        schema({"zzz": 1})
    known = str(refusal.value).partition("use one of: ")[2]
    assert set(re.findall(r"\w+", known)) == fields.keys()


def test_every_trigger_is_worded():
    for name, description in TRIGGERS.items():
        assert_fields_are_worded(description["fields"], STRINGS["triggers"][name])


async def test_every_form_is_worded(home, forms):
    await home.start()
    await forms.add("person", person="person.bob")
    await forms.accept(await forms.add("contact", name="Ann"))
    await forms.add("rule", key="rule", types=["chore"])
    await forms.add("audience", key="audience", to=["bob"])
    await forms.add("template", key="template", title="Hello")
    await forms.add_alert(
        "other",
        what={"name": "Any", "entity_id": ["person.bob"]},
        when={"state": ["home"]},
    )
    steps = [await forms.open("channel", each) for each in CHANNEL_TYPES]
    steps += [await forms.open("person"), await forms.edit("bob")]
    steps += [await forms.open("contact"), await forms.edit("ann")]
    for kind in ("rule", "audience", "template"):
        steps += [await forms.open(kind), await forms.edit(kind)]
    steps += [await forms.edit_page("any", p) for p in ("what", "when", "who", "then")]
    for step in steps:
        strings = STRINGS["config_subentries"][step["handler"][1]]["step"]
        assert_form_is_worded(step["data_schema"], strings[step["step_id"]])
    channel = STRINGS["config_subentries"]["channel"]["step"]
    assert channel["user"]["menu_options"].keys() == CHANNEL_TYPES.keys()
    assert all(channel[each]["data"]["unchecked"] for each in CHANNEL_TYPES)


def test_every_key_that_the_code_names_is_worded():
    def named(pattern):
        found = set(re.findall(pattern, SOURCE))
        assert found, pattern
        return found

    def under(section, *path):
        parts = STRINGS[section].values()
        return {key for part in parts for key in (part[path[0]] if path else part)}

    assert set(RefusalCode) <= STRINGS["exceptions"].keys()
    worded = {*STRINGS["exceptions"], *STRINGS["issues"], *STRINGS["selector"]}
    assert named(r'translation_key="(\w+)"') <= worded
    assert named(r'async_report\w*\(\s*[\w.]+,\s*"(\w+)"') <= STRINGS["issues"].keys()
    assert {f"{kind}_in_form" for kind in FIXABLE_IN_A_FORM} <= STRINGS["issues"].keys()
    assert named(r'FormError\(\s*"(\w+)"') <= under("config_subentries", "error")
    assert named(r'\n    kind = "(\w+)"') - {"home"} == under("entity")


async def test_the_manifest_agrees_with_the_package(hass):
    integration = await async_get_integration(hass, DOMAIN)
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    assert integration.version == project["version"]
    assert integration.requirements == project["dependencies"]
    assert await integration.resolve_dependencies()
    assert integration.has_branding


def test_the_brand_icons_have_the_sizes_that_home_assistant_asks_for():
    for name, side in (("icon.png", 256), ("icon@2x.png", 512)):
        with Image.open(FOLDER / "brand" / name) as icon:
            assert icon.size == (side, side)
