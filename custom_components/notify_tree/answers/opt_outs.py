"""People who have replied STOP, after which Twilio sends them no SMS."""

from collections.abc import Iterable, Mapping
from typing import Final

from homeassistant.core import HomeAssistant, callback

from .. import repair_issues
from ..coordinator import Coordinator
from ..engine import Accepted, Failure, Outcome, Reach, destination_of, destinations
from ..storage.store import Shelf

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
    """Keeps a Repair for each, until they opt in or an SMS to them is accepted."""

    def __init__(self, hass: HomeAssistant, coordinator: Coordinator) -> None:
        """Start from what was stored."""
        self._hass = hass
        self._coordinator = coordinator
        self._known = coordinator.store.shelf(Shelf.OPT_OUTS)

    @callback
    def async_note_reply(self, channels: Iterable[str], sms: Mapping[str, str]) -> bool:
        """Take a signed reply, and return whether Twilio alone should respond to it."""
        # A Messaging Service, which may have words of its own, says what was meant.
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
        # "Yes" may be meant as an answer, whose sender must learn that it was none.
        return is_out or word in _START_WORDS - {"yes"}

    @callback
    def async_note_outcome(
        self, channel: str, destination: str | None, outcome: Outcome
    ) -> None:
        """Take what a provider says of a message, which needs no public URL."""
        if isinstance(outcome, Failure) and outcome.opted_out:
            self._set(channel, destination, is_out=True)
        elif self._known and isinstance(outcome, Accepted):
            self._set(channel, destination, is_out=False)

    @callback
    def async_report(self) -> None:
        """Have a Repair for each person and channel that an opt-out still concerns."""
        roster = self._coordinator.directory.roster
        details = {
            f"{channel.name}.{person.key}": {
                "channel": channel.name,
                "name": person.name,
            }
            for channel in (roster.channels.values() if self._known else ())
            for person in roster.people.values()
            for destination in destinations(channel, person)
            if _key(channel.name, destination) in self._known
        }
        repair_issues.async_report_exactly(self._hass, "opted_out", details)

    def _set(self, channel: str, destination: str | None, *, is_out: bool) -> None:
        if ((key := _key(channel, destination)) in self._known) != is_out:
            self._coordinator.store.put(Shelf.OPT_OUTS, key, is_out or None)
            self.async_report()


def _key(channel: str, destination: str | None) -> str:
    return f"{channel}|{destination}"
