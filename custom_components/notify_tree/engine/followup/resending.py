"""Another try for what failed, once its cause has been mended."""

from collections.abc import Sequence

from ..home.roster import Roster, destinations
from ..model.case import Case
from ..model.delivery import ALL_CLEAR_ROUND, MADE, PENDING, Delivery, DeliveryState
from ..model.notification import Kind
from ..model.policy import Reach
from ..model.reasons import Why
from ..sending.dispatch import Dispatcher


def retry_failed(
    dispatcher: Dispatcher,
    roster: Roster,
    cases: Sequence[Case],
    channel: str | None,
    now: float,
) -> int:
    """Queue failed deliveries again and count them; hurry those that wait."""
    dispatcher.lanes.hurry(channel)
    uids, count = {case.uid for case in cases}, 0
    for case in cases:
        for failed in list(case.messages()):
            if failed.state is not DeliveryState.FAILED:
                continue
            destination = _current_destination(roster, failed)
            if channel in (None, failed.channel) and _is_news(
                case, failed, destination, now
            ):
                count += case.notification.kind is not Kind.SUMMARY
                again = failed.queued(
                    Why.RETRIED(),
                    now,
                    tries=failed.tries._replace(error=None),
                    destination=destination,
                    # An item that is retried without its summary goes by itself.
                    carrier=failed.carrier if failed.carrier in uids else None,
                )
                dispatcher.put(case, again)
    return count


def _current_destination(roster: Roster, failed: Delivery) -> str | None:
    """Return a delivery's destination, or the one that has since corrected it."""
    channel = roster.channels.get(failed.channel or "")
    if channel is None or channel.reach is Reach.APP:
        return failed.destination
    current = destinations(channel, roster.people.get(failed.person or ""))
    return current[0] if current else failed.destination


def _is_news(case: Case, failed: Delivery, destination: str | None, now: float) -> bool:
    """Return whether a failed delivery still has something to say."""
    if case.parties.get(failed.party) or case.notification.has_expired(now):
        return False
    if not case.standing.open and failed.round != ALL_CLEAR_ROUND:
        return False
    # Of several failed rounds one is enough, and none if a later one got through.
    return not any(
        each.destination == destination
        and (
            each.state in PENDING
            or (each.state in MADE and each.number > failed.number)
        )
        for each in case.messages()
    )
