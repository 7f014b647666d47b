"""Messages to Telegram chats, through Home Assistant's `telegram_bot`."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
import re
from typing import Any, Final, override

from homeassistant.core import Context, HomeAssistant, ServiceResponse, callback
from homeassistant.helpers import entity_registry as er
from homeassistant.helpers.network import NoURLAvailableError, get_url
from homeassistant.helpers.selector import selector

from ..const import DOMAIN, LOGGER
from ..engine import MINUTE, Accepted, Failure, Priority, Purpose, Reach
from ..phrases import say
from ..schema import values
from ..schema.field import Field
from .action_calls import CALL_ERRORS, async_is_available, call_error
from .base import LOCAL, Channel, ChannelError, Message, Picture
from .failures import permanent, temporary
from .recent_messages import note_key, remember
from .text_limits import cut, fingerprint, fitting, label, printable

BOT_DOMAIN: Final = "telegram_bot"
# The validator and the selector of a chat, for a person or a shared channel.
CHAT: Final = (
    values.entity_of("notify"),
    selector({"entity": {"domain": "notify", "integration": BOT_DOMAIN}}),
)

_TIMEOUT: Final = 15
_PICTURE_TIMEOUT: Final = MINUTE
_LENGTH: Final = 4096
_LINK_BYTES: Final = 1000
_PLAIN: Final = {"parse_mode": "plain_text", "disable_web_page_preview": True}
_UNCHANGED: Final = "not modified"
_WAIT: Final = re.compile(r"Retry in (\d+) seconds")


@dataclass(frozen=True, slots=True)
class Chat:
    """One chat of one bot. A private chat has its user's id."""

    entity_id: str
    bot: str
    id: int


@callback
def async_get_chat(hass: HomeAssistant, entity_id: str | None) -> Chat | None:
    """Return the chat behind a notify entity, if it is one of `telegram_bot`'s."""
    entity = er.async_get(hass).async_get(entity_id or "")
    if entity is None or entity.platform != BOT_DOMAIN:
        return None
    bot = hass.config_entries.async_get_entry(entity.config_entry_id or "")
    allowed = bot.subentries.get(entity.config_subentry_id or "") if bot else None
    if bot is None or allowed is None:
        return None
    return Chat(entity.entity_id, bot.entry_id, allowed.data["chat_id"])


async def async_post(
    hass: HomeAssistant, chat: Chat, message: Message, **options: Any
) -> int:
    """Post a message's words as plain text, and return Telegram's id for it."""
    data = {"entity_id": chat.entity_id, **_wording(message), **options}
    posted: Any = await async_call_bot(hass, "send_message", data, message.context)
    return int(posted["chats"][0]["message_id"])


async def async_call_bot(
    hass: HomeAssistant,
    action: str,
    data: dict[str, Any],
    context: Context,
    timeout: float = _TIMEOUT,
) -> ServiceResponse:
    """Perform one of `telegram_bot`'s actions, or raise ChannelError."""
    try:
        async with asyncio.timeout(timeout):
            return await hass.services.async_call(
                BOT_DOMAIN,
                action,
                data,
                blocking=True,
                context=context,
                return_response=action == "send_message",
            )
    except CALL_ERRORS as err:
        if _UNCHANGED in str(err.__cause__):
            return None
        raise _error(err) from None


