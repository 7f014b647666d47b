"""A media player's volume, which speech borrows and must give back."""

from contextlib import suppress
import time
from typing import Final

from homeassistant.core import Context
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN
from ..ha_internals.media_player import async_volume
from .base import ChannelError, Facilities
from .devices import async_call_device

PLAYER: Final = "media_player"

_TIMEOUT: Final = 3
# For so long after its volume is put back, a player may still report ours.
_REPORT_LAG: Final = 10.0
# By player, the volume that was last put back, and when.
_RESTORED: Final = HassKey[dict[str, tuple[float, float]]](f"{DOMAIN}_volumes")


class Volumes:
    """A usual volume stays in the notes until its player has taken it back."""

    def __init__(self, facilities: Facilities) -> None:
        """Share the notes with every other speaker channel."""
        self._hass = facilities.hass
        self._notes = facilities.notes
        self._restored = self._hass.data.setdefault(_RESTORED, {})

    def is_owed(self, player: str) -> bool:
        """Return whether a player may still be at the volume of our speech."""
        return _note(player) in self._notes

    async def async_borrow(self, player: str, volume: float, context: Context) -> None:
        """Set a volume if the player allows. Words at the wrong volume beat none."""
        if not self.is_owed(player) and (usual := self._usual(player)) is not None:
            self._notes[_note(player)] = usual
        with suppress(ChannelError):
            await self._async_set(player, volume, context)

    async def async_give_back(self, player: str, context: Context) -> None:
        """Put a borrowed volume back. After a temporary failure it is still owed."""
        if (usual := self._notes.get(_note(player))) is None:
            return
        try:
            await self._async_set(player, usual, context)
        except ChannelError as error:
            if not error.failure.permanent:
                return
        del self._notes[_note(player)]
        self._restored[player] = (usual, time.time())

    def _usual(self, player: str) -> float | None:
        volume, at = self._restored.get(player, (None, 0))
        if 0 <= time.time() - at < _REPORT_LAG:
            return volume
        return async_volume(self._hass, player)

    async def _async_set(self, player: str, volume: float, context: Context) -> None:
        await async_call_device(
            self._hass,
            player,
            "volume_set",
            {"volume_level": volume},
            context,
            _TIMEOUT,
        )


def _note(player: str) -> str:
    return f"speaker|{player}"
