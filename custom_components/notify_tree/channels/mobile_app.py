"""Pushes to the companion apps for iOS and Android."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Final, override

from homeassistant.config_entries import ConfigEntry
from homeassistant.helpers.json import json_bytes

from ..engine import Accepted, Priority, Purpose, Reach
from ..ha_internals.mobile_app import is_apple
from .base import Channel, ChannelError, Message
from .markup import escaped, styled
from .phone_push import CLEAR, async_get_phone, async_push, disarm
from .push_options import (
    ALARM_STREAM,
    LONGEST_TTL,
    chosen_sound,
    filled,
    is_blank,
    is_live,
    lasting,
    ttl_of,
)
from .recent_messages import note_key, remember
from .text_limits import cut, fingerprint, fits_json, fitting, json_size, label

# A push holds 4096 bytes, of which the relay's own keys take some.
_PUSH_BYTES: Final = 3500
_TITLE_BYTES: Final = 250
_LINK_BYTES: Final = 1000
_LEAST_TEXT_BYTES: Final = 250
# What is left for options beside a title and the shortest text, which iOS gets twice.
_OPTION_BYTES: Final = _PUSH_BYTES - _TITLE_BYTES - 2 * _LEAST_TEXT_BYTES
_IOS_TAG_BYTES: Final = 64
_IOS_BUTTONS: Final = 10
_ANDROID_BUTTONS: Final = 3

_AT_ONCE: Final = {"priority": "high", "ttl": LONGEST_TTL}
_ANDROID: Final[Mapping[Priority, Mapping[str, Any]]] = {
    Priority.LOW: {"channel": "Low priority", "importance": "low"},
    Priority.NORMAL: {},
    Priority.HIGH: {**_AT_ONCE, "channel": "High priority", "importance": "high"},
    Priority.CRITICAL: {**_AT_ONCE, "channel": ALARM_STREAM, "importance": "high"},
}
_IOS: Final[Mapping[Priority, Mapping[str, Any]]] = {
    Priority.LOW: {"push": {"interruption-level": "passive"}},
    Priority.NORMAL: {},
    Priority.HIGH: {"push": {"interruption-level": "time-sensitive"}},
    Priority.CRITICAL: {
        "push": {
            "interruption-level": "critical",
            "sound": {"name": "default", "critical": 1, "volume": 1.0},
        }
    },
}
_ANDROID_QUIET: Final = {**_ANDROID[Priority.LOW], "alert_once": True}
_IOS_QUIET: Final = {"push": {"interruption-level": "passive", "sound": "none"}}
# The options with which either app would show a critical push without its sound.
_MUTING_OPTIONS: Final = frozenset(
    {"alert_once", "apns", "presentation_options", "silent", "sound"}
)
_MEDIA: Final = frozenset({"attachment", "audio", "image", "video"})
_ICON: Final = "icon_url"


class MobileAppChannel(Channel):
    """Sends to one phone, named by its mobile_app entry."""

    reach = Reach.APP
    updatable = True

    @override
    async def async_send(self, message: Message) -> Accepted:
        phone = async_get_phone(self.hass, message.address)
        accepted = await self._async_send(phone, message)
        if _obsoletes_picture(message):
            await self._async_clear_picture(phone, message)
        return accepted

    async def _async_send(self, phone: ConfigEntry, message: Message) -> Accepted:
        apple = is_apple(phone)
        match message.purpose:
            case Purpose.MESSAGE:
                data = _message_data(message, apple)
                is_alarm = message.is_alarm
                if is_alarm and len(json_bytes(data)) > _OPTION_BYTES:
                    # The relay would refuse the whole push for the caller's options.
                    message = replace(message, data={})
                    data = _message_data(message, apple)
                if apple and is_alarm and is_live(data):
                    return await self._async_ring_beside_activity(phone, message, data)
                if is_alarm or _is_high_with_picture(message):
                    return await self._async_ring_first(phone, message, data)
                push = _push(message, data, apple)
            case Purpose.COMMAND:
                if message.text == CLEAR and _has_two_tags(message):
                    ours = _clear(replace(message, data={}), apple)
                    await async_push(self.hass, phone, ours, message.context)
                push = _command(message, apple)
            case Purpose.CLEAR:
                push = _clear(message, apple)
            case Purpose.UPDATE:
                if apple and message.priority is Priority.CRITICAL:
                    # iOS never replaces a critical push, but it can remove the push.
                    clear = _clear(message, apple)
                    await async_push(self.hass, phone, clear, message.context)
                push = _push(message, _update_data(message, apple), apple)
        return await async_push(self.hass, phone, push, message.context)

    async def _async_ring_first(
        self, phone: ConfigEntry, message: Message, data: dict[str, Any]
    ) -> Accepted:
        """Send a push so that it rings at once. Both apps would first download its picture.

        iOS is told to load the picture lazily. Android gets the picture in a second,
        silent push.
        """
        hass, context = self.hass, message.context
        if is_apple(phone):
            lazy = _push(message, _lazy(data), apple=True)
            return await async_push(hass, phone, lazy, context)
        bare = {k: value for k, value in data.items() if k not in _MEDIA | {_ICON}}
        first = _push(message, bare, apple=False)
        accepted = await async_push(hass, phone, first, context)
        if _has_media(data) and not (accepted.quota and accepted.quota.is_low):
            if message.is_alarm:
                remember(self.facilities.notes, _picture_note(message))
            picture = _push(message, _picture_data(message, data), apple=False)
            # Ignore a failure here. The first push has arrived, and a retry would ring
            # again.
            with suppress(ChannelError):
                second = await async_push(hass, phone, picture, context)
                return replace(accepted, quota=second.quota)
        return accepted

    async def _async_clear_picture(self, phone: ConfigEntry, message: Message) -> None:
        if self.facilities.notes.pop(_picture_note(message), None):
            clear = {"message": CLEAR, "data": {"tag": _picture_tag(message)}}
            # Ignore a failure here. The message has been sent, and a retry would
            # duplicate it.
            with suppress(ChannelError):
                await async_push(self.hass, phone, clear, message.context)

    async def _async_ring_beside_activity(
        self, phone: ConfigEntry, message: Message, data: dict[str, Any]
    ) -> Accepted:
        """Send an alarm twice: as a normal push, and as a Live Activity.

        A Live Activity alone would have no critical sound and no buttons.
        """
        ringing = {key: value for key, value in data.items() if key != "live_update"}
        alarm = _push(message, _lazy(ringing), apple=True)
        accepted = await async_push(self.hass, phone, alarm, message.context)
        # Ignore a failure here. The first push has arrived, and a retry would ring
        # again.
        with suppress(ChannelError):
            activity = _push(message, _update_data(message, apple=True), apple=True)
            await async_push(self.hass, phone, activity, message.context)
        return accepted


def _obsoletes_picture(message: Message) -> bool:
    """Return whether a message clears or replaces an alarm, so that its picture should go too."""
    if message.purpose is Purpose.COMMAND:
        return message.text == CLEAR
    return message.purpose is Purpose.CLEAR or not (
        message.purpose is Purpose.UPDATE or message.silent or message.is_alarm
    )


def _picture_tag(message: Message) -> str:
    return f"picture-{fingerprint(message.tag)}"


def _picture_note(message: Message) -> str:
    return note_key("mobile_app", message.address, message.tag)


def _picture_data(message: Message, data: dict[str, Any]) -> dict[str, Any]:
    """Return the options of the second push, which brings Android the picture.

    That push shows only after its download. By then the first may have been answered
    and removed, and `alert_once` would no longer mute it, so it uses the silent
    channel. But Android stops the sound of a push that moves to that channel, so an
    alarm's picture gets a tag of its own.
    """
    if not message.is_alarm:
        return data | _ANDROID_QUIET
    media = {key: value for key, value in data.items() if key in _MEDIA}
    overrides = {"tag": _picture_tag(message), **_AT_ONCE, **_ANDROID_QUIET}
    return {
        **_base_options(message, apple=False),
        **lasting(message.data),
        **media,
        **overrides,
    }


def _is_high_with_picture(message: Message) -> bool:
    """Return whether a message is of high priority, makes a sound, and has a picture."""
    is_high = message.priority is Priority.HIGH and not message.silent
    return is_high and message.picture is not None


def _has_media(data: dict[str, Any]) -> bool:
    return not _MEDIA.isdisjoint(filled(data))


def _lazy(data: dict[str, Any]) -> dict[str, Any]:
    """Return options with which iOS loads an attachment only when the push is opened."""
    # iOS would download an icon first too, and has no way to put that off.
    data = {key: value for key, value in data.items() if key != _ICON}
    if not (_has_media(data) or str(data.get("entity_id")).startswith("camera.")):
        return data
    return data | {"attachment": filled(data.get("attachment")) | {"lazy": True}}


def _has_two_tags(message: Message) -> bool:
    """Return whether a phone may show it under `tag` or `<site>/<tag>`, so both need a clear."""
    return "tag" in message.data and message.tag.endswith(f"/{message.data['tag']}")


def _push(message: Message, data: dict[str, Any], apple: bool) -> dict[str, Any]:
    """Build a push, with its text escaped and cut to fit beside its data."""
    for_phone = disarm if apple else _shown_on_android
    # Only Android reads `ttl`, but the relay refuses any push in which it is invalid.
    if data.get("ttl") or (not apple and "ttl" in data):
        data = data | {"ttl": ttl_of(data["ttl"])}

    push: dict[str, Any] = {"data": _with_valid_tag(data, apple)}
    if message.title and message.text:
        push["title"] = _fitted(message.title, _TITLE_BYTES, for_phone)
    room = _PUSH_BYTES - len(json_bytes(push))
    if apple:
        room //= 2  # the relay writes the text twice
    text = message.text or message.title or ""
    push["message"] = _fitted(text, max(room, _LEAST_TEXT_BYTES), for_phone)
    if message.markup and not apple:
        marked = push | {"message": disarm(styled(message.markup.message))}
        if message.markup.title:
            marked["title"] = disarm(styled(message.markup.title))
        # A cut could fall inside a tag, so long text goes plain.
        if len(json_bytes(marked)) <= _PUSH_BYTES:
            return marked
    return push


def _fitted(text: str, limit: int, for_phone: Callable[[str], str]) -> str:
    """Return text escaped by `for_phone`, and cut to `limit` bytes of JSON."""
    if len(text) <= limit and fits_json(whole := for_phone(text), limit):
        return whole
    return for_phone(cut(text, limit, lambda part: json_size(for_phone(part))))


def _shown_on_android(text: str) -> str:
    return disarm(escaped(text))


def _command(message: Message, apple: bool) -> dict[str, Any]:
    push: dict[str, Any] = {"message": message.text}
    if message.title:
        push["title"] = message.title
    if message.data:
        push["data"] = data = _with_valid_tag(dict(message.data), apple)
        # A command is passed on unchanged, except for a `ttl` given as text, which the
        # relay would refuse.
        if isinstance(ttl := data.get("ttl"), str) and ttl:
            data["ttl"] = ttl_of(ttl)
    return push


def _clear(message: Message, apple: bool) -> dict[str, Any]:
    data = {
        **_urgency_options(message, apple),
        "tag": message.data.get("tag", message.tag),
    }
    return {"message": CLEAR, "data": _with_valid_tag(data, apple)}


def _message_data(message: Message, apple: bool) -> dict[str, Any]:
    """Return our options, with the caller's laid over them."""
    ours = {
        **_base_options(message, apple),
        **(_IOS if apple else _ANDROID)[message.priority],
    }
    callers = filled(message.data) if message.data else {}
    if "channel" in callers:
        # Android would give the caller's channel our importance, and keep it for ever.
        ours.pop("importance", None)
    data = {**message.data, **ours, **callers}
    if "push" in ours:
        data["push"] = {**ours["push"], **filled(callers.get("push"))}
    if message.offer.buttons or message.offer.snooze:
        data["actions"] = _actions(message, apple)
    if message.silent:
        return _silenced(data, apple)
    return _ringing(data, apple) if message.is_alarm else data


