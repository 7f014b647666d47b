"""Replays a simulated week in Home Assistant, and logs what reaches the phones."""

import asyncio
from collections.abc import Callable
from pathlib import Path
from typing import Any, override

from aiohttp import web
from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers import issue_registry as ir
from homeassistant.helpers.aiohttp_client import async_get_clientsession

from lab import push_predicates
from lab.hass import DOMAIN
from lab.standins import Relay, Request

from .clock import Clock, JumpingLoop
from .home import SENSORS
from .in_process_home_assistant import async_furnish, async_load, async_set_up
from .measures import Push
from .week import Happening, Internet, Reachability, Reading, Send, Week

_SENSORS = {sensor.entity_id: sensor for sensor in SENSORS}


class _WatchedRelay(Relay):
    """A relay that calls `on_push` for each accepted push, on its own thread."""

    def __init__(self, clock: Clock, on_push: Callable[[Request], None]) -> None:
        super().__init__(clock=clock.utcnow)
        self._on_push = on_push

    @override
    def success(self, request: Request) -> web.Response:
        response = super().success(request)
        if response.status < 300:
            self._on_push(request)
        return response


class WeekPlayer:
    """Simulates the sensors, the automations, the internet connection and the people."""

    _hass: HomeAssistant

    def __init__(self, week: Week, folder: Path, clock: Clock) -> None:
        """Prepare to play in a config folder."""
        self._week = week
        self._folder = folder
        self._clock = clock
        self._relay = _WatchedRelay(clock, self._note_push)
        self._log: list[Push] = []
        self._readings = {sensor.entity_id: sensor.good_state for sensor in SENSORS}
        self._unreachable: set[str] = set()
        self._unanswered = list(week.alarms)
        self._user_ids: dict[str | None, str] = {}

    def play(self) -> list[Push]:
        """Run a core until the power cut and another after it, and return the log."""
        cut, restored = self._week.power_cut
        with self._relay:
            self._run_core(0, cut)
            for happening in self._between(cut, restored):
                self._remember(happening)
            self._clock.elapsed = restored
            self._run_core(restored, self._week.length)
        return self._log

    def _between(self, start: float, end: float) -> list[Happening]:
        return [each for each in self._week.happenings if start <= each.at < end]

    def _run_core(self, start: float, end: float) -> None:
        loop = JumpingLoop(self._clock)
        try:
            loop.run_until_complete(self._async_run_core(loop, start, end))
        finally:
            loop.close()

    async def _async_run_core(
        self, loop: JumpingLoop, start: float, end: float
    ) -> None:
        hass, configuration = await async_load(self._folder)
        self._hass = hass
        try:
            loop.wait_for_requests_of(async_get_clientsession(hass))
            if not self._user_ids:
                await async_furnish(hass, self._relay.push_url)
                users = await hass.auth.async_get_users()
                self._user_ids = {user.name: user.id for user in users}
            for entity_id in _SENSORS:
                self._show(entity_id)
            await async_set_up(hass, configuration, DOMAIN, "automation")
            await hass.async_start()
            for happening in self._between(start, end):
                await asyncio.sleep(happening.at - loop.time())
                await self._async_perform(happening)
            await asyncio.sleep(end - loop.time())
            if ir.async_get(hass).async_get_issue(DOMAIN, "engine_fault"):
                raise RuntimeError("The engine met a fault")
        finally:
            await hass.async_stop(force=True)

    async def _async_perform(self, happening: Happening) -> None:
        match happening:
            case Reading() | Reachability():
                self._remember(happening)
                self._show(happening.entity_id)
            case Send(fields=fields):
                await self._hass.services.async_call(
                    DOMAIN, "send", fields, blocking=True
                )
            case Internet(up=True):
                self._relay.start()
            case Internet(up=False):
                self._relay.stop()

    def _remember(self, happening: Happening) -> None:
        match happening:
            case Reading(entity_id=entity_id, state=state):
                self._readings[entity_id] = state
            case Reachability(entity_id=entity_id, reachable=True):
                self._unreachable.discard(entity_id)
            case Reachability(entity_id=entity_id, reachable=False):
                self._unreachable.add(entity_id)

    def _show(self, entity_id: str) -> None:
        attributes = {}
        if sensor := _SENSORS.get(entity_id):
            attributes["friendly_name"] = sensor.name
            attributes["device_class"] = sensor.device_class
            if sensor.unit:
                attributes["unit_of_measurement"] = sensor.unit
        unreachable = entity_id in self._unreachable
        state = STATE_UNAVAILABLE if unreachable else self._readings[entity_id]
        self._hass.states.async_set(entity_id, state, attributes)

    def _note_push(self, request: Request) -> None:
        push = Push(
            self._clock.elapsed,
            request.to,
            push_predicates.words(request.json),
            push_predicates.rings(request.json),
            self._relay.remaining(request.to),
        )
        self._log.append(push)
        if push.rings:
            self._hass.loop.call_soon_threadsafe(self._hear, push, request.json)

    def _hear(self, push: Push, body: dict[str, Any]) -> None:
        """Have a real alarm's answerer press Acknowledge, a while after the ring."""
        buttons = {
            button["title"]: button["action"]
            for button in body["data"].get("actions", ())
        }
        if "Acknowledge" not in buttons:
            return
        for alarm in self._unanswered.copy():
            if alarm.answerer == push.person and alarm.words in push.words:
                self._unanswered.remove(alarm)
                self._hass.loop.call_later(
                    alarm.answer_delay, self._press, push.person, buttons["Acknowledge"]
                )

    def _press(self, person: str, action: str) -> None:
        self._hass.bus.async_fire(
            "mobile_app_notification_action",
            {"action": action},
            context=Context(user_id=self._user_ids[person]),
        )
