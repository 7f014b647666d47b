"""The admins are told once when a destination's daily budget is nearly spent."""

from dataclasses import dataclass

from ...phrases import say
from ..home.interfaces import Home
from ..model.notification import BUDGET_TYPE, Priority, Request
from ..model.policy import FixedAudience
from ..routing.drafter import Drafter
from ..routing.intake import Intake
from ..state.budgets import Budgets


@dataclass
class BudgetWarnings:
    """Raises the warnings. They are high priority, so a nearly spent quota passes them."""

    home: Home
    budgets: Budgets
    drafter: Drafter
    intake: Intake

    def send(self, now: float) -> None:
        """Raise a warning for each budget that has just run low."""
        while self.budgets.nearly_spent:
            last = self.budgets.nearly_spent.pop()
            person = self.home.roster.people.get(last.person or "")
            request = Request(
                type=BUDGET_TYPE,
                title=say("budget.title"),
                message=say(
                    "budget.personal" if person else "budget.shared",
                    channel=last.channel,
                    name=person.name if person else "",
                ),
                priority=Priority.HIGH,
                to=(FixedAudience.ADMINS,),
            )
            draft = self.drafter.draft(request, now)
            self.intake.open(self.intake.rule_on(draft, False), now)
