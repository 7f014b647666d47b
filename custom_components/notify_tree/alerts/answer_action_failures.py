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

# After a failure, wait this many seconds for the group's other runs, so that one report
# covers them. The wait is multiplied by `_GROWTH` after each report.
_GATHER_FOR: Final = 5.0
_GROWTH: Final = 4
_MOST_CAUSES: Final = 5
_MOST_LINES: Final = 5


@dataclass(slots=True)
class _Progress:
    """The progress of the action runs that one answer started."""

    count: int = 0
    running: int = 0
    wait: float = _GATHER_FOR
    unreported: list[tuple[ActionRun, str]] = field(default_factory=list)
    cancel_wait: CALLBACK_TYPE | None = None


class ActionFailures:
    """Collects failures, so that answering a group does not send one report per member."""

    def __init__(
        self, coordinator: Coordinator, on_settled: Callable[[ActionRun], None]
    ) -> None:
        """Start with no runs. `on_settled` is called once a run has succeeded or is reported."""
        self._coordinator = coordinator
        self._on_settled = on_settled
        self._progress = defaultdict[ChosenAnswer, _Progress](_Progress)

    @callback
    def async_expect(self, run: ActionRun) -> None:
        """Note that a run is about to start."""
        progress = self._progress[run.reply]
        progress.count += 1
        progress.running += 1

    @callback
    def async_finish(self, run: ActionRun, failure: str | None) -> None:
        """Record that a run has finished. `failure` is None if it succeeded."""
        progress = self._progress[run.reply]
        progress.running -= 1
        if failure:
            progress.unreported.append((run, failure))
        else:
            self._on_settled(run)
        if not progress.running:
            self._report(self._progress.pop(run.reply))
        elif progress.unreported and progress.cancel_wait is None:
            progress.cancel_wait = async_call_later(
                self._coordinator.hass, progress.wait, partial(self._report, progress)
            )

    @callback
    def async_stop(self) -> None:
        """Report the failures collected so far, and cancel the timers."""
        while self._progress:
            self._report(self._progress.popitem()[1])

    @callback
    def async_tell(
        self,
        reply: ChosenAnswer,
        title: str,
        message: str,
        priority: Priority,
        id_: str | None = None,
    ) -> None:
        """Notify the person who answered, or the admins if no known person did."""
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
                    # At least high priority, because the person believes that their
                    # answer has dealt with the problem.
                    priority=max(priority, Priority.HIGH),
                    ack=False,
                    to=(person if person in roster.people else FixedAudience.ADMINS,),
                    via=(by,) if on_channel else None,
                )
            )
        except Refusal as refusal:
            LOGGER.error("That could not be told: %s", refusal)

    @callback
    def _report(self, progress: _Progress, _now: object = None) -> None:
        if progress.cancel_wait:
            progress.cancel_wait()
        failed, progress.unreported, progress.cancel_wait = (
            progress.unreported,
            [],
            None,
        )
        if not failed:
            return
        progress.wait *= _GROWTH
        for run, _ in failed:
            self._on_settled(run)
        reply = failed[0][0].reply
        key = "sequence.some_failed" if progress.count > 1 else "sequence.failed"
        title = say(
            key, title=reply.choice.title, failed=len(failed), total=progress.count
        )
        priority = Priority(max(run.priority for run, _ in failed))
        self.async_tell(reply, title, _listed(failed), priority)


def _listed(failed: list[tuple[ActionRun, str]]) -> str:
    """List the first few causes, each followed by a few of the incidents that it affected."""
    by_cause: dict[str, list[str]] = {}
    for run, cause in failed:
        by_cause.setdefault(cause, []).append(run.message)
    lines: list[str] = []
    left = len(failed)
    for cause, messages in list(by_cause.items())[:_MOST_CAUSES]:
        lines += (sentence(cause), *messages[:_MOST_LINES])
        left -= len(messages[:_MOST_LINES])
    return joined("\n", (*lines, say("and_more", count=left) if left else None))
