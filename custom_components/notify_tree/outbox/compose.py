"""Makes the message that a channel sends for a delivery."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from html import escape
from typing import Any, Final
from zlib import crc32

from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers.network import NoURLAvailableError, get_url
from homeassistant.util import dt as dt_util

from ..channels.base import Button, Channel, Message, Offer, Picture
from ..channels.mail_layout import subject_of
from ..channels.markup import plain
from ..channels.push_options import MARKUP, lasting
from ..clock import SteadyClock
from ..const import PANEL_PATH
from ..engine import (
    ALL_CLEAR_ROUND,
    FIRST_ROUND,
    MINUTE,
    Case,
    Delivery,
    Kind,
    Medium,
    Notification,
    Priority,
    Purpose,
    RoundKind,
    Text,
    View,
    address_of,
    item_words,
    spoken_for,
    spoken_time,
    words_of,
)
from ..home.languages import Languages
from ..phrases import ENGLISH, Language, listed, say
from ..reporting import records
from .adopted_message import as_written
from .camera_snapshots import Snapshots

LATE_AFTER: Final = 5 * MINUTE
# A retry sends only a link to a picture with more bytes than this, since a slow uplink
# may never upload it in time.
_MAX_RETRY_PICTURE_BYTES: Final = 100_000
_INBOX: Final = f"/{PANEL_PATH}/inbox"
_NO_OFFER: Final = Offer()


class Composer:
    """Builds messages from the stored case, so that a retry has the same content."""

    def __init__(
        self,
        hass: HomeAssistant,
        view: View,
        clock: SteadyClock,
        languages: Languages,
        snapshots: Snapshots,
        offer: Callable[[Case, Delivery], Offer],
    ) -> None:
        """Keep the sources of languages, of pictures and of ways to answer."""
        self._hass = hass
        self._view = view
        self._clock = clock
        self._languages = languages
        self._snapshots = snapshots
        self._offer = offer

    async def async_compose(
        self, case: Case, delivery: Delivery, channel: Channel, context: Context
    ) -> Message:
        """Return a delivery's message."""
        if push := as_written(case, delivery, context):
            return push
        notification, purpose = spoken_for(case, delivery), delivery.purpose
        # A channel sends a quiet update as a silent message that keeps its buttons.
        is_refresh = delivery.is_quiet
        is_main_message = purpose is Purpose.MESSAGE and (
            delivery.in_summary or not delivery.round.is_follow_up
        )
        is_answerable = (
            is_main_message or is_refresh
        ) and delivery.round.kind is not RoundKind.DAILY
        language = self._languages.of(delivery.person, delivery.channel)
        words = words_of(case, delivery)
        if language is not ENGLISH:
            words = Text(*language.translate((words.title, words.message)), words.html)
        if not words.message:
            words = Text(None, words.title or "", words.html)
        data = dict(notification.data)
        markup = _markup_of(words, data.pop(MARKUP)) if MARKUP in data else None
        if is_main_message:
            now = delivery.due_at if channel.identical_retries else self._clock.now()
            if notes := self._notes(case, notification, delivery, now):
                notes = language.translate(notes)
                words = _with_notes(words, notes)
                markup = markup and _with_notes(markup, notes)
        if (
            not (is_main_message and is_answerable)
            and notification.kind is not Kind.COMMAND
        ):
            # Drop the sender's sounds and buttons. They are for the alarm, not for its
            # follow-ups.
            data = lasting(data)
        is_summary = notification.kind is Kind.SUMMARY
        link, subject, picture, offer = notification.url, None, None, _NO_OFFER
        if is_summary:
            link = None if self._view.lacks_login(delivery.person) else _INBOX
        if delivery.round == ALL_CLEAR_ROUND and not is_summary:
            subject = _all_clear_subject(case, delivery, words, language)
        if is_answerable and not delivery.in_summary:
            if image := notification.image:
                picture = await self._async_picture(image, delivery, channel)
            offer = self._offer(case, delivery)
        return Message(
            key=_key(case, delivery, words),
            address=address_of(delivery.destination),
            purpose=Purpose.MESSAGE if is_refresh else purpose,
            title=words.title,
            text=words.message,
            html=words.html,
            markup=markup,
            subject=subject,
            priority=Priority.LOW if is_refresh else delivery.priority,
            silent=is_refresh
            or (notification.medium is Medium.UPDATE and delivery.round == FIRST_ROUND),
            tag=notification.tag,
            place=notification.place,
            due_at=notification.wall(delivery.due_at),
            url=notification.url,
            public_url=self._absolute(link) if link else None,
            inbox_path=_INBOX if is_summary else f"{_INBOX}/{notification.uid}",
            picture=picture,
            offer=offer if language is ENGLISH else _translated(offer, language),
            data=data,
            describe=lambda: (
                records.fields(notification)
                | {
                    "title": words.title,
                    "message": words.message,
                    "priority": delivery.priority.word,
                    "state": case.state.value,
                    "person": delivery.person,
                }
            ),
            context=context,
            wording=language,
        )

    def _notes(
        self, case: Case, about: Notification, delivery: Delivery, now: float
    ) -> list[str]:
        """Return notes to append to a message: its site, its age, who was asked before."""
        notification, kind = case.notification, delivery.round.kind
        notes = [say("note.site", site=about.site)] if about.site else []
        is_incident = notification.conduct is not None and not delivery.in_summary
        is_again = is_incident and kind is RoundKind.FIRST and notification.recurs
        if is_again and notification.follows and not case.problem.cleared:
            notes.append(say("note.rechecked"))
        elif about.flapping:
            notes.append(say("note.flapping"))
        elif is_again or (is_incident and kind is RoundKind.RETURN):
            notes.append(say("note.returned"))
        if is_step := is_incident and kind is RoundKind.STEP:
            home = notification.site or self._hass.config.location_name
            since = (
                notification.group.began_at
                if notification.group
                else notification.occurred_at
            )
            notes.append(say("note.step", home=home, time=self._spoken(since, now)))
            reached, unreached = self._view.asked_before(case, delivery)
            if reached:
                notes.append(say("note.unanswered", names=listed(reached)))
            if unreached:
                notes.append(say("note.unreached", names=listed(unreached)))
        elif not about.site and self._view.is_outsider(delivery.person):
            notes.append(say("note.home", home=self._hass.config.location_name))
        if not is_step and now - (at := _occurred_at(about, delivery)) >= LATE_AFTER:
            notes.append(say("note.late", time=self._spoken(at, now)))
        if skipped := delivery.skipped_before + (
            delivery.listing.skipped if delivery.listing else 0
        ):
            notes.append(say("note.skipped", count=skipped))
        return notes

    def _spoken(self, at: float, now: float) -> str:
        wall, zone = self._clock.wall, dt_util.get_default_time_zone()
        return spoken_time(wall(at), wall(now), zone)

    async def _async_picture(
        self, image: str, delivery: Delivery, channel: Channel
    ) -> Picture | None:
        no_wait_priority = (
            Priority.CRITICAL if channel.embeds_picture else Priority.HIGH
        )
        picture = await self._snapshots.async_picture(
            delivery.uid,
            image,
            wait=delivery.priority < no_wait_priority,
            with_content=channel.embeds_picture,
        )
        if (
            picture
            and delivery.tries.made
            and len(picture.content or b"") > _MAX_RETRY_PICTURE_BYTES
        ):
            return replace(picture, content=None, content_type=None)
        return picture

    def _absolute(self, url: str) -> str | None:
        """Return an absolute http(s) link for a mail, or None for an app's own URL scheme."""
        if url.lower().startswith(("https://", "http://")):
            return url
        if url.startswith("/"):
            with suppress(NoURLAvailableError):
                return get_url(self._hass, prefer_external=True) + url
        return None


