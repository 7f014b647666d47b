"""What the forms of channels and people propose, ask and blame."""

import pytest

from tests.ui.conftest import Forms, cause, shown

from .helpers import PHONE

KEY = "u" * 30


@pytest.fixture
async def forms(home):
    await home.start()
    return Forms(home)


async def test_pushover_needs_no_yaml(home, forms, pushover):
    step = await forms.add(
        "channel", key="pushover", **pushover.channel(token="b" * 30)
    )
    assert step["errors"] == {"token": "invalid_auth"}
    await forms.accept(step, token=pushover.token)
    addresses = [{"channel": "pushover", "address": KEY}]
    await forms.add("contact", name="Oma", addresses=addresses)

    await home.send("Water", to="oma")

    assert [each.to for each in pushover.accepted()] == [KEY]
    assert shown(await forms.edit("oma"))["addresses"] == addresses


async def test_a_new_sms_channel_starts_at_high_and_an_edit_keeps_its_own(
    forms, twilio
):
    assert shown(await forms.open("channel", "twilio"))["min_priority"] == "high"
    await forms.add("channel", key="sms", **twilio.channel())
    assert shown(await forms.edit("sms"))["min_priority"] == "low"


async def test_ntfy_proposes_a_topic_that_nobody_can_guess(forms):
    one, other = [shown(await forms.open("channel", "ntfy"))["topic"] for _ in range(2)]
    assert one != other and len(one) > 24


@pytest.mark.parametrize("login", [{}, {"username": "home", "password": "secret"}])
async def test_starttls_against_a_server_that_has_none_blames_encryption(
    forms, mailpit, login
):
    options = mailpit.channel(encryption="starttls", **login)
    step = await forms.add("channel", key="mail", **options)
    assert step["errors"] == {"encryption": "cannot_connect"}
    assert "does not offer STARTTLS" in cause(step)


async def test_a_contact_who_lives_here_hears_of_a_fire(home, forms, twilio):
    await forms.add("channel", key="sms", **twilio.channel())
    assert shown(await forms.open("contact"))["lives_here"] is False
    await forms.add("contact", name="Oma", phone=PHONE, lives_here=True)
    await forms.add("contact", name="Plumber", phone="+15555550124", lives_here=False)
    twilio.clear()

    await home.send("Fire", to="everyone", priority="critical")
    assert [each.to for each in twilio.accepted()] == [PHONE]

    step = await forms.edit("oma")
    assert shown(step)["lives_here"] is True
    await forms.accept(step, lives_here=False)
    assert "at" not in forms.subentry("oma").data


async def test_a_contact_with_a_place_cannot_be_said_to_live_elsewhere(forms, twilio):
    await forms.add("channel", key="sms", **twilio.channel())
    await forms.add("contact", name="Oma", phone=PHONE, at=["area:garage"])
    step = await forms.edit("oma")
    assert shown(step)["lives_here"] is True
    assert (await forms.accept(step, lives_here=False))["errors"] == {"at": "invalid"}
