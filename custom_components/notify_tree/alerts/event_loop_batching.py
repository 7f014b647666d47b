"""Spreads a flood of incidents over turns of the event loop, so as not to block it."""

import asyncio
from collections.abc import Callable
from typing import Final

from homeassistant.core import HomeAssistant, callback

from ..const import DOMAIN

# Raising or ending an incident takes under a millisecond.
MOST_IN_A_TURN: Final = 10


class Pacer:
    """Admits `MOST_IN_A_TURN` entities per turn of the loop, and queues the rest in order."""

    def __init__(self, hass: HomeAssistant, review: Callable[[str], None]) -> None:
        """Start with an empty queue. `review` is called when a queued entity's turn comes."""
        self._hass = hass
        self._review = review
        self._slots_left = MOST_IN_A_TURN
        self._waiting: dict[str, None] = {}
        self._is_pacing = False

    @callback
    def async_admits(self, entity_id: str) -> bool:
        """Return whether an entity may be handled now. If not, it is queued for a later turn."""
        if not self._is_pacing:
            self._is_pacing = True
            self._hass.async_create_task(
                self._async_pace(), f"{DOMAIN} alert pacing", eager_start=False
            )
        if self._slots_left:
            self._slots_left -= 1
            return True
        self._waiting[entity_id] = None
        return False

    @callback
    def async_review_now(self, entity_id: str) -> None:
        """If an entity is queued, review it at once."""
        if entity_id in self._waiting:
            del self._waiting[entity_id]
            self._slots_left += 1
            self._review(entity_id)

    @callback
    def async_forget(self, entity_id: str) -> None:
        """Remove an entity from the queue."""
        self._waiting.pop(entity_id, None)

    async def _async_pace(self) -> None:
        try:
            while self._waiting:
                self._slots_left = MOST_IN_A_TURN
                while self._waiting and self._slots_left:
                    del self._waiting[entity_id := next(iter(self._waiting))]
                    self._review(entity_id)
                await asyncio.sleep(0)
        finally:
            self._slots_left, self._is_pacing = MOST_IN_A_TURN, False
