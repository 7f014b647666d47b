"""Which site sends: the origin, and after it the others in the order of their names."""

from collections.abc import Iterator

from ..home.questions import Home
from ..model.case import Case
from ..model.claims import Claim
from ..model.delivery import PENDING, Delivery, DeliveryState, Purpose
from ..model.notification import Priority
from ..model.reasons import Reason, Why
from ..routing.admission import Gates
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger
from .peers import Peer, Peers
from .sharing import REMINDERS_CLAIMED, Alias, claim_key, is_to_come, reminder_number


class Standby:
    """Holds a delivery while another site has it in hand. In doubt, it sends."""

    def __init__(
        self, peers: Peers, alias: Alias, ledger: Ledger, dispatcher: Dispatcher
    ) -> None:
        """Keep what is asked and changed."""
        self._peers = peers
        self._alias = alias
        self._ledger = ledger
        self._dispatcher = dispatcher

    def review(self, case: Case, now: float) -> Iterator[Delivery]:
        """Hold or drop what is another site's, and return what has become ours."""
        for delivery in list(case.deliveries):
            if delivery.state not in PENDING or delivery.purpose is not Purpose.MESSAGE:
                continue
            key = claim_key(delivery, self._alias)
            if reason := _needless(case, delivery, key):
                self._dispatcher.withdraw(case, delivery, reason, now)
            elif delivery.carrier or self._dispatcher.lanes.in_flight(delivery.key):
                continue
            elif owner := self._owner(case, delivery, key, now):
                self._stand_by(case, delivery, owner, now)
            elif delivery.resume is not None:
                yield delivery

    def covers(self, case: Case, now: float) -> bool:
        """Return whether it is too early, or not for us, to say that nobody was told."""
        origin = case.notification.site
        if origin is not None and self._peers.is_alive(origin):
            return True
        if any(Claim.MADE in each.deliveries.values() for each in case.claims.values()):
            return True
        return any(
            any(each is not Claim.STANDING_BY for each in claims.deliveries.values())
            if (claims := case.claims.get(site))
            else self._may_yet_report(case, case.notification.raised_at, now)
            for site, _ in self._involved(case)
        )

    def _owner(
        self, case: Case, delivery: Delivery, key: str, now: float
    ) -> str | None:
        """Return the site that a delivery must wait for, if any."""
        peers, notification = self._peers, case.notification
        origin = notification.site or peers.own.site
        own_rank = (peers.own.site != origin, peers.own.site)
        is_under_way = delivery.state is DeliveryState.WAITING and delivery.attempts > 0
        is_from_before = notification.site or notification.raised_at < peers.started_at
        alias = self._alias(delivery.destination or "")
        for site, peer in self._involved(case):
            claims = case.claims.get(site)
            claim = claims.deliveries.get(key) if claims else None
            is_senior = (site != origin, site) < own_rank
            could_send = alias in peer.profile.destinations
            if site in peers.awaited and (
                site == origin or (could_send and is_from_before)
            ):
                return site
            if claim is Claim.SENDING and (is_senior or not is_under_way):
                return site
            if is_under_way or not is_senior:
                continue
            # Another site's quiet hours or digest do not hold what is critical here.
            if claim is Claim.HELD and delivery.priority is Priority.CRITICAL:
                continue
            if claim is not None or (
                could_send
                and (
                    is_to_come(claims, delivery)
                    if claims
                    else self._may_yet_report(case, delivery.created_at, now)
                )
            ):
                return site
        return None

    def _involved(self, case: Case) -> Iterator[tuple[str, Peer]]:
        """Return the living sites that have a notification, the origin first."""
        peers = self._peers
        origin = case.notification.site or peers.own.site
        for site in sorted(peers.known, key=lambda each: (each != origin, each)):
            peer = peers.known[site]
            is_there = peers.is_alive(site) or site in peers.awaited
            if is_there and (site == origin or origin in peer.profile.hear):
                yield site, peer

    def _may_yet_report(self, case: Case, since: float, now: float) -> bool:
        """Wait for a site's first word, but not for ever: it may have joined later."""
        until = since + self._peers.own.takeover_after
        if now < until:
            self._ledger.timers.set(case.uid, until)
        return now < until

    def _stand_by(self, case: Case, delivery: Delivery, site: str, now: float) -> None:
        if delivery.reason != (reason := Why.STANDING_BY(site=site)):
            resume = delivery.resume or delivery.reason
            self._dispatcher.move(
                case, delivery, DeliveryState.HELD, now, reason=reason, resume=resume
            )


def take_over(
    home: Home, gates: Gates, case: Case, delivery: Delivery, now: float
) -> Delivery:
    """Return a delivery that stood by as it would be had it not."""
    reason = delivery.resume
    assert reason is not None
    if reason.why in (Why.DIGEST, Why.QUIET_HOURS, Why.SNOOZED):
        return delivery.moved(DeliveryState.HELD, now, reason=reason, resume=None)
    ours = delivery.moved(
        DeliveryState.WAITING, now, reason=reason, resume=None, due_at=now
    )
    person = home.roster.people.get(delivery.person or "")
    hold = gates.pause(person, case.notification, delivery.priority, now)
    return ours.held(hold, now) if hold else ours


def _needless(case: Case, delivery: Delivery, key: str) -> Reason | None:
    """Return why another site has made a delivery needless, if one has."""
    number = reminder_number(delivery) if delivery.resume else 0
    address = key[key.rindex("|") :]
    for site, claims in case.claims.items():
        if (
            claims.deliveries.get(key) is Claim.MADE
            or 0 < number <= claims.reminders - REMINDERS_CLAIMED
        ):
            return Why.SENT_ELSEWHERE(site=site)
        # It has left this reminder out, because of a snooze or an outage.
        if (
            0 < number <= claims.reminders
            and key not in claims.deliveries
            and any(
                other.endswith(address) and claim in (Claim.HELD, Claim.SENDING)
                for other, claim in claims.deliveries.items()
            )
        ):
            return Why.STILL_WAITING()
    return None
