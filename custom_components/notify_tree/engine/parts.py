"""The engine's stages, and what each is given of the others."""

from collections.abc import Mapping
from typing import Any

from .admission.table import Admission
from .cluster.membership import Membership
from .followup.answering import Answering
from .followup.closing import Closer
from .followup.deferral import Deferral
from .followup.escalation import Escalator
from .followup.fallback import Fallback
from .followup.flapping import Steadier
from .followup.lapsing import Lapser
from .followup.renaming import Renamer
from .followup.resending import Resender
from .followup.undelivered import UndeliveredNotice
from .holding.backlog import Backlog
from .holding.group_messages import GroupMessages
from .holding.release import Releaser
from .holding.summariser import Summariser
from .home.questions import Evaluator, Home
from .routing.audience import Audiences
from .routing.drafter import Drafter
from .routing.grouping import Joiner
from .routing.intake import Intake
from .routing.rounds import Rounds
from .routing.router import Router
from .routing.rules import Rulebook
from .routing.threads import Threads
from .sending.dispatch import Dispatcher
from .sending.receipts import Receipts
from .state.ledger import Ledger
from .state.overrides import Overrides
from .state.quotas import Quotas
from .state.throttle import Throttles
from .view import View


class Parts:
    """Only wiring."""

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
        settings, throttles = Overrides(home, ledger.memory), Throttles(ledger.memory)
        self.admission = admission = Admission(
            home, ledger, settings, throttles, Quotas(ledger.memory)
        )
        self.dispatcher = dispatcher = Dispatcher(admission)
        self.receipts = Receipts(home, ledger, dispatcher)
        self.drafter = drafter
        self.audiences = Audiences(home, evaluator, ledger)
        self.threads = threads = Threads(ledger, dispatcher)
        router = Router(home, self.audiences, admission)
        rounds = Rounds(evaluator, dispatcher, throttles, threads)
        rulebook = Rulebook(home, evaluator, settings)
        self.intake = Intake(
            ledger, rulebook, router, threads, rounds, Joiner(ledger, settings)
        )
        self.summariser = Summariser(home, evaluator, ledger, dispatcher, drafter)
        groups = GroupMessages(ledger, admission, dispatcher, self.summariser)
        self.releaser = Releaser(ledger, admission, dispatcher, self.summariser, groups)
        self.backlog = Backlog(home, ledger, dispatcher, self.summariser)
        self.deferral = Deferral(ledger, settings, dispatcher, self.releaser.readmit)
        self.steadier = Steadier(ledger)
        self.fallback = Fallback(
            home, ledger, router, rounds, dispatcher, started_at=now
        )
        self.alarm = UndeliveredNotice(ledger, router, rounds, started_at=now)
        self.escalator = Escalator(ledger, router, rounds, self.alarm, now)
        self.closer = Closer(home, dispatcher)
        self.answering = Answering(home, ledger, admission, dispatcher)
        self.lapser = Lapser(ledger, dispatcher)
        self.resender = Resender(admission, dispatcher)
        self.renamer = Renamer(ledger, dispatcher, throttles)
        self.cluster = Membership()
        self.view = View(ledger, dispatcher.lanes, settings, rulebook)
