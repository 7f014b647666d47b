"""The keys of core's `alert` and of Alert2, each with what to write in its place."""

from collections.abc import Iterable
from typing import Final

import probatio

_TO: Final = "write to for the people, and via for the channels"
_FOR: Final = "write for, with a duration such as 10m"
_TEST: Final = "write state, above, below or template"
_EVENT: Final = "an alert watches states; for an event, perform notify_tree.send"
_REMINDER: Final = "write reminder_message"
_CORE: Final = {
    "notifiers": _TO,
    "skip_first": _FOR,
    "can_acknowledge": "write ack",
}
_ALERT2: Final = {
    "ack_reminder_message": _REMINDER,
    "ack_reminders_only": "leave it out; the done_message follows an answer anyway",
    "ack_required": "write until: acknowledged",
    "annotate_messages": "leave it out; a message is sent as it is written",
    "condition_off": "write clear_above, clear_below or clear_for",
    "condition_on": _TEST,
    "delay_on_secs": _FOR,
    "display_msg": "write message",
    "done_notifier": "write done_message, which goes to whoever was told",
    "early_start": "leave it out; an alert watches from the start",
    "friendly_name": "write name",
    "generator": "write device_class, domain or at, to watch many entities",
    "generator_name": "write name",
    "icon": "write it under data, as the phone's app names it",
    "manual_off": "write until: acknowledged, or perform notify_tree.resolve",
    "manual_on": _EVENT,
    "notifier": _TO,
    "persistent_notifier_grouping": "write group",
    "reminder_frequency_mins": "write repeat, with durations such as 30m",
    "summary_notifier": "write group or digest",
    "supersede_debounce_secs": "write for, on the alert that has suppressed_by",
    "supersedes": "write suppressed_by on the other alert, naming this alert",
    "target": _TO,
    "threshold": "write above or below, and clear_below or clear_above",
    "throttle_fires_per_mins": "write group, or throttle in a rule",
    "trigger": _EVENT,
    "trigger_off": _EVENT,
    "trigger_on": _EVENT,
}


def refuse_foreign_keys(keys: Iterable[str]) -> None:
    """Raise Invalid for a key that was brought along from another integration."""
    for key in keys:
        for owner, cures in (("Home Assistant's alert", _CORE), ("Alert2", _ALERT2)):
            if cure := cures.get(key):
                raise probatio.Invalid(f"is a key of {owner}; here, {cure}", [key])
