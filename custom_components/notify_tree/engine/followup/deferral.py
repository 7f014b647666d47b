"""While a notification is held for everybody, its clock stands still."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Final

from ..admission.candidate import Moment
from ..model.case import Case
from ..model.delivery import UNDER_WAY, Delivery
from ..model.holds import HoldKind
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger
from ..state.settings import Settings

_DEFERRING: Final = frozenset({HoldKind.SILENCE, HoldKind.SUPPRESSION})


@dataclass
class Deferral:
    """Follows silences, suppressions and the wait for someone to come home."""

    ledger: Ledger
    settings: Settings
    dispatcher: Dispatcher
    readmit: Callable[[Case, Delivery, float], None]

    def review(self, case: Case, now: float) -> None:
        """Stop or start a case's clock, and let go of what a hold that is over has held."""
        notification, plan = case.notification, case.plan
        if notification.conduct:
            # The incidents that it suppresses must follow when it begins and ends.
            for other in self.ledger.suppressible(case):
                if (
                    other.standing.open
                    and self._defers(other, now) != other.plan.deferred
                ):
                    self.ledger.touch(other)
        if not case.is_event or not (plan.deferred or case.standing.open):
            return
        deferred = case.standing.open and self._defers(case, now)
        until = self._silenced_until(case, now) if deferred else 0
        if (deferred, until) == (plan.deferred, plan.silenced_until):
            return
        self.ledger.replan(case, deferred=deferred, silenced_until=until)
        for each in list(case.deliveries):
            if each.hold and each.hold.kind in _DEFERRING and not each.standby:
                self.readmit(case, each, now)
            elif each.is_queued and not self.dispatcher.lanes.in_flight(each.key):
                self.dispatcher.readmit(case, each, Moment.AGAIN, now)
        if not deferred:
            self._start_clock(case, now)

    def deadlines(self, case: Case) -> Iterator[float]:
        """Return when a case's silence ends."""
        yield case.plan.silenced_until

    def _defers(self, case: Case, now: float) -> bool:
        pending = [each.hold for each in case.messages() if each.state in UNDER_WAY]
        return bool(
            self._silenced_until(case, now)
            or self.ledger.suppressor_of(case.notification)
            or (
                pending
                and all(hold and hold.kind is HoldKind.ARRIVAL for hold in pending)
            )
        )

    def _silenced_until(self, case: Case, now: float) -> float:
        notification = case.notification
        silence = self.settings.silence_of(notification, notification.priority, now)
        until = max(silence.until if silence else 0, case.silenced_at_origin)
        return until if until > now else 0

    def _start_clock(self, case: Case, now: float) -> None:
        """Count the next step from now. What was told before is told again at once."""
        plan, gaps = case.plan, case.notification.repeat
        done = [
            each.steps[each.done - 1].after for each in plan.escalations if each.done
        ]
        was_told = any(each.has_told for each in case.messages())
        remind_at = plan.remind_at and (now if was_told else now + gaps[0])
        self.ledger.replan(case, clock=now - max(done, default=0), remind_at=remind_at)
