"""Background work that a timer starts, and that never runs twice at once."""

import asyncio
from collections.abc import Awaitable, Callable

from homeassistant.core import HomeAssistant, callback

from ..const import DOMAIN
from ..engine import Fault
from ..reporting.events import async_report_fault


class Job:
    """If it is started while it runs, it runs once more afterwards."""

    def __init__(
        self, hass: HomeAssistant, work: Callable[[], Awaitable[None]], name: str
    ) -> None:
        """Keep the work."""
        self._hass = hass
        self._work = work
        self._name = f"{DOMAIN} {name}"
        self._task: asyncio.Task[None] | None = None
        self._is_wanted = False

    @callback
    def async_start(self, _cause: object = None) -> None:
        """Run the work soon."""
        self._is_wanted = True
        if self._task is None or self._task.done():
            self._task = self._hass.async_create_background_task(
                self._async_run(), self._name, eager_start=False
            )

    async def async_wait(self) -> None:
        """Wait until the work is not running."""
        if self._task:
            await asyncio.wait([self._task])

    async def async_cancel(self) -> None:
        """Cut the work off."""
        if self._task:
            self._task.cancel()
        await self.async_wait()

    async def _async_run(self) -> None:
        while self._is_wanted:
            self._is_wanted = False
            try:
                await self._work()
            except Exception as error:  # noqa: BLE001 - a Repair says so, and it runs again
                async_report_fault(self._hass, Fault(error))
