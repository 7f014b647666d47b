"""Runs the actions of an alert's answer: the only way from a phone to an action."""

import asyncio
from collections.abc import Callable, Sequence
import contextvars
from dataclasses import dataclass
from enum import StrEnum, auto
import time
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
from ..const import DOMAIN, LOGGER, NAME
from ..coordinator import Coordinator
from ..engine import (
    CALM,
    MINUTE,
    Answered,
    Case,
    Choice,
    Decision,
    FixedAudience,
    Priority,
    Refusal,
    Request,
    Resolved,
)
from .incidents import Episode, Incidents
from .watch import Watch

LATEST_START: Final = 5 * MINUTE
FAILURE_TYPE: Final = f"{DOMAIN}.answer_failed"

_SHELF: Final = "answer_runs"
_UNCERTAIN_WAY: Final = "mqtt"
_ENDED: Final = "It was not run, because the problem had already ended"
_LATE: Final = "It was not run, because more than 5 minutes had passed"
_CHANGED: Final = "It was not run, because the alert has been changed since"
_INVALID: Final = "It was not run, because its actions are invalid"
_INTERRUPTED: Final = "It may not have finished, because of a restart"
_ABORTED: Final = "It stopped before its end"


class _Stage(StrEnum):
    """How far an answer has got. It is stored, so that nothing runs twice."""

    STARTED = auto()
    DONE = auto()


@dataclass(frozen=True, slots=True)
class _Order:
    """The first answer to an incident, with what it chose."""

    case: Case
    answer: Answered
    choice: Choice
    episode: Episode
    # Whether the notification was waiting only for this answer, which resolved it.
    closed_it: bool


class Sequences:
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
        self._incidents = incidents
        self._watch_of = watch_of
        self._stages = coordinator.engine.view.shelf(_SHELF)
        self._due: dict[str, _Order] = {}
        self._tasks: dict[str, asyncio.Task[None]] = {}
        self._cancel_start: Callable[[], None] | None = None
        for uid in [uid for uid in self._stages if not incidents.open_case(uid)]:
            self._note(uid, None)
        for _, case in incidents.unresolved():
            self._take(case, closed_it=False)

    @callback
    def async_start(self) -> None:
        """Run what is due, once the integrations that it acts on have loaded."""
        if self._cancel_start is None:
            self._cancel_start = async_at_started(self._hass, self._run_due)

    async def async_stop(self) -> None:
        """Stop what runs. The next start tells whoever answered."""
        if self._cancel_start:
            self._cancel_start()
        if tasks := list(self._tasks.values()):
            for task in tasks:
                task.cancel()
            await asyncio.wait(tasks)

    @callback
    def async_hear(self, facts: Sequence[Decision]) -> None:
        """Take the answers and resolutions of one turn of the engine."""
        resolved = {each.uid for each in facts if isinstance(each, Resolved)}
        cases = self._coordinator.engine.view.cases
        for fact in facts:
            if isinstance(fact, Answered) and (case := cases.get(fact.uid)):
                self._take(case, closed_it=fact.uid in resolved)
        for uid in resolved:
            self._note(uid, None)
        if self._cancel_start:
            self._run_due()

    def _take(self, case: Case, *, closed_it: bool) -> None:
        notification, answer = case.notification, case.standing.answer
        if (
            answer is None
            or notification.alert is None
            or case.uid in self._tasks
            or self._stages.get(case.uid) == _Stage.DONE
            or (episode := self._incidents.episode(notification)) is None
        ):
            return
        for choice in notification.answers:
            if choice.id == answer.choice:
                order = _Order(case, answer, choice, episode, closed_it)
                self._due.setdefault(case.uid, order)

    @callback
    def _run_due(self, _cause: object = None) -> None:
        while self._due and self._hass.state is CoreState.running:
            uid = next(iter(self._due))
            # In an empty context, or it would be traced as part of whatever answered.
            self._tasks[uid] = contextvars.Context().run(
                self._hass.async_create_background_task,
                self._async_carry_out(self._due.pop(uid)),
                f"{DOMAIN} answer",
                eager_start=False,
            )

    async def _async_carry_out(self, order: _Order) -> None:
        uid, watch = order.case.uid, self._watch(order)
        only_records = watch and watch.alert.answers.get(order.choice) == []
        if only_records or order.answer.way == _UNCERTAIN_WAY:
            failure = None
        elif self._stages.get(uid) == _Stage.STARTED:
            failure = _INTERRUPTED
        else:
            await self._async_commit_to(uid)
            failure = await self._async_run(order)
        del self._tasks[uid]
        self._note(uid, _Stage.DONE if self._incidents.open_case(uid) else None)
        if failure:
            self._tell(order, failure)
        self._coordinator.async_decide()

    async def _async_commit_to(self, uid: str) -> None:
        """Put it on disk that an answer is being run, before any action is."""
        self._coordinator.async_remember(_SHELF, uid, _Stage.STARTED.value)
        try:
            await asyncio.shield(self._coordinator.async_flush())
        except asyncio.CancelledError:
            self._note(uid, None)
            raise

    async def _async_run(self, order: _Order) -> str | None:
        """Run an answer's actions, and return what went wrong."""
        watch = self._watch(order)
        if watch is None or order.choice not in watch.alert.answers:
            return _CHANGED
        if (actions := watch.alert.answers[order.choice]) is None:
            return _INVALID
        if not self._is_open(order, watch):
            return _ENDED
        if time.time() > order.answer.at + LATEST_START:
            return _LATE
        name = f"{NAME} alert {watch.alert.name}"
        script = Script(self._hass, actions, name, DOMAIN)
        try:
            return await _async_perform(
                self._hass, script, watch.author.variables(order.episode)
            )
        finally:
            await script.async_unload()

    def _watch(self, order: _Order) -> Watch | None:
        return self._watch_of(order.case.notification.alert or "")

    def _is_open(self, order: _Order, watch: Watch) -> bool:
        alert, case = watch.alert, order.case
        unresolved = case.standing.resolution is None
        if alert.conduct.until_acknowledged:
            return unresolved or order.closed_it
        # A notification that awaits a relapse is open while its problem is not.
        incident = self._incidents.of(alert.name).get(order.episode.entity_id, CALM)
        return unresolved and incident.uid == case.uid and incident.since is None

    def _tell(self, order: _Order, failure: str) -> None:
        notification, answer = order.case.notification, order.answer
        LOGGER.warning("An answer to the alert %s: %s", notification.alert, failure)
        roster, by = self._coordinator.directory.roster, answer.by or ""
        on_channel = answer.by_channel and by in roster.channels
        person = by if by in roster.people and not answer.by_channel else None
        try:
            self._coordinator.async_raise(
                Request(
                    type=FAILURE_TYPE,
                    title=f'"{order.choice.title}" did not work',
                    message=f"{failure}.\n{notification.message}",
                    # Whoever answered an alarm believes that it is dealt with.
                    priority=max(notification.priority, Priority.HIGH),
                    ack=False,
                    to=(person or FixedAudience.ADMINS,),
                    via=(by,) if on_channel else None,
                )
            )
        except Refusal as refusal:
            LOGGER.error("That could not be told: %s", refusal)

    def _note(self, uid: str, stage: _Stage | None) -> None:
        self._coordinator.engine.remember(_SHELF, uid, stage and stage.value)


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
        return f"It did not reach {missed[0]}, which is unavailable"
    return None if trace.script_execution_get() == "finished" else _ABORTED
