"""Merges the repeated calls of a core `alert` or Alert2 entity into one incident."""

from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial

from homeassistant.core import (
    CALLBACK_TYPE,
    Event,
    EventStateChangedData,
    HomeAssistant,
    callback,
)
from homeassistant.helpers.event import async_call_later, async_track_state_change_event
from homeassistant.helpers.start import async_at_started

from ..channels.phone_push import CLEAR
from ..channels.push_options import lasting
from ..coordinator import Coordinator
from ..engine import Actor, ActorKind, Case, Notification, Priority, Request, Text
from ..ha_internals.core_alert import AlertCall, is_alert, is_firing, lag_of


@dataclass(slots=True)
class _Incident:
    uid: str
    raiser: Actor
    unsubscribe: CALLBACK_TYPE
    # Set while the alert has ended and we are waiting for its done message.
    cancel_ending: CALLBACK_TYPE | None = None

    def release(self) -> None:
        self.unsubscribe()
        if self.cancel_ending:
            self.cancel_ending()


def raiser_of(call: AlertCall) -> Actor:
    """Return the Actor that stands for an alert in the history."""
    return Actor(ActorKind.SYSTEM, call.entity_id, call.name)


class ExternalAlerts:
    """Follows each alert that has an incident, until that alert is idle."""

    def __init__(self, coordinator: Coordinator) -> None:
        """Follow nothing yet."""
        self._coordinator = coordinator
        self._hass = coordinator.hass
        self._incidents: dict[str, _Incident] = {}

    @callback
    def async_start(self) -> CALLBACK_TYPE:
        """Resume following the stored incidents, and return a callback that stops."""
        for case in self._coordinator.view.cases.values():
            if case.facts.resolution is None:
                self._follow(case.notification)
        cancel_review = async_at_started(self._hass, self._review)

        @callback
        def stop() -> None:
            cancel_review()
            while self._incidents:
                self._incidents.popitem()[1].release()

        return stop

    @callback
    def async_fire(self, call: AlertCall, request: Request) -> None:
        """Raise an incident for an alert, or send a reminder if the call is a repeat."""
        case = self._open_case(call.entity_id)
        if case and self._is_repeat(call, request, case):
            text = Text(request.title, request.message)
            self._coordinator.async_apply(lambda e, now: e.remind(case.uid, text, now))
            return
        asks = request.ack is None and call.can_acknowledge
        incident = replace(
            request,
            thread=request.thread or call.entity_id,
            ack=asks or request.ack,
            incident=True,
        )
        notification = self._coordinator.async_raise(incident)
        # Resolve the old incident only after the new one has replaced it, so that the
        # notification is not cleared from the phones.
        if case is None or case.uid != notification.uid:
            self._end(call.entity_id)
            self._follow(notification)

    @callback
    def async_finish(self, call: AlertCall, request: Request) -> Request | None:
        """Resolve the incident with its done message.

        If none is open, return a request to raise.
        """
        if self._open_case(call.entity_id):
            words = Text(request.title, request.message)
            self._end(call.entity_id, None if request.message == CLEAR else words)
            return None
        if lag_of(call.entity_id):
            return request  # Alert2 may deliver the alarm itself after the alert ends
        return replace(
            request,
            priority=min(request.priority, Priority.NORMAL),
            ack=False,
            answers=(),
            repeat=(),
            data=lasting(request.data),
        )

    def _open_case(self, entity_id: str) -> Case | None:
        incident = self._incidents.get(entity_id)
        case = self._coordinator.view.cases.get(incident.uid) if incident else None
        return case if case and case.facts.resolution is None else None

    def _is_repeat(self, call: AlertCall, request: Request, case: Case) -> bool:
        notification = case.notification
        if (
            self._incidents[call.entity_id].cancel_ending
            or call.began_at > notification.wall(notification.raised_at)
            or request.priority > notification.raised_priority
        ):
            return False
        if case.facts.answer:
            return call.can_acknowledge
        return not (
            case.replaced or notification.has_expired(self._coordinator.clock.now())
        )

    def _follow(self, notification: Notification) -> None:
        """Track the state of the external alert that raised a notification, if one did."""
        raiser = notification.raised_by
        if not (notification.incident and raiser and raiser.kind is ActorKind.SYSTEM):
            return
        if not (raiser.id and is_alert(raiser.id)):
            return
        if earlier := self._incidents.get(raiser.id):
            earlier.release()
        unsubscribe = async_track_state_change_event(
            self._hass, raiser.id, self._on_change
        )
        self._incidents[raiser.id] = _Incident(notification.uid, raiser, unsubscribe)

    @callback
    def _review(self, hass: HomeAssistant) -> None:
        for entity_id in list(self._incidents):
            if not is_firing(hass.states.get(entity_id)):
                self._on_idle(entity_id)

    @callback
    def _on_change(self, event: Event[EventStateChangedData]) -> None:
        # Use the current state, not the event's, since the alert may have started
        # firing again.
        entity_id = event.data["entity_id"]
        if not is_firing(self._hass.states.get(entity_id)):
            self._on_idle(entity_id)

    def _on_idle(self, entity_id: str) -> None:
        incident = self._incidents[entity_id]
        if not (lag := lag_of(entity_id)):
            self._end(entity_id)
        elif incident.cancel_ending is None:
            incident.cancel_ending = async_call_later(
                self._hass, lag, partial(self._on_no_done_message, entity_id)
            )

    @callback
    def _on_no_done_message(self, entity_id: str, _now: datetime) -> None:
        self._end(entity_id)

    def _end(self, entity_id: str, all_clear: Text | None = None) -> None:
        is_open = self._open_case(entity_id) is not None
        if incident := self._incidents.pop(entity_id, None):
            incident.release()
            if is_open:
                self._coordinator.async_resolve(
                    [incident.uid], incident.raiser, all_clear
                )
