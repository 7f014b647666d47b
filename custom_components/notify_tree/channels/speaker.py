"""Speech on media players and Assist satellites."""

import asyncio
from contextlib import suppress
from dataclasses import dataclass, field
from io import BytesIO
import time
from typing import Any, Final, override

from homeassistant.core import Context, HomeAssistant, split_entity_id
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.importlib import async_import_module
from homeassistant.helpers.selector import selector
from homeassistant.util import language as language_util
from homeassistant.util.hass_dict import HassKey
import probatio

from ..const import DOMAIN, LOGGER
from ..engine import MINUTE, Accepted
from ..phrases import say
from ..schema import values
from ..schema.field import Field
from .base import LOCAL, Channel, ChannelError, Message
from .calls import CALL_ERRORS, async_is_available, call_error
from .failures import permanent, temporary
from .fields import TEXT
from .text import cut, spoken

_PLAYER: Final = "media_player"
_SATELLITE: Final = "assist_satellite"
_TTS: Final = "tts"
# About half a minute of speech, which is how long an alarm may have to wait.
_LENGTH: Final = 400
_SYNTHESIS_TIMEOUT: Final = 20
_PLAY_TIMEOUT: Final = MINUTE
_VOLUME_TIMEOUT: Final = 3
# A player fetches and buffers the audio before it begins.
_LEAD_IN: Final = 2.0
_UNKNOWN_DURATION: Final = 15.0
# For so long after its volume is put back, a player may still report ours.
_REPORT_LAG: Final = 10.0


@dataclass(slots=True)
class _Floor:
    """The right to speak on one entity, which several channels may name."""

    lock: asyncio.Lock = field(default_factory=asyncio.Lock)
    usual_volume: float | None = None
    restored_at: float = 0


_FLOORS: Final = HassKey[dict[str, _Floor]](f"{DOMAIN}_speakers")


@dataclass(frozen=True, slots=True)
class _Audio:
    media_id: str
    seconds: float


def _volume(value: Any) -> float:
    if not 0 < (volume := values.number(value)) <= 1:
        raise probatio.Invalid(say("speaker.bad_volume"))
    return volume


