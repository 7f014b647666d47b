"""Keeps a holiday's cover in the plans of the notifications that need cover."""

from dataclasses import dataclass

from ..model.case import Case
from ..model.facts import State
from ..routing.intake import Intake
from ..routing.rules import Ruling
from ..state.ledger import Ledger


@dataclass
class HolidayCover:
    """Follows a holiday's start, change and end while a notification is under way."""

    ledger: Ledger
    intake: Intake

    def review(self, case: Case, now: float) -> None:
        """Tell a new cover of an unanswered problem, and stop reminding a former one."""
        if not case.plan.needs_cover:
            return
        notification, directives = case.notification, case.plan.directives
        others = tuple(each for each in directives if not each.for_cover)
        cover = self.intake.rulebook.cover(notification.priority, now)
        if cover and cover in directives:
            return
        # A problem that is over is no news. If it returns, the case is reviewed again.
        if cover and case.state is State.OPEN and not case.problem.cleared:
            self.ledger.replan(case, directives=(*others, cover))
            self.intake.repeat(case, Ruling(notification, [cover], []), now)
        elif others != directives:
            self.ledger.replan(case, directives=others)
