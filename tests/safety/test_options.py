"""The heartbeat, the report, adoption and the displays, set without YAML."""

from datetime import time


async def submit(house, **values):
    flows = house.hass.config_entries.options
    form = await flows.async_init(house.home.entry.entry_id)
    result = await flows.async_configure(form["flow_id"], values)
    await house.home.settle()
    return result


def suggested(form, section):
    [inner] = [v for k, v in form["data_schema"].schema.items() if k == section]
    return {
        k.schema: (k.description or {}).get("suggested_value")
        for k in inner.schema.schema
    }


async def test_the_form_sets_them_and_shows_them_again(sound, ntfy):
    await sound.edit({"channels.ntfy": ntfy.channel("home")})
    tablet = sound.home.users["carol"].id
    result = await submit(
        sound,
        displays=[tablet],
        heartbeat={"channel": "ntfy", "after": {"hours": 1}},
        report={"report_on": True, "report_day": "sat", "report_time": "09:30:00"},
    )
    assert result["type"] == "create_entry"
    settings = sound.home.runtime.coordinator.settings
    assert (settings.heartbeat.channel, settings.heartbeat.after) == ("ntfy", 3600)
    assert (settings.safety_report.weekday, settings.safety_report.at) == (
        5,
        time(9, 30),
    )
    assert list(settings.displays) == [tablet]
    assert ("no_heartbeat", "heartbeat") not in sound.found()

    form = await sound.hass.config_entries.options.async_init(sound.home.entry.entry_id)
    assert suggested(form, "report")["report_day"] == "sat"
    await submit(sound, report={"report_on": False})
    settings = sound.home.runtime.coordinator.settings
    assert (settings.heartbeat, settings.safety_report) == (None, None)


async def test_a_mistake_is_blamed_on_its_control(sound):
    form = await submit(sound, heartbeat={"url": "hc-ping"})
    assert form["errors"] == {"heartbeat": "invalid"}
    assert form["description_placeholders"]["cause"].startswith("URL to call: ")


async def test_yaml_wins_and_is_not_asked_for(sound):
    await submit(sound, report={"report_on": False})
    await sound.edit({"safety_report": "mon 8:00"})
    assert sound.home.runtime.coordinator.settings.safety_report.weekday == 0
    form = await sound.hass.config_entries.options.async_init(sound.home.entry.entry_id)
    assert "report" not in form["data_schema"].schema
