"""A newer notification replaces the older notifications of its thread."""

from collections.abc import Callable, Collection, Iterable, Set
from dataclasses import dataclass, replace

from ..model.case import Case
from ..model.decisions import Addressed, Read, Replaced
from ..model.delivery import FIRST_ROUND, SENDING, UNDER_WAY, Cause, DeliveryState
from ..model.holds import Ending
from ..model.notification import GROUP_TAG, GroupMembership, Notification, Priority
from ..model.plan import Escalation
from ..sending.dispatch import REPLACED, Dispatcher
from ..state.ledger import DEDUP_WINDOW, Ledger


@dataclass
class Threads:
    """Replaces party by party, and keeps an unanswered notification of higher priority."""

    ledger: Ledger
    dispatcher: Dispatcher

    def older(self, notification: Notification) -> list[Case]:
        """Return a thread's older cases, and less urgent cases with the same id."""
        cases = []
        if notification.thread is not None:
            cases = self.ledger.in_thread(notification.thread)
        if not notification.id_generated:
            cases += [
                case
                for case in self.ledger.with_id(notification.id)[-len(Priority) :]
                if case not in cases
                and case.notification.site == notification.site
                and case.notification.raised_priority < notification.raised_priority
                and notification.raised_at < case.notification.raised_at + DEDUP_WINDOW
            ]
        return [
            case
            for case in cases
            if case.uid < notification.uid
            and case.is_event
            and not case.is_protected_from(notification.raised_by)
        ]

    def shown_under(self, tag: str) -> list[Case]:
        """Return the cases that a message with a tag would replace on a phone."""
        ledger = self.ledger
        return [
            *ledger.in_thread(tag),
            *ledger.groups.members(tag.removeprefix(GROUP_TAG)),
            *filter(None, [ledger.cases.get(tag)]),
        ]

    def without_protected_thread(self, draft: Notification) -> Notification:
        """Remove a draft's thread or tag, if it would replace what its raiser may not."""

        def is_barred(name: object) -> bool:
            cases = self.shown_under(name) if isinstance(name, str) else ()
            return any(case.is_protected_from(draft.raised_by) for case in cases)

        if not (is_barred(draft.thread) or is_barred(draft.data.get("tag"))):
            return draft
        # On a phone, the same tag would be enough to take an alarm's place.
        data = {k: v for k, v in draft.data.items() if k != "tag" or not is_barred(v)}
        return replace(
            draft, thread=None if is_barred(draft.thread) else draft.thread, data=data
        )

    def inherit(
        self,
        notification: Notification,
        from_rules: Iterable[Escalation],
        parties: Callable[[], Set[str | None]],
    ) -> tuple[float, list[Escalation]]:
        """Return a new notification's step clock and escalations.

        It continues those of its thread's unanswered notifications, so that a busy
        thread still escalates. `parties` returns whom the new notification is for.
        """
        clock = notification.raised_at
        escalations = {escalation.rule: escalation for escalation in from_rules}
        if not notification.wants_answer:
            return clock, list(escalations.values())
        for case in self.older(notification):
            if not case.unanswered or _has_lapsed(case, notification.raised_at):
                continue
            older = case.notification
            is_alike = (notification.to, notification.source) == (
                older.to,
                older.source,
            ) and any(each.rule in escalations for each in case.plan.escalations)
            # A newcomer for other people neither stops the older case's steps nor
            # inherits them.
            if not (is_alike or _first_asked(case) <= parties()):
                continue
            clock = min(clock, case.plan.clock or case.notification.raised_at)
            # A newcomer that expires sooner must not take the steps over, or they would
            # end with it.
            takes_over = notification.priority >= older.priority and (
                older.expires_at is not None or notification.expires_at is None
            )
            for running in case.plan.escalations:
                if same_rule := escalations.get(running.rule):
                    done = min(max(same_rule.done, running.done), len(same_rule.steps))
                    escalations[running.rule] = replace(
                        same_rule, done=done, joined=True
                    )
                elif takes_over:
                    priority = max(running.first.priority, notification.priority)
                    first = replace(running.first, priority=priority)
                    escalations[running.rule] = replace(
                        running, first=first, joined=True
                    )
            if takes_over:
                self.ledger.replan(case, escalations=())
        return clock, list(escalations.values())

    def address(
        self, case: Case, parties: Iterable[str], first_new: int, now: float
    ) -> None:
        """Put a notification in parties' inboxes, and replace its thread's older ones.

        `first_new` is the number of the first delivery that this round added.
        """
        notification = case.notification
        older = self.older(notification)
        spared = _spared(older, notification) if older else ()
        newcomers = [p for p in dict.fromkeys(parties) if p not in case.parties]
        for party in newcomers:
            case.parties[party] = False
            self.ledger.decide(Addressed(case.uid, party, notification.thread, spared))
        if membership := notification.group:
            self._mark_later_member_read(case, membership, newcomers)
        for each in older:
            if each.uid not in spared:
                self._stop_deliveries(each, case, first_new, now)
                self._replace(each, newcomers)

    def _mark_later_member_read(
        self, case: Case, membership: GroupMembership, parties: Iterable[str]
    ) -> None:
        """Mark a later group member read, so that the group counts once as unread."""
        others = self.ledger.groups.members(membership.uid)
        for party in parties:
            if any(
                each is not case and each.parties.get(party) is False for each in others
            ):
                self.ledger.decide(Read(party, case.uid))

    def clear(
        self, case: Case, parties: Collection[str], now: float, *, is_told_late: bool
    ) -> None:
        """Take a notification away from some parties.

        With `is_told_late`, they hear of it after all if it ends without reaching anybody.
        """
        unsent = REPLACED._replace(effect=Ending.UNSENT)
        for delivery in list(case.messages()):
            if delivery.party in parties:
                is_owed = is_told_late and delivery.state in SENDING
                objection = unsent if is_owed else REPLACED
                self.dispatcher.withdraw(case, delivery, objection, now)
        self._replace(case, parties)

    def _replace(self, case: Case, parties: Iterable[str]) -> None:
        for party in parties:
            if case.parties.get(party) is False:
                case.parties[party] = True
                self.ledger.decide(Replaced(case.uid, party))
                self.ledger.touch(case)

    def _stop_deliveries(
        self, case: Case, newer: Case, first_new: int, now: float
    ) -> None:
        """Stop a delivery only where the newer delivery will arrive no later."""
        coming = {
            d.destination: d
            for d in newer.deliveries
            if d.number >= first_new and d.state in UNDER_WAY
        }
        for delivery in list(case.deliveries):
            successor = coming.get(delivery.destination)
            if successor is None:
                continue
            # A delivery that is being sent, or an alarm, gives way only to one that is
            # as urgent. Any other held delivery gives way regardless of priority, or it
            # would arrive after its successor and look like the latest news.
            is_urgent = delivery.state in SENDING
            is_alarm = delivery.priority is Priority.CRITICAL and delivery.is_telling
            if (is_urgent or is_alarm) and successor.priority < delivery.priority:
                continue
            is_later = successor.state is DeliveryState.HELD and (
                is_urgent or successor.due_at > delivery.due_at
            )
            if is_later:
                continue
            self.dispatcher.withdraw(case, delivery, REPLACED, now)
            if is_urgent and (delivery.tries.made or delivery.tries.since):
                # The successor inherits the time of failing. Otherwise a busy thread
                # would never fail for long enough to get its fallback.
                since = delivery.tries.since or delivery.due_at
                tries = successor.tries._replace(since=since)
                self.dispatcher.put(newer, replace(successor, tries=tries))


def _spared(older: Iterable[Case], newer: Notification) -> tuple[str, ...]:
    """Return the uids that stay, because they matter more and are unanswered."""
    # An unanswered alarm is replaced only by another alarm that also asks for an
    # answer.
    least = newer.priority if newer.wants_answer else min(newer.priority, Priority.HIGH)
    return tuple(
        each.uid
        for each in older
        if each.unanswered and each.notification.priority > least
    )


def _has_lapsed(case: Case, now: float) -> bool:
    """Return whether a notification was left unanswered so long ago that it is over."""
    if case.plan.next_step_at is not None or case.plan.remind_at is not None:
        return False
    rounds = (each.created_at for each in case.deliveries)
    return now >= max(rounds, default=case.notification.raised_at) + DEDUP_WINDOW


def _first_asked(case: Case) -> set[str]:
    return {
        each.party
        for each in case.deliveries
        if each.round == FIRST_ROUND
        and each.cause is not Cause.STEP
        and each.party in case.parties
    }
