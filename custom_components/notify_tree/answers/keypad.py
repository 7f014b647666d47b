"""Answering by a key press during a phone call, which Twilio posts to us."""

from typing import Final

from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..channels import twilio_sdk
from ..channels.base import Offer
from ..channels.text_limits import spoken
from ..channels.twilio_voice import asked_again, sid_of
from ..coordinator import Coordinator
from ..engine import (
    Answerer,
    Arrived,
    Case,
    Delivery,
    KeyPressed,
    Notification,
    Refusal,
    address_of,
    words_of,
)
from ..phrases import joined, line, say
from .common import Pick, choice_id, outcome, picks
from .keypad_hook import KeypadHook

_WAY: Final = "call"
_NAME_LENGTH: Final = 40


class Keypad:
    """Gives each answer a key, and takes one answer from each call."""

    def __init__(
        self,
        hass: HomeAssistant,
        coordinator: Coordinator,
        hook: KeypadHook,
    ) -> None:
        """Keep the webhook that keys are posted to."""
        self._hass = hass
        self._coordinator = coordinator
        self._hook = hook

    def offer(self, case: Case, delivery: Delivery) -> Offer:
        """Return a call's keys, or how else to answer if Twilio cannot reach us."""
        if url := self._hook.url:
            return Offer(reply_hint=_menu(case.seen_by(delivery.party)), keypad_url=url)
        if self._coordinator.view.lacks_login(delivery.person):
            home = line(self._hass.config.location_name, _NAME_LENGTH)
            return Offer(reply_hint=say("call.answer_by_household", home=home))
        return Offer(reply_hint=say("call.answer_in_app"))

    async def async_take(self, call_sid: str, key: str, url: str) -> str | None:
        """Handle a verified key press, and return the TwiML to reply with.

        Return None if no call with this SID is in progress.
        """
        coordinator = self._coordinator
        if (running := self._call_in_progress(call_sid)) is None:
            return None
        case, call = running
        language = coordinator.languages.of(call.person, call.channel)
        by_key = _keys(asked := case.seen_by(call.party))
        if key not in by_key:
            if key:
                coordinator.async_take_receipt(call, KeyPressed())
            words = words_of(case, call)
            speech = spoken(*language.translate((words.title, words.message)))
            return asked_again(language, speech, language.translate(_menu(asked)), url)
        # Mark the call as delivered. It is then no longer in progress, so a replay of
        # this request is refused.
        coordinator.async_take_receipt(call, Arrived())
        coordinator.async_decide()
        said = language.translate(await self._async_answer(case, call, by_key[key]))
        return twilio_sdk.speech(language, said)

    def _call_in_progress(self, call_sid: str) -> tuple[Case, Delivery] | None:
        for case, each in self._coordinator.view.queued():
            if each.awaits and sid_of(each.awaits) == call_sid:
                return case, each
        return None

    async def _async_answer(self, case: Case, call: Delivery, pick: Pick) -> str:
        coordinator = self._coordinator
        person = coordinator.directory.roster.people.get(call.person or "")
        if person is None or person.phone != address_of(call.destination):
            return say("call.not_taken")
        try:
            verdict = coordinator.async_answer(
                await coordinator.async_find(uid=case.uid),
                Answerer(way=_WAY, person=person.key, listing_id=call.listing_id),
                choice_id(case.notification, pick),
            )
        except Refusal, HomeAssistantError:
            return say("call.not_taken")
        await coordinator.async_flush()
        if verdict.case.parties.get(person.key):
            return say("call.replaced", outcome=outcome(verdict.case))
        key = "call.thanks" if verdict.first else "call.late"
        return say(key, outcome=outcome(verdict.case))


def _keys(notification: Notification) -> dict[str, Pick]:
    return {str(key): pick for key, pick in enumerate(picks(notification), 1)}


def _menu(notification: Notification) -> str:
    """Return the sentences that say which key gives which answer."""
    titles = picks(notification)
    sentences = (
        say("call.key.acknowledge", key=key)
        if pick is None
        else say("call.key", key=key, title=line(titles[pick], _NAME_LENGTH))
        for key, pick in _keys(notification).items()
    )
    return joined(" ", sentences)
