"""The heartbeat, against a URL and against the real ntfy."""

import json

from homeassistant.exceptions import HomeAssistantError
import pytest

from lab.servers import http


def scheduled(ntfy):
    response = http("GET", f"{ntfy.url}/home/json?poll=1&scheduled=1")
    events = map(json.loads, response.content.splitlines())
    return [each for each in events if each["event"] == "message"]


async def test_a_url_is_called_every_five_minutes(sound, monitor, caplog):
    await sound.edit({"heartbeat": {"url": f"{monitor.url}/secret-check"}})
    await sound.home.advance(minutes=21, step=60)
    assert len(monitor.accepted("/secret-check")) == 5
    assert not {kind for kind, _ in sound.found()} & {
        "no_heartbeat",
        "failing_heartbeat",
    }

    monitor.fail(503)
    await sound.home.advance(minutes=6, step=60)
    assert ("failing_heartbeat", "heartbeat") in sound.found("weak")
    ours = [each for each in caplog.records if "notify_tree" in each.name]
    assert ours and not any("secret-check" in each.getMessage() for each in ours)
    monitor.recover()
    await sound.home.advance(minutes=2, step=60)
    assert ("failing_heartbeat", "heartbeat") not in sound.found()


async def test_it_beats_only_while_the_engine_decides(sound, monitor):
    await sound.edit({"heartbeat": {"url": monitor.url, "every": "1m"}})
    sound.home.runtime.coordinator._timer.cancel()
    sound.home.runtime.coordinator._running = False
    await sound.home.advance(minutes=4, step=60)
    monitor.clear()
    await sound.home.advance(minutes=10, step=60)
    assert monitor.requests == []


async def test_ntfy_keeps_one_message_scheduled(sound, ntfy):
    await sound.edit(
        {"channels.ntfy": ntfy.channel("home"), "heartbeat": {"channel": "ntfy"}}
    )
    [first] = scheduled(ntfy)
    assert "no sign of life from Home Assistant for 35 min" in first["message"]
    await sound.home.advance(minutes=14, step=60)
    assert [each["id"] for each in scheduled(ntfy)] == [first["id"]]
    await sound.home.advance(minutes=2, step=60)
    [second] = scheduled(ntfy)
    assert second["id"] != first["id"]
    assert ntfy.messages("home") == []

    await sound.hass.config_entries.async_unload(sound.home.entry.entry_id)
    assert len(scheduled(ntfy)) == 1
    await sound.hass.config_entries.async_setup(sound.home.entry.entry_id)
    await sound.edit({"heartbeat": None})
    assert scheduled(ntfy) == []


async def test_a_server_that_cannot_replace_is_refused(sound, monitor):
    monitor.fail(404)
    channel = {"type": "ntfy", "url": monitor.url, "topic": "home"}
    await sound.edit({"channels.ntfy": channel, "heartbeat": {"channel": "ntfy"}})
    findings = (await sound.home.call("check"))["findings"]
    assert "too old to replace" in findings[-1]["text"]


@pytest.mark.parametrize(
    ("written", "error"),
    [
        ({"channel": "mail"}, "heartbeat.channel: unknown ntfy channel 'mail'"),
        ({"every": "5m"}, "heartbeat.url: is needed"),
        ({"url": "http://127.0.0.1:9", "after": "1h"}, "give either url"),
        (
            {"url": "http://127.0.0.1:9", "every": "2s"},
            "heartbeat.every: must be between",
        ),
        ({"url": "healthchecks"}, "heartbeat.url"),
    ],
)
async def test_a_mistake_names_its_cause(sound, written, error):
    with pytest.raises(HomeAssistantError, match=error):
        await sound.edit({"heartbeat": written})