class SpeakerChannel(Channel):
    """Speaks on all of its entities at once."""

    fields = (
        Field(
            "entity_id",
            values.at_least_one(values.entity_of(_PLAYER, _SATELLITE)),
            selector({"entity": {"domain": [_PLAYER, _SATELLITE], "multiple": True}}),
            required=True,
        ),
        Field("tts", values.entity_of(_TTS), selector({"entity": {"domain": _TTS}})),
        Field("voice", values.text, TEXT),
        Field(
            "volume",
            _volume,
            selector({"number": {"min": 0.01, "max": 1, "step": 0.01, "mode": "box"}}),
        ),
    )
    aloud = True

    @override
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._entities: list[str] = sorted(set(self.options["entity_id"]))
        # Each waits for the end of the speech on a player, and then gives it back.
        self._endings: set[asyncio.Task[None]] = set()
        self._closing = asyncio.Event()

    @classmethod
    @override
    async def async_validate(
        cls, hass: HomeAssistant, options: dict[str, Any]
    ) -> dict[str, Any]:
        has_player = any(map(_is_player, options["entity_id"]))
        if not options["tts"] and (has_player or options["voice"]):
            raise probatio.Invalid(say("speaker.needs_tts"), path=["tts"])
        if options["volume"] and not has_player:
            raise probatio.Invalid(say("speaker.needs_player"), path=["volume"])
        return options

    @property
    @override
    def address(self) -> str:
        return f"{LOCAL}speaker:{','.join(self._entities)}"

    @override
    async def async_check(self) -> None:
        for entity_id in (*self._entities, *filter(None, [self.options["tts"]])):
            self._require(entity_id)

    @override
    async def async_send(self, message: Message) -> Accepted:
        if not any(async_is_available(self.hass, each) for each in self._entities):
            self._require(self._entities[0])
        words = cut(spoken(message.title, message.text), _LENGTH)
        audio = await self._async_synthesise(words, message.language)
        attempts = (
            self._async_speak(each, words, audio, message.context)
            for each in self._entities
        )
        errors = [error for error in await asyncio.gather(*attempts) if error]
        if len(errors) == len(self._entities):
            raise errors[0]
        if errors:
            # A retry would repeat it in the other rooms, and hold up what comes next.
            raise permanent(say("speaker.partly", cause=errors[0].failure.cause))
        if audio and any(map(_is_player, self._entities)):
            return Accepted(confirmed=False, busy_for=audio.seconds)
        return Accepted()

    @override
    async def async_close(self) -> None:
        self._closing.set()
        await asyncio.gather(*self._endings, return_exceptions=True)

    def _require(self, entity_id: str) -> None:
        if not async_is_available(self.hass, entity_id):
            raise temporary(say("speaker.unavailable", entity=entity_id))

    async def _async_synthesise(self, words: str, language: str) -> _Audio | None:
        """Make the audio first, since a player hides that an engine has failed."""
        if not (engine := self.options["tts"]):
            return None
        self._require(engine)
        # Imported late, so that a home with no speech needs none of their libraries.
        tts = await async_import_module(self.hass, f"homeassistant.components.{_TTS}")
        mutagen = await async_import_module(self.hass, "mutagen")
        wanted = self._voice(tts.get_engine_instance(self.hass, engine), language)
        for voice in (wanted, {}) if wanted else ({},):
            try:
                media_id = tts.generate_media_source_id(
                    self.hass, words, engine, cache=False, **voice
                )
                async with asyncio.timeout(_SYNTHESIS_TIMEOUT):
                    _, data = await tts.async_get_media_source_audio(
                        self.hass, media_id
                    )
            except (HomeAssistantError, OSError, RuntimeError) as err:
                LOGGER.debug("%s made no speech (%s)", engine, type(err).__name__)
                continue
            seconds = _UNKNOWN_DURATION
            with suppress(mutagen.MutagenError):
                if (sound := mutagen.File(BytesIO(data))) is not None:
                    seconds = sound.info.length or seconds
            return _Audio(media_id, _LEAD_IN + seconds)
        raise temporary(say("speaker.no_speech", entity=engine))

    def _voice(self, engine: Any, language: str) -> dict[str, Any]:
        """Return the language and options to ask of an engine, beyond its defaults."""
        wanted: dict[str, Any] = {}
        voice = self.options["voice"]
        if engine and not language_util.matches(language, [engine.default_language]):
            country = self.hass.config.country
            if tags := language_util.matches(
                language, engine.supported_languages, country
            ):
                wanted["language"] = tags[0]
                # Piper goes by the voice alone.
                voices = engine.async_get_supported_voices(tags[0])
                voice = voice or (voices[0].voice_id if voices else None)
        if voice and engine and "voice" in (engine.supported_options or ()):
            wanted["options"] = {"voice": voice}
        return wanted

    async def _async_speak(
        self, entity_id: str, words: str, audio: _Audio | None, context: Context
    ) -> ChannelError | None:
        """Speak on one entity when it is free, and return what went wrong."""
        floor = self.hass.data.setdefault(_FLOORS, {}).setdefault(entity_id, _Floor())
        try:
            if audio and _is_player(entity_id):
                await self._async_play(entity_id, floor, audio, context)
            else:
                sound = {"media_id": audio.media_id} if audio else {}
                async with floor.lock:
                    await self._async_call(
                        entity_id, "announce", context, message=words, **sound
                    )
        except ChannelError as error:
            return error
        return None

    async def _async_play(
        self, entity_id: str, floor: _Floor, audio: _Audio, context: Context
    ) -> None:
        await floor.lock.acquire()
        seconds = 0.0
        try:
            if volume := self.options["volume"]:
                if not 0 <= time.time() - floor.restored_at < _REPORT_LAG:
                    state = self.hass.states.get(entity_id)
                    floor.usual_volume = (
                        state.attributes.get("volume_level") if state else None
                    )
                await self._async_set_volume(entity_id, volume, context)
            await self._async_call(
                entity_id,
                "play_media",
                context,
                media_content_id=audio.media_id,
                media_content_type="music",
                announce=True,
            )
            seconds = audio.seconds
        finally:
            ending = self.hass.async_create_background_task(
                self._async_give_back(entity_id, floor, seconds, context),
                f"{DOMAIN} speech",
            )
            self._endings.add(ending)
            ending.add_done_callback(self._endings.discard)
            ending.add_done_callback(lambda _: floor.lock.release())

    async def _async_give_back(
        self, entity_id: str, floor: _Floor, seconds: float, context: Context
    ) -> None:
        """Wait out the speech, whose end few players report, and restore the volume."""
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), seconds)
        finally:
            if self.options["volume"] and floor.usual_volume is not None:
                await self._async_set_volume(entity_id, floor.usual_volume, context)
                floor.restored_at = time.time()

    async def _async_set_volume(
        self, entity_id: str, volume: float, context: Context
    ) -> None:
        # Words at the wrong volume are better than none.
        with suppress(ChannelError, TimeoutError):
            async with asyncio.timeout(_VOLUME_TIMEOUT):
                await self._async_call(
                    entity_id, "volume_set", context, volume_level=volume
                )

    async def _async_call(
        self, entity_id: str, action: str, context: Context, **data: Any
    ) -> None:
        self._require(entity_id)
        try:
            async with asyncio.timeout(_PLAY_TIMEOUT):
                await self.hass.services.async_call(
                    split_entity_id(entity_id)[0],
                    action,
                    {"entity_id": entity_id, **data},
                    blocking=True,
                    context=context,
                )
        except CALL_ERRORS as err:
            raise call_error(err) from None


def _is_player(entity_id: str) -> bool:
    return split_entity_id(entity_id)[0] == _PLAYER
