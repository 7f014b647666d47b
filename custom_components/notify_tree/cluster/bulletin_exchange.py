"""Publishes this site's bulletins and receives those of the other sites."""

import asyncio
from collections import deque
from collections.abc import Sequence
from itertools import groupby
from typing import Final

from homeassistant.core import HomeAssistant, callback

from .. import repair_issues
from ..broker import Broker, Received
from ..channels.base import LOCAL, ChannelError
from ..channels.telegram import async_get_chat
from ..config.settings import ClusterSettings
from ..const import DOMAIN, LOGGER
from ..coordinator import Coordinator
from ..engine import Bulletin, Decision, Profile, Reach, address_of, destination_of
from ..ha_internals.mobile_app import async_push_token
from .signing import BulletinCodec, MalformedError, OtherVersionError, WrongKeyError

# This topic is shared by all sites, so it is not under a site's own prefix.
TOPIC: Final = f"{DOMAIN}/cluster"
_CLOSE_TIMEOUT: Final = 2.0
_BATCH_SIZE: Final = 100


class ClusterLink:
    """The link to the other sites, which is replaced when the cluster settings change.

    A bulletin is published, or acknowledged, only after the journal has been flushed.
    """

    def __init__(
        self,
        hass: HomeAssistant,
        coordinator: Coordinator,
        broker: Broker,
        settings: ClusterSettings,
        instance: str,
    ) -> None:
        """Join the cluster."""
        self._hass = hass
        self._coordinator = coordinator
        self._broker = broker
        self.settings = settings
        self._instance = instance
        self._topic = f"{TOPIC}/{settings.site}"
        self._codec = BulletinCodec(settings.key)
        self._outgoing: deque[Bulletin] = deque()
        self._publisher: asyncio.Task[None] | None = None
        self._refused = False
        # When the cause of each open Repair was last seen, by the Repair's kind.
        self._faults: dict[str, float] = {}
        self._caught_up = coordinator.async_defer_overdue()
        profile = Profile(
            site=settings.site,
            instance=instance,
            hear=settings.hear,
            takeover_after=settings.takeover_after,
        )
        self.site = coordinator.async_apply(
            lambda engine, now: engine.join(profile, self._alias, now), at_once=False
        )
        self._unsubscribes = [
            coordinator.async_listen(self._on_decisions),
            broker.async_listen_connection(self._on_connection),
            broker.async_subscribe([f"{TOPIC}/+"], self._async_receive),
        ]
        coordinator.async_decide()

    async def async_close(self) -> None:
        """Stop. What cannot be published now is kept for the next start."""
        while self._unsubscribes:
            self._unsubscribes.pop()()
        if publisher := self._publisher:
            await asyncio.wait([publisher], timeout=_CLOSE_TIMEOUT)
            publisher.cancel()
            await asyncio.wait([publisher])
        self._caught_up()
        for kind in self._faults:
            repair_issues.async_withdraw(self._hass, kind)

    def _alias(self, destination: str) -> str:
        # A phone has a different config entry at each site, but the same push token.
        if destination.startswith(destination_of(Reach.APP, "")):
            token = async_push_token(self._hass, address_of(destination))
            destination = destination_of(Reach.APP, token) if token else destination
        elif destination.startswith(destination_of(Reach.TELEGRAM, "")):
            chat = async_get_chat(self._hass, address_of(destination))
            if chat:
                destination = destination_of(Reach.TELEGRAM, str(chat.id))
        elif destination.startswith(destination_of(Reach.FIXED, LOCAL)):
            destination += self._instance
        return self._codec.hide(destination)

    @callback
    def _on_connection(self, connected: bool, _session_kept: bool) -> None:
        if connected:
            self._coordinator.async_apply(lambda *_: self.site.reconnected())

    @callback
    def _on_decisions(self, decisions: Sequence[Decision]) -> None:
        if self._broker.connected:
            self._outgoing += (each for each in decisions if isinstance(each, Bulletin))
        if self._outgoing and (self._publisher is None or self._publisher.done()):
            # Not a background task, which Home Assistant would cancel on stopping
            # before the last bulletins are published.
            self._publisher = self._hass.loop.create_task(self._async_publish())
        if not self.site.catching_up:
            self._caught_up()
        for kind, seen_at in list(self._faults.items()):
            if self._coordinator.clock.now() >= seen_at + self.settings.takeover_after:
                del self._faults[kind]
                repair_issues.async_withdraw(self._hass, kind)

    async def _async_publish(self) -> None:
        while ready := min(len(self._outgoing), _BATCH_SIZE):
            await self._coordinator.async_flush()
            taken = [self._outgoing.popleft() for _ in range(ready)]
            for are_reports, run in groupby(
                taken, lambda each: each.report is not None
            ):
                if are_reports:
                    await asyncio.gather(*map(self._async_publish_report, run))
                else:
                    # Heartbeats use QoS 0, since one that was queued would not prove
                    # that we are alive.
                    for heartbeat in run:
                        self._broker.async_announce(
                            self._topic, self._codec.pack(heartbeat)
                        )

    async def _async_publish_report(self, bulletin: Bulletin) -> None:
        try:
            await self._broker.async_publish(
                self._topic, self._codec.pack(bulletin), retain=False
            )
        except ChannelError as error:
            # No retry is needed: the other sites notice the gap and ask for the report
            # again.
            if error.failure.permanent and not self._refused:
                self._refused = True
                LOGGER.error("The other sites cannot be told: %s", error)

    async def _async_receive(self, message: Received) -> asyncio.Future[bool] | None:
        try:
            bulletin = self._codec.unpack(message.payload)
        except MalformedError:
            LOGGER.debug("Ignored a message on %r that is no bulletin", message.topic)
            return None
        except WrongKeyError:
            self._report("cluster_wrong_key")
            return None
        except OtherVersionError:
            self._report("cluster_other_version")
            return None
        if bulletin.profile.site == self.settings.site:
            if bulletin.profile.instance != self._instance:
                self._report("cluster_same_name")
            return None
        if bulletin.report:
            await self._coordinator.async_recall(bulletin.report.claims.uid)
        self._coordinator.async_apply(lambda _, now: self.site.receive(bulletin, now))
        return self._coordinator.async_flush()

    def _report(self, kind: str) -> None:
        if kind not in self._faults:
            LOGGER.warning("A bulletin was ignored: %s", kind.replace("_", " "))
            repair_issues.async_report(self._hass, kind, site=self.settings.site)
        self._faults[kind] = self._coordinator.clock.now()
