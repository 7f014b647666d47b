"""Converts rows of storage format 1 to the current dataclasses.

They are upgraded as they are read, since rewriting a long history would delay the
start.
"""

from collections.abc import Callable, Mapping
from typing import Any, Final

from ..engine import Delivery, Plan

type StoredRow = dict[str, Any]

_HOLDS: Final = {"digest": "digest", "quiet_hours": "quiet_hours", "snoozed": "snooze"}
_CAUSES: Final = {
    "step": "step",
    "fallback": "fallback",
    "no_silent_alarm": "silent_alarm",
}
_ROUND_CAUSES: Final = {"all_clear": "all_clear", "admins": "silent_alarm"}
_ENDINGS: Final = {
    "muted": "chosen",
    "rule_throttle": "chosen",
    "channel_throttle": "chosen",
    "expired": "chosen",
    "rule_off": "rule_off",
    "not_allowed": "not_allowed",
    "replaced": "covered",
    "sent_elsewhere": "covered",
    "same_destination": "merged",
}
_ADDRESS_FORMS: Final = {"e-mail address": "email", "phone number": "sms"}


def _delivery(row: StoredRow) -> StoredRow:
    if "cause" in row:
        return row
    reason, state, purpose = row["reason"], row["state"], row["purpose"]
    standby = row.get("resume") if state == "held" else None
    original_reason = standby or reason
    kind, _, rest = row["round"].partition(":")
    rule, _, number = rest.rpartition(":")
    cause = _CAUSES.get(original_reason["why"]) or _ROUND_CAUSES.get(kind, "raise")
    tries = ("attempts", "error", "not_before", "waiting_since", "fell_back")
    row |= {
        "round": [kind, int(number or 0), rule or None, row.get("step_after")],
        "cause": cause if purpose == "message" else purpose,
        "tries": [row.get(key) for key in tries],
        "standby": standby,
        "rule": original_reason["details"].get("rule"),
    }
    if state == "held" and original_reason["why"] in _HOLDS:
        batch = original_reason["details"].get("rule", "")
        row["hold"] = {
            "kind": _HOLDS[original_reason["why"]],
            "until": row["due_at"],
            "batch": batch,
        }
    elif state == "skipped":
        row["ending"] = _ENDINGS.get(reason["why"], "dropped")
    elif state == "failed":
        row["ending"] = "expired" if reason["why"] == "expired" else "refused"
    if purpose == "update":
        # Format 1 stored who answered as the message's first line. That line is now
        # added when sending, so remove it.
        row["text"]["message"] = row["text"]["message"].partition("\n")[2]
    _name_form(reason["details"])
    return row


def _name_form(details: StoredRow) -> None:
    """Replace the English in a reason's details with the form of its phrase."""
    if address := details.pop("address", None):
        details["form"] = _ADDRESS_FORMS.get(address, "app")
    if words := details.pop("limit", "").split():
        details |= {"form": words[-1], "limit": "".join(words[2:3])}


def _plan(row: StoredRow) -> StoredRow:
    firsts = (each["first"] for each in row.get("escalations", ()))
    for directive in (*row.get("directives", ()), *firsts):
        # Only format 1 has no `cause`. A later format leaves `by_caller` out if false.
        if "cause" not in directive:
            directive["to"]["by_caller"] = directive["reason"]["why"] == "named"
    return row


UPGRADES: Final[Mapping[type, Callable[[StoredRow], StoredRow]]] = {
    Delivery: _delivery,
    Plan: _plan,
}
