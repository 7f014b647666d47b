"""Phone calls, and their keys, signed by Twilio's own SDK."""

from urllib.parse import urlencode
from xml.etree import ElementTree as ET

from hass_nabucasa import Cloud
from hass_nabucasa.cloudhooks import CloudhookApiError
from homeassistant.components import cloud
from homeassistant.components.http.ban import KEY_FAILED_LOGIN_ATTEMPTS
from homeassistant.helpers.dispatcher import async_dispatcher_send
import jwt
import pytest

from custom_components.notify_tree.phrases import LANGUAGES
from custom_components.notify_tree.storage.database_lifecycle import database_path
from tests.calm.conftest import Fleet

from .conftest import PUBLIC_URL
from .stories import CHOICES, NUMBER, OPEN, standing

CLOUDHOOK = "https://hooks.example/gAAAAAB-x_9=="


class Phone:
    """Oma's telephone."""

    def __init__(self, home, outside, twilio):
        self._home, self._outside, self._twilio = home, outside, twilio

    def config(self, number=NUMBER):
        return {
            "channels": {"call": self._twilio.voice_channel()},
            "contacts": {"oma": {"name": "Oma", "phone": number}},
            "people": {"bob": {"phone": "+15555550124"}},
        }

    async def ring(self, message="Water", **fields):
        await self._home.send(message, **{"to": "oma", "priority": "critical"} | fields)
        return self._twilio.calls[-1]

    async def post(self, press):
        return await self._outside.request("POST", **press)

    async def press(self, call, key):
        """Return what the caller hears next."""
        response = await self.post(call.press(key))
        assert (response.status, response.content_type) == (200, "text/xml")
        return ET.fromstring(response.page).findtext(".//Say")


@pytest.fixture
async def phone(freezer, home, outside, twilio):
    phone = Phone(home, outside, twilio)
    await home.start(phone.config())
    return phone


async def the_call(home):
    [record] = await home.history(type="general", limit=1)
    return next(each for each in record["deliveries"] if each["channel"] == "call")


async def test_a_call_says_it_twice_and_its_key_acknowledges_once(home, phone):
    call = await phone.ring("The floor is wet", title="Leak")
    said = "Leak. The floor is wet. (From test home) To acknowledge, press 1."
    assert call.spoken == [said, f"Once more. {said}"]
    assert (call.form["To"], call.keypad_url) == (
        NUMBER,
        f"{PUBLIC_URL}/api/webhook/notify_tree_call",
    )
    assert (await the_call(home))["reason"] == "The call is under way"
    await home.restart()

    assert await phone.press(call, "1") == "Acknowledged by Oma. Thank you."

    assert await standing(home) == ("acknowledged", "oma", "call", None)
    delivery = await the_call(home)
    assert (delivery["state"], bool(delivery["confirmed_at"])) == ("sent", True)
    assert (await phone.post(call.press("1"))).status == 403
    await home.restart()
    assert (await phone.post(call.press("1"))).status == 403


async def test_each_answer_has_a_key_and_another_key_asks_again(home, phone):
    call = await phone.ring(answers=CHOICES)
    keys = "For Close it, press 1. For Leave it, press 2."
    assert call.spoken[0] == f"Water. (From test home) {keys}"

    for wrong in ("3", "0", "*", "#", ""):
        assert await phone.press(call, wrong) == f"That key is no answer. Water. {keys}"
    assert await standing(home) == OPEN

    assert await phone.press(call, "2") == "Oma answered: Leave it. Thank you."
    assert await standing(home) == ("acknowledged", "oma", "call", "leave")


@pytest.mark.parametrize(
    ("answered_by", "seconds", "key", "missed"),
    [
        ("human", 2, None, "the call ended before the message did"),
        ("human", 10, None, "the call ended before the message did"),
        ("unknown", 60, None, "it is not known whether a person picked up"),
        ("human", 20, None, None),
        ("unknown", 20, "9", None),
    ],
)
async def test_a_call_is_heard_by_a_key_or_a_person_who_stays_for_one_reading(
    home, phone, twilio, answered_by, seconds, key, missed
):
    call = await phone.ring("There is water on the floor of the cellar. " * 4)
    if key:
        await phone.press(call, key)
    await home.restart()
    call.end("completed", answered_by, seconds)
    await home.advance(5)

    delivery = await the_call(home)
    if missed:
        assert delivery["reason"] == f"Will be tried again: {missed}"
    else:
        assert (delivery["state"], bool(delivery["confirmed_at"])) == ("sent", True)
    await home.advance(40, step=5)
    assert len(twilio.calls) == (2 if missed else 1)
    assert await standing(home) == OPEN


async def test_a_long_call_in_any_script_fits_twilios_limit(phone):
    call = await phone.ring("水が漏れています" * 200)
    assert call.spoken[0].startswith("水が漏れています" * 70)


