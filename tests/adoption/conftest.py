"""A home whose automations call the phones' own actions."""

from dataclasses import replace

from homeassistant.setup import async_setup_component
import pytest

from tests.panel.conftest import alice, connect  # noqa: F401

ON = {"adopt_phones": True}
BOB = "notify.mobile_app_bob"
GROUPS = [
    {
        "platform": "group",
        "name": "adults",
        "services": [{"action": "mobile_app_alice"}, {"action": "mobile_app_bob"}],
    },
    {
        "platform": "group",
        "name": "redefined",
        "services": [{"action": "notify_tree", "data": {"target": "adults"}}],
    },
    {"platform": "group", "name": "family", "services": [{"action": "adults"}]},
]
CALL = {
    "action": "{{ trigger.event.data.action }}",
    "data": "{{ trigger.event.data.fields }}",
}


@pytest.fixture
async def groups(hass):
    """Must come before `home`, whose phones would set up `notify` without them."""
    assert await async_setup_component(hass, "notify", {"notify": GROUPS})


@pytest.fixture
async def run(hass, home):
    """`await run("washer", "Done")` has an automation call Bob's phone, or another action."""
    automations = [
        {
            "alias": name.title(),
            "triggers": {"trigger": "event", "event_type": name},
            "actions": CALL,
        }
        for name in ("washer", "doorbell")
    ]
    assert await async_setup_component(hass, "automation", {"automation": automations})

    async def run(name, message, action=BOB, **fields):
        fields["message"] = message
        hass.bus.async_fire(name, {"action": action, "fields": fields})
        await home.settle()

    return run


def handlers(hass):
    """Return what carries out each phone's action."""
    services = hass.services.async_services_for_domain("notify")
    return {k: v.job.target for k, v in services.items() if k.startswith("mobile_app")}


async def mute(home, person, *types, places=()):
    coordinator = home.runtime.coordinator
    own = replace(
        coordinator.view.preferences(person), muted_types=types, muted_places=places
    )
    coordinator.async_set_preferences(person, own)
    await home.settle()
