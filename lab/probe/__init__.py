"""A helper integration for timing, profiling and moving the clock inside Home Assistant.

Its times are monotonic seconds, which other processes on the machine can compare with
their own.
"""

import asyncio
import cProfile
from functools import partial
import gc
import time

from homeassistant.const import EVENT_HOMEASSISTANT_STARTED, STATE_UNAVAILABLE
from homeassistant.core import (
    Event,
    HomeAssistant,
    ServiceCall,
    SupportsResponse,
    callback,
)
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
)
from homeassistant.helpers.typing import ConfigType

TICK = 0.002
ENTITIES_PER_DEVICE = 5
OLDEST_GENERATION = 2

now = partial(time.clock_gettime, time.CLOCK_MONOTONIC)


async def async_setup(hass: HomeAssistant, _config: ConfigType) -> bool:
    """Offer each `do_` method of the probe as an action."""
    probe = Probe(hass)

    async def perform(call: ServiceCall) -> dict:
        return {"result": await getattr(probe, f"do_{call.service}")(**call.data)}

    for name in vars(Probe):
        if name.startswith("do_"):
            hass.services.async_register(
                "probe", name[3:], perform, supports_response=SupportsResponse.ONLY
            )
    return True


class Probe:
    """Implements the actions, one `do_` method each."""

    def __init__(self, hass: HomeAssistant) -> None:
        """Wait for the end of start-up."""
        self._hass = hass
        self._started_at = 0.0
        self._longest_stall = 0.0
        self._longest_collection = 0.0
        self._longest_other = 0.0
        self._collected = 0.0
        self._in_full_collections = 0.0
        self._collecting_since = 0.0
        self._caller: asyncio.TimerHandle | None = None
        self._calls_due: list[float] = []
        self._ticker: asyncio.TimerHandle | None = None
        self._profile = cProfile.Profile()
        self._true_clocks = (time.time, time.monotonic)
        self._wrong_by = self._travelled = 0.0
        hass.bus.async_listen_once(EVENT_HOMEASSISTANT_STARTED, self._on_started)
        gc.callbacks.append(self._on_collection)

    @callback
    def _on_started(self, _event: Event) -> None:
        self._started_at = now()

    async def do_started_at(self) -> float:
        """Return when start-up was over."""
        return self._started_at

    async def do_call(self, action: str, calls: list[dict], rest: float) -> dict:
        """Start all calls at once, and return when, and how long they held the loop.

        The response is delayed by `rest`, so that it does not disturb the measurement.
        """
        perform = partial(self._hass.services.async_call, *action.split("."))
        start = now()
        tasks = [
            self._hass.async_create_task(perform(data, blocking=True), eager_start=True)
            for data in calls
        ]
        held = now() - start
        await asyncio.gather(*tasks)
        await asyncio.sleep(rest)
        return {"at": start, "held": held}

    async def do_start_calls(self, action: str, data: dict, every: float) -> None:
        """Make a call at a steady pace, each with its number as its `message`."""
        self._calls_due = []

        def call(due: float) -> None:
            numbered = data | {"message": str(len(self._calls_due))}
            self._calls_due.append(due)
            self._hass.async_create_task(
                self._hass.services.async_call(*action.split("."), numbered)
            )
            self._caller = self._hass.loop.call_later(every, call, now() + every)

        call(now())

    async def do_stop_calls(self) -> list[float]:
        """Make no more calls, and return when each was due."""
        self._caller.cancel()
        return self._calls_due

    async def do_collect(self) -> None:
        """Run a full garbage collection, so that old garbage affects no measurement."""
        gc.collect()

    async def do_time_in_full_collections(self) -> float:
        """Return how long all full garbage collections so far have taken."""
        return self._in_full_collections

    async def do_time_state_changes(self, entity_ids: list[str], rounds: int) -> float:
        """Toggle states repeatedly, and return the best round's CPU time per change."""
        states, times = self._hass.states, []
        for _ in range(rounds):
            before = [states.get(each) for each in entity_ids]
            start = time.thread_time()
            for old in before:
                states.async_set(old.entity_id, str(1 - int(old.state)), old.attributes)
            times.append(time.thread_time() - start)
            await asyncio.sleep(0.01)
        return min(times) / len(entity_ids)

    async def do_watch_loop(self) -> None:
        """Start to look for stalls of the event loop."""
        self._longest_stall = self._longest_collection = self._longest_other = 0
        self._collected = 0
        self._tick(now())

    async def do_longest_stalls(self) -> list[float]:
        """Stop watching.

        Return the longest stall, collection, and stall without collections.
        """
        self._ticker.cancel()
        return [self._longest_stall, self._longest_collection, self._longest_other]

    def _on_collection(self, phase: str, info: dict) -> None:
        if phase == "start":
            self._collecting_since = now()
        else:
            took = now() - self._collecting_since
            self._longest_collection = max(self._longest_collection, took)
            self._collected += took
            if info["generation"] == OLDEST_GENERATION:
                self._in_full_collections += took

    def _tick(self, due: float) -> None:
        late, collected, self._collected = now() - due, self._collected, 0
        self._longest_stall = max(self._longest_stall, late)
        self._longest_other = max(self._longest_other, late - collected)
        self._ticker = self._hass.loop.call_later(TICK, self._tick, now() + TICK)

    async def do_start_profile(self) -> None:
        """Start cProfile."""
        self._profile = cProfile.Profile()
        self._profile.enable()

    async def do_save_profile(self, path: str) -> None:
        """Stop cProfile, and write what it found."""
        self._profile.disable()
        await self._hass.async_add_executor_job(self._profile.dump_stats, path)

    async def do_set_clock(self, offset: float) -> None:
        """Shift the wall clock by `offset` seconds, leaving the monotonic clock alone."""
        self._wrong_by = offset
        self._install_clocks()

    async def do_travel(self, offset: float) -> None:
        """Shift both clocks by `offset` seconds, as if that much time had passed.

        The event loop's timers are not affected.
        """
        self._travelled = offset
        self._install_clocks()

    def _install_clocks(self) -> None:
        wall, monotonic = self._true_clocks
        time.time = lambda: wall() + self._travelled + self._wrong_by
        time.monotonic = lambda: monotonic() + self._travelled

    async def do_make_unavailable(self, devices: int) -> None:
        """Make every entity of some furnished devices unavailable, all in one turn."""
        registry = er.async_get(self._hass)
        for number in range(devices * ENTITIES_PER_DEVICE):
            entity_id = registry.async_get_entity_id("sensor", "probe", str(number))
            self._hass.states.async_set(entity_id, STATE_UNAVAILABLE)

    async def do_furnish(self, rooms: int, entities: int) -> None:
        """Add areas from `room_0` on, and spread devices and entities over them."""
        hass = self._hass
        areas = [ar.async_get(hass).async_create(f"Room {n}") for n in range(rooms)]
        owner = hass.config_entries.async_entries("mobile_app")[0]
        for number in range(entities):
            place = number // ENTITIES_PER_DEVICE
            device = dr.async_get(hass).async_get_or_create(
                config_entry_id=owner.entry_id,
                identifiers={("probe", str(place))},
                name=f"Device {place}",
            )
            dr.async_get(hass).async_update_device(
                device.id, area_id=areas[place % rooms].id
            )
            entity = er.async_get(hass).async_get_or_create(
                "sensor", "probe", str(number), device_id=device.id
            )
            hass.states.async_set(entity.entity_id, "0")
