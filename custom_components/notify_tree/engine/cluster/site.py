"""Cluster membership: sends and merges reports, and notices silent sites."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Final, override

from ...phrases import say
from ..home.interfaces import Home
from ..home.roster import Roster, destinations
from ..model.bulletin import Bulletin, CaseReport, Profile
from ..model.case import Case
from ..model.decisions import Decision, Progress
from ..model.delivery import Delivery
from ..model.facts import Answered, Resolved
from ..model.notification import (
    SYSTEM,
    Actor,
    ActorKind,
    Notification,
    Priority,
    Request,
    Text,
)
from ..model.problem import Problem
from ..model.site_claims import Claim, Claims
from ..routing.drafter import Drafter
from ..routing.intake import Intake
from ..sending.dispatch import DEFAULT_LIFETIME, Dispatcher
from ..state.ledger import Ledger
from .gossip import Gossip
from .membership import Membership
from .peers import Peers
from .shared_reports import Alias, disclaimer, is_shared, report_on, shifted, site_node
from .standby import Standby

SITE_SILENT: Final = "notify_tree.site_silent"


class Site(Membership):
    """The engine's membership while `cluster:` is set."""

    def __init__(
        self,
        profile: Profile,
        alias: Alias,
        *,
        home: Home,
        ledger: Ledger,
        dispatcher: Dispatcher,
        drafter: Drafter,
        intake: Intake,
        now: float,
    ) -> None:
        """Assemble the parts."""
        self._alias = alias
        self._home = home
        self._ledger = ledger
        self._drafter = drafter
        self._intake = intake
        self._peers = Peers(profile, ledger.memory, now)
        self._gossip = Gossip(self._peers, ledger.memory, now)
        self._standby = Standby(self._peers, alias, dispatcher)
        # Cases to report on though they have not changed. At a start, any case may have
        # a change that was never published.
        self._to_report = {
            uid for uid, case in ledger.cases.items() if _is_awaited(case)
        }
        self._roster: Roster | None = None
        # The peers' state when the cases were last reviewed. A change reviews them
        # again.
        self._peer_state: object = None

    @property
    @override
    def next_wake(self) -> float:
        return min([self._gossip.beat_at, *self._peers.deadlines])

    @property
    def catching_up(self) -> bool:
        """Return whether another site may yet tell of what happened while we were away."""
        return bool(self._peers.awaited)

    def is_online(self, site: str) -> bool:
        """Return whether a site has sent a heartbeat in this run, and is not silent now."""
        return self._peers.is_online(site)

    def reconnected(self) -> None:
        """Publish again whatever may not have left while the broker was away."""
        self._gossip.reconnected()

    def receive(self, bulletin: Bulletin, now: float) -> None:
        """Take another site's bulletin. The caller first recalls any stored case for it."""
        before = self._peers.known.get(site := bulletin.profile.site)
        report = self._gossip.receive(bulletin, now)
        if before and self._peers.known[site].acked < before.acked:
            # The other site has lost its database, or gone back to a backup.
            self._to_report |= {case.uid for case in self._ledger.live_cases()}
        if report is None:
            return
        report = shifted(report, -self._home.clock_offset, self._home.clock_offset)
        case = self._ledger.cases.get(report.claims.uid)
        if case := case or self._adopt(report, now):
            self._merge(case, report, now)
        elif report.notification.site == self._peers.own.site:
            # This site has lost the case, so nobody should wait for us.
            self._gossip.add(partial(disclaimer, report, self._peers.own.site), now)

    @override
    def check_peers(self, now: float) -> None:
        peers = self._peers
        peers.follow_clock(now)
        if self._roster is not self._home.roster:
            self._roster = self._home.roster
            self._announce_destinations(self._roster)
        peer_state = (
            set(peers.awaited),
            {
                site: (peers.is_alive(site), peers.is_online(site))
                for site in peers.own.hear
            },
            {
                site: (peers.is_alive(site), p.profile)
                for site, p in peers.known.items()
            },
        )
        if peer_state != self._peer_state:
            self._peer_state = peer_state
            for case in list(self._ledger.cases.values()):
                self._ledger.touch(case)
            self._raise_silences(now)

    @override
    def review(self, case: Case, now: float) -> None:
        if is_shared(case.notification):
            self._standby.review(case, now)
        if case.notification.site and case.notification.conduct and case.is_wrong:
            # If the origin is silent, we would never learn that its problem has
            # cleared. Mark the problem as having no data, so that it suppresses
            # nothing.
            claims = self._origins_claims(case)
            has_data = claims is not None and claims.problem.has_data
            self._ledger.replan(case, problem=replace(case.problem, has_data=has_data))

    @override
    def awaits(self, case: Case) -> bool:
        return case.notification.site in self._peers.awaited

    @override
    def covers(self, case: Case, now: float) -> bool:
        return is_shared(case.notification) and self._standby.covers(case, now)

    @override
    def deadlines(self, case: Case) -> Iterable[float]:
        return self._standby.deadlines(case) if is_shared(case.notification) else ()

    @override
    def tell(self, decisions: Iterable[Decision], now: float) -> list[Bulletin]:
        changes = (Notification, Delivery, Progress, Answered, Resolved)
        changed = {each.uid for each in decisions if isinstance(each, changes)}
        changed |= self._to_report & self._ledger.cases.keys()
        self._to_report.clear()
        # Newest first. Otherwise another site could see an old delivery withdrawn
        # before it learns of the replacement, and take that delivery over.
        for uid in sorted(changed, reverse=True):
            if is_shared((case := self._ledger.cases[uid]).notification):
                site = self._peers.own.site
                self._gossip.add(partial(report_on, case, site, self._alias, now), now)
        offset = self._home.clock_offset
        return [
            replace(each, report=each.report and shifted(each.report, offset, 0))
            for each in self._gossip.take_bulletins(now)
        ]

    def _origins_claims(self, case: Case) -> Claims | None:
        """Return what the site that raised a case says of it, unless that site is silent."""
        origin = case.notification.site or ""
        return case.claims.get(origin) if self._peers.is_alive(origin) else None

    def _adopt(self, report: CaseReport, now: float) -> Case | None:
        heard = report.notification
        if heard.site not in self._peers.own.hear:
            return None
        if self._is_outdated(heard):
            return None
        self._drafter.advance_past(heard.uid)
        heard = replace(heard, raised_by=Actor(ActorKind.SITE, heard.site, heard.site))
        if now >= (stale_at := heard.raised_at + DEFAULT_LIFETIME) and not (
            heard.expires_at or heard.incident or heard.wants_answer
        ):
            heard = replace(heard, expires_at=stale_at)
        # Keep the origin's `ack` if it is set or the notification is critical.
        # Otherwise let our own rules decide whether to ask for an answer.
        ack = heard.ack if heard.ack or heard.priority is Priority.CRITICAL else None
        return self._intake.open(
            self._intake.rule_on(heard, ack), now, report.claims.problem
        )

    def _is_outdated(self, heard: Notification) -> bool:
        """Return whether a newer notification of the same thread has arrived first."""
        return heard.thread is not None and any(
            newer.uid > heard.uid
            and (
                newer.notification.priority >= heard.priority or not heard.wants_answer
            )
            for newer in self._ledger.in_thread(heard.thread)
        )

    def _merge(self, case: Case, report: CaseReport, now: float) -> None:
        for fact in (report.answer, report.resolution, *report.referrals):
            if fact:
                self._ledger.record(case, fact)
        facts = case.facts
        if (facts.answer and not report.answer) or (
            facts.resolution and not report.resolution
        ):
            self._to_report.add(case.uid)
        claims = report.claims
        previous = case.claims.get(claims.site)
        if previous is None or previous.version < claims.version:
            case.claims[claims.site] = claims
            self._ledger.decide(claims)
            if claims.site == case.notification.site and case.notification.conduct:
                self._follow_problem(case, claims.problem, now)
            self._ledger.touch(case)
        # After downtime, continue from the other sites' reminder count.
        if (
            case.plan.remind_at is not None
            and case.plan.reminders < claims.reminders - 1
        ):
            self._ledger.replan(case, reminders=claims.reminders - 1)

    def _follow_problem(self, case: Case, problem: Problem, now: float) -> None:
        """Copy the origin's problem state, and ring here for a return that rang there."""
        local = case.problem
        if problem.returns > local.returns and not local.is_untold:
            problem = replace(problem, returns=problem.returns - 1, ring_at=now)
        elif problem.returns < local.returns:
            # This site has already rung for the return, slightly ahead of the origin.
            problem = replace(
                problem, returns=local.returns, ring_at=None, is_untold=False
            )
        reminders = max(local.daily_reminders, problem.daily_reminders - 1)
        self._ledger.replan(case, problem=replace(problem, daily_reminders=reminders))

    def _announce_destinations(self, roster: Roster) -> None:
        reached = frozenset(
            self._alias(destination)
            for channel in roster.channels.values()
            if channel.enabled
            for person in (None, *roster.people.values())
            for destination in destinations(channel, person)
        )
        if reached != self._peers.own.destinations:
            self._peers.own = replace(self._peers.own, destinations=reached)
            self._gossip.beat_soon()

    def _raise_silences(self, now: float) -> None:
        raised = silences(self._ledger)
        for site in self._peers.own.hear:
            case = raised.pop(site_node(site), None)
            if case is None and site in self._peers.silent:
                draft = self._drafter.draft(_silence_of(site), now)
                self._intake.open(self._intake.rule_on(draft, None), now)
            elif case is not None and self._peers.is_online(site):
                back = Text(say("site.back.title", site=site), say("site.back"))
                self._ledger.record(
                    case, Resolved(uid=case.uid, at=now, all_clear=back, by=SYSTEM)
                )
        for case in raised.values():
            self._ledger.record(case, Resolved(uid=case.uid, at=now, by=SYSTEM))


def silences(ledger: Ledger) -> dict[str, Case]:
    """Return the open "site is silent" incidents, by the site's node."""
    return {
        case.notification.source: case
        for case in ledger.live_cases()
        if case.notification.type == SITE_SILENT
        and case.notification.incident
        and case.facts.resolution is None
    }


def _is_awaited(case: Case) -> bool:
    return any(
        Claim.STANDING_BY in each.deliveries.values() for each in case.claims.values()
    )


def _silence_of(site: str) -> Request:
    return Request(
        type=SITE_SILENT,
        source=site_node(site),
        title=say("site.silent.title", site=site),
        message=say("site.silent"),
        priority=Priority.HIGH,
        thread=f"{SITE_SILENT}.{site}",
        incident=True,
    )
