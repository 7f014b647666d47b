"""Fills in the forms of every kind of entry."""

from homeassistant.data_entry_flow import section
import pytest


class Forms:
    def __init__(self, home):
        self.home = home
        self.flows = home.hass.config_entries.subentries

    async def open(self, kind, channel_type=None):
        handler = (self.home.entry.entry_id, kind)
        step = await self.flows.async_init(handler, context={"source": "user"})
        if channel_type:
            return await self.submit(step, next_step_id=channel_type)
        return step

    async def edit(self, key):
        subentry = self.subentry(key)
        return await self.flows.async_init(
            (self.home.entry.entry_id, subentry.subentry_type),
            context={"source": "reconfigure", "subentry_id": subentry.subentry_id},
        )

    async def submit(self, step, **entered):
        result = await self.flows.async_configure(step["flow_id"], entered)
        await self.home.settle()
        return result

    async def add(self, kind, **entered):
        step = await self.open(kind, entered.pop("type", None))
        return await self.submit(step, **entered)

    async def accept(self, step, **changes):
        """Submit a page as it is filled in, but for some changes."""
        return await self.submit(step, **shown(step) | changes)

    async def add_alert(self, preset, **pages):
        step = await self.open("alert", preset)
        for page in ("what", "when", "who", "then"):
            assert (step["step_id"], step["errors"]) == (page, None), cause(step)
            step = await self.accept(step, **pages.get(page, {}))
        return step

    async def edit_page(self, key, page):
        return await self.submit(await self.edit(key), next_step_id=page)

    async def remove(self, key):
        entries = self.home.hass.config_entries
        entries.async_remove_subentry(self.home.entry, self.subentry(key).subentry_id)
        await self.home.settle()

    def subentry(self, key):
        [found] = (
            s for s in self.home.entry.subentries.values() if s.data["key"] == key
        )
        return found


@pytest.fixture
def forms(home):
    return Forms(home)


def shown(step):
    """Return what a form is filled in with, as the browser would submit it."""

    def suggested(schema):
        return {
            marker.schema: suggested(field.schema)
            if isinstance(field, section)
            else marker.description["suggested_value"]
            for marker, field in schema.schema.items()
            if isinstance(field, section) or marker.description
        }

    return suggested(step["data_schema"])


def cause(step):
    return step["description_placeholders"]["cause"]


async def refreshed(home):
    """Let the directory, and then the entities, notice a change."""
    for _ in range(2):
        await home.hass.async_block_till_done(wait_background_tasks=True)
        await home.advance(1)
    await home.hass.async_block_till_done(wait_background_tasks=True)
