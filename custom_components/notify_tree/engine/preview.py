"""What raising a request would do, found by raising it in a copy of the engine."""

from dataclasses import dataclass, replace
from typing import Final

from .engine import Engine
from .model.case import Case
from .model.decisions import Attempt, Inquiry
from .model.delivery import (
    MADE,
    PENDING,
    UNDER_WAY,
    UNTRIED,
    Delivery,
    DeliveryState,
    RoundKind,
)
from .model.facts import Bystander
from .model.notification import Notification, Request
from .model.outcome import Accepted, Arrived
from .model.reasons import Why

# Bounds the time that a preview takes. What is still held then has no time of sending.
_MOST_TURNS: Final = 300
_PREVIEWED: Final = frozenset({RoundKind.FIRST, RoundKind.STEP, RoundKind.ADMINS})


@dataclass(frozen=True, slots=True)
class PreviewedDelivery:
    """A delivery just after routing, and in its final state."""

    delivery: Delivery
    end: Delivery

    @property
    def sent_at(self) -> float | None:
        """Return when it goes, if it ever does."""
        return self.end.updated_at if self.end.state in MADE else None


@dataclass(frozen=True, slots=True)
class Preview:
    """What follows if every provider accepts, and nobody answers."""

    notification: Notification
    rules: list[str]
    deliveries: list[PreviewedDelivery]
    left_out: tuple[Bystander, ...]
    # What its steps count from, which is earlier than now if it joins a group.
    clock: float
    # It reaches nobody, and the admins or its sender are told so.
    is_reported: bool = False


def make_preview(engine: Engine, request: Request, now: float) -> Preview:
    """Say what raising a request would do, and leave the engine as it is."""
    scratch = engine.copy_for(request, now)
    ruling = scratch.rule_on(request, now)
    case = scratch.take(ruling, now)
    original = engine.view.cases.get(case.uid)
    told = original.deliveries if original else []
    rows = _run(scratch, case, original.next_number if original else 0, now)
    repeats = (_as_repeat(each) for each in told if _stays(each, rows))
    foreseen = [PreviewedDelivery(each, each) for each in repeats]
    foreseen += (PreviewedDelivery(row, case.delivery(row.number)) for row in rows)
    return Preview(
        ruling.notification,
        [directive.rule for directive in ruling.directives if directive.rule],
        foreseen,
        scratch.view.bystanders(case),
        case.plan.clock,
        case.plan.alarmed,
    )


def foresee_steps(engine: Engine, uid: str, now: float) -> list[Delivery]:
    """Return the deliveries of a live case's remaining steps, each as it will end."""
    original = engine.view.cases.get(uid)
    if original is None or original.plan.next_step_at is None:
        return []
    scratch = engine.copy_for(Request(id=original.notification.id), now)
    if (case := scratch.view.cases.get(uid)) is None:
        return []
    rows = _run(scratch, case, original.next_number, now)
    return [case.delivery(e.number) for e in rows if e.round.kind is RoundKind.STEP]


def _run(scratch: Engine, case: Case, first: int, now: float) -> list[Delivery]:
    """Move the clock on until a case is settled, and return its new deliveries."""
    rows: dict[int, Delivery] = {}
    for _ in range(_MOST_TURNS):
        asked = [e for e in scratch.decide(now) if isinstance(e, Attempt | Inquiry)]
        rows = {e.number: e for e in case.deliveries if e.number >= first} | rows
        for each in asked:
            if isinstance(each, Attempt):
                scratch.finish(each.delivery.key, Accepted(), now)
            else:
                scratch.take_receipt(each.delivery, Arrived(), now)
        if asked:
            continue
        if _is_settled(case) or (wake := scratch.next_wake) is None:
            break
        now = max(now, wake)
    return [each for _, each in sorted(rows.items()) if each.round.kind in _PREVIEWED]


def _is_settled(case: Case) -> bool:
    return case.plan.next_step_at is None and not any(
        each.state in PENDING and each.round.kind in _PREVIEWED
        for each in case.deliveries
    )


def _stays(told: Delivery, rows: list[Delivery]) -> bool:
    """Return whether an original first-round delivery is not redone by the repeat."""
    return told.round.kind is RoundKind.FIRST and not any(
        (each.round, each.party, each.channel) == (told.round, told.party, told.channel)
        for each in rows
    )


def _as_repeat(told: Delivery) -> Delivery:
    if told.state not in UNDER_WAY:
        return told
    return replace(
        told, state=DeliveryState.SKIPPED, reason=Why.REPEAT(), tries=UNTRIED
    )
