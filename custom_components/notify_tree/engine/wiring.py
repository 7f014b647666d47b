"""Creates the engine's stages and wires them together."""

from collections.abc import Mapping
from typing import Any

from .admission.table import Admission
from .cluster.membership import Membership
from .followup.after_answer import AfterAnswer
from .followup.answering import Answering
from .followup.budget_warnings import BudgetWarnings
from .followup.clearing import Clearing
from .followup.escalation import Escalator
from .followup.expiry import Expirer
from .followup.fallback import Fallback
from .followup.holiday_cover import HolidayCover
from .followup.key_changes import KeyChanges
from .followup.late_help import LateHelp
from .followup.past_tense import PastTense
from .followup.paused_clock import PausedClock
from .followup.problems import Problems
from .followup.resend_failed import Resender
from .followup.undelivered import UndeliveredNotice
from .holding.backlog import Backlog
from .holding.group_messages import GroupMessages
from .holding.release import Releaser
from .home.interfaces import Evaluator, Home
from .routing.audience import Audiences
from .routing.drafter import Drafter
from .routing.grouping import GroupAssigner
from .routing.intake import Intake
from .routing.rounds import Rounds
from .routing.router import Router
from .routing.rules import Rulebook
from .routing.threads import Threads
from .sending.bundling import Bundler
from .sending.dispatch import Dispatcher
from .sending.receipts import Receipts
from .state.budgets import Budgets
from .state.ledger import Ledger
from .state.runtime_settings import RuntimeSettings
from .state.throttle import Throttles
from .view import View


class Parts:
    """Holds every stage, and has no logic of its own."""

    def __init__(
        self,
        home: Home,
        evaluator: Evaluator,
        drafter: Drafter,
        shelves: Mapping[str, dict[str, Any]],
        now: float,
    ) -> None:
        """Assemble the stages around an empty ledger."""
        self.home = home
        self.evaluator = evaluator
        self.ledger = ledger = Ledger(shelves)
        settings, throttles = (
            RuntimeSettings(home, ledger.memory),
            Throttles(ledger.memory),
        )
        self.admission = admission = Admission(
            home, ledger, settings, throttles, Budgets(ledger.memory)
        )
        self.dispatcher = dispatcher = Dispatcher(admission)
        self.receipts = Receipts(home, ledger, dispatcher)
        self.drafter = drafter
        audiences = Audiences(home, evaluator, ledger)
        self.threads = threads = Threads(ledger, dispatcher)
        router = Router(home, audiences, admission)
        rounds = Rounds(evaluator, dispatcher, throttles, threads)
        rulebook = Rulebook(home, evaluator, settings)
        self.intake = Intake(
            ledger, rulebook, router, threads, rounds, GroupAssigner(ledger, settings)
        )
        self.bundler = bundler = Bundler(home, evaluator, ledger, dispatcher)
        groups = GroupMessages(home, ledger, dispatcher, bundler)
        self.releaser = Releaser(ledger, admission, dispatcher, bundler, groups)
        self.backlog = Backlog(home, ledger, dispatcher.lanes, bundler)
        self.paused_clock = PausedClock(
            ledger, settings, dispatcher, self.releaser.readmit
        )
        self.fallback = Fallback(
            home, ledger, router, rounds, dispatcher, started_at=now
        )
        self.undelivered = UndeliveredNotice(
            ledger, router, rounds, drafter, self.intake, started_at=now
        )
        self.escalator = Escalator(ledger, router, rounds, self.undelivered, now)
        past = PastTense(admission, evaluator)
        self.problems = Problems(
            home,
            admission,
            ledger,
            dispatcher,
            drafter,
            self.intake,
            self.escalator,
            past,
        )
        self.clearing = Clearing(home, ledger, drafter, audiences, self.threads)
        self.after_answer = AfterAnswer(home, dispatcher, past)
        self.budget_warnings = BudgetWarnings(
            home, admission.budgets, drafter, self.intake
        )
        self.answering = Answering(
            home, ledger, admission, dispatcher, LateHelp(drafter, self.intake)
        )
        self.holiday_cover = HolidayCover(ledger, self.intake)
        self.expirer = Expirer(ledger, dispatcher)
        self.resender = Resender(admission, dispatcher)
        self.key_changes = KeyChanges(ledger, dispatcher, throttles)
        self.cluster = Membership()
        self.view = View(
            ledger,
            dispatcher.lanes,
            dispatcher.inquiries,
            settings,
            rulebook,
            admission.budgets,
        )
