"""Pauses a notification's steps and reminders while it is held for everybody."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from ..admission.candidate import Moment
from ..model.case import Case
from ..model.delivery import UNDER_WAY, Delivery
from ..model.holds import HoldKind
from ..model.site_claims import Silenced
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger
from ..state.runtime_settings import RuntimeSettings


@dataclass
class PausedClock:
    """Stops the escalation clock during a silence, suppression, debounce or arrival hold."""

    ledger: Ledger
    settings: RuntimeSettings
    dispatcher: Dispatcher
    readmit: Callable[[Case, Delivery, float], None]

    def review(self, case: Case, now: float) -> None:
        """Stop or restart a case's clock, and check its deliveries against the gates again."""
        notification, plan = case.notification, case.plan
        if notification.conduct:
            # When this incident begins or ends, review the incidents that it
            # suppresses.
            for other in self.ledger.suppressible(case):
                if other.facts.open and self._defers(other, now) != other.plan.deferred:
                    self.ledger.touch(other)
        if not case.is_event or not (plan.deferred or case.facts.open):
            return
        deferred = case.facts.open and self._defers(case, now)
        silence = self._silence(case, now) if deferred else None
        if (deferred, silence) == (plan.deferred, plan.silence):
            return
        since = plan.deferred_at or now
        self.ledger.replan(
            case, deferred_at=since if deferred else None, silence=silence
        )
        for each in list(case.deliveries):
            if each.hold and each.hold.traits.stops_clock and not each.standby:
                self.readmit(case, each, now)
            elif each.is_queued and not self.dispatcher.lanes.in_flight(each.key):
                self.dispatcher.readmit(case, each, Moment.AGAIN, now)
        if not deferred:
            # The silence may have ended earlier, while Home Assistant was down.
            ended = min(now, plan.silence.until) if plan.silence else now
            self._start_clock(case, ended - since, now)

    def deadlines(self, case: Case) -> Iterator[float]:
        """Return when a case's silence ends."""
        if silence := case.plan.silence:
            yield silence.until

    def _defers(self, case: Case, now: float) -> bool:
        pending = [each.hold for each in case.messages() if each.state in UNDER_WAY]
        return bool(
            self._silence(case, now)
            or case.problem.is_untold
            or self.ledger.suppressor_of(case.notification)
            or (
                pending
                and all(hold and hold.kind is HoldKind.ARRIVAL for hold in pending)
            )
        )

    def _silence(self, case: Case, now: float) -> Silenced | None:
        notification = case.notification
        if found := self.settings.silence_of(notification, notification.priority, now):
            return Silenced(found.until, found.include_critical)
        until = case.silenced_at_origin(notification.priority)
        return Silenced(until, include_critical=False) if until > now else None

    def _start_clock(self, case: Case, held_for: float, now: float) -> None:
        """Restart the clock, moved on by the time spent on hold.

        If someone had already been told, a reminder that fell due meanwhile runs at
        once.
        """
        plan = case.plan
        was_told = any(each.has_told for each in case.messages())
        remind_at = plan.remind_at and (
            max(plan.remind_at, now) if was_told else plan.remind_at + held_for
        )
        clock = (plan.clock or case.notification.raised_at) + held_for
        self.ledger.replan(case, clock=clock, remind_at=remind_at)