def _key(case: Case, delivery: Delivery, words: Text) -> str:
    """Return a message's idempotency key.

    The key changes with the address or the text, since a provider may refuse a
    different message under a key that it has seen.
    """
    key, changes = f"{delivery.uid}-{delivery.number}", []
    if delivery.moved_from not in (None, delivery.destination):
        changes.append(str(delivery.destination))
    if delivery.listing or case.problem.cleared:
        changes += (str(words.title), words.message)
    return f"{key}-{crc32(ascii(changes).encode()):x}" if changes else key


def _markup_of(words: Text, original: Any) -> Text | None:
    """Return the caller's original markup, or None if the text has been changed since."""
    match original:
        case {"title": str() | None as title, "message": str(message)} if (
            title and plain(title),
            plain(message),
        ) == (words.title, words.message):
            return Text(title, message)
    return None


def _translated(offer: Offer, language: Language) -> Offer:
    def button(each: Button) -> Button:
        return replace(each, title=language.translate(each.title))

    return replace(
        offer,
        buttons=tuple(map(button, offer.buttons)),
        snooze=offer.snooze and button(offer.snooze),
        reply_hint=language.translate(offer.reply_hint),
    )


def _all_clear_subject(
    case: Case, delivery: Delivery, words: Text, language: Language
) -> str | None:
    """Return a distinct subject for an all-clear that would repeat the alarm's."""
    subject = subject_of(words.title, words.message)
    alarms = (
        item_words(case, each)
        for each in case.messages()
        if each.destination == delivery.destination and each.round != ALL_CLEAR_ROUND
    )
    if any(
        subject_of(*language.translate((each.title, each.message))) == subject
        for each in alarms
    ):
        return language.say("mail.all_clear", subject=subject)
    return None


def _occurred_at(notification: Notification, delivery: Delivery) -> float:
    """Return the time that a message describes, to decide whether it is late.

    A problem's return, or a reminder that the sender itself triggered, describes the
    time of that round rather than the original event.
    """
    kind = delivery.round.kind
    is_repeated = kind is RoundKind.REMINDER and not (
        notification.repeat or notification.alert
    )
    if (is_repeated or kind is RoundKind.RETURN) and delivery.listing is None:
        return delivery.created_at
    return notification.occurred_at


def _with_notes(words: Text, notes: list[str]) -> Text:
    note = f"({'. '.join(notes)})"
    html = words.html and f"{words.html}<p>{escape(note)}</p>"
    return Text(words.title, f"{words.message}\n{note}", html)
