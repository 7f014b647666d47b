"""Answering by a reply to an SMS, which Twilio posts to us."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Final

from homeassistant.core import HomeAssistant

from ..channels.base import Offer
from ..channels.twilio import is_name
from ..const import DOMAIN, LOGGER
from ..coordinator import Coordinator
from ..engine import (
    HOUR,
    SENDING,
    Answerer,
    Case,
    Delivery,
    Notification,
    Reach,
    Refusal,
    destination_of,
)
from ..phrases import joined, say, sentence
from ..storage import reads
from . import sms_codes, twilio_webhooks
from .common import REPLACED, VALID_FOR, Pick, choice_id, outcome
from .opt_outs import is_stop_word

PATH: Final = f"/api/{DOMAIN}/sms"

_CHANNEL_TYPE: Final = "twilio"
# How many of a person's latest notifications are searched for a late reply's code.
_RECENT: Final = 200
_REFUSALS_AN_HOUR: Final = 5
_NO_CODE: Final = say("sms.no_code", digits=sms_codes.DIGITS)
_UNKNOWN_CODE: Final = say("sms.unknown_code")


@dataclass(frozen=True, slots=True)
class _Sender:
    """Who wrote, and to which of our channels."""

    destination: str
    people: Collection[str]
    channels: Collection[str]


@dataclass(frozen=True, slots=True)
class _OfferedAnswer:
    """One answer that an SMS offered."""

    case: Case
    person: str
    pick: Pick
    code: int
    listing_id: str


class Replies:
    """Puts codes in an SMS, and takes the reply."""

    def __init__(self, hass: HomeAssistant, coordinator: Coordinator) -> None:
        """Fetch the key from which codes are made."""
        self._hass = hass
        self._coordinator = coordinator
        self._key = coordinator.secret("sms")
        self._warned = False
        # By phone number, the times of the recent refusals, for the rate limit.
        self._refused: dict[str, list[float]] = {}

    def offer(self, notification: Notification, delivery: Delivery) -> Offer:
        """Return the "reply with this code" hint, unless a reply could not reach us."""
        settings = self._coordinator.settings
        channel = settings.channels.get(delivery.channel or "")
        if not twilio_webhooks.public_urls(self._hass, settings, PATH) or (
            channel and is_name(channel.options.get("sender", ""))
        ):
            return Offer()
        offered = sms_codes.codes_of(
            notification, delivery.destination or "", self._key, delivery.listing_id
        )
        hint = sms_codes.hint(notification, offered)
        if any(is_stop_word(each.title) for each in notification.answers):
            hint = say("sms.hint.number_only", hint=hint)
        return Offer(reply_hint=hint)

    def signers(
        self, signature: str, path: str, form: twilio_webhooks.Form
    ) -> list[str]:
        """Return the channels whose Twilio account signed a request."""
        settings = self._coordinator.settings
        urls = twilio_webhooks.public_urls(self._hass, settings, path)
        names = twilio_webhooks.signers(settings, _CHANNEL_TYPE, signature, urls, form)
        # Warn only once, since anybody can send an unsigned request.
        if not names and not self._warned:
            self._warned = True
            LOGGER.warning(
                "Ignored an SMS reply without Twilio's signature. The webhook in Twilio"
                " must be Home Assistant's external URL followed by %s",
                PATH,
            )
        return names

    async def async_take(
        self, channels: Collection[str], number: str, reply: str
    ) -> str | None:
        """Handle a verified reply, and return what to text back, in the sender's language."""
        coordinator = self._coordinator
        named = coordinator.directory.roster.named(number)
        if not (people := [each.key for each in named if each.phone == number]):
            return None
        sender = _Sender(destination_of(Reach.SMS, number), people, channels)
        response = await self._async_respond(sender, number, reply)
        return coordinator.languages.of(people[0]).translate(response)

    async def _async_respond(
        self, sender: _Sender, number: str, reply: str
    ) -> str | None:
        coordinator, people = self._coordinator, sender.people
        # Look in memory first, which has every notification that awaits an answer.
        waiting = list(self._offered_answers(coordinator.view.watched(), sender))
        if not (typed := sms_codes.typed_codes(reply)):
            is_awaited = any(each.case.unanswered for each in waiting)
            return self._refusal(number, _NO_CODE) if is_awaited else None
        matching = [each for each in waiting if each.code in typed]
        if not matching:
            earlier = self._offered_answers(await self._async_recent(people), sender)
            matching = [each for each in earlier if each.code in typed]
        if not matching:
            return self._refusal(number, _UNKNOWN_CODE)
        one, *others = matching
        if others or sms_codes.contradicts(reply, one.case.notification, one.pick):
            return self._refusal(number, _NO_CODE)
        try:
            return await self._async_answer(one)
        except Refusal:
            return self._refusal(number, _UNKNOWN_CODE)

    def _refusal(self, number: str, text: str) -> str | None:
        """Return a refusal's text, or None past the hourly limit.

        The limit stops an endless exchange with an auto-responder.
        """
        now = self._coordinator.clock.now()
        recent = [at for at in self._refused.get(number, ()) if at > now - HOUR]
        if len(recent) >= _REFUSALS_AN_HOUR:
            return None
        self._refused[number] = [*recent, now]
        return text

    async def _async_answer(self, offered_answer: _OfferedAnswer) -> str:
        coordinator = self._coordinator
        verdict = coordinator.async_answer(
            await coordinator.async_find(uid=offered_answer.case.uid),
            Answerer(
                way="sms",
                person=offered_answer.person,
                listing_id=offered_answer.listing_id,
            ),
            choice_id(offered_answer.case.notification, offered_answer.pick),
        )
        await coordinator.async_flush()
        ending = say("sms.thanks" if verdict.first else "sms.no_change")
        replaced = REPLACED if verdict.case.parties.get(offered_answer.person) else None
        return joined(" ", (sentence(outcome(verdict.case)), ending, replaced))

    async def _async_recent(self, people: Iterable[str]) -> list[Case]:
        cases, look_up = {}, self._coordinator.async_look_up
        for person in people:
            wanted = reads.Filter(person=person, limit=_RECENT)
            for case in await look_up(reads.listing, wanted):
                cases[case.uid] = case
        return list(cases.values())

    def _offered_answers(
        self, cases: Iterable[Case], sender: _Sender
    ) -> Iterator[_OfferedAnswer]:
        """Return the answers that a sender was offered and may still give."""
        oldest = self._coordinator.clock.now() - VALID_FOR
        for case in cases:
            told = [
                each
                for each in case.messages()
                if each.destination == sender.destination
                and each.person in sender.people
                and each.channel in sender.channels
                and (each.tries.made or each.state in SENDING)
                and each.due_at > oldest
            ]
            if not (told and case.notification.wants_answer):
                continue
            person = told[0].party
            # The code with no listing is always taken, since 0.2.0 sent it for a group.
            for listing_id in {"", *(each.listing_id for each in told)}:
                offered = sms_codes.codes_of(
                    case.seen_by(person), sender.destination, self._key, listing_id
                )
                for pick, code in offered.items():
                    yield _OfferedAnswer(case, person, pick, code, listing_id)
