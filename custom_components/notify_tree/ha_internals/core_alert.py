"""Works out which core `alert` or Alert2 entity made a notify call.

Neither integration names the alert in its calls, so we infer it from their internals
and timing. If no alert fits, or several do, the call is treated as an ordinary one.
"""

# ruff: noqa: SLF001

import asyncio
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
import time
from typing import Any, Final

from homeassistant.components.notify.const import ATTR_DATA, ATTR_MESSAGE, ATTR_TITLE
from homeassistant.const import EVENT_CALL_SERVICE, STATE_IDLE, STATE_OFF, STATE_ON
from homeassistant.core import (
    HomeAssistant,
    ServiceCall,
    State,
    callback,
    split_entity_id,
)
from homeassistant.exceptions import TemplateError
from homeassistant.helpers.entity_component import DATA_INSTANCES
from homeassistant.helpers.template import Template

from ..const import DOMAIN
from .change_repairs import ReportingChange

REPAIR: Final = "changed_alert"

_ATTRIBUTES: Final = (
    "_notifiers",
    "_data",
    "_context",
    "_can_ack",
    "_cancel",
    "_message_template",
    "_title_template",
)
_CORE: Final = "alert"
_ALERT2: Final = "alert2"
# The states in which an alert is firing. For core, `off` means firing but acknowledged.
_FIRING: Final = {_CORE: (STATE_ON, STATE_OFF), _ALERT2: (STATE_ON,)}
# Alert2 may hold a message back, to see whether another alert supersedes it.
_LAGS: Final = {_CORE: 0.0, _ALERT2: 5.0}


@dataclass(frozen=True, slots=True, kw_only=True)
class AlertCall:
    """A call that an alert of another integration makes."""

    entity_id: str
    name: str
    is_done: bool = False
    # When the alert started firing, or 0 if unknown. This tells a new problem from a
    # reminder.
    began_at: float = 0
    can_acknowledge: bool = True


@callback
def async_is_readable(hass: HomeAssistant) -> bool:
    """Return whether core's alerts, if any, have the private attributes that we read."""
    alerts = list(_entities(hass))
    is_found = bool(alerts) or not hass.states.async_entity_ids_count(_CORE)
    return is_found and all(hasattr(a, name) for a in alerts for name in _ATTRIBUTES)


def _entities(hass: HomeAssistant) -> Iterable[Any]:
    component = hass.data.get(DATA_INSTANCES, {}).get(_CORE)
    return component.entities if component else ()


def is_alert(entity_id: str) -> bool:
    """Return whether an entity is an alert of core's or of Alert2's."""
    return entity_id.partition(".")[0] in _FIRING


def is_firing(state: State | None) -> bool:
    """Return whether an alert's state says that it is firing."""
    return state is not None and state.state in _FIRING[state.domain]


def lag_of(entity_id: str) -> float:
    """Return how long after a change of its state an alert's call may come."""
    return _LAGS[split_entity_id(entity_id)[0]]


async def async_identify(call: ServiceCall) -> AlertCall | None:
    """Return the alert that made a call, if any.

    Call this before awaiting anything else.
    """
    found: list[AlertCall] = []
    with ReportingChange(call.hass, REPAIR):
        found = _core_alerts(call)
    if not found and _ALERT2 in call.hass.config.components and _is_anonymous(call):
        # Alert2 writes its state just after it makes the call, so let it do that.
        await asyncio.sleep(0)
        found = list(_alert2_alerts(call.hass, call.data[ATTR_MESSAGE]))
    return found[0] if len(found) == 1 else None


def _is_anonymous(call: ServiceCall) -> bool:
    """Return whether no user, automation or script is behind a call."""
    context, origin = call.context, call.context.origin_event
    if context.user_id or context.parent_id:
        return False
    # Core creates the `call_service` event only if something listens for it.
    return origin is None or (
        origin.event_type == EVENT_CALL_SERVICE and origin.data["service"] == DOMAIN
    )


def _core_alerts(call: ServiceCall) -> list[AlertCall]:
    is_anonymous, data = _is_anonymous(call), call.data.get(ATTR_DATA)
    changing, repeating = [], []
    for alert in _entities(call.hass):
        if not (
            DOMAIN in alert._notifiers
            # An alert passes its own `data` object, which tells apart alerts with the
            # same text.
            and data is (alert._data or None)
            and (call.context is alert._context if alert._context else is_anonymous)
        ):
            continue
        # An alert calls before it writes its state, so one that is starting or ending
        # differs from its written state.
        written, fires = (
            call.hass.states.get(alert.entity_id),
            alert.state != STATE_IDLE,
        )
        if fires != is_firing(written):
            # With no state written, Home Assistant is starting and the problem is old.
            began_at = time.time() if written else 0
            changing.append(_core_call(alert, is_done=not fires, began_at=began_at))
        elif alert.state == STATE_ON and _is_due(alert):
            repeating.append(alert)
    return changing or [
        _core_call(each) for each in repeating if _matches_text(each, call)
    ]


def _core_call(alert: Any, **details: Any) -> AlertCall:
    return AlertCall(
        entity_id=alert.entity_id,
        name=alert.name,
        can_acknowledge=alert._can_ack,
        **details,
    )


def _is_due(alert: Any) -> bool:
    """Return whether an alert's repeat timer is due.

    Core resets it only after the call.
    """
    timer = alert._cancel and alert._cancel.__self__
    return bool(timer and timer.expected_fire_timestamp <= time.time())


def _matches_text(alert: Any, call: ServiceCall) -> bool:
    """Return whether a call has the title and message that an alert would send now."""

    def rendered(template: Template | None, default: str | None) -> Any:
        return template.async_render(parse_result=False) if template else default

    try:
        return bool(
            rendered(alert._message_template, alert.name) == call.data[ATTR_MESSAGE]
            and rendered(alert._title_template, None) == call.data.get(ATTR_TITLE)
        )
    except TemplateError:
        return False


def _alert2_alerts(hass: HomeAssistant, message: str) -> Iterator[AlertCall]:
    """Return the alerts that have just notified, and whose name begins a message."""
    just_now = time.time() - _LAGS[_ALERT2]
    for state in hass.states.async_all(_ALERT2):
        if _timestamp(state, "last_notified_time") < just_now or not message.startswith(
            (f"{state.name}: ", f"Alert2 {state.name}: ")
        ):
            continue
        # Long after its end, an alert may still ask to be acknowledged.
        is_done = (
            state.state == STATE_OFF and _timestamp(state, "last_off_time") >= just_now
        )
        if is_done or is_firing(state):
            yield AlertCall(
                entity_id=state.entity_id,
                name=state.name,
                is_done=is_done,
                began_at=_timestamp(state, "last_on_time"),
            )


def _timestamp(state: State, attribute: str) -> float:
    moment = state.attributes.get(attribute)
    return moment.timestamp() if isinstance(moment, datetime) else 0
