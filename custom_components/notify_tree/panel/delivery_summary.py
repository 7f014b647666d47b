"""Tells a sender who gets their message and when, without the details that admins see."""

from collections.abc import Sequence

from ..engine import Delivery, Notification, RoundKind, party_of
from ..reporting.delivery_reports import Fate
from ..reporting.records import Record
from ..runtime import Runtime


def hearers(
    runtime: Runtime,
    notification: Notification,
    deliveries: Sequence[Delivery],
    lines: Sequence[Record],
) -> dict[str, Record]:
    """Return each recipient, with `hears` set to now, later, unanswered or never."""
    firsts: dict[str, Delivery] = {}
    for each in deliveries:
        firsts.setdefault(each.party, each)
    found = {}
    for line in lines:
        person, fate = line["person"], line["fate"]
        party = party_of(person, line["channel"])
        if party not in firsts or fate is Fate.LEFT_OUT:
            continue
        first = firsts[party]
        after = round(first.created_at - notification.raised_at)
        # A person with an inbox always counts as reached, so that the sender cannot see
        # what they have muted.
        has_inbox = person and not runtime.coordinator.view.lacks_login(person)
        hearer = {"name": line["name"], "shared": not person, "hears": "now"}
        if not has_inbox and fate in (Fate.SKIPPED, Fate.FAILED):
            hearer["hears"] = "never"
        elif after and first.round.kind is RoundKind.STEP:
            hearer |= {"hears": "unanswered", "after": after}
        elif not has_inbox and (line["was_held"] or fate is Fate.HELD):
            hearer["hears"] = "later"
        if person or hearer["hears"] != "never":
            found[party] = hearer
    return found
