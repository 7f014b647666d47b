"""Spreads an alert's flood of incidents over turns of the event loop."""

import asyncio
from collections.abc import Callable
from typing import Final

from homeassistant.core import HomeAssistant, callback

from ..const import DOMAIN

# Raising or ending an incident takes under a millisecond.
MOST_IN_A_TURN: Final = 10


class Pacer:
    """Lets so many entities through in a turn, and calls the others back in order."""

    def __init__(self, hass: HomeAssistant, review: Callable[[str], None]) -> None:
        """Start with a whole turn's room."""
        self._hass = hass
        self._review = review
        self._room = MOST_IN_A_TURN
        self._waiting: dict[str, None] = {}
        self._is_pacing = False

    @callback
    def async_admits(self, entity_id: str) -> bool:
        """Return whether an entity may have its turn now. If not, it has a later turn."""
        if not self._is_pacing:
            self._is_pacing = True
            self._hass.async_create_task(
                self._async_pace(), f"{DOMAIN} alert pacing", eager_start=False
            )
        if self._room:
            self._room -= 1
            return True
        self._waiting[entity_id] = None
        return False

    @callback
    def async_hurry(self, entity_id: str) -> None:
        """Give a waiting entity its turn at once."""
        if entity_id in self._waiting:
            del self._waiting[entity_id]
            self._room += 1
            self._review(entity_id)

    @callback
    def async_forget(self, entity_id: str) -> None:
        """Give an entity no turn."""
        self._waiting.pop(entity_id, None)

    async def _async_pace(self) -> None:
        try:
            while self._waiting:
                self._room = MOST_IN_A_TURN
                while self._waiting and self._room:
                    del self._waiting[entity_id := next(iter(self._waiting))]
                    self._review(entity_id)
                await asyncio.sleep(0)
        finally:
            self._room, self._is_pacing = MOST_IN_A_TURN, False
