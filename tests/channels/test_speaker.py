"""Speech, through the real `tts`, `media_player` and `assist_satellite` components."""

from datetime import timedelta

from homeassistant.core_config import async_process_ha_core_config
from homeassistant.helpers import device_registry as dr
from homeassistant.util import dt as dt_util
import probatio
import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from tests.ui.conftest import Forms, shown

from .helpers import delivery, open_channel
from .speakers import SECONDS, Echo, Player, Satellite, Voice, add, register

BEDROOM = {"type": "speaker", "entity_id": "media_player.bedroom", "tts": "tts.piper"}
# The audio, and the time that a player is given to begin.
TURN = SECONDS + 2.1


@pytest.fixture
async def voice(freezer, home, hass):
    freezer.move_to("2027-01-04 12:00:00+00:00")
    await async_process_ha_core_config(hass, {"internal_url": "http://127.0.0.1:1"})
    return await add(hass, Voice())


@pytest.fixture
async def player(hass, voice):
    return await add(hass, Player("bedroom"))


async def start(home, **options):
    await home.start({"channels": {"bedroom": BEDROOM | options}})


async def test_it_speaks_at_its_volume_and_puts_the_volume_back(home, player, voice):
    await start(home, volume=0.8)

    await home.send("Water on the floor\nTurn it off!", title="Leak")
    await home.advance(SECONDS)

    assert player.heard == ["Leak. Water on the floor. Turn it off!"]
    assert (player.volumes, player.volume_level) == ([0.8], 0.8)
    assert voice.asked == [("en_GB", None)]
    assert (await delivery(home, "bedroom"))["state"] == "handed_over"
    await home.advance(TURN - SECONDS)
    assert player.volume_level == 0.2


async def test_one_at_a_time_the_most_urgent_first_and_nothing_answered(home, player):
    player.reports_lower_volume = False
    await start(home, volume=0.8)

    await home.send("First")
    await home.send("Second")
    answered = await home.send("Question", ack=True)
    await home.send("Fire", priority="critical")
    await home.call("acknowledge", id=answered)
    assert player.heard == ["First."]
    await home.advance(TURN)
    assert player.heard == ["First.", "Fire."]
    await home.advance(3 * TURN, step=TURN)

    assert player.heard == ["First.", "Fire.", "Second."]
    assert (player.volumes, player.volume_level) == ([0.8] * 3, 0.2)


async def test_two_channels_take_turns_on_a_player(home, hass, player):
    kitchen = await add(hass, Player("kitchen"))
    both = {"entity_id": [player.entity_id, kitchen.entity_id], "volume": 1}
    channels = {"bedroom": BEDROOM | {"volume": 0.5}, "all": BEDROOM | both}
    await home.start({"channels": channels})

    await home.send("One", via="bedroom")
    await home.call("send", message="Two", via="all", settle=False)
    await hass.async_block_till_done()
    assert player.heard == ["One."]
    await home.advance(2 * TURN, step=TURN)

    assert (player.heard, kitchen.heard) == (["One.", "Two."], ["Two."])
    assert (player.volumes, player.volume_level) == ([0.5, 1], 0.2)


async def test_unloading_in_mid_speech_puts_the_volume_back(home, player):
    await start(home, volume=0.8)
    await home.send("Hello")

    await home.restart()

    assert (player.heard, player.volume_level) == (["Hello."], 0.2)


async def test_a_player_that_was_off_gets_its_volume_back(home, player):
    player.switch_off()
    await start(home, volume=0.8)

    await home.send("Hello")
    await home.advance(TURN)

    assert (player.volumes, player.volume_level) == ([0.8], 0.2)


