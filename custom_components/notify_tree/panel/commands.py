"""What the panel's websocket commands share: the caller, checked fields and errors."""

from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import tzinfo
from typing import Any, Final

from homeassistant.components import websocket_api
from homeassistant.core import HomeAssistant, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.translation import async_get_translations
from homeassistant.helpers.typing import VolDictType
from homeassistant.util import dt as dt_util
import probatio

from ..const import DOMAIN
from ..phrases import ENGLISH, Language
from ..runtime import Runtime, async_get_runtime
from ..sources.caller import Caller, async_get_caller, refusals_explained
from .viewer_wording import Viewer

type Fields = Mapping[str, Any]

WORD: Final = probatio.All(str, probatio.Length(max=256))
WORDS: Final = probatio.All([WORD], probatio.Length(max=256))
SEARCH: Final = probatio.All(WORD, str.strip)
UID: Final[VolDictType] = {probatio.Required("uid"): WORD}
_ENVELOPE: Final = frozenset({"id", "type", "time_zone", "language", "hours"})


@dataclass(frozen=True, slots=True)
class Command:
    """A websocket command of the panel: its handler and the schema of its fields."""

    run: Callable[[Runtime, Caller, Fields], Awaitable[object]]
    fields: VolDictType = field(default_factory=dict)


@callback
def async_register_command(
    hass: HomeAssistant, name: str, command: Command, *, admins_only: bool
) -> None:
    """Register a command.

    We validate its fields ourselves, since core would log invalid ones.
    """
    schema = probatio.Schema(command.fields)

    @websocket_api.async_response
    async def handle(
        hass: HomeAssistant,
        connection: websocket_api.ActiveConnection,
        msg: dict[str, Any],
    ) -> None:
        fields = {key: msg[key] for key in msg.keys() - _ENVELOPE}
        language = ENGLISH
        try:
            runtime, context = async_get_runtime(hass), connection.context(msg)
            language = await _async_language(
                runtime, context.user_id, msg.get("language")
            )
            caller = await async_get_caller(hass, runtime.coordinator, context)
            with refusals_explained():
                result = await command.run(runtime, caller, schema(fields))
        except ServiceValidationError as error:
            code = error.translation_key or websocket_api.ERR_INVALID_FORMAT
            connection.send_error(
                msg["id"], code, await _async_translate_error(hass, error, language)
            )
        else:
            zone = await _async_zone(msg.get("time_zone"))
            hours = msg["hours"] if msg.get("hours") in (12, 24) else None
            viewer = Viewer(runtime, language, zone, hours)
            connection.send_result(msg["id"], viewer.worded(result))

    websocket_api.async_register_command(
        hass,
        f"{DOMAIN}/{name}",
        websocket_api.require_admin(handle) if admins_only else handle,
        probatio.Schema(dict),
    )


async def _async_language(
    runtime: Runtime, user_id: str | None, shown: object
) -> Language:
    if isinstance(shown, str):
        return await runtime.languages.async_of_screen(shown)
    return runtime.languages.of_user(user_id)


async def _async_zone(name: object) -> tzinfo:
    """Return the viewer's time zone, or the home's if theirs is not known here."""
    with suppress(ValueError, OSError):
        if isinstance(name, str) and (zone := await dt_util.async_get_time_zone(name)):
            return zone
    return dt_util.get_default_time_zone()


async def _async_translate_error(
    hass: HomeAssistant, error: ServiceValidationError, language: Language
) -> str:
    """Return an error in the viewer's language. Core words every error in English."""
    if error.translation_domain != DOMAIN or language is ENGLISH:
        return str(error)
    texts = await async_get_translations(hass, language.code, "exceptions", [DOMAIN])
    template = texts[f"component.{DOMAIN}.exceptions.{error.translation_key}.message"]
    return template.format_map(language.translate(error.translation_placeholders or {}))
