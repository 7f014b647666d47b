"""A small home in Home Assistant's test harness, with Notify Tree in it.

Alice is an admin with an iPhone. Bob and Carol have Android phones. The phones are
real registrations of the companion app, whose relay is the loopback stand-in.
"""

import asyncio
from datetime import timedelta
from pathlib import Path

from homeassistant.auth.const import GROUP_ID_ADMIN, GROUP_ID_USER
from homeassistant.components.person import async_create_person
from homeassistant.core import Context, callback
from homeassistant.helpers import (
    area_registry as ar,
    floor_registry as fr,
    issue_registry as ir,
)
from homeassistant.setup import async_setup_component
from homeassistant.util.yaml import dump, parse_yaml
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    async_fire_time_changed_exact,
)

from custom_components.notify_tree.const import DOMAIN, EVENT
from custom_components.notify_tree.runtime import DATA_YAML
from lab.house import FLOORS
from tests.night import zone_at_night


class Household:
    """`await home.start(config)`, then raise things and look at what arrived."""

    def __init__(self, hass, relay, request):
        self.hass = hass
        self.relay = relay
        self.users = {}
        self.phones = {}
        # The data of every `notify_tree_event`.
        self.events = []
        self._request = request

    async def furnish(self):
        hass = self.hass
        is_frozen = "freezer" in self._request.fixturenames
        await hass.config.async_set_time_zone(
            "UTC" if is_frozen else zone_at_night().key
        )
        for name, areas in FLOORS.items():
            floor = fr.async_get(hass).async_create(name)
            for area in areas:
                ar.async_get(hass).async_create(area, floor_id=floor.floor_id)
        hass.bus.async_listen(EVENT, callback(lambda e: self.events.append(e.data)))
        for domain in ("homeassistant", "mobile_app"):
            assert await async_setup_component(hass, domain, {})
        for name in ("Alice", "Bob", "Carol"):
            await self.add_person(name, admin=name == "Alice")
            await self.add_phone(name.lower(), ios=name == "Alice")

    async def add_person(self, name, *, admin=False):
        group = GROUP_ID_ADMIN if admin else GROUP_ID_USER
        user = await self.hass.auth.async_create_user(name, group_ids=[group])
        self.users[name.lower()] = user
        await async_create_person(self.hass, name, user_id=user.id)
        await self.hass.async_block_till_done()
        return user

    async def add_phone(self, person, token=None, *, ios=False, app_data=None):
        """Register a phone, which the relay knows by a token: by default, `person`."""
        token = token or person
        entry = self.phones[token] = MockConfigEntry(
            domain="mobile_app",
            entry_id=f"phone-{token}",
            title=token,
            data={
                "app_data": app_data
                or {"push_url": self.relay.push_url, "push_token": token},
                "app_id": "io.homeassistant.companion",
                "app_name": "Home Assistant",
                "app_version": "2026.10",
                "device_id": token,
                "device_name": token,
                "manufacturer": "Apple" if ios else "Google",
                "model": "Phone",
                "os_name": "iOS" if ios else "Android",
                "os_version": "26",
                "supports_encryption": False,
                "user_id": self.users[person].id,
                "webhook_id": f"webhook-{token}",
            },
        )
        entry.add_to_hass(self.hass)
        assert await self.hass.config_entries.async_setup(entry.entry_id)
        await self.hass.async_block_till_done()
        return entry

    async def start(self, section=None):
        """Set up with what goes under `notify_tree:`, as a mapping or as YAML text."""
        assert await async_setup_component(self.hass, DOMAIN, self._write(section))
        await self.settle()

    async def reload(self, section):
        """Write configuration.yaml, and perform `notify_tree.reload`."""
        self._write(section)
        await self.call("reload")

    async def restart(self, down_for=0):
        """Unload, let some seconds pass, and load again from what is on disk."""
        entry_id = self.entry.entry_id
        assert await self.hass.config_entries.async_unload(entry_id)
        if down_for:
            await self._tick(down_for)
        assert await self.hass.config_entries.async_setup(entry_id)
        await self.settle()

    async def restart_with(self, section):
        """Start again with a section that `reload` might refuse."""
        self.hass.data[DATA_YAML] = self._write(section)[DOMAIN]
        await self.restart()

    async def stop(self):
        faulted = "engine_fault" in self.repairs()
        for entry in self.hass.config_entries.async_loaded_entries(DOMAIN):
            await self.hass.config_entries.async_unload(entry.entry_id)
        assert not faulted, "the engine met a fault; see the log"

    def _write(self, section):
        if isinstance(section, str):
            section = parse_yaml(section)
        config = {DOMAIN: section}
        Path(self.hass.config.path("configuration.yaml")).write_text(dump(config))
        return config

    @property
    def entry(self):
        return self.hass.config_entries.async_entries(DOMAIN)[0]

    @property
    def runtime(self):
        return self.entry.runtime_data

    def context(self, user):
        """Return the context of a user, by name, or with None of an automation."""
        return Context(user_id=self.users[user].id if user else None)

    async def call(self, action, /, *, user=None, settle=True, **fields):
        """Perform `notify_tree.<action>` or `<domain>.<action>`; return its response."""
        domain, _, name = action.rpartition(".")
        domain, services = domain or DOMAIN, self.hass.services
        response = await services.async_call(
            domain,
            name,
            fields,
            blocking=True,
            context=self.context(user),
            return_response=services.supports_response(domain, name) != "none",
        )
        if settle:
            await self.settle()
        return response

    async def send(self, message=None, **fields):
        """Raise a notification, wait for the first attempts, and return its id."""
        return (await self.call("send", message=message, **fields))["id"]

    async def press(self, person, push, title):
        """Press a push's button, whose event carries only `action`, as on iOS."""
        buttons = {each["title"]: each["action"] for each in push["data"]["actions"]}
        self.hass.bus.async_fire(
            "mobile_app_notification_action",
            {"action": buttons[title]},
            context=self.context(person),
        )
        await self.settle()

    async def settle(self):
        """Wait until nothing is in flight, and all is on disk."""
        await self.hass.async_block_till_done()
        for entry in self.hass.config_entries.async_loaded_entries(DOMAIN):
            runtime, busy = entry.runtime_data, True
            while busy:
                await runtime.safety.async_wait()
                await runtime.outbox.async_wait()
                await runtime.coordinator.async_flush()
                await asyncio.sleep(0)
                await self.hass.async_block_till_done()
                coordinator = runtime.coordinator
                # An outcome is decided in the turn after the end of its attempt.
                is_woken = type(coordinator._timer) is asyncio.Handle
                busy = runtime.outbox._tasks or coordinator._engine.is_busy or is_woken

    async def advance(self, seconds=0, *, step=None, **units):
        """Move the clock on, at once or in steps. The test must use `freezer`."""
        left = seconds + timedelta(**units).total_seconds()
        while left > 0:
            left -= (by := min(left, step or left))
            await self._tick(by)
            await self.settle()

    async def _tick(self, seconds):
        assert "freezer" in self._request.fixturenames, "the test must use `freezer`"
        self._request.getfixturevalue("freezer").tick(seconds)
        async_fire_time_changed_exact(self.hass)
        await self.hass.async_block_till_done()

    def pushes(self, token=None):
        """Return the pushes that the relay accepted, oldest first."""
        return [request.json for request in self.relay.accepted(token)]

    def messages(self, token=None):
        return [push["message"] for push in self.pushes(token)]

    def told(self):
        """Return whose phones got a push since this was last asked, sorted."""
        tokens = sorted(push["push_token"] for push in self.pushes())
        self.relay.clear()
        return tokens

    async def history(self, **filters):
        return (await self.call("history", settle=False, **filters))["notifications"]

    async def inbox(self, person, **filters):
        response = await self.call("inbox", settle=False, person=person, **filters)
        return response["notifications"]

    async def deliveries(self, id_=None):
        """Return (person, channel, state) for a notification, by default the newest."""
        [record] = await self.history(id=id_, limit=1)
        return [(d["person"], d["channel"], d["state"]) for d in record["deliveries"]]

    def happened(self, event):
        return [data for data in self.events if data["event"] == event]

    def dismiss(self, repair):
        assert repair in self.repairs()
        ir.async_delete_issue(self.hass, DOMAIN, repair)

    def repairs(self):
        """Return the integration's Repairs, by their ids."""
        issues = ir.async_get(self.hass).issues
        return {
            id_: issue for (domain, id_), issue in issues.items() if domain == DOMAIN
        }