@pytest.mark.parametrize("back", ["running", "restarted", "stopped"])
async def test_a_player_that_drops_out_gets_its_volume_back_later(
    home, hass, player, back
):
    await start(home, volume=0.8)
    entry_id = home.runtime.entry.entry_id
    await home.send("Hello")
    player.plug(available=False)
    await home.advance(minutes=1)

    if back == "restarted":
        await home.restart()
    elif back == "stopped":
        await home.stop()
    player.plug(available=True)
    if back == "stopped":
        assert await hass.config_entries.async_setup(entry_id)
    await home.settle()
    assert player.volume_level == 0.2

    await player.async_set_volume_level(0.5)
    player.plug(available=False)
    player.plug(available=True)
    await home.settle()
    assert player.volume_level == 0.5


async def test_a_volume_that_would_not_go_back_is_not_taken_for_the_usual(home, player):
    await start(home, volume=0.8)
    await home.send("One")
    player.broken = {"volume_set"}
    await home.advance(minutes=1)
    player.broken = set()

    await home.send("Two")
    await home.advance(TURN)

    assert player.volume_level == 0.2


async def test_a_players_own_error_silences_and_repeats_nothing(home, hass, player):
    kitchen = await add(hass, Player("kitchen"))
    player.broken, kitchen.broken = {"volume_set"}, {"play_media"}
    await start(home, entity_id=[player.entity_id, kitchen.entity_id], volume=0.8)

    await home.send("Hello")
    await home.advance(30, step=10)

    assert (player.heard, kitchen.volume_level) == (["Hello."], 0.2)
    assert (await delivery(home, "bedroom"))["state"] == "failed"


async def test_unavailable_player_fails_falls_back_and_says_nothing_stale(
    home, hass, player
):
    hass.states.async_set("binary_sensor.smoke", "off")
    smoke = {"entity_id": "binary_sensor.smoke", "state": "on", "message": "Smoke"}
    await home.start(
        {
            "channels": {"bedroom": BEDROOM | {"fallback": "push"}},
            "alerts": {"smoke": smoke | {"priority": "critical"}},
        }
    )
    player.plug(available=False)

    door = await home.send("Door", priority="high", via="bedroom")
    assert "media_player.bedroom" in (await delivery(home, "bedroom"))["reason"]
    assert home.runtime.outbox.health.of("bedroom").problem
    await home.advance(30, step=10)
    assert home.messages("bob") == ["Door"]
    hass.states.async_set("binary_sensor.smoke", "on")
    await home.advance(minutes=3, step=30)
    player.plug(available=True)
    await home.advance(minutes=1, step=10)

    assert len(player.heard) == 1
    assert "Smoke" in player.heard[0]
    assert (None, "bedroom", "failed") in await home.deliveries(door)


async def test_a_late_step_is_still_spoken(home, player):
    step = {"after": "10m", "via": "bedroom"}
    rules = {"leak": {"to": "bob", "escalate": [step]}}
    await home.start({"channels": {"bedroom": BEDROOM}, "rules": rules})

    await home.send("Leak", ack=True)
    assert player.heard == []
    await home.advance(minutes=10)

    [spoken] = player.heard
    assert spoken.startswith("Leak.")


async def test_form_checks_the_speakers_and_keeps_its_quiet_hours(home, player):
    await home.start()
    forms = Forms(home)
    hours = {"quiet_from": "11:00:00", "quiet_to": "13:00:00"}
    entered = BEDROOM | {"key": "bedroom", "quiet_hours": hours}

    refused = await forms.add("channel", **entered | {"entity_id": ["media_player.x"]})
    assert refused["errors"] == {"entity_id": "cannot_connect"}
    await forms.accept(refused, entity_id=[player.entity_id])
    await home.send("Door")

    assert "quiet hours" in (await delivery(home, "bedroom"))["reason"]
    assert shown(await forms.edit("bedroom"))["quiet_hours"].items() >= hours.items()


async def test_what_happened_long_ago_is_not_spoken(home, player):
    await start(home)

    earlier = dt_util.utcnow() - timedelta(minutes=10)
    await home.send("Door", occurred_at=earlier.isoformat())

    assert player.heard == []
    assert "too late" in (await delivery(home, "bedroom"))["reason"]


