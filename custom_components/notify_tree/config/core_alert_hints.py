"""Recognises keys copied from core's `alert` or from Alert2, and says what to write instead."""

from collections.abc import Iterable
from typing import Final

import probatio

from ..phrases import say

_TO: Final = say("foreign.to")
_FOR: Final = say("foreign.for")
_TEST: Final = say("foreign.test")
_EVENT: Final = say("foreign.event")
_REMINDER: Final = say("foreign.write", keys="reminder_message")
_CORE: Final = {
    "notifiers": _TO,
    "skip_first": _FOR,
    "can_acknowledge": say("foreign.write", keys="ack"),
}
_ALERT2: Final = {
    "ack_reminder_message": _REMINDER,
    "ack_reminders_only": say("foreign.ack_reminders_only"),
    "ack_required": say("foreign.write", keys="until: acknowledged"),
    "annotate_messages": say("foreign.annotate_messages"),
    "condition_off": say("foreign.condition_off"),
    "condition_on": _TEST,
    "delay_on_secs": _FOR,
    "display_msg": say("foreign.write", keys="message"),
    "done_notifier": say("foreign.done_notifier"),
    "early_start": say("foreign.early_start"),
    "friendly_name": say("foreign.write", keys="name"),
    "generator": say("foreign.generator"),
    "generator_name": say("foreign.write", keys="name"),
    "icon": say("foreign.icon"),
    "manual_off": say("foreign.manual_off"),
    "manual_on": _EVENT,
    "notifier": _TO,
    "persistent_notifier_grouping": say("foreign.write", keys="group"),
    "reminder_frequency_mins": say("foreign.repeat"),
    "summary_notifier": say("foreign.summary_notifier"),
    "supersede_debounce_secs": say("foreign.supersede_debounce"),
    "supersedes": say("foreign.supersedes"),
    "target": _TO,
    "threshold": say("foreign.threshold"),
    "throttle_fires_per_mins": say("foreign.throttle"),
    "trigger": _EVENT,
    "trigger_off": _EVENT,
    "trigger_on": _EVENT,
}


def refuse_other_integrations_keys(keys: Iterable[str]) -> None:
    """Raise Invalid for a key that was brought along from another integration."""
    for key in keys:
        for owner, cures in ((say("foreign.core"), _CORE), ("Alert2", _ALERT2)):
            if cure := cures.get(key):
                raise probatio.Invalid(
                    say("invalid.foreign_key", owner=owner, cure=cure), [key]
                )
