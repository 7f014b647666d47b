"""An SMS from its sender to its receipt, against Twilio's stand-in."""

import subprocess
import sys

import probatio
import pytest

from .helpers import PHONE, delivery, message, open_channel, with_channels

SERVICE = "MG" + "a1" * 16


async def test_delivery_is_confirmed_whatever_keeps_the_receipt(freezer, home, twilio):
    await home.start(with_channels(sms=twilio.channel()))
    twilio.report("sent")
    await home.send("Water")
    await home.advance(5)
    twilio.report("delivered")
    twilio.inquiry_status = 503
    await home.advance(10)
    sms = await delivery(home, "sms")
    assert (sms["state"], sms["confirmed_at"]) == ("sent", None)

    twilio.inquiry_status = None
    await home.restart(down_for=3 * 3600)

    assert (await delivery(home, "sms"))["confirmed_at"] > sms["updated_at"]
    assert (len(twilio.inquiries), len(twilio.requests)) == (3, 1)
    assert home.runtime.outbox.health.of("sms").last_error is None


@pytest.mark.parametrize(
    ("status", "code", "advice"),
    [
        ("undelivered", 30034, "register it for A2P 10DLC in Twilio (error 30034)"),
        ("failed", 30099, "did not deliver the SMS (error 30099)"),
        ("undelivered", None, "did not deliver the SMS"),
    ],
)
async def test_a_queued_sms_that_is_blocked_fails_and_falls_back(
    freezer, home, twilio, status, code, advice
):
    await home.start(with_channels(sms=twilio.channel(fallback="push")))
    twilio.report(status, code)
    await home.send("Water", to="bob", via="sms", priority="high")
    assert home.told() == []

    await home.advance(5)

    sms = await delivery(home, "sms")
    assert (sms["state"], home.told()) == ("failed", ["bob"])
    assert sms["reason"].endswith(advice)
    assert home.runtime.outbox.health.of("sms").last_error.endswith(advice)


async def test_a_trial_account_is_told_to_upgrade(home, twilio):
    await home.start(with_channels(sms=twilio.channel()))
    twilio.fail(400, body={"code": 572006})
    await home.send("Water")
    assert "upgrade the account" in (await delivery(home, "sms"))["reason"]


async def test_an_opt_out_is_a_repair_until_an_sms_goes_again(freezer, home, twilio):
    config = with_channels(sms=twilio.channel())
    await home.start(config)
    twilio.fail(400, body={"code": 21610})
    await home.send("Water")
    assert "text START" in (await delivery(home, "sms"))["reason"]
    await home.restart()
    [repair] = home.repairs().values()
    assert repair.translation_placeholders == {"name": "Bob", "channel": "sms"}
    await home.reload(config | {"people": {}})
    assert home.repairs() == {}
    await home.reload(config)
    assert list(home.repairs()) == ["opted_out:sms.bob"]

    twilio.recover()
    await home.send("Water")
    assert home.repairs() == {}

    # A Messaging Service accepts the SMS, and refuses it afterwards.
    twilio.report("failed", 21610)
    await home.advance(5)
    assert list(home.repairs()) == ["opted_out:sms.bob"]


async def test_the_sender_is_a_number_a_name_or_a_service(hass, twilio):
    for sender in ("+1 555-555-0100", "Our House", SERVICE):
        channel = await open_channel(hass, twilio.channel(sender=sender))
        await channel.async_send(message(address=PHONE))
    assert [
        (each.form.get("From"), each.form.get("MessagingServiceSid"))
        for each in twilio.accepted()
    ] == [("+15555550100", None), ("Our House", None), (None, SERVICE)]

    for wrong in ("Twelve chars", "Häuschen", SERVICE[:-1], "5550100", 15555550100):
        with pytest.raises(probatio.Invalid):
            await open_channel(hass, twilio.channel(sender=wrong))
    with pytest.raises(probatio.Invalid, match="phone number"):
        await open_channel(hass, twilio.voice_channel(sender="Our House"))


async def test_our_own_signs_do_not_cost_the_seven_bit_alphabet(hass, twilio):
    channel = await open_channel(hass, twilio.channel())
    bodies = {
        "• Kühltruhe: -8\N{NO-BREAK SPACE}°C…": "- Kühltruhe: -8 C...",
        "“Air”: 40 µg/m³, wind 270°": '"Air": 40 ug/m3, wind 270 deg',
        # Nothing would be saved, so nothing is changed.
        "• 温度 -8 °C": "• 温度 -8 °C",
    }
    for text in bodies:
        await channel.async_send(message(text, address=PHONE))
    assert [each.form["Body"] for each in twilio.requests] == list(bodies.values())


def test_a_home_with_no_twilio_channel_does_not_import_its_package():
    script = (
        "import sys, custom_components.notify_tree.runtime;"
        "sys.exit('twilio' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0
