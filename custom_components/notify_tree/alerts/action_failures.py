"""Tells whoever answered an alert that its actions failed, or did not run."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Final

from homeassistant.core import CALLBACK_TYPE, callback
from homeassistant.helpers.event import async_call_later

from ..const import LOGGER
from ..coordinator import Coordinator
from ..engine import ANSWER_FAILED_TYPE, FixedAudience, Priority, Refusal, Request
from ..phrases import joined, say, sentence
from .action_runs import ActionRun, ChosenAnswer

# How long a failure waits for the rest of its group, and how that grows with each report.
_GATHER_FOR: Final = 5.0
_GROWTH: Final = 4
_MOST_CAUSES: Final = 5
_MOST_LINES: Final = 5


@dataclass(slots=True)
class _Tally:
    """How the runs for one reply stand."""

    count: int = 0
    running: int = 0
    wait: float = _GATHER_FOR
    untold: list[tuple[ActionRun, str]] = field(default_factory=list)
    cancel_wait: CALLBACK_TYPE | None = None


class ActionFailures:
    """One press is one report, however many members its group has."""

    def __init__(
        self, coordinator: Coordinator, on_settled: Callable[[ActionRun], None]
    ) -> None:
        """Start with none. `on_settled` hears of an order that needs nothing more."""
        self._coordinator = coordinator
        self._on_settled = on_settled
        self._tallies = defaultdict[ChosenAnswer, _Tally](_Tally)

    @callback
    def async_expect(self, order: ActionRun) -> None:
        """Note that an order is about to be carried out."""
        tally = self._tallies[order.reply]
        tally.count += 1
        tally.running += 1

    @callback
    def async_finish(self, order: ActionRun, failure: str | None) -> None:
        """Take what went wrong with an order, if anything did."""
        tally = self._tallies[order.reply]
        tally.running -= 1
        if failure:
            tally.untold.append((order, failure))
        else:
            self._on_settled(order)
        if not tally.running:
            self._report(self._tallies.pop(order.reply))
        elif tally.untold and tally.cancel_wait is None:
            tally.cancel_wait = async_call_later(
                self._coordinator.hass, tally.wait, partial(self._report, tally)
            )

    @callback
    def async_stop(self) -> None:
        """Tell what is known, and leave no timer."""
        while self._tallies:
            self._report(self._tallies.popitem()[1])

    @callback
    def async_tell(
        self,
        reply: ChosenAnswer,
        title: str,
        message: str,
        priority: Priority,
        id_: str | None = None,
    ) -> None:
        """Tell whoever gave a reply, or the admins if that was no person."""
        LOGGER.warning(
            "An answer to the alert %s: %s", reply.alert, message.partition("\n")[0]
        )
        coordinator, by = self._coordinator, reply.by or ""
        roster = coordinator.directory.roster
        on_channel = reply.by_channel and by in roster.channels
        person = "" if reply.by_channel else coordinator.view.party_now(by)
        try:
            coordinator.async_raise(
                Request(
                    id=id_,
                    type=ANSWER_FAILED_TYPE,
                    title=title,
                    message=message,
                    # Whoever answered an alarm believes that it is dealt with.
                    priority=max(priority, Priority.HIGH),
                    ack=False,
                    to=(person if person in roster.people else FixedAudience.ADMINS,),
                    via=(by,) if on_channel else None,
                )
            )
        except Refusal as refusal:
            LOGGER.error("That could not be told: %s", refusal)

    @callback
    def _report(self, tally: _Tally, _now: object = None) -> None:
        if tally.cancel_wait:
            tally.cancel_wait()
        failed, tally.untold, tally.cancel_wait = tally.untold, [], None
        if not failed:
            return
        tally.wait *= _GROWTH
        for order, _ in failed:
            self._on_settled(order)
        reply = failed[0][0].reply
        key = "sequence.some_failed" if tally.count > 1 else "sequence.failed"
        title = say(
            key, title=reply.choice.title, failed=len(failed), total=tally.count
        )
        priority = Priority(max(order.priority for order, _ in failed))
        self.async_tell(reply, title, _listed(failed), priority)


def _listed(failed: list[tuple[ActionRun, str]]) -> str:
    """Return the first causes, each above the first of its incidents."""
    by_cause: dict[str, list[str]] = {}
    for order, cause in failed:
        by_cause.setdefault(cause, []).append(order.message)
    lines: list[str] = []
    left = len(failed)
    for cause, messages in list(by_cause.items())[:_MOST_CAUSES]:
        lines += (sentence(cause), *messages[:_MOST_LINES])
        left -= len(messages[:_MOST_LINES])
    return joined("\n", (*lines, say("and_more", count=left) if left else None))
