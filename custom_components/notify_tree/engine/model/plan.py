"""A case's plan: whom to tell, and the steps and reminders still to come."""

from dataclasses import dataclass
from typing import Final

from .delivery import FIRST_ROUND, Cause, Round, RoundKind
from .notification import Priority
from .policy import IN_SCOPE, Audience, Digest, Step, Throttle
from .problem import NO_PROBLEM, Problem
from .reasons import Reason, Why
from .site_claims import Silenced


@dataclass(frozen=True, slots=True, kw_only=True)
class Directive:
    """One instruction to tell an audience. A round merges all that it is given."""

    cause: Cause = Cause.RAISE
    reason: Reason
    priority: Priority
    to: Audience = IN_SCOPE
    via: tuple[str, ...] | None = None
    # `via` came from the caller. An unknown channel is then just recorded as skipped.
    # An alarm's or a configured `via` that names no channel falls back to the personal ones.
    via_by_caller: bool = False
    rule: str | None = None
    template: str | None = None
    # A step's own words, as the source of a template.
    message: str | None = None
    throttle: Throttle | None = None
    digest: Digest | None = None
    # It tells a holiday's cover.
    for_cover: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Escalation:
    """A rule's steps as they were at the raising, and how many have run."""

    first: Directive
    steps: tuple[Step, ...]
    done: int = 0
    # The `done` steps ran for an older notification of the thread. This notification's
    # first round told those steps' people.
    joined: bool = False

    @property
    def rule(self) -> str:
        """Return the name of the rule that escalates."""
        return self.first.rule or ""

    @property
    def finished(self) -> bool:
        """Return whether every step has run."""
        return self.done >= len(self.steps)

    def round(self, step: int) -> Round:
        """Return a step's round. Steps count from 1."""
        if not step:
            return FIRST_ROUND
        return Round(RoundKind.STEP, step, self.rule, self.steps[step - 1].after)

    def directive(self, step: int) -> Directive:
        """Return a step's directive, which bypasses the rule's digest and throttle."""
        wanted, first = self.steps[step - 1], self.first
        priority = first.priority
        if wanted.priority is not None and priority is not Priority.CRITICAL:
            priority = wanted.priority
        return Directive(
            cause=Cause.STEP,
            reason=Why.STEP(step=str(step), rule=self.rule)
            if self.rule
            else Why.REFERRED(),
            priority=priority,
            to=wanted.to or first.to,
            via=wanted.via,
            rule=first.rule,
            template=first.template,
            message=wanted.message,
        )

    def directives_so_far(self) -> list[Directive]:
        """Return the instructions of the steps that have run."""
        return [self.directive(step + 1) for step in range(self.done)]


@dataclass(frozen=True, slots=True, kw_only=True)
class Plan:
    """A notification's reminders and escalation steps, and an incident's problem."""

    # Steps count from here: when it was raised, or when its thread's first unanswered
    # notification was.
    clock: float = 0
    escalations: tuple[Escalation, ...] = ()
    # The first round's directives, which reminders repeat.
    directives: tuple[Directive, ...] = ()
    # Whether a holiday's cover is to be among them, during a holiday.
    needs_cover: bool = False
    reminders: int = 0
    remind_at: float | None = None
    # How many escalating answers, such as "I need help", have already run their step.
    referrals: int = 0
    # The admins were told that it reached nobody.
    alarmed: bool = False
    problem: Problem = NO_PROBLEM
    # When the step clock was paused, and the silence that paused it, if one did.
    deferred_at: float | None = None
    silence: Silenced | None = None

    @property
    def deferred(self) -> bool:
        """Return whether its steps and reminders are paused."""
        return self.deferred_at is not None

    @property
    def next_step_at(self) -> float | None:
        """Return when the next escalation step is due."""
        return min(
            (
                self.clock + escalation.steps[escalation.done].after
                for escalation in self.escalations
                if not escalation.finished
            ),
            default=None,
        )


NO_PLAN: Final = Plan()
