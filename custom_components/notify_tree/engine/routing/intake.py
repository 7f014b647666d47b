"""Takes in a notification: applies the rules, drops repeats, and sends the first round."""

from dataclasses import dataclass, replace
from typing import Final

from ..model.case import Case
from ..model.decisions import Fault
from ..model.delivery import UNDER_WAY
from ..model.facts import LeftOut, State
from ..model.holds import Ending
from ..model.notification import HOUR, MINUTE, Kind, Notification, Priority
from ..model.plan import Directive, Plan
from ..model.policy import IN_SCOPE, Audience
from ..model.problem import NO_PROBLEM, Problem
from ..model.reasons import Why
from ..state.ledger import DEDUP_WINDOW, Ledger
from .grouping import GroupAssigner
from .rounds import Rounds
from .router import Route, Router
from .rules import Rulebook, Ruling, without_rules
from .threads import Threads

MOST_LEFT_OUT: Final = 50
ALARM_REPEAT: Final = (*[10 * MINUTE] * 3, 30 * MINUTE, HOUR, HOUR, 4 * HOUR)
ALARM_RECHECK: Final = 30 * MINUTE


@dataclass
class Intake:
    """Deduplicates by id, applies the rules and starts the plan."""

    ledger: Ledger
    rulebook: Rulebook
    router: Router
    threads: Threads
    rounds: Rounds
    group_assigner: GroupAssigner

    def rule_on(self, draft: Notification, ack: bool | None) -> Ruling:
        """Apply the rules to a notification as it was raised."""
        draft = self.threads.without_protected_thread(draft)
        if (
            draft.alert
            and draft.priority is Priority.CRITICAL
            and self.router.home.roster.names_nobody_known(
                Audience(draft.to or IN_SCOPE.names)
            )
        ):
            draft = replace(draft, to=None)
        try:
            ruling = self.rulebook.apply(draft)
        except Exception as error:
            if draft.priority is not Priority.CRITICAL:
                raise
            # Fail open: if applying the rules raises, send the alarm without them.
            self.ledger.decide(Fault(error))
            ruling = Ruling(draft, [without_rules(draft)], [], needs_cover=not draft.to)
        directives, escalations = ruling.directives, ruling.escalations
        is_off = self.rulebook.settings.is_off
        asked = [d.priority for d in directives if not (d.rule and is_off(d.rule))]
        priority = max(asked, default=draft.priority)
        if ack is None and draft.phone:
            # An adopted push has its caller's buttons. Add our own only if there are
            # steps, which need a way to be stopped.
            ack = bool(escalations)
        elif ack is None:
            ack = draft.kind is Kind.EVENT and (
                priority is Priority.CRITICAL
                or bool(escalations or draft.repeat)
                or self._may_want_answer(draft, directives)
            )
        draft = replace(draft, priority=priority, ack=ack)
        return ruling._replace(notification=_with_alert_defaults(draft))

    def _may_want_answer(
        self, draft: Notification, directives: list[Directive]
    ) -> bool:
        """Return whether an incident lasts until its answer, or a rule may yet escalate it."""
        if draft.conduct and draft.conduct.until_acknowledged:
            return True
        rules = self.router.home.roster.rules
        return draft.incident and any(
            rules[d.rule].is_vital for d in directives if d.rule
        )

    def send_if_rule_enabled(self, case: Case, now: float) -> None:
        """Send an open incident that was skipped for a rule being off, once it is on again."""
        if not case.notification.incident or case.state is not State.OPEN:
            return
        is_off = self.rulebook.settings.is_off
        skipped = [
            d
            for d in case.deliveries
            if d.ending is Ending.RULE_OFF and not is_off(d.rule)
        ]
        if not skipped:
            return
        for each in skipped:
            self.rounds.dispatcher.put(case, replace(each, ending=Ending.COVERED))
        notification, plan = case.notification, case.plan
        ruling = self.rule_on(
            replace(notification, priority=notification.raised_priority),
            notification.ack,
        )
        running = {each.rule for each in plan.escalations}
        self.ledger.replan(
            case,
            clock=plan.clock if running else now,
            escalations=(
                *plan.escalations,
                *(e for e in ruling.escalations if e.rule not in running),
            ),
            directives=tuple(ruling.directives),
        )
        steps = [d for each in plan.escalations for d in each.directives_so_far()]
        self.repeat(case, ruling._replace(directives=ruling.directives + steps), now)

    def plan_again(self, case: Case) -> None:
        """Rebuild a case's damaged plan from the current rules."""
        notification = case.notification
        ruling = self.rule_on(
            replace(notification, priority=notification.raised_priority),
            notification.ack,
        )
        self.ledger.replan(
            case,
            clock=notification.raised_at,
            escalations=tuple(ruling.escalations),
            directives=tuple(ruling.directives),
            needs_cover=ruling.needs_cover,
            remind_at=notification.raised_at + notification.repeat[0]
            if notification.repeat
            else None,
        )

    def original_of(self, ruling: Ruling, now: float) -> Case | None:
        """Return the case of which a notification is a duplicate, if any."""
        notification = ruling.notification
        if notification.id_generated:
            return None
        for case in reversed(self.ledger.with_id(notification.id)):
            original = case.notification
            if not _may_repeat(notification, case) or self._would_tell_others(
                case, ruling, now
            ):
                continue
            is_repeat = (
                notification.raised_at < original.raised_at + DEDUP_WINDOW
                and notification.raised_priority <= original.raised_priority
                and case.facts.resolution is None
                and not original.has_expired(notification.raised_at)
                and not _is_other_alarm(notification, case)
            )
            return case if is_repeat else None
        return None

    def _would_tell_others(self, case: Case, ruling: Ruling, now: float) -> bool:
        """Return whether treating this as a duplicate would send the wrong text to others.

        A duplicate sends the original's text to any new recipients. That must not
        happen if the texts differ, and the original is private or abridged.
        """
        is_public = all(each.shared_via is None for each in case.deliveries)
        if case.has_same_content(ruling.notification) or (
            is_public and case.abridged_from is None
        ):
            return False
        routes = self.router.route(ruling.notification, ruling.directives, now)
        return any(
            route.addresses and route.party not in case.parties for route in routes
        )

    def open(self, ruling: Ruling, now: float, problem: Problem = NO_PROBLEM) -> Case:
        """Start a new case."""
        directives = ruling.directives
        notification = self.group_assigner.join(ruling.notification, directives, now)
        clock, escalations = self.threads.inherit(
            notification,
            ruling.escalations,
            lambda: {r.party for r in self.router.route(notification, directives, now)},
        )
        # The people to whom the thread has already escalated get this notification too.
        caught_up = [d for each in escalations for d in each.directives_so_far()]
        case = self.ledger.open(notification)
        gaps = notification.repeat
        keeps_directives = gaps or notification.incident or ruling.needs_cover
        if escalations or keeps_directives or clock != notification.raised_at:
            plan = Plan(
                clock=clock,
                escalations=tuple(escalations),
                directives=tuple(directives) if keeps_directives else (),
                needs_cover=ruling.needs_cover,
                remind_at=now + gaps[0] if gaps else None,
                problem=problem,
            )
            self.ledger.set_plan(
                case, self.group_assigner.aligned_plan(notification, plan)
            )
        routes = self.router.route(notification, directives + caught_up, now)
        self.rounds.commit(case, routes, now)
        parties = frozenset([route.party for route in routes])
        bystanders = self.router.home.roster.bystanders(notification.path, parties)
        if bystanders and case.is_event and not notification.rehearsal:
            case.left_out = bystanders[:MOST_LEFT_OUT]
            self.ledger.decide(LeftOut(case.uid, case.left_out))
        return case

    def repeat(self, case: Case, ruling: Ruling, now: float) -> None:
        """Send a duplicate only to the destinations that have not had the original."""
        if not case.facts.open or case.replaced:
            return
        routes = self.router.route(ruling.notification, ruling.directives, now)
        _skip_those_told(case, routes)
        news = [
            route
            for route in routes
            if not route.skipped
            or (route.person and route.person.key not in case.parties)
        ]
        if news:
            case.refill(ruling.notification)
        self.rounds.commit(case, news, now)


