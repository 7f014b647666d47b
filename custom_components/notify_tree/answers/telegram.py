"""The answer buttons in a Telegram chat. They use the same action strings as a push."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any, Final

from homeassistant.core import Event, EventOrigin, HomeAssistant, callback

from ..channels.base import ChannelError, Offer
from ..channels.telegram import async_call_bot, async_get_chat
from ..channels.text_limits import cut
from ..coordinator import Coordinator
from ..engine import (
    Answerer,
    Case,
    Delivery,
    Person,
    Reach,
    Refusal,
    RefusalCode,
    party_of,
)
from ..phrases import say
from . import push
from .common import REPLACED, choice_id, outcome

EVENT: Final = "telegram_callback"

_WAY: Final = "telegram"
_TOAST_LENGTH: Final = 200


@callback
def is_ours(data: Mapping[str, Any]) -> bool:
    """Return whether an event is the press of one of our buttons."""
    return push.is_ours({"action": data.get("data")})


class Chats:
    """Adds buttons to Telegram messages, and accepts presses from people with a `telegram` chat."""

    def __init__(self, hass: HomeAssistant, coordinator: Coordinator) -> None:
        """Read the people and channels from the coordinator at each use."""
        self._hass = hass
        self._coordinator = coordinator

    def carries(self, delivery: Delivery) -> bool:
        """Return whether a delivery goes to a chat."""
        return self._is_telegram(delivery.channel or "")

    def offer(self, case: Case, delivery: Delivery) -> Offer:
        """Return a message's buttons, if its chat may have any."""
        offer = push.offer(case.seen_by(delivery.party), delivery)
        if delivery.reach == Reach.TELEGRAM:
            return offer
        channel = self._coordinator.directory.roster.channels.get(
            delivery.channel or ""
        )
        return Offer(buttons=offer.buttons if channel and channel.allow_answers else ())

    async def async_take_press(self, event: Event) -> None:
        """Answer or snooze, and show whoever pressed what came of it."""
        # Accept only events that the bot integration fired. A user's app can fire any
        # event, but its context then always has a user id.
        if event.origin is not EventOrigin.local or event.context.user_id:
            return
        press = event.data
        people = [
            person
            for person in self._coordinator.directory.roster.people.values()
            if self._is_chat(person.telegram, press.get("user_id"))
        ]
        try:
            toast = await self._async_apply(press, people)
        except Refusal as refusal:
            is_stranger = refusal.grounds is RefusalCode.NOT_ADDRESSED
            toast = say("telegram.stranger") if is_stranger else refusal.args[0]
        language = self._coordinator.languages.of(people[0].key if people else None)
        reply = {
            "config_entry_id": press["bot"]["config_entry_id"],
            "callback_query_id": press["id"],
            "message": cut(language.translate(toast), _TOAST_LENGTH),
        }
        # Telegram refuses a response to an old press, such as one made while Home
        # Assistant was down.
        with suppress(ChannelError):
            await async_call_bot(
                self._hass, "answer_callback_query", reply, event.context
            )

    async def _async_apply(self, press: Mapping[str, Any], people: list[Person]) -> str:
        coordinator = self._coordinator
        is_own_chat = press.get("chat_id") == press.get("user_id")
        channels = [] if is_own_chat else self._open_channels(press.get("chat_id"))
        if not (people and (is_own_chat or channels)):
            raise Refusal(RefusalCode.NOT_ADDRESSED)
        verb, uid, listing_id = push.read(press["data"])
        uids = await coordinator.async_find(uid=uid)
        case = coordinator.view.cases[uid]
        person = next((each for each in people if each.key in case.parties), people[0])
        if verb == push.SNOOZE:
            coordinator.async_snooze(uids, person.key, push.SNOOZE_FOR)
            return say("telegram.snoozed")
        answerer = Answerer(way=_WAY, person=person.key)
        # Answer as the shared channel if the person was not addressed. Do so for a
        # group too, since it may include notifications that were not sent to them.
        if person.key not in case.parties or case.notification.group:
            for name in channels:
                if party_of(None, name) in case.parties:
                    answerer = Answerer(way=_WAY, channel=name, name=person.name)
        asked = case.seen_by(party_of(answerer.person, answerer.channel))
        choice = choice_id(asked, push.pick_of(asked, verb))
        verdict = coordinator.async_answer(
            uids, replace(answerer, listing_id=listing_id), choice
        )
        await coordinator.async_flush()
        facts = verdict.case.facts
        is_over = facts.last_word or facts.resolution
        return outcome(verdict.case) if is_over else REPLACED

    def _open_channels(self, chat_id: Any) -> list[str]:
        """Return the shared channels that take answers in a chat."""
        settings = self._coordinator.settings.channels
        return [
            channel.name
            for channel in self._coordinator.directory.roster.shared
            if channel.allow_answers
            and self._is_telegram(channel.name)
            and self._is_chat(settings[channel.name].options["entity_id"], chat_id)
        ]

    def _is_telegram(self, name: str) -> bool:
        channel = self._coordinator.settings.channels.get(name)
        return channel is not None and channel.type == "telegram"

    def _is_chat(self, entity_id: str | None, chat_id: Any) -> bool:
        chat = async_get_chat(self._hass, entity_id)
        return chat is not None and chat.id == chat_id
