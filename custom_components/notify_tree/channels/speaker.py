"""Speech on media players, Assist satellites and Echos."""

import asyncio
from collections import defaultdict
from collections.abc import Coroutine
from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from typing import Any, Final, override

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import (
    CALLBACK_TYPE,
    Context,
    Event,
    EventStateChangedData,
    HomeAssistant,
    callback,
    split_entity_id,
)
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.event import async_track_state_change_event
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
from .action_calls import async_is_available
from .base import LOCAL, Channel, ChannelError, Message
from .failures import permanent, temporary
from .fields import TEXT
from .speaker_calls import async_call_device, async_require
from .speaker_kinds import async_makes_own_speech, async_voice_of, async_volume_extra
from .speaker_volume import PLAYER, Mute, Volume
from .text_limits import cut

_SATELLITE: Final = "assist_satellite"
_TTS: Final = "tts"
_NOTIFY: Final = "notify"
_DOMAINS: Final = (PLAYER, _SATELLITE, _NOTIFY)
# The most characters to speak. That is about half a minute, which is how long an alarm
# may have to wait for the speaker.
_LENGTH: Final = 400
_SYNTHESIS_TIMEOUT: Final = 20
_PLAY_TIMEOUT: Final = MINUTE
# A player fetches and buffers the audio before it begins.
_LEAD_IN: Final = 2.0
_UNKNOWN_DURATION: Final = 15.0
_CHARACTERS_A_SECOND: Final = 12
# The volume for an alarm on a player whose volume is zero.
_AUDIBLE: Final = 0.5
# A lock for each entity, so that it speaks one message at a time. It is shared, because
# several channels may name the same entity.
_LOCKS: Final = HassKey[dict[str, asyncio.Lock]](f"{DOMAIN}_speakers")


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
            values.at_least_one(values.entity_of(*_DOMAINS)),
            selector({"entity": {"domain": [*_DOMAINS], "multiple": True}}),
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
        # Background tasks that wait for speech to end, and then restore the player's
        # volume.
        self._restore_tasks: set[asyncio.Task[None]] = set()
        self._closing = asyncio.Event()
        self._locks = self.hass.data.setdefault(_LOCKS, defaultdict(asyncio.Lock))
        self._volume, self._mute = Volume(self.facilities), Mute(self.facilities)
        self._unsubscribe: CALLBACK_TYPE | None = None

    @classmethod
    @override
    async def async_validate(
        cls, hass: HomeAssistant, options: dict[str, Any]
    ) -> dict[str, Any]:
        voices = (async_voice_of(hass, each) for each in options["entity_id"])
        has_player = any(map(_is_player, voices))
        if not options["tts"] and (has_player or options["voice"]):
            raise probatio.Invalid(say("speaker.needs_tts"), path=["tts"])
        if options["volume"] and not has_player:
            raise probatio.Invalid(say("speaker.needs_player"), path=["volume"])
        return options

    @property
    @override
    def address(self) -> str:
        return f"{LOCAL}speaker:{','.join(self._entities)}"

    @callback
    @override
    def async_open(self) -> None:
        self._unsubscribe = async_track_state_change_event(
            self.hass, self._entities, self._on_state
        )
        for entity_id in self._entities:
            self._restore_if_pending(entity_id)

    @override
    async def async_check(self) -> None:
        for entity_id in (*self._voices(), *filter(None, [self.options["tts"]])):
            async_require(self.hass, entity_id)

    @override
    async def async_send(self, message: Message) -> Accepted:
        voices = self._voices()
        if not any(async_is_available(self.hass, each) for each in voices):
            async_require(self.hass, voices[0])
        if not message.is_alarm:
            muted = [each for each in voices if self._is_silenced(each)]
            if not (voices := [each for each in voices if each not in muted]):
                raise temporary(say("speaker.muted", entity=muted[0]))
        words, audio = cut(message.speech, _LENGTH), None
        errors: list[ChannelError] = []
        try:
            if any(map(self._takes_audio, voices)):
                audio = await self._async_synthesise(words, message.language)
        except ChannelError as error:
            # Synthesis failed, but an alarm can still go to the satellites and Echos,
            # which make their own speech.
            errors = [error for each in voices if _is_player(each)]
            voices = [each for each in voices if not _is_player(each)]
            if not (voices and message.is_alarm):
                raise
        attempts = (self._async_speak(each, words, audio, message) for each in voices)
        results = await asyncio.gather(*attempts)
        errors += filter(None, results)
        if all(results):
            raise errors[0]
        if errors:
            # Report a partial failure as permanent. A retry would repeat the message in
            # the rooms that heard it, and delay the next one.
            raise permanent(say("speaker.partly", cause=errors[0].failure.cause))
        # Only a satellite's action waits until it has spoken. For the others, estimate
        # how long they stay busy.
        if all(split_entity_id(each)[0] == _SATELLITE for each in voices):
            return Accepted()
        seconds = _LEAD_IN + len(words) / _CHARACTERS_A_SECOND
        return Accepted(confirmed=False, busy_for=audio.seconds if audio else seconds)

    @override
    async def async_close(self) -> None:
        if self._unsubscribe:
            self._unsubscribe()
        self._closing.set()
        await asyncio.gather(*self._restore_tasks, return_exceptions=True)

    def _voices(self) -> list[str]:
        return sorted({async_voice_of(self.hass, each) for each in self._entities})

    def _is_silenced(self, entity_id: str) -> bool:
        """Return whether someone has muted a player, or turned it all the way down."""
        return _is_player(entity_id) and (
            self._mute.usual(entity_id)
            or (not self.options["volume"] and self._volume.usual(entity_id) == 0)
        )

    def _takes_audio(self, entity_id: str) -> bool:
        is_echo = split_entity_id(entity_id)[0] == _NOTIFY
        return not (is_echo or async_makes_own_speech(self.hass, entity_id))

    @callback
    def _on_state(self, event: Event[EventStateChangedData]) -> None:
        if (old := event.data["old_state"]) is None or old.state == STATE_UNAVAILABLE:
            self._restore_if_pending(event.data["entity_id"])

    def _restore_if_pending(self, entity_id: str) -> None:
        """Restore a volume that stayed changed because of a crash or an unavailable player."""
        lock = self._locks[entity_id]

        async def settle() -> None:
            async with lock:
                await self._async_restore(entity_id, Context())

        # If the lock is held, its holder restores the volume before releasing it.
        needs_restore = self._volume.needs_restore(
            entity_id
        ) or self._mute.needs_restore(entity_id)
        if needs_restore and not lock.locked():
            self._start_restore_task(settle())

    def _start_restore_task(
        self, job: Coroutine[None, None, None]
    ) -> asyncio.Task[None]:
        task = self.hass.async_create_background_task(job, f"{DOMAIN} speech")
        self._restore_tasks.add(task)
        task.add_done_callback(self._restore_tasks.discard)
        return task

    async def _async_synthesise(self, words: str, language: str) -> _Audio | None:
        """Synthesise the audio before playing it, since a player does not report a TTS failure."""
        if not (engine := self.options["tts"]):
            return None
        async_require(self.hass, engine)
        # Imported late, so that a home with no speech needs none of its libraries.
        tts = await async_import_module(self.hass, f"homeassistant.components.{_TTS}")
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
            seconds = await self.hass.async_add_executor_job(_duration, data)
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
                # Choose a voice too, since Piper ignores the language and uses only the
                # voice.
                voices = engine.async_get_supported_voices(tags[0])
                voice = voice or (voices[0].voice_id if voices else None)
        if voice and engine and "voice" in (engine.supported_options or ()):
            wanted["options"] = {"voice": voice}
        return wanted

    async def _async_speak(
        self, entity_id: str, words: str, audio: _Audio | None, message: Message
    ) -> ChannelError | None:
        """Speak on one entity when it is free, and return what went wrong."""
        try:
            if audio and _is_player(entity_id):
                await self._async_play(entity_id, audio, message)
                return None
            is_echo = split_entity_id(entity_id)[0] == _NOTIFY
            action, data = "send_message" if is_echo else "announce", {"message": words}
            if audio and self._takes_audio(entity_id):
                data["media_id"] = audio.media_id
            async with self._locks[entity_id]:
                await async_call_device(
                    self.hass, entity_id, action, data, message.context, _PLAY_TIMEOUT
                )
        except ChannelError as error:
            return error
        return None

    async def _async_play(self, player: str, audio: _Audio, message: Message) -> None:
        data: dict[str, Any] = {
            "media_content_id": audio.media_id,
            "media_content_type": "music",
            "announce": True,
        }
        lock, seconds, context = self._locks[player], 0.0, message.context
        await lock.acquire()
        try:
            async_require(self.hass, player)
            volume, is_audible = self.options["volume"], True
            is_down = self._volume.usual(player) == 0
            if message.is_alarm and is_down:
                volume = volume or _AUDIBLE
            if volume and (extra := async_volume_extra(self.hass, player, volume)):
                data["extra"] = extra
            elif volume:
                # Play even if the volume cannot be set. The wrong volume is better than
                # silence.
                is_set = await self._volume.async_override(player, volume, context)
                is_audible = is_set or not is_down
            if message.is_alarm and self._mute.usual(player):
                is_audible &= await self._mute.async_override(player, False, context)
            # Play even if it is still muted, since some players announce through their
            # mute.
            await async_call_device(
                self.hass, player, "play_media", data, context, _PLAY_TIMEOUT
            )
            seconds = audio.seconds
        finally:
            task = self._start_restore_task(
                self._async_restore_after(player, seconds, context)
            )
            task.add_done_callback(lambda _: lock.release())
        if not is_audible:
            raise permanent(say("speaker.muted", entity=player))

    async def _async_restore_after(
        self, entity_id: str, seconds: float, context: Context
    ) -> None:
        """Wait for the speech to end, and then restore the volume.

        The wait is timed, since few players report the end.
        """
        try:
            with suppress(TimeoutError):
                await asyncio.wait_for(self._closing.wait(), seconds)
        finally:
            await self._async_restore(entity_id, context)

    async def _async_restore(self, player: str, context: Context) -> None:
        await self._volume.async_restore(player, context)
        await self._mute.async_restore(player, context)


def _duration(audio: bytes) -> float:
    """Return how long audio lasts. This blocks, as Mutagen imports its formats on demand."""
    import mutagen  # noqa: PLC0415 - it comes with `tts`, which a home may not have

    with suppress(mutagen.MutagenError):
        if (sound := mutagen.File(BytesIO(audio))) is not None:
            return sound.info.length or _UNKNOWN_DURATION
    return _UNKNOWN_DURATION


def _is_player(entity_id: str) -> bool:
    return split_entity_id(entity_id)[0] == PLAYER
