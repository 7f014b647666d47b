"""An integration with a voice and a player, which posts what it says to a listener."""

from typing import Any

from homeassistant.components import media_player, tts
from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from homeassistant.helpers.typing import ConfigType

# An MP3 with a tenth of a second of silence.
AUDIO = (b"\xff\xfb\x90\x00" + bytes(413)) * 4


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Add `tts.room` and `media_player.room`."""
    await hass.data["tts"].async_add_entities([Voice()])
    await hass.data["media_player"].async_add_entities([Player(config["room"]["url"])])
    return True


class Voice(tts.TextToSpeechEntity):
    """Makes the same audio of any words."""

    entity_id = "tts.room"
    _attr_name = "Room"
    _attr_default_language = "en"

    @property
    def supported_languages(self) -> list[str]:
        """Return English alone."""
        return ["en"]

    async def async_get_tts_audio(self, *_: Any, **__: Any) -> tuple[str, bytes]:
        """Return the audio."""
        return "mp3", AUDIO


class Player(media_player.MediaPlayerEntity):
    """Posts each announcement to a listener, so that the record survives a restart."""

    entity_id = "media_player.room"
    _attr_should_poll = False
    _attr_state = media_player.MediaPlayerState.IDLE
    _attr_supported_features = (
        media_player.MediaPlayerEntityFeature.PLAY_MEDIA
        | media_player.MediaPlayerEntityFeature.MEDIA_ANNOUNCE
    )

    def __init__(self, url: str) -> None:
        """Keep the listener's address."""
        self._url = url

    async def async_play_media(self, media_id: str, **_: Any) -> None:
        """Post the words."""
        words = tts.parse_media_source_id(media_id)["message"]
        async with async_get_clientsession(self.hass).post(self._url, data=words):
            pass
