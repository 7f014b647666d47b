"""Decides which site sends a delivery: the origin, then the others in order of name."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from ..admission.candidate import Moment
from ..model.case import Case
from ..model.delivery import PENDING, Delivery, DeliveryState
from ..model.holds import Ending, Objection
from ..model.notification import Priority
from ..model.reasons import Why
from ..model.site_claims import Claim
from ..sending.dispatch import Dispatcher
from .peers import Peer, Peers
from .shared_reports import (
    REMINDERS_CLAIMED,
    Alias,
    claim_key,
    is_to_come,
    reminder_number,
)


@dataclass
class Standby:
    """Holds a delivery while another site is handling it. In doubt, this site sends."""

    peers: Peers
    alias: Alias
    dispatcher: Dispatcher

    def review(self, case: Case, now: float) -> None:
        """Hold or drop the deliveries that another site sends, and take over the rest."""
        for delivery in list(case.deliveries):
            if delivery.state not in PENDING or not delivery.is_message:
                continue
            key = claim_key(delivery, self.alias)
            if objection := _needless(case, delivery, key):
                self.dispatcher.withdraw(case, delivery, objection, now)
            elif delivery.bundle or self.dispatcher.lanes.in_flight(delivery.key):
                continue
            elif owner := self._owner(case, delivery, key, now):
                self._stand_by(case, delivery, owner, now)
            elif delivery.standby:
                take_over(self.dispatcher, case, delivery, now)

    def covers(self, case: Case, now: float) -> bool:
        """Return whether this site should hold back its notice that nobody was reached.

        It should if the origin is another site that is up, or if another site has sent
        the notification or may still do so.
        """
        origin = case.notification.site
        if origin is not None and self.peers.is_alive(origin):
            return True
        if any(Claim.MADE in each.deliveries.values() for each in case.claims.values()):
            return True
        return any(
            any(each is not Claim.STANDING_BY for each in claims.deliveries.values())
            if (claims := case.claims.get(site))
            else now < self._report_by(case.notification.raised_at)
            for site, _ in self._involved(case)
        )

    def _owner(
        self, case: Case, delivery: Delivery, key: str, now: float
    ) -> str | None:
        """Return the site that a delivery must wait for, if any."""
        peers, notification = self.peers, case.notification
        origin = notification.site or peers.own.site
        own_rank = (peers.own.site != origin, peers.own.site)
        is_under_way = (
            delivery.state is DeliveryState.WAITING and delivery.tries.made > 0
        )
        is_from_before = notification.site or notification.raised_at < peers.started_at
        alias = self.alias(delivery.destination or "")
        for site, peer in self._involved(case):
            claims = case.claims.get(site)
            claim = claims.deliveries.get(key) if claims else None
            has_precedence = (site != origin, site) < own_rank
            could_send = alias in peer.profile.destinations
            if site in peers.awaited and (
                site == origin or (could_send and is_from_before)
            ):
                return site
            if claim is Claim.SENDING and (has_precedence or not is_under_way):
                return site
            if is_under_way or not has_precedence:
                continue
            # Another site's quiet hours or digest do not hold what is critical here.
            if claim is Claim.HELD and delivery.priority is Priority.CRITICAL:
                continue
            if claim is not None or (
                could_send
                and (
                    is_to_come(claims, delivery)
                    if claims
                    else now < self._report_by(delivery.created_at)
                )
            ):
                return site
        return None

    def _involved(self, case: Case) -> Iterator[tuple[str, Peer]]:
        """Return the living sites that have a notification, the origin first."""
        peers = self.peers
        origin = case.notification.site or peers.own.site
        for site in sorted(peers.known, key=lambda each: (each != origin, each)):
            peer = peers.known[site]
            is_there = peers.is_alive(site) or site in peers.awaited
            if is_there and (site == origin or origin in peer.profile.hear):
                yield site, peer

    def deadlines(self, case: Case) -> list[float]:
        """Return when a case stops waiting for the sites that have not reported."""
        if all(site in case.claims for site, _ in self._involved(case)):
            return []
        rounds = (each.created_at for each in case.deliveries if each.standby)
        return [self._report_by(at) for at in (case.notification.raised_at, *rounds)]

    def _report_by(self, since: float) -> float:
        """Return the deadline for a site's first report. A late joiner may send none."""
        return since + self.peers.own.takeover_after

    def _stand_by(self, case: Case, delivery: Delivery, site: str, now: float) -> None:
        if delivery.reason != (reason := Why.STANDING_BY(site=site)):
            standing_by = delivery.moved(
                DeliveryState.HELD,
                now,
                reason=reason,
                standby=delivery.standby or delivery.reason,
                hold=delivery.hold,
            )
            self.dispatcher.put(case, standing_by)


def take_over(
    dispatcher: Dispatcher, case: Case, delivery: Delivery, now: float
) -> None:
    """End a delivery's standby: put it back in its hold, or else queue it."""
    assert delivery.standby is not None
    if hold := delivery.hold:
        # What ends a silence or a suppression may have happened while it stood by.
        hold = replace(hold, until=now) if hold.traits.stops_clock else hold
        dispatcher.put(case, delivery.stopped(Objection(delivery.standby, hold), now))
    else:
        dispatcher.offer(
            case, delivery.queued(delivery.standby, now), now, Moment.AGAIN
        )


def _needless(case: Case, delivery: Delivery, key: str) -> Objection | None:
    """Return why another site has made a delivery needless, or None."""
    number = reminder_number(delivery) if delivery.standby else 0
    address = key[key.rindex("|") :]
    for site, claims in case.claims.items():
        if (
            claims.deliveries.get(key) is Claim.MADE
            or 0 < number <= claims.reminders - REMINDERS_CLAIMED
        ):
            return Objection(Why.SENT_ELSEWHERE(site=site), Ending.COVERED)
        # The other site has left this reminder out, because of a snooze or an outage.
        if (
            0 < number <= claims.reminders
            and key not in claims.deliveries
            and any(
                other.endswith(address) and claim in (Claim.HELD, Claim.SENDING)
                for other, claim in claims.deliveries.items()
            )
        ):
            return Objection(Why.STILL_WAITING())
    return None
