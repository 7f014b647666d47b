"""Builds the reports that sites exchange, free of anything that is local to one site."""

from collections.abc import Callable
from dataclasses import replace
from typing import Final

from ..model.bulletin import CaseReport
from ..model.case import ROUNDS_KEPT, Case
from ..model.delivery import (
    PENDING,
    SENDING,
    Cause,
    Delivery,
    DeliveryState,
    Round,
    RoundKind,
)
from ..model.facts import Answered, Resolved
from ..model.holds import Ending
from ..model.notification import HOME, Kind, Notification, Priority
from ..model.problem import NO_PROBLEM
from ..model.site_claims import Claim, Claims, shared_round

# Gives the keyed hash by which every site knows a destination.
type Alias = Callable[[str], str]

# A report lists only this many of the latest reminders, since memory keeps no more.
REMINDERS_CLAIMED: Final = ROUNDS_KEPT


def site_node(site: str) -> str:
    """Return where a site's notifications enter the tree."""
    return f"site:{site}"


def is_shared(notification: Notification) -> bool:
    """Return whether a notification is for other sites too."""
    if notification.site is not None:
        return True
    return (
        notification.kind is Kind.EVENT
        and notification.to is None
        # "Site X is silent" is not shared, since each site detects that for itself.
        and not notification.source.startswith(site_node(""))
        # A notification with an unknown source is for this site's admins only.
        and (
            not notification.source_problem
            or notification.priority is Priority.CRITICAL
        )
    )


def claim_key(delivery: Delivery, alias: Alias) -> str:
    """Return the key by which all sites know one round's delivery to one destination."""
    return f"{shared_round(delivery.round)}|{alias(delivery.destination or '')}"


def reminder_number(delivery: Delivery) -> int:
    """Return which reminder a delivery belongs to, or 0."""
    return delivery.round.number if delivery.round.kind is RoundKind.REMINDER else 0


def is_to_come(claims: Claims, delivery: Delivery) -> bool:
    """Return whether a site has yet to run a delivery's round."""
    if number := reminder_number(delivery):
        return RoundKind.REMINDER in claims.to_come and claims.reminders < number
    return shared_round(delivery.round) in claims.to_come


def report_on(
    case: Case, site: str, alias: Alias, now: float, version: int
) -> CaseReport:
    """Return this site's report on a case."""
    answer, resolution = case.facts.answer, case.facts.resolution
    return CaseReport(
        notification=_as_heard(case.notification, site),
        claims=Claims(
            uid=case.uid,
            site=site,
            version=version,
            deliveries=_claims(case, alias),
            to_come=_to_come(case),
            reminders=case.plan.reminders,
            silence=case.plan.silence,
            problem=NO_PROBLEM if case.notification.site else case.problem,
        ),
        answer=answer and _from(site, answer),
        resolution=resolution and _from(site, replace(resolution, by=None)),
        at=now,
        referrals=tuple(_from(site, each) for each in case.facts.referrals),
    )


def shifted(report: CaseReport, by: int, clock_offset: int) -> CaseReport:
    """Return a report with its times shifted by some seconds.

    Sites exchange wall-clock times, while each engine runs on its own steady clock.
    """
    notification, silence = report.notification, report.claims.silence
    answer, resolution = report.answer, report.resolution
    problem, cleared = report.claims.problem, report.claims.problem.cleared
    problem = replace(
        problem,
        cleared=cleared and replace(cleared, at=cleared.at + by),
        ring_at=problem.ring_at and problem.ring_at + by,
    )
    return replace(
        report,
        notification=replace(
            notification,
            occurred_at=notification.occurred_at + by,
            raised_at=notification.raised_at + by,
            expires_at=notification.expires_at and notification.expires_at + by,
            clock_offset=clock_offset,
        ),
        claims=replace(
            report.claims,
            silence=silence and replace(silence, until=silence.until + by),
            problem=problem,
        ),
        answer=answer and replace(answer, at=answer.at + by),
        resolution=resolution and replace(resolution, at=resolution.at + by),
        referrals=tuple(replace(each, at=each.at + by) for each in report.referrals),
    )


def disclaimer(report: CaseReport, site: str, version: int) -> CaseReport:
    """Return a report in which a site says that it will do nothing."""
    claims = Claims(
        uid=report.claims.uid,
        site=site,
        version=version,
        deliveries={},
        to_come=(),
        reminders=0,
    )
    return replace(report, claims=claims)


def _from[F: Answered | Resolved](site: str, fact: F) -> F:
    return fact if fact.site else replace(fact, site=site)


def _as_heard(notification: Notification, site: str) -> Notification:
    """Return a notification as other sites store it, without its local details."""
    if notification.site is not None:
        return replace(notification, priority=notification.raised_priority, group=None)
    priority = max(notification.priority, notification.raised_priority)
    place, thread = notification.place, notification.thread
    url, image = notification.url or "", notification.image or ""
    return replace(
        notification,
        site=site,
        source=site_node(site),
        path=(site_node(site), HOME),
        place=f"{place} ({site})" if place else site,
        source_problem=None,
        priority=priority,
        raised_priority=priority,
        # One site's `garage` must not replace another's.
        thread=thread and f"{site}/{thread}",
        data={key: value for key, value in notification.data.items() if key != "tag"},
        via=None,
        raised_by=None,
        group=None,
        url=url if "://" in url else None,
        image=image if "://" in image else None,
    )


def _claims(case: Case, alias: Alias) -> dict[str, Claim]:
    claims: dict[str, Claim] = {}
    for delivery in case.messages():
        hold = None if delivery.standby else delivery.hold
        if delivery.state in SENDING or (hold and hold.traits.is_sending):
            claim = Claim.SENDING
        elif delivery.state is DeliveryState.HELD:
            claim = Claim.STANDING_BY if delivery.standby else Claim.HELD
        elif (delivery.has_told or delivery.ending is Ending.CALMED) and not (
            0 < reminder_number(delivery) <= case.plan.reminders - REMINDERS_CLAIMED
        ):
            claim = Claim.MADE
        else:
            continue
        key = claim_key(delivery, alias)
        claims[key] = max(claim, claims.get(key, claim))
    return claims


def _to_come(case: Case) -> tuple[str, ...]:
    rounds = [
        shared_round(escalation.round(step + 1))
        for escalation in case.plan.escalations
        for step in range(escalation.done, len(escalation.steps))
    ]
    if case.problem.ring_at is not None:
        rounds.append(str(Round(RoundKind.RETURN, case.problem.returns + 1)))
    if case.problem.is_rechecked:
        rounds.append(str(Round(RoundKind.DAILY, case.problem.daily_reminders + 1)))
    if case.plan.remind_at is not None:
        rounds.append(RoundKind.REMINDER)
    # Whoever a step reaches will be told who has answered.
    if (case.unanswered and case.plan.escalations) or any(
        each.cause is Cause.STEP and each.state in PENDING for each in case.deliveries
    ):
        rounds.append(RoundKind.UPDATE)
    if case.facts.resolution is None:
        rounds.append(RoundKind.ALL_CLEAR)
    return tuple(rounds)
