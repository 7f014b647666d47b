"""Raises the push that a phone's action was called for, or leaves it to core."""

import asyncio
from collections.abc import Mapping
from contextlib import suppress
from itertools import islice
from typing import Any, Final

from homeassistant.core import Context, callback
from homeassistant.exceptions import UnknownUser
import probatio

from ..coordinator import Coordinator
from ..engine import (
    SYSTEM,
    Actor,
    Case,
    Delivery,
    Person,
    Reach,
    Refusal,
    Request,
    destination_of,
)
from ..phrases import Phrase
from ..sources.calls import async_get_caller, runner_of
from .pushes import cleared_thread, is_push, read_push

# Core's own action waits as long for the relay.
_LONGEST_WAIT: Final = 10.0
# The failures that lie in our own code, where no retry is likely to do better.
_OUR_FAULTS: Final = ("failure.fault", "failure.unexpected")

# So that a long queue does not make every call slow.
_MOST_LOOKED_AT: Final = 100


class PushAdopter:
    """A call returns after its first attempt, as core's does, so a script keeps its order."""

    def __init__(self, coordinator: Coordinator) -> None:
        """Start with no call waiting."""
        self._coordinator = coordinator
        self._waiting: set[asyncio.Event] = set()
        self._stopped = False

    @callback
    def async_stop(self) -> None:
        """Let the waiting calls return. Their pushes are in the journal."""
        self._stopped = True
        for each in self._waiting:
            each.set()

    async def async_take(
        self, call: Mapping[str, Any], phone: str, context: Context
    ) -> bool:
        """Return whether a call has been dealt with, so that core must not send it."""
        coordinator = self._coordinator
        try:
            caller = (
                await async_get_caller(coordinator.hass, coordinator, context)
            ).actor
            if thread := cleared_thread(call, phone):
                self._withdraw(thread, caller)
            if not (is_push(call) and (owner := self._owner_of(phone))):
                return False
            if self._stopped or self._is_stuck(phone):
                return False
            runner = runner_of(coordinator.hass, context)
            case = self._raise(read_push(call, phone, owner, caller, runner))
        except probatio.Invalid, Refusal, UnknownUser:
            # Our limits are not core's.
            return False
        await self._async_await_attempt(case)
        if not any(_has_met_our_fault(each, phone) for each in case.deliveries):
            return True
        # Or a retry might repeat core's push. What a rule has added still has to run.
        if case.notification.is_plain_push:
            coordinator.async_resolve([case.uid], SYSTEM)
        return False

    def _raise(self, request: Request) -> Case:
        return self._coordinator.async_apply(lambda e, now: e.raise_(request, now))

    def _owner_of(self, phone: str) -> Person | None:
        """Return whose phone it is, if our own messages may go to it."""
        roster = self._coordinator.directory.roster
        destination = destination_of(Reach.APP, phone)
        for person in roster.people.values():
            for link in roster.links(person):
                if link.destination == destination and link.channel.enabled:
                    return person
        return None

    def _is_stuck(self, phone: str) -> bool:
        """Return whether a push would wait behind one that our own code cannot send."""
        oldest = islice(self._coordinator.view.queued(), _MOST_LOOKED_AT)
        return any(_has_met_our_fault(each, phone) for _, each in oldest)

    def _withdraw(self, thread: str, by: Actor) -> None:
        """End what is still to come of a thread, or it would arrive after its clear."""
        if uids := [
            case.uid
            for case in self._coordinator.view.in_thread(thread)
            if case.notification.phone and case.unfinished
            # Steps that a rule has added are not for just any user to stop.
            if by.trusted or not case.unanswered
        ]:
            self._coordinator.async_resolve(uids, by)

    async def _async_await_attempt(self, case: Case) -> None:
        """Wait for the disk, and for an attempt that has set out. A backlog is not awaited."""
        coordinator, changed = self._coordinator, asyncio.Event()
        flying = list(filter(coordinator.view.is_in_flight, case.deliveries))
        stop_listening = coordinator.async_listen(lambda _: changed.set(), Delivery)
        self._waiting.add(changed)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT):
                    await asyncio.shield(coordinator.async_flush())
                    while not self._stopped and any(
                        each in case.deliveries for each in flying
                    ):
                        changed.clear()
                        await changed.wait()
        finally:
            self._waiting.discard(changed)
            stop_listening()


def _has_met_our_fault(delivery: Delivery, phone: str) -> bool:
    error = delivery.tries.error
    return (
        isinstance(error, Phrase)
        and error.key in _OUR_FAULTS
        and delivery.is_queued
        and delivery.destination == destination_of(Reach.APP, phone)
    )