def _ringing(data: dict[str, Any], apple: bool) -> dict[str, Any]:
    """Return options that ring through silence, with the caller's choice of sound."""
    kept = {key: value for key, value in data.items() if key not in _MUTING_OPTIONS}
    if not apple:
        return kept | {**_ANDROID[Priority.CRITICAL], "ttl": data["ttl"]}
    critical = _IOS[Priority.CRITICAL]["push"]
    sound = critical["sound"] | chosen_sound(data)
    return kept | {"push": data["push"] | critical | {"sound": sound}}


def _silenced(data: dict[str, Any], apple: bool) -> dict[str, Any]:
    """Return options that update without a sound, whichever app they were meant for."""
    if not apple:
        return data | {"alert_once": True}
    kept = {key: value for key, value in data.items() if key != "sound"}
    return kept | {"push": filled(data.get("push")) | _IOS_QUIET["push"]}


def _update_data(message: Message, apple: bool) -> dict[str, Any]:
    return {
        **_base_options(message, apple),
        **lasting(message.data),
        **_urgency_options(message, apple),
        **(_IOS_QUIET if apple else _ANDROID_QUIET),
    }


def _base_options(message: Message, apple: bool) -> dict[str, Any]:
    data = {"tag": message.tag}
    if target := fitting(message.url, _LINK_BYTES) or message.inbox_path:
        data["url" if apple else "clickAction"] = target
    if message.picture and fitting(message.picture.url, _LINK_BYTES):
        data["image"] = message.picture.url
    return data


