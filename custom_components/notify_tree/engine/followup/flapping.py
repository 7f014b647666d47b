"""An incident that outlasts its problem: because it flaps, or until its answer."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import inf
from typing import Final

from ..model.case import Case
from ..model.delivery import MADE
from ..model.facts import Resolved, State
from ..model.notification import MINUTE, Notification, Priority
from ..model.plan import Cleared
from ..routing.intake import Ruling
from ..state.ledger import Ledger

# Pairs of a count and a period. An incident flaps when it begins that often.
FLAPS: Final = ((3, MINUTE), (10, 10 * MINUTE))
STEADY_AFTER: Final = 5 * MINUTE
RING_AGAIN_AFTER: Final = 2 * MINUTE

BEGINNINGS: Final = "incident_beginnings"


@dataclass
class Steadier:
    """Makes one incident of an alert's many raises and resolutions when a problem flaps."""

    ledger: Ledger

    def begin(self, ruling: Ruling, now: float) -> Case | Notification:
        """Return the incident that a returning problem belongs to, or else its own."""
        draft = ruling.notification
        conduct, thread = draft.conduct, draft.thread
        if conduct is None or thread is None:
            return draft
        flapping = False
        if conduct.steadies_flapping:
            most, longest = FLAPS[-1]
            times = self.ledger.memory.recur(BEGINNINGS, thread, now, longest, most)
            flapping = any(
                sum(now - at < span for at in times) >= count for count, span in FLAPS
            )
        for case in self.ledger.in_thread(thread):
            if not case.plan.cleared or case.facts.resolution:
                continue
            known, answer = case.notification, case.facts.answer
            is_same = now < case.plan.cleared.at + STEADY_AFTER and not _asks_more(
                ruling, case
            )
            flapping |= known.flapping
            if is_same and (
                case.state is State.OPEN or (answer and known.priority < Priority.HIGH)
            ):
                self.ledger.replan(case, cleared=None)
                return case
            # An unanswered alarm is not ended by an alarm of lower priority.
            if draft.priority >= known.priority or not case.unanswered:
                self.ledger.record(
                    case, Resolved(uid=case.uid, at=now, by=draft.raised_by)
                )
            if is_same and answer:
                # Burnt toast that was answered must not hide the fire that follows.
                rang = (
                    each.updated_at for each in case.messages() if each.state in MADE
                )
                wait = max(rang, default=-inf) + RING_AGAIN_AFTER - now
                draft = replace(
                    draft, not_before=now + min(max(wait, 0), RING_AGAIN_AFTER)
                )
        return replace(draft, flapping=True) if flapping else draft

    def end(self, case: Case, fact: Resolved) -> None:
        """Take a resolution. From the incident's own alert, it may have to wait."""
        raiser = case.notification.raised_by
        if case.notification.conduct and raiser and fact.by == raiser:
            self.ledger.replan(
                case, cleared=case.plan.cleared or Cleared(fact.at, fact.all_clear)
            )
            self.review(case, fact.at)
        else:
            self.ledger.record(case, fact)

    def review(self, case: Case, now: float) -> None:
        """End an incident whose problem has gone, once nothing keeps it open."""
        if (cleared := case.plan.cleared) and now >= min(
            self.deadlines(case), default=inf
        ):
            by = case.notification.raised_by
            self.ledger.record(
                case, Resolved(uid=case.uid, at=now, all_clear=cleared.all_clear, by=by)
            )

    def deadlines(self, case: Case) -> Iterator[float]:
        """Return when an incident whose problem has gone ends, unless it awaits its answer."""
        cleared, notification = case.plan.cleared, case.notification
        if cleared is None or case.facts.resolution or notification.conduct is None:
            return
        if not (notification.conduct.until_acknowledged and case.unanswered):
            yield cleared.at + (STEADY_AFTER if notification.flapping else 0)


def _asks_more(ruling: Ruling, case: Case) -> bool:
    """Return whether the rules now make more of a problem than they did of its incident."""
    known = {each.rule for each in case.plan.directives} | {
        d.rule for d in case.deliveries
    }
    return ruling.notification.priority > case.notification.priority or any(
        each.rule not in known for each in ruling.directives
    )
