"""An alert's binary sensor, as the recorder keeps it."""

from datetime import timedelta

from homeassistant.components.recorder.history import get_significant_states
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
)

from lab.waiting import async_wait_for

OWN = "binary_sensor.notify_tree_alert_doors"


async def test_400_incidents_do_not_overrun_the_recorder(recorder_mock, hass, home):
    for number in range(400):
        entity_id = f"binary_sensor.door_in_the_long_corridor_upstairs_{number}"
        hass.states.async_set(entity_id, "on", {"device_class": "door"})
    await home.start(
        "alerts: {doors: {device_class: door, to: bob, digest: {every: 1d}}}"
    )
    # The entity is refreshed at most once a second.
    await async_wait_for(
        lambda: len(hass.states.get(OWN).attributes["entities"]) == 400, "all the doors"
    )
    await async_wait_recording_done(hass)

    since = dt_util.utcnow() - timedelta(hours=1)
    recorded = await recorder_mock.async_add_executor_job(
        get_significant_states, hass, since, None, [OWN]
    )

    assert recorded[OWN][-1].attributes.keys() == {"device_class", "friendly_name"}
