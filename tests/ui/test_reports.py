"""The logbook, diagnostics and system health say what happened, and nothing private."""

from datetime import timedelta
import json

from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util
from pytest_homeassistant_custom_component.common import get_system_health_info
from pytest_homeassistant_custom_component.components.diagnostics import (
    get_diagnostics_for_config_entry,
)
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
)

from custom_components.notify_tree.const import DOMAIN


async def test_the_logbook_tells_the_story_without_the_text(
    recorder_mock, hass, home, hass_ws_client
):
    assert await async_setup_component(hass, "logbook", {})
    await home.start(
        {"people": {"alice": {"at": []}, "carol": {"at": []}}, "contacts": {"gran": {}}}
    )
    words = {"title": "Secret", "answers": ["Secret answer"]}
    id_ = await home.send("Secret", type="leak", source="area:kitchen", **words)
    await home.call("acknowledge", id=id_, answer="Secret answer", user="bob")
    await home.send("Secret", type="medicine", to="bob")
    await home.send("x" * 40_000, to="gran")  # More than the recorder keeps
    await async_wait_recording_done(hass)

    client, since = await hass_ws_client(), dt_util.utcnow() - timedelta(hours=1)
    await client.send_json_auto_id(
        {"type": "logbook/get_events", "start_time": since.isoformat()}
    )
    lines = (await client.receive_json())["result"]
    assert [line["message"] for line in lines if line.get("domain") == DOMAIN] == [
        "leak notification from Kitchen was raised",
        "leak notification from Kitchen was delivered to bob via push",
        "leak notification from Kitchen was acknowledged by bob",
        "notification was raised",
        "notification was delivered",
        "notification changed",
    ]
    assert "Secret" not in json.dumps(lines)


async def test_diagnostics_hold_no_secret_address_or_text(
    hass, home, forms, hass_client, twilio, slack, resend
):
    step = {"after": "2m", "to": "{{ 'private@example.com' }}"}
    await home.start(
        {
            "channels": {
                "sms": twilio.channel(auth_token="private-token"),
                "slack": slack.channel(),
                "siren": {"type": "action", "sequence": [{"event": "private"}]},
            },
            "people": {
                "bob": {"email": "private@example.com", "phone": "+15555550123"}
            },
            "templates": {"short": {"message": "private words"}},
            "rules": {
                "leak": {"to": ["private@example.com", "admins"], "escalate": [step]},
                "chores": {"match": {"priority": "low"}, "digest": {"daily": "09:00"}},
            },
            "alerts": {
                "door": {"entity_id": "binary_sensor.door", "message": "private"}
            },
        }
    )
    await forms.add("channel", key="mail", **resend.channel(api_key="private-key"))
    twilio.fail(503)
    await home.send("private message", title="private title", id="private-id")

    report = await get_diagnostics_for_config_entry(hass, hass_client, home.entry)
    for private in ("private", "+1555", "5550123", "@", "127.0.0.1"):
        assert private not in json.dumps(report)
    assert report["channels"]["sms"]["problem"]
    assert report["channels"]["mail"]["from_ui"]
    assert report["people"]["bob"]["phones"] == 1
    assert report["rules"]["leak"]["to"] == ["**REDACTED**", "admins"]
    assert [each["channel"] for each in report["stuck"]] == ["sms"]


async def test_system_health_counts_what_is_failing(hass, home, relay):
    assert await async_setup_component(hass, "system_health", {})
    await home.start()
    relay.fail(503)
    await home.send("Hello", to="bob")
    assert await get_system_health_info(hass, DOMAIN) == {
        "people": 3,
        "channels": 1,
        "failing_channels": 1,
        "waiting": 1,
        "held": 0,
        "stored": True,
    }
    await home.stop()
    assert await get_system_health_info(hass, DOMAIN) == {}