def _with_alert_defaults(incident: Notification) -> Notification:
    """Fill in what an alert leaves to its priority, which the rules may have raised."""
    if (options := incident.conduct) is None:
        return incident
    is_alarm = incident.priority is Priority.CRITICAL and incident.ack
    if options.until_acknowledged is None:
        options = replace(options, until_acknowledged=is_alarm)
    if options.recheck is None:
        options = replace(options, recheck=ALARM_RECHECK if is_alarm else 0)
    repeats = options.has_default_repeat and is_alarm
    repeat = ALARM_REPEAT if repeats else incident.repeat
    return replace(incident, conduct=options, repeat=repeat)


def _may_repeat(notification: Notification, case: Case) -> bool:
    """Return whether a notification and a case with its id can be the same event."""
    original, raiser = case.notification, notification.raised_by
    # An untrusted user who takes an id first must not make a later alarm count as a repeat.
    first_raiser = original.raised_by
    is_taken = (
        first_raiser is not None and not first_raiser.trusted and first_raiser != raiser
    )
    is_own = original.site == notification.site and case.is_open_to(raiser)
    return is_own and not (is_taken or case.is_protected_from(raiser))


def _is_other_alarm(notification: Notification, case: Case) -> bool:
    """Return whether an alarm must ring despite its id.

    It must if it says something new, or comes long after the first was dealt with.
    """
    if notification.priority is not Priority.CRITICAL:
        return False
    original, answer = case.notification, case.facts.answer
    dealt_with_at = answer.at if answer else original.raised_at
    if not case.unanswered and notification.raised_at >= dealt_with_at + ALARM_RECHECK:
        return True
    if case.abridged_from is not None:
        return not case.has_same_content(notification)
    return any(
        getattr(notification, key) != getattr(original, key)
        for key in ("source", "type", "title", "message")
    )


def _skip_those_told(case: Case, routes: list[Route]) -> None:
    had = {d.destination for d in case.messages() if d.state in UNDER_WAY}
    for route in routes:
        if not route.skipped and (
            route.destination in had
            or not case.facts.open
            or case.parties.get(route.party or "")
        ):
            route.skip(Why.REPEAT())
