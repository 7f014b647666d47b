"""Runs the actions that an alert has configured for the answer that someone chose."""

import asyncio
from collections.abc import Callable, Container, Iterable, Sequence
import contextvars
from dataclasses import replace
from typing import Any, Final

from homeassistant.const import ATTR_ENTITY_ID, ATTR_SERVICE_DATA, EVENT_CALL_SERVICE
from homeassistant.core import (
    Context,
    CoreState,
    Event,
    HomeAssistant,
    callback,
    valid_entity_id,
)
from homeassistant.helpers import config_validation as cv, trace
from homeassistant.helpers.script import Script
from homeassistant.helpers.start import async_at_started

from ..channels.action_calls import async_is_available, call_error
from ..const import DOMAIN, NAME
from ..coordinator import Coordinator
from ..engine import (
    ANSWER_FAILED_TYPE,
    MINUTE,
    Answered,
    Case,
    Choice,
    Decision,
    Priority,
    Resolved,
)
from ..phrases import joined, say, sentence
from ..storage.key_value_store import Shelf
from .action_runs import ActionRun, ChosenAnswer
from .alert_watcher import Watch
from .answer_action_failures import ActionFailures
from .debounce import NO_INCIDENT
from .incidents import Incidents

LATEST_START: Final = 5 * MINUTE

_UNTRUSTED_WAY: Final = "mqtt"


