"""A voice, two players and a satellite, as entities of Home Assistant's real components."""

import asyncio

from homeassistant.components import (
    assist_satellite,
    media_player,
    media_source,
    notify,
    tts,
)
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import entity_registry as er
from homeassistant.setup import async_setup_component

# An MP3 of silence. Each frame lasts 1152 samples at 44.1 kHz.
SECONDS = 3
AUDIO = (b"\xff\xfb\x90\x00" + bytes(413)) * round(SECONDS * 44100 / 1152)
VOICES = {"en_GB": "alan", "de_DE": "thorsten"}


class Voice(tts.TextToSpeechEntity):
    entity_id = "tts.piper"
    _attr_name = "Piper"
    _attr_default_language = "en_GB"

    def __init__(self):
        self._attr_supported_languages = list(VOICES)
        self._attr_supported_options = [tts.ATTR_VOICE]
        # The language and voice of each request.
        self.asked = []
        self.broken = set()

    def async_get_supported_voices(self, language):
        return [tts.Voice(VOICES[language], VOICES[language])]

    async def async_get_tts_audio(self, message, language, options):
        self.asked.append((language, options.get(tts.ATTR_VOICE)))
        if language in self.broken:
            raise HomeAssistantError("The voice could not be loaded")
        return "mp3", AUDIO


class Player(media_player.MediaPlayerEntity):
    """Like most players, it returns from `play_media` as the sound begins."""

    _attr_should_poll = False
    _attr_state = media_player.MediaPlayerState.IDLE
    _attr_volume_level = 0.2
    _attr_supported_features = (
        media_player.MediaPlayerEntityFeature.PLAY_MEDIA
        | media_player.MediaPlayerEntityFeature.MEDIA_ANNOUNCE
        | media_player.MediaPlayerEntityFeature.VOLUME_SET
        | media_player.MediaPlayerEntityFeature.VOLUME_MUTE
    )

    def __init__(self, room):
        self.entity_id = f"media_player.{room}"
        self.heard = []
        self.volumes = []
        self.extras = []
        self.reports_lower_volume = True
        # The actions that raise an error of the device's own library.
        self.broken = set()

    def switch_off(self):
        self._attr_state = media_player.MediaPlayerState.OFF
        self.async_write_ha_state()

    def plug(self, *, available):
        self._attr_available = available
        self.async_write_ha_state()

    async def async_set_volume_level(self, volume):
        if "volume_set" in self.broken:
            raise RuntimeError("No reply")
        is_reported = self.reports_lower_volume or volume > self.volume_level
        self._attr_volume_level = volume
        if is_reported:
            self.async_write_ha_state()

    async def async_mute_volume(self, mute):
        if "volume_mute" in self.broken:
            raise RuntimeError("No reply")
        self._attr_is_volume_muted = mute
        self.async_write_ha_state()

    async def async_play_media(self, media_type, media_id, **kwargs):
        assert kwargs["announce"]
        if "play_media" in self.broken:
            raise RuntimeError("No reply")
        media = await media_source.async_resolve_media(
            self.hass, media_id, self.entity_id
        )
        stream = tts.async_get_stream(self.hass, media.url.rpartition("/")[2])
        assert b"".join([each async for each in stream.async_stream_result()]) == AUDIO
        self.heard.append(tts.parse_media_source_id(media_id)["message"])
        self.volumes.append(0 if self.is_volume_muted else self.volume_level)
        self.extras.append(kwargs.get("extra"))


class Satellite(assist_satellite.AssistSatelliteEntity):
    entity_id = "assist_satellite.hall"
    _attr_supported_features = assist_satellite.AssistSatelliteEntityFeature.ANNOUNCE

    def __init__(self):
        self.announced = []

    def async_get_configuration(self):
        return assist_satellite.AssistSatelliteConfiguration([], [], 1)

    async def async_set_configuration(self, config):
        raise NotImplementedError

    def on_pipeline_event(self, event):
        raise NotImplementedError

    async def async_announce(self, announcement):
        for _ in range(50):  # Long enough for another announcement to find it busy
            await asyncio.sleep(0)
        self.announced.append(announcement)


class Echo(notify.NotifyEntity):
    entity_id = "notify.echo_announce"

    def __init__(self):
        self.heard = []

    async def async_send_message(self, message, title=None):
        self.heard.append(message)


def register(hass, entity_id, integration, **details):
    """Have the registry say that an entity, which may be there already, is an integration's."""
    domain, _, name = entity_id.partition(".")
    registry, state = er.async_get(hass), hass.states.get(entity_id)
    hass.states.async_remove(entity_id)
    entry = registry.async_get_or_create(
        domain, integration, name, suggested_object_id=name, **details
    )
    assert entry.entity_id == entity_id
    if state:
        hass.states.async_set(entity_id, state.state, state.attributes)


async def add(hass, entity):
    """Give an entity to its component, and return it."""
    domain = entity.entity_id.partition(".")[0]
    for each in ("media_source", domain):
        assert await async_setup_component(hass, each, {})
    await hass.data[domain].async_add_entities([entity])
    return entity