def _urgency_options(message: Message, apple: bool) -> Mapping[str, Any]:
    """Return the options that get an urgent push's update to an idle Android phone at once."""
    return _AT_ONCE if not apple and message.priority >= Priority.HIGH else {}


def _actions(message: Message, apple: bool) -> Any:
    """Return as many buttons as the phone shows. The caller's come first, unless it is an alarm."""
    callers = filled(message.data).get("actions", [])
    if not isinstance(callers, list | tuple):
        if not message.offer.comes_first:
            return callers
        callers = []
    # Drop the blank buttons that blueprints leave, which would crowd ours out.
    callers = [
        each
        for each in callers
        if not (isinstance(each, Mapping) and is_blank(each.get("title")))
    ]
    most, offer = _IOS_BUTTONS if apple else _ANDROID_BUTTONS, message.offer
    ours = [
        {"action": each.action, "title": label(each.title)}
        for each in (*offer.buttons, offer.snooze)
        if each
    ]
    if offer.comes_first:
        return [*ours, *callers][:most]
    return [*callers, *ours[: max(most - len(callers), 0)]]


def _with_valid_tag(data: dict[str, Any], apple: bool) -> dict[str, Any]:
    """Shorten a tag for which Apple would refuse the whole push."""
    tag = data.get("tag")
    if apple and isinstance(tag, str) and len(tag.encode()) > _IOS_TAG_BYTES:
        data["tag"] = fingerprint(tag)
    return data
