"""The stand-in relay keeps the real relay's quota."""

import pytest
import requests

IOS, ANDROID = "io.robbie.HomeAssistant", "io.homeassistant.companion.android"
LOUD = {"name": "default", "critical": 1, "volume": 1.0}


def push(relay, to="bob", message="Hello", app=ANDROID, **data):
    body = {"push_token": to, "message": message, "data": data}
    return requests.post(
        relay.push_url, json=body | {"registration_info": {"app_id": app}}, timeout=10
    )


def test_a_phone_gets_500_a_day_and_no_more(relay):
    replies = [push(relay) for _ in range(501)]

    assert [reply.status_code for reply in replies] == [201] * 500 + [429]
    assert replies[0].json()["rateLimits"]["remaining"] == 499
    assert len(relay.accepted("bob")) == 500
    assert push(relay, "carol").status_code == 201


def test_each_refusal_names_the_reset_and_pushes_a_notice(relay, freezer):
    freezer.move_to("2027-03-01 18:00Z")
    relay.report_quota(500)

    push(relay)
    refusal = push(relay)

    assert "Retry-After" not in refusal.headers
    assert refusal.json()["errorType"] == "RateLimited"
    assert refusal.json()["target"] == "bob"
    assert refusal.json()["rateLimits"] == {
        "attempts": 502,
        "successful": 500,
        "errors": 0,
        "total": 500,
        "maximum": 500,
        "remaining": 0,
        "resetsAt": "2027-03-02T00:00:00.000Z",
    }
    assert relay.notices == ["bob", "bob"]


def test_the_quota_returns_at_midnight_utc(relay, freezer):
    freezer.move_to("2027-03-01 23:59:59Z")
    relay.report_quota(500, to="bob")
    assert push(relay).status_code == 429

    freezer.tick(1)

    assert push(relay).status_code == 201
    assert relay.remaining("bob") == 499


@pytest.mark.parametrize(
    ("fields", "exempt"),
    [
        ({"message": "clear_notification"}, True),
        ({"message": "command_dnd"}, True),
        ({"message": "TTS"}, False),
        ({"channel": "alarm_stream", "priority": "high", "ttl": 0}, False),
        ({"channel": "Low priority", "alert_once": True}, False),
        ({"push": {"sound": LOUD}}, False),
        ({"app": IOS, "push": {"sound": LOUD}}, True),
        ({"app": IOS, "push": {"sound": LOUD | {"volume": 0}}}, False),
        ({"app": IOS, "push": {"sound": LOUD}, "sound": "bell.wav"}, False),
        ({"app": IOS, "push": {"interruption-level": "critical"}}, False),
    ],
)
def test_only_commands_and_audible_ios_criticals_are_exempt(relay, fields, exempt):
    push(relay, **fields)
    assert relay.remaining("bob") == (500 if exempt else 499)

    relay.report_quota(500)
    assert push(relay, **fields).status_code == (201 if exempt else 429)


def test_a_fault_spends_nothing_and_clearing_the_log_refunds_nothing(relay):
    relay.fail(503, times=1)
    assert [push(relay).status_code for _ in range(2)] == [503, 201]
    relay.clear()
    assert relay.remaining("bob") == 499


def test_an_ample_quota_takes_more_than_500(relay, ample_quota):
    relay.report_quota(100_000)
    assert push(relay).status_code == 201