async def test_one_dead_player_is_a_failure_and_the_others_speak_once(
    home, hass, player
):
    kitchen = await add(hass, Player("kitchen"))
    await start(home, entity_id=[player.entity_id, kitchen.entity_id])
    player.plug(available=False)

    await home.send("Hello")
    await home.advance(30, step=10)

    assert kitchen.heard == ["Hello."]
    failed = await delivery(home, "bedroom")
    assert failed["state"] == "failed"
    assert "media_player.bedroom" in failed["reason"]


async def test_engine_that_makes_no_audio_is_a_failure(home, player, voice):
    voice.broken = {"en_GB"}
    await start(home, volume=0.8)

    await home.send("Hello")

    assert (player.heard, player.volume_level) == ([], 0.2)
    assert "tts.piper" in (await delivery(home, "bedroom"))["reason"]


async def test_quiet_hours_drop_all_but_criticals(home, player):
    await start(home, quiet_hours={"from": "11:00", "to": "12:01"})

    await home.send("Door", priority="high")
    assert "quiet hours" in (await delivery(home, "bedroom"))["reason"]
    await home.send("Fire", priority="critical")
    await home.advance(minutes=2, step=30)
    await home.send("Post")

    assert player.heard == ["Fire.", "Post."]


async def test_it_speaks_what_is_raised_at_its_place_and_private_only_by_name(
    home, player
):
    await start(home, at="area:kitchen")

    for text, fields in {
        "Kitchen": {"source": "area:kitchen"},
        "Garage": {"source": "area:garage"},
        "Home": {},
        "Private": {"source": "area:kitchen", "to": "bob"},
        "Named": {"to": "bob", "via": ["push", "bedroom"]},
    }.items():
        await home.send(text, **fields)
        await home.advance(TURN)

    assert player.heard == ["Kitchen.", "Named."]


@pytest.mark.parametrize(
    ("language", "options", "broken", "asked"),
    [
        ("de", {}, set(), [("de_DE", "thorsten")]),
        ("de", {"voice": "eva"}, set(), [("de_DE", "eva")]),
        ("de", {}, {"de_DE"}, [("de_DE", "thorsten"), ("en_GB", None)]),
        ("fr", {}, set(), [("en_GB", None)]),
    ],
)
async def test_voice_follows_the_language_where_the_engine_has_it(
    home, hass, player, voice, language, options, broken, asked
):
    hass.config.language, voice.broken = language, broken
    await start(home, **options)

    await home.send("Wasser")

    assert (player.heard, voice.asked) == (["Wasser."], asked)


async def test_satellite_announces_each_in_turn(home, hass, voice):
    satellite = await add(hass, Satellite())
    await start(home, entity_id=satellite.entity_id)

    for text in ("One", "Two"):
        await home.call("send", message=text, settle=False)
    await home.settle()

    assert [each.message for each in satellite.announced] == ["One.", "Two."]
    assert "/api/tts_proxy/" in satellite.announced[0].media_id
    sent = await delivery(home, "bedroom")
    assert (sent["state"], sent["attempts"]) == ("sent", 1)


@pytest.mark.parametrize(
    ("options", "key"),
    [
        ({"tts": None}, "tts"),
        ({"entity_id": "light.hall"}, "entity_id"),
        ({"volume": 60}, "volume"),
        ({"entity_id": "assist_satellite.hall", "volume": 0.5}, "volume"),
        ({"allow_answers": True}, "allow_answers"),
    ],
)
async def test_bad_settings_name_their_key(hass, options, key):
    with pytest.raises(probatio.Invalid) as refusal:
        await open_channel(hass, BEDROOM | options)

    assert key in str(refusal.value)


async def test_an_alarm_unmutes_a_player_and_mutes_it_again(home, player):
    await player.async_mute_volume(True)
    await start(home)

    await home.send("Fire", priority="critical")
    await home.send("More fire", priority="critical")
    await home.advance(2 * TURN, step=TURN)

    assert (player.heard, player.volumes) == (["Fire.", "More fire."], [0.2, 0.2])
    assert player.is_volume_muted