async def test_a_trial_account_is_told_to_upgrade(home, phone, twilio):
    twilio.fail(400, body={"code": 21219})
    await home.send("Water", to="oma", priority="critical")
    assert "upgrade the account" in (await the_call(home))["reason"]


async def test_a_late_key_is_told_who_was_first(home, phone):
    call = await phone.ring(id="leak")
    await home.call("acknowledge", user="alice", id="leak")
    assert await phone.press(call, "1") == (
        "Acknowledged by Alice. Your key changed nothing."
    )
    assert (await the_call(home))["state"] == "sent"


async def test_a_key_counts_only_from_a_number_that_is_still_its_persons(home, phone):
    call = await phone.ring()
    await home.reload(phone.config(number="+15555550177"))
    assert await phone.press(call, "1") == "Your answer could not be taken."
    assert await standing(home) == OPEN


async def test_a_key_without_twilios_signature_changes_nothing(
    hass, home, phone, caplog
):
    call = await phone.ring(answers=CHOICES)
    press = call.press("1")

    responses = [
        await phone.post(call.press("1", auth_token="wrong")),
        await phone.post(press | {"data": press["data"] | {"Digits": "2"}}),
        await phone.post(press | {"headers": {}}),
        await phone.post(press | {"data": b"\xff\x00=%zz&&%ff"}),
    ]

    assert {(each.status, each.page) for each in responses} == {(403, "")}
    assert await standing(home) == OPEN
    assert not hass.http.app[KEY_FAILED_LOGIN_ATTEMPTS]
    assert caplog.text.count("without Twilio's signature") == 1


async def test_any_text_is_only_spoken_and_fits(phone):
    markup = '</Say><Dial>+15555550199</Dial><Say a="\x01">'
    answers = [{"id": each, "title": each + "&" * 200} for each in "abc"]

    call = await phone.ring(markup + "<&>" * 2000, answers=answers)

    tags = [each.tag for each in call.script.iter()]
    assert tags == ["Response", "Gather", "Say", "Pause", "Say"]
    assert call.spoken[0].startswith("</Say><Dial>+15555550199</Dial>")
    assert call.spoken[0].endswith("press 3.")


async def test_with_no_public_url_it_calls_and_says_how_else(hass, home, phone):
    hass.config.external_url = None
    hass.config.location_name = "Elm Street"

    to_contact, to_user = await phone.ring(), await phone.ring(to="bob")

    assert (to_contact.keypad_url, to_user.keypad_url) == (None, None)
    assert (
        to_contact.spoken[0]
        == "Water. (From Elm Street) To answer, contact someone at Elm Street."
    )
    assert to_user.spoken[0] == "Water. To answer, open Home Assistant."


@pytest.mark.parametrize("code", LANGUAGES)
async def test_a_call_is_spoken_in_its_persons_language(home, phone, code):
    config = phone.config()
    config["contacts"]["oma"]["language"] = code
    await home.reload(config)

    call = await phone.ring()
    thanks = ET.fromstring((await phone.post(call.press("1"))).page)

    voices = [each.attrib for doc in (call.script, thanks) for each in doc.iter("Say")]
    assert [each["language"][:3] for each in voices] == [f"{code}-"] * 3
    assert (voices[0]["voice"] == "Polly.Joanna") is (code == "en")


async def test_only_a_critical_calls_and_a_plain_message_has_no_keys(
    home, phone, twilio
):
    await home.send("Water", to="oma", priority="high")
    assert twilio.calls == []
    call = await phone.ring(to="bob", ack=False)
    assert (call.keypad_url, call.spoken) == (None, ["Water.", "Once more. Water."])


async def test_no_answer_a_busy_line_and_voicemail_reach_nobody(home, phone, twilio):
    await phone.ring()
    for end in (["no-answer"], ["busy"], ["completed", "machine_start"]):
        assert home.told() == []
        twilio.calls[-1].end(*end)
        await home.advance(35, step=5)

    delivery = await the_call(home)
    assert [mark["reason"] for mark in delivery["trail"]] == [
        "Will be tried again: nobody picked up",
        "Will be tried again: the line was busy",
        "Failed for good: voicemail picked up",
    ]
    assert (delivery["attempts"], len(twilio.calls), home.told()) == (3, 3, ["alice"])
    assert not home.runtime.outbox.health.of("call").problem


async def test_a_call_that_cannot_be_connected_shows_in_health(home, phone):
    (await phone.ring()).end("failed")
    await home.advance(5)
    assert "could not be connected" in home.runtime.outbox.health.of("call").last_error


async def test_requests_that_twilio_leaves_unanswered_count_as_calls(
    home, phone, twilio
):
    twilio.fail(504)
    await home.send("Water", to="oma", priority="critical")

    await home.advance(minutes=8, step=30)

    assert len(twilio.requests) == 10
    assert (await the_call(home))["reason_code"] == "runaway"


