"""Makes the summary that carries held items, and keeps the two in step."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from ..home.questions import Evaluator, Home
from ..model.case import Case
from ..model.delivery import FIRST_ROUND, MADE, PENDING, Delivery, DeliveryState
from ..model.notification import Kind, Notification, Request, Text
from ..model.plan import Listing
from ..model.reasons import Why
from ..sending.dispatch import Dispatcher
from ..state.ledger import Ledger
from .summary import summarise

type Item = tuple[Case, Delivery]


class Summariser:
    """An item ends as its summary does, and a summary lists only what still waits."""

    def __init__(
        self,
        *,
        home: Home,
        evaluator: Evaluator,
        ledger: Ledger,
        dispatcher: Dispatcher,
        draft: Callable[[Request, float], Notification],
    ) -> None:
        """Keep what a summary needs."""
        self._home = home
        self._evaluator = evaluator
        self._ledger = ledger
        self._dispatcher = dispatcher
        self._draft = draft

    def carry(self, items: Sequence[Item], listing: Listing, now: float) -> Item:
        """Put one destination's items into a summary, and return it to be queued."""
        text = summarise([_place_and_text(*item) for item in items], listing.occasion)
        priority = max(item.priority for _, item in items)
        request = Request(
            kind=Kind.SUMMARY,
            type=listing.type,
            title=text.title,
            message=text.message,
            priority=priority,
        )
        summary = Case(self._draft(request, now))
        self._ledger.decide(summary.notification)
        self._ledger.add(summary)
        self._ledger.replan(summary, listing=replace(listing, count=len(items)))
        carrier = replace(
            items[0][1].moved(DeliveryState.WAITING, now),
            uid=summary.uid,
            number=0,
            round=FIRST_ROUND,
            reason=Why.RELEASED(),
            priority=priority,
            created_at=now,
            due_at=now,
            text=self._render(listing.template, summary, items),
            skipped_before=sum(item.skipped_before for _, item in items),
            shared_via=() if any(d.shared_via is not None for _, d in items) else None,
            carrier=None,
        )
        reason = Why.IN_SUMMARY(count=str(len(items)))
        for case, item in items:
            self._dispatcher.move(
                case,
                item,
                DeliveryState.WAITING,
                now,
                reason=reason,
                due_at=now,
                carrier=summary.uid,
            )
        return summary, carrier

    def review(self, summary: Case, now: float) -> None:
        """Follow a change to a summary, or to the items that it carries."""
        carries = summary.uid in self._dispatcher.carried
        outdated = any(each.reason.why is Why.REPLACED for each in summary.deliveries)
        if outdated or not carries:
            reason = Why.REPLACED() if carries else Why.RESOLVED()
            for delivery in list(summary.deliveries):
                self._dispatcher.withdraw(summary, delivery, reason, now)
        if not carries:
            return
        made = next((each for each in summary.deliveries if each.state in MADE), None)
        if not made and any(each.state in PENDING for each in summary.deliveries):
            return
        if outdated and not made and (listing := summary.plan.listing):
            self._rewrite(summary, listing, now)
            return
        end = made or summary.deliveries[0]
        for case, item in self._items(summary):
            reason = item.reason if made else end.reason
            self._dispatcher.move(
                case, item, end.state, now, reason=reason, attempts=end.attempts
            )

    def _rewrite(self, outdated: Case, listing: Listing, now: float) -> None:
        """Make a new summary, since a provider may refuse new words under an old key."""
        for case, item in self._items(outdated):
            if case.notification.has_expired(now):
                self._dispatcher.move(
                    case, item, DeliveryState.FAILED, now, reason=Why.EXPIRED()
                )
        if items := self._items(outdated):
            summary, carrier = self.carry(items, listing, now)
            # It takes the old one's place: its lifetime, and its turn at the throttle.
            old = outdated.deliveries[0]
            carrier = replace(
                carrier, due_at=old.due_at, skipped_before=old.skipped_before
            )
            self._dispatcher.put(summary, carrier)

    def _render(
        self, template: str | None, summary: Case, items: Sequence[Item]
    ) -> Text | None:
        if template is None:
            return None
        person = self._home.roster.people.get(items[0][1].party)
        listed = [case.notification for case, _ in items]
        return self._evaluator.render(template, summary.notification, person, listed)

    def _items(self, summary: Case) -> list[Item]:
        keys = self._dispatcher.carried.get(summary.uid, ())
        return [self._ledger.delivery(key) for key in keys]


def _place_and_text(case: Case, item: Delivery) -> tuple[str | None, Text]:
    notification = case.notification
    text = item.text or Text(notification.title, notification.message)
    return notification.place, text
