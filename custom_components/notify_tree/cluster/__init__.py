"""Exchanges state updates, called bulletins, with the other sites of a cluster over MQTT."""

from homeassistant.core import HomeAssistant

from ..broker import Broker
from ..config.settings import Settings
from ..coordinator import Coordinator
from ..engine import Engine
from .bulletin_exchange import ClusterLink


class Cluster:
    """Opens and closes the link to the other sites. It is idle without `cluster:`."""

    def __init__(
        self,
        hass: HomeAssistant,
        coordinator: Coordinator,
        broker: Broker,
        instance: str,
    ) -> None:
        """Start outside any cluster. `instance` is this installation's permanent id."""
        self._hass = hass
        self._coordinator = coordinator
        self._broker = broker
        self._instance = instance
        self._link: ClusterLink | None = None

    def is_online(self, site: str) -> bool:
        """Return whether a site has been heard within `takeover_after`."""
        return self._link is not None and self._link.site.is_online(site)

    async def async_configure(self, settings: Settings) -> None:
        """Join, change or leave the cluster."""
        if self._link and self._link.settings == settings.cluster:
            return
        await self.async_stop()
        if settings.cluster is None:
            self._coordinator.async_apply(Engine.leave)
        else:
            self._link = ClusterLink(
                self._hass,
                self._coordinator,
                self._broker,
                settings.cluster,
                self._instance,
            )

    async def async_stop(self) -> None:
        """Publish the pending bulletins, and stop."""
        if link := self._link:
            self._link = None
            await link.async_close()
