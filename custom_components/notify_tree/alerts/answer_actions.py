"""Runs the actions of an alert's answer: the only way from a phone to an action."""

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

from ..channels.calls import async_is_available, call_error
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
from ..storage.store import Shelf
from .action_failures import ActionFailures
from .action_runs import ActionRun, ChosenAnswer
from .debounce import CALM
from .incidents import Incidents
from .watch import Watch

LATEST_START: Final = 5 * MINUTE

_UNCERTAIN_WAY: Final = "mqtt"


class AnswerActions:
    """Actions come from the running configuration. An answer only picks among them."""

    def __init__(
        self,
        hass: HomeAssistant,
        coordinator: Coordinator,
        incidents: Incidents,
        watch_of: Callable[[str], Watch | None],
    ) -> None:
        """Find the answers that a restart has come between. None runs yet."""
        self._hass = hass
        self._coordinator = coordinator
        self._view = coordinator.view
        self._store = store = coordinator.store
        self._incidents = incidents
        self._watch_of = watch_of
        self._failures = ActionFailures(coordinator, self._forget)
        self._taken = store.shelf(Shelf.ANSWER_RUNS)
        self._due = [
            ActionRun.restored(o) for o in store.shelf(Shelf.ANSWER_ORDERS).values()
        ]
        self._tasks: set[asyncio.Task[None]] = set()
        # Set from the start to the stop.
        self._cancel_start: Callable[[], None] | None = None
        for uid in [uid for uid in self._taken if not incidents.open_case(uid)]:
            store.put(Shelf.ANSWER_RUNS, uid, None)
        self._take(case for _, case in incidents.unresolved())

    @callback
    def async_start(self) -> None:
        """Run what is due, once the integrations that it acts on have loaded."""
        if self._cancel_start is None:
            self._cancel_start = async_at_started(self._hass, self._run_due)

    async def async_stop(self) -> None:
        """Stop what runs. The next start tells whoever answered, and takes later answers."""
        if self._cancel_start:
            self._cancel_start()
            self._cancel_start = None
        if tasks := list(self._tasks):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)
        self._failures.async_stop()

    @callback
    def async_hear(self, facts: Sequence[Decision]) -> None:
        """Take the answers and resolutions of one turn of the engine."""
        cases = self._view.cases
        self._take(
            (cases[f.uid] for f in facts if isinstance(f, Answered) and f.uid in cases),
            resolved := {each.uid for each in facts if isinstance(each, Resolved)},
        )
        for uid in resolved:
            self._store.put(Shelf.ANSWER_RUNS, uid, None)
        if self._cancel_start:
            self._run_due()

    @callback
    def async_turn_away(self, case: Case, person: str | None, choice: Choice) -> None:
        """Tell someone whose button came too late, if they may think that it has acted."""
        notification, answer = case.notification, case.facts.answer
        if notification.conduct is None or self._only_records(case, choice):
            return
        members = self._view.members(case, person or "")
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
            # So that a button which is pressed again and again is told once.
            f"{ANSWER_FAILED_TYPE}.{about}.{notification.answers.index(choice)}.{person}",
        )

    def _take(
        self, cases: Iterable[Case], resolved: Container[str] = frozenset()
    ) -> None:
        """Make orders of first answers. `resolved` has the cases that an answer ended."""
        for case in cases:
            notification, answer = case.notification, case.facts.answer
            if (
                answer is None
                or notification.alert is None
                or case.uid in self._taken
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
            order = ActionRun(
                uid=case.uid,
                reply=reply,
                episode=episode,
                message=notification.message,
                priority=int(notification.priority),
                closed_it=case.uid in resolved,
            )
            self._keep(order)
            self._due.append(order)

    @callback
    def _run_due(self, _cause: object = None) -> None:
        if self._hass.state is not CoreState.running:
            return
        due, self._due = self._due, []
        for order in due:
            self._failures.async_expect(order)
            # In an empty context, or it would be traced as part of whatever answered.
            task = contextvars.Context().run(
                self._hass.async_create_background_task,
                self._async_carry_out(order),
                f"{DOMAIN} answer",
                eager_start=False,
            )
            self._tasks.add(task)
            task.add_done_callback(self._tasks.discard)

    async def _async_carry_out(self, order: ActionRun) -> None:
        watch = self._watch_of(order.reply.alert)
        failure: str | None
        if order.started:
            failure = say("sequence.interrupted")
        elif watch and watch.alert.answers.get(order.reply.choice) == []:
            failure = None
        else:
            await self._async_commit_to(order)
            failure = await self._async_run(order)
        self._failures.async_finish(order, failure)

    async def _async_commit_to(self, order: ActionRun) -> None:
        """Put it on disk that an answer is being run, before any action is."""
        self._keep(replace(order, started=True))
        try:
            await asyncio.shield(self._coordinator.async_flush())
        except asyncio.CancelledError:
            self._keep(order)
            raise

    async def _async_run(self, order: ActionRun) -> str | None:
        """Run an answer's actions, and return what went wrong."""
        reply = order.reply
        watch = self._watch_of(reply.alert)
        if watch is None or reply.choice not in watch.alert.answers:
            return say("sequence.changed")
        if (actions := watch.alert.answers[reply.choice]) is None:
            return say("sequence.invalid")
        if not self._is_open(order, watch):
            return say("sequence.ended")
        if self._coordinator.clock.now() > reply.at + LATEST_START:
            return say("sequence.late")
        name = f"{NAME} alert {watch.alert.name}"
        script = Script(self._hass, actions, name, DOMAIN)
        try:
            return await _async_perform(
                self._hass, script, watch.request_builder.variables(order.episode)
            )
        finally:
            await script.async_unload()

    def _only_records(self, case: Case, choice: Choice) -> bool:
        watch = self._watch_of(case.notification.alert or "")
        return watch is not None and watch.alert.answers.get(choice) == []

    def _is_open(self, order: ActionRun, watch: Watch) -> bool:
        alert = watch.alert
        unresolved = self._incidents.open_case(order.uid) is not None
        waits = alert.conduct.until_acknowledged
        if waits or (waits is None and order.priority == Priority.CRITICAL):
            return unresolved or order.closed_it
        # A notification that awaits a relapse is open while its problem is not.
        incident = self._incidents.of(alert.name).get(order.episode.entity_id, CALM)
        return unresolved and incident.uid == order.uid and incident.since is None

    def _keep(self, order: ActionRun) -> None:
        self._store.put(Shelf.ANSWER_ORDERS, order.uid, order.stored())

    def _forget(self, order: ActionRun) -> None:
        self._store.put(Shelf.ANSWER_ORDERS, order.uid, None)


def _has_chosen(case: Case, choice: Choice) -> bool:
    """Return whether a case's first answer is a choice, by a way that may run it."""
    answer = case.facts.answer
    return bool(answer and answer.choice == choice.id and answer.way != _UNCERTAIN_WAY)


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
