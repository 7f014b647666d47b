"""Tracks who has replied STOP, after which Twilio sends them no SMS."""

from collections.abc import Iterable, Mapping
from typing import Final

from homeassistant.core import HomeAssistant, callback

from .. import repair_issues
from ..coordinator import Coordinator
from ..engine import Accepted, Failure, Outcome, Reach, destination_of, destinations
from ..storage.key_value_store import Shelf

# Twilio acts on these when they are a reply's only word.
_STOP_WORDS: Final = frozenset(
    {"stop", "stopall", "unsubscribe", "cancel", "end", "quit", "revoke", "optout"}
)
_START_WORDS: Final = frozenset({"start", "unstop", "yes"})


def is_stop_word(text: str) -> bool:
    """Return whether a reply of this text would unsubscribe its sender."""
    return _word(text) in _STOP_WORDS


def _word(text: str) -> str:
    return text.strip().rstrip(".!").casefold()


class OptOuts:
    """Keeps a Repair for each opt-out, until the person opts in or an SMS to them is accepted."""

    def __init__(self, hass: HomeAssistant, coordinator: Coordinator) -> None:
        """Start from what was stored."""
        self._hass = hass
        self._coordinator = coordinator
        self._opted_out = coordinator.store.shelf(Shelf.OPT_OUTS)

    @callback
    def async_note_reply(self, channels: Iterable[str], sms: Mapping[str, str]) -> bool:
        """Record a STOP or START in a verified reply. Return True if we should not respond."""
        # A Messaging Service can have custom keywords, and then gives their meaning in
        # `OptOutType`.
        word = _word(sms.get("OptOutType") or sms.get("Body", ""))
        destination = destination_of(Reach.SMS, sms.get("From", ""))
        is_out, coordinator = word in _STOP_WORDS, self._coordinator
        if coordinator.directory.roster.named(sms.get("From", "")) and (
            is_out or word in _START_WORDS
        ):
            for channel in channels:
                sender = coordinator.settings.channels[channel].options["sender"]
                if sender in (sms.get("To"), sms.get("MessagingServiceSid")):
                    self._set(channel, destination, is_out=is_out)
        # "Yes" may be an attempt to answer. Handle it as a normal reply too, so that
        # the sender is told that it needs a code.
        return is_out or word in _START_WORDS - {"yes"}

    @callback
    def async_note_outcome(
        self, channel: str, destination: str | None, outcome: Outcome
    ) -> None:
        """Record an opt-out or opt-in from the result of a send. This needs no public URL."""
        if isinstance(outcome, Failure) and outcome.opted_out:
            self._set(channel, destination, is_out=True)
        elif self._opted_out and isinstance(outcome, Accepted):
            self._set(channel, destination, is_out=False)

    @callback
    def async_report(self) -> None:
        """Raise a Repair for each opt-out that still applies, and withdraw the rest."""
        roster = self._coordinator.directory.roster
        details = {
            f"{channel.name}.{person.key}": {
                "channel": channel.name,
                "name": person.name,
            }
            for channel in (roster.channels.values() if self._opted_out else ())
            for person in roster.people.values()
            for destination in destinations(channel, person)
            if _key(channel.name, destination) in self._opted_out
        }
        repair_issues.async_report_exactly(self._hass, "opted_out", details)

    def _set(self, channel: str, destination: str | None, *, is_out: bool) -> None:
        if ((key := _key(channel, destination)) in self._opted_out) != is_out:
            self._coordinator.store.put(Shelf.OPT_OUTS, key, is_out or None)
            self.async_report()


def _key(channel: str, destination: str | None) -> str:
    return f"{channel}|{destination}"
