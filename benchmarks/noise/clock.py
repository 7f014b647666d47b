"""A simulated clock that stands still during work, and then jumps to the next timer."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from datetime import UTC, datetime, tzinfo
from selectors import DefaultSelector, SelectorKey
import time
from typing import Any, override

from aiohttp import ClientSession, TraceConfig, TraceRequestEndParams
from homeassistant.util import dt as dt_util

# Shorter jumps would be lost in the rounding of a timestamp.
LEAST_JUMP = 1e-6


class Clock:
    """Simulated time, as seconds since a start."""

    def __init__(self, start: datetime) -> None:
        """Set the clock to `start`."""
        self._start = start.timestamp()
        self.elapsed = 0.0

    def timestamp(self) -> float:
        """Return the time, as `time.time` does."""
        return self._start + self.elapsed

    def utcnow(self) -> datetime:
        """Return the time in UTC."""
        return datetime.fromtimestamp(self.timestamp(), UTC)

    def install(self) -> None:
        """Replace the process's time functions.

        Call this before core imports and copies them.
        """

        def now(time_zone: tzinfo | None = None) -> datetime:
            return self.utcnow().astimezone(
                time_zone or dt_util.get_default_time_zone()
            )

        time.time = self.timestamp
        time.monotonic = lambda: self.elapsed
        dt_util.utcnow = self.utcnow
        dt_util.now = now


class _JumpingSelector(DefaultSelector):
    """Moves the clock where the loop would sleep, unless a thread or request is busy."""

    def __init__(self, clock: Clock) -> None:
        super().__init__()
        self._clock = clock
        self.busy = 0

    @override
    def select(self, timeout: float | None = None) -> list[tuple[SelectorKey, int]]:
        if timeout == 0:
            return super().select(0)
        if self.busy or timeout is None:
            return super().select()
        if not (ready := super().select(0)):
            self._clock.elapsed += max(timeout, LEAST_JUMP)
        return ready


class JumpingLoop(asyncio.SelectorEventLoop):
    """An event loop on which every timer fires on time, and waiting costs nothing."""

    def __init__(self, clock: Clock) -> None:
        """Run on a clock."""
        self._clock = clock
        self._jumper = _JumpingSelector(clock)
        super().__init__(self._jumper)

    @override
    def time(self) -> float:
        return self._clock.elapsed

    @override
    def run_in_executor(
        self, executor: Executor | None, func: Callable[..., Any], *args: Any
    ) -> asyncio.Future[Any]:
        job = super().run_in_executor(executor, func, *args)
        self._jumper.busy += 1
        job.add_done_callback(self._note_end)
        return job

    def wait_for_requests_of(self, session: ClientSession) -> None:
        """Stop the clock during a session's requests, or each would time out."""

        async def started(*_: object) -> None:
            self._jumper.busy += 1

        async def answered(_: object, __: object, end: TraceRequestEndParams) -> None:
            await end.response.read()
            self._note_end()

        async def failed(*_: object) -> None:
            self._note_end()

        trace = TraceConfig()
        trace.on_request_start.append(started)
        trace.on_request_end.append(answered)
        trace.on_request_exception.append(failed)
        trace.freeze()
        session.trace_configs.append(trace)

    def _note_end(self, *_: object) -> None:
        self._jumper.busy -= 1