async def test_an_outage_spends_no_calls(home, phone, twilio):
    twilio.fail(503, times=12)
    await home.send("Water", to="oma", priority="critical")

    await home.advance(minutes=7, step=30)

    assert len(twilio.calls) == 1


async def test_an_answer_that_is_not_twilios_is_no_call(home, phone, twilio):
    twilio.fail(200, body="<html>Welcome</html>")

    await home.send("Water", to="oma", priority="critical")

    assert ((await the_call(home))["state"], home.told()) == ("failed", ["alice"])


async def test_one_key_answers_a_whole_group(home, phone, twilio):
    (fleet := Fleet(home)).add(3, area="kitchen")
    alerts = {"leak": {"preset": "leak", "to": "oma"}}
    await home.reload(phone.config() | {"alerts": alerts})
    await fleet.set("on")

    await phone.press(twilio.calls[0], "1")
    await home.advance(120, step=10)

    assert [each["state"] for each in await home.history()] == ["acknowledged"] * 3
    assert len(twilio.calls) == 1


class Account:
    """The cloud's own client, as it is once logged in. It opens no connection."""

    async def log_in(self, hass, home):
        prefs = cloud.CloudPreferences(hass)
        await prefs.async_initialize()
        # The phones have theirs, so that only Notify Tree asks for a cloudhook.
        await prefs.async_update(
            cloudhooks={
                id_: {
                    "webhook_id": id_,
                    "cloudhook_id": id_,
                    "cloudhook_url": CLOUDHOOK,
                }
                for id_ in (f"webhook-{name}" for name in home.phones)
            }
        )
        self._hass, self.is_down = hass, False
        self.client = cloud.CloudClient(hass, prefs, None, {}, {})
        self.cloud = hass.data[cloud.DATA_CLOUD] = Cloud(self.client, "development")
        self.cloud.id_token = jwt.encode({"custom:sub-exp": "2999-01-01"}, "k" * 32)
        # In place of the cloud's API and of its socket.
        self.cloud.cloudhooks.generate = self._generate
        self.cloud.iot.client = self
        hass.config.components.add("cloud")
        hass.config.external_url = None
        return self

    def connect(self):
        self.cloud.iot.state = "connected"
        async_dispatcher_send(
            self._hass,
            cloud.SIGNAL_CLOUD_CONNECTION_STATE,
            cloud.CloudConnectionState.CLOUD_CONNECTED,
        )

    async def _generate(self):
        if self.is_down:
            raise CloudhookApiError("Down")
        return {"cloudhook_id": "ours", "url": CLOUDHOOK}

    async def send_json(self, _message):
        if self.is_down:
            raise ConnectionResetError


@pytest.fixture
async def account(freezer, hass, home):
    return await Account().log_in(hass, home)


async def test_a_refused_cloudhook_is_asked_for_again(home, outside, twilio, account):
    phone = Phone(home, outside, twilio)
    await home.start(phone.config())
    account.is_down = True
    account.connect()
    assert (await phone.ring(to="bob")).keypad_url is None

    account.is_down = False
    await home.advance(minutes=5)

    assert (await phone.ring()).keypad_url == CLOUDHOOK


@pytest.mark.parametrize("is_down", [False, True])
async def test_removal_deletes_the_cloudhook_and_the_history(
    hass, home, outside, twilio, account, is_down
):
    account.connect()
    await home.start(Phone(home, outside, twilio).config())
    assert "notify_tree_call" in account.client.cloudhooks
    assert await hass.async_add_executor_job(database_path(hass).exists)
    account.is_down = is_down

    await hass.config_entries.async_remove(home.runtime.entry.entry_id)

    assert "notify_tree_call" not in account.client.cloudhooks
    assert not await hass.async_add_executor_job(database_path(hass).exists)


async def test_a_key_comes_through_a_cloudhook(home, outside, twilio, account):
    phone, client = Phone(home, outside, twilio), account.client
    await home.start(phone.config())
    assert (await phone.ring(to="bob")).keypad_url is None

    account.connect()
    press = (await phone.ring()).press("1")
    relayed = {
        "cloudhook_id": "ours",
        "method": "POST",
        "query": "",
        "headers": {key.lower(): value for key, value in press["headers"].items()},
        "body": urlencode(press["data"]),
    }
    first = await client.async_webhook_message(relayed)
    replayed = await client.async_webhook_message(relayed)

    assert press["url"] == CLOUDHOOK
    assert (first["status"], replayed["status"]) == (200, 403)
    assert first["headers"] == {"Content-Type": "text/xml"}
    assert await standing(home) == ("acknowledged", "oma", "call", None)
