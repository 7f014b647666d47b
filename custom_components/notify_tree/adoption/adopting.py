"""Turns a call of a phone's notify action into a notification, or leaves it to core."""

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
from ..sources.caller import async_get_caller, runner_of
from .push_fields import cleared_thread, is_push, read_push

# Core's own action waits as long for the relay.
_LONGEST_WAIT: Final = 10.0
# Failures caused by a bug in our own code, which a retry is unlikely to fix.
_INTERNAL_ERRORS: Final = ("failure.fault", "failure.unexpected")

# Look at only this many queued deliveries, so that a long queue does not slow every
# call.
_MOST_LOOKED_AT: Final = 100


class PushAdopter:
    """Raises adopted pushes.

    Like core's action, a call returns after the first send attempt, so that a script's
    pushes stay in order.
    """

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
        """Try to adopt a call. Return False if core should send the push instead."""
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
            # Core may accept a push that our validation or limits refuse.
            return False
        await self._async_await_attempt(case)
        if not any(_has_internal_error(each, phone) for each in case.deliveries):
            return True
        # Our code failed, so core sends the push. Resolve ours, or a retry could send
        # it twice. If a rule has added to the push, leave it open so that the rest
        # still runs.
        if case.notification.is_plain_push:
            coordinator.async_resolve([case.uid], SYSTEM)
        return False

    def _raise(self, request: Request) -> Case:
        return self._coordinator.async_apply(lambda e, now: e.raise_(request, now))

    def _owner_of(self, phone: str) -> Person | None:
        """Return the phone's owner, if an enabled channel sends to that phone."""
        roster = self._coordinator.directory.roster
        destination = destination_of(Reach.APP, phone)
        for person in roster.people.values():
            for link in roster.links(person):
                if link.destination == destination and link.channel.enabled:
                    return person
        return None

    def _is_stuck(self, phone: str) -> bool:
        """Return whether a bug of ours is blocking an earlier push to this phone."""
        oldest = islice(self._coordinator.view.queued(), _MOST_LOOKED_AT)
        return any(_has_internal_error(each, phone) for _, each in oldest)

    def _withdraw(self, thread: str, by: Actor) -> None:
        """Cancel a thread's pending pushes, which would otherwise arrive after the clear."""
        if uids := [
            case.uid
            for case in self._coordinator.view.in_thread(thread)
            if case.notification.phone and case.unfinished
            # Only a trusted caller may stop a notification that still waits for an
            # answer.
            if by.trusted or not case.unanswered
        ]:
            self._coordinator.async_resolve(uids, by)

    async def _async_await_attempt(self, case: Case) -> None:
        """Wait for the commit and for attempts in flight, but not for queued deliveries."""
        coordinator, changed = self._coordinator, asyncio.Event()
        in_flight = list(filter(coordinator.view.is_in_flight, case.deliveries))
        stop_listening = coordinator.async_listen(lambda _: changed.set(), Delivery)
        self._waiting.add(changed)
        try:
            with suppress(TimeoutError):
                async with asyncio.timeout(_LONGEST_WAIT):
                    await asyncio.shield(coordinator.async_flush())
                    while not self._stopped and any(
                        each in case.deliveries for each in in_flight
                    ):
                        changed.clear()
                        await changed.wait()
        finally:
            self._waiting.discard(changed)
            stop_listening()


def _has_internal_error(delivery: Delivery, phone: str) -> bool:
    error = delivery.tries.error
    return (
        isinstance(error, Phrase)
        and error.key in _INTERNAL_ERRORS
        and delivery.is_queued
        and delivery.destination == destination_of(Reach.APP, phone)
    )
