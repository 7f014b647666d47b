"""Nothing is lost at the edges: a stop, a reload, a clash."""

import asyncio

from homeassistant.components import frontend
from homeassistant.const import (
    EVENT_HOMEASSISTANT_FINAL_WRITE,
    EVENT_HOMEASSISTANT_STOP,
)
from homeassistant.exceptions import HomeAssistantError, ServiceValidationError
import pytest

from custom_components.notify_tree.backup import async_pre_backup
from custom_components.notify_tree.sensor import Unread


async def test_what_is_raised_while_stopping_goes_at_the_next_start(hass, home):
    await home.start()
    hass.bus.async_fire(EVENT_HOMEASSISTANT_STOP)
    await hass.async_block_till_done()
    assert (await home.call("send", message="Power lost", to="bob"))["stored"] is True
    hass.bus.async_fire(EVENT_HOMEASSISTANT_FINAL_WRITE)
    await hass.async_block_till_done()
    with pytest.raises(ServiceValidationError):
        await home.send("Too late")
    assert home.messages() == []
    await home.restart()
    assert home.messages() == ["Power lost"]


async def test_a_send_during_a_reload_waits_for_it(hass, home, ample_quota):
    await home.start()
    reload = hass.async_create_task(
        hass.config_entries.async_reload(home.entry.entry_id)
    )
    sends = []
    while not reload.done():
        fields = {"message": "Wet", "to": "bob", "settle": False}
        sends.append(hass.loop.create_task(home.call("send", **fields)))
        await hass.async_add_executor_job(int)
    assert all(response["stored"] for response in await asyncio.gather(*sends))
    await home.settle()
    assert len(home.pushes()) == len(sends) > 1


async def test_a_dashboard_at_the_panels_address_stops_nothing(hass, home, caplog):
    frontend.async_register_built_in_panel(
        hass, "lovelace", frontend_url_path="notify-tree"
    )
    await home.start()
    await home.send("Wet", to="bob")
    await home.stop()
    assert home.told() == ["bob"]
    assert "A dashboard has the address /notify-tree" in caplog.text
    assert hass.data[frontend.DATA_PANELS]["notify-tree"].component_name == "lovelace"


async def test_work_that_outlasts_the_database_is_refused_cleanly(hass, home):
    await home.start()
    runtime = home.entry.runtime_data
    hass.bus.async_fire(EVENT_HOMEASSISTANT_FINAL_WRITE)
    await hass.async_block_till_done()

    with pytest.raises(HomeAssistantError, match="it has been closed"):
        await runtime.history.async_unread()
    readings = await Unread.async_read(runtime)
    assert {each.available for each in readings.values()} == {False}
    await runtime.coordinator.database.async_purge(1)
    await async_pre_backup(hass)
