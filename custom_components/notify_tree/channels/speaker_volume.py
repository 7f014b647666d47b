"""Changes a media player's volume and mute for an announcement, and restores them after."""

from collections.abc import Callable
import time
from typing import Any, ClassVar, Final

from homeassistant.core import Context, HomeAssistant
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN
from ..ha_internals.media_player import async_is_muted, async_volume
from .base import ChannelError, Facilities
from .speaker_calls import async_call_device

PLAYER: Final = "media_player"

_TIMEOUT: Final = 3
# For this many seconds after a restore, a player may still report the temporary value.
_REPORT_LAG: Final = 10.0
# By note key, the value that was last restored, and when.
_RESTORED: Final = HassKey[dict[str, tuple[Any, float]]](f"{DOMAIN}_volumes")


class Setting:
    """A player's setting that is changed temporarily.

    The original value is stored in the channel notes until it has been restored, so
    that it survives a restart.
    """

    note: ClassVar[str]
    action: ClassVar[str]
    field: ClassVar[str]
    read: ClassVar[Callable[[HomeAssistant, str], Any]]

    def __init__(self, facilities: Facilities) -> None:
        """Use the saved original volumes, which all speaker channels share."""
        self._hass = facilities.hass
        self._notes = facilities.notes
        self._restored = self._hass.data.setdefault(_RESTORED, {})

    def needs_restore(self, player: str) -> bool:
        """Return whether a player's original value has yet to be restored."""
        return self._key(player) in self._notes

    def usual(self, player: str) -> Any:
        """Return a player's value without our temporary change, or None if it reports none."""
        if self.needs_restore(player):
            return self._notes[self._key(player)]
        value, at = self._restored.get(self._key(player), (None, 0))
        if 0 <= time.time() - at < _REPORT_LAG:
            return value
        return type(self).read(self._hass, player)

    async def async_override(self, player: str, value: Any, context: Context) -> bool:
        """Save the original value and set a temporary one. Return whether that worked."""
        if (usual := self.usual(player)) is not None:
            self._notes[self._key(player)] = usual
        try:
            await self._async_set(player, value, context)
        except ChannelError:
            return False
        return True

    async def async_restore(self, player: str, context: Context) -> None:
        """Restore the original value. After a temporary failure, it is kept for another try."""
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
    """A player's volume, from 0 to 1."""

    note, action, field = "speaker", "volume_set", "volume_level"
    read = async_volume


class Mute(Setting):
    """A player's mute. It is separate, because setting the volume does not unmute."""

    note, action, field = "speaker|mute", "volume_mute", "is_volume_muted"
    read = async_is_muted