class TelegramChannel(Channel):
    """Posts to each person's own chat or, with `entity_id`, to one shared chat."""

    fields = (Field("entity_id", *CHAT),)
    updatable = True

    @override
    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        self._pictures: set[asyncio.Task[None]] = set()

    @classmethod
    @override
    def reach_with(cls, options: Mapping[str, Any]) -> Reach:
        return Reach.FIXED if options["entity_id"] else Reach.TELEGRAM

    @property
    @override
    def address(self) -> str:
        if chat := async_get_chat(self.hass, entity_id := self.options["entity_id"]):
            return f"telegram:{fingerprint(str(chat.id))}"
        return f"{LOCAL}entity_id:{entity_id}" if entity_id else ""

    @override
    async def async_check(self) -> None:
        if entity_id := self.options["entity_id"]:
            self._chat(entity_id)
        elif not self.hass.config_entries.async_loaded_entries(BOT_DOMAIN):
            raise temporary(say("telegram.no_bot"))

    @override
    async def async_send(self, message: Message) -> Accepted:
        chat = self._chat(self.options["entity_id"] or message.address)
        note = note_key("telegram", chat.bot, chat.id, message.tag)
        earlier = self.facilities.notes.get(note)
        if message.purpose is Purpose.CLEAR:
            await self._async_remove_buttons(chat, earlier, message.context)
            return Accepted(confirmed=earlier is not None)
        is_update = message.purpose is Purpose.UPDATE
        if is_update or message.silent:
            if earlier and await self._async_edit(
                chat,
                earlier,
                "edit_message",
                _text_and_keyboard(message),
                message.context,
            ):
                self._remember(note, earlier["id"], message)
                return Accepted()
            if is_update:
                return Accepted(confirmed=False)
        is_quiet = message.silent or message.priority is Priority.LOW
        posted = await async_post(
            self.hass,
            chat,
            message,
            **_keyboard(message),
            disable_notification=is_quiet,
        )
        self._remember(note, posted, message)
        if message.picture:
            task = self.hass.async_create_background_task(
                self._async_send_picture(
                    chat, posted, message.picture, message.context
                ),
                f"{DOMAIN} Telegram picture",
            )
            self._pictures.add(task)
            task.add_done_callback(self._pictures.discard)
        # Ignore a failure to remove the old buttons, since a retry would post the
        # message again.
        with suppress(ChannelError):
            await self._async_remove_buttons(chat, earlier, message.context)
        return Accepted()

    @override
    async def async_close(self) -> None:
        for task in self._pictures:
            task.cancel()
        await asyncio.gather(*self._pictures, return_exceptions=True)

    def _chat(self, entity_id: str) -> Chat:
        if (chat := async_get_chat(self.hass, entity_id)) is None:
            raise temporary(say("telegram.no_chat"))
        if not async_is_available(self.hass, entity_id):
            raise temporary(say("telegram.no_bot"))
        return chat

    def _remember(self, note: str, posted: int, message: Message) -> None:
        remember(self.facilities.notes, note, id=posted, asks=bool(_keyboard(message)))

    async def _async_remove_buttons(
        self, chat: Chat, earlier: Mapping[str, Any] | None, context: Context
    ) -> None:
        if earlier and earlier["asks"]:
            await self._async_edit(
                chat, earlier, "edit_replymarkup", {"inline_keyboard": []}, context
            )

    async def _async_edit(
        self,
        chat: Chat,
        earlier: Mapping[str, Any],
        action: str,
        data: dict[str, Any],
        context: Context,
    ) -> bool:
        """Edit a message, and return False if its reader has deleted it."""
        target = {"entity_id": chat.entity_id, "message_id": earlier["id"]}
        try:
            await async_call_bot(self.hass, action, target | data, context)
        except ChannelError as error:
            if error.failure.permanent:
                return False
            raise
        return True

    async def _async_send_picture(
        self, chat: Chat, posted: int, picture: Picture, context: Context
    ) -> None:
        """Post a picture as a reply to its message, so that the text never waits for the upload."""
        data = {
            "entity_id": chat.entity_id,
            "reply_to_message_id": posted,
            "disable_notification": True,
            "parse_mode": "plain_text",
        }
        try:
            if picture.is_snapshot:
                # Pass a URL, since the bot reads no file outside
                # `allowlist_external_dirs`.
                data["url"] = get_url(self.hass) + picture.url
                # The bot fetches from this same Home Assistant, whose certificate
                # seldom covers its internal address.
                data["verify_ssl"] = False
                await async_call_bot(
                    self.hass, "send_photo", data, context, _PICTURE_TIMEOUT
                )
            elif link := fitting(picture.public_url, _LINK_BYTES):
                # Send the link as text. Given as `url`, the bot would fetch an address
                # of the caller's choosing from inside the home network.
                data["message"] = link
                await async_call_bot(self.hass, "send_message", data, context)
        except (ChannelError, NoURLAvailableError) as error:
            LOGGER.warning("The channel %s left out a picture: %s", self.name, error)


def _wording(message: Message) -> dict[str, Any]:
    link = fitting(message.public_url, _LINK_BYTES)
    end = f"\n{link}" if link else ""
    words = printable("\n".join(filter(None, (message.title, message.text))))
    return {"message": cut(words, _LENGTH - _size(end), _size) + end, **_PLAIN}


def _size(text: str) -> int:
    """Return a length as Telegram counts it, in which an emoji is two."""
    return len(text.encode("utf-16-le", "replace")) // 2


def _keyboard(message: Message) -> dict[str, Any]:
    buttons = filter(None, (*message.offer.buttons, message.offer.snooze))
    rows = [[[label(each.title), each.action]] for each in buttons]
    return {"inline_keyboard": rows} if rows else {}


def _text_and_keyboard(message: Message) -> dict[str, Any]:
    return _wording(message) | _keyboard(message)


def _error(err: Exception) -> ChannelError:
    """Classify an error by its class name, since the bot's library may not be installed."""
    match type(err.__cause__).__name__:
        case "RetryAfter":
            wait = _WAIT.search(str(err.__cause__))
            seconds = float(wait[1]) if wait else None
            return ChannelError(Failure(say("telegram.limited"), retry_after=seconds))
        case "InvalidToken":
            # The token is fixed in `telegram_bot`, not here. Only a retry can notice
            # that, so the failure is temporary.
            return temporary(say("telegram.bad_token"))
        case "Forbidden":
            return permanent(say("telegram.blocked"))
        case "BadRequest" | "ChatMigrated":
            return permanent(say("telegram.refused"))
        case "NetworkError" | "TimedOut":
            return temporary(say("telegram.unreachable"))
    return call_error(err)