class AnswerActions:
    """Runs the actions of each incident's first answer, at most once.

    The actions always come from the current configuration. An answer only picks among
    them, so a phone cannot supply actions of its own.
    """

    def __init__(
        self,
        hass: HomeAssistant,
        coordinator: Coordinator,
        incidents: Incidents,
        watch_of: Callable[[str], Watch | None],
    ) -> None:
        """Load the runs that a restart left unfinished. None starts before `async_start`."""
        self._hass = hass
        self._coordinator = coordinator
        self._view = coordinator.view
        self._store = store = coordinator.store
        self._incidents = incidents
        self._watch_of = watch_of
        self._failures = ActionFailures(coordinator, self._forget)
        self._handled = store.shelf(Shelf.ANSWER_RUNS)
        self._due = [
            ActionRun.restored(o) for o in store.shelf(Shelf.ANSWER_ORDERS).values()
        ]
        self._tasks: set[asyncio.Task[None]] = set()
        # Not None between `async_start` and `async_stop`.
        self._cancel_start: Callable[[], None] | None = None
        for uid in [uid for uid in self._handled if not incidents.open_case(uid)]:
            store.put(Shelf.ANSWER_RUNS, uid, None)
        self._queue_runs(case for _, case in incidents.unresolved())

    @callback
    def async_start(self) -> None:
        """Start the pending runs once Home Assistant has started and loaded its integrations."""
        if self._cancel_start is None:
            self._cancel_start = async_at_started(self._hass, self._run_due)

    async def async_stop(self) -> None:
        """Cancel the runs in progress.

        The next start reports them as interrupted, and runs any answers given
        meanwhile.
        """
        if self._cancel_start:
            self._cancel_start()
            self._cancel_start = None
        if tasks := list(self._tasks):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        self._failures.async_stop()

    @callback
    def async_handle_facts(self, facts: Sequence[Decision]) -> None:
        """Queue and start the runs for a batch of the engine's answers and resolutions."""
        cases = self._view.cases
        self._queue_runs(
            (cases[f.uid] for f in facts if isinstance(f, Answered) and f.uid in cases),
            resolved := {each.uid for each in facts if isinstance(each, Resolved)},
        )
        for uid in resolved:
            self._store.put(Shelf.ANSWER_RUNS, uid, None)
        if self._cancel_start:
            self._run_due()

    @callback
    def async_report_late_answer(
        self, case: Case, person: str | None, choice: Choice
    ) -> None:
        """Tell someone that their answer came too late, and that its actions did not run.

        Nothing is said if the answer has no actions, or if the same answer was already
        chosen.
        """
        notification, answer = case.notification, case.facts.answer
        if notification.conduct is None or self._has_no_actions(case, choice):
            return
        members = self._view.inbox_members(case, person or "")
        if any(_has_chosen(each, choice) for each in (case, *members)):
            return
        is_over = case.facts.resolution and not answer
        cause = (
            say("sequence.beaten", name=answer.name)
            if answer
            else say("sequence.ended")
        )
        about = notification.group.uid if notification.group else case.uid
        self._failures.async_tell(
            ChosenAnswer(
                alert=notification.conduct.alert,
                choice=choice,
                at=self._coordinator.clock.now(),
                by=person,
                about=about,
            ),
            say("sequence.too_late", title=choice.title),
            joined("\n", (sentence(cause), notification.message)),
            Priority.HIGH if is_over else notification.priority,
            # A stable id, so that repeated presses of the button cause one notice.
            f"{ANSWER_FAILED_TYPE}.{about}.{notification.answers.index(choice)}.{person}",
        )

    def _queue_runs(
        self, cases: Iterable[Case], resolved: Container[str] = frozenset()
    ) -> None:
        """Queue a run for each case's first answer.

        `resolved` has the uids of the cases that the answer itself resolved.
        """
        for case in cases:
            notification, answer = case.notification, case.facts.answer
            if (
                answer is None
                or notification.alert is None
                or case.uid in self._handled
                or (episode := self._incidents.episode(notification)) is None
            ):
                continue
            choice = next(
                (c for c in notification.answers if _has_chosen(case, c)), None
            )
            if choice is None:
                continue
            self._store.put(Shelf.ANSWER_RUNS, case.uid, True)
            reply = ChosenAnswer(
                alert=notification.alert,
                choice=choice,
                at=answer.at,
                by=answer.by,
                by_channel=answer.by_channel,
                about=notification.group.uid if notification.group else case.uid,
            )
            run = ActionRun(
                uid=case.uid,
                reply=reply,
                episode=episode,
                message=notification.message,
                priority=int(notification.priority),
                closed_it=case.uid in resolved,
            )
            self._save(run)
            self._due.append(run)

    @callback
    def _run_due(self, _cause: object = None) -> None:
        if self._hass.state is not CoreState.running:
            return
        due, self._due = self._due, []
        for run in due:
            self._failures.async_expect(run)
            # Use an empty context, or the script would be traced as part of the
            # automation or action that gave the answer.
            task = contextvars.Context().run(
                self._hass.async_create_background_task,
                self._async_execute(run),
                f"{DOMAIN} answer",
                eager_start=False,
            )
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _async_execute(self, run: ActionRun) -> None:
        watch = self._watch_of(run.reply.alert)
        failure: str | None
        if run.started:
            failure = say("sequence.interrupted")
        elif watch and watch.alert.answers.get(run.reply.choice) == []:
            failure = None
        else:
            await self._async_mark_started(run)
            failure = await self._async_run(run)
        self._failures.async_finish(run, failure)

    async def _async_mark_started(self, run: ActionRun) -> None:
        """Record on disk that the run has started, before any of its actions runs."""
        self._save(replace(run, started=True))
        try:
            await asyncio.shield(self._coordinator.async_flush())
        except asyncio.CancelledError:
            self._save(run)
            raise

    async def _async_run(self, run: ActionRun) -> str | None:
        """Run an answer's actions, and return what went wrong."""
        reply = run.reply
        watch = self._watch_of(reply.alert)
        if watch is None or reply.choice not in watch.alert.answers:
            return say("sequence.changed")
        if (actions := watch.alert.answers[reply.choice]) is None:
            return say("sequence.invalid")
        if not self._is_open(run, watch):
            return say("sequence.ended")
        if self._coordinator.clock.now() > reply.at + LATEST_START:
            return say("sequence.late")
        name = f"{NAME} alert {watch.alert.name}"
        script = Script(self._hass, actions, name, DOMAIN)
        try:
            return await _async_perform(
                self._hass, script, watch.request_builder.variables(run.episode)
            )
        finally:
            await script.async_unload()

    def _has_no_actions(self, case: Case, choice: Choice) -> bool:
        watch = self._watch_of(case.notification.alert or "")
        return watch is not None and watch.alert.answers.get(choice) == []

    def _is_open(self, run: ActionRun, watch: Watch) -> bool:
        alert = watch.alert
        unresolved = self._incidents.open_case(run.uid) is not None
        waits = alert.options.until_acknowledged
        if waits or (waits is None and run.priority == Priority.CRITICAL):
            return unresolved or run.closed_it
        # The notification can stay open after its problem has cleared, in case the
        # problem returns. So check the incident too.
        incident = self._incidents.of(alert.name).get(
            run.episode.entity_id, NO_INCIDENT
        )
        return unresolved and incident.uid == run.uid and incident.since is None

    def _save(self, run: ActionRun) -> None:
        self._store.put(Shelf.ANSWER_ORDERS, run.uid, run.stored())

    def _forget(self, run: ActionRun) -> None:
        self._store.put(Shelf.ANSWER_ORDERS, run.uid, None)


def _has_chosen(case: Case, choice: Choice) -> bool:
    """Return whether a case's first answer is this choice. One given over MQTT never counts."""
    answer = case.facts.answer
    return bool(answer and answer.choice == choice.id and answer.way != _UNTRUSTED_WAY)


async def _async_perform(
    hass: HomeAssistant, script: Script, variables: dict[str, Any]
) -> str | None:
    """Run a script, and return what went wrong."""
    context = Context()
    missed: list[str] = []

    @callback
    def on_call(event: Event[Any]) -> None:
        # Core skips an unavailable entity without an error.
        if event.context is context:
            targets = cv.ensure_list(event.data[ATTR_SERVICE_DATA].get(ATTR_ENTITY_ID))
            missed.extend(
                each
                for each in map(str, targets)
                if valid_entity_id(each) and not async_is_available(hass, each)
            )

    unlisten = hass.bus.async_listen(EVENT_CALL_SERVICE, on_call)
    trace.trace_clear()
    try:
        await script.async_run(variables, context)
    except Exception as error:  # noqa: BLE001 - an integration's action may raise anything
        return call_error(error).failure.cause
    finally:
        unlisten()
    if missed:
        return say("sequence.missed", entity_id=missed[0])
    return (
        None if trace.script_execution_get() == "finished" else say("sequence.aborted")
    )
