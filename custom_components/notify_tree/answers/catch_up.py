"""Catches up on answers given in a provider's own app while Home Assistant was down."""

from collections.abc import Sequence

from homeassistant.core import CALLBACK_TYPE, callback

from ..coordinator import Coordinator
from ..engine import Decision


@callback
def async_hold_overdue_steps(coordinator: Coordinator) -> CALLBACK_TYPE:
    """At startup, defer overdue escalation until the providers have said who answered."""
    if not coordinator.view.may_have_missed_answers:
        return lambda: None
    release = coordinator.async_defer_overdue()

    @callback
    def release_if_known(_decisions: Sequence[Decision]) -> None:
        if not coordinator.view.may_have_missed_answers:
            stop()
            release()

    listening = [coordinator.async_listen(release_if_known)]

    @callback
    def stop() -> None:
        while listening:
            listening.pop()()

    return stop
