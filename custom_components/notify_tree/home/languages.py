"""Which language each person reads, and the loading of the languages in use."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Final

from homeassistant.components.frontend.storage import UserStore, async_user_store
from homeassistant.const import (
    EVENT_COMPONENT_LOADED,
    EVENT_CORE_CONFIG_UPDATE,
    Platform,
)
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers import importlib, translation
from homeassistant.helpers.dispatcher import async_dispatcher_connect
from homeassistant.util.hass_dict import HassKey

from .. import phrases, repair_issues
from ..config.settings import Settings
from ..const import DOMAIN, LOGGER
from ..engine import Person
from ..language import async_set_home_language, home_language
from ..phrases import ENGLISH, Language, base_of
from .directory import SIGNAL_HOME, Directory

# The key of a user's language settings in the frontend's user store. The language
# itself has the same key inside that value.
_PROFILE: Final = "language"
# A loaded language outlives a reload, as Home Assistant's own translations do.
_LOADED: Final = HassKey[dict[str, Language]](f"{DOMAIN}_languages")
_NOBODY: Final = Person(key="")


def cached_ha_word(hass: HomeAssistant, language: str, key: str) -> str | None:
    """Return Home Assistant's translation for `<integration>.<category>.<rest>`."""
    integration, category, _ = key.split(".", 2)
    words = translation.async_get_cached_translations(
        hass, language, category, integration
    )
    return words.get(f"component.{key}")


class Languages:
    """Loads each language before it is needed, so that no message waits for a file."""

    def __init__(self, hass: HomeAssistant, directory: Directory) -> None:
        """Start with English."""
        self._hass = hass
        self._directory = directory
        self._loaded = hass.data.setdefault(_LOADED, {ENGLISH.code: ENGLISH})
        self._configured_tags: set[str | None] = set()
        self._non_english: set[str] = set()
        self._profiles: dict[str, UserStore] = {}
        self._unreadable: set[str] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._unsubscribes: list[CALLBACK_TYPE] = []

    @callback
    def async_start(self) -> None:
        """Follow the home's language, its people, and the integrations that load."""
        self._unsubscribes += (
            async_dispatcher_connect(self._hass, SIGNAL_HOME, self._changed),
            self._hass.bus.async_listen(EVENT_CORE_CONFIG_UPDATE, self._changed),
            self._hass.bus.async_listen(
                EVENT_COMPONENT_LOADED, self._changed, self._needs_ha_words
            ),
        )

    async def async_stop(self) -> None:
        """Leave nothing running."""
        while self._tasks:
            await asyncio.wait(self._tasks)
        while self._unsubscribes:
            self._unsubscribes.pop()()

    async def async_load(self, settings: Settings | None = None) -> None:
        """Load the languages in use, with the settings that are about to apply."""
        if settings:
            self._configured_tags = {each.language for each in settings.people.values()}
            self._configured_tags |= {
                c.policy.language for c in settings.channels.values()
            }
        for user in await self._hass.auth.async_get_users():
            if not user.system_generated:
                with self._failure_logged("a user's profile"):
                    await self._async_follow_profile(user.id)
        tags = {
            self._hass.config.language,
            *self._configured_tags,
            *map(self._profile_language, self._profiles),
        }
        codes = (base_of(tag) for tag in tags if tag)
        self._non_english = {code for code in codes if code and code != ENGLISH.code}
        for code in self._non_english:
            with self._failure_logged(f"the language {code}"):
                await self._async_load(code)
        if self.home is not home_language(self._hass):
            async_set_home_language(self._hass, self.home)
            repair_issues.async_reword(self._hass)

    @property
    def home(self) -> Language:
        """Return the home's language."""
        return self._loaded.get(base_of(self._hass.config.language) or "", ENGLISH)

    def of_user(self, user_id: str | None) -> Language:
        """Return the language of whoever is logged in."""
        person = self._directory.roster.person_of_user(user_id) if user_id else None
        return self._first_loaded(
            (person or _NOBODY).language, self._profile_language(user_id)
        )

    async def async_of_screen(self, tag: str) -> Language:
        """Return the language that a browser asks for, loading it if necessary."""
        code = base_of(tag) or ENGLISH.code
        if code not in self._loaded:
            with self._failure_logged(f"the language {code}"):
                await self._async_load(code)
        return self._loaded.get(code, ENGLISH)

    def vocabulary(self) -> list[tuple[str, str]]:
        """Return `(phrase key, text)` pairs, so that search finds what users see.

        These are the texts that are not stored: translations, and the titles of groups.
        """
        english = ENGLISH.templates.items()
        words = [(key, text) for key, text in english if key.startswith("group.")]
        for code in self._loaded.keys() - {ENGLISH.code}:
            words += self._loaded[code].templates.items()
            words += translation.async_get_cached_translations(
                self._hass, code, "entity_component"
            ).items()
        return words

    def of(self, person_key: str | None, channel_name: str | None = None) -> Language:
        """Return the language of a person's message on a channel, or of a shared channel."""
        if len(self._loaded) == 1:
            return ENGLISH  # nobody has asked for another language
        roster = self._directory.roster
        channel = roster.channels.get(channel_name or "")
        if channel and channel.for_programs:
            return self._first_loaded(channel.language, ENGLISH.code)
        person = roster.people.get(person_key or "") or _NOBODY
        return self._first_loaded(
            person.language,
            channel.language if channel else None,
            self._profile_language(person.user_id),
        )

    def _first_loaded(self, *tags: str | None) -> Language:
        """Return the first of some languages that is loaded, or else the home's."""
        for tag in tags:
            if tag and (language := self._loaded.get(base_of(tag) or "")):
                return language
        return self.home

    def _profile_language(self, user_id: str | None) -> str | None:
        profile = self._profiles.get(user_id or "")
        match profile and profile.data.get(_PROFILE):
            case {"language": str(tag)}:
                return tag
        return None

    @contextmanager
    def _failure_logged(self, subject: str) -> Iterator[None]:
        try:
            yield
        except Exception as error:  # noqa: BLE001 - an alarm in any language beats none
            if subject not in self._unreadable:
                self._unreadable.add(subject)
                LOGGER.error(
                    "Could not load %s, so another language is used: %r", subject, error
                )

    async def _async_follow_profile(self, user_id: str) -> None:
        profile = await async_user_store(self._hass, user_id)
        if user_id not in self._profiles:
            self._profiles[user_id] = profile
            self._unsubscribes.append(profile.async_subscribe(_PROFILE, self._changed))

    async def _async_load(self, code: str) -> None:
        hass = self._hass
        # Load these on every change, since a new integration brings its own state
        # names. Include all platforms, since another site may mention a kind of entity
        # that this home lacks.
        integrations = {*hass.config.top_level_components, *Platform}
        await translation.async_get_translations(
            hass, code, "entity_component", integrations
        )
        if code not in self._loaded:
            translated = await importlib.async_import_module(
                hass, f"{phrases.__name__}.translated"
            )
            self._loaded[code] = await hass.async_add_executor_job(
                translated.load, code, partial(cached_ha_word, hass, code)
            )

    @callback
    def _needs_ha_words(self, _loaded: object) -> bool:
        """Filter out `component_loaded` events while only English is in use."""
        return bool(self._non_english)

    @callback
    def _changed(self, _cause: object = None) -> None:
        task = self._hass.async_create_task(self.async_load())
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
