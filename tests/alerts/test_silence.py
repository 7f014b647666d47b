"""`silent_for`: nothing has been reported, or a timestamp is old."""

import pytest

PULSE, BACKUP = "sensor.pulse", "sensor.backup"
QUIET = f"alerts: {{quiet: {{entity_id: {PULSE}, silent_for: 1h}}}}"
SILENT = "Pulse has been silent for 1 h"


@pytest.fixture
async def pulse(home, sensors):
    await sensors.add(PULSE, "1", name="Pulse")
    await home.start(QUIET)


@pytest.mark.usefixtures("pulse")
async def test_the_same_value_again_is_a_report(home, sensors, heard):
    for _ in range(3):
        await home.advance(minutes=59)
        await sensors.set(PULSE, "1")
    assert heard() == []
    await home.advance(hours=1)
    assert heard() == [SILENT]
    await sensors.set(PULSE, "1")
    assert heard() == ["Pulse is up to date again"]


@pytest.mark.usefixtures("pulse")
async def test_missing_data_is_silence(home, sensors, heard):
    await home.advance(minutes=30)
    await sensors.set(PULSE, "unavailable", "unknown")
    await home.advance(minutes=30)
    assert heard() == [SILENT]


@pytest.mark.usefixtures("pulse")
async def test_entity_that_loses_its_state_is_silent(home, incidents):
    home.hass.states.async_remove(PULSE)
    await home.advance(hours=1)
    assert incidents("quiet") == [PULSE]


@pytest.mark.usefixtures("pulse")
@pytest.mark.parametrize(("value", "told"), [("1", [SILENT]), ("2", [])])
async def test_restart_resets_the_clock_only_with_a_new_value(
    home, sensors, heard, value, told
):
    await home.advance(minutes=30)
    home.hass.states.async_remove(PULSE)
    await home.restart(down_for=600)
    await sensors.set(PULSE, "unavailable", value, value, friendly_name="Pulse")
    await home.reload(QUIET)
    await home.advance(minutes=20)
    assert heard() == told


@pytest.mark.usefixtures("pulse")
async def test_clock_follows_a_rename(home, sensors, heard):
    await home.advance(minutes=30)
    await sensors.rename(PULSE, "sensor.beat")
    await home.advance(minutes=30)
    assert heard() == [SILENT]


async def test_timestamp_counts_by_its_value_and_is_never_shown_raw(
    home, sensors, heard
):
    await sensors.add(BACKUP, "2027-01-11T11:00:00+00:00", name="Last backup")
    await home.start(f"alerts: {{backup: {{entity_id: {BACKUP}, silent_for: 26h}}}}")
    await home.advance(minutes=59)
    await sensors.set(BACKUP, "2027-01-11T11:00:00+00:00")
    assert heard() == []
    await home.advance(minutes=1)
    await sensors.set(BACKUP, "2027-01-12T13:00:00+00:00")
    assert heard() == ["Last backup is 26 h old", "Last backup is up to date again"]


async def test_timestamp_in_an_attribute(home, sensors, incidents):
    await sensors.add(PULSE, "on", last_seen="2027-01-12 10:00:00")
    await home.start(
        f"alerts: {{a: {{entity_id: {PULSE}, attribute: last_seen, silent_for: 1h}}}}"
    )
    assert incidents("a") == [PULSE]


@pytest.mark.usefixtures("pulse")
async def test_reports_while_the_alert_is_off_count(home, sensors, heard):
    home.runtime.alerts.async_switch("quiet", on=False)
    await home.advance(hours=2)
    await sensors.set(PULSE, "2", "1")
    home.runtime.alerts.async_switch("quiet", on=True)
    await home.advance(minutes=59)
    assert heard() == []