async def test_a_player_that_dropped_out_is_muted_again_after_a_restart(home, player):
    await player.async_mute_volume(True)
    await start(home, volume=1)
    await home.send("Fire", priority="critical")
    player.plug(available=False)
    await home.restart()

    player.plug(available=True)
    await home.advance(1)

    assert (player.is_volume_muted, player.volume_level) == (True, 0.2)


async def test_an_alarm_is_heard_on_a_player_that_is_turned_down(home, player):
    await player.async_set_volume_level(0)
    await start(home)
    await home.send("Fire", priority="critical")
    await home.advance(TURN)
    assert (player.volumes, player.volume_level) == ([0.5], 0)


async def test_a_player_that_stays_muted_has_reached_nobody(home, player):
    await player.async_mute_volume(True)
    player.broken.add("volume_mute")
    await start(home)

    await home.send("Fire", priority="critical")

    told = await delivery(home, "bedroom")
    assert (told["state"], "is muted" in told["reason"]) == ("failed", True)


async def test_less_than_an_alarm_leaves_a_muted_player_alone(home, player):
    await player.async_mute_volume(True)
    await start(home)

    await home.send("Parcel", priority="high")

    assert (player.heard, player.is_volume_muted) == ([], True)
    assert "is muted" in (await delivery(home, "bedroom"))["reason"]


@pytest.mark.parametrize("named", ["notify.echo_announce", "media_player.echo"])
async def test_an_echo_speaks_through_its_announce_entity(home, hass, voice, named):
    echo = await add(hass, Echo())
    device = dr.async_get(hass).async_get_or_create(
        config_entry_id="phone-alice", identifiers={("alexa_devices", "echo")}
    )
    its = {"integration": "alexa_devices", "device_id": device.id}
    register(hass, "media_player.echo", **its)
    register(hass, "notify.echo_speak", translation_key="speak", **its)
    register(hass, echo.entity_id, translation_key="announce", **its)
    await home.start({"channels": {"echo": {"type": "speaker", "entity_id": named}}})

    await home.send("Smoke in the hall", title="Fire", priority="critical")

    assert (echo.heard, voice.asked) == (["Fire. Smoke in the hall."], [])
    assert (await delivery(home, "echo"))["state"] == "handed_over"


async def test_an_echo_speaks_an_alarm_while_the_engine_is_down(
    home, hass, voice, player
):
    echo = await add(hass, Echo())
    voice.broken.add("en_GB")
    await start(home, entity_id=[player.entity_id, echo.entity_id])

    await home.send("Fire", priority="critical")

    assert (echo.heard, player.heard) == (["Fire."], [])
    assert "Only some" in (await delivery(home, "bedroom"))["reason"]


async def test_a_voip_satellite_makes_its_own_speech(home, hass, voice):
    await add(hass, Satellite())
    register(hass, "assist_satellite.hall", "voip")
    calls = async_mock_service(hass, "assist_satellite", "announce")
    await start(home, entity_id="assist_satellite.hall")

    await home.send("Fire", priority="critical")

    assert [each.data for each in calls] == [
        {"entity_id": "assist_satellite.hall", "message": "Fire."}
    ]


@pytest.mark.parametrize(
    ("integration", "key"),
    [("sonos", "volume"), ("music_assistant", "announce_volume")],
)
async def test_an_announcement_has_its_own_volume_where_it_can(
    home, hass, player, integration, key
):
    register(hass, player.entity_id, integration)
    await start(home, volume=0.8)
    await home.send("Parcel")
    assert (player.extras, player.volumes) == ([{key: 80}], [0.2])


@pytest.mark.parametrize(
    ("text", "heard"),
    [
        ("🔥 It is 60 °C ⚠️\nSee https://a.example/b?c=d", "It is 60 °C. See."),
        ("👨‍👩‍👧", "There is a notification."),
    ],
)
async def test_emoji_and_web_addresses_are_not_spoken(home, player, text, heard):
    await start(home)
    await home.send(text)
    assert player.heard == [heard]
