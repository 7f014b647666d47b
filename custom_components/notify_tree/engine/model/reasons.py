"""Why a delivery is in its state, as a code and as a sentence."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum, auto
from typing import Final


class Why(StrEnum):
    """The stable code of a reason."""

    IN_SCOPE = auto()
    NAMED = auto()
    RULE = auto()
    STEP = auto()
    REMINDER = auto()
    ALL_CLEAR = auto()
    FALLBACK = auto()
    NO_SILENT_ALARM = auto()
    UNKNOWN_SOURCE = auto()
    RELEASED = auto()
    IN_SUMMARY = auto()
    RETRIED = auto()
    UPDATE = auto()

    QUIET_HOURS = auto()
    SNOOZED = auto()
    DIGEST = auto()
    STANDING_BY = auto()

    OUT_OF_SCOPE = auto()
    NOT_IN_AUDIENCE = auto()
    PRIVATE = auto()
    NOBODY = auto()
    UNKNOWN_PERSON = auto()
    UNKNOWN_CHANNEL = auto()
    NO_CHANNEL = auto()
    NO_ADDRESS = auto()
    NOT_IN_VIA = auto()
    NOT_ALLOWED = auto()
    CHANNEL_OFF = auto()
    CHANNEL_MIN_PRIORITY = auto()
    PERSON_MIN_PRIORITY = auto()
    INVALID_PERSON = auto()
    RULE_OFF = auto()
    MUTED = auto()
    RULE_THROTTLE = auto()
    CHANNEL_THROTTLE = auto()
    QUOTA = auto()
    SAME_DESTINATION = auto()
    STILL_WAITING = auto()
    REPEAT = auto()
    ANSWERED = auto()
    RESOLVED = auto()
    REPLACED = auto()
    SENT_ELSEWHERE = auto()

    RETRYING = auto()
    REFUSED = auto()
    EXPIRED = auto()

    def __call__(self, **details: str) -> Reason:
        """Return this reason, with the details that its sentence names."""
        return Reason(self, details)


SENTENCES: Final[Mapping[Why, str]] = {
    Why.IN_SCOPE: "In scope of the source",
    Why.NAMED: "Named by the notification",
    Why.RULE: "Chosen by the rule {rule}",
    Why.STEP: "Escalation step {step} of the rule {rule}",
    Why.REMINDER: "Reminder {number}",
    Why.ALL_CLEAR: "The all-clear",
    Why.FALLBACK: "Fallback for {channel}, which was failing",
    Why.NO_SILENT_ALARM: "To the admins, because it reached nobody",
    Why.UNKNOWN_SOURCE: "To the admins only, because its source is unknown",
    Why.RELEASED: "Released after being held",
    Why.IN_SUMMARY: "One of {count} in a summary",
    Why.RETRIED: "Retried on request",
    Why.UPDATE: "Updates the earlier message",
    Why.QUIET_HOURS: "Held until {until} by {person}'s quiet hours",
    Why.SNOOZED: "Held until {until} by {person}'s snooze",
    Why.DIGEST: "Held for the digest of the rule {rule}, due {until}",
    Why.STANDING_BY: "Standing by while the site {site} sends it",
    Why.OUT_OF_SCOPE: "{name} is not placed at or above the source",
    Why.NOT_IN_AUDIENCE: "{name} is not in the audience",
    Why.PRIVATE: "It has named recipients, and via does not name {channel}",
    Why.NOBODY: "Nobody is in its audience",
    Why.UNKNOWN_PERSON: "No person or contact is known as {name}",
    Why.UNKNOWN_CHANNEL: "There is no channel named {channel}",
    Why.NO_CHANNEL: "No channel carries {person}'s messages",
    Why.NO_ADDRESS: "{person} has no {address}",
    Why.NOT_IN_VIA: "The channels named by via do not include {channel}",
    Why.NOT_ALLOWED: "{person}'s allowed channels do not include {channel}",
    Why.CHANNEL_OFF: "The channel {channel} is turned off",
    Why.CHANNEL_MIN_PRIORITY: "The channel {channel} takes only {priority} and above",
    Why.PERSON_MIN_PRIORITY: "{person} takes only {priority} and above by {channel}",
    Why.INVALID_PERSON: "{person}'s entry is invalid, so they hear only critical",
    Why.RULE_OFF: "The rule {rule} is turned off",
    Why.MUTED: "{person} has muted {what}",
    Why.RULE_THROTTLE: "Throttled by the rule {rule} ({limit})",
    Why.CHANNEL_THROTTLE: "Throttled by the channel {channel} ({limit})",
    Why.QUOTA: "The phone's last {left} pushes today are kept for high and critical",
    Why.SAME_DESTINATION: "The same address gets it through {other}",
    Why.STILL_WAITING: "Another round of it is on its way to the same address",
    Why.REPEAT: "Its id was raised within the hour",
    Why.ANSWERED: "Already answered by {name}",
    Why.RESOLVED: "Resolved before it was sent",
    Why.REPLACED: "Replaced or cleared before it was sent",
    Why.SENT_ELSEWHERE: "Sent by the site {site}",
    Why.RETRYING: "Will be tried again: {cause}",
    Why.REFUSED: "Failed for good: {cause}",
    Why.EXPIRED: "Expired before it could be sent",
}


@dataclass(frozen=True, slots=True)
class Reason:
    """A code and the details of one case of it."""

    why: Why
    details: Mapping[str, str] = field(default_factory=dict)

    @property
    def sentence(self) -> str:
        """Return the reason as a person reads it."""
        return SENTENCES[self.why].format_map(self.details)
