"""A media player's volume and mute, which speech borrows and must give back."""

from collections.abc import Callable
import time
from typing import Any, ClassVar, Final

from homeassistant.core import Context, HomeAssistant
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN
from ..ha_internals.media_player import async_is_muted, async_volume
from .base import ChannelError, Facilities
from .devices import async_call_device

PLAYER: Final = "media_player"

_TIMEOUT: Final = 3
# For so long after a setting is put back, a player may still report ours.
_REPORT_LAG: Final = 10.0
# By note, the value that was last put back, and when.
_RESTORED: Final = HassKey[dict[str, tuple[Any, float]]](f"{DOMAIN}_volumes")


class Setting:
    """A usual value stays in the notes until its player has taken it back."""

    note: ClassVar[str]
    action: ClassVar[str]
    field: ClassVar[str]
    read: ClassVar[Callable[[HomeAssistant, str], Any]]

    def __init__(self, facilities: Facilities) -> None:
        """Share the notes with every other speaker channel."""
        self._hass = facilities.hass
        self._notes = facilities.notes
        self._restored = self._hass.data.setdefault(_RESTORED, {})

    def is_owed(self, player: str) -> bool:
        """Return whether a player may still be as our speech left it."""
        return self._key(player) in self._notes

    def usual(self, player: str) -> Any:
        """Return a player's own value, or None if it does not say."""
        if self.is_owed(player):
            return self._notes[self._key(player)]
        value, at = self._restored.get(self._key(player), (None, 0))
        if 0 <= time.time() - at < _REPORT_LAG:
            return value
        return type(self).read(self._hass, player)

    async def async_borrow(self, player: str, value: Any, context: Context) -> bool:
        """Set a value, and return whether the player took it."""
        if (usual := self.usual(player)) is not None:
            self._notes[self._key(player)] = usual
        try:
            await self._async_set(player, value, context)
        except ChannelError:
            return False
        return True

    async def async_give_back(self, player: str, context: Context) -> None:
        """Put a borrowed value back. After a temporary failure it is still owed."""
        if (usual := self._notes.get(key := self._key(player))) is None:
            return
        try:
            await self._async_set(player, usual, context)
        except ChannelError as error:
            if not error.failure.permanent:
                return
        del self._notes[key]
        self._restored[key] = (usual, time.time())

    async def _async_set(self, player: str, value: Any, context: Context) -> None:
        await async_call_device(
            self._hass, player, self.action, {self.field: value}, context, _TIMEOUT
        )

    def _key(self, player: str) -> str:
        return f"{self.note}|{player}"


class Volume(Setting):
    """From 0 to 1."""

    note, action, field = "speaker", "volume_set", "volume_level"
    read = async_volume


class Mute(Setting):
    """Setting the volume leaves it as it is."""

    note, action, field = "speaker|mute", "volume_mute", "is_volume_muted"
    read = async_is_muted
