"""A message's standing: how protected it is, which decides the gates that may stop it."""

from enum import IntEnum
from typing import Final

from .bundle import Bundle
from .delivery import TELLING, Cause, Round, RoundKind
from .holds import HoldKind
from .notification import MINUTE, Notification, Priority

# The same alarm again, so soon after a ring, is a repeat.
REPEAT_WITHIN: Final = 2 * MINUTE


class Standing(IntEnum):
    """How protected a message is. Each row of `GATES` names the highest it may stop."""

    # Anything below critical.
    ORDINARY = 0
    # An alarm with the same text as one that has just rung.
    REPEAT = 1
    # An alarm's reminder, update, end or later return; a runaway's summary; a test.
    LATER = 2
    # A recheck, or one of an alarm's prompt returns.
    RETURN = 3
    # The first message of a new alarm, or of a step.
    FIRST = 4


def standing_of(
    notification: Notification,
    round_: Round,
    cause: Cause,
    priority: Priority,
    bundle: Bundle | None,
) -> Standing:
    """Return a message's standing.

    Only `Admission` can tell that it is a repeat, or that a return is no prompt one.
    """
    if priority is not Priority.CRITICAL:
        return Standing.ORDINARY
    is_minor = bundle and (bundle.quiet or bundle.kind is HoldKind.RUNAWAY)
    if cause not in TELLING or is_minor or notification.rehearsal:
        return Standing.LATER
    # An alarm that is told late goes in the round of its all-clear.
    is_first = round_.kind in (RoundKind.FIRST, RoundKind.ADMINS, RoundKind.ALL_CLEAR)
    if round_.kind is RoundKind.STEP or (is_first and not notification.recurs):
        return Standing.FIRST
    is_return = is_first or round_.kind is RoundKind.RETURN
    return Standing.RETURN if is_return else Standing.LATER
