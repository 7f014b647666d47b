"""Every YAML block of the README and the manual runs, with its servers on loopback."""

from homeassistant.config import async_process_component_config
from homeassistant.core import Context
from homeassistant.helpers import (
    config_validation as cv,
    device_registry as dr,
    entity_registry as er,
)
from homeassistant.helpers.script import Script, async_validate_actions_config
from homeassistant.loader import async_get_integration
from homeassistant.setup import async_setup_component
import pytest
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    async_mock_service,
)

from custom_components.notify_tree.const import DOMAIN
from tests.manual import FENCE, PAGES, copy_blueprints, parse, repointed

# What the pages take for granted once they have introduced it.
GIVEN = {
    "channels": {
        "mail": {"type": "smtp", "sender": "home@example.com"},
        "sms": {"type": "twilio"},
    },
    "contacts": {"neighbour": {"phone": "+15555550123"}},
}

# Something for each alert to watch: a domain, a device class, a state and a unit.
SENSORS = [
    *(
        ("binary_sensor", device_class, "off", None)
        for device_class in ("battery", "door", "moisture", "smoke", "window")
    ),
    ("sensor", "battery", "80", "%"),
    ("alarm_control_panel", "panel", "disarmed", None),
]


def kind_of(block):
    first = block[0] if isinstance(block, list) else block
    if "triggers" in first:
        return "automations"
    return (
        "actions" if isinstance(block, list) or "action" in first else "configuration"
    )


def blocks(kind):
    for page in PAGES:
        text = page.read_text()
        for found in FENCE.finditer(text):
            block = parse(found[2])
            if kind_of(block) == kind:
                line = text.count("\n", 0, found.start()) + 1
                yield pytest.param(block, id=f"{page.name}:{line}")


def values_under(key, tree):
    if isinstance(tree, dict):
        if key in tree:
            yield from cv.ensure_list(tree[key])
        tree = list(tree.values())
    for branch in tree if isinstance(tree, list) else ():
        yield from values_under(key, branch)


def with_given(block):
    """Return a block with the channels and contacts that it names and does not have."""
    written = block.get(DOMAIN) or {}
    section = dict(written)
    for kind, entries in GIVEN.items():
        named = {name: each for name, each in entries.items() if name in str(written)}
        section[kind] = named | section.get(kind, {})
    return block | {DOMAIN: section}


def furnish(hass, block):
    """Add sensors, the entities that a block names, and other integrations' actions."""
    entry = MockConfigEntry()
    entry.add_to_hass(hass)
    for domain, device_class, state, unit in SENSORS:
        device = dr.async_get(hass).async_get_or_create(
            config_entry_id=entry.entry_id, identifiers={(domain, device_class)}
        )
        dr.async_get(hass).async_update_device(device.id, area_id="kitchen")
        sensor = er.async_get(hass).async_get_or_create(
            domain,
            "test",
            device_class,
            device_id=device.id,
            original_device_class=device_class,
        )
        shown = {"device_class": device_class, "unit_of_measurement": unit}
        hass.states.async_set(sensor.entity_id, state, shown)
    for entity_id in values_under("entity_id", block):
        if entity_id.startswith("sensor."):
            hass.states.async_set(entity_id, "-18", {"unit_of_measurement": "°C"})
        elif "{" not in entity_id:
            hass.states.async_set(entity_id, "off")
    for action in values_under("action", block):
        domain, _, name = action.partition(".")
        if (
            name
            and DOMAIN not in action
            and not hass.services.has_service(domain, name)
        ):
            async_mock_service(hass, domain, name)


async def assert_set_up(hass, domain, config):
    """Set up automations or scripts, of which a faulty one is only unavailable."""
    assert await async_setup_component(hass, domain, config)
    await hass.async_block_till_done()
    states = [state.state for state in hass.states.async_all(domain)]
    assert len(states) == len(config[domain])
    assert "unavailable" not in states


@pytest.mark.parametrize("block", list(blocks("configuration")))
async def test_configuration_loads_with_no_problem(home, hass, request, block):
    block = repointed(with_given(block), request)
    furnish(hass, block)
    await copy_blueprints(hass)

    await home.start(block[DOMAIN])

    assert list(home.runtime.coordinator.settings.problems) == []
    assert home.repairs() == {}
    for domain in block.keys() - {DOMAIN}:
        if domain in ("automation", "script"):
            await assert_set_up(hass, domain, block)
        else:
            integration = await async_get_integration(hass, domain)
            checked = await async_process_component_config(hass, block, integration)
            assert checked.exception_info_list == []


@pytest.mark.parametrize("block", list(blocks("automations")))
async def test_automation_is_valid(home, hass, block):
    furnish(hass, block)
    await home.start()

    await assert_set_up(hass, "automation", {"automation": cv.ensure_list(block)})


@pytest.mark.parametrize("block", list(blocks("actions")))
async def test_actions_are_performed(home, hass, block):
    furnish(hass, block)
    await home.start()
    for thread in values_under("thread", block):
        await home.send("Earlier", thread=thread, ack=True)
    home.told()
    steps = await async_validate_actions_config(hass, cv.SCRIPT_SCHEMA(block))
    script = Script(hass, steps, "The manual", "test")

    run = hass.async_create_task(script.async_run(context=Context()))
    if f"{DOMAIN}.ask" in values_under("action", block):
        [question] = await home.relay.async_wait(to="alice")
        await home.press(
            "alice", question.json, question.json["data"]["actions"][0]["title"]
        )
    await run
    await home.settle()

    assert home.repairs() == {}
